package heap

import "github.com/barge/barge/tableam"

// MorselOf returns the morsel in which a scan, which must be of a heap, would find
// a row id. It may lie beyond the last one.
func MorselOf(s tableam.Scan, id tableam.RowID) int { return int(id>>slotBits) / s.(*scan).morsel }
