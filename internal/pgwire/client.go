package pgwire

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgconn/ctxwatch"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/barge/barge/pgerr"
)

// clientSettings overrides each environment variable that could make pgx read a
// file, fail, or ask for something that an in-process connection lacks.
const clientSettings = `host=in-process port=5432 user=unused dbname=postgres password=unused connect_timeout=0
	sslmode=disable sslnegotiation=postgres sslcertmode=disable sslrootcert='' sslcert='' sslkey=''
	target_session_attrs=any min_protocol_version=3.0 max_protocol_version=3.0 channel_binding=disable require_auth=''`

// Connect starts an in-process session.
func (s *Server) Connect(ctx context.Context) (*pgx.Conn, error) {
	config, err := s.ClientConfig()
	if err != nil {
		return nil, err
	}
	return pgx.ConnectConfig(ctx, config)
}

// ClientConfig is the part of PoolConfig that is for one connection.
func (s *Server) ClientConfig() (*pgx.ConnConfig, error) {
	config, err := s.PoolConfig()
	if err != nil {
		return nil, err
	}
	return config.ConnConfig, nil
}

// PoolConfig returns a new configuration with which pgx connects in process, whatever the
// PG environment variables say. Its User is empty, which stands for the bootstrap role.
func (s *Server) PoolConfig() (*pgxpool.Config, error) {
	parsed, err := parsedClientSettings()
	if err != nil {
		return nil, pgerr.New(pgerr.SystemError, "could not configure the in-process client: %w", err)
	}
	pool := parsed.Copy()
	config := pool.ConnConfig
	config.User, config.Password, config.RuntimeParams = "", "", map[string]string{}
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil }
	config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return s.Dial() }
	config.BuildContextWatcherHandler = newCanceler
	return pool, nil
}

// parsedClientSettings saves each connection from pgx's search of the home directory.
var parsedClientSettings = sync.OnceValues(parseClientSettings)

// parseClientSettings deals with PGSERVICE, which pgx cannot be told to ignore:
// it can only be given another service, and that must be in a file.
func parseClientSettings() (*pgxpool.Config, error) {
	if os.Getenv("PGSERVICE") == "" {
		return pgxpool.ParseConfig(clientSettings)
	}
	f, err := os.CreateTemp("", "barge-service-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(f.Name())
	_, err = f.WriteString("[empty]\n")
	if err := errors.Join(err, f.Close()); err != nil {
		return nil, err
	}
	path := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(f.Name())
	return pgxpool.ParseConfig(clientSettings + " service=empty servicefile='" + path + "'")
}

// cancelGrace is how long a canceled request may take to end before its client gives up,
// which makes pgx close the connection.
const cancelGrace = 3 * time.Second

// canceler acts on the end of a client's context by canceling the request, so that the
// session survives. On a socket that is racy. In process the cancel request returns only
// after it has reached all that the client has sent, and it reaches nothing sent later.
type canceler struct {
	conn *pgconn.PgConn
	pipe *pipe
	mu   sync.Mutex
}

func newCanceler(conn *pgconn.PgConn) ctxwatch.Handler {
	if p, ok := conn.Conn().(*pipe); ok {
		return &canceler{conn: conn, pipe: p}
	}
	return HangUpOnCancel(conn)
}

// HangUpOnCancel is what pgx does by default when a context ends.
func HangUpOnCancel(conn *pgconn.PgConn) ctxwatch.Handler {
	return &pgconn.DeadlineContextWatcherHandler{Conn: conn.Conn()}
}

// HandleCancel may come just before the client sends its request, so it repeats itself
// after each write.
func (h *canceler) HandleCancel(context.Context) {
	h.pipe.afterWrite.Store(new(h.cancel))
	h.cancel()
}

func (h *canceler) cancel() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.pipe.afterWrite.Load() == nil {
		return
	}
	// With nothing to cancel, the client may be waiting for a notification.
	giveUp := time.Now()
	if h.pipe.out.isUnanswered() && h.conn.CancelRequest(context.Background()) == nil {
		giveUp = giveUp.Add(cancelGrace)
	}
	h.pipe.stopWaitingAt(giveUp)
}

func (h *canceler) HandleUnwatchAfterCancel() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.pipe.afterWrite.Store(nil)
	h.pipe.stopWaitingAt(time.Time{})
}
