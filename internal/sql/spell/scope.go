package spell

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/sql/ir"
)

// scope is a query that is being written.
type scope struct {
	parent *scope
	margin int
	items  map[ir.Source]*item
	// using has the joins that are written with USING, and merged the columns of those
	// that come from both sides and that their bare names reach.
	using  map[*ir.Join][]string
	merged []joinColumn
	// writing is the item of its FROM clause that is being written, if any.
	writing *item
	inFrom  bool
}

// item is an item of FROM other than a join.
type item struct {
	scope   *scope
	alias   string
	columns []string
	// renamed is set if columns has other names than the source gives.
	renamed bool
}

type origin struct {
	*item
	name string
}

func (s *scope) sees(alias string) bool {
	for ; s != nil; s = s.parent {
		for _, it := range s.items {
			if it.alias == alias {
				return true
			}
		}
	}
	return false
}

// hasItems reports whether any column is in reach.
func (s *scope) hasItems() bool { return s != nil && (len(s.items) > 0 || s.parent.hasItems()) }

// unique adds a number to a name that is taken.
func unique(wanted string, taken func(string) bool) string {
	// The suffix must fit in an identifier's 63 bytes.
	const maxStem = 55
	name := wanted
	for n := 1; taken(name); n++ {
		name = strings.ToValidUTF8(wanted[:min(len(wanted), maxStem)], "") + "_" + strconv.Itoa(n)
	}
	return name
}

// distinctNames returns the names of some columns, changed where they repeat.
func distinctNames(columns []ir.Column) (names []string, changed bool) {
	seen := map[string]bool{}
	for _, c := range columns {
		name := unique(cmp.Or(c.Name, noName), func(name string) bool { return seen[name] })
		names, seen[name], changed = append(names, name), true, changed || name != c.Name
	}
	return names, changed
}

// declare chooses the names of the items of a FROM clause and of their columns.
func (p *printer) declare(s ir.Source) {
	var alias string
	switch s := s.(type) {
	case *ir.Join:
		p.declare(s.Left)
		p.declare(s.Right)
		return
	case *ir.Sample:
		p.declare(s.Scan)
		return
	case *ir.TableScan:
		alias = s.Alias
	case *ir.Subselect:
		alias = s.Alias
	case *ir.CTEScan:
		alias = s.Alias
	case *ir.WorkTable:
		alias = s.Alias
	case *ir.Values:
		alias = s.Alias
	case *ir.FunctionScan:
		alias = s.Alias
	default:
		return
	}
	it := &item{scope: p.scope, alias: unique(p.ownAlias(cmp.Or(alias, "unnamed")), p.scope.sees)}
	p.scope.items[s], p.written[alias] = it, true
	columns := s.Output()
	var given []string
	if sub, ok := s.(*ir.Subselect); ok {
		given = sub.Names
	}
	for i, name := range given {
		columns[i].Name = name
	}
	it.columns, it.renamed = distinctNames(columns)
	it.renamed = it.renamed || len(given) != 0
	for i, c := range columns {
		p.origins[c.ID] = origin{it, it.columns[i]}
	}
}

// ownAlias takes off the number by which canonical SQL keeps an alias from recurring
// anywhere in a statement.
func (p *printer) ownAlias(alias string) string {
	if stem, ok := strings.CutSuffix(strings.TrimRight(alias, "0123456789"), "_"); ok && p.written[stem] && !strings.HasSuffix(alias, "_") {
		return stem
	}
	return alias
}

// withName returns the name of the WITH query that s is a use of, or nothing.
func (p *printer) withName(s *ir.Subselect) string {
	q := cmp.Or(s.Written, s.Query)
	if scan, ok := q.From.(*ir.CTEScan); ok && s.With {
		q = scan.CTE.Query
	}
	return p.withNames[q]
}

// freeName returns a name for a WITH query that hides no other.
func (p *printer) freeName(wanted string) string {
	taken := slices.Collect(maps.Values(p.withNames))
	return unique(wanted, func(name string) bool { return slices.Contains(taken, name) })
}

// aliasOf returns the spelling of the row that a column belongs to, or nothing.
func (p *printer) aliasOf(c ir.Column) string {
	if o, ok := p.origins[c.ID]; ok {
		return quote(o.alias)
	}
	alias, _, qualified := strings.Cut(p.Columns[c.ID], ".")
	return choose(qualified, alias, "")
}

// ref qualifies a column unless there is only one item that it could come from.
func (p *printer) ref(c ir.Column, qualify bool) {
	o, known := p.origins[c.ID]
	switch {
	case p.calls[c.ID] != nil:
		p.calls[c.ID]()
	case !known:
		p.write(cmp.Or(p.Columns[c.ID], quote(c.Name)))
	case qualify || p.scope.parent != nil || len(p.scope.items) > 1:
		p.write(quote(o.alias), ".", quote(o.name))
	default:
		p.write(quote(o.name))
	}
}
