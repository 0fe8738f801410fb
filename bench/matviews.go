package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	factRows = 10_000_000
	// viewRounds is how many rounds each median is from, at full scale.
	viewRounds = 7
)

// revenueQuery joins sales to customers, and has 300 groups for each channel.
const revenueQuery = `SELECT c.region, c.country, s.channel, count(*) AS sales, sum(s.amount) AS revenue, avg(s.quantity) AS basket, max(s.amount) AS largest
	FROM %[1]s.sales s JOIN %[1]s.customers c ON c.id = s.customer_id GROUP BY 1, 2, 3`

func matviewScenarios(d dataset) []scenario {
	on := func(rows int, measure func(context.Context, *mart) ([]figure, error)) func(context.Context, *server, options) ([]figure, error) {
		return func(ctx context.Context, s *server, _ options) ([]figure, error) {
			m, err := newMart(ctx, s, d, "mart", d.rows(rows))
			if err != nil {
				return nil, err
			}
			figures, err := measure(ctx, m)
			return figures, errors.Join(err, m.drop(ctx))
		}
	}
	return []scenario{
		{matviews, "refresh", on(factRows, refreshTimes)},
		{matviews, "growth", on(factRows, tenTimesTheRows)},
		{matviews, "writers", on(factRows/10, writersLoss)},
		{matviews, "readers", on(factRows, readersWaits)},
	}
}

// A mart is a schema with sales, customers, and two materialized views of revenueQuery,
// named plain and incremental.
type mart struct {
	*server
	data   dataset
	schema string
	lastID int
	// batch is a hundredth of the rows that it began with.
	batch int
}

func newMart(ctx context.Context, s *server, d dataset, schema string, rows int) (*mart, error) {
	m := &mart{server: s, data: d, schema: schema, batch: max(1, rows/100)}
	err := s.exec(ctx, "CREATE SCHEMA "+schema,
		fmt.Sprintf(`CREATE TABLE %s.customers AS SELECT g AS id, md5(g::text) AS name, 'region ' || g %% 12 AS region, 'country ' || g / 12 %% 25 AS country
			FROM generate_series(1, %d) g`, schema, d.rows(customerRows)),
		m.sql("ALTER TABLE %s.customers ADD PRIMARY KEY (id)"),
		m.sql("CREATE TABLE %s.sales AS ")+m.newSales(rows),
		m.sql("CREATE MATERIALIZED VIEW %[1]s.plain AS "+revenueQuery), m.sql(createIncremental),
		m.sql("VACUUM ANALYZE %[1]s.sales, %[1]s.customers"), "CHECKPOINT")
	return m, err
}

const createIncremental = "CREATE MATERIALIZED VIEW %[1]s.incremental WITH (incremental = true) AS " + revenueQuery

func (m *mart) sql(format string) string { return fmt.Sprintf(format, m.schema) }

func (m *mart) drop(ctx context.Context) error { return m.exec(ctx, m.sql("DROP SCHEMA %s CASCADE")) }

// rounds is smaller in a run that only tries the benchmark out.
func (m *mart) rounds() int { return min(viewRounds, m.data.rows(10*viewRounds)) }

// newSales returns a query for the next rows, in which a few customers buy the most.
func (m *mart) newSales(rows int) string {
	m.lastID += rows
	return fmt.Sprintf(`SELECT g::bigint AS id, 1 + floor(%d * random() ^ 3)::int AS customer_id, timestamp '2023-01-01' + g * interval '3 s' AS sold_at,
		(ARRAY['web', 'mobile', 'store', 'partner', 'phone'])[1 + floor(5 * random() ^ 2)::int] AS channel, 1 + floor(20 * random() ^ 3)::int AS quantity,
		((99 + floor(100000 * random() ^ 3)::int) * 0.01)::numeric(10,2) AS amount FROM generate_series(%d, %d) g`,
		m.data.rows(customerRows), m.lastID-rows+1, m.lastID)
}

