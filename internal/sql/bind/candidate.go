package bind

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
)

// candidates lists the overloads in search path order, leaving out those that
// an earlier schema hides.
func (b *binder) candidates(site *callSite) []candidate {
	var (
		out  []candidate
		user []*catalog.Function
	)
	for _, f := range builtin.Functions(site.name.Name) {
		if c, ok := builtinCandidate(f, site); ok && b.sees(f, site.name) {
			out = append(out, c)
		}
	}
	if id, ok := b.storedID(site.name.Name); ok {
		if f := b.env.Catalog.FunctionByID(catalog.OID(id)); f != nil {
			user = append(user, f)
		}
	} else if site.name.Schema != builtinSchema {
		user = b.env.Catalog.Functions(site.name)
	}
	for _, f := range user {
		c, ok := userCandidate(f, site)
		if !ok {
			continue
		}
		// Within a schema, a variadic function gives way to one that is not.
		i := slices.IndexFunc(out, func(earlier candidate) bool { return slices.EqualFunc(earlier.params, c.params, sameType) })
		switch {
		case i < 0:
			out = append(out, c)
		case out[i].user == nil || out[i].user.Namespace != f.Namespace:
		case (out[i].collected > 0) == (c.collected > 0):
			out = append(out, c)
		case c.collected == 0:
			out[i] = c
		}
	}
	return out
}

// sees reports whether a built-in function or operator can be reached by a name.
// Canonical SQL has the members of extensions in pg_catalog.
func (b *binder) sees(f *ir.Func, name catalog.Name) bool {
	if f.Extension == "" || b.stored {
		// pgcrypto keeps a second name for the function that moved into the core, and dumps use it.
		return mayBeBuiltin(name) || f.Name == "gen_random_uuid" && b.env.Catalog.FindsExtension("pgcrypto", name.Schema)
	}
	return b.env.Catalog.FindsExtension(f.Extension, name.Schema)
}

func builtinCandidate(f *ir.Func, site *callSite) (candidate, bool) {
	if len(site.labels) > 0 || f.Params != nil && len(site.args) < len(f.Args) {
		c, ok := matchParams(f.Params, site)
		c.builtin = f
		return c, ok
	}
	params, last := f.Args, len(f.Args)-1
	switch {
	case !f.Variadic:
	case site.FuncVariadic && !params[last].Is(systype.Any):
		params = append(params[:last:last], params[last].ArrayOf())
	case !site.FuncVariadic && len(site.args) > len(params):
		params = slices.Concat(params[:last], slices.Repeat(params[last:], len(site.args)-last))
	}
	return candidate{params: params, builtin: f}, len(params) == len(site.args)
}

func userCandidate(f *catalog.Function, site *callSite) (candidate, bool) {
	inputs := f.Inputs()
	if last := len(inputs) - 1; f.Variadic() && !site.FuncVariadic && len(site.args) > last {
		c := candidate{user: f, collected: len(site.args) - last}
		for _, p := range inputs[:last] {
			c.params = append(c.params, p.Type)
		}
		c.params = append(c.params, slices.Repeat([]sqltype.Type{variadicElement(inputs[last].Type)}, c.collected)...)
		return c, len(site.labels) == 0
	}
	c, ok := matchParams(inputs, site)
	c.user = f
	return c, ok
}

// variadicElement returns the type of each argument that a variadic parameter collects.
func variadicElement(t sqltype.Type) sqltype.Type {
	switch t {
	case systype.AnyArray:
		return systype.AnyElement
	case systype.AnyCompatibleArray:
		return systype.AnyCompatible
	}
	return t.Elem()
}

// matchParams gives each argument a parameter, by position or by name. The
// other parameters must have defaults.
func matchParams(params []catalog.Param, site *callSite) (candidate, bool) {
	c := candidate{slots: make([]int, 0, len(site.args))}
	positional := len(site.args) - len(site.labels)
	for i := range site.args {
		slot := i
		if i >= positional {
			slot = slices.IndexFunc(params, func(p catalog.Param) bool { return p.Name == site.labels[i-positional] })
		}
		if slot < 0 || slot >= len(params) || slices.Contains(c.slots, slot) {
			return c, false
		}
		c.slots, c.params = append(c.slots, slot), append(c.params, params[slot].Type)
	}
	for slot, p := range params {
		if p.Default == "" && !slices.Contains(c.slots, slot) {
			return c, false
		}
	}
	return c, true
}

// withDefaults gives a site an argument for each parameter of its function, in order.
func (b *binder) withDefaults(site *callSite, c candidate) (candidate, error) {
	var params []catalog.Param
	switch {
	case c.slots == nil:
		return c, nil
	case c.builtin != nil:
		params = c.builtin.Params
	default:
		params = c.user.Inputs()
	}
	if len(site.labels) > 0 || len(c.slots) < len(params) {
		site.notation = &ir.Notation{Standard: site.notation.IsStandard(), Given: c.slots, Names: site.labels}
	}
	args, types := make([]operand, len(params)), make([]sqltype.Type, len(params))
	for i, slot := range c.slots {
		args[slot] = site.args[i]
	}
	for slot, p := range params {
		if types[slot] = p.Type; args[slot].Expr != nil {
			continue
		}
		t := p.Type
		if IsPolymorphic(t) {
			t = systype.Any
		}
		e, err := b.storedExpr(p.Default, t)
		if err != nil {
			return c, err
		}
		args[slot] = operand{e, nowhere}
	}
	site.args, site.labels, c.params, c.slots = args, nil, types, nil
	return c, nil
}
