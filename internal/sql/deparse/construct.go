package deparse

import (
	"github.com/barge/barge/internal/sql/ir"
)

// construct writes a call that has a syntax of its own.
func (p *printer) construct(e *ir.Call) {
	switch e.Func.Syntax {
	case ir.RowSyntax:
		p.write("ROW")
		p.list(e.Args)
	case ir.FieldSyntax:
		p.list(e.Args[:1])
		p.write(".", p.quote(e.Args[0].Type().Fields[e.Args[1].(*ir.Const).Value.Words[0]].Name))
	}
}
