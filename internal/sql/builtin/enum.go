package builtin

import (
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
)

func addEnums(t *table) {
	enum := systype.AnyEnum
	t.comparisons(of(enum, enum), ordering{equalWords, lessWords}, true, total)
	t.aggregate("min", of(enum), enum, foldWords(opMin))
	t.aggregate("max", of(enum), enum, foldWords(opMax))
	t.fn("enum_first", of(enum), enum, endLabel(false), stable, takesNulls)
	t.fn("enum_last", of(enum), enum, endLabel(true), stable, takesNulls)
	t.fn("enum_range", of(enum), tAnyArray, texts(labelRange), stable, takesNulls)
	t.fn("enum_range", of(enum, enum), tAnyArray, texts(labelRange), stable, takesNulls)
}

func endLabel(last bool) ir.Kernel {
	return ints(func(r *row) (int64, error) {
		switch t := r.args[0].Type; {
		case len(t.Labels) == 0:
			return 0, pgerr.New(pgerr.ObjectNotInPrerequisiteState, "enum %s contains no values", t)
		case last:
			return t.Labels[len(t.Labels)-1].Word, nil
		default:
			return t.Labels[0].Word, nil
		}
	})
}

// labelRange takes NULL for an open end. A lone argument gives only the type.
func labelRange(r *row, dst []byte) ([]byte, error) {
	var words []int64
	for _, label := range r.args[0].Type.Labels {
		if !r.has(1) || (r.isNull(0) || label.Word >= r.int(0)) && (r.isNull(1) || label.Word <= r.int(1)) {
			words = append(words, label.Word)
		}
	}
	return datum.AppendIntList(dst, 1, words), nil
}
