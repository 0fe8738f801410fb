package command

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
)

func (x *execution) describePart(p catalog.Part) string {
	switch o := p.Object.(type) {
	case *catalog.Relation:
		if p.Column != catalog.WholeObject && p.Typed {
			return x.describeColumn(o, p.Column)
		} else if p.Column != catalog.WholeObject {
			return "default value for " + x.describeColumn(o, p.Column)
		}
	case *catalog.Type:
		if p.Column != catalog.WholeObject {
			return "constraint " + o.Checks[p.Column].Name
		}
	}
	return x.describeObject(p.Object)
}

func (x *execution) describeColumn(rel *catalog.Relation, column int) string {
	owner := x.describeObject(rel)
	if rel.Kind == catalog.CompositeType {
		owner = "composite " + owner
	}
	return "column " + rel.Schema.Columns[column].Name + " of " + owner
}

func (x *execution) describeObject(o catalog.Object) string {
	switch o := o.(type) {
	case *catalog.Relation:
		name, _ := x.catalog().VisibleName(o.OID)
		return string(ir.RelationClass(o.Kind)) + " " + quoted(name)
	case *catalog.Constraint:
		return "constraint " + o.Name + " on " + x.describeObject(x.relation(o.Table))
	case *catalog.Trigger:
		return "trigger " + o.Name + " on " + x.describeObject(x.relation(o.Table))
	case *catalog.Function:
		return "function " + x.functionName(o)
	case *catalog.Type:
		name, _ := x.catalog().VisibleTypeName(o.OID)
		return "type " + quoted(name)
	case *catalog.Extension:
		return "extension " + o.Name
	}
	return "schema " + catalog.NameOf(o)
}

// functionName returns a signature, qualified unless the search path finds it.
func (x *execution) functionName(f *catalog.Function) string {
	name := catalog.Name{Name: f.Name}
	if !slices.ContainsFunc(x.catalog().Functions(name), func(g *catalog.Function) bool { return g.OID == f.OID }) {
		name.Schema = x.catalog().NamespaceByID(f.Namespace).Name
	}
	return quoted(name) + strings.TrimPrefix(f.Signature(), f.Name)
}

func quoted(name catalog.Name) string {
	if name.Schema == "" {
		return builtin.QuoteIdent(name.Name)
	}
	return builtin.QuoteIdent(name.Schema) + "." + builtin.QuoteIdent(name.Name)
}
