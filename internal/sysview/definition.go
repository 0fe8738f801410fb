package sysview

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/bind"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/sql/spell"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// A speller binds stored SQL and writes it as users do.
type speller struct {
	*Source
	spell.Options
	env bind.Env
}

func (s *Source) speller(ctx context.Context, pretty bool) speller {
	env := bind.Env{Catalog: s.Catalog, Style: datum.DefaultStyle(), Database: s.Database}
	return speller{s, spell.Options{Names: bind.Names(ctx, env), Style: s.Style, Pretty: pretty}, env}
}

// speller returns one that is pretty if an optional argument says so.
func (c call) speller(pretty int) speller {
	return c.Source.speller(c.statement.Ctx, c.flagOrFalse(pretty))
}

func quote(name string) string { return builtin.QuoteIdent(name) }

func provideDefinitions() {
	id, yes := systype.Oid, sqltype.Bool
	provideText("pg_get_viewdef", 1, viewDefinition, id, yes)
	provideText("pg_get_viewdef", 1, viewDefinition, sqltype.Text, yes)
	provideText("pg_get_viewdef", 2, viewDefinition, id, sqltype.Int4)
	provideText("pg_get_ruledef", 1, func(c call) (string, error) {
		r, ok := c.owner(c.id(0)).(relation)
		if !ok || r.Query == "" || c.id(0) != partID(r.OID, rulePart) {
			return "", nil
		}
		p := c.speller(1)
		query, err := p.view(r)
		return "CREATE RULE " + quote(ruleName) + " AS\n    ON SELECT TO " + p.tableName(r) + " DO INSTEAD " + query, err
	}, id, yes)
	provideText("pg_get_expr", 2, func(c call) (string, error) { return c.speller(2).tree(c.text(0)) }, systype.NodeTree, id, yes)
	provideText("pg_get_constraintdef", 1, func(c call) (string, error) {
		if found, ok := c.constraint(c.id(0)); ok {
			return c.speller(1).constraint(found)
		}
		return "", nil
	}, id, yes)
	provide("pg_get_indexdef", 1, []sqltype.Type{id}, sqltype.Text, indexDefinition)
	provide("pg_get_indexdef", 3, []sqltype.Type{id, sqltype.Int4, yes}, sqltype.Text, indexDefinition)
	provideRoutineDefinitions()
}

func viewDefinition(c call) (string, error) {
	id, err := c.regID(0, systype.Regclass)
	if err != nil {
		return "", err
	}
	p := c.speller(1)
	if c.has(1) && c.args[1].Type.Is(sqltype.Int4) {
		p.Pretty, p.Width = true, choose(c.int(1) < 0, math.MaxInt, c.int(1))
	}
	if r := c.relation(id); r != nil {
		return p.view(r)
	}
	return "", nil
}

// view gives nothing for other relations, the system's views included.
func (p speller) view(r relation) (string, error) {
	if r.Query == "" {
		return "", nil
	}
	q, err := bind.ViewQuery(p.Names.Ctx, p.env, r)
	if err != nil {
		return "", err
	}
	return p.View(q) + ";", nil
}

// qualifiedName calls the session's temporary schema by its alias.
func (s *Source) qualifiedName(schema catalog.OID, name string) string {
	if own := s.Catalog.TemporarySchema(); own != nil && own.OID == schema {
		return catalog.TemporaryAlias + "." + quote(name)
	}
	return quote(s.namespaceName(schema)) + "." + quote(name)
}

// tableName leaves out the schema only from pretty text.
func (p speller) tableName(r relation) string {
	if p.Pretty {
		return builtin.RelationName(p.Catalog, r.OID)
	}
	return p.qualifiedName(r.Namespace, r.Name)
}

// noRow is what expressions that read no column are bound over.
var noRow = &catalog.Relation{Schema: &tableam.Schema{}}

// write binds an expression over the row of a table and spells it, unless it is empty.
func (p speller) write(table relation, canonical string, write func(ir.Expr) string) (string, error) {
	if canonical == "" {
		return "", nil
	}
	exprs, _, _, err := bind.Stored(p.Names.Ctx, p.env, table, []string{canonical})
	if err != nil {
		return "", err
	}
	return write(exprs[0]), nil
}

func (p speller) assigned(table relation, canonical string, t sqltype.Type) (string, error) {
	return p.write(table, canonical, func(e ir.Expr) string { return p.Assigned(e, t) })
}

func (p speller) domainDefault(d *catalog.Type) (string, error) {
	return p.assigned(noRow, d.Default, d.Over)
}

// A tree stands where PostgreSQL's catalogs have an expression in bound form. It only
// points at one, so that reading those catalogs binds nothing and pg_get_expr never
// takes a user's text for stored SQL.
type tree struct {
	kind  string
	owner catalog.OID
	// column is the id of the column with a default.
	column int
}

// The kinds of tree, whose owners are a relation or a domain, a constraint, an index,
// an index and a function.
const defaultTree, checkTree, keysTree, predicateTree, paramsTree = "DEFAULT", "CHECK", "KEYS", "PREDICATE", "PARAMS"

const treeFormat = "{%s %d %d}"

func (t tree) String() string { return fmt.Sprintf(treeFormat, t.kind, t.owner, t.column) }

// tree spells what the text of a tree points at, or gives nothing if that is gone.
func (p speller) tree(text string) (string, error) {
	var t tree
	if _, err := fmt.Sscanf(text, treeFormat, &t.kind, &t.owner, &t.column); err != nil {
		return "", pgerr.New(pgerr.FeatureNotSupported, "pg_get_expr takes only the expressions of system catalogs")
	}
	switch t.kind {
	case defaultTree:
		if d := p.Catalog.TypeDefinition(t.owner); d != nil {
			return p.domainDefault(d)
		}
		if r := p.relation(t.owner); r != nil && t.column >= 0 && t.column < len(r.Rules) {
			return p.assigned(r, cmp.Or(r.Rules[t.column].Generated, r.Rules[t.column].Default), r.Schema.Columns[t.column].Type)
		}
	case checkTree:
		if c, ok := p.Source.constraint(t.owner); ok {
			return p.check(c)
		}
	case keysTree, predicateTree:
		if x, ok := p.Source.index(t.owner); ok && t.kind == predicateTree {
			return p.write(x.table, x.Predicate, p.Expr)
		} else if ok {
			return joined(x.Columns, func(c catalog.IndexColumn) (string, error) { return p.write(x.table, c.Expr, p.Expr) })
		}
	case paramsTree:
		if r, ok := p.routine(t.owner); ok {
			return joined(r.Params, p.paramDefault)
		}
	}
	return "", nil
}

// joined writes a list, leaving out the items that have no text.
func joined[T any](items []T, write func(T) (string, error)) (string, error) {
	var texts []string
	for _, item := range items {
		text, err := write(item)
		if err != nil {
			return "", err
		}
		if text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, ", "), nil
}

// listAfter gives nothing for an empty list.
func listAfter(keyword string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return keyword + " (" + strings.Join(items, ", ") + ")"
}

func columnNames(table relation, ids []int) []string {
	return each(ids, func(id int) string { return quote(table.Schema.Columns[id].Name) })
}
