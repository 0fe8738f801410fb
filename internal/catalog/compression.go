package catalog

import "github.com/barge/barge/tableam"

// ParseCompression finds a way to compress large values by its SQL name.
func ParseCompression(name string) (tableam.Compression, bool) {
	for _, c := range []tableam.Compression{tableam.LZ4, tableam.PGLZ, tableam.Zstd} {
		if c.String() == name {
			return c, true
		}
	}
	return tableam.DefaultCompression, false
}
