package session

import (
	"context"
	"errors"
	"slices"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/table"
	"github.com/barge/barge/pgerr"
)

// Evaluator returns the means for a check to compute the keys of indexes: a read-only session of
// the table's owner, whose functions thus gain no privileges.
func Evaluator(config *Config) engine.Evaluator {
	settings := slices.Concat(workerSettings, []Setting{{"default_transaction_read_only", "on"}, {"lock_timeout", "0"}, {"transaction_timeout", "0"}})
	return func(ctx context.Context, conn *engine.Conn, use func(*engine.Txn, table.Compiler) error) (err error) {
		e := conn.Engine()
		owner := e.Roles().ByID(conn.Backend().Role)
		if owner == nil {
			return errors.Join(pgerr.New(pgerr.UndefinedObject, "its owner was concurrently dropped"), conn.Leave(nil))
		}
		s, err := start(conn, config, unattended{conn.Backend().Client}, owner, Login{Database: e.Database().Name, Settings: settings})
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, s.Close(nil)) }()
		return s.request(func() error {
			s.startStatement("check")
			if err := s.beforeQuery(ctx); err != nil {
				return err
			}
			c := s.commandContext()
			return use(c.Txn, c.Compiler())
		})
	}
}
