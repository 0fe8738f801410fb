package colenc

import (
	"testing"

	"github.com/klauspost/compress/huff0"
	"github.com/pierrec/lz4/v4"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// benchBlocks is enough different blocks that branch predictors cannot learn them.
const benchBlocks = 32

func benchColumns(b *testing.B, run func(b *testing.B, vectors []*vector.Vector)) {
	for _, c := range columns {
		b.Run(c.name, func(b *testing.B) {
			var vectors []*vector.Vector
			for n := range benchBlocks {
				vectors = append(vectors, c.block(n, vector.MaxRows))
			}
			b.SetBytes(int64(len(vectors[0].Data)))
			run(b, vectors)
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/vector.MaxRows, "ns/value")
		})
	}
}

func BenchmarkEncode(b *testing.B) {
	benchColumns(b, func(b *testing.B, vectors []*vector.Vector) {
		e, m := new(Encoder), new(Model)
		var out []byte
		for i := 0; b.Loop(); i++ {
			out, _, _ = e.Encode(out[:0], vectors[i%benchBlocks], m)
		}
		b.ReportMetric(8*float64(len(out))/vector.MaxRows, "bits/value")
	})
}

func BenchmarkDecode(b *testing.B) {
	benchColumns(b, func(b *testing.B, vectors []*vector.Vector) {
		var blocks []*Block
		for _, v := range vectors {
			blocks = append(blocks, encode(b, new(Encoder), new(Model), v))
		}
		dst := vector.New(vectors[0].Type)
		for i := 0; b.Loop(); i++ {
			if err := blocks[i%benchBlocks].Decode(dst, nil); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkAppendRow(b *testing.B) {
	for _, c := range columns {
		b.Run(c.name, func(b *testing.B) {
			block, dst := encode(b, new(Encoder), new(Model), c.block(0, vector.MaxRows)), vector.New(c.typ)
			for i := 0; b.Loop(); i += 997 {
				dst.Reset(c.typ, 0)
				if err := block.AppendRow(dst, i%vector.MaxRows, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkGeneralCompressors is the yardstick for the text encoding. Its sizes
// leave out the lengths of the strings.
func BenchmarkGeneralCompressors(b *testing.B) {
	var (
		fast    lz4.Compressor
		entropy huff0.Scratch
	)
	out := make([]byte, 1<<20)
	for name, compress := range map[string]func([]byte) int{
		"lz4":   func(text []byte) int { n, _ := fast.CompressBlock(text, out); return n },
		"huff0": func(text []byte) int { coded, _, _ := huff0.Compress4X(text, &entropy); return len(coded) },
	} {
		for _, c := range columns {
			if c.typ != sqltype.Text {
				continue
			}
			b.Run(name+"/"+c.name, func(b *testing.B) {
				text, size := c.block(0, vector.MaxRows).Data, 0
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					size = compress(text)
				}
				b.ReportMetric(8*float64(size)/vector.MaxRows, "bits/value")
			})
		}
	}
}
