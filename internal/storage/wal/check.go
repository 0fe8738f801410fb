package wal

import "slices"

// sectorSize is the unit in which a power cut loses writes.
const sectorSize = 512

// Check reads the synced records from a position on from the disk. It runs beside writers, but not
// beside Trim.
func (l *Log) Check(from LSN) error {
	return l.Excerpts(from, LSN(l.synced.Load()), func(LSN, []byte) error { return nil }, func(Excerpt) error { return nil })
}

// wasSynced reports whether any record in tail, which starts with an invalid
// one at bad, was made after the log had been synced beyond that.
func wasSynced(tail []byte, salt uint32, bad LSN) bool {
	if allZeros(tail[min(len(tail), headerSize):]) {
		return false
	}
	for off := alignment; off < len(tail); off += alignment {
		if _, lag, ok := parseHeader(tail[off:], salt, bad+LSN(off)); ok && lag != unknownLag && int64(lag) < int64(off) {
			return true
		}
	}
	return false
}

// wasWhole reports whether all of the invalid record that tail starts with, at an offset in its
// file, reached the disk. A crash leaves zeros: in whole sectors, or to the end of a short write.
func wasWhole(tail []byte, salt uint32, bad LSN, off int64) bool {
	length, ok := likelyLength(tail, salt, bad)
	if !ok || uint64(length) > uint64(len(tail)) || recordSize(int(length)) > len(tail) {
		return false
	}
	record := tail[:recordSize(int(length))]
	if record[len(record)-1] != trailer {
		return false
	}
	for n := sectorSize - int(off%sectorSize); len(record) > 0; n = sectorSize {
		n = min(n, len(record))
		if allZeros(record[:n]) {
			return false
		}
		record = record[n:]
	}
	return true
}

// likelyLength returns the length in a header of which at most one byte is wrong.
func likelyLength(data []byte, salt uint32, at LSN) (length uint32, ok bool) {
	if len(data) < headerSize || allZeros(data[:headerSize]) {
		return 0, false
	}
	if length, _, ok := parseHeader(data, salt, at); ok {
		return length, true
	}
	header := slices.Clone(data[:headerSize])
	for i := range header {
		for change := range 256 {
			header[i] = data[i] ^ byte(change)
			if length, _, ok := parseHeader(header, salt, at); ok {
				return length, true
			}
		}
		header[i] = data[i]
	}
	return 0, false
}
