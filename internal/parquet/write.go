package parquet

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// A row group ends with the batch that reaches either size.
const (
	groupRows  = 128 << 10
	groupBytes = 32 << 20
)

// writer gathers one row group while workers encode the one before. If any column needs a
// survey, all row groups but the last wait in a temporary file until the end, with such columns
// as cells and the others ready.
type writer struct {
	out      io.Writer
	offset   int64
	fields   []*field
	encoders []chunkEncoder
	// alone says that all the work is done on the caller's goroutine.
	alone bool
	// unsettled has a flag for each column.
	unsettled []bool
	meta      pq.FileMetaData

	filling, busy []vector.Vector
	encoded       []encoded
	// done gives the outcome for busy. It is nil unless that is being encoded.
	done chan error

	tempFile func() (vfs.File, error)
	spool    vfs.File
	spoolEnd int64
	spooled  []spooledGroup
}

type spooledGroup struct {
	rows   int
	sizes  []int
	chunks [][]pq.ColumnChunk
}

// Create implements [format.Codec].
func (Codec) Create(out io.Writer, layout format.Layout, workers int, tempFile func() (vfs.File, error)) (format.BatchWriter, error) {
	n := len(layout.Columns)
	if n == 0 {
		return nil, pgerr.New(pgerr.FeatureNotSupported, "a Parquet file must have at least one column")
	}
	w := &writer{
		out: out, tempFile: tempFile, alone: workers <= 1, encoders: make([]chunkEncoder, max(min(workers, n), 1)),
		filling: make([]vector.Vector, n), busy: make([]vector.Vector, n), encoded: make([]encoded, n),
	}
	for i, c := range layout.Columns {
		if slices.ContainsFunc(w.fields, func(f *field) bool { return f.name == c.Name }) {
			return nil, pgerr.New(pgerr.DuplicateColumn, `column "%s" specified more than once`, c.Name).
				WithHint("The columns of a Parquet file need different names. Give them with AS.")
		}
		f := newField(c.Name, c.Type, c.Print)
		if f.depth() > maxDepth {
			f.shape, f.children = scalarShape, nil
		}
		if w.fields, w.unsettled = append(w.fields, f), append(w.unsettled, f.needsSurvey()); !w.unsettled[i] {
			f.settle()
		}
		w.filling[i].Type, w.busy[i].Type = c.Type, c.Type
	}
	codec := pq.Snappy
	switch layout.Compression {
	case format.Uncompressed:
		codec = pq.Uncompressed
	case format.Gzip:
		codec = pq.Gzip
	case format.Zstd:
		codec = pq.Zstd
	}
	for i := range w.encoders {
		w.encoders[i].codec, w.encoders[i].style = codec, exactStyle(layout.Style)
	}
	return w, w.write([]byte(magic))
}

func (w *writer) write(b []byte) error {
	n, err := w.out.Write(b)
	w.offset += int64(n)
	return err
}

// Append implements [format.BatchWriter].
func (w *writer) Append(ctx context.Context, b *vector.Batch) error {
	size := 0
	for i := range w.filling {
		v := &w.filling[i]
		v.Append(b.Columns[i], b.Selection())
		size += 8*v.Len() + len(v.Data)
	}
	if w.filling[0].Len() < groupRows && size < groupBytes {
		return nil
	}
	if err := w.collect(); err != nil {
		return err
	}
	w.filling, w.busy, w.done = w.busy, w.filling, make(chan error, 1)
	for i := range w.filling {
		w.filling[i].Reset(w.filling[i].Type, 0)
	}
	if encode := func() { w.done <- w.eachColumn(ctx, w.encodeOrSurvey) }; w.alone {
		encode()
	} else {
		go work.Contained(encode)()
	}
	return nil
}

// eachColumn shares the columns out among the workers.
func (w *writer) eachColumn(ctx context.Context, do func(c *chunkEncoder, column int) error) error {
	return work.Each(ctx, len(w.encoders), len(w.fields), func(_ context.Context, worker, i int) error {
		if err := do(&w.encoders[worker], i); err != nil {
			return pgerr.From(err).WithWhere("COPY to Parquet, column %s", w.fields[i].name)
		}
		return nil
	})
}

func (w *writer) encodeOrSurvey(c *chunkEncoder, i int) error {
	v, out := &w.busy[i], &w.encoded[i]
	if !w.unsettled[i] {
		return c.encodeColumn(w.fields[i], v, out)
	}
	w.fields[i].survey(v)
	out.data = out.data[:0]
	for row := range v.Words {
		out.data = datum.AppendCell(out.data, v, row)
	}
	return nil
}

