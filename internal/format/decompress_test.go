package format

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/barge/barge/pgerr"
)

func packed(t *testing.T, kind Compression, text string) string {
	var out bytes.Buffer
	var w io.WriteCloser = gzip.NewWriter(&out)
	if kind == Zstd {
		w, _ = zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(zstd.MinWindowSize))
	}
	if _, err := io.WriteString(w, text); err != nil || w.Close() != nil {
		t.Fatal("cannot compress")
	}
	return out.String()
}

func unpacked(r io.Reader, name string, o Options) (string, error) {
	data, err := Decompress(r, name, o)
	if err != nil {
		return "", err
	}
	defer data.Close()
	text, err := io.ReadAll(data)
	return string(text), err
}

func TestDecompressDetects(t *testing.T) {
	const text, skippable = "a,1\n", "\x50\x2a\x4d\x18\x00\x00\x00\x00"
	gz, zst := packed(t, Gzip, text), packed(t, Zstd, text)
	latin1, _ := FindEncoding("latin1")
	for _, c := range []struct {
		input, name string
		options     Options
		want        string
	}{
		{"", "", Options{}, ""},
		{"a", "a.gz", Options{}, "a"},
		{gz + gz, "", Options{}, text + text},
		{zst + skippable + zst, "", Options{}, text + text},
		{skippable + zst, "a.zst", Options{}, text},
		{skippable + zst, "", Options{Compression: Zstd}, text},
		{gz, "a.gz", Options{Compression: Uncompressed}, gz},
		{gz, "a.csv", Options{Encoding: latin1}, gz},
		{gz, "A.GZ", Options{Encoding: latin1}, text},
		{"PAR1", "", Options{Kind: Parquet, Compression: Zstd}, "PAR1"},
	} {
		if got, err := unpacked(iotest.OneByteReader(strings.NewReader(c.input)), c.name, c.options); got != c.want || err != nil {
			t.Errorf("%q named %q: got %q, %v", c.input, c.name, got, err)
		}
	}
}

func TestDamagedDataIsNeverTakenForWhole(t *testing.T) {
	const text = "a,1\nb,2\n"
	broken := errors.New("broken")
	for _, kind := range []Compression{Gzip, Zstd} {
		member, o := packed(t, kind, text), Options{Compression: kind}
		file := member + member
		for n := range len(file) {
			if _, err := unpacked(strings.NewReader(file[:n]), "", o); n != len(member) && pgerr.CodeOf(err) != pgerr.BadCopyFileFormat {
				t.Errorf("%s cut at %d of %d: got %v", kind, n, len(file), err)
			}
			if _, err := unpacked(io.MultiReader(strings.NewReader(file[:n]), iotest.ErrReader(broken)), "", o); !errors.Is(err, broken) {
				t.Errorf("%s failing at %d: got %v", kind, n, err)
			}
			damaged := []byte(file)
			damaged[n] ^= 0x10
			if got, err := unpacked(bytes.NewReader(damaged), "", o); err == nil && got != text+text || pgerr.CodeOf(err) == pgerr.InternalError {
				t.Errorf("%s damaged at %d: got %q, %v", kind, n, got, err)
			}
		}
	}
}

func TestZstdWindowIsBounded(t *testing.T) {
	const twoGigabyteWindow = "\x28\xb5\x2f\xfd\x00\xa8\x01\x00\x00"
	if _, err := unpacked(strings.NewReader(twoGigabyteWindow), "", Options{}); pgerr.CodeOf(err) != pgerr.ProgramLimitExceeded {
		t.Errorf("got %v", err)
	}
}
