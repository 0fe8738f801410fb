package builtin

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

var errJSONDimensions = pgerr.New(pgerr.ArraySubscriptError, "wrong number of array subscripts")

// jsonStep is a step into a document: a key, which may also be read as an index.
type jsonStep struct {
	key           []byte
	index         int
	isIndex, null bool
}

func newJSONStep(v *vector.Vector, i int) jsonStep {
	switch {
	case v.IsNull(i):
		return jsonStep{null: true}
	case v.Type.Kind == sqltype.Int:
		return jsonStep{key: strconv.AppendInt(nil, v.Words[i], 10), index: int(v.Words[i]), isIndex: true}
	case v.Type.Kind != sqltype.Bytes:
		return jsonStep{null: true}
	}
	s := jsonStep{key: v.Bytes(i)}
	if n := len(s.key); n > 0 && s.key[n-1]-'0' <= 9 {
		index, err := strconv.ParseInt(string(bytes.TrimLeft(s.key, " \t\n\v\f\r")), 10, 32)
		s.index, s.isIndex = int(index), err == nil
	}
	return s
}

// jsonPath reads the steps that a call is given. It lasts for one batch, in which they
// are seldom different from one row to the next.
type jsonPath struct {
	steps []jsonStep
	dims  []datum.Dim

	array    []byte
	elements vector.Vector
}

// fromArray returns the elements of a text[], in any number of dimensions.
func (p *jsonPath) fromArray(array []byte) []jsonStep {
	if !bytes.Equal(array, p.array) {
		p.elements.Reset(tText, 0)
		p.array, p.dims, p.steps = array, datum.ReadArray(array, p.dims[:0], &p.elements), p.steps[:0]
		for i := range p.elements.Len() {
			p.steps = append(p.steps, newJSONStep(&p.elements, i))
		}
	}
	return p.steps
}

// fromList is fromArray for the functions that allow only one dimension.
func (p *jsonPath) fromList(array []byte) ([]jsonStep, error) {
	if p.fromArray(array); len(p.dims) > 1 {
		return nil, errJSONDimensions
	}
	return p.steps, nil
}

// fromArgs returns the arguments from the first on, which are text or integers.
func (p *jsonPath) fromArgs(r *row, first int) []jsonStep {
	args := r.args[first:]
	if p.steps == nil || slices.ContainsFunc(args, func(v *vector.Vector) bool { return !v.Const }) {
		p.steps = p.steps[:0]
		for _, v := range args {
			p.steps = append(p.steps, newJSONStep(v, r.i))
		}
	}
	return p.steps
}

func followJSONPath[D document[D]](doc D, steps []jsonStep) D {
	for _, s := range steps {
		switch {
		case doc == nil || s.null:
			return nil
		case s.isIndex && doc.Kind() == datum.JSONArray:
			doc = doc.Index(s.index)
		default:
			doc = doc.Field(s.key)
		}
	}
	return doc
}
