package activity

import (
	"slices"
	"sync"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
)

// Notification is a message to those who listen on a channel. It is immutable.
type Notification struct {
	Channel, Payload string
	// Sender is a process id.
	Sender int32
}

const (
	maxChannel = 63
	maxPayload = 7999
	// maxChannels bounds the subscriptions of a session.
	maxChannels = 100_000
	// MaxBacklog is how many bytes of notifications a listener may leave unread. Nobody waits
	// for one that has more, and nothing is dropped behind its back: the next commit that has
	// something for it ends its session.
	MaxBacklog = 64 << 20
	// overhead is about what a notification takes besides its text.
	overhead = 64
)

func (n *Notification) size() int { return len(n.Channel) + len(n.Payload) + overhead }

var errBacklog = pgerr.New(pgerr.ProgramLimitExceeded, "terminating connection because it has too many unread notifications").
	WithDetail("A listener may fall %d MB behind.", MaxBacklog>>20).
	WithHint("Notifications are delivered only between transactions, and only as fast as the client reads them.")

// Hub carries the notifications of one database. Its zero value is ready for use.
//
// A transaction takes a turn before it commits, and publishes afterwards, in the order of the
// turns. So one that has seen another's commit is heard after it, a listener sees the commit
// that it hears of, and commits still share their fsyncs.
type Hub struct {
	mu        sync.Mutex
	listeners map[string]map[*Mailbox]struct{}
	// lastTurn is closed when everyone who has taken a turn has had it.
	lastTurn chan struct{}
}

// Mailbox is one backend's end of a hub. It is for one goroutine at a time.
type Mailbox struct {
	hub     *Hub
	backend *Backend

	// outgoing and changes are what the transaction will do if it commits. sent has the
	// members of outgoing.
	outgoing []*Notification
	sent     map[Notification]struct{}
	changes  []change

	// channels is in order of subscription.
	channels []string
	// incoming, its size and overflowed are guarded by Hub.mu.
	incoming   []*Notification
	backlog    int
	overflowed bool
}

// A change begins or ends listening. Without a channel it ends all.
type change struct {
	channel string
	listen  bool
}

// Mailbox returns an empty one.
func (h *Hub) Mailbox(b *Backend) Mailbox { return Mailbox{hub: h, backend: b} }

// Usage returns the share of MaxBacklog that the slowest listener has unread.
func (h *Hub) Usage() float64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	most := 0
	for _, listeners := range h.listeners {
		for m := range listeners {
			most = max(most, m.backlog)
		}
	}
	return min(float64(most)/MaxBacklog, 1)
}

// Notify sends a notification when the transaction commits, unless it has sent the same.
func (m *Mailbox) Notify(channel, payload string) error {
	switch {
	case channel == "":
		return pgerr.New(pgerr.InvalidParameterValue, "channel name cannot be empty")
	case len(channel) > maxChannel:
		return pgerr.New(pgerr.InvalidParameterValue, "channel name too long")
	case len(payload) > maxPayload:
		return pgerr.New(pgerr.InvalidParameterValue, "payload string too long")
	}
	n := Notification{channel, payload, m.backend.ProcessID}
	if _, ok := m.sent[n]; ok {
		return nil
	}
	// The set has a copy of the header, and room to spare.
	if err := mem.Charge(m.backend.Memory, &n, n.size()+2*overhead); err != nil {
		return err
	}
	if m.sent == nil {
		m.sent = map[Notification]struct{}{}
	}
	m.sent[n], m.outgoing = struct{}{}, append(m.outgoing, &n)
	return nil
}

// Listen subscribes to a channel when the transaction commits.
func (m *Mailbox) Listen(channel string) error {
	if len(m.channels)+len(m.changes) >= maxChannels {
		return pgerr.New(pgerr.ProgramLimitExceeded, "too many channels").
			WithDetail("A session's channels and its transaction's LISTEN and UNLISTEN statements may number %d.", maxChannels)
	}
	m.changes = append(m.changes, change{channel, true})
	return nil
}

// Unlisten leaves a channel, or all if none is named, when the transaction commits.
func (m *Mailbox) Unlisten(channel string) {
	if m.Listening() || len(m.changes) > 0 {
		m.changes = append(m.changes, change{channel, false})
	}
}

// Listening reports whether there are any Channels.
func (m *Mailbox) Listening() bool { return len(m.channels) > 0 }

