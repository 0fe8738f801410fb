package datum

import (
	"math"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// Dates, timestamps and intervals share their tokens.

type tokenKind uint8

const (
	numberToken tokenKind = iota // 20, 1.5 or .5
	wordToken                    // jan or -infinity
	clockToken                   // 10:30:00.5
	signedToken                  // -08:00 or +1-2
	joinedToken                  // 2000-01-02, 2/jan/2000 or europe/paris
)

type token struct {
	kind tokenKind
	text string
}

const (
	maxTokens      = 25
	maxOffsetHours = 15
	// The longest texts that PostgreSQL reads. A time has the limit of a date.
	maxDateText      = 129
	maxTimestampText = 153
)

// flaw is why a date, time or interval is refused.
type flaw uint8

const (
	flawless flaw = iota
	badSyntax
	fieldOverflow
	monthDayOverflow
	offsetOverflow
	badZone
)

func (f flaw) error(t sqltype.Type, text []byte) error {
	name, input := t.SQLName, string(text)
	switch {
	case f == offsetOverflow:
		return pgerr.New(pgerr.InvalidTimeZoneDisplacementValue, `time zone displacement out of range: "%s"`, input)
	case f == fieldOverflow && t.Is(sqltype.Interval):
		return pgerr.New(pgerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, input)
	case f == fieldOverflow || f == monthDayOverflow:
		err := pgerr.New(pgerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, input)
		if f == monthDayOverflow {
			err.Hint = `Perhaps you need a different "DateStyle" setting.`
		}
		return err
	case t.Is(sqltype.Timestamp), t.Is(sqltype.Time):
		name = t.Name
	}
	return pgerr.New(pgerr.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, name, input)
}

// tokenize appends the lower-case tokens of s, which may take limit bytes if
// each has a separator.
func tokenize(tokens []token, s string, limit int) ([]token, flaw) {
	if strings.ContainsFunc(s, func(r rune) bool { return r > '~' }) {
		return nil, badSyntax
	}
	for s = strings.ToLower(s); s != ""; {
		var t token
		switch c := s[0]; {
		case chars.IsDigit(c):
			t = digitToken(s)
		case c == '.':
			t = token{numberToken, s[:skip(s, 1, chars.IsDigit)]}
		case chars.IsAlpha(c):
			t = letterToken(s)
		case c == '+' || c == '-':
			if n := skip(s, 1, chars.IsSpace); n > 1 {
				s = s[:1] + s[n:]
			}
			if t = signToken(s); len(t.text) == 1 {
				return nil, badSyntax
			}
		case c > ' ' || chars.IsSpace(c):
			s = s[1:]
			continue
		default:
			return nil, badSyntax
		}
		if limit -= len(t.text) + 1; limit < 0 || len(tokens) == maxTokens {
			return nil, badSyntax
		}
		tokens, s = append(tokens, t), s[len(t.text):]
	}
	return tokens, flawless
}

// skipAmong is like skip, but also passes over the bytes in others.
func skipAmong(s string, i int, match func(byte) bool, others string) int {
	for i < len(s) && (match(s[i]) || strings.IndexByte(others, s[i]) >= 0) {
		i++
	}
	return i
}

func digitToken(s string) token {
	n := skip(s, 0, chars.IsDigit)
	switch c := at(s, n); {
	case c == ':':
		return token{clockToken, s[:skipAmong(s, n, chars.IsDigit, ":.")]}
	case c != '-' && c != '/' && c != '.':
		return token{numberToken, s[:n]}
	case !chars.IsDigit(at(s, n+1)):
		return token{joinedToken, s[:skipAmong(s, n, chars.IsAlnum, s[n:n+1])]}
	}
	end := skip(s, n+1, chars.IsDigit)
	switch {
	case at(s, end) == s[n]:
		return token{joinedToken, s[:skipAmong(s, end, chars.IsDigit, s[n:n+1])]}
	case s[n] == '.':
		return token{numberToken, s[:end]}
	}
	return token{joinedToken, s[:end]}
}

func letterToken(s string) token {
	n := skip(s, 0, chars.IsAlpha)
	c := at(s, n)
	joined := c == '-' || c == '/' || c == '.'
	if c == '+' || chars.IsDigit(c) {
		_, known := keywords[s[:n]]
		joined = !known
	}
	if joined {
		return token{joinedToken, s[:skipAmong(s, n, chars.IsAlnum, "+-/_.:")]}
	}
	return token{wordToken, s[:n]}
}

func signToken(s string) token {
	if chars.IsDigit(at(s, 1)) {
		return token{signedToken, s[:skipAmong(s, 1, chars.IsDigit, ":.-")]}
	}
	return token{wordToken, s[:skip(s, 1, chars.IsAlpha)]}
}

// scanner reads the numbers within a token. It remembers its first flaw.
type scanner struct {
	rest string
	flaw flaw
}

func (s *scanner) fail(f flaw) {
	if s.flaw == flawless {
		s.flaw = f
	}
}

func (s *scanner) accept(c byte) bool {
	found := at(s.rest, 0) == c
	if found {
		s.rest = s.rest[1:]
	}
	return found
}

// integer reads a signed number of some bits, or returns 0 if there is none.
func (s *scanner) integer(size int) int64 {
	digits, _ := cutSign(s.rest)
	n := skip(digits, 0, chars.IsDigit)
	if n == 0 {
		return 0
	}
	n += len(s.rest) - len(digits)
	x, err := strconv.ParseInt(s.rest[:n], 10, size)
	if err != nil {
		s.fail(fieldOverflow)
	}
	s.rest = s.rest[n:]
	return x
}

// fraction reads a point and any digits, or returns 0 if there is no point.
func (s *scanner) fraction() float64 {
	if at(s.rest, 0) != '.' {
		return 0
	}
	n := skip(s.rest, 1, chars.IsDigit)
	f := 0.0
	if n > 1 {
		f, _ = strconv.ParseFloat(s.rest[:n], 64)
	}
	s.rest = s.rest[n:]
	return f
}

func (s *scanner) micros() int64 { return int64(math.RoundToEven(s.fraction() * MicrosPerSecond)) }

// finish returns the first flaw, counting anything left unread as one.
func (s *scanner) finish() flaw {
	if s.rest != "" {
		s.fail(badSyntax)
	}
	return s.flaw
}

// readClock reads h:m, h:m:s[.f] or m:s.f. With minutesFirst, two parts mean m:s.
func readClock(text string, minutesFirst bool) (hours, micros int64, f flaw) {
	s := scanner{rest: text}
	hours = s.integer(64)
	if !s.accept(':') {
		s.fail(badSyntax)
	}
	minutes, seconds := s.integer(32), int64(0)
	if s.accept(':') {
		seconds = s.integer(32)
	} else if minutesFirst || at(s.rest, 0) == '.' {
		hours, minutes, seconds = 0, hours, minutes
	}
	micros = s.micros()
	if s.finish() == flawless && (hours < 0 || uint64(minutes) > 59 || uint64(seconds) > 60) {
		s.fail(fieldOverflow)
	}
	return hours, micros + minutes*MicrosPerMinute + seconds*MicrosPerSecond, s.flaw
}

// readOffset reads +h, +hmm, +h:m or +h:m:s, as seconds east of Greenwich.
func readOffset(text string) (int, flaw) {
	digits, negative := cutSign(text)
	if digits == text {
		return 0, badSyntax
	}
	s := scanner{rest: digits}
	hours, minutes, seconds := s.integer(32), int64(0), int64(0)
	if s.accept(':') {
		if minutes = s.integer(32); s.accept(':') {
			seconds = s.integer(32)
		}
	} else if s.rest == "" && len(digits) > 2 {
		hours, minutes = hours/100, hours%100
	}
	if uint64(hours) > maxOffsetHours || uint64(minutes) > 59 || uint64(seconds) > 59 {
		return 0, offsetOverflow
	}
	offset := int(hours*3600 + minutes*60 + seconds)
	if negative {
		offset = -offset
	}
	return offset, s.finish()
}
