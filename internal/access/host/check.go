package host

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync/atomic"
	"time"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// Check reads from the disk all that the next recovery would need, apart from generations, and
// returns a fault for each file that is damaged.
func (s *Store) Check(ctx context.Context) (faults []error) {
	if s.log == nil {
		return nil
	}
	err := s.whileCheckpointing(ctx, func() error {
		_, err := s.dir.readFormat()
		faults = []error{s.dir.checkCheckpoint(s.number, false), s.pages.CheckManifest(), s.log.Check(wal.LSN(s.redo.Load()))}
		return err
	})
	faults = append(faults, err)
	return slices.DeleteFunc(faults, func(err error) bool { return err == nil })
}

// Check verifies the generation's pages on the disk, and forgets its cached blocks.
func (g *Generation) Check(ctx context.Context) error { return g.space.Check(ctx) }

func (d directory) checkCheckpoint(number uint64, mayBeEmpty bool) error {
	name := d.path(checkpointFiles[number%2])
	b, err := vfs.ReadFile(d.fs, name)
	if err != nil || len(b) == 0 && mayBeEmpty {
		return err
	}
	if c := decodeCheckpoint(b); c == nil || c.number%2 != number%2 {
		return pgerr.Corrupt(`checkpoint file "%s" is damaged`, name)
	}
	return nil
}

// Survey fails unless a directory holds a database, which Open would otherwise create. It returns
// the faults that Open passes over.
func Survey(fsys vfs.FS, dir string) (faults []error, _ error) {
	d := directory{fsys, dir}
	names, err := fsys.List(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, pgerr.New(pgerr.UndefinedFile, `data directory "%s" does not exist`, dir)
	case err != nil:
		return nil, err
	case !slices.Contains(names, FormatFile):
		if slices.Contains(names, checkpointFiles[0]) {
			if err := d.checkUnused(); err != nil {
				return nil, err
			}
		}
		return nil, pgerr.New(pgerr.ObjectNotInPrerequisiteState, `directory "%s" is not a Barge data directory`, dir)
	}
	// One of them is empty in a new directory and in a backup.
	for number := range uint64(len(checkpointFiles)) {
		if err := d.checkCheckpoint(number, true); pgerr.CodeOf(err) == pgerr.DataCorrupted {
			faults = append(faults, pgerr.From(err).
				WithDetail("A crash during a checkpoint can leave it so. The other checkpoint and the log make up for it.").
				WithHint("Opening and closing the database writes it anew."))
		}
	}
	return faults, nil
}

// attestDelay is how long a synced commit can stay the last thing in the log without proof that
// it was synced. Until then, sectors that the disk loses look like a torn write.
const attestDelay = 200 * time.Millisecond

// attester has the log attest itself soon after it has been written, at no cost to commits.
type attester struct{ armed atomic.Bool }

func (a *attester) wake(log *wal.Log) {
	if !a.armed.Load() && !a.armed.Swap(true) {
		time.AfterFunc(attestDelay, work.Contained(func() {
			a.armed.Store(false)
			log.Attest()
		}))
	}
}
