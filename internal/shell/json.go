package shell

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
)

// jsonPrinter prints an object for each row, in an array or on a line of its own.
// Numbers keep the digits that the server sent.
type jsonPrinter struct {
	out   *output
	keys  [][]byte
	types []jsonType
	lines bool
	begun bool
	line  []byte
}

func newJSONPrinter(out *output, columns []column, types jsonTypes, lines bool) *jsonPrinter {
	p := &jsonPrinter{out: out, lines: lines}
	used := map[string]bool{}
	for _, c := range columns {
		// Most readers keep one value of a repeated key, so repeats are numbered.
		key := c.name
		isName := func(other column) bool { return other.name == key }
		for n := 2; used[key] || key != c.name && slices.ContainsFunc(columns, isName); n++ {
			key = fmt.Sprintf("%s_%d", c.name, n)
		}
		used[key] = true
		t, _ := types.lookup(c.oid)
		p.keys, p.types = append(p.keys, append(appendJSONString(nil, []byte(key)), ':')), append(p.types, t)
	}
	return p
}

func (p *jsonPrinter) row(values [][]byte) error {
	line := p.line[:0]
	switch {
	case p.lines:
	case p.begun:
		line = append(line, ",\n "...)
	default:
		line, p.begun = append(line, '['), true
	}
	line = append(line, '{')
	for i, v := range values {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(line, p.keys[i]...)
		if t := p.types[i]; t.delimiter != 0 && v != nil {
			line = appendJSONArray(line, v, t)
		} else {
			line = appendJSONScalar(line, v, t.kind)
		}
	}
	if p.line = append(line, '}'); p.lines {
		p.line = append(p.line, '\n')
	}
	_, err := p.out.Write(p.line)
	return err
}

func (p *jsonPrinter) end() (err error) {
	if p.begun {
		_, err = io.WriteString(p.out, "]\n")
	} else if !p.lines {
		_, err = io.WriteString(p.out, "[]\n")
	}
	return err
}

// abandon leaves the array open, so that no reader takes it for the whole result.
func (p *jsonPrinter) abandon() {
	if p.begun {
		_, _ = io.WriteString(p.out, "\n")
	}
}

func appendJSONScalar(b, text []byte, kind jsonKind) []byte {
	switch {
	case text == nil:
		return append(b, "null"...)
	case kind == jsonBoolean && string(text) == "t":
		return append(b, "true"...)
	case kind == jsonBoolean:
		return append(b, "false"...)
	case kind == jsonNumber && !bytes.ContainsAny(text, "NI"):
		// JSON has no NaN or Infinity, which become strings.
		return append(b, text...)
	case kind == jsonDocument:
		if compact := bytes.NewBuffer(b); json.Compact(compact, text) == nil {
			return compact.Bytes()
		}
		// It is nested too deeply for Compact. A raw newline is only ever spacing.
		return append(b, bytes.ReplaceAll(text, []byte("\n"), nil)...)
	}
	return appendJSONString(b, text)
}

func appendJSONString(b, text []byte) []byte {
	b = append(b, '"')
	for _, c := range text {
		switch {
		case c == '"', c == '\\':
			b = append(b, '\\', c)
		case c == '\n':
			b = append(b, `\n`...)
		case c == '\r':
			b = append(b, `\r`...)
		case c == '\t':
			b = append(b, `\t`...)
		case c < ' ', c == 0x7f:
			b = fmt.Appendf(b, `\u%04x`, c)
		default:
			b = append(b, c)
		}
	}
	return append(b, '"')
}

// appendJSONArray converts an array as the server prints it. As in to_json, the
// bounds are dropped.
func appendJSONArray(b, text []byte, t jsonType) []byte {
	start := bytes.IndexByte(text, '{')
	if start < 0 {
		// The vectors of the catalog have spaces and no braces.
		text = slices.Concat([]byte("{"), bytes.Join(bytes.Fields(text), []byte{t.delimiter}), []byte("}"))
		start = 0
	}
	element := []byte{}
	for i := start; i < len(text); i++ {
		switch text[i] {
		case '{':
			b = append(b, '[')
		case '}':
			b = append(b, ']')
		case t.delimiter:
			b = append(b, ',')
		case '"':
			element = element[:0]
			for i++; i < len(text)-1 && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
				element = append(element, text[i])
			}
			b = appendJSONScalar(b, element, t.kind)
		default:
			from := i
			for i+1 < len(text) && text[i+1] != t.delimiter && text[i+1] != '}' {
				i++
			}
			bare := text[from : i+1]
			if string(bare) == "NULL" {
				bare = nil
			}
			b = appendJSONScalar(b, bare, t.kind)
		}
	}
	return b
}
