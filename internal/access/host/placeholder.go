package host

import (
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// Each of these is a placeholder.

func (pageFile) Truncate(_, _ tableam.PageNo) (bool, error) {
	return false, pgerr.Unsupported("placeholder")
}
func (noPageFile) Truncate(_, _ tableam.PageNo) (bool, error) {
	return false, pgerr.Unsupported("placeholder")
}
func (f blockFile) View(ref tableam.BlockRef, read func([]byte) error) error {
	b, err := f.Read(ref, nil)
	if err != nil {
		return err
	}
	return read(b)
}
func (blockFile) Retain(func(func(tableam.BlockRef)) error) error {
	return pgerr.Unsupported("placeholder")
}
func (blockFile) Sparse(tableam.BlockRef) bool { return false }
