package colenc

import (
	"bytes"
	"math/bits"
	"slices"
	"unsafe"
)

// Coded text replaces strings of one to eight bytes, the symbols, with codes of
// one byte. The idea is that of FSST (Boncz, Neumann and Leis), with two changes
// that take the branches out of the loops. Every byte that occurs is a symbol,
// so there are no escapes. And the joined text is cut into stripes without
// regard to rows: stripes are coded four at a time, and reading one value
// expands only those that it lies in.
//
//	u8       count of symbols
//	u8...    their lengths
//	bytes    the symbols, joined
//	u16...   the count of codes in each stripe of 1,024 bytes of text
//	u8...    the codes; a stripe's last symbol may reach beyond its end

const (
	stripeBytes = 1024
	lanes       = 4
	maxSymbols  = 255
	// noSymbol is the code for a byte that the table lacks. It is never stored.
	noSymbol = 255
	// Less text than minCodedBytes cannot repay its table. More than
	// maxCodedBytes is a single value that its column wants kept as it is.
	minCodedBytes = 1024
	maxCodedBytes = 8 << 20
	longSlotBits  = 11
)

// symbol is a string, with its first byte lowest.
type symbol struct {
	text uint64
	len  uint8
}

// symbolTable lists the single bytes, then the longer symbols, best first.
type symbolTable struct {
	symbols [maxSymbols]symbol
	n       int
}

func (t *symbolTable) list() []symbol { return t.symbols[:t.n] }

func longSlot(text uint64) uint32 { return uint32(text) << 8 * 0x9e3779b1 >> (32 - longSlotBits) }

// matcher finds the longest symbol at a position. A match is a length times 256
// plus a code. Each table holds the bits in which its match differs from the
// next shorter one, so a lookup is three loads and no branch. Symbols of three
// or more bytes are found by the first three, one to a slot.
type matcher struct {
	single [256]uint16
	pair   [1 << 16]uint16
	long   [1 << longSlotBits]struct{ text, mask uint64 }
	longer [1 << longSlotBits]uint16
}

func (m *matcher) match(text uint64) uint {
	slot := longSlot(text)
	_, equal := bits.Sub64(text&m.long[slot].mask^m.long[slot].text, 1, 0)
	return uint(m.single[uint8(text)] ^ m.pair[uint16(text)] ^ m.longer[slot]&-uint16(equal))
}

// install fills an empty matcher, and remove empties it again. Both take time
// for the symbols only, so one matcher serves all columns.
func (m *matcher) install(t *symbolTable) {
	fill(m.single[:], 1<<8|noSymbol)
	for class := uint8(1); class <= 3; class++ {
		for code, s := range t.list() {
			if min(s.len, 3) != class {
				continue
			}
			match := uint16(s.len)<<8 | uint16(code)
			switch class {
			case 1:
				m.single[s.text] = match
			case 2:
				m.pair[s.text] = match ^ m.single[uint8(s.text)]
			default:
				slot := longSlot(s.text)
				m.long[slot].text, m.long[slot].mask = s.text, ^uint64(0)>>(64-8*s.len)
				m.longer[slot] = match ^ m.single[uint8(s.text)] ^ m.pair[uint16(s.text)]
			}
		}
	}
}

func (m *matcher) remove(t *symbolTable) {
	for _, s := range t.list() {
		m.pair[uint16(s.text)], m.longer[longSlot(s.text)] = 0, 0
	}
}

type laneCodes = [lanes][stripeBytes]byte

// codeStripes codes four whole stripes, and returns the count of each one's
// codes. A step waits for the one before it, so four in turn keep a core busy.
func (m *matcher) codeStripes(out *laneCodes, text []byte) (counts [lanes]int) {
	in := extent(text, lanes*stripeBytes+slack)
	var a, b, c, d, n uint
	for ; a|b|c|d < stripeBytes; n++ {
		i := n % stripeBytes
		x := m.match(load(in, a))
		out[0][i], a = byte(x), a+x>>8
		x = m.match(load(in, b+stripeBytes))
		out[1][i], b = byte(x), b+x>>8
		x = m.match(load(in, c+2*stripeBytes))
		out[2][i], c = byte(x), c+x>>8
		x = m.match(load(in, d+3*stripeBytes))
		out[3][i], d = byte(x), d+x>>8
	}
	for lane, at := range [lanes]uint{a, b, c, d} {
		counts[lane] = len(m.code(out[lane][:n], text[lane*stripeBytes:][:stripeBytes], at))
	}
	return counts
}

// code appends the codes for text from a position on.
func (m *matcher) code(dst, text []byte, at uint) []byte {
	for in := extent(text, len(text)+slack); at < uint(len(text)); {
		x := m.match(load(in, at))
		dst, at = append(dst, byte(x)), at+x>>8
	}
	return dst
}

type symbolCoder struct {
	matcher matcher
	lanes   laneCodes
	trainer trainer
}

