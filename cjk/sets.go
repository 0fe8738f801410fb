package cjk

import (
	"unicode/utf8"

	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

// sjis is Windows code page 932.
func sjis() *table {
	t := new(table)
	// Some characters have several codes. Those of JIS are preferred, then IBM's, then NEC's.
	t.takeRanges(japanese.ShiftJIS, 0xa1, 0xdf, 0x8140, 0x84fc, 0x8840, 0xeafc, 0xfa40, 0xfcfc, 0x8740, 0x87fc, 0xed40, 0xeefc)
	// JIS maps these to other characters than Windows does, which are only written.
	for r, c := range map[rune]code{'¢': 0x8191, '£': 0x8192, '¥': '\\', '¬': 0x81ca, '‖': 0x8161, '‾': '~', '−': 0x817c, '〜': 0x8160} {
		t.codes[r] = c
	}
	return t
}

// eucJP is eucJP-ms without the area for users' characters.
func eucJP() *table {
	t := new(table)
	t.set(0x8fa2c3, '￤')
	t.codes['¦'] = 0x8fa2c3
	t.takeRanges(japanese.EUCJP, 0x8ea1, 0x8edf, 0xa1a1, 0xf4fe, 0x8fa1a1, 0x8fa2b6, 0x8fa2b8, 0x8fedfe)
	// IBM's extensions follow JIS X 0212: some symbols, and the kanji that it lacks.
	t.setRuns(run{0x8ff3f3, 0x8ff3fc, 'ⅰ'}, run{0x8ff3fd, 0x8ff3fe, 'Ⅰ'}, run{0x8ff4a1, 0x8ff4a8, 'Ⅲ'})
	next := code(0x8ff4a9)
	for _, r := range "＇＂㈱№℡" {
		t.set(next, r)
		next++
	}
	for _, r := range decoded(japanese.ShiftJIS, 0xfa5c, 0xfc4b) {
		if t.codes[r] == 0 {
			t.set(next, r)
			next++
		}
	}
	return t
}

// eucKR has the sign that KS X 1001 gained in 2002.
func eucKR() *table {
	t := new(table)
	t.set(0xa2e8, '㉾')
	for row := code(0xa100); row <= 0xfe00; row += 0x100 {
		t.take(korean.EUCKR, row|0xa1, row|0xfe)
	}
	return t
}

func uhc() *table {
	t := eucKR()
	t.take(korean.EUCKR, 0x8141, 0xc6a0)
	t.setPrivate(block(0xc9a1, 0xc9fe), block(0xfea1, 0xfefe))
	return t
}

// eucCN is GB 2312, which GBK extends.
func eucCN() *table {
	t := new(table)
	t.set(0xa1a4, '・')
	t.set(0xa1aa, '―')
	t.takeRanges(simplifiedchinese.GBK, 0xa1a1, 0xa1fe, 0xa2b1, 0xa2e2, 0xa2e5, 0xa2fe, 0xa3a1, 0xa3fe, 0xa4a1, 0xa4fe,
		0xa5a1, 0xa5fe, 0xa6a1, 0xa6d8, 0xa7a1, 0xa7fe, 0xa8a1, 0xa8ba, 0xa8c5, 0xa8fe, 0xa9a1, 0xa9fe)
	for row := code(0xb000); row <= 0xf700; row += 0x100 {
		t.take(simplifiedchinese.GBK, row|0xa1, row|0xfe)
	}
	return t
}

// gbk is Windows code page 936. The gaps are what GB18030 has added.
func gbk() *table {
	t := new(table)
	t.takeRanges(simplifiedchinese.GBK, 0x8140, 0xa2e2, 0xa2e4, 0xa39f, 0xa3a1, 0xa8be, 0xa8c0, 0xa988, 0xa996, 0xfe4f)
	t.codes['€'] = 0x80
	return t
}

// gb18030 is the edition of 2000, in which every character has a code.
func gb18030() *table {
	t := &table{astral: true}
	t.setPrivate(block(0xaaa1, 0xaffe), block(0xf8a1, 0xfefe), block(0xa140, 0xa7a0))
	t.take(simplifiedchinese.GB18030, 0x8140, 0xfefe)
	t.set(0x8431a437, utf8.RuneError)
	for n := 0; n < basicQuads; n += 10 {
		t.take(simplifiedchinese.GB18030, quad(n), quad(n+9))
	}
	// The codes of two bytes that are left have the private characters that are left.
	r := rune(0xe000)
	for c := range block(0x8140, 0xfefe) {
		if t.char(c) == 0 {
			for t.codes[r] != 0 {
				r++
			}
			t.set(c, r)
		}
	}
	return t
}

// big5 is the table that Unicode once published, with ETEN's seven hanzi. The gaps before
// 0xa3bf are codes for which it has only the replacement character.
func big5() *table {
	t := new(table)
	for c, r := range map[code]rune{
		0xa145: '•', 0xa14e: '､', 0xa1c2: '‾', 0xa1e3: '∼', 0xa1f2: '♁', 0xa1f3: '☉', 0xa241: '／', 0xa242: '＼',
		0xa244: '¥', 0xa246: '¢', 0xa247: '£', 0xc6a1: 'ヾ', 0xc6a2: 'ゝ', 0xc6a3: 'ゞ', 0xc6a4: '々', 0xc7b3: 'Ё', 0xc7ce: 'ё',
	} {
		t.set(c, r)
	}
	t.setRuns(run{0xc6a5, 0xc6f7, 'ぁ'}, run{0xc6f8, 0xc6fe, 'ァ'}, run{0xc740, 0xc77e, 'エ'}, run{0xc7a1, 0xc7b0, 'ョ'},
		run{0xc7b1, 0xc7b2, 'Д'}, run{0xc7b4, 0xc7ba, 'Ж'}, run{0xc7bb, 0xc7cd, 'У'}, run{0xc7cf, 0xc7e8, 'ж'},
		run{0xc7e9, 0xc7f2, '①'}, run{0xc7f3, 0xc7fc, '⑴'})
	t.takeRanges(traditionalchinese.Big5, 0xa140, 0xa159, 0xa15b, 0xa1c2, 0xa1c4, 0xa1c4, 0xa1c6, 0xa1fd, 0xa241, 0xa2cb,
		0xa2cd, 0xa2cd, 0xa2cf, 0xa3bf, 0xa440, 0xc67e, 0xc940, 0xf9dc)
	return t
}
