package soaktest

import (
	"crypto/md5"
	"fmt"
	"maps"
	"strings"
)

// A state describes all that one writer has written, by the name of each part.
type state map[string]string

// A writer shares tables with the others, but not rows, so it knows what its own must be.
type writer struct {
	id int
	// version numbers transactions, including those that fail.
	version int
	// acknowledged is the state after the last COMMIT that was answered, and inDoubt, if it is
	// not nil, that after one that was sent and not answered.
	acknowledged, inDoubt state
	commits               int
}

const (
	// A writer has slots of a few rows in each shared table, then one of large values and a bulk one.
	smallSlots = 8
	largeSlot  = smallSlots
	bulkSlot   = smallSlots + 1

	slotTotals = "SELECT writer, slot, count(*) AS n, sum(version) AS versions FROM slots_@ GROUP BY writer, slot"
	// summary describes a set of rows as describe does.
	summary = "concat_ws(' ', count(*), min(version), max(version), md5(string_agg(body, '' ORDER BY i)))"
)

func createShared(c *client) {
	c.exec(`CREATE TABLE heads_@ (writer int PRIMARY KEY, version int, ticket bigserial UNIQUE) USING @;
		CREATE TABLE slots_@ (writer int REFERENCES heads_@, slot int, i int, version int, body text, PRIMARY KEY (writer, slot, i)) USING @;
		CREATE INDEX ON slots_@ ((version % 100)) WHERE i < 100;
		CREATE MATERIALIZED VIEW totals_@ USING @ WITH (incremental = true, refresh_interval = '1 s') AS ` + slotTotals)
}

func (w *writer) create(c *client) {
	c.execf(`INSERT INTO heads_@ VALUES (%[1]d, 0);
		CREATE MATERIALIZED VIEW seen_@_%[1]d USING @ AS SELECT version FROM heads_@ WHERE writer = %[1]d`, w.id)
	w.acknowledged["head "+c.suffix], w.acknowledged["seen "+c.suffix] = "0", "0"
}

// transact changes both methods' tables in one transaction.
func (w *writer) transact(c *client) {
	w.version++
	next := maps.Clone(w.acknowledged)
	c.exec("BEGIN")
	for _, c.suffix = range methods {
		c.exec("UPDATE heads_@ SET version = $2, ticket = DEFAULT WHERE writer = $1", w.id, w.version)
		next["head "+c.suffix] = fmt.Sprint(w.version)
		if c.rand.IntN(8) == 0 {
			c.exec("SAVEPOINT s")
			w.change(c, maps.Clone(next))
			c.exec("ROLLBACK TO s")
		}
		w.change(c, next)
	}
	if c.rand.IntN(10) == 0 || c.err != nil {
		c.exec("ROLLBACK")
		return
	}
	w.inDoubt = next
	if c.exec("COMMIT"); c.err == nil {
		w.acknowledged, w.inDoubt = next, nil
		w.commits++
	}
}

// change does something in the database and in s. The first writer does the bulk writes.
func (w *writer) change(c *client, s state) {
	switch n := c.rand.IntN(20); {
	case w.id == 0 && n < 4:
		w.fill(c, s, bulkSlot, 4096+c.rand.IntN(1000), 10+c.rand.IntN(2)*250)
	case w.id == 0 && n < 6:
		w.bump(c, s, bulkSlot)
	case n == 6:
		w.fill(c, s, largeSlot, 1+c.rand.IntN(2), 3000<<c.rand.IntN(8))
	case n == 7:
		w.replaceTable(c, s)
	case n == 8:
		c.execf("REFRESH MATERIALIZED VIEW seen_@_%d", w.id)
		s["seen "+c.suffix] = fmt.Sprint(w.version)
	case n < 14:
		w.bump(c, s, c.rand.IntN(bulkSlot))
	default:
		w.fill(c, s, c.rand.IntN(smallSlots), c.rand.IntN(20), 1+c.rand.IntN(200))
	}
}

