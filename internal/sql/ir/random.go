package ir

import (
	"math/bits"
	"sync"
)

// Random is a session's source of random numbers once it has been given a seed.
// It is xoroshiro128**, seeded through SplitMix64, so that a seed gives the
// numbers that it does in PostgreSQL.
type Random struct {
	mu    sync.Mutex
	state [2]uint64
}

// Seed restarts the sequence from a number between -1 and 1.
func (r *Random) Seed(seed float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	x := uint64(int64(seed * (1<<52 - 1)))
	for i := range r.state {
		x += 0x9e3779b97f4a7c15
		z := (x ^ x>>30) * 0xbf58476d1ce4e5b9
		z = (z ^ z>>27) * 0x94d049bb133111eb
		r.state[i] = z ^ z>>31
	}
}

// seeded reports whether r, which may be nil, has been given a seed.
func (r *Random) seeded() bool {
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state != [2]uint64{}
}

// Uint64 returns the next number of a seeded sequence.
func (r *Random) Uint64() uint64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	a, b := r.state[0], r.state[0]^r.state[1]
	r.state = [2]uint64{bits.RotateLeft64(a, 24) ^ b ^ b<<16, bits.RotateLeft64(b, 37)}
	return bits.RotateLeft64(a*5, 7) * 9
}
