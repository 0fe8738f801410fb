package host

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/barge/barge/internal/fuzzcheck"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/storage/wal"
	"github.com/barge/barge/tableam"
)

// recordEnd parts the records of an input. With lengths, one inserted byte would spoil all that follow.
var recordEnd = []byte("\xfe|\xfe")

// FuzzLog recovers a directory from any checkpoint, manifest and log whose checksums are
// right. If it opens, it must take a commit, and then open again.
func FuzzLog(f *testing.F) {
	base := vfs.NewSim(1)
	state, records := logSeed(f, base)
	f.Add(state, []byte{}, records, []byte{})
	f.Add(state, wal.AppendUints(nil, FirstID+9, 1, 0, tableam.PageSize, 1, 0, 1), []byte{}, make([]byte, 24))
	f.Add(state, []byte{}, bytes.Join([][]byte{
		wal.AppendUints([]byte{wal.KindChanged}, FirstID, 5), wal.AppendUints([]byte{wal.KindTruncate}, FirstID, 0, 1),
		wal.AppendUints([]byte{wal.KindDropPiece}, FirstID, tableam.MaxPageFiles), wal.AppendUints([]byte{wal.KindGrow}, FirstID, 1, 2),
	}, recordEnd), []byte{})
	// Findings: ids that are aborted before they are issued, a huge manifest, and sizes out of range.
	empty := func(fields ...uint64) []byte {
		return wal.AppendUints(nil, append([]uint64{0, 0, FirstID}, fields...)...)
	}
	f.Add(empty(3, 1, 2, 100, 0, 0), []byte{}, []byte{}, []byte{})
	f.Add(empty(0, 0, 0, 0, 0, 1<<40, 0), []byte{}, []byte{}, []byte{})
	f.Add(empty(0, 0, 0, 0), []byte{}, wal.AppendUints([]byte{wal.KindBlocks}, FirstID, tableam.MaxPageFiles, 1<<63, 1, 0), []byte{})
	files := map[string][]byte{FormatFile: readFile(base, FormatFile)}
	for _, name := range must(base.List(testDir + "/" + dataDir)) {
		files[dataDir+"/"+name] = readFile(base, dataDir+"/"+name)
	}
	f.Fuzz(func(t *testing.T, state, manifest, records, tail []byte) {
		fuzzcheck.Memory(t)
		disk := vfs.NewSim(1)
		disk.SetCapacity(8 << 20)
		for _, dir := range []string{logDir, dataDir} {
			ok(t, vfs.MkdirAll(disk, testDir+"/"+dir))
		}
		for name, data := range files {
			writeFile(t, disk, name, data)
		}
		writeLog(t, disk, writeCheckpoint(t, disk, state, manifest), records, tail)
		s, err := Open(tiny(disk))
		if fuzzcheck.Error(t, err) != nil {
			return
		}
		id, err := useRecovered(t, s)
		exhausted := max(s.number, s.redo.Load(), uint64(id)) > wal.MaxCount/2
		if cmp.Or(fuzzcheck.Error(t, s.Close()), fuzzcheck.Error(t, err)) == nil && !exhausted {
			if status := open(t, disk).Status(id); status != tableam.Committed {
				t.Errorf("a commit after recovery has status %v", status)
			}
		}
	})
}

// logSeed leaves some files on a disk, and returns what a checkpoint and the log after it hold.
func logSeed(t testing.TB, disk vfs.FS) (state, records []byte) {
	o := tiny(disk)
	o.LogFileBytes = 1 << 20
	s := openWith(t, o)
	g, dropped := s.Generation(must(s.NextID()), false), s.Generation(must(s.NextID()), false)
	write := func(g *Generation, pages int) *Txn {
		x, w := begin(s)
		must(g.Pages(0).Append(w, make([]tableam.Page, pages)))
		must(g.Blocks().Append(w, [][]byte{[]byte("block")}))
		ok(t, increment(g, w, 0))
		return x
	}
	ok(t, write(g, 1).Commit())
	write(g, 1).Abort()
	ok(t, s.Checkpoint(t.Context()))
	write(dropped, 1).Abort()
	ok(t, dropped.Drop())
	ok(t, write(g, bulk).Commit())
	c := must(s.dir.lastCheckpoint())
	log := must(wal.Open(wal.Options{FS: disk, Dir: s.dir.path(logDir), Fuse: new(vfs.Fuse), Salt: must(s.dir.readFormat()).salt}, c.redo))
	defer log.Close()
	ok(t, log.Replay(c.redo, func(_ wal.LSN, body []byte) error {
		records = append(append(records, body...), recordEnd...)
		return nil
	}))
	return c.encode()[checkpointHeader:], records
}

// writeCheckpoint stores a checkpoint, with a manifest if one is given, and returns its redo point.
func writeCheckpoint(t *testing.T, disk vfs.FS, state, manifest []byte) wal.LSN {
	file := append(binary.LittleEndian.AppendUint64(make([]byte, 4), uint64(len(state))), state...)
	binary.LittleEndian.PutUint32(file, wal.Checksum(0, file[4:]))
	c := cmp.Or(decodeCheckpoint(file), &checkpoint{})
	if len(manifest) > 0 {
		d := wal.NewDecoder(c.files)
		number, _, _ := d.Uint(), d.Uint(), d.Uint()
		c.files = append(wal.AppendUints(nil, number, uint64(len(manifest)), uint64(wal.Checksum(uint32(number), manifest))), d.Rest()...)
		file = c.encode()
	}
	for i, name := range checkpointFiles {
		writeFile(t, disk, name, file)
		writeFile(t, disk, fmt.Sprint("manifest.", i), manifest)
	}
	return c.redo
}

// writeLog makes a log of some records, followed by bytes with no checksum.
func writeLog(t *testing.T, disk vfs.FS, start wal.LSN, records, tail []byte) {
	name, dir := fmt.Sprintf("%s/%016x", logDir, uint64(start)), directory{disk, testDir}
	writeFile(t, disk, name, nil)
	log, err := wal.Open(wal.Options{FS: disk, Dir: dir.path(logDir), Fuse: new(vfs.Fuse), Salt: must(dir.readFormat()).salt, FileBytes: 1 << 20}, start)
	ok(t, err)
	for body := range bytes.SplitSeq(records, recordEnd) {
		if len(body) > 0 {
			must(log.Append(body))
		}
	}
	ok(t, log.Sync(log.End()))
	ok(t, log.Close())
	writeFile(t, disk, name, append(readFile(disk, name)[:log.End()-start], tail...))
}

// useRecovered reads the seed's generation and writes to it, and returns the id of that write.
func useRecovered(t *testing.T, s *Store) (tableam.WriteID, error) {
	g := s.Generation(FirstID, false)
	if err := s.RemoveOrphans(func(id uint64) bool { return id == FirstID }); err != nil {
		return 0, err
	}
	for no := range min(g.Pages(0).Count(), 2*bulk) {
		_ = fuzzcheck.Error(t, g.Pages(0).Read(no, make([]tableam.Page, 1)))
	}
	x := s.Begin()
	w, err := x.NewWrite(nil)
	if err != nil {
		return 0, err
	}
	_, pageErr := g.Pages(0).Append(w, filled(1, 1))
	_, blockErr := g.Blocks().Append(w, [][]byte{{1}})
	if err := cmp.Or(fuzzcheck.Error(t, pageErr), blockErr); err != nil {
		x.Abort()
		return 0, err
	}
	return w.ID(), x.Commit()
}
