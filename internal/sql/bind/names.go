package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// builtinSchema holds the built-in objects, and comes first on every search path.
const builtinSchema = "pg_catalog"

// name returns a relation's name, once its database has been checked.
func (b *binder) name(r *ast.RangeVar) (catalog.Name, error) {
	if r.Catalogname != "" && r.Catalogname != b.env.Database {
		return catalog.Name{}, b.failAt(r.Location, pgerr.FeatureNotSupported,
			`cross-database references are not implemented: "%s.%s.%s"`, r.Catalogname, r.Schemaname, r.Relname)
	}
	return catalog.Name{Schema: r.Schemaname, Name: r.Relname}, nil
}

// dottedName reads the name of a type, function, operator or collation, whose
// schema must exist.
func (b *binder) dottedName(nodes []*ast.Node, at int32) (catalog.Name, error) {
	last := len(nodes) - 1
	name := catalog.Name{Name: nodes[last].GetString_().GetSval()}
	if last == 0 {
		return name, nil
	}
	parts := identifiers(nodes)
	name.Schema = parts[last-1]
	switch {
	case len(parts) > 3:
		return name, pgerr.New(pgerr.SyntaxError, "improper qualified name (too many dotted names): %s", strings.Join(parts, "."))
	case len(parts) == 3 && parts[0] != b.env.Database:
		return name, b.failAt(at, pgerr.FeatureNotSupported, "cross-database references are not implemented: %s", strings.Join(parts, "."))
	case isSystemSchema(name.Schema), name.Schema == "pg_temp":
		return name, nil
	case b.env.Catalog.Namespace(name.Schema) != nil:
		if err := catalog.CheckQualifier(b.env.Catalog, name); err != nil && !b.stored {
			return name, b.errorAt(at, pgerr.From(err))
		}
		return name, nil
	}
	return name, b.errorAt(at, catalog.ErrNoSchema(name.Schema))
}

func isSystemSchema(schema string) bool {
	return schema == builtinSchema || schema == "information_schema"
}

func mayBeBuiltin(name catalog.Name) bool { return name.Schema == "" || name.Schema == builtinSchema }

// storedID reads a name of the form "#123" in canonical SQL.
func (b *binder) storedID(name string) (uint32, bool) {
	if !b.stored || !strings.HasPrefix(name, "#") {
		return 0, false
	}
	id, err := strconv.ParseUint(name[1:], 10, 32)
	return uint32(id), err == nil
}

// relation finds and locks a relation that a query names.
func (b *binder) relation(r *ast.RangeVar, mode lock.Mode) (*catalog.Relation, error) {
	rel, err := b.findRelation(r, mode, catalog.GuardOf(mode))
	if rel == nil && err == nil {
		err = b.errorAt(r.Location, errNoRelation(r))
	}
	return rel, err
}

// guardedRelation is relation for any other statement. There PostgreSQL tells a missing schema
// from a missing relation, and gives no position.
func (b *binder) guardedRelation(r *ast.RangeVar, mode lock.Mode, guard catalog.Guard) (*catalog.Relation, error) {
	switch rel, err := b.findRelation(r, mode, guard); {
	case rel != nil || err != nil:
		return rel, err
	case b.lacksSchema(r.Schemaname):
		return nil, catalog.ErrNoSchema(r.Schemaname)
	}
	return nil, errNoRelation(r)
}

// lacksSchema reports whether a name is qualified with a schema that does not exist.
func (b *binder) lacksSchema(schema string) bool {
	return schema != "" && schema != "pg_temp" && !isSystemSchema(schema) && b.env.Catalog.Namespace(schema) == nil
}

// checkSchemaOf is for the few places where the error for a missing schema has a position.
func (b *binder) checkSchemaOf(r *ast.RangeVar) error {
	_, err := b.name(r)
	if err == nil && b.lacksSchema(r.Schemaname) {
		return b.errorAt(r.Location, catalog.ErrNoSchema(r.Schemaname))
	}
	return err
}

func isMissingRelation(err error) bool {
	code := pgerr.CodeOf(err)
	return code == pgerr.UndefinedTable || code == pgerr.InvalidSchemaName
}

func errNoRelation(r *ast.RangeVar) *pgerr.Error {
	return catalog.ErrNoRelation(catalog.Name{Schema: r.Schemaname, Name: r.Relname})
}

// findRelation returns nil if there is none.
func (b *binder) findRelation(r *ast.RangeVar, mode lock.Mode, guard catalog.Guard) (*catalog.Relation, error) {
	name, err := b.name(r)
	if err != nil {
		return nil, err
	}
	var rel *catalog.Relation
	if id, ok := b.storedID(name.Name); ok {
		rel, err = b.env.Catalog.RelationByID(b.ctx, catalog.OID(id), mode)
	} else {
		rel, err = b.env.Catalog.GuardedRelation(b.ctx, name, mode, guard)
	}
	switch {
	case err != nil:
		return nil, err
	case rel == nil && isSystemRelation(name):
		return nil, b.refuseAt(r.Location, `system catalog "%s"`, name)
	case rel != nil:
		b.record(rel, mode)
	}
	return rel, nil
}

// record notes a lock that the statement needs.
func (b *binder) record(rel *catalog.Relation, mode lock.Mode) {
	if use := (ir.Use{Relation: rel, Mode: mode}); !slices.Contains(b.relations, use) {
		b.relations = append(b.relations, use)
		b.textSize += len(rel.Query)
	}
}

func isSystemRelation(name catalog.Name) bool {
	if name.Schema == "information_schema" {
		return true
	}
	rest, ok := strings.CutPrefix(name.Name, "pg_")
	family, _, _ := strings.Cut(rest, "_")
	return ok && mayBeBuiltin(name) && chars.HasWord(systemRelations, family)
}

// systemRelations has the word that follows "pg_" in the names of PostgreSQL's
// catalogs and views.
const systemRelations = `aggregate aios am amop amproc attrdef attribute auth authid available backend cast class
	collation config constraint conversion cursors database db default depend description enum event extension file
	foreign group hba ident index indexes inherits init language largeobject locks matviews namespace opclass operator
	opfamily parameter partitioned policies policy prepared proc publication range replication rewrite roles rules
	seclabel seclabels sequence sequences settings shadow shdepend shdescription shmem shseclabel stat statio statistic
	stats subscription tables tablespace timezone transform trigger ts type user views wait`

// systemColumns are the columns that every table has in PostgreSQL.
const systemColumns = "tableoid ctid xmin xmax cmin cmax"

func stringNode(s string) *ast.Node {
	return &ast.Node{Node: &ast.Node_String_{String_: &ast.String{Sval: s}}}
}
