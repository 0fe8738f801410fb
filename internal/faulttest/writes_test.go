package faulttest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"strings"
)

// transactional is what may run inside a transaction block.
var transactional = []weighted{
	{10, (*client).insert},
	{6, (*client).insertMany},
	{6, (*client).copyIn},
	{10, (*client).update},
	{8, (*client).delete},
	{5, (*client).upsert},
	{3, (*client).transfer},
	{4, (*client).count},
	{4, (*client).draw},
	{4, (*client).read},
	{1, (*client).spill},
	{6, (*client).createTable},
	{3, (*client).alterTable},
	{2, (*client).truncate},
	{3, (*client).createIndex},
	{4, (*client).createView},
	{8, (*client).refresh},
	{3, (*client).dropRelation},
	{1, (*client).changeRole},
	{1, (*client).changeLabel},
	{3, (*client).checkpoint},
}

// noise is text that compresses poorly.
var noise = func() string {
	r, b := rand.New(rand.NewPCG(1, 2)), make([]byte, 64<<10)
	for i := range b {
		b[i] = 'a' + byte(r.IntN(26))
	}
	return string(b)
}()

func (c *client) excerpt(n int) string { return noise[c.rand.IntN(len(noise)-n):][:n] }

// note returns text that is large once in so many times. A large one may be compressed in
// its row, or go out of line.
func (c *client) note(rarity int) string {
	switch {
	case !c.oneIn(rarity):
		return c.excerpt(1 + c.rand.IntN(150))
	case c.oneIn(4):
		return strings.Repeat(c.excerpt(30), 100)
	}
	return c.excerpt(2100 + c.rand.IntN(12000))
}

func (c *client) value() int { return c.rand.IntN(1000) }

// span returns the first and the last of up to n of the client's ids.
func (c *client) span(n int) (lo, hi int) {
	n = 1 + c.rand.IntN(n)
	lo = c.number*idStride + c.rand.IntN(c.ids-n+1)
	return lo, lo + n - 1
}

func (c *client) anySpan() (lo, hi int) { return c.span(pick(c.rand, 2, 8, c.ids)) }

// mine is the condition for the client's rows.
func (c *client) mine() string {
	return fmt.Sprintf("id BETWEEN %d AND %d", c.number*idStride, c.number*idStride+c.ids)
}

func sqlf(format string, args ...any) statement { return statement{sql: fmt.Sprintf(format, args...)} }

// values puts a few rows in place, and returns them as SQL. It keeps to unused ids unless
// replace is set.
func (c *client) values(into rows, replace bool) string {
	var list []string
	for id, last := c.span(4); id <= last; id++ {
		if _, taken := into[id]; replace || !taken {
			into[id] = row{c.value(), c.note(10)}
			list = append(list, fmt.Sprintf("(%d, %d, '%s')", id, into[id].v, into[id].note))
		}
	}
	return strings.Join(list, ", ")
}

func (c *client) insert(s *state) statement {
	name, _ := c.pick(s, anyTable)
	if list := c.values(s.edit(name), false); list != "" {
		return sqlf("INSERT INTO %s VALUES %s", name, list)
	}
	return statement{}
}

func (c *client) upsert(s *state) statement {
	name, o := c.pick(s, sharedTable|index)
	if o.kind == index {
		if name = o.on; !o.unique {
			return statement{}
		}
	}
	list := c.values(s.edit(name), true)
	if c.oneIn(3) {
		return sqlf("MERGE INTO %s t USING (VALUES %s) s (id, v, note) ON t.id = s.id AND t.%s WHEN MATCHED THEN UPDATE SET v = s.v, note = s.note "+
			"WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.v, s.note)", name, list, c.mine())
	}
	return sqlf("INSERT INTO %s VALUES %s ON CONFLICT (id) DO UPDATE SET v = excluded.v, note = excluded.note", name, list)
}

func (c *client) insertMany(s *state) statement {
	name, _ := c.pick(s, anyTable)
	return statement{sql: c.generate(s.edit(name), name)}
}

// generate replaces a range of a table's rows.
func (c *client) generate(into rows, table string) string {
	return c.generateWide(into, table, 300)
}

func (c *client) generateWide(into rows, table string, width int) string {
	lo, hi := c.span(c.ids)
	v, note := c.value(), c.excerpt(1+c.rand.IntN(width))
	for id := lo; id <= hi; id++ {
		into[id] = row{v + id, note + strconv.Itoa(id)}
	}
	return fmt.Sprintf("DELETE FROM %s WHERE id BETWEEN %d AND %d; INSERT INTO %[1]s SELECT g, %[4]d + g, '%[5]s' || g FROM generate_series(%[2]d, %[3]d) g",
		table, lo, hi, v, note)
}

