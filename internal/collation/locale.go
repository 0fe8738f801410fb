package collation

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/language"

	"github.com/barge/barge/sqltype"
)

// locale is the collation of a language. Its number spells it out, and so depends on no
// list that a library might change:
//
//	[ language : 15 bits ] [ script : 3 ] [ region : 10 ] [ style : 2 ]
//
// The language and the region are numbers in base 27, with a as 1 and padded with 0.
type locale struct {
	language, script, region string
	style                    style
}

// style is how the name of a locale is written, which also says whose rules of case apply.
type style uint8

const (
	// icuStyle is de-AT-x-icu.
	icuStyle style = iota
	// libcStyle is de_AT, and encodedStyle de_AT.utf8.
	libcStyle
	encodedStyle
	// orderOnly has no name. It is the default of a database whose LC_CTYPE is C.
	orderOnly
)

const (
	icuSuffix = "-x-icu"

	regionShift, scriptShift, languageShift = 2, 12, 15
	// firstLocale is below the number of every locale, and above those of the others.
	firstLocale sqltype.Collation = 1 << 20

	radix        = 27
	firstNumeric = radix * radix
)

// The places in these lists are stored.
var (
	scripts        = []string{"", "Latn", "Cyrl", "Hans", "Hant", "Arab", "Guru"}
	numericRegions = []string{"001", "150", "419"}
)

func packLetters(s string, width int) (n int) {
	for i := range width {
		if n *= radix; i < len(s) {
			n += int(s[i] & 0x1f)
		}
	}
	return n
}

func unpackLetters(n int, first byte) string {
	var s []byte
	for ; n > 0; n /= radix {
		if digit := byte(n % radix); digit != 0 {
			s = append(s, first+digit-1)
		}
	}
	slices.Reverse(s)
	return string(s)
}

func (l locale) number() sqltype.Collation {
	region := packLetters(l.region, 2)
	if i := slices.Index(numericRegions, l.region); i >= 0 {
		region = firstNumeric + i
	}
	return sqltype.Collation(packLetters(l.language, 3)<<languageShift | slices.Index(scripts, l.script)<<scriptShift | region<<regionShift | int(l.style))
}

func localeOf(c sqltype.Collation) locale {
	field := func(from, to int) int { return int(c) & (1<<to - 1) >> from }
	l := locale{language: unpackLetters(int(c&^defaultFlag>>languageShift), 'a'), style: style(field(0, regionShift))}
	if i := field(scriptShift, languageShift); i < len(scripts) {
		l.script = scripts[i]
	}
	if n := field(regionShift, scriptShift); n < firstNumeric {
		l.region = unpackLetters(n, 'A')
	} else if n-firstNumeric < len(numericRegions) {
		l.region = numericRegions[n-firstNumeric]
	}
	return l
}

func (l locale) join(separator string) string {
	return strings.Join(slices.DeleteFunc([]string{l.language, l.script, l.region}, func(s string) bool { return s == "" }), separator)
}

func (l locale) tag() language.Tag { return language.Raw.Make(l.join("-")) }

func (l locale) describe() Description {
	d := Description{OID: sqltype.OID(l.number()), Name: l.join("_"), Provider: Libc}
	switch l.style {
	case icuStyle:
		return Description{d.OID, l.join("-") + icuSuffix, ICU, l.join("-"), true}
	case encodedStyle:
		d.Name += ".utf8"
	}
	d.Locale = d.Name
	return d
}

// parseLocale reads a language with perhaps a script and a region, in any case.
func parseLocale(text string, s style) (l locale, ok bool) {
	tag, err := language.Raw.Parse(text)
	base, script, region := tag.Raw()
	l = locale{language: base.String(), style: s}
	if script != (language.Script{}) {
		l.script = script.String()
	}
	if region != (language.Region{}) {
		l.region = region.String()
	}
	return l, err == nil && strings.EqualFold(l.join("-"), strings.ReplaceAll(text, "_", "-")) && l.exists()
}

// exists reports whether the Unicode locale data has l, and its style can name it.
func (l locale) exists() bool {
	if !slices.Contains(scripts, l.script) || len(l.region) > 2 && !slices.Contains(numericRegions, l.region) ||
		l.style != icuStyle && (l.script != "" || len(l.region) != 2) {
		return false
	}
	tag := l.tag()
	if _, exact := language.CompactIndex(tag); exact || l.script != "" || l.region == "" {
		return exact
	}
	// The data has zh-CN only as zh-Hans-CN.
	script, _ := tag.Script()
	return locale{l.language, script.String(), l.region, icuStyle}.exists()
}

// parseLibc reads de_AT, with the encoding UTF-8 in any spelling or with none.
func parseLibc(name string) (locale, bool) {
	text, encoding, encoded := strings.Cut(name, ".")
	s := libcStyle
	if encoded {
		s = encodedStyle
	}
	l, ok := parseLocale(text, s)
	return l, ok && l.join("_") == text && (!encoded || isUTF8(encoding))
}

func isUTF8(encoding string) bool {
	return strings.EqualFold(encoding, "utf8") || strings.EqualFold(encoding, "utf-8")
}

func localeNamed(name string) (locale, bool) {
	if text, ok := strings.CutSuffix(name, icuSuffix); ok {
		l, ok := parseLocale(text, icuStyle)
		return l, ok && l.join("-") == text
	}
	return parseLibc(name)
}

// All describes every collation that has a name. The result is read-only.
func All() []Description { return all() }

// The library does not list its locales, but says quickly whether it has one.
var all = sync.OnceValue(func() []Description {
	regions := slices.Concat([]string{""}, numericRegions)
	for n := radix; n < firstNumeric; n++ {
		code := unpackLetters(n, 'A')
		if r, err := language.ParseRegion(code); err == nil && r.IsCountry() && r.Canonicalize().String() == code {
			regions = append(regions, code)
		}
	}
	list := slices.Clone(fixed)
	for n := radix * radix; n < radix*radix*radix; n++ {
		code := unpackLetters(n, 'a')
		if _, ok := parseLocale(code, icuStyle); ok && packLetters(code, 3) == n {
			list = appendLanguage(list, code, regions)
		}
	}
	return list
})

func appendLanguage(list []Description, code string, regions []string) []Description {
	for _, script := range scripts {
		if !(locale{language: code, script: script}).exists() {
			continue
		}
		for _, region := range regions {
			for l := (locale{code, script, region, icuStyle}); l.style < orderOnly && l.exists(); l.style++ {
				list = append(list, l.describe())
			}
		}
	}
	return list
}
