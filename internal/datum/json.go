package datum

import (
	"bytes"
	"sync"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// JSONKind is the sort of a JSON value. Kinds rise in the order of jsonb.
type JSONKind uint8

// The kinds of JSON value.
const (
	JSONNull JSONKind = iota
	JSONString
	JSONNumber
	JSONBoolean
	JSONArray
	JSONObject
)

func (k JSONKind) String() string {
	return [...]string{"null", "string", "number", "boolean", "array", "object"}[k]
}

// IsScalar reports whether k is neither an array nor an object.
func (k JSONKind) IsScalar() bool { return k < JSONArray }

// MaxJSONDepth limits the nesting of arrays and objects.
const MaxJSONDepth = 10000

// ErrJSONDepth is the error for nesting beyond MaxJSONDepth.
var ErrJSONDepth = pgerr.New(pgerr.StatementTooComplex, "stack depth limit exceeded").
	WithDetail("JSON values can be nested %d levels deep.", MaxJSONDepth)

// jsonbWireVersion comes before the text in the binary wire form of jsonb.
const jsonbWireVersion = 1

var (
	jsonCodec  = forms(parseJSON, receiveJSON, printBytes, printBytes)
	jsonbCodec = codec{
		parse: parseJSONB, receive: receiveJSONB, print: printJSONB, send: sendJSONB,
		compare: func(a *vector.Vector, i int, b *vector.Vector, j int) int {
			return JSONB(a.Bytes(i)).Compare(b.Bytes(j))
		},
		key: func(dst []byte, v *vector.Vector, i int) []byte { return JSONB(v.Bytes(i)).appendKey(dst) },
	}
)

func parseJSON(s *Style, text []byte, v *vector.Vector, i int) error {
	if _, err := s.apart(nil, text, func(_, text []byte) ([]byte, error) { return nil, CheckJSON(text) }); err != nil {
		return err
	}
	v.SetBytes(i, text)
	return nil
}

func receiveJSON(s *Style, b []byte, v *vector.Vector, i int) error {
	if err := CheckUTF8(b); err != nil {
		return err
	}
	return parseJSON(s, b, v, i)
}

// jsonbBuilders lends working memory to parsers, which keep no state.
var jsonbBuilders = sync.Pool{New: func() any { return new(JSONBBuilder) }}

func appendParsedJSONB(dst, text []byte) ([]byte, error) {
	b := jsonbBuilders.Get().(*JSONBBuilder)
	defer jsonbBuilders.Put(b)
	b.Start(dst)
	b.Parse(text)
	return b.Finish()
}

func parseJSONB(s *Style, text []byte, v *vector.Vector, i int) error {
	start := len(v.Data)
	data, err := s.apart(v.Data, text, appendParsedJSONB)
	if err != nil {
		return err
	}
	v.Data = data
	v.SetTail(i, start)
	return nil
}

func receiveJSONB(s *Style, b []byte, v *vector.Vector, i int) error {
	if len(b) == 0 {
		return checkLength(b, 1)
	}
	text, ok := bytes.CutPrefix(b, []byte{jsonbWireVersion})
	if !ok {
		return pgerr.New(pgerr.InvalidBinaryRepresentation, "unsupported jsonb version number %d", b[0])
	}
	if err := CheckUTF8(text); err != nil {
		return err
	}
	return parseJSONB(s, text, v, i)
}

func printJSONB(s *Style, dst []byte, v *vector.Vector, i int) []byte {
	dst, err := s.apart(dst, v.Bytes(i), func(dst, j []byte) ([]byte, error) { return JSONB(j).AppendJSON(dst), nil })
	work.Abort(err)
	return dst
}

func sendJSONB(s *Style, dst []byte, v *vector.Vector, i int) []byte {
	return printJSONB(s, append(dst, jsonbWireVersion), v, i)
}
