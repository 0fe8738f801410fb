package datum

import (
	"bytes"
	"unicode/utf8"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/pgerr"
)

// CheckJSON fails unless text is one JSON value. It allows the escapes that no text
// can hold, as the type json does: see [JSON.Checked].
func CheckJSON(text []byte) error {
	p := jsonParser{text: text}
	return p.document(0)
}

// jsonParser checks the syntax of a text, and builds its value unless out is nil.
type jsonParser struct {
	text []byte
	at   int
	out  *JSONBBuilder
	// decode refuses \u0000 and unpaired surrogates.
	decode bool
}

func isJSONSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r') }

// isJSONWord reports whether c would carry on a number or a keyword.
func isJSONWord(c byte) bool { return chars.IsAlnum(c) || c == '_' || c >= utf8.RuneSelf }

// peek moves to the next token and returns its first byte, or zero at the end.
func (p *jsonParser) peek() byte {
	for ; p.at < len(p.text); p.at++ {
		if c := p.text[p.at]; !isJSONSpace(c) {
			return c
		}
	}
	return 0
}

func (p *jsonParser) document(depth int) error {
	if err := p.value(depth); err != nil {
		return err
	}
	if p.peek(); p.at < len(p.text) {
		return p.expected("end of input")
	}
	return nil
}

func (p *jsonParser) value(depth int) error {
	switch c := p.peek(); c {
	case '"':
		if p.out != nil {
			p.out.buf = append(p.out.buf, byte(JSONString))
		}
		return p.string()
	case '[':
		return p.container(JSONArray, depth)
	case '{':
		return p.container(JSONObject, depth)
	case 'n':
		return p.keyword("null", JSONNull)
	case 'f':
		return p.keyword("false", JSONBoolean, 0)
	case 't':
		return p.keyword("true", JSONBoolean, 1)
	default:
		if c == '-' || chars.IsDigit(c) {
			return p.number()
		}
		return p.expected("JSON value")
	}
}

func (p *jsonParser) container(kind JSONKind, depth int) error {
	if depth >= MaxJSONDepth {
		return ErrJSONDepth
	}
	if p.out != nil {
		p.out.Open(kind)
	}
	p.at++
	_, closing := kind.Brackets()
	for first := true; p.peek() != closing; first = false {
		if !first {
			if p.peek() != ',' {
				return p.expected(`"," or "` + string(closing) + `"`)
			}
			p.at++
		}
		if kind == JSONObject {
			if err := p.key(first); err != nil {
				return err
			}
		}
		if err := p.value(depth + 1); err != nil {
			return err
		}
		if p.out != nil && p.out.err != nil {
			return p.out.err
		}
	}
	p.at++
	if p.out != nil {
		p.out.Close()
	}
	return nil
}

func (p *jsonParser) key(first bool) error {
	switch c := p.peek(); {
	case c != '"' && first:
		return p.expected(`string or "}"`)
	case c != '"':
		return p.expected("string")
	}
	if err := p.string(); err != nil {
		return err
	}
	if p.peek() != ':' {
		return p.expected(`":"`)
	}
	p.at++
	return nil
}

func (p *jsonParser) keyword(word string, kind JSONKind, payload ...byte) error {
	end := skip(view(p.text), p.at, isJSONWord)
	if view(p.text[p.at:end]) != word {
		return p.invalidToken(end)
	}
	if p.at = end; p.out != nil {
		p.out.scalar(kind, payload...)
	}
	return nil
}

// scanJSONNumber returns the end of the token at i, whether that is a number, and
// whether it has an exponent.
func scanJSONNumber(s string, i int) (end int, ok, exponent bool) {
	ok = true
	digits := func() {
		start := i
		for i < len(s) && chars.IsDigit(s[i]) {
			i++
		}
		ok = ok && i > start
	}
	if s[i] == '-' {
		i++
	}
	if at(s, i) == '0' {
		i++
	} else {
		digits()
	}
	if at(s, i) == '.' {
		i++
		digits()
	}
	if exponent = at(s, i)|0x20 == 'e'; exponent {
		if i++; at(s, i) == '+' || at(s, i) == '-' {
			i++
		}
		digits()
	}
	end = skip(s, i, isJSONWord)
	return end, ok && end == i, exponent
}

