package datum

import (
	"bytes"
	"sync"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// rowType is the meaning of a type of rows whose shape is known.
type rowType struct {
	// fields has nil for a dropped field. It waits for the first value, since types
	// that share their parts can be far larger as trees than they were to declare.
	fields func() []*member
	live   int32
}

func (f Forms) newRowType(t sqltype.Type) *rowType {
	r := &rowType{fields: sync.OnceValue(func() []*member {
		fields := make([]*member, len(t.Fields))
		for i, field := range t.Fields {
			if !field.Dropped {
				fields[i] = new(f.member(field.Type))
			}
		}
		return fields
	})}
	for _, field := range t.Fields {
		r.live += int32(boolWord(!field.Dropped))
	}
	return r
}

func (f Forms) rowCodec(t sqltype.Type) codec {
	r := f.newRowType(t)
	return codec{
		parse: r.parse, receive: r.receive,
		print:   func(s *Style, dst []byte, v *vector.Vector, i int) []byte { return r.print(s, dst, v.Bytes(i)) },
		send:    func(s *Style, dst []byte, v *vector.Vector, i int) []byte { return r.send(s, dst, v.Bytes(i)) },
		compare: func(a *vector.Vector, i int, b *vector.Vector, j int) int { return r.compare(a.Bytes(i), b.Bytes(j)) },
		key:     func(dst []byte, v *vector.Vector, i int) []byte { return r.key(dst, v.Bytes(i)) },
	}
}

var rowPunctuation = newByteSet("(),\"\\ \t\n\v\f\r")

func (r *rowType) print(s *Style, dst, row []byte) []byte {
	w := newWorkspace()
	defer w.release()
	dst = append(dst, '(')
	separator, begun := "", len(dst)
	for _, field := range r.fields() {
		if overgrown(dst, begun) {
			break
		}
		var c cell
		if c, row = cutCell(row); field == nil {
			continue
		}
		if dst, separator = append(dst, separator...), ","; c.tag == cellNull {
			continue
		}
		start := len(dst)
		if dst = field.print(s, dst, w.a.show(field.t, c), 0); len(dst) == start || rowPunctuation.occursIn(dst[start:]) {
			dst = w.quote(dst, start, '"')
		}
	}
	return append(dst, ')')
}

func (r *rowType) parse(s *Style, text []byte, v *vector.Vector, i int) error {
	malformed := func(detail string) error {
		return pgerr.New(pgerr.InvalidTextRepresentation, `malformed record literal: "%s"`, string(text)).WithDetail("%s", detail)
	}
	rest, ok := bytes.CutPrefix(text[skip(view(text), 0, chars.IsSpace):], []byte("("))
	if !ok {
		return malformed("Missing left parenthesis.")
	}
	w := newWorkspace()
	defer w.release()
	var separator []byte
	for _, field := range r.fields() {
		if field != nil {
			if rest, ok = bytes.CutPrefix(rest, separator); !ok {
				return malformed("Too few columns.")
			}
			separator = []byte(",")
		}
		if c := at(view(rest), 0); field == nil || c == ',' || c == ')' {
			w.cells = append(w.cells, cellNull)
			continue
		}
		if w.text, rest = cutField(w.text[:0], rest); len(rest) == 0 {
			return malformed("Unexpected end of input.")
		}
		if err := w.read(s, field.t, field.parse, w.text); err != nil {
			return err
		}
	}
	switch rest, ok = bytes.CutPrefix(rest, []byte(")")); {
	case !ok:
		return malformed("Too many columns.")
	case trimSpace(view(rest)) != "":
		return malformed("Junk after right parenthesis.")
	}
	v.SetBytes(i, w.cells)
	return nil
}

// cutField appends the text of a field to dst, and returns the rest from the comma or
// parenthesis that ends it.
func cutField(dst, text []byte) (field, rest []byte) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text), c == '"' && quoted && at(view(text), i+1) == '"':
			i++
			dst = append(dst, text[i])
		case c == '"':
			quoted = !quoted
		case !quoted && (c == ',' || c == ')'):
			return dst, text[i:]
		default:
			dst = append(dst, c)
		}
	}
	return dst, nil
}

// A row travels as the number of its fields, and then for each its type, size and value.
func (r *rowType) send(s *Style, dst, row []byte) []byte {
	w := newWorkspace()
	defer w.release()
	dst = appendInt32(dst, r.live)
	for _, field := range r.fields() {
		var c cell
		if c, row = cutCell(row); field != nil {
			dst = w.send(s, appendInt32(dst, int32(field.t.ID())), field, c)
		}
	}
	return dst
}

func (r *rowType) receive(s *Style, b []byte, v *vector.Vector, i int) error {
	in := wireReader{rest: b}
	switch n := in.int32(); {
	case in.short:
		return errShortBinary
	case n != r.live:
		return pgerr.New(pgerr.DatatypeMismatch, "wrong number of columns: %d, expected %d", n, r.live)
	}
	w := newWorkspace()
	defer w.release()
	for k, field := range r.fields() {
		if field == nil {
			w.cells = append(w.cells, cellNull)
			continue
		}
		if oid := in.int32(); !in.short && isOtherType(oid, field.t) {
			return pgerr.New(pgerr.DatatypeMismatch, "binary data has type %d instead of expected %d (%s) in record column %d",
				uint32(oid), field.t.ID(), field.t, k+1)
		}
		if err := w.receive(s, field, &in); err != nil {
			return err
		}
	}
	v.SetBytes(i, w.cells)
	return checkLength(in.rest, 0)
}

func (r *rowType) compare(a, b []byte) int {
	w := newWorkspace()
	defer w.release()
	for _, field := range r.fields() {
		var c, d cell
		c, a = cutCell(a)
		if d, b = cutCell(b); field == nil {
			continue
		}
		if order := w.compare(field, c, d); order != 0 {
			return order
		}
	}
	return 0
}

// key leaves out the NULLs at the end of a row, so that the keys in an index stay right
// when the type gains a field.
func (r *rowType) key(dst, row []byte) []byte {
	w := newWorkspace()
	defer w.release()
	end := len(dst)
	for _, field := range r.fields() {
		var c cell
		if c, row = cutCell(row); field == nil {
			continue
		}
		if dst = w.key(dst, field, c); c.tag != cellNull {
			end = len(dst)
		}
	}
	return append(dst[:end], keyRowEnd)
}
