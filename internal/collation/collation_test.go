package collation

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/zeebo/xxh3"
	"golang.org/x/text/collate"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

func named(t *testing.T, name string) sqltype.Collation {
	t.Helper()
	c, ok := Named(name)
	if !ok {
		t.Fatalf("there is no collation %q", name)
	}
	return c
}

// Columns store these numbers.
func TestNumbersNeverChange(t *testing.T) {
	for name, want := range map[string]sqltype.Collation{
		"default": 0, "C": 950, "unicode": 963,
		"en_US": 131828009, "en_US.utf8": 131828010, "zh_CN": 628162941,
		"de-x-icu": 99975168, "und-x-icu": 514162688, "es-419-x-icu": 136252268, "sr-Latn-RS-x-icu": 469800932,
	} {
		if got := named(t, name); got != want {
			t.Errorf("%q: %d, was %d", name, got, want)
		}
	}
}

// Indexes store these keys. If a new golang.org/x/text changes them, it cannot be taken
// without a new format version that rebuilds the indexes.
func TestKeysNeverChange(t *testing.T) {
	for _, c := range []struct{ collation, text, key string }{
		{"und-x-icu", "", "0000010000010000"},
		{"en_US", "a b", "15ef010916050000040000040061206200"},
		{"de-x-icu", "Straße", "17f3181617bd15ef17f317f3164c0000fa0139030000ff08fc04ff04ff04020053747261c39f6500"},
		{"sv-x-icu", "Öl", "190817110000030000ff030200c3966c00"},
		{"zh-x-icu", "中文", "969bc19678bd00000300000300e4b8ade6968700"},
	} {
		if got := fmt.Sprintf("%x", OrderOf(named(t, c.collation)).AppendKey(nil, []byte(c.text))); got != c.key {
			t.Errorf("%q under %s: %s, was %s", c.text, c.collation, got, c.key)
		}
	}
	digest := xxh3.New()
	var key []byte
	for _, tag := range collate.Supported() {
		base, _, _ := tag.Raw()
		order := OrderOf(locale{language: base.String()}.number())
		for r := rune(1); r < 0x10000; r += 1 + r>>10<<4 {
			key = order.AppendKey(key[:0], []byte(string(r)))
			_, _ = digest.Write(key)
		}
	}
	const want uint64 = 0x1a2faaaa68abc9e3
	if got := digest.Sum64(); got != want {
		t.Errorf("the keys of all languages hash to %#x, and did to %#x", got, want)
	}
}

func TestKeysOrderAsCompareDoes(t *testing.T) {
	seed := rand.Uint64()
	random := rand.New(rand.NewPCG(seed, 0))
	alphabets := [][]rune{[]rune("aAáÄå"), []rune("chCHlL·"), []rune("sSßẞ -"), []rune("eé\u0301\u0323\u200dœo"), []rune("iIıİzž"), []rune("中あアぁーя\U0001f600")}
	for _, d := range All() {
		order := OrderOf(sqltype.Collation(d.OID))
		if l := localeOf(sqltype.Collation(d.OID)); order == nil || l.region != "" && l.region != "CA" {
			continue
		}
		for range 300 {
			alphabet := alphabets[random.IntN(len(alphabets))]
			padding := bytes.Repeat([]byte("x"), random.IntN(2)*(124+random.IntN(4)))
			text := func() []byte {
				s := bytes.Clone(padding)
				for range random.IntN(4) {
					s = append(s, string(alphabet[random.IntN(len(alphabet))])...)
				}
				return s
			}
			a, b := text(), text()
			x, y := order.AppendKey(nil, a), order.AppendKey(nil, b)
			if bytes.Compare(x, y) != cmp.Compare(order.Compare(a, b), 0) || !bytes.Equal(a, b) && bytes.HasPrefix(x, y) {
				t.Errorf("seed %d, %s: %+q and %+q have the keys %x and %x, and compare as %d", seed, d.Name, a, b, x, y, order.Compare(a, b))
				break
			}
		}
	}
}

func TestEveryListedNameLeadsBack(t *testing.T) {
	for _, d := range All()[1:] {
		if c := named(t, d.Name); sqltype.OID(c) != d.OID || Describe(c) != d || IsDefault(c) {
			t.Errorf("%+v leads to %+v", d, Describe(c))
		}
	}
	for _, name := range []string{"", "c", "en", "en_us", "en-US", "en_US.latin1", "xx_XX", "de_JP", "EN-x-icu", "en_US-x-icu", "-x-icu", "de-u-co-phonebk-x-icu"} {
		if _, ok := Named(name); ok {
			t.Errorf("%q names a collation", name)
		}
	}
}

func TestDatabaseDefaults(t *testing.T) {
	for _, c := range []struct {
		Settings
		ordered bool
		Alphabet
		code pgerr.Code
	}{
		{Settings: Settings{Libc, "C", "POSIX", ""}},
		{Settings{Libc, "en_US.UTF-8", "en_US.UTF-8", ""}, true, Posix, ""},
		{Settings{Libc, "en_US.UTF-8", "C", ""}, true, ASCII, ""},
		{Settings{Libc, "C", "de_DE.utf8", ""}, false, Posix, ""},
		{Settings{Builtin, "C", "C", "C.UTF-8"}, false, Posix, ""},
		{Settings{ICU, "C", "C", "sv_SE"}, true, Unicode, ""},
		{Settings: Settings{Libc, "C", "nowhere", ""}, code: pgerr.WrongObjectType},
		{Settings: Settings{Builtin, "C", "C", "en_US"}, code: pgerr.WrongObjectType},
		{Settings: Settings{ICU, "C", "C", "en-u-kn-true"}, code: pgerr.FeatureNotSupported},
	} {
		label, err := c.Default()
		if (err != nil) != (c.code != "") || err != nil && pgerr.CodeOf(err) != c.code ||
			!IsDefault(label) || (OrderOf(label) != nil) != c.ordered || AlphabetOf(label) != c.Alphabet {
			t.Errorf("%+v gives %d, %v", c.Settings, label, err)
		}
	}
}
