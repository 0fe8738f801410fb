package pgwire

import (
	"encoding/hex"
	"encoding/json"
	"flag"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

var record = flag.String("record", "", "rewrite the transcripts' replies from the PostgreSQL at this `HOST:PORT`")

// TestTranscripts replays conversations recorded from PostgreSQL. In a file,
//
//	> Kind [JSON]   sends a message; Query and CopyData take plain text, with \n for a newline
//	> Raw K HEX     sends a message of type K with any body
//	. Kind ...      reads up to a message of each kind in turn; the default is ReadyForQuery
//	< ...           is a reply
//
// and a blank line ends an exchange.
func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no transcripts: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			text, err := os.ReadFile(path)
			must(t, err)
			c := transcriptClient(t)
			exchanges := strings.Split(strings.TrimSpace(string(text)), "\n\n")
			for i, want := range exchanges {
				if exchanges[i] = c.replay(want); *record == "" && exchanges[i] != want {
					t.Errorf("got\n%s\nwant\n%s", exchanges[i], want)
				}
			}
			if *record != "" {
				must(t, os.WriteFile(path, []byte(strings.Join(exchanges, "\n\n")+"\n"), 0o644))
			}
		})
	}
}

func transcriptClient(t *testing.T) *rawClient {
	if *record == "" {
		return dialRaw(t, newTestServer(t)).login()
	}
	nc, err := net.Dial("tcp", *record)
	must(t, err)
	return newRawClient(t, nc).login()
}

func (c *rawClient) replay(exchange string) string {
	var lines []string
	until := []string{"ReadyForQuery"}
	for line := range strings.SplitSeq(exchange, "\n") {
		switch line[0] {
		case '<':
			continue
		case '>':
			c.send(frontendMessage(c.t, line[2:]))
		case '.':
			until = strings.Fields(line[1:])
		}
		lines = append(lines, line)
	}
	for _, kind := range until {
		for _, reply := range c.until(kind) {
			lines = append(lines, "< "+reply)
		}
	}
	return strings.Join(lines, "\n")
}

func frontendMessage(t testing.TB, line string) pgproto3.FrontendMessage {
	kind, arg, _ := strings.Cut(line, " ")
	switch kind {
	case "Query":
		return &pgproto3.Query{String: strings.ReplaceAll(arg, `\n`, "\n")}
	case "Raw":
		body, err := hex.DecodeString(strings.ReplaceAll(arg[1:], " ", ""))
		must(t, err)
		return rawMessage{kind: arg[0], body: body}
	case "CopyData":
		return &pgproto3.CopyData{Data: []byte(strings.ReplaceAll(arg, `\n`, "\n"))}
	}
	m := map[string]pgproto3.FrontendMessage{
		"Parse": &pgproto3.Parse{}, "Bind": &pgproto3.Bind{}, "Describe": &pgproto3.Describe{ObjectType: 'P'},
		"Execute": &pgproto3.Execute{}, "Close": &pgproto3.Close{}, "Sync": &pgproto3.Sync{}, "Flush": &pgproto3.Flush{},
		"CopyDone": &pgproto3.CopyDone{}, "CopyFail": &pgproto3.CopyFail{},
	}[kind]
	if m == nil {
		t.Fatalf("unknown message %q", line)
	}
	if arg != "" {
		must(t, json.Unmarshal([]byte(arg), m))
	}
	return m
}

type rawMessage struct {
	pgproto3.FrontendMessage
	kind byte
	body []byte
}

func (m rawMessage) Encode(dst []byte) ([]byte, error) {
	o := output{buf: dst}
	o.sendBytes(m.kind, m.body...)
	return o.buf, nil
}

// describeReply gives a message's kind and whatever in it is the same on every server.
func describeReply(message pgproto3.BackendMessage) string {
	parts := []string{strings.TrimPrefix(fmt.Sprintf("%T", message), "*pgproto3.")}
	add := func(format string, args ...any) { parts = append(parts, fmt.Sprintf(format, args...)) }
	switch m := message.(type) {
	case *pgproto3.ErrorResponse:
		add("%s %s %s", m.Severity, m.Code, m.Message)
		if m.Detail != "" {
			add("| %s", m.Detail)
		}
		if m.Position != 0 {
			add("| at %d", m.Position)
		}
		if m.ColumnName != "" {
			add("| column %s.%s", m.TableName, m.ColumnName)
		}
	case *pgproto3.NoticeResponse:
		add("%s %s %s", m.Severity, m.Code, m.Message)
	case *pgproto3.RowDescription:
		for _, f := range m.Fields {
			add("(%s %d %d %d %d)", f.Name, f.DataTypeOID, f.DataTypeSize, f.TypeModifier, f.Format)
		}
	case *pgproto3.DataRow:
		for _, v := range m.Values {
			if v == nil {
				add("NULL")
			} else {
				add("%q", v)
			}
		}
	case *pgproto3.CommandComplete:
		add("%s", m.CommandTag)
	case *pgproto3.ReadyForQuery:
		add("%c", m.TxStatus)
	case *pgproto3.ParameterStatus:
		add("%s=%q", m.Name, m.Value)
	case *pgproto3.ParameterDescription:
		add("%v", m.ParameterOIDs)
	case *pgproto3.CopyInResponse:
		add("%d %v", m.OverallFormat, m.ColumnFormatCodes)
	case *pgproto3.CopyOutResponse:
		add("%d %v", m.OverallFormat, m.ColumnFormatCodes)
	case *pgproto3.CopyData:
		add("%q", m.Data)
	case *pgproto3.NegotiateProtocolVersion:
		add("%#x %v", m.NewestMinorProtocol, m.UnrecognizedOptions)
	}
	return strings.Join(parts, " ")
}
