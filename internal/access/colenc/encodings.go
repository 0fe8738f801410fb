package colenc

import "github.com/barge/barge/sqltype"

// Encoding is one of the choices that the format has.
type Encoding int

// The encodings. The format fixture must use each, and the tests of this package fail
// on a block that Encodings cannot follow, so a new one has to be added here.
const (
	SomeNull Encoding = iota
	AllNull
	Constant
	InLineLarge
	OutOfLineLarge
	IntDictionary
	NoCodes
	PackedCodes
	WholeCodes
	Slope
	Step
	Outliers
	RawFloats
	ScaledFloats
	NarrowFloats
	FloatExceptions
	OneScale
	ManyScales
	WideDecimals
	TextDictionary
	TextRuns
	PlainText
	CodedText
	EncodingCount
)

// Encodings marks those that the block uses.
func (b *Block) Encodings(used *[EncodingCount]bool) error {
	nulls, r := b.open()
	w, n := walker{r, used}, b.Rows-nulls.before(b.Rows)
	w.note(SomeNull, len(nulls) != 0)
	w.note(Constant, b.flags&flagConst != 0)
	w.note(InLineLarge, b.HasPacked() && !b.HasOutOfLine())
	w.note(OutOfLineLarge, b.HasOutOfLine())
	switch {
	case w.note(AllNull, b.flags&flagAllNull != 0):
	case b.Kind == sqltype.Int:
		w.stream(n)
	case b.Kind == sqltype.Float:
		w.floats(n)
	case b.Kind == sqltype.Decimal:
		w.decimals(n)
	default:
		w.text(n)
	}
	if w.bad || w.at != len(w.data) {
		return errCorrupt
	}
	return nil
}

type walker struct {
	reader
	used *[EncodingCount]bool
}

func (w *walker) note(e Encoding, used bool) bool {
	w.used[e] = w.used[e] || used
	return used
}

func (w *walker) stream(n int) {
	var s stream
	w.ints(&s, n)
	f := &s.numbers
	w.note(IntDictionary, s.dictSize != 0)
	w.note(NoCodes, f.width == 0)
	w.note(PackedCodes, f.width%64 != 0)
	w.note(WholeCodes, f.width == 64)
	w.note(Slope, f.slope != 0)
	w.note(Step, f.step > 1)
	w.note(Outliers, len(f.outliers) != 0)
}

func (w *walker) floats(n int) {
	s, scaled := w.scaling()
	w.stream(n)
	if w.note(RawFloats, !scaled) {
		return
	}
	rows, _ := w.exceptions(n)
	w.note(ScaledFloats, !s.Narrow)
	w.note(NarrowFloats, s.Narrow)
	w.note(FloatExceptions, len(rows) != 0)
}

func (w *walker) decimals(n int) {
	many := w.note(ManyScales, w.scale(int64(w.byte())) == manyScales)
	w.stream(n)
	if w.note(OneScale, !many) {
		return
	}
	w.stream(n)
	if wide := w.count(n); w.note(WideDecimals, wide != 0) {
		w.text(wide)
	}
}

func (w *walker) text(n int) {
	if distinct := w.count(n); w.note(TextDictionary, distinct != 0) {
		w.stream(n)
		n = distinct
	}
	w.note(TextRuns, runsOf(n) > 1)
	size := w.spans(make([]int64, n), true)
	switch form := w.byte(); {
	case w.note(PlainText, form == plainBytes):
		w.take(size)
	case w.note(CodedText, form == codedBytes):
		w.expand(nil, size, 0, size)
	default:
		w.bad = true
	}
}
