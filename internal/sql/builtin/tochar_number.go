package builtin

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func numbersToChar(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
	var template memo[*picture]
	var n shownNumber
	return texts(func(r *row, dst []byte) (_ []byte, err error) {
		if n.picture, err = template.get(r.bytes(1), parsePicture); err != nil {
			return nil, err
		}
		switch {
		case n.has(markExponent):
			return n.appendScientific(dst, r)
		case n.has(markRoman):
			n.places = appendRoman(n.places[:0], nearestInt(r))
		default:
			if err := n.load(r); err != nil {
				return nil, err
			}
		}
		return n.append(dst)
	})(c, args, out)
}

// shownNumber is a number laid out in the places of a picture.
type shownNumber struct {
	*picture
	// places has a byte for each place: a digit, the point, '#' or a space. It is
	// shorter than the picture if the number has no more to show.
	places   []byte
	negative bool
	// trimmed is set if FM drops the zeros at the end of a fraction.
	trimmed bool
	// first and last are the places that a sign goes next to.
	first, last int
}

func (r *row) isFloat() bool { return r.args[0].Type.Kind == sqltype.Float }

// exactNumber reads a first argument that is not a float.
func (r *row) exactNumber() numeric {
	if r.args[0].Type.Kind == sqltype.Int {
		return datum.NumericFromInt(r.int(0))
	}
	return r.numeric(0)
}

// nearestInt returns zero for a number that is too large.
func nearestInt(r *row) int64 {
	if r.isFloat() {
		x := math.RoundToEven(r.float(0))
		return int64(x) * flag(fitsFloat(x, 64))
	}
	n, err := r.exactNumber().Int64()
	return n * flag(err == nil)
}

func powerOfTen(n int) (numeric, error) { return datum.ParseNumeric([]byte("1e" + strconv.Itoa(n))) }

// digits returns the first argument, shifted and rounded. A float shows no more
// digits than are significant.
func (p *picture) digits(r *row) (text string, fraction int, _ error) {
	if r.isFloat() {
		x, significant := r.float(0)*math.Pow10(p.shift), 15
		if r.args[0].Type.Is(tFloat4) {
			x, significant = float64(float32(x)), 6
		}
		text := func(x float64, fraction int) string {
			if !isFinite(x) {
				return datum.NumericFromFloat(x, 8).String()
			}
			return strconv.FormatFloat(x, 'f', fraction, 64)
		}
		fraction = max(0, min(p.fraction, significant-len(text(math.Abs(x), 0))))
		return text(x, fraction), fraction, nil
	}
	var c calculation
	x := r.exactNumber()
	if p.shift > 0 {
		x = c.mul(x, c.keep(powerOfTen(p.shift)))
	}
	x = c.keep(x.Round(p.fraction))
	if t := r.args[0].Type; t.Kind == sqltype.Int && p.shift > 0 && c.err == nil {
		_, c.err = x.Int(t)
	}
	return x.String(), p.fraction, c.err
}

func (n *shownNumber) load(r *row) error {
	text, fraction, err := n.digits(r)
	if err != nil {
		return err
	}
	text, n.negative = strings.CutPrefix(text, "-")
	whole, _, _ := strings.Cut(text, ".")
	room := n.whole + n.shift
	if len(whole) > room {
		text, whole = strings.Repeat("#", room)+"."+strings.Repeat("#", fraction), whole[:room]
	}
	n.first = room - len(whole)
	n.places = append(appendCopies(n.places[:0], blank, int64(n.first)), text...)
	n.last = room + fraction + int(flag(n.has(markPoint))) - 1
	if n.trimmed = n.has(markFill) && n.has(markPoint) && len(text) > len(whole); n.trimmed {
		n.last = max(len(bytes.TrimRight(n.places, "0"))-1, min(n.lastZero, len(n.places)-1))
	}
	switch {
	case n.firstZero >= 0:
		for ; n.first > n.firstZero; n.first-- {
			n.places[n.first-1] = '0'
		}
	case whole == "0" && fraction > 0 && n.last > room:
		n.places[n.first] = ' '
		n.first++
	}
	return nil
}

