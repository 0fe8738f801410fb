package session

import (
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/engine"
)

// definition describes a setting.
type definition struct {
	name, initial, description string
	parse                      parser
	scope                      scope
	flags                      flag
	index                      int
}

// scope says when a setting may be changed.
type scope uint8

const (
	anyTime scope = iota
	atStart
	never
)

type flag uint8

const (
	// report tells the client of each change.
	report flag = 1 << iota
	// list lets SET give several values, and quoted makes those identifiers.
	list
	quoted
	// mode marks a characteristic of the running transaction. It starts as the
	// setting of the same name with defaultPrefix.
	mode
	// bySuperuser lets no other role set it.
	bySuperuser
	// confidential shows it only to the members of pg_read_all_settings.
	confidential
	// identifies marks the settings that say who the session is. SHOW ALL leaves them out.
	identifies
	// custom marks a setting that the user made up.
	custom
)

const defaultPrefix = "default_"

type definitionTable struct {
	sorted []*definition
	byName map[string]*definition
	modes  []struct{ current, initial *definition }
}

var definitions = sync.OnceValue(func() *definitionTable {
	t := &definitionTable{
		sorted: slices.Concat(behaviorSettings(), transactionSettings(), timeoutSettings(), roleSettings(), presetSettings(), limitedSettings(), tuningSettings(),
			connectionSettings(), logSettings(), serveSettings()),
		byName: map[string]*definition{},
	}
	slices.SortFunc(t.sorted, func(a, b *definition) int { return strings.Compare(chars.Lower(a.name), chars.Lower(b.name)) })
	for i, d := range t.sorted {
		d.index, t.byName[chars.Lower(d.name)] = i, d
	}
	for _, d := range t.sorted {
		if d.flags&mode != 0 {
			t.modes = append(t.modes, struct{ current, initial *definition }{d, t.byName[defaultPrefix+d.name]})
		}
	}
	return t
})

func lookup(name string) *definition { return definitions().byName[chars.Lower(name)] }

var messageLevels = []string{"debug5", "debug4", "debug3", "debug2", "debug1", "log", "info", "notice", "warning", "error"}

// maxWorkers bounds max_parallel_workers_per_gather and its relatives.
const maxWorkers = 1024

