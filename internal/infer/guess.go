package infer

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/barge/barge/pgerr"
)

// Setting is what surrounds a column, and settles its style if its own values do not.
type Setting struct {
	// Delimiter is that of the file, or 0.
	Delimiter byte
	// Peers are those of the file's columns, and Others of all files for the same table.
	Peers, Others Styles
}

// Guess is the narrowest type that holds a column.
type Guess struct {
	// Type is empty for a column without values.
	Type, Reason string
	// Empty says that it has no words for missing values either.
	Empty bool

	column *Column
	style  style
}

// Guess decides the type and the style.
func (c *Column) Guess(s Setting) *Guess {
	g := &Guess{column: c}
	var source string
	g.style, source = c.settle(s)
	if why := c.objection(g.style, s); why != "" {
		g.Type, g.Reason = "text", why
		return g
	}
	var reasons []string
	switch c.family {
	case Missing:
		g.Reason = "only words for missing values, which are kept"
		if g.Empty = c.words == 0 && c.traits&(notANumber|infinite) == 0; g.Empty {
			g.Reason = "no values"
		}
		return g
	case Text:
		g.Type, g.Reason = "text", strings.TrimSuffix(c.misfit.String()+", "+c.cause, ", ")
		if c.was != Missing && c.cause == "" {
			g.Reason += ", among " + plurals[c.was]
		}
		return g
	case Number:
		g.Type, reasons = c.describeNumbers(g.style, source)
	case Moment:
		g.Type, reasons = momentType(c.traits), c.describeMoments(g.style, source)
	case Boolean:
		g.Type, reasons = "boolean", []string{fmt.Sprintf("truth values such as %q", c.first.value)}
	case Clock:
		g.Type, reasons = "time", []string{fmt.Sprintf("times of day such as %q", c.first.value)}
	case UUID:
		g.Type, reasons = "uuid", []string{plurals[UUID]}
	}
	g.Reason = strings.Join(reasons, "; ")
	return g
}

// MayBeDays reports whether the numbers could be dates as a spreadsheet keeps them.
func (g *Guess) MayBeDays() bool {
	return g.column.family == Number && dayNumber.MatchString(g.column.first.value)
}

var plurals = [...]string{Boolean: "truth values", Number: "numbers", Moment: "dates", Clock: "times", UUID: "UUIDs"}

// styled returns the family to which the evidence of styles belongs.
func (c *Column) styled() Family { return cmp.Or(c.was, c.family) }

func (c *Column) proven() (s style) {
	for i := range c.proof {
		if c.proof[i].seen() {
			s |= style(i + 1)
		}
	}
	return s
}

// Styles are those of which some columns have proof, by family.
type Styles [UUID + 1]style

// Survey gathers the styles of columns.
func Survey(columns []*Column) (s Styles) {
	for _, c := range columns {
		if c.proven() != either && (c.family == Moment || c.family == Number && c.traits&evident != 0) {
			s[c.family] |= c.proven()
		}
	}
	return s
}

func (r *Rules) style(family Family) style {
	switch {
	case family == Number && r.Decimal != 0:
		return styleOfMark(r.Decimal)
	case family == Moment && r.Order == "dmy":
		return dayFirst
	case family == Moment && r.Order == "mdy":
		return monthFirst
	}
	return 0
}

// settle returns the style and where it comes from, or either if nothing tells.
func (c *Column) settle(s Setting) (style, string) {
	family := c.styled()
	if given := c.rules.style(family); given != 0 {
		return given, "as given"
	}
	if own := c.proven(); own == either {
		return either, ""
	} else if own != 0 {
		return own, "as " + c.proof[own-1].String()
	}
	peers, source := s.Peers[family], "as in other columns"
	if peers == 0 {
		peers, source = s.Others[family], "as in other files"
	}
	if family != Number {
		return cmp.Or(peers, either), source
	}
	hasPoints, hasCommas := c.open[point-1].seen(), c.open[comma-1].seen()
	switch {
	case s.Delimiter == ',' && peers == comma:
		// The other column may hold lists, such as 1,2.
		return either, ""
	case peers == point || peers == comma:
		return peers, source
	case s.Delimiter == ',' && (!hasPoints || !hasCommas):
		return point, "as the file is comma-separated"
	case s.Delimiter != ';' && !hasCommas && peers == 0:
		return point, ""
	}
	return either, ""
}