// Channels returns those that committed transactions have subscribed to.
func (m *Mailbox) Channels() []string { return slices.Clone(m.channels) }

// Mark is a point in a transaction. The zero value is its start.
type Mark struct{ outgoing, changes int }

// Mark returns the present point.
func (m *Mailbox) Mark() Mark { return Mark{len(m.outgoing), len(m.changes)} }

// RollbackTo forgets what the transaction has asked for since a mark.
func (m *Mailbox) RollbackTo(mark Mark) {
	if mark == (Mark{}) {
		m.outgoing, m.sent, m.changes = nil, nil, nil
		return
	}
	for _, n := range m.outgoing[mark.outgoing:] {
		delete(m.sent, *n)
	}
	m.outgoing, m.changes = slices.Delete(m.outgoing, mark.outgoing, len(m.outgoing)), m.changes[:mark.changes]
}

// Pending reports whether the transaction has asked for anything, and so must use Commit.
func (m *Mailbox) Pending() bool { return m.Mark() != Mark{} }

// Commit calls commit, and does what the transaction has asked for if that succeeds. It may
// then wait for other commits to end, so commit must release the transaction's locks.
func (m *Mailbox) Commit(commit func() error) error {
	h, turn := m.hub, make(chan struct{})
	h.mu.Lock()
	before := h.lastTurn
	h.lastTurn = turn
	h.mu.Unlock()
	defer close(turn)

	outgoing, changes := m.outgoing, m.changes
	m.RollbackTo(Mark{})
	err := commit()
	if before != nil {
		<-before
	}
	if err == nil {
		h.mu.Lock()
		defer h.mu.Unlock()
		m.apply(changes)
		h.publish(outgoing)
	}
	return err
}

// Close leaves all channels at once.
func (m *Mailbox) Close() {
	if m.Listening() {
		m.hub.mu.Lock()
		defer m.hub.mu.Unlock()
		m.apply([]change{{}})
	}
}

func (m *Mailbox) apply(changes []change) {
	left := false
	for _, c := range changes {
		switch {
		case !c.listen:
			m.channels, left = slices.DeleteFunc(m.channels, func(name string) bool { return m.leaves(name, c) }), true
		case !m.hears(c.channel):
			m.join(c.channel)
		}
	}
	if left {
		m.incoming = slices.DeleteFunc(m.incoming, func(n *Notification) bool { return !m.hears(n.Channel) })
		m.backlog = 0
		for _, n := range m.incoming {
			m.backlog += n.size()
		}
	}
}

func (m *Mailbox) hears(channel string) bool {
	_, ok := m.hub.listeners[channel][m]
	return ok
}

func (m *Mailbox) join(channel string) {
	h := m.hub
	if h.listeners == nil {
		h.listeners = map[string]map[*Mailbox]struct{}{}
	}
	if h.listeners[channel] == nil {
		h.listeners[channel] = map[*Mailbox]struct{}{}
	}
	h.listeners[channel][m], m.channels = struct{}{}, append(m.channels, channel)
}

// leaves takes the mailbox off a channel if a change says so, and reports whether it does.
func (m *Mailbox) leaves(channel string, c change) bool {
	if c.channel != "" && c.channel != channel {
		return false
	}
	listeners := m.hub.listeners
	if delete(listeners[channel], m); len(listeners[channel]) == 0 {
		delete(listeners, channel)
	}
	return true
}

func (h *Hub) publish(outgoing []*Notification) {
	// A listener is judged by what earlier commits have left it, so that no single one is too large.
	reached := map[*Mailbox]bool{}
	for _, n := range outgoing {
		for m := range h.listeners[n.Channel] {
			if !reached[m] {
				reached[m], m.overflowed = true, m.overflowed || m.backlog >= MaxBacklog
			}
			if !m.overflowed {
				m.incoming, m.backlog = append(m.incoming, n), m.backlog+n.size()
			}
		}
	}
	for m := range reached {
		if m.overflowed {
			m.incoming, m.backlog = nil, 0
			m.backend.Terminate(errBacklog)
		} else {
			m.backend.Notified()
		}
	}
}

// Take returns the notifications that have arrived, the oldest first.
func (m *Mailbox) Take() []*Notification {
	if !m.Listening() {
		return nil
	}
	m.hub.mu.Lock()
	defer m.hub.mu.Unlock()
	taken := m.incoming
	m.incoming, m.backlog = nil, 0
	return taken
}
