// Package systable keeps the catalog in ordinary tables, through the access
// method contract alone, so that it is as durable as any rows and works on any
// method. The tables are read once, when the database opens, and written once
// by each transaction that commits a change.
//
//	table          one row for each
//	namespaces     schema
//	relations      table, view, index, sequence or composite type, with its generation
//	functions      function or procedure
//	constraints    check, key or foreign key
//	types          enum or domain
//	extensions     extension that has been created
//	comments       comment
//	databases      database
//	roles          role
//	memberships    grant of a role
//	defaults       setting for the sessions of a role or a database
//	access         ACL of an object or of a part of it, with the owner
//	default_privileges  ACL for new objects
//	labels         value of an enum
//	domain_checks  check of a domain
//	columns        column of a relation
//	options        WITH option of a relation
//	parameters     parameter of a function
//	dependencies   object that a stored query or expression uses
//	indexes        index
//	index_columns  column of an index
//	sequences      sequence
//	refreshes      populated materialized view, about its last refresh
//
// Databases, roles, memberships and defaults are shared, and have rows only in the
// tables of the first database.
//
// The first column of every row is the id of the object that it belongs to. The
// package remembers each object's row ids, so a change scans nothing. Callers
// hold locks that keep two transactions from changing one object at once.
//
// Tables.maintaining comes before the method's locks. Tables.mu is a leaf lock.
package systable

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
	"github.com/barge/barge/vector"
)

// Entry is what is stored about one object.
type Entry struct {
	Object  catalog.Object
	Storage Storage
	// Refresh is nil but for a populated materialized view.
	Refresh *Refresh
}

// Storage says where the rows of a relation are. It is zero for other objects.
type Storage struct {
	Generation uint64
	// Populated is false for a materialized view that has no data yet.
	Populated bool
}

// Tables are the catalog's tables. They are safe for concurrent use.
type Tables struct {
	tables  [tableCount]tableam.Table
	schemas [tableCount]*tableam.Schema

	// maintaining is held by Maintain.
	maintaining sync.Mutex

	mu   sync.Mutex
	rows map[catalog.OID][]rowRef
}

type rowRef struct {
	table int
	id    tableam.RowID
}

// Owns reports whether a generation holds one of the catalog's tables.
func Owns(generation uint64) bool { return generation >= 1 && generation <= tableCount }

// Open reads the catalog that a snapshot sees. A new database has no entries.
func Open(ctx context.Context, m tableam.Method, storage func(generation uint64) tableam.Storage, snapshot tableam.Snapshot) (*Tables, []Entry, error) {
	t := &Tables{rows: map[catalog.OID][]rowRef{}}
	found := map[catalog.OID]Entry{}
	for i, layout := range layouts {
		var err error
		if t.tables[i], err = m.Open(storage(uint64(i + 1))); err != nil {
			return nil, nil, err
		}
		t.schemas[i] = schemaOf(layout.new())
		if err := t.load(ctx, i, snapshot, found); err != nil {
			return nil, nil, pgerr.From(err).WithWhere("reading catalog table %s", layout.name)
		}
	}
	entries := make([]Entry, 0, len(found))
	for _, id := range slices.Sorted(maps.Keys(found)) {
		entries = append(entries, found[id])
	}
	return t, entries, nil
}

func (t *Tables) load(ctx context.Context, n int, snapshot tableam.Snapshot, found map[catalog.OID]Entry) error {
	width := len(t.schemas[n].Columns)
	o := tableam.ScanOptions{Schema: t.schemas[n], Snapshot: snapshot, RowIDs: true}
	for id := range width {
		o.Columns = append(o.Columns, id)
	}
	c := codec{direction: decoding, vectors: make([]*vector.Vector, width)}
	scratch := make([]vector.Vector, width)
	return table.Scan(ctx, t.tables[n], o, func(b *vector.Batch, ids []tableam.RowID) (err error) {
		for i, v := range b.Columns {
			if c.vectors[i], err = vector.Values(v, b.Sel, &scratch[i]); err != nil {
				return err
			}
		}
		for i := range b.Len() {
			r := layouts[n].new()
			c.row, c.next = i, 0
			if r.fields(&c); c.err != nil {
				return c.err
			}
			e := found[r.owner()]
			if err := r.attach(&e); err != nil {
				return err
			}
			found[r.owner()] = e
			t.rows[r.owner()] = append(t.rows[r.owner()], rowRef{n, ids[b.Row(i)]})
		}
		return nil
	})
}

// Change replaces what is stored about an object. A nil Object removes it.
type Change struct {
	ID catalog.OID
	Entry
	// StorageOnly says that a relation's descriptor is as it was.
	StorageOnly bool
	// Refreshed says that Refresh replaces the stored one, which otherwise lasts as long as its view.
	Refreshed bool
}

func (c Change) touches(table int) bool {
	if table == refreshes {
		return c.Refreshed || c.Object == nil
	}
	return !c.StorageOnly || table == relations
}