func (c *client) copyIn(s *state) statement {
	name, o := c.pick(s, anyTable)
	into, rejects := s.edit(name), ""
	if o.kind == sharedTable && c.oneIn(3) {
		rejects = ", REJECT_TABLE 'pg_temp.rejects'"
	}
	var input []byte
	for id, last := c.span(c.ids); id <= last; id++ {
		if _, taken := into[id]; !taken {
			into[id] = row{c.value(), c.note(c.ids / 2)}
			input = fmt.Appendf(input, "%d,%d,%s\n", id, into[id].v, into[id].note)
		} else if rejects != "" {
			input = fmt.Appendf(input, "%d,0,duplicate\n", id)
		}
	}
	return statement{sql: "COPY " + name + " (id, v, note) FROM STDIN (FORMAT csv" + rejects + ")", input: string(input)}
}

func (c *client) update(s *state) statement {
	name, _ := c.pick(s, anyTable)
	lo, hi := c.anySpan()
	step, note, set := 1+c.rand.IntN(9), "", ""
	if hi-lo < 4 && c.oneIn(2) {
		note = c.note(4)
		set = ", note = '" + note + "'"
	}
	all := s.edit(name)
	for id, r := range all {
		if lo <= id && id <= hi {
			if r.v += step; note != "" {
				r.note = note
			}
			all[id] = r
		}
	}
	return sqlf("UPDATE %s SET v = v + %d%s WHERE id BETWEEN %d AND %d", name, step, set, lo, hi)
}

func (c *client) delete(s *state) statement {
	name, _ := c.pick(s, anyTable)
	lo, hi := c.span(c.ids)
	spared := c.rand.IntN(2 * groups)
	maps.DeleteFunc(s.edit(name), func(id int, _ row) bool { return lo <= id && id <= hi && id%groups != spared })
	return sqlf("DELETE FROM %s WHERE id BETWEEN %d AND %d AND id %% %d <> %d", name, lo, hi, groups, spared)
}

// transfer replaces a range of one table with that of another, by way of a temporary table.
func (c *client) transfer(s *state) statement {
	from, source := c.pick(s, anyTable)
	to, _ := c.pick(s, anyTable)
	lo, hi := c.span(c.ids)
	into := s.edit(to)
	for id := lo; id <= hi; id++ {
		if delete(into, id); source.rows[id].note != "" {
			into[id] = source.rows[id]
		}
	}
	return sqlf("CREATE TEMP TABLE passing AS SELECT id, v, note FROM %s WHERE id BETWEEN %d AND %d; DELETE FROM %s WHERE id BETWEEN %[2]d AND %[3]d;"+
		"INSERT INTO %[4]s SELECT * FROM passing; DROP TABLE passing", from, lo, hi, to)
}

// count makes the clients wait for each other, and build on each other's commits.
func (c *client) count(s *state) statement {
	s.tally++
	return sqlf("UPDATE tally SET c%d = c%[1]d + 1", c.number)
}

// draw takes values from the sequence, which must be above all that have been acknowledged.
func (c *client) draw(*state) statement {
	floor, first := c.highestDrawn(), len(c.drawn)
	st := sqlf("SELECT nextval('numbers') FROM generate_series(1, %d)", pick(c.rand, 1, 3, 50))
	st.row = func(text []byte) {
		n, _ := strconv.ParseInt(string(text), 10, 64) // zero fails below
		c.drawn = append(c.drawn, n)
	}
	st.answered = func() error {
		for _, n := range c.drawn[first:] {
			if n <= floor {
				return fmt.Errorf("the sequence gave %d after %d", n, floor)
			}
		}
		return nil
	}
	return st
}

func (c *client) read(s *state) statement { return c.readOne(s, anyTable|view) }

func (c *client) readOne(s *state, kinds kind) statement { return c.readAll(c.pick(s, kinds)) }

func (c *client) readAll(name string, o object) statement {
	var want facts
	want.addRows(name, o)
	st := sqlf("SELECT * FROM %s", name)
	if !o.grouped {
		st.sql += " WHERE " + c.mine() + pick(c.rand, "", " ORDER BY id LIMIT 1000")
	}
	return st.expecting(name, &want)
}

// spill needs temporary files, where memory is short.
func (c *client) spill(*state) statement {
	if c.options.MemoryLimit == 0 {
		return statement{}
	}
	var want facts
	want.add("count", []byte("1200"))
	return sqlf("SELECT count(pad) FROM (SELECT %s g || repeat('x', 1000) AS pad FROM generate_series(1, 1200) g %s) s",
		pick(c.rand, "", "DISTINCT"), pick(c.rand, "GROUP BY 1", "ORDER BY 1 LIMIT 1e9")).expecting("count", &want)
}

func (st statement) expecting(subject string, want *facts) statement {
	var got facts
	st.row = func(text []byte) { got.add(subject, text) }
	st.answered = func() error {
		if got.sum != want.sum {
			return fmt.Errorf("%s: %s", st.sql, got.differences(want))
		}
		return nil
	}
	return st
}
