package format

import (
	"context"
	"strings"
	"testing"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/fuzzcheck"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// FuzzCopy reads text, CSV, binary and JSON Lines. The outcome must not depend on where the
// input is cut into chunks.
func FuzzCopy(f *testing.F) {
	f.Add("a\t\\N\r\nb\\\n\tc\r\n\\.\r\n", uint8(0), uint8(3))
	f.Add("\xe8\n0\n", uint8(0), uint8(1))
	f.Add("a,\"b\n\"\"\"\n"+strings.Repeat("c", 58)+"\xff,\n", uint8(1), uint8(1))
	f.Add("\x00\x02\x00\x00\x00\x01a\xff\xff\xff\xff\xff\xff", uint8(2), uint8(5))
	f.Add(binarySignature+"\x00\x00\x00\x00\x00\x00\x00\x01x\xff\xff", uint8(2|variant), uint8(5))
	f.Add("{\"a\":\"\\u00e9\",\"b\":[1,2.0]}\r\n\n{\"b\":{},\"x\":-1e3}\n{\"a\":\xe8\n", uint8(3), uint8(3))
	f.Add(`{"a" : 1.5, "c":{"k":[true,null]}}`, uint8(3), uint8(1))
	f.Fuzz(func(t *testing.T, input string, dialect, size uint8) {
		fuzzcheck.Memory(t)
		if kind := []Kind{Text, CSV, Binary, JSONL}[dialect%4]; kind == JSONL {
			fuzzJSONL(t, input, size)
		} else {
			fuzzFields(t, input, kind, dialect, size)
		}
	})
}

// variant is the bit of a dialect that gives CSV an escape, and has a binary input bring its own header.
const variant = 16

// fuzzFields also checks that what is written of the rows reads back as the same.
func fuzzFields(t *testing.T, input string, kind Kind, dialect, size uint8) {
	r := Reader{Layout: newLayout(kind, sqltype.Text, sqltype.Text), Workers: 1}
	if kind != Binary {
		if r.Header = Header(dialect >> 5 % 3); dialect&variant != 0 {
			r.Escape = '\\'
		}
	} else if dialect&variant == 0 {
		input = binarySignature + strings.Repeat("\x00", 8) + input
	}
	outcome := func(input string) (_ string, ok bool) {
		out, err := readBack(t.Context(), r, strings.NewReader(input))
		if e := pgerr.From(fuzzcheck.Error(t, err)); e != nil {
			return e.Error() + e.Where, false
		}
		return out, true
	}
	whole, ok := outcome(input)
	r.ChunkSize = int(size)
	if got, _ := outcome(input); got != whole {
		t.Errorf("got %q in chunks, and %q whole", got, whole)
	}
	// A byte order mark at the start of the output would not be data the second time.
	if ok && !strings.HasPrefix(whole, byteOrderMark) {
		if again, _ := outcome(whole); again != whole {
			t.Errorf("%q reads back as %q", whole, again)
		}
	}
}

// fuzzJSONL also checks that only JSON is loaded.
func fuzzJSONL(t *testing.T, input string, size uint8) {
	r := Reader{Layout: newLayout(JSONL, sqltype.Text, sqltype.Int4.ArrayOf(), sqltype.JSONB), Workers: 1, Tolerated: Fault(size % 3)}
	r.Listed = true
	whole := jsonlOutcome(t.Context(), r, strings.NewReader(input))
	r.ChunkSize, r.BatchRows = int(size), int(size%4)
	if got := jsonlOutcome(t.Context(), r, strings.NewReader(input)); got != whole || strings.HasPrefix(got, "XX000 ") {
		t.Errorf("got %q in chunks, and %q whole", got, whole)
	}
	r.Tolerated = NoFault
	r.Part = func(_, _ int) Part { return partFunc(func(context.Context, *Rows) error { return nil }) }
	if _, err := r.Read(t.Context(), stream{strings.NewReader(input)}); fuzzcheck.Error(t, err) == nil {
		for line := range strings.Lines(strings.TrimPrefix(input, byteOrderMark)) {
			if strings.TrimSpace(line) != "" && datum.CheckJSON([]byte(line)) != nil {
				t.Errorf("%q is loaded", line)
			}
		}
	}
}
