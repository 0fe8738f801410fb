package pgwire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode/utf8"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/session"
)

// reader takes the fields of a message without copying them. After the first that is
// missing, each is zero.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) bytes(n int) []byte {
	if r.failed = r.failed || n < 0 || n > len(r.rest); r.failed {
		return nil
	}
	b := r.rest[:n:n]
	r.rest = r.rest[n:]
	return b
}

func (r *reader) integer(size int) (n uint32) {
	var b [4]byte
	copy(b[4-size:], r.bytes(size))
	return binary.BigEndian.Uint32(b[:])
}

// name returns a string. Clients repeat their names, so it reuses the last.
func (r *reader) name(last string) string {
	b := r.bytes(bytes.IndexByte(r.rest, 0))
	if r.bytes(1); string(b) == last {
		return last
	}
	return string(b)
}

func (r *reader) formats(dst []int16) []int16 {
	for n := r.integer(2); n > 0 && !r.failed; n-- {
		dst = append(dst, int16(r.integer(2)))
	}
	return dst
}

func (r *reader) end() error {
	if r.failed || len(r.rest) > 0 {
		return malformed(errors.New("the fields do not match the length"))
	}
	return nil
}

// readBinding fills b, reusing its lists. The parameters are parts of body.
func readBinding(body []byte, b *session.Binding) error {
	r := reader{rest: body}
	b.Portal, b.Statement = r.name(b.Portal), r.name(b.Statement)
	b.ParamFormats, b.Params = r.formats(b.ParamFormats[:0]), b.Params[:0]
	for n := r.integer(2); n > 0 && !r.failed; n-- {
		var value []byte
		if size := int32(r.integer(4)); size != -1 {
			value = r.bytes(int(size))
		}
		b.Params = append(b.Params, value)
	}
	b.ResultFormats = r.formats(b.ResultFormats[:0])
	if err := r.end(); err != nil {
		return err
	}
	return checkName(b.Portal)
}

// checkName vets the name of a new statement or portal, which the catalog's views will show.
func checkName(name string) error {
	if utf8.ValidString(name) {
		return nil
	}
	return datum.CheckUTF8([]byte(name))
}
