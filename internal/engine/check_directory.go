package engine

import (
	"context"
	"os"
	"path/filepath"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/pgerr"
)

// CheckDirectory is Engine.Check for a directory that is not open. It changes nothing there:
// recovery and sorts write to the system's temporary directory, or with Options.FS to memory.
func CheckDirectory(ctx context.Context, o Options, evaluate Evaluator) error {
	if o.Dir == "" {
		return joinFaults([]error{pgerr.New(pgerr.InvalidParameterValue, "no data directory was given")})
	}
	if o.Dir = filepath.Clean(o.Dir); o.FS != nil {
		o.FS = vfs.NewOverlay(o.FS, vfs.NewMem(), ".")
	} else {
		scratch, err := os.MkdirTemp("", "barge-check-")
		if err != nil {
			return joinFaults([]error{pgerr.New(pgerr.IOError, "could not create a temporary directory: %w", err)})
		}
		defer os.RemoveAll(scratch)
		o.FS = vfs.NewOverlay(vfs.ReadOnly(), vfs.OS(), scratch)
	}
	faults, err := host.Survey(o.FS, o.Dir)
	if err != nil {
		return joinFaults([]error{err})
	}
	var unread []error
	o.AutovacuumNaptime, o.skipDatabase = 0, func(fault error) { unread = append(unread, fault) }
	e, err := Open(o)
	if pgerr.CodeOf(err) == pgerr.DataCorrupted {
		refusal := pgerr.From(err).WithHint("The database cannot be opened, and its tables were not checked. Restore it from a backup.")
		for i, fault := range faults {
			faults[i] = pgerr.Corrupt("%s", pgerr.From(fault).Message)
		}
		return joinFaults(append(faults, refusal))
	} else if err != nil {
		return joinFaults([]error{err})
	}
	defer e.Close() // What it writes is thrown away.
	e.SetEvaluator(evaluate)
	return joinFaults(append(append(faults, unread...), e.faults(ctx)...))
}
