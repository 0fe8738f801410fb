package command

import (
	"context"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

func (x *execution) comment(ctx context.Context, s *ir.Comment) error {
	guard := catalog.Rights.CheckOwner
	if s.Member != (ir.Member{}) && s.Object.Kind != 0 || s.Object.Class == ir.TriggerClass {
		guard = calling("relation", guard)
	}
	o, err := x.guardedObject(ctx, s.Object, lock.ShareUpdateExclusive, guard)
	if err != nil {
		return err
	}
	id, about := o.ID(), catalog.Itself
	switch o := o.(type) {
	case *catalog.Relation:
		id, about, err = commentedPart(o, s)
	case *catalog.Type:
		switch name := s.Member.Constraint; {
		case name == "":
		case name == o.NotNullName:
			about = catalog.NotNullSubject(0)
		case domainCheck(o, name) >= 0:
			about = catalog.CheckSubject(o.Checks[domainCheck(o, name)])
		default:
			err = pgerr.New(pgerr.UndefinedObject, `constraint "%s" for domain %s does not exist`, name, o.SQLType())
		}
	}
	if err != nil {
		return err
	}
	return x.schema().SetComment(ctx, id, about, s.Text)
}

func commentedPart(rel *catalog.Relation, s *ir.Comment) (catalog.OID, catalog.Subject, error) {
	switch column, constraint := s.Member.Column, s.Member.Constraint; {
	case column != "" && rel.Column(column) < 0:
		return 0, 0, catalog.ErrNoColumn(rel, column)
	case column != "" && !rel.HasRowType():
		return 0, 0, catalog.WrongKind(rel, `cannot set comment on relation "%s"`)
	case column != "":
		return rel.OID, catalog.ColumnSubject(rel.Column(column)), nil
	case constraint != "" && !hasConstraint(rel, constraint):
		return 0, 0, errNoTableConstraint(rel, constraint)
	case constraint != "" && rel.Constraint(constraint) == nil:
		return rel.OID, catalog.NotNullSubject(notNullColumn(rel, constraint)), nil
	case constraint != "":
		return rel.Constraint(constraint).OID, catalog.Itself, nil
	case s.Object.Kind == 0:
		return rel.OID, catalog.RowType, nil
	case s.Object.Kind != rel.Kind:
		return 0, 0, errWrongKind(rel, s.Object.Kind)
	}
	return rel.OID, catalog.Itself, nil
}

func errNoTableConstraint(rel *catalog.Relation, name string) error {
	return pgerr.New(pgerr.UndefinedObject, `constraint "%s" for table "%s" does not exist`, name, rel.Name)
}
