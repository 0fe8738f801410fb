package bind

import (
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// unbuiltTypes are PostgreSQL's types that Barge lacks.
const unbuiltTypes = `anycompatiblemultirange anycompatiblerange anymultirange anyrange bit box cid circle
	datemultirange daterange event_trigger fdw_handler gtsvector index_am_handler int4multirange int4range int8multirange
	int8range jsonpath language_handler line lseg macaddr macaddr8 money nummultirange numrange path
	pg_brin_bloom_summary pg_brin_minmax_multi_summary pg_ddl_command
	pg_snapshot point polygon table_am_handler
	tsm_handler tsmultirange tsquery tsrange tstzmultirange tstzrange tsvector txid_snapshot varbit xid8 xml any`

const (
	maxTextLength    = 10 << 20
	maxNumericDigits = 1000
	maxTimePrecision = 6
	// An interval's modifier has a mask of its fields above its precision.
	allIntervalFields = 0x7fff
	anyTimePrecision  = 0xffff
)

// typeName resolves a type with its modifier. It leaves SETOF to the caller.
func (b *binder) typeName(n *ast.TypeName) (sqltype.Type, error) {
	if n.PctType {
		return b.columnType(n)
	}
	name, err := b.dottedName(n.Names, n.Location)
	if err != nil {
		return sqltype.Type{}, err
	}
	t, ok := b.findType(name)
	if !ok {
		return t, b.missingType(name, n)
	}
	if t, err = b.modified(t, n); err != nil || len(n.ArrayBounds) == 0 {
		return t, err
	}
	if t.ArrayOf().Base == nil {
		return t, b.failAt(n.Location, pgerr.UndefinedObject, `type "%s[]" does not exist`, name)
	}
	return t.ArrayOf(), nil
}

// modified applies the modifier of a type name.
func (b *binder) modified(t sqltype.Type, n *ast.TypeName) (sqltype.Type, error) {
	if len(n.Typmods) == 0 {
		return t, b.checkEmptyModifier(n)
	}
	mods, err := b.modifiers(n)
	if err != nil {
		return t, err
	}
	t, failure := b.withModifiers(t, mods)
	if failure != nil {
		return t, b.errorAt(n.Location, failure)
	}
	return t, nil
}

// findType looks among the built-in types, and then on the search path.
func (b *binder) findType(name catalog.Name) (sqltype.Type, bool) {
	if id, ok := b.storedID(name.Name); ok {
		return b.env.Catalog.TypeByID(catalog.OID(id))
	}
	t, ok := systype.ByName(name.Name)
	if ok && mayBeBuiltin(name) && !t.Is(systype.Any) && (b.stored || !t.Contains(sqltype.Citext.Is)) {
		return t, true
	}
	return b.env.Catalog.Type(name)
}

func (b *binder) missingType(name catalog.Name, n *ast.TypeName) error {
	if mayBeBuiltin(name) && chars.HasWord(unbuiltTypes, strings.TrimPrefix(name.Name, "_")) {
		return b.refuseAt(n.Location, `type "%s"`, name.Name)
	}
	return b.failAt(n.Location, pgerr.UndefinedObject, `type "%s%s" does not exist`,
		name, strings.Repeat("[]", min(len(n.ArrayBounds), 1)))
}

// columnType resolves table.column%TYPE.
func (b *binder) columnType(n *ast.TypeName) (t sqltype.Type, err error) {
	last := len(n.Names) - 1
	if last == 0 {
		return t, b.failAt(n.Location, pgerr.SyntaxError, "improper %%TYPE reference (too few dotted names): %s", lastName(n.Names))
	}
	name, err := b.dottedName(n.Names[:last], n.Location)
	if err != nil {
		return t, err
	}
	rel, err := b.relation(&ast.RangeVar{Schemaname: name.Schema, Relname: name.Name, Location: n.Location}, lock.AccessShare)
	if err != nil {
		return t, err
	}
	i := rel.Column(lastName(n.Names))
	if i < 0 {
		return t, b.errorAt(n.Location, catalog.ErrNoColumn(rel, lastName(n.Names)))
	}
	t = rel.Schema.Columns[i].Type
	b.notify(pgerr.New(pgerr.SuccessfulCompletion, "type reference %s%%TYPE converted to %s", strings.Join(identifiers(n.Names), "."), typeLabel(t)))
	return t, nil
}

// checkEmptyModifier refuses "int()", which the parser reads as "int".
func (b *binder) checkEmptyModifier(n *ast.TypeName) error {
	if b.foreign {
		return nil
	}
	if at, ok := b.source.EmptyParensAfter(n.Location); ok {
		return b.failAt(at, pgerr.SyntaxError, `syntax error at or near "("`)
	}
	return nil
}

func (b *binder) modifiers(n *ast.TypeName) ([]int, error) {
	mods := make([]int, len(n.Typmods))
	for i, node := range n.Typmods {
		var text string
		switch c, fields := node.GetAConst(), node.GetColumnRef().GetFields(); {
		case c.GetIval() != nil:
			mods[i] = int(c.GetIval().Ival)
			continue
		case c.GetFval() != nil:
			text = c.GetFval().Fval
		case c.GetSval() != nil:
			text = c.GetSval().Sval
		case len(fields) == 1:
			text = fields[0].GetString_().GetSval()
		default:
			return nil, b.failAt(n.Location, pgerr.SyntaxError, "type modifiers must be simple constants or identifiers")
		}
		c, err := b.readLiteral(text, sqltype.Int4, n.Location)
		if err != nil {
			return nil, err
		}
		mods[i] = int(c.Value.Words[0])
	}
	return mods, nil
}

func badModifier(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidParameterValue, format, args...)
}

