package bind

import (
	"strings"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// This file checks COPY's options against each other. The order is PostgreSQL's, so that a
// statement with several faults gets the same error.

func (o *copyOptionSet) delimited() bool { return o.Kind == format.Text || o.Kind == format.CSV }

func (o *copyOptionSet) errNotInMode(code pgerr.Code, option string) error {
	return pgerr.New(code, "cannot specify %s in %s mode", strings.ToUpper(option), strings.ToUpper(o.text("format")))
}

func errNotForCopyTo(code pgerr.Code, option string) *pgerr.Error {
	return pgerr.New(code, "COPY %s cannot be used with COPY TO", option)
}

func (o *copyOptionSet) needCSV(option string) error {
	if o.has(option) && o.Kind != format.CSV {
		return pgerr.New(pgerr.FeatureNotSupported, "COPY %s requires CSV mode", strings.ToUpper(option))
	}
	return nil
}

// character sets *c if an option is given.
func (o *copyOptionSet) character(option string, c *byte) error {
	switch text := o.text(option); {
	case !o.has(option):
	case len(text) != 1:
		return pgerr.New(pgerr.FeatureNotSupported, "COPY %s must be a single one-byte character", option)
	case text == "\r" || text == "\n":
		return pgerr.New(pgerr.InvalidParameterValue, "COPY %s cannot be newline or carriage return", option)
	default:
		*c = text[0]
	}
	return nil
}

func (o *copyOptionSet) delimiter() error {
	// In the text format, these mean something else after a backslash.
	const escapable = `\.abcdefghijklmnopqrstuvwxyz0123456789`
	for _, option := range [...]string{"delimiter", "null", "default"} {
		if o.has(option) && !o.delimited() {
			return o.errNotInMode(pgerr.SyntaxError, option)
		}
	}
	defaults := format.Defaults(o.Kind)
	if o.Delimiter, o.Quote, o.Null = defaults.Delimiter, defaults.Quote, defaults.Null; o.has("null") {
		o.Null = o.text("null")
	}
	if err := o.character("delimiter", &o.Delimiter); err != nil {
		return err
	}
	for _, option := range [...]string{"null", "default"} {
		if strings.ContainsAny(o.text(option), "\r\n") {
			return pgerr.New(pgerr.InvalidParameterValue, "COPY %s representation cannot use newline or carriage return", option)
		}
	}
	switch {
	case o.Kind != format.CSV && strings.IndexByte(escapable, o.Delimiter) >= 0:
		return pgerr.New(pgerr.InvalidParameterValue, `COPY delimiter cannot be "%c"`, o.Delimiter)
	case o.Header != format.NoHeader && !o.delimited():
		return o.errNotInMode(pgerr.FeatureNotSupported, "header")
	}
	return nil
}

func (o *copyOptionSet) quoting() error {
	if err := o.needCSV("quote"); err != nil {
		return err
	}
	if err := o.character("quote", &o.Quote); err != nil {
		return err
	}
	if o.Escape = o.Quote; o.Delimiter == o.Quote {
		return pgerr.New(pgerr.InvalidParameterValue, "COPY delimiter and quote must be different")
	}
	if err := o.needCSV("escape"); err != nil {
		return err
	}
	return o.character("escape", &o.Escape)
}

func (o *copyOptionSet) directions() error {
	for _, option := range [...]string{"force_quote", "force_not_null", "force_null"} {
		switch err := o.needCSV(option); {
		case err != nil:
			return err
		case !o.has(option):
		case option == "force_quote" && o.from:
			return pgerr.New(pgerr.FeatureNotSupported, "COPY FORCE_QUOTE cannot be used with COPY FROM")
		case option != "force_quote" && !o.from:
			return errNotForCopyTo(pgerr.InvalidParameterValue, strings.ToUpper(option))
		}
	}
	return nil
}

func (o *copyOptionSet) markers() error {
	switch err := o.checkMarker(pgerr.InvalidParameterValue, "NULL", o.Null); {
	case err != nil:
		return err
	case o.out.Freeze && !o.from:
		return errNotForCopyTo(pgerr.InvalidParameterValue, "FREEZE")
	case o.Default == nil:
		return nil
	case !o.from:
		return errNotForCopyTo(pgerr.FeatureNotSupported, "DEFAULT")
	case *o.Default == o.Null:
		return pgerr.New(pgerr.FeatureNotSupported, "NULL specification and DEFAULT specification cannot be the same")
	}
	return o.checkMarker(pgerr.FeatureNotSupported, "DEFAULT", *o.Default)
}

func (o *copyOptionSet) checkMarker(code pgerr.Code, option, marker string) error {
	switch {
	case strings.IndexByte(marker, o.Delimiter) >= 0:
		return pgerr.New(code, "COPY delimiter character must not appear in the %s specification", option)
	case o.Kind == format.CSV && strings.IndexByte(marker, o.Quote) >= 0:
		return pgerr.New(code, "CSV quote character must not appear in the %s specification", option)
	}
	return nil
}

func (o *copyOptionSet) errorHandling() error {
	switch s := o.out; {
	case s.RejectTable != "" && o.has("on_error") && s.OnError == ir.StopOnError:
		return pgerr.New(pgerr.InvalidParameterValue, "COPY REJECT_TABLE cannot be used with ON_ERROR STOP")
	case s.RejectTable != "":
		s.OnError = ir.SkipBadRows
	case o.Kind == format.Binary && s.OnError != ir.StopOnError:
		return pgerr.New(pgerr.SyntaxError, "only ON_ERROR STOP is allowed in BINARY mode")
	case s.RejectLimit > 0 && s.OnError == ir.StopOnError:
		return pgerr.New(pgerr.InvalidParameterValue, "COPY REJECT_LIMIT requires ON_ERROR to be set to IGNORE")
	}
	return nil
}

func (o *copyOptionSet) fileKind() (err error) {
	switch {
	case o.Kind != format.Parquet && o.Compression == format.Snappy:
		return pgerr.New(pgerr.FeatureNotSupported, "COPY COMPRESSION snappy requires PARQUET mode")
	case o.Kind == format.Parquet && o.has("encoding"):
		return o.errNotInMode(pgerr.SyntaxError, "encoding")
	case o.Kind == format.Parquet:
		_, err = format.ParquetCodec()
	}
	return err
}
