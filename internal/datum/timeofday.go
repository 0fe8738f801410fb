package datum

import (
	"cmp"
	"encoding/binary"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

var (
	timeCodec = codec{
		parse: parseTime, receive: receiveTime, print: printTime, send: sendWord,
		fit: func(t sqltype.Type, _ bool, v *vector.Vector, i int) error {
			v.Words[i] = roundMicros(v.Words[i], int(t.Mod))
			return nil
		},
	}
	timetzCodec = codec{
		parse: parseTimetz, receive: receiveTimetz, print: printTimetz, send: printBytes,
		compare: func(a *vector.Vector, i int, b *vector.Vector, j int) int {
			return cmp.Compare(TimetzAt(a, i).Rank(), TimetzAt(b, j).Rank())
		},
		key: func(dst []byte, v *vector.Vector, i int) []byte { return appendIntKey(dst, TimetzAt(v, i).Rank()) },
		fit: func(t sqltype.Type, _ bool, v *vector.Vector, i int) error {
			x := TimetzAt(v, i)
			Timetz{roundMicros(x.Micros, int(t.Mod)), x.Offset}.Store(v, i)
			return nil
		},
	}
)

// Timetz is a time of day on a clock that is Offset seconds east of Greenwich.
type Timetz struct {
	Micros int64
	Offset int
}

// A time with a zone is held as it travels, in big-endian numbers:
//
//	0          8                12
//	[ Micros ] [ seconds west ]
const timetzSize = 12

// ErrOffsetRange is the error of a time whose zone is too far from Greenwich.
var ErrOffsetRange error = pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, "time zone displacement out of range")

// OffsetInRange reports whether a Timetz can have an offset.
func OffsetInRange(seconds int) bool { return abs(int64(seconds)) < maxZoneOffset }

// TimetzAt returns row i of v.
func TimetzAt(v *vector.Vector, i int) Timetz { return decodeTimetz(v.Bytes(i)) }

func decodeTimetz(b []byte) Timetz {
	return Timetz{int64(binary.BigEndian.Uint64(b)), -int(int32(binary.BigEndian.Uint32(b[8:])))}
}

// Store puts x in row i of v.
func (x Timetz) Store(v *vector.Vector, i int) {
	var b [timetzSize]byte
	binary.BigEndian.PutUint64(b[:], uint64(x.Micros))
	binary.BigEndian.PutUint32(b[8:], uint32(-x.Offset))
	v.SetBytes(i, b[:])
}

// UTC returns the time in Greenwich, which may lie on another day.
func (x Timetz) UTC() int64 { return x.Micros - int64(x.Offset)*MicrosPerSecond }

// Rank orders times by their instant, and then their zones from east to west.
func (x Timetz) Rank() int64 { return x.UTC()*2*maxZoneOffset - int64(x.Offset) }

func parseTime(s *Style, text []byte, v *vector.Vector, i int) error {
	micros, rest, ok := isoClock(text)
	if ok && len(rest) == 0 {
		v.Words[i] = micros
		return nil
	}
	x, err := readTime(s, sqltype.Time, text)
	v.Words[i] = x.Micros
	return err
}

func parseTimetz(s *Style, text []byte, v *vector.Vector, i int) error {
	x, err := readTime(s, sqltype.Timetz, text)
	x.Store(v, i)
	return err
}

func checkTime(micros int64) error {
	if uint64(micros) > MicrosPerDay {
		return pgerr.New(pgerr.DatetimeFieldOverflow, "time out of range")
	}
	return nil
}

func receiveTime(s *Style, b []byte, v *vector.Vector, i int) error {
	if err := receiveWord(s, b, v, i); err != nil {
		return err
	}
	return checkTime(v.Words[i])
}

func receiveTimetz(_ *Style, b []byte, v *vector.Vector, i int) error {
	if err := checkLength(b, timetzSize); err != nil {
		return err
	}
	x := decodeTimetz(b)
	if abs(int64(x.Offset))/3600 > maxOffsetHours {
		return ErrOffsetRange
	}
	x.Store(v, i)
	return checkTime(x.Micros)
}

func appendClock(dst []byte, micros int64) []byte {
	return appendMinutes(appendPadded(dst, int(micros/MicrosPerHour), 2), micros%MicrosPerHour)
}

func printTime(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	return appendClock(dst, v.Words[i])
}

func printTimetz(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	x := TimetzAt(v, i)
	return appendOffset(appendClock(dst, x.Micros), x.Offset)
}

// readTime reads a time of day. A date may come first, and matters only to the
// offset of a zone.
func readTime(s *Style, t sqltype.Type, text []byte) (Timetz, error) {
	var buf [maxTokens]token
	tokens, f := tokenize(buf[:0], view(text), maxDateText)
	m := moment{style: s, flaw: f, clockOnly: true}
	if n := len(tokens); n >= 2 && tokens[0].kind == joinedToken && (tokens[1].kind == clockToken || tokens[n-1].kind == joinedToken) {
		m.readDate(tokens[0].text)
		tokens = tokens[1:]
	}
	for i := 0; i < len(tokens) && m.flaw == flawless; i++ {
		m.readTimeToken(tokens[i])
	}
	dated := m.has(dateParts)
	m.require(dated || m.zone == nil || m.zoneName != "" || isFixed(m.zone))
	if !dated && m.flaw == flawless {
		today, _ := SplitTimestamp(ToLocal(s.Zone, s.Now()))
		m.setDate(today)
		m.bc = false
	}
	m.resolve()
	m.require(m.has(clockPart))
	micros := m.hour*MicrosPerHour + m.micros
	if micros > MicrosPerDay {
		m.fail(fieldOverflow)
	}
	if err := m.error(t, text); err != nil {
		return Timetz{}, err
	}
	// The rules of zones are the same in all far-off years.
	date := max(firstDate, min(DateFromCivil(m.year, m.month, m.day), endTimestampDate-7))
	local := date*MicrosPerDay + micros
	return Timetz{micros, int((local - m.instant(local)) / MicrosPerSecond)}, nil
}

// readTimeToken differs from read in that digits are never part of a date.
func (m *moment) readTimeToken(t token) {
	switch word := keywords[t.text]; {
	case word.kind == monthWord, word.kind == weekdayWord, word.kind == dayWord, word.kind == epochWord, word.kind == infinityWord:
		m.fail(badSyntax)
	case m.label != noLabel:
		m.read(t)
	case t.kind == joinedToken && !chars.IsDigit(t.text[0]):
		m.readZoneName(t.text)
	case t.kind == joinedToken, t.kind == numberToken:
		m.label = clockLabel
		m.read(t)
	default:
		m.read(t)
	}
}
