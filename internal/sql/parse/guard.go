package parse

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/pgerr"
)

const (
	// maxDepth bounds the parser's recursion. An operator counts one level, and a
	// bracket or a CASE counts frameDepth.
	maxDepth   = 20_000
	frameDepth = 4
	// A statement may make the parser read each token freeReads times, and
	// spareReads tokens beyond that, which takes about a third of a second.
	freeReads  = 32
	spareReads = 1 << 20
	// Each time it backtracks, the parser counts the characters up to that place.
	// maxRecount bounds the bytes so read in one input, to a few seconds' worth.
	maxRecount = 4 << 30
	// maxName is the length in bytes at which identifiers are cut.
	maxName = 63
)

type frameKind uint8

const (
	topFrame frameKind = iota
	bracketFrame
	caseFrame
	bodyFrame
)

// frame is an open bracket, CASE or function body.
type frame struct {
	kind frameKind
	// base is the depth at which an expression inside starts.
	base int
	// operators counts those of the current expression, each of which the parser
	// may be inside of.
	operators int
	// between is set from BETWEEN to its AND, which does not end an expression.
	between bool
	// reads is how often backtracking may make the parser read a token inside.
	reads int
	// call is the name before the bracket, if that has a syntax of its own, until
	// a comma shows an ordinary call.
	call token
}

// guard is the pass before parsing. It overestimates the parser's depth and
// work, and finds what must be rewritten for the parser to accept valid SQL.
type guard struct {
	lexer
	frames   []frame
	previous token
	// run counts the opening parentheses just before the current token.
	run int
	// overrun is the number of reads beyond the free ones in this statement.
	overrun int
	recount int64
	// slow is set once the parser has much more to do than the length of the text suggests.
	slow bool

	// blanked is the source without the comments that confuse the parser, or nil.
	blanked []byte
	// calls has the words that, once quoted, spare the parser from backtracking.
	// operators has the places where the word "operator" may be a name.
	calls, operators []token
	notices          []*pgerr.Error
	tests            chainedTests
}

func (g *guard) text() string {
	if g.blanked == nil {
		return g.src
	}
	return string(g.blanked)
}

func (g *guard) top() *frame { return &g.frames[len(g.frames)-1] }

func (g *guard) check() error {
	if err := checkEncoding(g.src); err != nil {
		return err
	}
	g.frames = append(make([]frame, 0, 2), frame{reads: 1})
	for {
		t := g.next()
		if t.kind == comment {
			g.comment(t)
			continue
		}
		if g.previous.isWord("operator") && !t.is('(') {
			g.operators = append(g.operators, g.previous)
		}
		g.tests.see(t)
		switch t.kind {
		case endOfInput:
			return nil
		case symbol:
			g.symbol(t.text[0])
		case word:
			g.word(t)
			g.checkLength(t)
		case quotedName:
			g.checkLength(t)
		case parameter:
			if err := g.checkParameter(t); err != nil {
				return err
			}
		}
		if err := g.account(t); err != nil {
			return err
		}
		g.previous = t
	}
}

func (g *guard) account(t token) error {
	top := g.top()
	if t.is('(') {
		// Each parenthesis looks past all that follow it, which is quicker than parsing.
		g.run++
		g.overrun += top.reads * (g.run / 16)
	} else {
		g.run = 0
	}
	g.overrun += top.reads - freeReads
	g.slow = g.slow || top.reads > freeReads/4 || g.overrun > 0
	switch {
	case top.base+top.operators > maxDepth:
		return g.errorAt(t, pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").
			WithDetail("The statement is nested too deeply."))
	case g.overrun > spareReads, g.recount > maxRecount:
		return g.errorAt(t, pgerr.New(pgerr.StatementTooComplex, "statement is too complex to parse").
			WithHint("Use fewer parenthesized subqueries and calls of substring, overlay or json_object."))
	}
	return nil
}

func (g *guard) errorAt(t token, err *pgerr.Error) error {
	err.Position = position(g.src, t.start)
	return err
}

func (g *guard) push(kind frameKind) {
	top := g.top()
	g.frames = append(g.frames, frame{kind: kind, base: top.base + top.operators + frameDepth, reads: top.reads})
}

