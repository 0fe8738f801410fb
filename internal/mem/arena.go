package mem

import "github.com/barge/barge/pgerr"

// MaxArena is the size of a vector's arena at which a computation over several rows gives up
// with ErrBatchTooLarge.
const MaxArena = 32 << 20

// ErrBatchTooLarge asks the caller to repeat a computation with fewer rows.
var ErrBatchTooLarge error = pgerr.New(pgerr.ProgramLimitExceeded, "batch of values is too large")
