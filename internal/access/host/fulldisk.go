package host

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/tableam"
)

// reserveFile keeps room for cached pages and checkpoints. Its contents mean nothing.
const reserveFile = "reserve"

// scarceFor is how long after a refusal the disk counts as short of room.
const scarceFor = 10 * time.Minute

// shortage is the part of a Store that knows of a full disk.
type shortage struct {
	lastFull atomic.Pointer[time.Time]
	// pressed is set from a refusal until the store has given back what room it can.
	pressed atomic.Bool
}

func (s *Store) noteFull() {
	s.lastFull.Store(new(time.Now()))
	s.pressed.Store(true)
	s.wakeCheckpointer()
}

// Scarce reports whether the disk has been full lately, so that room is worth waiting for.
func (s *Store) Scarce() bool {
	last := s.lastFull.Load()
	return last != nil && time.Since(*last) < scarceFor
}

// secureReserves comes at the start, so that a disk which is full by then counts as such.
func (s *Store) secureReserves() error {
	s.pages.Refit()
	_, err := s.log.Secure(wal.Ordinary, 0)
	return vfs.UnlessFull(err)
}

// relieve comes before a write or a change, with no latch held. Neither is to be refused for
// room that the log holds only for want of a checkpoint. It fails only if the statement is cancelled.
func (s *Store) relieve(statement *work.Current) error {
	if !s.pressed.Load() || s.log == nil {
		return nil
	}
	ctx := statement.Context()
	if s.giveBack(ctx) != nil {
		return work.Err(ctx) // if the write needs the room, it will report that
	}
	return nil
}

func (s *Store) checkpointOrRelieve(ctx context.Context) error {
	if s.pressed.Load() {
		return s.giveBack(ctx)
	}
	return s.Checkpoint(ctx)
}

// giveBack frees all the room that the log and the reserve can do without. Those who call it
// at the same time share the work.
func (s *Store) giveBack(ctx context.Context) error {
	return s.whileCheckpointing(ctx, func() error {
		if !s.pressed.Load() {
			return nil
		}
		// Its own refusals must not call for it again.
		defer func() { s.pressed.Store(ctx.Err() != nil) }()
		defer s.pages.Refit()
		if err := s.checkpointIfBehind(ctx); err != nil || s.keptLog.Load() != nil {
			return err
		}
		redo := wal.LSN(s.redo.Load())
		if err := s.log.Trim(redo); err != nil {
			return err
		}
		// Recycling wipes records under their old name. To the older checkpoint that
		// would look like the end of the log.
		if err := s.repeatCheckpoint(); err != nil {
			return err
		}
		return s.log.Recycle(redo)
	})
}

// takeLastCheckpoint does not mind a full disk, since the log is synced and has everything.
func (s *Store) takeLastCheckpoint() error {
	err := s.takeCheckpoint(context.Background())
	if vfs.IsFull(err) && s.Err() == nil {
		s.opts.Logger.Warn("checkpoint failed; the next start will replay the log", "error", err)
		return nil
	}
	return err
}

// Freeing lets the transaction's last write use the room that is kept for a full disk, until
// done is called. It is for one whose commit frees space.
func (x *Txn) Freeing(w tableam.Write) (done func()) {
	x.state.Need = wal.Finishing
	return x.store.pages.Freeing(&w.(*Write).pages)
}

// shedAborted follows an abort. While room is scarce, it does not leave what was appended to a vacuum.
func (x *Txn) shedAborted() {
	s := x.store
	if !x.wrote || !s.Scarce() {
		return
	}
	if shed := s.pages.Forsake(&x.footprint); shed != nil {
		s.txns.AfterSnapshots(shed)
	}
}

// KeepAborted is for upkeep that holds no snapshot. Until done is called, it may go on reading
// what a write has appended even if that write aborts.
func (g *Generation) KeepAborted() (done func()) { return g.space.KeepAborted() }

// shedLost follows redo. Only a write that did not commit can have left room taken.
func (s *Store) shedLost() error {
	for _, id := range s.HoldingBack() {
		if err := s.pages.Space(id, false).ShedLost(); err != nil {
			return err
		}
	}
	return nil
}
