package activity

import (
	"crypto/rand"
	"crypto/tls"
	"net"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
)

// Client is how others reach a backend. Its methods are called from any goroutine, and
// must not block.
type Client interface {
	// Cancel interrupts the running request, if there is one.
	Cancel()
	// Terminate cancels it too, and has the backend closed.
	Terminate(cause error)
	// Notified says that a listener has notifications to take.
	Notified()
}

// Kind says what a backend works for.
type Kind uint8

// The kinds. Only sessions count against limits on connections.
const (
	// Internal is the engine's own work, which reports leave out.
	Internal Kind = iota
	Session
	Autovacuum
	Refresh
)

// String names the kind as pg_stat_activity does.
func (k Kind) String() string {
	return [...]string{"internal", "client backend", "autovacuum worker", "refresh worker"}[k]
}

// Identity is what never changes about a backend.
type Identity struct {
	Kind Kind
	// Role is the one that has logged in.
	Database, Role catalog.OID
	Endpoints
}

// Endpoints describes a client's connection. It is empty for one in this process, and TLS is
// nil unless it is encrypted.
type Endpoints struct {
	Remote, Local net.Addr
	TLS           *tls.ConnectionState
}

// Backend is a series of transactions in one database. It is safe for concurrent use.
type Backend struct {
	Identity
	ProcessID int32
	// Started, Secret, Client and gone are set as the backend is listed. A cancel request must
	// quote Secret.
	Started int64
	Secret  [4]byte
	Client
	gone chan struct{}

	// Memory is charged with what the backend holds and cannot spill. It is nil for the
	// engine's own work.
	Memory *mem.Account
	// starved is when the guard last cancelled it.
	starved atomic.Int64

	totals *Totals

	mu     sync.Mutex
	status Status
	// ledger has the counts that totals lacks, with the time up to accounted.
	ledger    ledger
	accounted int64
}

// State is what a backend is doing.
type State uint8

// The states.
const (
	Idle State = iota
	Active
	IdleInTransaction
	IdleInFailedTransaction
)

func (s State) String() string {
	return [...]string{"idle", "active", "idle in transaction", "idle in transaction (aborted)"}[s]
}

// Status is a backend at one moment. A time is zero if there has been no such event.
type Status struct {
	State State
	// Query is the present statement, or else the last.
	Query, Application string
	// Transaction numbers the backend's transactions. TransactionStart is zero outside one.
	Transaction                           uint64
	TransactionStart, QueryStart, Changed int64
	// WriteID is the transaction's first, if it has written.
	WriteID uint64
	// Sleeping is set inside pg_sleep.
	Sleeping bool
	// Copy is the COPY that is running, if any.
	Copy *Copy
}

const (
	// maxQuery is the most bytes that are shown of a statement.
	maxQuery = 1023
	// maxKept is the size above which a statement's memory is worth a copy to set free.
	maxKept = 64 << 10
)

func (b *Backend) start(client Client) {
	b.Started, b.Client, b.gone = Now(), client, make(chan struct{})
	b.status.Changed, b.accounted = b.Started, b.Started
	rand.Read(b.Secret[:])
	if b.Kind == Session {
		b.ledger.Sessions++
	}
}

func (b *Backend) finish(cause error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch code := pgerr.CodeOf(cause); code {
	case "":
	case pgerr.ConnectionFailure:
		b.ledger.Abandoned++
	case pgerr.AdminShutdown:
		b.ledger.Killed++
	default:
		b.ledger.Fatal++
	}
	b.account(Now())
	b.totals.take(&b.ledger)
}

// Gone is closed when a listed backend has released everything and left the list.
func (b *Backend) Gone() <-chan struct{} { return b.gone }

// Status returns the backend as it is now.
func (b *Backend) Status() Status {
	b.mu.Lock()
	s := b.status
	b.mu.Unlock()
	// It is noted before anything has checked it.
	s.Query = strings.ToValidUTF8(chars.Clip(s.Query, maxQuery), "\uFFFD")
	return s
}

// account books the time that has passed in the present state.
func (b *Backend) account(now int64) {
	if now <= b.accounted || b.Kind != Session {
		return
	}
	passed := now - b.accounted
	b.accounted = now
	b.ledger.SessionTime += passed
	switch b.status.State {
	case Active:
		b.ledger.ActiveTime += passed
	case IdleInTransaction, IdleInFailedTransaction:
		b.ledger.IdleInTransactionTime += passed
	}
}

// Run notes the start of a statement, in a transaction that began at some time.
func (b *Backend) Run(query string, now, transactionStart int64) {
	if len(query) > maxKept {
		query = strings.Clone(query[:maxQuery+1])
	}
	b.mu.Lock()
	b.account(now)
	s := &b.status
	s.State, s.Query, s.QueryStart, s.Changed, s.TransactionStart = Active, query, now, now, transactionStart
	b.mu.Unlock()
}

// Rest notes that the client has had all its replies.
func (b *Backend) Rest(state State, now int64) {
	b.mu.Lock()
	b.account(now)
	b.status.State, b.status.Changed = state, now
	b.mu.Unlock()
}

// EndTransaction counts a commit or a rollback.
func (b *Backend) EndTransaction(committed bool) {
	b.mu.Lock()
	if committed {
		b.ledger.Commits++
	} else {
		b.ledger.Rollbacks++
	}
	b.status.Transaction++
	b.status.TransactionStart, b.status.WriteID = 0, 0
	b.mu.Unlock()
}

// Update makes any other change to the status.
func (b *Backend) Update(change func(*Status)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change(&b.status)
}
