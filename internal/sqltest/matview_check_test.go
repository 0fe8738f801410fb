package sqltest

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/sqlgen"
)

// The cases that incremental refreshes must meet in a run of the random test.
const (
	nullKey        = "a NULL key"
	duplicateRows  = "duplicate rows"
	emptiedGroup   = "an emptied group"
	deletedMinimum = "a deleted minimum"
	smallerScale   = "a sum whose scale shrinks"
	finiteAgain    = "a NaN or infinity that goes"
	longValue      = "a long value"
	bothSides      = "changes on both sides of a join"
	selfJoin       = "a self-join"
	inFlight       = "a transaction in flight at the refresh before"
	ownWrites      = "the transaction's own writes"
	chained        = "a changed materialized input"
	afterVacuum    = "a vacuum since the refresh before"
	afterRestart   = "a restart since the refresh before"
	afterCrash     = "a crash since the refresh before"
)

var namedCases = []string{
	nullKey, duplicateRows, emptiedGroup, deletedMinimum, smallerScale, finiteAgain, longValue, bothSides, selfJoin, inFlight, ownWrites,
	chained, afterVacuum, afterRestart, afterCrash,
}

// faultyReason matches a missing reason, and those of a refresh that tried and gave up.
var faultyReason = regexp.MustCompile("^(NULL|applying the changes failed|the rows to remove were not all)")

// A viewStatus is a row of barge.matviews.
type viewStatus struct {
	at, mode, reason        string
	stale                   bool
	rows, inserted, deleted int
}

func (r *viewRun) status(a *actor, v *modelView) viewStatus {
	row := r.read(a, "SELECT last_refresh, mode, stale, rows, rows_inserted, rows_deleted, reason FROM barge.matviews WHERE matviewname = '"+v.Name+"'")
	if len(row) != 1 {
		r.fail(v, "barge.matviews has %q", row)
	}
	f := strings.SplitN(row[0], "|", 7)
	s := viewStatus{at: f[0], mode: f[1], stale: f[2] == "t", reason: f[6]}
	// A count that is NULL stays zero.
	s.rows, _ = strconv.Atoi(f[3])
	s.inserted, _ = strconv.Atoi(f[4])
	s.deleted, _ = strconv.Atoi(f[5])
	return s
}

// surplus returns the rows of a sorted list that another lacks, counting duplicates.
func surplus(rows, other []string) (extra []string) {
	for _, row := range rows {
		i, found := slices.BinarySearch(other, row)
		if other = other[i:]; found {
			other = other[1:]
		} else {
			extra = append(extra, row)
		}
	}
	return extra
}

func (r *viewRun) expectContents(a *actor, v *modelView, want []string) {
	if got := r.read(a, "SELECT "+v.Compared+" FROM "+v.Name); !slices.Equal(got, want) {
		extra, missing := surplus(got, want), surplus(want, got)
		r.fail(v, "%s reads %d rows, not %d, as %s\n  extra: %.200q\nmissing: %.200q",
			a.name, len(got), len(want), v.Compared, extra[:min(len(extra), 10)], missing[:min(len(missing), 10)])
	}
}

// checkRefresh judges the refresh that an actor has just made, and adds it to the history.
// Nothing else runs meanwhile, so the recomputation has the same snapshot.
func (r *viewRun) checkRefresh(a *actor, v *modelView) {
	want := r.read(a, "SELECT "+v.Compared+" FROM ("+v.Query+") q")
	s, last := r.status(a, v), r.lastRefresh(a, v)
	r.log = append(r.log, logged{v.Name, fmt.Sprintf("-- %s: %+v", v.Name, s)})
	r.expectContents(a, v, want)
	for _, spelling := range v.Spellings {
		if extra := surplus(slices.Compact(r.read(a, spelling.Chosen)), r.read(a, spelling.Candidates)); len(extra) > 0 {
			r.fail(v, "no row has the spelling of %.200q, from %s", extra, spelling.Chosen)
		}
	}
	incremental := s.mode == "incremental"
	switch {
	case s.rows != len(want):
		r.fail(v, "%d rows are reported as %+v", len(want), s)
	case incremental && (!v.incremental || s.reason != "NULL" || last == nil):
		r.fail(v, "the refresh is reported as %+v", s)
	case incremental && (s.inserted-s.deleted != len(want)-len(last.refresh.contents) || s.inserted < len(surplus(want, last.refresh.contents))):
		r.fail(v, "the change from %d rows is reported as %+v", len(last.refresh.contents), s)
	case incremental:
		r.noteCases(a, v, last, want)
	case v.incremental && last != nil && (faultyReason.MatchString(s.reason) || !r.mayRecompute(a, v)):
		r.fail(v, "it was recomputed with no good reason: %+v", s)
	}
	r.cases[s.mode+" refreshes"]++
	r.record(a, event{relation: v.Name, rows: s.inserted + s.deleted, replaces: !incremental, refresh: &refreshed{
		at: s.at, contents: want, saw: r.matching(a.sees), missed: r.matching(func(e *event) bool { return e.by != nil && e.by != a }),
	}})
}

