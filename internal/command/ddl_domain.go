package command

import (
	"cmp"
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// domainCheck returns the position of a domain's check, or -1.
func domainCheck(d *catalog.Type, name string) int {
	return slices.IndexFunc(d.Checks, func(c catalog.DomainCheck) bool { return c.Name == name })
}

func hasDomainConstraint(d *catalog.Type, name string) bool {
	return name == d.NotNullName || domainCheck(d, name) >= 0
}

// domainConstraintName returns the name that was asked for or, if that is empty, the
// first default one that is free.
func domainConstraintName(d *catalog.Type, name, label string) (string, error) {
	if name != "" && hasDomainConstraint(d, name) {
		return "", pgerr.New(pgerr.DuplicateObject, `constraint "%s" for domain "%s" already exists`, name, d.Name)
	}
	for attempt := 0; name == "" || hasDomainConstraint(d, name); attempt++ {
		name = catalog.DefaultName(d.Name, "", label, attempt)
	}
	return name, nil
}

func requireValue(d *catalog.Type, name string) (err error) {
	d.NotNullName, err = domainConstraintName(d, name, "not_null")
	d.NotNull = true
	return err
}

func sortChecks(d *catalog.Type) {
	slices.SortFunc(d.Checks, func(a, b catalog.DomainCheck) int { return cmp.Compare(a.Name, b.Name) })
}

func (x *execution) addDomainCheck(ctx context.Context, d *catalog.Type, check catalog.DomainCheck) (err error) {
	if check.Name, err = domainConstraintName(d, check.Name, "check"); err != nil {
		return err
	}
	check.OID, err = x.schema().NewID(ctx)
	d.Checks = append(d.Checks, check)
	sortChecks(d)
	return err
}

func (x *execution) alterDomain(ctx context.Context, s *ir.AlterDomain) error {
	// The lock keeps others from making columns that validation would miss.
	o, err := x.object(ctx, s.Object, lock.AccessExclusive)
	if err != nil {
		return err
	}
	d := o.(*catalog.Type).Clone()
	step, err := s.Change(ctx, x.catalog(), d)
	switch s := step.(type) {
	case *ir.SetDefault:
		d.Default, d.Uses = s.Default, s.Uses
	case *ir.SetNotNull:
		if !d.NotNull {
			err = cmp.Or(requireValue(d, s.Name), x.validateDomain(ctx, d, ""))
		}
	case *ir.DropNotNull:
		if d.NotNull {
			err = x.dropDomainConstraint(ctx, d, &ir.DropConstraint{Name: d.NotNullName})
		}
	case *ir.AddDomainCheck:
		if err = x.addDomainCheck(ctx, d, s.Check); err == nil && s.Check.Validated {
			err = x.validateDomain(ctx, d, s.Check.Expr)
		}
	case *ir.DropConstraint:
		err = x.dropDomainConstraint(ctx, d, s)
	case *ir.ValidateConstraint:
		if i := domainCheck(d, s.Name); i >= 0 {
			d.Checks[i].Validated, err = true, x.validateDomain(ctx, d, d.Checks[i].Expr)
		} else if s.Name == d.NotNullName {
			err = pgerr.New(pgerr.WrongObjectType, `constraint "%s" of domain "%s" is not a check constraint`, s.Name, d.Name)
		} else {
			err = errNoDomainConstraint(d, s.Name)
		}
	}
	if err != nil {
		return err
	}
	return x.schema().Put(ctx, d)
}

func errNoDomainConstraint(d *catalog.Type, name string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, `constraint "%s" of domain "%s" does not exist`, name, d.Name)
}

func (x *execution) dropDomainConstraint(ctx context.Context, d *catalog.Type, s *ir.DropConstraint) error {
	about := catalog.NotNullSubject(0)
	if i := domainCheck(d, s.Name); i >= 0 {
		about = catalog.CheckSubject(d.Checks[i])
		d.Checks = slices.Delete(d.Checks, i, i+1)
	} else if s.Name == d.NotNullName {
		d.NotNull, d.NotNullName = false, ""
	} else {
		return x.skipIf(s.IfExists, errNoDomainConstraint(d, s.Name))
	}
	return x.schema().SetComment(ctx, d.OID, about, "")
}

func (x *execution) renameDomainConstraint(ctx context.Context, d *catalog.Type, from, to string) error {
	if !hasDomainConstraint(d, from) {
		return pgerr.New(pgerr.UndefinedObject, `constraint "%s" for domain %s does not exist`, from, d.SQLType())
	}
	if _, err := domainConstraintName(d, to, ""); err != nil {
		return err
	}
	if i := domainCheck(d, from); i >= 0 {
		d.Checks[i].Name = to
		sortChecks(d)
	} else {
		d.NotNullName = to
	}
	return x.schema().Put(ctx, d)
}

// validateDomain tests every stored value of a domain against a check or, if that is
// empty, for NULL.
func (x *execution) validateDomain(ctx context.Context, d *catalog.Type, check string) error {
	for _, c := range x.columnsHolding(d) {
		if c.table.Index != nil {
			continue
		}
		if c.nested {
			return pgerr.New(pgerr.FeatureNotSupported, `cannot alter type "%s" because column "%s" uses it`, d.Name, c)
		}
		rel, err := x.schema().RelationByID(ctx, c.table.OID, lock.Share)
		if rel != nil && rel.Schema.Columns[c.column].Type.ID() == c.table.Schema.Columns[c.column].Type.ID() {
			err = x.validateColumn(ctx, d, check, rel, c.column)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) validateColumn(ctx context.Context, d *catalog.Type, check string, rel *catalog.Relation, column int) (err error) {
	code, problem := pgerr.NotNullViolation, "null values"
	if check == "" {
		err = x.Txn.ValidateNotNull(ctx, rel, column)
	} else if check, err = bind.CheckOnColumn(ctx, x.storedEnv(), d, check, column); err == nil {
		code, problem = pgerr.CheckViolation, "values that violate the new constraint"
		err = x.maintain(ctx, func(s *engine.Statement) error {
			return s.Validate(ctx, rel, &catalog.Constraint{Kind: catalog.Check, Expr: check})
		})
	}
	if pgerr.CodeOf(err) != code {
		return err
	}
	e := pgerr.New(code, `column "%s" of table "%s" contains %s`, rel.Schema.Columns[column].Name, rel.Name, problem)
	e.Schema, e.Table, e.Column = x.qualifiedName(rel).Schema, rel.Name, rel.Schema.Columns[column].Name
	return e
}
