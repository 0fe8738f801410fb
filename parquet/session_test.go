package parquet_test

import "testing"

// The race detector fails this if a row group is encoded while the query goes on.
func TestNamesArePrintedBesideChangesToTheCatalog(t *testing.T) {
	s := open(t, `SET max_parallel_workers_per_gather = 3; CREATE TABLE t (a int, r regclass);
		CREATE FUNCTION define(i int) RETURNS int LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'CREATE TABLE x' || i || ' ()'; RETURN i; END $$`)
	file := s.export("(SELECT CASE WHEN i % 2000 = 0 THEN define(i) END AS a, 't'::regclass AS r FROM generate_series(1, 140000) i)", "")
	s.check(s.load("t", "", file))
	s.expect("SELECT r, count(*), count(a) FROM t GROUP BY r", "t|140000|70")
}
