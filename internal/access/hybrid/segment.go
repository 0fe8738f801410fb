package hybrid

import (
	"cmp"
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/tableam"
)

// The id of a row in a segment is
//
//	 63  62                24 23          0
//	[ 1 |   segment number   |   offset    ]
//
// The heap leaves bit 63 clear.
const (
	segmentBit     = tableam.RowID(1) << 63
	offsetBits     = 24
	maxSegmentRows = 1 << offsetBits
	maxNumber      = 1<<(63-offsetBits) - 1
)

var le = binary.LittleEndian

func inSegment(id tableam.RowID) bool  { return id&segmentBit != 0 }
func numberOf(id tableam.RowID) uint64 { return uint64(id&^segmentBit) >> offsetBits }
func offsetOf(id tableam.RowID) int    { return int(id % maxSegmentRows) }

func rowID(number uint64, offset int) tableam.RowID {
	return segmentBit | tableam.RowID(number<<offsetBits|uint64(offset))
}

// segment is what lasts of a segment while vacuums change its layout.
type segment struct {
	number uint64
	ordinal
	// slot is its place in the directory's pages.
	slot   int
	begun  atomic.Uint64
	layout atomic.Pointer[layout]
	// highestEnd is at or above every end stamp. It is raised under changing.
	highestEnd atomic.Uint64

	// changing is held from reading rows' end stamps until writing new ones, and
	// by a vacuum while it changes the layout or the stamps.
	changing sync.Mutex
	// pagesMu guards stampPages, which may also be read under changing. A reader
	// holds it while it takes the layout and the stamps, so it sees neither half of
	// a split nor a layout from before stamps that have gone into the next one.
	pagesMu    sync.RWMutex
	stampPages []stampPage
}

func newSegment(l *layout, begin tableam.WriteID, slot int) *segment {
	s := &segment{number: l.number, ordinal: l.ordinal, slot: slot}
	s.begun.Store(uint64(begin))
	s.layout.Store(l)
	return s
}

// begin returns the stamp of all the segment's rows.
func (s *segment) begin() tableam.WriteID { return tableam.WriteID(s.begun.Load()) }

func (s *segment) noteEnd(id tableam.WriteID) {
	s.highestEnd.Store(max(s.highestEnd.Load(), uint64(id)))
}

// ordinal is a segment's place in the order of a scan.
type ordinal struct {
	// after is the last row that the heap had when the write began.
	after tableam.RowID
	// write counts the table's writes, part is a part of that write, and serial
	// counts the segments that began with that part.
	write, part, serial uint64
}

func (a ordinal) compare(b ordinal) int {
	return cmp.Or(cmp.Compare(a.write, b.write), cmp.Compare(a.part, b.part), cmp.Compare(a.serial, b.serial))
}
