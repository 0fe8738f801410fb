package session

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/pgerr"
)

// A reader checks a value for a setting, stores what it means in v, and returns
// it as SHOW prints it. It must accept its own results.
type reader func(v *values, name, text string) (string, error)

// A parser is a reader with what pg_settings tells of the values that it takes.
type parser struct {
	read        reader
	kind        string
	unit        unit
	least, most string
	options     []string
}

func stringOf(read reader) parser { return parser{read: read, kind: "string"} }

// with returns a parser that reads the same values in another way.
func (p parser) with(read reader) parser {
	p.read = read
	return p
}

func invalidValue(name, text string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, `invalid value for parameter "%s": "%s"`, name, text)
}

func unsupportedValue(name, text string) *pgerr.Error {
	return pgerr.Unsupported(`%s "%s"`, name, text)
}

// then passes each accepted value to store.
func (p parser) then(store func(v *values, text string)) parser {
	return p.with(func(v *values, name, text string) (string, error) {
		text, err := p.read(v, name, text)
		if err == nil {
			store(v, text)
		}
		return text, err
	})
}

// only refuses the valid values whose behavior Barge lacks.
func (p parser) only(supported ...string) parser {
	return p.with(func(v *values, name, text string) (string, error) {
		text, err := p.read(v, name, text)
		if err == nil && !slices.Contains(supported, text) {
			return "", unsupportedValue(name, text).WithHint(`Use "%s".`, supported[0])
		}
		return text, err
	})
}

func (p parser) alias(spelling, value string) parser {
	return p.with(func(v *values, name, text string) (string, error) {
		if strings.EqualFold(text, spelling) {
			text = value
		}
		return p.read(v, name, text)
	})
}

// orBoolean accepts the other spellings of on and off.
func (p parser) orBoolean() parser {
	return p.alias("true", "on").alias("yes", "on").alias("1", "on").alias("false", "off").alias("no", "off").alias("0", "off")
}

var anyText = stringOf(func(_ *values, _, text string) (string, error) { return text, nil })

var boolean = parser{kind: "bool"}.with(func(_ *values, name, text string) (string, error) {
	switch on, ok := datum.ParseBool(text); {
	case !ok:
		return "", pgerr.New(pgerr.InvalidParameterValue, `parameter "%s" requires a Boolean value`, name)
	case on:
		return "on", nil
	}
	return "off", nil
})

func enum(options ...string) parser {
	return parser{kind: "enum", options: options}.with(func(_ *values, name, text string) (string, error) {
		if lower := chars.Lower(text); slices.Contains(options, lower) {
			return lower, nil
		}
		return "", invalidValue(name, text).WithHint("Available values: %s.", strings.Join(options, ", "))
	})
}

// hiding still accepts one option of an enum, but lists it nowhere.
func (p parser) hiding(option string) parser {
	listed := enum(slices.DeleteFunc(slices.Clone(p.options), func(o string) bool { return o == option })...)
	return listed.with(func(v *values, name, text string) (string, error) {
		if chars.Lower(text) == option {
			return option, nil
		}
		return listed.read(v, name, text)
	})
}

// unit is a size in bytes or a time in microseconds.
type unit struct {
	name string
	size int64
	// family lists the units in which a value may be written, largest first.
	family []unit
}

var (
	memoryUnits = []unit{{name: "TB", size: 1 << 40}, {name: "GB", size: 1 << 30}, {name: "MB", size: 1 << 20}, {name: "kB", size: 1 << 10}, {name: "B", size: 1}}
	timeUnits   = []unit{{name: "d", size: 86400e6}, {name: "h", size: 3600e6}, {name: "min", size: 60e6}, {name: "s", size: 1e6}, {name: "ms", size: 1e3}, {name: "us", size: 1}}

	noUnit       = unit{size: 1}
	kilobytes    = unit{"kB", 1 << 10, memoryUnits}
	blocks       = unit{"8kB", 8 << 10, memoryUnits}
	megabytes    = unit{"MB", 1 << 20, memoryUnits}
	milliseconds = unit{"ms", 1e3, timeUnits}
	seconds      = unit{"s", 1e6, timeUnits}
)

// quantity matches a number and its unit.
var quantity = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*([-+]?(?:0[xX][[:xdigit:]]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?))\s*(.*?)\s*$`)
})

// count reads a quantity as a whole number of u.
func (u unit) count(name, text string) (int64, error) {
	m := quantity().FindStringSubmatch(text)
	if m == nil {
		return 0, invalidValue(name, text)
	}
	// A number too large for a float is infinite, and fails below.
	x, _ := strconv.ParseFloat(m[1], 64)
	if n, err := strconv.ParseInt(m[1], 0, 64); err == nil {
		x = float64(n)
	} else if strings.ContainsAny(m[1], "xX") {
		x = math.Inf(1)
	}
	if m[2] != "" {
		i := slices.IndexFunc(u.family, func(f unit) bool { return f.name == m[2] })
		if i < 0 {
			return 0, u.explain(invalidValue(name, text))
		}
		x = x * float64(u.family[i].size) / float64(u.size)
	}
	if x = math.RoundToEven(x); x < math.MinInt32 || x > math.MaxInt32 {
		return 0, invalidValue(name, text).WithHint("Value exceeds integer range.")
	}
	return int64(x), nil
}

func (u unit) explain(err *pgerr.Error) error {
	if u.family == nil {
		return err
	}
	var names string
	for _, f := range slices.Backward(u.family[1:]) {
		names += `"` + f.name + `", `
	}
	return err.WithHint(`Valid units for this parameter are %sand "%s".`, names, u.family[0].name)
}

// show spells n of u in the largest unit that divides it.
func (u unit) show(n int64) string {
	for _, f := range u.family {
		if n > 0 && n*u.size%f.size == 0 {
			return strconv.FormatInt(n*u.size/f.size, 10) + f.name
		}
	}
	return strconv.FormatInt(n, 10)
}

// integer parses a number of u. store may be nil.
func integer(u unit, least, most int64, store func(*values, int64)) parser {
	spell := func(n int64) string { return strings.TrimSpace(strconv.FormatInt(n, 10) + " " + u.name) }
	return parser{kind: "integer", unit: u, least: strconv.FormatInt(least, 10), most: strconv.FormatInt(most, 10)}.with(func(v *values, name, text string) (string, error) {
		n, err := u.count(name, text)
		if err != nil {
			return "", err
		}
		if n < least || n > most {
			return "", outOfRange(name, spell(n), spell(least), spell(most))
		}
		if store != nil {
			store(v, n)
		}
		return u.show(n), nil
	})
}

func float(least, most float64) parser {
	spell := func(x float64) string { return strconv.FormatFloat(x, 'g', 6, 64) }
	return parser{kind: "real", least: spell(least), most: spell(most)}.with(func(_ *values, name, text string) (string, error) {
		x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || math.IsNaN(x) {
			return "", invalidValue(name, text)
		}
		if x < least || x > most {
			return "", outOfRange(name, spell(x), spell(least), spell(most))
		}
		return spell(x), nil
	})
}

func outOfRange(name, value, least, most string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `%s is outside the valid range for parameter "%s" (%s .. %s)`, value, name, least, most)
}
