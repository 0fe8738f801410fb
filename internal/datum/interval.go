package datum

import (
	"cmp"
	"encoding/binary"
	"math"
	"strconv"
	"time"

	"github.com/barge/barge/vector"
)

// Interval is a length of time in three units, which do not convert exactly.
// The infinities have the greatest, or the least, value in all three.
type Interval struct {
	Months, Days int32
	Micros       int64
}

const (
	// An interval is held, in vectors and on disk, as big-endian numbers:
	//
	//	0          8        12         16
	//	[ Micros ] [ Days ] [ Months ]
	intervalSize = 16
	// daysPerMonth is what a month counts for where the two must be compared.
	daysPerMonth = 30
)

// IntervalAt returns row i of v.
func IntervalAt(v *vector.Vector, i int) Interval {
	b := v.Bytes(i)
	return Interval{
		Micros: int64(binary.BigEndian.Uint64(b)),
		Days:   int32(binary.BigEndian.Uint32(b[8:])),
		Months: int32(binary.BigEndian.Uint32(b[12:])),
	}
}

// Store puts x in row i of v.
func (x Interval) Store(v *vector.Vector, i int) {
	var b [intervalSize]byte
	binary.BigEndian.PutUint64(b[:], uint64(x.Micros))
	binary.BigEndian.PutUint32(b[8:], uint32(x.Days))
	binary.BigEndian.PutUint32(b[12:], uint32(x.Months))
	v.SetBytes(i, b[:])
}

// IntervalInf returns the infinity with the given sign.
func IntervalInf(sign int) Interval {
	if sign < 0 {
		return Interval{math.MinInt32, math.MinInt32, math.MinInt64}
	}
	return Interval{math.MaxInt32, math.MaxInt32, math.MaxInt64}
}

// Inf returns the sign of an infinity, and 0 for a finite interval.
func (x Interval) Inf() int {
	switch x {
	case IntervalInf(1):
		return 1
	case IntervalInf(-1):
		return -1
	}
	return 0
}

// span returns the length of x as days and the rest of a day.
func (x Interval) span() (days, micros int64) {
	days, micros = SplitTimestamp(x.Micros)
	return days + int64(x.Days) + int64(x.Months)*daysPerMonth, micros
}

// Duration returns the length that Cmp goes by, which must be under 292 years.
func (x Interval) Duration() time.Duration {
	days, micros := x.span()
	return time.Duration(days)*24*time.Hour + time.Duration(micros)*time.Microsecond
}

// Cmp orders by length, with months of 30 days and days of 24 hours.
func (x Interval) Cmp(y Interval) int {
	xDays, xMicros := x.span()
	yDays, yMicros := y.span()
	return cmp.Or(cmp.Compare(xDays, yDays), cmp.Compare(xMicros, yMicros))
}

// intervalFields is the upper half of an interval's modifier: the fields named
// in a type such as INTERVAL DAY TO MINUTE. The lower half is the precision.
type intervalFields uint16

const (
	monthField        intervalFields = 1 << 1
	yearField         intervalFields = 1 << 2
	dayField          intervalFields = 1 << 3
	hourField         intervalFields = 1 << 10
	minuteField       intervalFields = 1 << 11
	secondField       intervalFields = 1 << 12
	allIntervalFields intervalFields = 0x7fff
)

// last returns the smallest of the fields.
func (f intervalFields) last() unit {
	switch {
	case f&secondField != 0:
		return secondUnit
	case f&minuteField != 0:
		return minuteUnit
	case f&hourField != 0:
		return hourUnit
	case f&dayField != 0:
		return dayUnit
	case f == yearField:
		return yearUnit
	case f&monthField != 0:
		return monthUnit
	}
	return secondUnit
}

// fit drops what is smaller than a modifier's last field, and rounds to its precision.
func (x Interval) fit(mod int32) (Interval, error) {
	if x.Inf() != 0 {
		return x, nil
	}
	switch last := units[intervalFields(mod>>16).last()]; {
	case last.months != 0:
		return Interval{Months: x.Months - x.Months%int32(last.months)}, nil
	case last.days != 0:
		x.Micros = 0
	case last.micros > MicrosPerSecond:
		x.Micros -= x.Micros % last.micros
	}
	rounded := roundMicros(x.Micros, int(uint16(mod)))
	if rounded != 0 && rounded^x.Micros < 0 {
		return Interval{}, ErrIntervalRange
	}
	x.Micros = rounded
	return x, nil
}

func printInterval(s *Style, dst []byte, v *vector.Vector, i int) []byte {
	return IntervalAt(v, i).appendStyled(dst, s.Intervals)
}

func (x Interval) String() string { return string(x.appendText(nil)) }

func (x Interval) appendText(dst []byte) []byte {
	if sign := x.Inf(); sign != 0 {
		return appendInfinity(dst, sign < 0)
	}
	start, afterNegative := len(dst), false
	begin := func(n int64) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		if n < 0 {
			dst = append(dst, '-')
		} else if afterNegative {
			dst = append(dst, '+')
		}
		afterNegative = n < 0
	}
	names := [...]string{" year", " mon", " day"}
	for k, n := range [...]int64{int64(x.Months / 12), int64(x.Months % 12), int64(x.Days)} {
		if n == 0 {
			continue
		}
		begin(n)
		if dst = append(strconv.AppendUint(dst, abs(n), 10), names[k]...); n != 1 {
			dst = append(dst, 's')
		}
	}
	if x.Micros == 0 && len(dst) > start {
		return dst
	}
	begin(x.Micros)
	size := abs(x.Micros)
	return appendMinutes(appendPadded(dst, int(size/MicrosPerHour), 2), int64(size%MicrosPerHour))
}
