package builtin

import (
	"math"
	"time"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/simd"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/vector"
)

var errZeroStep = invalidParameter("step size cannot equal zero")

func addSeries(t *table) {
	const name = "generate_series"
	for _, n := range of(tInt4, tInt8) {
		t.set(name, of(n, n), n, generator[intSeries])
		t.set(name, of(n, n, n), n, generator[intSeries])
	}
	t.set(name, of(tNumeric, tNumeric), tNumeric, generator[numericSeries])
	t.set(name, of(tNumeric, tNumeric, tNumeric), tNumeric, generator[numericSeries])
	t.set(name, of(tTimestamp, tTimestamp, tInterval), tTimestamp, generator[timeSeries])
	t.set(name, of(tTimestamptz, tTimestamptz, tInterval), tTimestamptz, generator[timeSeries], stable)
	t.set(name, of(tTimestamptz, tTimestamptz, tInterval, tText), tTimestamptz, generator[timeSeries])
}

func generator[T any, P interface {
	*T
	ir.Generator
}]() ir.Generator {
	return P(new(T))
}

// intSeries is an ir.Splitter.
type intSeries struct {
	first, step int64
	at, length  int64
}

func (s *intSeries) Start(_ *ir.Context, args []*vector.Vector, i int) error {
	first, last, step := args[0].Words[i], args[1].Words[i], int64(1)
	if len(args) > 2 {
		step = args[2].Words[i]
	}
	*s = intSeries{first: first, step: step}
	if step < 0 {
		first, last = last, first
	}
	switch {
	case step == 0:
		return errZeroStep
	case first <= last:
		s.length = int64(min(uint64(last-first)/uint64(abs(step)), math.MaxInt64-1)) + 1
	}
	return nil
}

func (s *intSeries) Len() int64       { return s.length }
func (s *intSeries) MoveTo(row int64) { s.at = min(row, s.length) }

func (s *intSeries) Next(out *vector.Vector, n int) error {
	n = int(min(int64(n), s.length-s.at))
	from := out.Extend(n)
	simd.FillSeries(out.Words[from:], s.first+s.at*s.step, s.step)
	s.at += int64(n)
	return nil
}

type numericSeries struct{ next, last, step numeric }

func (s *numericSeries) Start(_ *ir.Context, args []*vector.Vector, i int) error {
	values := [3]numeric{2: datum.NumericFromInt(1)}
	for k, what := range []string{"start value", "stop value", "step size"}[:len(args)] {
		switch values[k] = datum.NumericAt(args[k], i); {
		case values[k].IsNaN():
			return invalidParameter("%s cannot be NaN", what)
		case values[k].IsInf():
			return invalidParameter("%s cannot be infinity", what)
		}
	}
	s.next, s.last, s.step = values[0], values[1], values[2]
	if s.step.Sign() == 0 {
		return errZeroStep
	}
	return nil
}

func (s *numericSeries) Next(out *vector.Vector, n int) (err error) {
	for ; n > 0 && err == nil && s.next.Cmp(s.last)*s.step.Sign() <= 0; n-- {
		s.next.Store(out, out.Extend(1))
		s.next, err = s.next.Add(s.step)
	}
	out.UnifyScale()
	return err
}

type timeSeries struct {
	next, last int64
	step       datum.Interval
	rising     bool
	zone       *time.Location
}

func (s *timeSeries) Start(c *ir.Context, args []*vector.Vector, i int) (err error) {
	*s = timeSeries{next: args[0].Words[i], last: args[1].Words[i], step: datum.IntervalAt(args[2], i)}
	s.zone, err = (&row{args: args, i: i}).zoneOr(3, zoneOf(c, args[0].Type))
	sign := s.step.Cmp(datum.Interval{})
	s.rising = sign > 0
	switch {
	case err != nil:
		return err
	case sign == 0:
		return errZeroStep
	case s.step.Inf() != 0:
		return invalidParameter("step size cannot be infinite")
	}
	return nil
}

func (s *timeSeries) Next(out *vector.Vector, n int) (err error) {
	for ; n > 0 && err == nil && (s.next == s.last || s.next < s.last == s.rising); n-- {
		out.AppendInt(s.next)
		s.next, err = addInterval(s.zone, s.next, s.step)
	}
	return err
}
