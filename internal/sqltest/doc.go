// Package sqltest tests the whole database through SQL. It has only tests.
//
// Each file in testdata is a psql script in which every statement is followed by
// its expected output, on lines that start with "-->". That output comes from
// PostgreSQL 18, never from Barge. To write it again, or to check it:
//
//	BARGE_ORACLE='host=127.0.0.1 user=postgres' go test ./internal/sqltest -run Oracle [-rewrite]
//
// A statement ends with the line that ends in a semicolon, unless the next line
// is indented. The data of COPY FROM STDIN follows it, up to "\.". A file whose
// statements rely on settings, temporary tables or sequences starts with
// "-- session".
//
// The files named barge_*.sql test what PostgreSQL lacks, so it does not check them.
package sqltest
