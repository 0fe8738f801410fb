package parquet

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"

	pq "github.com/parquet-go/parquet-go/format"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

const (
	unixEpochMicros = datum.UnixEpochDays * datum.MicrosPerDay
	// maxPrecision is the most digits that numeric can be declared with.
	maxPrecision = 1000
	// maxDecimalBytes holds that many digits.
	maxDecimalBytes = 512
)

// A meaning is the SQL type that is natural for a leaf.
type meaning struct {
	typ sqltype.Type
	// decode sets the rows of dst that are not NULL. It is nil if raw has them already.
	decode func(l *leafReader, raw, dst *vector.Vector)
}

// meaningOf goes by the type that is wanted, which may be none, where Parquet's is ambiguous.
func meaningOf(n *node, wanted sqltype.Type) (meaning, error) {
	e := n.element
	physical, size := e.Type.V, plainSize(e)
	isBytes := physical == pq.ByteArray || physical == pq.FixedLenByteArray
	isFixed := func(n int) bool { return physical == pq.FixedLenByteArray && size == n }
	if physical < pq.Boolean || physical > pq.FixedLenByteArray || physical == pq.FixedLenByteArray && size <= 0 {
		return meaning{}, errSchema
	}
	var m meaning
	valid := true
	switch a := annotation(e).(type) {
	case *pq.StringType, *pq.EnumType, *pq.JsonType:
		m, valid = meaning{typ: sqltype.Text}, isBytes
	case *pq.UUIDType:
		m, valid = meaning{typ: sqltype.UUID}, isFixed(16)
	case *pq.Float16Type:
		m, valid = meaning{sqltype.Float4, decodeHalves}, isFixed(2)
	case *intervalType:
		m, valid = meaning{sqltype.Interval, decodeIntervals}, isFixed(12)
	case *pq.NullType:
		m = meaning{sqltype.Text, func(_ *leafReader, _, dst *vector.Vector) { fill(dst.NullMask(), true) }}
	case *pq.DateType:
		m, valid = meaning{sqltype.Date, decodeDates}, physical == pq.Int32
	case *pq.IntType:
		m, valid = integerMeaning(physical, a), physical == pq.Int32 || physical == pq.Int64
	case *pq.DecimalType:
		m = meaning{sqltype.NumericOf(int(a.Precision), int(a.Scale)), decimalDecoder(isBytes, int(a.Scale))}
		valid = (isBytes || physical == pq.Int32 || physical == pq.Int64) &&
			a.Precision > 0 && a.Precision <= maxPrecision && a.Scale >= 0 && a.Scale <= maxPrecision
	case *pq.TimeType:
		if valid = a.Unit.Value != nil && (physical == pq.Int32 || physical == pq.Int64); valid {
			m = timeMeaning(a.Unit.Value.Duration(), a.IsAdjustedToUTC && wanted.Is(sqltype.Timetz))
		}
	case *pq.TimestampType:
		if valid = a.Unit.Value != nil && physical == pq.Int64; valid {
			m = timestampMeaning(a.Unit.Value.Duration(), a.IsAdjustedToUTC, wanted)
		}
	default:
		m = physicalMeaning(physical, size, wanted)
		if physical == pq.Int64 && n.unit != 0 && (wanted.Base == nil || wanted.Category != sqltype.Number) {
			m = meaning{sqltype.Interval, decodeDurations}
		}
	}
	if !valid {
		return m, damaged(`Field "%s" cannot have type %s over %s.`, n.name, n, physical)
	}
	return m, nil
}

func physicalMeaning(physical pq.Type, size int, wanted sqltype.Type) meaning {
	switch {
	case physical == pq.Int96 && wanted.Is(sqltype.Timestamp):
		return meaning{sqltype.Timestamp, decodeInt96}
	case physical == pq.Int96:
		return meaning{sqltype.Timestamptz, decodeInt96}
	case physical < pq.ByteArray:
		return meaning{typ: [...]sqltype.Type{
			pq.Boolean: sqltype.Bool, pq.Int32: sqltype.Int4, pq.Int64: sqltype.Int8, pq.Float: sqltype.Float4, pq.Double: sqltype.Float8,
		}[physical]}
	case size == 16 && wanted.Is(sqltype.UUID):
		return meaning{typ: sqltype.UUID}
	case wanted.Base == nil || wanted.Is(sqltype.Bytea):
		return meaning{typ: sqltype.Bytea}
	}
	// Older writers do not mark their strings.
	return meaning{typ: sqltype.Text}
}

