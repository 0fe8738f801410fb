package parquet

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// An assembler puts the values of a node together from the entries of its leaves.
type assembler struct {
	*node
	leaves []*leafReader
	parts  []*assembler
	// to is the type to make. It has no Base within a value that becomes JSON.
	to sqltype.Type
	// build sets a row of v to the next value, which is not NULL.
	build func(v *vector.Vector, row int) error

	session *datum.Style
	parse   datum.Parser
	encode  datum.JSONEncoder
	// slots has, for each field of a composite type, its part or nil.
	slots []*assembler
	// element is the part that the innermost lists of an array hold, and depth their number.
	element *assembler
	depth   int
	dims    []datum.Dim
	buffer  []byte
	value   vector.Vector
}

// newAssembler plans how a node becomes a value of a type.
func (d *decoder) newAssembler(n *node, to sqltype.Type, parse datum.Parser, nested bool) (*assembler, error) {
	a := &assembler{node: n, to: to, parse: parse, session: &d.style}
	if parse == nil && to.Base != nil {
		a.parse = datum.TextParser(to)
	}
	if n.shape == scalarShape {
		return a, d.addLeaf(a, nested)
	}
	types, err := a.plan()
	if err != nil {
		return nil, err
	}
	for i, child := range n.children {
		part, err := d.newAssembler(child, types[i], nil, true)
		if err != nil {
			return nil, err
		}
		a.parts, a.leaves = append(a.parts, part), append(a.leaves, part.leaves...)
	}
	a.link()
	return a, nil
}

func (d *decoder) addLeaf(a *assembler, nested bool) error {
	m, err := meaningOf(a.node, a.to)
	if err != nil {
		return err
	}
	l := &leafReader{meaning: m, nested: nested}
	l.pageReader = pageReader{workspace: &d.workspace, node: a.node, size: plainSize(a.node.element), isText: m.typ.Is(sqltype.Text) && m.decode == nil}
	if a.to.Base != nil {
		l.conversion = newConversion(m.typ, a.to, a.parse, &d.style)
	}
	a.leaves, a.encode, d.leaves = []*leafReader{l}, datum.Forms{}.JSONEncoder(exactStyle(&d.style), m.typ, ","), append(d.leaves, l)
	return d.grow(&l.counted, leafBytes)
}

func (a *assembler) makesArray() bool {
	return a.shape == listShape && a.to.Base != nil && a.to.Category == sqltype.Array && !systype.IsVector(a.to)
}

func (a *assembler) makesRow() bool {
	return a.shape == structShape && a.to.Base != nil && a.to.Category == sqltype.Composite
}

// isDimension reports whether the lists in a list are a further dimension of its array.
func (a *assembler) isDimension() bool {
	inner, element := a.children[0], a.to.Elem()
	if inner.shape != listShape || element.Category == sqltype.Array {
		return false
	}
	for inner.shape == listShape {
		inner = inner.children[0]
	}
	return inner.isJSON() || !isAny(element, sqltype.JSON, sqltype.JSONB)
}

// plan returns the types that the children are to become.
func (a *assembler) plan() ([]sqltype.Type, error) {
	types := make([]sqltype.Type, len(a.children))
	switch {
	case a.makesArray() && a.isDimension():
		types[0] = a.to
	case a.makesArray():
		types[0] = a.to.Elem()
	case a.makesRow():
		var taken []int
		for i, child := range a.children {
			field := a.fieldFor(child)
			if field < 0 || slices.Contains(taken, field) {
				return nil, pgerr.New(pgerr.BadCopyFileFormat, `field "%s" of the file is not in type %s`, child.name, a.to)
			}
			types[i], taken = a.to.Fields[field].Type, append(taken, field)
		}
	}
	return types, nil
}

