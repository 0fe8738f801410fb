package page

import (
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/pgerr"
)

// The state of the files is a series of entries, each of which replaces any
// earlier one for its generation. Integers are uvarints.
//
//	generation | number of files | { part | size in bytes | blank pages (set) } ...
//
// So that a checkpoint costs what has changed and not what exists, it holds only
// the latest entries, behind a description of the rest:
//
//	manifest's number | its length | its CRC | entries
//
// The manifest is the file manifest.<number modulo 2>, and is only appended to.
// Once most of it is stale, it is written anew under the next number. Its CRC-32C
// starts from that number.
const maxRecentSpaces = 256

type manifest struct {
	number, length, crc uint64
	entries             int
}

// noteChange must come between a change to the size or the blank pages of a file
// and the logging of it.
func (sp *Space) noteChange() {
	if sp.temp || sp.noted.Load() {
		return
	}
	s := sp.store
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recent[sp.id] = struct{}{}
	sp.noted.Store(true)
}

// capture is the state of the files for one checkpoint.
type capture struct {
	manifest manifest
	ids      []uint64
	entries  []byte
	// filed says that the entries go at the end of the manifest.
	filed bool
}

func (s *Store) capture() *capture {
	c := &capture{manifest: s.manifest}
	s.mu.Lock()
	c.ids = slices.Collect(maps.Keys(s.recent))
	if c.filed = len(c.ids) > maxRecentSpaces; c.filed {
		for _, id := range c.ids {
			if sp := s.spaces[id]; sp != nil {
				sp.noted.Store(false)
			}
		}
		s.recent = map[uint64]struct{}{}
	}
	ids := c.ids
	if c.filed && c.manifest.entries+len(ids) > 2*len(s.spaces) {
		c.manifest = manifest{number: c.manifest.number + 1, crc: uint64(uint32(c.manifest.number + 1))}
		ids = slices.Collect(maps.Keys(s.spaces))
	}
	s.mu.Unlock()
	slices.Sort(ids)
	for _, id := range ids {
		c.entries = s.appendEntry(c.entries, id)
	}
	if c.filed {
		c.manifest.entries += len(ids)
	}
	return c
}

// abandon leaves what was captured to the next checkpoint.
func (s *Store) abandon(c *capture) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range c.ids {
		s.recent[id] = struct{}{}
	}
}

func (s *Store) appendEntry(dst []byte, id uint64) []byte {
	s.mu.Lock()
	sp := s.spaces[id]
	s.mu.Unlock()
	var files []*File
	if sp != nil {
		files = slices.Collect(sp.durableFiles)
	}
	dst = wal.AppendUints(dst, id, uint64(len(files)))
	for _, f := range files {
		dst = f.appendState(dst)
	}
	return dst
}

func (f *File) appendState(dst []byte) []byte {
	f.mu.Lock()
	defer f.mu.Unlock()
	blank := slices.Clone(f.blank)
	blank.AddSet(f.unsynced)
	return wal.AppendSet(wal.AppendUints(dst, uint64(f.part), f.size.Load()), blank)
}

func (s *Store) manifestPath(m manifest) string {
	return filepath.Join(s.opts.ManifestDir, "manifest."+strconv.FormatUint(m.number%2, 10))
}

// state returns what the checkpoint must store, after syncing the manifest if that
// has to grow.
func (s *Store) state(c *capture) ([]byte, error) {
	m, inline := &c.manifest, c.entries
	if c.filed {
		if err := s.Spend(len(c.entries), func() error { return s.writeManifest(*m, c.entries) }); err != nil {
			return nil, err
		}
		m.length += uint64(len(c.entries))
		m.crc, inline = uint64(wal.Checksum(uint32(m.crc), c.entries)), nil
	}
	return append(wal.AppendUints(nil, m.number, m.length, m.crc), inline...), nil
}

func (s *Store) writeManifest(m manifest, entries []byte) error {
	f, err := s.opts.FS.Create(s.manifestPath(m))
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := f.WriteAt(entries, int64(m.length)); err != nil {
		return err
	}
	if err := f.Truncate(int64(m.length) + int64(len(entries))); err != nil {
		return err
	}
	if err := f.Sync(); err != nil || m.length > 0 {
		return s.opts.Fuse.Blow(err)
	}
	return s.opts.Fuse.Blow(s.opts.FS.SyncDir(s.opts.ManifestDir))
}

func (s *Store) readManifest(m manifest) ([]byte, error) {
	if m.length == 0 {
		return nil, nil
	}
	f, err := s.opts.FS.Open(s.manifestPath(m))
	if err != nil {
		return nil, err
	}
	defer f.Close()
	size, err := f.Size()
	if err != nil {
		return nil, err
	}
	entries := make([]byte, min(m.length, uint64(size)))
	if _, err = f.ReadAt(entries, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if m.length > uint64(size) || uint64(wal.Checksum(uint32(m.number), entries)) != m.crc {
		return nil, pgerr.Corrupt(`file "%s" is damaged`, s.manifestPath(m))
	}
	return entries, nil
}

// Restore gives a new store the results of a checkpoint.
func (s *Store) Restore(redo wal.LSN, state []byte) error {
	s.redo = redo
	d := wal.NewDecoder(state)
	if !d.More() {
		return nil
	}
	s.manifest = manifest{number: d.Uint(), length: d.Uint(), crc: d.Uint()}
	entries, err := s.readManifest(s.manifest)
	if err != nil {
		return err
	}
	filed := wal.NewDecoder(entries)
	for ; filed.More(); s.manifest.entries++ {
		s.restoreEntry(filed)
	}
	for d.More() {
		s.recent[s.restoreEntry(d)] = struct{}{}
	}
	return errors.Join(filed.Err(), d.Err())
}

func (s *Store) restoreEntry(d *wal.Decoder) (id uint64) {
	id = d.Uint()
	delete(s.spaces, id)
	for n := d.Uint(); n > 0 && d.Err() == nil; n-- {
		f := s.Space(id, false).decodeFile(d)
		f.size.Store(f.decodeSize(d))
		f.blank = d.Set()
	}
	return id
}
