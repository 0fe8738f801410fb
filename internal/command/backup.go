package command

import (
	"context"
	"io"
	"time"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// backupStall is how long a client may take none of a backup, which meanwhile keeps
// space from being freed and other backups from starting.
const backupStall = time.Minute

var errBackupStalled = pgerr.New(pgerr.QueryCanceled, "canceling backup because the client has stopped reading")

// sendBackup runs CALL barge.send_backup(), which answers as COPY TO STDOUT does.
func (x *execution) sendBackup(ctx context.Context) error {
	if !x.schema().Rights().Superuser() {
		return errDenied("must be superuser to take a backup")
	}
	if err := x.Session.RequireOwnTransaction("barge.send_backup()"); err != nil {
		return err
	}
	e := x.Txn.Engine()
	if err := e.CanBackUp(); err != nil {
		return err
	}
	if err := x.startAfresh(ctx); err != nil {
		return err
	}
	client, err := x.Session.CopyOut(1, true)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if err := e.SendBackup(ctx, impatientWriter{client, func() { cancel(errBackupStalled) }}); err != nil {
		return err
	}
	return client.Close()
}

// impatientWriter calls stalled if a write lasts for backupStall.
type impatientWriter struct {
	w       io.Writer
	stalled func()
}

func (w impatientWriter) Write(p []byte) (n int, err error) {
	const most = 256 << 10 // so that a slow client is not taken for a stalled one
	for n < len(p) && err == nil {
		timer := time.AfterFunc(backupStall, work.Contained(w.stalled))
		var done int
		done, err = w.w.Write(p[n:min(len(p), n+most)])
		n += done
		timer.Stop()
	}
	return n, err
}