func slotName(c *client, slot int) string { return fmt.Sprint("slot ", c.suffix, " ", slot) }

func describe(rows, version int, digest string) string {
	return fmt.Sprint(rows, version, version, " ", digest)
}

// fill replaces the rows of a slot.
func (w *writer) fill(c *client, s state, slot, rows, width int) {
	c.exec("DELETE FROM slots_@ WHERE writer = $1 AND slot = $2", w.id, slot)
	bodies := noise(c.rand, rows*width)
	c.copyIn("slots_@", rows, func(b []byte, i int) []byte {
		return fmt.Appendf(b, "%d\t%d\t%d\t%d\t%s", w.id, slot, i, w.version, bodies[i*width:][:width])
	})
	if delete(s, slotName(c, slot)); rows > 0 {
		s[slotName(c, slot)] = describe(rows, w.version, fmt.Sprintf("%x", md5.Sum([]byte(bodies))))
	}
}

// bump updates the rows of a slot, and leaves their bodies alone.
func (w *writer) bump(c *client, s state, slot int) {
	c.exec("UPDATE slots_@ SET version = $3 WHERE writer = $1 AND slot = $2", w.id, slot, w.version)
	if old := strings.Fields(s[slotName(c, slot)]); len(old) > 0 {
		s[slotName(c, slot)] = fmt.Sprintf("%s %d %[2]d %s", old[0], w.version, old[3])
	}
}

// replaceTable drops the writer's own table, and copies a slot to one with a new name.
func (w *writer) replaceTable(c *client, s state) {
	prefix := fmt.Sprintf("own_%d_%s_", w.id, c.suffix)
	for name := range s {
		if strings.HasPrefix(name, prefix) {
			c.exec("DROP TABLE " + name)
			delete(s, name)
		}
	}
	name, slot := fmt.Sprint(prefix, w.version), smallSlots-1+c.rand.IntN(3)
	rows := fmt.Sprintf("SELECT i, version, body FROM slots_@ WHERE writer = %d AND slot = %d", w.id, slot)
	c.execf("CREATE TABLE %s USING @ AS %s; ALTER TABLE %[1]s ADD PRIMARY KEY (i)", name, rows)
	switch c.rand.IntN(4) {
	case 0:
		c.execf("TRUNCATE %s; INSERT INTO %[1]s %s", name, rows)
	case 1:
		c.execf("ALTER TABLE %s ALTER version TYPE bigint", name)
	}
	if s[name] = s[slotName(c, slot)]; s[name] == "" {
		s[name] = "0"
	}
}

// read returns the state that the database has.
func (w *writer) read(c *client) state {
	s := state{}
	for _, c.suffix = range methods {
		c.pairs(s, fmt.Sprintf(`SELECT 'head @', version::text FROM heads_@ WHERE writer = %[1]d
			UNION ALL SELECT 'seen @', version::text FROM seen_@_%[1]d
			UNION ALL SELECT 'slot @ ' || slot, %[2]s FROM slots_@ WHERE writer = %[1]d GROUP BY slot`, w.id, summary))
	}
	tables := state{}
	c.pairs(tables, fmt.Sprintf("SELECT tablename, '' FROM pg_tables WHERE starts_with(tablename, 'own_%d_')", w.id))
	for name := range tables {
		c.pairs(s, fmt.Sprintf("SELECT '%s', %s FROM %[1]s", name, summary))
		c.want(1, "SELECT count(*) FROM pg_indexes WHERE tablename = $1", name)
	}
	return s
}

// pairs adds the rows of a query to s, where no name may be twice.
func (c *client) pairs(s state, sql string) {
	c.try(sql, func(sql string) error {
		results, err := c.conn.PgConn().Exec(c.ctx, sql).ReadAll()
		if err != nil {
			return err
		}
		for _, row := range results[0].Rows {
			if _, twice := s[string(row[0])]; twice {
				return fmt.Errorf("%s is there twice", row[0])
			}
			s[string(row[0])] = string(row[1])
		}
		return nil
	})
}
