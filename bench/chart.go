package main

import (
	"bytes"
	"errors"
	"fmt"
	"html"
	"os"
)

// The chart has a group of bars for each workload, and one scale for all.
const (
	chartWidth, chartMargin = 760, 16
	labelWidth, barsWidth   = 190, 470
	barHeight, barPitch     = 13, 15
	groupGap, headerHeight  = 14, 66
)

var chartSystems = []struct{ name, colour string }{{bargeHybrid, "#0b6bcb"}, {duckdb, "#e0a526"}, {postgresql, "#8b949e"}}

// drawChart writes the times of the realistic set as an SVG file.
func (r *report) drawChart(path string) error {
	longest := 0.0
	for _, s := range chartSystems {
		for i, x := range r.resultsOf(s.name) {
			if x != nil && r.workloads[i].set == realistic {
				longest = max(longest, x.time.Seconds())
			}
		}
	}
	if longest == 0 {
		return errors.New("the chart needs the realistic set")
	}
	var body bytes.Buffer
	text := func(x, y int, attributes, content string) {
		fmt.Fprintf(&body, "<text x=\"%d\" y=\"%d\"%s>%s</text>\n", x, y, attributes, html.EscapeString(content))
	}
	bar := func(x, y, width int, colour string) {
		fmt.Fprintf(&body, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>\n", x, y, width, barHeight, colour)
	}
	text(chartMargin, 26, ` font-size="15" font-weight="bold"`, "Loading and deriving tables: seconds to a durable commit, shorter is better")
	const left, legendPitch, baseline = chartMargin + labelWidth, 150, barHeight - 2
	x := left
	for _, s := range chartSystems {
		if r.resultsOf(s.name) != nil {
			bar(x, 39, barHeight, s.colour)
			text(x+barHeight+5, 39+baseline, "", titles[s.name])
			x += legendPitch
		}
	}
	y := headerHeight
	for i, w := range r.workloads {
		if w.set != realistic {
			continue
		}
		top := y
		for _, s := range chartSystems {
			if results := r.resultsOf(s.name); results != nil && results[i] != nil {
				seconds := results[i].time.Seconds()
				width := max(1, int(barsWidth*seconds/longest))
				bar(left, y, width, s.colour)
				text(left+width+5, y+baseline, "", fmt.Sprintf("%.2f", seconds))
				y += barPitch
			}
		}
		text(left-10, (top+y-barPitch)/2+baseline, ` text-anchor="end"`, w.name)
		y += groupGap
	}
	return os.WriteFile(path, fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="12" fill="#1f2328">
<rect width="100%%" height="100%%" fill="#fff"/>
%s</svg>
`, chartWidth, y, &body), 0o666)
}
