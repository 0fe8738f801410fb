package datum

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/barge/barge/pgerr"
)

// maxJSONBSize is PostgreSQL's limit on the bytes of one value.
const maxJSONBSize = 1<<28 - 1

var (
	errJSONBSize = pgerr.New(pgerr.ProgramLimitExceeded, "total size of jsonb elements exceeds the maximum of %d bytes", maxJSONBSize)

	// ErrJSONKeyRepeated is the error for an object that breaks WITH UNIQUE KEYS.
	ErrJSONKeyRepeated = pgerr.New(pgerr.DuplicateJSONObjectKeyValue, "duplicate JSON object key value")
)

// JSONBBuilder writes one JSONB between Start and Finish, and keeps its working memory
// for the next. Keys may come in any order, and the last of equal ones wins. After an
// error it writes no more, and Finish reports it.
type JSONBBuilder struct {
	// Unique makes equal keys in an object an error.
	Unique bool

	buf  []byte
	base int
	err  error
	open []openContainer
	// ends has the items of all the open containers, counted from base.
	ends    []int32
	members []jsonbMember
	scratch []byte
}

// openContainer locates a container's tag in buf, and its first item in ends.
type openContainer struct{ tag, first int }

// jsonbMember has where a key starts, where its value starts, and where that ends.
type jsonbMember struct{ key, value, end int32 }

// Start begins a value, which will be appended to dst.
func (b *JSONBBuilder) Start(dst []byte) {
	b.buf, b.base, b.err, b.open, b.ends = dst, len(dst), nil, b.open[:0], b.ends[:0]
}

// Finish returns what Start was given, with the value appended.
func (b *JSONBBuilder) Finish() ([]byte, error) {
	dst := b.buf
	b.buf = nil
	return dst, b.err
}

// Fail abandons the value, unless an earlier error has done so.
func (b *JSONBBuilder) Fail(err error) {
	if b.err == nil {
		b.err = err
	}
}

// Failed reports whether the value has been abandoned.
func (b *JSONBBuilder) Failed() bool { return b.err != nil }

// endItem records the end of a key or a value.
func (b *JSONBBuilder) endItem() {
	size := len(b.buf) - b.base
	if size+4*len(b.ends) > maxJSONBSize {
		b.Fail(errJSONBSize)
	}
	b.ends = append(b.ends, int32(size))
}

func (b *JSONBBuilder) scalar(kind JSONKind, payload ...byte) {
	if b.err == nil {
		b.buf = append(append(b.buf, byte(kind)), payload...)
		b.endItem()
	}
}

// Null adds a null.
func (b *JSONBBuilder) Null() { b.scalar(JSONNull) }

// String adds a string.
func (b *JSONBBuilder) String(s []byte) { b.scalar(JSONString, s...) }

// Key adds the key for the next value of an object.
func (b *JSONBBuilder) Key(key []byte) {
	if b.err == nil {
		b.buf = append(b.buf, key...)
		b.endItem()
	}
}

// Value adds a finished value.
func (b *JSONBBuilder) Value(j JSONB) {
	if j.deeperThan(MaxJSONDepth - len(b.open)) {
		b.Fail(ErrJSONDepth)
	}
	b.Key(j)
}

// Member adds a finished value, with its key if the open container is an object.
func (b *JSONBBuilder) Member(key []byte, j JSONB) {
	if b.err == nil && JSONKind(b.buf[b.open[len(b.open)-1].tag]) == JSONObject {
		b.Key(key)
	}
	b.Value(j)
}

// Parse adds the value that a text spells.
func (b *JSONBBuilder) Parse(text []byte) {
	if b.err == nil {
		p := jsonParser{text: text, out: b, decode: true}
		b.Fail(p.document(len(b.open)))
	}
}

// Open begins an array or an object.
func (b *JSONBBuilder) Open(kind JSONKind) {
	if len(b.open) == MaxJSONDepth {
		b.Fail(ErrJSONDepth)
	}
	if b.err == nil {
		b.open = append(b.open, openContainer{len(b.buf), len(b.ends)})
		b.buf = append(b.buf, byte(kind))
	}
}

// Close ends the innermost open container.
func (b *JSONBBuilder) Close() {
	if b.err != nil {
		return
	}
	c := b.open[len(b.open)-1]
	b.open = b.open[:len(b.open)-1]
	count := len(b.ends) - c.first
	if JSONKind(b.buf[c.tag]) == JSONObject {
		b.sortMembers(c)
		count = (len(b.ends) - c.first) / 2
	}
	// The count has the same width as the ends, so it is written as one more of them.
	origin := int32(c.tag - b.base)
	b.ends = append(b.ends, origin+int32(count))
	buf, words := b.buf, b.ends[c.first:]
	switch size := len(buf) - c.tag; {
	case size <= math.MaxUint8:
		for _, w := range words {
			buf = append(buf, byte(w-origin))
		}
	case size <= math.MaxUint16:
		buf[c.tag] |= 1 << jsonbKindBits
		for _, w := range words {
			buf = binary.LittleEndian.AppendUint16(buf, uint16(w-origin))
		}
	default:
		buf[c.tag] |= 2 << jsonbKindBits
		for _, w := range words {
			buf = binary.LittleEndian.AppendUint32(buf, uint32(w-origin))
		}
	}
	b.buf, b.ends = buf, b.ends[:c.first]
	b.endItem()
}

// sortMembers rewrites an object whose keys are out of order or repeated.
func (b *JSONBBuilder) sortMembers(c openContainer) {
	all, members, sorted := b.buf[b.base:], b.members[:0], true
	compare := func(x, y jsonbMember) int { return compareJSONKeys(all[x.key:x.value], all[y.key:y.value]) }
	for i, start := c.first, int32(c.tag+1-b.base); i < len(b.ends); i += 2 {
		m := jsonbMember{start, b.ends[i], b.ends[i+1]}
		sorted = sorted && (i == c.first || compare(members[len(members)-1], m) < 0)
		members, start = append(members, m), m.end
	}
	if b.members = members; sorted {
		return
	}
	slices.SortFunc(members, func(x, y jsonbMember) int {
		if c := compare(x, y); c != 0 {
			return c
		}
		return int(x.key - y.key)
	})
	body, origin := b.scratch[:0], int32(c.tag+1-b.base)
	b.ends = b.ends[:c.first]
	for i, m := range members {
		if i+1 < len(members) && compare(m, members[i+1]) == 0 {
			if b.Unique {
				b.Fail(ErrJSONKeyRepeated)
			}
			continue
		}
		moved := origin + int32(len(body)) - m.key
		body, b.ends = append(body, all[m.key:m.end]...), append(b.ends, m.value+moved, m.end+moved)
	}
	b.buf, b.scratch = append(b.buf[:c.tag+1], body...), body
}
