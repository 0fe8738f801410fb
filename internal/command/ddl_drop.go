package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

func (x *execution) drop(ctx context.Context, s *ir.Drop) error {
	if s.Concurrently {
		return x.dropConcurrently(ctx, s)
	}
	var named []catalog.Object
	for _, target := range s.Targets {
		o, err := x.objectToDrop(ctx, s, target)
		if err != nil {
			return err
		}
		if o != nil {
			named = append(named, o)
		}
	}
	if err := x.checkSeparable(named); err != nil {
		return err
	}
	return x.dropObjects(ctx, s.Cascade, named)
}

// dropObjects drops named objects with their dependents, and with pieces of them
// that messages do not mention.
func (x *execution) dropObjects(ctx context.Context, cascade bool, named []catalog.Object, pieces ...catalog.Object) error {
	var parts []catalog.Part
	for _, o := range slices.Concat(named, pieces) {
		parts = append(parts, catalog.Whole(o))
	}
	return x.dropParts(ctx, cascade, parts, len(named))
}

// dropParts drops parts with their dependents. Messages mention the first few.
func (x *execution) dropParts(ctx context.Context, cascade bool, parts []catalog.Part, named int) error {
	casualties, err := x.schema().CasualtiesOf(ctx, parts, bind.ColumnsRead)
	if err != nil {
		return err
	}
	if err := x.reportDependents(cascade, parts[:named], casualties); err != nil {
		return err
	}
	for _, c := range casualties {
		rel, ok := c.Object.(*catalog.Relation)
		if ok && rel.Index != nil {
			err = x.checkUnused(x.relation(rel.Index.Table), "DROP INDEX")
		} else if ok {
			err = x.checkUnused(rel, "DROP TABLE")
		}
		if err != nil {
			return err
		}
	}
	const atOnce = 256
	for some := range slices.Chunk(casualties, atOnce) {
		if err := work.Err(ctx); err != nil {
			return err
		}
		x.schema().Drop(some)
	}
	return x.rekeyIndexes(ctx, casualties)
}

// checkSeparable refuses to drop the index of a key or the sequence of an identity.
func (x *execution) checkSeparable(named []catalog.Object) error {
	for _, o := range named {
		rel, ok := o.(*catalog.Relation)
		var whole string
		switch {
		case !ok:
		case rel.Index != nil:
			if key := x.keyOf(rel); key != nil {
				whole = x.describeObject(key)
			}
		case rel.Sequence != nil:
			if table := x.identityOf(rel); table != nil {
				whole = x.describeColumn(table, rel.Sequence.OwnerColumn)
			}
		}
		if whole != "" {
			return errRequired(x.describeObject(rel), whole)
		}
	}
	return nil
}

// objectToDrop locks an object, or returns nil to skip it.
func (x *execution) objectToDrop(ctx context.Context, s *ir.Drop, t ir.ObjectName) (catalog.Object, error) {
	if t.Kind != 0 {
		return x.relationToDrop(ctx, s, t)
	}
	if err := x.checkNotRequired(t); err != nil {
		return nil, err
	}
	guard := catalog.Rights.CheckDropper
	if t.Class == ir.TriggerClass {
		guard = calling("relation", catalog.Rights.CheckOwner)
	}
	o, err := x.guardedObject(ctx, t, lock.AccessExclusive, guard)
	switch {
	case pgerr.CodeOf(err) == pgerr.UndefinedFunction && namesBuiltin(t):
		return nil, errRequired("function "+signature(t, ","), "")
	case pgerr.CodeOf(err) == pgerr.UndefinedFunction && s.IfExists:
		return nil, x.skipIf(true, pgerr.New(pgerr.UndefinedFunction, "%s %s(%s) does not exist", t.Class, t.Name, t.WrittenParams))
	case pgerr.CodeOf(err) == pgerr.UndefinedObject && t.Class == ir.TriggerClass && s.IfExists:
		return nil, x.skipIf(true, pgerr.New(pgerr.UndefinedObject, `trigger "%s" for relation "%s" does not exist`, t.Trigger, t.Name))
	case isAbsence(err):
		return nil, x.skipIf(s.IfExists, pgerr.From(err))
	}
	return o, err
}

