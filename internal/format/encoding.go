package format

import (
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"

	"github.com/barge/barge/pgerr"
)

// Encoding is a character set of single bytes that extends ASCII.
type Encoding struct {
	name    string
	aliases string
	table   *charmap.Charmap
}

var encodings = [...]Encoding{
	{"LATIN1", "iso88591", charmap.ISO8859_1},
	{"LATIN2", "iso88592", charmap.ISO8859_2},
	{"LATIN3", "iso88593", charmap.ISO8859_3},
	{"LATIN4", "iso88594", charmap.ISO8859_4},
	{"LATIN5", "iso88599", charmap.ISO8859_9},
	{"LATIN6", "iso885910", charmap.ISO8859_10},
	{"LATIN7", "iso885913", charmap.ISO8859_13},
	{"LATIN8", "iso885914", charmap.ISO8859_14},
	{"LATIN9", "iso885915", charmap.ISO8859_15},
	{"LATIN10", "iso885916", charmap.ISO8859_16},
	{"ISO_8859_5", "", charmap.ISO8859_5},
	{"ISO_8859_6", "", charmap.ISO8859_6},
	{"ISO_8859_7", "", charmap.ISO8859_7},
	{"ISO_8859_8", "", charmap.ISO8859_8},
	{"KOI8R", "koi8", charmap.KOI8R},
	{"WIN866", "windows866 alt", charmap.CodePage866},
	{"WIN874", "windows874", charmap.Windows874},
	{"WIN1250", "windows1250", charmap.Windows1250},
	{"WIN1251", "windows1251 win", charmap.Windows1251},
	{"WIN1252", "windows1252", charmap.Windows1252},
	{"WIN1253", "windows1253", charmap.Windows1253},
	{"WIN1254", "windows1254", charmap.Windows1254},
	{"WIN1255", "windows1255", charmap.Windows1255},
	{"WIN1256", "windows1256", charmap.Windows1256},
	{"WIN1257", "windows1257", charmap.Windows1257},
	{"WIN1258", "windows1258 abc tcvn tcvn5712 vscii", charmap.Windows1258},
}

// otherEncodings are the rest of the names that PostgreSQL knows.
const otherEncodings = "big5 euccn eucjis2004 eucjp euckr euctw gb18030 gbk johab koi8u mskanji muleinternal shiftjis " +
	"shiftjis2004 sjis uhc win932 win936 win949 win950 windows932 windows936 windows949 windows950"

// FindEncoding returns the encoding with one of PostgreSQL's names, or nil if
// the name calls for no conversion.
func FindEncoding(name string) (*Encoding, error) {
	among := func(names string) bool {
		for candidate := range strings.FieldsSeq(names) {
			if squeeze(candidate) == squeeze(name) {
				return true
			}
		}
		return false
	}
	for i := range encodings {
		if e := &encodings[i]; among(e.name) || among(e.aliases) {
			return e, nil
		}
	}
	switch {
	case among("utf8 unicode sqlascii"):
		return nil, nil
	case among(otherEncodings):
		return nil, pgerr.Unsupported(`encoding "%s"`, name)
	}
	return nil, pgerr.New(pgerr.InvalidParameterValue, `argument to option "encoding" must be a valid encoding name`)
}

func squeeze(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// isControl reports whether r is one of the C1 controls, which the ISO sets have
// at their own numbers though package charmap leaves them out.
func (e *Encoding) isControl(r rune) bool {
	return r >= 0x80 && r < 0xa0 && strings.HasPrefix(e.table.String(), "ISO")
}

func (e *Encoding) reader(r io.Reader) io.Reader { return transform.NewReader(r, decoder{Encoding: e}) }

// decoder fails on an unassigned byte, where charmap's would replace it.
type decoder struct {
	*Encoding
	transform.NopResetter
}

func (d decoder) Transform(dst, src []byte, _ bool) (written, read int, err error) {
	for i, c := range src {
		r := d.table.DecodeByte(c)
		switch {
		case len(dst)-written < utf8.UTFMax:
			return written, i, transform.ErrShortDst
		case r != utf8.RuneError:
		case d.isControl(rune(c)):
			r = rune(c)
		default:
			return written, i, untranslatable(src[i:i+1], d.name, "UTF8")
		}
		written += utf8.EncodeRune(dst[written:], r)
	}
	return written, len(src), nil
}

// Decode converts text to UTF-8.
func (e *Encoding) Decode(text []byte) ([]byte, error) {
	out, _, err := transform.Bytes(decoder{Encoding: e}, text)
	return out, err
}

// Encode converts UTF-8 text in place.
func (e *Encoding) Encode(text []byte) ([]byte, error) {
	out := text[:0]
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		c, ok := e.table.EncodeRune(r)
		if !ok {
			if c = byte(r); !e.isControl(r) {
				return nil, untranslatable(text[:size], "UTF8", e.name)
			}
		}
		out, text = append(out, c), text[size:]
	}
	return out, nil
}

func untranslatable(character []byte, from, to string) error {
	return pgerr.New(pgerr.UntranslatableCharacter,
		`character with byte sequence % #x in encoding "%s" has no equivalent in encoding "%s"`, character, from, to)
}
