package command

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// sequenceSchema has the columns of the one row that a sequence shows.
var sequenceSchema = &tableam.Schema{Columns: []tableam.Column{
	{Name: "last_value", Type: sqltype.Int8, Storage: sqltype.Plain},
	{Name: "log_cnt", Type: sqltype.Int8, Storage: sqltype.Plain},
	{Name: "is_called", Type: sqltype.Bool, Storage: sqltype.Plain},
}}

func (x *execution) createSequence(ctx context.Context, s *ir.CreateSequence) error {
	seq := s.Create.Relation.Clone()
	if err := x.placeRelation(ctx, s.Create, seq); err != nil {
		return err
	}
	if err := x.claim(ctx, seq); pgerr.CodeOf(err) == pgerr.DuplicateTable {
		return x.skipIf(s.Create.IfNotExists, pgerr.From(err))
	} else if err != nil {
		return err
	}
	seq.Sequence = new(catalog.Sequence)
	return x.startSequence(ctx, seq, s.Options)
}

// startSequence creates a sequence whose name has been claimed.
func (x *execution) startSequence(ctx context.Context, seq *catalog.Relation, o ir.SequenceOptions) (err error) {
	seq.Schema, seq.Rules = sequenceSchema, make([]catalog.ColumnRules, len(sequenceSchema.Columns))
	if seq.OID, err = x.schema().NewID(ctx); err != nil {
		return err
	}
	s := seq.Sequence
	s.Type, s.Increment, s.Cache = sqltype.Int8, 1, 1
	o.Min.Given, o.Max.Given, o.Start.Given, o.Restart.Given = true, true, true, true
	if o.Type.Base != nil {
		s.Type = o.Type
	}
	return x.configureSequence(ctx, seq, o)
}

func (x *execution) alterSequence(ctx context.Context, s *ir.AlterSequence) error {
	seq, err := x.schema().Relation(ctx, s.Name, lock.ShareRowExclusive)
	switch {
	case err != nil:
		return err
	case seq == nil && s.IfExists:
		return x.skipIf(true, catalog.ErrNoRelation(catalog.Name{Name: s.Name.Name}))
	case seq == nil:
		return x.errNoRelation(s.Name)
	case seq.Sequence == nil:
		return catalog.WrongKind(seq, `cannot open relation "%s"`)
	case s.Options.OwnedBy != nil && x.identityOf(seq) != nil:
		return pgerr.New(pgerr.FeatureNotSupported, "cannot change ownership of identity sequence").
			WithDetail(`Sequence "%s" is linked to table "%s".`, seq.Name, x.identityOf(seq).Name)
	}
	return x.configureSequence(ctx, seq.Clone(), s.Options)
}

// identityOf returns the table whose identity column a sequence serves, or nil.
func (x *execution) identityOf(seq *catalog.Relation) *catalog.Relation {
	rel, column := x.relation(seq.Sequence.Owner), seq.Sequence.OwnerColumn
	if rel == nil || rel.Rules[column].Identity == catalog.NoIdentity || rel.SequenceOf(column).OID != seq.OID {
		return nil
	}
	return rel
}

// configureSequence applies options to a private descriptor and stores it. The
// state moves to new storage, so that a rollback brings back the old one.
func (x *execution) configureSequence(ctx context.Context, seq *catalog.Relation, o ir.SequenceOptions) (err error) {
	s := seq.Sequence
	if err := applySequenceOptions(s, o); err != nil {
		return err
	}
	last, called := s.Start, false
	if o.Restart.HasValue {
		last = o.Restart.Value
	} else if !o.Restart.Given {
		if last, called, err = x.Txn.SequenceState(x.relation(seq.OID)); err != nil {
			return err
		}
	}
	if err := checkInRange(s, "RESTART", last); err != nil {
		return err
	}
	if o.OwnedBy != nil {
		if err := x.setOwner(ctx, seq, *o.OwnedBy); err != nil {
			return err
		}
	}
	if err := x.schema().Put(ctx, seq); err != nil || o == (ir.SequenceOptions{OwnedBy: o.OwnedBy}) {
		return err
	}
	return x.Txn.ResetSequence(seq, last, called)
}

