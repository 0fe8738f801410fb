package engine

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/sqltype"
)

// wholeRowMark is in all canonical SQL that takes the whole row of a relation, and so follows
// changes to its columns.
const wholeRowMark = ".*::"

// sources is what the contents of a materialized view depend on.
type sources struct {
	schema *catalog.Txn
	view   catalog.OID
	// inputs has the tables and materialized views, with true for those that only functions read.
	inputs map[catalog.OID]bool
	// digests has views, functions and types. The columns of a relation go by its row type.
	digests map[catalog.OID]uint64
	// pending has what add has yet to look into.
	pending []catalog.OID
}

// sourcesOf returns those that the catalog tells of.
func (t *Txn) sourcesOf(view *catalog.Relation) *sources {
	s := &sources{schema: &t.schema, view: view.OID, inputs: map[catalog.OID]bool{}, digests: map[catalog.OID]uint64{}}
	s.addView(view)
	s.markDirect(view)
	return s
}

// markDirect finds the inputs that a query names, itself or through views.
func (s *sources) markDirect(view *catalog.Relation) {
	met := map[catalog.OID]bool{}
	for queue := slices.Clip(view.Uses); len(queue) > 0; queue = queue[1:] {
		id := queue[0]
		if _, ok := s.inputs[id]; ok {
			s.inputs[id] = false
		} else if rel, ok := s.schema.Object(id).(*catalog.Relation); ok && rel.Kind == catalog.View && !met[id] {
			met[id], queue = true, append(queue, rel.Uses...)
		}
	}
}

// define reports false if the object is known already.
func (s *sources) define(id catalog.OID, o catalog.Object) bool {
	_, known := s.digests[id]
	if !known {
		s.digests[id] = digest(id, o)
	}
	return !known
}

func (s *sources) addUses(sql string, uses []catalog.OID) {
	wholeRows := strings.Contains(sql, wholeRowMark)
	for _, id := range uses {
		s.add(id)
		if rel, ok := s.schema.Object(id).(*catalog.Relation); ok && wholeRows {
			s.addColumns(rel)
		}
	}
}

// add adds an object and what it leads to. Users choose the depth, so a call within another
// only leaves the object for that one.
func (s *sources) add(id catalog.OID) {
	if s.pending = append(s.pending, id); len(s.pending) > 1 {
		return
	}
	for ; len(s.pending) > 0; s.pending = s.pending[1:] {
		s.lookInto(s.pending[0])
	}
}

func (s *sources) lookInto(id catalog.OID) {
	switch o := s.schema.Object(catalog.Owner(id)).(type) {
	case *catalog.Relation:
		switch {
		case id != o.OID || o.Kind == catalog.CompositeType:
			s.addColumns(o)
		case o.Kind != catalog.View:
			s.addInput(o)
		case !o.IsSystem():
			s.addView(o)
		}
	case *catalog.Function:
		s.addFunction(o)
	case *catalog.Type:
		if s.define(o.OID, o) && o.Kind == catalog.Domain {
			s.add(o.Over.ID())
			for _, check := range o.Checks {
				s.addUses(check.Expr, check.Uses)
			}
		}
	}
}

func (s *sources) addView(view *catalog.Relation) {
	if s.define(view.OID, view) {
		s.addUses(view.Query, view.Uses)
	}
}

func (s *sources) addFunction(f *catalog.Function) {
	if !s.define(f.OID, f) {
		return
	}
	s.addUses(f.Body, f.Uses)
	s.addValues(f.Result)
	for _, p := range f.Params {
		s.addValues(p.Type)
	}
}

// addInput reports whether a relation is an input that was not known.
func (s *sources) addInput(rel *catalog.Relation) bool {
	_, known := s.inputs[rel.OID]
	holdsRows := rel.Kind == catalog.Table || rel.Kind == catalog.MaterializedView
	if known || !holdsRows || rel.OID == s.view || rel.IsSystem() || rel.Persistence == catalog.Temporary {
		return false
	}
	s.inputs[rel.OID] = true
	s.addValuesOf(rel)
	return true
}

func (s *sources) addColumns(rel *catalog.Relation) {
	if rel.HasRowType() && !rel.IsSystem() && s.define(rel.RowType().ID(), rel) {
		s.addValuesOf(rel)
	}
}

func (s *sources) addValuesOf(rel *catalog.Relation) {
	for _, id := range rel.LiveColumns() {
		s.addValues(rel.Schema.Columns[id].Type)
	}
}

// addValues adds what gives stored values of a type their meaning, which a domain's rules do not.
func (s *sources) addValues(t sqltype.Type) {
	for t.Base != nil {
		domain, ok := s.schema.Object(catalog.Owner(t.ID())).(*catalog.Type)
		if !ok || domain.Kind != catalog.Domain {
			s.add(t.ID())
			return
		}
		t = domain.Over
	}
}

// digest sums up what a query's result may depend on in an object or, if id is not the object's
// own, in its row type. What it covers is part of the catalog's format.
func digest(id catalog.OID, o catalog.Object) uint64 {
	h := sha256.New()
	switch o := o.(type) {
	case *catalog.Relation:
		if id == o.OID {
			fmt.Fprintf(h, "%q", o.Query)
			break
		}
		for _, column := range o.LiveColumns() {
			c := o.Schema.Columns[column]
			fmt.Fprintf(h, "%d %q %d %d %d;", column, c.Name, c.Type.ID(), c.Type.Mod, c.Type.Collation)
		}
	case *catalog.Function:
		fmt.Fprintf(h, "%q %d %d %t %t %q", o.Body, o.Language, o.Volatility, o.Strict, o.SecurityDefiner, o.Settings)
		for _, p := range o.Params {
			fmt.Fprintf(h, "%q %q;", p.Name, p.Default)
		}
	case *catalog.Type:
		fmt.Fprintf(h, "%t", o.NotNull)
		for _, label := range o.Labels {
			fmt.Fprintf(h, "%q;", label.Name)
		}
		for _, check := range o.Checks {
			fmt.Fprintf(h, "%q;", check.Expr)
		}
	}
	return binary.LittleEndian.Uint64(h.Sum(nil))
}

// redefined tells of the first object whose definition is no longer the one that a refresh
// found, or returns nothing.
func (r *record) redefined(schema *catalog.Txn) string {
	for _, d := range r.Definitions {
		o := schema.Object(catalog.Owner(d.Object))
		if o != nil && digest(d.Object, o) == d.Digest {
			continue
		}
		switch o := o.(type) {
		case *catalog.Relation:
			return nameOf(o) + " was redefined"
		case *catalog.Function:
			return fmt.Sprintf(`%s "%s" was redefined`, o.Kind(), o.Name)
		case *catalog.Type:
			return fmt.Sprintf(`type "%s" was redefined`, o.Name)
		}
		return "an object that it used was dropped"
	}
	return ""
}

func nameOf(rel *catalog.Relation) string { return fmt.Sprintf(`%s "%s"`, rel.Kind, rel.Name) }
