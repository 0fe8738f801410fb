package plpgsql

import (
	"strings"

	"github.com/barge/barge/pgerr"
)

// branch is IF or CASE.
type branch struct {
	site
	// operand is set in a simple CASE. The conditions read it from a variable.
	operand  *query
	variable *variable
	arms     []arm
	// otherwise is the ELSE part. If exhaustive is set, there is none and an arm must match.
	otherwise  []statement
	exhaustive bool
}

type arm struct {
	condition *query
	body      []statement
}

func (p *parser) ifStatement() statement {
	s := &branch{site: site{kind: "IF"}}
	for more := true; more; more = p.accept("elsif", "elseif") {
		s.arms = append(s.arms, p.arm(p.expression("then")))
	}
	if p.accept("else") {
		s.otherwise = p.statements()
	}
	p.expect("end")
	p.expect("if")
	return s
}

func (p *parser) arm(condition *query) arm {
	p.expect("then")
	return arm{condition, p.statements()}
}

func (p *parser) caseStatement() statement {
	const operand = "case operand"
	s := &branch{site: site{kind: "CASE"}}
	defer p.close(p.open("", false))
	if !p.at("when") {
		s.operand, s.variable = p.expression("when"), p.declare(operand)
	}
	for more := p.expect("when") != ""; more; more = p.accept("when") {
		text := p.textUntil("expression", "then")
		if s.operand != nil {
			text = `"` + operand + `" IN (` + text + ")"
		}
		s.arms = append(s.arms, p.arm(p.expressionOf(text)))
	}
	if s.exhaustive = !p.accept("else"); !s.exhaustive {
		s.otherwise = p.statements()
	}
	p.expect("end")
	p.expect("case")
	return s
}

func (s *branch) run(f *frame) (*jump, error) {
	if s.operand != nil {
		v, err := f.eval(s.operand)
		if err != nil {
			return nil, err
		}
		if err := f.define(s.variable, v); err != nil {
			return nil, err
		}
	}
	for _, arm := range s.arms {
		if taken, err := f.test(arm.condition); err != nil {
			return nil, err
		} else if taken {
			return f.runAll(arm.body)
		}
	}
	if s.exhaustive {
		return nil, pgerr.New(caseNotFound, "case not found").WithHint("CASE statement is missing ELSE part.")
	}
	return f.runAll(s.otherwise)
}

// exit is EXIT or CONTINUE.
type exit struct {
	site
	jump jump
	when *query
}

func (p *parser) exit() statement {
	s := &exit{site: site{kind: strings.ToUpper(p.expect("exit", "continue"))}}
	s.jump.continues = s.kind == "CONTINUE"
	var label string
	if p.atName() {
		label = p.name()
	}
	to := p.scope
	for to != nil && (to.variable != nil || label == "" && !to.isLoop || label != "" && to.name != label) {
		to = to.parent
	}
	switch s.jump.to = to; {
	case to == nil && label != "":
		p.syntaxError(`there is no label "%s" attached to any block or loop enclosing this statement`, label)
	case to == nil && s.jump.continues:
		p.syntaxError("CONTINUE cannot be used outside a loop")
	case to == nil:
		p.syntaxError("EXIT cannot be used outside a loop, unless it has a label")
	case s.jump.continues && !to.isLoop:
		p.syntaxError(`block label "%s" cannot be used in CONTINUE`, label)
	}
	if p.accept("when") {
		s.when = p.expression()
	}
	return s
}

func (s *exit) run(f *frame) (*jump, error) {
	if s.when != nil {
		if taken, err := f.test(s.when); !taken {
			return nil, err
		}
	}
	return &s.jump, nil
}
