package parquet

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"strings"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// A storage is how a leaf is written.
type storage struct {
	element pq.SchemaElement
	// encode gives the physical form to dst, which starts as a copy of src. Neither has NULLs.
	// It is nil if values are held in that form.
	encode func(f *field, style *datum.Style, src, dst *vector.Vector) error
}

func bare(t pq.Type) pq.SchemaElement { return pq.SchemaElement{Type: thrift.New(t)} }

// annotated gives an element its logical type in the present form and the older one.
func annotated(e pq.SchemaElement, logical pq.LogicalTypeValue, older deprecated.ConvertedType) pq.SchemaElement {
	e.LogicalType.Value, e.ConvertedType = logical, thrift.New(older)
	return e
}

// storageOf uses none of TIME, INTERVAL and UUID, since Spark refuses a file that has one.
func storageOf(f *field) storage {
	text := annotated(bare(pq.ByteArray), &pq.StringType{}, deprecated.UTF8)
	switch t := f.typ; t.Base {
	case sqltype.Bool.Base:
		return storage{element: bare(pq.Boolean)}
	case sqltype.Int2.Base:
		return storage{element: annotated(bare(pq.Int32), &pq.IntType{BitWidth: 16, IsSigned: true}, deprecated.Int16)}
	case sqltype.Int4.Base:
		return storage{element: bare(pq.Int32)}
	case sqltype.Int8.Base, systype.Oid.Base, systype.Xid.Base:
		return storage{element: bare(pq.Int64)}
	case sqltype.Float4.Base:
		return storage{element: bare(pq.Float)}
	case sqltype.Float8.Base:
		return storage{element: bare(pq.Double)}
	case sqltype.Bytea.Base:
		return storage{element: bare(pq.ByteArray)}
	case sqltype.Date.Base:
		return storage{annotated(bare(pq.Int32), &pq.DateType{}, deprecated.Date), encodeDates}
	case sqltype.Timestamp.Base, sqltype.Timestamptz.Base:
		zoned := t.Is(sqltype.Timestamptz)
		e := annotated(bare(pq.Int64), &pq.TimestampType{IsAdjustedToUTC: zoned, Unit: micros}, deprecated.TimestampMicros)
		// The older annotation always means an instant.
		e.ConvertedType.Valid = zoned
		return storage{e, encodeTimestamps}
	case sqltype.JSON.Base, sqltype.JSONB.Base:
		return storage{annotated(bare(pq.ByteArray), &pq.JsonType{}, deprecated.Json), encodeTexts}
	}
	switch {
	case f.precision > 0:
		return storage{decimalElement(f.precision, f.scale), encodeDecimals}
	case datum.IsOwnText(f.typ):
		return storage{element: text}
	}
	return storage{text, encodeTexts}
}

const decimalBytes = 16

func decimalElement(precision, scale int) pq.SchemaElement {
	e := bare(pq.Int32)
	if precision > 18 {
		e = bare(pq.FixedLenByteArray)
		e.TypeLength = thrift.New[int32](decimalBytes)
	} else if precision > 9 {
		e = bare(pq.Int64)
	}
	e.Precision, e.Scale = thrift.New(int32(precision)), thrift.New(int32(scale))
	return annotated(e, &pq.DecimalType{Precision: e.Precision.V, Scale: e.Scale.V}, deprecated.Decimal)
}

func encodeTexts(f *field, style *datum.Style, src, dst *vector.Vector) error {
	dst.Reset(sqltype.Text, src.Len())
	for i := range src.Words {
		start := len(dst.Data)
		if dst.Data = f.print(style, dst.Data, src, i); len(dst.Data) > math.MaxInt32 || len(dst.Data)-start > vector.MaxValue {
			return errValueSize
		}
		dst.SetTail(i, start)
	}
	return nil
}

func encodeDates(_ *field, _ *datum.Style, _, dst *vector.Vector) error {
	for i, x := range dst.Words {
		if datum.DateIsFinite(x) {
			dst.Words[i] = x - datum.UnixEpochDays
		} else {
			dst.Words[i] = max(x, -math.MaxInt32)
		}
	}
	return nil
}

func encodeTimestamps(_ *field, style *datum.Style, src, dst *vector.Vector) error {
	for i, x := range dst.Words {
		switch {
		case !datum.TimestampIsFinite(x):
			dst.Words[i] = max(x, -math.MaxInt64)
		case x < math.MaxInt64+unixEpochMicros:
			dst.Words[i] = x - unixEpochMicros
		default:
			return pgerr.New(pgerr.DatetimeFieldOverflow, `timestamp "%s" is out of range for Parquet`, datum.Text(style, src, i)).
				WithHint("Cast the column to text.")
		}
	}
	return nil
}

var powersOfTen = func() (powers [vector.MaxScale + 1]uint64) {
	for i, power := 0, uint64(1); i < len(powers); i, power = i+1, 10*power {
		powers[i] = power
	}
	return powers
}()

func encodeDecimals(f *field, _ *datum.Style, src, dst *vector.Vector) error {
	isWide := f.store.element.Type.V == pq.FixedLenByteArray
	if !isWide && len(src.Scales) == 0 && int(src.Scale) == f.scale {
		return nil
	}
	dst.Reset(sqltype.Bytea, src.Len())
	for i, x := range src.Words {
		var high, low uint64
		if scale := src.ScaleAt(i); scale != vector.Wide && uint(f.scale-int(scale)) <= vector.MaxScale {
			high, low = bits.Mul64(uint64(max(x, -x)), powersOfTen[f.scale-int(scale)])
		} else {
			value := datum.NumericAt(src, i)
			if value.IsNaN() || value.IsInf() {
				return pgerr.New(pgerr.FeatureNotSupported, "Parquet's DECIMAL cannot hold %s", value).
					WithHint("Cast the column to numeric without a precision, which is then written as text.")
			}
			high, low = magnitude(value, f.scale)
			x = int64(value.Sign())
		}
		if x < 0 {
			var borrow uint64
			low, borrow = bits.Sub64(0, low, 0)
			high, _ = bits.Sub64(0, high, borrow)
		}
		if dst.Words[i] = int64(low); isWide {
			dst.Words[i] = vector.Span(len(dst.Data), decimalBytes)
			dst.Data = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst.Data, high), low)
		}
	}
	return nil
}

// magnitude returns |x| times 10^scale, which is whole and has at most maxDecimal digits.
func magnitude(x datum.Numeric, scale int) (high, low uint64) {
	digits := strings.Replace(x.Abs().Trunc(scale).String(), ".", "", 1)
	n, _ := new(big.Int).SetString(digits, 10)
	var b [decimalBytes]byte
	n.FillBytes(b[:])
	return binary.BigEndian.Uint64(b[:]), binary.BigEndian.Uint64(b[8:])
}