func behaviorSettings() []*definition {
	return []*definition{
		{name: "application_name", flags: report, parse: stringOf(parseApplicationName),
			description: "The name by which the client identifies itself."},
		{name: "bytea_output", initial: "hex", description: "The text form of bytea values.",
			parse: enum("escape", "hex").then(func(v *values, s string) { v.command.Style.ByteaEscape = s == "escape" })},
		{name: "check_function_bodies", initial: "on", description: "Whether CREATE FUNCTION checks the body.",
			parse: boolean.then(func(v *values, s string) { v.command.CheckFunctionBodies = s == "on" })},
		{name: "client_encoding", initial: "UTF8", flags: report, parse: stringOf(parseEncoding),
			description: "The client's character set: UTF8, or SQL_ASCII for no conversion."},
		{name: "client_min_messages", initial: "notice", description: "The lowest level of message that the client is sent.",
			parse: enum(messageLevels...).hiding("info").alias("debug", "debug2").then(func(v *values, s string) { v.minMessages = slices.Index(messageLevels, s) })},
		{name: "DateStyle", initial: "ISO, MDY", flags: report | list, parse: stringOf(parseDateStyle),
			description: "The text form of dates, and the order of day, month and year in ambiguous input."},
		{name: "IntervalStyle", initial: "postgres", flags: report, parse: parseIntervalStyle, description: "The text form of intervals."},
		{name: "default_table_access_method", initial: "hybrid", parse: stringOf(parseMethod),
			description: "The access method of tables created without USING."},
		{name: "default_toast_compression", initial: "lz4", description: "How large values are compressed in columns that name no method.",
			parse: enum("pglz", "lz4", "zstd").then(func(v *values, s string) { v.command.DefaultCompression, _ = catalog.ParseCompression(s) })},
		{name: "extra_float_digits", initial: "1", description: "Digits added to floating-point output. Above 0, the shortest exact form is used.",
			parse: integer(noUnit, -15, 3, func(v *values, n int64) { v.command.Style.FloatDigits = int(n) })},
		{name: "max_connections", initial: "100", scope: atStart, description: "The most sessions at once.",
			parse: integer(noUnit, 1, 262143, func(v *values, n int64) { v.maxConnections = int(n) })},
		{name: "max_parallel_workers_per_gather", initial: strconv.Itoa(min(runtime.GOMAXPROCS(0)-1, runtime.NumCPU()-1, maxWorkers)),
			description: "The most goroutines that one statement uses besides the session's.",
			parse:       integer(noUnit, 0, maxWorkers, func(v *values, n int64) { v.command.Workers = int(n) + 1 })},
		{name: "autovacuum", initial: "on", scope: atStart, description: "Whether tables are vacuumed and analyzed in the background.",
			parse: boolean.then(func(v *values, text string) { v.autovacuum = text == "on" })},
		{name: "autovacuum_naptime", initial: "3s", scope: atStart, description: "The least time between rounds of autovacuum.",
			parse: integer(seconds, 1, math.MaxInt32/1000, func(v *values, n int64) { v.naptime = time.Duration(n) * time.Second })},
		{name: "incremental_retention", initial: "7d", description: "How long vacuum keeps dead rows for the next refresh of an incremental view.",
			parse: integer(seconds, 0, math.MaxInt32, func(v *values, n int64) { v.command.Retention = time.Duration(n) * time.Second })},
		{name: "memory_limit", initial: "512MB", scope: atStart, description: "The memory that caches, sorts and hash tables share.",
			parse: integer(kilobytes, 1024, math.MaxInt32, func(v *values, n int64) { v.memoryLimit = n << 10 })},
		{name: "hard_memory_limit", initial: "0", scope: atStart, description: "The memory that sessions may hold and cannot spill. 0 picks one that suits the machine.",
			parse: integer(kilobytes, 0, math.MaxInt32, func(v *values, n int64) { v.hardMemoryLimit = n << 10 })},
		{name: "go_heap_limit", initial: "0", scope: atStart, description: "The live heap of the process past which a statement that grows it is cancelled. 0 picks one that suits the machine.",
			parse: integer(kilobytes, 0, math.MaxInt32, func(v *values, n int64) { v.heapLimit = n << 10 })},
		{name: "temp_file_limit", initial: "-1", flags: bySuperuser, description: "The most that a session's temporary files may take. -1 means no limit.",
			parse: integer(kilobytes, -1, math.MaxInt32, func(v *values, n int64) { v.tempFileLimit = n << 10 })},
		{name: "search_path", initial: `"$user", public`, flags: report | list | quoted, parse: stringOf(parseSearchPath),
			description: "The schemas in which unqualified names are looked up."},
		{name: "TimeZone", initial: "UTC", flags: report, parse: stringOf(parseTimeZone),
			description: "The time zone in which timestamps are read and shown."},
	}
}

func transactionSettings() []*definition {
	isolation := enum("serializable", "repeatable read", "read committed", "read uncommitted")
	levels := map[string]engine.Isolation{"serializable": engine.Serializable, "repeatable read": engine.RepeatableRead}
	return []*definition{
		{name: "transaction_isolation", initial: "read committed", flags: mode,
			parse:       isolation.then(func(v *values, s string) { v.isolation = levels[s] }),
			description: "The isolation level of this transaction."},
		{name: "transaction_read_only", initial: "off", flags: mode, description: "Whether this transaction may write only to temporary tables.",
			parse: boolean.then(func(v *values, s string) { v.readOnly = s == "on" })},
		{name: "transaction_deferrable", initial: "off", flags: mode, parse: boolean.then(func(v *values, s string) { v.deferrable = s == "on" }),
			description: "Whether this transaction is deferrable, which matters only at SERIALIZABLE."},
		{name: "default_transaction_isolation", initial: "read committed", parse: isolation,
			description: "The isolation level of new transactions."},
		{name: "default_transaction_read_only", initial: "off", flags: report, parse: boolean,
			description: "Whether new transactions are read-only."},
		{name: "default_transaction_deferrable", initial: "off", parse: boolean,
			description: "Whether new transactions are deferrable."},
	}
}

