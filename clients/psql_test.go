package clients

import (
	"regexp"
	"testing"
)

var sizes = regexp.MustCompile(`\|\d+ (bytes|kB|MB)\|`)

func TestPsqlDescribes(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	shown := func(d database) string {
		script := d.psql(t, "", "-A", "-v", "HIDE_TABLEAM=on", "-f", "testdata/dump/describe.sql", "-c", `\l `+d.name)
		return sizes.ReplaceAllString(script, "|size|")
	}
	requireSame(t, shown(f.barge), shown(f.postgres))
	f.barge.psql(t, "", "-f", "testdata/dump/list.sql")
}