// Write stores changes under a write. If its transaction then commits, the
// caller calls committed before it releases its locks.
func (t *Tables) Write(ctx context.Context, w tableam.Write, changes []Change) (committed func(), err error) {
	stale, rows := t.split(changes)
	var fresh [tableCount][]record
	for _, c := range changes {
		c.records(func(table int, r record) {
			if c.touches(table) {
				fresh[table] = append(fresh[table], r)
			}
		})
	}
	for n := range tableCount {
		if err := t.delete(ctx, w, n, stale[n]); err != nil {
			return nil, err
		}
		ids, err := t.insert(ctx, w, n, fresh[n])
		if err != nil {
			return nil, err
		}
		for i, r := range fresh[n] {
			rows[r.owner()] = append(rows[r.owner()], rowRef{n, ids[i]})
		}
	}
	return func() { t.remember(rows) }, nil
}

// split divides the rows of changed objects into those that go and those that
// stay. Every object has a key in kept.
func (t *Tables) split(changes []Change) (stale [tableCount][]tableam.RowID, kept map[catalog.OID][]rowRef) {
	t.mu.Lock()
	defer t.mu.Unlock()
	kept = make(map[catalog.OID][]rowRef, len(changes))
	for _, c := range changes {
		kept[c.ID] = nil
		for _, ref := range t.rows[c.ID] {
			if c.touches(ref.table) {
				stale[ref.table] = append(stale[ref.table], ref.id)
			} else {
				kept[c.ID] = append(kept[c.ID], ref)
			}
		}
	}
	return stale, kept
}

func (t *Tables) remember(rows map[catalog.OID][]rowRef) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for id, refs := range rows {
		if len(refs) == 0 {
			delete(t.rows, id)
		} else {
			t.rows[id] = refs
		}
	}
}

func (t *Tables) delete(ctx context.Context, w tableam.Write, n int, ids []tableam.RowID) error {
	slices.Sort(ids)
	o := tableam.ChangeOptions{Schema: t.schemas[n], Write: w, Compression: tableam.LZ4, NoWait: true}
	for chunk := range slices.Chunk(ids, vector.MaxRows) {
		outcomes, err := t.tables[n].Delete(ctx, o, chunk)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(outcomes, func(o tableam.Outcome) bool { return o.Result != tableam.Done }) {
			return pgerr.Internal("a row of catalog table %s was concurrently changed", layouts[n].name)
		}
	}
	return nil
}

// insert returns the ids of the new rows, in their order.
func (t *Tables) insert(ctx context.Context, w tableam.Write, n int, records []record) ([]tableam.RowID, error) {
	if len(records) == 0 {
		return nil, nil
	}
	var ids []tableam.RowID
	writer, err := t.tables[n].Insert(ctx, tableam.WriteOptions{
		Schema: t.schemas[n], Write: w, Compression: tableam.LZ4,
		Placed: func(_ int, placed []tableam.RowID) error {
			ids = append(ids, placed...)
			return nil
		},
	})
	if err != nil {
		return nil, err
	}
	defer writer.Abort()
	part := writer.Part(0)
	for len(records) > 0 {
		b := encode(t.schemas[n], records)
		if err := part.Append(ctx, b); err != nil {
			return nil, err
		}
		records = records[b.Rows:]
	}
	if err := part.Close(ctx); err != nil {
		return nil, err
	}
	_, err = writer.Finish(ctx)
	return ids, err
}

// encode returns as many of the records as make one batch.
func encode(schema *tableam.Schema, records []record) *vector.Batch {
	c := codec{direction: encoding}
	for _, column := range schema.Columns {
		c.vectors = append(c.vectors, vector.New(column.Type))
	}
	b := &vector.Batch{Columns: c.vectors}
	for size := 0; b.Rows < min(len(records), vector.MaxRows) && size < vector.TargetBytes; b.Rows++ {
		c.next, size = 0, 0
		records[b.Rows].fields(&c)
		for _, v := range c.vectors {
			size += len(v.Data)
		}
	}
	return b
}

// Maintain calls f for each table, beside any writers. One call runs at a time.
func (t *Tables) Maintain(f func(generation uint64, table tableam.Table, schema *tableam.Schema) error) error {
	t.maintaining.Lock()
	defer t.maintaining.Unlock()
	for n, table := range t.tables {
		if err := f(uint64(n+1), table, t.schemas[n]); err != nil {
			return pgerr.From(err).WithWhere("maintaining catalog table %s", layouts[n].name)
		}
	}
	return nil
}

// Check runs checkFiles, and then the method's structural check, on each table.
func (t *Tables) Check(ctx context.Context, checkFiles func(generation uint64) error) error {
	for n, table := range t.tables {
		err := checkFiles(uint64(n + 1))
		if err == nil {
			err = table.Check(ctx, t.schemas[n])
		}
		if err != nil {
			return pgerr.From(err).WithWhere("checking catalog table %s", layouts[n].name)
		}
	}
	return nil
}