func integerMeaning(physical pq.Type, a *pq.IntType) meaning {
	switch {
	case physical == pq.Int64 && a.IsSigned:
		return meaning{typ: sqltype.Int8}
	case physical == pq.Int64:
		return meaning{sqltype.NumericOf(20, 0), func(_ *leafReader, raw, dst *vector.Vector) {
			for i, x := range raw.Words {
				if dst.Words[i] = x; x < 0 {
					datum.NumericFromBig(new(big.Int).SetUint64(uint64(x)), 0).Store(dst, i)
				}
			}
		}}
	case a.BitWidth == 8 || a.BitWidth == 16 && a.IsSigned:
		return meaning{typ: sqltype.Int2}
	case a.BitWidth == 16 || a.IsSigned:
		return meaning{typ: sqltype.Int4}
	}
	return meaning{sqltype.Int8, func(_ *leafReader, raw, dst *vector.Vector) {
		for i, x := range raw.Words {
			dst.Words[i] = int64(uint32(x))
		}
	}}
}

func decodeHalves(_ *leafReader, raw, dst *vector.Vector) {
	floats := dst.Floats()
	for i := range floats {
		if raw.IsNull(i) {
			continue
		}
		half := binary.LittleEndian.Uint16(raw.Bytes(i))
		switch exponent, fraction := int(half>>10&31), float64(half&1023); {
		case exponent == 0:
			floats[i] = math.Ldexp(fraction, -24)
		case exponent < 31:
			floats[i] = math.Ldexp(1024+fraction, exponent-25)
		case fraction == 0:
			floats[i] = math.Inf(1)
		default:
			floats[i] = math.NaN()
		}
		if half>>15 == 1 {
			floats[i] = -floats[i]
		}
	}
}

func decimalDecoder(isBytes bool, scale int) func(l *leafReader, raw, dst *vector.Vector) {
	return func(l *leafReader, raw, dst *vector.Vector) {
		dst.Scale = uint8(min(scale, vector.MaxScale))
		var zeros [1]int32
		for i, x := range raw.Words {
			if raw.IsNull(i) {
				continue
			}
			// Only zeros are ever dropped, whatever the file says.
			fits, least := true, scale
			if l.hasZeros && l.zeros.read(zeros[:]) {
				least = max(scale-int(zeros[0]), 0)
			}
			if isBytes {
				x, fits = smallInteger(raw.Bytes(i))
			}
			switch {
			case fits && x != math.MinInt64 && least == scale && scale == int(dst.Scale):
				dst.Words[i] = x
			case fits:
				s := scale
				for ; s > least && x%10 == 0; s-- {
					x /= 10
				}
				datum.NumericFromScaled(x, s).Store(dst, i)
			case len(raw.Bytes(i)) > maxDecimalBytes:
				l.fail(dst, i, errDecimalSize, nil)
			default:
				value := datum.NumericFromBig(largeInteger(raw.Bytes(i)), scale)
				if least < scale {
					value = value.Trunc(max(value.TrimScale().Scale(), least))
				}
				value.Store(dst, i)
			}
		}
		dst.UnifyScale()
	}
}

var errDecimalSize = pgerr.New(pgerr.NumericValueOutOfRange, "value overflows numeric format")

// smallInteger reads big-endian two's complement.
func smallInteger(b []byte) (x int64, fits bool) {
	if len(b) == 16 {
		x = int64(binary.BigEndian.Uint64(b[8:]))
		return x, int64(binary.BigEndian.Uint64(b)) == x>>63
	}
	if len(b) > 0 {
		x, b = int64(int8(b[0])), b[1:]
	}
	for _, c := range b {
		if x<<8>>8 != x {
			return 0, false
		}
		x = x<<8 | int64(c)
	}
	return x, true
}

