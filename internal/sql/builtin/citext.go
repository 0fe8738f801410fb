package builtin

import (
	"bytes"
	"slices"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/sqltype"
)

var tCitext = sqltype.Citext

func addCitext(t *table) {
	two := of(tCitext, tCitext)
	t.comparisons(two, typeOrdering(tCitext).collated(), true, total)
	addPatternOrder(t, tCitext, typeOrdering(tCitext).less)
	t.minAndMax(tCitext)
	addCitextCasts(t)

	isLike, hasMatch := like(true), matches(nil)
	for _, args := range [][]sqltype.Type{two, of(tCitext, tText)} {
		for _, star := range []string{"", "*"} {
			t.op("~~"+star, args, tBool, isLike)
			t.op("!~~"+star, args, tBool, negated(isLike))
			t.op("~"+star, args, tBool, hasMatch)
			t.op("!~"+star, args, tBool, negated(hasMatch))
		}
	}
	addFlaggedRegexps(t, tCitext)
	t.fn("strpos", two, tInt4, ints(func(r *row) (int64, error) {
		s, part := r.folded()
		if at := bytes.Index(s, part); at >= 0 {
			return chars.Count(s[:at]) + 1, nil
		}
		return 0, nil
	}))
	t.fn("replace", of(tCitext, tCitext, tCitext), tText, texts(replaceFolded))
	t.fn("split_part", of(tCitext, tCitext, tInt4), tText, parts(splitPartFolded))
	t.fn("translate", of(tCitext, tCitext, tText), tText, texts(translateFolded))
}

func addCitextCasts(t *table) {
	for _, s := range of(tText, tVarchar) {
		t.cast(tCitext, s, Implicit, nil)
		t.cast(s, tCitext, Assignment, nil)
	}
	t.cast(tCitext, tBpchar, Assignment, nil)
	for _, from := range of(tBpchar, tBool, tInet) {
		t.cast(from, tCitext, Assignment, t.casts[castKey{from.Base, tText.Base}].f.Kernel)
	}
}

// folded returns the first two arguments in lower case, which keeps their offsets.
func (r *row) folded() (s, part []byte) {
	r.scratch = append(append(r.scratch[:0], r.bytes(0)...), r.bytes(1)...)
	flipCase(r.scratch, 'A')
	return r.scratch[:len(r.bytes(0))], r.scratch[len(r.bytes(0)):]
}

// foldedFields cuts the first argument wherever the second occurs in any case.
func foldedFields(r *row) [][]byte {
	rest := r.bytes(0)
	fields := bytes.Split(r.folded())
	for i, f := range fields {
		fields[i], rest = rest[:len(f)], rest[min(len(f)+len(r.bytes(1)), len(rest)):]
	}
	return fields
}

// replaceFolded finds an empty string around every character.
func replaceFolded(r *row, dst []byte) ([]byte, error) {
	fields := foldedFields(r)
	if len(r.bytes(1)) == 0 {
		fields = slices.Concat([][]byte{nil}, fields, [][]byte{nil})
	}
	if err := r.checkGrowth(dst, int64(len(fields))*int64(len(r.bytes(2)))); err != nil {
		return nil, err
	}
	return append(dst, bytes.Join(fields, r.bytes(2))...), nil
}

func splitPartFolded(r *row) ([]byte, error) {
	if fields, n := foldedFields(r), r.int(2); n >= 1 && n <= int64(len(fields)) {
		return fields[n-1], nil
	}
	r.setNull()
	return nil, nil
}

// translateFolded translates the lower case of the characters, and then in the
// result their upper case.
func translateFolded(r *row, dst []byte) ([]byte, error) {
	s, from, to := r.bytes(0), slices.Clone(r.bytes(1)), bytes.Runes(r.bytes(2))
	for _, first := range []byte("Aa") {
		flipCase(from, first)
		s = bytes.Map(func(c rune) rune {
			at := bytes.IndexRune(from, c)
			if at < 0 {
				return c
			}
			if n := chars.Count(from[:at]); n < int64(len(to)) {
				return to[n]
			}
			return -1
		}, s)
	}
	return append(dst, s...), nil
}
