// Package amtest is the conformance suite of the table access method contract.
//
// It runs a method on Barge's real storage, in memory and on a simulator of
// power loss, and compares it with a model. It asks only what package tableam
// promises, so any correct method passes:
//
//	func TestConformance(t *testing.T) { amtest.Run(t, mymethod.New()) }
//
// A later release may add cases, for what the contract promises already.
package amtest

import (
	"testing"

	"github.com/barge/barge/tableam"
)

var cases = []struct {
	name string
	run  func(*database)
}{
	{"Options", testOptions},
	{"Empty", testEmpty},
	{"Values", testValues},
	{"NullPatterns", testNullPatterns},
	{"VectorForms", testVectorForms},
	{"ColumnLists", testColumnLists},
	{"NoColumns", testNoColumns},
	{"ManyColumns", testManyColumns},
	{"DroppedColumns", testDroppedColumns},
	{"MissingColumns", testMissingColumns},
	{"Filters", testFilters},
	{"Fetch", testFetch},
	{"SmallWrites", testSmallWrites},
	{"Parts", testParts},
	{"Selections", testSelections},
	{"Flush", testFlush},
	{"Frozen", testFrozen},
	{"Copy", testCopy},
	{"CopyRearranged", testCopyRearranged},
	{"CopyIntoItself", testCopyIntoItself},
	{"AbandonedWriter", testAbandonedWriter},
	{"LargeValues", testLargeValues},
	{"LargeCopies", testLargeCopies},
	{"LargeBatches", testLargeBatches},
	{"LargeChanges", testLargeChanges},
	{"Snapshots", testSnapshots},
	{"Aborts", testAborts},
	{"Savepoints", testSavepoints},
	{"DeleteAndUpdate", testDeleteAndUpdate},
	{"Outcomes", testOutcomes},
	{"Waiting", testWaiting},
	{"Concurrency", testConcurrency},
	{"Versions", testVersions},
	{"Chains", testChains},
	{"OwnChains", testOwnChains},
	{"Vacuum", testVacuum},
	{"VacuumAborted", testVacuumAborted},
	{"VacuumOptions", testVacuumOptions},
	{"VacuumReuse", testVacuumReuse},
	{"VacuumLargeValues", testVacuumLargeValues},
	{"Random", testRandom},
	{"Compare", comparing(testCompare)},
	{"CompareHolds", comparing(testCompareHolds)},
	{"CompareCost", comparing(testCompareCost)},
	{"CompareRandom", comparing(testCompareRandom)},
	{"Reopen", testReopen},
	{"LostRows", testLostRows},
	{"PowerCuts", testPowerCuts},
	{"PowerCutsInVacuum", testPowerCutsInVacuum},
}

// Run tests a method, with a subtest for each part of the contract. Every table
// must pass its own Check at the end of each. With -short the cases do less.
func Run(t *testing.T, m tableam.Method) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			db := newDatabase(t, m)
			c.run(db)
			db.check()
		})
	}
}

// Numbers of rows. A method may store a few rows and a bulk load differently, so
// most cases try both.
const (
	few  = 40
	bulk = 9000
)

// scaled returns one of two amounts of work, the second for -short.
func scaled(full, short int) int {
	if testing.Short() {
		return short
	}
	return full
}

// sampled returns the variants of a case, or for -short only the first.
func sampled[T any](variants []T) []T { return variants[:scaled(len(variants), 1)] }

// eachShape runs f for a small write, a bulk write and, unless with -short, a frozen
// bulk write.
func eachShape(f func(rows int, how writing)) {
	f(few, writing{})
	f(bulk, writing{})
	if !testing.Short() {
		f(bulk, writing{frozen: true})
	}
}