// fieldFor goes by the very name, or else by one that differs in case.
func (a *assembler) fieldFor(child *node) int {
	if i := slices.IndexFunc(a.to.Fields, func(f sqltype.Field) bool { return !f.Dropped && f.Name == child.name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(a.to.Fields, func(f sqltype.Field) bool { return !f.Dropped && strings.EqualFold(f.Name, child.name) })
}

func (a *assembler) link() {
	switch {
	case a.makesArray():
		if a.build, a.element, a.depth = a.buildArray, a.parts[0], 1; a.isDimension() {
			a.element, a.depth = a.parts[0].element, a.parts[0].depth+1
		}
	case a.makesRow():
		a.build, a.slots = a.buildRow, make([]*assembler, len(a.to.Fields))
		for _, part := range a.parts {
			a.slots[a.fieldFor(part.node)] = part
		}
	default:
		a.build = a.buildFromJSON
	}
}

func (a *assembler) seek(row int) {
	for _, l := range a.leaves {
		l.seek(row)
	}
}

// skipBelow passes over the next value if its definition level is lower than def. In a file
// whose leaves disagree it also passes the end of the row, for [assembler.assemble] to see.
func (a *assembler) skipBelow(def int32) bool {
	if first := a.leaves[0]; first.at < first.end && (!first.nested || first.defLevel[first.at] >= def) {
		return false
	}
	for _, l := range a.leaves {
		l.at++
	}
	return true
}

// items yields once for each element of a list that is not NULL. The caller reads them.
func (a *assembler) items(yield func(int) bool) {
	if a.skipBelow(a.def + 1) {
		return
	}
	first := a.leaves[0]
	for i := 0; yield(i) && first.at < first.end && first.repLevel[first.at] == a.rep; {
		i++
	}
}

// assemble sets a row of v. It returns errLevels, or else the fault of the value.
func (a *assembler) assemble(v *vector.Vector, row int) (err error) {
	if a.seek(row); a.skipBelow(a.def) {
		v.SetNull(row)
	} else if err = a.build(v, row); err != nil {
		v.SetNull(row)
		return err
	}
	if slices.ContainsFunc(a.leaves, func(l *leafReader) bool { return l.at != l.end }) {
		return errLevels
	}
	return nil
}

// nextEntry takes an entry of a scalar, and returns its fault if it has one.
func (a *assembler) nextEntry() (*leafReader, int, *fault) {
	l := a.leaves[0]
	l.at++
	if len(l.faults) > 0 {
		if faults := l.faultsFrom(l.at - 1); len(faults) > 0 && faults[0].at == l.at-1 {
			return l, l.at - 1, &faults[0]
		}
	}
	return l, l.at - 1, nil
}

var errValueSize = pgerr.New(pgerr.ProgramLimitExceeded, "nested value is too large")

// appendCell appends the next value as a part of an array or a row.
func (a *assembler) appendCell(dst []byte) ([]byte, error) {
	switch {
	case len(dst) > vector.MaxValue:
		return dst, errValueSize
	case a.skipBelow(a.def):
		return datum.AppendCell(dst, nil, 0), nil
	case a.shape == scalarShape:
		l, entry, fault := a.nextEntry()
		if fault != nil {
			return dst, fault.err
		}
		return datum.AppendCell(dst, l.final, entry), nil
	}
	a.value.Reset(a.to, 1)
	if err := a.build(&a.value, 0); err != nil {
		return dst, err
	}
	return datum.AppendCell(dst, &a.value, 0), nil
}

func (a *assembler) buildRow(v *vector.Vector, row int) (err error) {
	start := len(v.Data)
	for _, part := range a.slots {
		if part == nil {
			v.Data = datum.AppendCell(v.Data, nil, 0)
		} else if v.Data, err = part.appendCell(v.Data); err != nil {
			return err
		}
	}
	v.SetTail(row, start)
	return nil
}

var errRagged = pgerr.New(pgerr.InvalidTextRepresentation, "multidimensional arrays must have sub-arrays with matching dimensions").
	WithHint("Load the column as jsonb.")

func (a *assembler) buildArray(v *vector.Vector, row int) error {
	a.buffer, a.dims = a.buffer[:0], mem.Resize(a.dims, a.depth)
	fill(a.dims, datum.Dim{Len: -1, Lower: 1})
	if err := a.appendDimension(a, 0); err != nil {
		return err
	}
	dims := a.dims
	if len(a.buffer) == 0 {
		dims = nil
	}
	if err := datum.CheckDims(dims); err != nil {
		return err
	}
	start := len(v.Data)
	if start+len(a.buffer) > vector.MaxValue {
		return errValueSize
	}
	v.Data = append(datum.AppendDims(v.Data, dims), a.buffer...)
	v.SetTail(row, start)
	return nil
}

func (a *assembler) appendDimension(list *assembler, dim int) (err error) {
	length := int32(0)
	for range list.items {
		switch inner := list.parts[0]; {
		case inner == a.element:
			a.buffer, err = inner.appendCell(a.buffer)
		case inner.skipBelow(inner.def):
			err = errRagged
		default:
			err = a.appendDimension(inner, dim+1)
		}
		if length++; err != nil {
			return err
		}
	}
	if known := a.dims[dim].Len; known >= 0 && known != length {
		return errRagged
	}
	a.dims[dim].Len = length
	return nil
}

func (a *assembler) buildFromJSON(v *vector.Vector, row int) error {
	w := jsonWriter{text: a.buffer[:0], limit: vector.MaxValue - len(v.Data)}
	w.value(a)
	if a.buffer = w.text; w.err != nil {
		return w.err
	}
	return a.parse(a.session, a.buffer, v, row)
}
