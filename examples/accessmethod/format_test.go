package ledger

import (
	"encoding/hex"
	"reflect"
	"testing"

	"github.com/barge/barge/tableam"
)

func TestPageFormat(t *testing.T) {
	var first, page tableam.Page
	h := header{rows: 1, stamped: 2}
	e := entry{begin: 3, end: 4, successor: 5, values: tableam.BlockRef{Offset: 6, Len: 7}}
	h.write(&first)
	e.write(&page, 1)
	got := hex.EncodeToString(first[16:32]) + " " + hex.EncodeToString(page[52:88])
	want := "01000000000000000200000000000000 030000000000000004000000000000000500000000000000060000000000000007000000"
	if got != want || readHeader(&first) != h || readEntry(&page, 1) != e {
		t.Errorf("header and entry are %s, want %s, or do not read back", got, want)
	}
}

func TestValueFormat(t *testing.T) {
	for want, x := range map[string]value{
		"000000":     {form: null},
		"0102ab02":   {form: word, scale: 2, word: -150},
		"0200046869": {form: plain, word: 2, bytes: []byte("hi")},
		"03ff0207":   {form: packed, scale: 255, word: 1, bytes: []byte{7}},
	} {
		b := x.encode(nil)
		if back, size := decode(b); hex.EncodeToString(b) != want || size != len(b) || !reflect.DeepEqual(back, x) {
			t.Errorf("%+v is stored as %x, want %s, and read as %+v", x, b, want, back)
		}
		for n := range b {
			if _, size := decode(b[:n]); size != 0 {
				t.Errorf("%x was accepted, though cut short", b[:n])
			}
		}
	}
}
