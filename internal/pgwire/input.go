package pgwire

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
)

const (
	// bufferSize is how much is read or written at a time.
	bufferSize = 64 << 10
	// maxLargeMessage limits the messages that carry SQL or data, and
	// maxSmallMessage the others.
	maxLargeMessage = 1<<30 - 1
	maxSmallMessage = 10000
	maxParams       = math.MaxUint16

	lengthSize = 4
	headerSize = 1 + lengthSize
)

// input cuts a client's bytes into messages. Bodies are read on demand, so COPY
// data goes straight to its reader and an unwanted message takes no memory.
type input struct {
	r *bufio.Reader
	// unread is what remains of the current message.
	unread int
	// position counts bytes up to the end of the current message.
	position int64
	// memory, once there is a session, is charged with large messages.
	memory *mem.Account
	// err is final: after it, where messages begin is unknown.
	err error
}

func newInput(r io.Reader) *input { return &input{r: bufio.NewReaderSize(r, bufferSize)} }

func (in *input) fail(err error) error {
	if in.err == nil {
		in.err = err
	}
	return in.err
}

// take returns the next n bytes, which fit the buffer, until the next read.
func (in *input) take(n int) ([]byte, error) {
	b, err := in.r.Peek(n)
	if err != nil {
		return nil, in.fail(errConnectionLost)
	}
	_, err = in.r.Discard(n)
	return b, err
}

// skip passes over the rest of the current message.
func (in *input) skip() error {
	if in.err != nil {
		return in.err
	}
	if _, err := in.r.Discard(in.unread); err != nil {
		return in.fail(errConnectionLost)
	}
	in.unread = 0
	return nil
}

// next skips the rest of the current message, and reads the next one's header.
func (in *input) next() (kind byte, err error) {
	if err := in.skip(); err != nil {
		return 0, err
	}
	header, err := in.take(headerSize)
	if err != nil {
		return 0, err
	}
	kind = header[0]
	limit := uint32(maxSmallMessage)
	switch kind {
	case 'Q', 'P', 'B', 'F', 'd':
		limit = maxLargeMessage
	case 'D', 'E', 'C', 'S', 'H', 'X', 'c', 'f':
	default:
		return 0, in.fail(pgerr.New(pgerr.ProtocolViolation, "invalid frontend message type %d", kind))
	}
	return kind, in.begin(header, limit)
}

// begin accepts the length in a header.
func (in *input) begin(header []byte, limit uint32) error {
	length := binary.BigEndian.Uint32(header[1:])
	if length < lengthSize || length > limit {
		return in.fail(errMessageLength(header[0], length, limit))
	}
	in.unread = int(length - lengthSize)
	in.position += 1 + int64(length)
	return nil
}

func errMessageLength(kind byte, length, limit uint32) error {
	return pgerr.New(pgerr.ProtocolViolation, "invalid message length").
		WithDetail("A message of type %c has from %d to %d bytes, and this one claims %d.", kind, lengthSize, limit, length)
}

// credential returns the answer to a challenge, until the next read.
func (in *input) credential() ([]byte, error) {
	header, err := in.take(headerSize)
	switch {
	case err != nil:
		return nil, err
	case header[0] == 'X':
		return nil, in.fail(errConnectionLost)
	case header[0] != 'p':
		return nil, in.fail(pgerr.New(pgerr.ProtocolViolation, "expected SASL response, got message type %d", header[0]))
	}
	if err := in.begin(header, maxSmallMessage); err != nil {
		return nil, err
	}
	return in.body()
}

// packet reads a message of the startup phase, which has a length but no kind.
// It has at least four bytes.
func (in *input) packet() ([]byte, error) {
	header, err := in.take(lengthSize)
	if err != nil {
		return nil, err
	}
	length := binary.BigEndian.Uint32(header)
	if length < 2*lengthSize || length > maxSmallMessage {
		return nil, in.fail(pgerr.New(pgerr.ProtocolViolation, "invalid length of startup packet"))
	}
	in.position += int64(length)
	return in.take(int(length - lengthSize))
}

// body returns the current message, until the next read. Memory grows with the
// bytes that arrive, not with the length that the client claims. Having none left is
// the one failure that is not final.
func (in *input) body() ([]byte, error) {
	if n := in.unread; n <= bufferSize {
		in.unread = 0
		return in.take(n)
	}
	var body []byte
	for in.unread > 0 {
		if len(body) == cap(body) {
			grown := make([]byte, len(body), len(body)+min(in.unread, max(len(body), bufferSize)))
			if err := mem.Charge(in.memory, &grown[:1][0], cap(grown)); err != nil {
				return nil, err
			}
			body = grown[:copy(grown, body)]
		}
		n, err := in.read(body[len(body):cap(body)])
		if err != nil {
			return nil, err
		}
		body = body[:len(body)+n]
	}
	return body, nil
}

// read reads from the current message, which is not exhausted.
func (in *input) read(p []byte) (int, error) {
	n, err := in.r.Read(p[:min(len(p), in.unread)])
	in.unread -= n
	if err != nil {
		return n, in.fail(errConnectionLost)
	}
	return n, nil
}
