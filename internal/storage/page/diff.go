package page

import (
	"bytes"
	"encoding/binary"

	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

const (
	wordSize = 8
	// stride is how many equal bytes one vectorised comparison skips.
	stride = 256
)

var zeroPage tableam.Page

func sameWord(a, b *tableam.Page, at int) bool {
	return binary.LittleEndian.Uint64(a[at:]) == binary.LittleEndian.Uint64(b[at:])
}

// nextDifference returns the offset of the first word at or after at in which
// two pages differ, or pageSize.
func nextDifference(a, b *tableam.Page, at int) int {
	for at < pageSize {
		end := at&^(stride-1) + stride
		if !bytes.Equal(a[at:end], b[at:end]) {
			for sameWord(a, b, at) {
				at += wordSize
			}
			return at
		}
		at = end
	}
	return pageSize
}

// appendRuns appends the words of p that differ from base, from an offset on:
//
//	{ length in words | offset in words | bytes } ... | 0
func appendRuns(dst []byte, base, p *tableam.Page, at int) []byte {
	for at = nextDifference(base, p, at); at < pageSize; at = nextDifference(base, p, at) {
		start := at
		for at < pageSize && !sameWord(base, p, at) {
			at += wordSize
		}
		dst = wal.AppendUints(dst, uint64(at-start)/wordSize, uint64(start)/wordSize)
		dst = append(dst, p[start:at]...)
	}
	return append(dst, 0)
}

func applyRuns(p *tableam.Page, d *wal.Decoder) {
	const words = pageSize / wordSize
	for n := d.Uint(); n > 0; n = d.Uint() {
		at := d.Uint()
		if at > words || n > words-at {
			d.Fail()
			return
		}
		copy(p[at*wordSize:], d.Bytes(n*wordSize))
	}
}
