package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	orderRows    = 3_000_000
	customerRows = 50_000
	productCount = 20_000

	orderColumns = `id bigint, customer_id int, product_id int, created_at timestamp, ship_date date, quantity smallint,
		price numeric(10,2), discount numeric(8,2), weight float8, score float8, gift boolean,
		status text, country text, channel text, token text, note text`
	orderHeader     = "id,customer_id,product_id,created_at,ship_date,quantity,price,discount,weight,score,gift,status,country,channel,token,note"
	customerColumns = "id int, name text, region text"
)

// dataset is the size of the workloads and the place of their files.
type dataset struct {
	scale             float64
	orders, customers string
	// parquet has the orders too, and exports is a directory.
	parquet, exports string
}

func newDataset(dir string, scale float64) dataset {
	in := func(name string) string { return filepath.Join(dir, name) }
	return dataset{scale, in("orders.csv"), in("customers.csv"), in("orders.parquet"), in("exports")}
}

func (d dataset) rows(full int) int { return max(1, int(float64(full)*d.scale)) }

// generateFor writes the files that some workloads read, and the orders in any case if asked to.
func (d dataset) generateFor(ctx context.Context, o options, list []workload, orders bool) (err error) {
	runs := func(set string) bool { return slices.ContainsFunc(list, func(w workload) bool { return w.set == set }) }
	if orders || runs(realistic) || runs(files) {
		err = d.generate()
	}
	if err == nil && runs(files) {
		err = d.generateParquet(ctx, filepath.Dir(d.orders), o)
	}
	if err == nil && runs(tpch) {
		err = d.generateTPCH()
	}
	return err
}

// generate writes the files. They are the same in every run.
func (d dataset) generate() error {
	g := newGenerator()
	return errors.Join(
		writeCSV(d.orders, orderHeader, d.rows(orderRows), g.order),
		writeCSV(d.customers, "id,name,region", customerRows, g.customer))
}

func writeCSV(path, header string, rows int, row func(dst []byte, id int) []byte) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(f, 1<<20)
	fmt.Fprintln(w, header)
	for id := 1; id <= rows; id++ {
		// The writer keeps its first error for Flush.
		_, _ = w.Write(append(row(w.AvailableBuffer(), id), '\n'))
	}
	// Syncing keeps the file's write-back out of the timings.
	return errors.Join(w.Flush(), f.Chmod(0o644), f.Sync(), f.Close())
}

var (
	statuses  = strings.Fields("delivered shipped paid pending returned cancelled")
	countries = strings.Fields("US DE GB FR IN BR JP CA AU ES IT NL SE MX PL KR CH NO ZA AR NZ IE PT DK FI")
	channels  = strings.Fields("web mobile store partner phone")
	regions   = strings.Fields("north south east west central coast islands highlands valley plains delta capital")
	syllables = strings.Fields("an ar be ca con de di el en er fi for ga in ing is la le lo ma me mo na ne on or pa per pro ra re ri ro se si ta te ter ti to un ver")
)

type generator struct {
	*rand.Rand
	words []string
	clock time.Time
}

func newGenerator() *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(2, 7)), clock: time.Date(2023, 1, 1, 0, 0, 0, 0, time.UTC)}
	for range 3000 {
		var word string
		for range 1 + g.IntN(3) {
			word += syllables[g.IntN(len(syllables))]
		}
		g.words = append(g.words, word)
	}
	return g
}

// skewed returns a number below n, with the small ones far more likely.
func (g *generator) skewed(n int) int { return int(float64(n) * math.Pow(g.Float64(), 3)) }

func (g *generator) pick(from []string) string { return from[g.skewed(len(from))] }

func (g *generator) order(dst []byte, id int) []byte {
	g.clock = g.clock.Add(time.Duration(g.IntN(40_000)) * time.Millisecond)
	created := g.clock.Add(time.Duration(g.IntN(120_000)) * time.Millisecond)
	dst = fmt.Appendf(dst, "%d,%d,%d,", id, 1+g.skewed(customerRows), 1+g.skewed(productCount))
	dst = append(created.AppendFormat(dst, "2006-01-02 15:04:05.000"), ',')
	if g.IntN(10) > 0 {
		dst = created.AddDate(0, 0, 1+g.skewed(30)).AppendFormat(dst, time.DateOnly)
	}
	cents := 99 + g.skewed(100_000)
	dst = fmt.Appendf(dst, ",%d,%d.%02d,", 1+g.skewed(20), cents/100, cents%100)
	if off := cents * g.IntN(30) / 100; g.IntN(3) == 0 {
		dst = fmt.Appendf(dst, "%d.%02d", off/100, off%100)
	}
	dst = fmt.Appendf(dst, ",%.3f,%.6f,%c,%s,%s,%s,%016x,", g.ExpFloat64()*4, g.Float64(), "tfff"[g.IntN(4)],
		g.pick(statuses), g.pick(countries), g.pick(channels), g.Uint64())
	if g.IntN(5) > 0 {
		dst = g.note(dst)
	}
	return dst
}

func (g *generator) note(dst []byte) []byte {
	dst = append(append(dst, '"'), g.pick(g.words)...)
	for range 2 + g.IntN(11) {
		if g.IntN(6) == 0 {
			dst = append(dst, ',')
		}
		if word := g.pick(g.words); g.IntN(200) == 0 {
			dst = fmt.Appendf(dst, ` ""%s""`, word)
		} else {
			dst = append(append(dst, ' '), word...)
		}
	}
	return append(dst, '"')
}

func (g *generator) customer(dst []byte, id int) []byte {
	return fmt.Appendf(dst, "%d,%s %s,%s", id, g.pick(g.words), g.pick(g.words), regions[g.IntN(len(regions))])
}
