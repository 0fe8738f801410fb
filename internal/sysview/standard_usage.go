package sysview

import (
	"cmp"
	"context"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/sqltype"
)

// usage is an object whose SQL names another, perhaps with one of that one's columns.
type usage struct {
	user, used catalog.Object
	column     int
}

// A usageList selects users, the kind of what they use, and says where their SQL is.
type usageList func(*Source, []catalog.Object) []usage

// usages lists what the objects of one type use of a kind.
func usages[T catalog.Object](users func(*Source, []catalog.Object) []T, wanted func(catalog.Object) bool) usageList {
	return func(s *Source, objects []catalog.Object) (rows []usage) {
		for _, user := range users(s, objects) {
			for _, d := range user.Dependencies() {
				if used := s.Catalog.Object(d.On); wanted(used) && d.Column == catalog.WholeObject {
					rows = append(rows, usage{user: user, used: used})
				}
			}
		}
		return rows
	}
}

// byColumn gives a row for each column that is read.
func (list usageList) byColumn(ctx context.Context, s *Source, objects []catalog.Object) (rows []usage, _ error) {
	for _, u := range list(s, objects) {
		var query string
		switch user := u.user.(type) {
		case relation:
			query = user.Query
		case *catalog.Function:
			query = choose(user.Canonical, user.Body, "")
		}
		columns, err := bind.ColumnsRead(query, u.used.ID(), false)
		if err = cmp.Or(err, work.Err(ctx)); err != nil {
			return nil, err
		}
		for _, u.column = range columns {
			rows = append(rows, u)
		}
	}
	return rows, nil
}

func isOfKind(kinds ...catalog.RelationKind) func(catalog.Object) bool {
	return func(o catalog.Object) bool {
		r, ok := o.(relation)
		return ok && slices.Contains(kinds, r.Kind)
	}
}

func isFunction(o catalog.Object) bool {
	_, ok := o.(*catalog.Function)
	return ok
}

func defineUsages() {
	type columns = []column[usage]
	name := func(prefix string, pick func(usage) catalog.Object) columns {
		return fullName(prefix, func(_ *Source, u usage) (catalog.OID, string) {
			if f, ok := pick(u).(*catalog.Function); ok && prefix != "routine" {
				return routine{Function: f}.specificName()
			}
			return catalog.NamespaceOf(pick(u)), catalog.NameOf(pick(u))
		})
	}
	var (
		user      = func(u usage) catalog.Object { return u.user }
		used      = func(u usage) catalog.Object { return u.used }
		allViews  = ofKind(catalog.View)
		functions = ofType[*catalog.Function]
		isTable   = isOfKind(catalog.Table, catalog.View)
		table     = name("table", used)
		column    = columns{identifier("column_name", func(_ *Source, u usage) string { return u.used.(relation).Schema.Columns[u.column].Name })}
		byRoutine = slices.Concat(name("specific", user), name("routine", user))
		byView    = []string{"view_name"}
	)
	callee := fullName("routine", func(_ *Source, u usage) (catalog.OID, string) {
		return routine{Function: u.used.(*catalog.Function)}.specificName()
	})
	for _, v := range []view[usage]{
		{oid: 13598, name: "view_table_usage", rows: usages(allViews, isTable), keys: byView, columns: slices.Concat(name("view", user), table)},
		{oid: 13588, name: "view_column_usage", load: usages(allViews, isTable).byColumn, keys: byView, columns: slices.Concat(name("view", user), table, column)},
		{oid: 13593, name: "view_routine_usage", rows: usages(allViews, isFunction), columns: slices.Concat(name("table", user), name("specific", used))},
		{oid: 13492, name: "routine_table_usage", rows: usages(functions, isTable), columns: slices.Concat(byRoutine, table)},
		{oid: 13468, name: "routine_column_usage", load: usages(functions, isTable).byColumn, columns: slices.Concat(byRoutine, table, column)},
		{oid: 13482, name: "routine_routine_usage", rows: usages(functions, isFunction), columns: slices.Concat(name("specific", user), callee)},
		{
			oid: 13487, name: "routine_sequence_usage", rows: usages(functions, isOfKind(catalog.SequenceRelation)),
			columns: slices.Concat(byRoutine, name("sequence", used)),
		},
	} {
		define(v)
	}
	defineCheckUsage()
	defineColumnUsages()
}

