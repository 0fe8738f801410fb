package builtin

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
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
	t.optional("regexp_replace", 3, of(tText, tText, tText, tInt4, tInt4, tText), tText, texts(regexpReplace))
	t.fn("regexp_replace", of(tText, tText, tText, tText), tText, texts(regexpReplace))
	t.set("regexp_split_to_table", of(tText, tText), tText, generator[regexpFields])
	t.set("regexp_split_to_table", of(tText, tText, tText), tText, generator[regexpFields])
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

// pattern is a compiled regular expression.
//
// As in PostgreSQL, the whole match is the longest or, if the first quantifier
// is non-greedy, the first found with every quantifier non-greedy, which is the
// shortest unless an alternation gets in the way. Where groups can share a match
// out in several ways they do so as in Perl, which for a repeated group is not
// always what PostgreSQL does.
type pattern struct {
	re *regexp.Regexp
	// resumed matches one character and then re. It lets a search that starts
	// within a string see what came before, and is nil if re never looks.
	resumed *regexp.Regexp
}

// patterns caches compiled expressions by flags and source.
var patterns struct {
	sync.Mutex
	byKey map[string]*pattern
}

const (
	maxCachedPatterns = 64
	maxCachedSource   = 4096
)

// findPattern takes the flags and the source, with a NUL between them.
func findPattern(key string) (*pattern, error) {
	patterns.Lock()
	p := patterns.byKey[key]
	patterns.Unlock()
	if p != nil {
		return p, nil
	}
	flags, source, _ := strings.Cut(key, "\x00")
	p, err := compilePattern(source, flags)
	if err != nil || len(key) > maxCachedSource {
		return p, err
	}
	patterns.Lock()
	defer patterns.Unlock()
	if patterns.byKey == nil || len(patterns.byKey) >= maxCachedPatterns {
		patterns.byKey = map[string]*pattern{}
	}
	patterns.byKey[key] = p
	return p, nil
}

func compilePattern(source, flags string) (*pattern, error) {
	t := translator{rest: source}
	for _, letter := range flags {
		if known, err := t.set(letter); err != nil {
			return nil, err
		} else if !known && letter != 'g' {
			return nil, invalidParameter(`invalid regular expression option: "%c"`, letter)
		}
	}
	f := t.pattern()
	// A match that must reach the end has only one length, so its groups keep
	// their own preferences.
	if f.prefers == shortest && !strings.HasSuffix(f.text, `\z`) {
		f.text = f.lazy
	}
	compile := func(prefix string) *regexp.Regexp {
		re, err := regexp.Compile(prefix + "(?:" + f.text + ")")
		if err != nil {
			t.fail(errTooComplex)
		} else if f.prefers == longest {
			re.Longest()
		}
		return re
	}
	p := &pattern{re: compile("")}
	if t.looksBack {
		p.resumed = compile("(?s:.)")
	}
	return p, t.err
}

func (r *row) pattern(source, flags []byte) (*pattern, error) {
	r.scratch = append(append(append(r.scratch[:0], flags...), 0), source...)
	return r.lastRegexp.get(r.scratch, findPattern)
}

func isGlobal(flags []byte) bool { return bytes.IndexByte(flags, 'g') >= 0 }

// singlePattern returns the pattern of a function that refuses the flag g.
func (r *row) singlePattern(function string, flags []byte) (*pattern, error) {
	if isGlobal(flags) {
		return nil, invalidParameter(`%s() does not support the "global" option`, function)
	}
	return r.pattern(r.bytes(1), flags)
}

// search walks over the matches in a string.
type search struct {
	*pattern
	text []byte
	// from is where to look next. It is past the end when there is no more.
	from int
}

// next returns the offsets of the next match and of its groups, or nil.
func (s *search) next() []int {
	if s.from > len(s.text) {
		return nil
	}
	re, base := s.re, s.from
	if s.from > 0 && s.resumed != nil {
		re, base = s.resumed, lastChars(s.text[:s.from], 1)
	}
	m := re.FindSubmatchIndex(s.text[base:])
	if m == nil {
		s.from = len(s.text) + 1
		return nil
	}
	for i := range m {
		m[i] += base * int(flag(m[i] >= 0))
	}
	if re == s.resumed {
		m[0] += skipChars(s.text[m[0]:], 1)
	}
	if s.from = m[1]; m[0] == m[1] {
		s.from += max(1, skipChars(s.text[m[1]:], 1))
	}
	return m
}

// nth returns match number n, counting from 1, or nil.
func (s *search) nth(n int64) []int {
	m := s.next()
	for ; n > 1 && m != nil; n-- {
		m = s.next()
	}
	return m
}

// searchFrom starts at a character position, counting from 1.
func (p *pattern) searchFrom(text []byte, position int64) search {
	s := search{p, text, skipChars(text, position-1)}
	if s.from == len(text) && position-1 > countChars(text) {
		s.from++
	}
	return s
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
		return err == nil && p.re.Match(r.bytes(0)), err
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
	for s := p.searchFrom(r.bytes(0), r.intOr(2, 1)); s.next() != nil; {
		n++
	}
	return n, nil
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
	s := p.searchFrom(r.bytes(0), r.intOr(2, 1))
	m, group := s.nth(r.intOr(3, 1)), r.intOr(flags+1, 0)
	if len(m) == 2 && group == 1 {
		group = 0
	}
	if 2*group >= int64(len(m)) || m[2*group] < 0 {
		return nil, nil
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
	return countChars(r.bytes(0)[:m[r.intOr(4, 0)]]) + 1, nil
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
	m := p.re.FindSubmatchIndex(r.bytes(0))
	if len(m) > 2 {
		m = m[2:]
	}
	if m == nil || m[0] < 0 {
		r.setNull()
		return nil, nil
	}
	return r.bytes(0)[m[0]:m[1]], nil
}

// startReplacing returns the search of a call of regexp_replace, and the number
// of the match to replace, or 0 for all.
func startReplacing(r *row) (s search, n int64, err error) {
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
	return p.searchFrom(r.bytes(0), start), n, nil
}

func regexpReplace(r *row, dst []byte) ([]byte, error) {
	s, n, err := startReplacing(r)
	if err != nil {
		return nil, err
	}
	done := 0
	for m := s.nth(n); m != nil; m = s.next() {
		if dst, err = appendReplacement(r, append(dst, s.text[done:m[0]]...), m); err != nil {
			return nil, err
		}
		if done = m[1]; n != 0 {
			break
		}
	}
	return append(dst, s.text[done:]...), nil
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

// regexpFields is regexp_split_to_table.
type regexpFields struct {
	row    row
	search search
	// start is where the next field begins, or -1 after the last.
	start int
}

func (g *regexpFields) Start(_ *ir.Context, args []*vector.Vector, i int) error {
	r := &g.row
	r.args, r.i = args, i
	p, err := r.singlePattern("regexp_split_to_table", r.bytesOr(2, nil))
	g.search, g.start = search{pattern: p, text: r.bytes(0)}, 0
	return err
}

func (g *regexpFields) Next(out *vector.Vector, n int) error {
	text := g.search.text
	for n > 0 && g.start >= 0 {
		m := g.search.next()
		if m == nil {
			m = []int{len(text), -1}
		} else if m[0] == len(text) || m[1] == g.start {
			continue // An empty match at an end, or next to the last match, separates nothing.
		}
		out.AppendBytes(text[g.start:m[0]])
		g.start, n = m[1], n-1
	}
	return nil
}
