package shell

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/barge/barge/internal/sql/parse"
)

// subject is a kind of thing whose name can be completed.
type subject uint8

const (
	nothing subject = iota
	files
	settings
	// relations are those that have rows.
	relations
	anyRelation
	tables
	views
	materializedViews
	indexes
	sequences
	functions
	types
	schemas
	roles
	databases
)

// names returns the names that begin with a word, quoted where they need it.
func (s *shell) names(what subject, w word) []string {
	if what == settings {
		var all []string
		// Unlike a query, SHOW lets SET TRANSACTION follow it.
		for _, row := range s.rowsForCompletion("SHOW ALL") {
			all = append(all, strings.ToLower(string(row[0])))
		}
		return withPrefix(append(all, "local", "role", "session", "transaction"), w.prefix)
	}
	l := what.listing()
	query := "SELECT DISTINCT " + l.name + ", pg_catalog.quote_ident(" + l.name + ") FROM " + l.from + " WHERE " + l.where +
		" AND pg_catalog.starts_with(pg_catalog.lower(" + l.name + "), pg_catalog.lower($1))"
	if w.qualifier != "" && l.visible != "" {
		return s.matching(w, query+" AND n.nspname = $2", w.prefix, w.qualifier)
	}
	// The system's tables would bury the user's, but its functions are wanted.
	if !strings.HasPrefix(w.prefix, "pg_") && (w.prefix == "" || what != functions && what != types && what != schemas) {
		query += " AND NOT " + l.system
	}
	if l.visible == "" {
		return s.matching(w, query, w.prefix)
	}
	found := s.matching(w, query+" AND "+l.visible, w.prefix)
	if len(found) == 0 || w.prefix == "" {
		for _, schema := range s.names(schemas, w) {
			found = append(found, schema+".")
		}
	}
	return found
}

// columnNames offers the columns of the relations that a statement mentions, or
// while it mentions none, those of all the user's.
func (s *shell) columnNames(statement []parse.Token, w word) (found []string) {
	const query = `SELECT DISTINCT a.attname, pg_catalog.quote_ident(a.attname) FROM pg_catalog.pg_attribute a
		WHERE a.attnum > 0 AND NOT a.attisdropped AND a.attrelid `
	all, asked := mentions(statement), map[string]bool{}
	for _, m := range all {
		if !asked[m.name] && (w.qualifier == "" || w.qualifier == m.alias) {
			asked[m.name] = true
			found = append(found, s.matching(w, query+"= pg_catalog.to_regclass($1)::pg_catalog.oid", m.name)...)
		}
	}
	if len(all) > 0 || w.text == "" && w.qualifier == "" {
		return found
	}
	l := relations.listing()
	return s.matching(w, query+"IN (SELECT c.oid FROM "+l.from+" WHERE "+l.where+" AND NOT "+l.system+" AND "+l.visible+
		" AND $2::pg_catalog.text IN ('', c.relname)) AND pg_catalog.starts_with(pg_catalog.lower(a.attname), pg_catalog.lower($1))", w.prefix, w.qualifier)
}

// matching runs a query for names and their quoted forms. Those of another case
// are offered only alone, since what they share with the word may be nothing.
func (s *shell) matching(w word, query string, args ...string) []string {
	var exact, others []string
	for _, row := range s.rowsForCompletion(query, args...) {
		name, quoted := string(row[0]), string(row[1])
		if strings.HasPrefix(w.text, `"`) && name == quoted {
			quoted = `"` + name + `"`
		}
		if strings.HasPrefix(name, w.prefix) && (w.text == "" || name == quoted || w.text[0] == '"') {
			exact = append(exact, quoted)
		} else if strings.HasPrefix(strings.ToLower(name), strings.ToLower(w.prefix)) {
			others = append(others, quoted)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return others
}

// rowsForCompletion gives none if the query fails, or would keep the user waiting.
func (s *shell) rowsForCompletion(query string, args ...string) [][][]byte {
	const patience = 3 * time.Second
	if s.conn.IsClosed() || s.conn.TxStatus() == failedBlock {
		return nil
	}
	defer time.AfterFunc(patience, s.canceller.cancel).Stop()
	result, err := s.fetchAside(context.Background(), query, args...)
	if err != nil {
		return nil
	}
	return result.Rows
}

// completePath completes the last part of a path, which may begin with a quote.
func completePath(typed string) (n int, candidates []string) {
	path, quoted := strings.CutPrefix(typed, "'")
	dir, prefix := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Clean(expandHome(dir)))
	for _, e := range entries {
		name := e.Name()
		if !strings.HasPrefix(name, prefix) || prefix == "" && name[0] == '.' {
			continue
		}
		switch needsQuotes := strings.ContainsAny(name, ` '"\;`); {
		case needsQuotes && !quoted:
			continue
		case e.IsDir():
			name = strings.ReplaceAll(name, "'", "''") + "/"
		case quoted:
			name = strings.ReplaceAll(name, "'", "''") + "'"
		}
		candidates = append(candidates, name)
	}
	return len(prefix), candidates
}
