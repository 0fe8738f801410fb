package clients

import (
	"strings"
	"testing"
)

// Both scripts have @ in place of a prefix that keeps their roles apart from all others.
const (
	createRoles = `
		CREATE ROLE @team; CREATE ROLE @lead; CREATE ROLE @guest NOINHERIT VALID UNTIL 'infinity';
		CREATE USER "@ O'dd ""name" PASSWORD 'secret' VALID UNTIL '2040-01-01 00:00+00' CONNECTION LIMIT 4
			CREATEDB CREATEROLE REPLICATION BYPASSRLS ADMIN @team;
		GRANT @team TO @lead WITH ADMIN OPTION, SET FALSE;
		GRANT @team TO @guest GRANTED BY @lead;
		GRANT pg_monitor TO @lead;
		COMMENT ON ROLE @team IS 'it''s a team';
		ALTER ROLE @lead SET search_path = "$user", 'A b';
		ALTER ROLE @lead SET DateStyle = iso, dmy;
		ALTER ROLE @guest SET app.tenant = 'a=b'`
	dropRoles = `DROP ROLE IF EXISTS @guest, @lead, @team, "@ O'dd ""name"`
)

// The roles go from PostgreSQL to Barge and back, and psql and pg_dumpall show the same at each stop.
func TestRolesMoveBothWays(t *testing.T) {
	prefix := uniqueName()
	named := strings.NewReplacer("@", prefix).Replace
	postgres, barge := database{postgresServer(t), "postgres"}, database{bargeServer(t), "postgres"}
	t.Cleanup(func() {
		postgres.exec(t, named(dropRoles))
		barge.exec(t, named(dropRoles))
	})
	dump := func(d database) (script string) {
		cmd := d.command(t, peer(t, "pg_dumpall"), "--roles-only")
		cmd.Env = append(cmd.Env, "PGTZ=UTC")
		for line := range strings.Lines(output(t, cmd)) {
			if strings.Contains(line, prefix) {
				script += line
			}
		}
		return script
	}
	describe := func(d database) string {
		return output(t, d.command(t, peer(t, "psql"), "-Xq", "-c", "SET timezone = UTC",
			"-c", named(`\du+ @*`), "-c", named(`\drg @*`), "-c", named(`\drds @*`)))
	}
	postgres.exec(t, named(createRoles))
	script, shown := dump(postgres), describe(postgres)
	if !strings.Contains(script, "SCRAM-SHA-256$") || !strings.Contains(shown, "app.tenant=a=b") {
		t.Fatalf("PostgreSQL has left something out:\n%s%s", script, shown)
	}

	barge.exec(t, script)
	requireSame(t, describe(barge), shown)
	back := dump(barge)
	requireSame(t, back, script)

	postgres.exec(t, named(dropRoles))
	postgres.exec(t, back)
	requireSame(t, describe(postgres), shown)
}
