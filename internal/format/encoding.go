package format

import (
	"bufio"
	"bytes"
	"encoding/hex"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/transform"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
)

// Encoding is one of PostgreSQL's encodings other than UTF-8.
type Encoding struct {
	name    string
	aliases string
	// set is nil until a multibyte one is registered.
	set Charset
}

// A Charset has the characters that an encoding adds to ASCII. It is safe for concurrent use.
type Charset interface {
	// Decode reads the character that starts text. The size exceeds the length of a text
	// that is cut short. In place of a character it may return Unassigned or Malformed.
	Decode(text []byte) (r rune, size int)
	// Append reports false for a character that the set lacks.
	Append(dst []byte, r rune) ([]byte, bool)
}

// What a [Charset] finds in bytes that are no character.
const (
	Unassigned rune = -1 - iota
	Malformed
)

var encodings = [...]Encoding{
	{"LATIN1", "iso88591", singleBytes{charmap.ISO8859_1}},
	{"LATIN2", "iso88592", singleBytes{charmap.ISO8859_2}},
	{"LATIN3", "iso88593", singleBytes{charmap.ISO8859_3}},
	{"LATIN4", "iso88594", singleBytes{charmap.ISO8859_4}},
	{"LATIN5", "iso88599", singleBytes{charmap.ISO8859_9}},
	{"LATIN6", "iso885910", singleBytes{charmap.ISO8859_10}},
	{"LATIN7", "iso885913", singleBytes{charmap.ISO8859_13}},
	{"LATIN8", "iso885914", singleBytes{charmap.ISO8859_14}},
	{"LATIN9", "iso885915", singleBytes{charmap.ISO8859_15}},
	{"LATIN10", "iso885916", singleBytes{charmap.ISO8859_16}},
	{"ISO_8859_5", "", singleBytes{charmap.ISO8859_5}},
	{"ISO_8859_6", "", singleBytes{charmap.ISO8859_6}},
	{"ISO_8859_7", "", singleBytes{charmap.ISO8859_7}},
	{"ISO_8859_8", "", singleBytes{charmap.ISO8859_8}},
	{"KOI8R", "koi8", singleBytes{charmap.KOI8R}},
	{"KOI8U", "", koi8U{}},
	{"WIN866", "windows866 alt", singleBytes{charmap.CodePage866}},
	{"WIN874", "windows874", singleBytes{charmap.Windows874}},
	{"WIN1250", "windows1250", singleBytes{charmap.Windows1250}},
	{"WIN1251", "windows1251 win", singleBytes{charmap.Windows1251}},
	{"WIN1252", "windows1252", singleBytes{charmap.Windows1252}},
	{"WIN1253", "windows1253", singleBytes{charmap.Windows1253}},
	{"WIN1254", "windows1254", singleBytes{charmap.Windows1254}},
	{"WIN1255", "windows1255", singleBytes{charmap.Windows1255}},
	{"WIN1256", "windows1256", singleBytes{charmap.Windows1256}},
	{"WIN1257", "windows1257", singleBytes{charmap.Windows1257}},
	{"WIN1258", "windows1258 abc tcvn tcvn5712 vscii", singleBytes{charmap.Windows1258}},
	{"SJIS", "shiftjis mskanji win932 windows932", nil},
	{"EUC_JP", "", nil},
	{"EUC_KR", "", nil},
	{"UHC", "win949 windows949", nil},
	{"EUC_CN", "", nil},
	{"GBK", "win936 windows936", nil},
	{"GB18030", "", nil},
	{"BIG5", "win950 windows950", nil},
}

// otherEncodings are the rest of the names that PostgreSQL knows.
const otherEncodings = "eucjis2004 euctw johab muleinternal shiftjis2004"

// RegisterCharset is called by package cjk as it is initialized.
func RegisterCharset(name string, set Charset) {
	for i := range encodings {
		if encodings[i].name == name {
			encodings[i].set = set
		}
	}
}

