//go:build !unix

package mem

func mapMemory(n int) ([]byte, error) { return make([]byte, n), nil }

func unmapMemory([]byte) error { return nil }

func offHeap() int64 { return 0 }
