package builtin

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// collatedNames lists the functions and operators that take notice of a collation, under
// what PostgreSQL says that they need it for.
var collatedNames = []struct {
	use   ir.CollationUse
	names string
}{
	{ir.CollationUse{Purpose: "string comparison", Follows: true}, "< <= > >= min max greatest least array_sort width_bucket"},
	{ir.CollationUse{Purpose: "lower() function", Follows: true}, "lower casefold"},
	{ir.CollationUse{Purpose: "upper() function", Follows: true}, "upper"},
	{ir.CollationUse{Purpose: "initcap() function", Follows: true}, "initcap"},
	{ir.CollationUse{Purpose: "ILIKE", Follows: true}, "~~* !~~*"},
	{ir.CollationUse{Purpose: "regular expression", Follows: true}, `~ !~ ~* !~* regexp_like regexp_count regexp_instr regexp_substr
		regexp_replace regexp_match regexp_matches regexp_split_to_array regexp_split_to_table`},
	{ir.CollationUse{Purpose: "LIKE"}, "~~ !~~ like notlike"},
	{ir.CollationUse{Purpose: "string comparison"}, "= <> ^@ starts_with strpos position replace split_part string_to_array string_to_table"},
}

// addCollations comes after the families whose functions it marks.
func addCollations(t *table) {
	for _, group := range collatedNames {
		for name := range strings.FieldsSeq(group.names) {
			for _, f := range slices.Concat(t.functions[name], t.operators[name], []*ir.Func{t.greatest, t.least}) {
				if f.Name == name {
					f.Collation = group.use
				}
			}
		}
	}
	for _, f := range t.functions["substring"] {
		if f.Args[1].Is(tText) {
			f.Collation = t.functions["regexp_like"][0].Collation
		}
	}
	t.fn("pg_collation_for", of(tAny), tText, texts(collationFor), stable, takesNulls, takesPacked)
}

func collationFor(r *row, dst []byte) ([]byte, error) {
	switch t := r.args[0].Type; {
	case t.Collation == collation.Indeterminate || t.Is(systype.Unknown) && t.Collation == 0:
		r.setNull()
		return dst, nil
	case !collation.AppliesTo(t) && !t.Is(systype.Unknown):
		return nil, pgerr.New(pgerr.DatatypeMismatch, "collations are not supported by type %s", t.WithMod(sqltype.NoMod))
	default:
		return append(dst, QuoteIdent(collation.Name(collation.Of(t)))...), nil
	}
}

// collated makes the order of a string type follow the collation of the operands.
func (o ordering) collated() ordering {
	return ordering{o.equal, func(c *ir.Context, a, b *vector.Vector, out []int64, flip int64) {
		if collation.OrderOf(a.Type.Collation) == nil {
			o.less(c, a, b, out, flip)
			return
		}
		less := typeOrdering(a.Type).less
		if !hasHugeValue(a) && !hasHugeValue(b) {
			less(c, a, b, out, flip)
			return
		}
		answers := vector.Vector{Type: tBool, Words: out}
		if err := detached(less.kernel(0, flip))(c, []*vector.Vector{a, b}, &answers); c.Ctx.Err() == nil {
			work.Abort(err) // Only a bug can have caused it.
		}
		copy(out, answers.Words)
	}}
}

// inCase converts by the rules of its argument's collation, or else with the kernel for ASCII.
func inCase(to collation.Case, ascii ir.Kernel) ir.Kernel {
	return func(c *ir.Context, args []*vector.Vector, out *vector.Vector) error {
		mapping := collation.MappingTo(to, args[0].Type.Collation)
		if mapping == nil {
			return ascii(c, args, out)
		}
		return texts(func(r *row, dst []byte) ([]byte, error) { return mapping(dst, r.bytes(0)), nil })(c, args, out)
	}
}

// lowering returns the mapping to lower case of any collation.
func lowering(c sqltype.Collation) collation.Mapping {
	if mapping := collation.MappingTo(collation.Lower, c); mapping != nil {
		return mapping
	}
	return func(dst, s []byte) []byte {
		dst = append(dst, s...)
		flipCase(dst[len(dst)-len(s):], 'A')
		return dst
	}
}
