package importer

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/pgerr"
)

const (
	byteOrderMark = "\uFEFF"
	readBytes     = 256 << 10
	encodingHint  = "Name the file's encoding with --encoding, such as UTF-8, Windows-1252, Windows-1251 or Shift_JIS."
)

// charset is the encoding of a file.
type charset struct {
	name string
	// mark is its byte order mark, and decoder is nil for UTF-8.
	mark    string
	decoder func() transform.Transformer
	// assumed says that nothing but the rest of the file can confirm it.
	assumed bool
}

// unicodes has longer marks before those that they begin with.
var unicodes = []charset{
	{name: "UTF-8", mark: byteOrderMark},
	wide("UTF-32LE", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)),
	wide("UTF-32BE", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)),
	wide("UTF-16LE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)),
	wide("UTF-16BE", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)),
}

func wide(name string, e encoding.Encoding) charset {
	mark, _, _ := transform.Append(e.NewEncoder(), nil, []byte(byteOrderMark))
	replacement, _, _ := transform.Append(e.NewEncoder(), nil, []byte("\uFFFD"))
	return charset{name: name, mark: string(mark), decoder: func() transform.Transformer {
		return strictDecoder{e.NewDecoder(), replacement}
	}}
}

// strictDecoder fails where its decoder would put a replacement character.
type strictDecoder struct {
	transform.Transformer
	replacement []byte
}

var errUndecodable = errors.New("bytes that are no character")

func (d strictDecoder) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	nDst, nSrc, err = d.Transformer.Transform(dst, src, atEOF)
	if i := bytes.Index(dst[:nDst], []byte("\uFFFD")); i >= 0 && !bytes.Contains(src[:nSrc], d.replacement) {
		return i, nSrc, errUndecodable
	}
	return nDst, nSrc, err
}

// CheckEncoding refuses a name that --encoding does not take.
func CheckEncoding(name string) error {
	_, err := chooseCharset(name, nil)
	return err
}

// chooseCharset goes by a name if there is one, and else by the first bytes of a file.
func chooseCharset(name string, head []byte) (charset, error) {
	found := detectCharset(head)
	key := strings.NewReplacer("-", "", "_", "").Replace(strings.ToUpper(name))
	for _, c := range append([]charset{found}, unicodes...) {
		if strings.HasPrefix(strings.ReplaceAll(c.name, "-", ""), key) && (key == "" || len(key) >= len("UTF8")) {
			c.assumed = c.assumed && key == ""
			return c, nil
		}
	}
	if page, ok := strings.CutPrefix(key, "CP"); ok {
		key = "WIN" + page
	}
	e, err := format.FindEncoding(key)
	if err != nil || e == nil {
		return charset{}, pgerr.New(pgerr.InvalidParameterValue, "unknown encoding %q", name).WithHint(encodingHint)
	}
	return charset{name: name, decoder: e.Decoder}, nil
}

func detectCharset(head []byte) charset {
	for _, c := range unicodes {
		if bytes.HasPrefix(head, []byte(c.mark)) {
			return c
		}
	}
	// In UTF-16 every delimiter and line end has a zero, always on the same side.
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	for side, c := range []charset{unicodes[4], unicodes[3]} {
		lineEnds := bytes.Count(head, []byte("\n\x00")) + bytes.Count(head, []byte("\r\x00"))
		if zeros[side] > max(4*zeros[1-side], 1) && (zeros[side] > len(head)/4 || lineEnds > 0 && zeros[side] > len(head)/64) {
			return c
		}
	}
	return charset{name: "UTF-8", assumed: true}
}

// preview decodes what it can of the first bytes.
func (c charset) preview(head []byte) []byte {
	if head = bytes.TrimPrefix(head, []byte(c.mark)); c.decoder != nil && c.mark != "" {
		head, _, _ = transform.Bytes(c.decoder(), head)
	}
	return head
}

