package command

import (
	"fmt"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
)

// usesOfRole describes what names a role: one by one in this database and among the shared
// objects, and by number in each other database.
func (x *execution) usesOfRole(id catalog.OID) (uses []string) {
	schema := x.schema()
	for _, o := range x.involving(id) {
		uses = append(uses, x.describeUses(id, o)...)
	}
	roles := schema.Roles()
	for _, m := range roles.Naming(id) {
		uses = append(uses, fmt.Sprintf("privileges for membership of role %s in role %s", roles.Name(m.Member), roles.Name(m.Role)))
	}
	if more := len(uses) - maxReported; more > 0 {
		uses = append(uses[:maxReported], "and "+countObjects(more, "other "))
	}
	for _, e := range x.Txn.Engine().Databases() {
		if e == x.Txn.Engine() {
			continue
		}
		// It may have just been dropped.
		if n, d := len(e.Involving(id)), e.Database(); n > 0 && d != nil {
			uses = append(uses, countObjects(n, "")+" in database "+d.Name)
		}
	}
	return uses
}

func countObjects(n int, adjective string) string {
	if n == 1 {
		return "1 " + adjective + "object"
	}
	return fmt.Sprintf("%d %sobjects", n, adjective)
}

// involving returns the objects of this database, and the databases, that name a role.
func (x *execution) involving(role catalog.OID) []catalog.Object {
	objects := x.schema().Involving(role)
	for _, d := range x.schema().Databases() {
		if d.Owner == role || d.ACL.Names(role) {
			objects = append(objects, d)
		}
	}
	return objects
}

func (x *execution) describeUses(role catalog.OID, o catalog.Object) (uses []string) {
	a := x.schema().AccessTo(o)
	if a.Owner == role {
		return []string{"owner of " + x.describeHolder(o, catalog.Itself)}
	}
	for _, about := range a.Subjects() {
		if a.ACLs[about].Names(role) {
			uses = append(uses, "privileges for "+x.describeHolder(o, about))
		}
	}
	return uses
}

func (x *execution) describeHolder(o catalog.Object, about catalog.Subject) string {
	switch o := o.(type) {
	case *catalog.Database:
		return "database " + o.Name
	case catalog.Language:
		return "language " + o.String()
	case *catalog.DefaultPrivileges:
		kinds := map[catalog.Securable]string{
			catalog.OnTables: "relations", catalog.OnSequences: "sequences", catalog.OnFunctions: "functions", catalog.OnTypes: "types", catalog.OnSchemas: "schemas",
		}
		text := "default privileges on new " + kinds[o.Class] + " belonging to role " + x.schema().Roles().Name(o.Role)
		if o.Namespace != 0 {
			text += " in schema " + x.schema().NamespaceByID(o.Namespace).Name
		}
		return text
	case *catalog.Relation:
		if about == catalog.RowType {
			return "type " + builtin.SpellType(x.catalog(), o.RowType())
		} else if about != catalog.Itself {
			return x.describeColumn(o, about.Column())
		}
	}
	return x.describeObject(o)
}
