package clients

import (
	"os"
	"path/filepath"
	"testing"
)

// installed returns the path of something that the script run has installed.
func installed(t *testing.T, path string) string {
	t.Helper()
	path = filepath.Join(os.Getenv("BARGE_TOOLS"), "clients", path)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v: test with clients/run, which installs the clients", err)
	}
	return path
}

// python returns a scenario that runs a script.
func python(args ...string) func(*testing.T, database) string {
	return func(t *testing.T, d database) string {
		cmd := d.command(t, installed(t, "python/env/bin/python"), args...)
		cmd.Env = append(cmd.Env, "PYTHONUTF8=1", "PYTHONHASHSEED=0")
		return output(t, cmd)
	}
}

func TestDbt(t *testing.T) {
	t.Parallel()
	reader := uniqueName()
	for _, s := range []server{bargeServer(t), postgresServer(t)} {
		first := database{s, "postgres"}
		first.exec(t, "CREATE ROLE "+reader)
		t.Cleanup(func() { first.exec(t, "DROP ROLE "+reader) })
	}
	compare(t, func(t *testing.T, d database) string {
		// dbt writes its logs and results into the project.
		project := t.TempDir()
		check(t, os.CopyFS(project, os.DirFS("../examples/dbt")))
		return python("python/use_dbt.py", project, reader)(t, d)
	})
}

func TestPsycopg(t *testing.T) {
	t.Parallel()
	compare(t, python("python/use_psycopg.py"))
}

func TestSQLAlchemy(t *testing.T) {
	t.Parallel()
	compare(t, python("python/use_sqlalchemy.py"))
}

func TestNodePostgres(t *testing.T) {
	t.Parallel()
	compare(t, func(t *testing.T, d database) string {
		cmd := d.command(t, "node", "node/use_pg.js")
		cmd.Env = append(cmd.Env, "NODE_PATH="+installed(t, "node/node_modules"))
		return output(t, cmd)
	})
}

func TestJDBC(t *testing.T) {
	t.Parallel()
	compare(t, func(t *testing.T, d database) string {
		return output(t, d.command(t, "java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8",
			"-cp", installed(t, "java/postgresql.jar"), "java/UseJdbc.java"))
	})
}
