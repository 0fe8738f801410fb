package shell

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/barge/barge/pgerr"
)

// command is a backslash command.
type command struct {
	// names has the name that help shows, and then its synonyms.
	names string
	// usage has a word for each argument, in brackets if it may be left out.
	usage, help string
	run         func(*shell, context.Context, *call) error
	// completes is what its first argument is, if not one of choices.
	completes subject
	choices   []string
	// describes lets + and S follow the name.
	describes bool
}

func commands() []command {
	onOrOff := []string{"on", "off"}
	lists := func(names, help string, what subject) command {
		run := func(s *shell, ctx context.Context, c *call) error { return s.list(ctx, c, what.listing()) }
		return command{names: names, usage: "[PATTERN]", help: help, run: run, completes: what, describes: true}
	}
	return []command{
		{names: "d", usage: "[PATTERN]", help: "describe relations, or without a pattern list them", run: (*shell).describe, completes: anyRelation, describes: true},
		lists("dt", "list tables", tables),
		lists("di", "list indexes", indexes),
		lists("dv", "list views", views),
		lists("dm", "list materialized views", materializedViews),
		lists("ds", "list sequences", sequences),
		lists("df", "list functions and procedures", functions),
		lists("dT", "list types", types),
		lists("dn", "list schemas", schemas),
		lists("du dg", "list roles", roles),
		lists("l list", "list databases", databases),
		{names: "c connect", usage: "[DATABASE] [ROLE]", help: "connect again; - keeps the current one", run: (*shell).reconnect, completes: databases},
		{names: "conninfo", help: "show the database and the role", run: (*shell).showConnection},
		{names: "password", usage: "[ROLE]", help: "change a password without showing it", run: (*shell).changePassword, completes: roles},
		{names: "i include", usage: "FILE", help: "run a script", run: (*shell).include, completes: files},
		{names: "ir include_relative", usage: "FILE", help: "run a script that lies beside the current one", run: (*shell).include, completes: files},
		{names: "o out", usage: "[FILE]", help: "send results to a file, or to standard output again", run: (*shell).sendResults, completes: files},
		{names: "copy", usage: "...", help: "COPY from or to a file of the shell's", run: (*shell).copyFile},
		{names: "echo", usage: "[-n] [TEXT]...", help: "print text, with -n without a newline", run: (*shell).echo},
		{names: "g", help: "run the unfinished statement, or else the last one", run: (*shell).goAhead},
		{names: "gx", help: `like \g, with a line for each column`, run: (*shell).goAhead},
		{names: "e edit", help: "change the unfinished or last statement in $EDITOR", run: (*shell).edit},
		{names: "r reset", help: "forget the unfinished statement", run: (*shell).reset},
		{names: "format", usage: "[NAME]", help: "print results as " + strings.Join(Formats, ", "), run: option("format"), choices: Formats},
		{names: "x", usage: "[on|off|auto]", help: "print a line for each column", run: option("expanded"), choices: []string{"on", "off", "auto"}},
		{names: "t", usage: "[on|off]", help: "print rows only", run: option("tuples_only"), choices: onOrOff},
		{names: "pset", usage: "NAME [VALUE]", help: "set format, expanded, tuples_only or null", run: (*shell).pset, choices: []string{"format", "expanded", "tuples_only", "null"}},
		{names: "timing", usage: "[on|off]", help: "show how long each statement takes", run: (*shell).setTiming, choices: onOrOff},
		{names: "set", usage: "ON_ERROR_STOP on|off", help: "say whether an error ends a script; on at first", run: (*shell).set, choices: []string{"ON_ERROR_STOP"}},
		{names: "? h help", help: "show this help", run: (*shell).help},
		{names: "q quit", help: "leave", run: func(*shell, context.Context, *call) error { return errQuit }},
		// These are for dumps, and have no help.
		{names: "restrict", usage: "KEY", run: (*shell).restrict},
		{names: "unrestrict", usage: "KEY", run: (*shell).unrestrict},
		{names: "encoding", usage: "UTF8", run: (*shell).encoding},
	}
}

