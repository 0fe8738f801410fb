package heap

import (
	"strings"
	"testing"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// The messages and details are those of PostgreSQL 18.
func TestOptions(t *testing.T) {
	for _, c := range []struct{ name, value, want string }{
		{"fillfactor", "10", ""},
		{"fillfactor", "9", `value 9 out of bounds for option "fillfactor"|Valid values are between "10" and "100".`},
		{"fillfactor", "101", `value 101 out of bounds for option "fillfactor"|Valid values are between "10" and "100".`},
		{"fillfactor", "70.5", ""},
		{"fillfactor", "0x20", ""},
		{"fillfactor", "010", `value 010 out of bounds for option "fillfactor"|Valid values are between "10" and "100".`},
		{"fillfactor", " 50 ", ""},
		{"fillfactor", "1_0", `invalid value for integer option "fillfactor": 1_0`},
		{"fillfactor", "true", `invalid value for integer option "fillfactor": true`},
		{"fillfactor", "1e2", ""},
		{"fillfactor", "99999999999", `invalid value for integer option "fillfactor": 99999999999`},
		{"toast.fillfactor", "50", `unrecognized parameter "fillfactor"`},
		{"other.fillfactor", "50", `unrecognized parameter namespace "other"`},
		{"colour", "red", `unrecognized parameter "colour"`},
		{"toast_tuple_target", "127", `value 127 out of bounds for option "toast_tuple_target"|Valid values are between "128" and "8160".`},
		{"parallel_workers", "1025", `value 1025 out of bounds for option "parallel_workers"|Valid values are between "0" and "1024".`},
		{"autovacuum_enabled", "OF", ""},
		{"autovacuum_enabled", "o", `invalid value for boolean option "autovacuum_enabled": o`},
		{"autovacuum_enabled", "2", `invalid value for boolean option "autovacuum_enabled": 2`},
		{"toast.autovacuum_enabled", "false", ""},
		{"toast.autovacuum_analyze_threshold", "1", `unrecognized parameter "autovacuum_analyze_threshold"`},
		{"autovacuum_vacuum_scale_factor", "0.05", ""},
		{"autovacuum_vacuum_scale_factor", "101", `value 101 out of bounds for option "autovacuum_vacuum_scale_factor"|Valid values are between "0.000000" and "100.000000".`},
		{"autovacuum_vacuum_scale_factor", "nan", `invalid value for floating point option "autovacuum_vacuum_scale_factor": nan`},
		{"autovacuum_freeze_max_age", "5", `value 5 out of bounds for option "autovacuum_freeze_max_age"|Valid values are between "100000" and "2000000000".`},
		{"autovacuum_multixact_freeze_max_age", "5", `value 5 out of bounds for option "autovacuum_multixact_freeze_max_age"|Valid values are between "10000" and "2000000000".`},
		{"autovacuum_vacuum_max_threshold", "-2", `value -2 out of bounds for option "autovacuum_vacuum_max_threshold"|Valid values are between "-1" and "2147483647".`},
		{"autovacuum_vacuum_cost_delay", "101", `value 101 out of bounds for option "autovacuum_vacuum_cost_delay"|Valid values are between "0.000000" and "100.000000".`},
		{"vacuum_max_eager_freeze_failure_rate", "2", `value 2 out of bounds for option "vacuum_max_eager_freeze_failure_rate"|Valid values are between "0.000000" and "1.000000".`},
		{"vacuum_index_cleanup", "AUTO", ""},
		{"vacuum_index_cleanup", "t", `invalid value for enum option "vacuum_index_cleanup": t|Valid values are "on", "off", and "auto".`},
		{"toast.vacuum_truncate", "yes", ""},
		{"toast.log_autovacuum_min_duration", "-1", ""},
		{"user_catalog_table", "true", ""},
	} {
		got := ""
		if e := pgerr.From(CheckOptions([]tableam.Option{{Name: c.name, Value: c.value}})); e != nil {
			if got = strings.TrimSuffix(e.Message+"|"+e.Detail, "|"); e.Code != pgerr.InvalidParameterValue {
				t.Errorf("%s=%s has SQLSTATE %s", c.name, c.value, e.Code)
			}
		}
		if got != c.want {
			t.Errorf("%s=%s gives %q, want %q", c.name, c.value, got, c.want)
		}
	}
}

func TestRepeatedOption(t *testing.T) {
	on, toastOn := tableam.Option{Name: "autovacuum_enabled", Value: "on"}, tableam.Option{Name: "toast.autovacuum_enabled", Value: "on"}
	must(t, CheckOptions([]tableam.Option{on, toastOn}))
	err := pgerr.From(CheckOptions([]tableam.Option{on, toastOn, on}))
	if err == nil || err.Message != `parameter "autovacuum_enabled" specified more than once` {
		t.Errorf("got %v", err)
	}
}
