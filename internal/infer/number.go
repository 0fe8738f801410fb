package infer

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/barge/barge/internal/chars"
)

// Longer runs of digits, and larger exponents, are taken for text.
const (
	maxDigits   = 1000
	maxExponent = 1000
)

// number is a value taken apart.
type number struct {
	// body has the digits and the separators among them, and exponent begins with its e.
	body, exponent []byte
	power, digits  int
	// mantissa is exact up to 19 digits.
	mantissa uint64
	// styles are those in which the value reads.
	styles style
	// mark is the last point or comma, and after counts the digits that follow it.
	mark  byte
	after int

	traits                      traits
	plus, leadingZero, doubtful bool
}

func styleOfMark(mark byte) style {
	if mark == ',' {
		return comma
	}
	return point
}

func (n *number) parse(v []byte, rules *Rules) bool {
	n.traits = evident
	if len(v) > 0 && (!chars.IsDigit(v[0]) || !chars.IsDigit(v[len(v)-1])) {
		v = n.unwrap(v, rules.Strip)
	}
	separators, i := 0, 0
	for ; i < len(v); i++ {
		if b := v[i]; chars.IsDigit(b) {
			n.mantissa = n.mantissa*10 + uint64(b-'0')
			n.digits++
		} else if size := separatorSize(v[i:]); size > 0 {
			if separators++; b == '.' || b == ',' {
				n.mark, n.after = b, n.digits
			}
			i += size - 1
		} else {
			break
		}
	}
	n.body, n.exponent = v[:i], v[i:]
	if n.digits == 0 || n.digits > maxDigits || !chars.IsDigit(v[i-1]) || i < len(v) && !n.parseExponent(separators) {
		return false
	}
	n.after = n.digits - n.after
	n.leadingZero = v[0] == '0' && i > 1 && chars.IsDigit(v[1])
	switch {
	case separators == 0:
		n.styles = either
		n.doubtful = n.doubtful || n.plus
	case separators == 1 && n.mark != 0:
		n.styles = styleOfMark(n.mark)
		if n.after == 3 && n.digits > 3 && n.digits <= 6 && v[0] != '0' && i == len(v) {
			n.styles = either
		}
	case i == len(v):
		n.parseGroups()
	}
	if n.styles != either && n.scale(n.styles) > 0 {
		n.traits |= fractional | evident
	}
	if n.mark == ',' {
		n.traits |= respelled
	}
	if n.digits > 19 || n.mantissa > math.MaxInt64+uint64(n.traits&negative/negative) {
		n.traits |= huge
	}
	return n.styles != 0
}

// unwrap takes off the sign, and what the user has asked to strip, inside or outside it.
func (n *number) unwrap(v []byte, strip []string) []byte {
	v = n.strip(v, strip)
	last := len(v) - 1
	switch first, size := utf8.DecodeRune(v); {
	case last < 1:
		return v
	case first == '+':
		v, n.plus = v[1:], true
	case first == '-':
		v, n.traits = v[1:], n.traits|negative
	case first == '−' || first == '–':
		v, n.traits = v[size:], n.traits|negative|respelled
	case first == '(' && v[last] == ')':
		v, n.traits = v[1:last], n.traits&^evident|negative|respelled
	case v[last] == '-':
		v, n.traits = v[:last], n.traits&^evident|negative|respelled
	}
	return n.strip(v, strip)
}

func (n *number) strip(v []byte, affixes []string) []byte {
	for _, affix := range affixes {
		if rest := bytes.TrimSuffix(bytes.TrimPrefix(v, []byte(affix)), []byte(affix)); len(rest) < len(v) {
			v, n.traits = trim(rest), n.traits|stripped|respelled
		}
	}
	return v
}

func separatorSize(v []byte) int {
	switch r, size := utf8.DecodeRune(v); r {
	case '.', ',', ' ', '\'', '’', '\u00A0', '\u2009', '\u202F':
		return size
	}
	return 0
}

func (n *number) parseExponent(separators int) bool {
	e := n.exponent
	if len(e) < 2 || len(e) > len("e+0000") || e[0]|' ' != 'e' {
		return false
	}
	power, err := strconv.Atoi(string(e[1:]))
	if err != nil || max(power, -power) > maxExponent {
		return false
	}
	// 12E3 is as likely to be a seat or a part.
	n.power, n.doubtful = power, separators == 0 && chars.IsDigit(e[1]) && (e[0] == 'E' || n.digits > 1 || len(e) > 3)
	if !n.doubtful {
		n.traits |= fractional
	}
	return true
}

