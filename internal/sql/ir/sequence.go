package ir

import "github.com/barge/barge/internal/catalog"

// Sequences hands out the values of sequences, and remembers them for a connection.
type Sequences interface {
	// NextValues fills dst from a sequence that is locked in RowExclusive mode.
	NextValues(rel *catalog.Relation, dst []int64) error
	// SetSequence moves a sequence that is locked likewise.
	SetSequence(rel *catalog.Relation, last int64, called bool) error
	// CurrentValue returns what the connection last had from a sequence, if anything.
	CurrentValue(id catalog.OID) (value int64, ok bool)
	// LastSequence returns the sequence of the last NextValues, or zero.
	LastSequence() catalog.OID
}

// Draws reports whether the node e itself takes the next value of a sequence.
func Draws(e Expr) bool {
	call, ok := e.(*Call)
	return ok && call.Func.Name == "nextval"
}
