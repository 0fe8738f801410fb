package colenc

import (
	"bytes"
	"slices"
	"unsafe"

	"github.com/barge/barge/internal/simd"
)

// Coded text replaces strings of one to eight bytes, the symbols, with codes of
// one byte. The idea is that of FSST (Boncz, Neumann and Leis), with two changes
// that take the branches out of the loops. Every byte that occurs is a symbol,
// so there are no escapes. And the joined text is cut into stripes without
// regard to rows: stripes are coded several at a time, and reading one value
// expands only those that it lies in.
//
//	u8       count of symbols
//	u8...    their lengths
//	bytes    the symbols, joined
//	u16...   the count of codes in each stripe of 1,024 bytes of text
//	u8...    the codes; a stripe's last symbol may reach beyond its end

const (
	stripeBytes = simd.StripeBytes
	maxSymbols  = 255
	// noSymbol is the code for a byte that the table lacks. It is never stored.
	noSymbol = 255
	// Less text than minCodedBytes cannot repay its table. More than
	// maxCodedBytes is a single value that its column wants kept as it is.
	minCodedBytes = 1024
	maxCodedBytes = 8 << 20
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

// matcher is the lookup tables for the symbols that are installed.
type matcher struct{ simd.Matcher }

// install fills an empty matcher, and remove empties it again. Both take time
// for the symbols only, so one matcher serves all columns.
func (m *matcher) install(t *symbolTable) {
	fill(m.Single[:], 1<<8|noSymbol)
	for class := uint8(1); class <= 3; class++ {
		for code, s := range t.list() {
			if min(s.len, 3) != class {
				continue
			}
			match := uint16(s.len)<<8 | uint16(code)
			switch class {
			case 1:
				m.Single[s.text] = match
			case 2:
				m.Pair[s.text] = match ^ m.Single[uint8(s.text)]
			default:
				slot := simd.LongSlot(s.text)
				m.Texts[slot], m.Masks[slot] = s.text, ^uint64(0)>>(64-8*s.len)
				m.Longer[slot] = match ^ m.Single[uint8(s.text)] ^ m.Pair[uint16(s.text)]
			}
		}
	}
}

func (m *matcher) remove(t *symbolTable) {
	for _, s := range t.list() {
		m.Pair[uint16(s.text)], m.Longer[simd.LongSlot(s.text)] = 0, 0
	}
}

type symbolCoder struct {
	matcher matcher
	lanes   [simd.Lanes][stripeBytes]byte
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
	c.matcher.install(t)
	for ; len(text) > 0; text = text[min(len(text), simd.Lanes*stripeBytes):] {
		sizes := c.matcher.CodeStripes(&c.lanes, text)
		for lane, n := range sizes[:min(stripes(len(text)), simd.Lanes)] {
			le.PutUint16(dst[counts:], uint16(n))
			dst, counts = append(dst, c.lanes[lane][:n]...), counts+2
		}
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
const overrun = 8*8 + slack

// stripe expands codes at out, and reports whether they gave size bytes.
func (x *expander) stripe(out unsafe.Pointer, codes []byte, size uint) bool {
	put := func(at uint, code byte) uint {
		store(out, at, x.text[code])
		return at + uint(x.len[code])
	}
	at, i := uint(0), 0
	for ; i < len(codes)-8 && at < size; i += 8 {
		c := (*[8]byte)(codes[i : i+8])
		at = put(put(put(put(at, c[0]), c[1]), c[2]), c[3])
		at = put(put(put(put(at, c[4]), c[5]), c[6]), c[7])
	}
	for ; i < len(codes) && at < size; i++ {
		at = put(at, codes[i])
	}
	return i == len(codes) && at >= size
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
