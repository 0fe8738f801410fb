package command

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

const (
	privilegeNotRevoked pgerr.Code = "01006"
	privilegeNotGranted pgerr.Code = "01007"
)

// granting is a GRANT or a REVOKE whose grantees have been found and locked.
type granting struct {
	*execution
	ir.GrantAction
	grantees []catalog.OID
}

func (x *execution) newGranting(ctx context.Context, action ir.GrantAction) (*granting, error) {
	g := &granting{execution: x, GrantAction: action, grantees: make([]catalog.OID, len(action.Grantees))}
	for i, spec := range action.Grantees {
		if spec.Kind == ir.PublicRole {
			continue
		}
		var err error
		if g.grantees[i], err = x.useRole(ctx, spec); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// apply returns a list after a grantor has granted or revoked some privileges.
func (g *granting) apply(acl catalog.ACL, owner, grantor catalog.OID, p catalog.Privileges) (_ catalog.ACL, err error) {
	roles := g.schema().Roles()
	for _, grantee := range g.grantees {
		change := catalog.Grant{Grantee: grantee, Grantor: grantor, Privileges: p}
		if g.Option || g.Revoke {
			change.Options = p
		}
		switch {
		case g.Revoke:
			if g.Option {
				change.Privileges = 0
			}
			acl, err = acl.Revoke(roles, owner, change, g.Cascade)
		case g.Option && grantee == catalog.Public:
			err = pgerr.New(pgerr.InvalidGrantOperation, "grant options can only be granted to roles")
		default:
			acl, err = acl.Grant(roles, owner, change)
		}
		if err != nil {
			return nil, err
		}
	}
	return acl, nil
}

func (x *execution) grant(ctx context.Context, s *ir.Grant) error {
	if s.Grantor != nil {
		if id, err := x.useRole(ctx, *s.Grantor); err != nil {
			return err
		} else if id != x.Session.CurrentRole() {
			return pgerr.New(pgerr.FeatureNotSupported, "grantor must be current user")
		}
	}
	var objects []catalog.Object
	for _, name := range s.Objects {
		o, err := x.securable(ctx, name)
		found := []catalog.Object{o}
		if err == nil && s.AllOf != "" {
			found, err = x.allInSchema(ctx, o, s.AllOf)
		}
		if err != nil {
			return err
		}
		objects = append(objects, found...)
	}
	g, err := x.newGranting(ctx, s.GrantAction)
	for i := 0; i < len(objects) && err == nil; i++ {
		if err = work.Err(ctx); err == nil {
			err = x.schema().ChangeAccess(ctx, objects[i], func(a *catalog.Access) error { return g.onObject(ctx, objects[i], a, s.Columns) })
		}
	}
	return err
}

// securable finds an object, and locks it against dropping. Nobody need own it.
func (x *execution) securable(ctx context.Context, name ir.ObjectName) (catalog.Object, error) {
	switch name.Class {
	case ir.DatabaseClass:
		return x.schema().LockDatabase(ctx, name.Name.Name)
	case ir.LanguageClass:
		return x.trustedLanguage(name.Name.Name)
	case ir.TypeClass, ir.DomainClass:
		switch t, ok := x.namedType(name.Name); {
		case !ok || t.Domain != nil:
		case t.Element.Base != nil:
			return nil, pgerr.New(pgerr.InvalidGrantOperation, "cannot set privileges of array types").WithHint("Set the privileges of the element type instead.")
		case name.Class == ir.DomainClass:
			return nil, pgerr.New(pgerr.WrongObjectType, `"%s" is not a domain`, t.Name)
		}
	}
	if name.Kind != 0 {
		return x.existing(ctx, name.Name, lock.AccessShare)
	}
	o, err := x.guardedObject(ctx, name, lock.AccessShare, func(catalog.Rights, catalog.Object) error { return nil })
	if pgerr.CodeOf(err) == pgerr.UndefinedFunction && namesBuiltin(name) {
		return nil, pgerr.Unsupported("GRANT or REVOKE on built-in function %s", name.Name.Name)
	}
	return o, err
}

func (x *execution) trustedLanguage(name string) (catalog.Object, error) {
	switch {
	case name == catalog.SQL.String():
		return catalog.SQL, nil
	case name == catalog.PLpgSQL.String() && x.catalog().Extension(name) != nil:
		return catalog.PLpgSQL, nil
	case name == "c" || name == "internal":
		return nil, pgerr.New(pgerr.WrongObjectType, `language "%s" is not trusted`, name).
			WithDetail("GRANT and REVOKE are not allowed on untrusted languages, because only superusers can use untrusted languages.")
	}
	return nil, pgerr.New(pgerr.UndefinedObject, `language "%s" does not exist`, name)
}

// allInSchema locks the objects of a class in a schema.
func (x *execution) allInSchema(ctx context.Context, n catalog.Object, class ir.ObjectClass) (found []catalog.Object, _ error) {
	schema := x.schema()
	if err := schema.Rights().Check(n, catalog.MayUse); err != nil {
		return nil, err
	}
	if n.(*catalog.Namespace).IsSystem() && (class == ir.FunctionClass || class == ir.RoutineClass) {
		return nil, pgerr.Unsupported("GRANT or REVOKE on built-in functions")
	}
	for _, o := range schema.Objects() {
		if catalog.NamespaceOf(o) != n.ID() || !isAmongAll(o, class) {
			continue
		}
		o, err := x.relock(ctx, o, lock.AccessShare)
		if err != nil {
			return nil, err
		} else if o != nil {
			found = append(found, o)
		}
	}
	return found, nil
}

func isAmongAll(o catalog.Object, class ir.ObjectClass) bool {
	switch o := o.(type) {
	case *catalog.Function:
		return class == ir.RoutineClass || string(class) == o.Kind()
	case *catalog.Relation:
		return class == ir.RelationClass(catalog.Table) && (o.Indexable() || o.Kind == catalog.View) ||
			class == ir.RelationClass(catalog.SequenceRelation) && o.Sequence != nil
	}
	return false
}

func (g *granting) onObject(ctx context.Context, o catalog.Object, a *catalog.Access, columns []ir.ColumnGrant) error {
	rel, isRelation := o.(*catalog.Relation)
	switch {
	case !isRelation:
		return g.onPart(ctx, o, a, catalog.Itself, g.Privileges, g.All)
	case g.Class == catalog.OnTypes:
		return g.onPart(ctx, o, a, catalog.RowType, g.Privileges, g.All)
	}
	p, err := g.relationPrivileges(rel)
	if err == nil && (p != 0 || g.All) {
		err = g.onPart(ctx, rel, a, catalog.Itself, p, g.All)
	}
	if err != nil {
		return err
	}
	return g.onColumns(ctx, rel, a, columns)
}

// relationPrivileges returns those of the statement's privileges that a relation has.
func (g *granting) relationPrivileges(rel *catalog.Relation) (catalog.Privileges, error) {
	valid := catalog.SecurableOf(rel, catalog.Itself).All()
	switch {
	case rel.Index != nil || rel.Kind == catalog.CompositeType:
		return 0, pgerr.New(pgerr.WrongObjectType, `"%s" is %s`, rel.Name, rel.Kind.WithArticle())
	case g.Class == catalog.OnSequences && rel.Sequence == nil:
		return 0, errWrongKind(rel, catalog.SequenceRelation)
	case g.Privileges&^valid == 0:
	case rel.Sequence == nil:
		return 0, catalog.ErrInvalidPrivilege(g.Privileges&^valid, "table")
	default:
		g.Session.Notify(Warning, pgerr.New(pgerr.InvalidGrantOperation, `sequence "%s" only supports USAGE, SELECT, and UPDATE privileges`, rel.Name))
	}
	return g.Privileges & valid, nil
}

func (g *granting) onColumns(ctx context.Context, rel *catalog.Relation, a *catalog.Access, columns []ir.ColumnGrant) error {
	all, wanted := catalog.OnColumns.All(), map[catalog.Subject]catalog.Privileges{}
	// What is revoked on a table is revoked on its columns.
	if p := g.Privileges & all; g.Revoke && (p != 0 || g.All) {
		if g.All {
			p = all
		}
		for _, id := range rel.LiveColumns() {
			if about := catalog.ColumnSubject(id); a.ACLs[about] != nil {
				wanted[about] = p
			}
		}
	}
	for _, c := range columns {
		id := rel.Column(c.Name)
		if id < 0 {
			return catalog.ErrNoColumn(rel, c.Name)
		}
		if rel.Sequence != nil && c.Privileges != catalog.MaySelect {
			g.Session.Notify(Warning, pgerr.New(pgerr.InvalidGrantOperation, `sequence "%s" only supports SELECT column privileges`, rel.Name))
			c.Privileges &= catalog.MaySelect
		}
		if c.Privileges != 0 {
			wanted[catalog.ColumnSubject(id)] |= c.Privileges
		}
	}
	for _, about := range slices.Sorted(maps.Keys(wanted)) {
		if err := g.onPart(ctx, rel, a, about, wanted[about], wanted[about] == all); err != nil {
			return err
		}
	}
	return nil
}

// onPart changes one ACL, as far as the current role may. With all it is content with any
// of the privileges.
func (g *granting) onPart(ctx context.Context, o catalog.Object, a *catalog.Access, about catalog.Subject, p catalog.Privileges, all bool) (err error) {
	schema, class := g.schema(), catalog.SecurableOf(o, about)
	if all {
		p = class.All()
	}
	acl := a.ACL(class, about)
	name, sources := `"`+catalog.NameOf(o)+`"`, acl
	if class == catalog.OnColumns {
		name = fmt.Sprintf(`column "%s" of relation %s`, o.(*catalog.Relation).Schema.Columns[about.Column()].Name, name)
		sources = slices.Concat(a.ACL(catalog.OnTables, catalog.Itself), acl)
	}
	grantor, allowed := sources.Grantor(schema.Roles(), g.Session.CurrentRole(), a.Owner, p)
	if held, options := schema.Rights().Held(o, about); allowed|held|options == 0 {
		switch class {
		case catalog.OnColumns:
			return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for %s", name)
		case catalog.OnTables:
			return catalog.ErrDeniedAs("table", catalog.NameOf(o))
		case catalog.OnTypes:
			return catalog.ErrDeniedAs("type", catalog.NameOf(o))
		}
		return catalog.ErrDenied(o)
	}
	if allowed == 0 {
		g.warn("no", name)
	} else if allowed != p && !all {
		g.warn("not all", name)
	}
	if err := schema.UseRole(ctx, grantor); err != nil {
		return err
	}
	if a.ACLs[about], err = g.apply(acl, a.Owner, grantor, allowed); class == catalog.OnColumns && len(a.ACLs[about]) == 0 {
		delete(a.ACLs, about)
	}
	return err
}

func (g *granting) warn(howMany, name string) {
	code, outcome := privilegeNotGranted, "were granted"
	if g.Revoke {
		code, outcome = privilegeNotRevoked, "could be revoked"
	}
	g.Session.Notify(Warning, pgerr.New(code, "%s privileges %s for %s", howMany, outcome, name))
}

func (x *execution) alterDefaults(ctx context.Context, s *ir.AlterDefaults) error {
	g, err := x.newGranting(ctx, s.GrantAction)
	if err != nil {
		return err
	}
	p, schema := s.Privileges, x.schema()
	if s.All {
		p = s.Class.All()
	}
	roles, err := x.actedFor(ctx, s.Roles, func(string) error {
		return pgerr.New(pgerr.InsufficientPrivilege, "permission denied to change default privileges")
	})
	if len(s.Roles) == 0 {
		roles, err = []catalog.OID{schema.Role}, schema.UseRole(ctx, schema.Role)
	}
	if err != nil {
		return err
	}
	namespaces := make([]catalog.OID, max(len(s.Schemas), 1))
	for i, name := range s.Schemas {
		n, err := x.securable(ctx, ir.ObjectName{Class: ir.SchemaClass, Name: catalog.Name{Name: name}})
		if err != nil {
			return err
		}
		namespaces[i] = n.ID()
	}
	for _, role := range roles {
		for _, n := range namespaces {
			if err := schema.ChangeDefaults(ctx, role, n, s.Class, func(acl catalog.ACL) (catalog.ACL, error) { return g.apply(acl, role, role, p) }); err != nil {
				return err
			}
		}
	}
	return nil
}
