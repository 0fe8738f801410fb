// Package host puts the log, the page store and the transaction table together
// into a data directory, and gives access methods the services that tableam
// promises.
//
// A commit syncs its direct writes, then its record, and then becomes visible.
// A write's first use of a generation is recorded, so that an abort, or recovery,
// knows which generations need a vacuum before its id can be forgotten.
// A checkpoint fixes a redo point, writes out what came before it, captures the
// files, the transactions and the leases, syncs the log and only then stores what
// it captured. Recovery starts from that and replays the log; nothing is undone.
//
// Lock order: Store.checkpointing, then the locks of packages page and txn.
// Store.mu is held only around the store's own maps.
package host

import (
	"cmp"
	"errors"
	"io"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/page"
	"github.com/barge/barge/internal/storage/txn"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Options configures a Store. Zero values mean defaults.
type Options struct {
	// FS is the operating system's by default.
	FS  vfs.FS
	Dir string
	// Unfinished opens a Target that has not been finished, so that it can be checked.
	Unfinished bool
	// Volatile keeps the database in memory of its own, with no log, sync or
	// checkpoint. FS and Dir are not used.
	Volatile bool
	// Base, unless nil, is what a volatile store starts with.
	Base   *Image
	Budget *mem.Budget
	// Meta is stored when the directory is created.
	Meta   []byte
	Logger *slog.Logger
	// Blame, if set, says whose generation is damaged. It is called under page latches.
	Blame func(generation uint64, fault *pgerr.Error) error

	// DirectWriteBytes is how much a write appends before it bypasses the log.
	DirectWriteBytes int64
	// PieceBytes is the size at which a block file goes on in another file.
	PieceBytes   int64
	LogFileBytes int64
	// CheckpointBytes is how much log starts a checkpoint.
	CheckpointBytes int64
	// CacheBytes bounds the page cache, by default to a quarter of the budget.
	CacheBytes int64
	// ManualCheckpoints starts no goroutine, so that I/O comes in a fixed order.
	ManualCheckpoints bool
	// OpenFiles bounds the descriptors that are kept while not in use.
	OpenFiles int
	// OmitPageImages is as in page.Options.
	OmitPageImages bool
}

const (
	defaultBudget           = 1 << 30
	defaultDirectWriteBytes = 1 << 20
	defaultPieceBytes       = 256 << 20
	defaultLogFileBytes     = 16 << 20
	defaultCheckpointBytes  = 256 << 20
	maxPieceBytes           = 16 << 30
	defaultOpenFiles        = 256

	// FirstID is the first number that NextID returns. Smaller ones are for the
	// catalog's own tables.
	FirstID     = 16384
	idLeaseStep = 8192
)

func (o *Options) setDefaults() error {
	switch {
	case o.Volatile:
		o.FS, o.Dir = vfs.NewMem(), "memory"
	case o.FS == nil && o.Dir == "":
		return pgerr.New(pgerr.InvalidParameterValue, "no data directory was given")
	case o.FS == nil || o.FS == vfs.OS():
		// Files are opened by name later on, when the process may have changed its directory.
		dir, err := filepath.Abs(o.Dir)
		if err != nil {
			return pgerr.New(pgerr.IOError, `could not resolve data directory "%s": %w`, o.Dir, err)
		}
		o.FS, o.Dir = vfs.OS(), dir
	}
	o.Dir = filepath.Clean(o.Dir)
	if o.Base == nil {
		o.Base = &Image{nextID: FirstID}
	}
	if o.Budget == nil {
		o.Budget = mem.NewBudget(defaultBudget)
	}
	if o.Logger == nil {
		o.Logger = slog.New(slog.DiscardHandler)
	}
	o.DirectWriteBytes = cmp.Or(o.DirectWriteBytes, defaultDirectWriteBytes)
	o.PieceBytes = min(cmp.Or(o.PieceBytes, defaultPieceBytes), maxPieceBytes)
	o.LogFileBytes = cmp.Or(o.LogFileBytes, defaultLogFileBytes)
	o.CheckpointBytes = cmp.Or(o.CheckpointBytes, defaultCheckpointBytes)
	o.CacheBytes = cmp.Or(o.CacheBytes, o.Budget.Limit()/4)
	return nil
}

// Store is an open database. It is safe for concurrent use.
type Store struct {
	opts  Options
	dir   directory
	meta  []byte
	fuse  vfs.Fuse
	lock  io.Closer
	log   *wal.Log // nil if volatile
	pages *page.Store
	txns  *txn.Table
	ids   *wal.Lease

	lastTxn, lastTemp atomic.Uint64
	closing           sync.Once
	attester          attester
	checkpointer
	shortage
	backups

	mu          sync.Mutex
	generations map[uint64]*Generation
	tempFiles   map[*tempFile]struct{}
}

// Open creates a database, or recovers the one that is there.
func Open(o Options) (*Store, error) {
	if err := o.setDefaults(); err != nil {
		return nil, err
	}
	s := &Store{
		opts:        o,
		dir:         directory{o.FS, o.Dir},
		generations: map[uint64]*Generation{},
		tempFiles:   map[*tempFile]struct{}{},
	}
	open := s.openDurable
	if o.Volatile {
		open = s.openVolatile
	}
	if err := open(); err != nil {
		_ = s.release() // the first error says more
		return nil, err
	}
	return s, nil
}

func (s *Store) openVolatile() error {
	s.meta = slices.Clone(s.opts.Meta)
	s.pages = s.newPageStore()
	s.resume(&checkpoint{idLimit: s.opts.Base.nextID, txns: s.opts.Base.txns})
	return vfs.MkdirAll(s.opts.FS, s.dir.path(tempDir))
}

func (s *Store) newPageStore() *page.Store {
	return page.NewStore(page.Options{
		FS: s.opts.FS, Dir: s.dir.path(dataDir), TempDir: s.dir.path(tempDir), ManifestDir: s.dir.root,
		ReservePath: s.dir.path(reserveFile), Full: s.noteFull, Scarce: s.Scarce,
		Log: s.log, Fuse: &s.fuse, Budget: s.opts.Budget,
		CacheBytes: s.opts.CacheBytes, DirectBytes: s.opts.DirectWriteBytes, OpenFiles: cmp.Or(s.opts.OpenFiles, defaultOpenFiles),
		PieceBytes: s.opts.PieceBytes, Status: s.Status, Blame: s.opts.Blame, Base: s.opts.Base.spaces,
		Serial: s.opts.ManualCheckpoints || s.opts.Volatile, OmitPageImages: s.opts.OmitPageImages,
	})
}

// resume starts issuing ids from where a recovered state leaves off.
func (s *Store) resume(c *checkpoint) {
	s.txns = txn.NewTable(s.log, c.txns)
	s.ids = wal.NewLease(s.log, wal.KindObjectLease, c.idLimit, idLeaseStep)
}

var errClosed = pgerr.New(pgerr.AdminShutdown, "the database is closed")

// Close takes a last checkpoint and gives back everything that the store holds,
// even if it fails. Running transactions are lost. A second call does nothing.
func (s *Store) Close() (err error) {
	s.closing.Do(func() {
		if s.log != nil {
			s.stopBackups()
			s.stopCheckpointer()
			s.checkpointing <- struct{}{}
			defer func() { <-s.checkpointing }()
			s.txns.Surrender()
			s.ids.Surrender()
			err = s.takeLastCheckpoint()
			s.log.Attest()
		}
		err = cmp.Or(err, s.release())
	})
	return err
}

func (s *Store) release() (err error) {
	_ = s.fuse.Blow(errClosed)
	if s.pages != nil {
		err = errors.Join(s.pages.Close(), s.closeTempFiles(), s.dir.emptyTemp())
	}
	if s.log != nil {
		err = errors.Join(err, s.log.Close())
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	return err
}

// Meta returns what Options.Meta was when the database was created.
func (s *Store) Meta() []byte { return s.meta }

// Err returns why the database has stopped: a failed sync or write of the log, a
// failed sync of a file, a panic under a latch, or Close.
func (s *Store) Err() error { return s.fuse.Err() }

// BlockCacheBytes returns the most that the cache of blocks holds.
func (s *Store) BlockCacheBytes() int64 { return s.pages.BlockCacheBytes() }

// NextID returns a number, for an object or a generation, that never recurs.
func (s *Store) NextID() (uint64, error) {
	if err := s.Err(); err != nil {
		return 0, err
	}
	return s.ids.Take(1)
}

// Status returns the present state of a write.
func (s *Store) Status(id tableam.WriteID) tableam.Status { return s.txns.Status(id) }

// SeenByAll reports whether every present and future snapshot sees a write.
func (s *Store) SeenByAll(id tableam.WriteID) bool { return s.txns.SeenByAll(id) }

// Snapshot implements tableam.Snapshot. It must be released.
type Snapshot = txn.Snapshot

// Snapshot returns a snapshot that belongs to no transaction.
func (s *Store) Snapshot() *Snapshot { return s.txns.Snapshot() }
