package main

import (
	"strings"
	"testing"
)

func TestPipeline(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out, 10_000); err != nil {
		t.Fatal(err)
	}
	// PostgreSQL gives this result for the same files.
	const want = `region      sales          total  last day
EAST         4754      721811.67  2025-02-28
NORTH        4712      704988.48  2025-02-28
SOUTH        4716      711052.40  2025-02-28
WEST         4847      741872.91  2025-02-28
`
	if _, got, _ := strings.Cut(out.String(), "\n\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
