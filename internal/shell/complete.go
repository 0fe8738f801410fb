package shell

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/sql/parse"
)

// word is a name that is being typed.
type word struct {
	// text is as typed, and prefix what it stands for.
	text, prefix string
	// qualifier is the name before its dot.
	qualifier string
}

// cutWord splits the tokens of a text into those before the name that it ends in,
// and that name.
func cutWord(text string) (before []parse.Token, w word) {
	before = parse.Tokens(text)
	if n := len(before); n > 0 {
		last := before[n-1]
		if _, end := last.Span(); end == len(text) && (last.Name() != "" || last.Text() == `"`) {
			before, w = before[:n-1], word{text: last.Text(), prefix: last.Name()}
		}
	}
	if n := len(before); n > 1 && before[n-1].Is(".") {
		before, w.qualifier = before[:n-2], before[n-2].Name()
	}
	return before, w
}

// complete is a completer. It asks the catalog each time, so it is never stale.
func (s *shell) complete(before, after string) (n int, candidates []string) {
	var split parse.Splitter
	at, found := split.Next(before + "\n")
	switch {
	case found && before[at] == ';':
		return s.complete(before[at+1:], after)
	case found:
		n, candidates = s.completeCommand(before[at:], after)
	case strings.IndexByte("'$*", split.Open()) < 0:
		n, candidates = s.completeSQL(before, after)
	}
	candidates = slices.DeleteFunc(candidates, func(c string) bool { return cellText(c) != c || strings.Contains(c, "\n") })
	slices.Sort(candidates)
	return n, slices.Compact(candidates)
}

