package engine

import (
	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/tableam"
)

// WorkMethod stores the tables that Barge makes for its own work.
const WorkMethod = "hybrid"

// Scratch is a table that belongs to no relation, and is never logged.
type Scratch struct {
	tableam.Table
	files *host.Generation
}

// NewScratch returns an empty table, which the caller drops.
func (e *Engine) NewScratch() (*Scratch, error) {
	id, err := e.store.NextID()
	if err != nil {
		return nil, err
	}
	s := &Scratch{files: e.store.Generation(id, true)}
	s.Table, err = e.methods[WorkMethod].Open(s.files)
	return s, err
}

// Drop deletes the table.
func (s *Scratch) Drop() error { return s.files.Drop() }
