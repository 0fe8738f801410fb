package ir

import (
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
)

// CreateRoutine is CREATE [OR REPLACE] FUNCTION or PROCEDURE.
type CreateRoutine struct {
	// Schema is as written, and may be empty.
	Schema string
	// Function lacks its OID, its Namespace and its Attributes.
	Function   *catalog.Function
	Attributes RoutineAttributes
	Replace    bool
}

// Command returns "CREATE FUNCTION" or "CREATE PROCEDURE".
func (s *CreateRoutine) Command() string { return "CREATE " + strings.ToUpper(s.Function.Kind()) }

// RoutineAttributes are the attributes that a statement gives a routine. Those that
// it does not mention are nil.
type RoutineAttributes struct {
	Volatility                         *catalog.Volatility
	Parallel                           *catalog.Parallelism
	Strict, SecurityDefiner, Leakproof *bool
	Cost, Rows                         *float64
	// Settings has a Set or a Reset for each such clause.
	Settings []Statement
}

// AlterRoutine changes the attributes of a function or a procedure.
type AlterRoutine struct {
	Target     ObjectName
	Attributes RoutineAttributes
}

// Command returns ALTER and the kind of routine.
func (s *AlterRoutine) Command() string { return "ALTER " + strings.ToUpper(string(s.Target.Class)) }

// CallProcedure is CALL.
type CallProcedure struct {
	Procedure *catalog.Function
	// Inputs computes one row, with a value for each input parameter.
	Inputs *Query
	// Result is void, or the row of the output parameters.
	Result sqltype.Type
	// OutputArgs has, for each output parameter, the position of its argument in the
	// call, or -1 if it was left to its default.
	OutputArgs []int
}

// Command returns "CALL".
func (*CallProcedure) Command() string { return "CALL" }

// Do runs a block of PL/pgSQL.
type Do struct {
	// Block is a function that is not in the catalog.
	Block *catalog.Function
}

// Command returns "DO".
func (*Do) Command() string { return "DO" }

// Motion is a way to move a cursor.
type Motion struct {
	Kind MotionKind
	// Count may be negative. It is math.MaxInt64 for ALL.
	Count int64
}

// MotionKind says what the count of a Motion means.
type MotionKind uint8

// The kinds of motion. The first two pass over rows, and the others jump to one.
const (
	MoveForward MotionKind = iota
	MoveBackward
	MoveAbsolute
	MoveRelative
)
