package sqltest

import (
	"context"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/pgwire"
	"github.com/barge/barge/internal/storage/vfs"
)

// patience bounds the waits of tests that would otherwise hang when they fail.
const patience = time.Minute

// A venue is an empty database, on Barge or on PostgreSQL.
type venue struct {
	*testing.T
	config *pgconn.Config
}

// join connects with some settings, given as names and values.
func (v venue) join(settings ...string) *listener {
	v.Helper()
	config := v.config.Copy()
	for i := 0; i < len(settings); i += 2 {
		switch name, value := settings[i], settings[i+1]; name {
		case "user":
			config.User = value
		case "database":
			config.Database = value
		default:
			config.RuntimeParams[name] = value
		}
	}
	return listenWith(v.T, config)
}

// everywhere runs a test on Barge and, if there is an oracle, on PostgreSQL too.
func everywhere(t *testing.T, test func(venue)) {
	t.Parallel()
	name := strings.ToLower(t.Name())
	t.Run("barge", func(t *testing.T) {
		test(venue{t, config{method: "hybrid", manual: true}.start(t, vfs.NewMem()).clientConfig(t)})
	})
	if os.Getenv("BARGE_ORACLE") != "" {
		t.Run("postgres", func(t *testing.T) { test(venue{t, postgresConfig(t, name)}) })
	}
}

// has checks the notifications that have come since the last check.
func (l *listener) has(want string) {
	l.t.Helper()
	var got []string
	for _, n := range l.notifications {
		got = append(got, n.Channel+":"+n.Payload)
	}
	if l.notifications = nil; strings.Join(got, " ") != want {
		l.t.Errorf("got notifications %q, want %q", got, want)
	}
}

// await waits for some number of notifications, without sending anything.
func (l *listener) await(n int) {
	l.t.Helper()
	ctx, cancel := context.WithTimeout(l.t.Context(), patience)
	defer cancel()
	for len(l.notifications) < n {
		if err := l.WaitForNotification(ctx); err != nil {
			l.t.Fatal(err)
		}
	}
}

func (l *listener) hears(want string) {
	l.t.Helper()
	l.await(len(strings.Fields(want)))
	l.has(want)
}

func TestNotificationsFollowTransactions(t *testing.T) {
	everywhere(t, func(v venue) {
		c := v.join()
		c.must(`CREATE TABLE t (k int UNIQUE DEFERRABLE INITIALLY DEFERRED);
			CREATE FUNCTION tell() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_notify('a', NEW.k::text); RETURN NULL; END $$;
			CREATE CONSTRAINT TRIGGER tell AFTER INSERT ON t INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION tell();
			CREATE FUNCTION in_sql() RETURNS void LANGUAGE sql AS $$ NOTIFY a, 'sql' $$`)
		for _, step := range [][3]string{
			{"NOTIFY a", "NOTIFY", ""},
			{`BEGIN; LISTEN a; SELECT count(*) FROM pg_listening_channels()`, "0", ""},
			{"ROLLBACK; NOTIFY a", "NOTIFY", ""},
			{`NOTIFY a, 'early'; LISTEN "B"; LISTEN A; LISTEN a`, "LISTEN", "a:early"},
			{"SELECT pg_listening_channels()", "(B) (a)", ""},
			{`NOTIFY b; NOTIFY "B"; SELECT pg_notify('a', NULL)::text`, "()", "B: a:"},
			{"BEGIN READ ONLY; NOTIFY a, 'x'; NOTIFY a, 'y'; NOTIFY a, 'x'", "NOTIFY", ""},
			{"COMMIT", "COMMIT", "a:x a:y"},
			{"BEGIN; NOTIFY a, '1'; SAVEPOINT s; NOTIFY a, '1'; NOTIFY a, '2'; UNLISTEN a; ROLLBACK TO s", "ROLLBACK", ""},
			{"NOTIFY a, '3'; SAVEPOINT r; NOTIFY a, '2'; RELEASE r; NOTIFY a, '1'; COMMIT", "COMMIT", "a:1 a:3 a:2"},
			{"NOTIFY a; SELECT 1 / 0", "ERROR 22012", ""},
			{"BEGIN; NOTIFY a; COMMIT; BEGIN; NOTIFY a", "NOTIFY", ""},
			{"COMMIT", "COMMIT", "a: a:"},
			{"INSERT INTO t VALUES (1), (2)", "INSERT 0 2", "a:1 a:2"},
			{"NOTIFY a; INSERT INTO t VALUES (3), (1)", "ERROR 23505", ""},
			{"DO $$ BEGIN PERFORM in_sql(); COMMIT; NOTIFY a, 'lost'; ROLLBACK; NOTIFY a, 'last'; END $$", "DO", "a:sql a:last"},
			{"DO $$ BEGIN NOTIFY a, 'kept'; BEGIN NOTIFY a, 'lost'; RAISE 'no'; EXCEPTION WHEN OTHERS THEN END; END $$", "DO", "a:kept"},
			{"SELECT count(pg_notify('a', (i % 3)::text)) FROM generate_series(1, 5000) i", "(5000)", "a:1 a:2 a:0"},
			{"BEGIN; NOTIFY a, 'first'; SET TRANSACTION ISOLATION LEVEL SERIALIZABLE; COMMIT", "COMMIT", "a:first"},
			{`NOTIFY a; NOTIFY "B"; UNLISTEN a; UNLISTEN never`, "UNLISTEN", "B:"},
			{`UNLISTEN *; LISTEN a; NOTIFY a; NOTIFY "B"`, "NOTIFY", "a:"},
			{"DISCARD ALL", "DISCARD ALL", ""},
			{"NOTIFY a; SELECT count(*), pg_notification_queue_usage() < 0.01 FROM pg_listening_channels()", "(0|t)", ""},
		} {
			if got := c.outcome(step[0]); strings.Trim(got, "()") != strings.Trim(step[1], "()") {
				v.Errorf("%s: got %s, want %s", step[0], got, step[1])
			}
			c.has(step[2])
		}
	})
}

