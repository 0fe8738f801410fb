package plpgsql

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
)

// maxNesting bounds the recursion of the parser, and that of one call.
const maxNesting = 1000

// parser reads a function by recursive descent. It keeps its first error, and from
// then on sees the end of the input, so that rules need not check after each step.
type parser struct {
	*Program
	source string
	tokens []parse.Token
	next   int
	// lineStarts has the offset of each line.
	lineStarts []int
	scope      *scope
	nesting    int
	// endings counts the statements so far that may end the transaction.
	endings int
	err     error
}

// Parse reads the body of a function, and checks the syntax of the SQL in it.
func Parse(f *catalog.Function) (*Program, error) {
	p := &parser{Program: &Program{function: f}, source: f.Body, tokens: parse.Tokens(f.Body), lineStarts: []int{0}}
	for i := range len(f.Body) {
		if f.Body[i] == '\n' {
			p.lineStarts = append(p.lineStarts, i+1)
		}
	}
	p.declareParams()
	for p.accept("#") {
		p.option()
	}
	p.body = p.block(p.label())
	if p.accept(";"); !p.atEnd() {
		p.unexpected()
	}
	if p.err != nil {
		return nil, p.err
	}
	p.survey()
	return p.Program, nil
}

func (p *parser) declareParams() {
	p.open(p.function.Name, false)
	found := p.newVariable("found")
	for i, param := range p.function.Params {
		v := p.declare("$" + strconv.Itoa(i+1))
		if param.Name != "" {
			v.name = param.Name
			p.alias(param.Name, v)
		}
		if param.IsOutput() {
			p.outputs = append(p.outputs, v)
		}
	}
	switch {
	case p.function.Result.Is(systype.Trigger):
		for _, name := range triggerVariables {
			p.declare(name)
		}
	case bind.IsPolymorphic(p.function.Result):
		p.declare("$0")
	}
	p.alias(found.name, found)
}

var conflicts = map[string]bind.Conflict{"error": bind.RefuseConflict, "use_variable": bind.UseVariable, "use_column": bind.UseColumn}

func (p *parser) option() {
	switch {
	case p.accept("variable_conflict"):
		p.conflict = new(conflicts[p.expect("error", "use_variable", "use_column")])
	case p.accept("print_strict_params"):
		p.printStrictParams = p.expect("on", "off") == "on"
	case p.accept("option"):
		p.fail(pgerr.Unsupported("#option"))
	default:
		p.unexpected()
	}
}

// survey finds out from the tokens alone what the function may touch and call.
func (p *parser) survey() {
	for i, t := range p.tokens {
		p.TouchesTables = p.TouchesTables || t.Is("from", "table", "execute") && !p.tokens[i-1].Is("distinct")
		if !t.Is("(") || p.tokens[i-1].Name() == "" {
			continue
		}
		name := catalog.Name{Name: p.tokens[i-1].Name()}
		if i > 2 && p.tokens[i-2].Is(".") {
			name.Schema = p.tokens[i-3].Name()
		}
		if !slices.Contains(p.Calls, name) {
			p.Calls = append(p.Calls, name)
		}
	}
}

// open starts a block or a loop, which lasts until close.
func (p *parser) open(label string, isLoop bool) *scope {
	p.scope = &scope{parent: p.scope, name: label, isLoop: isLoop}
	return p.scope
}

func (p *parser) close(start *scope) { p.scope = start.parent }

func (p *parser) newVariable(name string) *variable {
	v := &variable{name: name, slot: len(p.variables)}
	p.variables = append(p.variables, v)
	return v
}

func (p *parser) alias(name string, v *variable) {
	p.scope = &scope{parent: p.scope, name: name, variable: v}
}

func (p *parser) declare(name string) *variable {
	v := p.newVariable(name)
	p.alias(name, v)
	return v
}

func (p *parser) atEnd() bool { return p.err != nil || p.next >= len(p.tokens) }

// peek returns the token n places ahead.
func (p *parser) peek(n int) parse.Token {
	if p.err != nil || p.next+n >= len(p.tokens) {
		return parse.Token{}
	}
	return p.tokens[p.next+n]
}

func (p *parser) at(texts ...string) bool { return p.peek(0).Is(texts...) }

func (p *parser) accept(texts ...string) bool {
	found := p.at(texts...)
	if found {
		p.next++
	}
	return found
}

// expect takes one of some keywords and symbols, and says which.
func (p *parser) expect(texts ...string) string {
	for _, text := range texts {
		if p.accept(text) {
			return text
		}
	}
	p.unexpected()
	return ""
}

// reserved are the words that cannot be names unless they are quoted.
var reserved = strings.Fields(`all begin by case declare else end execute for foreach from if in into loop not null or strict then to
	using when while`)

