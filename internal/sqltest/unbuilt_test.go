package sqltest

import (
	"strings"
	"testing"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/storage/vfs"
)

// The lists of what Barge lacks must not turn a mistake in a call into a missing feature.
func TestOnlyWhatIsUnbuiltIsRefused(t *testing.T) {
	conn := config{method: "hybrid"}.start(t, vfs.NewMem()).connect(t)
	for _, name := range builtin.FunctionNames() {
		if name != "to_ascii" {
			conn.converse(`SELECT "`+name+`"(no_such_parameter => 1)`, "ERROR 42883")
		}
	}
	for name := range strings.FieldsSeq("jsonb_path_query jsonb_hash json_to_tsvector xmlagg ts_rank int4range lo_get pg_stat_get_wal") {
		conn.converse("SELECT "+name+"(1)", "ERROR 0A000")
	}
	for name := range strings.FieldsSeq("json_nothing array_nothing enum_nothing inet_nothing pg_get_nothing") {
		conn.converse("SELECT "+name+"(1)", "ERROR 42883")
	}
}
