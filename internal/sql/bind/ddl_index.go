package bind

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/deparse"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/tableam"
)

const maxIndexColumns = 32

var (
	inIndexColumn    = clause{name: "index expressions", noSubquery: "index expression"}
	inIndexPredicate = clause{name: "index predicates", noSubquery: "index predicate"}
)

func (b *binder) createIndex(n *ast.IndexStmt) (ir.Statement, error) {
	mode := lock.Share
	if n.Concurrent {
		mode = lock.ShareUpdateExclusive
	}
	rel, err := b.guardedRelation(n.Relation, mode, catalog.GuardOf(mode))
	switch {
	case err != nil:
		return nil, err
	case rel.Kind == catalog.IndexRelation:
		return nil, catalog.WrongKind(rel, `cannot open relation "%s"`)
	case !rel.Indexable():
		return nil, catalog.WrongKind(rel, `cannot create index on relation "%s"`)
	case chars.HasWord("hash gist gin spgist brin", n.AccessMethod):
		return nil, pgerr.Unsupported(`index access method "%s"`, n.AccessMethod)
	case n.AccessMethod != "btree":
		return nil, pgerr.New(pgerr.UndefinedObject, `access method "%s" does not exist`, n.AccessMethod)
	}
	index, err := b.defineIndex(rel, n)
	return &ir.CreateIndex{Table: rel, Index: index, IfNotExists: n.IfNotExists, Concurrently: n.Concurrent}, err
}

// defineIndex binds an index of its own or that of a key.
func (b *binder) defineIndex(rel *catalog.Relation, n *ast.IndexStmt) (*catalog.Relation, error) {
	elements := slices.Concat(n.IndexParams, n.IndexIncludingParams)
	switch {
	case checkTablespace(n.TableSpace) != nil:
		return nil, checkTablespace(n.TableSpace)
	case len(elements) > maxIndexColumns:
		return nil, pgerr.New(pgerr.TooManyColumns, "cannot use more than %d columns in an index", maxIndexColumns)
	}
	options, err := indexOptions(n.Options)
	if err != nil {
		return nil, err
	}
	index := &catalog.Relation{
		Name: n.Idxname, Kind: catalog.IndexRelation, Method: "btree", Schema: &tableam.Schema{Options: options},
		Index: &catalog.Index{Keys: len(n.IndexParams), Unique: n.Unique, NullsNotDistinct: n.NullsNotDistinct, Deferrable: n.Deferrable},
	}
	if n.WhereClause != nil {
		e, err := b.rowCondition(rel, inIndexPredicate, "WHERE", n.WhereClause)
		if err != nil {
			return nil, err
		}
		if index.Index.Predicate, err = indexSQL(index, e, inIndexPredicate); err != nil {
			return nil, err
		}
	}
	for _, node := range elements {
		if err := b.addIndexColumn(rel, index, node.GetIndexElem()); err != nil {
			return nil, err
		}
	}
	slices.Sort(index.Uses)
	index.Uses = slices.Compact(index.Uses)
	return index, nil
}

func isMutable(e ir.Expr) bool {
	takesAnything := func(t sqltype.Type) bool {
		return t.Is(systype.Any) || t.Is(systype.AnyNonArray) || t.Is(systype.AnyElement)
	}
	return ir.Contains(e, func(e ir.Expr) bool {
		// These only cast an argument of any type to text, so that cast decides.
		if call, ok := e.(*ir.Call); ok && chars.HasWord("|| quote_literal quote_nullable", call.Func.Name) {
			if i := slices.IndexFunc(call.Func.Args, takesAnything); i >= 0 {
				cast, _, _ := builtin.Cast(bare(call.Args[i].Type()), sqltype.Text)
				return cast != nil && cast.Volatility != catalog.Immutable
			}
		}
		return ir.VolatilityOf(e) != catalog.Immutable
	})
}

// indexSQL returns the canonical SQL of an expression that becomes part of an index.
func indexSQL(index *catalog.Relation, e ir.Expr, c clause) (string, error) {
	if isMutable(e) {
		return "", pgerr.New(pgerr.InvalidObjectDefinition, "functions in %s must be marked IMMUTABLE", c.noSubquery)
	}
	index.Uses = append(index.Uses, deparse.ExprDependencies(e)...)
	return deparse.Expr(e), nil
}

