package heap

import "github.com/barge/barge/tableam"

// vacancies is the zero pages whose row ids a vacuum has had forgotten. They may take rows or
// be cut off as they are. A failed load can leave as many as the disk had room for, so a vacuum
// that wrote to each would fill it again. They are known in memory only: after a restart the
// next vacuum finds them anew.
type vacancies []uint64

func (v vacancies) has(no tableam.PageNo) bool {
	return int(no/64) < len(v) && v[no/64]>>(no%64)&1 != 0
}

func (v *vacancies) add(no tableam.PageNo) {
	for len(*v) <= int(no/64) {
		*v = append(*v, 0)
	}
	(*v)[no/64] |= 1 << (no % 64)
}

func (v vacancies) remove(no tableam.PageNo) {
	if v.has(no) {
		v[no/64] &^= 1 << (no % 64)
	}
}

func (f *freeSpace) isVacant(no tableam.PageNo) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.vacant.has(no)
}

func (f *freeSpace) vacate(no tableam.PageNo) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.vacant.add(no)
}

// aimAtFresh makes a zero page the target, and the only one that may take rows. It needs f.mu.
func (f *freeSpace) aimAtFresh(no tableam.PageNo) {
	f.target, f.known = no, true
	f.fresh.Store(uint64(no) + 1)
}

// isLost reports whether a page, which is latched, is zeros that must not take rows.
func (f *freeSpace) isLost(no tableam.PageNo, p *page) bool {
	return p.blank() && f.fresh.Load() != uint64(no)+1
}
