package bind

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

const (
	analyzeOptions = "verbose skip_locked buffer_usage_limit"
	vacuumOptions  = analyzeOptions + " analyze freeze full disable_page_skipping index_cleanup process_main process_toast" +
		" truncate parallel skip_database_stats only_database_stats"

	maxVacuumWorkers = 1024
	// The bounds of BUFFER_USAGE_LIMIT, in kilobytes.
	minVacuumBuffers, maxVacuumBuffers = 128, 16 << 20
)

// switches has the options that were given, and whether each is on.
type switches map[string]bool

func (s switches) off(name string) bool {
	on, given := s[name]
	return given && !on
}

func (b *binder) vacuum(n *ast.VacuumStmt) (ir.Statement, error) {
	s := &ir.Vacuum{AnalyzeOnly: !n.IsVacuumcmd}
	known := vacuumOptions
	if s.AnalyzeOnly {
		known = analyzeOptions
	}
	o, err := b.switches(s.Command(), known, n.Options)
	if err != nil {
		return nil, err
	}
	s.Analyze, s.Full, s.Freeze = s.AnalyzeOnly || o["analyze"], o["full"], o["freeze"]
	s.Verbose, s.SkipLocked, s.OnlyDatabase = o["verbose"], o["skip_locked"], o["only_database_stats"]
	s.SkipRows, s.SkipLarge = o.off("process_main"), o.off("process_toast")
	if on, given := o["truncate"]; given {
		s.Truncate = &on
	}
	for _, node := range n.Rels {
		target := node.GetVacuumRelation()
		name, err := b.name(target.Relation)
		if err != nil {
			return nil, err
		}
		if len(target.VaCols) > 0 && !s.Analyze {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "ANALYZE option must be specified when a column list is provided")
		}
		s.Targets = append(s.Targets, ir.VacuumTarget{Name: name, Columns: identifiers(target.VaCols)})
	}
	if conflict := vacuumConflict(s, o); conflict != "" {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "%s", conflict)
	}
	return s, nil
}

func vacuumConflict(s *ir.Vacuum, o switches) string {
	switch {
	case s.Full && o["parallel"]:
		return "VACUUM FULL cannot be performed in parallel"
	case s.Full && o["buffer_usage_limit"] && !s.Analyze:
		return "BUFFER_USAGE_LIMIT cannot be specified for VACUUM FULL"
	case s.Full && o["disable_page_skipping"]:
		return "VACUUM option DISABLE_PAGE_SKIPPING cannot be used with FULL"
	case s.Full && s.SkipLarge:
		return "PROCESS_TOAST required with VACUUM FULL"
	case s.OnlyDatabase && len(s.Targets) > 0:
		return "ONLY_DATABASE_STATS cannot be specified with a list of tables"
	case s.OnlyDatabase && (s.Analyze || s.Full || s.Freeze || s.SkipLocked || o["disable_page_skipping"] || o["skip_database_stats"]):
		return "ONLY_DATABASE_STATS cannot be specified with other VACUUM options"
	}
	return ""
}

func (b *binder) cluster(n *ast.ClusterStmt) (ir.Statement, error) {
	o, err := b.switches("CLUSTER", "verbose", n.Params)
	s := &ir.Cluster{Index: n.Indexname, Verbose: o["verbose"]}
	if err == nil && n.Relation != nil {
		s.Table, err = b.name(n.Relation)
	}
	return s, err
}

func (b *binder) switches(command, known string, options []*ast.Node) (_ switches, err error) {
	given := switches{}
	for _, node := range options {
		d := node.GetDefElem()
		if strings.Contains(d.Defname, " ") || !chars.HasWord(known, d.Defname) {
			return nil, b.failAt(d.Location, pgerr.SyntaxError, `unrecognized %s option "%s"`, command, d.Defname)
		}
		if given[d.Defname], err = b.switchValue(d); err != nil {
			return nil, err
		}
	}
	return given, nil
}

func (b *binder) switchValue(d *ast.DefElem) (bool, error) {
	text := strings.ToLower(optionText(d))
	switch on, ok := switchWord(text); {
	case d.Defname == "parallel":
		return b.vacuumWorkers(d)
	case d.Defname == "buffer_usage_limit":
		return true, checkBufferLimit(d)
	case d.Arg == nil, text == "auto" && d.Defname == "index_cleanup":
		return true, nil
	case ok:
		return on, nil
	}
	return false, errNotBoolean(d.Defname)
}

func (b *binder) vacuumWorkers(d *ast.DefElem) (some bool, _ error) {
	switch n := d.Arg.GetInteger(); {
	case d.Arg == nil:
		return false, b.failAt(d.Location, pgerr.SyntaxError, "parallel option requires a value between 0 and %d", maxVacuumWorkers)
	case n == nil:
		return false, pgerr.New(pgerr.SyntaxError, "parallel requires an integer value")
	case n.Ival < 0 || n.Ival > maxVacuumWorkers:
		return false, b.failAt(d.Location, pgerr.SyntaxError, "parallel workers for vacuum must be between 0 and %d", maxVacuumWorkers)
	default:
		return n.Ival > 0, nil
	}
}

var (
	memoryAmount = regexp.MustCompile(`^\s*([0-9.]+)\s*([kMGT]?B)?\s*$`)
	kilobytes    = map[string]float64{"": 1, "B": 1.0 / 1024, "kB": 1, "MB": 1 << 10, "GB": 1 << 20, "TB": 1 << 30}
)

func checkBufferLimit(d *ast.DefElem) error {
	if d.Arg == nil {
		return pgerr.New(pgerr.SyntaxError, "%s requires a parameter", d.Defname)
	}
	if m := memoryAmount.FindStringSubmatch(optionText(d)); m != nil {
		n, err := strconv.ParseFloat(m[1], 64)
		if n *= kilobytes[m[2]]; err == nil && (n == 0 || n >= minVacuumBuffers && n <= maxVacuumBuffers) {
			return nil
		}
	}
	return pgerr.New(pgerr.InvalidParameterValue, "BUFFER_USAGE_LIMIT option must be 0 or between %d kB and %d kB", minVacuumBuffers, maxVacuumBuffers)
}

// Contents returns a query for the rows of a table, in the order of an index unless
// that is nil. It is never answered from the index.
func Contents(ctx context.Context, env Env, rel, index *catalog.Relation) (q *ir.Query, err error) {
	defer work.Recover(&err)
	b := newBinder(ctx, env, &parse.Statement{})
	scan := b.newScan(rel, rel.Name)
	q = &ir.Query{From: scan}
	targets := map[int]ir.Column{}
	for id, c := range rel.Schema.Columns {
		if !c.Dropped {
			targets[id] = b.newColumn(c.Name, c.Type)
			q.Targets = append(q.Targets, ir.Target{Column: targets[id], Expr: scan.Columns[id].Ref()})
		}
	}
	if index == nil {
		return q, nil
	}
	described, err := b.scanIndex(scan, index)
	if err != nil {
		return nil, err
	}
	for i, c := range index.Index.Columns[:index.Index.Keys] {
		key, plain := targets[c.Column]
		if e := described.Columns[i]; !plain || key.Type != e.Type() {
			key = b.newColumn("", e.Type())
			q.Hidden = append(q.Hidden, ir.Target{Column: key, Expr: e})
		}
		q.OrderBy = append(q.OrderBy, ir.SortKey{Expr: key.Ref(), Desc: c.Desc, NullsFirst: c.NullsFirst})
	}
	return q, nil
}
