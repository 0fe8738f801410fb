package command

import (
	"context"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// replaceMode keeps out a drop and another change of a routine, but not new dependents.
const replaceMode = lock.ShareUpdateExclusive

func (x *execution) createRoutine(ctx context.Context, s *ir.CreateRoutine) error {
	schema, f := x.schema(), *s.Function
	n, err := x.creationSchema(ctx, catalog.Name{Schema: s.Schema, Name: f.Name})
	if err != nil {
		return err
	}
	if err := x.applyAttributes(&f, s.Attributes); err != nil {
		return err
	}
	f.Namespace = n.OID
	mode := lock.None
	if s.Replace {
		mode = replaceMode
	}
	existing, err := schema.Claim(ctx, &f, mode)
	switch {
	case err != nil:
	case existing == nil:
		f.OID, err = schema.NewID(ctx)
	case s.Replace:
		f.OID, err = existing.ID(), checkReplaceable(existing.(*catalog.Function), &f)
	default:
		err = pgerr.New(pgerr.DuplicateFunction, `function "%s" already exists with same argument types`, f.Name)
	}
	if err != nil {
		return err
	}
	if err := schema.Put(ctx, &f); err != nil || f.Canonical || !x.Settings.CheckFunctionBodies {
		return err
	}
	return x.placeInStatement(x.checkFunction(ctx, &f), &f)
}

// checkReplaceable refuses the changes that would break a routine's callers.
func checkReplaceable(old, f *catalog.Function) error {
	refuse := func(format string, args ...any) error {
		return pgerr.New(pgerr.InvalidFunctionDefinition, format, args...).
			WithHint("Use DROP %s %s first.", strings.ToUpper(old.Kind()), old.Signature())
	}
	sameField := func(a, b sqltype.Field) bool { return a.Name == b.Name && a.Type.ID() == b.Type.ID() }
	switch {
	case old.Procedure != f.Procedure:
		return pgerr.New(pgerr.WrongObjectType, "cannot change routine kind").WithDetail(`"%s" is a %s.`, old.Name, old.Kind())
	case old.Result.ID() != f.Result.ID() && f.Procedure:
		return refuse("cannot change whether a procedure has output parameters")
	case old.Result.ID() != f.Result.ID() || old.ReturnsSet != f.ReturnsSet || !slices.EqualFunc(old.Returns().Fields, f.Returns().Fields, sameField):
		return refuse("cannot change return type of existing function")
	}
	inputs := f.Inputs()
	for i, p := range old.Inputs() {
		if p.Name != "" && p.Name != inputs[i].Name {
			return refuse(`cannot change name of input parameter "%s"`, p.Name)
		}
		if p.Default != "" && inputs[i].Default == "" {
			return refuse("cannot remove parameter defaults from existing function")
		}
	}
	return nil
}

// checkFunction checks as much of a body as can be known before a call.
func (x *execution) checkFunction(ctx context.Context, f *catalog.Function) error {
	return x.Session.WithSettings(f.Settings, func() error {
		r, err := x.routine(ctx, f)
		switch {
		case err != nil:
			return err
		case r.program != nil:
			return x.Routines.interpreter.Check(ctx, &activation{x: x, function: f}, r.program)
		case bind.TakesAnyType(f):
			return nil
		}
		body := r.instance(nil, f.Returns())
		for i := 0; err == nil && i < len(r.statements); i++ {
			_, err = body.acquire(ctx, x.current(), i)
		}
		return inFunction(err, f, "")
	})
}

func (x *execution) alterRoutine(ctx context.Context, s *ir.AlterRoutine) error {
	old, err := x.object(ctx, s.Target, replaceMode)
	if err != nil {
		return err
	}
	f := *old.(*catalog.Function)
	if err := x.applyAttributes(&f, s.Attributes); err != nil {
		return err
	}
	return x.schema().Put(ctx, &f)
}

func (x *execution) applyAttributes(f *catalog.Function, a ir.RoutineAttributes) error {
	switch {
	case f.Procedure && (a.Volatility != nil || a.Strict != nil || a.Leakproof != nil || a.Parallel != nil || a.Cost != nil || a.Rows != nil):
		return pgerr.New(pgerr.InvalidFunctionDefinition, "invalid attribute in procedure definition")
	case a.Rows != nil && !f.ReturnsSet:
		return pgerr.New(pgerr.InvalidParameterValue, "ROWS is not applicable when function does not return a set")
	}
	override(&f.Volatility, a.Volatility)
	override(&f.Strict, a.Strict)
	override(&f.SecurityDefiner, a.SecurityDefiner)
	override(&f.Leakproof, a.Leakproof)
	override(&f.Parallel, a.Parallel)
	override(&f.Cost, a.Cost)
	override(&f.Rows, a.Rows)
	f.Settings = slices.Clone(f.Settings)
	for _, clause := range a.Settings {
		var err error
		if f.Settings, err = x.applySetting(f.Settings, clause); err != nil {
			return err
		}
	}
	return nil
}

func override[T any](attribute, given *T) {
	if given != nil {
		*attribute = *given
	}
}