func (g *guard) pop(kind frameKind) {
	if g.top().kind == kind {
		g.frames = g.frames[:len(g.frames)-1]
	}
}

// dropCases forgets frames opened by a column label "case".
func (g *guard) dropCases() {
	for g.top().kind == caseFrame {
		g.pop(caseFrame)
	}
}

func (g *guard) symbol(c byte) {
	switch c {
	case '(', '[':
		g.push(bracketFrame)
		// These calls have two grammars, which the parser tries in turn.
		if p := g.previous; p.isWord("substring") || p.isWord("overlay") {
			g.top().reads *= 2
			g.top().call = p
		} else if p.isWord("json_object") {
			g.top().reads *= 2
			g.recount += int64(g.pos)
		}
	case ')', ']':
		g.dropCases()
		g.pop(bracketFrame)
	case ',':
		top := g.top()
		if top.call.kind == word {
			g.calls = append(g.calls, top.call)
		}
		top.operators, top.call = 0, token{}
	case ';':
		g.dropCases()
		g.top().operators = 0
		if len(g.frames) == 1 {
			g.frames[0], g.overrun = frame{reads: 1}, 0
		}
	default:
		if strings.IndexByte(operatorChars, c) >= 0 {
			g.top().operators++
		}
	}
}

func (g *guard) word(t token) {
	var buf [len("between")]byte
	if len(t.text) > len(buf) || g.previous.is('.') || g.previous.isWord("as") && !t.isWord("select") {
		return
	}
	for i := range len(t.text) {
		buf[i] = t.text[i] | 0x20
	}
	switch top := g.top(); string(buf[:len(t.text)]) {
	case "not":
		top.operators++
	case "join":
		top.base++
	case "between":
		top.between = true
	case "and":
		if !top.between {
			top.operators = 0
		}
		top.between = false
	case "or", "when":
		top.operators = 0
	case "case":
		g.push(caseFrame)
	case "atomic":
		if opensBody(g.previous, t) {
			g.push(bodyFrame)
		}
	case "end":
		if top.kind == bodyFrame && closesBody(g.previous, t) {
			g.pop(bodyFrame)
		} else {
			g.pop(caseFrame)
		}
	case "select", "table", "with":
		top.operators = 0
		g.subquery(1)
	case "values":
		g.subquery(2)
	}
}

// subquery accounts for the parentheses before a query. The parser tries each
// as the start of a subquery, and then as that of an expression or a join.
func (g *guard) subquery(outermostReads int) {
	for i := range g.run {
		g.frames[len(g.frames)-g.run+i].reads *= outermostReads + i
	}
	g.recount += int64(max(g.run-1, 0)) * int64(g.pos)
}

// comment blanks a comment after a keyword that the parser joins with the next.
func (g *guard) comment(t token) {
	p := g.previous
	joins := p.isWord("not") || p.isWord("nulls") || p.isWord("with") || p.isWord("without") || p.isWord("format")
	if !joins || g.pos == len(g.src) {
		return
	}
	if g.blanked == nil {
		g.blanked = []byte(g.src)
	}
	for i := t.start; i < g.pos; i++ {
		g.blanked[i] = ' '
	}
}

func (g *guard) checkParameter(t token) error {
	if strings.Trim(t.text[1:], "0123456789") != "" {
		return g.errorAt(t, pgerr.New(pgerr.SyntaxError, `trailing junk after parameter at or near "%s"`, t.text))
	}
	if _, err := strconv.ParseInt(t.text[1:], 10, 32); err != nil {
		return g.errorAt(t, pgerr.New(pgerr.SyntaxError, `parameter number too large at or near "%s"`, t.text))
	}
	return nil
}

func (g *guard) checkLength(t token) {
	if len(t.text) <= maxName {
		return
	}
	var name string
	if t.kind == quotedName {
		name = strings.ReplaceAll(t.text[1:len(t.text)-1], `""`, `"`)
	} else {
		name = chars.Lower(t.text)
	}
	if len(name) <= maxName {
		return
	}
	n := maxName
	for !utf8.RuneStart(name[n]) {
		n--
	}
	g.notices = append(g.notices, pgerr.New(pgerr.NameTooLong, `identifier "%s" will be truncated to "%s"`, name, name[:n]))
}
