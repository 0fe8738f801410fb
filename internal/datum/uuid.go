package datum

import (
	"encoding/hex"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

const uuidSize = 16

var uuidCodec = codec{
	parse: parseUUID, receive: receiveUUID, print: printUUID, send: printBytes,
	key: func(dst []byte, v *vector.Vector, i int) []byte { return append(dst, v.Bytes(i)...) },
}

// parseUUID allows braces, and a hyphen after any group of four digits.
func parseUUID(_ *Style, text []byte, v *vector.Vector, i int) error {
	s, ok := view(text), true
	if at(s, 0) == '{' {
		s, ok = strings.CutSuffix(s[1:], "}")
	}
	var id [uuidSize]byte
	for k := range id {
		if k > 0 && k%2 == 0 && at(s, 0) == '-' {
			s = s[1:]
		}
		high, low := chars.DigitValue(at(s, 0)), chars.DigitValue(at(s, 1))
		if high >= 16 || low >= 16 {
			return syntaxError(sqltype.UUID, text)
		}
		id[k], s = byte(high<<4|low), s[2:]
	}
	if !ok || s != "" {
		return syntaxError(sqltype.UUID, text)
	}
	v.SetBytes(i, id[:])
	return nil
}

func receiveUUID(s *Style, b []byte, v *vector.Vector, i int) error {
	if err := checkLength(b, uuidSize); err != nil {
		return err
	}
	return parseText(s, b, v, i)
}

func printUUID(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	id := v.Bytes(i)
	for _, n := range [...]int{4, 2, 2, 2} {
		dst, id = append(hex.AppendEncode(dst, id[:n]), '-'), id[n:]
	}
	return hex.AppendEncode(dst, id)
}
