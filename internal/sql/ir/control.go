package ir

// The statements here act on the session, and need no catalog.

// Mode is one characteristic of a transaction, as a value for the setting that
// holds it: transaction_isolation, transaction_read_only or
// transaction_deferrable.
type Mode struct{ Setting, Value string }

// Begin opens a transaction block.
type Begin struct {
	// Start records the spelling START TRANSACTION.
	Start bool
	Modes []Mode
}

// Command returns "BEGIN" or "START TRANSACTION".
func (s *Begin) Command() string {
	if s.Start {
		return "START TRANSACTION"
	}
	return "BEGIN"
}

// End commits or rolls back the transaction.
type End struct {
	Commit bool
	// Chain opens a new block with the same modes.
	Chain bool
}

// Command returns "COMMIT" or "ROLLBACK".
func (s *End) Command() string {
	if s.Commit {
		return "COMMIT"
	}
	return "ROLLBACK"
}

// Savepoint acts on the latest savepoint that has a name.
type Savepoint struct {
	Action SavepointAction
	Name   string
}

// SavepointAction is what a Savepoint does.
type SavepointAction uint8

// The actions.
const (
	DefineSavepoint SavepointAction = iota
	ReleaseSavepoint
	RollbackToSavepoint
)

// Command returns "SAVEPOINT", "RELEASE" or "ROLLBACK".
func (s *Savepoint) Command() string {
	return [...]string{"SAVEPOINT", "RELEASE", "ROLLBACK"}[s.Action]
}

// SetModes is SET TRANSACTION, or SET SESSION CHARACTERISTICS if Defaults is set.
type SetModes struct {
	Modes           []Mode
	Defaults, Local bool
}

// Command returns "SET".
func (*SetModes) Command() string { return "SET" }

// SetSnapshot is SET TRANSACTION SNAPSHOT.
type SetSnapshot struct{ Name string }

// Command returns "SET".
func (*SetSnapshot) Command() string { return "SET" }

// Set changes a setting.
type Set struct {
	Name string
	// Values is empty for DEFAULT and FROM CURRENT.
	Values []SetValue
	// Local ends the change with the transaction.
	Local       bool
	FromCurrent bool
}

// SetValue is one item on the right of a SET.
type SetValue struct {
	Text string
	// Number marks a numeric literal, which a list of names does not quote.
	Number bool
}

// Command returns "SET".
func (*Set) Command() string { return "SET" }

// Reset gives one setting, or all, the value that the session began with.
type Reset struct {
	Name string
	All  bool
}

// Command returns "RESET".
func (*Reset) Command() string { return "RESET" }

// Show returns the value of one setting, or of all.
type Show struct {
	Name string
	All  bool
}

// Command returns "SHOW".
func (*Show) Command() string { return "SHOW" }

// Deallocate drops one prepared statement, or all that have a name.
type Deallocate struct {
	Name string
	All  bool
}

// Command returns "DEALLOCATE" or "DEALLOCATE ALL".
func (s *Deallocate) Command() string {
	if s.All {
		return "DEALLOCATE ALL"
	}
	return "DEALLOCATE"
}
