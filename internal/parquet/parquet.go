// Package parquet reads and writes Parquet files for COPY.
//
//	[ PAR1 ] row group... [ footer ] [ its length : 4 ] [ PAR1 ]
//	row group     a chunk for each leaf of the schema
//	chunk         [ dictionary page ] data page...
//	data page     [ header ] [ repetition levels ] [ definition levels ] [ values ]
//
// parquet-go supplies the metadata's types, Thrift and the kernels that pack bits. Pages
// are walked here, since its own readers and writers box each value and decode a page
// whole, at whatever size the page claims.
//
// A value is read in three steps, each a loop over a block of one leaf: to its physical
// form, to the SQL type that is natural for its annotation, and to the type of the table.
// Nothing that a file says is trusted: every size is checked before it is allocated.
package parquet

import "github.com/barge/barge/pgerr"

// Codec implements format.Codec.
type Codec struct{}

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
)

// The limits of a file that is read.
const (
	maxFooter     = 256 << 20
	maxPageHeader = 16 << 20
	// maxDepth bounds the nesting of the schema, and that of the metadata itself.
	maxDepth = 100
	// maxListed bounds the row groups of a file, and the fields of its schema.
	maxListed = 1 << 20
	// maxHeld bounds the memory for the current page and rows of all columns together. A wide
	// file is allowed heldPerLeaf more for each leaf, as far as its size bears that out.
	maxHeld     = 1 << 30
	heldPerLeaf = 4 << 20
	heldPerByte = 16
)

func damaged(detail string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.BadCopyFileFormat, "Parquet file is damaged").WithDetail(detail, args...)
}

var errTooLarge = pgerr.New(pgerr.ProgramLimitExceeded, "pages or rows of the Parquet file are too large").
	WithDetail("One page of each column must fit in %d MB, and %d MB more for each column.", maxHeld>>20, heldPerLeaf>>20).
	WithHint("Write the file with smaller pages or row groups.")

// A budget counts the buffers of one worker.
type budget struct{ held, limit int64 }

// grow raises the size that is counted for one buffer.
func (b *budget) grow(counted *int, size int) error {
	if size > *counted {
		if b.held, *counted = b.held+int64(size-*counted), size; size > maxHeld || b.held > b.limit {
			return errTooLarge
		}
	}
	return nil
}