func findCommand(name string) (command, bool) {
	for _, c := range commands() {
		names := strings.Fields(c.names)
		if slices.Contains(names, name) || c.describes && slices.Contains(names, strings.TrimRight(name, "S+")) {
			return c, true
		}
	}
	return command{}, false
}

func (c command) name() string { return strings.Fields(c.names)[0] }

// accepts reports whether the usage allows for so many arguments.
func (c command) accepts(n int) bool {
	most := len(strings.Fields(c.usage))
	least := most - strings.Count(c.usage, "[")
	if strings.HasSuffix(c.usage, "...") {
		least, most = 0, math.MaxInt
	}
	return least <= n && n <= most
}

func (s *shell) runCommand(ctx context.Context, c *call) error {
	cmd, ok := findCommand(c.name)
	switch {
	case s.script.key != "" && c.name != "unrestrict":
		return errors.New(`backslash commands are restricted; only \unrestrict is allowed`)
	case !ok:
		return pgerr.Unsupported(`the command \%s`, c.name).WithHint(`\? lists the commands.`)
	case c.err != nil:
		return fmt.Errorf(`\%s: %w`, c.name, c.err)
	case !cmd.accepts(len(c.args)):
		return errors.New(strings.TrimSpace(`usage: \` + c.name + " " + cmd.usage))
	}
	return cmd.run(s, ctx, c)
}

func (s *shell) help(context.Context, *call) error {
	for _, c := range commands() {
		name := c.name()
		if c.describes {
			name += "[S+]"
		}
		if c.help != "" {
			fmt.Fprintf(s.stdout, "  \\%-26s %s\n", name+" "+c.usage, c.help)
		}
	}
	fmt.Fprint(s.stdout, "\nS adds system objects, and + detail. A pattern is [SCHEMA.]NAME, with * and ?.\n"+
		"End a statement with a semicolon. Tab completes, Ctrl-R searches the history,\n"+
		"Ctrl-C cancels the statement or clears the line, and Ctrl-D leaves.\n")
	return nil
}

// dumpedDatabase is how pg_dump writes a name that needs quotes.
var dumpedDatabase = regexp.MustCompile(`(?s)^dbname='((?:[^'\\]|\\.)*)'$`)

func (s *shell) reconnect(ctx context.Context, c *call) error {
	config := s.Config.Copy()
	database, user := c.arg(0), c.arg(1)
	if m := dumpedDatabase.FindStringSubmatch(unquote(user)); m != nil && database == "-reuse-previous=on" {
		config.Database = strings.NewReplacer(`\\`, `\`, `\'`, `'`).Replace(m[1])
		database, user = "", ""
	} else if config.Database = s.database(); database == unquote(database) && (strings.Contains(database, "://") || strings.Contains(database, "=")) {
		// Going on would run the rest of a script in the wrong database.
		return WithStatus(StatusNoDatabase, pgerr.Unsupported(`a connection string in \%s`, c.name).WithHint("Start the shell with --url to use another server."))
	}
	if database != "" && database != "-" {
		config.Database = unquote(database)
	}
	if user != "" && user != "-" {
		config.User = unquote(user)
	}
	if err := s.connect(ctx, config); err != nil {
		return err
	}
	s.say(`You are now connected to database "%s" as user "%s".`, s.database(), s.user())
	return nil
}

func (s *shell) showConnection(context.Context, *call) error {
	where := s.Config.Host
	if s.conn.Conn().RemoteAddr().Network() == "tcp" {
		where = s.conn.Conn().RemoteAddr().String()
	}
	fmt.Fprintf(s.stdout, "You are connected to database \"%s\" as user \"%s\" (%s).\n", s.database(), s.user(), where)
	return nil
}

func (s *shell) include(ctx context.Context, c *call) error {
	path := expandHome(unquote(c.arg(0)))
	if (c.name == "ir" || c.name == "include_relative") && !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(s.script.name), path)
	}
	if path == StandardInput {
		return pgerr.Unsupported("including standard input")
	}
	// \q ends only the script that it is in.
	if err := s.runFile(ctx, path); !errors.Is(err, errQuit) {
		return err
	}
	return nil
}

func (s *shell) sendResults(_ context.Context, c *call) error {
	path := expandHome(unquote(c.arg(0)))
	if path == "" {
		return s.redirect(s.stdout)
	}
	if strings.HasPrefix(path, "|") {
		return pgerr.Unsupported("sending results to a program")
	}
	out, err := createOutput(path)
	if err != nil {
		return err
	}
	return s.redirect(out)
}

func (s *shell) echo(_ context.Context, c *call) error {
	args, end := c.args, "\n"
	if len(args) > 0 && args[0] == "-n" {
		args, end = args[1:], ""
	}
	fmt.Fprint(s.stdout, strings.Join(args, " ")+end)
	return nil
}

// currentStatement takes the unfinished statement, or else gives the last one.
func (s *shell) currentStatement() item {
	if it := s.script.takeUnfinished(); it.sql != "" {
		return it
	}
	return item{sql: s.last}
}

func (s *shell) goAhead(ctx context.Context, c *call) error {
	it := s.currentStatement()
	return s.runStatement(ctx, request{sql: it.sql, place: it.place, expanded: c.name == "gx"})
}

func (s *shell) reset(context.Context, *call) error {
	s.script.takeUnfinished()
	return nil
}

func option(name string) func(*shell, context.Context, *call) error {
	return func(s *shell, ctx context.Context, c *call) error {
		return s.pset(ctx, &call{args: append([]string{name}, c.args...)})
	}
}

func (s *shell) pset(_ context.Context, c *call) (err error) {
	style, value, confirmation := s.Style, c.arg(1), ""
	switch name := c.arg(0); name {
	case "format":
		if value != "" {
			err = style.Format.Set(value)
		}
		confirmation = "Output format is " + style.Format.String()
	case "expanded":
		style.Expanded, confirmation = ExpandedAuto, "Expanded display is used automatically"
		if value != "auto" {
			var on bool
			on, err = toggle(value, s.Style.Expanded != ExpandedOff)
			if style.Expanded, confirmation = ExpandedOff, "Expanded display is "+onOff(on); on {
				style.Expanded = ExpandedOn
			}
		}
	case "tuples_only":
		style.TuplesOnly, err = toggle(value, style.TuplesOnly)
		confirmation = "Tuples only is " + onOff(style.TuplesOnly)
	case "null":
		if len(c.args) < 2 {
			return errors.New(`usage: \pset null TEXT`)
		}
		style.Null, confirmation = &value, `Null display is "`+value+`"`
	default:
		err = pgerr.Unsupported(`the option "%s" of \pset`, name)
	}
	if err == nil {
		s.Style = style
		s.say("%s.", confirmation)
	}
	return err
}

func (s *shell) setTiming(_ context.Context, c *call) (err error) {
	if s.timing, err = toggle(c.arg(0), s.timing); err == nil {
		s.say("Timing is %s.", onOff(s.timing))
	}
	return err
}

func (s *shell) set(_ context.Context, c *call) error {
	if c.arg(0) != "ON_ERROR_STOP" {
		return pgerr.Unsupported(`the variable "%s"`, c.arg(0))
	}
	stop, err := toggle(c.arg(1), !s.keepGoing)
	s.keepGoing = !stop
	return err
}

// restrict keeps text that a hostile server put in a dump from running commands.
func (s *shell) restrict(_ context.Context, c *call) error {
	if s.script.key = c.args[0]; s.script.key == "" {
		return errors.New(`\restrict: the key is empty`)
	}
	return nil
}

func (s *shell) unrestrict(_ context.Context, c *call) error {
	if s.script.key == "" {
		return errors.New(`\unrestrict: commands are not restricted`)
	}
	if s.script.key != c.args[0] {
		return errors.New(`\unrestrict: wrong key`)
	}
	s.script.key = ""
	return nil
}

func (*shell) encoding(_ context.Context, c *call) error {
	// pg_dumpall names SQL_ASCII, which converts nothing, around its \connect.
	if name := strings.ToUpper(c.arg(0)); name != "UTF8" && name != "SQL_ASCII" {
		return pgerr.Unsupported(`the encoding "%s"`, c.arg(0))
	}
	return nil
}
