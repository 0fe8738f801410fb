package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/progress"
	"github.com/barge/barge/internal/shell"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
)

// queueFile is in the data directory, and is only ever locked.
const queueFile = "barge.queue"

// backupFlags is the command line of barge backup.
type backupFlags struct {
	connection
	engine.Backup
	quiet bool
}

func backupCommand() *cobra.Command {
	var f backupFlags
	cmd := &cobra.Command{
		Use:   "backup (-D DIR | --url URL) DEST",
		Short: "Copy a database, even a running one, to a new directory",
		Long: `Copy a data directory, with all its databases and roles, to DEST, which must be empty or
not exist. The copy has every transaction that committed before the backup began and no part of
any other. Writers go on meanwhile. To restore it, use DEST as a data directory.

With -D, a barge serve that is running on DIR is found and asked. A server answers superusers
only, and DEST is on this machine. Success is reported once the copy has been read back and is
on the disk. A backup that failed or was interrupted cannot be opened.

The exit status is 0 for success, 1 if the backup failed, 2 for bad usage, 3 if the database
could not be opened or reached, and 130 if interrupted.`,
		Example: `  barge backup -D data backups/monday
  barge backup --url postgres://ada@db.example.com/postgres backups/monday
  barge serve -D backups/monday`,
		Args:                  cobra.MaximumNArgs(1),
		DisableFlagsInUseLine: true,
		ValidArgsFunction:     cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.parse(cmd, args); err != nil {
				return usage(err)
			}
			return f.run(cmd)
		},
	}
	f.addFlags(cmd, "back up the database in `DIR`, which may be being served")
	cmd.Flags().FuncP("output", "o", "write the copy to `DEST`", setOnce(&f.Dir))
	cmd.Flags().BoolVar(&f.Unchecked, "no-check", false, "do not read the copy back; damage to column segments and large values then goes unnoticed")
	cmd.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "show no progress or summary")
	return cmd
}

func (f *backupFlags) parse(cmd *cobra.Command, args []string) error {
	if err := f.check(cmd); err != nil {
		return err
	}
	for _, arg := range args {
		if err := setOnce(&f.Dir)(arg); err != nil {
			return fmt.Errorf(`cannot take "%s" for the directory to write: %w`, arg, err)
		}
	}
	switch {
	case f.dir == "" && f.url == "":
		return errors.New("say what to back up with -D DIR or --url URL")
	case f.Dir == "":
		return errors.New("name a directory to write the backup to")
	}
	return nil
}

func (f *backupFlags) run(cmd *cobra.Command) error {
	if err := f.requireDatabase(); err != nil {
		return shell.WithStatus(shell.StatusNoDatabase, err)
	}
	reached := false
	copyFrom := func(config *pgconn.Config) error {
		reached = true
		// The limits on a role's statements are not meant for its backups.
		config.RuntimeParams["statement_timeout"], config.RuntimeParams["transaction_timeout"] = "0", "0"
		o := shell.Options{Config: config, Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr()}
		return shell.Connect(cmd.Context(), "barge backup", o, func(c *shell.Client) error { return f.save(cmd, c) })
	}
	done, err := takeTurn(cmd.Context(), f.dir)
	if err != nil {
		return err
	}
	err = f.reach(cmd, copyFrom)
	done()
	inUse, ok := errors.AsType[*pgerr.Error](err)
	if reached || !ok || inUse.Code != pgerr.ObjectInUse {
		return err
	}
	if f.url = serverAddress(f.dir); f.url == "" {
		inUse.Hint = "No barge serve is running there. If another program serves it, give its address with --url. " +
			"Otherwise call Backup in that program, or stop it first."
		return err
	}
	return f.reachServer(copyFrom)
}

// takeTurn waits for other backups that are opening a directory themselves, which would
// otherwise find it in use. Without a directory, or with a server, it does nothing.
func takeTurn(ctx context.Context, dir string) (done func(), _ error) {
	const retry = 50 * time.Millisecond
	for dir != "" && serverAddress(dir) == "" {
		lock, err := vfs.OS().Lock(filepath.Join(dir, queueFile))
		if err == nil {
			return func() { lock.Close() }, nil
		} else if !errors.Is(err, vfs.ErrLocked) {
			break // opening the directory will say what is wrong, if anything is
		}
		select {
		case <-time.After(retry):
		case <-ctx.Done():
			return nil, shell.WithStatus(shell.StatusInterrupted, errors.New("interrupted"))
		}
	}
	return func() {}, nil
}

func (f *backupFlags) save(cmd *cobra.Command, c *shell.Client) error {
	received := &receivedBytes{bar: new(progress.Bar)}
	if !f.quiet {
		received.bar = c.Progress(f.Dir, 0)
	}
	err := f.Save(cmd.Context(), func(ctx context.Context, w io.Writer) error {
		_, err := c.Conn.CopyTo(ctx, io.MultiWriter(w, received), "CALL barge.send_backup()")
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == string(pgerr.InvalidSchemaName) {
			refusal.Hint = "Only a Barge server can be backed up this way."
		}
		return c.Failure(err, "")
	})
	if received.bar.Stop(); err == nil && !f.quiet {
		fmt.Fprintf(shell.Harmless(cmd.OutOrStdout()), "Backed up %s to %s\n", progress.Size(received.total), f.Dir)
	}
	return err
}

type receivedBytes struct {
	bar   *progress.Bar
	total int64
}

func (r *receivedBytes) Write(p []byte) (int, error) {
	r.total += int64(len(p))
	r.bar.Add(int64(len(p)))
	return len(p), nil
}
