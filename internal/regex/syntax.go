package regex

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/pgerr"
)

func invalidRegexp(why string) error {
	return pgerr.New(pgerr.InvalidRegularExpression, "invalid regular expression: %s", why)
}

var (
	errBadEscape     = invalidRegexp(`invalid escape \ sequence`)
	errBadQuantifier = invalidRegexp("quantifier operand invalid")
	errBadCount      = invalidRegexp("invalid repetition count(s)")
	errBadRange      = invalidRegexp("invalid character range")
	errOpenBracket   = invalidRegexp("brackets [] not balanced")
	errOpenParen     = invalidRegexp("parentheses () not balanced")
	errTooComplex    = invalidRegexp("regular expression is too complex")
)

// preference says which match a part of a pattern wants, of those that start
// at one place.
type preference uint8

const (
	indifferent preference = iota
	longest
	shortest
)

// fragment is a translated part of a pattern.
type fragment struct {
	// text is in Go's syntax. lazy is the same with every quantifier non-greedy.
	text, lazy string
	prefers    preference
	// startsWord and endsWord report that every match begins or ends with a
	// word character.
	startsWord, endsWord bool
}

func plain(text string) fragment { return fragment{text: text, lazy: text} }

// translator rewrites PostgreSQL's advanced regular expressions for package
// regexp, and keeps the first error. It spells out case folding, which
// depends on the alphabet.
type translator struct {
	options
	alphabet               collation.Alphabet
	rest                   string
	groups, depth, classes int
	// open lists the groups that have begun and not ended.
	open []int
	// conditions has what package regexp cannot express. Each leaves an empty
	// group in the text, named for its place in the list.
	conditions []condition
	// peering is set inside a look-around, where groups do not capture.
	peering bool
	// looksBack is set if a match depends on the text before it.
	looksBack bool
	err       error
}

func (t *translator) fail(err error) {
	if t.err == nil {
		t.err = err
	}
	t.rest = ""
}

func (t *translator) accept(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) next() rune {
	c, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return c
}

// pattern translates the whole input.
func (t *translator) pattern() fragment {
	if !t.literal {
		t.prefix()
	}
	if t.literal {
		var b strings.Builder
		for _, c := range t.rest {
			b.WriteString(t.char(c).text)
		}
		return plain(b.String())
	}
	f := t.alternatives()
	if t.rest != "" {
		t.fail(errOpenParen)
	}
	return f
}

// prefix reads a director and embedded options.
func (t *translator) prefix() {
	if t.literal = t.accept("***="); t.literal {
		return
	}
	t.accept("***:")
	if len(t.rest) < 3 || !chars.IsAlpha(t.rest[2]) || !t.accept("(?") {
		return
	}
	for t.err == nil && !t.accept(")") {
		if known, err := t.set(t.next()); err != nil {
			t.fail(err)
		} else if !known {
			t.fail(invalidRegexp("invalid embedded option"))
		}
	}
}

// skipBlanks passes comments, and white space in the expanded syntax.
func (t *translator) skipBlanks() {
	for {
		switch {
		case t.accept("(?#"):
			_, t.rest, _ = strings.Cut(t.rest, ")")
		case t.expanded && t.accept("#"):
			_, t.rest, _ = strings.Cut(t.rest, "\n")
		case t.expanded && t.rest != "" && chars.IsSpace(t.rest[0]):
			t.next()
		default:
			return
		}
	}
}

func (t *translator) alternatives() fragment {
	f := t.branch()
	text, lazy := []string{f.text}, []string{f.lazy}
	for t.accept("|") {
		b := t.branch()
		text, lazy = append(text, b.text), append(lazy, b.lazy)
		f = fragment{prefers: longest, startsWord: f.startsWord && b.startsWord, endsWord: f.endsWord && b.endsWord}
	}
	f.text, f.lazy = strings.Join(text, "|"), strings.Join(lazy, "|")
	return f
}

