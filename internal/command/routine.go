package command

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

func (x *execution) createFunction(ctx context.Context, s *ir.CreateFunction) error {
	schema, f := x.schema(), *s.Function
	n, err := x.creationSchema(ctx, catalog.Name{Schema: s.Schema, Name: f.Name})
	if err != nil {
		return err
	}
	f.Namespace = n.OID
	mode := lock.None
	if s.Replace {
		// This keeps out a drop and another replacement, but not new dependents.
		mode = lock.ShareUpdateExclusive
	}
	existing, err := schema.Claim(ctx, &f, mode)
	switch {
	case err != nil:
	case existing == nil:
		f.OID, err = schema.NewID(ctx)
	case s.Replace:
		f.OID, err = existing.ID(), x.checkReplacement(existing.(*catalog.Function), &f)
	default:
		err = pgerr.New(pgerr.DuplicateFunction, `function "%s" already exists with same argument types`, f.Name)
	}
	if err != nil {
		return err
	}
	if err := schema.Put(ctx, &f); err != nil || f.Canonical || !x.Settings.CheckFunctionBodies {
		return err
	}
	return x.checkFunction(ctx, &f)
}

// checkReplacement refuses the changes that would break a function's callers.
func (x *execution) checkReplacement(old, f *catalog.Function) error {
	refuse := func(format string, args ...any) error {
		return pgerr.New(pgerr.InvalidFunctionDefinition, format, args...).WithHint("Use DROP FUNCTION %s first.", x.functionName(old))
	}
	if !old.Result.Is(f.Result) || old.ReturnsSet != f.ReturnsSet {
		return refuse("cannot change return type of existing function")
	}
	for i, p := range old.Params {
		if p.Name != "" && p.Name != f.Params[i].Name {
			return refuse(`cannot change name of input parameter "%s"`, p.Name)
		}
		if p.Default != "" && f.Params[i].Default == "" {
			return refuse("cannot remove parameter defaults from existing function")
		}
	}
	return nil
}
