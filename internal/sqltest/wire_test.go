package sqltest

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/storage/vfs"
)

// The scripts in testdata/wire are like those of the corpus, but each records something that
// only the protocol shows. To write PostgreSQL's answers into them:
//
//	BARGE_ORACLE=... go test ./internal/sqltest -run WireOnPostgres [-rewrite]
var wireScripts = map[string]func(*listener, testCase) []string{
	"binary": (*listener).binary, "describe": (*listener).describe, "errors": (*listener).errors,
}

// listener is a client that keeps what the server says unasked.
type listener struct {
	client
	notices       []*pgconn.Notice
	notifications []*pgconn.Notification
}

func listenWith(t *testing.T, config *pgconn.Config) *listener {
	t.Helper()
	l := new(listener)
	config.OnNotice = func(_ *pgconn.PgConn, n *pgconn.Notice) { l.notices = append(l.notices, n) }
	config.OnNotification = func(_ *pgconn.PgConn, n *pgconn.Notification) { l.notifications = append(l.notifications, n) }
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Conn().Close() })
	l.client = client{conn, t}
	return l
}

func (db *database) clientConfig(t *testing.T) *pgconn.Config {
	t.Helper()
	config, err := db.server.ClientConfig()
	if err != nil {
		t.Fatal(err)
	}
	return &config.Config
}

// postgresConfig makes an empty database on the oracle, and returns the way to it.
func postgresConfig(t *testing.T, name string) *pgconn.Config {
	t.Helper()
	if os.Getenv("BARGE_ORACLE") == "" {
		t.Skip("BARGE_ORACLE does not name a PostgreSQL server")
	}
	config, err := pgconn.ParseConfig(os.Getenv("BARGE_ORACLE") + " timezone=UTC")
	if err != nil {
		t.Fatal(err)
	}
	admin := listenWith(t, config.Copy())
	admin.must("DROP DATABASE IF EXISTS " + name + " (FORCE)")
	admin.must("CREATE DATABASE " + name + " TEMPLATE template0 LOCALE 'C' ENCODING 'UTF8'")
	config.Database = name
	return config
}

// errors runs a statement, and gives every field of its notices and its error.
func (l *listener) errors(tc testCase) (lines []string) {
	l.notices = nil
	_, err := l.run(tc.sql, tc.input)
	for _, n := range l.notices {
		lines = append(lines, fieldLines((*pgconn.PgError)(n))...)
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		lines = append(lines, fieldLines(e)...)
	} else if err != nil {
		l.t.Fatal(err)
	}
	return lines
}

func fieldLines(e *pgconn.PgError) []string {
	text := e.Severity + " " + e.Code + " " + e.Message
	for _, f := range [][2]string{
		{"detail", e.Detail}, {"hint", e.Hint}, {"position", fmt.Sprint(e.Position)}, {"internal position", fmt.Sprint(e.InternalPosition)},
		{"internal query", e.InternalQuery}, {"where", e.Where}, {"schema", e.SchemaName}, {"table", e.TableName}, {"column", e.ColumnName},
		{"type", e.DataTypeName}, {"constraint", e.ConstraintName},
	} {
		if f[1] != "" && f[1] != "0" {
			text += "\n  " + f[0] + ": " + f[1]
		}
	}
	return strings.Split(text, "\n")
}

func isSetup(tc testCase) bool {
	return strings.HasPrefix(tc.sql, "CREATE ") || strings.HasPrefix(tc.sql, "ALTER ")
}

// describe prepares a statement without types, and gives those inferred, and its columns with
// their origins. It runs those that begin in upper case with CREATE or ALTER.
func (l *listener) describe(tc testCase) []string {
	if isSetup(tc) {
		return l.errors(tc)
	}
	d, err := l.Prepare(l.t.Context(), "", tc.sql, nil)
	if err != nil {
		return []string{"ERROR " + codeOf(err)}
	}
	var params, columns []string
	for _, oid := range d.ParamOIDs {
		params = append(params, l.must(fmt.Sprintf("SELECT %d::regtype", oid)))
	}
	for _, f := range d.Fields {
		text := l.must(fmt.Sprintf("SELECT format_type(%d, %d)", f.DataTypeOID, f.TypeModifier))
		if f.TableOID != 0 {
			text += fmt.Sprintf(" from %s.%d", l.must(fmt.Sprintf("SELECT %d::regclass", f.TableOID)), f.TableAttributeNumber)
		}
		columns = append(columns, text)
	}
	return []string{"(" + strings.Join(params, ", ") + ") [" + strings.Join(columns, ", ") + "]"}
}

// binary gives each value of a row in binary, and as the text that the server makes of those
// bytes. It leaves out the bytes if they may hold an id that differs between servers.
func (l *listener) binary(tc testCase) (lines []string) {
	if isSetup(tc) {
		return l.errors(tc)
	}
	const firstVariableOID = 10000
	ctx, binary := l.t.Context(), []int16{1}
	r := l.ExecParams(ctx, tc.sql, nil, nil, nil, binary).Read()
	if r.Err != nil {
		return []string{"ERROR " + codeOf(r.Err)}
	}
	for i, f := range r.FieldDescriptions {
		value := r.Rows[0][i]
		back := l.ExecParams(ctx, "SELECT $1", [][]byte{value}, []uint32{f.DataTypeOID}, binary, nil).Read()
		text := "ERROR " + codeOf(back.Err)
		if back.Err == nil {
			text = describeRow(back.Rows[0])
		}
		if f.DataTypeOID < firstVariableOID {
			text = fmt.Sprintf("%d %x %s", f.DataTypeOID, value, text)
		}
		lines = append(lines, strings.TrimSpace(text))
	}
	return lines
}

func playWire(t *testing.T, connect func(t *testing.T, name string) *pgconn.Config, record bool) {
	for name, output := range wireScripts {
		t.Run(name, func(t *testing.T) {
			s, l := readScript(t, "testdata/wire/"+name+".sql"), listenWith(t, connect(t, "wire_"+name))
			var recorded strings.Builder
			for _, tc := range s.cases {
				got := output(l, tc)
				if !record && !slices.Equal(got, tc.want) {
					t.Errorf("%s:%d: %sgot:\n%s\nwant:\n%s", s.path, tc.line, tc.sql, strings.Join(got, "\n"), strings.Join(tc.want, "\n"))
				}
				recorded.WriteString(tc.source)
				for _, line := range got {
					recorded.WriteString(expectedPrefix + " " + line + "\n")
				}
			}
			if record {
				if err := os.WriteFile(s.path, []byte(recorded.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}

func TestWire(t *testing.T) {
	playWire(t, func(t *testing.T, _ string) *pgconn.Config {
		return config{method: "hybrid"}.start(t, vfs.NewMem()).clientConfig(t)
	}, false)
}

func TestWireOnPostgres(t *testing.T) { playWire(t, postgresConfig, *rewrite) }

func TestChangedResultNamesItsRoutine(t *testing.T) {
	everywhere(t, func(v venue) {
		c := v.join()
		c.must("CREATE TABLE t (a int)")
		if _, err := c.Prepare(v.Context(), "all", "SELECT * FROM t", nil); err != nil {
			v.Fatal(err)
		}
		c.must("ALTER TABLE t ADD b int")
		err := c.ExecPrepared(v.Context(), "all", nil, nil, nil).Read().Err
		if e, ok := errors.AsType[*pgconn.PgError](err); !ok || e.Code != "0A000" || e.Routine != "RevalidateCachedQuery" {
			v.Errorf("got %#v", err)
		}
	})
}
