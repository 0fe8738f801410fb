package soaktest

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

// A mix is the long run's data and work. Each table exists once for each access method, and
// keeps its number of rows.
type mix struct {
	accounts, orders, docs, backlog int
	// batch is the size of a bulk load, and sorted the number of rows in a large sort.
	batch, sorted int
	// serial gives names and keys that never recur.
	serial atomic.Int64
}

const (
	branches = 20
	// batches is how many loads the table of events keeps.
	batches = 6
	wards   = 5

	branchTotals = `SELECT b.name, count(*) AS n, sum(a.balance) AS balance, max(a.touched) AS touched
		FROM accounts_@ a JOIN branches_@ b ON b.id = a.branch GROUP BY b.name`
	kindTotals = `SELECT kind, count(*) AS n, sum(amount) AS amount FROM events_@ GROUP BY kind`
	bigLines   = `SELECT o.id, o.account, l.n, l.amount FROM orders_@ o JOIN lines_@ l ON l.order_id = o.id WHERE l.amount > 50`
)

func (m *mix) create(c *client) {
	c.execf(`SET default_table_access_method = @;
		CREATE TABLE branches_@ (id int PRIMARY KEY, name text NOT NULL);
		INSERT INTO branches_@ SELECT i, 'branch ' || i FROM generate_series(0, %[1]d - 1) i;
		CREATE TABLE accounts_@ (id int PRIMARY KEY, branch int REFERENCES branches_@, balance bigint NOT NULL, touched bigint, note text);
		INSERT INTO accounts_@ SELECT i, i %% %[1]d, 0, -i, md5(i::text) FROM generate_series(0, %[2]d - 1) i;
		CREATE INDEX ON accounts_@ (touched);
		CREATE TABLE orders_@ (id bigint PRIMARY KEY, slot int UNIQUE, account int REFERENCES accounts_@, total int, code uuid UNIQUE DEFAULT gen_random_uuid());
		CREATE TABLE lines_@ (order_id bigint REFERENCES orders_@ ON DELETE CASCADE, n int, amount int CHECK (amount >= 0), PRIMARY KEY (order_id, n));
		INSERT INTO orders_@ SELECT -i, i, i, 6 * (i %% 50) FROM generate_series(0, %[3]d - 1) i;
		INSERT INTO lines_@ SELECT id, n, n * total / 6 FROM orders_@, generate_series(1, 3) n;
		CREATE TABLE docs_@ (id int PRIMARY KEY, body text, digest text, reads int DEFAULT 0);
		CREATE TABLE queue_@ (id bigserial PRIMARY KEY, payload jsonb);
		INSERT INTO queue_@ (payload) SELECT jsonb_build_object('job', i) FROM generate_series(1, %[4]d) i;
		CREATE TABLE doctors_@ (ward int, id int, on_call bool, PRIMARY KEY (ward, id));
		INSERT INTO doctors_@ SELECT w, i, true FROM generate_series(0, %[5]d - 1) w, generate_series(0, 1) i;
		CREATE TABLE events_@ (batch bigint, n int, kind int, amount numeric(10, 2), note text, PRIMARY KEY (batch, n));
		CREATE TABLE staged_@ (LIKE events_@ INCLUDING ALL);
		CREATE TABLE report_@ ();
		CREATE MATERIALIZED VIEW branch_totals_@ WITH (incremental = true) AS `+branchTotals+`;
		CREATE MATERIALIZED VIEW kind_totals_@ WITH (incremental = true) AS `+kindTotals+`;
		CREATE MATERIALIZED VIEW grand_total_@ WITH (incremental = true, refresh_interval = '10 s') AS SELECT sum(n) AS n FROM kind_totals_@;
		CREATE MATERIALIZED VIEW big_lines_@ WITH (incremental = true, refresh_interval = '5 s') AS `+bigLines+`;
		CREATE UNIQUE INDEX ON big_lines_@ (id, n);
		CREATE MATERIALIZED VIEW richest_@ AS SELECT id, balance FROM accounts_@ ORDER BY balance DESC LIMIT 1000`,
		branches, m.accounts, m.orders, m.backlog, wards)
	for id := range m.docs {
		m.writeDoc(c, id)
	}
	for range batches {
		m.load(c, "events_@")
	}
}

// A job is work that starts at a fixed rate.
type job struct {
	name  string
	every time.Duration
	// alone keeps a job from overlapping itself.
	alone bool
	run   func(*client)
}

