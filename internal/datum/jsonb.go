package datum

import (
	"bytes"
	"cmp"
	"encoding/binary"
)

// JSONB is a value of type jsonb. Every value within it is a JSONB too, so reading a
// part copies nothing. A value does not hold its own length.
//
//	null     [ tag ]
//	string   [ tag ] [ UTF-8 ]
//	number   [ tag ] [ the text form of the numeric ]
//	boolean  [ tag ] [ 0 or 1 : 1 ]
//	array    [ tag ] value...           [ end ]... [ elements ]
//	object   [ tag ] ( [ key ] value )... [ end ]... [ members ]
//
//	         7       5       3      0
//	tag      [ zero ] [ log2 w ] [ JSONKind ]
//
// Each key and value has an end, counted from the tag. The ends and the count are
// little-endian, of the least width w of 1, 2 or 4 bytes that holds the last end. They
// come last so that a container is written in one pass. Keys are distinct and in
// order of length, then of bytes.
//
// Methods return nil for a value that is not there.
type JSONB []byte

const (
	jsonbKindBits = 3
	jsonbKindMask = 1<<jsonbKindBits - 1
)

// EmptyJSONB returns an array or an object with nothing in it.
func EmptyJSONB(kind JSONKind) JSONB { return JSONB{byte(kind), 0} }

// Kind returns what sort of value j is.
func (j JSONB) Kind() JSONKind { return JSONKind(j[0] & jsonbKindMask) }

// Chars returns what a string holds.
func (j JSONB) Chars() []byte { return j[1:] }

// Bool returns the value of a boolean.
func (j JSONB) Bool() bool { return j[1] != 0 }

// Numeric returns the value of a number.
func (j JSONB) Numeric() Numeric {
	if coef, scale, ok := plainDecimal(j[1:]); ok {
		return NumericFromScaled(coef, scale)
	}
	x, _ := ParseNumeric(j[1:]) // The builder has checked it.
	return x
}

// jsonbItems locates the items of a container: its elements, or its keys and values in turn.
type jsonbItems struct {
	value   JSONB
	ends, n int
}

func (j JSONB) items() jsonbItems {
	if j.Kind().IsScalar() {
		return jsonbItems{}
	}
	shift := j[0] >> jsonbKindBits
	last := len(j) - 1<<shift
	n := j.word(last)
	if j.Kind() == JSONObject {
		n *= 2
	}
	return jsonbItems{j, last - n<<shift, n}
}

// word reads an end or the count of a container.
func (j JSONB) word(at int) int {
	switch j[0] >> jsonbKindBits {
	case 0:
		return int(j[at])
	case 1:
		return int(binary.LittleEndian.Uint16(j[at:]))
	}
	return int(binary.LittleEndian.Uint32(j[at:]))
}

func (t jsonbItems) at(i int) JSONB {
	j, start := t.value, 1
	shift := j[0] >> jsonbKindBits
	if i > 0 {
		start = j.word(t.ends + (i-1)<<shift)
	}
	return j[start:j.word(t.ends+i<<shift)]
}

// Len returns the number of elements or members. A scalar has none.
func (j JSONB) Len() int {
	if j.Kind() == JSONObject {
		return j.items().n / 2
	}
	return j.items().n
}

func compareJSONKeys(a, b []byte) int {
	if len(a) != len(b) {
		return len(a) - len(b)
	}
	return bytes.Compare(a, b)
}

// Field returns the value that an object has for a key.
func (j JSONB) Field(key []byte) JSONB {
	if j.Kind() != JSONObject {
		return nil
	}
	t := j.items()
	for low, high := 0, t.n/2; low < high; {
		middle := (low + high) / 2
		switch c := compareJSONKeys(t.at(2*middle), key); {
		case c == 0:
			return t.at(2*middle + 1)
		case c < 0:
			low = middle + 1
		default:
			high = middle
		}
	}
	return nil
}

// Index returns an element of an array, counting from the end if i is negative.
func (j JSONB) Index(i int) JSONB {
	if j.Kind() != JSONArray {
		return nil
	}
	t := j.items()
	if i < 0 {
		i += t.n
	}
	if i < 0 || i >= t.n {
		return nil
	}
	return t.at(i)
}

// Next returns the element or member at a position, which begins as 0, and the
// position of the one after it.
func (j JSONB) Next(position int) (key []byte, value JSONB, next int) {
	switch t := j.items(); {
	case position >= t.n:
		return nil, nil, position
	case j.Kind() == JSONObject:
		return t.at(position), t.at(position + 1), position + 2
	default:
		return nil, t.at(position), position + 1
	}
}

