package sqltest

import (
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/barge/barge/internal/storage/interval"
	"github.com/barge/barge/internal/storage/vfs"
)

var (
	flips    = flag.Int("flips", 200, "how many bits TestBitFlips flips")
	flipSeed = flag.Uint64("flipseed", 0, "the seed of the first flip")
)

// flipWorkload reads every structure. No statement depends on the success of another.
var flipWorkload = []string{
	`SELECT count(*), md5(string_agg(items::text, '')) FROM items`,
	`SELECT name FROM items WHERE id IN (1, 300, 555, 790, 820) ORDER BY id`,
	`SELECT id FROM items WHERE id BETWEEN 400 AND 405 ORDER BY id`,
	`SELECT price FROM items WHERE kind = 3 AND upper(name) = 'ITEM 500'`,
	`SELECT id, md5(body) FROM notes ORDER BY id`,
	`SELECT * FROM totals ORDER BY kind`,
	`SELECT nextval('tickets'), obj_description('items'::regclass)`,
	`SELECT sum(id) FROM bystander`,
	`BEGIN; REFRESH MATERIALIZED VIEW totals; SELECT * FROM totals ORDER BY kind`,
	`BEGIN; INSERT INTO items (kind, name) VALUES (3, 'new') RETURNING kind; SELECT nextval('items_id_seq') > 0`,
	`BEGIN; UPDATE items SET kind = 3 WHERE id = 600 RETURNING name`,
}

type answer struct {
	text string
	err  error
}

// exercise returns the workload's answers, or why the directory did not open.
func (s *specimen) exercise(t *testing.T, files vfs.FS) (answers []answer, _ error) {
	db, err := s.open(files)
	if err != nil {
		return nil, err
	}
	ask := func(c client, sql string) {
		lines, err := c.run(sql, "")
		answers = append(answers, answer{strings.Join(lines, "\n"), err})
		if c.TxStatus() != 'I' {
			c.must("ROLLBACK")
		}
	}
	c := db.connect(t)
	for _, sql := range flipWorkload {
		ask(c, sql)
	}
	ask(db.connectToOther(t), `SELECT sum(i) FROM far.away`)
	noError(t, db.close())
	return answers, nil
}

// readTracer records the bytes that are read before they are overwritten.
type readTracer struct {
	vfs.FS
	mu            sync.Mutex
	read, written map[string]interval.Set
}

func traceReads(files vfs.FS) *readTracer {
	return &readTracer{FS: files, read: map[string]interval.Set{}, written: map[string]interval.Set{}}
}

func (r *readTracer) Open(name string) (vfs.File, error) {
	f, err := r.FS.Open(name)
	return tracedFile{f, r, name}, err
}

func (r *readTracer) Create(name string) (vfs.File, error) {
	f, err := r.FS.Create(name)
	return tracedFile{f, r, name}, err
}

type tracedFile struct {
	vfs.File
	tracer *readTracer
	name   string
}

func (f tracedFile) note(in map[string]interval.Set, off int64, n int) {
	f.tracer.mu.Lock()
	defer f.tracer.mu.Unlock()
	var touched interval.Set
	touched.Add(uint64(off), uint64(off)+uint64(n))
	touched.RemoveSet(f.tracer.written[f.name])
	touched.AddSet(in[f.name])
	in[f.name] = touched
}

func (f tracedFile) ReadAt(p []byte, off int64) (int, error) {
	n, err := f.File.ReadAt(p, off)
	f.note(f.tracer.read, off, n)
	return n, err
}

func (f tracedFile) WriteAt(p []byte, off int64) (int, error) {
	f.note(f.tracer.written, off, len(p))
	return f.File.WriteAt(p, off)
}

// A target is bytes of one file that the workload reads and that mean something.
type target struct {
	file string
	live interval.Set
}

// targets groups the live bytes by the kind of structure, so that small ones get their share.
func (s *specimen) targets(t *testing.T, read map[string]interval.Set) map[string][]target {
	kinds := map[string][]target{}
	add := func(kind, file string, live interval.Set) {
		if len(live) > 0 {
			kinds[kind] = append(kinds[kind], target{file, live})
		}
	}
	var newest target
	var last interval.Set
	var lastFile string
	var number uint64
	for _, file := range slices.Sorted(maps.Keys(read)) {
		if len(read[file]) == 0 {
			continue
		}
		data := getFile(t, s.files, file)
		switch base := filepath.Base(file); {
		case filepath.Base(filepath.Dir(file)) == "data":
			owner, _, _ := strings.Cut(s.ownerOf(file), ` "`)
			add(owner+", part "+filepath.Ext(base)[1:], file, read[file])
		case filepath.Base(filepath.Dir(file)) == "log":
			// The rest of the file is padding and room for more.
			var records interval.Set
			for at := read[file][0].Lo; at+16 < uint64(len(data)); {
				end := at + 16 + uint64(binary.LittleEndian.Uint32(data[at:]))
				if end == at+16 || end > uint64(len(data)) {
					break
				}
				records.Add(at, end)
				at, last, lastFile = end/8*8+8, interval.Set{{Lo: at, Hi: end}}, file
			}
			add("log", file, records)
		case strings.HasPrefix(base, "checkpoint"):
			if n, _ := binary.Uvarint(data[12:]); n >= number {
				number, newest = n, target{file, interval.Set{{Lo: 0, Hi: 12 + binary.LittleEndian.Uint64(data[4:])}}}
			}
		default:
			add(strings.TrimRight(base, ".01"), file, read[file])
		}
	}
	add("checkpoint", newest.file, newest.live)
	add("last commit", lastFile, last)
	return kinds
}

