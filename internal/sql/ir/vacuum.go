package ir

import "github.com/barge/barge/internal/catalog"

// Vacuum is VACUUM or ANALYZE. Its tables are found and locked as it runs.
type Vacuum struct {
	// Targets is empty for the whole database.
	Targets []VacuumTarget
	// AnalyzeOnly tells ANALYZE from VACUUM ANALYZE.
	AnalyzeOnly, Analyze              bool
	Full, Freeze, Verbose, SkipLocked bool
	// SkipRows and SkipLarge leave out a table's rows and its large values.
	SkipRows, SkipLarge bool
	// OnlyDatabase leaves out every table.
	OnlyDatabase bool
	// Truncate is nil if each table's own option decides.
	Truncate *bool
}

// VacuumTarget is a table, with the columns to analyze if not all.
type VacuumTarget struct {
	Name    catalog.Name
	Columns []string
}

// Command returns "VACUUM" or "ANALYZE".
func (s *Vacuum) Command() string {
	if s.AnalyzeOnly {
		return "ANALYZE"
	}
	return "VACUUM"
}

// Cluster stores a table anew in the order of an index.
type Cluster struct {
	// Table is zero for all that have been clustered before, and Index is empty for
	// the one used then.
	Table   catalog.Name
	Index   string
	Verbose bool
}

// Command returns "CLUSTER".
func (*Cluster) Command() string { return "CLUSTER" }
