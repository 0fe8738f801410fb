package builtin

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// fakeCatalog has relations numbered from 1.
type fakeCatalog struct {
	catalog.Resolver
	names []catalog.Name
}

func (c fakeCatalog) Relation(ctx context.Context, name catalog.Name, mode lock.Mode) (*catalog.Relation, error) {
	return c.RelationByID(ctx, catalog.OID(slices.Index(c.names, name)+1), mode)
}

func (c fakeCatalog) RelationByID(_ context.Context, id catalog.OID, _ lock.Mode) (*catalog.Relation, error) {
	if _, ok := c.VisibleName(id); !ok {
		return nil, nil
	}
	return &catalog.Relation{OID: id, Kind: catalog.Table}, nil
}

func (c fakeCatalog) VisibleName(id catalog.OID) (catalog.Name, bool) {
	if id == 0 || int(id) > len(c.names) {
		return catalog.Name{}, false
	}
	return c.names[id-1], true
}

func (fakeCatalog) CurrentSchema() (string, bool) { return "", false }

type fakeSession struct {
	ir.Session
	settings map[string]string
}

func (fakeSession) Database() string   { return "shop" }
func (fakeSession) Random() *ir.Random { return nil }
func (fakeSession) Sleeping(bool)      {}
func (fakeSession) ProcessID() int32   { return 42 }

func (s fakeSession) Reset(name string, _ bool) error { return s.Set(name, "", false) }

func (s fakeSession) Setting(name string) (string, error) {
	if value, ok := s.settings[name]; ok {
		return value, nil
	}
	return "", pgerr.New(pgerr.UndefinedObject, "no %s", name)
}

func (s fakeSession) Set(name, value string, _ bool) error {
	s.settings[name] = strings.ToUpper(value)
	return nil
}

type fakeStorage struct{ ir.Storage }

func (fakeStorage) RelationSize(*catalog.Relation) (rows, large int64, err error) {
	return 8192, 100, nil
}

func TestSystemFunctions(t *testing.T) {
	ctx := newContext(t, "UTC")
	ctx.Catalog = fakeCatalog{names: []catalog.Name{{Name: "t"}, {Schema: "My s", Name: `a"b`}, {Name: "order"}}}
	ctx.Session, ctx.TransactionTime, ctx.StatementTime = fakeSession{settings: map[string]string{}}, 40*86400e6, 1e6
	ctx.Storage = fakeStorage{}
	toRelation := castOf(tText, tRegclass)
	for _, c := range []struct {
		callee
		args, want string
	}{
		{toRelation, " T ", "t"},
		{toRelation, `"My s" . "a""b"`, `"My s"."a""b"`},
		{toRelation, "order", `"order"`},
		{toRelation, "99", "99"},
		{toRelation, "-", "-"},
		{toRelation, "s.u", `ERROR 42P01 relation "s.u" does not exist`},
		{toRelation, "a b", "ERROR 42602 invalid name syntax"},
		{toRelation, `"t`, "ERROR 42602 invalid name syntax"},
		{toRelation, "a.b.c.d", "ERROR 42601 improper relation name (too many dotted names): a.b.c.d"},
		{castOf(tRegclass, tText), "3", `"order"`},
		{find(t, "concat", tRegclass), "1", "t"},
		{find(t, "to_regclass", tText), "u", null},
		{find(t, "pg_relation_size", tRegclass), "1", "8192"},
		{find(t, "pg_relation_size", tRegclass), "99", null},
		{find(t, "pg_relation_size", tRegclass, tText), "1§vm", "0"},
		{find(t, "pg_relation_size", tRegclass, tText), "1§x", "ERROR 22023 invalid fork name"},
		{find(t, "pg_total_relation_size", tRegclass), "1", "8292"},
		{find(t, "pg_column_size", tNumeric), "12345.678", "9"},
		{find(t, "pg_column_size", tInt2), "1", "2"},
		{find(t, "current_setting", tText), "a", "ERROR 42704 no a"},
		{find(t, "current_setting", tText, tBool), "a§t", null},
		{find(t, "set_config", tText, tText, tBool), "a§on§f", "ON"},
		{find(t, "current_setting", tText), "a", "ON"},
		{find(t, "current_database"), "", "shop"},
		{find(t, "current_schema"), "", null},
		{find(t, "pg_backend_pid"), "", "42"},
		{find(t, "now"), "", "2000-02-10 00:00:00+00"},
		{find(t, "statement_timestamp"), "", "2000-01-01 00:00:01+00"},
		{find(t, "age", tTimestamp), "2000-01-01", "1 mon 9 days"},
		{find(t, "pg_sleep", tFloat8), "-1", ""},
		{find(t, "convert_to", tText, tName), "a§JOHAB", `ERROR 0A000 encoding "JOHAB" is not supported`},
	} {
		if got := c.call(t, ctx, list(c.args))[0]; got != c.want {
			t.Errorf("%s(%s) = %s, want %s", c.id(), c.args, got, c.want)
		}
	}
}

func TestSleepEndsWhenCancelled(t *testing.T) {
	ctx := newContext(t, "UTC")
	cancelled, cancel := context.WithCancel(ctx.Ctx)
	ctx.Ctx, ctx.Session = cancelled, fakeSession{}
	cancel()
	if got := find(t, "pg_sleep", tFloat8).call(t, ctx, list("Infinity"))[0]; !strings.HasPrefix(got, "ERROR 57014") {
		t.Errorf("got %q", got)
	}
}

func TestCastContexts(t *testing.T) {
	for _, c := range []struct {
		from, to  sqltype.Type
		least     CastContext
		sameWords bool
	}{
		{tInt4, tInt8, Implicit, true},
		{tInt8, tInt4, Assignment, false},
		{tFloat4, tFloat8, Implicit, true},
		{tVarchar.WithLength(3), tText, Implicit, true},
		{tBpchar, tText, Implicit, false},
		{tInt4, tText, Assignment, false},
		{tText, tInt4, Explicit, false},
		{tText, tRegclass, Implicit, false},
		{tBool, tInt4, Explicit, true},
		{systype.Unknown, tDate, Implicit, false},
	} {
		if f, least, ok := Cast(c.from, c.to); !ok || least != c.least || (f == nil) != c.sameWords {
			t.Errorf("%s to %s: %v, %d, %t", c.from, c.to, f, least, ok)
		}
	}
	if _, _, ok := Cast(tBool, tInt8); ok {
		t.Error("boolean casts to bigint")
	}
}

func TestOverloadsAreDistinct(t *testing.T) {
	for _, byName := range []map[string][]*ir.Func{builtins().functions, builtins().operators} {
		for name, overloads := range byName {
			for i, f := range overloads {
				if slices.ContainsFunc(overloads[:i], func(g *ir.Func) bool { return slices.Equal(f.Args, g.Args) }) {
					t.Errorf("%s%v is there twice", name, f.Args)
				}
			}
		}
	}
}

func TestUnbuilt(t *testing.T) {
	for name, want := range map[string]bool{"xmlagg": true, "ts_rank": true, "jsonb_path_query": true, "upper": false, "json_nothing": false, "row": false, "": false} {
		if Unbuilt(name) != want {
			t.Errorf("Unbuilt(%q) is %t", name, !want)
		}
	}
}

func (fakeCatalog) Rights() catalog.Rights { return catalog.Rights{} }
