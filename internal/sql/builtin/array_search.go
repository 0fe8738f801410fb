package builtin

import (
	"sort"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

func addArraySearches(t *table) {
	for _, test := range []struct {
		operator, name string
		kernel         ir.Kernel
	}{
		{"@>", "arraycontains", contains(true)},
		{"<@", "arraycontained", swapped(contains(true))},
		{"&&", "arrayoverlap", contains(false)},
	} {
		t.op(test.operator, of(tAnyArray, tAnyArray), tBool, test.kernel)
		t.fn(test.name, of(tAnyArray, tAnyArray), tBool, test.kernel)
	}
	t.optional("array_position", 2, of(tCompatibleArray, tCompatible, tInt4), tInt4, ints(arrayPosition), takesNulls)
	t.fn("array_positions", of(tCompatibleArray, tCompatible), tInt4Array, arrays(arrayPositions), takesNulls)
	t.fn("array_remove", of(tCompatibleArray, tCompatible), tCompatibleArray, arrays(replaceElements), takesNulls)
	t.fn("array_replace", of(tCompatibleArray, tCompatible, tCompatible), tCompatibleArray, arrays(replaceElements), takesNulls)
	t.fn("width_bucket", of(tCompatible, tCompatibleArray), tInt4, ints(bucketAmong))
}

// comparableArray is array for a function that compares the elements.
func (r *row) comparableArray(arg int, needsOrder bool) (*arrayArg, error) {
	a := r.array(arg)
	if a.compare == nil {
		if err := checkComparable(a.elements.Type, needsOrder); err != nil {
			return nil, err
		}
		a.compare = datum.Comparer(a.elements.Type)
	}
	return a, nil
}

// matches reports whether element k is not distinct from row i of v.
func (a *arrayArg) matches(k int, v *vector.Vector, i int) bool {
	if a.elements.IsNull(k) || v.IsNull(i) {
		return a.elements.IsNull(k) && v.IsNull(i)
	}
	return a.compare(&a.elements, k, v, i) == 0
}

// index returns the first element from k on that matches, or -1.
func (a *arrayArg) index(k int, v *vector.Vector, i int) int {
	for ; k < a.elements.Len(); k++ {
		if a.matches(k, v, i) {
			return k
		}
	}
	return -1
}

// contains makes the test that the first array has all, or else any, of the elements of
// the second. No array has a NULL.
func contains(all bool) ir.Kernel {
	const fewPairs = 1024
	return bools(func(r *row) (bool, error) {
		a, err := r.comparableArray(0, false)
		if err != nil {
			return false, err
		}
		wanted := &r.array(1).elements
		has := func(k int) bool { return a.index(0, wanted, k) >= 0 }
		if a.keys != nil || wanted.Len() > 4 && int64(wanted.Len())*int64(a.elements.Len()) > fewPairs {
			has = a.hashed(wanted)
		}
		for k := range wanted.Words {
			if found := !wanted.IsNull(k) && has(k); found != all {
				return found, nil
			}
		}
		return all, nil
	})
}

// hashed returns a test for whether a row of v is an element, in constant time.
func (a *arrayArg) hashed(v *vector.Vector) func(i int) bool {
	appendKey := datum.KeyAppender(datum.Uncollated(v.Type))
	var key []byte
	if a.keys == nil {
		a.keys = make(map[string]struct{}, a.elements.Len())
		for k := range a.elements.Words {
			if !a.elements.IsNull(k) {
				key = appendKey(key[:0], &a.elements, k)
				a.keys[string(key)] = struct{}{}
			}
		}
	}
	return func(i int) bool {
		key = appendKey(key[:0], v, i)
		_, ok := a.keys[string(key)]
		return ok
	}
}

// searchedList returns the first argument, which must not have several dimensions.
func searchedList(r *row, doing string) (*arrayArg, error) {
	if len(r.array(0).dims) > 1 {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "%s multidimensional arrays is not supported", doing)
	}
	return r.comparableArray(0, false)
}

const searching = "searching for elements in"

func arrayPosition(r *row) (int64, error) {
	if r.isNull(0) || len(r.array(0).dims) == 0 {
		r.setNull()
		return 0, nil
	}
	a, err := searchedList(r, searching)
	switch {
	case err != nil:
		return 0, err
	case r.has(2) && r.isNull(2):
		return 0, pgerr.New(pgerr.NullValueNotAllowed, "initial position must not be null")
	}
	lower := int64(a.dims[0].Lower)
	k := a.index(int(min(max(r.intOr(2, lower)-lower, 0), datum.MaxElements)), r.args[1], r.i)
	if k < 0 {
		r.setNull()
	}
	return lower + int64(k), nil
}

func arrayPositions(r *row, dst []byte) ([]byte, error) {
	a, err := searchedList(r, searching)
	if err != nil {
		return nil, err
	}
	var places []int32
	for k := range a.elements.Words {
		if a.matches(k, r.args[1], r.i) {
			places = append(places, a.dims[0].Lower+int32(k))
		}
	}
	return datum.AppendIntList(dst, 1, places), nil
}

// replaceElements puts the third argument, or nothing if there is none, in the place of
// each element that matches the second.
func replaceElements(r *row, dst []byte) ([]byte, error) {
	a, err := r.comparableArray(0, false)
	if !r.has(2) {
		a, err = searchedList(r, "removing elements from")
	}
	if err != nil {
		return nil, err
	}
	dims, _ := r.cutArray(0)
	cells := r.scratch[:0]
	for k := range a.elements.Words {
		if err := r.checkGrowth(dst, int64(len(cells))); err != nil {
			return nil, err
		}
		switch {
		case !a.matches(k, r.args[1], r.i):
			cells = datum.AppendCell(cells, &a.elements, k)
		case r.has(2):
			cells = datum.AppendCell(cells, r.args[2], r.i)
		default:
			dims[0].Len--
		}
	}
	r.scratch = cells
	return append(datum.AppendDims(dst, dims), cells...), nil
}

// bucketAmong counts the thresholds, which rise, that a value has reached.
func bucketAmong(r *row) (int64, error) {
	a, err := r.comparableArray(1, true)
	switch {
	case err != nil:
		return 0, err
	case len(a.dims) > 1:
		return 0, pgerr.New(pgerr.ArraySubscriptError, "thresholds must be one-dimensional array")
	case a.elements.HasNulls():
		return 0, pgerr.New(pgerr.NullValueNotAllowed, "thresholds array must not contain NULLs")
	}
	return int64(sort.Search(a.elements.Len(), func(k int) bool { return a.compare(r.args[0], r.i, &a.elements, k) < 0 })), nil
}
