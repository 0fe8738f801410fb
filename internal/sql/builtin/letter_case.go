package builtin

import (
	"encoding/binary"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

// Under the C collation only ASCII letters have a case.

const (
	lowBits  = 0x0101010101010101
	highBits = 0x8080808080808080
)

// flipCase changes the case of the 26 letters from first on, eight bytes at a
// time: 'A' makes lower case, and 'a' upper case.
func flipCase(s []byte, first byte) {
	atLeast, beyond := lowBits*uint64(0x80-first), lowBits*uint64(0x80-first-26)
	for ; len(s) >= 8; s = s[8:] {
		w := binary.LittleEndian.Uint64(s)
		ascii := w &^ highBits
		letters := (ascii + atLeast) &^ (ascii + beyond) &^ w & highBits
		binary.LittleEndian.PutUint64(s, w^letters>>2)
	}
	for i, c := range s {
		if c-first < 26 {
			s[i] = c ^ 0x20
		}
	}
}

// changeCase converts the arena as a whole when that is less work than
// converting the rows, as it is for a dictionary.
func changeCase(first byte) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		v := args[0]
		length := totalLength(v)
		if err := reserve(c, out, min(length, int64(len(v.Data)))); err != nil {
			return err
		}
		if int64(len(v.Data)) <= length {
			copy(out.Words, v.Words)
			out.Data = append(out.Data, v.Data...)
		} else {
			for i := range out.Words {
				out.SetBytes(i, v.Bytes(i))
			}
		}
		flipCase(out.Data, first)
		return nil
	}
}

func initcap(r *row, dst []byte) ([]byte, error) {
	inWord := false
	for _, c := range r.bytes(0) {
		if inWord && chars.IsUpper(c) || !inWord && chars.IsLower(c) {
			c ^= 0x20
		}
		dst, inWord = append(dst, c), chars.IsAlpha(c) || chars.IsDigit(c)
	}
	return dst, nil
}
