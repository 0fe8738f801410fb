package datum

import (
	"testing"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func TestMalformedValues(t *testing.T) {
	for typ, values := range map[sqltype.Type][]string{
		sqltype.JSONB:          {"", "\x02x", "\x03", "\x04\x01", "\x04\x00\x09\x01", "\x14\xff\xff\xff\x7f", "\x05b\x00a\x00\x02\x03\x04\x05\x02"},
		sqltype.Int4.ArrayOf(): {"", "\x07", "\x01\x04\x02\x01\x02", "\x01\x02\x02\x04\x00", "\x01\x02\x02\x01\x80", "\x00\x00"},
		systype.TextArray:      {"\x01\x02\x02\x04\x05a", "\x01\x02\x02\x01\x02"},
		pair:                   {"\x03\x20\x02", "\x00\x00\x00\x00"},
		sqltype.Text:           {"\xff", "\x00"},
		sqltype.JSON:           {"{"},
		sqltype.Interval:       {"short"},
		sqltype.UUID:           {"short"},
		sqltype.Inet:           {"", "\x21abcd"},
	} {
		for _, value := range values {
			v := vector.New(typ)
			v.SetBytes(v.Extend(1), []byte(value))
			if err := StoredChecker(typ)(v, 0); pgerr.CodeOf(err) != pgerr.DataCorrupted {
				t.Errorf("%s %q: %v", typ, value, err)
			}
		}
	}
}

func TestArrayWithMissingElements(t *testing.T) {
	v := vector.New(systype.TextArray)
	v.SetBytes(v.Extend(1), AppendDims(nil, []Dim{{1000, 1}, {1000, 1}}))
	if work.Protect(func() error { Text(DefaultStyle(), v, 0); return nil }) == nil {
		t.Error("it prints")
	}
}
