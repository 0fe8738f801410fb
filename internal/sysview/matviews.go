package sysview

import (
	"time"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// matview is a row of barge.matviews.
type matview struct {
	relation
	last      engine.Refresh
	refreshed bool
	// failedAt is zero unless a background refresh has failed since the last that succeeded.
	failedAt int64
	failure  string
}

func matviews(s *Source, objects []catalog.Object) []matview {
	rights := s.Catalog.Rights()
	return each(ofKind(catalog.MaterializedView)(s, objects), func(r relation) matview {
		m := matview{relation: r}
		m.last, m.refreshed = s.Txn.LastRefresh(r, s.Snapshot)
		if err, at := s.Txn.Engine().RefreshFailure(r.OID); err != nil {
			// The message may quote rows that only the view's owner can read.
			m.failedAt, m.failure = datum.TimestampFromTime(at), choose(rights.Has(r, catalog.MayMaintain), err.Message, "")
		}
		return m
	})
}

func defineMatviews() {
	ofLast := func(c column[matview]) column[matview] { return when(func(m matview) bool { return m.refreshed }, c) }
	// A full refresh does not compare its rows with the old ones.
	changed := func(name string, value func(matview) int64) column[matview] {
		return when(func(m matview) bool { return m.last.Incremental }, number(name, sqltype.Int8, value))
	}
	span := func(name string, value func(matview) time.Duration) column[matview] {
		return cheap(name, sqltype.Interval, func(_ *Source, m matview, out *vector.Vector) {
			datum.Interval{Micros: value(m).Microseconds()}.Store(out, out.Extend(1))
		})
	}
	state := func(name string, value func(*Source, relation) bool) column[matview] {
		return cheap(name, sqltype.Bool, func(s *Source, m matview, out *vector.Vector) {
			out.AppendInt(choose[int64](value(s, m.relation), 1, 0))
		})
	}
	define(view[matview]{oid: catalog.MatviewsView, name: "matviews", rows: matviews, keys: []string{"matviewname"}, columns: []column[matview]{
		identifier("schemaname", func(s *Source, m matview) string { return s.schemaName(m.relation) }),
		identifier("matviewname", func(_ *Source, m matview) string { return m.Name }),
		flag("incremental", matview.IsIncremental),
		when(func(m matview) bool { return m.RefreshInterval() > 0 }, span("refresh_interval", matview.RefreshInterval)),
		state("populated", func(s *Source, r relation) bool { return s.Txn.Populated(r, s.Snapshot) }),
		state("stale", func(s *Source, r relation) bool { return s.Txn.StaleIn(s.Catalog.Txn, r, s.Snapshot) }),
		ofLast(moment("last_refresh", func(m matview) int64 { return datum.TimestampFromTime(m.last.At) })),
		ofLast(span("duration", func(m matview) time.Duration { return m.last.Duration })),
		ofLast(number("rows", sqltype.Int8, func(m matview) int64 { return m.last.Rows })),
		ofLast(text("mode", func(m matview) string { return choose(m.last.Incremental, "incremental", "full") })),
		text("reason", func(m matview) string { return m.last.Reason }),
		changed("rows_inserted", func(m matview) int64 { return m.last.Inserted }),
		changed("rows_deleted", func(m matview) int64 { return m.last.Deleted }),
		text("last_error", func(m matview) string { return m.failure }),
		moment("last_error_at", func(m matview) int64 { return m.failedAt }),
	}})
}
