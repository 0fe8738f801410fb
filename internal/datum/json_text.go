package datum

import "bytes"

// JSON is a value of type json: valid text, kept as it was written. Its methods are
// those of [JSONB], but must scan. The parts that they return have no space around them.
type JSON []byte

func (j JSON) skipSpace(i int) int {
	for i < len(j) && isJSONSpace(j[i]) {
		i++
	}
	return i
}

// skipString returns the end of the string that starts at i.
func (j JSON) skipString(i int) int {
	for i++; ; i += 2 {
		if i = plainJSONRun(j, i); j[i] == '"' {
			return i + 1
		}
	}
}

// skipValue returns the end of the value that starts at i.
func (j JSON) skipValue(i int) int {
	switch j[i] {
	case '"':
		return j.skipString(i)
	case '[', '{':
		for depth := 0; ; i++ {
			switch j[i] {
			case '"':
				i = j.skipString(i) - 1
			case '[', '{':
				depth++
			case ']', '}':
				if depth--; depth == 0 {
					return i + 1
				}
			}
		}
	}
	for i < len(j) && j[i] > ' ' && j[i] != ',' && j[i] != ']' && j[i] != '}' {
		i++
	}
	return i
}

func (j JSON) trim() JSON {
	end := len(j)
	for isJSONSpace(j[end-1]) {
		end--
	}
	return j[j.skipSpace(0):end]
}

// Kind returns what sort of value j is.
func (j JSON) Kind() JSONKind {
	switch j[j.skipSpace(0)] {
	case '{':
		return JSONObject
	case '[':
		return JSONArray
	case '"':
		return JSONString
	case 'n':
		return JSONNull
	case 't', 'f':
		return JSONBoolean
	}
	return JSONNumber
}

// Checked returns j without the space around it, and fails if a string in it holds
// \u0000 or half of a surrogate pair. It must pass before keys or strings are read.
func (j JSON) Checked() (JSON, error) {
	if bytes.IndexByte(j, '\\') < 0 || !bytes.Contains(j, []byte(`\u`)) {
		return j.trim(), nil
	}
	p := jsonParser{text: j, decode: true}
	return j.trim(), p.document(0)
}

// Next returns the element or member of a container at a position, which begins as 0,
// and the position of the one after it.
func (j JSON) Next(position int) (key []byte, value JSON, next int) {
	// A position is at an opening bracket, a comma or the closing bracket.
	i := j.skipSpace(position)
	if j[i] == '[' || j[i] == '{' || j[i] == ',' {
		i = j.skipSpace(i + 1)
	}
	if j[i] == ']' || j[i] == '}' {
		return nil, nil, position
	}
	end := j.skipValue(i)
	if colon := j.skipSpace(end); j[colon] == ':' {
		if key = j[i+1 : end-1]; bytes.IndexByte(key, '\\') >= 0 {
			key = appendJSONUnescaped(nil, key)
		}
		i = j.skipSpace(colon + 1)
		end = j.skipValue(i)
	}
	return key, j[i:end], end
}

// All yields the members of an object, or the elements of an array with nil keys.
func (j JSON) All(yield func(key []byte, value JSON) bool) {
	if j.Kind().IsScalar() {
		return
	}
	key, value, next := j.Next(0)
	for value != nil && yield(key, value) {
		key, value, next = j.Next(next)
	}
}

// Len returns the number of elements or members. A scalar has none.
func (j JSON) Len() (n int) {
	for range j.All {
		n++
	}
	return n
}

// Field returns the last value that an object has for a key.
func (j JSON) Field(key []byte) (found JSON) {
	if j.Kind() != JSONObject {
		return nil
	}
	for k, value := range j.All {
		if bytes.Equal(k, key) {
			found = value
		}
	}
	return found
}

// Index returns an element of an array, counting from the end if i is negative.
func (j JSON) Index(i int) JSON {
	if j.Kind() != JSONArray {
		return nil
	}
	if i < 0 {
		i += j.Len()
	}
	for _, value := range j.All {
		if i == 0 {
			return value
		}
		i--
	}
	return nil
}

// AppendText appends what a string holds, or any other value as it was written.
func (j JSON) AppendText(dst []byte) []byte {
	if j = j.trim(); j[0] == '"' {
		return appendJSONUnescaped(dst, j[1:len(j)-1])
	}
	return append(dst, j...)
}

// AppendJSON appends j as it was written.
func (j JSON) AppendJSON(dst []byte) []byte { return append(dst, j...) }

// AppendWithoutNulls appends j without spaces, and without the members of objects that
// are null. If inArrays is set, it also leaves out the elements that are.
func (j JSON) AppendWithoutNulls(dst []byte, inArrays bool) []byte {
	var text []byte
	// item is where the latest member or element, with its comma, begins in dst.
	item, previous := len(dst), byte(0)
	for i := j.skipSpace(0); i < len(j); i = j.skipSpace(i) {
		c, end := j[i], i+1
		switch c {
		case '[', '{':
			dst = append(dst, c)
			item = len(dst)
		case ',':
			if item = len(dst); dst[item-1] != '[' && dst[item-1] != '{' {
				dst = append(dst, c)
			}
		case ']', '}', ':':
			dst = append(dst, c)
		case '"':
			end = j.skipString(i)
			text = j[i:end].AppendText(text[:0])
			dst = AppendJSONString(dst, text)
		default:
			end = j.skipValue(i)
			if c == 'n' && (previous == ':' || inArrays && previous != 0) {
				dst = dst[:item]
			} else {
				dst = append(dst, j[i:end]...)
			}
		}
		previous, i = c, end
	}
	return dst
}
