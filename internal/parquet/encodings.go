package parquet

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/bitpack"
	"github.com/parquet-go/parquet-go/encoding/alp"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
)

var errValues = damaged("The values of a page cannot be decoded.")

// runs decodes the mixture of repeated and bit-packed numbers that holds levels, booleans
// and positions in a dictionary. It takes no more memory for a long run than a short one.
type runs struct {
	// src is followed by padding.
	src   []byte
	width int
	// The current run has repeats more of value, or else ready and then packed more.
	repeats, packed int
	value           int32
	ready           []int32
	unpacked        [256]int32
}

func (r *runs) start(src []byte, width int) {
	r.src, r.width, r.repeats, r.packed, r.ready = src, width, 0, 0, nil
}

func (r *runs) nextRun() bool {
	header, n := binary.Uvarint(r.src)
	if n <= 0 || header > math.MaxUint32 {
		return false
	}
	count, size := int64(header>>1), (r.width+7)/8
	switch r.src = r.src[n:]; {
	case header&1 == 1 && r.width == 0:
		r.repeats, r.value = int(min(8*count, math.MaxInt32)), 0
	case header&1 == 1:
		// Some writers do not fill the last group of eight.
		r.packed = int(min(8*count, 8*int64(len(r.src))/int64(r.width)))
	case size > len(r.src):
		return false
	default:
		var value [4]byte
		copy(value[:], r.src[:size])
		r.repeats, r.value, r.src = int(count), int32(binary.LittleEndian.Uint32(value[:])), r.src[size:]
	}
	return true
}

// read fills dst, unless the numbers run out.
func (r *runs) read(dst []int32) bool {
	for len(dst) > 0 {
		switch {
		case len(r.ready) > 0:
			n := copy(dst, r.ready)
			dst, r.ready = dst[n:], r.ready[n:]
		case r.repeats > 0:
			n := min(r.repeats, len(dst))
			fill(dst[:n], r.value)
			dst, r.repeats = dst[n:], r.repeats-n
		case r.packed > 0:
			r.ready = r.unpacked[:min(r.packed, len(r.unpacked))]
			size := (len(r.ready)*r.width + 7) / 8
			bitpack.Unpack(r.ready, r.src[:size+padding], uint(r.width))
			r.src, r.packed = r.src[size:], r.packed-len(r.ready)
		case !r.nextRun():
			return false
		}
	}
	return true
}

// skipRepeats passes over the next n numbers if they are one run of value.
func (r *runs) skipRepeats(n int, value int32) bool {
	if r.repeats == 0 && r.packed == 0 && len(r.ready) == 0 && !r.nextRun() || r.repeats < n || r.value != value {
		return false
	}
	r.repeats -= n
	return true
}

func fill[T any](dst []T, value T) {
	for i := range dst {
		dst[i] = value
	}
}

// A rewriter turns the values of a page into the PLAIN encoding from the rarer ones.
type rewriter struct {
	budget          *budget
	plain           []byte
	first, second   []int64
	counted, listed int
}

// rewrite returns at most limit values, each of the given size, or with its length before
// it if that is zero.
func (w *rewriter) rewrite(encoding pq.Encoding, t pq.Type, size int, src []byte, limit int) (_ []byte, err error) {
	switch w.plain = w.plain[:0]; {
	case len(src) == 0:
	case encoding == pq.ByteStreamSplit && size > 0:
		err = w.joinStreams(src, size)
	case encoding == pq.DeltaBinaryPacked && (t == pq.Int32 || t == pq.Int64):
		_, err = w.deltas(&w.first, src, limit)
		for _, x := range w.first {
			w.plain = binary.LittleEndian.AppendUint64(w.plain, uint64(x))[:len(w.plain)+size]
		}
	case encoding == pq.DeltaLengthByteArray && t == pq.ByteArray:
		if src, err = w.deltas(&w.second, src, limit); err == nil {
			w.first = mem.Resize(w.first, len(w.second))
			clear(w.first)
			err = w.joinStrings(src, size)
		}
	case encoding == pq.DeltaByteArray && (t == pq.ByteArray || t == pq.FixedLenByteArray):
		if src, err = w.deltas(&w.first, src, limit); err != nil {
			break
		}
		if src, err = w.deltas(&w.second, src, limit); err == nil {
			err = w.joinStrings(src, size)
		}
	case encoding == pq.ALP && t == pq.Float:
		err = rewriteALP(w, src, size, limit, new(alp.Encoding).DecodeFloat)
	case encoding == pq.ALP && t == pq.Double:
		err = rewriteALP(w, src, size, limit, new(alp.Encoding).DecodeDouble)
	default:
		err = pgerr.New(pgerr.FeatureNotSupported, "Parquet encoding %d is not supported for type %s", int(encoding), t)
	}
	return w.plain, err
}