// openText is open for text in any encoding: it gives UTF-8 without a byte order mark, and
// the name of the encoding. If it meets bytes that are not in that encoding it fails, and
// [source.reconsider] may find a better one.
func (s *source) openText(ctx context.Context, _ *Options) (io.ReadCloser, string, error) {
	file, err := s.open(ctx)
	if err != nil {
		return nil, "", err
	}
	var readErr error
	raw := bufio.NewReaderSize(readCloser{read: func(p []byte) (n int, _ error) {
		n, readErr = file.Read(p)
		return n, readErr
	}}, readBytes)
	for mark := s.charset.mark; mark != ""; _, _ = raw.Discard(len(mark)) {
		if start, _ := raw.Peek(len(mark)); string(start) != mark {
			break
		}
	}
	// The buffer serves only reads that are too small for a character.
	var text io.Reader = bufio.NewReader(validator{raw})
	if s.charset.decoder != nil {
		text = transform.NewReader(raw, s.charset.decoder())
	}
	lines := lineCounter{}
	return readCloser{func(p []byte) (int, error) {
		n, err := text.Read(p)
		if lines.add(p[:n]); err != nil && !errors.Is(err, readErr) {
			s.undecodable = true
			err = s.at(lines.count+1, pgerr.New(pgerr.CharacterNotInRepertoire, "the text is not valid %s", s.charset.name).WithHint(encodingHint))
		}
		return n, err
	}, file}, s.charset.name, nil
}

// validator passes on UTF-8, up to the first byte that is not.
type validator struct{ *bufio.Reader }

func (v validator) Read(p []byte) (int, error) {
	if next, err := v.Peek(utf8.UTFMax); len(next) == 0 || err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	data, _ := v.Peek(min(len(p), v.Buffered()))
	n := len(data)
	for n > max(len(data)-utf8.UTFMax, 0) && data[n-1] >= utf8.RuneSelf {
		if n--; utf8.RuneStart(data[n]) {
			break
		}
	}
	if !utf8.Valid(data[:n]) {
		n = 0
	}
	for n < len(data) {
		r, size := utf8.DecodeRune(data[n:])
		if r == utf8.RuneError && size == 1 {
			break
		}
		n += size
	}
	if n == 0 {
		return 0, errUndecodable
	}
	return v.Reader.Read(p[:n])
}

// lineCounter counts LF, CRLF and CR as one line end each.
type lineCounter struct {
	count   int64
	afterCR bool
}

func (c *lineCounter) add(text []byte) {
	if len(text) == 0 {
		return
	}
	if c.count += countLines(text); c.afterCR && text[0] == '\n' {
		c.count--
	}
	c.afterCR = text[len(text)-1] == '\r'
}

func countLines(text []byte) int64 {
	n := bytes.Count(text, []byte("\n"))
	for {
		i := bytes.IndexByte(text, '\r')
		if i < 0 {
			return int64(n)
		}
		if text = text[i+1:]; len(text) == 0 || text[0] != '\n' {
			n++
		}
	}
}

// reconsider takes a file that is not UTF-8 for Windows-1252, if all of it looks so. It does
// not where part of the file is UTF-8, or whole words are beyond ASCII, as in Cyrillic or
// Japanese. Otherwise it returns the cause, which is why the file could not be read.
func (s *source) reconsider(ctx context.Context, cause error) error {
	if !s.undecodable || !s.charset.assumed {
		return cause
	}
	file, err := s.open(ctx)
	if err != nil {
		return err
	}
	defer file.Close()
	const longRun = 4
	var valid, invalid, run, inLongRuns int64
	for r := bufio.NewReaderSize(file, readBytes); ; {
		c, size, err := r.ReadRune()
		if errors.Is(err, io.EOF) {
			break
		}
		switch {
		case err != nil:
			return err
		case c < utf8.RuneSelf:
			run = 0
			continue
		case size > 1:
			valid++
		default:
			invalid++
		}
		if run += int64(size); run >= longRun {
			inLongRuns += int64(size)
		}
	}
	switch e := pgerr.From(cause); {
	case inLongRuns > (valid+invalid)/8 && invalid > valid:
		return e.WithDetail("It does not look like Windows-1252 either.")
	case valid > invalid/20:
		return e.WithDetail("Other parts of the file are UTF-8, so it is damaged or mixes encodings.")
	}
	s.undecodable = false
	s.charset, err = chooseCharset("Windows-1252", nil)
	return err
}
