package table

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/index"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Options says who writes, and how.
type Options struct {
	// Snapshot is what the statement reads. It is held until the statement is closed.
	Snapshot tableam.Snapshot
	// Write returns the statement's write id. It is called only if one is needed.
	Write func() (tableam.Write, error)
	// Compression is for columns that declare none.
	Compression tableam.Compression
	// Style prints the values in error messages. Nil is the default style.
	Style    *datum.Style
	Compiler Compiler
	// Triggers is needed by Watch alone.
	Triggers Triggers
	// Role is the one that writes. With a nil Authority it makes no difference.
	Role      catalog.OID
	Authority Authority
	// Restricted refuses to leave triggers for the end of the transaction.
	Restricted bool
	// Replica is session_replication_role, under which foreign keys are not enforced.
	Replica bool
	// Workers is the most goroutines for building an index.
	Workers int
	// Memory is charged with the keys that await a check.
	Memory *mem.Account
}

// Statement is the writes of one statement, and the work that they leave for its
// end. It is for one goroutine at a time; the parts of its writers are for several.
type Statement struct {
	txn     *Txn
	options Options
	write   tableam.Write
	// serial is held by a worker that uses the session or the transaction.
	serial sync.Mutex

	tables []catalog.OID
	// changers has those that have written.
	changers []*Changer
	queue    []task
	// final is set at the commit, when nothing can be put off any longer.
	final bool

	// cause is the statement for which this one carries out a foreign key action, or nil.
	// That one has the series of both.
	cause   *Statement
	series  []*series
	watches []*Watch
	// early and triggered have the triggers that are to join the queue, before and after
	// the checks.
	early, triggered []task
	lastPostponed    *span
}

// A task is work that is due at the end of a statement, unless it is deferred.
type task interface {
	// origin returns the table whose change called for it.
	origin() catalog.OID
	// perform does the work, or passes it to the transaction.
	perform(ctx context.Context, s *Statement) error
}

func (s *Statement) root() *Statement { return cmp.Or(s.cause, s) }

// defers reports whether a constraint's work is put off until later in the transaction.
func (s *Statement) defers(id catalog.OID, deferrable, initially bool) bool {
	return deferrable && !s.final && s.txn.timing.defers(id, initially)
}

func (s *Statement) postpone(t task) {
	s.txn.deferred, s.txn.last = append(s.txn.deferred, t), s.options
}

// Start makes s a new statement of t.
func (s *Statement) Start(t *Txn, o Options) { s.txn, s.options = t, o }

// follower returns a statement for work that one with the given options has caused.
func (t *Txn) follower(o Options, snapshot tableam.Snapshot) *Statement {
	o.Snapshot, o.Write = snapshot, t.db.NewWrite
	return &Statement{txn: t, options: o}
}

// Write returns the statement's write id.
func (s *Statement) Write() (_ tableam.Write, err error) {
	if s.write == nil {
		s.write, err = s.options.Write()
	}
	return s.write, err
}

// Exclusively calls f, which uses the session, while no part of a writer does.
func (s *Statement) Exclusively(f func() error) error {
	s.serial.Lock()
	defer s.serial.Unlock()
	return f()
}

// Finish stores what is still buffered, and runs the foreign key actions, checks
// and triggers that are due. Those that are deferred pass to the transaction.
func (s *Statement) Finish(ctx context.Context) error {
	if err := s.finishChangers(ctx); err != nil {
		return err
	}
	// Actions add to the queue, so a cascade of any depth needs no stack.
	for len(s.queue) > 0 {
		c := s.queue[0]
		s.queue[0], s.queue = nil, s.queue[1:]
		if err := work.Err(ctx); err != nil {
			return err
		}
		if err := c.perform(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

func (s *Statement) finishChangers(ctx context.Context) error {
	for _, c := range s.changers {
		if err := c.finish(ctx); err != nil {
			return err
		}
	}
	if len(s.early)+len(s.triggered) > 0 {
		s.queue, s.early, s.triggered = slices.Concat(s.early, s.queue, s.triggered), nil, nil
	}
	return nil
}

// Close releases what the statement holds, whether or not it has finished.
func (s *Statement) Close() {
	for _, c := range s.changers {
		c.close()
	}
	for _, r := range s.series {
		r.log.close()
	}
	if len(s.tables) > 0 {
		s.txn.statements = slices.DeleteFunc(s.txn.statements, func(other *Statement) bool { return other == s })
	}
	s.changers, s.tables, s.series = nil, nil, nil
}

func (s *Statement) use(table catalog.OID) {
	if len(s.tables) == 0 {
		s.txn.statements = append(s.txn.statements, s)
	}
	if !slices.Contains(s.tables, table) {
		s.tables = append(s.tables, table)
	}
}

// A target is a table that a statement has open.
type target struct {
	*shape
	statement *Statement
	stored    *Stored
	namespace string
	// watch is nil unless the rows that are written here fire triggers.
	watch *Watch
	// trees has the generation of each index, once openTrees has been called.
	trees []*index.Index
	// reserves says that unique keys have been reserved before they are fed.
	reserves bool
}

func (s *Statement) target(rel *catalog.Relation, stored *Stored) target {
	return target{shape: stored.shapeOf(rel), statement: s, stored: stored, namespace: s.txn.db.Namespace(rel.Namespace)}
}

func (s *Statement) open(rel *catalog.Relation, snapshot tableam.Snapshot) (target, error) {
	stored, err := s.txn.db.Open(rel, snapshot)
	if err != nil {
		return target{}, err
	}
	return s.target(rel, stored), nil
}

func (t *target) openTrees() (err error) {
	if len(t.trees) == len(t.indexes) {
		return nil
	}
	trees := make([]*index.Index, len(t.indexes))
	for i, ix := range t.indexes {
		if trees[i], err = t.statement.txn.db.OpenIndex(ix.rel); err != nil {
			return err
		}
	}
	t.trees = trees
	return nil
}

// blame names a constraint of the table in an error's fields.
func (t *target) blame(e *pgerr.Error, constraint string) *pgerr.Error {
	e.Schema, e.Table, e.Constraint = t.namespace, t.rel.Name, constraint
	return e
}

// reportRows tells a serializable transaction that it has changed the table.
func (t *target) reportRows() error {
	if serial := t.statement.txn.db.Serializable(); serial != nil {
		return serial.WriteRows(t.rel.OID)
	}
	return nil
}

// manyKeys is the number of keys at once that are reported as the whole table.
const manyKeys = 1024

// reportKeys tells a serializable transaction which keys it has added or removed.
func (t *target) reportKeys(ix *indexShape, e *index.Entries) error {
	serial := t.statement.txn.db.Serializable()
	if serial == nil {
		return nil
	}
	if e.Len() > manyKeys {
		return serial.WriteTable(t.rel.OID)
	}
	for i := range e.Len() {
		if err := serial.WriteKey(t.rel.OID, ix.rel.OID, e.Key(i)); err != nil {
			return err
		}
	}
	return nil
}

// reportLookup tells a serializable transaction that it has looked for a key.
func (t *target) reportLookup(ix *indexShape, tree *index.Index, key []byte) error {
	serial := t.statement.txn.db.Serializable()
	if serial == nil {
		return nil
	}
	r := tree.Prefix(key)
	return serial.ReadRange(t.rel.OID, ix.rel.OID, r.Low, r.High)
}

func errConcurrent(verb string) error {
	return pgerr.New(pgerr.SerializationFailure, "could not serialize access due to concurrent %s", verb)
}
