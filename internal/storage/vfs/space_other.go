//go:build !linux

package vfs

import "os"

func allocate(f *os.File, off, n int64) error { return WriteZeros(f, off, n) }

func discard(*os.File, int64, int64) {}
