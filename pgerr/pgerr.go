// Package pgerr defines the errors that Barge reports: a SQLSTATE, a message
// and the optional fields of PostgreSQL's protocol.
//
// An error gets its code where it is raised. Three kinds stay distinguishable:
// damaged data has [DataCorrupted], a bug in Barge has [InternalError], and
// everything else is about the request or its environment.
//
// [CodeOf] reads the code of any error, whether it comes from Barge or through a driver:
//
//	if pgerr.CodeOf(err) == pgerr.UniqueViolation { ... }
//
// Test codes and not messages, whose wording may change.
package pgerr

import (
	"context"
	"errors"
	"fmt"
)

// Error is an error or a notice as a PostgreSQL client sees it.
type Error struct {
	Code Code
	// Message is short, lower case and names the object.
	Message string
	// Detail holds facts, and Hint holds advice, as whole sentences.
	Detail, Hint string
	// Where says what was going on, such as the line that COPY was reading.
	Where string
	// Position counts characters of the statement from 1. Zero means unknown.
	Position int
	// InternalQuery is a statement that the client has not sent, such as one in a function,
	// and InternalPosition the place of the error in it.
	InternalQuery    string
	InternalPosition int
	// Routine names the function of PostgreSQL that raises the same error, where drivers go by that.
	Routine string
	// Schema, Table, Column, DataType and Constraint name the object at fault.
	Schema, Table, Column, DataType, Constraint string

	cause error
}

// New returns an error with a formatted message. The verb %w records a cause.
func New(code Code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	return &Error{Code: code, Message: err.Error(), cause: errors.Unwrap(err)}
}

// Unsupported refuses a feature by name: "<feature> is not supported".
func Unsupported(format string, args ...any) *Error {
	return New(FeatureNotSupported, "%s is not supported", fmt.Sprintf(format, args...))
}

// Corrupt reports stored data that fails a check.
func Corrupt(format string, args ...any) *Error { return New(DataCorrupted, format, args...) }

// Internal reports a bug in Barge or in an access method.
func Internal(format string, args ...any) *Error { return New(InternalError, format, args...) }

// Error returns the message and the code.
func (e *Error) Error() string { return e.Message + " (SQLSTATE " + string(e.Code) + ")" }

// Unwrap returns the cause recorded with %w, if any.
func (e *Error) Unwrap() error { return e.cause }

// SQLState returns the code in the form that drivers agree on.
func (e *Error) SQLState() string { return string(e.Code) }

// WithDetail returns a copy with the detail set.
func (e *Error) WithDetail(format string, args ...any) *Error {
	c := *e
	c.Detail = fmt.Sprintf(format, args...)
	return &c
}

// WithHint returns a copy with the hint set.
func (e *Error) WithHint(format string, args ...any) *Error {
	c := *e
	c.Hint = fmt.Sprintf(format, args...)
	return &c
}

// WithWhere returns a copy with one more, outer, line of context.
func (e *Error) WithWhere(format string, args ...any) *Error {
	c := *e
	if c.Where != "" {
		c.Where += "\n"
	}
	c.Where += fmt.Sprintf(format, args...)
	return &c
}

type driverError interface {
	error
	SQLState() string
}

// From returns the *Error in err's chain, or else makes one that wraps err. A driver's error that has
// a SQLState method keeps its code, a context's error becomes [QueryCanceled], and any other
// becomes [InternalError]. Nil stays nil.
func From(err error) *Error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if e, ok := errors.AsType[driverError](err); ok {
		return &Error{Code: Code(e.SQLState()), Message: err.Error(), cause: err}
	}
	switch {
	case errors.Is(err, context.Canceled):
		return &Error{Code: QueryCanceled, Message: "canceling statement due to user request", cause: err}
	case errors.Is(err, context.DeadlineExceeded):
		return &Error{Code: QueryCanceled, Message: "canceling statement due to statement timeout", cause: err}
	}
	return &Error{Code: InternalError, Message: err.Error(), cause: err}
}

// CodeOf returns the SQLSTATE of err as [From] finds it, or the empty code for nil.
func CodeOf(err error) Code {
	if err == nil {
		return ""
	}
	return From(err).Code
}
