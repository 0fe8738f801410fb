package datum

import (
	"encoding/binary"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/vector"
)

// A tid is a row id of 64 bits, where clients expect a block number of 32 and an
// offset of 16. Methods use the top bit and the low ones, so outside the database
// the top bit moves down to bit 47, and those that it passes move up by one.
const (
	tidLow    = 1<<47 - 1
	tidSize   = 6
	offsetLen = 16
)

func packTid(word int64) uint64 {
	id := uint64(word)
	return id&tidLow | id>>63<<47 | id&^tidLow<<1
}

func unpackTid(x uint64) int64 { return int64(x&tidLow | x>>47<<63 | x>>48<<47) }

func parseTid(_ *Style, text []byte, v *vector.Vector, i int) error {
	pair, opened := strings.CutPrefix(trimSpace(view(text)), "(")
	pair, closed := strings.CutSuffix(pair, ")")
	first, second, _ := strings.Cut(pair, ",")
	block, blockErr := strconv.ParseUint(trimSpace(first), 10, 64-offsetLen)
	offset, offsetErr := strconv.ParseUint(trimSpace(second), 10, offsetLen)
	if !opened || !closed || blockErr != nil || offsetErr != nil {
		return syntaxError(systype.Tid, text)
	}
	v.Words[i] = unpackTid(block<<offsetLen | offset)
	return nil
}

func printTid(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	x := packTid(v.Words[i])
	dst = strconv.AppendUint(append(dst, '('), x>>offsetLen, 10)
	return append(strconv.AppendUint(append(dst, ','), uint64(uint16(x)), 10), ')')
}

func receiveTid(_ *Style, b []byte, v *vector.Vector, i int) error {
	if err := checkLength(b, tidSize); err != nil && len(b) != 8 {
		return err
	}
	v.Words[i] = unpackTid(bigEndian(b))
	return nil
}

// sendTid sends all eight bytes of an id that needs them, rather than another
// row's id.
func sendTid(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	x := packTid(v.Words[i])
	if x>>(8*tidSize) != 0 {
		return binary.BigEndian.AppendUint64(dst, x)
	}
	return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint32(dst, uint32(x>>offsetLen)), uint16(x))
}

func parseXid(s *Style, text []byte, v *vector.Vector, i int) error {
	if parseOid(s, text, v, i) != nil {
		return syntaxError(systype.Xid, text)
	}
	return nil
}

// A "char" is one byte, and the zero byte is held as none.
func setChar(v *vector.Vector, i int, c byte) {
	start := len(v.Data)
	if c != 0 {
		v.Data = append(v.Data, c)
	}
	v.SetTail(i, start)
}

func parseChar(_ *Style, text []byte, v *vector.Vector, i int) error {
	c := at(view(text), 0)
	if c == '\\' && len(text) == 4 {
		if octal, err := strconv.ParseUint(view(text[1:]), 8, 16); err == nil {
			c = byte(octal)
		}
	}
	setChar(v, i, c)
	return nil
}

func receiveChar(_ *Style, b []byte, v *vector.Vector, i int) error {
	setChar(v, i, at(view(b), 0))
	return checkLength(b, 1)
}

func printChar(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	if c := at(view(v.Bytes(i)), 0); c >= utf8.RuneSelf {
		return strconv.AppendUint(append(dst, '\\'), uint64(c), 8)
	}
	return append(dst, v.Bytes(i)...)
}

func sendChar(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	return append(dst, at(view(v.Bytes(i)), 0))
}
