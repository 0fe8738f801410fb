package vfs

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

// An overlay must act as a copy of its base would, and leave the base alone.
func TestOverlayActsAsACopy(t *testing.T) {
	names, original := []string{"a", "b", "c", "d"}, bytes.Repeat([]byte("base"), 20)
	for seed := range uint64(100) {
		base, model, scratch := NewMem(), NewMem(), NewMem()
		for _, name := range names[:3] {
			for _, fsys := range []FS{base, model} {
				f, _ := fsys.Create(name)
				_, _ = f.WriteAt(original, 0)
			}
		}
		overlay, random := NewOverlay(base, scratch, "."), rand.New(rand.NewPCG(seed, 0))
		for step := range 20 {
			op, name, other := random.IntN(6), names[random.IntN(4)], names[random.IntN(4)]
			off, data := random.Int64N(120), bytes.Repeat([]byte{byte(step + 1)}, 1+random.IntN(30))
			apply := func(fsys FS) error {
				switch op {
				case 0:
					return fsys.Remove(name)
				case 1:
					return fsys.Rename(name, other)
				}
				f, err := fsys.Create(name)
				if err != nil {
					return err
				}
				if op == 2 {
					return errors.Join(f.Truncate(off), f.Close())
				}
				_, err = f.WriteAt(data, off)
				return errors.Join(err, f.Close())
			}
			if got, want := apply(overlay), apply(model); (got == nil) != (want == nil) {
				t.Fatalf("seed %d, step %d: got %v, want %v", seed, step, got, want)
			}
			listed, _ := overlay.List(".")
			if want, _ := model.List("."); !slices.Equal(listed, want) {
				t.Fatalf("seed %d, step %d: got %q, want %q", seed, step, listed, want)
			}
			for _, name := range listed {
				got, err := ReadFile(overlay, name)
				if want, _ := ReadFile(model, name); err != nil || !bytes.Equal(got, want) {
					t.Fatalf("seed %d, step %d: %s has %q, want %q: %v", seed, step, name, got, want, err)
				}
			}
		}
		for _, name := range names[:3] {
			if got, _ := ReadFile(base, name); !bytes.Equal(got, original) {
				t.Fatalf("seed %d: the base's %s has become %q", seed, name, got)
			}
		}
	}
}
