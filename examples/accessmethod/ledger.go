// Package ledger is a small table access method, written to be read. It uses only
// Barge's public packages:
//
//	db, err := barge.Open("data", barge.WithAccessMethod(ledger.Method{}))
//
//	CREATE TABLE notes (id int PRIMARY KEY, body text) USING ledger;
//
// Each row version is an entry of fixed size in a logged page, which has its stamps,
// and an immutable block, which has its values. A row id is the number of an entry.
// The method is correct under concurrency and crashes, and makes no attempt at speed.
//
// Locks are taken in this order: table.placing, the header page, a page of entries.
package ledger

import (
	"context"
	"sync"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Method is the access method "ledger".
type Method struct{}

// Name implements tableam.Method.
func (Method) Name() string { return "ledger" }

// CheckOptions implements tableam.Method. There are no options.
func (Method) CheckOptions(options []tableam.Option) error {
	if len(options) > 0 {
		return pgerr.New(pgerr.InvalidParameterValue, `unrecognized parameter "%s"`, options[0].Name)
	}
	return nil
}

// Open implements tableam.Method. It has nothing to recover, since the storage
// replays its own log.
func (Method) Open(s tableam.Storage) (tableam.Table, error) {
	return &table{store: s, pages: s.Pages(pageFile), room: firstPage}, nil
}

type table struct {
	store tableam.Storage
	pages tableam.PageFile

	// placing guards room, before which no page has a free entry.
	placing sync.Mutex
	room    tableam.PageNo
}

// Summary is asked for whenever a query is planned, so it reads only the header.
func (t *table) Summary(context.Context) (tableam.Summary, error) {
	count := t.pages.Count()
	if count <= firstPage {
		return tableam.Summary{}, nil
	}
	var h header
	err := t.pages.View(headerPage, func(p *tableam.Page) error {
		h = readHeader(p)
		return nil
	})
	s := tableam.Summary{Rows: h.rows, Units: int64(count - firstPage)}
	if h.stamped == 0 {
		s.AllVisible, s.Frozen = s.Units, s.Units
	}
	return s, err
}

// Check reads every value of every version that may be read.
func (t *table) Check(ctx context.Context, schema *tableam.Schema) error {
	var r row
	return t.eachEntry(ctx, func(_ tableam.RowID, e entry) error {
		if t.aborted(e.begin) || t.seenByAll(e.end) {
			return nil
		}
		if err := r.read(t.store.Blocks(), e.values, schema); err != nil {
			return err
		}
		return r.eachPacked(t.store.Large().Check)
	})
}

// aborted and seenByAll take any stamp, NoID and FrozenID included.
func (t *table) aborted(id tableam.WriteID) bool {
	return id > tableam.FrozenID && t.store.Status(id) == tableam.Aborted
}

func (t *table) seenByAll(id tableam.WriteID) bool {
	return id == tableam.FrozenID || id != tableam.NoID && t.store.SeenByAll(id)
}
