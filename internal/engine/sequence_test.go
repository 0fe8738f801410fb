package engine

import (
	"fmt"
	"testing"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/tableam"
)

// TestSequencePage pins the format, and the lease ahead of the values taken.
func TestSequencePage(t *testing.T) {
	store, err := host.Open(host.Options{Volatile: true})
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	s := &sequence{files: store.Generation(host.FirstID, false), sequencePosition: sequencePosition{last: 0x100}}
	if _, err := s.files.Pages(0).Extend(1); err != nil {
		t.Fatal(err)
	}
	for _, step := range []struct {
		values int
		want   string
	}{
		{1, "20 01 00 00 00 00 00 00 01 00"},
		{32, "20 01 00 00 00 00 00 00 01 00"},
		{1, "30 01 00 00 00 00 00 00 01 00"},
	} {
		if _, err := s.take(&catalog.Sequence{Increment: 1, Max: 0x130}, make([]int64, step.values)); err != nil {
			t.Fatal(err)
		}
		page := make([]tableam.Page, 1)
		err := s.files.Pages(0).Read(0, page)
		if got := fmt.Sprintf("% x", page[0][16:26]); got != step.want || err != nil {
			t.Fatalf("the page has %s, want %s (error: %v)", got, step.want, err)
		}
	}
}
