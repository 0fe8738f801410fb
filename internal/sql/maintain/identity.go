package maintain

import (
	"crypto/sha256"
	"encoding/binary"
	"math"

	"github.com/zeebo/xxh3"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// SQL's equality does not serve to find rows again: NULL equals nothing, json has no
// equality, and 1.0 equals 1.00.

// hashOf is the same for values that fall into one group. It is stored. That of one integer
// is the integer, so that scans can skip blocks by it.
func hashOf(values ...ir.Expr) ir.Expr {
	if len(values) == 0 {
		return number(0)
	}
	return apply(hashFunc, values...)
}

// imageOf is the same only for values that nothing can tell apart.
func imageOf(values ...ir.Expr) ir.Expr {
	if len(values) == 0 {
		return number(0)
	}
	return apply(imageFunc, values...)
}

// hasSpellings reports whether equal values of a type can look different.
func hasSpellings(t sqltype.Type) bool {
	fixed := t.Mod != sqltype.NoMod && (t.Is(sqltype.Numeric) || t.Is(sqltype.Bpchar))
	return t.Kind != sqltype.Int && !t.Bytewise && !fixed
}

var (
	hashFunc  = &ir.Func{Name: "group_hash", Args: []sqltype.Type{systype.Any}, Variadic: true, Result: sqltype.Int8, TakesNulls: true, Kernel: hashRows}
	imageFunc = &ir.Func{Name: "row_image", Args: []sqltype.Type{systype.Any}, Variadic: true, Result: sqltype.Bytea, TakesNulls: true, Kernel: imageRows}
)

func hashRows(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	clear(out.Words)
	var key []byte
	for _, v := range args {
		appendKey := datum.KeyAppender(v.Type)
		for i, hash := range out.Words {
			word := v.Words[i]
			if v.Type.Kind != sqltype.Int && !v.IsNull(i) {
				key = appendKey(key[:0], v, i)
				word = int64(xxh3.Hash(key))
			}
			out.Words[i] = scramble(hash) + word
		}
	}
	return nil
}

// scramble leaves zero as it is.
func scramble(x int64) int64 {
	const odd = 0x9e3779b97f4a7c15
	y := uint64(x) * odd
	return int64(y ^ y>>29)
}

// maxVerbatim is the size above which a digest stands for a value.
const maxVerbatim = 256

func imageRows(_ *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	for i := range out.Words {
		start := len(out.Data)
		for _, v := range args {
			out.Data = appendImage(out.Data, v, i)
		}
		if out.SetTail(i, start); len(out.Data) > mem.MaxArena && i > 0 {
			return mem.ErrBatchTooLarge
		}
	}
	return nil
}

func appendImage(dst []byte, v *vector.Vector, i int) []byte {
	if v.IsNull(i) {
		return append(dst, 0)
	}
	switch dst = append(dst, 1); v.Type.Kind {
	case sqltype.Int:
		return binary.AppendVarint(dst, v.Words[i])
	case sqltype.Float:
		x := v.Floats()[i]
		if math.IsNaN(x) {
			x = math.NaN()
		}
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(x))
	case sqltype.Decimal:
		// The same number may be held in a word or as bytes.
		dst = binary.AppendUvarint(dst, uint64(datum.NumericAt(v, i).Scale()))
		return datum.KeyAppender(v.Type)(dst, v, i)
	default:
		b := v.Bytes(i)
		if dst = binary.AppendUvarint(dst, uint64(len(b))); len(b) <= maxVerbatim {
			return append(dst, b...)
		}
		digest := sha256.Sum256(b)
		return append(dst, digest[:]...)
	}
}
