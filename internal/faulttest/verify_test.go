package faulttest

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/pgerr"
)

var sharedTables = []string{"shared_heap", "shared_hybrid"}

const setup = `
	CREATE TABLE shared_heap (id int PRIMARY KEY, v int, note text) USING heap;
	CREATE TABLE shared_hybrid (id int PRIMARY KEY, v int, note text) USING hybrid;
	CREATE INDEX ON shared_hybrid (v);
	CREATE TABLE tally AS SELECT 0 AS c0, 0 AS c1, 0 AS c2;
	CREATE TYPE labels AS ENUM ('last');
	CREATE SEQUENCE numbers`

// verify compares the database with the model and checks its structures. It returns the state
// in which it has found each client.
func (r *round) verify() (found [clients]*state) {
	err := r.inspect()
	// Work in the background may still have been loading a page when the faults ended, and its
	// failure goes to all who wait for that page. It must not last.
	if s := r.saboteur.Load(); r.parallel && s != nil && s.hasStruck() && pgerr.CodeOf(err) == pgerr.IOError {
		r.counts.add("verifications that met a fault in the background")
		err = r.inspect()
	}
	if err != nil {
		// A fault in the background may stop the database only now.
		if r.judge("verifying", err); !r.parallel || !r.stopped.Load() {
			r.fail(fmt.Errorf("verifying: %w", err))
		}
		return found
	}
	for i, c := range r.clients {
		got, complaint := &r.observed[i], ""
		for _, s := range []*state{c.state, c.doubtful} {
			if s == nil || found[i] != nil {
				break
			}
			if r.expected.reset().addState(s); got.sum == r.expected.sum {
				found[i] = s
			} else if s == c.doubtful || c.doubtful == nil {
				r.expected.reset().addState(c.state)
				complaint = got.differences(&r.expected)
			}
		}
		if found[i] == nil {
			r.fail(fmt.Errorf("client %d (in doubt: %t) differs from what was acknowledged: %s", i, c.doubtful != nil, complaint))
		}
	}
	return found
}

func (r *round) inspect() error {
	if err := r.observe(); err != nil {
		return err
	}
	return r.engine.Check(r.ctx)
}

// settle holds the database to what it has been found to be.
func (r *round) settle() {
	for i, s := range r.verify() {
		if c := r.clients[i]; s != nil {
			if s == c.doubtful {
				r.counts.add("transactions in doubt, found to have changed the database")
			}
			c.state, c.doubtful = s, nil
		}
	}
}

// observe reads all that the database holds.
func (r *round) observe() error {
	for i := range r.observed {
		r.observed[i].reset()
	}
	queries := []statement{{sql: "TABLE tally", row: func(text []byte) {
		for i, value := range bytes.Split(text, []byte("|")) {
			r.observed[i].add("tally", value)
		}
	}}}
	queries = append(queries, statement{sql: "SELECT unnest(enum_range(NULL::labels))::text UNION ALL SELECT rolname FROM pg_roles", row: func(text []byte) {
		if owner, owned := ownerOf(string(text)); owned {
			r.observed[owner].add(string(text), nil)
		}
	}})
	for _, name := range sharedTables {
		queries = append(queries, statement{sql: "TABLE " + name, row: func(text []byte) {
			id, _ := strconv.Atoi(string(text[:bytes.IndexByte(text, '|')])) // a bad one is client 0's
			r.observed[id/idStride%clients].add(name, text)
		}})
	}
	schema := r.engine.Committed()
	for _, id := range schema.Relations() {
		rel := schema.Object(id).(*catalog.Relation)
		owner, owned := ownerOf(rel.Name)
		if !owned || rel.IsState() || isLeftover(rel) {
			continue
		}
		if live := rel.LiveColumns(); rel.Name[0] == 't' {
			r.observed[owner].add(rel.Name, []byte(rel.Schema.Columns[live[len(live)-1]].Name))
		}
		if query := r.note(rel.Name, rel.Name); rel.Index == nil {
			queries = append(queries, query)
		}
	}
	for _, e := range r.engine.Databases() {
		name := e.Database().Name
		if _, owned := ownerOf(name); !owned {
			continue
		}
		if query := r.note(name, "t"); !e.IsEmpty() {
			if err := r.query(name, query); err != nil {
				return err
			}
		}
	}
	return r.query(engine.FirstDatabase, queries...)
}

// isLeftover reports whether a relation is from a concurrent build that has failed.
func isLeftover(rel *catalog.Relation) bool {
	return rel.Index != nil && (!rel.Index.Valid || strings.Contains(rel.Name, "_cc"))
}

// note observes that an object exists, and returns the query that observes its rows.
func (r *round) note(name, table string) statement {
	owner, _ := ownerOf(name)
	r.observed[owner].add(name, nil)
	return statement{sql: "TABLE " + table, row: func(text []byte) { r.observed[owner].add(name, text) }}
}

func (r *round) query(database string, statements ...statement) error {
	c, err := connect(r.engine, r.settings, database)
	if err != nil {
		return err
	}
	for _, s := range statements {
		if err == nil {
			err = c.run(s)
		}
	}
	r.judge("closing", c.Close(nil))
	return err
}