// compress appends the coded form of text, which has slack behind it, or
// reports that it would save too little. It trains new symbols only when those
// of earlier blocks have stopped doing well.
func (c *symbolCoder) compress(dst, text []byte, m *Model) ([]byte, bool) {
	const worthwhile = 230 // in 256ths
	clear(text[len(text) : len(text)+slack])
	start := len(dst)
	ratio := func() int { return (len(dst) - start) * 256 / len(text) }
	resting := m.trainingRest > 0
	m.trainingRest -= bit(resting)
	if m.symbols != nil && m.ratio <= worthwhile {
		var ok bool
		if dst, ok = c.appendCoded(dst, text, m.symbols); !ok && m.symbols.cover(text) {
			dst, ok = c.appendCoded(dst[:start], text, m.symbols)
		}
		if ok && ratio() <= worthwhile && (resting || ratio() <= m.ratio+m.ratio/8) {
			return dst, true
		}
	}
	if resting {
		return nil, false
	}
	if m.symbols == nil {
		m.symbols = new(symbolTable)
	}
	m.ratio, m.trainingRest = 256, restBlocks
	if !c.trainer.train(m.symbols, &c.matcher, text) {
		return nil, false
	}
	dst, ok := c.appendCoded(dst[:start], text, m.symbols)
	m.ratio = ratio()
	return dst, ok && m.ratio <= worthwhile
}

// appendCoded reports false if text has a byte that is not among the symbols.
func (c *symbolCoder) appendCoded(dst, text []byte, t *symbolTable) ([]byte, bool) {
	dst = append(dst, byte(t.n))
	for _, s := range t.list() {
		dst = append(dst, s.len)
	}
	for _, s := range t.list() {
		dst = le.AppendUint64(dst, s.text)[:len(dst)+int(s.len)]
	}
	counts := len(dst)
	dst = slices.Grow(dst, 2*stripes(len(text)))[:counts+2*stripes(len(text))]
	codes := len(dst)
	add := func(stripe []byte) {
		le.PutUint16(dst[counts:], uint16(len(stripe)))
		dst, counts = append(dst, stripe...), counts+2
	}
	c.matcher.install(t)
	for ; len(text) >= lanes*stripeBytes; text = text[lanes*stripeBytes:] {
		for lane, n := range c.matcher.codeStripes(&c.lanes, text) {
			add(c.lanes[lane][:n])
		}
	}
	for len(text) > 0 {
		n := min(len(text), stripeBytes)
		add(c.matcher.code(c.lanes[0][:0], text[:n], 0))
		text = text[n:]
	}
	c.matcher.remove(t)
	return dst, bytes.IndexByte(dst[codes:], noSymbol) < 0
}

func stripes(size int) int { return (size + stripeBytes - 1) / stripeBytes }

// expander holds the symbol for each code. Unused codes have no length, so a
// stripe that has one comes out short.
type expander struct {
	text [256]uint64
	len  [256]uint8
}

func (r *reader) symbols(x *expander) {
	lengths, size := r.take(int(r.byte())), 0
	for _, n := range lengths {
		size += int(n)
		r.bad = r.bad || n > 8
	}
	text := r.take(size)
	if r.bad {
		return
	}
	copy(x.len[:], lengths)
	in, at := extent(text, size+slack), uint(0)
	for code, n := range lengths {
		x.text[uint8(code)], at = load(in, at), at+uint(n)
	}
}

// overrun is how far beyond its stripe's end expanding may write.
const overrun = 4*8 + slack

// stripe expands codes at out, and reports whether they gave size bytes.
func (x *expander) stripe(out unsafe.Pointer, codes []byte, size uint) bool {
	put := func(at uint, code byte) uint {
		store(out, at, x.text[code])
		return at + uint(x.len[code])
	}
	at := uint(0)
	for ; len(codes) >= 4 && at < size; codes = codes[4:] {
		at = put(put(put(put(at, codes[0]), codes[1]), codes[2]), codes[3])
	}
	for ; len(codes) > 0 && at < size; codes = codes[1:] {
		at = put(at, codes[0])
	}
	return len(codes) == 0 && at >= size
}

// expand reads coded text of a known size, and appends a range of it to dst.
func (r *reader) expand(dst []byte, size, from, to int) []byte {
	var x expander
	r.symbols(&x)
	counts := r.take(2 * stripes(size))
	if r.bad = r.bad || size > 8*(len(r.data)-r.at); r.bad {
		return dst
	}
	first, end := from/stripeBytes, stripes(to)
	dst = slices.Grow(dst, (end-first)*stripeBytes+overrun)
	out := dst[len(dst):cap(dst)]
	for i := range end {
		codes := r.take(int(le.Uint16(counts[2*i:])))
		if i < first {
			continue
		}
		n := min(stripeBytes, size-i*stripeBytes)
		if !x.stripe(extent(out[(i-first)*stripeBytes:], n+overrun), codes, uint(n)) {
			r.bad = true
			return dst
		}
	}
	if skip := from % stripeBytes; skip != 0 {
		copy(out, out[skip:skip+to-from])
	}
	return dst[:len(dst)+to-from]
}
