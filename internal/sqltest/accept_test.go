package sqltest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/barge/barge/internal/sql/parse"
)

// TestAcceptance runs whole scripts of the kinds that users write. Each .out file is what
// PostgreSQL 18 printed for
//
//	psql -X -At -v VERBOSITY=sqlstate -f NAME.sql 2>&1 | sed -E 's/^psql:[^:]*:[0-9]+: //'
func TestAcceptance(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	paths, err := filepath.Glob("testdata/accept/*.sql")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	for _, path := range paths {
		stem := strings.TrimSuffix(path, ".sql")
		t.Run(filepath.Base(stem), func(t *testing.T) {
			script, err := os.ReadFile(path)
			want, otherErr := os.ReadFile(stem + ".out")
			if err := errors.Join(err, otherErr); err != nil {
				t.Fatal(err)
			}
			onBothMethods(t, func(t *testing.T, db *database) {
				conn, err := db.connect(t).Hijack()
				if err != nil {
					t.Fatal(err)
				}
				defer conn.Conn.Close()
				p := &psql{server: conn.Frontend, script: string(script), want: string(want)}
				if err := p.run(); err != nil {
					t.Fatal(err)
				}
			})
		})
	}
}

// psql runs a script as its namesake would, and compares what it would print.
type psql struct {
	server *pgproto3.Frontend
	// script and want are what is left of each.
	script, want string
	null         string
}

func (p *psql) run() error {
	for p.skipComments(); p.script != ""; p.skipComments() {
		if strings.HasPrefix(p.script, `\`) {
			command := p.line()
			null, ok := strings.CutPrefix(command, `\pset null `)
			if !ok {
				return fmt.Errorf("unknown command %s", command)
			}
			p.null = null
			if err := p.expect(command, `Null display is "`+null+"\".\n"); err != nil {
				return err
			}
			continue
		}
		var statement string
		statement, p.script, _ = parse.Split(p.script)
		output, err := p.query(statement)
		if err == nil {
			err = p.expect(statement, output)
		}
		if err != nil {
			return err
		}
	}
	if p.want != "" {
		return fmt.Errorf("the script has ended without printing:\n%s", p.want)
	}
	return nil
}

func (p *psql) line() (line string) {
	line, p.script, _ = strings.Cut(p.script, "\n")
	return line
}

func (p *psql) skipComments() {
	for p.script = strings.TrimSpace(p.script); strings.HasPrefix(p.script, "--"); p.script = strings.TrimSpace(p.script) {
		p.line()
	}
}

func (p *psql) expect(statement, output string) error {
	rest, ok := strings.CutPrefix(p.want, output)
	if !ok {
		return fmt.Errorf("%s\nprints:\n%s\nand not:\n%.400s", statement, output, p.want)
	}
	p.want = rest
	return nil
}

// query returns what a statement prints. Notices come at once, and rows only after success.
func (p *psql) query(statement string) (string, error) {
	var out, rows strings.Builder
	hasResult := false
	for p.server.Send(&pgproto3.Query{String: statement}); ; {
		if err := p.server.Flush(); err != nil {
			return "", err
		}
		message, err := p.server.Receive()
		switch m := message.(type) {
		case nil:
			return "", err
		case *pgproto3.RowDescription:
			hasResult = true
		case *pgproto3.DataRow:
			rows.WriteString(p.row(m.Values))
		case *pgproto3.CopyInResponse:
			p.sendData()
		case *pgproto3.CopyOutResponse:
			hasResult = true
		case *pgproto3.CopyData:
			out.Write(m.Data)
		case *pgproto3.CommandComplete:
			out.WriteString(rows.String())
			if verb, _, _ := strings.Cut(string(m.CommandTag), " "); !hasResult || strings.Contains("INSERT UPDATE DELETE MERGE", verb) {
				fmt.Fprintf(&out, "%s\n", m.CommandTag)
			}
		case *pgproto3.NoticeResponse:
			fmt.Fprintf(&out, "%s:  %s\n", m.Severity, m.Code)
		case *pgproto3.ErrorResponse:
			fmt.Fprintf(&out, "%s:  %s\n", m.Severity, m.Code)
		case *pgproto3.ReadyForQuery:
			return out.String(), nil
		}
	}
}

func (p *psql) row(values [][]byte) string {
	texts := make([]string, len(values))
	for i, v := range values {
		if texts[i] = string(v); v == nil {
			texts[i] = p.null
		}
	}
	return strings.Join(texts, "|") + "\n"
}

// sendData sends the lines that follow a COPY.
func (p *psql) sendData() {
	p.line()
	for line := p.line(); line != `\.` && p.script != ""; line = p.line() {
		p.server.Send(&pgproto3.CopyData{Data: []byte(line + "\n")})
	}
	p.server.Send(&pgproto3.CopyDone{})
}