func (b *binder) addIndexColumn(rel, index *catalog.Relation, n *ast.IndexElem) error {
	included := len(index.Index.Columns) >= index.Index.Keys
	if included {
		if err := checkIncluded(n); err != nil {
			return err
		}
	}
	column, t, err := b.indexValue(rel, index, n)
	if err != nil {
		return err
	}
	if !included {
		if t, err = b.keyCollation(n, t); err != nil {
			return err
		}
		column.Collated = column.Collated || len(n.Collation) > 0
		if column.Column >= 0 && collation.Of(t) == collation.Of(rel.Schema.Columns[column.Column].Type) {
			column.Collated = false
		}
		if column.Class, err = b.keyClass(n, t); err != nil {
			return err
		}
	}
	if column.Column >= 0 && rel.Rules[column.Column].Virtual {
		return pgerr.New(pgerr.FeatureNotSupported, "indexes on virtual generated columns are not supported")
	}
	column.Desc = n.Ordering == ast.SortByDir_SORTBY_DESC
	column.NullsFirst = n.NullsOrdering == ast.SortByNulls_SORTBY_NULLS_FIRST || column.Desc && n.NullsOrdering != ast.SortByNulls_SORTBY_NULLS_LAST
	index.Index.Columns = append(index.Index.Columns, column)

	suggested, _ := b.suggestedName(n.Expr)
	base := cmp.Or(n.Name, suggested, "expr")
	name := base
	for i := 1; index.Column(name) >= 0; i++ {
		suffix := strconv.Itoa(i)
		name = chars.Clip(base, catalog.MaxName-len(suffix)) + suffix
	}
	addColumn(index, name, t)
	return nil
}

func checkIncluded(n *ast.IndexElem) error {
	var what string
	switch {
	case n.Expr != nil:
		return pgerr.New(pgerr.FeatureNotSupported, "expressions are not supported in included columns")
	case len(n.Collation) > 0:
		what = "a collation"
	case len(n.Opclass) > 0:
		what = "an operator class"
	case n.Ordering > ast.SortByDir_SORTBY_DEFAULT:
		what = "ASC/DESC options"
	case n.NullsOrdering > ast.SortByNulls_SORTBY_NULLS_DEFAULT:
		what = "NULLS FIRST/LAST options"
	default:
		return nil
	}
	return pgerr.New(pgerr.InvalidObjectDefinition, "including column does not support %s", what)
}

// indexValue binds what a column of an index holds.
func (b *binder) indexValue(rel, index *catalog.Relation, n *ast.IndexElem) (c catalog.IndexColumn, t sqltype.Type, err error) {
	if n.Expr == nil {
		switch c.Column = rel.Column(n.Name); {
		case c.Column >= 0:
			return c, rel.Schema.Columns[c.Column].Type, nil
		case slices.Contains(reservedColumnNames, n.Name):
			return c, t, errSystemColumnIndexed()
		}
		return c, t, pgerr.New(pgerr.UndefinedColumn, `column "%s" does not exist`, n.Name)
	}
	x, err := b.overRow(rel).exprIn(inIndexColumn, n.Expr)
	if err != nil {
		return c, t, err
	}
	e := withoutCollate(x.Expr)
	c.Collated = e != x.Expr
	if ref, ok := e.(*ir.Ref); ok {
		c.Column = int(ref.Column.ID) - 1
		return c, x.Type(), nil
	}
	c.Column = -1
	c.Expr, err = indexSQL(index, e, inIndexColumn)
	return c, x.Type(), err
}

func errSystemColumnIndexed() error {
	return pgerr.New(pgerr.FeatureNotSupported, "index creation on system columns is not supported")
}

// keyCollation returns the type of a key under its COLLATE clause, if it has one.
func (b *binder) keyCollation(n *ast.IndexElem, t sqltype.Type) (sqltype.Type, error) {
	if len(n.Collation) > 0 {
		return b.collatedType(t, &ast.CollateClause{Collname: n.Collation, Location: nowhere})
	}
	if t.Collation == collation.Indeterminate {
		return t, errIndeterminate("index expression")
	}
	return t, nil
}

