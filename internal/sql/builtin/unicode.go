package builtin

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	charsets "github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

func addUnicode(t *table) {
	t.optional("normalize", 1, of(tText, tText), tText, texts(func(r *row, dst []byte) ([]byte, error) {
		form, err := normalForm(r)
		// Append would join the text to the previous row's.
		return append(dst, form.Bytes(r.bytes(0))...), err
	}))
	t.optional("is_normalized", 1, of(tText, tText), tBool, bools(func(r *row) (bool, error) {
		form, err := normalForm(r)
		return form.IsNormal(r.bytes(0)), err
	}))
	t.fn("unistr", of(tText), tText, texts(unescapeUnicode))
	t.fn("unicode_version", nil, tText, fact(func(*ir.Context) string { return strings.TrimSuffix(unicode.Version, ".0") }))
	t.fn("unicode_assigned", of(tText), tBool, bools(func(r *row) (bool, error) {
		return !bytes.ContainsFunc(r.bytes(0), func(c rune) bool { return unicode.Is(unicode.Cn, c) }), nil
	}))
	t.fn("to_ascii", of(tText), tText, texts(func(*row, []byte) ([]byte, error) {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "encoding conversion from UTF8 to ASCII not supported")
	}))

	t.fn("convert", of(tBytea, tName, tName), tBytea, texts(func(r *row, dst []byte) ([]byte, error) {
		s, err := decodeText(r, "source encoding")
		if err != nil {
			return nil, err
		}
		return appendEncoded(dst, s, r.string(2))
	}), stable)
	t.fn("convert_to", of(tText, tName), tBytea, texts(func(r *row, dst []byte) ([]byte, error) {
		return appendEncoded(dst, r.bytes(0), r.string(1))
	}), stable)
	t.fn("convert_from", of(tBytea, tName), tText, texts(func(r *row, dst []byte) ([]byte, error) {
		s, err := decodeText(r, "source encoding")
		return append(dst, s...), err
	}), stable)
	t.fn("length", of(tBytea, tName), tInt4, ints(func(r *row) (int64, error) {
		s, err := decodeText(r, "encoding")
		return chars.Count(s), err
	}), stable)
}

func normalForm(r *row) (norm.Form, error) {
	name := r.bytesOr(1, []byte("NFC"))
	for form, known := range [...]string{norm.NFC: "NFC", norm.NFD: "NFD", norm.NFKC: "NFKC", norm.NFKD: "NFKD"} {
		if bytes.EqualFold(name, []byte(known)) {
			return norm.Form(form), nil
		}
	}
	return norm.NFC, invalidParameter("invalid normalization form: %s", name)
}

var errSurrogate = pgerr.New(pgerr.SyntaxError, "invalid Unicode surrogate pair")

// unescapeUnicode is unistr.
func unescapeUnicode(r *row, dst []byte) ([]byte, error) {
	for s := r.bytes(0); len(s) > 0; {
		if s[0] != '\\' || len(s) > 1 && s[1] == '\\' {
			dst, s = append(dst, s[0]), s[1+flag(s[0] == '\\'):]
			continue
		}
		c, rest, err := cutUnicodeEscape(s)
		if err == nil && utf16.IsSurrogate(c) {
			var second rune
			if bytes.HasPrefix(rest, []byte(`\`)) && !bytes.HasPrefix(rest, []byte(`\\`)) {
				second, rest, err = cutUnicodeEscape(rest)
			}
			if c = utf16.DecodeRune(c, second); err == nil && c == utf8.RuneError {
				err = errSurrogate
			}
		}
		if err != nil {
			return nil, err
		}
		dst, s = utf8.AppendRune(dst, c), rest
	}
	return dst, nil
}

func cutUnicodeEscape(s []byte) (c rune, rest []byte, _ error) {
	for _, form := range [...]struct {
		prefix string
		digits int
	}{{`\`, 4}, {`\u`, 4}, {`\+`, 6}, {`\U`, 8}} {
		rest, ok := bytes.CutPrefix(s, []byte(form.prefix))
		if !ok || len(rest) < form.digits {
			continue
		}
		switch n, err := strconv.ParseUint(string(rest[:form.digits]), 16, 32); {
		case err != nil:
		case n == 0 || n > unicode.MaxRune:
			return 0, nil, invalidParameter("invalid Unicode code point: %04X", n)
		default:
			return rune(n), rest[form.digits:], nil
		}
	}
	return 0, nil, pgerr.New(pgerr.SyntaxError, "invalid Unicode escape").
		WithHint(`Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.`)
}

// findEncoding returns nil for one that needs no conversion.
func findEncoding(name, role string) (*charsets.Encoding, error) {
	if strings.EqualFold(name, "UTF8") {
		return nil, nil
	}
	e, err := charsets.FindEncoding(name)
	if pgerr.CodeOf(err) == pgerr.InvalidParameterValue {
		err = invalidParameter(`invalid %s name "%s"`, role, name)
	}
	return e, err
}

// decodeText returns the first argument, which is in the encoding that the second
// names, as text.
func decodeText(r *row, role string) ([]byte, error) {
	s := r.bytes(0)
	e, err := findEncoding(r.string(1), role)
	if e != nil {
		s, err = e.Decode(s)
	}
	if err != nil {
		return nil, err
	}
	return s, datum.CheckUTF8(s)
}

func appendEncoded(dst, text []byte, encoding string) ([]byte, error) {
	e, err := findEncoding(encoding, "destination encoding")
	out := append(dst, text...)
	if e == nil {
		return out, err
	}
	encoded, err := e.Encode(out[len(dst):])
	return append(out[:len(dst)], encoded...), err
}