// objection says why values of one family are text all the same.
func (c *Column) objection(chosen style, s Setting) string {
	switch own := c.proven(); {
	case c.family <= Text:
	case own == either && chosen == either:
		return fmt.Sprintf("%v but %v", c.proof[0], c.proof[1])
	case own&^chosen != 0:
		return c.proof[own&^chosen-1].String() + ", against the flag"
	case c.traits&infinite != 0 && c.family != Number && c.family != Moment:
		return "infinity among " + plurals[c.family]
	case c.traits&notANumber != 0 && c.family != Number && c.rules.NoNullWords:
		return "NaN among " + plurals[c.family]
	case c.family == Boolean && c.traits&truthWord == 0 && ^c.traits&(trueLetter|falseLetter) != 0:
		return c.first.String()
	case c.family == Moment && momentType(c.traits) == "text":
		return "timestamps with and without a time zone"
	case c.family != Number:
	case c.doubt.seen() && c.traits&(negative|fractional) == 0:
		return c.doubt.String() + ", which may be a code"
	case c.traits&evident == 0:
		return c.first.String() + ", which may be a code"
	case own == comma && c.rules.Decimal == 0 && s.Delimiter == ',' && s.Peers[Number] == either:
		return c.proof[comma-1].String() + ", and other columns have decimal points"
	}
	return ""
}

func (c *Column) describeNumbers(s style, source string) (typ string, reasons []string) {
	hasDecimals := c.traits&fractional != 0 || c.doubt.seen() && strings.ContainsAny(c.doubt.value, "eE")
	hasGroups := c.traits&grouped != 0
	if s != either {
		hasDecimals, hasGroups = hasDecimals || c.open[s-1].seen(), hasGroups || c.open[either-s-1].seen()
	}
	typ, reason := "numeric", "decimals"
	switch {
	case hasDecimals && s == comma:
		reason = "decimal commas"
	case hasDecimals:
	case c.traits&huge != 0:
		reason = "whole numbers beyond bigint"
	case c.traits&(notANumber|infinite) != 0:
		reason = "whole numbers with NaN or infinity"
	default:
		typ, reason = "bigint", "whole numbers"
	}
	if hasGroups {
		reason += " with thousands separators"
	}
	if source != "" && (hasGroups || hasDecimals && s == comma) {
		reason += ", " + source
	}
	if reasons = []string{reason}; c.traits&stripped != 0 {
		reasons = append(reasons, "stripped of "+strings.Join(c.rules.Strip, " or "))
	}
	return typ, reasons
}

func momentType(t traits) string {
	switch {
	case t&zoned != 0 && t&unzoned != 0:
		return "text"
	case t&zoned != 0:
		return "timestamptz"
	case t&timeOfDay != 0:
		return "timestamp"
	}
	return "date"
}

func (c *Column) describeMoments(s style, source string) []string {
	reason := fmt.Sprintf("such as %q", c.first.value)
	if s != either && (c.proven() != 0 || c.open[0].seen()) {
		reason = [...]string{monthFirst: "month first, ", dayFirst: "day first, "}[s] + source
	}
	return []string{reason}
}

// wider has for a type the next that holds all its values.
var wider = map[string]string{
	"smallint": "integer", "integer": "bigint", "bigint": "numeric",
	"real": "double precision", "double precision": "numeric",
	"date": "timestamp",
}

// Widen returns a type that holds the values of two. An empty type holds none.
func Widen(a, b string) string {
	if a == "" || b == "" || a == b {
		return cmp.Or(a, b)
	}
	for _, holdsAll := range []string{"json", "jsonb"} {
		if a == holdsAll || b == holdsAll {
			return holdsAll
		}
	}
	if strings.HasSuffix(a, "[]") && strings.HasSuffix(b, "[]") {
		return Widen(strings.TrimSuffix(a, "[]"), strings.TrimSuffix(b, "[]")) + "[]"
	}
	for a = typeModifier.ReplaceAllString(a, ""); a != ""; a = wider[a] {
		for b := typeModifier.ReplaceAllString(b, ""); b != ""; b = wider[b] {
			if a == b {
				return a
			}
		}
	}
	return "text"
}

// ambiguity is the error for a value that reads differently in the two styles.
func ambiguity(family Family, value string) *pgerr.Error {
	if family == Moment {
		return pgerr.New(pgerr.InvalidDatetimeFormat, "day and month cannot be told apart in %q", value).
			WithHint("Give --date-order dmy or --date-order mdy.")
	}
	return pgerr.New(pgerr.InvalidTextRepresentation, "a decimal mark cannot be told from a thousands separator in %q", value).
		WithHint("Give --decimal point or --decimal comma.")
}