func largeInteger(b []byte) *big.Int {
	x := new(big.Int).SetBytes(b)
	if b[0] >= 0x80 {
		x.Sub(x, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
	}
	return x
}

func decodeIntervals(l *leafReader, raw, dst *vector.Vector) {
	for i := range raw.Words {
		if raw.IsNull(i) {
			continue
		}
		b := raw.Bytes(i)
		months, days, millis := binary.LittleEndian.Uint32(b), binary.LittleEndian.Uint32(b[4:]), binary.LittleEndian.Uint32(b[8:])
		if max(months, days) > math.MaxInt32 {
			l.fail(dst, i, datum.ErrIntervalRange, fmt.Appendf(nil, "%d months %d days %d ms", months, days, millis))
		} else {
			datum.Interval{Months: int32(months), Days: int32(days), Micros: 1000 * int64(millis)}.Store(dst, i)
		}
	}
}

// decodeDates takes the greatest number and its negative for the infinities, as DuckDB does.
func decodeDates(l *leafReader, raw, dst *vector.Vector) {
	for i, x := range raw.Words {
		switch date := x + datum.UnixEpochDays; {
		case raw.IsNull(i):
		case datum.DateInRange(date):
			dst.Words[i] = date
		case x == math.MaxInt32:
			dst.Words[i] = datum.DateInfinity
		case x <= -math.MaxInt32:
			dst.Words[i] = datum.DateMinusInfinity
		default:
			l.fail(dst, i, datum.ErrDateRange, strconv.AppendInt(nil, x, 10))
		}
	}
}

// toMicros rounds a half to the even neighbour, as the input functions do.
func toMicros(x int64, unit time.Duration) (micros int64, ok bool) {
	switch unit {
	case time.Second, time.Millisecond:
		factor := unit.Microseconds()
		return x * factor, x*factor/factor == x
	case time.Nanosecond:
		micros, rest := x/1000, x%1000
		if rest < 0 {
			micros, rest = micros-1, rest+1000
		}
		if rest > 500 || rest == 500 && micros&1 == 1 {
			micros++
		}
		return micros, true
	}
	return x, true
}

var errTimeRange = pgerr.New(pgerr.DatetimeFieldOverflow, "time out of range")

func timeMeaning(unit time.Duration, zoned bool) meaning {
	t := sqltype.Time
	if zoned {
		t = sqltype.Timetz
	}
	return meaning{t, func(l *leafReader, raw, dst *vector.Vector) {
		for i, x := range raw.Words {
			switch micros, ok := toMicros(x, unit); {
			case raw.IsNull(i):
			case !ok || micros < 0 || micros > datum.MicrosPerDay:
				l.fail(dst, i, errTimeRange, strconv.AppendInt(nil, x, 10))
			case zoned:
				datum.Timetz{Micros: micros}.Store(dst, i)
			default:
				dst.Words[i] = micros
			}
		}
	}}
}

func timestampMeaning(unit time.Duration, zoned bool, wanted sqltype.Type) meaning {
	t, layout := sqltype.Timestamp, "2006-01-02 15:04:05.999999999"
	if zoned {
		t, layout = sqltype.Timestamptz, layout+"-07"
	}
	if unit == time.Nanosecond && wanted.Base != nil && wanted.Category == sqltype.String {
		return nanosecondText(layout)
	}
	return meaning{t, func(l *leafReader, raw, dst *vector.Vector) {
		for i, x := range raw.Words {
			switch micros, ok := toMicros(x, unit); {
			case raw.IsNull(i):
			case x == math.MaxInt64:
				dst.Words[i] = datum.TimestampInfinity
			case x <= -math.MaxInt64:
				dst.Words[i] = datum.TimestampMinusInfinity
			case ok && micros+unixEpochMicros < micros && datum.TimestampInRange(micros+unixEpochMicros):
				dst.Words[i] = micros + unixEpochMicros
			default:
				l.fail(dst, i, datum.ErrTimestampRange, strconv.AppendInt(nil, x, 10))
			}
		}
	}}
}

// nanosecondText keeps the digits that a timestamp would round away.
func nanosecondText(layout string) meaning {
	return meaning{sqltype.Varchar, func(_ *leafReader, raw, dst *vector.Vector) {
		for i, x := range raw.Words {
			switch start := len(dst.Data); {
			case raw.IsNull(i):
			case x == math.MaxInt64:
				dst.SetString(i, "infinity")
			case x <= -math.MaxInt64:
				dst.SetString(i, "-infinity")
			default:
				dst.Data = time.Unix(0, x).UTC().AppendFormat(dst.Data, layout)
				dst.SetTail(i, start)
			}
		}
	}}
}

// decodeInt96 reads the nanoseconds of a day, and then its Julian number.
func decodeInt96(l *leafReader, raw, dst *vector.Vector) {
	for i := range raw.Words {
		if raw.IsNull(i) {
			continue
		}
		nanos, day := int64(binary.LittleEndian.Uint64(raw.Bytes(i))), int64(int32(binary.LittleEndian.Uint32(raw.Bytes(i)[8:])))
		micros, _ := toMicros(nanos, time.Nanosecond)
		var err error
		if dst.Words[i], err = datum.JoinTimestamp(day-datum.JulianEpoch, micros); err != nil {
			l.fail(dst, i, err, fmt.Appendf(nil, "J%d + %d ns", day, nanos))
		}
	}
}
