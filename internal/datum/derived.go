package datum

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"
	"sync"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// Forms replaces the text forms of some types, inside arrays and rows too. It is how
// a regclass comes to print as a name. Either function may be nil or return nil.
type Forms struct {
	Parser  func(sqltype.Type) Parser
	Printer func(sqltype.Type) Printer
}

// TextParser is like the function of that name.
func (f Forms) TextParser(t sqltype.Type) Parser {
	if f.Parser != nil {
		if parse := f.Parser(t); parse != nil {
			return parse
		}
	}
	if isContainer(t) {
		return f.derivedCodec(t).parse
	}
	return TextParser(t)
}

// TextPrinter is like the function of that name.
func (f Forms) TextPrinter(t sqltype.Type) Printer {
	if f.Printer != nil {
		if printer := f.Printer(t); printer != nil {
			return printer
		}
	}
	if isContainer(t) {
		return f.derivedCodec(t).print
	}
	return TextPrinter(t)
}

func isContainer(t sqltype.Type) bool { return t.Category == sqltype.Array || t.IsRow() }

// derivedCodec returns the codec of an array, a row or an enum. Its parsers apply the
// modifiers of elements and fields.
func (f Forms) derivedCodec(t sqltype.Type) codec {
	switch {
	case t.Category == sqltype.Array:
		return f.arrayCodec(t)
	case t.Category == sqltype.Composite:
		return f.rowCodec(t)
	case t.Category == sqltype.Enum:
		return enumCodec(t)
	case t.Is(systype.Record):
		return f.recordCodec()
	}
	refuse := func(*Style, []byte, *vector.Vector, int) error {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot accept a value of type %s", t)
	}
	if t.Category == sqltype.Internal {
		return forms(refuse, refuse, printBytes, printBytes)
	}
	return forms(refuse, refuse, printVoid, printVoid)
}

// member is the type of an array's elements or of a row's field, with its meaning.
type member struct {
	t sqltype.Type
	codec
}

func (f Forms) member(t sqltype.Type) member {
	if t.Category == sqltype.Array {
		// Deriving each function apart would multiply the work at every level of arrays.
		c := f.arrayCodec(t)
		c.receive = withMod(t, c.receive)
		return member{t, c}
	}
	return member{t, codec{
		parse: f.TextParser(t), receive: BinaryParser(t), print: f.TextPrinter(t), send: BinaryPrinter(t),
		compare: Comparer(t), key: KeyAppender(t),
	}}
}

