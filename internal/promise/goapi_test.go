package promise

import (
	"fmt"
	"go/types"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestRecordOfGoAPI(t *testing.T) {
	facts := goAPI(t, os.DirFS("../.."))
	for _, fact := range facts {
		if strings.Contains(fact, "internal/") || strings.Contains(fact, "invalid type") {
			t.Fatalf("a user cannot name a type in %s", fact)
		}
	}
	Check(t, "../../api/go.txt", facts)
}

func TestWhichChangesBreak(t *testing.T) {
	api := func(source string) []string {
		return goAPI(t, fstest.MapFS{"p/p.go": {Data: []byte(`package p; import "context"; ` + source)}})
	}
	for _, c := range []struct {
		before, after string
		breaks        bool
	}{
		{"func F(a int)", "func F(b int); func G()", false},
		{"func F(a int)", "func F(a int, more ...int)", true},
		{"func F(context.Context)", "func F(context.CancelFunc)", true},
		{"const C = 1", "const C = 2", true},
		{"var V = f(); func f() int", "var V = f(); func f() uint", true},
		{"type T int; func (T) M()", "type T int; func (*T) M()", true},
		{"type S struct{ A int }", "type S struct{ A, B int }", true},
		{"type S struct{ A, B int }", "type S struct{ B, A int }", true},
		{"type S struct{ _ struct{}; A int }", "type S struct{ _ struct{}; B, A int }", false},
		{"type S struct{ a int }", "type S struct{ a, B []int }", true},
		{"type I interface{ M() }", "type I interface{ M(); N() }", true},
		{"type I interface{ M() }", "type I interface{ M(); n() }", true},
		{"type I interface{ m() }", "type I interface{ m(); N() }", false},
	} {
		before, after := api(c.before), api(c.after)
		if broken := without(before, after); len(broken) > 0 != c.breaks || len(without(after, before)) == 0 {
			t.Errorf("%s -> %s:\n%q\n%q", c.before, c.after, before, after)
		}
	}
}

// goAPI returns a line for each exported declaration, field and method.
func goAPI(t *testing.T, root fs.FS) (facts []string) {
	for _, p := range publicPackages(t, root) {
		d := &describer{pkg: p}
		d.add("package")
		for _, name := range p.Scope().Names() {
			if object := p.Scope().Lookup(name); object.Exported() {
				d.object(object)
			}
		}
		facts = append(facts, d.facts...)
	}
	return facts
}

type describer struct {
	pkg   *types.Package
	facts []string
}

func shortPath(p *types.Package) string {
	if p.Path() == module {
		return p.Name()
	}
	return strings.TrimPrefix(p.Path(), module+"/")
}

func (d *describer) add(format string, args ...any) {
	d.facts = append(d.facts, shortPath(d.pkg)+": "+fmt.Sprintf(format, args...))
}

func (d *describer) object(object types.Object) {
	switch o := object.(type) {
	case *types.Const:
		d.add("%s const %s = %s", o.Name(), d.spell(o.Type()), o.Val().ExactString())
	case *types.Var:
		d.add("%s var %s", o.Name(), d.spell(o.Type()))
	case *types.Func:
		d.add("%s %s", o.Name(), d.spell(o.Type()))
	case *types.TypeName:
		if named, ok := o.Type().(*types.Named); ok && !o.IsAlias() {
			d.named(named)
		} else {
			d.add("%s type = %s", o.Name(), d.spell(types.Unalias(o.Type())))
		}
	}
}

// named lists the members on the type's own line if users may depend on there being no others:
// they can implement such an interface, and build such a struct without field names.
func (d *describer) named(t *types.Named) {
	name := d.spell(t)
	var members []string
	mayGrow := false
	member := func(m types.Object, description string) {
		if members, mayGrow = append(members, m.Name()), mayGrow || !m.Exported(); m.Exported() {
			d.add("%s.%s %s", name, m.Name(), description)
		}
	}
	declare := func(kind string) {
		if mayGrow {
			d.add("%s type %s, which may grow", name, kind)
		} else {
			d.add("%s type %s of exactly %s", name, kind, strings.Join(members, ", "))
		}
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for f := range u.Fields() {
			member(f, map[bool]string{false: "field ", true: "embedded "}[f.Embedded()]+d.spell(f.Type()))
		}
		if declare("struct"); types.Comparable(t) {
			d.add("%s is comparable", name)
		}
	case *types.Interface:
		for m := range u.Methods() {
			member(m, "method "+d.spell(m.Type()))
		}
		declare("interface")
	default:
		d.add("%s type %s", name, d.spell(u))
	}
	for m := range t.Methods() {
		_, onPointer := m.Signature().Recv().Type().(*types.Pointer)
		member(m, map[bool]string{false: "method ", true: "pointer method "}[onPointer]+d.spell(m.Type()))
	}
}

func (d *describer) spell(t types.Type) string {
	return types.TypeString(withoutNames(t), func(p *types.Package) string {
		if p == d.pkg {
			return ""
		}
		return shortPath(p)
	})
}

// withoutNames drops the names of a function's parameters and results, which no caller depends on.
func withoutNames(t types.Type) types.Type {
	f, ok := t.(*types.Signature)
	if !ok || f.TypeParams() != nil {
		return t
	}
	anonymous := func(list *types.Tuple) *types.Tuple {
		vars := slices.Collect(list.Variables())
		for i, v := range vars {
			vars[i] = types.NewParam(v.Pos(), v.Pkg(), "", withoutNames(v.Type()))
		}
		return types.NewTuple(vars...)
	}
	return types.NewSignatureType(nil, nil, nil, anonymous(f.Params()), anonymous(f.Results()), f.Variadic())
}
