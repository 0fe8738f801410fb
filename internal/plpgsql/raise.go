package plpgsql

import (
	"cmp"
	"strings"

	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// raise is RAISE with something to say.
type raise struct {
	site
	// level is empty for an error.
	level string
	// condition is the name or the SQLSTATE as written, and code its meaning.
	condition string
	code      pgerr.Code
	// pieces is the message, cut where the arguments go. It is nil if there is none.
	pieces  []string
	args    []*query
	options []raiseOption
}

type raiseOption struct {
	name  string
	value *query
}

// reraise is RAISE alone.
type reraise struct{ site }

// errorFields are the parts of an error that RAISE sets and GET STACKED DIAGNOSTICS reads.
var errorFields = []struct {
	option, item string
	of           func(*pgerr.Error) *string
}{
	{"errcode", "returned_sqlstate", func(e *pgerr.Error) *string { return (*string)(&e.Code) }},
	{"message", "message_text", func(e *pgerr.Error) *string { return &e.Message }},
	{"detail", "pg_exception_detail", func(e *pgerr.Error) *string { return &e.Detail }},
	{"hint", "pg_exception_hint", func(e *pgerr.Error) *string { return &e.Hint }},
	{"column", "column_name", func(e *pgerr.Error) *string { return &e.Column }},
	{"constraint", "constraint_name", func(e *pgerr.Error) *string { return &e.Constraint }},
	{"datatype", "pg_datatype_name", func(e *pgerr.Error) *string { return &e.DataType }},
	{"table", "table_name", func(e *pgerr.Error) *string { return &e.Table }},
	{"schema", "schema_name", func(e *pgerr.Error) *string { return &e.Schema }},
	{"", "pg_exception_context", func(e *pgerr.Error) *string { return &e.Where }},
}

// errorField returns the part of e with the name of an option or of an item, or nil.
func errorField(e *pgerr.Error, option, item string) *string {
	for _, field := range errorFields {
		if option != "" && field.option == option || field.item == item {
			return field.of(e)
		}
	}
	return nil
}

func (p *parser) raise() statement {
	if p.at(";") {
		return &reraise{site{kind: "RAISE"}}
	}
	s := &raise{site: site{kind: "RAISE"}}
	if !p.accept("exception") && p.accept("debug", "log", "info", "notice", "warning") {
		s.level = strings.ToUpper(p.peek(-1).Name())
	}
	switch {
	case p.peek(0).IsString():
		for s.pieces = cutFormat(p.stringConstant()); p.accept(","); {
			s.args = append(s.args, p.expression(",", "using"))
		}
		if len(s.args) < len(s.pieces)-1 {
			p.syntaxError("too few parameters specified for RAISE")
		} else if len(s.args) >= len(s.pieces) {
			p.syntaxError("too many parameters specified for RAISE")
		}
	case !p.at("using"):
		var codes []pgerr.Code
		if s.condition, codes = p.condition(); len(codes) > 0 {
			s.code = codes[0]
		}
	}
	for more := p.accept("using"); more; more = p.accept(",") {
		name := p.peek(0).Name()
		if errorField(new(pgerr.Error), name, "") == nil {
			p.syntaxError(`unrecognized RAISE statement option at or near "%s"`, p.peek(0).Text())
		}
		p.next++
		p.expect("=", ":=")
		s.options = append(s.options, raiseOption{name, p.expression(",")})
	}
	return s
}

func cutFormat(format string) []string {
	var (
		pieces []string
		piece  strings.Builder
	)
	for i := 0; i < len(format); i++ {
		switch {
		case strings.HasPrefix(format[i:], "%%"):
			piece.WriteByte('%')
			i++
		case format[i] == '%':
			pieces = append(pieces, piece.String())
			piece.Reset()
		default:
			piece.WriteByte(format[i])
		}
	}
	return append(pieces, piece.String())
}

func (s *raise) run(f *frame) (*jump, error) {
	e, condition := &pgerr.Error{Code: s.code}, s.condition
	given := map[string]bool{"errcode": s.code != "", "message": s.pieces != nil}
	for i, piece := range s.pieces {
		if e.Message += piece; i == len(s.args) {
			break
		}
		text, ok, err := f.evalText(s.args[i])
		if err != nil {
			return nil, err
		}
		if !ok {
			text = "<NULL>"
		}
		e.Message += text
	}
	for _, option := range s.options {
		text, ok, err := f.evalText(option.value)
		switch {
		case err != nil:
			return nil, err
		case !ok:
			return nil, pgerr.New(pgerr.NullValueNotAllowed, "RAISE statement option cannot be null")
		case given[option.name]:
			return nil, pgerr.New(pgerr.SyntaxError, "RAISE option already specified: %s", strings.ToUpper(option.name))
		case option.name == "errcode":
			condition = text
			if e.Code, err = codeOf(text); err != nil {
				return nil, err
			}
		default:
			*errorField(e, option.name, "") = text
		}
		given[option.name] = true
	}
	if e.Code == "" || e.Code == pgerr.SuccessfulCompletion {
		e.Code = cmp.Or(defaultCodes[s.level], pgerr.SuccessfulCompletion)
	}
	if !given["message"] {
		e.Message = cmp.Or(condition, string(e.Code))
	}
	if s.level == "" {
		return nil, e
	}
	e.Where = f.withCallers(f.where())
	f.host.Notify(s.level, e)
	return nil, nil
}

var defaultCodes = map[string]pgerr.Code{"": raiseException, "WARNING": pgerr.Warning}

func (*reraise) run(f *frame) (*jump, error) {
	if f.caught == nil {
		return nil, pgerr.New(noActiveHandler, "RAISE without parameters cannot be used outside an exception handler")
	}
	f.located = f.caught
	return nil, f.caught
}

type assert struct {
	site
	condition, message *query
}

func (p *parser) assert() statement {
	s := &assert{site: site{kind: "ASSERT"}, condition: p.expression(",")}
	if p.accept(",") {
		s.message = p.expression()
	}
	return s
}

func (s *assert) run(f *frame) (*jump, error) {
	// The setting exists only once it has been set.
	if setting, _ := f.host.Setting("plpgsql.check_asserts"); isOff(setting) {
		return nil, nil
	}
	if holds, err := f.test(s.condition); holds || err != nil {
		return nil, err
	}
	message := "assertion failed"
	if s.message != nil {
		if text, ok, err := f.evalText(s.message); err != nil {
			return nil, err
		} else if ok {
			message = text
		}
	}
	return nil, pgerr.New(assertFailure, "%s", message)
}

func isOff(setting string) bool {
	switch strings.ToLower(setting) {
	case "off", "false", "f", "no", "n", "0":
		return true
	}
	return false
}

// diagnostics is GET DIAGNOSTICS.
type diagnostics struct {
	site
	stacked bool
	items   []diagnostic
}

type diagnostic struct {
	target target
	name   string
}

func (p *parser) diagnostics() statement {
	s := &diagnostics{site: site{kind: "GET DIAGNOSTICS"}, stacked: !p.accept("current") && p.accept("stacked")}
	area := "CURRENT"
	if p.expect("diagnostics"); s.stacked {
		s.kind, area = "GET STACKED DIAGNOSTICS", "STACKED"
	}
	for more := true; more; more = p.accept(",") {
		item := diagnostic{target: p.target()}
		p.expect("=", ":=")
		item.name = p.peek(0).Name()
		switch ofError := errorField(new(pgerr.Error), "", item.name) != nil; {
		case !ofError && !p.at("row_count", "pg_routine_oid", "pg_context"):
			p.syntaxError(`unrecognized GET DIAGNOSTICS item at or near "%s"`, p.peek(0).Text())
		case ofError != s.stacked && !p.at("pg_context"):
			p.syntaxError("diagnostics item %s is not allowed in GET %s DIAGNOSTICS", strings.ToUpper(item.name), area)
		}
		p.next++
		s.items = append(s.items, item)
	}
	return s
}

func (s *diagnostics) run(f *frame) (*jump, error) {
	if s.stacked && f.caught == nil {
		return nil, pgerr.New(noActiveHandler, "GET STACKED DIAGNOSTICS cannot be used outside an exception handler")
	}
	for _, item := range s.items {
		if err := f.assign(item.target, f.diagnostic(item.name)); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (f *frame) diagnostic(name string) *vector.Vector {
	switch name {
	case "row_count":
		return intValue(sqltype.Int8, f.rowCount)
	case "pg_routine_oid":
		return intValue(systype.Oid, int64(f.function.OID))
	case "pg_context":
		return textValue(f.withCallers(f.where()))
	case "pg_exception_context":
		return textValue(f.withCallers(f.caught.Where))
	}
	return textValue(*errorField(f.caught, "", name))
}
