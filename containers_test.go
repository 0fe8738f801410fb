package barge_test

import (
	"reflect"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

func TestArraysAsParametersAndResults(t *testing.T) {
	conn, ctx := connect(t, open(t, "")), t.Context()
	_, err := conn.Exec(ctx, "create table t (id int, tags text[], grid float8[])")
	must(t, err)
	tags, grid := []*string{new(`a,"b"`), nil}, [][]float64{{1, 2}, {3, 4.5}}
	_, err = conn.CopyFrom(ctx, pgx.Identifier{"t"}, []string{"id", "tags", "grid"}, pgx.CopyFromRows([][]any{{1, tags, grid}, {2, []string{}, nil}}))
	must(t, err)
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		var (
			gotTags []*string
			gotGrid [][]float64
		)
		must(t, conn.QueryRow(ctx, "select tags, grid from t where id = any($1) and tags && $2", mode, []int32{1, 2}, []string{*tags[0]}).Scan(&gotTags, &gotGrid))
		if !reflect.DeepEqual(gotTags, tags) || !reflect.DeepEqual(gotGrid, grid) {
			t.Errorf("%v: got %v and %v", mode, gotTags, gotGrid)
		}
	}
	var record any
	must(t, conn.QueryRow(ctx, "select row(1, 'a'::text, null::int)").Scan(&record))
	if !reflect.DeepEqual(record, []any{int32(1), "a", nil}) {
		t.Errorf("got %v", record)
	}
}

func TestArraysThroughDatabaseSQL(t *testing.T) {
	var got []int64
	must(t, openSQL(t, "").QueryRow("select $1::int8[] || 3::int8", []int64{1, 2}).Scan(pgtype.NewMap().SQLScanner(&got)))
	if !reflect.DeepEqual(got, []int64{1, 2, 3}) {
		t.Errorf("got %v", got)
	}
}

func TestUserTypesOnTheWire(t *testing.T) {
	conn, ctx := connect(t, open(t, "")), t.Context()
	_, err := conn.Exec(ctx, "create type mood as enum ('sad', 'happy'); create type entry as (day int, m mood)")
	must(t, err)
	var moodOID, entryOID uint32
	must(t, conn.QueryRow(ctx, "select 'mood'::regtype::oid, 'entry'::regtype::oid").Scan(&moodOID, &entryOID))
	types := conn.TypeMap()
	int4, _ := types.TypeForName("int4")
	mood := &pgtype.Type{Name: "mood", OID: moodOID, Codec: &pgtype.EnumCodec{}}
	types.RegisterTypes([]*pgtype.Type{mood, {Name: "entry", OID: entryOID, Codec: &pgtype.CompositeCodec{
		Fields: []pgtype.CompositeCodecField{{Name: "day", Type: int4}, {Name: "m", Type: mood}},
	}}})
	type entry struct {
		Day  int32
		Mood string
	}
	var got entry
	must(t, conn.QueryRow(ctx, "select greatest($1::entry, row(1, $2::mood)::entry)", entry{1, "happy"}, "sad").Scan(&got))
	if got != (entry{1, "happy"}) {
		t.Errorf("got %v", got)
	}
	declared := conn.PgConn().ExecParams(ctx, "select $1", [][]byte{[]byte("sad")}, []uint32{moodOID}, []int16{pgx.BinaryFormatCode}, nil).Read()
	must(t, declared.Err)
	if declared.FieldDescriptions[0].DataTypeOID != moodOID || string(declared.Rows[0][0]) != "sad" {
		t.Errorf("got %+v", declared)
	}
}
