package main

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
)

// TestWorkloadsAgree runs every workload at a small size. The two methods check
// each other, and the peers join in if BARGE_PEERS names them.
func TestWorkloadsAgree(t *testing.T) {
	o := options{scale: 0.01, runs: 1, turns: 1, seconds: 1, only: regexp.MustCompile(""), systems: []string{bargeHybrid, bargeHeap}, peers: os.Getenv("BARGE_PEERS")}
	if o.peers != "" {
		o.systems = systemNames
	}
	if err := run(t.Context(), o); err != nil {
		t.Fatal(err)
	}
}

func twoSystems(ours, theirs string) *report {
	return &report{
		workloads: []workload{{set: classic, name: "one"}, {set: classic, name: "two"}},
		systems: []systemResults{
			{name: bargeHybrid, results: []*result{{time: time.Second, answer: []string{ours}}, {time: time.Second, answer: []string{"x"}}}},
			{name: postgresql, results: []*result{{time: 2 * time.Second, answer: []string{theirs}}, {time: 8 * time.Second, answer: []string{"x"}}}},
		},
	}
}

func TestDisagreementIsReported(t *testing.T) {
	if err := twoSystems("1.50", "1.5").agreement(); err != nil {
		t.Errorf("equal numbers: %v", err)
	}
	for _, other := range []string{"1.51", "", "text"} {
		if twoSystems("1.50", other).agreement() == nil {
			t.Errorf("1.50 agrees with %q", other)
		}
	}
}

func TestGeometricMean(t *testing.T) {
	rows := twoSystems("", "").times()
	if got := strings.Join(rows[len(rows)-1], "|"); got != "**Geometric mean, classic**|||4.0x" {
		t.Errorf("last row is %q", got)
	}
}
