package catalog

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

type world struct {
	*testing.T
	catalog *Catalog
	locks   lock.Manager
	last    atomic.Uint32
}

func newWorld(t *testing.T, objects ...Object) *world {
	w := &world{T: t}
	w.last.Store(1 << 20)
	w.catalog = New(InitialRoles(), func() (OID, error) { return OID(w.last.Add(IDStep)), nil }).ForDatabase(1, append(Initial(), objects...))
	return w
}

type client struct {
	*Scope
	w *world
}

func (w *world) begin(path ...string) client {
	id := w.last.Add(IDStep)
	txn := w.catalog.Begin(w.locks.NewOwner(1, uint64(id)), fmt.Sprint("pg_temp_", id))
	return client{&Scope{Txn: &txn, Path: append(path, "public")}, w}
}

func (w *world) ok(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// blocked starts f, and returns once that waits for a lock.
func (w *world) blocked(f func() error) <-chan error {
	w.Helper()
	done := make(chan error, 1)
	go func() { done <- f() }()
	for w.locks.Waiters() == 0 {
		if len(done) > 0 {
			w.Fatalf("did not wait: %v", <-done)
		}
		runtime.Gosched()
	}
	return done
}

func (c client) commit() {
	c.w.ok(c.Commit(func() error { return nil }, func() bool { return false }))
	c.abort()
}

func (c client) abort() { c.locks.ReleaseAll() }

var errExists = errors.New("exists")

// create fills in the id of an object and adds it.
func (c client) create(o Object, id *OID) error {
	ctx := c.w.Context()
	existing, err := c.Claim(ctx, o, lock.None)
	if existing != nil {
		return errExists
	}
	if err == nil {
		*id, err = c.NewID(ctx)
	}
	if err != nil {
		return err
	}
	return c.Put(ctx, o)
}

func (c client) tryRelation(schema, name string, uses ...OID) (*Relation, error) {
	n, err := c.CreationSchema(c.w.Context(), schema)
	if err != nil {
		return nil, err
	}
	r := &Relation{Namespace: n.OID, Name: name, Schema: new(tableam.Schema), Uses: uses}
	if n.Temporary {
		r.Persistence = Temporary
	}
	return r, c.create(r, &r.OID)
}

func (c client) relation(schema, name string, uses ...OID) *Relation {
	c.w.Helper()
	r, err := c.tryRelation(schema, name, uses...)
	c.w.ok(err)
	return c.Object(r.OID).(*Relation)
}

func (c client) schema(name string) *Namespace {
	n := &Namespace{Name: name}
	c.w.ok(c.create(n, &n.OID))
	return n
}

func (c client) function(schema OID, param sqltype.Type) *Function {
	f := &Function{Namespace: schema, Name: "f", Params: []Param{{Type: param}}}
	c.w.ok(c.create(f, &f.OID))
	return f
}

func (c client) find(name string) *Relation {
	c.w.Helper()
	r, err := c.Relation(c.w.Context(), Name{Name: name}, lock.AccessShare)
	c.w.ok(err)
	return r
}

// drop returns the names of the casualties.
func (c client) drop(objects ...Object) (names []string, err error) {
	casualties, err := c.Casualties(c.w.Context(), objects)
	c.Drop(casualties)
	for _, casualty := range casualties {
		names = append(names, casualty.Object.key().name)
	}
	return names, err
}

func TestChangesArePrivateUntilCommit(t *testing.T) {
	w := newWorld(t)
	a, b, c := w.begin(), w.begin(), w.begin()
	x, y := a.relation("", "x"), b.relation("", "y")
	before := c.Version()
	if a.find("y") != nil || c.find("x") != nil || c.Version() != before {
		t.Fatal("an uncommitted change is visible")
	}
	b.commit()
	if a.find("y").OID != y.OID || a.find("x") != x || c.Version() == before {
		t.Fatal("a commit was not taken in")
	}
	a.commit()
	if c.find("x").OID != x.OID || c.find("y").OID != y.OID {
		t.Fatal("a commit was lost")
	}
}

func TestObjectsAppearWithTheCommitsRows(t *testing.T) {
	w := newWorld(t)
	a, b, other := w.begin(), w.begin(), w.begin()
	x, y := a.relation("", "x"), other.relation("", "y")
	visible := false
	w.ok(a.Commit(func() error {
		other.commit()
		if b.Object(x.OID) != nil {
			t.Error("published early")
		}
		visible = true
		if b.Object(x.OID) == nil {
			t.Error("published late")
		}
		return nil
	}, func() bool { return visible }))
	if b.Object(x.OID) == nil || b.Object(y.OID) != y {
		t.Error("a commit was lost")
	}
}

func TestFailedCommitPublishesNothing(t *testing.T) {
	w := newWorld(t)
	a := w.begin()
	a.relation("", "x")
	err := a.Commit(func() error { return errExists }, func() bool { return false })
	if err == nil || w.begin().find("x") != nil {
		t.Errorf("the commit gave %v", err)
	}
}

func TestTwoCreationsOfOneName(t *testing.T) {
	for _, want := range []error{errExists, nil} {
		w := newWorld(t)
		a, b := w.begin(), w.begin()
		a.relation("", "x")
		second := w.blocked(func() error { _, err := b.tryRelation("", "x"); return err })
		if want != nil {
			a.commit()
		}
		a.abort()
		if err := <-second; !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestNamePassesToAnotherRelationDuringTheWait(t *testing.T) {
	w := newWorld(t)
	a, b := w.begin(), w.begin()
	old := a.relation("", "x")
	a.commit()
	_, err := a.drop(old)
	w.ok(err)
	again := a.relation("", "x")
	var found *Relation
	reader := w.blocked(func() (err error) {
		found, err = b.Relation(t.Context(), Name{Name: "x"}, lock.AccessShare)
		return err
	})
	a.commit()
	if w.ok(<-reader); found != again {
		t.Fatalf("found %v", found)
	}
	dropper := w.blocked(func() error { _, err := a.drop(again); return err })
	b.abort()
	w.ok(<-dropper)
}

func TestDropSchemaAgainstCreation(t *testing.T) {
	w := newWorld(t)
	a, b := w.begin(), w.begin()
	s := a.schema("s")
	a.commit()

	a.relation("s", "x")
	var names []string
	dropper := w.blocked(func() (err error) { names, err = b.drop(s); return err })
	a.commit()
	if w.ok(<-dropper); !slices.Equal(names, []string{"s", "x"}) {
		t.Fatalf("dropped %v", names)
	}

	creator := w.blocked(func() error { _, err := a.tryRelation("s", "y"); return err })
	b.commit()
	if err := <-creator; pgerr.CodeOf(err) != pgerr.InvalidSchemaName {
		t.Fatalf("got %v", err)
	}
}

func TestDropFunctionAgainstNewDependent(t *testing.T) {
	w := newWorld(t)
	a, b := w.begin(), w.begin()
	f := a.function(PublicSchema, sqltype.Int4)
	a.commit()

	a.relation("", "v", f.OID)
	var names []string
	dropper := w.blocked(func() (err error) { names, err = b.drop(f); return err })
	a.commit()
	if w.ok(<-dropper); !slices.Equal(names, []string{"f", "v"}) {
		t.Fatalf("dropped %v", names)
	}

	creator := w.blocked(func() error { _, err := a.tryRelation("", "v2", f.OID); return err })
	b.commit()
	if err := <-creator; pgerr.CodeOf(err) != pgerr.UndefinedObject {
		t.Fatalf("got %v", err)
	}
}

func TestDependentThatLetsGoDuringTheWaitSurvives(t *testing.T) {
	w := newWorld(t)
	a, b := w.begin(), w.begin()
	x := a.relation("", "x")
	v := a.relation("", "v", x.OID).Clone()
	a.commit()
	_, err := a.Lock(t.Context(), v.OID, lock.AccessExclusive)
	v.Uses = nil
	w.ok(errors.Join(err, a.Put(t.Context(), v)))
	var names []string
	dropper := w.blocked(func() (err error) { names, err = b.drop(x); return err })
	a.commit()
	if w.ok(<-dropper); !slices.Equal(names, []string{"x"}) {
		t.Fatalf("dropped %v", names)
	}
}

func TestDroppedFunctionTakesOnlyTheDefault(t *testing.T) {
	w := newWorld(t)
	a := w.begin()
	f := a.function(PublicSchema, sqltype.Int4)
	x := a.relation("", "x").Clone()
	x.Rules = []ColumnRules{{Default: "1"}, {NotNull: true, Default: "f(1)", DefaultUses: []OID{f.OID}}}
	w.ok(a.Put(t.Context(), x))
	_, err := a.drop(f)
	w.ok(err)
	if rules := a.find("x").Rules; rules[0].Default != "1" || rules[1].Default != "" || !rules[1].NotNull {
		t.Errorf("the rules are %v", rules)
	}
	if x.Rules[1].Default == "" {
		t.Error("the old descriptor was changed")
	}
}

func TestSearchPath(t *testing.T) {
	w := newWorld(t)
	a := w.begin("nowhere", "s")
	s := a.schema("s")
	hidden, first := a.relation("public", "x"), a.relation("", "x")
	if name, _ := a.VisibleName(hidden.OID); a.find("x") != first || name.String() != "public.x" {
		t.Errorf("found %v, and the hidden one is %v", a.find("x"), name)
	}
	temp := a.relation(TemporaryAlias, "x")
	if a.find("x") != temp {
		t.Error("the temporary schema does not come first")
	}
	version := a.Version()
	if a.Path = append(a.Path, TemporaryAlias); a.find("x") != first || a.Version() == version {
		t.Error("the path did not place the temporary schema")
	}

	a.function(PublicSchema, sqltype.Int4)
	want := []*Function{a.function(s.OID, sqltype.Int4), a.function(PublicSchema, sqltype.Text)}
	a.function(temp.Namespace, sqltype.Bool)
	if got := a.Functions(Name{Name: "f"}); !slices.Equal(got, want) {
		t.Errorf("the overloads are %v", got)
	}
}

func TestTemporaryObjectsArePrivate(t *testing.T) {
	w := newWorld(t)
	a, b := w.begin(), w.begin()
	temp := a.relation(TemporaryAlias, "x")
	if _, err := a.tryRelation("", "v", temp.OID); pgerr.CodeOf(err) != pgerr.FeatureNotSupported {
		t.Errorf("a permanent dependent gave %v", err)
	}
	a.commit()
	_, err := b.Relation(t.Context(), Name{a.tempName, "x"}, lock.AccessShare)
	if b.find("x") != nil || pgerr.CodeOf(err) != pgerr.FeatureNotSupported {
		t.Errorf("another connection got %v", err)
	}
}

func TestCostDoesNotGrowWithTheCatalog(t *testing.T) {
	cost := func(n int) uint64 {
		objects := make([]Object, n)
		for i := range objects {
			objects[i] = &Relation{OID: OID(20000 + i), Namespace: PublicSchema, Name: fmt.Sprint("t", i)}
		}
		w := newWorld(t, objects...)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		for range 100 {
			a := w.begin()
			x := a.relation("", "x")
			a.commit()
			_, err := a.drop(x)
			w.ok(err)
			a.commit()
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if small, large := cost(100), cost(20000); large > 3*small {
		t.Errorf("%d bytes among 100 tables, but %d among 20,000", small, large)
	}
}

// The engine learns where a new object is stored only after others have come to see it.
func TestNewRoleIsLockedUntilItsCommitHasEnded(t *testing.T) {
	w, r := newWorld(t), NewRole("new")
	a, b := w.begin(), w.begin()
	w.ok(a.AddRole(t.Context(), r))
	w.ok(a.Commit(func() error { return nil }, func() bool { return true }))
	altered := w.blocked(func() error { return b.AlterRole(t.Context(), r.OID, func(*Role) error { return nil }) })
	a.locks.ReleaseAll()
	w.ok(<-altered)
}
