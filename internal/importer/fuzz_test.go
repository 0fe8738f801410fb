package importer

import (
	"testing"

	"github.com/barge/barge/internal/fuzzcheck"
)

// FuzzDelimited checks that a file's values read as the types that were inferred from them,
// and that neither depends on where the file is cut into chunks.
func FuzzDelimited(f *testing.F) {
	for _, seed := range []string{
		"T\n\na,b\n,kg\n1,\"x\"\"\"\nTotal,1\n", "sep=;\r\n# c\r\na;b\r\n1,5;1.1.2024\r\n", "\xff\xfea\x00\n\x00", "a\tb\n'x'\t\"\\\"\n",
		"a;b\n1.234,5;(1 000)\n-2;1e5\n", "a;b\n1 Jan 24 1:05 pm +01;13/1/2024\n2024-01-01T00:00Z;nan\n",
	} {
		f.Add(seed, uint8(7))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		fuzzcheck.Memory(t)
		whole := convert(t, text)
		set(t, &chunkBytes, 1+int(size))
		if got := convert(t, text); got != whole {
			t.Errorf("in chunks:\n%s\nwhole:\n%s", got, whole)
		}
	})
}
