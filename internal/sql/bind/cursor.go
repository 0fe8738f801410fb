package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
)

// The bits of a cursor's options in the parser's tree.
const (
	binaryCursor = 1 << iota
	scrollCursor
	noScrollCursor
	insensitiveCursor
	asensitiveCursor
	holdCursor
)

func (b *binder) declareCursor(n *ast.DeclareCursorStmt) (ir.Statement, error) {
	has := func(options int32) bool { return n.Options&options == options }
	switch {
	case has(scrollCursor | noScrollCursor):
		return nil, pgerr.New(pgerr.InvalidCursorDefinition, "cannot specify both SCROLL and NO SCROLL")
	case has(insensitiveCursor | asensitiveCursor):
		return nil, pgerr.New(pgerr.InvalidCursorDefinition, "cannot specify both ASENSITIVE and INSENSITIVE")
	}
	q, err := b.query(n.Query)
	switch {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(b.ctes(), func(c *ir.CTE) bool { return c.Change != nil }):
		return nil, pgerr.New(pgerr.FeatureNotSupported, "DECLARE CURSOR must not contain data-modifying statements in WITH")
	case q.Locks != nil && has(insensitiveCursor):
		return nil, pgerr.New(pgerr.InvalidCursorDefinition, "DECLARE INSENSITIVE CURSOR ... FOR UPDATE is not valid")
	case q.Locks != nil && (has(holdCursor) || has(scrollCursor)):
		return nil, pgerr.Unsupported("FOR UPDATE in a cursor with SCROLL or WITH HOLD")
	}
	return &ir.DeclareCursor{
		Name: n.Portalname, Text: b.source.Source, Query: q, Scroll: !has(noScrollCursor) && q.Locks == nil, Hold: has(holdCursor),
		Binary: has(binaryCursor),
	}, nil
}

// currentOf narrows a scan to the row that a cursor is on. In a function, the name may
// be that of a variable which holds the cursor's.
func (b *binder) currentOf(scan *ir.TableScan, name string) {
	scan.Cursor, scan.Indexes = textConstant(name), nil
	if p, _, _ := b.variableAt(&ast.ColumnRef{Fields: []*ast.Node{stringNode(name)}}); p != nil && p.T.Is(systype.Refcursor) {
		scan.Cursor = p
	}
}

func (b *binder) fetch(n *ast.FetchStmt) ir.Statement {
	s := &ir.Fetch{Name: n.Portalname, Move: n.Ismove, Motion: ir.Motion{Count: n.HowMany, Kind: map[ast.FetchDirection]ir.MotionKind{
		ast.FetchDirection_FETCH_BACKWARD: ir.MoveBackward, ast.FetchDirection_FETCH_ABSOLUTE: ir.MoveAbsolute, ast.FetchDirection_FETCH_RELATIVE: ir.MoveRelative,
	}[n.Direction]}}
	if b.env.Cursor != nil && !s.Move {
		s.Columns = b.env.Cursor(s.Name)
	}
	return s
}
