package builtin

import (
	"crypto/md5"
	"crypto/rand"
	"crypto/sha1"
	"encoding/binary"
	"hash"
	"sync/atomic"
	"time"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// The layouts of UUIDs are those of RFC 9562.

var tUUID = sqltype.UUID

const (
	uuidSize = 16
	// gregorianMicros is the timestamp from which version 1 counts: 1582-10-15.
	gregorianMicros = -152_384 * datum.MicrosPerDay
	// Version 7 has 48 bits of milliseconds, and then 12 for their fraction.
	millisBits, fractionBits = 48, 12
)

func addUUIDs(t *table) {
	t.comparisons(of(tUUID, tUUID), ordering{equalBytes, lessBytes}, true, total)
	t.fn("gen_random_uuid", nil, tUUID, randomUUIDs(4, nil), volatile)
	t.fn("uuidv4", nil, tUUID, randomUUIDs(4, nil), volatile)
	t.optional("uuidv7", 0, of(tInterval), tUUID, randomUUIDs(7, stampUnixTime), volatile, serial)
	t.nameParams("uuidv7", "shift")
	t.fn("uuid_extract_version", of(tUUID), tInt2, ints(func(r *row) (int64, error) { return uuidVersion(r), nil }))
	t.fn("uuid_extract_timestamp", of(tUUID), tTimestamptz, ints(uuidTimestamp))
}

func addUUIDGenerators(t *table) {
	t.fn("uuid_generate_v1", nil, tUUID, randomUUIDs(1, stampGregorianTime), volatile)
	t.fn("uuid_generate_v1mc", nil, tUUID, randomUUIDs(1, stampGregorianTime), volatile)
	t.fn("uuid_generate_v3", of(tUUID, tText), tUUID, namedUUIDs(3, md5.New))
	t.fn("uuid_generate_v4", nil, tUUID, randomUUIDs(4, nil), volatile)
	t.fn("uuid_generate_v5", of(tUUID, tText), tUUID, namedUUIDs(5, sha1.New))
	for name, id := range map[string]string{
		"uuid_nil":     "00000000-0000-0000-0000-000000000000",
		"uuid_ns_dns":  "6ba7b810-9dad-11d1-80b4-00c04fd430c8",
		"uuid_ns_url":  "6ba7b811-9dad-11d1-80b4-00c04fd430c8",
		"uuid_ns_oid":  "6ba7b812-9dad-11d1-80b4-00c04fd430c8",
		"uuid_ns_x500": "6ba7b814-9dad-11d1-80b4-00c04fd430c8",
	} {
		t.fn(name, nil, tUUID, each(func(r *row) error { return datum.TextParser(tUUID)(r.Style, []byte(id), r.out, r.i) }))
	}
}

func markUUID(id []byte, version byte) { id[6], id[8] = id[6]&0x0f|version<<4, id[8]&0x3f|0x80 }

// appendRandom appends bytes that are fit for secrets.
func appendRandom(dst []byte, n int) []byte {
	dst = append(dst, make([]byte, n)...)
	_, _ = rand.Read(dst[len(dst)-n:]) // It never fails.
	return dst
}

// randomUUIDs draws the bytes of a whole batch at once. stamp may then overwrite
// some of each value's.
func randomUUIDs(version byte, stamp func(r *row, id []byte) error) ir.Kernel {
	k := each(func(r *row) (err error) {
		r.out.Words[r.i] = vector.Span(uuidSize*r.i, uuidSize)
		id := r.out.Data[uuidSize*r.i:]
		if stamp != nil {
			err = stamp(r, id)
		}
		markUUID(id, version)
		return err
	})
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		out.Data = appendRandom(out.Data, uuidSize*out.Len())
		return k(c, args, out)
	}
}

// lastUUIDTime is the latest result of uuidTime.
var lastUUIDTime atomic.Int64

// uuidTime returns Unix nanoseconds that rise with each call, by enough to show
// in a UUID, even if the clock is coarse or is set back.
func uuidTime() int64 {
	const step = int64(time.Millisecond)>>fractionBits + 1
	for {
		last := lastUUIDTime.Load()
		if now := max(time.Now().UnixNano(), last+step); lastUUIDTime.CompareAndSwap(last, now) {
			return now
		}
	}
}

func stampUnixTime(r *row, id []byte) (err error) {
	nanos := uuidTime()
	ts := nanos/1000 + unixEpochMicros
	if r.has(0) {
		if ts, err = addInterval(r.Style.Zone, ts, r.interval(0)); err != nil {
			return err
		}
	}
	if ts < unixEpochMicros || ts >= unixEpochMicros+1000<<millisBits {
		return pgerr.New(pgerr.DatetimeFieldOverflow, "timestamp out of range for UUID version 7")
	}
	micros := ts - unixEpochMicros
	fraction := (micros%1000*1000 + nanos%1000) << fractionBits / int64(time.Millisecond)
	binary.BigEndian.PutUint64(id, uint64(micros/1000)<<(64-millisBits)|uint64(fraction))
	return nil
}

// stampGregorianTime marks the random node as multicast, so that it is nobody's
// hardware address.
func stampGregorianTime(_ *row, id []byte) error {
	ticks := uint64(uuidTime()/100 + (unixEpochMicros-gregorianMicros)*10)
	binary.BigEndian.PutUint64(id, ticks<<32|ticks>>32&0xffff<<16|ticks>>48)
	id[10] |= 1
	return nil
}

func namedUUIDs(version byte, newHash func() hash.Hash) ir.Kernel {
	return texts(func(r *row, dst []byte) ([]byte, error) {
		h := newHash()
		h.Write(r.bytes(0))
		h.Write(r.bytes(1))
		out := h.Sum(dst)[:len(dst)+uuidSize]
		markUUID(out[len(dst):], version)
		return out, nil
	})
}

// uuidVersion makes the result NULL for a variant that has no versions.
func uuidVersion(r *row) int64 {
	id := r.bytes(0)
	if id[8]&0xc0 != 0x80 {
		r.setNull()
	}
	return int64(id[6] >> 4)
}

func uuidTimestamp(r *row) (int64, error) {
	switch head := binary.BigEndian.Uint64(r.bytes(0)); uuidVersion(r) {
	case 1:
		return int64(head&0xfff<<48|head>>16&0xffff<<32|head>>32)/10 + gregorianMicros, nil
	case 7:
		return int64(head>>(64-millisBits))*1000 + unixEpochMicros, nil
	}
	r.setNull()
	return 0, nil
}
