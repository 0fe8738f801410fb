package cjk

import (
	"bytes"
	"io"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
	"golang.org/x/text/transform"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/pgerr"
)

func find(t *testing.T, name string) *format.Encoding {
	t.Helper()
	e, err := format.FindEncoding(name)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestKnownTexts(t *testing.T) {
	for _, c := range []struct{ name, text, coded string }{
		{"Shift_JIS", "a表ｱ①髙", "a\x95\x5c\xb1\x87\x40\xfb\xfc"},
		{"euc-jp", "表ｱ丂髙", "\xc9\xbd\x8e\xb1\x8f\xb0\xa1\x8f\xf4\xfb"},
		{"EUC_KR", "한㉾", "\xc7\xd1\xa2\xe8"},
		{"windows949", "갂\ue000", "\x81\x41\xc9\xa1"},
		{"EUC_CN", "中・", "\xd6\xd0\xa1\xa4"},
		{"GBK", "中丂", "\xd6\xd0\x81\x40"},
		{"GB18030", "\u0080中\ufffd\U00010000\U0010ffff", "\x81\x30\x81\x30\xd6\xd0\x84\x31\xa4\x37\x90\x30\x81\x30\xe3\x32\x9a\x35"},
		{"BIG5", "功ぁ", "\xa5\x5c\xc6\xa5"},
		{"KOI8U", "ґ╝", "\xad\xae"},
	} {
		e := find(t, c.name)
		if got, err := e.Encode([]byte(c.text)); string(got) != c.coded || err != nil {
			t.Errorf("%s: wrote %x, %v", c.name, got, err)
		}
		got, err := io.ReadAll(transform.NewReader(iotest.OneByteReader(strings.NewReader(c.coded)), e.Decoder()))
		if string(got) != c.text || err != nil {
			t.Errorf("%s: read %q, %v", c.name, got, err)
		}
	}
}

func TestNothingIsReplaced(t *testing.T) {
	for _, c := range []struct{ name, coded, want string }{
		{"SJIS", "a\x95", `invalid byte sequence for encoding "SJIS": 0x95`},
		{"SJIS", "\x95\n", `invalid byte sequence for encoding "SJIS": 0x95 0x0a`},
		{"EUC_KR", "\x81\x41", `invalid byte sequence for encoding "EUC_KR": 0x81 0x41`},
		{"GB18030", "\x81\x30\x81", `invalid byte sequence for encoding "GB18030": 0x81 0x30 0x81`},
		{"GB18030", "\xe3\x32\x9a\x36", `0xe3 0x32 0x9a 0x36 in encoding "GB18030" has no equivalent`},
		{"EUC_CN", "\xa2\xa1", `0xa2 0xa1 in encoding "EUC_CN" has no equivalent`},
		{"BIG5", "\xa1\x5a", `0xa1 0x5a in encoding "BIG5" has no equivalent`},
	} {
		if got, err := find(t, c.name).Decode([]byte(c.coded)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %x: got %q, %v", c.name, c.coded, got, err)
		}
	}
	if _, err := find(t, "GBK").Encode([]byte("😀")); pgerr.CodeOf(err) != pgerr.UntranslatableCharacter {
		t.Errorf("got %v", err)
	}
}

// sizes has the number of characters of the Basic Multilingual Plane, other than ASCII, that
// PostgreSQL 18 can write in each encoding. Its BIG5 also takes the replacement character.
var sizes = map[string]int{
	"SJIS": 7397, "EUC_JP": 13175, "EUC_KR": 8227, "UHC": 17237, "EUC_CN": 7445, "GBK": 21792, "GB18030": 63360, "BIG5": 13710, "KOI8U": 128,
}

func TestEveryCharacter(t *testing.T) {
	var oracle *pgx.Conn
	if dsn := os.Getenv("BARGE_ORACLE"); dsn != "" {
		var err error
		if oracle, err = pgx.Connect(t.Context(), dsn); err != nil {
			t.Fatal(err)
		}
		defer oracle.Close(t.Context())
	}
	for name, size := range sizes {
		e := find(t, name)
		var text, coded, readable []byte
		for r := rune(utf8.RuneSelf); r < planeSize; r++ {
			if c, err := e.Encode(utf8.AppendRune(nil, r)); err == nil && utf8.ValidRune(r) {
				if text, coded = utf8.AppendRune(text, r), append(coded, c...); name != "GBK" || r != '€' {
					readable = append(readable, c...)
				}
			}
		}
		read, err := e.Decode(readable)
		if n := utf8.RuneCount(text); n != size || err != nil {
			t.Errorf("%s has %d characters, want %d: %v", name, n, size, err)
		}
		if oracle == nil {
			continue
		}
		var wantCoded, wantRead []byte
		err = oracle.QueryRow(t.Context(), "SELECT convert($1, 'UTF8', $3), convert($2, $3, 'UTF8')", text, readable, name).Scan(&wantCoded, &wantRead)
		if err != nil || !bytes.Equal(coded, wantCoded) || !bytes.Equal(read, wantRead) {
			t.Errorf("%s differs from PostgreSQL's: %v", name, err)
		}
	}
}
