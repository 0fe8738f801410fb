package colenc

import (
	"encoding/binary"
	"slices"

	"github.com/barge/barge/vector"
)

// Text is a list of byte strings, each distinct one kept once if that pays:
//
//	uvarint  size of the dictionary, or 0
//	ints     the position of each value in the dictionary, if there is one
//	ints     the length of each string, plus 2^31 if it is packed
//	ints     if there are over 64 strings: where each run of 64 ends, and the last
//	u8       0 if the bytes follow as they are, 1 if they are coded
//	bytes    the strings, joined; symbols.go draws the coded form

const (
	plainBytes = iota
	codedBytes
)

// Finding one string adds up the lengths before it in its run.
const (
	runStrings = 64
	maxRuns    = vector.MaxRows / runStrings
)

func runsOf(strings int) int { return (strings + runStrings - 1) / runStrings }

// restBlocks is how many blocks go by before a failed attempt is repeated.
const restBlocks = 7

type textEncoder struct {
	dict   textDictionary
	ends   [maxRuns]int64
	joined []byte
	coder  symbolCoder
}

func spanBytes(data []byte, w int64) []byte {
	start := uint64(w) >> 32
	return data[start : start+uint64(w)&(packedBit-1)]
}

// appendText adds the strings that spans locate in data.
func (e *Encoder) appendText(dst, data []byte, spans []int64, constant bool, m *Model) []byte {
	if e.text == nil {
		e.text = new(textEncoder)
	}
	numbers := e.derived[:len(spans)]
	if dict := e.text.dict.build(numbers, data, spans, constant, m); dict != nil {
		dst = e.ints.append(binary.AppendUvarint(dst, uint64(len(dict))), numbers)
		spans, numbers = dict, numbers[:len(dict)]
	} else {
		dst = append(dst, 0)
	}
	size, ends := 0, e.text.ends[:runsOf(len(spans))]
	for run := range ends {
		for i := run * runStrings; i < min(len(spans), (run+1)*runStrings); i++ {
			numbers[i] = int64(uint32(spans[i]))
			size += vector.SpanLen(spans[i])
		}
		ends[run] = int64(size)
	}
	if dst = e.ints.append(dst, numbers); len(ends) > 1 {
		dst = e.ints.append(dst, ends)
	}
	if size < minCodedBytes || size > maxCodedBytes {
		return join(append(dst, plainBytes), data, spans, size)
	}
	e.text.joined = join(e.text.joined[:0], data, spans, size)
	if coded, ok := e.text.coder.compress(append(dst, codedBytes), e.text.joined, m); ok {
		return coded
	}
	return append(append(dst, plainBytes), e.text.joined...)
}

// join appends strings of a known total size, and leaves slack behind them.
func join(dst, data []byte, spans []int64, size int) []byte {
	const short = 32
	at := len(dst)
	dst = slices.Grow(dst, size+short)[:at+size+short]
	for _, w := range spans {
		start, n := int(uint64(w)>>32), vector.SpanLen(w)
		if n <= short && start+short <= len(data) {
			// A move of fixed size needs no call and no branch on the length.
			piece := [short]byte(data[start:])
			*(*[short]byte)(dst[at:]) = piece
		} else {
			copy(dst[at:], data[start:start+n])
		}
		at += n
	}
	return dst[:at]
}

// spans reads the lengths of strings, makes them spans of their joined bytes,
// and returns the size of those.
func (r *reader) spans(dst []int64, packed bool) int {
	r.decodeInts(dst)
	var size, all int64
	for i, length := range dst {
		dst[i] = size<<32 | length
		size += length & (packedBit - 1)
		all |= length
	}
	if uint64(all)>>(31+bit(packed)) != 0 || size > maxSize {
		r.bad = true
		return 0
	}
	if n := runsOf(len(dst)); n > 1 {
		var ends [maxRuns]int64
		r.decodeInts(ends[:n])
		for run, end := range ends[:n-1] {
			r.bad = r.bad || end != dst[(run+1)*runStrings]>>32
		}
		r.bad = r.bad || ends[n-1] != size
	}
	return int(size)
}

// spanAt is like spans, but finds only the ith of n.
func (r *reader) spanAt(n, i int, packed bool) (span int64, size int) {
	var lengths stream
	r.ints(&lengths, n)
	sum := func(from, to int) (sum int64) {
		for j := from; j < to; j++ {
			sum += r.numberAt(&lengths, j) & (packedBit - 1)
		}
		return sum
	}
	length, start := r.numberAt(&lengths, i), sum(i-i%runStrings, i)
	var total int64
	if runs := runsOf(n); runs == 1 {
		total = start + sum(i, n)
	} else {
		var ends stream
		r.ints(&ends, runs)
		if total = r.numberAt(&ends, runs-1); i >= runStrings {
			start += r.numberAt(&ends, i/runStrings-1)
		}
	}
	if uint64(length)>>(31+bit(packed)) != 0 || uint64(total) > maxSize || start < 0 || start > total-length&(packedBit-1) {
		r.bad = true
		return 0, 0
	}
	return start<<32 | length, int(total)
}

// decodeText sets dst to spans, and v's arena to what they point into.
func (r *reader) decodeText(v *vector.Vector, dst []int64, packed bool) {
	var size int
	if distinct := r.count(len(dst)); distinct == 0 {
		size = r.spans(dst, packed)
	} else {
		var dict words
		r.decodeInts(dst)
		size = r.spans(dict[:distinct], packed)
		r.lookUp(dst, dict[:distinct])
	}
	switch r.byte() {
	case plainBytes:
		v.Borrow(r.take(size))
	case codedBytes:
		v.Data = r.expand(v.Data, size, 0, size)
	default:
		r.bad = true
	}
}

// textAt appends the ith of n strings to v's arena, and returns its span.
func (r *reader) textAt(v *vector.Vector, n, i int, packed bool) int64 {
	if distinct := r.count(n); distinct != 0 {
		code := r.intAt(n, i)
		if uint64(code) >= uint64(distinct) {
			r.bad = true
			return 0
		}
		n, i = distinct, int(code)
	}
	span, size := r.spanAt(n, i, packed)
	form := r.byte()
	if r.bad {
		return 0
	}
	at, from := len(v.Data), int(span>>32)
	switch form {
	case plainBytes:
		if joined := r.take(size); !r.bad {
			v.Data = append(v.Data, spanBytes(joined, span)...)
		}
	case codedBytes:
		v.Data = r.expand(v.Data, size, from, from+vector.SpanLen(span))
	default:
		r.bad = true
	}
	return int64(at)<<32 | int64(uint32(span))
}
