//go:build !linux

package command

import (
	"context"
	"os"
)

// Elsewhere the wait for the other end of a named pipe cannot be cancelled.

func openToRead(_ context.Context, path string) (*os.File, error) { return os.Open(path) }

func awaitReader(context.Context, string) (release func()) { return func() {} }
