package pgwire

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"
)

func TestQuickSocketIsAConn(t *testing.T) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer l.Close()
	client, err := net.Dial("tcp", l.Addr().String())
	must(t, err)
	defer client.Close()
	accepted, err := l.Accept()
	must(t, err)
	defer accepted.Close()
	go func() { _, _ = io.Copy(client, client) }()

	// Small exchanges make it wait awake, and large ones fill the socket's buffer.
	must(t, accepted.(*net.TCPConn).SetWriteBuffer(4096))
	s := quicken(accepted)
	for n := range 300 {
		want := bytes.Repeat([]byte{byte(n)}, 1+n%100/99*(bufferSize-1))
		_, err := s.Write(want)
		must(t, err)
		got := make([]byte, len(want))
		if _, err := io.ReadFull(s, got); err != nil || !bytes.Equal(got, want) {
			t.Fatalf("exchange %d: %v", n, err)
		}
	}
	must(t, s.SetDeadline(time.Now()))
	for _, call := range []func([]byte) (int, error){s.Read, s.Write} {
		if _, err := call(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Errorf("past the deadline: %v", err)
		}
	}
	must(t, errors.Join(s.SetDeadline(time.Time{}), client.(*net.TCPConn).CloseWrite()))
	if _, err := s.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		t.Errorf("at the end: %v", err)
	}
}
