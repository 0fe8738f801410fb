package pgwire

import (
	"bytes"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
)

// roundTrip returns a function that sends messages and reads to the end of the reply.
func roundTrip(t testing.TB, setup pgproto3.FrontendMessage, messages ...pgproto3.FrontendMessage) func() {
	nc, err := newTestServer(t).Dial()
	must(t, err)
	reply := make([]byte, bufferSize)
	script := func(messages ...pgproto3.FrontendMessage) func() {
		var request []byte
		for _, m := range messages {
			request, err = m.Encode(request)
			must(t, err)
		}
		return func() {
			_, err := nc.Write(request)
			n := 0
			for err == nil && (n < 6 || !bytes.HasPrefix(reply[n-6:], []byte("Z\x00\x00\x00\x05"))) {
				var more int
				more, err = nc.Read(reply[n:])
				n += more
			}
			if err != nil || bytes.Contains(reply[:n], []byte("SERROR\x00")) {
				t.Fatalf("%v: %q", err, reply[:n])
			}
		}
	}
	script(startupMessage())()
	script(setup, &pgproto3.Sync{})()
	return script(messages...)
}

func BenchmarkRoundTrip(b *testing.B) {
	parse := &pgproto3.Parse{Query: "select $1::int"}
	run := []pgproto3.FrontendMessage{
		&pgproto3.Bind{Parameters: [][]byte{[]byte("7")}, ResultFormatCodes: []int16{0}},
		&pgproto3.Describe{ObjectType: 'P'}, &pgproto3.Execute{}, &pgproto3.Sync{},
	}
	for name, messages := range map[string][]pgproto3.FrontendMessage{
		"simple":   {&pgproto3.Query{String: "select 7"}},
		"extended": append([]pgproto3.FrontendMessage{parse}, run...),
		"prepared": run,
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for trip := roundTrip(b, parse, messages...); b.Loop(); {
				trip()
			}
		})
	}
}
