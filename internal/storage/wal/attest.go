package wal

import (
	"encoding/binary"
	"math"
)

const attestationLength = math.MaxUint32

// Attest leaves proof of how far the log has been synced, which otherwise only a later record
// gives. It writes, after the last record, the header of one that is too long to exist. The next
// record overwrites that. Nothing depends on it, so it is not synced, and a failure is ignored.
func (l *Log) Attest() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.leading {
		l.idle.Wait()
	}
	if l.opts.Fuse.Err() != nil || l.written+headerSize > LSN(l.limit.Load()) {
		return
	}
	var header [headerSize]byte
	binary.LittleEndian.PutUint32(header[:], attestationLength)
	binary.LittleEndian.PutUint32(header[8:], uint32(min(l.written-LSN(l.synced.Load()), unknownLag)))
	binary.LittleEndian.PutUint32(header[12:], headerChecksum(l.opts.Salt, l.written, header[:]))
	_ = l.asLeader(func() error {
		_, _ = l.file.WriteAt(header[:], int64(l.written-l.start))
		return nil
	})
}

// isSpare reports whether the tail after the last record holds nothing but an attestation.
func (l *Log) isSpare(tail []byte) bool {
	if length, _, ok := parseHeader(tail, l.opts.Salt, l.end); ok && length == attestationLength {
		tail = tail[headerSize:]
	}
	return allZeros(tail)
}
