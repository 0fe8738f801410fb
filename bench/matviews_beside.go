package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// These scenarios measure what materialized views cost other sessions.

const (
	writers = 4
	// writesPerTurn is for each writer, at full scale.
	writesPerTurn = 1500
	// turnsPerRound makes turns short and many, since the disk's speed drifts.
	turnsPerRound = 3
)

// another returns the server as a second connection sees it.
func (s *server) another(ctx context.Context) (*server, error) {
	conn, err := pgconn.Connect(ctx, s.address())
	return &server{conn: conn}, err
}

// writersLoss gives the same writes in turn to two marts, of which only one has views.
func writersLoss(ctx context.Context, watched *mart) (figures []figure, err error) {
	rows := watched.lastID
	bare, err := newMart(ctx, watched.server, watched.data, "bare", rows)
	if err != nil {
		return nil, err
	}
	const addKey = "ALTER TABLE %s.sales ADD PRIMARY KEY (id)"
	err = bare.exec(ctx, bare.sql("DROP MATERIALIZED VIEW %[1]s.plain, %[1]s.incremental"), bare.sql(addKey), watched.sql(addKey))
	if err != nil {
		return nil, err
	}
	writes, load := watched.data.rows(writesPerTurn), rows/10
	for _, work := range []struct {
		name string
		rows int
		turn func(*mart) (time.Duration, error)
	}{
		{"Single-row updates", writers * writes, func(m *mart) (time.Duration, error) {
			return m.writeAtOnce(ctx, writes, func() string {
				return m.sql("UPDATE %s.sales SET amount = amount + 1 WHERE id = ") + fmt.Sprint(1+rand.IntN(rows))
			})
		}},
		{"Single-row inserts", writers * writes, func(m *mart) (time.Duration, error) {
			return m.writeAtOnce(ctx, writes, func() string {
				m.lastID++
				return fmt.Sprintf("INSERT INTO %s.sales VALUES (%d, 1, '2024-01-01', 'web', 1, 9.99)", m.schema, m.lastID)
			})
		}},
		{"Bulk loads", load, func(m *mart) (time.Duration, error) {
			m.lastID += load
			return m.timed(ctx, fmt.Sprintf("INSERT INTO %[1]s.sales SELECT id + %d, customer_id, sold_at, channel, quantity, amount FROM %[1]s.sales WHERE id <= %[3]d",
				m.schema, m.lastID-load, load))
		}},
	} {
		with, ratio, err := alternate(ctx, watched, bare, work.turn)
		if err != nil {
			return nil, err
		}
		figures = append(figures, figure{matviews, work.name + " under an incremental view, rows/s", float64(work.rows) / with * 1000},
			figure{matviews, work.name + ": throughput lost to the view, %", 100 * (1 - ratio)})
	}
	return figures, bare.drop(ctx)
}

// alternate returns the median milliseconds of a turn on the watched mart, and the median
// ratio of the other's time to it in neighbouring turns. The views are refreshed, untimed,
// after each round.
func alternate(ctx context.Context, watched, bare *mart, turn func(*mart) (time.Duration, error)) (with, ratio float64, err error) {
	marts := [2]*mart{watched, bare}
	var times []time.Duration
	var ratios []float64
	for range watched.rounds() {
		for range turnsPerRound {
			var took [2]time.Duration
			for i := range marts {
				// Each goes first as often as the other.
				i = (i + len(times)) % 2
				if took[i], err = turn(marts[i]); err != nil {
					return 0, 0, err
				}
			}
			times, ratios = append(times, took[0]), append(ratios, took[1].Seconds()/took[0].Seconds())
		}
		if err := watched.round(ctx, "SELECT", new(viewTimes)); err != nil {
			return 0, 0, err
		}
	}
	slices.Sort(ratios)
	return middle(times), ratios[len(ratios)/2], nil
}

// writeAtOnce times the writers through a number of transactions each.
func (m *mart) writeAtOnce(ctx context.Context, each int, next func() string) (time.Duration, error) {
	var work [writers]func()
	var errs [writers]error
	for i := range work {
		c, err := m.another(ctx)
		if err != nil {
			return 0, err
		}
		defer c.conn.Close(ctx)
		statements := make([]string, each)
		for j := range statements {
			statements[j] = next()
		}
		work[i] = func() { errs[i] = c.exec(ctx, statements...) }
	}
	var running sync.WaitGroup
	start := time.Now()
	for _, f := range work {
		running.Go(f)
	}
	running.Wait()
	return time.Since(start), errors.Join(errs[:]...)
}

// readersWaits reads both views without pause while they are refreshed. A read that waits
// for a lock is ended by lock_timeout, and counted.
func readersWaits(ctx context.Context, m *mart) ([]figure, error) {
	reader, err := m.another(ctx)
	if err != nil {
		return nil, err
	}
	defer reader.conn.Close(ctx)
	if err := reader.exec(ctx, "SET lock_timeout = '1ms'"); err != nil {
		return nil, err
	}
	var figures []figure
	waits := 0
	for _, kind := range []struct{ name, view string }{{"full", "plain"}, {"incremental", "incremental"}} {
		var times, worst []time.Duration
		for range m.rounds() {
			if err := m.exec(ctx, m.appendBatch(), "CHECKPOINT"); err != nil {
				return nil, err
			}
			took, waited, err := reader.readDuring(ctx, m.sql("SELECT sum(revenue) FROM %s.")+kind.view, func() error {
				_, err := m.refresh(ctx, kind.view)
				return err
			})
			if err != nil {
				return nil, err
			}
			times, worst, waits = append(times, took...), append(worst, slices.Max(took)), waits+waited
		}
		during := "Reads during " + kind.name + " refreshes: "
		figures = append(figures, figure{matviews, during + "median, ms", middle(times)}, figure{matviews, during + "worst, ms", slices.Max(worst).Seconds() * 1000})
	}
	return append(figures, figure{matviews, "Reads that waited for a lock", float64(waits)}), m.round(ctx, "SELECT", new(viewTimes))
}

// readDuring repeats a query until some work has ended.
func (s *server) readDuring(ctx context.Context, sql string, work func() error) (times []time.Duration, waits int, err error) {
	var ended atomic.Bool
	result := make(chan error)
	go func() {
		err := work()
		ended.Store(true)
		result <- err
	}()
	for err == nil && (len(times) == 0 || !ended.Load()) {
		var took time.Duration
		took, err = s.timed(ctx, sql)
		if e, ok := errors.AsType[*pgconn.PgError](err); ok && e.Code == "55P03" {
			waits, err = waits+1, nil
		}
		times = append(times, took)
	}
	return times, waits, errors.Join(err, <-result)
}
