package regex

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/barge/barge/internal/collation"
	"github.com/barge/barge/pgerr"
)

func TestRefusals(t *testing.T) {
	for source, want := range map[string]pgerr.Code{
		`(?b)a`:       pgerr.FeatureNotSupported,
		`[[.space.]]`: pgerr.FeatureNotSupported, strings.Repeat("(", 100_000): pgerr.InvalidRegularExpression,
		`((a{255}){255}){255}`: pgerr.InvalidRegularExpression,
	} {
		if _, err := compilePattern(source, "", collation.ASCII); pgerr.CodeOf(err) != want {
			t.Errorf("%.20s: %v", source, err)
		}
	}
}

func TestBacktrackingIsBounded(t *testing.T) {
	p, err := compilePattern(`(a)*\1b`, "", collation.ASCII)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := p.Matches(t.Context(), []byte(strings.Repeat("a", maxTrail))); !errors.Is(err, errMatchTooCostly) {
		t.Errorf("the match ended with %v", err)
	}
}

func TestBacktrackingIsCancelled(t *testing.T) {
	stop := pgerr.New(pgerr.QueryCanceled, "stop")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(stop)
	p, err := compilePattern(`^(a*)*(a*)*\1\2b`, "", collation.ASCII)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := p.Matches(ctx, []byte(strings.Repeat("a", 100))); !errors.Is(err, stop) {
		t.Errorf("a match ended with %v", err)
	}
}
