package datum

import (
	"bytes"
	"encoding/binary"
	"iter"
	"strconv"
	"strings"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// A value of the category Array is its elements one after another, in forms that
// make lists compare as their bytes do:
//
//	smallint    [ value + 32768 : 2, big-endian ]
//	text, name  [ bytes ] [ 0 ]
const int2Bias = 1 << 15

var (
	errNullElement = pgerr.Unsupported("an array that holds a null")
	errDimensions  = pgerr.Unsupported("an array with several dimensions or with bounds")
)

// AppendInt2Element appends an element to a list of smallint.
func AppendInt2Element(list []byte, x int64) []byte {
	return binary.BigEndian.AppendUint16(list, uint16(x+int2Bias))
}

// AppendTextElement appends an element to a list of text or name.
func AppendTextElement(list []byte, s string) []byte { return append(append(list, s...), 0) }

// Elements yields the text form of each element of row i, valid until the next.
func Elements(v *vector.Vector, i int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var element []byte
		for list := v.Bytes(i); len(list) > 0; {
			if v.Type.Element.Is(sqltype.Int2) {
				element, list = strconv.AppendInt(element[:0], int64(binary.BigEndian.Uint16(list))-int2Bias, 10), list[2:]
			} else {
				element, list, _ = bytes.Cut(list, []byte{0})
			}
			if !yield(element) {
				return
			}
		}
	}
}

// appendElement reads an element's text form.
func appendElement(list []byte, t sqltype.Type, text []byte) ([]byte, error) {
	switch {
	case t.Is(sqltype.Name):
		text = ClipName(text)
	case t.Is(sqltype.Int2):
		x := vector.Vector{Type: t, Words: make([]int64, 1)}
		err := intParser(t)(nil, text, &x, 0)
		return AppendInt2Element(list, x.Words[0]), err
	}
	return AppendTextElement(list, view(text)), nil
}

func parseVector(_ *Style, text []byte, v *vector.Vector, i int) (err error) {
	var list []byte
	for rest := bytes.TrimLeft(text, " "); len(rest) > 0; {
		field, after, _ := bytes.Cut(rest, []byte(" "))
		if list, err = appendElement(list, sqltype.Int2, field); pgerr.CodeOf(err) == pgerr.InvalidTextRepresentation {
			return syntaxError(sqltype.Int2, rest)
		} else if err != nil {
			return err
		}
		rest = bytes.TrimLeft(after, " ")
	}
	v.SetBytes(i, list)
	return nil
}

func printVector(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	separator := ""
	for element := range Elements(v, i) {
		dst, separator = append(append(dst, separator...), element...), " "
	}
	return dst
}

func parseList(_ *Style, text []byte, v *vector.Vector, i int) (err error) {
	malformed := func() error {
		return pgerr.New(pgerr.InvalidTextRepresentation, `malformed array literal: "%s"`, string(text))
	}
	rest, opened := strings.CutPrefix(trimSpace(view(text)), "{")
	rest = trimSpace(rest)
	switch {
	case at(rest, 0) == '[' && !opened, at(rest, 0) == '{':
		return errDimensions
	case !opened:
		return malformed()
	}
	var list []byte
	for more := rest != "}"; more; {
		element, quoted, after := cutElement(rest)
		switch more = at(after, 0) == ','; {
		case len(element) == 0 && !quoted, !more && after != "}":
			return malformed()
		case !quoted && equalFold(view(element), "null"):
			return errNullElement
		}
		if list, err = appendElement(list, v.Type.Element, element); err != nil {
			return err
		}
		rest = trimSpace(after[1:])
	}
	v.SetBytes(i, list)
	return nil
}

// cutElement reads an element, without the space after it. quoted reports quotes
// or escapes.
func cutElement(s string) (element []byte, quoted bool, rest string) {
	inQuotes, end, i := at(s, 0) == '"', 0, 0
	if quoted = inQuotes; inQuotes {
		i++
	}
	for ; i < len(s); i++ {
		c, kept := s[i], inQuotes
		switch {
		case c == '\\' && i+1 < len(s):
			i++
			c, kept, quoted = s[i], true, true
		case c == '"' && inQuotes:
			return element, true, trimSpace(s[i+1:])
		case !inQuotes && strings.IndexByte(`,{}"`, c) >= 0:
			return element[:end], quoted, s[i:]
		}
		if element = append(element, c); kept || !isSpace(c) {
			end = len(element)
		}
	}
	return element, quoted, ""
}

func printList(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	dst = append(dst, '{')
	separator := ""
	for element := range Elements(v, i) {
		dst, separator = append(dst, separator...), ","
		if len(element) > 0 && !bytes.ContainsAny(element, "{},\"\\ \t\n\v\f\r") && !equalFold(view(element), "null") {
			dst = append(dst, element...)
			continue
		}
		dst = append(dst, '"')
		for _, c := range element {
			if c == '"' || c == '\\' {
				dst = append(dst, '\\')
			}
			dst = append(dst, c)
		}
		dst = append(dst, '"')
	}
	return append(dst, '}')
}

// A list travels as 32-bit fields: the number of dimensions, a flag for nulls,
// the element type, then for its one dimension the length and the first
// subscript, and then each element after its size.
func sendList(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	be, t, count, elements := binary.BigEndian, v.Type.Element, uint32(0), []byte(nil)
	for element := range Elements(v, i) {
		if t.Is(sqltype.Int2) {
			element = be.AppendUint16(nil, be.Uint16(v.Bytes(i)[2*count:])-int2Bias)
		}
		elements, count = append(be.AppendUint32(elements, uint32(len(element))), element...), count+1
	}
	header := []uint32{1, 0, uint32(t.OID), count, 1}
	if v.Type.Is(sqltype.Int2Vector) {
		header[4] = 0
	} else if count == 0 {
		header = []uint32{0, 0, uint32(t.OID)}
	}
	for _, field := range header {
		dst = be.AppendUint32(dst, field)
	}
	return append(dst, elements...)
}

func receiveList(_ *Style, b []byte, v *vector.Vector, i int) error {
	short := false
	take := func(n uint64) (field []byte) {
		if short = short || n > uint64(len(b)); !short {
			field, b = b[:n], b[n:]
		}
		return field
	}
	number := func() uint64 { return bigEndian(take(4)) }
	dimensions, _, oid, count := number(), number(), number(), uint64(0)
	switch {
	case short:
		return errShortBinary
	case oid != uint64(v.Type.Element.OID):
		return pgerr.New(pgerr.DatatypeMismatch, "binary data has array element type %d instead of expected %d", oid, v.Type.Element.OID)
	case dimensions > 1:
		return errDimensions
	case dimensions == 1:
		if count = number(); number() != uint64(boolWord(!v.Type.Is(sqltype.Int2Vector))) && !short {
			return errDimensions
		}
	}
	var list []byte
	for ; count > 0 && !short; count-- {
		size := number()
		if int32(size) == -1 {
			return errNullElement
		}
		var err error
		if list, err = receiveElement(list, v.Type.Element, take(size)); err != nil {
			return err
		}
	}
	if short {
		return errShortBinary
	}
	v.SetBytes(i, list)
	return checkLength(b, 0)
}

func receiveElement(list []byte, t sqltype.Type, b []byte) ([]byte, error) {
	if t.Is(sqltype.Int2) {
		return AppendInt2Element(list, int64(int16(bigEndian(b)))), checkLength(b, 2)
	}
	if err := CheckUTF8(b); err != nil {
		return nil, err
	}
	return appendElement(list, t, b)
}
