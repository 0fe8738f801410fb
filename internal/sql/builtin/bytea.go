package builtin

import (
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"math/bits"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

func addBinary(t *table) {
	one := of(tBytea)
	md5Hex := texts(func(r *row, dst []byte) ([]byte, error) {
		sum := md5.Sum(r.bytes(0))
		return hex.AppendEncode(dst, sum[:]), nil
	})
	t.fn("md5", of(tText), tText, md5Hex)
	t.fn("md5", one, tText, md5Hex)
	t.fn("sha224", one, tBytea, digest(sha256.New224))
	t.fn("sha256", one, tBytea, digest(sha256.New))
	t.fn("sha384", one, tBytea, digest(sha512.New384))
	t.fn("sha512", one, tBytea, digest(sha512.New))
	t.fn("crc32", one, tInt8, checksum(crc32.IEEE))
	t.fn("crc32c", one, tInt8, checksum(crc32.Castagnoli))

	t.fn("encode", of(tBytea, tText), tText, texts(encode))
	t.fn("decode", of(tText, tText), tBytea, texts(decode))
	addUnicode(t)

	t.fn("get_byte", of(tBytea, tInt4), tInt4, getBits(8), takesPacked)
	t.fn("get_bit", of(tBytea, tInt8), tInt4, getBits(1), takesPacked)
	t.fn("set_byte", of(tBytea, tInt4, tInt4), tBytea, setBits(8))
	t.fn("set_bit", of(tBytea, tInt8, tInt4), tBytea, setBits(1))
	t.fn("bit_count", one, tInt8, ints(func(r *row) (n int64, _ error) {
		for _, c := range r.bytes(0) {
			n += int64(bits.OnesCount8(c))
		}
		return n, nil
	}))
}

func digest(newHash func() hash.Hash) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		h := newHash()
		return texts(func(r *row, dst []byte) ([]byte, error) {
			h.Reset()
			h.Write(r.bytes(0))
			return h.Sum(dst), nil
		})(c, args, out)
	}
}

func checksum(polynomial uint32) ir.Kernel {
	return ints(func(r *row) (int64, error) {
		return int64(crc32.Checksum(r.bytes(0), crc32.MakeTable(polynomial))), nil
	})
}

// bitField locates field number r.int(1) of the first argument, when that is
// read as fields of 1 or 8 bits.
func bitField(r *row, width int64) (offset, shift int64, err error) {
	size, err := r.size()
	n, count := r.int(1), size*8/width
	if err == nil && (n < 0 || n >= count) {
		err = pgerr.New(pgerr.ArraySubscriptError, "index %d out of valid range, 0..%d", n, count-1)
	}
	return n * width / 8, n * width % 8, err
}

func getBits(width int64) ir.Kernel {
	return ints(func(r *row) (int64, error) {
		offset, shift, err := bitField(r, width)
		if err != nil {
			return 0, err
		}
		b, err := r.window(offset, 1)
		if err != nil {
			return 0, err
		}
		return int64(b[0]) >> shift & (1<<width - 1), nil
	})
}

func setBits(width int64) ir.Kernel {
	return texts(func(r *row, dst []byte) ([]byte, error) {
		offset, shift, err := bitField(r, width)
		switch {
		case err != nil:
			return nil, err
		case width == 1 && r.int(2)&^1 != 0:
			return nil, invalidParameter("new bit must be 0 or 1")
		}
		at, mask := len(dst)+int(offset), byte(int64(1)<<width-1)<<shift
		dst = append(dst, r.bytes(0)...)
		dst[at] = dst[at]&^mask | byte(r.int(2)<<shift)
		return dst, nil
	})
}

// codec is a textual form of bytes.
type codec struct {
	name   string
	encode func(dst, src []byte) []byte
	decode func(dst, src []byte) ([]byte, error)
}

var codecs = [...]codec{
	{"hex", hex.AppendEncode, decodeHex},
	{"base64", encodeBase64, decodeBase64},
	{"escape", encodeEscape, decodeEscape},
}

func findCodec(r *row) (*codec, error) {
	r.scratch = append(r.scratch[:0], r.bytes(1)...)
	flipCase(r.scratch, 'A')
	for i := range codecs {
		if codecs[i].name == string(r.scratch) {
			return &codecs[i], nil
		}
	}
	return nil, invalidParameter(`unrecognized encoding: "%s"`, r.bytes(1))
}

func encode(r *row, dst []byte) ([]byte, error) {
	c, err := findCodec(r)
	if err != nil {
		return nil, err
	}
	return c.encode(dst, r.bytes(0)), nil
}

func decode(r *row, dst []byte) ([]byte, error) {
	c, err := findCodec(r)
	if err != nil {
		return nil, err
	}
	return c.decode(dst, r.bytes(0))
}

// isGap reports whether a decoder skips c.
func isGap(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

func decodeHex(dst, src []byte) ([]byte, error) {
	var value byte
	half := false
	for i, c := range src {
		if isGap(c) && !half {
			continue
		}
		digit := byte(chars.DigitValue(c))
		if digit >= 16 {
			return nil, invalidParameter(`invalid hexadecimal digit: "%s"`, src[i:i+chars.Skip(src[i:], 1)])
		}
		if value, half = value<<4|digit, !half; !half {
			dst = append(dst, value)
		}
	}
	if half {
		return nil, invalidParameter("invalid hexadecimal data: odd number of digits")
	}
	return dst, nil
}

// encodeBase64 ends each full line of 76 characters.
func encodeBase64(dst, src []byte) []byte {
	const line = 57
	for ; len(src) >= line; src = src[line:] {
		dst = append(base64.StdEncoding.AppendEncode(dst, src[:line]), '\n')
	}
	return base64.StdEncoding.AppendEncode(dst, src)
}

func decodeBase64(dst, src []byte) ([]byte, error) {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
	group, filled, keep := 0, 0, 3
	for i, c := range src {
		digit := strings.IndexByte(alphabet, c)
		switch {
		case isGap(c):
			continue
		case c == '=' && keep == 3 && filled < 2:
			return nil, invalidParameter(`unexpected "=" while decoding base64 sequence`)
		case c == '=' && keep == 3:
			keep = filled - 1
		case c != '=' && digit < 0:
			return nil, invalidParameter(`invalid symbol "%s" found while decoding base64 sequence`, src[i:i+chars.Skip(src[i:], 1)])
		}
		if group, filled = group<<6|max(digit, 0), filled+1; filled == 4 {
			dst = append(dst, []byte{byte(group >> 16), byte(group >> 8), byte(group)}[:keep]...)
			group, filled = 0, 0
		}
	}
	if filled != 0 {
		return nil, invalidParameter("invalid base64 end sequence").
			WithHint("Input data is missing padding, is truncated, or is otherwise corrupted.")
	}
	return dst, nil
}

func encodeEscape(dst, src []byte) []byte {
	for _, c := range src {
		switch {
		case c == 0 || c >= 0x80:
			dst = append(dst, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		case c == '\\':
			dst = append(dst, c, c)
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

func decodeEscape(dst, src []byte) ([]byte, error) {
	for len(src) > 0 {
		switch {
		case src[0] != '\\':
			dst, src = append(dst, src[0]), src[1:]
		case len(src) >= 2 && src[1] == '\\':
			dst, src = append(dst, '\\'), src[2:]
		case len(src) >= 4 && src[1]-'0' < 4 && src[2]-'0' < 8 && src[3]-'0' < 8:
			dst, src = append(dst, src[1]<<6|src[2]&7<<3|src[3]&7), src[4:]
		default:
			return nil, pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
	}
	return dst, nil
}
