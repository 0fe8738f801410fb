package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// The sets of workloads.
const (
	classic     = "classic"
	largeValues = "large"
	realistic   = "realistic"
)

// target is the relation that every workload builds.
const target = "t"

// statement is SQL for Barge and PostgreSQL, with DuckDB's spelling if that differs.
type statement struct {
	postgres, duck string
	// client, if set, runs a program against the server in place of the SQL.
	client func(context.Context, *server, options) error
	// beyondPostgres marks what PostgreSQL cannot do.
	beyondPostgres bool
}

func sql(format string, args ...any) statement {
	return statement{postgres: fmt.Sprintf(format, args...)}
}

func (s statement) inDuckDB(format string, args ...any) statement {
	s.duck = fmt.Sprintf(format, args...)
	return s
}

// notInDuckDB marks upkeep that DuckDB does better without.
func (s statement) notInDuckDB() statement { return s.inDuckDB("SELECT 1") }

func (s statement) notInPostgres() statement {
	s.beyondPostgres = true
	return s
}

func (s statement) text(duck bool) string {
	if duck && s.duck != "" {
		return s.duck
	}
	return s.postgres
}

// fixture is the tables that neighbouring workloads read.
type fixture struct{ create, drop []statement }

type workload struct {
	set, name string
	fixture   *fixture
	// before and after surround each run of timed.
	before, after []statement
	timed         statement
	// check returns one row that describes what was built.
	check string
}

var (
	dropTable  = []statement{sql("DROP TABLE t")}
	dropView   = []statement{sql("DROP MATERIALIZED VIEW t").inDuckDB("DROP TABLE t")}
	dropSource = []statement{sql("DROP TABLE src")}
	createView = sql("CREATE MATERIALIZED VIEW t AS SELECT * FROM src").inDuckDB("CREATE TABLE t AS SELECT * FROM src")
	refresh    = sql("REFRESH MATERIALIZED VIEW t").inDuckDB("CREATE OR REPLACE TABLE t AS SELECT * FROM src")
)

func workloads(d dataset) []workload {
	return slices.Concat(classicSet(d), largeValueSet(d), realisticSet(d), fileSet(d), tpchSet(d))
}

// duckSeries is generate_series as PostgreSQL has it: a column i of 32-bit integers.
func duckSeries(n int) string {
	return fmt.Sprintf("(SELECT g::int AS i FROM generate_series(1, %d) s(g))", n)
}

func classicSet(d dataset) []workload {
	create := func(name string) statement {
		return sql("CREATE UNLOGGED TABLE %s (c int)", name).inDuckDB("CREATE TABLE %s (c int)", name)
	}
	fill := func(name string) statement {
		n := d.rows(10_000_000)
		return sql("INSERT INTO %s SELECT generate_series(1, %d)", name, n).inDuckDB("INSERT INTO %s SELECT i FROM %s", name, duckSeries(n))
	}
	fromSeries := func(head string, n int) statement {
		return sql("%s FROM generate_series(1, %d) i", head, d.rows(n)).inDuckDB("%s FROM %s", head, duckSeries(d.rows(n)))
	}
	wideList, wideCheck := wideColumns()
	const narrowCheck = "SELECT count(*), sum(c), min(c), max(c) FROM t"
	narrow := &fixture{[]statement{create("src"), fill("src")}, dropSource}
	wide := &fixture{[]statement{fromSeries("CREATE TABLE src AS SELECT "+wideList, 5_000_000)}, dropSource}
	long := &fixture{[]statement{
		sql("CREATE TABLE src AS SELECT generate_series(1, %d)", d.rows(50_000_000)).
			inDuckDB("CREATE TABLE src AS SELECT i AS generate_series FROM %s", duckSeries(d.rows(50_000_000))),
		createView,
	}, append(dropView[:1:1], dropSource...)}
	grown := &fixture{[]statement{create("src"), fill("src"), createView, fill("src")}, long.drop}

	return []workload{
		{classic, "INSERT, 10M ints", nil, []statement{create("t")}, dropTable, fill("t"), narrowCheck},
		{classic, "Materialized view, 10M ints", narrow, nil, dropView, createView, narrowCheck},
		{classic, "CTAS, 10M ints", narrow, nil, dropTable, sql("CREATE TABLE t AS SELECT * FROM src"), narrowCheck},
		{classic, "REFRESH, 20M ints", grown, nil, nil, refresh, narrowCheck},
		{classic, "CTAS, 5M x 33 columns", nil, nil, dropTable, fromSeries("CREATE TABLE t AS SELECT "+wideList, 5_000_000), wideCheck},
		{classic, "Materialized view, 5M x 33", wide, nil, dropView, createView, wideCheck},
		{
			classic, "CTAS, 20M x 4 ints", nil, nil, dropTable,
			fromSeries("CREATE TABLE t (a, b, c, d) AS SELECT i, i, i, i", 20_000_000),
			"SELECT count(*), sum(a), sum(b), sum(c), sum(d) FROM t",
		},
		{classic, "REFRESH, 50M ints", long, nil, nil, refresh, "SELECT count(*), sum(generate_series) FROM t"},
	}
}

// wideColumns returns a select list of 16 integers and 17 numerics, and a query
// that sums them.
func wideColumns() (list, check string) {
	columns, sums := []string{"i AS n0"}, []string{"count(*)", "sum(n0)", "sum(d0)"}
	for k := 1; k < 16; k++ {
		columns, sums = append(columns, fmt.Sprintf("i + %d AS n%d", k, k)), append(sums, fmt.Sprintf("sum(n%d)", k))
	}
	columns = append(columns, "i + 0.01 AS d0")
	for k := 1; k <= 16; k++ {
		columns, sums = append(columns, fmt.Sprintf("i + %d.%d AS d%d", k/10, k%10, k)), append(sums, fmt.Sprintf("sum(d%d)", k))
	}
	return strings.Join(columns, ", "), "SELECT " + strings.Join(sums, ", ") + " FROM t"
}

