// Package regex matches PostgreSQL's regular expressions.
//
// A pattern is translated into the syntax of package regexp (syntax.go), which matches in linear
// time. One with back-references or look-arounds is run by backtracking instead (backtrack.go),
// in bounded memory. Compiling and matching both end soon after their context does.
//
// A Pattern is immutable and safe for concurrent use. The lock of the cache is a leaf.
package regex

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// Pattern is a compiled regular expression.
//
// As in PostgreSQL, the whole match is the longest or, if the first quantifier
// is non-greedy, the first found with every quantifier non-greedy, which is the
// shortest unless an alternation gets in the way. Where groups can share a match
// out in several ways they do so as in Perl, which for a repeated group is not
// always what PostgreSQL does.
type Pattern struct {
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
	byKey map[string]*Pattern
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

// AppendKey writes all that decides a pattern: a byte for the alphabet, the flags, a NUL and the
// source. With fold, case is ignored unless the flags say otherwise.
func AppendKey(dst []byte, alphabet collation.Alphabet, fold bool, flags, source []byte) []byte {
	if dst = append(dst, byte(alphabet)); fold {
		dst = append(dst, 'i')
	}
	return append(append(append(dst, flags...), 0), source...)
}

// Lookup returns the pattern for a key from [AppendKey], and compiles it unless it is in the cache.
func Lookup(ctx context.Context, key string) (*Pattern, error) {
	patterns.Lock()
	p := patterns.byKey[key]
	patterns.Unlock()
	if p != nil {
		return p, nil
	}
	flags, source, _ := strings.Cut(key[1:], "\x00")
	compile := func() (*Pattern, error) { return compilePattern(source, flags, collation.Alphabet(key[0])) }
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
		patterns.byKey = map[string]*Pattern{}
	}
	patterns.byKey[key] = p
	return p, nil
}

func compilePattern(source, flags string, alphabet collation.Alphabet) (*Pattern, error) {
	if len(source) > maxSource {
		return nil, errTooComplex
	}
	t := translator{rest: source, alphabet: alphabet}
	for _, letter := range flags {
		if known, err := t.set(letter); err != nil {
			return nil, err
		} else if !known && letter != 'g' {
			return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid regular expression option: "%c"`, letter)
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
		return &Pattern{program: p}, err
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
	p := &Pattern{re: compile(""), size: sizeOfPattern(source)}
	if t.looksBack {
		p.resumed = compile("(?s:.)")
	}
	return p, t.err
}