func TestNotificationsReachOthers(t *testing.T) {
	everywhere(t, func(v venue) {
		a, b, sender := v.join(), v.join(), v.join()
		a.must("LISTEN x")
		b.must("LISTEN x; LISTEN y")
		longest := strings.Repeat("p", 7999)
		sender.must("NOTIFY y, '" + longest + "'; NOTIFY x, 'é'")
		if a.await(1); a.notifications[0].PID != sender.PID() {
			v.Errorf("the sender is %d, and not %d", a.notifications[0].PID, sender.PID())
		}
		a.has("x:é")
		b.hears("y:" + longest + " x:é")
		sender.has("")

		// Nothing comes inside a transaction, and what has come is dropped with its channel.
		b.must("BEGIN")
		a.must("BEGIN; NOTIFY x, 'second'")
		sender.must("NOTIFY x, 'first'; NOTIFY y")
		a.must("COMMIT")
		a.hears("x:first x:second")
		b.must("UNLISTEN y")
		b.has("")
		b.must("COMMIT")
		b.hears("x:first x:second")
	})
}

func TestNotificationsStayInTheirDatabase(t *testing.T) {
	v := venue{t, config{method: "hybrid"}.start(t, vfs.NewMem()).clientConfig(t)}
	here := v.join()
	here.must("CREATE DATABASE other")
	there := v.join("database", "other")
	here.must("LISTEN x")
	there.must("LISTEN x; NOTIFY x, 'there'")
	here.must("NOTIFY x, 'here'")
	there.must("SELECT 1")
	here.has("x:here")
	there.has("x:there")
}

// Each commit follows the last, whose row it has waited for. The listener is on a socket, and
// keeps sending requests meanwhile.
func TestNotificationsComeInCommitOrder(t *testing.T) {
	db := config{method: "hybrid"}.start(t, vfs.NewMem())
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var running sync.WaitGroup
	t.Cleanup(func() { db.server.Close(); running.Wait() })
	running.Go(func() { _ = db.server.Serve(l, pgwire.Access{Trust: true}) })
	v, socket := venue{t, db.clientConfig(t)}, db.clientConfig(t)
	socket.User = "postgres"
	socket.DialFunc = func(context.Context, string, string) (net.Conn, error) { return net.Dial("tcp", l.Addr().String()) }
	c := listenWith(t, socket)
	c.must("CREATE TABLE counter AS SELECT 0 AS n; LISTEN x")
	c.expect(c.about("client_addr, client_addr = inet_client_addr(), client_port = inet_client_port(), inet_server_addr() || ':' || inet_server_port()"),
		"127.0.0.1|t|t|127.0.0.1/32:"+strconv.Itoa(l.Addr().(*net.TCPAddr).Port))
	const senders, each = 4, 50
	var sending sync.WaitGroup
	defer sending.Wait()
	for range senders {
		sender := v.join()
		sending.Go(func() {
			for range each {
				if got := sender.outcome("UPDATE counter SET n = n + 1 RETURNING pg_notify('x', n::text)"); got != "()" {
					t.Error(got)
				}
			}
		})
	}
	for n := 1; n <= senders*each; n++ {
		if c.await(n); c.notifications[n-1].Payload != strconv.Itoa(n) {
			t.Fatalf("notification %d is %s", n, c.notifications[n-1].Payload)
		}
		c.expect("SELECT n >= "+strconv.Itoa(n)+" FROM counter", "t")
	}
}

func TestListenerThatFallsBehindIsEnded(t *testing.T) {
	v := venue{t, config{method: "hybrid"}.start(t, vfs.NewMem()).clientConfig(t)}
	inTransaction, deaf, sender := v.join(), v.join(), v.join()
	inTransaction.must("LISTEN x")
	inTransaction.must("BEGIN")
	deaf.must("LISTEN x")
	const rounds = 16
	send := "SELECT count(pg_notify('x', rpad(i::text, 7900))) FROM generate_series(0, " + strconv.Itoa(activity.MaxBacklog/rounds/7900) + ") i"
	for range rounds / 2 {
		sender.must(send)
	}
	sender.expect("SELECT round(pg_notification_queue_usage()::numeric, 1)", "0.5")
	// The one that does not read is stuck sending what it has taken, which is up to a full backlog.
	for i := 0; i < 2*rounds && sender.must("SELECT pg_notification_queue_usage()") != "0"; i++ {
		sender.must(send)
	}
	sender.until("SELECT count(*) = 1 FROM pg_stat_activity")
	inTransaction.endsWith("54000")
}
