package rowlock

// Mode is the strength of a row lock. Larger is stronger.
type Mode uint8

// The modes, with PostgreSQL's meanings.
const (
	KeyShare Mode = iota + 1
	Share
	NoKeyUpdate
	Update
)

func (m Mode) conflicts(other Mode) bool { return m+other > KeyShare+NoKeyUpdate }

// Wait says what to do about a row that another transaction has locked.
type Wait uint8

// The wait policies.
const (
	Block Wait = iota
	SkipLocked
	NoWait
)
