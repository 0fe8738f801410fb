package session

import (
	"fmt"
	"slices"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/sqltype"
)

// The parsers of the settings that have a syntax of their own.

func parseApplicationName(_ *values, _, text string) (string, error) {
	var b strings.Builder
	for _, c := range datum.ClipName([]byte(text)) {
		if ' ' <= c && c <= '~' {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, `\x%02x`, c)
		}
	}
	return string(datum.ClipName([]byte(b.String()))), nil
}

// otherEncodings begin the names of the character sets that only PostgreSQL has.
var otherEncodings = []string{"abc", "alt", "big5", "euc", "gb", "iso8859", "johab", "koi8", "latin", "mskanji", "mule", "shiftjis", "sjis", "tcvn", "uhc", "vscii", "win"}

func parseEncoding(_ *values, name, text string) (string, error) {
	key := strings.NewReplacer("-", "", "_", "", " ", "", "'", "").Replace(chars.Lower(text))
	switch {
	case key == "utf8" || key == "unicode":
		return "UTF8", nil
	case key == "sqlascii":
		return "SQL_ASCII", nil
	case slices.ContainsFunc(otherEncodings, func(prefix string) bool { return strings.HasPrefix(key, prefix) }):
		return "", unsupportedValue(name, text).WithHint(`Use "UTF8".`)
	}
	return "", invalidValue(name, text)
}

func parseDateStyle(v *values, name, text string) (string, error) {
	words, ok := splitNames(text)
	if !ok {
		return "", invalidValue(name, text).WithDetail("List syntax is invalid.")
	}
	var formats []datum.DateFormat
	var orders []datum.DateOrder
	reset := false
	for _, word := range words {
		w := chars.Lower(word)
		switch format := slices.IndexFunc(dateFormats, func(f string) bool { return chars.Lower(f) == w }); {
		case format >= 0:
			formats = append(formats, datum.DateFormat(format))
		case w == "ymd":
			orders = append(orders, datum.YMD)
		case w == "dmy" || strings.HasPrefix(w, "euro"):
			orders = append(orders, datum.DMY)
		case w == "mdy" || w == "us" || strings.HasPrefix(w, "noneuro"):
			orders = append(orders, datum.MDY)
		case w == "default":
			reset = true
		default:
			return "", invalidValue(name, text).WithDetail(`Unrecognized key word: "%s".`, word)
		}
	}
	formats, orders = slices.Compact(formats), slices.Compact(orders)
	if len(formats) > 1 || len(orders) > 1 {
		return "", invalidValue(name, text).WithDetail(`Conflicting "DateStyle" specifications.`)
	}
	if slices.Contains(formats, datum.GermanDates) {
		orders = append(orders, datum.DMY)
	}
	if reset {
		formats, orders = append(formats, datum.ISODates), append(orders, datum.MDY)
	}
	style := v.command.Style
	style.Dates, style.DateOrder = append(formats, style.Dates)[0], append(orders, style.DateOrder)[0]
	return dateFormats[style.Dates] + ", " + dateOrders[style.DateOrder], nil
}

var (
	dateFormats     = []string{datum.ISODates: "ISO", datum.SQLDates: "SQL", datum.PostgresDates: "Postgres", datum.GermanDates: "German"}
	dateOrders      = []string{datum.MDY: "MDY", datum.DMY: "DMY", datum.YMD: "YMD"}
	intervalFormats = []string{
		datum.PostgresIntervals: "postgres", datum.VerboseIntervals: "postgres_verbose",
		datum.StandardIntervals: "sql_standard", datum.ISOIntervals: "iso_8601",
	}
	parseIntervalStyle = enum(intervalFormats...).then(func(v *values, s string) {
		v.command.Style.Intervals = datum.IntervalFormat(slices.Index(intervalFormats, s))
	})
)

func parseMethod(v *values, name, text string) (string, error) {
	if text == "" {
		return "", invalidValue(name, text).WithDetail(`"%s" cannot be empty.`, name)
	}
	v.command.DefaultMethod = text
	return text, nil
}

func parseSearchPath(v *values, name, text string) (string, error) {
	path, ok := splitNames(text)
	if !ok {
		return "", invalidValue(name, text).WithDetail("List syntax is invalid.")
	}
	v.command.SearchPath = path
	return text, nil
}

func parseTimeZone(v *values, name, text string) (string, error) {
	zoneName := text
	if rest, ok := strings.CutPrefix(chars.Lower(text), "interval"); ok {
		parsed, err := datum.Parse(v.command.Style, sqltype.Interval, strings.Trim(rest, " '"))
		if err != nil {
			return "", err
		}
		switch offset := datum.IntervalAt(parsed, 0); {
		case offset.Months != 0:
			return "", invalidValue(name, text).WithDetail("Cannot specify months in time zone interval.")
		case offset.Days != 0:
			return "", invalidValue(name, text).WithDetail("Cannot specify days in time zone interval.")
		default:
			zoneName = datum.FixedZone(int(offset.Micros / datum.MicrosPerSecond)).String()
		}
	}
	zone, err := datum.LoadZone(zoneName)
	if err != nil {
		return "", invalidValue(name, text)
	}
	v.command.Style.Zone = zone
	return zone.String(), nil
}

func parseTablespace(_ *values, name, text string) (string, error) {
	if text != "" && text != "pg_default" {
		return "", invalidValue(name, text).WithDetail(`Tablespace "%s" does not exist.`, text)
	}
	return text, nil
}

// splitNames reads a list of identifiers separated by commas, which may be empty.
func splitNames(text string) (names []string, ok bool) {
	if strings.Trim(text, chars.Spaces) == "" {
		return nil, true
	}
	return datum.SplitNames(text, ",")
}
