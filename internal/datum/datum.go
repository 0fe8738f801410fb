// Package datum gives meaning to the words in a vector: the text and binary
// forms of every SQL type, their order and modifiers, decimal arithmetic, the
// calendar and time zones. Results, SQLSTATEs and messages are PostgreSQL's.
//
// A function for a type is chosen once for a column and then called for each
// value. Such functions keep no state, so they are safe for concurrent use, and
// the values that they read are never NULL or packed. Common values are parsed
// and printed without allocating.
//
// The only lock, that of the shapes of records, is a leaf.
package datum

import (
	"bytes"
	"time"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// DateOrder says how to read an ambiguous date such as 01/02/03.
type DateOrder uint8

// The orders of month, day and year.
const (
	MDY DateOrder = iota
	DMY
	YMD
)

// DateFormat is the output half of DateStyle.
type DateFormat uint8

// The formats of dates and timestamps.
const (
	ISODates DateFormat = iota
	SQLDates
	PostgresDates
	GermanDates
)

// IntervalFormat is IntervalStyle.
type IntervalFormat uint8

// The formats of intervals.
const (
	PostgresIntervals IntervalFormat = iota
	VerboseIntervals
	StandardIntervals
	ISOIntervals
)

// Style holds the settings that affect text forms.
type Style struct {
	Zone *time.Location
	// FloatDigits is extra_float_digits: above zero, floats print exactly.
	FloatDigits int
	ByteaEscape bool
	DateOrder   DateOrder
	Dates       DateFormat
	Intervals   IntervalFormat
	// Now returns the timestamp that 'now' and 'today' refer to. It may be
	// called from several goroutines.
	Now func() int64
	// Statement, if set, has a context whose end stops the work on a huge value, by [work.Abort].
	Statement *work.Current
}

// pace is called with a rising count of the elements of one value.
func (s *Style) pace(elements int) {
	const stride = 1 << 12
	if elements%stride == stride-1 && s != nil {
		work.Abort(work.Err(s.Statement.Context()))
	}
}

// apart appends what convert makes of an input, on another goroutine if that is huge.
func (s *Style) apart(dst, input []byte, convert func(dst, input []byte) ([]byte, error)) ([]byte, error) {
	const huge = 1 << 20
	if len(input) <= huge || s == nil {
		return convert(dst, input)
	}
	own, ctx := bytes.Clone(input), s.Statement.Context()
	out, err := work.Detach(ctx, func() ([]byte, error) { return convert(nil, own) })
	work.Abort(work.Err(ctx))
	return append(dst, out...), err
}

// DefaultStyle returns PostgreSQL's defaults, in UTC.
func DefaultStyle() *Style {
	return &Style{Zone: time.UTC, FloatDigits: 1, Now: func() int64 { return TimestampFromTime(time.Now()) }}
}

// Parser reads one value into row i of v, applying the type's modifier as an
// assignment does. It keeps no reference to its input, but may read the input's
// spare capacity.
type Parser func(s *Style, text []byte, v *vector.Vector, i int) error

// Printer appends row i of v to dst.
type Printer func(s *Style, dst []byte, v *vector.Vector, i int) []byte

// codec is the meaning of one type.
type codec struct {
	parse, receive Parser
	print, send    Printer
	// compare and key are nil if the order is that of the type's kind.
	compare func(a *vector.Vector, i int, b *vector.Vector, j int) int
	key     func(dst []byte, v *vector.Vector, i int) []byte
	// fit applies a modifier, for the types that ApplyMod does not know.
	fit func(t sqltype.Type, explicit bool, v *vector.Vector, i int) error
}

func forms(parse, receive Parser, printer, send Printer) codec {
	return codec{parse: parse, receive: receive, print: printer, send: send}
}

func codecOf(t sqltype.Type) codec {
	if c, ok := codecs[t.Base]; ok {
		return c
	}
	return Forms{}.derivedCodec(t)
}

var (
	textCodec = forms(parseText, receiveText, printBytes, printBytes)
	oidCodec  = forms(parseOid, receiveOid, printInt, sendInt4)
	codecs    = map[*sqltype.Base]codec{
		sqltype.Bool.Base:          forms(parseBool, receiveBool, printBool, sendBool),
		sqltype.Int2.Base:          forms(intParser(sqltype.Int2), receiveInt2, printInt, sendInt2),
		sqltype.Int4.Base:          forms(intParser(sqltype.Int4), receiveInt4, printInt, sendInt4),
		sqltype.Int8.Base:          forms(intParser(sqltype.Int8), receiveWord, printInt, sendWord),
		systype.Oid.Base:           oidCodec,
		systype.Regclass.Base:      oidCodec,
		systype.Regtype.Base:       oidCodec,
		systype.Regnamespace.Base:  oidCodec,
		systype.Regproc.Base:       oidCodec,
		systype.Regprocedure.Base:  oidCodec,
		systype.Regrole.Base:       oidCodec,
		systype.ACLItem.Base:       aclItemCodec,
		systype.Regoper.Base:       oidCodec,
		systype.Regoperator.Base:   oidCodec,
		systype.Regconfig.Base:     oidCodec,
		systype.Regdictionary.Base: oidCodec,
		systype.Regcollation.Base:  oidCodec,
		systype.LSN.Base:           lsnCodec,
		systype.CString.Base:       textCodec,
		systype.Refcursor.Base:     textCodec,
		sqltype.Time.Base:          timeCodec,
		sqltype.Timetz.Base:        timetzCodec,
		sqltype.UUID.Base:          uuidCodec,
		sqltype.Inet.Base:          inetCodec,
		sqltype.Cidr.Base:          cidrCodec,
		sqltype.Citext.Base:        citextCodec,
		sqltype.JSON.Base:          jsonCodec,
		sqltype.JSONB.Base:         jsonbCodec,
		systype.Char.Base:          forms(parseChar, receiveChar, printChar, sendChar),
		systype.Tid.Base:           forms(parseTid, receiveTid, printTid, sendTid),
		systype.Xid.Base:           forms(parseXid, receiveOid, printInt, sendInt4),
		sqltype.Float4.Base:        forms(parseFloat4, receiveFloat4, printFloat4, sendFloat4),
		sqltype.Float8.Base:        forms(parseFloat8, receiveWord, printFloat8, sendWord),
		sqltype.Numeric.Base:       forms(parseNumeric, receiveNumeric, printNumeric, sendNumeric),
		sqltype.Text.Base:          textCodec,
		sqltype.Varchar.Base:       textCodec,
		sqltype.Bpchar.Base:        textCodec,
		systype.Unknown.Base:       textCodec,
		systype.Name.Base:          forms(parseName, receiveName, printBytes, printBytes),
		sqltype.Bytea.Base:         forms(parseBytea, parseText, printBytea, printBytes),
		sqltype.Date.Base:          forms(parseDate, receiveDate, printDate, sendInt4),
		sqltype.Timestamp.Base:     forms(parseTimestamp, receiveTimestamp, printTimestamp, sendWord),
		sqltype.Timestamptz.Base:   forms(parseTimestamptz, receiveTimestamp, printTimestamptz, sendWord),
		sqltype.Interval.Base:      forms(intervalParser(allIntervalFields), receiveInterval, printInterval, printBytes),
		systype.Void.Base:          forms(parseVoid, parseVoid, printVoid, printVoid),
		systype.Any.Base:           forms(parseAny, parseAny, printVoid, printVoid),
	}
)

// TextParser returns the parser of t's text form. Its input must be valid UTF-8.
func TextParser(t sqltype.Type) Parser {
	if t.Mod != sqltype.NoMod {
		switch t.Base {
		case sqltype.Numeric.Base:
			return fixedNumericParser(t)
		case sqltype.Interval.Base:
			return withMod(t, intervalParser(intervalFields(t.Mod>>16)))
		}
	}
	return withMod(t, codecOf(t).parse)
}

// BinaryParser returns the parser of t's binary form.
func BinaryParser(t sqltype.Type) Parser { return withMod(t, codecOf(t).receive) }

// TextPrinter returns the printer of t's text form.
func TextPrinter(t sqltype.Type) Printer { return codecOf(t).print }

// BinaryPrinter returns the printer of t's binary form.
func BinaryPrinter(t sqltype.Type) Printer { return codecOf(t).send }

func withMod(t sqltype.Type, parse Parser) Parser {
	if t.Mod == sqltype.NoMod || t.Category == sqltype.Array {
		return parse
	}
	return func(s *Style, text []byte, v *vector.Vector, i int) error {
		if err := parse(s, text, v, i); err != nil {
			return err
		}
		return ApplyMod(t, false, v, i)
	}
}

// Parse returns a vector of one row, read from its text form.
func Parse(s *Style, t sqltype.Type, text string) (*vector.Vector, error) {
	v := vector.New(t)
	v.Extend(1)
	if err := TextParser(t)(s, []byte(text), v, 0); err != nil {
		return nil, err
	}
	return v, nil
}

// Text returns the text form of row i.
func Text(s *Style, v *vector.Vector, i int) string {
	return string(TextPrinter(v.Type)(s, nil, v, i))
}

// ApplyMod makes row i conform to t's modifier. An explicit cast cuts a string
// that is too long, where an assignment fails.
func ApplyMod(t sqltype.Type, explicit bool, v *vector.Vector, i int) error {
	if t.Mod == sqltype.NoMod {
		return nil
	}
	switch t.Base {
	case sqltype.Varchar.Base, sqltype.Bpchar.Base:
		return fitString(t, explicit, v, i)
	case sqltype.Numeric.Base:
		x, err := NumericAt(v, i).fit(t.PrecisionScale())
		if err != nil {
			return err
		}
		x.Store(v, i)
	case sqltype.Timestamp.Base, sqltype.Timestamptz.Base:
		if TimestampIsFinite(v.Words[i]) {
			v.Words[i] = roundMicros(v.Words[i], int(t.Mod))
		}
	case sqltype.Interval.Base:
		x, err := IntervalAt(v, i).fit(t.Mod)
		if err != nil {
			return err
		}
		x.Store(v, i)
	default:
		if t.Category == sqltype.Array {
			return fitArray(t, explicit, v, i)
		}
		if fit := codecOf(t).fit; fit != nil {
			return fit(t, explicit, v, i)
		}
	}
	return nil
}

func parseVoid(_ *Style, _ []byte, v *vector.Vector, i int) error {
	v.Words[i] = 0
	return nil
}

func printVoid(_ *Style, dst []byte, _ *vector.Vector, _ int) []byte { return dst }

func parseAny(*Style, []byte, *vector.Vector, int) error {
	return pgerr.New(pgerr.FeatureNotSupported, "cannot accept a value of type any")
}

func syntaxError(t sqltype.Type, text []byte) error {
	return pgerr.New(pgerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, t.SQLName, string(text))
}