func (x *execution) relationToDrop(ctx context.Context, s *ir.Drop, t ir.ObjectName) (_ catalog.Object, err error) {
	mode, code := lock.AccessExclusive, pgerr.UndefinedTable
	if s.Concurrently {
		mode = lock.ShareUpdateExclusive
	}
	var rel *catalog.Relation
	if t.Kind == catalog.IndexRelation {
		code = pgerr.UndefinedObject
		rel, err = x.lockIndex(ctx, t.Name, mode, mode, catalog.Rights.CheckDropper)
	} else {
		rel, err = x.catalog().GuardedRelation(ctx, t.Name, mode, catalog.Rights.CheckDropper)
	}
	switch {
	case err != nil:
		return nil, err
	case rel == nil:
		return nil, x.skipIf(s.IfExists, x.missing(t.Name, pgerr.New(code, `%s "%s" does not exist`, t.Kind, t.Name.Name)))
	case rel.Kind != t.Kind:
		return nil, errWrongKind(rel, t.Kind).WithHint("Use DROP %s to remove %s.", strings.ToUpper(string(ir.RelationClass(rel.Kind))), rel.Kind.WithArticle())
	}
	return rel, nil
}

// checkNotRequired refuses the schemas and types that exist for the sake of something else.
func (x *execution) checkNotRequired(name ir.ObjectName) error {
	if n := x.catalog().Namespace(name.Name.Name); name.Class == ir.SchemaClass && n != nil && n.Name == name.Name.Name && (n.IsSystem() || n.Temporary) {
		return errRequired("schema "+n.Name, "")
	}
	t, ok := x.namedType(name.Name)
	if name.Class != ir.TypeClass || !ok || t.Domain != nil || t.Category == sqltype.Enum {
		return nil
	}
	owner := x.schema().Object(catalog.Owner(t.OID))
	switch rel, isRelation := owner.(*catalog.Relation); {
	case owner == nil:
		return errRequired("type "+t.String(), "")
	case t.Category == sqltype.Array:
		return errRequired("type "+t.String(), "type "+t.Elem().String())
	case isRelation && rel.Kind == catalog.CompositeType:
		return nil
	}
	return errRequired("type "+t.String(), x.describeObject(owner))
}

// errRequired refuses to drop an object that another needs, or with no other the system.
func errRequired(object, by string) error {
	if by == "" {
		return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because it is required by the database system", object)
	}
	return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", object, by).WithHint("You can drop %s instead.", by)
}

func namesBuiltin(t ir.ObjectName) bool {
	return namesSystem(t.Name) && t.Class != ir.ProcedureClass && slices.ContainsFunc(builtin.Functions(t.Name.Name), func(f *ir.Func) bool {
		return t.AnyParams || slices.EqualFunc(f.Args, t.Params, sqltype.Type.Is)
	})
}

// maxReported is the number of dependent objects that a message lists.
const maxReported = 100

// reportDependents tells what else a drop takes with it: in a notice with
// CASCADE, and in an error without.
func (x *execution) reportDependents(cascade bool, named []catalog.Part, casualties []catalog.Casualty) error {
	var lines []string
	count := 0
	for _, c := range casualties {
		if c.Needs.Object == nil {
			continue
		}
		if count++; count > maxReported {
			continue
		}
		if cascade {
			lines = append(lines, "drop cascades to "+x.describePart(c.Part))
		} else {
			lines = append(lines, x.describePart(c.Part)+" depends on "+x.describeNeed(c))
		}
	}
	if more := count - maxReported; more == 1 {
		lines = append(lines, "and 1 other object")
	} else if more > 1 {
		lines = append(lines, fmt.Sprintf("and %d other objects", more))
	}
	detail := strings.Join(lines, "\n")
	switch {
	case count == 0:
	case !cascade:
		return x.errDependents(named).WithDetail("%s", detail).WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
	case count == 1:
		x.Session.Notify(Notice, pgerr.New(pgerr.SuccessfulCompletion, "%s", detail))
	default:
		x.Session.Notify(Notice, pgerr.New(pgerr.SuccessfulCompletion, "drop cascades to %d other objects", count).WithDetail("%s", detail))
	}
	return nil
}

func (x *execution) errDependents(named []catalog.Part) *pgerr.Error {
	if len(named) > 1 {
		return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop desired object(s) because other objects depend on them")
	}
	return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", x.describePart(named[0]))
}

// describeNeed names what a casualty depends on, which for a column is a type.
func (x *execution) describeNeed(c catalog.Casualty) string {
	if rel, ok := c.Object.(*catalog.Relation); ok && c.Typed {
		if t := rel.Schema.Columns[c.Column].Type; catalog.Owner(t.ID()) == c.Needs.Object.ID() {
			return "type " + t.String()
		}
	}
	return x.describePart(c.Needs)
}
