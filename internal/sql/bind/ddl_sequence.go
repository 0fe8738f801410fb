package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

func (b *binder) createSequence(n *ast.CreateSeqStmt) (ir.Statement, error) {
	create, err := b.newRelation(catalog.SequenceRelation, &ast.IntoClause{Rel: n.Sequence})
	if err != nil {
		return nil, err
	}
	create.IfNotExists = n.IfNotExists
	options, err := b.sequenceOptions(n.Options, false)
	return &ir.CreateSequence{Create: create, Options: options}, err
}

func (b *binder) alterSequence(n *ast.AlterSeqStmt) (_ ir.Statement, err error) {
	s := &ir.AlterSequence{IfExists: n.MissingOk}
	if s.Name, err = b.name(n.Sequence); err != nil {
		return nil, err
	}
	s.Options, err = b.sequenceOptions(n.Options, false)
	return s, err
}

func (b *binder) addIdentity(id int, c *ast.Constraint) (*ir.AddSequence, error) {
	options, err := b.sequenceOptions(c.Options, true)
	return &ir.AddSequence{Column: id, Identity: catalog.Identity(c.GeneratedWhen[0]), Options: options}, err
}

func (b *binder) setIdentity(id int, nodes []*ast.Node) (_ *ir.SetIdentity, err error) {
	s := &ir.SetIdentity{Column: id}
	var rest []*ast.Node
	for _, node := range nodes {
		switch def := node.GetDefElem(); {
		case def.Defname != "generated":
			rest = append(rest, node)
		case s.Identity != catalog.NoIdentity:
			return nil, pgerr.New(pgerr.SyntaxError, "conflicting or redundant options")
		default:
			s.Identity = catalog.Identity(def.Arg.GetInteger().GetIval())
		}
	}
	s.Options, err = b.sequenceOptions(rest, false)
	return s, err
}

// sequenceOptions reads the options of a sequence or of a new identity, which
// has its column's type.
func (b *binder) sequenceOptions(nodes []*ast.Node, identity bool) (o ir.SequenceOptions, err error) {
	numbers := map[string]*ir.Setting{
		"start": &o.Start, "restart": &o.Restart, "increment": &o.Increment, "minvalue": &o.Min, "maxvalue": &o.Max, "cache": &o.Cache,
	}
	var seen []string
	for _, node := range nodes {
		def := node.GetDefElem()
		switch name := def.Defname; {
		case slices.Contains(seen, name) || name == "as" && identity:
			err = b.failAt(def.Location, pgerr.SyntaxError, "conflicting or redundant options")
		case numbers[name] != nil:
			*numbers[name], err = sequenceNumber(def.Arg)
		case name == "as":
			o.Type, err = b.typeName(def.Arg.GetTypeName())
		case name == "cycle":
			o.Cycle = new(def.Arg.GetBoolean().GetBoolval())
		case name == "owned_by" && identity:
			err = b.refuseAt(def.Location, "OWNED BY on an identity column")
		case name == "owned_by":
			o.OwnedBy, err = b.sequenceOwner(def.Arg.GetList().GetItems())
		case name == "sequence_name" && identity:
			o.Name, err = b.objectName(def.Arg.GetList().GetItems(), "relation")
		case name == "sequence_name":
			err = b.failAt(def.Location, pgerr.SyntaxError, "invalid sequence option SEQUENCE NAME")
		default:
			err = b.refuseAt(def.Location, "sequence option %s", sqlWords(name))
		}
		if seen = append(seen, def.Defname); err != nil {
			break
		}
	}
	return o, err
}

func sequenceNumber(arg *ast.Node) (ir.Setting, error) {
	if arg == nil {
		return ir.Setting{Given: true}, nil
	}
	v, err := datum.Parse(datum.DefaultStyle(), sqltype.Int8, definitionText(arg))
	if err != nil {
		return ir.Setting{}, err
	}
	return ir.Setting{Given: true, HasValue: true, Value: v.Words[0]}, nil
}

func (b *binder) sequenceOwner(parts []*ast.Node) (*ir.ColumnName, error) {
	last := parts[len(parts)-1].GetString_().GetSval()
	switch {
	case len(parts) > 1:
		table, err := b.objectName(parts[:len(parts)-1], "relation")
		return &ir.ColumnName{Table: table, Column: last}, err
	case last != "none":
		return nil, pgerr.New(pgerr.SyntaxError, "invalid OWNED BY option").WithHint("Specify OWNED BY table.column or OWNED BY NONE.")
	}
	return new(ir.ColumnName), nil
}

// IsSequenceType reports whether a sequence can count in a type.
func IsSequenceType(t sqltype.Type) bool {
	return t.Is(sqltype.Int2) || t.Is(sqltype.Int4) || t.Is(sqltype.Int8)
}

// ErrIdentityType is the error for an identity column of any other type.
var ErrIdentityType = pgerr.New(pgerr.InvalidParameterValue, "identity column type must be smallint, integer, or bigint")