func defineCheckUsage() {
	type row struct {
		constraint
		function routine
	}
	calls := func(s *Source, objects []catalog.Object) (rows []row) {
		for _, c := range constraints(s, objects) {
			for _, id := range c.Uses {
				if f := s.Catalog.FunctionByID(id); f != nil {
					rows = append(rows, row{c, routine{Function: f}})
				}
			}
		}
		return rows
	}
	define(view[row]{oid: 13376, name: "check_constraint_routine_usage", rows: calls, columns: slices.Concat(
		fullName("constraint", func(_ *Source, r row) (catalog.OID, string) { return r.Namespace, r.Name }),
		fullName("specific", func(_ *Source, r row) (catalog.OID, string) { return r.function.specificName() }))})
}

func defineColumnUsages() {
	byTable := []string{"table_name"}
	named := append(relationName("table", func(a attribute) relation { return a.table }),
		identifier("column_name", func(_ *Source, a attribute) string { return a.Name }))
	define(view[attribute]{oid: 13411, name: "column_udt_usage", rows: standardColumns, keys: byTable, columns: slices.Concat(
		typeNames("udt", func(s *Source, a attribute) sqltype.Type { return s.underneath(a.Type) }), named)})
	constrained := func(s *Source, objects []catalog.Object) []attribute {
		return slices.DeleteFunc(standardColumns(s, objects), func(a attribute) bool { return a.Type.Domain == nil })
	}
	define(view[attribute]{oid: 13401, name: "column_domain_usage", rows: constrained, keys: byTable, columns: slices.Concat(
		typeNames("domain", func(_ *Source, a attribute) sqltype.Type { return a.Type }), named)})
	define(view[*catalog.Type]{oid: 13436, name: "domain_udt_usage", rows: domains, keys: []string{"domain_name"}, columns: slices.Concat(
		typeNames("udt", func(_ *Source, d *catalog.Type) sqltype.Type { return d.Over }),
		typeNames("domain", func(_ *Source, d *catalog.Type) sqltype.Type { return d.SQLType() }))})

	// input is a column that a generated one reads.
	type input struct {
		generated attribute
		id        int
	}
	inputs := func(_ context.Context, s *Source, objects []catalog.Object) (rows []input, _ error) {
		v := &survey{Source: s}
		for _, a := range standardColumns(s, objects) {
			for _, id := range v.rowColumns(a.table.OID, a.Generated) {
				rows = append(rows, input{a, id})
			}
		}
		return rows, v.err
	}
	define(view[input]{oid: 13396, name: "column_column_usage", load: inputs, keys: byTable, columns: append(
		relationName("table", func(i input) relation { return i.generated.table }),
		identifier("column_name", func(_ *Source, i input) string { return i.generated.table.Schema.Columns[i.id].Name }),
		identifier("dependent_column", func(_ *Source, i input) string { return i.generated.Name }))})

	// watched is a column in a trigger's UPDATE OF.
	type watched struct {
		trigger
		id int
	}
	watches := func(s *Source, objects []catalog.Object) (rows []watched) {
		for _, f := range firings(s, objects) {
			for _, id := range choose(f.event == catalog.OnUpdate, f.Columns, nil) {
				rows = append(rows, watched{f.trigger, id})
			}
		}
		return rows
	}
	define(view[watched]{oid: 13555, name: "triggered_update_columns", rows: watches, keys: []string{"event_object_table"}, columns: slices.Concat(
		fullName("trigger", func(_ *Source, w watched) (catalog.OID, string) { return w.table.Namespace, w.Name }),
		relationName("event_object", func(w watched) relation { return w.table })[:2],
		[]column[watched]{
			identifier("event_object_table", func(_ *Source, w watched) string { return w.table.Name }),
			identifier("event_object_column", func(_ *Source, w watched) string { return w.table.Schema.Columns[w.id].Name }),
		})})
}
