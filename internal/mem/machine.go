package mem

import "sync"

// machine is the most memory that the process can have.
var machine = sync.OnceValue(func() int64 {
	const assumed = 16 << 30
	if n := machineMemory(); n > 0 {
		return n
	}
	return assumed
})

// DefaultHardLimit returns the size of the pool that goes with a budget. Where the machine
// allows, a session can hold a value of the greatest size.
func DefaultHardLimit(budget int64) int64 {
	const least, budgets = 2 << 30, 6
	return min(max(least, budgets*budget), machine()/2)
}

// DefaultHeapLimit returns the live heap from which the process is in danger, since Go lets
// as much again in garbage build up.
func DefaultHeapLimit(budget int64) int64 { return max(machine()/2, budget+budget/2) }
