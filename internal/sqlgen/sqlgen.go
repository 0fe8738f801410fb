// Package sqlgen makes random schemas, data and statements whose results SQL fully
// determines, for comparing two databases. A seed always gives the same ones.
//
// Most statements are built from expressions that cannot fail, since which rows an
// expression is computed for depends on the plan. Those that can fail stand only where
// every row reaches them.
//
// Views is a second generator, for incremental materialized views.
package sqlgen

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// Statement is SQL with what is known about its result.
type Statement struct {
	SQL string
	// Query is set if it only reads, and Ordered if its rows have a fixed order.
	Query, Ordered bool
	// MayFail is set if it can end in any of several errors, depending on which row or
	// expression comes first.
	MayFail bool
	// BargeOnly is set if PostgreSQL cannot run it. It changes no later result.
	BargeOnly bool
}

// Generator makes the statements of one database, which must be run in order.
type Generator struct {
	random *rand.Rand
	tables []*table
	// large, unless nil, is a table of thousands of rows. Only bulk queries read it.
	large *table
	// scope has the columns that an expression may use.
	scope []column
	// risky allows expressions that can fail, and nesting is how many more levels of
	// subqueries there may be.
	risky   bool
	nesting int
	names   int
	// operands, unless nil, collects the literals that are to be read from a subquery.
	operands []string
	// blind fills the holes of a form without regard to their kinds.
	blind bool
}

type column struct {
	name string
	kind *kind
}

// table has a unique column id before the others.
type table struct {
	name    string
	columns []column
	view    bool
	lastID  int
}

// New returns a generator. Setup must be called first.
func New(seed uint64) *Generator { return &Generator{random: rand.New(rand.NewPCG(seed, 4))} }

func pick[T any](g *Generator, from []T) T { return from[g.random.IntN(len(from))] }

func (g *Generator) chance(percent int) bool { return g.random.IntN(100) < percent }

// maybe returns one of some texts, or with the remaining chance nothing.
func (g *Generator) maybe(percent int, texts ...string) string {
	if g.chance(percent) {
		return pick(g, texts)
	}
	return ""
}

func (g *Generator) name(prefix string) string {
	g.names++
	return fmt.Sprintf("%s%d", prefix, g.names)
}

// several joins from one to most texts with commas.
func (g *Generator) several(most int, text func() string) string {
	texts := make([]string, 1+g.random.IntN(most))
	for i := range texts {
		texts[i] = text()
	}
	return strings.Join(texts, ", ")
}

func kindNamed(name string) *kind {
	if i := slices.IndexFunc(kinds, func(k *kind) bool { return k.name == name }); i >= 0 {
		return kinds[i]
	}
	return nil
}

// kind returns one that can be compared, and favours those of the columns at hand.
func (g *Generator) kind() *kind {
	for {
		k := pick(g, kinds)
		if len(g.scope) != 0 && g.chance(70) {
			k = pick(g, g.scope).kind
		}
		if !k.unordered {
			return k
		}
	}
}

// keyKind returns a kind that key can write.
func (g *Generator) keyKind() *kind {
	for {
		if k := g.kind(); k.exact || k.canonical != "" {
			return k
		}
	}
}

func (k *kind) canonicalize(e string) string {
	if k.exact {
		return e
	}
	return fmt.Sprintf(k.canonical, e)
}

// key returns an expression whose equal values print alike.
func (g *Generator) key(k *kind) string { return k.canonicalize(g.expr(k, 1)) }

func (g *Generator) literal(k *kind) string {
	if g.chance(12) {
		return "NULL::" + k.sql
	}
	return "'" + pick(g, k.literals) + "'::" + k.sql
}

func (g *Generator) leaf(k *kind) string {
	columns := slices.DeleteFunc(slices.Clone(g.scope), func(c column) bool { return c.kind != k })
	if len(columns) != 0 && g.chance(80) {
		return pick(g, columns).name
	}
	if g.operands != nil {
		name := g.name("o")
		g.operands = append(g.operands, g.literal(k)+" AS "+name)
		return name
	}
	return g.literal(k)
}

func (g *Generator) expr(k *kind, depth int) string {
	switch {
	case depth <= 0 || g.chance(25) && k.name != "bool":
		return "(" + g.leaf(k) + ")"
	case g.nesting > 0 && g.chance(12):
		return g.subquery(k)
	case g.risky && k.risky != nil && g.chance(40):
		return g.expand(pick(g, k.risky), g.kind(), depth-1)
	case k.safe == nil || g.chance(15) && !k.unordered:
		return g.expand(pick(g, anyKind), k, depth-1)
	}
	return g.expand(pick(g, k.safe), g.kind(), depth-1)
}

// condition returns a test of the columns in scope, often of a shape that an index, a
// block's bounds or a semi join can serve.
func (g *Generator) condition() string {
	c := pick(g, g.scope)
	switch n := g.random.IntN(100); {
	case n < 15 && g.nesting > 0:
		return g.subquery(kindNamed("bool"))
	case n < 50 && !c.kind.unordered:
		return "(" + c.name + " " + g.restriction(c.kind) + ")"
	}
	return "(" + g.expr(kindNamed("bool"), 2) + g.maybe(35, " IS NOT FALSE", " IS NOT TRUE") + ")"
}

// restriction returns what follows a column to compare it with literals, typed or not.
func (g *Generator) restriction(k *kind) string {
	text := g.within(nil, func() string { return g.expand(pick(g, restrictions), k, 0) })
	if g.chance(30) && k.name != "pair" && k.name != "small" {
		return strings.ReplaceAll(text, "::"+k.sql, "")
	}
	return text
}

var restrictions = list(`{=|<>|<|<=|>|>=} {T} ;; {<=|>=|<>} {T} ;; {|NOT} IN ({T}, {T}, {T}) ;; BETWEEN SYMMETRIC {T} AND {T} ;; IS {|NOT|NOT} NULL ;; IS DISTINCT FROM {T} ;;
	{|NOT} IN ({T}, {T}, {T}, {T}, {T}, {T}, {T}, {T}, {T}, {T})`)

// expand fills in a form.
func (g *Generator) expand(form string, t *kind, depth int) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(form, "{")
		if out.WriteString(before); !found {
			return out.String()
		}
		var hole string
		switch hole, form, _ = strings.Cut(rest, "}"); {
		case g.blind && (hole == "T" || kindNamed(hole) != nil) && g.chance(50):
			out.WriteString(g.misfit())
		case hole == "T":
			out.WriteString(g.expr(t, depth))
		case kindNamed(hole) != nil:
			out.WriteString(g.expr(kindNamed(hole), depth))
		default:
			out.WriteString(pick(g, strings.Split(hole, "|")))
		}
	}
}

// misfit returns a column of any kind or a literal whose type is left open.
func (g *Generator) misfit() string {
	if g.chance(50) {
		return "(" + pick(g, g.scope).name + ")"
	}
	return "(" + pick(g, list("NULL ;; 1 ;; 2.5 ;; '1' ;; 'a' ;; '{1}' ;; 3000000000 ;; true")) + ")"
}

// fill is expand with any kind for T.
func (g *Generator) fill(form string) string { return g.expand(form, g.kind(), 1) }

// within calls f with other columns in scope.
func (g *Generator) within(scope []column, f func() string) string {
	defer func(outer []column) { g.scope = outer }(g.scope)
	g.scope = scope
	return f()
}

// flat calls f with subqueries ruled out.
func (g *Generator) flat(f func() string) string {
	defer func(nesting int) { g.nesting = nesting }(g.nesting)
	g.nesting = 0
	return f()
}
