package ir

// Comparisons returns the operators of an ANY or ALL, one for each column.
func (e *Subquery) Comparisons() []*Call {
	if e.Compare != nil {
		return []*Call{e.Compare}
	}
	return e.Pairs
}
