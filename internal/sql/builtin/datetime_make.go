package builtin

import (
	"math"
	"time"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
)

// makeDate reads a negative year as one before Christ.
func makeDate(r *row) (int64, error) {
	year, month, day := int(r.int(0)), int(r.int(1)), int(r.int(2))
	valid := year != 0 && year != math.MinInt32
	if valid && year < 0 {
		year++
	}
	if !valid || month < 1 || month > monthsPerYear || day < 1 || day > datum.DaysInMonth(year, month) {
		if r.has(3) {
			year = int(r.int(0))
		}
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "date field value out of range: %d-%02d-%02d", year, month, day)
	}
	date := datum.DateFromCivil(year, month, day)
	if !datum.DateInRange(date) {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "date out of range: %d-%02d-%02d", year, month, day)
	}
	return date, nil
}

func makeTimestamp(r *row) (int64, error) {
	date, err := makeDate(r)
	if err != nil {
		return 0, err
	}
	clock, err := makeTime(r, 3)
	if err != nil {
		return 0, err
	}
	if _, err := joinLocal(time.UTC, date, clock); err != nil {
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "timestamp out of range: %d-%02d-%02d %d:%02d:%02.6g",
			r.int(0), r.int(1), r.int(2), r.int(3), r.int(4), r.float(5))
	}
	zone := zoneOf(r.Context, r.out.Type)
	if r.has(6) {
		if zone, err = r.lastZone.get(r.bytes(6), literalZone); err != nil {
			return 0, err
		}
	}
	return joinLocal(zone, date, clock)
}

// literalZone reads a zone as the end of a timestamp literal does, where +2 is
// east of Greenwich.
func literalZone(name string) (*time.Location, error) {
	switch {
	case name != "" && chars.IsDigit(name[0]):
		return nil, invalidParameter(`invalid input syntax for type numeric time zone: "%s"`, name).
			WithHint(`Numeric time zones must have "-" or "+" as first character.`)
	case name != "" && (name[0] == '+' || name[0] == '-'):
		v, err := datum.Parse(datum.DefaultStyle(), tTimestamptz, "2000-01-01 00:00:00"+name)
		if err == nil {
			return datum.FixedZone(int(-v.Words[0] / datum.MicrosPerSecond)), nil
		}
		if pgerr.CodeOf(err) == pgerr.InvalidTimeZoneDisplacementValue {
			return nil, invalidParameter(`numeric time zone "%s" out of range`, name)
		}
	}
	return datum.LookupZone(name)
}

func fromUnixSeconds(r *row) (int64, error) {
	seconds := r.float(0)
	micros := math.RoundToEven((seconds + datum.UnixEpochDays*secondsPerDay) * 1e6)
	switch {
	case math.IsNaN(seconds):
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, "timestamp cannot be NaN")
	case isInf(seconds):
		return infiniteTimestamp(int(floatSign(seconds))), nil
	case !fitsFloat(micros, 64) || !datum.TimestampInRange(int64(micros)):
		return 0, pgerr.New(pgerr.DatetimeFieldOverflow, `timestamp out of range: "%.6g"`, seconds)
	}
	return int64(micros), nil
}
