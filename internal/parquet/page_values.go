package parquet

import (
	"encoding/binary"
	"math"

	"github.com/barge/barge/internal/mem"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/vector"
)

func (p *pageReader) startValues(body []byte, encoding pq.Encoding) (err error) {
	switch {
	case encoding == olderDictionary || encoding == pq.RLEDictionary:
		width := 0
		if len(body) > 0 {
			width, body = int(body[0]), body[1:]
		}
		if width > 32 {
			return errValues
		}
		p.values.start(body, width)
		p.plain, p.inNumbers, p.weight = nil, false, p.dictionary.longest
		return nil
	case encoding == pq.RLE && p.chunk.Type == pq.Boolean:
		body, _, _ = cutPrefixed(body)
		p.values.start(body, 1)
		p.plain, p.inNumbers, p.weight = nil, true, 0
		return nil
	case encoding != pq.Plain:
		p.rewriter.budget = &p.budget
		if body, err = p.rewriter.rewrite(encoding, p.chunk.Type, p.size, body, p.left); err != nil {
			return err
		}
	}
	p.startPlain(body)
	p.weight = len(body) / max(p.left, 1)
	return nil
}

func (p *pageReader) startPlain(body []byte) {
	if p.plain, p.inNumbers = body, p.chunk.Type == pq.Boolean; p.inNumbers {
		p.values.start(body, 1)
		p.values.packed = 8 * len(body)
	} else if body == nil {
		p.plain = []byte{}
	}
}

// readValues sets words, which are among v's, to the next values that are not NULL. It reports
// whether any of them may be text that is not valid.
func (p *pageReader) readValues(v *vector.Vector, words []int64) (suspect bool, err error) {
	switch {
	case len(words) == 0:
		return false, nil
	case p.plain != nil && !p.inNumbers:
		return p.readPlain(v, words)
	}
	if p.numbers = mem.Resize(p.numbers, len(words)); !p.values.read(p.numbers) {
		return false, errValues
	}
	if p.inNumbers {
		for i, x := range p.numbers {
			words[i] = int64(x & 1)
		}
		return false, nil
	}
	d := &p.dictionary
	if !d.present {
		return false, damaged("A page refers to a dictionary that is not there.")
	}
	known := d.Words
	for i, x := range p.numbers {
		if uint(x) >= uint(len(known)) {
			return false, errValues
		}
		words[i] = known[x]
	}
	switch {
	case len(d.Data) == 0:
	case len(v.Data) == 0:
		v.Borrow(d.Data)
	case &v.Data[0] != &d.Data[0]:
		for i, x := range p.numbers {
			value := d.Bytes(int(x))
			words[i], v.Data = vector.Span(len(v.Data), len(value)), append(v.Data, value...)
		}
	}
	return d.suspect, nil
}

func (p *pageReader) readPlain(v *vector.Vector, words []int64) (suspect bool, err error) {
	src, start := p.plain, len(v.Data)
	if len(words)*p.size > len(src) {
		return false, errValues
	}
	p.plain = src[len(words)*p.size:]
	switch p.chunk.Type {
	case pq.Int32:
		for i := range words {
			words[i] = int64(int32(binary.LittleEndian.Uint32(src[4*i:])))
		}
	case pq.Int64, pq.Double:
		for i := range words {
			words[i] = int64(binary.LittleEndian.Uint64(src[8*i:]))
		}
	case pq.Float:
		for i := range words {
			words[i] = int64(math.Float64bits(float64(math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:])))))
		}
	case pq.ByteArray:
		at := 0
		for i := range words {
			value, _, ok := cutPrefixed(src[at:])
			if !ok {
				return false, errValues
			}
			// With blanks for their lengths, the values are copied and checked as one text.
			copy(src[at:], "    ")
			words[i], at = vector.Span(start+at+4, len(value)), at+4+len(value)
		}
		v.Data, p.plain = append(v.Data, src[:at]...), src[at:]
		return p.isText && datum.ValidUTF8Prefix(src[:at]) < at, nil
	default:
		for i := range words {
			words[i] = vector.Span(start+i*p.size, p.size)
		}
		v.Data = append(v.Data, src[:len(words)*p.size]...)
		return p.isText, nil
	}
	return false, nil
}
