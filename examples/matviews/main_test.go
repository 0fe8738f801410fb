package main

import (
	"strings"
	"testing"
)

func TestMatviews(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	// PostgreSQL gives these totals for the same sales.
	const want = `Created
  daily    fresh  last refresh: full
  regions  fresh  last refresh: full
After a sale
  daily    stale  last refresh: full
  regions  stale  last refresh: full
After refresh_stale
  daily    fresh  last refresh: incremental
  regions  fresh  last refresh: incremental
After another sale, with a refresh_interval
  daily    fresh  last refresh: incremental
  regions  fresh  last refresh: incremental
Sales by region
  east     165217.00 until 2025-02-02
  north    165533.00 until 2025-02-01
  south    165000.00 until 2025-01-28
`
	if got := out.String(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