// checkView compares what an actor sees of a view with the history.
func (r *viewRun) checkView(a *actor, v *modelView) {
	last := r.lastRefresh(a, v).refresh
	r.expectContents(a, v, last.contents)
	must, may := r.stale(a, v)
	if s := r.status(a, v); s.stale != must && s.stale != may || s.rows != len(last.contents) || s.at != last.at {
		r.fail(v, "%s is told %+v, but it has %d rows from %s, and stale is %v", a.name, s, len(last.contents), last.at, must)
	}
}

// noteCases counts the cases that an incremental refresh has met, by what it changed.
func (r *viewRun) noteCases(a *actor, v *modelView, last *event, now []string) {
	before := last.refresh.contents
	gone, come := surplus(before, now), surplus(now, before)
	if len(gone)+len(come) == 0 {
		return
	}
	note := func(name string, met bool) {
		if met {
			r.cases[name]++
		}
	}
	for _, e := range r.news(a, v.Reads, last) {
		note(inFlight, last.refresh.missed[e])
		note(ownWrites, e.by == a)
		note(chained, e.refresh != nil)
	}
	for name, at := range r.latest {
		note(name, at > slices.Index(r.events, last))
	}
	for _, sides := range v.Joins {
		both := len(r.news(a, sides[0], last)) > 0 && len(r.news(a, sides[1], last)) > 0
		note(bothSides, both && !slices.Equal(sides[0], sides[1]))
		note(selfJoin, both && slices.Equal(sides[0], sides[1]))
	}
	successors := map[string][]string{}
	for _, row := range come {
		successors[keyOf(v, row)] = strings.Split(row, "|")
	}
	for _, row := range gone {
		_, stays := slices.BinarySearch(now, row)
		note(duplicateRows, stays)
		note(longValue, len(row) > 4000)
		next := successors[keyOf(v, row)]
		note(emptiedGroup, slices.Contains(v.Roles, sqlgen.Key) && next == nil && !strings.Contains(v.Query, "HAVING"))
		for i, old := range strings.Split(row, "|")[:len(v.Roles)] {
			note(nullKey, v.Roles[i] == sqlgen.Key && old == "NULL")
			if next == nil {
				continue
			}
			x, errOld := strconv.ParseFloat(old, 64)
			y, errNew := strconv.ParseFloat(next[i], 64)
			if errOld == nil && errNew == nil {
				note(deletedMinimum, v.Roles[i] == sqlgen.Minimum && y > x)
				note(smallerScale, v.Roles[i] == sqlgen.NumericSum && isFinite(next[i]) && scaleOf(next[i]) < scaleOf(old))
				note(finiteAgain, isFinite(next[i]) && !isFinite(old))
			}
		}
	}
}

func keyOf(v *modelView, row string) (key string) {
	for i, value := range strings.Split(row, "|")[:len(v.Roles)] {
		if v.Roles[i] == sqlgen.Key {
			key += value + "|"
		}
	}
	return key
}

func isFinite(number string) bool { return !strings.ContainsAny(number, "NI") }

func scaleOf(number string) int {
	_, fraction, _ := strings.Cut(number, ".")
	return len(fraction)
}
