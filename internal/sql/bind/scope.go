package bind

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// scope is one level of names: the FROM items of a query, or one WITH query.
type scope struct {
	parent *scope
	with   *withQuery

	// visible holds the items that names can reach from the current clause.
	visible []exposure
	// items has all items bound so far, to explain why a name cannot be reached.
	items []*item
	// lateral is set while binding a FROM item that may see those before it.
	lateral bool

	clause     clause
	aggregates []*ir.Aggregate
	// setCalls counts the set-returning calls bound so far, so that a construct can
	// tell whether its arguments hold one. The locations are those of the latest.
	setCalls           int
	aggregateAt, setAt int32

	groupings []groupingCall
	// windows has those that calls use, and namedWindows those of the WINDOW clause.
	windows      []*ir.Window
	namedWindows map[string]*ir.Window

	// correlated is set if the query refers to an outer column, and recursive if it
	// reads the rows of a recursion that it is part of.
	correlated, recursive bool
	// merge is set in the RETURNING list of a MERGE.
	merge *ir.Change
}

// clause says what an expression may hold where it stands.
type clause struct {
	// name is how messages call the place.
	name                      string
	aggregates, windows, sets bool
	// isolated forbids columns and subqueries.
	isolated bool
	// noSubquery, if set, forbids subqueries, and is how that message calls the place.
	noSubquery string
}

var (
	inTargets           = clause{name: "SELECT", aggregates: true, windows: true, sets: true}
	inOrderBy           = clause{name: "ORDER BY", aggregates: true, windows: true, sets: true}
	inGroupBy           = clause{name: "GROUP BY", sets: true}
	inWindow            = clause{name: "window definitions", aggregates: true, sets: true}
	inHaving            = clause{name: "HAVING", aggregates: true}
	inWhere             = clause{name: "WHERE"}
	inJoin              = clause{name: "JOIN conditions"}
	inFilter            = clause{name: "FILTER"}
	inFromFunction      = clause{name: "functions in FROM", sets: true}
	inValues            = clause{name: "VALUES"}
	inOnlyRow           = clause{name: "VALUES", sets: true}
	inSet               = clause{name: "UPDATE"}
	inReturning         = clause{name: "RETURNING"}
	inWhen              = clause{name: "MERGE WHEN conditions"}
	inConflictKey       = clause{name: "index expressions"}
	inConflictPredicate = clause{name: "index predicates"}
	inDefault           = clause{name: "DEFAULT expressions", isolated: true}
)

// item is a FROM item as names see it.
type item struct {
	// name is empty for a join or a subquery with no alias.
	name string
	// relation is set for a table or a view, and aliased if name hides its own.
	relation *catalog.Relation
	aliased  bool
	// scalar marks a lone function, whose name also stands for its value.
	scalar bool
	fields []field
	// source is what the item shows, unless it is a join or a row that a
	// statement makes.
	source ir.Source
	scope  *scope
	// padded marks an item that an outer join may fill with NULLs.
	padded bool
	// changed marks the table that the statement changes.
	changed bool
	// concealed is set if the statement may not read all of the relation.
	concealed bool
	// replaced, for the row that an INSERT returns, has the row that it updated.
	replaced *ir.TableScan
}

// field is a column of an item. That of a join may be computed from both sides.
type field struct {
	name string
	// position counts from 1, and includes the dropped columns of a table.
	position int
	expr     ir.Expr
	// unstarred leaves the column out of *.
	unstarred bool
	// secret, unless zero, is the number of the error that reading the column earns.
	secret int32
}

// exposure says how an item can be reached.
type exposure struct {
	*item
	// byName allows qualified references, and byColumn unqualified ones.
	byName, byColumn bool
	// lateralOnly hides the item from all but lateral items. If those refer to a
	// barred item, the left side of a right or full join, that is an error.
	lateralOnly, barred bool
}

func (s *scope) reaches(e exposure) bool { return !e.lateralOnly || s.lateral }

func (b *binder) pushScope() *scope {
	s := b.spare.scopes.next()
	s.parent, b.scope = b.scope, s
	return s
}

// newItem shows columns in the current scope. The first of them take the names
// of aliases, and those with id zero are left out.
func (b *binder) newItem(name string, columns []ir.Column, aliases []string) (*item, error) {
	it, refs := b.spare.items.next(), make([]ir.Ref, len(columns))
	it.name, it.scope, it.fields = name, b.scope, make([]field, 0, len(columns))
	for i, c := range columns {
		if c.ID == 0 {
			continue
		}
		if n := len(it.fields); n < len(aliases) {
			c.Name = aliases[n]
		}
		refs[i].Column = c
		it.fields = append(it.fields, field{name: c.Name, position: i + 1, expr: &refs[i]})
		b.origins[c.ID] = origin{b.scope, it, c.Name}
	}
	if len(aliases) > len(it.fields) {
		return nil, pgerr.New(pgerr.InvalidColumnReference,
			`table "%s" has %d columns available but %d columns specified`, name, len(it.fields), len(aliases))
	}
	b.scope.items = append(b.scope.items, it)
	return it, nil
}

func expose(it *item) []exposure {
	return []exposure{{item: it, byName: it.name != "", byColumn: true}}
}

// laterally returns the exposures as lateral items see them.
func laterally(exposures []exposure, barred bool) []exposure {
	out := slices.Clone(exposures)
	for i := range out {
		out[i].lateralOnly, out[i].barred = true, barred
	}
	return out
}

// checkAliases refuses two items of one name, unless they are different
// relations under their own names.
func checkAliases(left, right []exposure) error {
	for _, r := range right {
		for _, l := range left {
			if !l.byName || !r.byName || l.name != r.name {
				continue
			}
			if l.relation == nil || r.relation == nil || l.aliased || r.aliased || l.relation.OID == r.relation.OID {
				return pgerr.New(pgerr.DuplicateAlias, `table name "%s" specified more than once`, l.name)
			}
		}
	}
	return nil
}
