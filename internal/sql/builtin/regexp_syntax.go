package builtin

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/pgerr"
)

// regexpOptions are the flags of a function, or those embedded in a pattern.
type regexpOptions struct {
	fold, expanded, literal bool
	// lineDot keeps . and [^...] from matching a newline; lineAnchors lets ^ and
	// $ match next to one.
	lineDot, lineAnchors bool
}

// set applies one flag. Known is false if it is not one.
func (o *regexpOptions) set(letter rune) (known bool, err error) {
	switch letter {
	case 'i', 'c':
		o.fold = letter == 'i'
	case 'x', 't':
		o.expanded = letter == 'x'
	case 'q':
		o.literal = true
	case 'm', 'n', 'p', 'w', 's':
		o.lineDot, o.lineAnchors = letter != 'w' && letter != 's', letter != 'p' && letter != 's'
	case 'b', 'e':
		return true, pgerr.Unsupported(`regular expression option "%c"`, letter)
	default:
		return false, nil
	}
	return true, nil
}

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
// regexp, and keeps the first error. It spells out case folding, which must
// stop at ASCII.
type translator struct {
	regexpOptions
	rest          string
	groups, depth int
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
	if len(t.rest) < 3 || !isAlpha(t.rest[2]) || !t.accept("(?") {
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
		case t.expanded && t.rest != "" && isSpace(t.rest[0]):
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
// before a word character and \M after one.
func (t *translator) branch() (f fragment) {
	var text, lazy strings.Builder
	needsWord := false
	for t.skipBlanks(); t.rest != "" && t.rest[0] != '|' && t.rest[0] != ')'; t.skipBlanks() {
		wordStart := t.accept(`\m`) || t.accept("[[:<:]]")
		wordEnd := !wordStart && (t.accept(`\M`) || t.accept("[[:>:]]"))
		piece := plain(`\b`)
		if wordStart || wordEnd {
			t.looksBack = true
		} else {
			piece = t.piece()
		}
		if needsWord && !piece.startsWord || wordEnd && !f.endsWord {
			t.fail(errWordEdge)
		}
		if text.Len() == 0 {
			f.startsWord = piece.startsWord
		}
		if f.prefers == indifferent {
			f.prefers = piece.prefers
		}
		needsWord, f.endsWord = wordStart, piece.endsWord
		text.WriteString(piece.text)
		lazy.WriteString(piece.lazy)
	}
	if needsWord {
		t.fail(errWordEdge)
	}
	f.text, f.lazy = text.String(), lazy.String()
	return f
}

var errWordEdge = pgerr.Unsupported(`\m or \M in a regular expression, other than next to a word character,`)

// piece translates a constraint, or an atom with its quantifier.
func (t *translator) piece() fragment {
	if text, ok := t.constraint(); ok {
		return plain(text)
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

func (t *translator) atBound() bool { return len(t.rest) > 1 && t.rest[0] == '{' && isDigit(t.rest[1]) }

// quantifier reads one, if there is one. fixed is set for {m}.
func (t *translator) quantifier() (text string, least int, fixed bool) {
	if !t.atBound() {
		for _, q := range [...]string{"*", "+", "?"} {
			if t.accept(q) {
				return q, int(flag(q == "+")), false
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
func (t *translator) digits(base byte, limit int) (value, count int) {
	for ; count < limit && t.rest != "" && hexValue(t.rest[0]) < base; count++ {
		value = min(value*int(base)+int(hexValue(byte(t.next()))), utf8.MaxRune+1)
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
		c, class := t.escape(false)
		if class == "" {
			return t.char(c)
		}
		return wordIf("["+class+"]", isWordClass(class))
	default:
		return t.char(c)
	}
}

func wordIf(text string, isWord bool) fragment {
	return fragment{text: text, lazy: text, startsWord: isWord, endsWord: isWord}
}

func isWordChar(c rune) bool {
	return c < utf8.RuneSelf && (isAlpha(byte(c)) || isDigit(byte(c)) || c == '_')
}

func isWordClass(class string) bool {
	return listed("[:alnum:] [:alpha:] [:digit:] [:lower:] [:upper:] [:word:] [:xdigit:]", class)
}

func (t *translator) char(c rune) fragment {
	switch {
	case t.fold && c < utf8.RuneSelf && isAlpha(byte(c)):
		return wordIf("["+string(c)+string(c^0x20)+"]", true)
	case !utf8.ValidRune(c):
		return plain(`[^\x00-\x{10ffff}]`)
	}
	return wordIf(regexp.QuoteMeta(string(c)), isWordChar(c))
}

func (t *translator) group() fragment {
	const maxDepth = 400
	open := "("
	switch {
	case t.accept("?:"):
		open = "(?:"
	case t.accept("?=") || t.accept("?!") || t.accept("?<=") || t.accept("?<!"):
		t.fail(pgerr.Unsupported("look-around in a regular expression"))
	default:
		t.groups++
	}
	if t.depth++; t.depth > maxDepth {
		t.fail(errTooComplex)
	}
	f := t.alternatives()
	if t.depth--; !t.accept(")") {
		t.fail(errOpenParen)
	}
	f.text, f.lazy = open+f.text+")", open+f.lazy+")"
	return f
}

var escapedClasses = map[rune]string{
	'd': "[:digit:]", 's': "[:space:]", 'w': "[:word:]", 'D': "[:^digit:]", 'S': "[:^space:]", 'W': "[:^word:]",
}

// escape reads what follows a backslash: a character, or a class.
func (t *translator) escape(inBracket bool) (c rune, class string) {
	if t.rest != "" && isDigit(t.rest[0]) {
		return t.numberEscape(inBracket), ""
	}
	if t.rest == "" || t.rest == "c" {
		t.fail(errBadEscape)
	}
	c = t.next()
	if class = escapedClasses[c]; class != "" || c == '_' || !isWordChar(c) {
		return c, class
	}
	if i := strings.IndexRune("abBefnrtv", c); i >= 0 {
		return rune("\a\b\\\x1b\f\n\r\t\v"[i]), ""
	}
	if c == 'c' {
		return t.next() & 0x1f, ""
	}
	if i := strings.IndexRune("xuU", c); i >= 0 {
		if value, count := t.digits(16, [...]int{255, 4, 8}[i]); count >= [...]int{1, 4, 8}[i] {
			return rune(value), ""
		}
	}
	t.fail(errBadEscape)
	return 0, ""
}

// numberEscape reads an octal character, unless the digits name a group.
func (t *translator) numberEscape(inBracket bool) rune {
	start := t.rest
	if n, count := t.digits(10, 255); start[0] != '0' && (count == 1 || n <= t.groups) {
		switch {
		case inBracket:
			t.fail(errBadEscape)
		case n > t.groups:
			t.fail(invalidRegexp("invalid backreference number"))
		default:
			t.fail(pgerr.Unsupported("a back-reference in a regular expression"))
		}
		return 0
	}
	t.rest = start
	value, count := t.digits(8, 3-int(flag(start[0] > '3')))
	if count == 0 {
		t.fail(errBadEscape)
	}
	return rune(value)
}

func (t *translator) bracket() fragment {
	set, isWord := []byte("["), true
	if t.accept("^") {
		if set, isWord = append(set, '^'), false; t.lineDot {
			set = append(set, `\n`...)
		}
	}
	for first := true; t.err == nil && (first || !t.accept("]")); first = false {
		low, class := t.bracketItem()
		high := low
		if t.atRange() {
			t.next()
			var highClass string
			if high, highClass = t.bracketItem(); class != "" || highClass != "" || high < low || t.atRange() {
				t.fail(errBadRange)
			}
		}
		if class != "" {
			set, isWord = append(set, class...), isWord && isWordClass(class)
			continue
		}
		set = t.appendRange(set, low, high)
		for c := low; c <= high && isWord; c++ {
			isWord = isWordChar(c)
		}
	}
	return wordIf(string(set)+"]", isWord)
}

func (t *translator) atRange() bool { return len(t.rest) > 1 && t.rest[0] == '-' && t.rest[1] != ']' }

func (t *translator) bracketItem() (c rune, class string) {
	switch {
	case t.rest == "":
		t.fail(errOpenBracket)
	case t.accept("[:"):
		name := t.until(":]")
		if !listed("alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit", name) {
			t.fail(invalidRegexp("invalid character class"))
		}
		if t.fold && (name == "lower" || name == "upper") {
			name = "alpha"
		}
		return 0, "[:" + name + ":]"
	case t.accept("[."):
		return t.element(".]"), ""
	case t.accept("[="):
		return t.element("=]"), ""
	case t.accept(`\`):
		return t.escape(true)
	}
	return t.next(), ""
}

func (t *translator) until(end string) (text string) {
	var found bool
	if text, t.rest, found = strings.Cut(t.rest, end); !found {
		t.fail(errOpenBracket)
	}
	return text
}

func (t *translator) element(end string) rune {
	name := t.until(end)
	c, size := utf8.DecodeRuneInString(name)
	if size != len(name) || size == 0 {
		t.fail(pgerr.Unsupported("a named collating element in a regular expression"))
	}
	return c
}

func (t *translator) appendRange(set []byte, low, high rune) []byte {
	add := func(low, high rune) {
		if low <= high {
			set = strconv.AppendInt(append(set, `\x{`...), int64(min(low, utf8.MaxRune)), 16)
			set = append(strconv.AppendInt(append(set, `}-\x{`...), int64(min(high, utf8.MaxRune)), 16), '}')
		}
	}
	if add(low, high); t.fold {
		add(max(low, 'a')-0x20, min(high, 'z')-0x20)
		add(max(low, 'A')+0x20, min(high, 'Z')+0x20)
	}
	return set
}
