package plpgsql

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// procedureCall is CALL or DO.
type procedureCall struct {
	site
	query *query
	// arguments has the dotted name of each argument that is one.
	arguments [][]string
}

func (p *parser) call() statement {
	s := &procedureCall{site: site{kind: strings.ToUpper(p.peek(0).Name())}}
	p.endings++
	p.TouchesTables = true
	text := p.textUntil("SQL statement")
	if parsed := p.sql(text); parsed != nil {
		s.query = &query{kind: sqlStatement, text: text, scope: p.scope, bind: statementBinder(parsed)}
		s.arguments = bind.ArgumentNames(parsed)
	}
	return s
}

func (s *procedureCall) run(f *frame) (*jump, error) {
	p, err := f.prepare(s.query)
	if err != nil {
		return nil, err
	}
	targets, err := s.outputs(p)
	if err != nil {
		return nil, err
	}
	result := p.newRow()
	if _, err := f.run(request{s.query, p, f.values, Delegated}, func(b *vector.Batch) error {
		result.load(b, 0)
		return nil
	}); err != nil {
		return nil, err
	}
	for i, to := range targets {
		if err := f.assign(to, result.fields[i]); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// outputs returns the variables that stand for the output parameters.
func (s *procedureCall) outputs(p *plan) (targets []target, err error) {
	call, ok := p.Tree().Statement.(*ir.CallProcedure)
	if !ok {
		return nil, nil
	}
	for i, at := range call.OutputArgs {
		to, found := target{}, false
		if at >= 0 && s.arguments[at] != nil {
			to, found = s.query.scope.target(s.arguments[at])
		}
		if !found {
			return nil, pgerr.New(pgerr.SyntaxError, `procedure parameter "%s" is an output parameter but corresponding argument is not writable`,
				cmp.Or(call.Procedure.Outputs()[i].Name, strconv.Itoa(at+1)))
		}
		if err := to.checkAssignable(); err != nil {
			return nil, err
		}
		targets = append(targets, to)
	}
	return targets, nil
}

// endTransaction is COMMIT or ROLLBACK.
type endTransaction struct {
	site
	end ir.End
}

func (p *parser) endTransaction() statement {
	s := &endTransaction{end: ir.End{Commit: p.expect("commit", "rollback") == "commit"}}
	s.kind = s.end.Command()
	p.endings++
	if p.accept("and") {
		s.end.Chain = !p.accept("no")
		p.expect("chain")
	}
	return s
}

func (s *endTransaction) run(f *frame) (*jump, error) {
	defer f.refresh()
	return nil, f.host.EndTransaction(f.ctx, &s.end)
}
