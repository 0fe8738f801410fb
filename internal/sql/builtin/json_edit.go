package builtin

import (
	"bytes"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

var (
	errJSONKeyExists = invalidParameter("cannot replace existing key")
	errJSONTreatment = invalidParameter(`null_value_treatment must be "delete_key", "return_target", "use_json_null", or "raise_exception"`)
)

func addJSONEdits(t *table) {
	path := systype.TextArray
	t.jsonOperator("||", "jsonb_concat", of(tJSONB, tJSONB), tJSONB, jsonEdit((*jsonEditor).concat))
	t.jsonOperator("-", "jsonb_delete", of(tJSONB, tInt4), tJSONB, jsonEdit((*jsonEditor).deleteIndex))
	t.jsonOperator("#-", "jsonb_delete_path", of(tJSONB, path), tJSONB, jsonEdit(func(e *jsonEditor, r *row) { e.change(r, jsonDelete) }))
	deleteKeys := jsonEdit(func(e *jsonEditor, r *row) { e.deleteKeys(r.bytes(0), e.path.fromArgs(r, 1)) })
	t.op("-", of(tJSONB, tText), tJSONB, deleteKeys)
	t.fn("jsonb_delete", of(tJSONB, tText), tJSONB, deleteKeys, variadic)
	t.op("-", of(tJSONB, path), tJSONB, jsonEdit(func(e *jsonEditor, r *row) { e.deleteKeys(r.bytes(0), e.list(r)) }))

	args := of(tJSONB, path, tJSONB, tBool)
	t.fn("jsonb_set", args, tJSONB, jsonEdit((*jsonEditor).set))
	t.params("jsonb_set", "jsonb_in", "path", "replacement", "create_if_missing=true")
	t.fn("jsonb_set_lax", of(tJSONB, path, tJSONB, tBool, tText), tJSONB, jsonEdit((*jsonEditor).setLax), takesNulls)
	t.params("jsonb_set_lax", "jsonb_in", "path", "replacement", "create_if_missing=true", "null_value_treatment='use_json_null'")
	t.fn("jsonb_insert", args, tJSONB, jsonEdit(func(e *jsonEditor, r *row) { e.change(r, jsonInsertBefore+jsonChange(r.int(3))) }))
	t.params("jsonb_insert", "jsonb_in", "path", "replacement", "insert_after=false")
	t.fn("jsonb_subscript_assign", of(tJSONB, tJSONB, tAny), tJSONB, jsonEdit((*jsonEditor).assign), variadic, takesNulls)

	t.fn("jsonb_strip_nulls", of(tJSONB, tBool), tJSONB, jsonEdit(func(e *jsonEditor, r *row) { e.stripNulls(r.bytes(0), r.int(1) != 0) }))
	t.fn("json_strip_nulls", of(tJSON, tBool), tJSON, texts(func(r *row, dst []byte) ([]byte, error) {
		j, err := datum.JSON(r.bytes(0)).Checked()
		return j.AppendWithoutNulls(dst, r.int(1) != 0), err
	}))
	for _, name := range []string{"json_strip_nulls", "jsonb_strip_nulls"} {
		t.params(name, "target", "strip_in_arrays=false")
	}
}

// jsonChange is what to do at the end of a path.
type jsonChange uint8

// The changes. From jsonCreate on, they add the last step of the path if it is missing.
const (
	jsonDelete jsonChange = iota
	jsonReplace
	jsonCreate
	jsonInsertBefore
	jsonInsertAfter
	// jsonAssign adds every step that is missing, and pads arrays with nulls.
	jsonAssign
)

// jsonEditor writes a changed copy of a value. What it leaves alone, it copies as bytes.
type jsonEditor struct {
	datum.JSONBBuilder
	path jsonPath

	steps []jsonStep
	how   jsonChange
	// value is nil for a null.
	value datum.JSONB
}

func jsonEdit(edit func(*jsonEditor, *row)) ir.Kernel {
	return perBatch(func(*ir.Context, []*vector.Vector) ir.Kernel {
		var e jsonEditor
		return texts(func(r *row, dst []byte) ([]byte, error) {
			e.Start(dst)
			edit(&e, r)
			return e.Finish()
		})
	})
}

// list returns the second argument, an array of keys or a path.
func (e *jsonEditor) list(r *row) []jsonStep {
	steps, err := e.path.fromList(r.bytes(1))
	e.Fail(err)
	return steps
}

// concat merges two objects. Otherwise it joins arrays, and other values are elements.
func (e *jsonEditor) concat(r *row) {
	sides, kind := [...]datum.JSONB{r.bytes(0), r.bytes(1)}, datum.JSONArray
	if sides[0].Kind() == datum.JSONObject && sides[1].Kind() == datum.JSONObject {
		kind = datum.JSONObject
	}
	e.Open(kind)
	for _, j := range sides {
		if j.Kind() != kind {
			e.Value(j)
			continue
		}
		for key, value := range j.All {
			e.Member(key, value)
		}
	}
	e.Close()
}

// filter copies a container without the items that drop picks.
func (e *jsonEditor) filter(j datum.JSONB, drop func(i int, key []byte, value datum.JSONB) bool) {
	if j.Kind().IsScalar() {
		e.Fail(invalidParameter("cannot delete from scalar"))
	}
	e.Open(j.Kind())
	i := 0
	for key, value := range j.All {
		if !drop(i, key, value) {
			e.Member(key, value)
		}
		i++
	}
	e.Close()
}

func (e *jsonEditor) deleteKeys(j datum.JSONB, keys []jsonStep) {
	isObject := j.Kind() == datum.JSONObject
	e.filter(j, func(_ int, key []byte, value datum.JSONB) bool {
		return slices.ContainsFunc(keys, func(s jsonStep) bool {
			return !s.null && (isObject && bytes.Equal(key, s.key) || !isObject && isJSONString(value, s.key))
		})
	})
}

func (e *jsonEditor) deleteIndex(r *row) {
	j, index := datum.JSONB(r.bytes(0)), int(r.int(1))
	if j.Kind() == datum.JSONObject {
		e.Fail(invalidParameter("cannot delete from object using integer index"))
	}
	if index < 0 {
		index += j.Len()
	}
	e.filter(j, func(i int, _ []byte, _ datum.JSONB) bool { return i == index })
}

func (e *jsonEditor) stripNulls(j datum.JSONB, inArrays bool) {
	if j.Kind().IsScalar() {
		e.Value(j)
		return
	}
	isObject := j.Kind() == datum.JSONObject
	e.Open(j.Kind())
	for key, value := range j.All {
		if value.Kind() == datum.JSONNull && (isObject || inArrays) {
			continue
		}
		if isObject {
			e.Key(key)
		}
		e.stripNulls(value, inArrays)
	}
	e.Close()
}

func (e *jsonEditor) set(r *row) { e.change(r, jsonReplace+jsonChange(r.int(3))) }

func (e *jsonEditor) setLax(r *row) {
	switch {
	case r.isNull(0) || r.isNull(1) || r.isNull(3):
		r.setNull()
	case r.isNull(4):
		e.Fail(errJSONTreatment)
	case !r.isNull(2) || r.string(4) == "use_json_null":
		e.set(r)
	case r.string(4) == "delete_key":
		e.change(r, jsonDelete)
	case r.string(4) == "return_target":
		e.Value(r.bytes(0))
	case r.string(4) == "raise_exception":
		e.Fail(pgerr.New(pgerr.NullValueNotAllowed, "JSON value must not be null").
			WithDetail(`Exception was raised because null_value_treatment is "raise_exception".`).
			WithHint("To avoid, either change the null_value_treatment argument or ensure that an SQL NULL is not passed."))
	default:
		e.Fail(errJSONTreatment)
	}
}

// change takes a document, a path and, unless it deletes, a value.
func (e *jsonEditor) change(r *row, how jsonChange) {
	j := datum.JSONB(r.bytes(0))
	e.steps, e.how, e.value = e.list(r), how, r.bytesOr(2, nil)
	switch {
	case j.Kind().IsScalar() && how == jsonDelete:
		e.Fail(invalidParameter("cannot delete path in scalar"))
	case j.Kind().IsScalar():
		e.Fail(invalidParameter("cannot set path in scalar"))
	case len(e.steps) == 0 || j.Len() == 0 && how < jsonCreate:
		e.Value(j)
	default:
		e.descend(j, 0)
	}
}

// assign takes a document, a value and the subscripts to which that is assigned.
func (e *jsonEditor) assign(r *row) {
	e.steps, e.how, e.value = e.path.fromArgs(r, 2), jsonAssign, r.bytes(1)
	switch {
	case slices.ContainsFunc(e.steps, func(s jsonStep) bool { return s.null }):
		e.Fail(pgerr.New(pgerr.NullValueNotAllowed, "jsonb subscript in assignment must not be null"))
	case !r.isNull(0):
		e.descend(r.bytes(0), 0)
	case r.args[2].Type.Kind == sqltype.Int:
		e.descend(datum.EmptyJSONB(datum.JSONArray), 0)
	default:
		e.descend(datum.EmptyJSONB(datum.JSONObject), 0)
	}
}

// descend writes j, changed by the steps from level on.
func (e *jsonEditor) descend(j datum.JSONB, level int) {
	switch {
	case e.steps[level].null:
		e.Fail(pgerr.New(pgerr.NullValueNotAllowed, "path element at position %d is null", level+1))
	case j.Kind() == datum.JSONObject:
		e.inObject(j, level)
	case j.Kind() == datum.JSONArray:
		e.inArray(j, level)
	case e.how == jsonAssign:
		e.Fail(errJSONKeyExists.WithDetail("The path assumes key is a composite object, but it is a scalar value."))
	default:
		e.Value(j)
	}
}

// adds reports whether a step that is missing is to be made.
func (e *jsonEditor) adds(level int) bool {
	return e.how == jsonAssign || e.how >= jsonCreate && level == len(e.steps)-1
}

// create writes the new value, inside a new container for each step from level on.
func (e *jsonEditor) create(level int) {
	switch {
	case e.Failed():
	case level == len(e.steps) && len(e.value) == 0:
		e.Null()
	case level == len(e.steps):
		e.Value(e.value)
	case e.steps[level].isIndex:
		e.Open(datum.JSONArray)
		e.pad(e.steps[level].index)
		e.create(level + 1)
		e.Close()
	default:
		e.Open(datum.JSONObject)
		e.Key(e.steps[level].key)
		e.create(level + 1)
		e.Close()
	}
}

func (e *jsonEditor) pad(nulls int) {
	for ; nulls > 0 && !e.Failed(); nulls-- {
		e.Null()
	}
}

func (e *jsonEditor) inObject(j datum.JSONB, level int) {
	step, found := e.steps[level], false
	e.Open(datum.JSONObject)
	for key, value := range j.All {
		if !bytes.Equal(key, step.key) {
			e.Member(key, value)
			continue
		}
		switch found = true; {
		case level < len(e.steps)-1:
			e.Key(key)
			e.descend(value, level+1)
		case e.how == jsonInsertBefore, e.how == jsonInsertAfter:
			e.Fail(errJSONKeyExists.WithHint("Try using the function jsonb_set to replace key value."))
		case e.how != jsonDelete:
			e.Key(key)
			e.create(level + 1)
		}
	}
	if !found && e.adds(level) {
		e.Key(step.key)
		e.create(level + 1)
	}
	e.Close()
}

func (e *jsonEditor) inArray(j datum.JSONB, level int) {
	index, n := e.steps[level].index, j.Len()
	if index < 0 {
		index += n
	}
	switch {
	case !e.steps[level].isIndex:
		e.Fail(pgerr.New(pgerr.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`, level+1, e.steps[level].key))
	case index < 0 && e.how == jsonAssign:
		e.Fail(invalidParameter("path element at position %d is out of range: %d", level+1, e.steps[level].index))
	}
	e.Open(datum.JSONArray)
	if index < 0 && e.adds(level) {
		e.create(level + 1)
	}
	for i := range n {
		switch value := j.Index(i); {
		case i != index:
			e.Value(value)
		case level < len(e.steps)-1:
			e.descend(value, level+1)
		case e.how == jsonInsertBefore:
			e.create(level + 1)
			e.Value(value)
		case e.how == jsonInsertAfter:
			e.Value(value)
			e.create(level + 1)
		case e.how != jsonDelete:
			e.create(level + 1)
		}
	}
	if index >= n && e.adds(level) {
		if e.how == jsonAssign {
			e.pad(index - n)
		}
		e.create(level + 1)
	}
	e.Close()
}
