package pgwire

import (
	"slices"
	"sync"

	"github.com/barge/barge/pgerr"
)

// lobbySlack is how many connections may be logging in beyond twice max_connections.
const lobbySlack = 32

var (
	errFull         = pgerr.New(pgerr.TooManyConnections, "sorry, too many clients already")
	errReserved     = pgerr.New(pgerr.TooManyConnections, "remaining connection slots are reserved for roles with the SUPERUSER attribute")
	errCrowded      = errFull.WithDetail("Too many connections have yet to log in.")
	errLoginTimeout = pgerr.New(pgerr.QueryCanceled, "canceling authentication due to timeout")
)

// lobby bounds the connections that have not logged in. When it is full the oldest has
// to go, so that idle sockets cannot keep out a client that is quick to log in.
type lobby struct {
	capacity int

	mu      sync.Mutex
	waiting []*conn
}

func (l *lobby) enter(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) == l.capacity {
		l.waiting[0].end(errCrowded)
		l.waiting = slices.Delete(l.waiting, 0, 1)
	}
	l.waiting = append(l.waiting, c)
}

// leave may be called for a connection that is not there.
func (l *lobby) leave(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if i := slices.Index(l.waiting, c); i >= 0 {
		l.waiting = slices.Delete(l.waiting, i, i+1)
	}
}

// slots counts sessions against max_connections. One is taken only after authentication,
// so that strangers can neither fill them nor learn that they are full.
type slots struct {
	mu sync.Mutex
	// The last of the free slots are reserved for superusers.
	free, reserved int
}

func (s *slots) take(superuser bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.free == 0:
		return errFull
	case s.free <= s.reserved && !superuser:
		return errReserved
	}
	s.free--
	return nil
}

func (s *slots) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free++
}
