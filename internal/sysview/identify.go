package sysview

import (
	"cmp"
	"context"
	"fmt"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// identity is an address in words. All but the kind are empty if nothing is there.
type identity struct {
	kind string
	// schema is zero and name is empty unless they are what tells the object from others.
	schema catalog.OID
	name   string
	// text names the object, with a schema where the search path needs one.
	text string
	// description, unless empty, is what messages say in place of the kind and the text.
	description string
}

func (i identity) describe() string {
	return choose(i.description != "" || i.text == "", i.description, i.kind+" "+i.text)
}

func provideIdentities() {
	args := []sqltype.Type{systype.Oid, systype.Oid, sqltype.Int4}
	at := func(c call) address { return address{c.id(0), c.id(1), c.int(2)} }
	provideText("pg_describe_object", len(args), func(c call) (string, error) {
		if at(c) == (address{}) {
			return "", nil
		}
		i, err := c.speller(len(args)).identify(at(c))
		if at(c).catalog == routineCatalog {
			i.kind = "function"
		}
		return i.describe(), err
	}, args...)
	provideRow("pg_identify_object", args, func(c call) (identity, error) {
		// An identity does not depend on the search path.
		s := *c.Source
		s.Catalog = &catalog.Scope{Txn: s.Catalog.Txn, Role: s.Catalog.Role}
		return s.speller(c.statement.Ctx, false).identify(at(c))
	},
		text("type", func(i identity) string { return i.kind }),
		optional("schema", sqltype.Text, func(s *Source, i identity) string {
			return choose(i.schema == 0, "", builtin.SchemaName(s.Catalog, i.schema))
		}),
		text("name", func(i identity) string { return choose(i.name == "", "", quote(i.name)) }),
		text("identity", func(i identity) string { return i.text }))
}

// regName returns the text form of an id, or nothing if it names no object.
func (p speller) regName(t sqltype.Type, id catalog.OID) string {
	v := vector.New(t)
	v.AppendInt(int64(id))
	name := string(p.Names.TextPrinter(t)(p.Options.Style, nil, v, 0))
	return choose(id == 0 || name == fmt.Sprint(id), "", name)
}

func (p speller) identify(a address) (identity, error) {
	owner := p.owner(a.id)
	switch a.catalog {
	case classCatalog:
		return p.identifyRelation(p.relation(a.id), a.position), nil
	case typeCatalog:
		if t, ok := p.Catalog.TypeByID(a.id); ok {
			return identity{"type", p.typeNamespace(t), typeName(t), p.regName(systype.Regtype, a.id), ""}, nil
		}
		return identity{kind: "type"}, nil
	case routineCatalog:
		if r, ok := p.routine(a.id); ok {
			return identity{choose(r.kind() == 'a', "aggregate", r.Kind()), r.Namespace, "", p.regName(systype.Regprocedure, a.id), ""}, nil
		}
		return identity{kind: "routine"}, nil
	case constraintCatalog:
		return p.identifyConstraint(a.id), nil
	case defaultCatalog:
		for _, d := range defaults(p.Source, p.around(a.id)) {
			if column := p.identifyRelation(d.table, d.id+1); d.defaultID() == a.id {
				return identity{kind: "default value", text: "for " + column.text, description: "default value for " + column.describe()}, nil
			}
		}
		return identity{kind: "default value"}, nil
	case ruleCatalog:
		if r, ok := owner.(relation); ok && r.Query != "" && a.id == partID(r.OID, rulePart) {
			return p.identifyPart("rule", ruleName, r), nil
		}
		return identity{kind: "rule"}, nil
	case triggerCatalog:
		if t, ok := p.Catalog.Object(a.id).(*catalog.Trigger); ok {
			return p.identifyPart("trigger", t.Name, p.relation(t.Table)), nil
		}
		return identity{kind: "trigger"}, nil
	case operatorCatalog:
		if o := builtin.OperatorByOID(a.id); o != nil {
			return identity{"operator", p.builtinNamespace(o), "", p.regName(systype.Regoperator, a.id), ""}, nil
		}
		return identity{kind: "operator"}, nil
	case castCatalog:
		for _, c := range casts(p.Source) {
			if from, to := p.regName(systype.Regtype, c.From.OID), p.regName(systype.Regtype, c.To.OID); c.id == a.id {
				return identity{kind: "cast", text: "(" + from + " AS " + to + ")", description: "cast from " + from + " to " + to}, nil
			}
		}
		return identity{kind: "cast"}, nil
	case classesCatalog, familyCatalog:
		return p.identifyClass(a), nil
	}
	return p.identifyNamed(a)
}

func (p speller) identifyRelation(r relation, position int) identity {
	if r == nil || position < 0 || position > len(r.Schema.Columns) {
		return identity{kind: "relation"}
	}
	i := identity{kindOf(r).String(), r.Namespace, r.Name, builtin.RelationName(p.Catalog, r.OID), ""}
	if r.Kind == catalog.CompositeType {
		i.kind = "composite type"
	}
	if position > 0 {
		name := r.Schema.Columns[position-1].Name
		i.kind, i.text, i.description = i.kind+" column", i.text+"."+quote(name), "column "+name+" of "+i.describe()
	}
	return i
}

// identifyPart is for what has a name only within a relation.
func (p speller) identifyPart(kind, name string, r relation) identity {
	whole := p.identifyRelation(r, 0)
	return identity{kind: kind, text: quote(name) + " on " + whole.text, description: kind + " " + name + " on " + whole.describe()}
}

func (p speller) identifyConstraint(id catalog.OID) identity {
	switch c, ok := p.Source.constraint(id); {
	case !ok:
		return identity{kind: "constraint"}
	case c.domain != nil:
		return identity{"domain constraint", c.Namespace, "", quote(c.Name) + " on " + p.regName(systype.Regtype, c.domain.OID), "constraint " + c.Name}
	default:
		i := p.identifyPart("constraint", c.Name, p.relation(c.Table))
		i.kind, i.schema = "table constraint", c.Namespace
		return i
	}
}

func (p speller) identifyClass(a address) identity {
	i := identity{kind: choose(a.catalog == familyCatalog, "operator family", "operator class")}
	for _, m := range availableClasses(p.Source) {
		if a.id == choose(a.catalog == familyCatalog, m.family.id, m.class.id) {
			i.schema, i.name = p.familyNamespace(m.family), choose(a.catalog == familyCatalog, m.name, m.class.name)
			i.text = p.qualifiedName(i.schema, i.name) + " USING " + indexMethod
			i.description = i.kind + " " + i.name + " for access method " + indexMethod
		}
	}
	return i
}

// namedKinds has the catalogs of the objects that a bare name identifies. That is the
// column after the OID.
var namedKinds = map[catalog.OID]string{
	schemaCatalog: "schema", extensionCatalog: "extension", languageCatalog: "language", 1260: "role", 1262: "database", 1213: "tablespace",
	2601: "access method", 3456: "collation",
}

func (p speller) identifyNamed(a address) (identity, error) {
	kind, ok := namedKinds[a.catalog]
	if !ok {
		return identity{}, pgerr.Unsupported("describing an object of class %d", a.catalog)
	}
	name, err := views[a.catalog].nameOf(p.Names.Ctx, p.Source, a.id)
	if name == "" {
		return identity{kind: kind}, err
	}
	return identity{kind: kind, name: name, text: quote(name), description: kind + " " + choose(kind == "collation", quote(name), name)}, err
}

func (v *view[R]) nameOf(ctx context.Context, s *Source, id catalog.OID) (string, error) {
	ids, names := vector.New(systype.Oid), vector.New(systype.Name)
	for i, row := range v.own(s) {
		if err := cmp.Or(v.columns[0].put(ctx, s, row, ids), v.columns[1].put(ctx, s, row, names)); err != nil {
			return "", err
		}
		if catalog.OID(ids.Words[i]) == id {
			return string(names.Bytes(i)), nil
		}
	}
	return "", nil
}