func (m *mart) appendBatch() string { return m.sql("INSERT INTO %s.sales ") + m.newSales(m.batch) }

// timed returns how long a statement takes, with its durable commit.
func (s *server) timed(ctx context.Context, sql string) (time.Duration, error) {
	start := time.Now()
	err := s.exec(ctx, sql)
	return time.Since(start), err
}

func (m *mart) refresh(ctx context.Context, view string) (time.Duration, error) {
	return m.timed(ctx, m.sql("REFRESH MATERIALIZED VIEW %s.")+view)
}

// check verifies that the two views agree, and that the one was not recomputed.
func (m *mart) check(ctx context.Context) error {
	row, err := m.query(ctx, m.sql(`SELECT mode, reason, rows > 0, (SELECT count(*) FROM (
			(SELECT v::text FROM %[1]s.plain v EXCEPT ALL SELECT v::text FROM %[1]s.incremental v) UNION ALL
			(SELECT v::text FROM %[1]s.incremental v EXCEPT ALL SELECT v::text FROM %[1]s.plain v)) d)
		FROM barge.matviews WHERE schemaname = '%[1]s' AND matviewname = 'incremental'`))
	if err == nil && !slices.Equal(row, []string{"incremental", "", "t", "0"}) {
		err = fmt.Errorf("mode, reason, presence of rows and number of wrong rows are %q", row)
	}
	return err
}

// viewTimes are those of the refreshes of a mart's two views.
type viewTimes struct{ incremental, full []time.Duration }

// round makes a change, and refreshes both views. The incremental one goes first, so it
// finds nothing warmed up.
func (m *mart) round(ctx context.Context, change string, times *viewTimes) error {
	if err := m.exec(ctx, change, "CHECKPOINT"); err != nil {
		return err
	}
	incremental, err := m.refresh(ctx, "incremental")
	if err != nil {
		return err
	}
	full, err := m.refresh(ctx, "plain")
	if err != nil {
		return err
	}
	times.incremental, times.full = append(times.incremental, incremental), append(times.full, full)
	return m.check(ctx)
}

func refreshTimes(ctx context.Context, m *mart) (figures []figure, err error) {
	// Each round takes another hundredth of the rows, spread over the whole table.
	slice := 0
	scattered := func(sql string) func() string {
		return func() string {
			slice++
			return fmt.Sprintf("%s WHERE id %% 100 = %d", m.sql(sql), slice)
		}
	}
	for _, change := range []struct {
		name string
		sql  func() string
	}{
		{"appended", m.appendBatch},
		{"updated", scattered("UPDATE %s.sales SET amount = amount + 1, quantity = quantity + 1")},
		{"deleted", scattered("DELETE FROM %s.sales")},
	} {
		var times viewTimes
		for range m.rounds() {
			if err := m.round(ctx, change.sql(), &times); err != nil {
				return nil, err
			}
		}
		after, incremental, full := "1% "+change.name+": ", middle(times.incremental), middle(times.full)
		figures = append(figures, figure{matviews, after + "full refresh, ms", full},
			figure{matviews, after + "incremental refresh, ms", incremental}, figure{matviews, after + "times faster", full / incremental})
	}
	return figures, nil
}

// tenTimesTheRows appends the same number of rows to two marts in turn.
func tenTimesTheRows(ctx context.Context, small *mart) ([]figure, error) {
	large, err := newMart(ctx, small.server, small.data, "large", 10*small.lastID)
	if err != nil {
		return nil, err
	}
	large.batch = small.batch
	var times [2]viewTimes
	for range small.rounds() {
		for i, m := range []*mart{small, large} {
			if err := m.round(ctx, m.appendBatch(), &times[i]); err != nil {
				return nil, err
			}
		}
	}
	onLarge := middle(times[1].incremental)
	return []figure{
		{matviews, "The same append to ten times the rows: incremental refresh, ms", onLarge},
		{matviews, "The same append to ten times the rows: times as long", onLarge / middle(times[0].incremental)},
	}, large.drop(ctx)
}
