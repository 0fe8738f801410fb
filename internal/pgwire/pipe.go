package pgwire

import (
	"bytes"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/barge/barge/internal/work"
)

// pipeCapacity is how far a writer may run ahead of its reader. Without that
// slack, as in net.Pipe, two ends that write at once would wait for each other.
const pipeCapacity = 4 * bufferSize

// pipe is one end of an in-process connection.
type pipe struct {
	in, out *stream
	onClose func()
	// afterWrite, unless nil, is called after each write.
	afterWrite atomic.Pointer[func()]
}

// newPipe returns the two ends of a connection. Closing either calls onClose.
func newPipe(onClose func()) (client, server *pipe) {
	up, down := newStream(), newStream()
	return &pipe{in: down, out: up, onClose: onClose}, &pipe{in: up, out: down, onClose: onClose}
}

func (p *pipe) Read(b []byte) (int, error) { return p.in.read(b) }
func (p *pipe) LocalAddr() net.Addr        { return pipeAddr{} }
func (p *pipe) RemoteAddr() net.Addr       { return pipeAddr{} }

func (p *pipe) Write(b []byte) (int, error) {
	n, err := p.out.write(b)
	if after := p.afterWrite.Load(); after != nil {
		(*after)()
	}
	return n, err
}

// Close lets the other end read what has been written, and then io.EOF.
func (p *pipe) Close() error {
	p.in.close()
	p.out.close()
	p.onClose()
	return nil
}

func (p *pipe) SetDeadline(t time.Time) error {
	p.in.setDeadline(&p.in.readBy, t)
	return p.SetWriteDeadline(t)
}

func (p *pipe) SetReadDeadline(t time.Time) error {
	p.in.setDeadline(&p.in.readBy, t)
	return nil
}

func (p *pipe) SetWriteDeadline(t time.Time) error {
	p.out.setDeadline(&p.out.writeBy, t)
	return nil
}

// stopWaitingAt is like SetDeadline, but fails only the reads and writes that would block.
func (p *pipe) stopWaitingAt(t time.Time) {
	p.in.setDeadline(&p.in.waitUntil, t)
	p.out.setDeadline(&p.out.waitForRoomUntil, t)
}

type pipeAddr struct{}

func (pipeAddr) Network() string { return "pipe" }
func (pipeAddr) String() string  { return "in-process" }

// stream is one direction of a pipe.
type stream struct {
	mu      sync.Mutex
	changed sync.Cond
	buf     bytes.Buffer
	// answered is how many of the written bytes the reader has replied to in full.
	written, answered int64
	closed            bool

	readBy, writeBy             deadline
	waitUntil, waitForRoomUntil deadline
}

type deadline struct {
	at    time.Time
	timer *time.Timer
}

func (d *deadline) passed() bool { return !d.at.IsZero() && time.Until(d.at) <= 0 }

func (d *deadline) stop() {
	if d.timer != nil {
		d.timer.Stop()
	}
}

func newStream() *stream {
	s := &stream{}
	s.changed.L = &s.mu
	return s
}

func (s *stream) read(b []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		switch {
		case s.readBy.passed():
			return 0, os.ErrDeadlineExceeded
		case s.buf.Len() > 0:
			s.changed.Broadcast()
			return s.buf.Read(b)
		case s.closed:
			return 0, io.EOF
		case s.waitUntil.passed():
			return 0, os.ErrDeadlineExceeded
		}
		s.changed.Wait()
	}
}

func (s *stream) write(b []byte) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		switch {
		case s.closed:
			return n, net.ErrClosed
		case s.writeBy.passed():
			return n, os.ErrDeadlineExceeded
		}
		if size := min(len(b)-n, pipeCapacity-s.buf.Len()); size > 0 {
			s.buf.Write(b[n : n+size])
			s.written += int64(size)
			s.changed.Broadcast()
			n += size
		}
		if n == len(b) {
			return n, nil
		} else if s.waitForRoomUntil.passed() {
			return n, os.ErrDeadlineExceeded
		}
		s.changed.Wait()
	}
}

// total returns the number of bytes ever written.
func (s *stream) total() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.written
}

func (s *stream) setAnswered(position int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.answered = position
}

func (s *stream) isUnanswered() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.answered < s.written
}

func (s *stream) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	for _, d := range [...]*deadline{&s.readBy, &s.writeBy, &s.waitUntil, &s.waitForRoomUntil} {
		d.stop()
	}
	s.changed.Broadcast()
}

func (s *stream) setDeadline(d *deadline, t time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	d.stop()
	*d = deadline{at: t}
	if d.passed() {
		s.changed.Broadcast()
	} else if !t.IsZero() && !s.closed {
		d.timer = time.AfterFunc(time.Until(t), work.Contained(s.wake))
	}
}

func (s *stream) wake() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changed.Broadcast()
}
