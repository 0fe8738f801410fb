package parquet

import (
	"encoding/binary"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	pq "github.com/parquet-go/parquet-go/format"

	"github.com/barge/barge/pgerr"
)

// footer is the part of a file's metadata that reading needs. The whole would take ten
// times the memory for each chunk.
type footer struct {
	Schema     thrift.Slice[pq.SchemaElement] `thrift:"2,required"`
	Rows       int64                          `thrift:"3,required"`
	Groups     thrift.Slice[rowGroup]         `thrift:"4,required"`
	Properties thrift.Slice[pq.KeyValue]      `thrift:"5,optional"`
	CreatedBy  string                         `thrift:"6,optional"`
	Encryption pq.EncryptionAlgorithm         `thrift:"8,optional"`
}

type rowGroup struct {
	Chunks thrift.Slice[chunk] `thrift:"1,required"`
	Bytes  int64               `thrift:"2,required"`
	Rows   int64               `thrift:"3,required"`
}

type chunk struct {
	OtherFile string     `thrift:"1,optional"`
	Pages     chunkPages `thrift:"3,required"`
}

type chunkPages struct {
	Type       pq.Type                   `thrift:"1,required"`
	Codec      pq.CompressionCodec       `thrift:"4,required"`
	Entries    int64                     `thrift:"5,required"`
	Bytes      int64                     `thrift:"7,required"`
	Properties thrift.Slice[pq.KeyValue] `thrift:"8,optional"`
	Data       int64                     `thrift:"9,required"`
	Dictionary int64                     `thrift:"11,optional"`
}

// File is a Parquet file whose footer has been read.
type File struct {
	// pages is all that comes before the footer.
	pages   *io.SectionReader
	footer  footer
	columns []*node
	leaves  int
}

// ReadFooter checks that data is a Parquet file, and reads its schema.
func ReadFooter(data *io.SectionReader) (*File, error) {
	const trailer = 8
	var head [len(magic)]byte
	var tail [trailer]byte
	if data.Size() >= int64(len(head)) {
		if err := readAt(data, head[:], 0); err != nil {
			return nil, err
		}
	}
	if data.Size() >= int64(len(head)+trailer) {
		if err := readAt(data, tail[:], data.Size()-trailer); err != nil {
			return nil, err
		}
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	start := data.Size() - trailer - size
	switch {
	case string(head[:]) == encryptedMagic:
		return nil, errEncrypted
	case string(head[:]) != magic:
		return nil, pgerr.New(pgerr.BadCopyFileFormat, "file is not in Parquet format").WithDetail(`It does not start with "%s".`, magic)
	case string(tail[4:]) != magic:
		return nil, damaged("It has no footer, and may have been cut short.")
	case start < int64(len(head)):
		return nil, damaged("Its footer is longer than the file.")
	case size > maxFooter:
		return nil, pgerr.New(pgerr.ProgramLimitExceeded, "footer of the Parquet file is larger than %d MB", maxFooter>>20)
	}
	encoded := make([]byte, size)
	if err := readAt(data, encoded, start); err != nil {
		return nil, err
	}
	f := &File{pages: io.NewSectionReader(data, 0, start)}
	if _, err := unmarshal(encoded, &f.footer); err != nil {
		return nil, damaged("Its footer cannot be decoded.")
	}
	if f.footer.Encryption.Value != nil {
		return nil, errEncrypted
	}
	if err := f.readSchema(); err != nil {
		return nil, err
	}
	return f, f.checkGroups()
}

var errEncrypted = pgerr.New(pgerr.FeatureNotSupported, "encrypted Parquet files are not supported")

func (f *File) checkGroups() error {
	var rows int64
	for _, g := range f.footer.Groups {
		if rows += g.Rows; g.Rows < 0 || rows < 0 || g.Rows > 0 && len(g.Chunks) != f.leaves {
			return damaged("A row group does not agree with the schema.")
		}
	}
	// Some writers leave the total out.
	if f.footer.Rows != 0 && rows != f.footer.Rows {
		return damaged("Its row groups have %d rows, not %d.", rows, f.footer.Rows)
	}
	return nil
}

func readAt(r *io.SectionReader, dst []byte, offset int64) error {
	switch n, err := r.ReadAt(dst, offset); {
	case n == len(dst):
		return nil
	case errors.Is(err, io.EOF):
		return damaged("It ends too soon.")
	default:
		if e, ok := errors.AsType[*pgerr.Error](err); ok {
			return e
		}
		return pgerr.New(pgerr.IOError, "could not read from COPY file: %v", err)
	}
}

var compact thrift.CompactProtocol

// unmarshal decodes the structure that b starts with, and returns its length.
func unmarshal[T any](b []byte, into *T) (int, error) {
	r := compact.NewReaderFromBytes(b)
	if err := checkShape(r, thrift.STRUCT, 0); err != nil {
		return 0, err
	}
	r.ResetBytes(b)
	err := thrift.NewDecoder(r).Decode(into)
	return r.BytesRead(), err
}

var errShape = errors.New("not Parquet's metadata")

// checkShape passes over a value. The library's decoder would follow any nesting until the
// stack overflowed, which ends the process.
func checkShape(r thrift.Reader, t thrift.Type, depth int) (err error) {
	if depth > maxDepth {
		return errShape
	}
	switch t {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = r.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = r.ReadInt64()
	case thrift.DOUBLE:
		_, err = r.ReadFloat64()
	case thrift.BINARY:
		_, err = r.ReadBytes()
	case thrift.LIST, thrift.SET:
		var list thrift.List
		if list, err = r.ReadList(); list.Size > maxListed {
			return errShape
		}
		for i := int32(0); i < list.Size && err == nil; i++ {
			err = checkShape(r, list.Type, depth+1)
		}
	case thrift.STRUCT:
		for err == nil {
			var field thrift.Field
			if field, err = r.ReadField(); err != nil || field.Type == thrift.STOP {
				break
			}
			// A boolean field has its value in its type.
			if field.Type != thrift.TRUE && field.Type != thrift.FALSE {
				err = checkShape(r, field.Type, depth+1)
			}
		}
	default:
		err = errShape
	}
	return err
}
