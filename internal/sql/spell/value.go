package spell

import (
	"strconv"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

func isVariable(e ir.Expr) bool {
	_, ok := e.(*ir.Const)
	return !ok
}

func retyped(c *ir.Const, t sqltype.Type) *ir.Const {
	v := *c.Value
	v.Type = t
	return &ir.Const{Value: &v}
}

// unassigned takes off the conversion that assigning e to a type would put back.
func unassigned(e ir.Expr, t sqltype.Type) ir.Expr {
	cast, ok := ir.Unfolded(e).(*ir.Cast)
	if _, isKeyword := valueKeyword(e); !ok || isKeyword || cast.Collate || !cast.T.Is(t) || cast.T.Mod != sqltype.NoMod {
		return e
	}
	// People write out a cast to a string, though they need not.
	from := cast.Arg.Type()
	if _, least, ok := builtin.Cast(from.WithMod(sqltype.NoMod), cast.T); !ok || least > builtin.Assignment ||
		t.Category == sqltype.String && from.Category != sqltype.String {
		return e
	}
	return cast.Arg
}

// constant labels a value with its type, unless it would be read as that.
func (p *printer) constant(c *ir.Const) {
	if labelled := p.literal(c); labelled {
		p.write("::", p.typeName(c.Type()))
	}
}

// literal writes a value, and reports whether it needs a label.
func (p *printer) literal(c *ir.Const) bool {
	t := c.Type()
	named := !t.Is(systype.Unknown)
	if c.IsNull() {
		p.write("NULL")
		return named
	}
	switch text := string(p.Names.TextPrinter(t)(p.Style, nil, c.Value, 0)); {
	case t == sqltype.Bool:
		p.write(strconv.FormatBool(c.Value.Words[0] != 0))
	case (t == sqltype.Int4 || t.Is(sqltype.Numeric) && strings.Contains(text, ".")) && text[0] != '-':
		p.write(text)
		return t.Mod != sqltype.NoMod
	default:
		// A record gets its shape from its context.
		p.write(chars.QuoteText(text))
		return named && t.ID() != systype.Record.OID
	}
	return false
}

func (p *printer) cast(arg ir.Expr, t sqltype.Type) {
	// PostgreSQL keeps COLLATE outside the cast.
	if clause, ok := arg.(*ir.Cast); ok && clause.Collate && t.Domain == nil && collation.AppliesTo(t) {
		p.enclose(!p.Pretty, func() {
			p.cast(clause.Arg, t)
			p.write(Collate(clause.T))
		})
		return
	}
	// A modifier is applied by a cast of its own, which is written as one with the cast
	// or the label that gives the type.
	if t.Domain == nil && t.Mod != sqltype.NoMod && arg.Type().Is(t) && arg.Type().Domain == nil && arg.Type().Mod == sqltype.NoMod {
		if c, ok := ir.Unfolded(arg).(*ir.Const); ok {
			p.literal(c)
			p.write("::", p.typeName(t))
			return
		}
		if inner, ok := ir.Unfolded(arg).(*ir.Cast); ok && !inner.Collate {
			arg = inner.Arg
		}
	}
	p.enclose(!p.Pretty || isCompound(p.resolve(arg)), func() { p.argument(arg) })
	p.write("::", p.typeName(t))
}

// valueKeyword recognises CURRENT_DATE and its relatives, each of which is a call with
// casts to its own type and precision.
func valueKeyword(e ir.Expr) (string, bool) {
	t, casts := e.Type(), 0
	for cast, ok := e.(*ir.Cast); ok && cast.T.Is(t) && !cast.Collate && casts < 2; cast, ok = e.(*ir.Cast) {
		e, casts = cast.Arg, casts+1
	}
	call, ok := e.(*ir.Call)
	if !ok {
		return "", false
	}
	own, ok := builtin.KeywordType(call.Func)
	if !ok || !own.Is(t) {
		return "", false
	}
	keyword := strings.ToUpper(call.Func.Name)
	if t.Mod != sqltype.NoMod {
		keyword += "(" + strconv.Itoa(int(t.Mod)) + ")"
	}
	return keyword, true
}