// keyClass checks how a key is to be sorted, and returns its operator class
// unless that is the default.
func (b *binder) keyClass(n *ast.IndexElem, t sqltype.Type) (string, error) {
	if isPseudoType(t) || b.checkComparable(t, "<", nowhere) != nil {
		return "", pgerr.New(pgerr.UndefinedObject, `data type %s has no default operator class for access method "btree"`, t.SQLName).
			WithHint("You must specify an operator class for the index or define a default operator class for the data type.")
	}
	if len(n.Opclass) == 0 {
		return "", nil
	}
	name := strings.TrimPrefix(dotted(n.Opclass), builtinSchema+".")
	typeName, named := strings.CutSuffix(name, "_ops")
	typeName, pattern := strings.CutSuffix(typeName, "_pattern")
	accepted, known := systype.ByName(typeName)
	if category, generic := genericClasses[name]; generic && t.Category == category {
		accepted, known = t, true
	}
	isText := func(t sqltype.Type) bool { return t.Is(sqltype.Text) || t.Is(sqltype.Varchar) }
	switch {
	case !named || !known || isPseudoType(accepted) || pattern && !isText(accepted) && !accepted.Is(sqltype.Bpchar) && !accepted.Is(sqltype.Citext):
		return "", pgerr.New(pgerr.UndefinedObject, `operator class "%s" does not exist for access method "btree"`, name)
	case accepted.Is(sqltype.Bpchar) && isText(t):
		return "", pgerr.Unsupported(`operator class "%s" on type %s`, name, t.SQLName)
	case !accepted.Is(t) && (!isText(accepted) || !isText(t)):
		return "", pgerr.New(pgerr.DatatypeMismatch, `operator class "%s" does not accept data type %s`, name, t.SQLName)
	case len(n.Opclassopts) > 0:
		return "", pgerr.New(pgerr.InvalidParameterValue, "operator class %s has no options", name)
	case pattern || accepted.Is(sqltype.Varchar):
		return name, nil
	}
	return "", nil
}

// genericClasses has the operator classes that serve a whole category of types.
var genericClasses = map[string]sqltype.Category{"array_ops": sqltype.Array, "enum_ops": sqltype.Enum, "record_ops": sqltype.Composite}

func indexOptions(nodes []*ast.Node) ([]tableam.Option, error) {
	var options []tableam.Option
	for _, node := range nodes {
		def := node.GetDefElem()
		o := tableam.Option{Name: def.Defname, Value: definitionText(def.Arg)}
		if def.Defnamespace != "" {
			return nil, pgerr.New(pgerr.InvalidParameterValue, `unrecognized parameter namespace "%s"`, def.Defnamespace)
		}
		if slices.ContainsFunc(options, func(earlier tableam.Option) bool { return earlier.Name == o.Name }) {
			return nil, pgerr.New(pgerr.InvalidParameterValue, `parameter "%s" specified more than once`, o.Name)
		}
		if err := checkIndexOption(o); err != nil {
			return nil, err
		}
		options = append(options, o)
	}
	return options, nil
}

func checkIndexOption(o tableam.Option) error {
	switch o.Name {
	case "fillfactor":
		x, err := strconv.ParseFloat(strings.TrimSpace(o.Value), 64)
		if x = math.RoundToEven(x); err != nil || math.IsNaN(x) {
			return pgerr.New(pgerr.InvalidParameterValue, `invalid value for integer option "%s": %s`, o.Name, o.Value)
		}
		if x < 10 || x > 100 {
			return pgerr.New(pgerr.InvalidParameterValue, `value %s out of bounds for option "%s"`, o.Value, o.Name).
				WithDetail(`Valid values are between "10" and "100".`)
		}
	case "deduplicate_items":
		if _, err := datum.Parse(datum.DefaultStyle(), sqltype.Bool, o.Value); err != nil {
			return pgerr.New(pgerr.InvalidParameterValue, `invalid value for boolean option "%s": %s`, o.Name, o.Value)
		}
	default:
		return pgerr.New(pgerr.InvalidParameterValue, `unrecognized parameter "%s"`, o.Name)
	}
	return nil
}

func (b *binder) reindex(n *ast.ReindexStmt) (_ ir.Statement, err error) {
	s := &ir.Reindex{Scope: ir.ReindexScope(strings.TrimPrefix(n.Kind.String(), "REINDEX_OBJECT_")), Name: catalog.Name{Name: n.Name}}
	flags := map[string]*bool{"concurrently": &s.Concurrently, "verbose": &s.Verbose}
	for _, node := range n.Params {
		def := node.GetDefElem()
		flag := flags[def.Defname]
		switch on, ok := switchWord(definitionText(def.Arg)); {
		case def.Defname == "tablespace":
			return nil, pgerr.Unsupported("TABLESPACE")
		case flag == nil:
			return nil, b.failAt(def.Location, pgerr.SyntaxError, `unrecognized REINDEX option "%s"`, def.Defname)
		case !ok:
			return nil, errNotBoolean(def.Defname)
		default:
			*flag = on
		}
	}
	switch {
	case n.Kind == ast.ReindexObjectType_REINDEX_OBJECT_SYSTEM:
		return nil, pgerr.Unsupported("REINDEX SYSTEM")
	case s.Scope == ir.ReindexDatabase && n.Name != "" && n.Name != b.env.Database:
		return nil, pgerr.New(pgerr.FeatureNotSupported, "can only reindex the currently open database")
	case n.Relation != nil:
		s.Name, err = b.name(n.Relation)
	}
	return s, err
}