func (p *jsonParser) number() error {
	end, ok, exponent := scanJSONNumber(view(p.text), p.at)
	if !ok {
		return p.invalidToken(end)
	}
	number := p.text[p.at:end]
	if p.at = end; p.out == nil {
		return nil
	}
	// Most numbers are written just as a numeric prints. A zero has no sign there.
	if !exponent && len(number) <= maxNumericScale && (number[0] != '-' || number[1] != '0') {
		p.out.scalar(JSONNumber, number...)
		return nil
	}
	x, err := ParseNumeric(number)
	if err != nil {
		return err
	}
	p.out.buf = x.appendText(append(p.out.buf, byte(JSONNumber)))
	p.out.endItem()
	return nil
}

// string reads a string, and makes an item of what it holds.
func (p *jsonParser) string() error {
	text := p.text
	for i := p.at + 1; ; {
		end := plainJSONRun(text, i)
		if p.out != nil {
			p.out.buf = append(p.out.buf, text[i:end]...)
		}
		switch {
		case end == len(text):
			return p.invalidToken(end)
		case text[end] == '"':
			if p.at = end + 1; p.out != nil {
				p.out.endItem()
			}
			return nil
		case text[end] != '\\':
			return p.fail(end, "Character with value 0x%02x must be escaped.", text[end])
		}
		r, next, err := p.escape(end)
		if err != nil {
			return err
		}
		if i = next; p.out != nil {
			p.out.buf = utf8.AppendRune(p.out.buf, r)
		}
	}
}

// escape reads the escape at i, or the two that make a surrogate pair.
func (p *jsonParser) escape(i int) (r rune, end int, err error) {
	r, end = readJSONEscape(p.text, i)
	switch {
	case r == escapeCutShort:
		return r, end, p.invalidToken(end)
	case r == escapeUnknown:
		return r, end, p.fail(end, `Escape sequence "%s" is invalid.`, p.text[i:end])
	case r == escapeNotHex:
		return r, end, p.fail(end, `"\u" must be followed by four hexadecimal digits.`)
	case !p.decode:
	case r == 0:
		return r, end, p.locate(end, pgerr.New(pgerr.UntranslatableCharacter, "unsupported Unicode escape sequence").
			WithDetail(`\u0000 cannot be converted to text.`))
	case !utf8.ValidRune(r):
		if isHighSurrogate(r) && end < len(p.text) {
			if next, after := readJSONEscape(p.text, end); isHighSurrogate(next) {
				return r, end, p.fail(after, "Unicode high surrogate must not follow a high surrogate.")
			}
			end = endOfRune(p.text, end)
		}
		return r, end, p.fail(end, "Unicode low surrogate must follow a high surrogate.")
	}
	return r, end, nil
}

// expected reports the token that the parser is at, or else what is wrong with it.
func (p *jsonParser) expected(what string) error {
	if p.at == len(p.text) {
		return p.fail(p.at, "The input string ended unexpectedly.")
	}
	token := jsonParser{text: p.text, at: p.at, decode: p.decode}
	switch c := p.text[p.at]; c {
	case '[', ']', '{', '}', ',', ':':
		token.at++
	case '"', 'n', 'f', 't', '-', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		if err := token.value(0); err != nil {
			return err
		}
	default:
		return p.invalidToken(max(skip(view(p.text), p.at, isJSONWord), p.at+1))
	}
	return p.fail(token.at, `Expected %s, but found "%s".`, what, p.text[p.at:token.at])
}

func (p *jsonParser) invalidToken(end int) error {
	return p.fail(end, `Token "%s" is invalid.`, p.text[p.at:end])
}

func (p *jsonParser) fail(end int, detail string, args ...any) error {
	return p.locate(end, pgerr.New(pgerr.InvalidTextRepresentation, "invalid input syntax for type json").WithDetail(detail, args...))
}

// locate adds to an error the stretch of the line that leads up to end.
func (p *jsonParser) locate(end int, err *pgerr.Error) error {
	const shown, ellipsis = 49, "..."
	before := p.text[:p.at]
	line := bytes.LastIndexByte(before, '\n') + 1
	start := max(line, end-shown)
	for start < end && !utf8.RuneStart(p.text[start]) {
		start++
	}
	excerpt := string(p.text[line:end])
	if start-line > len(ellipsis) {
		excerpt = ellipsis + string(p.text[start:end])
	}
	if end < len(p.text) && p.text[end] != '\n' && p.text[end] != '\r' {
		excerpt += ellipsis
	}
	return err.WithWhere("JSON data, line %d: %s", 1+bytes.Count(before, []byte{'\n'}), excerpt)
}