// jobs lists what is done on each access method.
func (m *mix) jobs() []job {
	const ms, s = time.Millisecond, time.Second
	return []job{
		{"read", 20 * ms, false, m.read},
		{"transfer", 40 * ms, false, m.transfer},
		{"order", 100 * ms, false, m.order},
		{"queue", 50 * ms, false, m.queue},
		{"roll back", 200 * ms, false, m.rollBack},
		{"errors", 500 * ms, false, m.errors},
		{"serializable", 200 * ms, false, m.serializable},
		{"prepare", 250 * ms, false, m.prepare},
		{"cursor", s, false, m.cursor},
		{"large value", 500 * ms, false, m.largeValue},
		{"temporary table", s, false, m.temporary},
		{"notify", 500 * ms, false, m.notify},
		{"cancel", 2 * s, false, m.cancel},
		{"DDL", 2 * s, false, m.ddl},
		{"refresh", 3 * s, true, func(c *client) { c.exec("REFRESH MATERIALIZED VIEW branch_totals_@") }},
		{"roll events", 5 * s, true, m.rollEvents},
		{"replace tables", 10 * s, true, m.replace},
		{"long snapshot", 15 * s, true, m.snapshot},
		{"sort", 30 * s, true, m.sort},
		{"database", 30 * s, true, m.database},
	}
}

func (m *mix) read(c *client) {
	c.want(1, "SELECT count(*) FROM accounts_@ a JOIN branches_@ b ON b.id = a.branch WHERE a.id = $1", c.rand.IntN(m.accounts))
	c.want(0, "SELECT total - (SELECT sum(amount) FROM lines_@ WHERE order_id = o.id) FROM orders_@ o WHERE slot = $1", c.rand.IntN(m.orders))
}

func (m *mix) transfer(c *client) {
	a, b, amount := c.rand.IntN(m.accounts), c.rand.IntN(m.accounts), c.rand.IntN(200)-100
	c.exec("BEGIN")
	c.exec("UPDATE accounts_@ SET balance = balance - $2 WHERE id = $1", min(a, b), amount)
	c.exec("UPDATE accounts_@ SET balance = balance + $2, touched = $3 WHERE id = $1", max(a, b), amount, m.serial.Add(1))
	c.exec("COMMIT")
}

// order replaces the order in a slot with a new one.
func (m *mix) order(c *client) {
	id, slot, unit := m.serial.Add(1), c.rand.IntN(m.orders), c.rand.IntN(50)
	c.exec("BEGIN")
	c.exec("SELECT pg_advisory_xact_lock($1)", slot)
	c.exec("DELETE FROM orders_@ WHERE slot = $1", slot)
	c.exec("INSERT INTO orders_@ VALUES ($1, $2, $3, $4)", id, slot, c.rand.IntN(m.accounts), 6*unit)
	c.exec("INSERT INTO lines_@ SELECT $1, n, n * $2 FROM generate_series(1, 3) n", id, unit)
	c.exec("COMMIT")
}

func (m *mix) queue(c *client) {
	c.exec(`WITH taken AS (DELETE FROM queue_@ WHERE id = (SELECT id FROM queue_@ ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED) RETURNING id)
		INSERT INTO queue_@ (payload) SELECT jsonb_build_object('job', id, 'by', $1::int) FROM taken`, c.rand.IntN(1000))
}

func (m *mix) rollBack(c *client) {
	id := c.rand.IntN(m.accounts)
	c.exec("BEGIN")
	c.exec("UPDATE accounts_@ SET note = md5(note) WHERE id = $1", id)
	c.exec("SAVEPOINT s")
	c.exec("UPDATE accounts_@ SET balance = balance + 1 WHERE id = $1", id)
	c.exec("INSERT INTO queue_@ (payload) VALUES ($1)", `"never"`)
	if c.rand.IntN(2) == 0 {
		c.exec("ROLLBACK TO s; COMMIT")
	} else {
		c.exec("RELEASE s; ROLLBACK")
	}
}

func (m *mix) errors(c *client) {
	c.fail("23505", "INSERT INTO branches_@ VALUES ($1, 'again')", c.rand.IntN(branches))
	c.fail("23503", "INSERT INTO lines_@ VALUES ($1, 1, 1)", -1<<40)
	c.fail("22012", "SELECT 1 / (id - $1) FROM branches_@", c.rand.IntN(branches))
	c.fail("42P01", fmt.Sprintf("SELECT FROM missing_%d", m.serial.Add(1)))
}

// serializable would leave a ward with nobody on call under a weaker level.
func (m *mix) serializable(c *client) {
	ward := c.rand.IntN(wards)
	c.exec("BEGIN ISOLATION LEVEL SERIALIZABLE")
	onCall := c.number("SELECT count(*) FROM doctors_@ WHERE ward = $1 AND on_call", ward)
	c.exec("UPDATE doctors_@ SET on_call = $3 WHERE ward = $1 AND id = $2", ward, c.rand.IntN(2), onCall < 2)
	c.exec("COMMIT")
	if c.forgive("40001") {
		c.exec("ROLLBACK")
	}
	c.want(wards, "SELECT count(DISTINCT ward) FROM doctors_@ WHERE on_call")
}

