package bind

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/format"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// copyOptionSet is the options of a COPY being bound. As in PostgreSQL, each is first read
// on its own, in the order written, and then they are checked against each other.
type copyOptionSet struct {
	*binder
	*format.Options
	out   *ir.Copy
	from  bool
	given map[string]*ast.DefElem
}

var (
	copyFormats = map[string]format.Kind{
		"text": format.Text, "csv": format.CSV, "binary": format.Binary, "jsonl": format.JSONL, "parquet": format.Parquet,
	}
	copyCompressions = map[string]format.Compression{
		"auto": format.Detected, "none": format.Uncompressed, "gzip": format.Gzip, "zstd": format.Zstd, "snappy": format.Snappy,
	}
	copyErrorActions = map[string]ir.OnError{"stop": ir.StopOnError, "ignore": ir.SkipBadRows}
	copyVerbosities  = map[string]ir.Verbosity{"default": ir.DefaultVerbosity, "silent": ir.Silent, "verbose": ir.Verbose}
)

func (b *binder) copyOptions(n *ast.CopyStmt, s *ir.Copy) error {
	o := &copyOptionSet{binder: b, Options: &s.Options, out: s, from: n.IsFrom, given: map[string]*ast.DefElem{}}
	o.Listed = len(n.Attlist) > 0
	for _, node := range n.Options {
		if err := o.add(node.GetDefElem()); err != nil {
			return err
		}
	}
	for _, step := range [...]func() error{o.delimiter, o.quoting, o.directions, o.markers, o.errorHandling, o.fileKind, o.forced} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (o *copyOptionSet) add(d *ast.DefElem) error {
	// PostgreSQL reads the argument of FORMAT before it looks for an earlier one.
	if o.has(d.Defname) && (d.Defname != "format" || d.Arg != nil) {
		return o.failAt(d.Location, pgerr.SyntaxError, "conflicting or redundant options")
	}
	o.given[d.Defname] = d
	switch d.Defname {
	case "format", "delimiter", "null", "default", "quote", "escape", "encoding", "on_error", "log_verbosity", "compression", "reject_table":
		if d.Arg == nil {
			return pgerr.New(pgerr.SyntaxError, "%s requires a parameter", d.Defname)
		}
		return o.addText(d, optionText(d))
	case "force_quote", "force_not_null", "force_null":
		if d.Arg.GetAStar() == nil && d.Arg.GetList() == nil {
			return o.failAt(d.Location, pgerr.InvalidParameterValue, `argument to option "%s" must be a list of column names`, d.Defname)
		}
		return nil
	case "freeze":
		var ok bool
		if o.out.Freeze, ok = optionFlag(d); !ok {
			return errNotBoolean(d.Defname)
		}
		return nil
	case "header":
		return o.addHeader(d)
	case "reject_limit":
		return o.addRejectLimit(d)
	}
	return o.failAt(d.Location, pgerr.SyntaxError, `option "%s" not recognized`, d.Defname)
}

func (o *copyOptionSet) addText(d *ast.DefElem, text string) (err error) {
	name, word, known := strings.ToUpper(d.Defname), strings.ToLower(text), true
	if !o.from && (d.Defname == "on_error" || d.Defname == "reject_table") {
		return o.errorAt(d.Location, errNotForCopyTo(pgerr.InvalidParameterValue, name))
	}
	switch d.Defname {
	case "format":
		name = d.Defname
		o.Kind, known = copyFormats[text]
	case "compression":
		o.Compression, known = copyCompressions[word]
	case "on_error":
		o.out.OnError, known = copyErrorActions[word]
	case "log_verbosity":
		o.out.Verbosity, known = copyVerbosities[word]
	case "default":
		o.Default = &text
	case "reject_table":
		if o.out.RejectTable = text; text == "" {
			return o.failAt(d.Location, pgerr.InvalidName, "COPY REJECT_TABLE must name a table")
		} else if o.source.QuotedNameFollows(d.Location) {
			o.out.RejectTable = builtin.QuoteIdent(text)
		}
	case "encoding":
		if o.Encoding, err = format.FindEncoding(text); err != nil {
			return o.errorAt(d.Location, pgerr.From(err))
		}
	}
	if !known {
		return o.failAt(d.Location, pgerr.InvalidParameterValue, `COPY %s "%s" not recognized`, name, text)
	}
	return nil
}

func (o *copyOptionSet) addHeader(d *ast.DefElem) error {
	switch on, ok := optionFlag(d); {
	case strings.EqualFold(optionText(d), "match"):
		if o.Header = format.MatchHeader; !o.from {
			return pgerr.New(pgerr.FeatureNotSupported, `cannot use "%s" with HEADER in COPY TO`, optionText(d))
		}
	case !ok:
		return pgerr.New(pgerr.SyntaxError, `header requires a Boolean value or "match"`)
	case on:
		o.Header = format.WithHeader
	}
	return nil
}

func (o *copyOptionSet) addRejectLimit(d *ast.DefElem) error {
	if d.Arg.GetString_() == nil && d.Arg.GetInteger() == nil && d.Arg.GetFloat() == nil {
		return pgerr.New(pgerr.SyntaxError, "reject_limit requires a numeric value")
	}
	v := vector.New(sqltype.Int8)
	if err := datum.TextParser(v.Type)(datum.DefaultStyle(), []byte(optionText(d)), v, v.Extend(1)); err != nil {
		return err
	}
	if o.out.RejectLimit = v.Words[0]; v.Words[0] <= 0 {
		return pgerr.New(pgerr.InvalidParameterValue, "REJECT_LIMIT (%d) must be greater than zero", v.Words[0])
	}
	return nil
}

func (o *copyOptionSet) has(name string) bool    { return o.given[name] != nil }
func (o *copyOptionSet) text(name string) string { return optionText(o.given[name]) }

func (o *copyOptionSet) forced() error {
	if err := o.force("force_quote", func(c *format.Column) *bool { return &c.ForceQuote }); err != nil {
		return err
	}
	if err := o.force("force_not_null", func(c *format.Column) *bool { return &c.ForceNotNull }); err != nil {
		return err
	}
	return o.force("force_null", func(c *format.Column) *bool { return &c.ForceNull })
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
	}
	names := identifiers(d.Arg.GetList().Items)
	if rel != nil {
		if _, err := copiedColumns(rel, names); err != nil {
			return err
		}
	}
	for _, name := range names {
		switch i := slices.IndexFunc(columns, func(c format.Column) bool { return c.Name == name }); {
		case i < 0 && rel != nil:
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