func (g target) pick(random *rand.Rand) uint64 {
	var total uint64
	for _, r := range g.live {
		total += r.Hi - r.Lo
	}
	n, i := random.Uint64N(total), 0
	for ; n >= g.live[i].Hi-g.live[i].Lo; i++ {
		n -= g.live[i].Hi - g.live[i].Lo
	}
	return g.live[i].Lo + n
}

// A subject is a specimen with its right answers.
type subject struct {
	*specimen
	want    []answer
	targets map[string][]target
}

func (s *specimen) study(t *testing.T) subject {
	tracer := traceReads(overlayOf(s.files))
	want, err := s.exercise(t, tracer)
	noError(t, err)
	for _, a := range want {
		noError(t, a.err)
	}
	if faults := findings(t, s.files); faults != nil {
		t.Fatalf("%v: before any damage: %v", s, faults)
	}
	return subject{s, want, s.targets(t, tracer.read)}
}

func TestBitFlips(t *testing.T) {
	var subjects []subject
	for _, s := range allSpecimens(t) {
		subjects = append(subjects, s.study(t))
	}
	n, outcomes, spread := *flips, map[string]int{}, map[string]int{}
	if testing.Short() {
		n = min(n, 12)
	}
	for i := range uint64(n) {
		seed := *flipSeed + i
		s, random := subjects[seed%uint64(len(subjects))], rand.New(rand.NewPCG(seed, 0))
		kinds := slices.Sorted(maps.Keys(s.targets))
		kind := kinds[seed/uint64(len(subjects))%uint64(len(kinds))]
		g := s.targets[kind][random.IntN(len(s.targets[kind]))]
		at, bit := g.pick(random), random.IntN(8)
		outcome, err := s.flip(t, g.file, at, bit)
		if err != nil {
			t.Fatalf("-flipseed %d (%v): bit %d of byte %d of %s (%s): %v", seed, s, bit, at, g.file, kind, err)
		}
		outcomes[outcome]++
		spread[kind]++
	}
	t.Log(outcomes)
	for _, kind := range slices.Sorted(maps.Keys(spread)) {
		t.Log(kind, spread[kind])
	}
}

// flip returns what came of a flipped bit, or an error if that is not acceptable.
func (s subject) flip(t *testing.T, file string, at uint64, bit int) (outcome string, _ error) {
	damaged := overlayOf(s.files)
	f, err := damaged.Open(file)
	noError(t, err)
	defer f.Close()
	var b [1]byte
	_, err = f.ReadAt(b[:], int64(at))
	noError(t, err)
	_, err = f.WriteAt([]byte{b[0] ^ 1<<bit}, int64(at))
	noError(t, err)

	names := []string{file}
	if filepath.Base(filepath.Dir(file)) == "data" {
		names = append(names, s.ownerOf(file))
	}
	faults := findings(t, damaged)
	if len(faults) == 0 || !blames(faults[0], names...) || len(names) > 1 && len(faults) > 1 {
		return "", fmt.Errorf("the check found %v, and not just %q", faults, names)
	}
	tracer := traceReads(damaged)
	got, err := s.exercise(t, tracer)
	switch {
	case !tracer.read[file].Contains(at):
		return "", errors.New("the byte was not read")
	case err != nil && (len(names) > 1 && !blames(err, "the catalog", file) || !blames(err)):
		return "", fmt.Errorf("opening: %w", err)
	case err != nil:
		return "refused to open", nil
	}
	// The other checkpoint makes up for one, and the planner can do without an estimate.
	outcome = "right answers"
	for i, a := range got {
		if blames(a.err, names...) {
			outcome = "XX001"
		} else if a != s.want[i] {
			return "", fmt.Errorf("statement %d: got %v, want %v", i, a, s.want[i])
		}
	}
	if strings.Contains(file, "checkpoint") {
		outcome += " from the older checkpoint"
	}
	return outcome, nil
}
