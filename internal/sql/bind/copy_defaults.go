package bind

import (
	"slices"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
)

// copyDefaults binds the way from the columns that COPY FROM reads to a row of its table.
func (b *binder) copyDefaults(s *ir.Copy, ids []int) (err error) {
	s.Defaults, s.Domains = make([]ir.Expr, len(ids)), make([]ir.Expr, len(ids))
	for i, c := range s.Columns {
		if s.Fields = append(s.Fields, b.newColumn(c.Name, c.Type)); hasDomain(c.Type) {
			if s.Domains[i], err = b.constrain(s.Fields[i].Ref(), c.Type, builtin.Assignment); err != nil {
				return err
			}
		}
	}
	for id, c := range s.Relation.Schema.Columns {
		if c.Dropped {
			continue
		}
		source := slices.Index(ids, id)
		if source < 0 {
			computed, err := b.columnDefault(s.Relation, id)
			if err != nil {
				return err
			}
			source, s.Defaults = len(s.Defaults), append(s.Defaults, computed)
		}
		s.Sources = append(s.Sources, source)
	}
	return nil
}

// copyFallbacks binds the defaults of the columns that are read, if the options let a row
// ask for them. Other loads must not pay for their locks and privileges.
func (b *binder) copyFallbacks(s *ir.Copy) (err error) {
	if o := &s.Options; o.Default == nil && o.Kind != format.JSONL && o.Kind != format.Parquet {
		return nil
	}
	for i, c := range s.Columns {
		if id := s.Relation.Column(c.Name); s.Relation.Rules[id].Default != "" || c.Type.Domain != nil {
			if s.Defaults[i], err = b.columnDefault(s.Relation, id); err != nil {
				return err
			}
		}
	}
	return nil
}
