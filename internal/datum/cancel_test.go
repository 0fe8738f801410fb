package datum

import (
	"context"
	"strings"
	"testing"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func TestHugeValuesStopWithTheirStatement(t *testing.T) {
	running, stopped := DefaultStyle(), DefaultStyle()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	stopped.Statement = new(work.Current)
	stopped.Statement.Set(ctx)
	for typ, text := range map[sqltype.Type]string{
		sqltype.Int4.ArrayOf(): "{" + strings.Repeat("1,", 10_000) + "1}",
		sqltype.JSONB:          "[" + strings.Repeat(`"abcdefghijklmnopqrstuvwxyz", `, 50_000) + "1]",
	} {
		v := new(vector.Vector)
		v.Reset(typ, 1)
		var printed, sent []byte
		for _, step := range []func(*Style) error{
			func(s *Style) error { return TextParser(typ)(s, []byte(text), v, 0) },
			func(s *Style) error { sent = BinaryPrinter(typ)(s, nil, v, 0); return nil },
			func(s *Style) error { return BinaryParser(typ)(s, sent, v, 0) },
			func(s *Style) error { printed = TextPrinter(typ)(s, []byte("x"), v, 0); return nil },
		} {
			if err := work.Protect(func() error { return step(stopped) }); pgerr.CodeOf(err) != pgerr.QueryCanceled {
				t.Errorf("%.10s: got %v from a cancelled statement", text, err)
			}
			if err := step(running); err != nil {
				t.Fatal(err)
			}
		}
		if string(printed) != "x"+text {
			t.Errorf("%.10s has become %.20s", text, printed)
		}
	}
}