// workspace holds what a container's codec needs for one value.
type workspace struct {
	// a and b show cells to the codecs of members, and parsed is what those fill.
	a, b        cellView
	parsed      vector.Vector
	text, cells []byte
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func newWorkspace() *workspace {
	w := workspaces.Get().(*workspace)
	w.cells = w.cells[:0]
	return w
}

func (w *workspace) release() {
	const worthKeeping = 1 << 20
	if w.a.Data, w.b.Data = nil, nil; cap(w.text)+cap(w.cells)+cap(w.parsed.Data) < worthKeeping {
		workspaces.Put(w)
	}
}

// read adds to w.cells the value that one of a member's parsers finds in its input.
func (w *workspace) read(s *Style, t sqltype.Type, parse Parser, input []byte) error {
	w.parsed.Reset(t, 1)
	if err := parse(s, input, &w.parsed, 0); err != nil {
		return err
	}
	w.cells = AppendCell(w.cells, &w.parsed, 0)
	return nil
}

// receive adds to w.cells the next member in a binary form, which follows its size.
func (w *workspace) receive(s *Style, m *member, in *wireReader) error {
	size := in.int32()
	switch {
	case in.short:
		return errShortBinary
	case size == -1:
		w.cells = append(w.cells, cellNull)
		return nil
	case size < 0 || int(size) > len(in.rest):
		return invalidBinary("insufficient data left in message")
	}
	return w.read(s, m.t, m.receive, in.take(int(size)))
}

// send appends a member's binary form after its size.
func (w *workspace) send(s *Style, dst []byte, m *member, c cell) []byte {
	if dst = appendInt32(dst, -1); c.tag == cellNull {
		return dst
	}
	start := len(dst)
	dst = m.send(s, dst, w.a.show(m.t, c), 0)
	binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
	return dst
}

// compare puts NULL after every value.
func (w *workspace) compare(m *member, a, b cell) int {
	switch {
	case a.tag == cellNull || b.tag == cellNull:
		return int(boolWord(a.tag == cellNull) - boolWord(b.tag == cellNull))
	case a.tag == cellInt:
		return cmp.Compare(a.word, b.word)
	}
	return m.compare(w.a.show(m.t, a), 0, w.b.show(m.t, b), 0)
}

// The bytes that give a container's key its structure.
const (
	keyArrayEnd = iota
	keyMember
	keyNullMember
	keyRowEnd
)

func (w *workspace) key(dst []byte, m *member, c cell) []byte {
	if c.tag == cellNull {
		return append(dst, keyNullMember)
	}
	return m.key(append(dst, keyMember), w.a.show(m.t, c), 0)
}

// overgrown reports that the text from start on is too large for any use, and need not be
// finished. It can be thousands of times the size of its value.
func overgrown(dst []byte, start int) bool { return len(dst)-start > vector.MaxValue }

// quote puts the end of dst, from start on, in double quotes. A backslash is doubled,
// and a quote follows the given escape. Quoting doubles the text of each level of
// nesting, so a text that is already too large for any use is left as it is.
func (w *workspace) quote(dst []byte, start int, escape byte) []byte {
	if overgrown(dst, start) {
		return dst
	}
	w.text = append(w.text[:0], dst[start:]...)
	dst = append(dst[:start], '"')
	for _, c := range w.text {
		switch c {
		case '"':
			dst = append(dst, escape)
		case '\\':
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

// byteSet has a flag for each byte.
type byteSet [256]bool

func newByteSet(members string) *byteSet {
	var set byteSet
	for i := range len(members) {
		set[members[i]] = true
	}
	return &set
}

func (set *byteSet) occursIn(text []byte) bool {
	for _, c := range text {
		if set[c] {
			return true
		}
	}
	return false
}

// cellView is a vector of one row that shows a cell without copying it.
type cellView struct {
	vector.Vector
	word  [1]int64
	scale [1]uint8
}

func (v *cellView) show(t sqltype.Type, c cell) *vector.Vector {
	v.word[0], v.scale[0] = c.word, c.scale
	if c.tag == cellBytes {
		v.word[0] = vector.Span(0, len(c.bytes))
	}
	v.Type, v.Words, v.Data, v.Scales = t, v.word[:], slices.Clip(c.bytes), nil
	if t.Kind == sqltype.Decimal {
		v.Scales = v.scale[:]
	}
	return &v.Vector
}

// wireReader takes a binary form apart. Beyond its end it reads zeros.
type wireReader struct {
	rest  []byte
	short bool
}

func (r *wireReader) take(n int) (field []byte) {
	if r.short = r.short || n > len(r.rest); !r.short {
		field, r.rest = r.rest[:n], r.rest[n:]
	}
	return field
}

func (r *wireReader) int32() int32 { return int32(bigEndian(r.take(4))) }

func appendInt32(dst []byte, x int32) []byte { return binary.BigEndian.AppendUint32(dst, uint32(x)) }

func invalidBinary(format string, args ...any) error {
	return pgerr.New(pgerr.InvalidBinaryRepresentation, format, args...)
}

// isOtherType reports whether the OID in a binary form rules out a type. The OIDs of
// users' types differ from one database to the next, so they prove nothing.
func isOtherType(oid int32, t sqltype.Type) bool {
	const firstUnstable = 10000
	return sqltype.OID(oid) != t.ID() && uint32(oid) < firstUnstable && t.ID() < firstUnstable
}

func enumCodec(t sqltype.Type) codec {
	parse := func(_ *Style, text []byte, v *vector.Vector, i int) error {
		for _, label := range t.Labels {
			if label.Name == view(text) {
				if label.Uncommitted {
					return pgerr.New("55P04", `unsafe use of new value "%s" of enum type %s`, label.Name, t.SQLName).
						WithHint("New enum values must be committed before they can be used.")
				}
				v.Words[i] = label.Word
				return nil
			}
		}
		if err := CheckUTF8(text); err != nil {
			return err
		}
		return pgerr.New(pgerr.InvalidTextRepresentation, `invalid input value for enum %s: "%s"`, t.SQLName, string(text))
	}
	printer := func(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
		if name, ok := t.LabelOf(v.Words[i]); ok {
			return append(dst, name...)
		}
		return strconv.AppendInt(dst, v.Words[i], 10)
	}
	return forms(parse, parse, printer, printer)
}
