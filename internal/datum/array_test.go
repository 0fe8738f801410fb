package datum

import (
	"encoding/hex"
	"slices"
	"testing"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// The binary forms are those that PostgreSQL sends.
func TestCatalogTypesOnTheWire(t *testing.T) {
	for _, test := range []struct {
		t          sqltype.Type
		text, wire string
	}{
		{systype.Tid, "(7,65535)", "00000007ffff"},
		{systype.Tid, "(2147483648,1)", "800000000001"},
		{systype.Char, "", "00"},
		{systype.Char, `\303`, "c3"},
		{systype.TextArray, "{}", "000000000000000000000019"},
		{systype.TextArray, `{a,""}`, "0000000100000000000000190000000200000001000000016100000000"},
		{systype.Int2Array, "{-2}", "000000010000000000000015000000010000000100000002fffe"},
		{systype.Int2Array, "[0:0][1:1]={{NULL}}", "00000002000000010000001500000001000000000000000100000001ffffffff"},
		{pair, "(,a)", "00000002000006a4ffffffff000000190000000161"},
		{systype.Int2Vector, "3", "0000000100000000000000150000000100000000000000020003"},
	} {
		wire := BinaryPrinter(test.t)(nil, nil, mustParse(t, test.t, test.text), 0)
		back := vector.New(test.t)
		err := BinaryParser(test.t)(nil, wire, back, back.Extend(1))
		if got := hex.EncodeToString(wire); got != test.wire || err != nil || Text(nil, back, 0) != test.text {
			t.Errorf("%s %s: sent %s, read back %s, %v", test.t, test.text, got, Text(nil, back, 0), err)
		}
		for n := range wire {
			if BinaryParser(test.t)(nil, wire[:n], back, 0) == nil {
				t.Errorf("%s %s: %d bytes were enough", test.t, test.text, n)
			}
		}
	}
}

func TestListLiterals(t *testing.T) {
	for text, want := range map[string]string{
		` { a b , "c," ,\ d\  } `: `{"a b","c,"," d "}`,
		`{"NULL",n\ull}`:          `{"NULL","null"}`,
		`{a,}`:                    "22P02",
		`{"a"b}`:                  "22P02",
		`{"a}`:                    "22P02",
		`{a}b`:                    "22P02",
		`{`:                       "22P02",
		`{a,null}`:                `{a,NULL}`,
		`{{a}}`:                   `{{a}}`,
	} {
		v, err := Parse(DefaultStyle(), systype.TextArray, text)
		got := string(pgerr.CodeOf(err))
		if err == nil {
			got = Text(nil, v, 0)
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestRecordsCarryTheirShape(t *testing.T) {
	shape := ShapeOf(systype.RecordOf([]sqltype.Field{{Name: "inner", Type: systype.Record}}))
	if again := ShapeOf(systype.RecordOf(slices.Clone(shape.Type.Fields))); again != shape || ShapeOf(pair) == shape {
		t.Error("shapes do not follow descriptions")
	}
	records := vector.New(systype.Record)
	records.AppendBytes(ShapeOf(pair).AppendRecord(nil, mustParse(t, pair, "(1,a)").Bytes(0)))
	var err error
	for i := 0; err == nil && i < 2000; i++ {
		row := AppendCell(nil, records, i)
		records.AppendBytes(shape.AppendRecord(nil, row))
		err = shape.CheckNesting(row)
	}
	if got := Text(nil, records, 1); got != `("(1,a)")` || pgerr.CodeOf(err) != pgerr.StatementTooComplex {
		t.Errorf("got %s and %v", got, err)
	}
}
