package datum

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"testing"
	"unicode/utf8"

	"github.com/barge/barge/internal/fuzzcheck"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// The forms in which FuzzValue takes its input.
const (
	textForm uint8 = iota
	binaryForm
	storedForm
	jsonForm
	formCount
)

var fuzzedTypes = append(systype.Scalars(), systype.TextArray, sqltype.Numeric.ArrayOf(), sqltype.JSONB.ArrayOf(), sqltype.Float8.ArrayOf(),
	systype.Int2Vector, pair, pair.ArrayOf(), sqltype.NumericOf(6, 2), sqltype.NumericOf(30, -3), sqltype.Varchar.WithLength(3),
	sqltype.Bpchar.WithLength(3), sqltype.Timestamp.WithMod(2), sqltype.Timetz.WithMod(0))

var valueSeeds = []string{
	"", "t", "-12", "0x1_f", "1.5e3", "nan", "123456789012345678901234.5", "2001-02-03 04:05:06.7 pst", "Jan 8 99 BC 4:05 pm Europe/Paris", "J1.5", "1020c63",
	"20010203T040506+0530", "1 day -2:03 ago", "1-2 3 4:05", "P1Y2MT3S", "P0001-02-03T04:05:06", `[0:1]={1,"2"}`, `{{1.5},{NULL}}`, `(1,"a b")`, `{"(1,a)"}`,
	`\x00`, `a\001`, "1 2", "(1,2)", "1/A", "10.1/16", "::ffff:1.2.3.4/120", "{a0eebc99-9c0b4ef8-bb6d-6bb9bd380a11}", "10=r*w/10",
	`{"b":[1,-0.0,1e2,null], "\u0061":"\ud83d\ude00\"", "b":{}}`, ` [true, "]", [ ] ] `, `"\ud800\`, `[1,]`,
}

// FuzzValue gives its input to every type: as text, in the binary form, or as the bytes of a
// stored value. Whatever is accepted must come back the same from each of those forms.
func FuzzValue(f *testing.F) {
	s := DefaultStyle()
	for _, seed := range valueSeeds {
		f.Add(textForm, []byte(seed))
		f.Add(jsonForm, []byte(seed))
		for _, typ := range fuzzedTypes {
			if v, err := Parse(s, typ, seed); err == nil && (fuzzcheck.Generating() || typ.Is(sqltype.JSONB) || isContainer(typ)) {
				f.Add(binaryForm, BinaryPrinter(typ)(s, nil, v, 0))
				if v.IsSpan(0) {
					f.Add(storedForm, v.Bytes(0))
				}
			}
		}
	}
	checkers := map[sqltype.Type]func(*vector.Vector, int) error{}
	for _, typ := range fuzzedTypes {
		checkers[typ] = StoredChecker(typ)
	}
	f.Fuzz(func(t *testing.T, form uint8, input []byte) {
		fuzzcheck.Memory(t)
		if form %= formCount; form == jsonForm {
			fuzzJSON(t, input)
			return
		}
		for _, typ := range fuzzedTypes {
			v, ok := vector.New(typ), false
			switch v.Extend(1); {
			case form == textForm:
				ok = CheckUTF8(input) == nil && fuzzcheck.Error(t, TextParser(typ)(s, input, v, 0)) == nil
			case form == binaryForm:
				ok = fuzzcheck.Error(t, BinaryParser(typ)(s, input, v, 0)) == nil
			case typ.Kind == sqltype.Bytes && typ.Mod == sqltype.NoMod:
				v.SetBytes(0, input)
				ok = checkers[typ](v, 0) == nil
			case typ.Kind == sqltype.Int && len(input) >= 8:
				// Any word is well formed, though it may be out of the type's range.
				v.Words[0] = int64(binary.LittleEndian.Uint64(input))
				Text(s, v, 0)
			}
			if ok {
				if err := checkers[typ](v, 0); err != nil {
					t.Fatalf("%q gives a %v", input, err)
				}
				checkRoundTrips(t, s, v, form)
			}
		}
	})
}

func checkRoundTrips(t *testing.T, s *Style, v *vector.Vector, form uint8) {
	typ, text := v.Type, Text(s, v, 0)
	same := func(again *vector.Vector) bool {
		return Comparer(typ)(again, 0, v, 0) == 0 && bytes.Equal(KeyAppender(typ)(nil, again, 0), KeyAppender(typ)(nil, v, 0))
	}
	if typ.Category == sqltype.Pseudo || typ.Category == sqltype.Internal && typ.Kind == sqltype.Bytes || typ.Is(systype.ACLItem) {
		return
	}
	// The words in a stored container may be out of range, so it need only be safe to use.
	if form == storedForm && isContainer(typ) {
		if BinaryPrinter(typ)(s, nil, v, 0); !same(v) {
			t.Errorf("%s %q differs from itself", typ, text)
		}
		return
	}
	// As in PostgreSQL, the most negative intervals and the offsets of some zones are out of range
	// for input, and these vectors print without their bounds and NULLs.
	lossy := typ.Is(sqltype.Interval) || typ.Is(sqltype.Timetz) && (abs(int64(TimetzAt(v, 0).Offset)) >= 16*3600 || checkTime(TimetzAt(v, 0).Micros) != nil) ||
		form != textForm && slices.Contains([]string{"int2vector", "oidvector"}, typ.Name)
	if !lossy && !same(mustParse(t, typ, text)) {
		t.Errorf("%s %q changes when read back", typ, text)
	}
	again := vector.New(typ)
	again.Extend(1)
	if err := BinaryParser(typ)(s, BinaryPrinter(typ)(s, nil, v, 0), again, 0); !lossy && err != nil || err == nil && !same(again) {
		t.Errorf("%s %q changes when sent and received (%v)", typ, text, err)
	}
}

// fuzzJSON holds the parser to the standard library's idea of what is valid, and the
// readers of json to those of jsonb.
func fuzzJSON(t *testing.T, text []byte) {
	if !utf8.Valid(text) {
		return
	}
	if err := CheckJSON(text); (err == nil) != json.Valid(text) && !errors.Is(err, ErrJSONDepth) {
		t.Fatalf("%q: %v", text, err)
	}
	v, err := Parse(nil, sqltype.JSONB, string(text))
	if fuzzcheck.Error(t, err) != nil {
		return
	}
	j := JSONB(v.Bytes(0))
	if again := mustJSONB(t, string(j.AppendJSON(nil))); !bytes.Equal(j, again) {
		t.Fatalf("%q changes when printed", text)
	}
	mustJSONB(t, string(JSON(text).AppendWithoutNulls(nil, true)))
	i := 0
	for key, want := range j.All {
		got := JSON(text).Index(i)
		if i++; j.Kind() == JSONObject {
			got = JSON(text).Field(key)
		}
		if !bytes.Equal(mustJSONB(t, string(got)), want) {
			t.Fatalf("%q has item %q", text, got)
		}
	}
}
