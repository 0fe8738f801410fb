// Package clients tests Barge with real PostgreSQL clients. It is a module of its own, so
// that users of Barge do not inherit those as dependencies.
//
// Most tests run one scenario on Barge and on PostgreSQL, and require equal transcripts.
// The script run installs the clients and runs everything. The tests read:
//
//	BARGE_BIN     the barge program; it is built if this is unset
//	BARGE_ORACLE  a PostgreSQL 18 server, as a superuser's connection string
//	BARGE_PEERS   the directory of that version's psql, pg_dump and pg_restore
//	BARGE_SPARK   if set, run installs pyspark, which is large, and the Spark test runs
//	BARGE_TOOLS   the directory under which run installs the clients
//
// A test that lacks something fails; none but Spark's is skipped.
package clients
