package sysview

import (
	"context"
	"slices"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// counted is a relation with its counts. The system catalogs are computed, and have none.
type counted struct {
	*catalog.Relation
	activity.RelationTotals
	// table is the relation itself, or the one that it is an index of.
	table *catalog.Relation
	// indexes is the sum over those of a table.
	indexes activity.Use
	// backlog is what autovacuum goes by, if it looks after the table.
	backlog engine.Activity
	tended  bool
}

func (s *Source) counted(totals *activity.Totals, rel *catalog.Relation) counted {
	c := counted{Relation: rel, RelationTotals: totals.Relation(rel.OID), table: rel}
	if rel.Index != nil {
		c.table = s.relation(rel.Index.Table)
	}
	for _, ix := range rel.Indexes {
		c.indexes.Add(new(totals.Relation(ix.OID).Use))
	}
	c.backlog, c.tended = s.Txn.Engine().ActivityOf(rel.OID)
	return c
}

// defineCounted defines the three views of a family: of all relations of some kinds, of the
// system's, and of the users'.
func defineCounted(prefix, suffix string, oids [3]catalog.OID, keys []string, columns []column[counted], kinds ...catalog.RelationKind) {
	for i, whose := range []string{"all", "sys", "user"} {
		rows := func(s *Source, objects []catalog.Object) (rows []counted) {
			totals := s.Txn.Engine().Totals()
			for _, rel := range ofType[*catalog.Relation](s, objects) {
				if slices.Contains(kinds, kindOf(rel)) && (whose == "all" || rel.IsSystem() == (whose == "sys")) {
					rows = append(rows, s.counted(totals, rel))
				}
			}
			return rows
		}
		define(view[counted]{oid: oids[i], name: prefix + whose + suffix, rows: rows, keys: keys, columns: columns})
	}
}

//go:noinline
func count[R any](name string, value func(R) int64) column[R] {
	return number(name, sqltype.Int8, value)
}

// milliseconds is given microseconds.
//
//go:noinline
func milliseconds[R any](name string, value func(R) int64) column[R] {
	return cheap(name, sqltype.Float8, func(_ *Source, row R, out *vector.Vector) { out.AppendFloat(float64(value(row)) / 1000) })
}

func defineCounts() {
	naming := []column[counted]{
		oid("relid", func(c counted) catalog.OID { return c.table.OID }),
		oid("indexrelid", func(c counted) catalog.OID { return c.OID }),
		identifier("schemaname", func(s *Source, c counted) string { return s.schemaName(c.table) }),
		identifier("relname", func(_ *Source, c counted) string { return c.table.Name }),
		identifier("indexrelname", func(_ *Source, c counted) string { return c.Name }),
	}
	const table, index = "relid schemaname relname ", "relid indexrelid schemaname relname indexrelname "
	tableKeys, indexKeys := []string{"relid", "relname"}, []string{"relid", "indexrelid", "relname", "indexrelname"}
	defineCounted("pg_stat_", "_tables", [3]catalog.OID{12146, 12156, 12165}, tableKeys,
		append(layout(table, naming...), tableCounts()...), catalog.Table, catalog.MaterializedView)
	defineCounted("pg_stat_", "_indexes", [3]catalog.OID{12187, 12192, 12196}, indexKeys, append(layout(index, naming...),
		count("idx_scan", func(c counted) int64 { return c.Scans }),
		moment("last_idx_scan", func(c counted) int64 { return c.LastScan }),
		count("idx_tup_read", func(c counted) int64 { return c.Read }),
		count("idx_tup_fetch", func(c counted) int64 { return c.Fetched }),
	), catalog.IndexRelation)

	// Reads of blocks are not counted.
	defineCounted("pg_statio_", "_tables", [3]catalog.OID{12174, 12179, 12183}, tableKeys, layout(table+`heap_blks_read:int8 heap_blks_hit:int8
		idx_blks_read:int8 idx_blks_hit:int8 toast_blks_read:int8 toast_blks_hit:int8 tidx_blks_read:int8 tidx_blks_hit:int8`, naming...),
		catalog.Table, catalog.MaterializedView)
	defineCounted("pg_statio_", "_indexes", [3]catalog.OID{12200, 12205, 12209}, indexKeys,
		layout(index+"idx_blks_read:int8 idx_blks_hit:int8", naming...), catalog.IndexRelation)
	defineCounted("pg_statio_", "_sequences", [3]catalog.OID{12213, 12218, 12222}, tableKeys,
		layout(table+"blks_read:int8 blks_hit:int8", naming...), catalog.SequenceRelation)

	defineDatabaseCounts()
	provideCounts()
}

func tableCounts() []column[counted] {
	indexed := func(c counted) bool { return len(c.Indexes) > 0 }
	tended := func(c counted) bool { return c.tended }
	columns := []column[counted]{
		count("seq_scan", func(c counted) int64 { return c.Scans }),
		moment("last_seq_scan", func(c counted) int64 { return c.LastScan }),
		count("seq_tup_read", func(c counted) int64 { return c.Read }),
		when(indexed, count("idx_scan", func(c counted) int64 { return c.indexes.Scans })),
		moment("last_idx_scan", func(c counted) int64 { return c.indexes.LastScan }),
		when(indexed, count("idx_tup_fetch", func(c counted) int64 { return c.indexes.Fetched })),
		count("n_tup_ins", func(c counted) int64 { return c.Inserted }),
		count("n_tup_upd", func(c counted) int64 { return c.Updated }),
		count("n_tup_del", func(c counted) int64 { return c.Deleted }),
		count("n_tup_hot_upd", func(c counted) int64 { return c.Chained }),
		null[counted]("n_tup_newpage_upd", sqltype.Int8),
		{name: "n_live_tup", t: sqltype.Int8, costly: true, put: func(ctx context.Context, s *Source, c counted, out *vector.Vector) error {
			extent, err := s.Txn.Extent(ctx, c.Relation, s.Snapshot)
			out.AppendInt(extent.Rows)
			return err
		}},
		when(tended, count("n_dead_tup", func(c counted) int64 { return c.backlog.Dead })),
		when(tended, count("n_mod_since_analyze", func(c counted) int64 { return c.backlog.Changed })),
		when(tended, count("n_ins_since_vacuum", func(c counted) int64 { return c.backlog.Inserted })),
	}
	var lasts, counts, times []column[counted]
	for chore, name := range [...]string{
		activity.ManualVacuum: "vacuum", activity.AutomaticVacuum: "autovacuum", activity.ManualAnalyze: "analyze", activity.AutomaticAnalyze: "autoanalyze",
	} {
		lasts = append(lasts, moment("last_"+name, func(c counted) int64 { return c.Upkeep[chore].Last }))
		counts = append(counts, count(name+"_count", func(c counted) int64 { return c.Upkeep[chore].Count }))
		times = append(times, milliseconds("total_"+name+"_time", func(c counted) int64 { return c.Upkeep[chore].Time }))
	}
	return each(slices.Concat(columns, lasts, counts, times), func(c column[counted]) column[counted] {
		return when(func(c counted) bool { return !c.IsSystem() }, c)
	})
}

// countedDatabase is a row of pg_stat_database.
type countedDatabase struct {
	*catalog.Database
	activity.DatabaseTotals
	backends int
}

func countedDatabases(s *Source) []countedDatabase {
	return each(s.Txn.Engine().Databases(), func(e *engine.Engine) countedDatabase {
		return countedDatabase{e.Database(), e.Totals().Database(), len(e.Backends().In(e.ID()))}
	})
}

func defineDatabaseCounts() {
	type database = countedDatabase
	naming := []column[database]{
		oid("datid", func(d database) catalog.OID { return d.Number }),
		identifier("datname", func(_ *Source, d database) string { return d.Name }),
	}
	// Conflicts with recovery happen only on a standby.
	noConflict := func(name string) column[database] { return fixed[database](name, sqltype.Int8, "0") }
	define(view[database]{oid: 12270, name: "pg_stat_database", own: countedDatabases, columns: append(slices.Clip(naming),
		number("numbackends", sqltype.Int4, func(d database) int { return d.backends }),
		count("xact_commit", func(d database) int64 { return d.Commits }),
		count("xact_rollback", func(d database) int64 { return d.Rollbacks }),
		null[database]("blks_read", sqltype.Int8),
		null[database]("blks_hit", sqltype.Int8),
		count("tup_returned", func(d database) int64 { return d.Read }),
		count("tup_fetched", func(d database) int64 { return d.Fetched }),
		count("tup_inserted", func(d database) int64 { return d.Inserted }),
		count("tup_updated", func(d database) int64 { return d.Updated }),
		count("tup_deleted", func(d database) int64 { return d.Deleted }),
		noConflict("conflicts"),
		count("temp_files", func(d database) int64 { return d.TempFiles }),
		count("temp_bytes", func(d database) int64 { return d.TempBytes }),
		count("deadlocks", func(d database) int64 { return d.Deadlocks }),
		null[database]("checksum_failures", sqltype.Int8),
		null[database]("checksum_last_failure", sqltype.Timestamptz),
		null[database]("blk_read_time", sqltype.Float8),
		null[database]("blk_write_time", sqltype.Float8),
		milliseconds("session_time", func(d database) int64 { return d.SessionTime }),
		milliseconds("active_time", func(d database) int64 { return d.ActiveTime }),
		milliseconds("idle_in_transaction_time", func(d database) int64 { return d.IdleInTransactionTime }),
		count("sessions", func(d database) int64 { return d.Sessions }),
		count("sessions_abandoned", func(d database) int64 { return d.Abandoned }),
		count("sessions_fatal", func(d database) int64 { return d.Fatal }),
		count("sessions_killed", func(d database) int64 { return d.Killed }),
		null[database]("parallel_workers_to_launch", sqltype.Int8),
		null[database]("parallel_workers_launched", sqltype.Int8),
		moment("stats_reset", func(d database) int64 { return d.Reset }),
	)})
	define(view[database]{oid: 12275, name: "pg_stat_database_conflicts", own: countedDatabases, columns: slices.Concat(naming,
		each([]string{"confl_tablespace", "confl_lock", "confl_snapshot", "confl_bufferpin", "confl_deadlock", "confl_active_logicalslot"}, noConflict),
	)})
}

func provideCounts() {
	reset := func(name string, do func(call, *activity.Totals), args ...sqltype.Type) {
		provideEffect(name, func(c call) error {
			if !c.Catalog.Roles().IsSuperuser(c.Role) {
				return pgerr.New(pgerr.InsufficientPrivilege, "permission denied for function %s", name)
			}
			do(c, c.Txn.Engine().Totals())
			return nil
		}, args...)
	}
	reset("pg_stat_reset", func(_ call, t *activity.Totals) { t.Reset() })
	reset("pg_stat_reset_single_table_counters", func(c call, t *activity.Totals) { t.ResetRelation(c.id(0)) }, systype.Oid)

	// Each statement reads the latest counts, so there is never anything to clear or to flush.
	provideEffect("pg_stat_clear_snapshot", func(call) error { return nil })
	provideEffect("pg_stat_force_next_flush", func(call) error { return nil })
	provideWord("pg_stat_get_snapshot_timestamp", sqltype.Timestamptz, func(call) (int64, bool, error) { return 0, false, nil })

	// These give a column of pg_stat_all_tables, or its like for an index.
	columns := tableCounts()
	for function, name := range map[string]string{
		"numscans": "seq_scan", "lastscan": "last_seq_scan", "tuples_returned": "seq_tup_read", "tuples_inserted": "n_tup_ins",
		"tuples_updated": "n_tup_upd", "tuples_deleted": "n_tup_del", "tuples_hot_updated": "n_tup_hot_upd", "live_tuples": "n_live_tup",
		"dead_tuples": "n_dead_tup", "mod_since_analyze": "n_mod_since_analyze", "ins_since_vacuum": "n_ins_since_vacuum",
		"last_vacuum_time": "last_vacuum", "last_autovacuum_time": "last_autovacuum", "last_analyze_time": "last_analyze",
		"last_autoanalyze_time": "last_autoanalyze", "vacuum_count": "vacuum_count", "autovacuum_count": "autovacuum_count",
		"analyze_count": "analyze_count", "autoanalyze_count": "autoanalyze_count",
	} {
		column := layout(name, columns...)[0]
		provideWord("pg_stat_get_"+function, column.t, func(c call) (int64, bool, error) {
			rel, value := c.relation(c.id(0)), vector.New(column.t)
			if rel == nil {
				return 0, false, nil
			}
			snapshot := c.Txn.Latest()
			defer snapshot.Release()
			c.Snapshot = snapshot
			err := column.put(c.statement.Ctx, c.Source, c.counted(c.Txn.Engine().Totals(), rel), value)
			return value.Words[0], !value.IsNull(0), err
		}, systype.Oid)
	}
}
