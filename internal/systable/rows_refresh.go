package systable

import (
	"time"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// Report is what a refresh of a materialized view says about itself.
type Report struct {
	// At is when it took its snapshot.
	At                      time.Time
	Duration                time.Duration
	Rows, Inserted, Deleted int64
	Incremental             bool
	Reason                  string
	// Signature is opaque: a refresh can build only on one that had the same.
	Signature string
}

// Refresh is what is stored about the last refresh of a materialized view.
type Refresh struct {
	Report
	// ID is a write id that names the refresh.
	ID tableam.WriteID
	// Bookmark is the stored form of its snapshot.
	Bookmark []byte
	// Lapsed says why the bookmark does not hold the inputs, and is empty if it does.
	Lapsed      string
	Inputs      []Input
	Definitions []Definition
}

// Input is a table or a materialized view that a refresh has read.
type Input struct {
	Relation   catalog.OID
	Generation uint64
	// Indirect is set if only a function reads it.
	Indirect bool
	// Indexes has the generations of the indexes that the refresh could use.
	Indexes []uint64
}

// Definition is a digest of a view, a function or a type, as a refresh found it.
type Definition struct {
	Object catalog.OID
	Digest uint64
}

// A refreshRow keeps its lists as uvarints:
//
//	inputs       { relation | generation | indirect | count | index generation ... } ...
//	definitions  { object | digest } ...
type refreshRow struct {
	view catalog.OID
	Refresh
}

func (r *refreshRow) fields(c *codec) {
	at, inputs, definitions := r.At.UnixMicro(), encodeInputs(r.Inputs), encodeDefinitions(r.Definitions)
	c.oid("view", &r.view)
	integer(c, "id", sqltype.Int8, &r.ID)
	integer(c, "at", sqltype.Int8, &at)
	integer(c, "duration", sqltype.Int8, &r.Duration)
	integer(c, "rows", sqltype.Int8, &r.Rows)
	integer(c, "inserted", sqltype.Int8, &r.Inserted)
	integer(c, "deleted", sqltype.Int8, &r.Deleted)
	c.boolean("incremental", &r.Incremental)
	c.text("reason", &r.Reason)
	signature := []byte(r.Signature)
	c.bytes("signature", &signature)
	c.bytes("bookmark", &r.Bookmark)
	c.text("lapsed", &r.Lapsed)
	c.bytes("inputs", &inputs)
	c.bytes("definitions", &definitions)
	if c.direction != decoding {
		return
	}
	in, defined := wal.NewDecoder(inputs), wal.NewDecoder(definitions)
	r.At, r.Signature, r.Inputs, r.Definitions = time.UnixMicro(at), string(signature), decodeInputs(in), decodeDefinitions(defined)
	if in.Err() != nil || defined.Err() != nil {
		c.err = pgerr.Corrupt("the catalog has a bad record of a refresh of view %d", r.view)
	}
}

func (r *refreshRow) owner() catalog.OID { return r.view }

func (r *refreshRow) attach(e *Entry) error {
	if rel, ok := e.Object.(*catalog.Relation); !ok || rel.Kind != catalog.MaterializedView || e.Refresh != nil {
		return pgerr.Corrupt("the catalog has a stray refresh of object %d", r.view)
	}
	e.Refresh = &r.Refresh
	return nil
}

func encodeInputs(inputs []Input) (b []byte) {
	for _, in := range inputs {
		var indirect uint64
		if in.Indirect {
			indirect = 1
		}
		b = wal.AppendUints(b, uint64(in.Relation), in.Generation, indirect, uint64(len(in.Indexes)))
		b = wal.AppendUints(b, in.Indexes...)
	}
	return b
}

func decodeInputs(d *wal.Decoder) (inputs []Input) {
	for d.More() {
		in := Input{Relation: catalog.OID(d.Uint()), Generation: d.Uint(), Indirect: d.Uint() != 0}
		for n := d.Uint(); n > 0 && d.Err() == nil; n-- {
			in.Indexes = append(in.Indexes, d.Uint())
		}
		inputs = append(inputs, in)
	}
	return inputs
}

func encodeDefinitions(definitions []Definition) (b []byte) {
	for _, d := range definitions {
		b = wal.AppendUints(b, uint64(d.Object), d.Digest)
	}
	return b
}

func decodeDefinitions(d *wal.Decoder) (definitions []Definition) {
	for d.More() {
		definitions = append(definitions, Definition{catalog.OID(d.Uint()), d.Uint()})
	}
	return definitions
}
