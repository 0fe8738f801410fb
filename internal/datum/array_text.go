package datum

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

var arrayPunctuation = newByteSet("{},\"\\ \t\n\v\f\r")

func (a *arrayType) print(s *Style, dst []byte, v *vector.Vector, i int) []byte {
	var room [MaxDims]Dim
	dims, cells := CutArray(v.Bytes(i), room[:0])
	if len(dims) == 0 {
		return append(dst, "{}"...)
	}
	if slices.ContainsFunc(dims, func(d Dim) bool { return d.Lower != 1 }) {
		dst = append(AppendBounds(dst, dims), '=')
	}
	w := newWorkspace()
	defer w.release()
	dst, _ = a.printLevel(s, w, dst, dims, cells)
	return dst
}

// AppendBounds writes dimensions as [1:2][0:3].
func AppendBounds(dst []byte, dims []Dim) []byte {
	for _, d := range dims {
		dst = strconv.AppendInt(append(dst, '['), int64(d.Lower), 10)
		dst = append(strconv.AppendInt(append(dst, ':'), int64(d.Upper()), 10), ']')
	}
	return dst
}

func (a *arrayType) printLevel(s *Style, w *workspace, dst []byte, dims []Dim, cells []byte) (_, rest []byte) {
	separator, begun := byte('{'), len(dst)
	for n := range dims[0].Len {
		if s.pace(int(n)); overgrown(dst, begun) {
			break
		}
		if dst, separator = append(dst, separator), ','; len(dims) > 1 {
			dst, cells = a.printLevel(s, w, dst, dims[1:], cells)
			continue
		}
		var c cell
		if c, cells = cutCell(cells); c.tag == cellNull {
			dst = append(dst, "NULL"...)
			continue
		}
		start := len(dst)
		dst = a.element.print(s, dst, w.a.show(a.element.t, c), 0)
		if text := dst[start:]; len(text) == 0 || arrayPunctuation.occursIn(text) || equalFold(view(text), "null") {
			dst = w.quote(dst, start, '\\')
		}
	}
	return append(dst, '}'), cells
}

// arrayScanner reads the text form of an array.
type arrayScanner struct {
	*workspace
	style   *Style
	element *member
	input   string
	at      int

	// dims has the lengths found so far, or zeros. The first element fixes depth.
	dims  [MaxDims]Dim
	found [MaxDims]bool
	depth int
	fixed bool
	// declared is set if the input starts with its bounds.
	declared bool
}

var errTooManyBraces = pgerr.New(pgerr.ProgramLimitExceeded, "number of array dimensions exceeds the maximum allowed (%d)", MaxDims)

func (a *arrayType) parse(s *Style, text []byte, v *vector.Vector, i int) error {
	p := arrayScanner{workspace: newWorkspace(), style: s, element: &a.element, input: view(text)}
	defer p.release()
	if err := p.bounds(); err != nil {
		return err
	}
	if err := p.level(0); err != nil {
		return err
	}
	if p.peek(); p.at < len(p.input) {
		return p.malformed("Junk after closing right brace.")
	}
	p.storeArray(p.dims[:p.depth], v, i)
	return nil
}

func (p *arrayScanner) malformed(detail string) error {
	return pgerr.New(pgerr.InvalidTextRepresentation, `malformed array literal: "%s"`, p.input).WithDetail("%s", detail)
}

func (p *arrayScanner) unexpected() error {
	switch c := p.peek(); c {
	case 0:
		return p.malformed("Unexpected end of input.")
	case '{', '}', ',':
		return p.malformed(`Unexpected "` + string(rune(c)) + `" character.`)
	}
	return p.malformed("Unexpected array element.")
}

func (p *arrayScanner) ragged() error {
	if p.declared {
		return p.malformed("Specified array dimensions do not match array contents.")
	}
	return p.malformed("Multidimensional arrays must have sub-arrays with matching dimensions.")
}

// peek passes over space and returns the next byte.
func (p *arrayScanner) peek() byte {
	p.at = skip(p.input, p.at, chars.IsSpace)
	return at(p.input, p.at)
}

// accept passes over c if it comes at once.
func (p *arrayScanner) accept(c byte) bool {
	if at(p.input, p.at) != c {
		return false
	}
	p.at++
	return true
}

