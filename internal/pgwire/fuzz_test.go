package pgwire

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/fuzzcheck"
	"github.com/barge/barge/internal/session"
)

// The ways in which FuzzWire sends its input.
const (
	// fromStart sends it as it is to a server that asks for a password.
	fromStart uint8 = iota
	// withSettings makes it the end of a startup packet.
	withSettings
	// asAnswers frames it as the answers to a request for a password.
	asAnswers
	// afterLogin sends it as it is to a session, and asMessages frames it first.
	afterLogin
	asMessages
	wayCount = 8
)

// messageEnd parts the messages of an input, each of which starts with its type.
var messageEnd = []byte("\xfe|\xfe")

// FuzzWire sends anything to a database in memory. Every reply must be a message, and the
// connection must end once its input has. The client can only be a role with no privileges
// on the machine.
func FuzzWire(f *testing.F) {
	startup := encodeMessage(f, startupMessage("user", "guest", "database", "postgres"))
	f.Add(fromStart, slices.Concat(encodeMessage(f, &pgproto3.SSLRequest{}), encodeMessage(f, &pgproto3.GSSEncRequest{}), startup))
	f.Add(fromStart, encodeMessage(f, &pgproto3.CancelRequest{ProcessID: 1, SecretKey: []byte("abcd")}))
	f.Add(withSettings, []byte("options\x00-c work_mem=1MB --DateStyle=iso,\\ dmy\x00TimeZone\x00UTC+1\x00_pq_.a\x00b\x00client_encoding\x00latin1\x00"))
	f.Add(asAnswers, []byte("pSCRAM-SHA-256\x00\xff\xff\xff\xff\xfe|\xfepn,,n=,r=abc\xfe|\xfepc=biws,r=abc,p=AAAA"))
	f.Add(afterLogin, encodeMessage(f, &pgproto3.Query{String: "select 1"}))
	addTranscripts(f)
	image := guestImage(f)
	settings, err := session.NewConfig()
	must(f, err)
	f.Fuzz(func(t *testing.T, way uint8, input []byte) {
		fuzzcheck.Memory(t)
		access := Access{Trust: true}
		switch way % wayCount {
		case fromStart:
			access.Trust = false
		case withSettings:
			input = slices.Concat(startup[:len(startup)-1], input, []byte{0})
			binary.BigEndian.PutUint32(input, uint32(len(input)))
			if p, _ := parseStartup(string(input[2*lengthSize:])); p != nil && p.user != "guest" {
				return
			}
		case asAnswers:
			access.Trust, input = false, slices.Concat(startup, frame(input))
		case afterLogin:
			input = slices.Concat(startup, input)
		default:
			input = slices.Concat(startup, frame(input))
		}
		e, err := engine.Open(engine.Options{Base: image, MemoryLimit: 64 << 20})
		must(t, err)
		s, err := NewServer(e, Config{Settings: settings})
		must(t, err)
		replies := converse(s, access, input)
		s.Close()
		must(t, e.Close())
		checkReplies(t, replies, way%wayCount == fromStart)
	})
}

func encodeMessage(t testing.TB, m pgproto3.FrontendMessage) []byte {
	b, err := m.Encode(nil)
	must(t, err)
	return b
}

func frame(input []byte) (out []byte) {
	for m := range bytes.SplitSeq(input, messageEnd) {
		if len(m) > 0 {
			out = append(binary.BigEndian.AppendUint32(append(out, m[0]), uint32(lengthSize+len(m)-1)), m[1:]...)
		}
	}
	return out
}

// addTranscripts makes a seed of each exchange, behind the first of its file, which makes the tables.
func addTranscripts(f *testing.F) {
	paths, _ := filepath.Glob("testdata/*.txt")
	for _, path := range paths {
		text, err := os.ReadFile(path)
		must(f, err)
		var first []byte
		for i, exchange := range strings.Split(string(text), "\n\n") {
			seed := slices.Clone(first)
			for line := range strings.SplitSeq(exchange, "\n") {
				if line, ok := strings.CutPrefix(line, "> "); ok {
					m := encodeMessage(f, frontendMessage(f, line))
					seed = slices.Concat(seed, m[:1], m[1+lengthSize:], messageEnd)
				}
			}
			if i == 0 {
				first = seed
			} else if i == 1 || fuzzcheck.Generating() {
				f.Add(asMessages, seed)
			}
		}
	}
}

func guestImage(f *testing.F) *engine.Image {
	e, err := engine.Open(engine.Options{})
	must(f, err)
	s, err := NewServer(e, Config{})
	must(f, err)
	conn, err := s.Connect(f.Context())
	must(f, err)
	must(f, conn.PgConn().Exec(f.Context(), `SET scram_iterations = 1; CREATE ROLE guest LOGIN PASSWORD 'secret';
		ALTER ROLE guest SET statement_timeout = 200; GRANT ALL ON SCHEMA public TO guest`).Close())
	s.Close()
	image, err := e.Freeze()
	must(f, err)
	return image
}

// converse returns all that a server says to a client that sends some bytes and no more.
func converse(s *Server, access Access, input []byte) []byte {
	client, server := newPipe(func() {})
	defer client.Close()
	s.start(s.ctx, server, access)
	go func() {
		_, _ = client.Write(input) // The server may hang up first.
		client.out.close()
	}()
	replies, _ := io.ReadAll(client)
	return replies
}

func checkReplies(t *testing.T, replies []byte, mayAskForEncryption bool) {
	// The refusal of encryption is a single byte.
	for mayAskForEncryption && len(replies) > 0 && replies[0] == 'N' {
		replies = replies[1:]
	}
	for len(replies) > 0 {
		if len(replies) <= lengthSize || int(binary.BigEndian.Uint32(replies[1:])) >= len(replies) {
			t.Fatalf("the last reply is cut short: %.100q", replies)
		}
		end := 1 + binary.BigEndian.Uint32(replies[1:])
		m, err := pgproto3.NewFrontend(bytes.NewReader(replies[:end]), io.Discard).Receive()
		if err != nil {
			t.Fatalf("%v: %.200q", err, replies[:end])
		}
		if e, ok := m.(*pgproto3.ErrorResponse); ok {
			_ = fuzzcheck.Error(t, pgconn.ErrorResponseToPgError(e))
		}
		replies = replies[end:]
	}
}
