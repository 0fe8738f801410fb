package format

import (
	"io"
	"slices"
	"strings"

	"github.com/barge/barge/vector"
)

// Writer writes a file, with one call of Write for each row.
type Writer struct {
	Layout
	out io.Writer
	// special marks the bytes that call for quotes or an escape.
	special [256]bool
	// buf holds what is not yet written, and raw a value that is being escaped.
	buf, raw []byte
}

// NewWriter starts a file with its header.
func NewWriter(out io.Writer, layout Layout) (*Writer, error) {
	w := &Writer{Layout: layout, out: out}
	special := controls
	if w.Kind == CSV {
		special = "\r\n"
	}
	for _, c := range append([]byte(special), w.Delimiter, w.opener()) {
		w.special[c] = true
	}
	if w.Kind == Binary {
		w.buf = append([]byte(binarySignature), make([]byte, 8)...)
	}
	if w.Header == NoHeader {
		return w, nil
	}
	for i, c := range w.Columns {
		if i > 0 {
			w.buf = append(w.buf, w.Delimiter)
		}
		w.buf = w.protect(append(w.buf, c.Name...), len(w.buf), false)
	}
	w.buf = append(w.buf, '\n')
	return w, w.flush()
}

// Append writes the rows of a batch that is loaded and has no packed values.
func (w *Writer) Append(b *vector.Batch) error {
	for _, row := range b.Selection() {
		if w.Kind == Binary {
			w.buf = w.appendBinaryRow(w.buf, b, int(row))
		} else {
			w.buf = w.appendLine(w.buf, b, int(row))
		}
		if err := w.flush(); err != nil {
			return err
		}
	}
	return nil
}

// Finish writes the file's trailer.
func (w *Writer) Finish() error {
	if w.Kind != Binary {
		return nil
	}
	w.buf = append(w.buf, binaryTrailer...)
	return w.flush()
}

func (w *Writer) flush() (err error) {
	row := w.buf
	w.buf = w.buf[:0]
	if w.Encoding != nil && w.Kind != Binary {
		if row, err = w.Encoding.Encode(row); err != nil {
			return err
		}
	}
	_, err = w.out.Write(row)
	return err
}

func (w *Writer) appendLine(dst []byte, b *vector.Batch, row int) []byte {
	for i, v := range b.Columns {
		if i > 0 {
			dst = append(dst, w.Delimiter)
		}
		if c := &w.Columns[i]; v.IsNull(row) {
			dst = append(dst, w.Null...)
		} else {
			dst = w.protect(c.Print(w.Style, dst, v, row), len(dst), c.ForceQuote)
		}
	}
	return append(dst, '\n')
}

// protect quotes or escapes the value at dst[start:], if it needs that.
func (w *Writer) protect(dst []byte, start int, force bool) []byte {
	value := dst[start:]
	if w.Kind == CSV {
		// Older readers take a line of `\.` for the end, even in CSV.
		force = force || string(value) == w.Null || len(w.Columns) == 1 && string(value) == `\.`
	}
	if !force && !slices.ContainsFunc(value, func(c byte) bool { return w.special[c] }) {
		return dst
	}
	w.raw = append(w.raw[:0], value...)
	if w.Kind == CSV {
		return w.appendQuoted(dst[:start], w.raw)
	}
	return w.appendEscaped(dst[:start], w.raw)
}

func (w *Writer) appendQuoted(dst, value []byte) []byte {
	dst = append(dst, w.Quote)
	for _, c := range value {
		if c == w.Quote || c == w.Escape {
			dst = append(dst, w.Escape)
		}
		dst = append(dst, c)
	}
	return append(dst, w.Quote)
}

func (w *Writer) appendEscaped(dst, value []byte) []byte {
	for _, c := range value {
		if w.special[c] {
			dst = append(dst, '\\')
			if k := strings.IndexByte(controls, c); k >= 0 {
				c = controlLetters[k]
			}
		}
		dst = append(dst, c)
	}
	return dst
}