// bounds reads what comes before the first brace.
func (p *arrayScanner) bounds() error {
	for ; p.peek() == '['; p.depth++ {
		if p.at++; p.depth == MaxDims {
			return errTooManyBraces
		}
		lower := int64(1)
		upper, err := p.bound(`"[" must introduce explicitly-specified array dimensions.`)
		if err == nil && p.accept(':') {
			lower = upper
			upper, err = p.bound("Missing array dimension value.")
		}
		switch {
		case err != nil:
			return err
		case !p.accept(']'):
			return p.malformed(`Missing "]" after array dimensions.`)
		case upper < lower:
			return pgerr.New(pgerr.ArraySubscriptError, "upper bound cannot be less than lower bound")
		case upper == math.MaxInt32:
			return pgerr.New(pgerr.ProgramLimitExceeded, "array upper bound is too large: %d", upper)
		case upper-lower >= math.MaxInt32:
			return ErrArraySize
		}
		p.dims[p.depth], p.found[p.depth] = Dim{int32(upper - lower + 1), int32(lower)}, true
		p.declared, p.fixed = true, true
	}
	switch {
	case p.declared && !p.accept('='):
		return p.malformed(`Missing "=" after array dimensions.`)
	case p.peek() == '{':
		return nil
	case p.declared:
		return p.malformed(`Array contents must start with "{".`)
	}
	return p.malformed(`Array value must start with "{" or dimension information.`)
}

func (p *arrayScanner) bound(missing string) (int64, error) {
	start := p.at
	_ = p.accept('-') || p.accept('+')
	if !chars.IsDigit(at(p.input, p.at)) {
		return 0, p.malformed(missing)
	}
	p.at = skip(p.input, p.at, chars.IsDigit)
	x, err := strconv.ParseInt(p.input[start:p.at], 10, 32)
	if err != nil {
		return 0, pgerr.New(pgerr.ProgramLimitExceeded, "array bound is out of integer range")
	}
	return x, nil
}

// level reads from an opening brace, inside some others, to the one that closes it.
func (p *arrayScanner) level(outer int) error {
	switch p.at++; {
	case outer == MaxDims:
		return errTooManyBraces
	case outer == p.depth && p.fixed:
		return p.ragged()
	}
	p.depth = max(p.depth, outer+1)
	var n int32
	for more := p.peek() != '}'; more; more = p.accept(',') {
		if err := p.item(outer + 1); err != nil {
			return err
		}
		p.style.pace(int(n))
		if n++; n > MaxElements {
			return ErrArraySize
		}
		p.peek()
	}
	switch {
	case !p.accept('}'):
		return p.unexpected()
	case !p.found[outer]:
		p.dims[outer], p.found[outer] = Dim{n, 1}, true
	case p.dims[outer].Len != n:
		return p.ragged()
	}
	return nil
}

// item reads an element or a nested level.
func (p *arrayScanner) item(depth int) (err error) {
	null := false
	switch p.peek() {
	case '{':
		return p.level(depth)
	case 0, '}', ',':
		return p.unexpected()
	case '"':
		err = p.quoted()
	default:
		null, err = p.unquoted()
	}
	switch p.fixed = true; {
	case err != nil:
		return err
	case depth != p.depth:
		return p.ragged()
	case null:
		p.cells = append(p.cells, cellNull)
		return nil
	}
	return p.read(p.style, p.element.t, p.element.parse, p.text)
}

const badQuoting = "Incorrectly quoted array element."

// quoted reads an element into p.text.
func (p *arrayScanner) quoted() error {
	p.text = p.text[:0]
	for p.at++; !p.accept('"'); p.at++ {
		if p.accept('\\'); p.at == len(p.input) {
			return p.unexpected()
		}
		p.text = append(p.text, p.input[p.at])
	}
	if strings.IndexByte(",{}\x00", p.peek()) < 0 {
		return p.malformed(badQuoting)
	}
	return nil
}

// unquoted reads an element into p.text, without the space after it.
func (p *arrayScanner) unquoted() (null bool, _ error) {
	p.text = p.text[:0]
	for end, plain := 0, true; ; p.at++ {
		escaped := p.accept('\\')
		c := at(p.input, p.at)
		switch {
		case c == 0, c == '{' && !escaped:
			return false, p.unexpected()
		case escaped:
			plain = false
		case c == '"':
			return false, p.malformed(badQuoting)
		case c == ',', c == '}':
			p.text = p.text[:end]
			return plain && equalFold(view(p.text), "null"), nil
		}
		if p.text = append(p.text, c); escaped || !chars.IsSpace(c) {
			end = len(p.text)
		}
	}
}

func (a *arrayType) parseVector(s *Style, text []byte, v *vector.Vector, i int) error {
	w := newWorkspace()
	defer w.release()
	var n int32
	for rest := bytes.TrimLeft(text, " "); len(rest) > 0; n++ {
		field, after, _ := bytes.Cut(rest, []byte(" "))
		if err := w.read(s, a.element.t, a.element.parse, field); pgerr.CodeOf(err) == pgerr.InvalidTextRepresentation {
			return syntaxError(a.element.t, rest)
		} else if err != nil {
			return err
		}
		rest = bytes.TrimLeft(after, " ")
	}
	w.storeArray([]Dim{{n, 0}}, v, i)
	return nil
}

func (a *arrayType) printVector(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
	var room [MaxDims]Dim
	_, cells := CutArray(v.Bytes(i), room[:0])
	for separator := ""; len(cells) > 0; separator = " " {
		var c cell
		c, cells = cutCell(cells)
		dst = strconv.AppendInt(append(dst, separator...), c.word, 10)
	}
	return dst
}
