package builtin

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/vector"
)

func addJSONTests(t *table) {
	pair := of(tJSONB, tJSONB)
	t.comparisons(pair, typeOrdering(tJSONB), true, 0)
	for symbol, name := range map[string]string{"=": "eq", "<>": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"} {
		overloads := t.operators[symbol]
		t.fn("jsonb_"+name, pair, tBool, overloads[len(overloads)-1].Kernel)
	}
	t.fn("jsonb_cmp", pair, tInt4, ints(func(r *row) (int64, error) { return int64(datum.JSONB(r.bytes(0)).Compare(r.bytes(1))), nil }))

	contains := bools(func(r *row) (bool, error) {
		s := jsonSearch{ctx: r.Ctx}
		whole, part := datum.JSONB(r.bytes(0)), datum.JSONB(r.bytes(1))
		// Only at the top does an array contain a bare scalar.
		if whole.Kind() == datum.JSONArray && part.Kind().IsScalar() {
			return s.inElement(whole, part), s.err
		}
		return s.contains(whole, part), s.err
	})
	t.jsonOperator("@>", "jsonb_contains", pair, tBool, contains)
	t.jsonOperator("<@", "jsonb_contained", pair, tBool, swapped(contains))
	t.jsonOperator("?", "jsonb_exists", of(tJSONB, tText), tBool, bools(func(r *row) (bool, error) { return hasJSONKey(r.bytes(0), r.bytes(1)), nil }))
	t.jsonOperator("?|", "jsonb_exists_any", of(tJSONB, systype.TextArray), tBool, anyJSONKey(true))
	t.jsonOperator("?&", "jsonb_exists_all", of(tJSONB, systype.TextArray), tBool, negated(anyJSONKey(false)))

	// IS JSON and JSON(... WITH UNIQUE KEYS) are calls of these.
	t.fn("is_json", of(tText, tText, tBool), tBool, perBatch(isJSON))
	t.fn("json_unique", of(tJSON), tJSON, perBatch(func(*ir.Context, []*vector.Vector) ir.Kernel {
		var b datum.JSONBBuilder
		return parts(func(r *row) ([]byte, error) { return r.bytes(0), checkJSONKeys(r, &b) })
	}))
}

// hasJSONKey reports whether a string is a key of j, an element of it, or j itself.
func hasJSONKey(j datum.JSONB, key []byte) bool {
	switch j.Kind() {
	case datum.JSONObject:
		return j.Field(key) != nil
	case datum.JSONArray:
		for _, element := range j.All {
			if isJSONString(element, key) {
				return true
			}
		}
	}
	return isJSONString(j, key)
}

func isJSONString(j datum.JSONB, s []byte) bool {
	return j.Kind() == datum.JSONString && bytes.Equal(j.Chars(), s)
}

// anyJSONKey tests whether any of an array of keys is present, or is absent.
func anyJSONKey(present bool) ir.Kernel {
	return perBatch(func(*ir.Context, []*vector.Vector) ir.Kernel {
		var keys jsonPath
		return bools(func(r *row) (bool, error) {
			return slices.ContainsFunc(keys.fromArray(r.bytes(1)), func(s jsonStep) bool {
				return !s.null && hasJSONKey(r.bytes(0), s.key) == present
			}), nil
		})
	})
}

// jsonSearch tests containment. For arrays that takes quadratic time, so it gives up
// with an error if its statement is cancelled.
type jsonSearch struct {
	ctx   context.Context
	steps uint16
	err   error
}

func (s *jsonSearch) contains(whole, part datum.JSONB) bool {
	kind := part.Kind()
	switch {
	case kind != whole.Kind():
		return false
	case kind.IsScalar():
		return whole.Compare(part) == 0
	}
	for key, value := range part.All {
		if kind == datum.JSONArray {
			if !s.inElement(whole, value) {
				return false
			}
		} else if field := whole.Field(key); field == nil || !s.contains(field, value) {
			return false
		}
	}
	return true
}

func (s *jsonSearch) inElement(array, part datum.JSONB) bool {
	for _, element := range array.All {
		if s.steps++; s.steps == 0 {
			s.err = s.ctx.Err()
		}
		if s.err != nil || s.contains(element, part) {
			return s.err == nil
		}
	}
	return false
}

// checkJSONKeys fails unless the first argument is JSON in which no object repeats a key.
func checkJSONKeys(r *row, b *datum.JSONBBuilder) (err error) {
	b.Unique = true
	b.Start(r.scratch[:0])
	b.Parse(r.bytes(0))
	r.scratch, err = b.Finish()
	return err
}

// isJSON takes a text, the kind that it must be, and whether its keys must be unique.
func isJSON(*ir.Context, []*vector.Vector) ir.Kernel {
	var b datum.JSONBBuilder
	return bools(func(r *row) (bool, error) {
		var fault error
		if r.int(2) != 0 {
			fault = checkJSONKeys(r, &b)
		} else {
			fault = datum.CheckJSON(r.bytes(0))
		}
		if errors.Is(fault, datum.ErrJSONDepth) {
			return false, fault
		}
		return fault == nil && isJSONKind(datum.JSON(r.bytes(0)).Kind(), r.string(1)), nil
	})
}

func isJSONKind(kind datum.JSONKind, name string) bool {
	return name == "value" || name == kind.String() || name == "scalar" && kind.IsScalar()
}
