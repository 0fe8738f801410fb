package datum

import (
	"cmp"

	"github.com/barge/barge/vector"
)

// A citext orders as its lower case does. Only ASCII letters have one here, so that
// no collation changes which values are equal.
var citextCodec = codec{
	parse: parseText, receive: receiveText, print: printBytes, send: printBytes,
	compare: func(a *vector.Vector, i int, b *vector.Vector, j int) int {
		x, y := a.Bytes(i), b.Bytes(j)
		for k := range min(len(x), len(y)) {
			if c := cmp.Compare(lowerByte(x[k]), lowerByte(y[k])); c != 0 {
				return c
			}
		}
		return cmp.Compare(len(x), len(y))
	},
	key: func(dst []byte, v *vector.Vector, i int) []byte {
		for _, c := range v.Bytes(i) {
			dst = append(dst, lowerByte(c))
		}
		return append(dst, 0)
	},
}

func lowerByte(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}
