package datum

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func mustJSONB(t *testing.T, text string) JSONB {
	t.Helper()
	v, err := Parse(DefaultStyle(), sqltype.JSONB, text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return v.Bytes(0)
}

func TestJSONBStoredForm(t *testing.T) {
	for text, want := range map[string]string{
		`null`:                                   "00",
		`"é"`:                                    "01 c3a9",
		`-1.50e1`:                                "02 2d31352e30",
		`true`:                                   "03 01",
		`[]`:                                     "04 00",
		`{"bb":[7], "c":false}`:                  "05 63 0300 6262 0402370301 0204060b 02",
		`["` + strings.Repeat("a", 254) + `"]`:   "0c 01" + strings.Repeat("61", 254) + "0001 0100",
		`["` + strings.Repeat("a", 65534) + `"]`: "14 01" + strings.Repeat("61", 65534) + "00000100 01000000",
	} {
		if got := hex.EncodeToString(mustJSONB(t, text)); got != strings.ReplaceAll(want, " ", "") {
			t.Errorf("%.30s is stored as %.60s, want %.60s", text, got, want)
		}
	}
}

func TestJSONBOnTheWire(t *testing.T) {
	const wire = "\x01{\"a\": [1]}"
	v, receive := vector.New(sqltype.JSONB), BinaryParser(sqltype.JSONB)
	if err := receive(nil, []byte(wire), v, v.Extend(1)); err != nil {
		t.Fatal(err)
	}
	if got := BinaryPrinter(sqltype.JSONB)(nil, nil, v, 0); string(got) != wire {
		t.Errorf("sent %q", got)
	}
	for _, bad := range []string{"", "\x021", "\x01\"\xff\"", "\x01{"} {
		if receive(nil, []byte(bad), v, 0) == nil {
			t.Errorf("received %q", bad)
		}
	}
}

func TestJSONBCannotBeNestedBeyondTheLimit(t *testing.T) {
	var b JSONBBuilder
	b.Start(nil)
	b.Open(JSONArray)
	b.Value(mustJSONB(t, strings.Repeat("[", MaxJSONDepth)+strings.Repeat("]", MaxJSONDepth)))
	b.Close()
	if _, err := b.Finish(); pgerr.CodeOf(err) != pgerr.StatementTooComplex {
		t.Errorf("got %v", err)
	}
}

func TestJSONIsReadWithoutAllocating(t *testing.T) {
	text := []byte(`{"plan":"pro","seats":12,"tags":["a\n",true,null],"billing":{"currency":"EUR"}}`)
	var (
		b   JSONBBuilder
		buf []byte
	)
	if n := testing.AllocsPerRun(10, func() {
		b.Start(buf[:0])
		b.Parse(text)
		buf, _ = b.Finish()
		buf = JSONB(buf).Field([]byte("seats")).AppendText(buf)
		buf = JSON(text).Field([]byte("plan")).AppendText(buf)
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
