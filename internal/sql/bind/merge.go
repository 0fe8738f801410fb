package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

func (b *binder) mergeInto(n *ast.MergeStmt) (ir.Statement, error) {
	if err := checkReachable(n.MergeWhenClauses); err != nil {
		return nil, err
	}
	d, err := b.writable("MERGE", mergeEvents(n.MergeWhenClauses), n.WithClause, n.Relation)
	if err != nil {
		return nil, err
	}
	c, err := b.newChange(d, n.Relation)
	if err != nil {
		return nil, err
	}
	if c.Source, err = b.from([]*ast.Node{n.SourceRelation}); err != nil {
		return nil, err
	}
	s := b.scope
	sources := len(s.visible)
	if s.visible[sources-1].name == c.target.name {
		return nil, pgerr.New(pgerr.DuplicateAlias, `name "%s" specified more than once`, c.target.name).
			WithDetail("The name is used both as MERGE target table and data source.")
	}
	both := slices.Concat(s.visible, expose(c.target))
	s.visible = both
	if c.On, err = b.condition(inJoin, n.JoinCondition, "JOIN/ON"); err != nil {
		return nil, err
	}
	s.merge = c.Change
	if err := c.returning(n.ReturningClause); err != nil {
		return nil, err
	}
	s.merge = nil
	sides := [...][]exposure{ir.Matched: both, ir.SourceOnly: both[:sources], ir.TargetOnly: both[sources:]}
	for _, node := range n.MergeWhenClauses {
		when := node.GetMergeWhenClause()
		s.visible = sides[matchOf(when)]
		action, err := c.mergeAction(when)
		if err != nil {
			return nil, err
		}
		c.Actions = append(c.Actions, action)
	}
	return c.Change, c.throughViews()
}

func mergeEvents(whens []*ast.Node) (events catalog.Events) {
	for _, node := range whens {
		switch node.GetMergeWhenClause().CommandType {
		case ast.CmdType_CMD_INSERT:
			events |= catalog.OnInsert
		case ast.CmdType_CMD_UPDATE:
			events |= catalog.OnUpdate
		case ast.CmdType_CMD_DELETE:
			events |= catalog.OnDelete
		}
	}
	return events
}

func matchOf(when *ast.MergeWhenClause) ir.Match {
	switch when.MatchKind {
	case ast.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_TARGET:
		return ir.SourceOnly
	case ast.MergeMatchKind_MERGE_WHEN_NOT_MATCHED_BY_SOURCE:
		return ir.TargetOnly
	}
	return ir.Matched
}

func checkReachable(whens []*ast.Node) error {
	var settled [ir.TargetOnly + 1]bool
	for _, node := range whens {
		when := node.GetMergeWhenClause()
		if settled[matchOf(when)] {
			return pgerr.New(pgerr.SyntaxError, "unreachable WHEN clause specified after unconditional WHEN clause")
		}
		settled[matchOf(when)] = when.Condition == nil
	}
	return nil
}

func (c changing) mergeAction(when *ast.MergeWhenClause) (action ir.Action, err error) {
	var condition ir.Expr
	if when.Condition != nil {
		if condition, err = c.condition(inWhen, when.Condition, "WHEN"); err != nil {
			return action, err
		}
	}
	switch when.CommandType {
	case ast.CmdType_CMD_UPDATE:
		action, err = c.set(when.TargetList)
	case ast.CmdType_CMD_DELETE:
		action.Kind = ir.DoDelete
		c.needToWrite(&c.destination, catalog.MayDelete, noColumns)
	case ast.CmdType_CMD_INSERT:
		action.Kind = ir.DoInsert
		action.Values, err = c.mergeInsert(when)
	default:
		c.need(c.reader, c.named, catalog.MaySelect)
	}
	action.Match, action.Condition = matchOf(when), condition
	return action, err
}

func (c changing) mergeInsert(when *ast.MergeWhenClause) ([]ir.Expr, error) {
	in, err := c.newInsertion(&c.destination, when.TargetList, when.Override)
	if err != nil {
		return nil, err
	}
	row, err := c.row(inValues, when.Values, true)
	if err != nil {
		return nil, err
	}
	values, err := in.assignRow(row)
	if err != nil {
		return nil, err
	}
	in.needToInsert(&c.destination)
	return in.fullRow(values)
}

// mergeActionName binds merge_action().
func (b *binder) mergeActionName(n *ast.MergeSupportFunc) (ir.Expr, error) {
	for s := b.scope; s != nil; s = s.parent {
		if c := s.merge; c != nil {
			if c.ActionName.ID == 0 {
				c.ActionName = b.newColumn("merge_action", sqltype.Text)
			}
			return b.use(c.ActionName.Ref(), s, n.Location), nil
		}
	}
	return nil, b.failAt(n.Location, pgerr.SyntaxError, "MERGE_ACTION() can only be used in the RETURNING list of a MERGE command")
}
