package table

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/vector"
)

// Authority is the way up to the layer that knows roles. Calls never overlap.
type Authority interface {
	OwnerOf(rel *catalog.Relation) catalog.OID
	// ActAs makes a role the current one until restore is called.
	ActAs(role catalog.OID) (restore func())
	// Discloses reports whether an error may show a role the values of a column or, for
	// catalog.WholeObject, of any. With supplied, that holds for those that it has written too.
	Discloses(role catalog.OID, rel *catalog.Relation, column int, supplied bool) bool
}

func (t *target) discloses(column int, supplied bool) bool {
	s := t.statement
	if s.options.Authority == nil || s.options.Role == catalog.BootstrapRole {
		return true
	}
	s.serial.Lock()
	defer s.serial.Unlock()
	return s.options.Authority.Discloses(s.options.Role, t.rel, column, supplied)
}

// disclosesKey takes the ids of columns, and catalog.WholeObject for an expression.
func (t *target) disclosesKey(columns []int) bool {
	return !slices.ContainsFunc(columns, func(id int) bool { return !t.discloses(id, false) })
}

// failingRow returns the detail of an error about a row, with the values that the role may
// see. It is empty if there are none.
func (t *target) failingRow(b *vector.Batch, row int) (string, error) {
	var names, values []string
	var scratch vector.Vector
	whole := t.discloses(catalog.WholeObject, false)
	for i, column := range b.Columns {
		if !whole && !t.discloses(t.live[i], true) {
			continue
		}
		v, err := vector.Values(column, vector.Range(row, row+1), &scratch)
		if err != nil {
			return "", err
		}
		names, values = append(names, t.rel.Schema.Columns[t.live[i]].Name), append(values, clip(t.describeValue(v, 0)))
	}
	text := "(" + strings.Join(values, ", ") + ")."
	switch {
	case whole:
		return "Failing row contains " + text, nil
	case names == nil:
		return "", nil
	}
	return "Failing row contains (" + strings.Join(names, ", ") + ") = " + text, nil
}
