package exporter

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/barge/barge/internal/shell"
	"github.com/barge/barge/internal/sql/parse"
)

// source is a query that the server has accepted.
type source struct {
	query  string
	fields []pgconn.FieldDescription
	// estimate is the likely number of rows, or not positive if that is unknown.
	estimate int64
}

// oneStatement drops the semicolons and comments at the end of a query.
func oneStatement(sql string) (string, error) {
	tokens := parse.Tokens(sql)
	for len(tokens) > 0 && tokens[len(tokens)-1].Is(";") {
		tokens = tokens[:len(tokens)-1]
	}
	switch {
	case len(tokens) == 0:
		return "", errors.New("--query is empty")
	case slices.ContainsFunc(tokens, func(t parse.Token) bool { return t.Is(";") }):
		return "", errors.New("--query takes one statement")
	}
	_, end := tokens[len(tokens)-1].Span()
	return sql[:end], nil
}

func (e *export) source() (src source, err error) {
	if src.query = e.query; e.table != "" {
		var name string
		if name, src.estimate, err = e.findTable(); err != nil {
			return src, err
		}
		src.query = "SELECT * FROM " + name
	}
	// Text that parses alone has no open quote, comment or parenthesis, and so cannot reach
	// beyond the parentheses of a COPY.
	description, err := e.client.Conn.Prepare(e.lasting(), "", src.query, nil)
	if err != nil {
		return src, e.client.Failure(err, e.query)
	}
	if src.fields = description.Fields; len(src.fields) == 0 && e.table == "" {
		return src, errors.New("the query returns no columns")
	}
	return src, nil
}

// findTable returns the first reading of the table's name that exists, or else the last.
func (e *export) findTable() (quoted string, estimate int64, err error) {
	for _, name := range readings(e.table) {
		quoted = name.Sanitize()
		result := e.client.Conn.ExecParams(e.lasting(), shell.EstimateQuery, [][]byte{[]byte(quoted)}, nil, nil, nil).Read()
		if result.Err != nil {
			return "", 0, e.client.Failure(result.Err, "")
		}
		if len(result.Rows) > 0 {
			estimate, _ = strconv.ParseInt(string(result.Rows[0][0]), 10, 64)
			break
		}
	}
	return quoted, estimate, nil
}

// readings lists what a name may mean: itself, a schema and a table on either side of a
// dot, and what it would mean in SQL.
func readings(name string) []pgx.Identifier {
	all := []pgx.Identifier{{name}}
	if schema, table, _ := strings.Cut(name, "."); schema != "" && table != "" {
		all = append(all, pgx.Identifier{schema, table})
	}
	var (
		inSQL   pgx.Identifier
		spelled string
	)
	tokens := parse.Tokens(name)
	for i, t := range tokens {
		if spelled += t.Text(); i != 1 || !t.Is(".") {
			inSQL = append(inSQL, t.Name())
		}
	}
	if spelled == name && len(tokens) == 2*len(inSQL)-1 && !slices.Contains(inSQL, "") {
		all = append(all, inSQL)
	}
	return slices.CompactFunc(all, slices.Equal)
}
