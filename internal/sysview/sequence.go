package sysview

import (
	"context"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func defineSequences() {
	type sequence = *catalog.Sequence
	option := func(name string, value func(sequence) int64) column[relation] {
		return number(name, sqltype.Int8, func(r relation) int64 { return value(r.Sequence) })
	}
	cycle := func(name string) column[relation] {
		return flag(name, func(r relation) bool { return r.Sequence.Cycle })
	}
	typeID := func(r relation) catalog.OID { return r.Sequence.Type.OID }
	var (
		start     = func(s sequence) int64 { return s.Start }
		increment = func(s sequence) int64 { return s.Increment }
		least     = func(s sequence) int64 { return s.Min }
		most      = func(s sequence) int64 { return s.Max }
		cache     = func(s sequence) int64 { return s.Cache }
		all       = ofKind(catalog.SequenceRelation)
	)
	define(view[relation]{oid: 2224, name: "pg_sequence", rows: all, keys: []string{"seqrelid"}, columns: []column[relation]{
		oid("seqrelid", relation.ID), oid("seqtypid", typeID), option("seqstart", start), option("seqincrement", increment),
		option("seqmax", most), option("seqmin", least), option("seqcache", cache), cycle("seqcycle"),
	}})
	define(view[relation]{oid: 12048, name: "pg_sequences", rows: inReach(all), keys: []string{"sequencename"}, columns: []column[relation]{
		identifier("schemaname", (*Source).schemaName), identifier("sequencename", nameOf), identifier("sequenceowner", ownerName[relation]),
		number("data_type", systype.Regtype, typeID), option("start_value", start), option("min_value", least), option("max_value", most),
		option("increment_by", increment), cycle("cycle"), option("cache_size", cache),
		{"last_value", sqltype.Int8, putLastValue, true},
	}})

	provideSequenceState()

	digits := func(name string, value func(sequence) int64) column[relation] {
		return characters(name, func(r relation) string { return strconv.FormatInt(value(r.Sequence), 10) })
	}
	// The standard counts the sequence of an identity column as part of that column.
	standalone := func(s *Source, objects []catalog.Object) []relation {
		return slices.DeleteFunc(all(s, objects), s.isIdentity)
	}
	define(view[relation]{oid: 13506, name: "sequences", rows: inReach(standalone), keys: []string{"sequence_name"}, columns: layout(`
		sequence_catalog sequence_schema sequence_name data_type numeric_precision numeric_precision_radix numeric_scale
		start_value minimum_value maximum_value increment cycle_option`, slices.Concat(
		relationName("sequence", self[relation]),
		typeFacets(func(r relation) sqltype.Type { return r.Sequence.Type }),
		[]column[relation]{
			digits("start_value", start), digits("minimum_value", least), digits("maximum_value", most), digits("increment", increment),
			yesNo("cycle_option", func(r relation) bool { return r.Sequence.Cycle }),
		})...)})
}

// isIdentity reports whether a sequence gives the values of an identity column.
func (s *Source) isIdentity(sequence relation) bool {
	table, column := s.relation(sequence.Sequence.Owner), sequence.Sequence.OwnerColumn
	return table != nil && table.Rules[column].Identity != catalog.NoIdentity && table.SequenceOf(column).OID == sequence.OID
}

func putLastValue(_ context.Context, s *Source, r relation, out *vector.Vector) error {
	last, called, err := s.Txn.SequenceState(r)
	if called && s.Catalog.Rights().Has(r, catalog.MaySelect|catalog.MayUse) {
		out.AppendInt(last)
	} else {
		out.AppendNull()
	}
	return err
}

// sequenceState is the row of a sequence, if it is known.
type sequenceState struct {
	last          int64
	called, known bool
}

// sequenceState reads that of the first argument, if that is a sequence in reach.
func (c call) sequenceState() (state sequenceState, err error) {
	r := c.relation(c.id(0))
	if state.known = r != nil && r.Sequence != nil && !c.isOthers(r.Namespace) && c.Catalog.Rights().Has(r, catalog.MaySelect|catalog.MayUse); state.known {
		state.last, state.called, err = c.Txn.SequenceState(r)
	}
	return state, err
}

func provideSequenceState() {
	provideRow("pg_get_sequence_data", []sqltype.Type{systype.Regclass}, call.sequenceState,
		maybe("last_value", sqltype.Int8, func(s sequenceState) (int64, bool) { return s.last, s.known }),
		maybe("is_called", sqltype.Bool, func(s sequenceState) (int, bool) { return choose(s.called, 1, 0), s.known }))
	provideWord("pg_sequence_last_value", sqltype.Int8, func(c call) (int64, bool, error) {
		if r := c.relation(c.id(0)); r != nil && r.Sequence == nil {
			return 0, false, pgerr.New(pgerr.WrongObjectType, `"%s" is not a sequence`, r.Name)
		}
		state, err := c.sequenceState()
		return state.last, state.called, err
	}, systype.Regclass)
}
