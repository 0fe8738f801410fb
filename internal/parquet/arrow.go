package parquet

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"strconv"
	"time"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/vector"
)

// Parquet has no type for a duration. pandas and Polars write a bare INT64, and its unit only in
// Arrow's schema: a FlatBuffers message, after a marker and a length, in base64.
const (
	arrowKey = "ARROW:schema"

	// The numbers of fields in Arrow's tables.
	messageHeader = 2
	schemaFields  = 1
	fieldKind     = 2
	fieldType     = 3
	fieldChildren = 5
	durationUnit  = 0

	durationKind = 18
)

var arrowUnits = [...]time.Duration{time.Second, time.Millisecond, time.Microsecond, time.Nanosecond}

// flatBuffer reads zeros from outside itself, and takes position zero for something absent.
type flatBuffer []byte

func (b flatBuffer) number(at, size int64) int64 {
	var word [8]byte
	if at >= 0 && at+size <= int64(len(b)) {
		copy(word[:], b[at:at+size])
	}
	return int64(binary.LittleEndian.Uint64(word[:]))
}

func (b flatBuffer) field(table, n int64) int64 {
	layout := table - int64(int32(b.number(table, 4)))
	if entry := 4 + 2*n; table != 0 && entry < b.number(layout, 2) && b.number(layout+entry, 2) != 0 {
		return table + b.number(layout+entry, 2)
	}
	return 0
}

func (b flatBuffer) follow(at int64) int64 {
	if at == 0 {
		return 0
	}
	return at + b.number(at, 4)
}

func (f *File) findDurations() {
	const prefix = 8
	if message, err := base64.StdEncoding.DecodeString(property(f.footer.Properties, arrowKey)); err == nil && len(message) > prefix {
		b := flatBuffer(message[prefix:])
		schema := b.follow(b.field(b.number(0, 4), messageHeader))
		b.markDurations(b.follow(b.field(schema, schemaFields)), f.columns)
	}
}

// markDurations pairs a list of Arrow's fields with nodes by position, as Arrow does.
func (b flatBuffer) markDurations(list int64, nodes []*node) {
	if list == 0 || b.number(list, 4) != int64(len(nodes)) {
		return
	}
	for i, n := range nodes {
		field := b.follow(list + 4 + 4*int64(i))
		if kind := b.field(field, fieldKind); kind != 0 && b.number(kind, 1) == durationKind {
			n.unit = time.Millisecond
			if at := b.field(b.follow(b.field(field, fieldType)), durationUnit); at != 0 {
				n.unit = arrowUnits[b.number(at, 2)%int64(len(arrowUnits))]
			}
		}
		b.markDurations(b.follow(b.field(field, fieldChildren)), n.children)
	}
}

func decodeDurations(l *leafReader, raw, dst *vector.Vector) {
	for i, x := range raw.Words {
		switch micros, ok := toMicros(x, l.node.unit); {
		case raw.IsNull(i):
		case !ok || micros == math.MinInt64:
			l.fail(dst, i, datum.ErrIntervalRange, strconv.AppendInt(nil, x, 10))
		default:
			datum.Interval{Micros: micros}.Store(dst, i)
		}
	}
}
