package session

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/parse"
	"github.com/barge/barge/pgerr"
)

// workerSettings outrank the stored ones. A worker acts as the owner and no other role,
// and must not make a serializable transaction fail.
var workerSettings = []Setting{{"role", "none"}, {"default_transaction_isolation", "read committed"}}

// Refresher returns the means to refresh views in the background: a session of the view's
// owner, who need not be allowed to log in, which lasts for one call of barge.refresh_stale.
func Refresher(config *Config) engine.Refresher {
	return func(ctx context.Context, conn *engine.Conn, view *catalog.Relation) (err error) {
		e := conn.Engine()
		owner := e.Roles().ByID(conn.Backend().Role)
		if owner == nil {
			return errors.Join(pgerr.New(pgerr.UndefinedObject, `the owner of "%s" was concurrently dropped`, view.Name), conn.Leave(nil))
		}
		s, err := start(conn, config, unattended{conn.Backend().Client}, owner, Login{Database: e.Database().Name, Settings: workerSettings})
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, s.Close(nil)) }()
		return s.request(func() error { return s.refreshStale(ctx, view) })
	}
}

// refreshStale shows others the view's name, but calls by its id, which cannot pass to
// another relation.
func (s *Session) refreshStale(ctx context.Context, view *catalog.Relation) error {
	name := builtin.QuoteIdent(view.Name)
	if n, ok := s.engine.Committed().Object(view.Namespace).(*catalog.Namespace); ok {
		name = builtin.QuoteIdent(n.Name) + "." + name
	}
	s.startStatement("CALL barge.refresh_stale(" + chars.QuoteText(name) + ")")
	parsed, err := parse.Parse(fmt.Sprintf("CALL barge.refresh_stale('%d'::pg_catalog.regclass)", view.OID))
	if err != nil {
		return err
	}
	return s.runParsed(ctx, parsed[0], false, false, true)
}

// unattended is the client of a session whose output nobody reads.
type unattended struct{ activity.Client }

func (unattended) Fields([]Field)                        {}
func (unattended) Rows(Rows) error                       { return nil }
func (unattended) Complete(string)                       {}
func (unattended) Suspended()                            {}
func (unattended) Empty()                                {}
func (unattended) Notice(command.Severity, *pgerr.Error) {}

func (unattended) CopyIn(int, bool) (io.Reader, error) {
	return nil, pgerr.Unsupported("COPY FROM STDIN in the background")
}

func (unattended) CopyOut(int, bool) (io.WriteCloser, error) {
	return nil, pgerr.Unsupported("COPY TO STDOUT in the background")
}
