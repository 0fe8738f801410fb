//go:build !linux

package mem

func preferHugePages([]byte) {}

func adviseHeap(int64) {}