// All yields the members of an object, or the elements of an array with nil keys.
func (j JSONB) All(yield func(key []byte, value JSONB) bool) {
	t, isObject := j.items(), j.Kind() == JSONObject
	for i := 0; i < t.n; i++ {
		var key []byte
		if isObject {
			key = t.at(i)
			i++
		}
		if !yield(key, t.at(i)) {
			return
		}
	}
}

// Checked returns j, since every string in a jsonb can be read. See [JSON.Checked].
func (j JSONB) Checked() (JSONB, error) { return j, nil }

// AppendText appends what a string holds, or any other value as JSON.
func (j JSONB) AppendText(dst []byte) []byte {
	if j.Kind() == JSONString {
		return append(dst, j[1:]...)
	}
	return j.AppendJSON(dst)
}

// AppendJSON appends the text form of j.
func (j JSONB) AppendJSON(dst []byte) []byte {
	kind := j.Kind()
	switch kind {
	case JSONNull:
		return append(dst, "null"...)
	case JSONString:
		return AppendJSONString(dst, j[1:])
	case JSONNumber:
		return append(dst, j[1:]...)
	case JSONBoolean:
		if j.Bool() {
			return append(dst, "true"...)
		}
		return append(dst, "false"...)
	}
	opening, closing := kind.Brackets()
	dst = append(dst, opening)
	t := j.items()
	for i := 0; i < t.n; i++ {
		if i > 0 {
			dst = append(dst, ", "...)
		}
		if kind == JSONObject {
			dst = append(AppendJSONString(dst, t.at(i)), ": "...)
			i++
		}
		dst = t.at(i).AppendJSON(dst)
	}
	return append(dst, closing)
}

// Brackets returns the characters around an array or an object.
func (k JSONKind) Brackets() (opening, closing byte) {
	if k == JSONObject {
		return '{', '}'
	}
	return '[', ']'
}

// deeperThan reports whether j has more than a number of levels of containers.
func (j JSONB) deeperThan(levels int) bool {
	// Every container adds at least its tag and its count.
	if len(j) <= 2*levels || j.Kind().IsScalar() {
		return false
	}
	for _, value := range j.All {
		if value.deeperThan(levels - 1) {
			return true
		}
	}
	return levels <= 0
}

// rank orders whole values ahead of their kinds: as in PostgreSQL, an empty array
// comes before all else, though only when it is not inside another value.
func (j JSONB) rank() byte {
	if j.Kind() == JSONArray && j.Len() == 0 {
		return 0
	}
	return 1
}

// Compare orders values by kind, containers then by their lengths, and last by what
// they hold. Numbers compare by value.
func (j JSONB) Compare(other JSONB) int {
	if bytes.Equal(j, other) {
		return 0
	}
	if c := cmp.Compare(j.rank(), other.rank()); c != 0 {
		return c
	}
	return j.compareNested(other)
}

func (j JSONB) compareNested(other JSONB) int {
	kind := j.Kind()
	switch {
	case kind != other.Kind():
		return cmp.Compare(kind, other.Kind())
	case kind == JSONNumber:
		return j.Numeric().Cmp(other.Numeric())
	case kind.IsScalar():
		return bytes.Compare(j, other)
	}
	a, b := j.items(), other.items()
	c := cmp.Compare(a.n, b.n)
	for i := 0; c == 0 && i < a.n; i++ {
		if kind == JSONObject && i%2 == 0 {
			c = bytes.Compare(a.at(i), b.at(i))
		} else {
			c = a.at(i).compareNested(b.at(i))
		}
	}
	return c
}

func (j JSONB) appendKey(dst []byte) []byte { return j.appendNestedKey(append(dst, j.rank())) }

func (j JSONB) appendNestedKey(dst []byte) []byte {
	kind := j.Kind()
	switch dst = append(dst, byte(kind)); {
	case kind == JSONNumber:
		return j.Numeric().appendKey(dst)
	case kind.IsScalar():
		return append(append(dst, j[1:]...), 0)
	}
	dst = binary.BigEndian.AppendUint32(dst, uint32(j.Len()))
	for key, value := range j.All {
		if kind == JSONObject {
			dst = append(append(dst, key...), 0)
		}
		dst = value.appendNestedKey(dst)
	}
	return dst
}