// FindEncoding returns the encoding with one of PostgreSQL's names, or nil if
// the name calls for no conversion.
func FindEncoding(name string) (*Encoding, error) {
	wanted := squeeze(name)
	among := func(names string) bool {
		for candidate := range strings.FieldsSeq(names) {
			if squeeze(candidate) == wanted {
				return true
			}
		}
		return false
	}
	for i := range encodings {
		switch e := &encodings[i]; {
		case !among(e.name) && !among(e.aliases):
		case e.set == nil:
			return nil, pgerr.New(pgerr.FeatureNotSupported, `encoding "%s" is not part of this program`, name).
				WithHint(`Add import _ "github.com/barge/barge/cjk" to it.`)
		default:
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

// singleBytes is a set with one byte for each character.
type singleBytes struct{ table *charmap.Charmap }

// isControl reports whether r is one of the C1 controls, which the ISO sets have
// at their own numbers though package charmap leaves them out.
func (s singleBytes) isControl(r rune) bool {
	return r >= 0x80 && r < 0xa0 && strings.HasPrefix(s.table.String(), "ISO")
}

func (s singleBytes) Decode(text []byte) (rune, int) {
	switch r := s.table.DecodeByte(text[0]); {
	case r != utf8.RuneError:
		return r, 1
	case s.isControl(rune(text[0])):
		return rune(text[0]), 1
	}
	return Unassigned, 1
}

func (s singleBytes) Append(dst []byte, r rune) ([]byte, bool) {
	c, ok := s.table.EncodeRune(r)
	if !ok {
		if c = byte(r); !s.isControl(r) {
			return dst, false
		}
	}
	return append(dst, c), true
}

// koi8U is the set of RFC 2319. That of package charmap is KOI8-RU, which has Belarusian
// letters in place of two of KOI8-R's box drawings.
type koi8U struct{}

func (koi8U) Decode(text []byte) (rune, int) {
	if c := text[0]; c == 0xae || c == 0xbe {
		return charmap.KOI8R.DecodeByte(c), 1
	}
	return charmap.KOI8U.DecodeByte(text[0]), 1
}

func (k koi8U) Append(dst []byte, r rune) ([]byte, bool) {
	for _, table := range [...]*charmap.Charmap{charmap.KOI8U, charmap.KOI8R} {
		if c, ok := table.EncodeRune(r); ok {
			if back, _ := k.Decode([]byte{c}); back == r {
				return append(dst, c), true
			}
		}
	}
	return dst, false
}

// faultMark cannot occur in UTF-8. A reader puts one on each side of the hexadecimal digits
// of bytes that are no character, so that only their line fails.
const faultMark = 0xff

func (e *Encoding) reader(r io.Reader) io.Reader {
	return transform.NewReader(bufio.NewReaderSize(r, inputBuffer), decoder{Encoding: e, marks: true})
}

// checkText is [datum.CheckUTF8] for what has come from a reader. The receiver may be nil.
func (e *Encoding) checkText(text []byte) error {
	text = text[datum.ValidUTF8Prefix(text):]
	if e != nil && len(text) > 0 && text[0] == faultMark {
		digits, _, _ := bytes.Cut(text[1:], []byte{faultMark})
		if code, err := hex.AppendDecode(nil, digits); err == nil && len(code) > 0 {
			return e.fault(code)
		}
	}
	if e != nil && len(text) > 0 && text[0] == 0 {
		return pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "%s": 0x00`, e.name)
	}
	return datum.CheckUTF8(text)
}

// unmarked returns a line from a reader with the file's own bytes in place of the marks.
func unmarked(line []byte) (out []byte) {
	for i, part := range bytes.Split(line, []byte{faultMark}) {
		if i%2 == 1 {
			code, _ := hex.AppendDecode(nil, part)
			part = brokenCharacter(code)
		}
		out = append(out, part...)
	}
	return out
}

// brokenCharacter leaves out a line end, quote or delimiter, which is no part of one.
func brokenCharacter(code []byte) []byte {
	if i := slices.IndexFunc(code, func(c byte) bool { return c < '@' }); i >= 0 {
		return code[:i]
	}
	return code
}

// fault returns the error for a text that starts with no character.
func (e *Encoding) fault(text []byte) error {
	r, size := e.set.Decode(text)
	if r == Unassigned && size <= len(text) {
		return untranslatable(text[:size], e.name, "UTF8")
	}
	return pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "%s": % #x`, e.name, text[:min(size, len(text))])
}

// Decoder converts to UTF-8. It fails on bytes that are no character, and never replaces them.
func (e *Encoding) Decoder() transform.Transformer { return decoder{Encoding: e} }

type decoder struct {
	*Encoding
	transform.NopResetter
	marks bool
}

func (d decoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if len(dst)-written < utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		if c := src[read]; c < utf8.RuneSelf {
			dst[written] = c
			written, read = written+1, read+1
			continue
		}
		rest := src[read:]
		switch r, size := d.set.Decode(rest); {
		case size > len(rest) && !atEOF:
			return written, read, transform.ErrShortSrc
		case size <= len(rest) && r >= 0:
			written, read = written+utf8.EncodeRune(dst[written:], r), read+size
		case !d.marks:
			return written, read, d.fault(rest)
		case len(dst)-written < 2*size+2:
			return written, read, transform.ErrShortDst
		default:
			code := rest[:min(size, len(rest))]
			written = len(append(hex.AppendEncode(append(dst[:written], faultMark), code), faultMark))
			read += len(brokenCharacter(code))
		}
	}
	return written, read, nil
}

// Decode converts text to UTF-8.
func (e *Encoding) Decode(text []byte) ([]byte, error) {
	out, _, err := transform.Bytes(e.Decoder(), text)
	return out, err
}

// Encode converts UTF-8 text, which it overwrites. The result may be a new and longer slice.
func (e *Encoding) Encode(text []byte) ([]byte, error) {
	out, inPlace := text[:0], true
	var room [utf8.UTFMax]byte
	for i := 0; i < len(text); {
		if text[i] < utf8.RuneSelf {
			out, i = append(out, text[i]), i+1
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		code, ok := e.set.Append(room[:0], r)
		if !ok {
			return nil, untranslatable(text[i:i+size], "UTF8", e.name)
		}
		if i += size; inPlace && len(out)+len(code) > i {
			out, inPlace = append(make([]byte, 0, len(text)+len(text)/4), out...), false
		}
		out = append(out, code...)
	}
	return out, nil
}

// encode is [Encoding.Encode] for rows that have been written. SJIS spells two signs with
// ASCII's backslash and tilde, which must not take on a meaning in the format.
func (o *Options) encode(rows []byte) ([]byte, error) {
	if o.Encoding.name != "SJIS" {
		return o.Encoding.Encode(rows)
	}
	for _, alike := range [...]struct {
		sign  string
		ascii byte
	}{{"¥", '\\'}, {"‾", '~'}} {
		switch sign, c := []byte(alike.sign), alike.ascii; {
		case !bytes.Contains(rows, sign):
		case o.Kind != CSV && c == '\\':
			rows = bytes.ReplaceAll(rows, sign, []byte(`\\`))
		case c == o.Delimiter || c == o.Quote || c == o.Escape || strings.IndexByte(o.Null, c) >= 0:
			return nil, untranslatable(sign, "UTF8", o.Encoding.name)
		}
	}
	return o.Encoding.Encode(rows)
}

func untranslatable(character []byte, from, to string) error {
	return pgerr.New(pgerr.UntranslatableCharacter,
		`character with byte sequence % #x in encoding "%s" has no equivalent in encoding "%s"`, character, from, to)
}