func (b *binder) withModifiers(t sqltype.Type, mods []int) (sqltype.Type, *pgerr.Error) {
	if isArray(t) && t.Domain == nil && t.Element.Array == t.Base {
		element, err := b.withModifiers(t.Elem(), mods)
		return element.ArrayOf(), err
	}
	switch t {
	case sqltype.Varchar:
		return withLength(t, "varchar", mods)
	case sqltype.Bpchar:
		return withLength(t, "char", mods)
	case sqltype.Numeric:
		return numericType(mods)
	case sqltype.Timestamp, sqltype.Timestamptz, sqltype.Time, sqltype.Timetz:
		if len(mods) != 1 {
			return t, badModifier("invalid type modifier")
		}
		precision, err := b.timePrecision(t, mods[0])
		return t.WithMod(precision), err
	case sqltype.Interval:
		return b.intervalType(mods)
	}
	typeName := t.Name
	if t.Domain != nil {
		typeName = t.Domain.Name
	}
	return t, pgerr.New(pgerr.SyntaxError, `type modifier is not allowed for type "%s"`, typeName)
}

func withLength(t sqltype.Type, name string, mods []int) (sqltype.Type, *pgerr.Error) {
	switch {
	case len(mods) != 1:
		return t, badModifier("invalid type modifier")
	case mods[0] < 1:
		return t, badModifier("length for type %s must be at least 1", name)
	case mods[0] > maxTextLength:
		return t, badModifier("length for type %s cannot exceed %d", name, maxTextLength)
	}
	return t.WithLength(mods[0]), nil
}

func numericType(mods []int) (sqltype.Type, *pgerr.Error) {
	precision, scale := mods[0], 0
	if len(mods) > 1 {
		scale = mods[1]
	}
	switch {
	case len(mods) > 2:
		return sqltype.Numeric, badModifier("invalid NUMERIC type modifier")
	case precision < 1 || precision > maxNumericDigits:
		return sqltype.Numeric, badModifier("NUMERIC precision %d must be between 1 and %d", precision, maxNumericDigits)
	case scale < -maxNumericDigits || scale > maxNumericDigits:
		return sqltype.Numeric, badModifier("NUMERIC scale %d must be between %d and %d", scale, -maxNumericDigits, maxNumericDigits)
	}
	return sqltype.NumericOf(precision, scale), nil
}

func (b *binder) timePrecision(t sqltype.Type, precision int) (int32, *pgerr.Error) {
	if precision >= 0 && precision <= maxTimePrecision {
		return int32(precision), nil
	}
	name := strings.ToUpper(strings.TrimSuffix(t.Name, "tz")) + "(" + strconv.Itoa(precision) + ")"
	if strings.HasSuffix(t.Name, "tz") {
		name += " WITH TIME ZONE"
	}
	if precision < 0 {
		return 0, badModifier("%s precision must not be negative", name)
	}
	b.notify(badModifier("%s precision reduced to maximum allowed, %d", name, maxTimePrecision))
	return maxTimePrecision, nil
}

func (b *binder) intervalType(mods []int) (sqltype.Type, *pgerr.Error) {
	const month, year, day, hour, minute, second = 1 << 1, 1 << 2, 1 << 3, 1 << 10, 1 << 11, 1 << 12
	t, fields := sqltype.Interval, mods[0]
	switch fields {
	case year, month, day, hour, minute, second, year | month, day | hour, day | hour | minute,
		day | hour | minute | second, hour | minute, hour | minute | second, minute | second, allIntervalFields:
		if len(mods) == 2 {
			precision, err := b.timePrecision(t, mods[1])
			return t.WithMod(int32(fields)<<16 | precision), err
		}
		if len(mods) == 1 && fields == allIntervalFields {
			return t, nil
		}
		if len(mods) == 1 {
			return t.WithMod(int32(fields)<<16 | anyTimePrecision), nil
		}
	}
	return t, badModifier("invalid INTERVAL type modifier")
}