func errSequenceOption(format string, args ...any) error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

func rangeOf(t sqltype.Type) (least, greatest int64) {
	greatest = math.MaxInt64 >> (64 - 8*t.Size)
	return -greatest - 1, greatest
}

// settle changes a value if its option was given.
func settle(value *int64, o ir.Setting, fallback int64) {
	if o.HasValue {
		*value = o.Value
	} else if o.Given {
		*value = fallback
	}
}

func applySequenceOptions(s *catalog.Sequence, o ir.SequenceOptions) error {
	t := cmp.Or(o.Type, s.Type)
	if !bind.IsSequenceType(t) {
		return errSequenceOption("sequence type must be smallint, integer, or bigint")
	}
	settle(&s.Increment, o.Increment, 1)
	settle(&s.Cache, o.Cache, 1)
	if o.Cycle != nil {
		s.Cycle = *o.Cycle
	}
	least, greatest := rangeOf(t)
	low, high := int64(1), greatest
	if s.Increment < 0 {
		low, high = least, -1
	}
	// A bound that was the limit of the old type becomes that of the new one.
	oldLeast, oldGreatest := rangeOf(s.Type)
	if o.Type.Base != nil && s.Min == oldLeast {
		o.Min.Given, low = true, least
	}
	if o.Type.Base != nil && s.Max == oldGreatest {
		o.Max.Given, high = true, greatest
	}
	s.Type = t
	settle(&s.Min, o.Min, low)
	settle(&s.Max, o.Max, high)
	if s.Increment > 0 {
		settle(&s.Start, o.Start, s.Min)
	} else {
		settle(&s.Start, o.Start, s.Max)
	}
	return checkSequence(s)
}

func checkSequence(s *catalog.Sequence) error {
	switch least, greatest := rangeOf(s.Type); {
	case s.Increment == 0:
		return errSequenceOption("INCREMENT must not be zero")
	case s.Max < least || s.Max > greatest:
		return errSequenceOption("MAXVALUE (%d) is out of range for sequence data type %s", s.Max, s.Type)
	case s.Min < least || s.Min > greatest:
		return errSequenceOption("MINVALUE (%d) is out of range for sequence data type %s", s.Min, s.Type)
	case s.Min >= s.Max:
		return errSequenceOption("MINVALUE (%d) must be less than MAXVALUE (%d)", s.Min, s.Max)
	case s.Cache <= 0:
		return errSequenceOption("CACHE (%d) must be greater than zero", s.Cache)
	}
	return checkInRange(s, "START", s.Start)
}

func checkInRange(s *catalog.Sequence, option string, value int64) error {
	switch {
	case value < s.Min:
		return errSequenceOption("%s value (%d) cannot be less than MINVALUE (%d)", option, value, s.Min)
	case value > s.Max:
		return errSequenceOption("%s value (%d) cannot be greater than MAXVALUE (%d)", option, value, s.Max)
	}
	return nil
}

func (x *execution) setOwner(ctx context.Context, seq *catalog.Relation, owner ir.ColumnName) error {
	if owner == (ir.ColumnName{}) {
		seq.Sequence.Owner, seq.Sequence.OwnerColumn = 0, 0
		return nil
	}
	role := x.Session.CurrentRole()
	if x.relation(seq.OID) != nil {
		role = x.schema().OwnerOf(seq)
	}
	rel, err := x.existing(ctx, owner.Table, lock.AccessShare)
	switch {
	case err != nil:
		return err
	case rel.Kind != catalog.Table && rel.Kind != catalog.View:
		return catalog.WrongKind(rel, `sequence cannot be owned by relation "%s"`)
	case x.schema().OwnerOf(rel) != role:
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "sequence must have same owner as table it is linked to")
	case rel.Namespace != seq.Namespace:
		return errOtherSchema()
	case rel.Column(owner.Column) < 0:
		return catalog.ErrNoColumn(rel, owner.Column)
	}
	seq.Sequence.Owner, seq.Sequence.OwnerColumn = rel.OID, rel.Column(owner.Column)
	return nil
}

