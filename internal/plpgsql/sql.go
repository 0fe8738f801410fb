package plpgsql

import (
	"strconv"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/vector"
)

// request is a statement that is ready to run.
type request struct {
	query  *query
	plan   *plan
	params []*vector.Vector
	mode   Mode
}

// frozenParams returns parameters that later assignments leave alone.
func (r request) frozenParams() []*vector.Vector {
	if len(r.plan.uses) == 0 {
		return r.params
	}
	params := make([]*vector.Vector, len(r.params))
	for _, u := range r.plan.uses {
		params[u.slot] = r.params[u.slot].Clone()
	}
	return params
}

func (f *frame) request(q *query) (request, error) {
	p, err := f.prepare(q)
	return request{query: q, plan: p, params: f.values}, err
}

// into is an INTO clause, or has no targets.
type into struct {
	targets []target
	strict  bool
}

func (p *parser) into() into { return into{strict: p.accept("strict"), targets: p.targets()} }

// embedded is a statement of SQL.
type embedded struct {
	site
	query *query
	into  into
}

func (p *parser) sqlStatement() statement {
	s, first := &embedded{site: site{kind: sqlStatement}}, p.next
	p.TouchesTables = true
	var clauseStart, clauseEnd int
	for depth := 0; depth > 0 || !p.at(";"); {
		switch {
		case p.atEnd():
			p.syntaxError("unexpected end of function definition at end of input")
			return s
		case p.at("into") && p.next > first && !p.peek(-1).Is("insert", "merge", "as", "."):
			if s.into.targets != nil {
				p.syntaxError(`INTO specified more than once at or near "%s"`, p.peek(0).Text())
			}
			clauseStart = len(p.textFrom(first))
			p.next++
			s.into = p.into()
			clauseEnd = len(p.textFrom(first))
			continue
		case p.at("(", "case"), p.at("begin") && p.peek(1).Is("atomic"):
			depth++
		case p.at(")", "end") && depth > 0 && !p.peek(-1).Is("as", "."):
			depth--
		}
		p.next++
	}
	if p.next == first {
		p.unexpected()
	}
	if text := p.textFrom(first); p.err == nil {
		s.query = p.query(strings.TrimSpace(text[:clauseStart] + strings.Repeat(" ", clauseEnd-clauseStart) + text[clauseEnd:]))
	}
	return s
}

func (s *embedded) run(f *frame) (*jump, error) {
	r, err := f.request(s.query)
	if err != nil {
		return nil, err
	}
	_, changes := r.plan.Tree().Statement.(*ir.Change)
	switch {
	case s.into.targets != nil:
		err = f.runInto(r, s.into, changes)
	case r.plan.returnsRows:
		e := pgerr.New(pgerr.SyntaxError, "query has no destination for result data")
		if !changes {
			e = e.WithHint("If you want to discard the results of a SELECT, use PERFORM instead.")
		}
		return nil, e
	default:
		f.rowCount, err = f.run(r, discard)
	}
	switch r.plan.Tree().Statement.(type) {
	case *ir.Select, *ir.Insert, *ir.Change:
		if err == nil {
			f.setFound(f.rowCount > 0)
		}
	}
	return nil, err
}

var errNoData = pgerr.New(pgerr.SyntaxError, "INTO used with a command that cannot return data")

// runInto assigns the first row of a statement. If single is set, a second row is an
// error even without STRICT.
func (f *frame) runInto(r request, into into, single bool) error {
	if !r.plan.returnsRows {
		return errNoData
	}
	first, rows := r.plan.newRow(), 0
	single = single || into.strict
	// EXECUTE runs its statement to the end, and counts every row.
	dynamic := r.query.scope == nil
	_, err := f.run(r, func(b *vector.Batch) error {
		if rows == 0 {
			first.load(b, 0)
		}
		if rows += b.Rows; !dynamic && (!single || rows > 1) {
			return errEnough
		}
		return nil
	})
	switch {
	case err != nil:
		return err
	case rows == 0 && into.strict:
		return f.withParams(r, pgerr.New(noDataFound, "query returned no rows"))
	case rows > 1 && single:
		return f.withParams(r, pgerr.New(tooManyRows, "query returned more than one row").
			WithHint("Make sure the query returns a single row, or use LIMIT 1."))
	case !dynamic:
		rows = min(rows, 1)
	}
	f.rowCount = int64(rows)
	return f.assignRow(into.targets, first)
}

// withParams adds what #print_strict_params asks for.
func (f *frame) withParams(r request, err *pgerr.Error) error {
	if !f.printStrictParams {
		return err
	}
	var shown []string
	show := func(name string, v *vector.Vector) {
		text := "NULL"
		if !v.IsNull(0) {
			text = chars.QuoteText(f.host.Text(v))
		}
		shown = append(shown, name+" = "+text)
	}
	for _, u := range r.plan.uses {
		show(f.variables[u.slot].name, r.params[u.slot])
	}
	for i := 0; r.query.scope == nil && i < len(r.params); i++ {
		show("$"+strconv.Itoa(i+1), r.params[i])
	}
	if len(shown) == 0 {
		return err
	}
	return err.WithDetail("parameters: %s", strings.Join(shown, ", "))
}

type perform struct {
	site
	query *query
}

func (p *parser) perform() statement {
	first := p.next
	p.skipUntil()
	text := p.textFrom(first)
	q := p.expressionOf(text)
	q.kind, q.text, q.shift = sqlStatement, "SELECT "+text, 0
	return &perform{site{kind: "PERFORM"}, q}
}

func (s *perform) run(f *frame) (*jump, error) {
	r, err := f.request(s.query)
	if err != nil {
		return nil, err
	}
	if f.rowCount, err = f.run(r, discard); err == nil {
		f.setFound(f.rowCount > 0)
	}
	return nil, err
}