// parseGroups finds the styles in which the separators are those of thousands, or of lakhs
// and crores, with at most a decimal mark after them.
func (n *number) parseGroups() {
	n.traits |= grouped | respelled
	for s, mark := range [...]byte{point: '.', comma: ','} {
		whole, fraction, _ := bytes.Cut(n.body, []byte{mark})
		if s == 0 || digitRun(fraction) < len(fraction) {
			continue
		}
		if ok, isCode := checkGroups(whole); ok {
			n.styles |= style(s)
			if isCode && len(fraction) == 0 {
				n.traits &^= evident
			}
		}
	}
	n.doubtful = n.plus
}

// checkGroups also reports whether the digits could be an address, as 192.168.100.200, or
// a telephone number, as 123 456 789.
func checkGroups(v []byte) (ok, isCode bool) {
	first := digitRun(v)
	if first == 0 || first > 3 || first == len(v) || v[0] == '0' {
		return false, false
	}
	separator := v[first:][:separatorSize(v[first:])]
	groups, twos, last, isAddress := 1, 0, 0, separator[0] == '.'
	for v = v[first:]; len(v) > 0; v = v[last:] {
		if v, ok = bytes.CutPrefix(v, separator); !ok {
			return false, false
		}
		if last = digitRun(v); last == 2 {
			twos++
		} else if last != 3 {
			return false, false
		}
		groups, isAddress = groups+1, isAddress && string(v[:last]) <= "255"
	}
	isIndian := separator[0] == ',' && first <= 2 && twos == groups-2
	isCode = isAddress && groups == 4 || first == 3 && groups >= 3 && (separator[0] == '.' || separator[0] == ' ')
	return last == 3 && (twos == 0 || isIndian), isCode
}

func digitRun(v []byte) int {
	i := 0
	for i < len(v) && chars.IsDigit(v[i]) {
		i++
	}
	return i
}

// scale returns how many digits are decimals in a style.
func (n *number) scale(s style) int {
	if n.mark != 0 && styleOfMark(n.mark) == s {
		return n.after
	}
	return 0
}

func (n *number) approximate(s style) float64 {
	f := float64(n.mantissa)
	if power := n.power - n.scale(s); power != 0 {
		f *= math.Pow10(power)
	}
	if n.traits&negative != 0 {
		return -f
	}
	return f
}

// neededScale returns the decimals that the value cannot do without, which for round tens
// is negative.
func (n *number) neededScale(s style) int {
	scale := n.scale(s) - n.power
	for i := len(n.body) - 1; i >= 0; i-- {
		if b := n.body[i]; b == '0' {
			scale--
		} else if chars.IsDigit(b) {
			return scale
		}
	}
	return math.MinInt
}

// append writes the value as PostgreSQL reads it.
func (n *number) append(dst []byte, s style) []byte {
	return append(n.appendDigits(dst, n.digits, n.digits-n.scale(s)), n.exponent...)
}

// appendWhole writes a value that needs no decimals as an integer.
func (n *number) appendWhole(dst []byte, s style) []byte {
	count := n.digits - n.scale(s) + n.power
	if count <= 0 {
		return append(dst, '0')
	}
	dst = n.appendDigits(dst, count, count)
	for range count - n.digits {
		dst = append(dst, '0')
	}
	return dst
}

func (n *number) appendDigits(dst []byte, count, beforePoint int) []byte {
	if n.traits&negative != 0 {
		dst = append(dst, '-')
	}
	written := 0
	for _, b := range n.body {
		if chars.IsDigit(b) && written < count {
			if written == beforePoint {
				dst = append(dst, '.')
			}
			dst, written = append(dst, b), written+1
		}
	}
	return dst
}

// unitCause tells how to read a value that is a number but for a currency or percent sign.
func unitCause(v []byte) string {
	i := bytes.IndexFunc(v, func(r rune) bool { return r == '%' || unicode.Is(unicode.Sc, r) })
	if i < 0 {
		return ""
	}
	sign, _ := utf8.DecodeRune(v[i:])
	if !new(number).parse(v, &Rules{Strip: []string{string(sign)}}) {
		return ""
	}
	return fmt.Sprintf("a number only with --strip '%c'", sign)
}
