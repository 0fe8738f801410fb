package format

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func compress(t *testing.T, out io.Writer, c Compression, workers int, text []byte) error {
	w, err := Compress(out, c, workers)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Abort()
	for piece := range slices.Chunk(text, 300_001) {
		if _, err := w.Write(piece); err != nil {
			return err
		}
	}
	return w.Finish()
}

func TestCompressedOutputIsOneStream(t *testing.T) {
	var text []byte
	for i := 0; len(text) < 9<<20; i++ {
		text = fmt.Appendf(text, "%0500d\n", i)
	}
	for _, size := range []int{0, 5, gzipBlockBytes, len(text)} {
		for c, tool := range map[Compression]string{Gzip: "gzip", Zstd: "zstd"} {
			var file bytes.Buffer
			err := compress(t, &file, c, 1+size%2+size>>22, text[:size])
			var r io.Reader
			if c == Gzip {
				member, openErr := gzip.NewReader(bytes.NewReader(file.Bytes()))
				if openErr != nil {
					t.Fatal(openErr)
				}
				member.Multistream(false)
				r = member
			} else {
				frames, _ := zstd.NewReader(bytes.NewReader(file.Bytes()), zstd.WithDecoderConcurrency(1))
				if r = frames; bytes.Count(file.Bytes(), []byte("\x28\xb5\x2f\xfd")) != 1 {
					t.Errorf("%d bytes are not one frame", size)
				}
			}
			if got, readErr := io.ReadAll(r); err != nil || readErr != nil || !bytes.Equal(got, text[:size]) {
				t.Errorf("%s of %d bytes gives back %d: %v, %v", tool, size, len(got), err, readErr)
			}
			cmd := exec.Command(tool, "-dc")
			cmd.Stdin = &file
			if got, err := cmd.Output(); !errors.Is(err, exec.ErrNotFound) && (err != nil || !bytes.Equal(got, text[:size])) {
				t.Errorf("the program %s reads %d bytes of %d: %v", tool, len(got), size, err)
			}
		}
	}
}

func TestCompressionReportsAFailedWrite(t *testing.T) {
	r, closed := io.Pipe()
	r.Close()
	for _, c := range []Compression{Uncompressed, Gzip, Zstd} {
		for _, size := range []int{1, 4 << 20} {
			if err := compress(t, closed, c, 2, make([]byte, size)); !errors.Is(err, io.ErrClosedPipe) {
				t.Errorf("compression %d of %d bytes: %v", c, size, err)
			}
		}
	}
}
