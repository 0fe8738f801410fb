package engine

import (
	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/systable"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Image is the last state of a directory, with its roles and all its databases. It is in
// memory and never changes. Options.Base opens a copy-on-write clone of it.
type Image struct {
	store     *host.Image
	shared    *catalog.Template
	databases map[catalog.OID]contents
}

// contents is what a database that nobody is using holds, temporary objects apart.
type contents struct {
	schema    *catalog.Template
	relations []storedRelation
	records   []storedRecord
}

// storedRelation is what a copy keeps of a generation.
type storedRelation struct {
	systable.Storage
	id         catalog.OID
	method     string
	statistics *Statistics
	sampled    *map[int]Sampled
}

// contents needs the sequences to have been surrendered.
func (e *Engine) contents() contents {
	c, schema := contents{schema: e.catalog.Template(), records: e.storedRecords()}, e.Committed()
	for _, id := range schema.Relations() {
		if g := e.generations.newest(id); g != nil && !g.temporary {
			c.relations = append(c.relations, storedRelation{g.Storage, id, g.method, g.statistics.Load(), g.sampled.Load()})
		}
	}
	return c
}

// adopt gives a new database its catalog, and lists its generations and records as if found on disk.
func (e *Engine) adopt(c contents) error {
	e.catalog = e.shared.ForCopy(e.number, c.schema)
	all, lists := make([]generation, len(c.relations)), make([]*generation, len(c.relations))
	e.generations.lists = make(map[catalog.OID][]*generation, len(c.relations))
	for i, r := range c.relations {
		g := &all[i]
		g.Storage, g.relation, g.method, g.stamp = r.Storage, r.id, r.method, tableam.FrozenID
		g.statistics.Store(r.statistics)
		g.sampled.Store(r.sampled)
		lists[i] = g
		e.generations.lists[r.id] = lists[i : i+1 : i+1]
	}
	return e.resumeRecords(c.records)
}

// Freeze is Close, but keeps what the directory holds as an image. That of a directory on
// disk is read into memory.
func (e *Engine) Freeze() (image *Image, _ error) {
	err := e.close(func() (err error) {
		image, err = e.capture()
		return err
	})
	if err == nil && image == nil {
		err = pgerr.New(pgerr.CannotConnectNow, "the database is closed")
	}
	if err != nil {
		return nil, err
	}
	return image, nil
}

func (e *Engine) capture() (_ *Image, err error) {
	image := &Image{shared: e.shared.Template(), databases: map[catalog.OID]contents{}}
	var generations []uint64
	for _, database := range e.Databases() {
		database.sampleAll()
		c := database.contents()
		image.databases[database.number] = c
		for _, r := range c.relations {
			generations = append(generations, r.Generation)
		}
	}
	image.store, err = e.store.Image(generations)
	return image, err
}

// restore is loadAll for a store that has started from an image.
func (in *instance) restore(image *Image) error {
	in.first = in.newEngine(firstDatabaseOID)
	in.shared = catalog.NewFrom(image.shared, in.first.newOID)
	for number, c := range image.databases {
		e := in.first
		if number != firstDatabaseOID {
			e = in.newEngine(number)
		}
		if err := e.adopt(c); err != nil {
			return err
		}
		e.list(e.Database().Name)
	}
	return nil
}