func largeValueSet(d dataset) []workload {
	one := func(name, value string, external bool) workload {
		create := []statement{
			sql("CREATE OR REPLACE FUNCTION digits(integer) RETURNS text LANGUAGE sql AS " +
				"$$ SELECT string_agg(random()::text, '') FROM generate_series(1, $1) $$"),
			sql("CREATE TABLE src (a int, b text)"),
		}
		before := []statement{sql("CREATE TABLE t (LIKE src)")}
		if external {
			create = append(create, sql("ALTER TABLE src ALTER COLUMN b SET STORAGE EXTERNAL"))
			before = append(before, sql("ALTER TABLE t ALTER COLUMN b SET STORAGE EXTERNAL"))
		}
		create = append(create, sql("INSERT INTO src SELECT g, %s FROM generate_series(1, %d) g", value, d.rows(10_000)))
		return workload{
			largeValues, name, &fixture{create, dropSource}, before, dropTable, sql("INSERT INTO t SELECT * FROM src"),
			"SELECT count(*), sum(t.a), min(length(t.b)) >= 2000 FROM t JOIN src ON t.a = src.a AND t.b = src.b",
		}
	}
	return []workload{
		one("Copy 2 KB values, compressible", "repeat('a', 2000)", false),
		one("Copy 7.5 KB values", "digits(400)", false),
		one("Copy 7.5 KB values, EXTERNAL", "digits(400)", true),
	}
}

func load(table, columns, file string) []statement {
	return []statement{
		sql("CREATE TABLE %s (%s)", table, columns),
		sql("COPY %s FROM %s (FORMAT csv, HEADER)", table, literal(file)),
	}
}

// everyColumn describes the orders. Products with the id notice values that have moved to another row.
const everyColumn = `count(*), sum(id), sum(customer_id * (id % 7)), sum(product_id * (id % 11)),
	sum(floor(extract(epoch FROM created_at))::bigint % 1000 * (id % 5)), sum(ship_date - DATE '2020-01-01'), count(ship_date),
	sum(quantity * price), sum(discount), sum(floor(weight * 100)::bigint), sum(floor(score * 1000)::bigint),
	count(*) FILTER (WHERE gift), count(DISTINCT status), min(country), max(channel), min(token), max(token),
	sum(ascii(token) * (id % 3)), count(note), sum(length(note) * (id % 13)), max(note)`

const loadOrders = "COPY, 3M rows of CSV"

const filterAndCompute = `SELECT id, customer_id, product_id, created_at, ship_date, quantity * price AS total,
	price - coalesce(discount, 0) AS net, weight * quantity AS load, score, gift, upper(status) AS status,
	country, channel, token, upper(coalesce(note, 'none')) AS note FROM src WHERE id % 3 <> 0`

func realisticSet(d dataset) []workload {
	loaded := &fixture{
		append(load("src", orderColumns, d.orders), load("customers", customerColumns, d.customers)...),
		[]statement{sql("DROP TABLE src"), sql("DROP TABLE customers")},
	}
	derive := func(name, query, check string) workload {
		return workload{realistic, name, loaded, nil, dropTable, sql("CREATE TABLE t AS %s", query), check}
	}
	middle := fmt.Sprintf("(SELECT customer_id FROM t LIMIT 1 OFFSET %d)", d.rows(orderRows)*2/3)
	copyOrders := load("t", orderColumns, d.orders)
	return []workload{
		{realistic, loadOrders, nil, copyOrders[:1], dropTable, copyOrders[1], "SELECT " + everyColumn + " FROM t"},
		derive("CTAS, everything", "SELECT * FROM src", "SELECT "+everyColumn+" FROM t"),
		derive("CTAS, filter and compute", filterAndCompute,
			"SELECT count(*), sum(id), sum(total), sum(net), sum(floor(load)::bigint), max(status), sum(length(note) * (id % 13)), max(note) FROM t"),
		derive("CTAS, join and group",
			`SELECT c.region, o.product_id, o.ship_date, count(*) AS orders, sum(o.quantity * o.price) AS revenue, max(o.weight) AS heaviest
				FROM src o JOIN customers c ON c.id = o.customer_id GROUP BY c.region, o.product_id, o.ship_date`,
			"SELECT count(*), sum(orders * orders), sum(revenue * (product_id % 7)), sum(floor(heaviest * 100)::bigint), count(ship_date), max(region) FROM t"),
		derive("CTAS, order by skewed key", "SELECT * FROM src ORDER BY customer_id", "SELECT "+everyColumn+", "+middle+" FROM t"),
		{
			realistic, "CREATE INDEX on that key", loaded, []statement{sql("CREATE TABLE t AS SELECT * FROM src")}, dropTable,
			sql("CREATE INDEX by_customer ON t (customer_id)"), "SELECT count(*), sum(id) FROM t WHERE customer_id IN (900, 20000, 49999)",
		},
		{
			realistic, "INSERT under a primary key", loaded,
			[]statement{sql("CREATE TABLE t (id bigint PRIMARY KEY, customer_id int, price numeric(10,2))")}, dropTable,
			sql("INSERT INTO t SELECT id, customer_id, price FROM src"),
			"SELECT count(*), sum(customer_id * (id % 7)), sum(price), (SELECT sum(price) FROM t WHERE id BETWEEN 100 AND 200) FROM t",
		},
	}
}
