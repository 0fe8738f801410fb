package builtin

import (
	"bytes"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func textsToNumbers(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	var template memo[*picture]
	return numerics(func(r *row) (numeric, error) {
		p, err := template.get(r.bytes(1), parsePicture)
		switch {
		case err != nil:
			return numeric{}, err
		case len(r.bytes(1)) == 0:
			r.setNull()
			return numeric{}, nil
		case p.has(markExponent):
			return numeric{}, pgerr.New(pgerr.FeatureNotSupported, `"EEEE" not supported for input`)
		case p.has(markRoman):
			return readRoman(r.bytes(0))
		}
		n := numberReader{picture: p, rest: r.bytes(0), number: append(r.scratch[:0], ' ')}
		n.read()
		r.scratch = n.number
		return n.result(r)
	})(c, args, out)
}

func errNotANumber(text []byte) error {
	return pgerr.New(pgerr.InvalidTextRepresentation, `"%s" is not a number`, text)
}

// readRoman accepts only the usual spelling of a number.
func readRoman(text []byte) (numeric, error) {
	upper := strings.ToUpper(string(bytes.TrimLeft(text, chars.Spaces)))
	word := upper[:min(romanWidth, len(upper)-len(strings.TrimLeft(upper, "MDCLXVI")))]
	rest, n := word, int64(0)
	for _, numeral := range romanNumerals {
		for ; strings.HasPrefix(rest, numeral.text); n += numeral.value {
			rest = rest[len(numeral.text):]
		}
	}
	if string(appendRoman(nil, n)) != word {
		return numeric{}, pgerr.New(pgerr.InvalidTextRepresentation, "invalid Roman numeral")
	}
	return datum.NumericFromInt(n), nil
}

// numberReader collects the sign, digits and point of a text. Each place of the
// picture passes one character, whatever that is.
type numberReader struct {
	*picture
	rest []byte
	// number begins with the sign, which is a space until it has been read.
	number   []byte
	pointed  bool
	decimals int
}

// accept passes the next character if it is among some, and returns it or zero.
func (n *numberReader) accept(among string) (c byte) {
	if len(n.rest) > 0 && strings.IndexByte(among, n.rest[0]) >= 0 {
		c, n.rest = n.rest[0], n.rest[1:]
	}
	return c
}

// acceptSign reports whether the next character was one of some signs.
func (n *numberReader) acceptSign(signs string) bool {
	c := n.accept(signs)
	if c != 0 {
		n.number[0] = "-+"[flag(c == '+')]
	}
	return c != 0
}

// skipText passes up to count characters that cannot be part of a number.
func (n *numberReader) skipText(count int) {
	for ; count > 0 && len(n.rest) > 0 && strings.IndexByte("0123456789.,+-", n.rest[0]) < 0; count-- {
		n.rest = n.rest[chars.Skip(n.rest, 1):]
	}
}

func (n *numberReader) read() {
	for _, item := range n.items {
		switch m := item.mark; {
		case m == 0:
			n.rest = n.rest[chars.Skip(n.rest, chars.Count([]byte(item.text))):]
		case m&(markDigits|markPoint) != 0:
			n.readPlace(m)
		case m == markComma && !n.has(markFill):
			n.accept(",")
		case m == markCurrency:
			n.skipText(1)
		case m == markOrdinal && !n.has(markPoint) && n.number[0] != '-':
			n.skipText(2)
		case m&markSign != 0:
			if !n.acceptSign("-+"[flag(m == markPlus) : 2-flag(m == markMinus)]) {
				n.skipText(1)
			}
		}
	}
}

func (n *numberReader) readPlace(m marks) {
	n.accept(" ")
	hasDigits := func() bool { return len(n.number) > 1+int(flag(n.pointed)) }
	if m != markPoint && n.number[0] == ' ' && !hasDigits() {
		n.acceptSign("+-<"[:2+flag(n.has(markBrackets))])
	}
	if len(n.rest) == 0 {
		return
	}
	c := n.rest[0]
	n.rest = n.rest[1:]
	switch {
	case chars.IsDigit(c) && n.pointed && n.decimals == n.fraction:
		return
	case chars.IsDigit(c):
		n.decimals += int(flag(n.pointed))
	case c == '.' && n.has(markPoint) && !n.pointed:
		n.pointed = true
	default:
		if (c == '-' || c == '+') && n.has(markSign) && n.number[0] == ' ' && hasDigits() {
			n.number[0] = c
		}
		return
	}
	if n.number = append(n.number, c); n.has(markAnchoredSign) && n.number[0] == ' ' && hasDigits() {
		n.acceptSign("+-")
	}
}

func (n *numberReader) result(r *row) (numeric, error) {
	x, err := datum.ParseNumeric(bytes.TrimSuffix(n.number, []byte(".")))
	if err != nil {
		return x, err
	}
	x.Store(r.out, r.i)
	if err := datum.ApplyMod(sqltype.NumericOf(min(n.whole+n.shift+n.decimals, 1<<14), min(n.decimals, 1000)), false, r.out, r.i); err != nil {
		return x, err
	}
	var c calculation
	if n.has(markShift) {
		x = c.mul(x, c.keep(datum.NumericFromInt(10).Pow(datum.NumericFromInt(-int64(n.shift)))))
	}
	return x, c.err
}
