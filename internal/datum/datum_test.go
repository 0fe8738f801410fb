package datum

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func mustParse(t *testing.T, typ sqltype.Type, text string) *vector.Vector {
	t.Helper()
	v, err := Parse(DefaultStyle(), typ, text)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestEveryTypeHasItsForms(t *testing.T) {
	for _, typ := range systype.Scalars() {
		if TextParser(typ) == nil || BinaryParser(typ) == nil || TextPrinter(typ) == nil || BinaryPrinter(typ) == nil {
			t.Errorf("%s lacks a form", typ)
		}
	}
}

var pair = systype.RecordOf([]sqltype.Field{{Type: sqltype.Numeric}, {Dropped: true}, {Type: sqltype.Text}})

func TestOrderAndKeys(t *testing.T) {
	for typ, order := range map[sqltype.Type]string{
		sqltype.Int8:   "-9223372036854775808<-1<0<255<256<9223372036854775807",
		sqltype.Float8: "-inf<-1e300<-1<-5e-324<-0=0<5e-324<1.5<inf<nan=-nan",
		sqltype.Numeric: "-inf<-1e30<-9223372036854775808<-1.00000000000000000000011<-1.0000000000000000000001<-1=-1.0<-1e-30<" +
			"0=0.00=0e-30<1e-16383<0.1<1=1.00=1.000000000000000000000000<1.0000000000000000000001<1.01<9.9<10<" +
			"9223372036854775807=9223372036854775807.0<9999999999999999999<1e19<1e131071<inf<nan",
		sqltype.Numeric.ArrayOf(): "{}<{1}={1.0}<{{1}}<{1,2}<{{1,2}}<{{1},{2}}<{1,2,-1}<{1,NULL}<{2}<{NULL}",
		systype.TextArray:         `{""}<{"",a}<{a}<{a,b}<{ab}`,
		pair:                      `(1,"")<(1,a)=(1.0,a)<(1,)<(,a)<(,)`,
		sqltype.Text:              "<a<a <ab<b<é",
		sqltype.Bpchar:            "= <a=a  <a\t<a b",
		sqltype.Bytea:             `\x<\x00<\x0000<\x0001<\x01<\xff`,
		sqltype.Interval:          "-infinity<-1 day=-24:00<-1 us<0=1 mon -30 days<1 mon=720:00<178000000 years<infinity",
	} {
		var (
			values []*vector.Vector
			ranks  []int
		)
		for rank, equals := range strings.Split(order, "<") {
			for text := range strings.SplitSeq(equals, "=") {
				values, ranks = append(values, mustParse(t, typ, text)), append(ranks, rank)
			}
		}
		for i, a := range values {
			for j, b := range values {
				want, x, y := cmp.Compare(ranks[i], ranks[j]), KeyAppender(typ)(nil, a, 0), KeyAppender(typ)(nil, b, 0)
				if Comparer(typ)(a, 0, b, 0) != want || bytes.Compare(x, y) != want || want != 0 && bytes.HasPrefix(x, y) {
					t.Errorf("%s: values %d and %d, with keys %x and %x, should compare as %d", typ, i, j, x, y, want)
				}
			}
		}
	}
}

func TestStoredForms(t *testing.T) {
	for _, c := range []struct {
		typ        sqltype.Type
		text, want string
	}{
		{sqltype.Numeric, "18446744073709551616", "000000010000000000000000"},
		{sqltype.Numeric, "-9223372036854775808", "0100008000000000000000"},
		{sqltype.Numeric, "-0.0000000000000000258", "0100130102"},
		{sqltype.Numeric, "0e-300", "00012c"},
		{sqltype.Numeric, "NaN", "02"},
		{sqltype.Numeric, "Infinity", "03"},
		{sqltype.Numeric, "-Infinity", "04"},
		{sqltype.Interval, "1 mon 2 days 3 us", "00000000000000030000000200000001"},
	} {
		v := mustParse(t, c.typ, c.text)
		if got := hex.EncodeToString(v.Bytes(0)); !v.IsSpan(0) || got != c.want {
			t.Errorf("%s is held as %s, want %s", c.text, got, c.want)
		}
	}
	if v := mustParse(t, sqltype.Numeric, "9.223372036854775807"); v.IsSpan(0) || v.Scale != 18 {
		t.Error("a numeric that fits a word is not held in one")
	}
}

func TestCommonValuesDoNotAllocate(t *testing.T) {
	s, buf := DefaultStyle(), make([]byte, 0, 64)
	for typ, text := range map[sqltype.Type]string{
		sqltype.Bool:                 "t",
		sqltype.Int4:                 "-12345",
		sqltype.Float4:               "0.25",
		sqltype.Float8:               "0.12345678901234568",
		sqltype.Numeric:              "1234.50",
		sqltype.NumericOf(12, 2):     "1234.50",
		sqltype.Bpchar.WithLength(2): "ab",
		sqltype.Date:                 "2024-02-29",
		sqltype.Timestamp:            "2024-02-29 01:02:03.5",
		sqltype.Timestamptz:          "2024-02-29 01:02:03+00",
	} {
		v, parse, format, key, input := vector.New(typ), TextParser(typ), TextPrinter(typ), KeyAppender(typ), []byte(text)
		allocs := testing.AllocsPerRun(10, func() {
			v.Reset(typ, 2)
			if err := parse(s, input, v, 1); err != nil || !bytes.Equal(format(s, buf, v, 1), input) {
				t.Errorf("%s does not read back: %v", text, err)
			}
			key(buf, v, 1)
		})
		if allocs != 0 {
			t.Errorf("%s: %v allocations", typ, allocs)
		}
	}
}

func TestWordsAndBytesReadTheSameNumbers(t *testing.T) {
	const alphabet = "0123456789012345678901234567890123456789...-/: \xb9\xff"
	rng := rand.New(rand.NewPCG(1, 2))
	buf := make([]byte, 20)
	for range 100_000 {
		for i := range buf {
			buf[i] = alphabet[rng.IntN(len(alphabet))]
		}
		roomy := buf[:rng.IntN(9)]
		tight := slices.Clip(roomy)
		x, xOK := plainInt(roomy)
		y, yOK := plainInt(tight)
		a, aScale, aOK := plainDecimal(roomy)
		b, bScale, bOK := plainDecimal(tight)
		if xOK != yOK || xOK && x != y || aOK != bOK || aOK && (a != b || aScale != bScale) {
			t.Fatalf("%q is read in two ways", roomy)
		}
	}
}

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	for date := int64(firstDate); date < 2*daysPerCycle; date += 13 {
		want := timeFromTimestamp(date * MicrosPerDay)
		year, month, day := Civil(date)
		if year != want.Year() || month != int(want.Month()) || day != want.Day() || Weekday(date) != int(want.Weekday()) ||
			DateFromCivil(year, month, day) != date || DaysInMonth(year, month) != want.AddDate(0, 1, -day).Day() {
			t.Fatalf("date %d is %d-%d-%d, want %v", date, year, month, day, want)
		}
	}
}

