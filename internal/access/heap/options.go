package heap

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// settings are the options that change how rows are stored. The others tune
// PostgreSQL's vacuum and planner, and are only validated.
type settings struct {
	// reserve is the room that inserts leave on a page, by fillfactor.
	reserve int
	// rowTarget is the size to which a large row is shrunk, by toast_tuple_target.
	rowTarget int
}

type optionKind uint8

const (
	integerOption optionKind = iota
	realOption
	booleanOption
	autoOption // a boolean, or auto
)

type optionSpec struct {
	kind     optionKind
	min, max float64
	// toast allows the option with the prefix "toast." too.
	toast bool
}

var optionSpecs = map[string]optionSpec{
	"fillfactor":                            {integerOption, 10, 100, false},
	"toast_tuple_target":                    {integerOption, 128, 8160, false},
	"parallel_workers":                      {integerOption, 0, 1024, false},
	"autovacuum_enabled":                    {booleanOption, 0, 0, true},
	"autovacuum_vacuum_threshold":           {integerOption, 0, math.MaxInt32, true},
	"autovacuum_vacuum_max_threshold":       {integerOption, -1, math.MaxInt32, true},
	"autovacuum_vacuum_insert_threshold":    {integerOption, -1, math.MaxInt32, true},
	"autovacuum_analyze_threshold":          {integerOption, 0, math.MaxInt32, false},
	"autovacuum_vacuum_cost_limit":          {integerOption, 1, 10000, true},
	"autovacuum_freeze_min_age":             {integerOption, 0, 1e9, true},
	"autovacuum_freeze_max_age":             {integerOption, 1e5, 2e9, true},
	"autovacuum_freeze_table_age":           {integerOption, 0, 2e9, true},
	"autovacuum_multixact_freeze_min_age":   {integerOption, 0, 1e9, true},
	"autovacuum_multixact_freeze_max_age":   {integerOption, 1e4, 2e9, true},
	"autovacuum_multixact_freeze_table_age": {integerOption, 0, 2e9, true},
	"autovacuum_vacuum_cost_delay":          {realOption, 0, 100, true},
	"autovacuum_vacuum_scale_factor":        {realOption, 0, 100, true},
	"autovacuum_vacuum_insert_scale_factor": {realOption, 0, 100, true},
	"autovacuum_analyze_scale_factor":       {realOption, 0, 100, false},
	"log_autovacuum_min_duration":           {integerOption, -1, math.MaxInt32, true},
	"vacuum_max_eager_freeze_failure_rate":  {realOption, 0, 1, true},
	"vacuum_index_cleanup":                  {autoOption, 0, 0, true},
	"vacuum_truncate":                       {booleanOption, 0, 0, true},
	"user_catalog_table":                    {booleanOption, 0, 0, false},
}

// CheckOptions validates the WITH (...) clause of a table, as PostgreSQL does.
func CheckOptions(options []tableam.Option) error {
	_, err := parseOptions(options)
	return err
}

func invalidOption(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

func parseOptions(options []tableam.Option) (settings, error) {
	s := settings{rowTarget: tableam.LargeThreshold}
	for i, o := range options {
		namespace, name, qualified := strings.Cut(o.Name, ".")
		if !qualified {
			name = o.Name
		} else if namespace != "toast" {
			return s, invalidOption(`unrecognized parameter namespace "%s"`, namespace)
		}
		spec, ok := optionSpecs[name]
		if !ok || qualified && !spec.toast {
			return s, invalidOption(`unrecognized parameter "%s"`, name)
		}
		if slices.ContainsFunc(options[:i], func(earlier tableam.Option) bool { return earlier.Name == o.Name }) {
			return s, invalidOption(`parameter "%s" specified more than once`, name)
		}
		x, err := spec.parse(name, o.Value)
		if err != nil {
			return s, err
		}
		switch name {
		case "fillfactor":
			s.reserve = tableam.PageSize * (100 - int(x)) / 100
		case "toast_tuple_target":
			s.rowTarget = min(int(x), maxRowSize)
		}
	}
	return s, nil
}

// parse validates a value, and returns it if it is a number.
func (spec optionSpec) parse(name, value string) (float64, error) {
	switch lower := strings.ToLower(value); spec.kind {
	case booleanOption:
		if !isBoolean(lower) {
			return 0, invalidOption(`invalid value for boolean option "%s": %s`, name, value)
		}
		return 0, nil
	case autoOption:
		if !slices.Contains([]string{"auto", "on", "off", "true", "false", "yes", "no", "1", "0"}, lower) {
			return 0, invalidOption(`invalid value for enum option "%s": %s`, name, value).
				WithDetail(`Valid values are "on", "off", and "auto".`)
		}
		return 0, nil
	default:
		return spec.parseNumber(name, value)
	}
}

func isBoolean(s string) bool {
	return s != "" && s != "o" && slices.ContainsFunc([]string{"true", "false", "yes", "no", "on", "off", "1", "0"},
		func(word string) bool { return strings.HasPrefix(word, s) })
}

func (spec optionSpec) parseNumber(name, value string) (float64, error) {
	text := strings.TrimSpace(value)
	x, err := strconv.ParseFloat(text, 64)
	kind, digits := "floating point", 6
	if spec.kind == integerOption {
		kind, digits, x = "integer", 0, math.RoundToEven(x)
		if n, intErr := strconv.ParseInt(text, 0, 64); intErr == nil {
			x, err = float64(n), nil
		}
	}
	overflows := spec.kind == integerOption && (x < math.MinInt32 || x > math.MaxInt32)
	if err != nil || math.IsNaN(x) || overflows || strings.Contains(text, "_") {
		return 0, invalidOption(`invalid value for %s option "%s": %s`, kind, name, value)
	}
	if x < spec.min || x > spec.max {
		return 0, invalidOption(`value %s out of bounds for option "%s"`, value, name).
			WithDetail(`Valid values are between "%.*f" and "%.*f".`, digits, spec.min, digits, spec.max)
	}
	return x, nil
}