func (w *writer) wait() error {
	err := <-w.done
	w.done = nil
	return err
}

// collect waits for the row group that is being encoded, and writes or spools it.
func (w *writer) collect() (err error) {
	if w.done == nil {
		return nil
	}
	if err := w.wait(); err != nil {
		return err
	}
	if !slices.Contains(w.unsettled, true) {
		return w.writeGroup(w.busy[0].Len())
	}
	if w.spool == nil {
		if w.spool, err = w.tempFile(); err != nil {
			return err
		}
	}
	g := spooledGroup{rows: w.busy[0].Len()}
	for _, column := range w.encoded {
		if _, err := w.spool.WriteAt(column.data, w.spoolEnd); err != nil {
			return err
		}
		w.spoolEnd += int64(len(column.data))
		g.sizes, g.chunks = append(g.sizes, len(column.data)), append(g.chunks, column.chunks)
	}
	w.spooled = append(w.spooled, g)
	return nil
}

// replay writes the spooled row groups, now that all columns are settled.
func (w *writer) replay(ctx context.Context) error {
	var offset int64
	for _, g := range w.spooled {
		for i, size := range g.sizes {
			w.encoded[i] = encoded{mem.Resize(w.encoded[i].data, size), g.chunks[i]}
			if _, err := w.spool.ReadAt(w.encoded[i].data, offset); err != nil {
				return err
			}
			offset += int64(size)
		}
		err := w.eachColumn(ctx, func(c *chunkEncoder, i int) error {
			if !w.unsettled[i] {
				return nil
			}
			v, cells := &w.busy[i], w.encoded[i].data
			v.Reset(v.Type, g.rows)
			for row := range g.rows {
				cells = datum.ReadCell(cells, v, row)
			}
			return c.encodeColumn(w.fields[i], v, &w.encoded[i])
		})
		if err != nil {
			return err
		}
		if err := w.writeGroup(g.rows); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) writeGroup(rows int) error {
	g := pq.RowGroup{NumRows: int64(rows), FileOffset: w.offset, Ordinal: int16(min(len(w.meta.RowGroups), math.MaxInt16))}
	for _, column := range w.encoded {
		for _, chunk := range column.chunks {
			m := &chunk.MetaData
			if m.DictionaryPageOffset == m.DataPageOffset {
				m.DictionaryPageOffset = 0
			} else {
				m.DictionaryPageOffset += w.offset
			}
			m.DataPageOffset += w.offset
			g.TotalByteSize, g.TotalCompressedSize = g.TotalByteSize+m.TotalUncompressedSize, g.TotalCompressedSize+m.TotalCompressedSize
			g.Columns = append(g.Columns, chunk)
		}
		if err := w.write(column.data); err != nil {
			return err
		}
	}
	w.meta.RowGroups, w.meta.NumRows = append(w.meta.RowGroups, g), w.meta.NumRows+g.NumRows
	return nil
}

// Finish implements [format.BatchWriter].
func (w *writer) Finish(ctx context.Context) error {
	if err := w.collect(); err != nil {
		return err
	}
	for i, f := range w.fields {
		if w.unsettled[i] {
			f.survey(&w.filling[i])
			f.settle()
		}
	}
	if err := w.replay(ctx); err != nil {
		return err
	}
	if rows := w.filling[0].Len(); rows > 0 {
		err := w.eachColumn(ctx, func(c *chunkEncoder, i int) error { return c.encodeColumn(w.fields[i], &w.filling[i], &w.encoded[i]) })
		if err != nil {
			return err
		}
		if err := w.writeGroup(rows); err != nil {
			return err
		}
	}
	return w.writeFooter()
}

func (w *writer) writeFooter() error {
	m := &w.meta
	m.Version, m.CreatedBy, m.Schema = 1, createdBy, []pq.SchemaElement{group("schema", pq.Required, len(w.fields))}
	for _, f := range w.fields {
		m.Schema = f.appendSchema(m.Schema)
	}
	for _, e := range m.Schema {
		if e.Type.Valid {
			m.ColumnOrders = append(m.ColumnOrders, pq.ColumnOrder{Value: &pq.TypeDefinedOrder{}})
		}
	}
	m.KeyValueMetadata = []pq.KeyValue{{Key: typesKey, Value: recordTypes(w.fields)}}
	encoded, err := thrift.Marshal(&compact, m)
	if err != nil {
		return err
	}
	return w.write(appendTrailer(encoded))
}

func appendTrailer(footer []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...)
}

// Abort implements [format.BatchWriter].
func (w *writer) Abort() {
	if w.done != nil {
		_ = w.wait()
	}
	if w.spool != nil {
		w.spool.Close()
		w.spool = nil
	}
}
