//go:build !linux && !darwin

package mem

func machineMemory() int64 { return 0 }
