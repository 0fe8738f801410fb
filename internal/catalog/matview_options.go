package catalog

import (
	"slices"
	"time"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// The options that say how a materialized view is refreshed.
const (
	IncrementalOption     = "incremental"
	RefreshIntervalOption = "refresh_interval"
)

// The bounds of a refresh_interval.
const (
	minRefreshInterval = time.Millisecond
	maxRefreshDays     = 36500
)

// refreshOptions keeps those options out of the Schema, which access methods read.
type refreshOptions struct {
	// written is the whole WITH clause, or nil if the Schema has it all.
	written     []tableam.Option
	incremental bool
	interval    time.Duration
}

// IsIncremental reports whether a materialized view is refreshed from the changes to its inputs.
func (r *Relation) IsIncremental() bool { return r.refresh.incremental }

// RefreshInterval is zero unless a materialized view is refreshed in the background.
func (r *Relation) RefreshInterval() time.Duration { return r.refresh.interval }

// Options returns the whole WITH clause, which must not be changed.
func (r *Relation) Options() []tableam.Option {
	if r.refresh.written != nil {
		return r.refresh.written
	}
	return r.Schema.Options
}

// SetOptions replaces the WITH clause of a relation that has its Kind. It ignores values
// that CheckRefreshOptions refuses.
func (r *Relation) SetOptions(options []tableam.Option) {
	r.Schema.Options, r.refresh = options, refreshOptions{}
	if r.Kind != MaterializedView || !slices.ContainsFunc(options, isRefreshOption) {
		return
	}
	r.Schema.Options, r.refresh.written = slices.DeleteFunc(slices.Clone(options), isRefreshOption), options
	for _, o := range options {
		_ = r.refresh.read(o)
	}
}

// CheckRefreshOptions validates what a materialized view's access method does not.
func CheckRefreshOptions(options []tableam.Option) error {
	seen := map[string]bool{}
	for _, o := range options {
		if seen[o.Name] {
			return pgerr.New(pgerr.InvalidParameterValue, `parameter "%s" specified more than once`, o.Name)
		}
		seen[o.Name] = isRefreshOption(o)
		if err := new(refreshOptions).read(o); err != nil {
			return err
		}
	}
	return nil
}

func isRefreshOption(o tableam.Option) bool {
	return o.Name == IncrementalOption || o.Name == RefreshIntervalOption
}

func (r *refreshOptions) read(o tableam.Option) error {
	switch o.Name {
	case IncrementalOption:
		v, err := datum.Parse(datum.DefaultStyle(), sqltype.Bool, o.Value)
		if err != nil {
			return pgerr.New(pgerr.InvalidParameterValue, `invalid value for boolean option "%s": %s`, o.Name, o.Value)
		}
		r.incremental = v.Words[0] != 0
	case RefreshIntervalOption:
		v, err := datum.Parse(datum.DefaultStyle(), sqltype.Interval, o.Value)
		if err != nil {
			return pgerr.New(pgerr.InvalidParameterValue, `invalid value for interval option "%s": %s`, o.Name, o.Value).
				WithHint("Write an interval such as '1 min' or '200 ms'.")
		}
		x := datum.IntervalAt(v, 0)
		if x.Cmp(datum.Interval{Micros: minRefreshInterval.Microseconds()}) < 0 || x.Cmp(datum.Interval{Days: maxRefreshDays}) > 0 {
			return pgerr.New(pgerr.InvalidParameterValue, `value %s out of bounds for option "%s"`, o.Value, o.Name).
				WithDetail(`Valid values are between "%d ms" and "%d days".`, minRefreshInterval.Milliseconds(), maxRefreshDays)
		}
		r.interval = x.Duration()
	}
	return nil
}

// ScheduledViews returns the materialized views that have a refresh_interval, at a cost that
// does not depend on what else there is.
func (t *Txn) ScheduledViews() (views []*Relation) {
	m := t.image()
	for p := range newestFirst(m.scheduled) {
		views = append(views, m.object(p.id).(*Relation))
	}
	return views
}

func isScheduled(o Object) bool {
	r, ok := o.(*Relation)
	return ok && r.refresh.interval > 0
}
