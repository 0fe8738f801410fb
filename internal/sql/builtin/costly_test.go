package builtin

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/barge/barge/pgerr"
)

func TestCostlyWorkEndsWhenCancelled(t *testing.T) {
	stop := pgerr.New(pgerr.QueryCanceled, "stop")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(stop)
	if _, err := appendBcrypt(ctx, nil, nil, []byte("$2a$31$abcdefghijklmnopqrstuv")); !errors.Is(err, stop) {
		t.Errorf("a hash ended with %v", err)
	}
}

func TestOtherCryptographyIsRefused(t *testing.T) {
	ctx := newContext(t, "UTC")
	for args, c := range map[string]callee{
		"a§key": find(t, "pgp_sym_encrypt", tText, tText), "a§ab": find(t, "crypt", tText, tText), "des": find(t, "gen_salt", tText),
	} {
		if got := c.call(t, ctx, list(args))[0]; !strings.HasPrefix(got, "ERROR 0A000") {
			t.Errorf("%s gives %s", c.name, got)
		}
	}
}
