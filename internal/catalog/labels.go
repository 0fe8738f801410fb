package catalog

import (
	"math"
	"slices"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// The words of an enum's labels are stored in rows and never change, so a new label
// needs a free word between those of its neighbours.
const (
	labelSpacing = 1 << 48
	// labelStep is how far a later label goes from the one that it is placed by. Being
	// well under half of a gap, it leaves room for a long run of them.
	labelStep = 1 << 40
)

// NewLabels returns the labels of a new enum.
func NewLabels(names []string) []sqltype.Label {
	spacing := min(labelSpacing, math.MaxInt64/2/int64(len(names)+1))
	labels := make([]sqltype.Label, len(names))
	for i, name := range names {
		labels[i] = sqltype.Label{Name: name, Word: int64(i) * spacing}
	}
	return labels
}

// Label returns the position of an enum's label, or -1.
func (t *Type) Label(name string) int {
	return slices.IndexFunc(t.Labels, func(l sqltype.Label) bool { return l.Name == name })
}

// InsertLabel gives a clone of an enum a label at a position. Its word is close to
// that of the label before, if after is set, and otherwise to that of the next.
func (t *Type) InsertLabel(name string, at int, after bool) error {
	low, high := int64(math.MinInt64), int64(math.MaxInt64)
	if at > 0 {
		low = t.Labels[at-1].Word
	}
	if at < len(t.Labels) {
		high = t.Labels[at].Word
	}
	distance := uint64(labelStep)
	if at == 0 || at == len(t.Labels) {
		distance = labelSpacing
	}
	distance = min(distance, (uint64(high)-uint64(low))/2)
	word := high - int64(distance)
	switch {
	case len(t.Labels) == 0:
		word = 0
	case distance == 0:
		return pgerr.New(pgerr.ProgramLimitExceeded, `there is no room for label "%s" at that place in enum "%s"`, name, t.Name).
			WithHint("Create a new type with all the labels, and convert the columns to it.")
	case after:
		word = low + int64(distance)
	}
	t.Labels = slices.Insert(t.Labels, at, sqltype.Label{Name: name, Word: word})
	return nil
}

// IsNew reports whether the transaction has created an object.
func (t *Txn) IsNew(id OID) bool { return t.own != nil && t.base.image.object(id) == nil }

// releaseLabels makes the labels that the transaction has added usable, and known to
// the statements of others that are under way.
func (t *Txn) releaseLabels() {
	for id, o := range t.changes {
		if enum, ok := o.(*Type); ok && slices.ContainsFunc(enum.Labels, func(l sqltype.Label) bool { return l.Uncommitted }) {
			enum = enum.Clone()
			for i := range enum.Labels {
				enum.Labels[i].Uncommitted = false
			}
			t.set(id, enum)
			enum.latest.Store(&enum.Labels)
		}
	}
}
