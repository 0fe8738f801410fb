package activity

import (
	"sync/atomic"

	"github.com/barge/barge/internal/catalog"
)

// Copy is the progress of a COPY. Any of its workers may add to the counts.
type Copy struct {
	// Relation is zero for a query.
	Relation catalog.OID
	// From is set for COPY FROM, and Client for STDIN and STDOUT.
	From, Client bool

	// Bytes counts what has been read or written, as it is in the file. Total is the size of
	// the files to be read, or zero if that is unknown.
	Bytes, Total atomic.Int64
	// Processed counts the rows stored or written, Excluded those that WHERE has left out,
	// and Skipped the bad ones.
	Processed, Excluded, Skipped atomic.Int64
}

// ShowCopy makes a COPY part of the backend's status until end is called.
func (b *Backend) ShowCopy(c *Copy) (end func()) {
	var outer *Copy
	b.Update(func(s *Status) { outer, s.Copy = s.Copy, c })
	return func() { b.Update(func(s *Status) { s.Copy = outer }) }
}
