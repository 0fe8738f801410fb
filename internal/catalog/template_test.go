package catalog

import (
	"testing"

	"github.com/barge/barge/tableam"
)

func TestCopiesShareDescriptorsButNotNewLabels(t *testing.T) {
	const enumID, userID, otherID OID = 100000, 100004, 100008
	enum := &Type{OID: enumID, Namespace: PublicSchema, Name: "mood", Kind: Enum, Labels: NewLabels([]string{"sad"})}
	table := func(id OID, name string, columns ...tableam.Column) *Relation {
		return &Relation{OID: id, Namespace: PublicSchema, Name: name, Kind: Table, Schema: &tableam.Schema{Columns: columns}, Rules: make([]ColumnRules, len(columns))}
	}
	user, other := table(userID, "user", tableam.Column{Name: "m", Type: enum.define()}), table(otherID, "other")
	template := New(append(Initial(), enum, user, other), nil).Template()

	a, b := template.start().image, template.start().image
	if a.object(otherID) != b.object(otherID) {
		t.Error("a table without enums has been copied")
	}
	column := func(m *image) tableam.Column { return m.relationByID(userID).Schema.Columns[0] }
	if column(a).Type.Latest == column(b).Type.Latest || column(a).Type.Latest != a.object(enumID).(*Type).latest {
		t.Error("a column does not learn of new labels from its own catalog alone")
	}
}
