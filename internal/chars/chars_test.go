package chars

import (
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestClasses(t *testing.T) {
	const lower, upper, digits = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	for members, is := range map[string]func(byte) bool{
		Spaces: IsSpace, digits: IsDigit, lower: IsLower, upper: IsUpper, lower + upper: IsAlpha, lower + upper + digits: IsAlnum,
	} {
		for c := range 256 {
			if is(byte(c)) != (strings.IndexByte(members, byte(c)) >= 0) {
				t.Errorf("byte %#x and class %q", c, members)
			}
		}
	}
	for c := range 256 {
		want, err := strconv.ParseUint(string(rune(c)), 36, 8)
		if err != nil {
			want = 36
		}
		if got := DigitValue(byte(c)); got != int(want) {
			t.Errorf("byte %#x has the value %d", c, got)
		}
	}
}

func TestPositionsAgreeWithRunes(t *testing.T) {
	all := []rune(strings.Repeat("aé€😀bc", 4))
	for length := range len(all) + 1 {
		runes := all[:length]
		s := []byte(string(runes))
		if got := Count(s); got != int64(length) {
			t.Errorf("%s has %d characters", s, got)
		}
		for n := range length + 2 {
			head, tail := string(runes[:min(n, length)]), string(runes[max(length-n, 0):])
			if string(s[:Skip(s, int64(n))]) != head || string(s[Last(s, int64(n)):]) != tail {
				t.Errorf("the first or last %d characters of %s", n, s)
			}
		}
		for n := range len(s) + 2 {
			got := Clip(s, n)
			_, next := utf8.DecodeRune(s[len(got):])
			if !utf8.Valid(got) || len(got) > n || next > 0 && len(got)+next <= n {
				t.Errorf("%s clipped to %d bytes is %q", s, n, got)
			}
		}
	}
}
