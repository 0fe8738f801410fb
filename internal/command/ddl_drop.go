package command

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

func (x *execution) drop(ctx context.Context, s *ir.Drop) error {
	if s.Concurrently {
		return x.dropConcurrently(ctx, s)
	}
	find := x.functionToDrop
	switch s.Class {
	case ir.DropRelations:
		find = x.relationToDrop
	case ir.DropSchemas:
		find = x.schemaToDrop
	}
	var named []catalog.Object
	for _, target := range s.Targets {
		o, err := find(ctx, s, target)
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

// dropObjects drops named objects with their dependents, and with parts of them
// that messages do not mention.
func (x *execution) dropObjects(ctx context.Context, cascade bool, named []catalog.Object, parts ...catalog.Object) error {
	casualties, err := x.schema().Casualties(ctx, slices.Concat(named, parts))
	if err != nil {
		return err
	}
	if err := x.reportDependents(cascade, named, casualties); err != nil {
		return err
	}
	for _, c := range casualties {
		if err := x.checkCasualty(c); err != nil {
			return err
		}
	}
	x.schema().Drop(casualties)
	return nil
}

func (x *execution) checkCasualty(c catalog.Casualty) error {
	rel, ok := c.Object.(*catalog.Relation)
	switch {
	case !ok:
		return nil
	case rel.Index != nil:
		return x.checkUnused(x.relation(rel.Index.Table), "DROP INDEX")
	case c.Column != catalog.WholeObject && rel.Rules[c.Column].Generated != "":
		return pgerr.Unsupported("dropping a generated column by CASCADE").
			WithDetail("%s depends on %s", x.describeCasualty(c), x.describeObject(c.Needs)).
			WithHint("Use ALTER TABLE ... ALTER COLUMN ... DROP EXPRESSION first.")
	}
	return x.checkUnused(rel, "DROP TABLE")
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
			return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because %s requires it", x.describeObject(rel), whole).
				WithHint("You can drop %s instead.", whole)
		}
	}
	return nil
}

// relationToDrop, like the two below, locks an object, or returns nil to skip it.
func (x *execution) relationToDrop(ctx context.Context, s *ir.Drop, t ir.DropTarget) (_ catalog.Object, err error) {
	mode, code := lock.AccessExclusive, pgerr.UndefinedTable
	if s.Concurrently {
		mode = lock.ShareUpdateExclusive
	}
	var rel *catalog.Relation
	if s.Kind == catalog.IndexRelation {
		code = pgerr.UndefinedObject
		rel, err = x.lockIndex(ctx, t.Name, mode, mode)
	} else {
		rel, err = x.catalog().Relation(ctx, t.Name, mode)
	}
	switch {
	case err != nil:
		return nil, err
	case rel == nil:
		return nil, x.skipIf(s.IfExists, x.missing(t.Name, pgerr.New(code, `%s "%s" does not exist`, s.Kind, t.Name.Name)))
	case rel.Kind != s.Kind:
		return nil, errWrongKind(rel, s.Kind).WithHint("Use DROP %s to remove %s.", strings.ToUpper(rel.Kind.String()), rel.Kind.WithArticle())
	}
	return rel, nil
}

func (x *execution) schemaToDrop(ctx context.Context, s *ir.Drop, t ir.DropTarget) (catalog.Object, error) {
	name := t.Name.Name
	if n := x.catalog().Namespace(name); n != nil && name != catalog.TemporaryAlias && (n.IsSystem() || n.Temporary) {
		return nil, errRequired("schema " + name)
	}
	n, err := x.schema().LockNamespace(ctx, name, lock.AccessExclusive)
	switch {
	case err != nil:
		return nil, err
	case n == nil || n.Temporary:
		return nil, x.skipIf(s.IfExists, errNoSchema(name))
	}
	return n, nil
}

func errRequired(object string) error {
	return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because it is required by the database system", object)
}

