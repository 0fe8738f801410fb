package ir

// DeclareCursor opens a cursor on a query.
type DeclareCursor struct {
	Name string
	// Text is the statement as it was written.
	Text  string
	Query *Query
	// Hold lets the cursor outlive its transaction, if that commits.
	Scroll, Hold bool
	// Binary is the format of a FETCH whose client does not choose one.
	Binary bool
}

// Command returns "DECLARE CURSOR".
func (*DeclareCursor) Command() string { return "DECLARE CURSOR" }

// Fetch moves a cursor and, unless it is a MOVE, returns the rows that it passes.
type Fetch struct {
	Name   string
	Motion Motion
	Move   bool
	// Columns are the cursor's, if it was open when the statement was bound.
	Columns []Column
}

// Command returns "FETCH" or "MOVE".
func (s *Fetch) Command() string {
	if s.Move {
		return "MOVE"
	}
	return "FETCH"
}

// CloseCursor closes a cursor, or all of them if Name is empty.
type CloseCursor struct{ Name string }

// Command returns "CLOSE CURSOR" or "CLOSE CURSOR ALL".
func (s *CloseCursor) Command() string {
	if s.Name == "" {
		return "CLOSE CURSOR ALL"
	}
	return "CLOSE CURSOR"
}
