package plpgsql

import (
	"github.com/barge/barge/pgerr"
)

// statement is one statement of the language. Each kind is parsed and run in the file
// of its family.
type statement interface {
	// run returns a jump if control does not go on to the next statement.
	run(f *frame) (*jump, error)
	position() *site
}

// site is where a statement stands, and how messages call it.
type site struct {
	line int
	kind string
}

func (s *site) position() *site { return s }

// jump leaves statements as far as a block or a loop, and ends it or starts its next
// round.
type jump struct {
	to        *scope
	continues bool
}

// returning is the jump that leaves the function.
var returning = new(jump)

// statements reads a list of statements, up to the word that ends it.
func (p *parser) statements() (list []statement) {
	p.nesting++
	defer func() { p.nesting-- }()
	if p.Depth = max(p.Depth, p.nesting); p.nesting > maxNesting {
		p.fail(pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").WithDetail("The function is nested too deeply."))
	}
	for !p.atEnd() && (p.atAssignment() || !p.at("end", "else", "elsif", "elseif", "when", "exception")) {
		if !p.accept("null") {
			label, line := p.label(), p.line()
			s := p.labelled(label)
			if at := s.position(); at.line == 0 {
				at.line = line
			}
			list = append(list, s)
		}
		p.expect(";")
	}
	return list
}

func (p *parser) labelled(label string) statement {
	switch {
	case p.at("declare", "begin"):
		return p.block(label)
	case p.at("loop", "while"):
		return p.whileLoop(label)
	case p.accept("for"):
		return p.forLoop(label)
	case p.accept("foreach"):
		return p.foreachLoop(label)
	case label != "":
		p.unexpected()
	}
	return p.statement()
}

func (p *parser) statement() statement {
	switch {
	case p.atAssignment():
		return p.assignment()
	case p.accept("if"):
		return p.ifStatement()
	case p.accept("case"):
		return p.caseStatement()
	case p.at("exit", "continue"):
		return p.exit()
	case p.accept("return"):
		return p.returnStatement()
	case p.accept("raise"):
		return p.raise()
	case p.accept("assert"):
		return p.assert()
	case p.accept("get"):
		return p.diagnostics()
	case p.accept("perform"):
		return p.perform()
	case p.accept("execute"):
		return p.execute()
	case p.at("call", "do"):
		return p.call()
	case p.at("commit", "rollback"):
		return p.endTransaction()
	case p.accept("open"):
		return p.openCursor()
	case p.at("fetch", "move"):
		return p.fetch()
	case p.accept("close"):
		return &closeCursor{site{kind: "CLOSE"}, p.namedVariable(p.notVariable)}
	}
	return p.sqlStatement()
}

func (f *frame) runAll(list []statement) (*jump, error) {
	outer := f.at
	for _, s := range list {
		f.at = s.position()
		j, err := s.run(f)
		if err != nil {
			return nil, err
		}
		if j != nil {
			f.at = outer
			return j, nil
		}
	}
	f.at = outer
	return nil, nil
}