func (x *execution) functionToDrop(ctx context.Context, s *ir.Drop, t ir.DropTarget) (catalog.Object, error) {
	if t.MissingType != "" {
		return nil, x.skipIf(true, x.missing(t.Name, pgerr.New(pgerr.UndefinedObject, `type "%s" does not exist`, t.MissingType)))
	}
	wanted := &catalog.Function{Name: t.Name.Name}
	for _, p := range t.Params {
		wanted.Params = append(wanted.Params, catalog.Param{Type: p})
	}
	for {
		found := slices.DeleteFunc(x.catalog().Functions(t.Name), func(f *catalog.Function) bool {
			return !t.AnyParams && !f.SameParams(wanted)
		})
		switch {
		case len(found) == 0 && namesBuiltin(t):
			return nil, errRequired("function " + wanted.Signature())
		case len(found) == 0:
			return nil, x.skipIf(s.IfExists, x.missing(t.Name, errNoFunction(s, t)))
		case len(found) > 1:
			return nil, pgerr.New(pgerr.AmbiguousFunction, `%s name "%s" is not unique`, routineWord(s), t.Name).
				WithHint("Specify the argument list to select the %s unambiguously.", routineWord(s))
		}
		// If it is dropped while we wait, the name may now mean another.
		if o, err := x.schema().Lock(ctx, found[0].OID, lock.AccessExclusive); o != nil || err != nil {
			return o, err
		}
	}
}

func namesBuiltin(t ir.DropTarget) bool {
	if t.Name.Schema != "" && t.Name.Schema != "pg_catalog" {
		return false
	}
	return slices.ContainsFunc(builtin.Functions(t.Name.Name), func(f *ir.Func) bool {
		return t.AnyParams || slices.EqualFunc(f.Args, t.Params, sqltype.Type.Is)
	})
}

func routineWord(s *ir.Drop) string {
	if s.Class == ir.DropRoutines {
		return "routine"
	}
	return "function"
}

func errNoFunction(s *ir.Drop, t ir.DropTarget) *pgerr.Error {
	if s.IfExists {
		return pgerr.New(pgerr.UndefinedFunction, "%s %s(%s) does not exist", routineWord(s), t.Name, t.WrittenParams)
	}
	if t.AnyParams {
		return pgerr.New(pgerr.UndefinedFunction, `could not find a function named "%s"`, t.Name)
	}
	types := make([]string, len(t.Params))
	for i, p := range t.Params {
		types[i] = p.SQLName
	}
	return pgerr.New(pgerr.UndefinedFunction, "function %s(%s) does not exist", t.Name, strings.Join(types, ", "))
}

// maxReported is the number of dependent objects that a message lists.
const maxReported = 100

// reportDependents tells what else a drop takes with it: in a notice with
// CASCADE, and in an error without.
func (x *execution) reportDependents(cascade bool, named []catalog.Object, casualties []catalog.Casualty) error {
	var lines []string
	count := 0
	for _, c := range casualties {
		if c.Needs == nil {
			continue
		}
		if count++; count > maxReported {
			continue
		}
		if cascade {
			lines = append(lines, "drop cascades to "+x.describeCasualty(c))
		} else {
			lines = append(lines, x.describeCasualty(c)+" depends on "+x.describeObject(c.Needs))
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

func (x *execution) errDependents(named []catalog.Object) *pgerr.Error {
	if len(named) > 1 {
		return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop desired object(s) because other objects depend on them")
	}
	return pgerr.New(pgerr.DependentObjectsStillExist, "cannot drop %s because other objects depend on it", x.describeObject(named[0]))
}

func (x *execution) describeCasualty(c catalog.Casualty) string {
	if c.Column == catalog.WholeObject {
		return x.describeObject(c.Object)
	}
	rel := c.Object.(*catalog.Relation)
	if rel.Rules[c.Column].Generated != "" {
		return x.describeColumn(rel, c.Column)
	}
	return "default value for " + x.describeColumn(rel, c.Column)
}

func (x *execution) describeColumn(rel *catalog.Relation, column int) string {
	return "column " + rel.Schema.Columns[column].Name + " of " + x.describeObject(rel)
}

func (x *execution) describeObject(o catalog.Object) string {
	switch o := o.(type) {
	case *catalog.Relation:
		name, _ := x.catalog().VisibleName(o.OID)
		return o.Kind.String() + " " + qualifier(name.Schema) + builtin.QuoteIdent(name.Name)
	case *catalog.Constraint:
		return "constraint " + o.Name + " on " + x.describeObject(x.relation(o.Table))
	case *catalog.Function:
		return "function " + x.functionName(o)
	default:
		return "schema " + o.(*catalog.Namespace).Name
	}
}

// functionName returns a signature, qualified unless the search path finds it.
func (x *execution) functionName(f *catalog.Function) string {
	schema := ""
	if !slices.Contains(x.catalog().Functions(catalog.Name{Name: f.Name}), f) {
		schema = x.catalog().NamespaceByID(f.Namespace).Name
	}
	return qualifier(schema) + builtin.QuoteIdent(f.Name) + strings.TrimPrefix(f.Signature(), f.Name)
}

func qualifier(schema string) string {
	if schema == "" {
		return ""
	}
	return builtin.QuoteIdent(schema) + "."
}
