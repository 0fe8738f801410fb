package cjk

import (
	"iter"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// A code is the bytes of a character, the last in the lowest place. Zero is none.
type code uint32

func (c code) append(dst []byte) []byte {
	for n := (bits.Len32(uint32(c)) + 7) / 8; n > 0; n-- {
		dst = append(dst, byte(c>>(8*(n-1))))
	}
	return dst
}

// GB18030 counts through its codes of four bytes. The first have what is left of the Basic
// Multilingual Plane, and later ones the other planes in order.
const (
	planeSize       = 1 << 16
	basicQuads      = 39420
	firstAstralQuad = 189000
)

func quad(n int) code {
	return 0x81308130 + code(n/12600<<24|n/1260%10<<16|n/10%126<<8|n%10)
}

func (c code) quadNumber() int {
	n := int(c - 0x81308130)
	return ((n>>24*10+n>>16&0xff)*126+n>>8&0xff)*10 + n&0xff
}

// table maps both ways between codes and characters.
type table struct {
	// chars is indexed by slot.
	chars [planeSize + basicQuads]uint16
	codes [planeSize]code
	// astral is set if the characters beyond the Basic Multilingual Plane have codes.
	astral bool
}

func (c code) slot() int {
	switch {
	case c < 1<<16:
		return int(c)
	case c < 1<<24:
		// The codes of three bytes all start alike, and none of two starts with ASCII.
		return int(c & 0x7f7f)
	}
	return planeSize + c.quadNumber()
}

func (t *table) char(c code) rune {
	if slot := c.slot(); slot < len(t.chars) {
		return rune(t.chars[slot])
	}
	if n := c.quadNumber() - firstAstralQuad; n >= 0 && n <= unicode.MaxRune-planeSize {
		return rune(planeSize + n)
	}
	return 0
}

func (t *table) code(r rune) code {
	switch {
	case r < planeSize:
		return t.codes[r]
	case t.astral:
		return quad(firstAstralQuad + int(r) - planeSize)
	}
	return 0
}

// set assigns a code. A character with several is written as the one that was set first.
func (t *table) set(c code, r rune) {
	if t.chars[c.slot()] = uint16(r); t.codes[r] == 0 {
		t.codes[r] = c
	}
}

// A run is some consecutive codes, and the character of the first.
type run struct {
	first, last code
	char        rune
}

func (t *table) setRuns(runs ...run) {
	for _, r := range runs {
		for c := r.first; c <= r.last; c++ {
			t.set(c, r.char+rune(c-r.first))
		}
	}
}

// take assigns the codes of a range that are still free, and that an encoding has.
func (t *table) take(e encoding.Encoding, first, last code) {
	for c, r := range decoded(e, first, last) {
		if t.char(c) == 0 {
			t.set(c, r)
		}
	}
}

// takeRanges is take for ranges that are given as their first and last codes in turn.
func (t *table) takeRanges(e encoding.Encoding, bounds ...code) {
	for ; len(bounds) > 0; bounds = bounds[2:] {
		t.take(e, bounds[0], bounds[1])
	}
}

// decoded yields the codes of a range that stand for one character of the Basic
// Multilingual Plane.
func decoded(e encoding.Encoding, first, last code) iter.Seq2[code, rune] {
	return func(yield func(code, rune) bool) {
		var in, out [16]byte
		d := e.NewDecoder()
		for c := first; c <= last; c++ {
			n, _, _ := d.Transform(out[:], c.append(in[:0]), true)
			if r, size := utf8.DecodeRune(out[:n]); size == n && r != utf8.RuneError && r < planeSize && !yield(c, r) {
				return
			}
		}
	}
}

// block yields the codes of a rectangle of first and second bytes, row by row.
func block(first, last code) iter.Seq[code] {
	return func(yield func(code) bool) {
		for c := first; c <= last; c++ {
			if within(byte(c), byte(first), byte(last)) && byte(c) != 0x7f && !yield(c) {
				return
			}
		}
	}
}

// setPrivate gives the codes that are left to users the characters of the Private Use Area.
func (t *table) setPrivate(blocks ...iter.Seq[code]) {
	r := rune(0xe000)
	for _, codes := range blocks {
		for c := range codes {
			t.set(c, r)
			r++
		}
	}
}