func (s *shell) completeCommand(line, after string) (int, []string) {
	name, argument, hasArgument := strings.Cut(line, " ")
	if !hasArgument {
		var names []string
		for _, c := range commands() {
			if c.help != "" {
				names = append(names, `\`+c.name())
			}
		}
		return len(line), withPrefix(names, line)
	}
	c, _ := findCommand(name[1:])
	argument = strings.TrimLeft(argument, " ")
	switch {
	case name == `\copy`:
		tokens := parse.Tokens(line[1:] + " x")
		if at, ok := direction(tokens); ok {
			_, end := tokens[at].Span()
			if path := line[1+end:]; path != "" {
				return completePath(strings.TrimLeft(path, " "))
			}
		}
		return s.completeSQL(line[1:], after)
	case c.completes == files:
		return completePath(argument)
	case c.completes == nothing:
		return len(argument), withPrefix(c.choices, argument)
	}
	earlier, w := cutWord(argument)
	if len(earlier) == 1 && c.name() == "c" {
		c.completes = roles
	}
	return len(w.text), s.names(c.completes, w)
}

func withPrefix(words []string, prefix string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(w string) bool { return !strings.HasPrefix(w, prefix) })
}

func (s *shell) completeSQL(before, after string) (int, []string) {
	tokens, w := cutWord(before)
	if len(tokens) == 0 {
		return len(w.text), keywords(statementWords, w)
	}
	previous, first := tokens[len(tokens)-1], tokens[0]
	var candidates []string
	switch what := subjectAfter(tokens); {
	case len(tokens) == 1 && first.Is("create", "alter", "drop"), previous.Is("replace", "temp", "temporary", "unlogged") && first.Is("create"):
		candidates = keywords(objectWords, w)
	case what != nothing:
		if candidates = s.names(what, w); len(candidates) == 0 && w.text != "" || what == types {
			candidates = append(candidates, keywords(wordsFor(what), w)...)
		}
	case w.qualifier == "" && endsOperand(previous):
		if first.Is("create", "alter") {
			// The name of a column comes before its type.
			candidates = keywords(typeWords, w)
		}
		candidates = append(candidates, keywords(clauseWords, w)...)
	default:
		// The word may open a quote that would swallow the rest.
		statement := parse.Tokens(strings.TrimSuffix(before, w.text) + "x" + after)
		if candidates = s.columnNames(statement, w); len(candidates) > 0 || w.text == "" && w.qualifier == "" {
			break
		}
		candidates = append(s.names(functions, w), keywords(leadingWords+" "+clauseWords, w)...)
	}
	return len(w.text), candidates
}

func wordsFor(what subject) string {
	if what == types {
		return typeWords
	}
	return clauseWords
}

// subjectAfter returns the kind of object whose name follows some tokens.
func subjectAfter(tokens []parse.Token) subject {
	n := len(tokens)
	for n > 1 && tokens[n-1].Is("if", "exists", "only", "concurrently") {
		n--
	}
	first, last, second := tokens[0], tokens[n-1], parse.Token{}
	if n > 1 {
		second = tokens[n-2]
	}
	switch {
	case last.Is("::", "type", "domain", "returns"):
		return types
	case last.Is("view") && second.Is("materialized"):
		return materializedViews
	case last.Is("view"):
		return views
	case last.Is("index"):
		return indexes
	case last.Is("sequence"):
		return sequences
	case last.Is("schema"):
		return schemas
	case last.Is("database", "template"):
		return databases
	case last.Is("function", "procedure", "call"):
		return functions
	case last.Is("role", "user", "authorization"), last.Is("to") && second.Is("owner"), last.Is("to", "from") && first.Is("grant", "revoke"):
		return roles
	case first.Is("set", "show", "reset") && (n == 1 || n == 2 && last.Is("local", "session")):
		return settings
	case last.Is("from", "to") && first.Is("copy") && n == 3, last.Is("from") && second.Is("distinct"), last.Is("update") && second.Is("do", "for", "on"):
		return nothing
	case last.Is("from", "join", "into", "update", "table", "truncate", "copy", "references", "vacuum", "lock"),
		last.Is("analyze") && !first.Is("explain"), last.Is("on") && first.Is("grant", "revoke"),
		last.Is("on") && first.Is("create") && !slices.ContainsFunc(tokens, func(t parse.Token) bool { return t.Is("join", "(") }),
		last.Is("using") && first.Is("delete", "merge"), last.Is(",") && inRelationList(tokens):
		return relations
	}
	return nothing
}

// inRelationList reports whether the clause that tokens end in is a list of tables.
func inRelationList(tokens []parse.Token) bool {
	depth := 0
	for _, t := range slices.Backward(tokens) {
		switch {
		case t.Is(")"):
			depth++
		case t.Is("("):
			if depth--; depth < 0 {
				return false
			}
		case depth > 0:
		case t.Is("from", "truncate", "drop", "lock", "vacuum"):
			return !tokens[0].Is("alter")
		case t.Is("select", "by", "set", "returning", "values", "window"):
			return false
		}
	}
	return false
}

// endsOperand reports whether a keyword is likelier than a name after a token.
func endsOperand(t parse.Token) bool {
	if t.Name() == "" {
		return t.Is(")", "]", "*") || strings.ContainsAny(t.Text(), "0123456789'$")
	}
	return !t.Is(strings.Fields("select distinct all where and or not on by having when then else case set returning column like ilike between in default check")...)
}

// mention is a relation that a statement names.
type mention struct{ name, alias string }

func mentions(tokens []parse.Token) (found []mention) {
	for i := 1; i < len(tokens); i++ {
		if tokens[i].Name() == "" || subjectAfter(tokens[:i]) != relations {
			continue
		}
		m := mention{tokens[i].Text(), tokens[i].Name()}
		rest := append(slices.Clone(tokens[i+1:min(i+5, len(tokens))]), make([]parse.Token, 4)...)
		if rest[0].Is(".") {
			m, rest = mention{m.name + "." + rest[1].Text(), rest[1].Name()}, rest[2:]
		}
		found = append(found, m)
		if rest[0].Is("as") {
			rest = rest[1:]
		}
		if alias := rest[0].Name(); alias != "" {
			found = append(found, mention{m.name, alias})
		}
	}
	return found
}

// keywords returns those that begin with a word, in the case that it was typed in.
func keywords(list string, w word) []string {
	if w.qualifier != "" || strings.HasPrefix(w.text, `"`) {
		return nil
	}
	found := withPrefix(strings.Fields(list), w.prefix)
	if w.text == "" || w.text != w.prefix {
		for i, k := range found {
			found[i] = strings.ToUpper(k)
		}
	}
	return found
}

const (
	statementWords = `abort alter analyze begin call checkpoint close comment commit copy create deallocate declare delete discard do drop
		end execute explain fetch grant insert listen lock merge move notify prepare reassign refresh reindex release reset revoke rollback
		savepoint select set show start table truncate unlisten update vacuum values with`
	objectWords = `database domain extension function index materialized or procedure role schema sequence table temporary trigger type
		unique unlogged user view`
	leadingWords = `array case cast coalesce current_date current_timestamp current_user default distinct exists extract false greatest
		interval least not null nullif select true`
	clauseWords = `add after all alter analyze and any as asc before between by cascade check collate column committed concurrently conflict
		constraint cross csv default deferrable delete desc distinct do drop each else end except execute exists false fetch filter first
		for foreign format from full function generated group having header identity if ilike in index inner insert intersect into is
		isolation join key language last lateral left level like limit login matched materialized natural not nothing null nulls offset on
		only or order outer over owner partition password primary privileges read recursive references rename repeatable replace restrict
		returning returns right row rows savepoint schema select serializable set stdin stdout table then to transaction true union unique
		update using values verbose view when where window with`
	typeWords = `bigint bigserial boolean bytea char date decimal double inet integer interval json jsonb numeric precision real serial
		smallint text time timestamp timestamptz uuid varchar`
)
