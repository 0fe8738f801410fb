package datum

import (
	"encoding/binary"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// The parsers try the ISO 8601 forms that machines write, and leave everything
// else, errors included, to readMoment.

const isoDateLength = len("2000-01-01")

func parseDate(s *Style, text []byte, v *vector.Vector, i int) (err error) {
	date, ok := isoDate(text)
	if !ok || len(text) != isoDateLength {
		date, err = readMoment(s, sqltype.Date, text)
	}
	v.Words[i] = date
	return err
}

func parseTimestamp(s *Style, text []byte, v *vector.Vector, i int) (err error) {
	ts, rest, ok := isoTimestamp(text)
	if ok && len(rest) != 0 {
		_, ok = isoOffset(rest)
	}
	if !ok {
		ts, err = readMoment(s, sqltype.Timestamp, text)
	}
	v.Words[i] = ts
	return err
}

func parseTimestamptz(s *Style, text []byte, v *vector.Vector, i int) (err error) {
	ts, rest, ok := isoTimestamp(text)
	if ok && len(rest) == 0 {
		v.Words[i] = FromLocal(s.Zone, ts)
	} else if offset, zoned := isoOffset(rest); ok && zoned {
		v.Words[i] = ts - int64(offset)*MicrosPerSecond
	} else {
		v.Words[i], err = readMoment(s, sqltype.Timestamptz, text)
	}
	return err
}

// twoDigits returns the number at text[i:i+2], or one that is too large for any field.
func twoDigits(text []byte, i int) int {
	tens, ones := text[i]-'0', text[i+1]-'0'
	if tens > 9 || ones > 9 {
		return 10000
	}
	return int(tens*10 + ones)
}

// loadPattern checks that eight bytes match a pattern where separators has a
// mask, and are digits elsewhere. Each byte of the result is the number that a
// digit forms with the next.
func loadPattern(text []byte, pattern string, separators uint64) (pairs uint64, ok bool) {
	word := binary.LittleEndian.Uint64(text) ^ binary.LittleEndian.Uint64([]byte(pattern))
	return word*10 + word>>8, nonDigits(word)|word&separators == 0
}

func pairAt(pairs uint64, i int) int { return int(byte(pairs >> (8 * i))) }

// isoDate reads YYYY-MM-DD at the start of text.
func isoDate(text []byte) (date int64, ok bool) {
	if len(text) < isoDateLength {
		return 0, false
	}
	word, ok := loadPattern(text, "0000-00-", 0xff0000ff00000000)
	year, month, day := 100*pairAt(word, 0)+pairAt(word, 2), pairAt(word, 5), twoDigits(text, 8)
	if !ok || year < 1 || month < 1 || month > 12 || day < 1 || day > 28 && day > DaysInMonth(year, month) {
		return 0, false
	}
	return DateFromCivil(year, month, day), true
}

// isoTimestamp reads a date alone, or one with hh:mm:ss and up to six more digits.
func isoTimestamp(text []byte) (ts int64, rest []byte, ok bool) {
	const length = len("2000-01-01 00:00:00")
	date, ok := isoDate(text)
	if !ok || len(text) < length {
		return date * MicrosPerDay, nil, ok && len(text) == isoDateLength
	}
	clock, rest, ok := isoClock(text[isoDateLength+1:])
	return date*MicrosPerDay + clock, rest, ok && (text[isoDateLength] == ' ' || text[isoDateLength] == 'T')
}

// isoClock reads hh:mm:ss and up to six more digits.
func isoClock(text []byte) (micros int64, rest []byte, ok bool) {
	const length = len("00:00:00")
	if len(text) < length {
		return 0, nil, false
	}
	word, ok := loadPattern(text, "00:00:00", 0x0000ff0000ff0000)
	hour, minute, second := pairAt(word, 0), pairAt(word, 3), pairAt(word, 6)
	if !ok || hour > 23 || minute > 59 || second > 59 {
		return 0, nil, false
	}
	micros, rest = int64(hour*3600+minute*60+second)*MicrosPerSecond, text[length:]
	if len(rest) == 0 || rest[0] != '.' {
		return micros, rest, true
	}
	fraction, n := int64(0), 0
	for rest = rest[1:]; n < len(rest) && n < fractionDigits && chars.IsDigit(rest[n]); n++ {
		fraction = fraction*10 + int64(rest[n]-'0')
	}
	return micros + fraction*pow10[fractionDigits-n], rest[n:], n > 0
}

// isoOffset reads Z, +hh, +hhmm or +hh:mm, as seconds east of Greenwich.
func isoOffset(text []byte) (offset int, ok bool) {
	minutes := 0
	switch {
	case len(text) == 1:
		return 0, text[0] == 'Z'
	case len(text) == 5, len(text) == 6 && text[3] == ':':
		minutes = twoDigits(text, len(text)-2)
	case len(text) != 3:
		return 0, false
	}
	hours := twoDigits(text, 1)
	if offset = hours*3600 + minutes*60; text[0] == '-' {
		offset = -offset
	}
	return offset, hours <= maxOffsetHours && minutes <= 59 && (text[0] == '+' || text[0] == '-')
}