func (w *rewriter) joinStreams(src []byte, size int) error {
	n := len(src) / size
	if n*size != len(src) {
		return errValues
	}
	if err := w.budget.grow(&w.counted, len(src)); err != nil {
		return err
	}
	w.plain = mem.Resize(w.plain, len(src))
	for k := range size {
		for i, b := range src[k*n : (k+1)*n] {
			w.plain[i*size+k] = b
		}
	}
	return nil
}

func rewriteALP[F float32 | float64](w *rewriter, src []byte, size, limit int, decode func([]F, []byte) ([]F, error)) error {
	const countAt = 3
	if len(src) < countAt+4 || int64(binary.LittleEndian.Uint32(src[countAt:])) > int64(limit) {
		return errValues
	}
	if err := w.budget.grow(&w.counted, 2*size*limit); err != nil {
		return err
	}
	values, err := decode(nil, src)
	if err != nil {
		return errValues
	}
	w.plain, err = binary.Append(w.plain, binary.LittleEndian, values)
	return err
}

// deltas reads DELTA_BINARY_PACKED numbers, and returns what follows them. Those of 32 bits
// are right only in their low half.
func (w *rewriter) deltas(dst *[]int64, src []byte, limit int) (rest []byte, err error) {
	ok := true
	unsigned := func() uint64 {
		x, n := binary.Uvarint(src)
		src, ok = src[max(n, 0):], ok && n > 0
		return x
	}
	signed := func() int64 { x := unsigned(); return int64(x>>1) ^ -int64(x&1) }
	block, parts, count, last := unsigned(), unsigned(), unsigned(), signed()
	if *dst = (*dst)[:0]; !ok || count > uint64(limit) || block > maxHeld || parts == 0 || parts > block || block/parts%8 != 0 {
		return nil, errValues
	}
	// There may be two lists of them, and their plain form.
	if err := w.budget.grow(&w.listed, 3*8*int(count)); err != nil || count == 0 {
		return src, err
	}
	values, each := append(*dst, last), int(block/parts)
	for len(values) < int(count) {
		least := signed()
		if !ok || parts > uint64(len(src)) {
			return nil, errValues
		}
		widths := src[:parts]
		for src = src[parts:]; len(widths) > 0 && len(values) < int(count); widths = widths[1:] {
			n, width := min(each, int(count)-len(values)), int(widths[0])
			size := (n*width + 7) / 8
			if width > 64 || size > len(src) {
				return nil, errValues
			}
			values = append(values, make([]int64, n)...)
			part := values[len(values)-n:]
			if width > 0 {
				bitpack.Unpack(part, src[:size+padding], uint(width))
			}
			for i, delta := range part {
				last += least + delta
				part[i] = last
			}
			src = src[min(each/8*width, len(src)):]
		}
	}
	*dst = values
	return src, nil
}

// joinStrings makes each value of w.first bytes of the one before, and w.second of src.
func (w *rewriter) joinStrings(src []byte, size int) error {
	if len(w.first) != len(w.second) {
		return errValues
	}
	var previous []byte
	for i := range w.first {
		shared, own := int(int32(w.first[i])), int(int32(w.second[i]))
		if shared < 0 || shared > len(previous) || own < 0 || own > len(src) || size > 0 && shared+own != size {
			return errValues
		}
		if err := w.budget.grow(&w.counted, len(w.plain)+shared+own); err != nil {
			return err
		}
		if size == 0 {
			w.plain = binary.LittleEndian.AppendUint32(w.plain, uint32(shared+own))
		}
		start := len(w.plain)
		w.plain = append(append(w.plain, previous[:shared]...), src[:own]...)
		previous, src = w.plain[start:], src[own:]
	}
	return nil
}
