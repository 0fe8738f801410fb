package importer

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/builtin"
)

const maxNameBytes = 63

// unusable are the words that cannot name a column without quotes, or at all.
var unusable = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{"tableoid": true, "xmin": true, "xmax": true, "cmin": true, "cmax": true, "ctid": true}
	for _, k := range builtin.Keywords() {
		words[k.Word] = k.Category == 'R' || k.Category == 'T'
	}
	return words
})

// plainLetters spells the Latin letters that are not another with an accent.
var plainLetters = strings.NewReplacer("ß", "ss", "æ", "ae", "œ", "oe", "ø", "o", "đ", "d", "ð", "d", "ł", "l", "þ", "th", "ı", "i", "ħ", "h")

// fold returns a name that needs no quotes, or none if a header has no letter or digit.
func fold(header string) string {
	var b strings.Builder
	var last rune
	gap := false
	for _, r := range plainLetters.Replace(strings.ToLower(norm.NFKD.String(chars.Clip(header, 16*maxNameBytes)))) {
		switch {
		case unicode.IsMark(r):
			if last >= utf8.RuneSelf && !unicode.Is(unicode.Latin, last) && !gap {
				b.WriteRune(r)
			}
		case unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_':
			if gap && last != 0 && last != '_' && r != '_' {
				b.WriteByte('_')
			}
			b.WriteRune(r)
			last, gap = r, false
		case !unicode.Is(unicode.Cf, r):
			gap = true
		}
	}
	name := norm.NFC.String(b.String())
	switch {
	case name != "" && name[0]-'0' < 10:
		name = "_" + name
	case unusable()[name]:
		name += "_"
	}
	return chars.Clip(name, maxNameBytes)
}

// foldAll numbers the repeats of a name, with numbers that no other column has.
func foldAll(columns []column) []string {
	names, first := make([]string, len(columns)), map[string]int{}
	for i, c := range columns {
		if names[i] = fold(c.header); first[names[i]] == 0 {
			first[names[i]] = i + 1
		}
	}
	repeats := map[string]int{}
	for i, base := range names {
		if base != "" && first[base] == i+1 {
			continue
		}
		if base == "" {
			base = "column_" + strconv.Itoa(i+1)
		}
		for names[i] = base; first[names[i]] != 0; {
			repeats[base]++
			names[i] = numbered(base, repeats[base]+1)
		}
		first[names[i]] = i + 1
	}
	return names
}

func numbered(base string, n int) string {
	suffix := "_" + strconv.Itoa(n)
	return chars.Clip(strings.TrimSuffix(base, "_"), maxNameBytes-len(suffix)) + suffix
}

func nameList(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = chars.QuoteName(name)
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}

var tableName = regexp.MustCompile(`^(?:("(?:[^"\x00]|"")+"|[^".\x00]+)\.)?("(?:[^"\x00]|"")+"|[^".\x00]+)$`)

// QuoteTable reads a name as SQL does, with or without a schema, and returns it quoted.
func QuoteTable(name string) (string, error) {
	m := tableName.FindStringSubmatch(name)
	if m == nil {
		return "", fmt.Errorf("%q is not the name of a table", name)
	}
	for i, part := range m {
		if part != "" && part[0] != '"' {
			m[i] = chars.QuoteName(strings.Map(func(r rune) rune {
				if r < utf8.RuneSelf {
					return unicode.ToLower(r)
				}
				return r
			}, part))
		}
	}
	return strings.TrimPrefix(m[1]+"."+m[2], "."), nil
}
