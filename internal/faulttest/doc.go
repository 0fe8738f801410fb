// Package faulttest crashes and fails a simulated disk under the whole engine. It has only
// tests.
//
// A seed gives the life of one small database, as a chain of rounds. A round recovers the
// database, compares it with a model, checks its structures, and has several clients work on
// it through SQL sessions until a planned mishap strikes.
//
// Each client writes only rows, columns and relations of its own, though some of those share
// tables and indexes with the others'. So its part of the model is one state, or two while its
// last transaction is in doubt, whatever the order of commits. A transaction is in doubt only
// if its commit failed with the hint that the database has stopped, since a user knows no more.
//
// With an even seed the clients take turns, statement by statement, and nothing runs in the
// background, so that a failure can be repeated. With an odd one they run at once, beside
// checkpoints, autovacuum and parallel workers, and the seed fixes only their choices.
package faulttest
