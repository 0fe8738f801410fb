package datum

import (
	"encoding/hex"
	"testing"

	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// The forms are what PostgreSQL's send functions give.
func TestBinaryFormsOfTimesAndAddresses(t *testing.T) {
	s := DefaultStyle()
	for _, c := range []struct {
		typ             sqltype.Type
		text, form, bad string
	}{
		{sqltype.Time, "04:05:06.5", "000000036c9361a0", "ffffffffffffffff"},
		{sqltype.Timetz, "04:05:06+05:30", "000000036c8bc080ffffb2a8", "00000000000000007fffffff"},
		{sqltype.Inet, "192.168.1.5/24", "02180004c0a80105", "02210004c0a80105"},
		{sqltype.Cidr, "2001:db8::/32", "0320011020010db8000000000000000000000000", "02180104c0a80105"},
		{sqltype.UUID, "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "a0eebc999c0b4ef8bb6d6bb9bd380a11", "a0"},
	} {
		if got := hex.EncodeToString(BinaryPrinter(c.typ)(s, nil, mustParse(t, c.typ, c.text), 0)); got != c.form {
			t.Errorf("%s is sent as %s", c.text, got)
		}
		v := vector.New(c.typ)
		receive := func(form string) error {
			b, _ := hex.DecodeString(form)
			return BinaryParser(c.typ)(s, b, v, v.Extend(1))
		}
		if err := receive(c.form); err != nil || Text(s, v, 0) != c.text {
			t.Errorf("%s is not received: %v", c.text, err)
		}
		for _, form := range []string{c.bad, c.form + "00", c.form[:len(c.form)-2], ""} {
			if receive(form) == nil {
				t.Errorf("%q is received as a %s", form, c.typ)
			}
		}
	}
}
