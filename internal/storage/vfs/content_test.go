package vfs

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCopiesInMemoryAreIndependent(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	files, models := []File{NewMemFile()}, [][]byte{nil}
	resize := func(b []byte, n int) []byte { return append(b[:min(n, len(b))], make([]byte, max(0, n-len(b)))...) }
	for step := range 300 {
		i, at := r.IntN(len(files)), r.IntN(3*chunkSize)>>r.IntN(4)
		switch r.IntN(8) {
		case 0:
			copied := NewMemFile()
			ok(t, Copy(copied, files[i]))
			files, models = append(files, copied), append(models, slices.Clone(models[i]))
			files, models = files[max(0, len(files)-4):], models[max(0, len(models)-4):]
		case 1:
			ok(t, files[i].Truncate(int64(at)))
			models[i] = resize(models[i], at)
		default:
			data := bytes.Repeat([]byte{byte(step) | 1}, 1+r.IntN(chunkSize)>>r.IntN(12))
			must(files[i].WriteAt(data, int64(at)))
			models[i] = resize(models[i], max(len(models[i]), at+len(data)))
			copy(models[i][at:], data)
		}
		for i, f := range files {
			got := make([]byte, must(f.Size()))
			if must(f.ReadAt(got, 0)); !bytes.Equal(got, models[i]) {
				t.Fatalf("step %d: file %d differs from its model", step, i)
			}
		}
	}
}
