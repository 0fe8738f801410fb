package bind

import (
	"slices"

	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
)

func (b *binder) copyDefaults(s *ir.Copy, ids []int) (err error) {
	for _, c := range s.Columns {
		s.Fields = append(s.Fields, b.newColumn(c.Name, c.Type))
	}
	for id, c := range s.Relation.Schema.Columns {
		if c.Dropped {
			continue
		}
		var computed ir.Expr
		source := slices.Index(ids, id)
		if source < 0 {
			computed, err = b.columnDefault(s.Relation, id)
		} else if hasDomain(c.Type) {
			computed, err = b.constrain(s.Fields[source].Ref(), c.Type, builtin.Assignment)
		}
		if err != nil {
			return err
		}
		if computed != nil {
			source, s.Defaults = len(ids)+len(s.Defaults), append(s.Defaults, computed)
		}
		s.Sources = append(s.Sources, source)
	}
	return nil
}
