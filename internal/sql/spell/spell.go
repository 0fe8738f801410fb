// Package spell writes bound trees for people and their tools, as PostgreSQL's
// pg_get_viewdef and pg_get_expr do: with the present names of objects, and in the
// same layout, since tools compare these texts with the ones they expect.
//
// The result means what the tree means, to PostgreSQL too, under the search path that it
// was written for. It differs from PostgreSQL's where binding has forgotten how something
// was written, as with a comparison of rows or the alias of a join.
package spell

import (
	"bytes"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// Options says how to write.
type Options struct {
	Names builtin.Names
	Style *datum.Style
	// Pretty leaves out the parentheses that precedence makes needless.
	Pretty bool
	// OneLine leaves out the line breaks.
	OneLine bool
	// Width, unless zero, lets the items of a list share lines of that length.
	Width int
	// Columns has the spelling of columns that come from outside the tree. Any
	// other goes by its bare name.
	Columns map[ir.ColumnID]string
	// Function is set for its body, and names the parameters.
	Function *catalog.Function
}

// Expr writes an expression.
func (o Options) Expr(e ir.Expr) string {
	p := o.newPrinter()
	p.expr(e)
	return p.String()
}

// Assigned writes an expression that is converted to a type by being assigned.
func (o Options) Assigned(e ir.Expr, t sqltype.Type) string {
	p := o.newPrinter()
	// It has the parentheses that it would have under a cast.
	if !e.Type().Is(t) {
		p.operand(e)
	} else {
		p.expr(e)
	}
	return p.String()
}

// IndexKey writes an expression as it may stand in the column list of an index.
func (o Options) IndexKey(e ir.Expr) string {
	if looksLikeCall(e) {
		return o.Expr(e)
	}
	return "(" + o.Expr(e) + ")"
}

// Over writes an expression over some FROM items, whose aliases qualify its columns.
func (o Options) Over(from ir.Source, e ir.Expr) string {
	p := o.newPrinter()
	p.scope = &scope{parent: &scope{}, items: map[ir.Source]*item{}}
	p.declare(from)
	p.expr(e)
	return p.String()
}

// Collate returns the clause that names the collation of a type.
func Collate(t sqltype.Type) string { return " COLLATE " + quote(collation.Name(collation.Of(t))) }

// View writes the query of a view.
func (o Options) View(q *ir.Query) string {
	p := o.newPrinter()
	p.query(q, heading{names: q.Columns(), visible: true})
	return p.String()
}

// Statement writes a query in the body of a function.
func (o Options) Statement(q *ir.Query) string {
	p := o.newPrinter()
	p.indent, p.scope = 1, &scope{}
	p.query(q, heading{})
	return p.String()
}

// Function names a user's function, with its schema unless the search path finds it.
func Function(r catalog.Resolver, f *catalog.Function) string {
	if builtin.FunctionIsVisible(r, f) {
		return quote(f.Name)
	}
	return builtin.SchemaName(r, f.Namespace) + "." + quote(f.Name)
}

// Type names a type with its modifier.
func Type(r catalog.Resolver, t sqltype.Type) string {
	// "character" alone would mean character(1).
	if t.Domain == nil && t.Mod == sqltype.NoMod && (t.Is(sqltype.Bpchar) || t.Is(sqltype.Bpchar.ArrayOf())) {
		return strings.Replace(t.SQLName, sqltype.Bpchar.SQLName, sqltype.Bpchar.Name, 1)
	}
	return builtin.SpellType(r, t)
}

func quote(name string) string { return builtin.QuoteIdent(name) }

// The depths by which nested queries and the arms of CASE are indented.
const (
	queryIndent = 8
	caseIndent  = 4
)

type printer struct {
	Options
	bytes.Buffer
	// indent is where a query or a CASE that began now would have its margin.
	indent int
	scope  *scope
	// origins tells where each column of a FROM item comes from.
	origins map[ir.ColumnID]origin
	// standIns has the expressions that are written wherever their columns are used,
	// and calls what writes aggregates and window calls.
	standIns map[ir.ColumnID]ir.Expr
	calls    map[ir.ColumnID]func()
	// written has the aliases that the tree has had so far.
	written map[string]bool
	// withNames has the names of the WITH queries that are in scope, and rounds those of
	// the recursive ones again.
	withNames map[*ir.Query]string
	rounds    map[ir.ColumnID]string
}

func (o Options) newPrinter() *printer {
	return &printer{
		Options: o, origins: map[ir.ColumnID]origin{}, standIns: map[ir.ColumnID]ir.Expr{}, calls: map[ir.ColumnID]func(){},
		written: map[string]bool{}, withNames: map[*ir.Query]string{}, rounds: map[ir.ColumnID]string{},
	}
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.WriteString(text)
	}
}

// line starts a new line with some text at a column.
func (p *printer) line(column int, text string) {
	// Without a limit, the size of deeply nested SQL would grow with the square of its depth.
	const maxColumn = 80
	if p.trim(); p.OneLine {
		p.opening(" " + text)
		return
	}
	p.write("\n", strings.Repeat(" ", min(column, maxColumn)), text)
}

// opening writes a text that begins with a space, which one line has only between words.
func (p *printer) opening(text string) {
	if p.OneLine {
		if p.trim(); p.Len() == 0 || bytes.HasSuffix(p.Bytes(), []byte("(")) {
			text = text[1:]
		}
	}
	p.write(text)
}

// listItem writes what follows a comma: on a new line, unless that fits within Width.
func (p *printer) listItem(afterLines bool, write func()) (severalLines bool) {
	start := p.Len()
	p.write(" ")
	write()
	text := string(p.Bytes()[start:])
	used := start - bytes.LastIndexByte(p.Bytes()[:start], '\n') - 1
	if text[0] != '\n' && (afterLines || used+len(text) > p.Width) {
		p.Truncate(start)
		p.line(p.scope.margin+4, text[1:])
	}
	return strings.Contains(text[1:], "\n")
}

func (p *printer) trim() { p.Truncate(len(bytes.TrimRight(p.Bytes(), " "))) }

// each writes n things with a separator between them.
func (p *printer) each(n int, separator string, write func(i int)) {
	for i := range n {
		if i > 0 {
			p.write(separator)
		}
		write(i)
	}
}

// enclose writes something, in parentheses if they are wanted.
func (p *printer) enclose(wanted bool, write func()) {
	if wanted {
		p.write("(")
		defer p.write(")")
	}
	write()
}

func (p *printer) typeName(t sqltype.Type) string { return Type(p.Names.Catalog, t) }

func choose[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}
