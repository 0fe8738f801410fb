package parquet

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	pq "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/barge/barge/pgerr"
)

const (
	// padding is the spare capacity after a page, which the kernels that unpack bits read.
	padding = 64
	// maxBlockRatio is more than Snappy or LZ4 can compress by. Room for a page that claims
	// more is made only as its bytes appear.
	maxBlockRatio = 256
	maxZstdWindow = 128 << 20
)

// padded returns a buffer of n bytes, which is b's if that is large enough.
func padded(b []byte, n int) []byte { return slices.Grow(b[:0], n+padding)[:n] }

// A decompressor belongs to one worker.
type decompressor struct {
	zstd *zstd.Decoder
	gzip gzip.Reader
}

var errCompressed = damaged("A page cannot be decompressed.")

// expand returns the size bytes that src holds, in dst's memory if they fit.
func (d *decompressor) expand(codec pq.CompressionCodec, dst, src []byte, size int) (_ []byte, err error) {
	if size == 0 {
		return padded(dst, 0), nil
	}
	plausible := size/maxBlockRatio <= len(src)
	switch codec {
	case pq.Snappy:
		if n, err := s2.DecodedLen(src); err != nil || n != size || !plausible {
			return nil, errCompressed
		}
		dst, err = s2.Decode(padded(dst, size), src)
	case pq.Lz4, pq.Lz4Raw:
		if !plausible {
			return nil, errCompressed
		}
		if dst = padded(dst, size); codec == pq.Lz4Raw || !expandHadoop(dst, src) {
			var n int
			n, err = lz4.UncompressBlock(src, dst)
			dst = dst[:max(n, 0)]
		}
	case pq.Zstd:
		dst, err = d.expandZstd(dst, src, size, plausible)
	case pq.Gzip:
		if err = d.gzip.Reset(bytes.NewReader(src)); err == nil {
			dst, err = drain(dst, &d.gzip, size)
		}
	case pq.Brotli:
		dst, err = drain(dst, brotli.NewReader(bytes.NewReader(src)), size)
	case pq.LZO:
		return nil, pgerr.Unsupported("Parquet compression LZO")
	default:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "Parquet compression %d is not supported", int(codec))
	}
	if err != nil || len(dst) != size {
		return nil, errCompressed
	}
	return slices.Grow(dst, padding), nil
}

func (d *decompressor) expandZstd(dst, src []byte, size int, plausible bool) (_ []byte, err error) {
	if d.zstd == nil {
		// With a concurrency of one it starts no goroutine, and needs no closing.
		d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
	}
	if plausible {
		return d.zstd.DecodeAll(src, padded(dst, size)[:0])
	}
	if err := d.zstd.Reset(bytes.NewReader(src)); err != nil {
		return nil, err
	}
	return drain(dst, d.zstd, size)
}

// drain reads to the end of r, or to just past size.
func drain(dst []byte, r io.Reader, size int) ([]byte, error) {
	buffer := bytes.NewBuffer(dst[:0])
	_, err := buffer.ReadFrom(io.LimitReader(r, int64(size)+1))
	return buffer.Bytes(), err
}

// expandHadoop reads LZ4 blocks that each follow their two sizes. Other writers gave the
// same codec number to one bare block.
func expandHadoop(dst, src []byte) bool {
	for len(src) >= 8 {
		size, stored := int64(binary.BigEndian.Uint32(src)), int64(binary.BigEndian.Uint32(src[4:]))
		if src = src[8:]; size > int64(len(dst)) || stored > int64(len(src)) {
			return false
		}
		if n, err := lz4.UncompressBlock(src[:stored], dst[:size]); err != nil || int64(n) != size {
			return false
		}
		dst, src = dst[size:], src[stored:]
	}
	return len(dst) == 0 && len(src) == 0
}

// A compressor belongs to one worker.
type compressor struct {
	codec  pq.CompressionCodec
	zstd   *zstd.Encoder
	gzip   *gzip.Writer
	buffer []byte
}

// compress returns bytes that are valid until its next call.
func (c *compressor) compress(page []byte) (_ []byte, err error) {
	switch c.codec {
	case pq.Snappy:
		c.buffer = s2.EncodeSnappy(c.buffer[:cap(c.buffer)], page)
	case pq.Zstd:
		if c.zstd == nil {
			if c.zstd, err = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(pageBytes), zstd.WithZeroFrames(true)); err != nil {
				return nil, err
			}
		}
		c.buffer = c.zstd.EncodeAll(page, c.buffer[:0])
	case pq.Gzip:
		out := bytes.NewBuffer(c.buffer[:0])
		if c.gzip == nil {
			c.gzip = gzip.NewWriter(out)
		}
		c.gzip.Reset(out)
		if _, err = c.gzip.Write(page); err == nil {
			err = c.gzip.Close()
		}
		c.buffer = out.Bytes()
	default:
		return page, nil
	}
	return c.buffer, err
}
