package pgwire

import (
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func TestEnvironmentIsIgnored(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for _, name := range []string{
		"PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGPASSWORD", "PGPASSFILE", "PGAPPNAME", "PGCONNECT_TIMEOUT", "PGSSLMODE",
		"PGSSLKEY", "PGSSLCERT", "PGSSLCERTMODE", "PGSSLSNI", "PGSSLROOTCERT", "PGSSLNEGOTIATION", "PGTARGETSESSIONATTRS", "PGSERVICE",
		"PGSERVICEFILE", "PGTZ", "PGOPTIONS", "PGMINPROTOCOLVERSION", "PGMAXPROTOCOLVERSION", "PGCHANNELBINDING", "PGREQUIREAUTH",
	} {
		t.Setenv(name, missing)
	}
	parsedClientSettings = sync.OnceValues(parseClientSettings)
	conn, err := newTestServer(t).Connect(t.Context())
	must(t, err)
	var got string
	must(t, conn.QueryRow(t.Context(), "select current_setting('TimeZone') || current_setting('application_name')").Scan(&got))
	if got != "UTC" {
		t.Errorf("got %q", got)
	}
	if _, err := os.Stat(missing); err == nil {
		t.Error("a file was created")
	}
}
