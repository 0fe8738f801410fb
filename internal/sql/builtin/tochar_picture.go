package builtin

import (
	"strings"

	"github.com/barge/barge/pgerr"
)

// marks is a set of the keywords of a numeric template.
type marks uint16

const (
	markNine marks = 1 << iota
	markZero
	markPoint
	markComma
	markCurrency
	markFill
	markAnchoredSign
	markMinus
	markPlus
	markBrackets
	markRoman
	markShift
	markExponent
	markOrdinal
	markBlank
	markIgnored

	markSign   = markMinus | markPlus
	markDigits = markNine | markZero
)

// pictureKeywords has each keyword before those that are a prefix of it.
var pictureKeywords = [...]struct {
	name string
	marks
}{
	{"9", markNine}, {"0", markZero}, {".", markPoint}, {"D", markPoint}, {",", markComma}, {"G", markComma},
	{"L", markCurrency}, {"FM", markFill}, {"SG", markSign}, {"SP", markIgnored}, {"S", markAnchoredSign},
	{"MI", markMinus}, {"PL", markPlus}, {"PR", markBrackets}, {"RN", markRoman}, {"V", markShift},
	{"EEEE", markExponent}, {"TH", markOrdinal}, {"B", markBlank}, {"C", markIgnored},
}

// pictureItem is a keyword as it was spelled or, with no mark, literal text.
type pictureItem struct {
	mark marks
	text string
}

// picture is the template of a number. Its places are the digits and the point.
type picture struct {
	items []pictureItem
	seen  marks
	// whole and fraction count the digits on either side of the point, and shift
	// those after V.
	whole, fraction, shift int
	// firstZero is the place from which leading zeros show, or -1. Trailing
	// zeros show up to digit number lastZero even with FM.
	firstZero, lastZero int
	// signAfter is the number of whole digits before S, or -1 if S follows the point.
	signAfter int
}

func (p *picture) has(m marks) bool { return p.seen&m != 0 }

// signTrails reports whether S puts the sign after the number.
func (p *picture) signTrails() bool {
	return p.has(markAnchoredSign) && (p.signAfter < 0 || p.signAfter == p.whole+p.shift)
}

func parsePicture(s string) (*picture, error) {
	p := &picture{firstZero: -1}
	for s != "" {
		var item pictureItem
		for _, k := range pictureKeywords {
			if item.text, s = cutAny(s, k.name, strings.ToLower(k.name)); item.text != "" {
				item.mark = k.marks
				break
			}
		}
		if item.mark == 0 {
			item.text, s = cutLiteral(s)
		} else if why := p.conflict(item.mark); why != "" {
			return nil, pgerr.New(pgerr.SyntaxError, "%s", why)
		}
		p.add(item)
	}
	if p.has(markRoman) && (p.has(markPoint|markAnchoredSign|markSign|markBrackets|markShift|markBlank) || p.firstZero >= 0) {
		return nil, pgerr.New(pgerr.SyntaxError, `"RN" is incompatible with other formats`).
			WithDetail(`"RN" may only be used together with "FM".`)
	}
	return p, nil
}

// pictureConflicts lists the keywords that may not follow others.
var pictureConflicts = [...]struct {
	next, earlier marks
	why           string
}{
	{^marks(0), markExponent, `"EEEE" must be the last pattern used`},
	{markNine, markBrackets, `"9" must be ahead of "PR"`},
	{markZero, markBrackets, `"0" must be ahead of "PR"`},
	{markPoint, markPoint, "multiple decimal points"},
	{markPoint, markShift, `cannot use "V" and decimal point together`},
	{markShift, markPoint, `cannot use "V" and decimal point together`},
	{markAnchoredSign, markAnchoredSign, `cannot use "S" twice`},
	{markAnchoredSign, markSign | markBrackets, `cannot use "S" and "PL"/"MI"/"SG"/"PR" together`},
	{markMinus, markAnchoredSign, `cannot use "S" and "MI" together`},
	{markPlus, markAnchoredSign, `cannot use "S" and "PL" together`},
	{markSign, markAnchoredSign, `cannot use "S" and "SG" together`},
	{markBrackets, markAnchoredSign | markSign, `cannot use "PR" and "S"/"PL"/"MI"/"SG" together`},
	{markRoman, markRoman, `cannot use "RN" twice`},
	{markExponent, markBlank | markFill | markAnchoredSign | markSign | markBrackets | markRoman | markShift, `"EEEE" is incompatible with other formats`},
}

func (p *picture) conflict(next marks) string {
	for _, c := range pictureConflicts {
		if next&c.next == next && p.has(c.earlier) {
			return c.why
		}
	}
	return ""
}

func (p *picture) add(item pictureItem) {
	switch m := item.mark; {
	case m == markAnchoredSign && p.has(markPoint):
		p.signAfter = -1
	case m == markAnchoredSign:
		p.signAfter = p.whole
	case m&markDigits == 0:
	case m == markNine && p.has(markShift):
		p.shift++
	case p.has(markPoint):
		p.fraction++
	default:
		if m == markZero && p.firstZero < 0 {
			p.firstZero = p.whole
		}
		p.whole++
	}
	if item.mark == markZero {
		p.lastZero = p.whole + p.fraction
	}
	p.items, p.seen = append(p.items, item), p.seen|item.mark
}

// romanNumerals run from the greatest value down.
var romanNumerals = [...]struct {
	text  string
	value int64
}{
	{"M", 1000}, {"CM", 900}, {"D", 500}, {"CD", 400}, {"C", 100}, {"XC", 90},
	{"L", 50}, {"XL", 40}, {"X", 10}, {"IX", 9}, {"V", 5}, {"IV", 4}, {"I", 1},
}

// romanWidth is the length of the longest numeral.
const romanWidth = 15

func appendRoman(dst []byte, n int64) []byte {
	if n < 1 || n > 3999 {
		return append(dst, strings.Repeat("#", romanWidth)...)
	}
	for _, numeral := range romanNumerals {
		for ; n >= numeral.value; n -= numeral.value {
			dst = append(dst, numeral.text...)
		}
	}
	return dst
}
