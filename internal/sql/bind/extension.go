package bind

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// createExtension takes no notice of CASCADE, since no extension requires another.
func createExtension(n *ast.CreateExtensionStmt) (ir.Statement, error) {
	s := &ir.CreateExtension{Name: n.Extname, IfNotExists: n.IfNotExists}
	var seen []string
	for _, node := range n.Options {
		def := node.GetDefElem()
		if slices.Contains(seen, def.Defname) {
			return nil, pgerr.New(pgerr.SyntaxError, "conflicting or redundant options")
		}
		switch seen = append(seen, def.Defname); def.Defname {
		case "schema":
			s.Schema = definitionText(def.Arg)
		case "new_version":
			s.Version = definitionText(def.Arg)
		}
	}
	return s, nil
}

func updateExtension(n *ast.AlterExtensionStmt) ir.Statement {
	s := new(ir.UpdateExtension)
	s.Object = ir.ObjectName{Class: ir.ExtensionClass, Name: catalog.Name{Name: n.Extname}}
	for _, node := range n.Options {
		s.Version = definitionText(node.GetDefElem().Arg)
	}
	return s
}
