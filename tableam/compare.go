package tableam

import "context"

// Comparer is a Table that can tell how its rows differ between two snapshots. It is
// optional: incremental materialized views can read only tables that have it.
//
// Barge keeps the earlier snapshot in force for the table, across restarts too, through
// Storage.SeenByAll and Storage.Obsolete. So a method that freezes and removes only what its
// Storage allows has all the stamps that it needs, and its writers have nothing to record.
// That snapshot is also given to Scan and Fetch, but nobody changes rows under it.
type Comparer interface {
	Table
	// Compare is Scan for some of the row versions that o.Snapshot or c.Base sees, in any
	// order. Indexed is not set. Reading Added or Removed should cost in proportion to what
	// has changed, and not to the size of the table.
	Compare(ctx context.Context, o ScanOptions, c Comparison) (Scan, error)
}

// Comparison says which rows of a table to read, by an earlier snapshot.
type Comparison struct {
	_ struct{}

	// Base sees no write that the snapshot of the scan does not see.
	Base Snapshot
	// Agreed is an id below which the two snapshots see the same writes.
	Agreed WriteID
	// Rows chooses the versions to read.
	Rows Presence
}

// Presence says which of two snapshots see a row version.
type Presence uint8

// An update removes one version and adds another.
const (
	// Added versions are seen by the later snapshot alone.
	Added Presence = iota
	// Removed versions are seen by the earlier snapshot alone.
	Removed
	// Kept versions are seen by both.
	Kept
)
