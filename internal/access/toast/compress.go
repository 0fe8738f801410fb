package toast

import (
	"math/bits"
	"sync"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/tableam"
)

// compressor holds the tables of both methods, and the last chunk compressed.
type compressor struct {
	lz4  lz4.Compressor
	zstd *zstd.Encoder
	out  []byte
}

var compressors = sync.Pool{New: func() any {
	return &compressor{out: make([]byte, lz4.CompressBlockBound(chunkSize))}
}}

// compress returns a chunk as it should be stored: compressed, or itself if that
// would save too little to pay for decompressing it.
func (c *compressor) compress(chunk []byte, method tableam.Compression) ([]byte, error) {
	out, err := c.run(chunk, method)
	if err != nil {
		return nil, pgerr.Internal("could not compress a value: %w", err)
	}
	if len(out) == 0 || len(out) >= len(chunk)-len(chunk)/32 {
		return chunk, nil
	}
	return out, nil
}

func (c *compressor) run(chunk []byte, method tableam.Compression) (out []byte, err error) {
	if method != tableam.Zstd {
		n, err := c.lz4.CompressBlock(chunk, c.out)
		return c.out[:n], err
	}
	if c.zstd == nil {
		c.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithWindowSize(chunkSize), zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true))
		if err != nil {
			return nil, err
		}
	}
	return c.zstd.EncodeAll(chunk, c.out[:0]), nil
}

var zstdDecoders sync.Pool

// decompress fills dst exactly.
func decompress(dst, chunk []byte, f form) error {
	if f.method() != tableam.Zstd {
		if n, err := lz4.UncompressBlock(chunk, dst); err != nil || n != len(dst) {
			return errDamaged
		}
		return nil
	}
	d, ok := zstdDecoders.Get().(*zstd.Decoder)
	if !ok {
		var err error
		d, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(2*chunkSize))
		if err != nil {
			return pgerr.Internal("could not decompress a value: %w", err)
		}
	}
	defer zstdDecoders.Put(d)
	out, err := d.DecodeAll(chunk, dst[:0:len(dst)])
	if err != nil || len(out) != len(dst) {
		return errDamaged
	}
	if &out[0] != &dst[0] {
		copy(dst, out)
	}
	return nil
}

const (
	// minProbed is the size below which compressing costs little more than probing.
	minProbed = 4096
	// probeStride is both the distance between the positions that are remembered
	// and the length of a run that is looked up, so that a run inside a repeat
	// meets a remembered position whatever the repeat's distance.
	probeStride = 16
	probeRuns   = 32
)

// promising guesses, at a small part of the cost, whether a chunk will compress.
func promising(chunk []byte, method tableam.Compression) bool {
	return len(chunk) < minProbed || hasRepeats(chunk) || method == tableam.Zstd && hasFewSymbols(chunk)
}

// hasRepeats looks for six-byte strings that occur twice.
func hasRepeats(chunk []byte) bool {
	const tableBits = 12
	var seen [1 << tableBits]uint16
	gram := func(at int) uint64 { return le.Uint64(chunk[at:]) << 16 }
	hash := func(g uint64) uint64 { return g * 0x9e3779b97f4a7c15 >> (64 - tableBits) }
	last := len(chunk) - 8 - probeStride
	remembered, hits := 0, 0
	for run := 1; run <= probeRuns; run++ {
		start := last * run / probeRuns
		for ; remembered < start; remembered += probeStride {
			seen[hash(gram(remembered))] = uint16(remembered)
		}
		for at := start; at < start+probeStride; at++ {
			if g := gram(at); g == gram(int(seen[hash(g)])) {
				hits++
			}
		}
		if hits >= 3 {
			return true
		}
	}
	return false
}

// hasFewSymbols reports whether entropy coding alone would gain: 512 random
// bytes take about 220 values.
func hasFewSymbols(chunk []byte) bool {
	var seen [4]uint64
	for i := range 512 {
		b := chunk[i*len(chunk)/512]
		seen[b/64] |= 1 << (b % 64)
	}
	symbols := 0
	for _, word := range seen {
		symbols += bits.OnesCount64(word)
	}
	return symbols < 192
}