// prepare uses names, texts and patterns that never recur, so that a cache of any of them fills.
func (m *mix) prepare(c *client) {
	c.execf(`PREPARE p%[1]d (int) AS SELECT note ~ '^a{2}%[1]d', to_char(balance, '999"%[1]d"') FROM accounts_@ WHERE id = $1;
		EXECUTE p%[1]d (%[2]d); DEALLOCATE p%[1]d; SET application_name = 'client %[1]d'`, m.serial.Add(1), c.rand.IntN(m.accounts))
}

func (m *mix) cursor(c *client) {
	c.execf(`BEGIN; DECLARE held CURSOR WITH HOLD FOR SELECT * FROM accounts_@ WHERE id >= %d ORDER BY id LIMIT 200;
		DECLARE dropped CURSOR FOR SELECT * FROM branches_@; FETCH 3 dropped; FETCH 50 held; COMMIT`, c.rand.IntN(m.accounts))
	c.exec("FETCH 50 held; CLOSE held")
}

func (m *mix) writeDoc(c *client, id int) {
	c.exec(`INSERT INTO docs_@ VALUES ($1, $2, md5($2)) ON CONFLICT (id) DO UPDATE SET body = excluded.body, digest = excluded.digest`,
		id, noise(c.rand, 1000<<c.rand.IntN(8)))
}

func (m *mix) largeValue(c *client) {
	m.writeDoc(c, c.rand.IntN(m.docs))
	c.want(1, "UPDATE docs_@ SET reads = reads + 1 WHERE id = $1 RETURNING (md5(body) = digest)::int", c.rand.IntN(m.docs))
}

// temporary uses one table that goes at once, and one that lasts as long as its session.
func (m *mix) temporary(c *client) {
	c.exec(`BEGIN; CREATE TEMP TABLE picked USING @ ON COMMIT DROP AS SELECT * FROM accounts_@ WHERE id < 100;
		CREATE INDEX ON picked (id); UPDATE picked SET balance = 0;
		CREATE TEMP TABLE IF NOT EXISTS basket_@ (id int PRIMARY KEY, note text) USING @ ON COMMIT DELETE ROWS;
		INSERT INTO basket_@ SELECT id, note FROM picked; COMMIT`)
}

func (m *mix) notify(c *client) {
	c.execf("UNLISTEN *; LISTEN channel_%d; LISTEN own_%d", c.rand.IntN(20), m.serial.Add(1))
	c.execf("NOTIFY channel_%d, '%s'; NOTIFY own_%d", c.rand.IntN(20), noise(c.rand, 100), m.serial.Load())
}

// cancel stops a transaction that has written. A cancel request that comes too early is lost,
// and then the timeout does it.
func (m *mix) cancel(c *client) {
	c.exec("BEGIN; INSERT INTO queue_@ (payload) VALUES ('0'); SET LOCAL statement_timeout = '50ms'")
	if c.forgive("57014") || c.err != nil {
		c.exec("ROLLBACK")
		return
	}
	conn, sent := c.conn.PgConn(), make(chan error, 1)
	time.AfterFunc(time.Duration(c.rand.IntN(60))*time.Millisecond, func() { sent <- conn.CancelRequest(c.ctx) })
	c.fail("57014", "SELECT pg_sleep(1000)")
	if err := <-sent; c.err == nil {
		c.err = err
	}
	c.exec("ROLLBACK")
}

func (m *mix) ddl(c *client) {
	n := m.serial.Add(1)
	c.execf(`CREATE ROLE r%[1]d; CREATE SCHEMA s%[1]d; CREATE TYPE s%[1]d.mood AS ENUM ('low', 'high');
		CREATE TABLE s%[1]d.t (id serial PRIMARY KEY, mood s%[1]d.mood, note text) USING @;
		CREATE FUNCTION s%[1]d.f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.note := md5(NEW.id::text); RETURN NEW; END';
		CREATE TRIGGER fill BEFORE INSERT ON s%[1]d.t FOR EACH ROW EXECUTE FUNCTION s%[1]d.f();
		CREATE VIEW s%[1]d.v AS SELECT * FROM s%[1]d.t; GRANT SELECT ON s%[1]d.v TO r%[1]d; COMMENT ON TABLE s%[1]d.t IS 'passing'`, n)
	c.execf(`INSERT INTO s%[1]d.t (mood) SELECT 'low' FROM generate_series(1, 60); ALTER TABLE s%[1]d.t ADD extra int DEFAULT 1;
		CREATE INDEX ON s%[1]d.t (note); ANALYZE s%[1]d.t;
		CREATE MATERIALIZED VIEW s%[1]d.m WITH (incremental = true) AS SELECT mood, count(*) FROM s%[1]d.v GROUP BY mood`, n)
	c.execf("BEGIN; ALTER TABLE s%[1]d.t ALTER extra TYPE bigint; CREATE TABLE s%[1]d.never (id int PRIMARY KEY); ROLLBACK", n)
	c.execf("DROP SCHEMA s%[1]d CASCADE; DROP ROLE r%[1]d", n)
}

