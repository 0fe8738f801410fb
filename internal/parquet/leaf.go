package parquet

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/vector"
)

const (
	// entryBytes is about the memory that an entry takes in a block, beside its bytes.
	entryBytes = 32
	// leafBytes is about that of a leafReader without a block.
	leafBytes = 8 << 10
)

// A leafReader holds a block of whole rows of one leaf. There is an entry for each value, and
// for each NULL or empty list above the leaf.
type leafReader struct {
	pageReader
	meaning meaning
	// conversion is nil where the natural values are wanted.
	conversion *conversion
	// nested says that the levels are wanted.
	nested bool

	// rows counts those in the block, and used those of them that have been loaded.
	rows, used int
	// starts has the first entry of each row, and then their number, if the leaf repeats.
	starts             []int32
	repLevel, defLevel []int32
	// ahead has repetition levels of the page that are in no block yet.
	ahead, lookahead []int32
	weighed, counted int

	raw, decoded vector.Vector
	// suspect says that raw's text must be checked value by value.
	suspect bool
	// natural and final have a row for each entry, which is NULL if it has a fault.
	natural, final *vector.Vector
	faults         []fault

	// at and end are the entries of the row that is being put together.
	at, end int
}

// A fault is a value that cannot be loaded.
type fault struct {
	// at is an entry of a block, or a row of a batch.
	at    int
	err   error
	value []byte
}

func (l *leafReader) fail(v *vector.Vector, entry int, err error, value []byte) {
	v.SetNull(entry)
	if datum.CheckUTF8(value) != nil {
		value = bytes.ReplaceAll(bytes.ToValidUTF8(value, []byte("\uFFFD")), []byte{0}, []byte("\uFFFD"))
	}
	l.faults = append(l.faults, fault{entry, err, append([]byte{}, value...)})
}

// faultsFrom returns the faults of an entry and the later ones.
func (l *leafReader) faultsFrom(entry int) []fault {
	i, _ := slices.BinarySearchFunc(l.faults, entry, func(f fault, entry int) int { return cmp.Compare(f.at, entry) })
	return l.faults[i:]
}

var errRowCount = damaged("A column does not have as many rows as its row group.")

// fill reads the next block: n rows, or fewer if they are large.
func (l *leafReader) fill(n int) (err error) {
	l.raw.Reset(l.meaning.typ, 0)
	l.rows, l.used, l.weighed, l.suspect = 0, 0, 0, false
	l.starts, l.repLevel, l.defLevel, l.faults = l.starts[:0], l.repLevel[:0], l.defLevel[:0], l.faults[:0]
	if l.node.rep == 0 {
		err = l.fillSingle(n)
	} else {
		err = l.fillRepeated(n)
	}
	if err != nil {
		return err
	}
	if l.rows == 0 {
		return errRowCount
	}
	if l.natural = &l.raw; l.meaning.decode != nil {
		l.natural = &l.decoded
		l.decoded.Reset(l.meaning.typ, l.raw.Len())
		l.decoded.Nulls = append(l.decoded.Nulls, l.raw.Nulls...)
		clear(l.decoded.Words)
		l.meaning.decode(l, &l.raw, &l.decoded)
	}
	if l.suspect {
		l.checkText()
	}
	if l.final = l.natural; l.conversion != nil {
		l.final = l.conversion.apply(l)
	}
	slices.SortFunc(l.faults, func(a, b fault) int { return cmp.Compare(a.at, b.at) })
	return nil
}

func (l *leafReader) checkText() {
	for i := range l.raw.Words {
		if err := datum.CheckUTF8(l.raw.Bytes(i)); err != nil {
			l.fail(&l.raw, i, err, l.raw.Bytes(i))
		}
	}
}

func (l *leafReader) fillSingle(n int) error {
	for l.rows < n && l.weighed < vector.TargetBytes {
		if more, err := l.more(); !more {
			return err
		}
		count := min(n-l.rows, l.left, 1+(vector.TargetBytes-l.weighed)/(l.weight+entryBytes))
		if err := l.readEntries(count); err != nil {
			return err
		}
		l.rows += count
	}
	return nil
}

func (l *leafReader) fillRepeated(n int) error {
	for full := false; !full; {
		if len(l.ahead) == 0 {
			if more, err := l.more(); err != nil {
				return err
			} else if !more {
				break
			}
			if l.lookahead = mem.Resize(l.lookahead, min(l.left, vector.MaxRows)); !l.reps.read(l.lookahead) {
				return errLevels
			}
			l.ahead = l.lookahead
		}
		count := 0
		for _, rep := range l.ahead {
			if rep == 0 {
				if full = l.rows == n || l.weighed+count*(l.weight+entryBytes) >= vector.TargetBytes; full {
					break
				}
				l.rows, l.starts = l.rows+1, append(l.starts, int32(l.raw.Len()+count))
			} else if l.rows == 0 || rep > l.node.rep {
				return errLevels
			}
			count++
		}
		l.repLevel, l.ahead = append(l.repLevel, l.ahead[:count]...), l.ahead[count:]
		if err := l.readEntries(count); err != nil {
			return err
		}
	}
	l.starts = append(l.starts, int32(l.raw.Len()))
	return nil
}

// readEntries adds n entries of the page to the block.
func (l *leafReader) readEntries(n int) error {
	l.weighed, l.left = l.weighed+n*(l.weight+entryBytes), l.left-n
	if err := l.grow(&l.counted, l.weighed); err != nil {
		return err
	}
	first, highest, present := l.raw.Extend(n), l.node.def, n
	var defs []int32
	if l.nested || highest > 0 && !l.defs.skipRepeats(n, highest) {
		l.defLevel = append(l.defLevel, make([]int32, n)...)
		if defs = l.defLevel[len(l.defLevel)-n:]; highest > 0 && !l.defs.read(defs) {
			return errLevels
		}
		for _, def := range defs {
			if def > highest {
				return errLevels
			} else if def < highest {
				present--
			}
		}
	}
	words := l.raw.Words[first:]
	suspect, err := l.readValues(&l.raw, words[:present])
	if l.suspect = l.suspect || suspect; err != nil || present == n {
		return err
	}
	nulls := l.raw.NullMask()[first:]
	for i := n - 1; i >= present; i-- {
		if defs[i] == highest {
			present--
			words[i] = words[present]
		} else {
			words[i], nulls[i] = 0, true
		}
	}
	return nil
}

// seek goes to a row, counted from the first that has not been loaded.
func (l *leafReader) seek(row int) {
	if l.at, l.end = l.used+row, l.used+row+1; l.node.rep > 0 {
		l.at, l.end = int(l.starts[l.at]), int(l.starts[l.end])
	}
}
