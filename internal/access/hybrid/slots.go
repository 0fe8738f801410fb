package hybrid

import (
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// A directory page has a slot for each of 255 segments:
//
//	16  u64  in page 0: a segment number that is unused, as are all above it
//	24       zeros
//	32  slots:
//	     0  u64  segment number
//	     8  u64  begin stamp, or 0 if the slot is free
//	    16  u64  offset of the segment's entry in the block file
//	    24  u32  length of the entry
//	    28  u32  count of the row offsets that were given out
//
// A slot is enough to forget a segment whose blocks a crash has lost.
const (
	counterAt    = tableam.PageReserved
	slotsAt      = counterAt + 16
	slotBytes    = 32
	slotsPerPage = (tableam.PageSize - slotsAt) / slotBytes
)

type slot struct {
	at     int
	number uint64
	begin  tableam.WriteID
	entry  tableam.BlockRef
	span   int
}

func slotFor(at int, l *layout, begin tableam.WriteID) slot {
	return slot{at, l.number, begin, l.entry, l.span}
}

func slotIn(p *tableam.Page, at int) []byte {
	return p[slotsAt+at%slotsPerPage*slotBytes:][:slotBytes]
}

func (s slot) put(e tableam.Editor) error {
	p, err := e.Page(directoryFile, tableam.PageNo(s.at/slotsPerPage))
	if err != nil {
		return err
	}
	b := slotIn(p, s.at)
	le.PutUint64(b, s.number)
	le.PutUint64(b[8:], uint64(s.begin))
	le.PutUint64(b[16:], uint64(s.entry.Offset))
	le.PutUint32(b[24:], s.entry.Len)
	le.PutUint32(b[28:], uint32(s.span))
	return nil
}

// putNew also moves the counter beyond the slot's number.
func (s slot) putNew(e tableam.Editor) error {
	p, err := e.Page(directoryFile, 0)
	if err != nil {
		return err
	}
	le.PutUint64(p[counterAt:], s.number+1)
	return s.put(e)
}

// readSlots returns the slots that are in use, in order, and the counter.
func readSlots(file tableam.PageFile) (slots []slot, counter uint64, err error) {
	for no := tableam.PageNo(0); no < file.Count() && err == nil; no++ {
		err = file.View(no, func(p *tableam.Page) error {
			if no == 0 {
				counter = le.Uint64(p[counterAt:])
			}
			for at := int(no) * slotsPerPage; at < int(no+1)*slotsPerPage; at++ {
				b := slotIn(p, at)
				entry := tableam.BlockRef{Offset: int64(le.Uint64(b[16:])), Len: le.Uint32(b[24:])}
				s := slot{at, le.Uint64(b), tableam.WriteID(le.Uint64(b[8:])), entry, int(le.Uint32(b[28:]))}
				if s.begin == tableam.NoID {
					continue
				}
				if s.number >= min(counter, maxNumber) || s.span == 0 || s.span >= maxSegmentRows {
					return pgerr.Corrupt("invalid slot %d in the segment directory", at)
				}
				slots = append(slots, s)
			}
			return nil
		})
	}
	return slots, counter, err
}