func (m *mix) load(c *client, table string) {
	batch := m.serial.Add(1)
	c.copyIn(table, m.batch, func(b []byte, i int) []byte {
		return fmt.Appendf(b, "%d\t%d\t%d\t%d.25\t%x", batch, i, i%50, c.rand.IntN(1000), c.rand.Uint64())
	})
}

// rollEvents loads a batch in place of the oldest, and one time in five thinks better of it.
func (m *mix) rollEvents(c *client) {
	c.exec("BEGIN; DELETE FROM events_@ WHERE batch = (SELECT min(batch) FROM events_@)")
	m.load(c, "events_@")
	if c.rand.IntN(5) == 0 {
		c.exec("ROLLBACK")
	} else {
		c.exec("COMMIT")
	}
}

func (m *mix) replace(c *client) {
	c.exec("BEGIN; TRUNCATE staged_@")
	m.load(c, "staged_@")
	c.exec("COMMIT")
	c.exec(`CREATE TABLE next_@ USING @ AS SELECT * FROM events_@ UNION ALL SELECT * FROM staged_@;
		DROP TABLE report_@; ALTER TABLE next_@ RENAME TO report_@`)
	c.want(int64((batches+1)*m.batch), "SELECT count(*) FROM report_@")
	c.exec("REFRESH MATERIALIZED VIEW richest_@")
	c.exec("CREATE INDEX CONCURRENTLY passing_@ ON docs_@ (digest)")
	c.exec("DROP INDEX passing_@")
}

// snapshot holds vacuum back for as long as it takes to verify the data.
func (m *mix) snapshot(c *client) {
	c.exec("BEGIN ISOLATION LEVEL REPEATABLE READ")
	m.verify(c)
	c.exec("COMMIT")
}

func (m *mix) sort(c *client) {
	c.try(fmt.Sprintf("COPY (SELECT repeat(i::text, 150) FROM generate_series(100000, 100000 + %d) i ORDER BY i * 7919::bigint %% 10007, 1 OFFSET %[1]d) TO STDOUT", m.sorted),
		func(sql string) error {
			_, err := c.conn.PgConn().CopyTo(c.ctx, io.Discard, sql)
			return err
		})
}

func (m *mix) database(c *client) {
	name := fmt.Sprint("d", m.serial.Add(1))
	c.exec("CREATE DATABASE " + name)
	c.try("CREATE TABLE t USING @ AS SELECT generate_series(1, 5000) AS i", func(sql string) error {
		conn, err := c.server.connect(c.ctx, name)
		if err != nil {
			return err
		}
		defer conn.Close(c.ctx)
		_, err = conn.Exec(c.ctx, sql)
		return err
	})
	c.exec("DROP DATABASE " + name + " WITH (FORCE)")
}

// verify tests what holds in any snapshot.
func (m *mix) verify(c *client) {
	c.want(int64(m.accounts), "SELECT count(*) FROM accounts_@")
	c.want(0, "SELECT sum(balance) FROM accounts_@")
	c.want(0, "SELECT sum(balance) FROM branch_totals_@")
	c.want(int64(m.orders), "SELECT count(*) FROM orders_@ JOIN (SELECT order_id, sum(amount) FROM lines_@ GROUP BY 1) l ON order_id = id AND sum = total")
	c.want(int64(3*m.orders), "SELECT count(*) FROM lines_@")
	c.want(int64(m.docs), "SELECT count(*) FROM docs_@ WHERE md5(body) = digest")
	c.want(int64(m.backlog), "SELECT count(*) FROM queue_@")
	c.want(int64(m.backlog), "SELECT count(*) FROM queue_@ WHERE payload ? 'job'")
	c.want(int64(batches*m.batch), "SELECT count(*) FROM events_@")
}

// verifyViews needs the writers to have stopped.
func (m *mix) verifyViews(c *client) {
	c.exec("CALL barge.refresh_stale()")
	c.same("TABLE branch_totals_@", branchTotals)
	c.same("TABLE kind_totals_@", kindTotals)
	c.same("TABLE big_lines_@", bigLines)
	c.want(int64(batches*m.batch), "SELECT n FROM grand_total_@")
}
