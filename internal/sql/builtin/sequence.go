package builtin

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

func addSequences(t *table) {
	t.fn("nextval", of(tRegclass), tInt8, nextValues(catalog.MayUse|catalog.MayUpdate), volatile, serial)
	t.fn("currval", of(tRegclass), tInt8, ints(currentValue), volatile, serial)
	t.fn("lastval", nil, tInt8, ints(lastValue), volatile, serial)
	t.optional("setval", 2, of(tRegclass, tInt8, tBool), tInt8, ints(setValue), volatile, serial)
	t.fn("pg_get_serial_sequence", of(tText, tText), tText, texts(serialSequence), stable, serial)
}

// NextIdentity is nextval for the default of an identity column, which needs no privilege.
var NextIdentity = newScalar("nextval", of(tRegclass), tInt8, nextValues(0), volatile, serial)

// openSequence takes the lock that keeps ALTER SEQUENCE out. The role must have one of the
// privileges, if there are any.
func openSequence(c *ir.Context, id int64, p catalog.Privileges) (*catalog.Relation, error) {
	rel, err := c.Catalog.RelationByID(c.Ctx, catalog.OID(id), lock.RowExclusive)
	switch {
	case err != nil:
		return nil, err
	case rel == nil:
		return nil, pgerr.New(pgerr.InternalError, "could not open relation with OID %d", id)
	case rel.Kind != catalog.SequenceRelation:
		kinds := rel.Kind.String() + "s"
		if rel.Kind == catalog.IndexRelation {
			kinds = "indexes"
		}
		return nil, pgerr.New(pgerr.WrongObjectType, `cannot open relation "%s"`, rel.Name).
			WithDetail("This operation is not supported for %s.", kinds)
	case p != 0:
		return rel, c.Catalog.Rights().Check(rel, p)
	}
	return rel, nil
}

func openSequenceToChange(c *ir.Context, id int64, p catalog.Privileges, function string) (*catalog.Relation, error) {
	rel, err := openSequence(c, id, p)
	if err == nil && c.ReadOnly && rel.Persistence != catalog.Temporary {
		return nil, pgerr.New(pgerr.ReadOnlySQLTransaction, "cannot execute %s() in a read-only transaction", function)
	}
	return rel, err
}

// nextValues serves each run of rows that name the same sequence in one step.
func nextValues(p catalog.Privileges) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		for ids, dst := args[0].Words[:out.Len()], out.Words; len(ids) > 0; {
			n := 1
			for n < len(ids) && ids[n] == ids[0] {
				n++
			}
			rel, err := openSequenceToChange(c, ids[0], p, "nextval")
			if err == nil {
				err = c.Sequences.NextValues(rel, dst[:n])
			}
			if err != nil {
				return err
			}
			ids, dst = ids[n:], dst[n:]
		}
		return nil
	}
}

func currentValue(r *row) (int64, error) {
	rel, err := openSequence(r.Context, r.int(0), catalog.MaySelect|catalog.MayUse)
	if err != nil {
		return 0, err
	}
	if value, ok := r.Sequences.CurrentValue(rel.OID); ok {
		return value, nil
	}
	return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `currval of sequence "%s" is not yet defined in this session`, rel.Name)
}

func lastValue(r *row) (int64, error) {
	id := r.Sequences.LastSequence()
	if value, ok := r.Sequences.CurrentValue(id); ok {
		if rel, err := r.Catalog.RelationByID(r.Ctx, id, lock.RowExclusive); err != nil {
			return 0, err
		} else if rel != nil {
			return value, r.Catalog.Rights().Check(rel, catalog.MaySelect|catalog.MayUse)
		}
	}
	return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "lastval is not yet defined in this session")
}

func setValue(r *row) (int64, error) {
	rel, err := openSequenceToChange(r.Context, r.int(0), catalog.MayUpdate, "setval")
	if err != nil {
		return 0, err
	}
	return r.int(1), r.Sequences.SetSequence(rel, r.int(1), r.intOr(2, 1) != 0)
}

// serialSequence reads the table's name as SQL spells it, but the column's as it is.
func serialSequence(r *row, dst []byte) ([]byte, error) {
	rel, err := relationNamed(r.Ctx, r.Catalog, r.string(0))
	if err != nil {
		return nil, err
	}
	name := datum.ClipName(r.string(1))
	column := rel.Column(name)
	if column < 0 {
		return nil, catalog.ErrNoColumn(rel, name)
	}
	for _, s := range rel.Sequences {
		if schema := r.Catalog.NamespaceByID(s.Namespace); schema != nil && s.Sequence.OwnerColumn == column {
			return append(dst, QuoteIdent(schema.Name)+"."+QuoteIdent(s.Name)...), nil
		}
	}
	r.setNull()
	return dst, nil
}
