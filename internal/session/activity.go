package session

import (
	"sync"
	"time"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/pgerr"
)

// Backend returns the session as others see it.
func (s *Session) Backend() *activity.Backend { return s.backend }

// Statement returns the text of the present request.
func (s *Session) Statement() string { return s.text }

// Listening reports whether notifications are to be sent as they come: the session listens
// on a channel, and is between transactions.
func (s *Session) Listening() bool { return s.state == idle && s.conn.Mailbox().Listening() }

// Notifications takes those that have come, for a session that is Listening.
func (s *Session) Notifications() []*activity.Notification { return s.conn.Mailbox().Take() }

// reportRunning shows others the request that begins.
func (s *Session) reportRunning() {
	began := s.transactionTime
	if !s.inTransaction() {
		began = 0
	}
	s.backend.Run(s.text, s.statementTime, began)
}

// inTransaction is false in a block that has failed with nothing left to roll back.
func (s *Session) inTransaction() bool {
	return s.state == implicit || s.state == block || s.txn != nil
}

func (s *Session) reportResting() {
	state := [...]activity.State{implicit: activity.IdleInTransaction, block: activity.IdleInTransaction, failed: activity.IdleInFailedTransaction}[s.state]
	// The monotonic clock costs half as much as the time of day.
	s.backend.Rest(state, s.statementTime+time.Since(s.statementStart).Microseconds())
	s.reportApplication()
	s.text, s.started = "", nil
}

var applicationName = sync.OnceValue(func() *definition { return lookup("application_name") })

func (s *Session) reportApplication() {
	if name := s.settings.current.get(applicationName()); name != s.application {
		s.application = name
		s.backend.Update(func(status *activity.Status) { status.Application = name })
	}
}

func (h *host) Statement() string         { return h.text }
func (h *host) Warn(warning *pgerr.Error) { h.Notify(command.Warning, warning) }

func (h *host) Sleeping(sleeping bool) {
	h.backend.Update(func(status *activity.Status) { status.Sleeping = sleeping })
}
