package bind

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// copyOptionSet is the options of a COPY being bound.
type copyOptionSet struct {
	*binder
	out          *ir.Copy
	from, listed bool
	given        map[string]*ast.DefElem
}

func (b *binder) copyOptions(n *ast.CopyStmt, s *ir.Copy) error {
	o := &copyOptionSet{binder: b, out: s, from: n.IsFrom, listed: len(n.Attlist) > 0, given: map[string]*ast.DefElem{}}
	for _, node := range n.Options {
		if err := o.add(node.GetDefElem()); err != nil {
			return err
		}
	}
	for _, step := range [...]func() error{o.kind, o.header, o.characters, o.checkCharacters, o.forced, o.freeze, o.encoding} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (o *copyOptionSet) add(d *ast.DefElem) error {
	if o.given[d.Defname] != nil {
		return o.failAt(d.Location, pgerr.SyntaxError, "conflicting or redundant options")
	}
	o.given[d.Defname] = d
	switch value := strings.ToLower(o.text(d.Defname)); d.Defname {
	case "freeze", "header", "force_quote", "force_not_null", "force_null":
	case "format", "delimiter", "null", "quote", "escape", "encoding":
		if d.Arg == nil {
			return pgerr.New(pgerr.SyntaxError, "%s requires a parameter", d.Defname)
		}
	case "on_error", "log_verbosity", "default", "reject_limit":
		if o.from && d.Defname == "on_error" && value == "stop" || d.Defname == "log_verbosity" && value == "default" {
			break
		}
		return o.refuseAt(d.Location, "COPY option %s", strings.ToUpper(d.Defname))
	default:
		return o.failAt(d.Location, pgerr.SyntaxError, `option "%s" not recognized`, d.Defname)
	}
	return nil
}

func (o *copyOptionSet) text(name string) string { return optionText(o.given[name]) }

// optionText returns an option's argument as it was written.
func optionText(d *ast.DefElem) string {
	switch arg := d.GetArg().GetNode().(type) {
	case *ast.Node_String_:
		return arg.String_.Sval
	case *ast.Node_Integer:
		return strconv.Itoa(int(arg.Integer.Ival))
	case *ast.Node_Float:
		return arg.Float.Fval
	case *ast.Node_Boolean:
		return strconv.FormatBool(arg.Boolean.Boolval)
	case *ast.Node_List:
		return strings.Join(identifiers(arg.List.Items), ".")
	case *ast.Node_AStar:
		return "*"
	}
	return ""
}

func (o *copyOptionSet) flag(name string) (value, ok bool) {
	if d := o.given[name]; d == nil || d.Arg == nil {
		return d != nil, true
	}
	text := strings.ToLower(o.text(name))
	value = inList("true on 1", text)
	return value, value || inList("false off 0", text)
}

func (o *copyOptionSet) kind() error {
	kind := format.Text
	if d := o.given["format"]; d != nil {
		switch name := o.text("format"); name {
		case "text":
		case "csv":
			kind = format.CSV
		case "binary":
			kind = format.Binary
		default:
			return o.failAt(d.Location, pgerr.InvalidParameterValue, `COPY format "%s" not recognized`, name)
		}
	}
	o.out.Options = format.Defaults(kind)
	o.out.Options.Listed = o.listed
	for _, name := range [...]string{"delimiter", "null"} {
		if kind == format.Binary && o.given[name] != nil {
			return pgerr.New(pgerr.SyntaxError, "cannot specify %s in BINARY mode", strings.ToUpper(name))
		}
	}
	for _, name := range [...]string{"quote", "escape", "force_quote", "force_not_null", "force_null"} {
		if kind != format.CSV && o.given[name] != nil {
			return pgerr.New(pgerr.FeatureNotSupported, "COPY %s requires CSV mode", strings.ToUpper(name))
		}
	}
	return nil
}

func (o *copyOptionSet) header() error {
	options := &o.out.Options
	switch on, ok := o.flag("header"); {
	case strings.EqualFold(o.text("header"), "match"):
		if options.Header = format.MatchHeader; !o.from {
			return pgerr.New(pgerr.FeatureNotSupported, `cannot use "%s" with HEADER in COPY TO`, o.text("header"))
		}
	case !ok:
		return pgerr.New(pgerr.SyntaxError, `header requires a Boolean value or "match"`)
	case on:
		options.Header = format.WithHeader
	}
	if options.Kind == format.Binary && options.Header != format.NoHeader {
		return pgerr.New(pgerr.FeatureNotSupported, "cannot specify HEADER in BINARY mode")
	}
	return nil
}

func (o *copyOptionSet) characters() error {
	options := &o.out.Options
	if o.given["null"] != nil {
		options.Null = o.text("null")
	}
	targets := [...]*byte{&options.Delimiter, &options.Quote, &options.Escape}
	for i, name := range [...]string{"delimiter", "quote", "escape"} {
		switch text := o.text(name); {
		case o.given[name] == nil:
		case len(text) != 1:
			return pgerr.New(pgerr.FeatureNotSupported, "COPY %s must be a single one-byte character", name)
		case text == "\r" || text == "\n":
			return pgerr.New(pgerr.InvalidParameterValue, "COPY %s cannot be newline or carriage return", name)
		default:
			*targets[i] = text[0]
		}
	}
	if o.given["escape"] == nil {
		options.Escape = options.Quote
	}
	return nil
}

func (o *copyOptionSet) checkCharacters() error {
	// In the text format, these mean something else after a backslash.
	const escapable = `\.abcdefghijklmnopqrstuvwxyz0123456789`
	options, csv := &o.out.Options, o.out.Options.Kind == format.CSV
	switch {
	case strings.ContainsAny(options.Null, "\r\n"):
		return pgerr.New(pgerr.InvalidParameterValue, "COPY null representation cannot use newline or carriage return")
	case !csv && strings.IndexByte(escapable, options.Delimiter) >= 0:
		return pgerr.New(pgerr.InvalidParameterValue, `COPY delimiter cannot be "%c"`, options.Delimiter)
	case csv && options.Delimiter == options.Quote:
		return pgerr.New(pgerr.InvalidParameterValue, "COPY delimiter and quote must be different")
	case strings.IndexByte(options.Null, options.Delimiter) >= 0:
		return pgerr.New(pgerr.InvalidParameterValue, "COPY delimiter character must not appear in the NULL specification")
	case csv && strings.IndexByte(options.Null, options.Quote) >= 0:
		return pgerr.New(pgerr.InvalidParameterValue, "CSV quote character must not appear in the NULL specification")
	}
	return nil
}

func (o *copyOptionSet) forced() error {
	switch {
	case o.from && o.given["force_quote"] != nil:
		return pgerr.New(pgerr.FeatureNotSupported, "COPY FORCE_QUOTE cannot be used with COPY FROM")
	case !o.from && o.given["force_not_null"] != nil:
		return errNotForCopyTo("FORCE_NOT_NULL")
	case !o.from && o.given["force_null"] != nil:
		return errNotForCopyTo("FORCE_NULL")
	}
	if err := o.force("force_quote", func(c *format.Column) *bool { return &c.ForceQuote }); err != nil {
		return err
	}
	if err := o.force("force_not_null", func(c *format.Column) *bool { return &c.ForceNotNull }); err != nil {
		return err
	}
	return o.force("force_null", func(c *format.Column) *bool { return &c.ForceNull })
}

func errNotForCopyTo(option string) error {
	return pgerr.New(pgerr.InvalidParameterValue, "COPY %s cannot be used with COPY TO", option)
}

// force sets a flag of the columns that an option lists.
func (o *copyOptionSet) force(option string, flag func(*format.Column) *bool) error {
	d, columns, rel := o.given[option], o.out.Columns, o.out.Relation
	switch {
	case d == nil:
		return nil
	case d.Arg.GetAStar() != nil:
		for i := range columns {
			*flag(&columns[i]) = true
		}
		return nil
	case d.Arg.GetList() == nil:
		return o.failAt(d.Location, pgerr.InvalidParameterValue, `argument to option "%s" must be a list of column names`, option)
	}
	for _, name := range identifiers(d.Arg.GetList().Items) {
		switch i := slices.IndexFunc(columns, func(c format.Column) bool { return c.Name == name }); {
		case i < 0 && rel != nil && rel.Column(name) >= 0:
			return pgerr.New(pgerr.InvalidColumnReference, `%s column "%s" not referenced by COPY`, strings.ToUpper(option), name)
		case i < 0:
			return errNoCopyColumn(rel, name)
		case *flag(&columns[i]):
			return errCopyColumnTwice(name)
		default:
			*flag(&columns[i]) = true
		}
	}
	return nil
}

func (o *copyOptionSet) freeze() error {
	on, ok := o.flag("freeze")
	switch {
	case !ok:
		return pgerr.New(pgerr.SyntaxError, "freeze requires a Boolean value")
	case on && !o.from:
		return errNotForCopyTo("FREEZE")
	}
	o.out.Freeze = on
	return nil
}

func (o *copyOptionSet) encoding() (err error) {
	d := o.given["encoding"]
	if d == nil {
		return nil
	}
	if o.out.Options.Encoding, err = format.FindEncoding(o.text("encoding")); err != nil {
		return o.errorAt(d.Location, pgerr.From(err))
	}
	return nil
}