func TestRelativeTimes(t *testing.T) {
	s := DefaultStyle()
	s.Zone, _ = LoadZone("asia/tokyo")
	s.Now = func() int64 { return TimestampFromTime(time.Date(2024, 2, 28, 20, 0, 0, 0, time.UTC)) }
	for text, want := range map[string]string{
		"now":            "2024-02-29 05:00:00+09",
		"today":          "2024-02-29 00:00:00+09",
		"tomorrow 10:00": "2024-03-01 10:00:00+09",
		"yesterday z":    "2024-02-28 09:00:00+09",
	} {
		if v, err := Parse(s, sqltype.Timestamptz, text); err != nil || Text(s, v, 0) != want {
			t.Errorf("%s is not %s: %v", text, want, err)
		}
	}
}

func TestZoneNames(t *testing.T) {
	for name := range strings.FieldsSeq(zoneNames) {
		if zone, err := LoadZone(strings.ToUpper(name)); err != nil || zone.String() != name {
			t.Errorf("%s loads as %v, %v", name, zone, err)
		}
	}
	for name, want := range map[string]int{"PST": -8 * 3600, "+3": -3 * 3600, "utc-5:30": 19800, "Europe/Paris": 3600} {
		if zone, err := LookupZone(name); err != nil || ZoneOffset(zone, 0) != want {
			t.Errorf("%s is not %d seconds east: %v", name, want, err)
		}
	}
	for _, name := range []string{"", "Local", "../UTC", "nowhere", "x999", "200", "NaN"} {
		if _, err := LoadZone(name); pgerr.CodeOf(err) != pgerr.InvalidParameterValue {
			t.Errorf("zone %q: %v", name, err)
		}
	}
}

func TestExplicitCastCutsStrings(t *testing.T) {
	v := mustParse(t, sqltype.Text, "éàüö")
	if err := ApplyMod(sqltype.Varchar.WithLength(2), true, v, 0); err != nil || string(v.Bytes(0)) != "éà" {
		t.Errorf("got %q, %v", v.Bytes(0), err)
	}
}

func TestCheckUTF8(t *testing.T) {
	for text, want := range map[string]string{"a\x00": "0x00", "é\xff": "0xff", "\xe2\x28\xa1z": "0xe2 0x28 0xa1", "\xf0\x9f": "0xf0 0x9f"} {
		if err := pgerr.From(CheckUTF8([]byte(text))); err == nil || !strings.HasSuffix(err.Message, ": "+want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}
