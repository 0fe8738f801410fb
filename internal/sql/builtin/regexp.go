package builtin

import (
	"bytes"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/regex"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

func addRegexps(t *table) {
	exact, folded := matches(nil), matches([]byte("i"))
	for _, s := range of(tText, tName, tBpchar) {
		t.op("~", of(s, tText), tBool, exact)
		t.op("!~", of(s, tText), tBool, negated(exact))
		t.op("~*", of(s, tText), tBool, folded)
		t.op("!~*", of(s, tText), tBool, negated(folded))
	}
	t.optional("regexp_like", 2, of(tText, tText, tText), tBool, exact)
	t.optional("regexp_count", 2, of(tText, tText, tInt4, tText), tInt4, ints(regexpCount))
	t.optional("regexp_instr", 2, of(tText, tText, tInt4, tInt4, tInt4, tText, tInt4), tInt4, ints(regexpInstr))
	t.optional("regexp_substr", 2, of(tText, tText, tInt4, tInt4, tText, tInt4), tText, parts(regexpSubstr))
	t.optional("regexp_replace", 4, of(tText, tText, tText, tInt4, tInt4, tText), tText, texts(regexpReplace))
	t.nameParams("regexp_like", "string", "pattern", "flags")
	t.nameParams("regexp_count", "string", "pattern", "start", "flags")
	t.nameParams("regexp_instr", "string", "pattern", "start", "N", "endoption", "flags", "subexpr")
	t.nameParams("regexp_substr", "string", "pattern", "start", "N", "flags", "subexpr")
	t.nameParams("regexp_replace", "string", "pattern", "replacement", "start", "N", "flags")
	addFlaggedRegexps(t, tText)
	t.fn("substring", of(tText, tText), tText, parts(func(r *row) ([]byte, error) { return firstGroup(r, r.bytes(1)) }))
	t.fn("substring", of(tText, tText, tText), tText, parts(func(r *row) ([]byte, error) {
		source, err := appendSimilar(nil, r.bytes(1), r.bytes(2))
		if err != nil {
			return nil, err
		}
		return firstGroup(r, source)
	}))
	t.optional("similar_to_escape", 1, of(tText, tText), tText, texts(func(r *row, dst []byte) ([]byte, error) {
		return appendSimilar(dst, r.bytes(0), r.bytesOr(1, []byte(`\`)))
	}))
}

// addFlaggedRegexps adds the functions that citext has too.
func addFlaggedRegexps(t *table, s sqltype.Type) {
	for _, args := range [][]sqltype.Type{of(s, s), of(s, s, tText)} {
		t.fn("regexp_match", args, systype.TextArray, regexpMatch)
		t.fn("regexp_split_to_array", args, systype.TextArray, regexpSplit)
		t.set("regexp_matches", args, systype.TextArray, generator[regexpMatches])
		t.set("regexp_split_to_table", args, tText, generator[regexpFields])
	}
	for _, name := range []string{"regexp_match", "regexp_split_to_array", "regexp_matches", "regexp_split_to_table"} {
		t.nameParams(name, "string", "pattern", "flags")
	}
	t.fn("regexp_replace", of(s, s, tText), tText, texts(regexpReplace))
	t.params("regexp_replace", "string", "pattern", "replacement")
	t.fn("regexp_replace", of(s, s, tText, tText), tText, texts(regexpReplace))
	t.params("regexp_replace", "string", "pattern", "replacement", "flags")
}

// pattern ignores case by default if the first argument is a citext.
func (r *row) pattern(source, flags []byte) (*regex.Pattern, error) {
	t := &r.args[0].Type
	r.scratch = regex.AppendKey(r.scratch[:0], collation.AlphabetOf(t.Collation), t.Is(tCitext), flags, source)
	return r.lastRegexp.get(r.scratch, func(key string) (*regex.Pattern, error) { return regex.Lookup(r.Ctx, key) })
}

func isGlobal(flags []byte) bool { return bytes.IndexByte(flags, 'g') >= 0 }

// singlePattern returns the pattern of a function that refuses the flag g.
func (r *row) singlePattern(function string, flags []byte) (*regex.Pattern, error) {
	if isGlobal(flags) {
		return nil, invalidParameter(`%s() does not support the "global" option`, function)
	}
	return r.pattern(r.bytes(1), flags)
}

// parameter is an optional integer argument, whose least value is its default.
type parameter struct {
	name  string
	arg   int
	least int64
}

func (r *row) checkParameters(list ...parameter) error {
	for _, p := range list {
		if n := r.intOr(p.arg, p.least); n < p.least || p.name == "endoption" && n > 1 {
			return invalidParameter(`invalid value for parameter "%s": %d`, p.name, n)
		}
	}
	return nil
}

func matches(flags []byte) ir.Kernel {
	return bools(func(r *row) (bool, error) {
		p, err := r.singlePattern("regexp_like", r.bytesOr(2, flags))
		if err != nil {
			return false, err
		}
		return p.Matches(r.Ctx, r.bytes(0))
	})
}

func regexpCount(r *row) (n int64, _ error) {
	if err := r.checkParameters(parameter{"start", 2, 1}); err != nil {
		return 0, err
	}
	p, err := r.singlePattern("regexp_count", r.bytesOr(3, nil))
	if err != nil {
		return 0, err
	}
	s := p.SearchFrom(r.Ctx, r.bytes(0), r.intOr(2, 1))
	for s.Next() != nil {
		n++
	}
	return n, s.Err
}

// locate finds the match that the arguments start and n ask for, and in it the
// group that follows the argument flags. It returns nil or two offsets.
func locate(r *row, function string, flags int) ([]int, error) {
	if err := r.checkParameters(parameter{"start", 2, 1}, parameter{"n", 3, 1}, parameter{"subexpr", flags + 1, 0}); err != nil {
		return nil, err
	}
	p, err := r.singlePattern(function, r.bytesOr(flags, nil))
	if err != nil {
		return nil, err
	}
	s := p.SearchFrom(r.Ctx, r.bytes(0), r.intOr(2, 1))
	m, group := s.Nth(r.intOr(3, 1)), r.intOr(flags+1, 0)
	if len(m) == 2 && group == 1 {
		group = 0
	}
	if 2*group >= int64(len(m)) || m[2*group] < 0 {
		return nil, s.Err
	}
	return m[2*group:], nil
}

func regexpInstr(r *row) (int64, error) {
	if err := r.checkParameters(parameter{"start", 2, 1}, parameter{"n", 3, 1}, parameter{"endoption", 4, 0}); err != nil {
		return 0, err
	}
	m, err := locate(r, "regexp_instr", 5)
	if m == nil {
		return 0, err
	}
	return chars.Count(r.bytes(0)[:m[r.intOr(4, 0)]]) + 1, nil
}

func regexpSubstr(r *row) ([]byte, error) {
	m, err := locate(r, "regexp_substr", 4)
	if m == nil {
		r.setNull()
		return nil, err
	}
	return r.bytes(0)[m[0]:m[1]], nil
}

// firstGroup returns what the first group matches, or the pattern if it has none.
func firstGroup(r *row, source []byte) ([]byte, error) {
	p, err := r.pattern(source, nil)
	if err != nil {
		return nil, err
	}
	s := p.SearchFrom(r.Ctx, r.bytes(0), 1)
	m := s.Next()
	if len(m) > 2 {
		m = m[2:]
	}
	if m == nil || m[0] < 0 {
		r.setNull()
		return nil, s.Err
	}
	return r.bytes(0)[m[0]:m[1]], nil
}

// startReplacing returns the search of a call of regexp_replace, and the number
// of the match to replace, or 0 for all.
func startReplacing(r *row) (s regex.Search, n int64, err error) {
	flags, start, n := r.bytesOr(5, nil), int64(1), int64(-1)
	if r.has(3) && r.args[3].Type.Is(tText) {
		flags = r.bytes(3)
	} else {
		start, n = r.intOr(3, 1), r.intOr(4, -1)
		if err := r.checkParameters(parameter{"start", 3, 1}, parameter{"n", 4, 0}); err != nil {
			return s, 0, err
		}
	}
	p, err := r.pattern(r.bytes(1), flags)
	if err != nil {
		return s, 0, err
	}
	if n < 0 {
		n = flag(!isGlobal(flags))
	}
	return p.SearchFrom(r.Ctx, r.bytes(0), start), n, nil
}

func regexpReplace(r *row, dst []byte) ([]byte, error) {
	s, n, err := startReplacing(r)
	if err != nil {
		return nil, err
	}
	done := 0
	for m := s.Nth(n); m != nil; m = s.Next() {
		if dst, err = appendReplacement(r, append(dst, s.Text[done:m[0]]...), m); err != nil {
			return nil, err
		}
		if done = m[1]; n != 0 {
			break
		}
	}
	return append(dst, s.Text[done:]...), s.Err
}

// appendReplacement expands \1 to \9, \& and \\.
func appendReplacement(r *row, dst []byte, m []int) ([]byte, error) {
	for template := r.bytes(2); ; {
		before, rest, found := bytes.Cut(template, []byte(`\`))
		dst = append(dst, before...)
		if err := r.checkGrowth(dst, 0); err != nil || !found {
			return dst, err
		}
		group := -1
		if len(rest) > 0 {
			group = strings.IndexByte("&123456789", rest[0])
		}
		if group < 0 {
			dst, template = append(dst, '\\'), bytes.TrimPrefix(rest, []byte(`\`))
			continue
		}
		if template = rest[1:]; 2*group < len(m) && m[2*group] >= 0 {
			dst = append(dst, r.bytes(0)[m[2*group]:m[2*group+1]]...)
		}
	}
}
