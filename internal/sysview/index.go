package sysview

import (
	"context"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

// index is an index with its table.
type index struct {
	*catalog.Index
	rel, table relation
}

func indexes(s *Source, objects []catalog.Object) (rows []index) {
	for _, table := range ofType[relation](s, objects) {
		for _, rel := range table.Indexes {
			rows = append(rows, index{rel.Index, rel, table})
		}
	}
	return rows
}

func defineIndexes() {
	define(view[index]{oid: 2610, name: "pg_index", rows: indexes, key: "indrelid", columns: []column[index]{
		oid("indexrelid", func(x index) catalog.OID { return x.rel.OID }),
		oid("indrelid", func(x index) catalog.OID { return x.Table }),
		number("indnatts", sqltype.Int2, func(x index) int { return len(x.Columns) }),
		number("indnkeyatts", sqltype.Int2, func(x index) int { return x.Keys }),
		flag("indisunique", func(x index) bool { return x.Unique }),
		flag("indnullsnotdistinct", func(x index) bool { return x.NullsNotDistinct }),
		flag("indisprimary", index.isPrimary),
		never[index]("indisexclusion"),
		flag("indimmediate", func(x index) bool { return !x.Deferrable }),
		flag("indisclustered", func(x index) bool { return x.Clustered }),
		flag("indisvalid", func(x index) bool { return x.Valid }),
		never[index]("indcheckxmin"),
		always[index]("indisready"),
		always[index]("indislive"),
		never[index]("indisreplident"),
		numbers("indkey", sqltype.Int2Vector, func(x index) []int {
			return each(x.Columns, func(c catalog.IndexColumn) int { return c.Column + 1 })
		}),
		numbers("indoption", sqltype.Int2Vector, func(x index) []int {
			return each(x.Columns[:x.Keys], func(c catalog.IndexColumn) int { return choose(c.Desc, 1, 0) | choose(c.NullsFirst, 2, 0) })
		}),
		definitionText("indexprs", func(ctx context.Context, s *Source, x index) (string, error) {
			texts, err := x.expressions(ctx, s)
			return strings.Join(texts, ", "), err
		}),
		definitionText("indpred", func(ctx context.Context, s *Source, x index) (string, error) { return x.predicate(ctx, s) }),
	}})
	define(view[index]{oid: 12043, name: "pg_indexes", rows: indexes, columns: []column[index]{
		identifier("schemaname", func(s *Source, x index) string { return s.schemaName(x.table) }),
		identifier("tablename", func(_ *Source, x index) string { return x.table.Name }),
		identifier("indexname", func(_ *Source, x index) string { return x.rel.Name }),
		null[index]("tablespace", sqltype.Name),
		definitionText("indexdef", indexDefinition),
	}})
}

func each[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

func (x index) isPrimary() bool {
	return slices.ContainsFunc(x.table.Constraints, func(c *catalog.Constraint) bool {
		return c.Kind == catalog.PrimaryKey && c.Index == x.rel.OID
	})
}

func (x index) expressions(ctx context.Context, s *Source) ([]string, error) {
	return s.spell(ctx, x.Table, each(x.Columns, func(c catalog.IndexColumn) string { return c.Expr })...)
}

func (x index) predicate(ctx context.Context, s *Source) (string, error) {
	texts, err := s.spell(ctx, x.Table, x.Predicate)
	return strings.Join(texts, ""), err
}

func indexDefinition(ctx context.Context, s *Source, x index) (string, error) {
	columns, err := x.columnDefinitions(ctx, s)
	if err != nil {
		return "", err
	}
	schema := s.schemaName(x.table)
	if own := s.Catalog.TemporarySchema(); own != nil && own.Name == schema {
		schema = catalog.TemporaryAlias
	}
	text := "CREATE " + choose(x.Unique, "UNIQUE ", "") + "INDEX " + builtin.QuoteIdent(x.rel.Name) + " ON " +
		builtin.QuoteIdent(schema) + "." + builtin.QuoteIdent(x.table.Name) + " USING btree" + listAfter("", columns[:x.Keys]) +
		listAfter(" INCLUDE", columns[x.Keys:]) + choose(x.NullsNotDistinct, " NULLS NOT DISTINCT", "")
	text += listAfter(" WITH", each(x.rel.Schema.Options, func(o tableam.Option) string {
		if builtin.QuoteIdent(o.Value) != o.Value {
			o.Value = "'" + strings.ReplaceAll(o.Value, "'", "''") + "'"
		}
		return builtin.QuoteIdent(o.Name) + "=" + o.Value
	}))
	where, err := x.predicate(ctx, s)
	return text + choose(where == "", "", " WHERE ") + where, err
}

func listAfter(keyword string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return keyword + " (" + strings.Join(items, ", ") + ")"
}

func (x index) columnDefinitions(ctx context.Context, s *Source) ([]string, error) {
	exprs, err := x.expressions(ctx, s)
	if err != nil {
		return nil, err
	}
	return each(x.Columns, func(c catalog.IndexColumn) (text string) {
		if c.Column >= 0 {
			text = builtin.QuoteIdent(x.table.Schema.Columns[c.Column].Name)
		} else if text, exprs = exprs[0], exprs[1:]; !looksLikeCall(text) {
			text = "(" + text + ")"
		}
		text += choose(c.Class == "", "", " ") + c.Class + choose(c.Desc, " DESC", "")
		if c.NullsFirst != c.Desc {
			text += choose(c.NullsFirst, " NULLS FIRST", " NULLS LAST")
		}
		return text
	}), nil
}

// looksLikeCall reports whether an expression may stand in an index's column list
// without parentheses. Operators and casts begin with one.
func looksLikeCall(expr string) bool {
	name, _, found := strings.Cut(expr, "(")
	return found && name != "" && !strings.ContainsAny(name, " '")
}
