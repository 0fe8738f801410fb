package colenc

import (
	"slices"

	"github.com/barge/barge/internal/simd"
)

const (
	trainingRounds = 6
	// A round reads up to this many pieces of the text.
	trainingPieces = 64
	pieceBytes     = 256
)

// trainer grows symbols: each round codes a sample, and keeps those symbols and
// joined neighbours that covered the most bytes.
type trainer struct {
	singles [256]uint16
	pairs   [1 << 16]uint16
	seen    []uint16 // the pairs that are not zero
	// ranked holds a gain times 2^32, plus a position in candidates.
	ranked     []uint64
	candidates []symbol
	codes      []byte
}

// cover makes every byte of text a symbol, at the cost of the worst longer
// ones. It reports false if too little room would be left for those.
func (t *symbolTable) cover(text []byte) bool {
	var occurs [256]bool
	for _, b := range text {
		occurs[b] = true
	}
	old := *t
	longer := old.list()
	for ; len(longer) > 0 && longer[0].len == 1; longer = longer[1:] {
		occurs[longer[0].text] = true
	}
	t.n = 0
	for b, ok := range occurs {
		if ok && t.n < maxSymbols {
			t.symbols[t.n] = symbol{uint64(b), 1}
			t.n++
		}
	}
	roomy := t.n <= maxSymbols-16
	t.n += copy(t.symbols[t.n:], longer)
	return roomy
}

// train replaces the symbols in t, and reports whether text can be coded.
func (tr *trainer) train(t *symbolTable, m *matcher, text []byte) bool {
	t.n = 0
	if !t.cover(text) {
		return false
	}
	singles := t.n
	for round := range trainingRounds {
		last := round == trainingRounds-1
		m.install(t)
		tr.count(m, text, round)
		m.remove(t)
		tr.rank(t, last)
		tr.choose(t, singles)
	}
	return true
}

// count codes a sample, which differs and grows from round to round.
func (tr *trainer) count(m *matcher, text []byte, round int) {
	all := (len(text) + pieceBytes - 1) / pieceBytes
	pieces := min(all, trainingPieces*(round+2)/(trainingRounds+1))
	for i := range pieces {
		start := (i*all/pieces + round) % all * pieceBytes
		tr.codes = m.AppendCodes(tr.codes[:0], text[start:min(start+pieceBytes, len(text))])
		for j, code := range tr.codes {
			tr.singles[code]++
			if j == 0 {
				continue
			}
			pair := uint16(tr.codes[j-1])<<8 | uint16(code)
			if tr.pairs[pair] == 0 {
				tr.seen = append(tr.seen, pair)
			}
			tr.pairs[pair]++
		}
	}
}

// rank turns the counts into sorted candidates, and clears them. The last round
// proposes no new symbol, since none would be tried out.
func (tr *trainer) rank(t *symbolTable, last bool) {
	tr.ranked, tr.candidates = tr.ranked[:0], tr.candidates[:0]
	propose := func(s symbol, count uint16) {
		if s.len > 1 && count > 1 {
			tr.ranked = append(tr.ranked, uint64(count)*uint64(s.len)<<32|uint64(len(tr.candidates)))
			tr.candidates = append(tr.candidates, s)
		}
	}
	for code, s := range t.list() {
		propose(s, tr.singles[code])
	}
	for _, pair := range tr.seen {
		if a, b := t.symbols[pair>>8], t.symbols[pair&0xff]; a.len < 8 && !last && tr.pairs[pair] > 2 {
			propose(symbol{a.text | b.text<<(8*a.len), min(a.len+b.len, 8)}, tr.pairs[pair])
		}
		tr.pairs[pair] = 0
	}
	clear(tr.singles[:])
	tr.seen = tr.seen[:0]
	slices.Sort(tr.ranked)
}

// choose fills the table behind its single bytes with the best candidates that
// the matcher can tell apart.
func (tr *trainer) choose(t *symbolTable, singles int) {
	var taken [simd.LongSlots]bool
	t.n = singles
	for _, rank := range slices.Backward(tr.ranked) {
		s := tr.candidates[uint32(rank)]
		if s.len == 2 && slices.Contains(t.list(), s) || s.len > 2 && taken[simd.LongSlot(s.text)] {
			continue
		}
		if s.len > 2 {
			taken[simd.LongSlot(s.text)] = true
		}
		t.symbols[t.n] = s
		if t.n++; t.n == maxSymbols {
			return
		}
	}
}