func timeoutSettings() []*definition {
	timeout := func(name, what string, field func(*timeouts) *time.Duration) *definition {
		return &definition{name: name, initial: "0", description: "How long " + what + ". 0 means no limit.",
			parse: integer(milliseconds, 0, math.MaxInt32, func(v *values, n int64) { *field(&v.timeouts) = time.Duration(n) * time.Millisecond })}
	}
	return []*definition{
		timeout("statement_timeout", "a statement may run", func(t *timeouts) *time.Duration { return &t.statement }),
		timeout("lock_timeout", "each wait for a lock may last", func(t *timeouts) *time.Duration { return &t.lock }),
		timeout("transaction_timeout", "a transaction may last", func(t *timeouts) *time.Duration { return &t.transaction }),
		timeout("idle_in_transaction_session_timeout", "a session may be idle in a transaction", func(t *timeouts) *time.Duration { return &t.idleInTransaction }),
		timeout("idle_session_timeout", "a session may be idle outside a transaction", func(t *timeouts) *time.Duration { return &t.idle }),
	}
}

// presetSettings state facts.
func presetSettings() []*definition {
	preset := func(name, value string, flags flag, description string) *definition {
		return &definition{name: name, initial: value, description: description, parse: anyText, scope: never, flags: flags}
	}
	return []*definition{
		preset("block_size", "8192", 0, "The size of a page in bytes."),
		preset("data_checksums", "on", 0, "Whether stored data has checksums."),
		preset("in_hot_standby", "off", report, "Whether the server is a standby."),
		preset("integer_datetimes", "on", report, "Whether timestamps are integers."),
		preset("max_function_args", "100", 0, "The most arguments of a function."),
		preset("max_identifier_length", "63", 0, "The longest name in bytes."),
		preset("max_index_keys", "32", 0, "The most columns of an index."),
		preset("server_encoding", "UTF8", report, "The character set of stored text."),
		preset("server_version", "18.0", report, "The PostgreSQL version that Barge follows."),
		preset("server_version_num", "180000", 0, "The PostgreSQL version that Barge follows, as a number."),
	}
}

// limitedSettings change behavior in PostgreSQL. Barge has one behavior, and
// refuses the values that ask for another.
func limitedSettings() []*definition {
	limited := func(name, value string, flags flag, p parser) *definition {
		return &definition{name: name, initial: value, flags: flags, parse: p.only(value),
			description: `Only the value "` + value + `" is supported.`}
	}
	locale := anyText.alias("POSIX", "C").alias("", "C")
	return []*definition{
		limited("array_nulls", "on", 0, boolean),
		limited("lc_messages", "C", bySuperuser, locale),
		limited("lc_monetary", "C", 0, locale),
		limited("lc_numeric", "C", 0, locale),
		limited("lc_time", "C", 0, locale),
		limited("quote_all_identifiers", "off", 0, boolean),
		{name: "session_replication_role", initial: "origin", flags: bySuperuser, description: "Which triggers fire. A replica does not enforce foreign keys either.",
			parse: enum("origin", "replica", "local").then(func(v *values, s string) { v.command.Replica = s == "replica" })},
		limited("standard_conforming_strings", "on", report, boolean),
		limited("transform_null_equals", "off", 0, boolean),
		{name: "default_tablespace", parse: stringOf(parseTablespace), description: "The tablespace of new tables. Only pg_default exists."},
	}
}

