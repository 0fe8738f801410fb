package host

import (
	"context"
	"encoding/binary"
	"sync"
	"sync/atomic"
	"time"

	"github.com/barge/barge/internal/storage/txn"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

// checkpoint is where recovery starts. Checkpoints overwrite two files in turn,
// so that one costs a single sync, and a torn one leaves its predecessor.
//
//	0     4        12
//	+-----+--------+--------+------+----------+--------------+-------+---------+
//	| CRC | length | number | redo | id limit | transactions | files | garbage |
//	+-----+--------+--------+------+----------+--------------+-------+---------+
//	               |<----------------------- length ---------------->|
//
// The CRC-32C covers the length and what it measures, and both are little-endian.
// The next three are uvarints. The number, modulo 2, is that of the file.
type checkpoint struct {
	number  uint64
	redo    wal.LSN
	idLimit uint64
	txns    txn.State
	files   []byte
}

const checkpointHeader = 12

func (c *checkpoint) encode() []byte {
	b := wal.AppendUints(make([]byte, checkpointHeader), c.number, uint64(c.redo), c.idLimit)
	b = append(c.txns.Append(b), c.files...)
	binary.LittleEndian.PutUint64(b[4:], uint64(len(b)-checkpointHeader))
	binary.LittleEndian.PutUint32(b, wal.Checksum(0, b[4:]))
	return b
}

// decodeCheckpoint returns nil for a torn or damaged file.
func decodeCheckpoint(b []byte) *checkpoint {
	if len(b) < checkpointHeader {
		return nil
	}
	length := binary.LittleEndian.Uint64(b[4:])
	if length > uint64(len(b)-checkpointHeader) {
		return nil
	}
	if b = b[:checkpointHeader+length]; binary.LittleEndian.Uint32(b) != wal.Checksum(0, b[4:]) {
		return nil
	}
	d := wal.NewDecoder(b[checkpointHeader:])
	c := &checkpoint{number: d.UpTo(wal.MaxCount), redo: wal.LSN(d.UpTo(wal.MaxCount)), idLimit: d.UpTo(wal.MaxCount)}
	c.txns, c.files = txn.DecodeState(d), d.Rest()
	if d.Err() != nil {
		return nil
	}
	return c
}

const (
	checkpointInterval = 5 * time.Minute
	checkpointRetry    = 5 * time.Second
)

// checkpointer is the part of a Store that takes checkpoints.
type checkpointer struct {
	checkpointing chan struct{} // a mutex that can be waited for with a context
	number        uint64        // of the last checkpoint; guarded by checkpointing
	redo          atomic.Uint64 // of the last checkpoint

	logGrew    chan struct{}
	cancel     context.CancelFunc
	background sync.WaitGroup
}

// Checkpoint makes recovery start from the present.
func (s *Store) Checkpoint(ctx context.Context) error {
	if s.log == nil {
		return s.Err()
	}
	return s.whileCheckpointing(ctx, func() error { return s.checkpointIfBehind(ctx) })
}

func (s *Store) whileCheckpointing(ctx context.Context, run func() error) error {
	select {
	case s.checkpointing <- struct{}{}:
		defer func() { <-s.checkpointing }()
	case <-ctx.Done():
		return work.Err(ctx)
	}
	return run()
}

// checkpointIfBehind needs s.checkpointing.
func (s *Store) checkpointIfBehind(ctx context.Context) error {
	if s.sinceCheckpoint(s.log.End()) == 0 {
		return s.Err()
	}
	return s.takeCheckpoint(ctx)
}

func (s *Store) sinceCheckpoint(end wal.LSN) int64 { return int64(end) - int64(s.redo.Load()) }

// takeCheckpoint needs s.checkpointing.
func (s *Store) takeCheckpoint(ctx context.Context) error {
	if err := s.Err(); err != nil {
		return err
	}
	err := s.pages.Checkpoint(ctx, func(redo wal.LSN, files []byte) error {
		c := checkpoint{number: s.number + 1, redo: redo, idLimit: s.ids.Limit(), txns: s.txns.State(), files: files}
		if err := s.log.Sync(s.log.End()); err != nil {
			return err
		}
		if err := s.storeCheckpoint(&c); err != nil {
			return err
		}
		s.number = c.number
		s.redo.Store(uint64(redo))
		return nil
	})
	if err != nil {
		return err
	}
	return s.log.Trim(s.trimPoint())
}

// readCheckpoint returns the last one as the disk has it. It needs s.checkpointing.
func (s *Store) readCheckpoint() (*checkpoint, error) {
	path := s.dir.path(checkpointFiles[s.number%2])
	stored, err := vfs.ReadFile(s.opts.FS, path)
	if err != nil {
		return nil, err
	}
	c := decodeCheckpoint(stored)
	if c == nil || c.number != s.number {
		return nil, pgerr.Corrupt(`file "%s" is damaged`, path)
	}
	return c, nil
}

// repeatCheckpoint has both files hold the last checkpoint. It needs s.checkpointing.
func (s *Store) repeatCheckpoint() error {
	c, err := s.readCheckpoint()
	if err != nil {
		return err
	}
	c.number++
	if err = s.storeCheckpoint(c); err == nil {
		s.number = c.number
	}
	return err
}

func (s *Store) storeCheckpoint(c *checkpoint) error {
	f, err := s.opts.FS.Open(s.dir.path(checkpointFiles[c.number%2]))
	if err != nil {
		return err
	}
	defer f.Close()
	data := c.encode()
	if err := s.pages.Spend(len(data), func() error { _, err := f.WriteAt(data, 0); return err }); err != nil {
		return err
	}
	return s.fuse.Blow(f.Sync())
}

// logWritten wakes the background goroutine when the log has grown enough.
func (s *Store) logWritten(end wal.LSN) {
	if !s.opts.ManualCheckpoints {
		s.attester.wake(s.log)
	}
	if s.sinceCheckpoint(end) >= s.opts.CheckpointBytes {
		s.wakeCheckpointer()
	}
}

func (s *Store) wakeCheckpointer() {
	select {
	case s.logGrew <- struct{}{}:
	default:
	}
}

func (s *Store) startCheckpointer() {
	ctx, cancel := context.WithCancel(context.Background())
	s.cancel = cancel
	s.background.Go(work.Contained(func() { s.runCheckpointer(ctx) }))
}

func (s *Store) stopCheckpointer() {
	if s.cancel != nil {
		s.cancel()
		s.background.Wait()
	}
}

func (s *Store) runCheckpointer(ctx context.Context) {
	timer := time.NewTimer(checkpointInterval)
	defer timer.Stop()
	for logGrew := s.logGrew; s.Err() == nil; {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		case <-logGrew:
			if s.sinceCheckpoint(s.log.End()) < s.opts.CheckpointBytes && !s.pressed.Load() {
				continue
			}
		}
		if err := work.Protect(func() error { return s.checkpointOrRelieve(ctx) }); err != nil && ctx.Err() == nil {
			s.opts.Logger.Error("checkpoint failed", "error", err)
			logGrew = nil // or a full disk would be tried again at every commit
			timer.Reset(checkpointRetry)
		} else {
			logGrew = s.logGrew
			timer.Reset(checkpointInterval)
		}
	}
}
