package session

import (
	"context"
	"io"

	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// host is a session as its running statement sees it.
type host Session

func (h *host) Database() string   { return h.database }
func (h *host) Random() *ir.Random { return &h.random }
func (h *host) ProcessID() int32   { return h.backend.ProcessID }

func (h *host) Setting(name string) (string, error) {
	_, value, err := (*Session)(h).show(name)
	return value, err
}

func (h *host) Set(name, value string, local bool) error {
	return (*Session)(h).set(name, value, local)
}

func (h *host) Reset(name string, local bool) error { return (*Session)(h).reset(name, local) }

func (h *host) Prepare(ctx context.Context, p *ir.Prepare) error {
	st, err := (*Session)(h).prepare(ctx, p.Statement, p.Params, false)
	if err != nil {
		return err
	}
	return (*Session)(h).keep(p.Name, st, p.Statement.Source, true)
}

func (h *host) Prepared(name string) *ir.Prepare {
	st := h.statements[name]
	if st == nil || st.prepared == nil {
		return nil
	}
	return &ir.Prepare{Name: name, Statement: st.parsed, Params: st.params, Columns: st.prepared.Columns()}
}

func (h *host) Notify(severity command.Severity, notice *pgerr.Error) {
	(*Session)(h).notify(severity, notice)
}

func (h *host) CopyIn(columns int, binary bool) (r io.Reader, err error) {
	h.copyIn, err = h.client.CopyIn(columns, binary)
	return h.copyIn, err
}

func (h *host) CopyOut(columns int, binary bool) (io.WriteCloser, error) {
	return h.client.CopyOut(columns, binary)
}

func (h *host) RequireOwnTransaction(statement string) error {
	if h.state != implicit || h.grouped {
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s cannot run inside a transaction block", statement)
	}
	h.alone = true
	return nil
}

func (h *host) RequireBlock(statement string) error {
	if h.state == implicit && !h.grouped {
		return errNoBlock(statement)
	}
	return nil
}

func (h *host) Locks() *lock.Owner { return h.conn.Locks() }

func (h *host) Unlock(tag lock.Tag, mode lock.Mode) bool {
	held := h.Locks().Unpin(tag, mode)
	if !held {
		(*Session)(h).warn(pgerr.Warning, "you don't own a lock of type %v", mode)
	}
	return held
}

func (h *host) TransactionID(assign bool) (id int64, err error) {
	if assign && h.txn.ID() == tableam.NoID {
		_, err = h.txn.NewWrite()
	}
	return int64(h.txn.ID()), err
}