func (p *parser) atName() bool { return p.peek(0).Name() != "" && !p.at(reserved...) }

func (p *parser) name() string {
	if !p.atName() {
		p.unexpected()
		return ""
	}
	p.next++
	return p.peek(-1).Name()
}

// peekDotted returns the parts of the dotted name that comes next, if one does.
func (p *parser) peekDotted() (parts []string) {
	for n := 0; p.peek(n).Name() != ""; n += 2 {
		if parts = append(parts, p.peek(n).Name()); !p.peek(n + 1).Is(".") {
			break
		}
	}
	return parts
}

// skipDotted takes the first n parts of a dotted name.
func (p *parser) skipDotted(n int) { p.next += 2*n - 1 }

func (p *parser) label() string {
	if !p.accept("<<") {
		return ""
	}
	name := p.name()
	p.expect(">>")
	return name
}

func (p *parser) endLabel(label string) {
	if !p.atName() {
		return
	}
	switch end := p.name(); {
	case label == "":
		p.syntaxError(`end label "%s" specified for unlabeled block`, end)
	case label != end:
		p.syntaxError(`end label "%s" differs from block's label "%s"`, end, label)
	}
}

// line returns the line of the next token.
func (p *parser) line() int {
	line, _ := slices.BinarySearch(p.lineStarts, p.offset()+1)
	return line
}

// offset returns where the next token begins.
func (p *parser) offset() int {
	offset := len(p.source)
	if p.next < len(p.tokens) {
		offset, _ = p.tokens[p.next].Span()
	}
	return offset
}

// textFrom returns the source from a token up to the last one taken.
func (p *parser) textFrom(first int) string {
	if p.err != nil || first >= p.next {
		return ""
	}
	start, _ := p.tokens[first].Span()
	_, end := p.tokens[p.next-1].Span()
	return p.source[start:end]
}

// skipUntil moves to the first of some tokens that is outside brackets, or to a
// semicolon.
func (p *parser) skipUntil(ends ...string) {
	for depth := 0; !p.at(";") && (depth > 0 || !p.at(ends...)); p.next++ {
		switch {
		case p.atEnd():
			p.unexpected()
			return
		case p.at("(", "["):
			depth++
		case p.at(")", "]") && depth == 0:
			p.syntaxError(`mismatched parentheses at or near "%s"`, p.peek(0).Text())
			return
		case p.at(")", "]"):
			depth--
		}
	}
}

// textUntil takes the tokens that skipUntil passes over, which must be some.
func (p *parser) textUntil(what string, ends ...string) string {
	first := p.next
	if p.skipUntil(ends...); p.next == first {
		p.syntaxError(`missing %s at or near "%s"`, what, p.peek(0).Text())
	}
	return p.textFrom(first)
}

// sql parses one statement.
func (p *parser) sql(text string) *parse.Statement {
	if p.err != nil {
		return nil
	}
	statements, err := parse.Parse(text)
	if err != nil {
		// The text ends as the tokens just taken do, however it begins.
		runes := []rune(text)
		rest := string(runes[min(max(pgerr.From(err).Position-1, 0), len(runes)):])
		_, end := p.tokens[max(p.next-1, 0)].Span()
		if before, ok := strings.CutSuffix(p.source[:end], rest); ok {
			p.failAt(len(before), err)
		}
		p.fail(err)
		return nil
	}
	if len(statements) != 1 {
		p.unexpected()
		return nil
	}
	return statements[0]
}

// stringConstant takes a string, which may go on over several lines.
func (p *parser) stringConstant() string {
	first := p.next
	for p.peek(0).IsString() {
		p.next++
	}
	if p.next == first {
		p.unexpected()
	}
	s := p.sql("SELECT " + p.textFrom(first))
	if s == nil {
		return ""
	}
	return s.Node.GetSelectStmt().TargetList[0].GetResTarget().Val.GetAConst().GetSval().GetSval()
}

func (p *parser) fail(err error) { p.failAt(p.offset(), err) }

// failAt keeps the first error, with its offset in the source.
func (p *parser) failAt(offset int, err error) {
	if p.err == nil && err != nil {
		e := *pgerr.From(err)
		e.Position = utf8.RuneCountInString(p.source[:offset]) + 1
		p.err = compileError(parse.Inside(&e, p.source, 0), p.function, p.line())
	}
}

func (p *parser) syntaxError(format string, args ...any) {
	p.fail(pgerr.New(pgerr.SyntaxError, format, args...))
}

func (p *parser) unexpected() {
	if p.atEnd() {
		p.syntaxError("syntax error at end of input")
		return
	}
	p.syntaxError(`syntax error at or near "%s"`, p.peek(0).Text())
}

func compileError(err error, f *catalog.Function, line int) error {
	return within(err, `compilation of PL/pgSQL function "%s" near line %d`, f.Name, line)
}