// branch translates a sequence. Go has only the two-sided \b, which means \m
// before a word character and \M after one. Elsewhere they need a look-around.
func (t *translator) branch() (f fragment) {
	var text, lazy strings.Builder
	write := func(piece fragment) {
		text.WriteString(piece.text)
		lazy.WriteString(piece.lazy)
	}
	needsWord := false
	for t.skipBlanks(); t.rest != "" && t.rest[0] != '|' && t.rest[0] != ')'; t.skipBlanks() {
		if edge, ok := t.wordEdge(); ok {
			write(plain(edge))
			continue
		}
		wordStart := t.accept(`\m`) || t.accept("[[:<:]]")
		wordEnd := !wordStart && (t.accept(`\M`) || t.accept("[[:>:]]"))
		piece := plain(`\b`)
		if wordStart || wordEnd {
			t.looksBack = true
		} else {
			piece = t.piece()
		}
		if needsWord && !piece.startsWord {
			write(t.require(condition{text: `\w`}))
		}
		if wordEnd && !f.endsWord {
			write(t.require(condition{text: `\w`, behind: true}))
		}
		if text.Len() == 0 {
			f.startsWord = piece.startsWord
		}
		if f.prefers == indifferent {
			f.prefers = piece.prefers
		}
		needsWord, f.endsWord = wordStart, piece.endsWord
		write(piece)
	}
	if needsWord {
		write(t.require(condition{text: `\w`}))
	}
	f.text, f.lazy = text.String(), lazy.String()
	return f
}

func (t *translator) require(c condition) fragment {
	t.conditions = append(t.conditions, c)
	return plain(fmt.Sprintf("(?P<%d>)", len(t.conditions)-1))
}

// lookAround translates one, if there is one.
func (t *translator) lookAround() (f fragment, ok bool) {
	for i, opening := range [...]string{"(?=", "(?!", "(?<=", "(?<!"} {
		if t.accept(opening) {
			outer := t.peering
			t.peering = true
			f = t.enclosed()
			t.peering = outer
			return t.require(condition{text: f.text, negative: i%2 == 1, behind: i >= 2}), true
		}
	}
	return f, false
}

// backReference translates the digits after a backslash, if they name a group.
func (t *translator) backReference() (f fragment, ok bool) {
	n, ok := t.groupNumber()
	if !ok {
		return f, false
	}
	if n > t.groups || t.peering || slices.Contains(t.open, n) {
		t.fail(invalidRegexp("invalid backreference number"))
	}
	return t.require(condition{group: n, fold: t.fold, alphabet: t.alphabet}), true
}

// groupNumber leaves alone the digits of an octal character.
func (t *translator) groupNumber() (n int, ok bool) {
	start := t.rest
	if n, count := t.digits(10, 255); count > 0 && start[0] != '0' && (count == 1 || n <= t.groups) {
		return n, true
	}
	t.rest = start
	return 0, false
}

// piece translates a constraint, or an atom with its quantifier.
func (t *translator) piece() fragment {
	if text, ok := t.constraint(); ok {
		return plain(text)
	}
	if f, ok := t.lookAround(); ok {
		return f
	}
	f := t.atom()
	t.skipBlanks()
	quantifier, least, fixed := t.quantifier()
	if quantifier == "" {
		return f
	}
	f.startsWord, f.endsWord = f.startsWord && least > 0, f.endsWord && least > 0
	switch lazy := t.accept("?"); {
	case fixed:
		f.text += quantifier
	case lazy:
		f.text, f.prefers = f.lazy+quantifier+"?", shortest
	default:
		f.text, f.prefers = f.text+quantifier, longest
	}
	f.lazy += quantifier + "?"
	return f
}

func (t *translator) constraint() (text string, ok bool) {
	start, end := `\A`, `\z`
	if t.lineAnchors {
		start, end = `(?m:^)`, `(?m:$)`
	}
	for _, c := range [...][2]string{{"^", start}, {`\A`, `\A`}, {`\y`, `\b`}, {`\Y`, `\B`}, {"$", end}, {`\Z`, `\z`}} {
		if t.accept(c[0]) {
			t.looksBack = t.looksBack || c[0] != "$" && c[0] != `\Z`
			return c[1], true
		}
	}
	return "", false
}

