package collation

import (
	"strings"
	"sync"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// Settings are the options of a database that choose its default collation. Libc reads
// Collate and Ctype, and the other providers Locale.
type Settings struct {
	Provider               Provider
	Collate, Ctype, Locale string
}

// defaults has the collation of each Settings in use, which every statement asks for.
var defaults sync.Map

// Default returns the label of text that has no collation of its own.
func (s Settings) Default() (sqltype.Collation, error) {
	if s.Provider == Libc && s.Collate == "C" && s.Ctype == "C" {
		return 0, nil
	}
	if c, ok := defaults.Load(s); ok {
		return c.(sqltype.Collation), nil
	}
	c, err := s.choose()
	if err != nil {
		return 0, err
	}
	if c != 0 {
		c |= defaultFlag
	}
	defaults.Store(s, c)
	return c, nil
}

func (s Settings) choose() (sqltype.Collation, error) {
	switch s.Provider {
	case Builtin:
		return builtinLocale(s.Locale)
	case ICU:
		return icuLocale(s.Locale)
	}
	order, err := libcLocale("LC_COLLATE", s.Collate)
	if err != nil {
		return 0, err
	}
	letters, err := libcLocale("LC_CTYPE", s.Ctype)
	switch {
	case order < firstLocale && letters != 0:
		return libcUTF8, err
	case order < firstLocale:
		return 0, err
	case letters == 0:
		l := localeOf(order)
		l.style = orderOnly
		return l.number(), err
	}
	return order, err
}

func isCUTF8(name string) bool {
	encoding, ok := strings.CutPrefix(name, "C.")
	return ok && isUTF8(encoding)
}

func libcLocale(option, name string) (sqltype.Collation, error) {
	switch l, ok := parseLibc(name); {
	case ok:
		return l.number(), nil
	case name == "C" || name == "POSIX":
		return 0, nil
	case isCUTF8(name):
		return libcUTF8, nil
	}
	return 0, pgerr.New(pgerr.WrongObjectType, `invalid %s locale name: "%s"`, option, name).
		WithHint("If the locale name is specific to ICU, use ICU_LOCALE.")
}

func builtinLocale(name string) (sqltype.Collation, error) {
	switch {
	case name == "":
		return 0, pgerr.New(pgerr.InvalidParameterValue, "LOCALE or BUILTIN_LOCALE must be specified")
	case name == "C":
		return 0, nil
	case name == "PG_UNICODE_FAST":
		return unicodeFast, nil
	case isCUTF8(name):
		return cUTF8, nil
	}
	return 0, pgerr.New(pgerr.WrongObjectType, `invalid locale name "%s" for builtin provider`, name)
}

func icuLocale(name string) (sqltype.Collation, error) {
	text, _, _ := strings.Cut(strings.TrimSuffix(name, icuSuffix), ".")
	switch l, ok := parseLocale(text, icuStyle); {
	case ok:
		return l.number(), nil
	case name == "":
		return 0, pgerr.New(pgerr.InvalidParameterValue, "LOCALE or ICU_LOCALE must be specified")
	case strings.Contains(name, "-u-") || strings.Contains(name, "@"):
		return 0, pgerr.Unsupported(`the ICU locale "%s", which has collation settings,`, name)
	}
	return 0, pgerr.New(pgerr.InvalidParameterValue, `invalid ICU locale "%s"`, name)
}
