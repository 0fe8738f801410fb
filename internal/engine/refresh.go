package engine

import (
	"time"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/tableam"
)

// Refresh is what is recorded of a view's last refresh.
type Refresh struct {
	// At is when it took its snapshot.
	At                      time.Time
	Duration                time.Duration
	Rows, Inserted, Deleted int64
	Incremental             bool
	Reason                  string
	// Signature is opaque: a refresh can build only on one that had the same.
	Signature string
}

// LastRefresh returns the newest refresh of a view that a snapshot sees.
func (t *Txn) LastRefresh(view *catalog.Relation, s tableam.Snapshot) (Refresh, bool) {
	return Refresh{}, false
}

// Stale reports whether a refresh of a view could change it.
func (t *Txn) Stale(view *catalog.Relation, s tableam.Snapshot) bool { return true }

// ViewInputs returns the tables and materialized views that a view reads.
func (t *Txn) ViewInputs(view *catalog.Relation, s tableam.Snapshot) []catalog.OID { return nil }

// Refreshing is a refresh in progress.
type Refreshing struct{}

// BeginRefresh starts noting the tables that the transaction reads.
func (t *Txn) BeginRefresh(view *catalog.Relation) *Refreshing { return &Refreshing{} }

// Baseline returns the last refresh's bookmark, or why a refresh under s cannot build on it.
func (r *Refreshing) Baseline(s *host.Snapshot) (b *Baseline, reason string) {
	return nil, "first refresh"
}

// Record makes s the view's bookmark once the transaction commits.
func (r *Refreshing) Record(s *host.Snapshot, report Refresh, hold bool) error { return nil }

// Close ends the refresh.
func (r *Refreshing) Close() {}

// Baseline is the state of a view's inputs at its last refresh.
type Baseline struct {
	Refresh
	Snapshot tableam.Snapshot
	Agreed   tableam.WriteID
}

// Changed is false only if no row of an input has changed.
func (b *Baseline) Changed(input *catalog.Relation) bool { return true }

// CanUse reports whether an index has the rows that the bookmark sees.
func (b *Baseline) CanUse(index *catalog.Relation) bool { return false }
