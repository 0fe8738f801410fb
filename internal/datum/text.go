package datum

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

const maxNameLength = 63

// CheckUTF8 reports the first sequence in b that is not UTF-8, or is NUL.
func CheckUTF8(b []byte) error {
	n := ValidUTF8Prefix(b)
	if n == len(b) {
		return nil
	}
	length := 1
	switch c := b[n]; {
	case c&0xe0 == 0xc0:
		length = 2
	case c&0xf0 == 0xe0:
		length = 3
	case c&0xf8 == 0xf0:
		length = 4
	}
	return pgerr.New(pgerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": %s`,
		fmt.Sprintf("% #x", b[n:min(n+length, len(b))]))
}

// ValidUTF8Prefix returns the length of the part of b that [CheckUTF8] accepts.
func ValidUTF8Prefix(b []byte) int {
	if nul := bytes.IndexByte(b, 0); nul >= 0 {
		b = b[:nul]
	}
	if utf8.Valid(b) {
		return len(b)
	}
	for n := 0; ; {
		r, size := utf8.DecodeRune(b[n:])
		if r == utf8.RuneError && size <= 1 {
			return n
		}
		n += size
	}
}

// ClipName cuts text to what the type name holds.
func ClipName[T ~string | ~[]byte](s T) T { return chars.Clip(s, maxNameLength) }

// SplitNames reads one or more names with a separator between them.
func SplitNames(text, separator string) (names []string, ok bool) {
	for {
		var name string
		if name, text, ok = chars.CutName(strings.TrimLeft(text, chars.Spaces), separator); !ok {
			return nil, false
		}
		names = append(names, ClipName(name))
		if text = strings.TrimLeft(text, chars.Spaces); text == "" {
			return names, true
		}
		if text, ok = strings.CutPrefix(text, separator); !ok {
			return nil, false
		}
	}
}

func parseText(_ *Style, text []byte, v *vector.Vector, i int) error {
	v.SetBytes(i, text)
	return nil
}

func parseName(_ *Style, text []byte, v *vector.Vector, i int) error {
	v.SetBytes(i, ClipName(text))
	return nil
}

func printBytes(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	return append(dst, v.Bytes(i)...)
}

// fitString cuts row i to t's length, and pads it if t is character(n).
func fitString(t sqltype.Type, explicit bool, v *vector.Vector, i int) error {
	b, missing, padded := v.Bytes(i), t.Length(), t.Is(sqltype.Bpchar)
	if !padded && len(b) <= missing {
		return nil
	}
	end := 0
	for ; end < len(b) && missing > 0; missing-- {
		for end++; end < len(b) && !utf8.RuneStart(b[end]); {
			end++
		}
	}
	switch {
	case end < len(b):
		if !explicit && len(trimBlanks(b)) > end {
			return pgerr.New(pgerr.StringDataRightTruncation, "value too long for type %s", t)
		}
		v.Words[i] -= int64(len(b) - end)
	case padded && missing > 0:
		start := len(v.Data)
		v.Data = append(v.Data, b...)
		for range missing {
			v.Data = append(v.Data, ' ')
		}
		v.SetTail(i, start)
	}
	return nil
}

func trimBlanks(b []byte) []byte {
	for len(b) > 0 && b[len(b)-1] == ' ' {
		b = b[:len(b)-1]
	}
	return b
}

func parseBytea(_ *Style, text []byte, v *vector.Vector, i int) error {
	decode := appendUnescaped
	if rest, ok := bytes.CutPrefix(text, []byte(`\x`)); ok {
		decode, text = appendUnhexed, rest
	}
	start := len(v.Data)
	data, err := decode(v.Data, text)
	if err != nil {
		return err
	}
	v.Data = data
	v.SetTail(i, start)
	return nil
}

// appendUnhexed appends the bytes that pairs of hexadecimal digits stand for.
// There may be white space between pairs.
func appendUnhexed(dst, text []byte) ([]byte, error) {
	if out, err := hex.AppendDecode(dst, text); err == nil {
		return out, nil
	}
	high := -1
	for _, r := range view(text) {
		digit := chars.DigitValue(byte(min(r, utf8.RuneSelf)))
		switch {
		case high < 0 && (r == ' ' || r == '\t' || r == '\n' || r == '\r'):
		case digit >= 16:
			return nil, pgerr.New(pgerr.InvalidParameterValue, `invalid hexadecimal digit: "%c"`, r)
		case high < 0:
			high = digit
		default:
			dst, high = append(dst, byte(high<<4|digit)), -1
		}
	}
	if high >= 0 {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
	}
	return dst, nil
}

// appendUnescaped appends the bytes that text in bytea's escape format stands for.
func appendUnescaped(dst, text []byte) ([]byte, error) {
	for {
		plain, rest, found := bytes.Cut(text, []byte(`\`))
		dst = append(dst, plain...)
		switch {
		case !found:
			return dst, nil
		case len(rest) >= 1 && rest[0] == '\\':
			dst, text = append(dst, '\\'), rest[1:]
		case len(rest) >= 3 && rest[0]-'0' < 4 && rest[1]-'0' < 8 && rest[2]-'0' < 8:
			dst, text = append(dst, rest[0]&7<<6|rest[1]&7<<3|rest[2]&7), rest[3:]
		default:
			return nil, pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
	}
}

func printBytea(s *Style, dst []byte, v *vector.Vector, i int) []byte {
	if !s.ByteaEscape {
		return hex.AppendEncode(append(dst, `\x`...), v.Bytes(i))
	}
	for _, c := range v.Bytes(i) {
		switch {
		case c == '\\':
			dst = append(dst, `\\`...)
		case c < ' ' || c > '~':
			dst = append(dst, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			dst = append(dst, c)
		}
	}
	return dst
}
