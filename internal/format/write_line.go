package format

import (
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// linePrinter prints the rows of the text and CSV formats.
type linePrinter struct {
	*Layout
	// special marks the bytes that call for quotes or an escape.
	special [256]bool
	// The words have their character in each byte.
	delimiters, openers, escapes uint64
	fields                       []fieldPrinter
	// raw holds a value that is being escaped.
	raw []byte
}

// fieldPrinter is what is settled once for a column.
type fieldPrinter struct {
	print datum.Printer
	// safe says that no value needs quotes or an escape, and verbatim that a value is its text.
	safe, verbatim, forceQuote bool
}

// tameBytes are all that numbers, booleans, UUIDs and ISO dates and times are printed with.
const tameBytes = "0123456789+-.: abcdefintyBCIN"

func newLinePrinter(l *Layout) *linePrinter {
	p := &linePrinter{Layout: l, delimiters: everyByte * uint64(l.Delimiter), openers: everyByte * uint64(l.opener())}
	special, escape := controls, l.opener()
	if l.Kind == CSV {
		special, escape = "\r\n", l.Escape
	}
	p.escapes = everyByte * uint64(escape)
	special += string([]byte{l.Delimiter, l.opener()})
	for _, c := range []byte(special) {
		p.special[c] = true
	}
	tameIsSafe := !strings.ContainsAny(special, tameBytes) && (l.Null == "" || strings.Trim(l.Null, tameBytes) != "")
	for _, c := range l.Columns {
		f := fieldPrinter{print: c.Print, forceQuote: c.ForceQuote}
		switch c.Type.Base {
		case sqltype.Int2.Base, sqltype.Int4.Base, sqltype.Int8.Base, sqltype.Numeric.Base, sqltype.Float4.Base,
			sqltype.Float8.Base, sqltype.Bool.Base, sqltype.UUID.Base, sqltype.Time.Base:
			f.safe = tameIsSafe && !c.ForceQuote
		case sqltype.Date.Base, sqltype.Timestamp.Base, sqltype.Timestamptz.Base:
			f.safe = tameIsSafe && !c.ForceQuote && l.Style.Dates == datum.ISODates
		case sqltype.Text.Base, sqltype.Varchar.Base, sqltype.Bpchar.Base:
			f.verbatim = true
		}
		p.fields = append(p.fields, f)
	}
	return p
}

func (p *linePrinter) appendHeader(dst []byte) []byte {
	for _, c := range p.Columns {
		dst = append(p.appendValue(dst, []byte(c.Name), false), p.Delimiter)
	}
	return p.endLine(dst)
}

func (p *linePrinter) appendRow(dst []byte, b *vector.Batch, row int) []byte {
	for i, v := range b.Columns {
		if len(dst) > maxPrinted {
			break
		}
		switch f := &p.fields[i]; {
		case v.IsNull(row):
			if p.Null != "" {
				dst = append(dst, p.Null...)
			}
		case f.safe:
			dst = f.print(p.Style, dst, v, row)
		case f.verbatim:
			// Unlike v.Bytes, this keeps the capacity that lets the last word be read whole.
			span := v.Words[row]
			dst = p.appendValue(dst, v.Data[uint64(span)>>32 : len(v.Data) : len(v.Data)][:vector.SpanLen(span)], f.forceQuote)
		default:
			p.raw = f.print(p.Style, p.raw[:0], v, row)
			dst = p.appendValue(dst, p.raw, f.forceQuote)
		}
		dst = append(dst, p.Delimiter)
	}
	return p.endLine(dst)
}

// endLine puts a line end in the place of the delimiter that follows the last field.
func (p *linePrinter) endLine(dst []byte) []byte {
	return append(dst[:len(dst)-min(len(p.fields), 1)], '\n')
}

// appendValue quotes or escapes a value if it needs that. It may read the value's spare capacity.
func (p *linePrinter) appendValue(dst, value []byte, quote bool) []byte {
	// Older readers take a line of `\.` for the end, even in CSV.
	if p.Kind == CSV && (quote || string(value) == p.Null || len(p.fields) == 1 && string(value) == `\.`) {
		return p.appendQuoted(dst, value)
	}
	for start, rest := len(dst), value; ; rest = rest[1:] {
		if dst, rest = copyPlain(dst, rest, p.delimiters, p.openers); len(rest) == 0 {
			return dst
		}
		switch c := rest[0]; {
		case !p.special[c]:
			dst = append(dst, c)
		case p.Kind == CSV:
			return p.appendQuoted(dst[:start], value)
		default:
			if k := strings.IndexByte(controls, c); k >= 0 {
				c = controlLetters[k]
			}
			dst = append(dst, '\\', c)
		}
	}
}

func (p *linePrinter) appendQuoted(dst, value []byte) []byte {
	for dst = append(dst, p.Quote); ; value = value[1:] {
		if dst, value = copyPlain(dst, value, p.openers, p.escapes); len(value) == 0 {
			return append(dst, p.Quote)
		}
		if value[0] == p.Quote || value[0] == p.Escape {
			dst = append(dst, p.Escape)
		}
		dst = append(dst, value[0])
	}
}

// copyPlain copies text, a word at a time, up to the first byte that is either of two or
// may be a control character with a meaning.
func copyPlain(dst, text []byte, these, those uint64) (out, rest []byte) {
	const pastControls, highBits = everyByte * ('\r' + 1), everyByte * 0x80
	if cap(text)-len(text) < 8 {
		n := 0
		for n < len(text) && text[n] > '\r' && text[n] != byte(these) && text[n] != byte(those) {
			n++
		}
		return append(dst, text[:n]...), text[n:]
	}
	start := len(dst)
	for n := 0; ; n += 8 {
		word := binary.LittleEndian.Uint64(text[n : n+8])
		dst = binary.LittleEndian.AppendUint64(dst, word)
		// A borrow can mark a byte wrongly only after one that is marked rightly.
		marks := ((word - pastControls) | ((word ^ these) - everyByte) | ((word ^ those) - everyByte)) &^ word & highBits
		if marks != 0 || n+8 >= len(text) {
			n = min(n+bits.TrailingZeros64(marks)/8, len(text))
			return dst[:start+n], text[n:]
		}
	}
}