func (t *translator) atBound() bool {
	return len(t.rest) > 1 && t.rest[0] == '{' && chars.IsDigit(t.rest[1])
}

// quantifier reads one, if there is one. fixed is set for {m}.
func (t *translator) quantifier() (text string, least int, fixed bool) {
	if !t.atBound() {
		for _, q := range [...]string{"*", "+", "?"} {
			if t.accept(q) {
				if q == "+" {
					least = 1
				}
				return q, least, false
			}
		}
		return "", 0, false
	}
	t.next()
	least, _ = t.digits(10, 4)
	most, bounded := least, true
	if fixed = !t.accept(","); !fixed {
		n, count := t.digits(10, 4)
		most, bounded = n, count > 0
	}
	switch {
	case t.rest == "":
		t.fail(invalidRegexp("braces {} not balanced"))
	case !t.accept("}") || max(least, most) > 255 || bounded && most < least:
		t.fail(errBadCount)
	case bounded:
		return fmt.Sprintf("{%d,%d}", least, most), least, fixed
	}
	return fmt.Sprintf("{%d,}", least), least, false
}

// digits reads up to limit digits of a base, and says how many there were.
func (t *translator) digits(base, limit int) (value, count int) {
	for ; count < limit && t.rest != "" && chars.DigitValue(t.rest[0]) < base; count++ {
		value = min(value*base+chars.DigitValue(byte(t.next())), utf8.MaxRune+1)
	}
	return value, count
}

func (t *translator) atom() fragment {
	if t.atBound() {
		t.fail(errBadQuantifier)
	}
	switch c := t.next(); c {
	case '(':
		return t.group()
	case '[':
		return t.bracket()
	case '.':
		if t.lineDot {
			return plain(".")
		}
		return plain("(?s:.)")
	case '*', '+', '?':
		t.fail(errBadQuantifier)
		return fragment{}
	case '\\':
		if f, ok := t.backReference(); ok {
			return f
		}
		c, class := t.escape()
		if class == "" {
			return t.char(c)
		}
		return wordIf("["+t.members(class)+"]", isWordClass(class))
	default:
		return t.char(c)
	}
}

func wordIf(text string, isWord bool) fragment {
	return fragment{text: text, lazy: text, startsWord: isWord, endsWord: isWord}
}

func isWordChar(c rune) bool {
	return c < utf8.RuneSelf && (chars.IsAlpha(byte(c)) || chars.IsDigit(byte(c)) || c == '_')
}

func isWordClass(class string) bool {
	return chars.HasWord("[:alnum:] [:alpha:] [:digit:] [:lower:] [:upper:] [:word:] [:xdigit:]", class)
}

func (t *translator) char(c rune) fragment {
	switch {
	case t.fold && c >= utf8.RuneSelf && t.alphabet != collation.ASCII:
		return plain("[" + string(t.appendRange(nil, c, c)) + "]")
	case t.fold && c < utf8.RuneSelf && chars.IsAlpha(byte(c)):
		return wordIf("["+string(c)+string(c^0x20)+"]", true)
	case !utf8.ValidRune(c):
		return plain(`[^\x00-\x{10ffff}]`)
	}
	return wordIf(regexp.QuoteMeta(string(c)), isWordChar(c))
}

func (t *translator) group() fragment {
	opening, outer := "(?:", len(t.open)
	if !t.accept("?:") && !t.peering {
		t.groups++
		opening, t.open = "(", append(t.open, t.groups)
	}
	f := t.enclosed()
	t.open = t.open[:outer]
	f.text, f.lazy = opening+f.text+")", opening+f.lazy+")"
	return f
}

// enclosed translates what lies before a closing parenthesis, and passes that.
func (t *translator) enclosed() fragment {
	const maxDepth = 400
	if t.depth++; t.depth > maxDepth {
		t.fail(errTooComplex)
	}
	f := t.alternatives()
	if t.depth--; !t.accept(")") {
		t.fail(errOpenParen)
	}
	return f
}
