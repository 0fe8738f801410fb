package format

import (
	"io"
	"sync"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// printedBytes is the size at which a piece of output takes no more rows.
const printedBytes = 512 << 10

// Writer writes a file in any format but Parquet. Print may be called by several
// goroutines at once, beside one that calls the other methods.
type Writer struct {
	Layout
	// RowByRow gives each row a write of its own.
	RowByRow bool

	out io.Writer
	// opening is the header of the binary format, until it goes out with the first row.
	opening []byte
	// pieces has the *Printed that have been written, and printers the idle *rowPrinter.
	pieces, printers sync.Pool
}

// Printed is whole rows, as they are in the file.
type Printed struct {
	data []byte
	ends []int
}

// Rows returns the number of rows.
func (p *Printed) Rows() int { return len(p.ends) }

// maxPrinted is the size of a piece whose last row is sure to be too large.
const maxPrinted = printedBytes + maxRowSize

var errRowTooLarge = pgerr.New(pgerr.ProgramLimitExceeded, "row is too large to write").WithDetail("A row may take up to %d bytes.", maxRowSize)

// rowPrinter appends one row of a batch, and may give up past maxPrinted. It serves one
// goroutine at a time.
type rowPrinter func(dst []byte, b *vector.Batch, row int) []byte

// NewWriter starts a file with its header.
func NewWriter(out io.Writer, layout Layout) (*Writer, error) {
	w := &Writer{Layout: layout, out: out}
	w.pieces.New = func() any { return new(Printed) }
	switch {
	case w.Kind == Binary:
		w.opening, w.Encoding = append([]byte(binarySignature), make([]byte, 8)...), nil
	case w.Kind != JSONL && w.Header != NoHeader:
		line, err := w.transcode(newLinePrinter(&w.Layout).appendHeader(nil), 0)
		if err == nil {
			_, err = out.Write(line)
		}
		return w, err
	}
	// Columns that do not suit the format are an error even if there is no row.
	_, err := w.printer()
	return w, err
}

func (w *Writer) printer() (rowPrinter, error) {
	if idle, ok := w.printers.Get().(rowPrinter); ok {
		return idle, nil
	}
	switch w.Kind {
	case Binary:
		return w.appendBinaryRow, nil
	case JSONL:
		return newJSONLEncoder(&w.Layout)
	}
	return newLinePrinter(&w.Layout).appendRow, nil
}

// transcode converts text[start:] to the file's encoding.
func (w *Writer) transcode(text []byte, start int) ([]byte, error) {
	if w.Encoding == nil {
		return text, nil
	}
	converted, err := w.encode(text[start:])
	return append(text[:start], converted...), err
}

// Print turns a batch that is loaded and has no packed values into pieces for Write, and
// gives each to out with the memory that it takes. The rows before a failure go out too.
func (w *Writer) Print(b *vector.Batch, out func(p *Printed, bytes int) error) (failure error) {
	appendRow, err := w.printer()
	if err != nil {
		return err
	}
	defer w.printers.Put(appendRow)
	for rows := b.Selection(); len(rows) > 0 && failure == nil; {
		p := w.pieces.Get().(*Printed)
		data, ends := p.data[:0], p.ends[:0]
		for ; len(rows) > 0 && len(data) < printedBytes; rows = rows[1:] {
			start := len(data)
			if data = appendRow(data, b, int(rows[0])); len(data)-start > maxRowSize {
				failure = errRowTooLarge
			} else {
				data, failure = w.transcode(data, start)
			}
			if failure != nil {
				data = data[:start]
				break
			}
			ends = append(ends, len(data))
		}
		p.data, p.ends = data, ends
		if err := out(p, cap(data)+8*cap(ends)); err != nil {
			return err
		}
	}
	return failure
}

// Write writes the next piece, and takes it back.
func (w *Writer) Write(p *Printed) error {
	defer w.pieces.Put(p)
	if !w.RowByRow {
		return w.write(p.data)
	}
	start := 0
	for _, end := range p.ends {
		if err := w.write(p.data[start:end]); err != nil {
			return err
		}
		start = end
	}
	return nil
}

// Finish writes the file's trailer.
func (w *Writer) Finish() error {
	if w.Kind != Binary {
		return nil
	}
	return w.write([]byte(binaryTrailer))
}

func (w *Writer) write(data []byte) error {
	if w.opening != nil {
		data, w.opening = append(w.opening, data...), nil
	}
	_, err := w.out.Write(data)
	return err
}
