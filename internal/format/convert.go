package format

import (
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// This file turns the fields of a batch into values, a column at a time.

func (p *parser) text(field int64) []byte {
	start := int(uint64(field) >> 32)
	return p.data[start : start+vector.SpanLen(field)]
}

// nullTest returns a mask and a value that the bits of a field have if it may
// be NULL, and the text that it must then hold.
func (p *parser) nullTest(c *Column) (mask, value int64, text string) {
	const lengthBits = literalBit - 1
	switch length := int64(len(p.Null)); {
	case p.Kind == Binary:
		return literalBit, literalBit, ""
	case c.ForceNotNull && c.ForceNull:
		return literalBit | lengthBits, literalBit | length, p.Null
	case c.ForceNotNull:
		return 0, 1, ""
	case c.ForceNull:
		return lengthBits, length, p.Null
	default:
		return literalBit | lengthBits, length, p.Null
	}
}

// borrowable returns the length up to which a field is its own value, or -1.
func (p *parser) borrowable(t sqltype.Type) int {
	switch {
	case p.Kind == Binary || !t.Is(sqltype.Text) && !t.Is(sqltype.Varchar):
		return -1
	case t.Mod != sqltype.NoMod:
		return t.Length()
	}
	return vector.MaxValue
}

// convertColumn fills a vector with a value for each slot that is not bad already. It returns
// how many slots are left before a bad one that ends the load.
func (p *parser) convertColumn(column, slots int) int {
	v := p.batch.Columns[column]
	v.Reset(p.Columns[column].Type, slots)
	var absent []bool
	if p.Default != nil {
		absent = p.batch.Absent[column]
	}
	for from := 0; from < slots; from++ {
		to := slots
		if p.anyBad || len(absent) > 0 {
			for to = from; to < slots && p.bad[to] == nil && (len(absent) == 0 || !absent[to]); {
				to++
			}
		}
		for from < to {
			slot, bad := p.convert(column, p.fields[column:], len(p.Columns), v, from, to)
			if from = min(slot+1, to); bad != nil && !p.mark(slot, bad) {
				return slot
			}
		}
		if to < slots {
			v.SetNull(to)
		}
	}
	return slots
}

// convert fills some rows of v, up to the first that it cannot. Their fields are stride apart.
func (p *parser) convert(column int, fields []int64, stride int, v *vector.Vector, from, to int) (int, *problem) {
	c := &p.Columns[column]
	mask, value, null := p.nullTest(c)
	borrowable := p.borrowable(c.Type)
	if borrowable >= 0 && len(v.Data) == 0 {
		v.Borrow(p.data)
	}
	for row := from; row < to; row++ {
		field := fields[row*stride]
		var err error
		switch text := p.text(field); {
		case field&mask == value && string(text) == null:
			v.SetNull(row)
		case borrowable < 0:
			err = c.Parse(p.Style, text, v, row)
		default:
			if v.Words[row] = field &^ literalBit; len(text) > borrowable {
				err = datum.ApplyMod(c.Type, false, v, row)
			}
		}
		if err != nil {
			return row, &problem{err: err, fault: FaultOf(err), at: atLineEnd, column: c, value: p.text(field)}
		}
	}
	return to, nil
}

// badValue returns the problem of the first among the fields of one row that has any.
func (p *parser) badValue(fields []int64) *problem {
	for i, field := range fields {
		if p.isDefault(field) {
			continue
		}
		p.scratch.Reset(p.Columns[i].Type, 1)
		if _, bad := p.convert(i, fields[i:], 0, &p.scratch, 0, 1); bad != nil {
			return bad
		}
	}
	return nil
}

func (p *parser) isDefault(field int64) bool {
	return p.Default != nil && field&literalBit == 0 && string(p.text(field)) == *p.Default
}

// findDefaults flags the fields of the last row that are the default marker, and returns
// the problem if one may not be.
func (p *parser) findDefaults(slot int, fields []int64) *problem {
	for i, field := range fields {
		switch c := &p.Columns[i]; {
		case !p.isDefault(field):
		case p.problem != nil && int(field>>32) > p.problem.field:
			return nil
		case !c.HasDefault:
			err := malformed("unexpected default marker in COPY data").WithDetail(`Column "%s" has no default value.`, c.Name)
			return &problem{err: err, fault: RowFault, at: atLineEnd}
		default:
			absent := &p.batch.Absent[i]
			if len(*absent) == 0 {
				*absent = append(*absent, make([]bool, p.reader.BatchRows)...)
			}
			(*absent)[slot] = true
		}
	}
	return nil
}

// closeGaps makes rows of the first slots, without the bad ones.
func (p *parser) closeGaps(slots int) {
	p.kept, p.batch.Rows = p.kept[:0], slots
	if p.anyBad {
		for slot, bad := range p.bad[:slots] {
			if bad == nil {
				p.kept = append(p.kept, slot)
			}
		}
		p.batch.Rows = len(p.kept)
	}
	for i, v := range p.batch.Columns {
		v.Words, v.Nulls, v.Scales = gather(v.Words, p.kept, p.batch.Rows), gather(v.Nulls, p.kept, p.batch.Rows), gather(v.Scales, p.kept, p.batch.Rows)
		if p.anyBad && !v.HasNulls() {
			v.Nulls = v.Nulls[:0]
		}
		v.UnifyScale()
		if p.Default != nil {
			p.batch.Absent[i] = gather(p.batch.Absent[i], p.kept, p.batch.Rows)
		}
	}
}

// gather moves the kept elements to the front, unless there are none at all, and leaves n.
func gather[T any](values []T, kept []int, n int) []T {
	if len(values) == 0 {
		return values
	}
	for to, from := range kept {
		values[to] = values[from]
	}
	return values[:n]
}
