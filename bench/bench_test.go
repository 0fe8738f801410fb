package main

import (
	"encoding/xml"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// TestWorkloadsAgree runs every workload at a small size. The two methods check
// each other, and the peers join in if BARGE_PEERS names them.
func TestWorkloadsAgree(t *testing.T) {
	o := options{scale: 0.01, runs: 1, turns: 1, seconds: 1, transactions: 5, only: regexp.MustCompile(""), systems: []string{bargeHybrid, bargeHeap}, peers: os.Getenv("BARGE_PEERS")}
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

func TestGoalsAreJudged(t *testing.T) {
	r := twoSystems("", "")
	r.workloads[1].set = largeValues
	r.tenfold = map[string]*result{"one": {time: 15 * time.Second, memory: 600e6}}
	r.systems[0].figures, r.systems[1].figures = []figure{{latency, "", 4}}, []figure{{latency, "", 2}}
	var got []string
	for _, row := range r.goals()[1:] {
		got = append(got, strings.Join(row[1:], " "))
	}
	want := []string{"2.00x ≥ 60x **no**", "8.00x ≥ 1.5x yes", "0.50x ≥ 1x **no**", "1.50x ≤ 1.3x **no**", "63.13 MB ≤ 250 MB yes"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestChartIsToScale(t *testing.T) {
	r, path := twoSystems("", ""), filepath.Join(t.TempDir(), "chart.svg")
	if r.drawChart(path) == nil {
		t.Error("a chart of nothing")
	}
	r.workloads = []workload{{set: realistic, name: "<one>"}, {set: realistic, name: "two"}}
	if err := r.drawChart(path); err != nil {
		t.Fatal(err)
	}
	var chart struct {
		Bars []struct {
			Width string `xml:"width,attr"`
		} `xml:"rect"`
	}
	text, err := os.ReadFile(path)
	if err = errors.Join(err, xml.Unmarshal(text, &chart)); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(chart.Bars); got != "[{100%} {13} {13} {58} {117} {58} {470}]" {
		t.Errorf("the widths are %s", got)
	}
}
