package parquet

import "github.com/barge/barge/internal/datum"

// A jsonWriter prints natural values as to_json does. It goes on after a fault, so that a bad
// row can be shown.
type jsonWriter struct {
	text, scalar []byte
	limit        int
	err          error
}

func (w *jsonWriter) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *jsonWriter) value(a *assembler) {
	switch {
	case a.skipBelow(a.def):
		w.text = append(w.text, "null"...)
	case a.shape == scalarShape:
		w.leaf(a)
	case a.shape == structShape:
		w.object(a.parts)
	case a.shape == mapShape:
		w.collection(a, '{', '}', w.member)
	default:
		w.collection(a, '[', ']', w.value)
	}
}

func (w *jsonWriter) object(fields []*assembler) {
	w.text = append(w.text, '{')
	for i, field := range fields {
		if i > 0 {
			w.text = append(w.text, ',')
		}
		w.text = append(datum.AppendJSONString(w.text, []byte(field.name)), ':')
		w.value(field)
	}
	w.text = append(w.text, '}')
}

func (w *jsonWriter) collection(a *assembler, opening, closing byte, item func(*assembler)) {
	w.text = append(w.text, opening)
	for i := range a.items {
		if len(w.text) > w.limit {
			w.fail(errValueSize)
			return
		}
		if i > 0 {
			w.text = append(w.text, ',')
		}
		item(a.parts[0])
	}
	w.text = append(w.text, closing)
}

func (w *jsonWriter) member(pair *assembler) {
	start := len(w.text)
	if w.value(pair.parts[0]); w.text[start] != '"' && len(w.text) <= w.limit {
		w.scalar = append(w.scalar[:0], w.text[start:]...)
		w.text = datum.AppendJSONString(w.text[:start], w.scalar)
	}
	w.text = append(w.text, ':')
	w.value(pair.parts[1])
}

func (w *jsonWriter) leaf(a *assembler) {
	l, entry, fault := a.nextEntry()
	v := l.natural
	if v.IsNull(entry) {
		if fault == nil {
			w.text = append(w.text, "null"...)
		} else {
			w.fail(fault.err)
			w.text = datum.AppendJSONString(w.text, fault.value)
		}
		return
	}
	if a.isJSON() {
		err := datum.CheckJSON(v.Bytes(entry))
		if w.fail(err); err == nil {
			w.text = append(w.text, v.Bytes(entry)...)
			return
		}
	}
	w.text = a.encode(w.text, v, entry)
}
