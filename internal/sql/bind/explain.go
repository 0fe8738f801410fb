package bind

import (
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

func (b *binder) explain(n *ast.ExplainStmt) (ir.Statement, error) {
	statement, err := b.statement(n.Query)
	if err != nil {
		return nil, err
	}
	given := map[string]bool{}
	for _, node := range n.Options {
		if err := b.explainOption(node.GetDefElem(), given); err != nil {
			return nil, err
		}
	}
	unlessOff := func(name string) bool {
		on, ok := given[name]
		return on || !ok
	}
	e := &ir.Explain{Statement: statement, Analyze: given["analyze"], Verbose: given["verbose"], Costs: unlessOff("costs"), JSON: given["json"]}
	if given["timing"] && !e.Analyze {
		return nil, pgerr.New(pgerr.InvalidParameterValue, "EXPLAIN option TIMING requires ANALYZE")
	}
	// The one time that is reported is the summary's.
	e.Timing, e.Buffers = given["summary"] || e.Analyze && unlessOff("timing") && unlessOff("summary"), given["buffers"]
	return e, nil
}

func (b *binder) explainOption(option *ast.DefElem, given map[string]bool) error {
	name, value := option.Defname, "on"
	if option.Arg != nil {
		value = optionText(option)
	}
	// SETTINGS lists those that have swayed the planner, which heeds none.
	built := chars.HasWord("analyze verbose costs timing summary buffers settings", name)
	on, isSwitch := switchWord(value)
	switch {
	case name == "format":
		given["json"] = value == "json"
		return b.explainFormat(option, value)
	case !built && !chars.HasWord("wal generic_plan memory serialize", name):
		return b.failAt(option.Location, pgerr.SyntaxError, `unrecognized EXPLAIN option "%s"`, name)
	case name == "serialize" && value == "none":
		return nil
	case !built && (on || name == "serialize" && !isSwitch):
		return b.refuseAt(option.Location, "EXPLAIN option %s", strings.ToUpper(name))
	case !isSwitch:
		return errNotBoolean(name)
	}
	given[name] = on
	return nil
}

func (b *binder) explainFormat(option *ast.DefElem, format string) error {
	switch {
	case option.Arg == nil:
		return pgerr.New(pgerr.SyntaxError, "format requires a parameter")
	case format == "text", format == "json":
		return nil
	case chars.HasWord("xml yaml", format):
		return b.refuseAt(option.Location, "EXPLAIN format %s", strings.ToUpper(format))
	}
	return b.failAt(option.Location, pgerr.InvalidParameterValue, `unrecognized value for EXPLAIN option "format": "%s"`, format)
}
