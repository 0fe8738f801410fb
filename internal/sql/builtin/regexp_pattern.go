package builtin

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/work"
)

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
	// program stands in for both if there are back-references or look-arounds.
	// Only then can a match take more than linear time.
	program *program
	size    int
}

// patterns caches compiled expressions by alphabet, flags and source.
var patterns struct {
	sync.Mutex
	byKey map[string]*pattern
}

const (
	maxCachedPatterns = 64
	maxCachedSource   = 4096
	// quickPattern is the size up to which a pattern compiles in a few milliseconds, and
	// quickSteps the product of that and a text's length up to which it matches in as many.
	quickPattern = 1 << 10
	quickSteps   = 1 << 20
	// maxSource bounds a pattern, which takes hundreds of times its size to compile.
	maxSource = 1 << 20
)

// sizeOfPattern estimates the states of a pattern. A bound repeats some of it.
func sizeOfPattern(source string) int {
	const mostCopies = 1000
	copies := 1
	for _, rest, ok := strings.Cut(source, "{"); ok; _, rest, ok = strings.Cut(rest, "{") {
		bounds, _, _ := strings.Cut(rest[:min(len(rest), len("255,255}"))], "}")
		least, most, _ := strings.Cut(bounds, ",")
		n, _ := strconv.Atoi(cmp.Or(most, least))
		copies = min(copies*max(n, 1), mostCopies)
	}
	return (len(source) + 1) * copies
}

// findPattern takes a byte for the alphabet, the flags, a NUL and the source.
func findPattern(ctx context.Context, key string) (*pattern, error) {
	patterns.Lock()
	p := patterns.byKey[key]
	patterns.Unlock()
	if p != nil {
		return p, nil
	}
	flags, source, _ := strings.Cut(key[1:], "\x00")
	compile := func() (*pattern, error) { return compilePattern(source, flags, collation.Alphabet(key[0])) }
	var err error
	if sizeOfPattern(source) > quickPattern {
		p, err = work.Detach(ctx, compile)
	} else {
		p, err = compile()
	}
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

func compilePattern(source, flags string, alphabet collation.Alphabet) (*pattern, error) {
	if len(source) > maxSource {
		return nil, errTooComplex
	}
	t := translator{rest: source, alphabet: alphabet}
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
	if t.err != nil {
		return nil, t.err
	}
	if len(t.conditions) > 0 {
		p, err := compileProgram(f, t.conditions)
		return &pattern{program: p}, err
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
	p := &pattern{re: compile(""), size: sizeOfPattern(source)}
	if t.looksBack {
		p.resumed = compile("(?s:.)")
	}
	return p, t.err
}

// matches reports whether the pattern occurs in a text.
func (p *pattern) matches(ctx context.Context, text []byte) (bool, error) {
	switch {
	case p.program != nil:
		m, err := p.program.find(ctx, text, 0, false)
		return m != nil, err
	case p.isQuickOn(text):
		found := p.re.Match(text)
		return found, work.Err(ctx)
	}
	in := p.feed(ctx, text[p.firstChance(text):])
	found := p.re.MatchReader(in)
	return found, in.err
}

func (p *pattern) isQuickOn(text []byte) bool { return len(text) <= quickSteps/p.size }

// firstChance returns an offset before which no match starts.
func (p *pattern) firstChance(text []byte) int {
	prefix, _ := p.re.LiteralPrefix()
	if p.resumed != nil {
		return 0
	}
	if at := bytes.Index(text, []byte(prefix)); at >= 0 {
		return at
	}
	return len(text)
}

// feed gives a text to package regexp, and ends it early once the statement is cancelled.
// Nothing else interrupts a match.
type feed struct {
	rest  []byte
	size  int
	meter work.Meter
	err   error
}

func (p *pattern) feed(ctx context.Context, text []byte) *feed {
	return &feed{rest: text, size: p.size, meter: work.Meter{Ctx: ctx}}
}

func (f *feed) ReadRune() (r rune, size int, err error) {
	if f.err == nil {
		f.err = f.meter.Spend(f.size)
	}
	if len(f.rest) == 0 || f.err != nil {
		return 0, 0, io.EOF
	}
	r, size = utf8.DecodeRune(f.rest)
	f.rest = f.rest[size:]
	return r, size, nil
}

// search walks over the matches in a string.
type search struct {
	*pattern
	ctx  context.Context
	text []byte
	// from is where to look next. It is past the end when there is no more.
	from int
	// err says why the search ended early.
	err error
}

// next returns the offsets of the next match and of its groups, or nil.
func (s *search) next() (m []int) {
	switch {
	case s.from > len(s.text):
	case s.program != nil:
		m, s.err = s.program.find(s.ctx, s.text, s.from, s.program.longest)
	default:
		m, s.err = s.findLinear()
	}
	if m == nil {
		s.from = len(s.text) + 1
	} else if s.from = m[1]; m[0] == m[1] {
		s.from += max(1, chars.Skip(s.text[m[1]:], 1))
	}
	return m
}

func (s *search) findLinear() (m []int, err error) {
	re, base := s.re, s.from
	if s.from > 0 && s.resumed != nil {
		re, base = s.resumed, chars.Last(s.text[:s.from], 1)
	}
	if s.isQuickOn(s.text[base:]) {
		m = re.FindSubmatchIndex(s.text[base:])
	} else {
		base += s.firstChance(s.text[base:])
		m = re.FindReaderSubmatchIndex(s.feed(s.ctx, s.text[base:]))
	}
	if err := work.Err(s.ctx); err != nil {
		return nil, err
	}
	for i := range m {
		m[i] += base * int(flag(m[i] >= 0))
	}
	if m != nil && re == s.resumed {
		m[0] += chars.Skip(s.text[m[0]:], 1)
	}
	return m, nil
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
func (p *pattern) searchFrom(ctx context.Context, text []byte, position int64) search {
	s := search{pattern: p, ctx: ctx, text: text, from: chars.Skip(text, position-1)}
	if s.from == len(text) && position-1 > chars.Count(text) {
		s.from++
	}
	return s
}
