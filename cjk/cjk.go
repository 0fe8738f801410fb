// Package cjk adds the encodings of Chinese, Japanese and Korean to COPY's ENCODING option
// and to the convert functions: SJIS, EUC_JP, EUC_KR, UHC, EUC_CN, GBK, GB18030 and BIG5.
// Their tables are large, so a program that embeds Barge has them only if it asks:
//
//	import _ "github.com/barge/barge/cjk"
//
// The tables are those of golang.org/x/text, which follow the web's standard, amended to
// agree with PostgreSQL's. Each is built when it is first used.
package cjk

import (
	"sync"

	"github.com/barge/barge/internal/format"
)

func init() {
	for name, set := range map[string]charset{
		"SJIS":    {measureSJIS, sync.OnceValue(sjis)},
		"EUC_JP":  {measureEUCJP, sync.OnceValue(eucJP)},
		"EUC_KR":  {measureEUC, sync.OnceValue(eucKR)},
		"UHC":     {measurePair, sync.OnceValue(uhc)},
		"EUC_CN":  {measureEUCCN, sync.OnceValue(eucCN)},
		"GBK":     {measurePair, sync.OnceValue(gbk)},
		"GB18030": {measureGB18030, sync.OnceValue(gb18030)},
		"BIG5":    {measurePair, sync.OnceValue(big5)},
	} {
		format.RegisterCharset(name, set)
	}
}

type charset struct {
	// measure returns the size of the character that starts with some bytes, the first in
	// the highest place, and whether they have the form of one. Missing bytes are zero.
	measure func(b [4]byte) (size int, ok bool)
	table   func() *table
}

func (s charset) Decode(text []byte) (rune, int) {
	var b [4]byte
	copy(b[:], text)
	size, ok := s.measure(b)
	if !ok {
		return format.Malformed, size
	}
	var c code
	for _, x := range b[:size] {
		c = c<<8 | code(x)
	}
	if r := s.table().char(c); r != 0 {
		return r, size
	}
	return format.Unassigned, size
}

func (s charset) Append(dst []byte, r rune) ([]byte, bool) {
	c := s.table().code(r)
	return c.append(dst), c != 0
}

func within(c, low, high byte) bool { return low <= c && c <= high }
func isEUC(c byte) bool             { return within(c, 0xa1, 0xfe) }

// measurePair takes nearly any two bytes, as PostgreSQL does.
func measurePair(b [4]byte) (int, bool) { return 2, b[1] != 0 && (b[0] != 0x8d || b[1] != ' ') }

func measureEUC(b [4]byte) (int, bool) {
	if b[0] == 0x8f {
		return 3, false
	}
	return 2, isEUC(b[0]) && isEUC(b[1])
}

func measureEUCCN(b [4]byte) (int, bool) {
	if b[0] == 0x8e {
		return 3, false
	}
	return measureEUC(b)
}

func measureEUCJP(b [4]byte) (int, bool) {
	switch b[0] {
	case 0x8e:
		return 2, within(b[1], 0xa1, 0xdf)
	case 0x8f:
		return 3, isEUC(b[1]) && isEUC(b[2])
	}
	return measureEUC(b)
}

func measureSJIS(b [4]byte) (int, bool) {
	if within(b[0], 0xa1, 0xdf) {
		return 1, true
	}
	return 2, (within(b[0], 0x81, 0x9f) || within(b[0], 0xe0, 0xfc)) && within(b[1], 0x40, 0xfc) && b[1] != 0x7f
}

func measureGB18030(b [4]byte) (int, bool) {
	if within(b[1], '0', '9') {
		return 4, within(b[0], 0x81, 0xfe) && within(b[2], 0x81, 0xfe) && within(b[3], '0', '9')
	}
	return 2, within(b[0], 0x81, 0xfe) && within(b[1], 0x40, 0xfe) && b[1] != 0x7f
}