func errOtherSchema() error {
	return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "sequence must be in same schema as table it is linked to")
}

func (a *alteration) addSequence(ctx context.Context, s *ir.AddSequence) error {
	rel, o := a.table(), s.Options
	column, rules := rel.Schema.Columns[s.Column], rel.Rules[s.Column]
	seq := &catalog.Relation{
		Name: o.Name.Name, Namespace: rel.Namespace, Kind: catalog.SequenceRelation, Persistence: rel.Persistence,
		Sequence: &catalog.Sequence{Owner: rel.OID, OwnerColumn: s.Column},
	}
	err := a.checkCreateBeside(rel)
	switch n := a.schema().Namespace(o.Name.Schema); {
	case err != nil:
	case !bind.IsSequenceType(column.Type):
		err = bind.ErrIdentityType
	case !rules.NotNull:
		err = a.columnError(pgerr.ObjectNotInPrerequisiteState, s.Column, "must be declared NOT NULL before identity can be added")
	case rules.Identity != catalog.NoIdentity:
		err = a.columnError(pgerr.ObjectNotInPrerequisiteState, s.Column, "is already an identity column")
	case rules.Default != "" || rules.Generated != "":
		err = a.columnError(pgerr.ObjectNotInPrerequisiteState, s.Column, "already has a default value")
	case o.Name.Schema != "" && (n == nil || n.OID != rel.Namespace):
		err = a.missing(o.Name, pgerr.From(errOtherSchema()))
	case seq.Name != "":
		err = a.claim(ctx, seq)
	default:
		err = a.claimDefault(ctx, seq, rel.Name, column.Name, "seq", nil)
	}
	if o.Type = column.Type; err == nil {
		err = a.startSequence(ctx, seq, o)
	}
	if err != nil {
		return err
	}
	return a.edit(ctx, a.id, func(r *catalog.Relation) {
		rules := &r.Rules[s.Column]
		rules.Identity, rules.DefaultUses = s.Identity, []catalog.OID{seq.OID}
		rules.Default = fmt.Sprintf(`pg_catalog."nextval"('%d'::pg_catalog."regclass")`, seq.OID)
	})
}

func (a *alteration) errNoIdentity(column int) *pgerr.Error {
	return a.columnError(pgerr.ObjectNotInPrerequisiteState, column, "is not an identity column")
}

func (a *alteration) setIdentity(ctx context.Context, s *ir.SetIdentity) error {
	rel := a.table()
	if rel.Rules[s.Column].Identity == catalog.NoIdentity {
		return a.errNoIdentity(s.Column)
	}
	if s.Options != (ir.SequenceOptions{}) {
		seq, err := a.schema().RelationByID(ctx, rel.SequenceOf(s.Column).OID, lock.ShareRowExclusive)
		if err != nil {
			return err
		}
		if err := a.configureSequence(ctx, seq.Clone(), s.Options); err != nil {
			return err
		}
	}
	return a.edit(ctx, a.id, func(r *catalog.Relation) { r.Rules[s.Column].Identity = cmp.Or(s.Identity, r.Rules[s.Column].Identity) })
}

func (a *alteration) dropIdentity(ctx context.Context, s *ir.DropIdentity) error {
	rel := a.table()
	if rel.Rules[s.Column].Identity == catalog.NoIdentity {
		return a.skipIf(s.IfExists, a.errNoIdentity(s.Column))
	}
	err := a.edit(ctx, a.id, func(r *catalog.Relation) {
		rules := &r.Rules[s.Column]
		rules.Identity, rules.Default, rules.DefaultUses = catalog.NoIdentity, "", nil
	})
	if err != nil {
		return err
	}
	return a.dropObjects(ctx, false, []catalog.Object{rel.SequenceOf(s.Column)})
}
