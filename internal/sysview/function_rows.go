package sysview

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func recordOf[R any](columns []column[R]) sqltype.Type {
	return systype.RecordOf(each(columns, func(c column[R]) sqltype.Field { return sqltype.Field{Name: c.name, Type: c.t} }))
}

// record returns the stored form of a row.
func record[R any](c call, columns []column[R], row R) ([]byte, error) {
	fields := make([]*vector.Vector, len(columns))
	for i, column := range columns {
		fields[i] = vector.New(column.t)
		if err := column.put(c.statement.Ctx, c.Source, row, fields[i]); err != nil {
			return nil, err
		}
	}
	return datum.AppendRow(nil, fields, 0), nil
}

// provideRow is for a function that returns one record.
func provideRow[R any](name string, args []sqltype.Type, find func(call) (R, error), columns ...column[R]) {
	provide(name, len(args), args, recordOf(columns), func(c call, out *vector.Vector) error {
		row, err := find(c)
		if err != nil {
			return err
		}
		stored, err := record(c, columns, row)
		out.SetBytes(c.row, stored)
		return err
	})
}

// provideRows is for a function that returns a short list of records.
func provideRows[R any](name string, args []sqltype.Type, list func(call) ([]R, error), columns ...column[R]) {
	provideSet(name, recordOf(columns), func(c call, out *vector.Vector) error {
		rows, err := list(c)
		for _, row := range rows {
			stored, err := record(c, columns, row)
			if err != nil {
				return err
			}
			out.AppendBytes(stored)
		}
		return err
	}, args...)
}

// defineWithFunction defines a view of its own rows, and a function of its name that returns them.
func defineWithFunction[R any](v view[R]) {
	define(v)
	provideRows(v.name, nil, func(c call) ([]R, error) { return v.own(c.Source), nil }, v.columns...)
}

// provideSet is for a function that computes all its rows at once.
func provideSet(name string, result sqltype.Type, fill func(c call, rows *vector.Vector) error, args ...sqltype.Type) {
	builtin.Provide(&ir.Func{Name: name, Args: args, Result: result, Volatility: catalog.Stable, Serial: true, Generator: func() ir.Generator {
		return &wholeSet{result: result, fill: fill}
	}})
}

type wholeSet struct {
	result sqltype.Type
	fill   func(call, *vector.Vector) error
	rows   *vector.Vector
	next   int
}

func (s *wholeSet) Start(statement *ir.Context, args []*vector.Vector, row int) error {
	c := newCall(statement, args)
	c.row, s.rows, s.next = row, vector.New(s.result), 0
	return s.fill(c, s.rows)
}

func (s *wholeSet) Next(out *vector.Vector, n int) error {
	for end := min(s.next+n, s.rows.Len()); s.next < end; s.next++ {
		out.AppendRow(s.rows, s.next)
	}
	return nil
}