func (n *shownNumber) append(dst []byte) ([]byte, error) {
	place, afterDigit, roman := 0, false, n.has(markRoman)
	for _, item := range n.items {
		switch m := item.mark; {
		case m == 0:
			dst = append(dst, item.text...)
		case m&(markDigits|markPoint) != 0 && !roman:
			if place >= len(n.places) && !n.trimmed {
				return n.appendLeadingSign(dst, place), nil
			}
			dst = n.appendPlace(dst, place)
			afterDigit = place >= n.first && place <= n.last && n.places[place] != '.'
			place++
		case m == markComma && afterDigit:
			dst = append(dst, ',')
		case m == markCurrency:
			dst = append(dst, ' ')
		case m&markMinus != 0 && n.negative:
			dst = append(dst, '-')
		case m&markPlus != 0 && !n.negative:
			dst = append(dst, '+')
		case m&(markSign|markComma) != 0:
			dst = n.pad(dst, 1)
		case m == markRoman:
			if dst = append(n.pad(dst, romanWidth-len(n.places)), n.places...); item.text == "rn" {
				flipCase(dst[len(dst)-len(n.places):], 'A')
			}
		case m == markOrdinal && !roman && !n.negative && !n.has(markPoint) && n.places[0] != '#':
			if number := bytes.TrimSpace(n.places); !chars.IsDigit(number[0]) {
				return nil, errNotANumber(number)
			}
			dst = appendSuffix(dst, n.places, item.text)
		}
	}
	return dst, nil
}

func (n *shownNumber) pad(dst []byte, spaces int) []byte {
	if n.has(markFill) {
		return dst
	}
	return appendCopies(dst, blank, int64(spaces))
}

func (n *shownNumber) appendPlace(dst []byte, place int) []byte {
	dst = n.appendLeadingSign(dst, place)
	if place < n.first {
		dst = n.pad(dst, 1)
	} else if place <= n.last {
		dst = append(dst, n.places[place])
	}
	switch {
	case place != n.last:
	case n.signTrails():
		return append(dst, "+-"[flag(n.negative)])
	case n.has(markBrackets) && n.negative:
		return append(dst, '>')
	case n.has(markBrackets):
		return n.pad(dst, 1)
	}
	return dst
}

// appendLeadingSign writes the sign if it belongs before a place.
func (n *shownNumber) appendLeadingSign(dst []byte, place int) []byte {
	switch {
	case place != n.first, n.has(markMinus), n.signTrails():
		return dst
	case n.has(markAnchoredSign):
		return append(dst, "+-"[flag(n.negative)])
	case n.negative:
		return append(dst, "-<"[flag(n.has(markBrackets))])
	}
	return n.pad(dst, 1)
}

// appendScientific takes nothing from the picture but its numbers of digits.
func (p *picture) appendScientific(dst []byte, r *row) ([]byte, error) {
	var text string
	switch {
	case r.isFloat() && !isFinite(r.float(0)), !r.isFloat() && (r.exactNumber().IsNaN() || r.exactNumber().IsInf()):
		text = strings.Repeat("#", p.whole) + "." + strings.Repeat("#", p.fraction+len("e+00"))
	case r.isFloat():
		text = strconv.FormatFloat(r.float(0), 'e', p.fraction, 64)
	case r.args[0].Type.Is(tInt4):
		text = strconv.FormatFloat(float64(r.int(0)), 'e', p.fraction, 64)
	default:
		x, exponent := r.exactNumber(), 0
		if x.Sign() != 0 {
			digits := strings.TrimLeft(strings.Replace(x.String(), ".", "", 1), "-0")
			exponent = len(digits) - 1 - x.Scale()
		}
		unit, err := powerOfTen(exponent)
		if err != nil {
			return nil, err
		}
		mantissa := append([]byte(x.DivScale(unit, p.fraction).String()), 'e', "+-"[flag(exponent < 0)])
		text = string(appendPadded(mantissa, abs(int64(exponent)), 2))
	}
	if text[0] != '-' {
		dst = append(dst, ' ')
	}
	return append(dst, text...), nil
}
