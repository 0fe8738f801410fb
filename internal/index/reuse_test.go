package index

import (
	"slices"
	"testing"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// A writer finds its rival dead. Before it inserts, a vacuum frees that id, and
// another writer takes both the id and the key.
func TestAReusedIDIsANewRival(t *testing.T) {
	const reused, own = 7, 8
	x, key := intIndex(t), parsed(sqltype.Int4, "1")
	ok(t, x.Insert(t.Context(), nil, x.encode(reused, key)))
	e := x.encode(own, key)
	judged := must(x.InsertUnique(t.Context(), nil, e))[0]

	var dead tableam.RowSet
	dead.Add(reused, 1)
	ok(t, x.Vacuum(t.Context(), &dead))
	if clashes := must(x.InsertUnique(t.Context(), nil, x.encode(reused, key))); len(clashes) != 0 {
		t.Fatalf("a free key has the clashes %v", clashes)
	}

	again := must(x.InsertBeside(nil, e, judged))
	if !slices.Equal(again.Rivals, []tableam.RowID{reused}) {
		t.Fatalf("the rivals are %v, and the key has the rows %v", again.Rivals, must(x.Find(e.Key(0), nil)))
	}
	if last := must(x.InsertBeside(nil, e, again)); len(last.Rivals) != 0 {
		t.Fatalf("the rivals %v were judged since the vacuum, but hold the entry back", last.Rivals)
	}
}
