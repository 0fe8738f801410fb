//go:build !linux

package work

func yieldThread() {}

func shortenSlices(bool) {}
