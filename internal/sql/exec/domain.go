package exec

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// constrain passes on the values that keep the rules of their type.
type constrain struct {
	relabel
	rules *ruleChecker
}

func (c *compiler) constrain(e *ir.Constrain) (evaluator, error) {
	arg, err := c.compile(e.Arg)
	if err != nil {
		return nil, err
	}
	rules, err := c.ruleChecker(e.Rules)
	if err != nil {
		return nil, err
	}
	// A constant that breaks a rule is an error only once a row needs it.
	return fold(&constrain{relabel{arg: arg, t: e.T}, rules}, catalog.Stable, []evaluator{arg})
}

func (e *constrain) eval(b *vector.Batch, rows []int32) (*vector.Vector, error) {
	v, err := e.relabel.eval(b, rows)
	if err != nil {
		return nil, err
	}
	return v, e.rules.check(v)
}

// ruleChecker is ir.Rules compiled.
type ruleChecker struct {
	rules   *ir.Rules
	checks  []evaluator
	element *ruleChecker
	fields  []*ruleChecker
	// parts has elements or fields, and piece a batch of values.
	parts, piece vector.Vector
}

func (c *compiler) ruleChecker(rules *ir.Rules) (_ *ruleChecker, err error) {
	if rules == nil {
		return nil, nil
	}
	r := &ruleChecker{rules: rules, checks: make([]evaluator, len(rules.Checks)), fields: make([]*ruleChecker, len(rules.Fields))}
	for i, check := range rules.Checks {
		if r.checks[i], err = c.w.compiler([]ir.Column{rules.Value}).compile(check.Expr); err != nil {
			return nil, err
		}
	}
	for i, field := range rules.Fields {
		if r.fields[i], err = c.ruleChecker(field); err != nil {
			return nil, err
		}
	}
	r.element, err = c.ruleChecker(rules.Element)
	return r, err
}

// check takes any number of values.
func (r *ruleChecker) check(v *vector.Vector) error {
	for from := 0; r != nil && from < v.Len(); from += vector.MaxRows {
		r.piece.Slice(v, from, min(from+vector.MaxRows, v.Len()))
		r.piece.Type = r.rules.Value.Type
		r.piece.UnifyScale()
		if err := r.checkParts(&r.piece); err != nil {
			return err
		}
		if err := r.checkWhole(&r.piece); err != nil {
			return err
		}
	}
	return nil
}

func (r *ruleChecker) checkParts(v *vector.Vector) error {
	if r.element != nil {
		read := func(array []byte) { datum.ReadArray(array, nil, &r.parts) }
		return r.checkPart(v, r.element, read)
	}
	for i, field := range r.fields {
		if field == nil {
			continue
		}
		read := func(row []byte) { datum.ReadField(row, i, &r.parts, r.parts.Extend(1)) }
		if err := r.checkPart(v, field, read); err != nil {
			return err
		}
	}
	return nil
}

// checkPart checks what read adds to r.parts for the values that are not NULL.
func (r *ruleChecker) checkPart(v *vector.Vector, part *ruleChecker, read func([]byte)) error {
	r.parts.Reset(part.rules.Value.Type, 0)
	for i := range v.Len() {
		if !v.IsNull(i) {
			read(v.Bytes(i))
		}
	}
	return part.check(&r.parts)
}

func (r *ruleChecker) checkWhole(v *vector.Vector) error {
	if r.rules.NotNull && v.HasNulls() {
		return r.blame(pgerr.New(pgerr.NotNullViolation, "domain %s does not allow null values", r.rules.Domain), "")
	}
	b := &vector.Batch{Columns: []*vector.Vector{v}, Rows: v.Len()}
	for i, check := range r.checks {
		results, err := check.eval(b, nil)
		if err != nil {
			return err
		}
		for row, holds := range results.Words {
			if holds == 0 && !results.IsNull(row) {
				name := r.rules.Checks[i].Name
				return r.blame(pgerr.New(pgerr.CheckViolation, `value for domain %s violates check constraint "%s"`, r.rules.Domain, name), name)
			}
		}
	}
	return nil
}

func (r *ruleChecker) blame(e *pgerr.Error, constraint string) error {
	e.Schema, e.DataType, e.Constraint = r.rules.Schema, r.rules.Name, constraint
	return e
}
