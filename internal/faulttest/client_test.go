package faulttest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/pgerr"
)

// A client runs random transactions, and keeps its part of the model.
type client struct {
	*round
	number int
	rand   *rand.Rand
	conn   *conn
	// onlooker is nil most of the time.
	onlooker *onlooker
	// pause gives the others their turn.
	pause func()
	// named counts the names that the client has made up.
	named int

	// state is what has been acknowledged, and doubtful what a commit in doubt makes of it.
	state, doubtful *state
	// drawn has the values of the sequence that the present transaction has been given.
	drawn []int64
}

// An action changes a state, and returns the statement that does the same to the database.
// That is empty if the action does not apply.
type action func(*client, *state) statement

type weighted struct {
	weight int
	action action
}

// skewed makes a few actions far more common, so that each life goes deep in other places.
func skewed(r *rand.Rand, actions []weighted) []weighted {
	actions = slices.Clone(actions)
	for i := range actions {
		actions[i].weight *= pick(r, 1, 1, 2, 2, 2, 4, 20)
	}
	return actions
}

func (c *client) choose(from []weighted, s *state) statement {
	total := 0
	for _, w := range from {
		total += w.weight
	}
	for {
		n := c.rand.IntN(total)
		i := 0
		for ; n >= from[i].weight; i++ {
			n -= from[i].weight
		}
		if st := from[i].action(c, s); st.sql != "" {
			return st
		}
	}
}

func (c *client) oneIn(n int) bool { return c.rand.IntN(n) == 0 }

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func (c *client) work(transactions int) {
	var err error
	if c.conn, err = connect(c.engine, c.settings, engine.FirstDatabase); err != nil {
		c.judge("connecting", err)
		return
	}
	for ; transactions > 0 && c.going(); transactions-- {
		c.drawn = c.drawn[:0]
		switch c.rand.IntN(40) {
		case 0, 1, 2, 3:
			c.look()
		case 4, 5:
			c.lookAway(true)
		case 6:
			c.backUp()
		}
		switch next := c.state.clone(); c.rand.IntN(11) {
		case 0, 1, 2, 3:
			c.commit(c.conn, next, c.choose(c.transactional, next))
		case 4, 5, 6:
			c.block(next)
		case 7, 8:
			c.commit(c.conn, next, c.choose(c.standalone, next))
		case 9:
			c.reload(next)
		default:
			c.elsewhere(next)
		}
	}
	c.lookAway(true)
	c.judge("closing", c.conn.Close(nil))
}

func (c *client) send(to *conn, s statement) error {
	c.pause()
	err := to.run(s)
	c.trace("client %d: %s: %v", c.number, s.sql, err)
	if err == nil && s.answered != nil {
		c.fail(s.answered())
	}
	c.judge(s.sql, err)
	return err
}

func (c *client) sendSQL(sql string) error { return c.send(c.conn, statement{sql: sql}) }

// commit sends the statement that ends a transaction, and notes the outcome.
func (c *client) commit(to *conn, next *state, s statement) {
	switch err := c.send(to, s); {
	case err == nil:
		c.state = next
		c.acknowledge(c.drawn)
		c.counts.add("transactions acknowledged")
	case saysStopped(err):
		c.doubtful = next
		c.counts.add("transactions in doubt")
	default:
		c.counts.add("transactions refused")
	}
}

func saysStopped(err error) bool {
	return err != nil && strings.Contains(pgerr.From(err).Hint, "database has stopped")
}

// block runs several statements as one transaction, which outlives those that fail after a
// savepoint.
func (c *client) block(next *state) {
	err := c.sendSQL("BEGIN ISOLATION LEVEL " + pick(c.rand, "READ COMMITTED", "READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"))
	var saved *state
	for n := 1 + c.rand.IntN(4); n > 0 && err == nil; n-- {
		if c.oneIn(3) {
			if saved, err = next.clone(), c.sendSQL("SAVEPOINT s"); err != nil {
				break
			}
		}
		err = c.send(c.conn, c.choose(c.transactional, next))
		if saved != nil && (err != nil || c.oneIn(3)) && c.going() {
			next, err = saved.clone(), c.sendSQL("ROLLBACK TO s")
		}
	}
	if err == nil && !c.oneIn(6) {
		c.commit(c.conn, next, statement{sql: "COMMIT"})
	} else {
		_ = c.sendSQL("ROLLBACK") // send has judged it
		c.counts.add("transactions rolled back")
	}
}

// elsewhere writes in one of the client's databases, or else has autovacuum run.
func (c *client) elsewhere(next *state) {
	name, _ := c.pick(next, database)
	if name == "" && !c.oneIn(20) {
		c.judge("autovacuum", c.engine.Autovacuum(c.ctx))
		return
	}
	// A template has no files until it is first changed.
	s := statement{sql: "COMMENT ON SCHEMA public IS 'changed'"}
	if name != "" {
		s = c.writeElsewhere(next, name)
	}
	name = cmp.Or(name, "template1")
	there, err := connect(c.engine, c.settings, name)
	if err != nil {
		c.judge("connecting", err)
		return
	}
	c.commit(there, next, s)
	c.judge("closing", there.Close(nil))
}

func (c *client) writeElsewhere(next *state, name string) statement {
	sql := ""
	if next.objects[name].rows == nil {
		sql = fmt.Sprintf("CREATE TABLE t (id serial PRIMARY KEY, v int, note text) USING %s;", c.method())
		next.objects[name] = object{kind: database, rows: rows{}}
	}
	return sqlf("%s SELECT nextval('t_id_seq'); %s; %s", sql, c.generate(next.edit(name), "t"),
		pick(c.rand, c.changeRole, c.checkpoint)(next).sql)
}

// pick returns an object of some kinds, or no name.
func (c *client) pick(s *state, kinds kind) (string, object) {
	names := s.names(kinds)
	if len(names) == 0 {
		return "", object{}
	}
	name := pick(c.rand, names...)
	return name, s.objects[name]
}

// newName returns a name from which ownerOf can tell the client.
func (c *client) newName(letter byte) string {
	c.named++
	return fmt.Sprintf("%c%d_%d", letter, c.number, c.named)
}

func ownerOf(name string) (client int, ok bool) {
	if len(name) < 4 || name[2] != '_' || name[1] < '0' || name[1] >= '0'+clients {
		return 0, false
	}
	return int(name[1] - '0'), true
}

func (c *client) method() string { return pick(c.rand, "heap", "hybrid") }