// tuningSettings cannot change a result. They are checked and remembered so
// that scripts written for PostgreSQL run.
func tuningSettings() []*definition {
	var all []*definition
	add := func(at scope, initial string, p parser, names ...string) {
		for _, name := range names {
			all = append(all, &definition{name: name, initial: initial, parse: p, scope: at,
				description: "Accepted for compatibility. It has no effect."})
		}
	}
	atLeast := func(u unit, least int64) parser { return integer(u, least, math.MaxInt32, nil) }
	cost := float(0, math.MaxFloat64)

	add(anyTime, "on", boolean, "enable_async_append", "enable_bitmapscan", "enable_distinct_reordering",
		"enable_gathermerge", "enable_group_by_reordering", "enable_hashagg", "enable_hashjoin", "enable_incremental_sort",
		"enable_indexonlyscan", "enable_indexscan", "enable_material", "enable_memoize", "enable_mergejoin",
		"enable_nestloop", "enable_parallel_append", "enable_parallel_hash", "enable_partition_pruning",
		"enable_presorted_aggregate", "enable_self_join_elimination", "enable_seqscan", "enable_sort", "enable_tidscan",
		"escape_string_warning", "geqo", "jit", "parallel_leader_participation", "row_security", "synchronize_seqscans")
	add(anyTime, "off", boolean, "enable_partitionwise_aggregate", "enable_partitionwise_join", "track_io_timing")
	add(anyTime, "on", enum("local", "remote_write", "remote_apply", "on", "off").orBoolean(), "synchronous_commit")
	add(anyTime, "off", enum("pglz", "lz4", "zstd", "on", "off").orBoolean(), "wal_compression")
	add(anyTime, "partition", enum("partition", "on", "off").orBoolean(), "constraint_exclusion")
	add(anyTime, "off", enum("off", "on", "regress").orBoolean(), "debug_parallel_query")
	add(anyTime, "auto", enum("auto", "force_generic_plan", "force_custom_plan"), "plan_cache_mode")
	add(anyTime, "none", enum("none", "cache", "snapshot"), "stats_fetch_consistency")
	add(anyTime, "on", boolean.only("on"), "track_activities", "track_counts")
	add(anyTime, "safe_encoding", enum("safe_encoding", "on", "off").orBoolean().only("safe_encoding", "on"), "backslash_quote")
	add(anyTime, "content", enum("content", "document"), "xmloption")

	add(anyTime, "4MB", atLeast(kilobytes, 64), "work_mem")
	add(anyTime, "64MB", atLeast(kilobytes, 64), "maintenance_work_mem")
	add(anyTime, "8MB", atLeast(blocks, 100), "temp_buffers")
	add(anyTime, "4GB", atLeast(blocks, 1), "effective_cache_size")
	add(anyTime, "8MB", atLeast(blocks, 0), "min_parallel_table_scan_size")
	add(anyTime, "512kB", atLeast(blocks, 0), "min_parallel_index_scan_size")
	add(anyTime, "2MB", atLeast(kilobytes, 0), "wal_skip_threshold")
	add(anyTime, "1s", atLeast(milliseconds, 1), "deadlock_timeout")
	add(anyTime, "8", atLeast(noUnit, 1), "from_collapse_limit", "join_collapse_limit")
	add(anyTime, "100", integer(noUnit, 1, 10000, nil), "default_statistics_target")
	add(anyTime, "16", integer(noUnit, 0, 1000, nil), "effective_io_concurrency", "maintenance_io_concurrency")
	add(anyTime, "8", integer(noUnit, 0, maxWorkers, nil), "max_parallel_workers")
	add(anyTime, "2", integer(noUnit, 0, maxWorkers, nil), "max_parallel_maintenance_workers")

	add(anyTime, "1", cost, "seq_page_cost")
	add(anyTime, "4", cost, "random_page_cost")
	add(anyTime, "0.01", cost, "cpu_tuple_cost")
	add(anyTime, "0.005", cost, "cpu_index_tuple_cost")
	add(anyTime, "0.0025", cost, "cpu_operator_cost")
	add(anyTime, "1000", cost, "parallel_setup_cost")
	add(anyTime, "0.1", cost, "parallel_tuple_cost")
	add(anyTime, "100000", float(-1, math.MaxFloat64), "jit_above_cost")
	add(anyTime, "500000", float(-1, math.MaxFloat64), "jit_inline_above_cost", "jit_optimize_above_cost")
	add(anyTime, "0.1", float(0, 1), "cursor_tuple_fraction")
	add(anyTime, "2", float(1, 1000), "hash_mem_multiplier")

	add(atStart, "on", boolean, "fsync", "full_page_writes")
	add(atStart, "0", atLeast(noUnit, 0).only("0"), "max_prepared_transactions")
	add(atStart, "", anyText.only(""), "shared_preload_libraries")
	add(atStart, "replica", enum("minimal", "replica", "logical").only("minimal", "replica"), "wal_level")
	add(atStart, "128MB", atLeast(blocks, 16), "shared_buffers")
	add(atStart, "4MB", atLeast(blocks, -1), "wal_buffers")
	add(atStart, "1GB", atLeast(megabytes, 2), "max_wal_size")
	add(atStart, "80MB", atLeast(megabytes, 2), "min_wal_size")
	add(atStart, "5min", integer(seconds, 30, 86400, nil), "checkpoint_timeout")
	add(atStart, "0.9", float(0, 1), "checkpoint_completion_target")
	add(atStart, "0", atLeast(noUnit, 0), "max_wal_senders")
	add(atStart, "8", atLeast(noUnit, 0), "max_worker_processes")

	for _, d := range all {
		if d.name == "deadlock_timeout" || d.name == "track_io_timing" || d.name == "wal_compression" {
			d.flags |= bySuperuser
		}
	}
	return all
}
