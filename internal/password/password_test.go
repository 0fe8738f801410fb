package password

import (
	"context"
	"strings"
	"testing"
)

// pencil is the verifier for the exchange in section 3 of RFC 7677.
const pencil = "SCRAM-SHA-256$4096:W22ZaJ0SNY7soEsUEjb6gQ==$WG5d8oPm3OtcPnkdi4Uo7BkeZkBFzpcXkuLmtbsT4qY=:wfPLwcE6nTWhTAmQ7tl2KeoiWGPlZqQxSrmfPwDl2dU="

func matches(t *testing.T, verifier, password string) bool {
	t.Helper()
	v, ok := Parse(verifier)
	if !ok {
		t.Fatalf("%q does not parse", verifier)
	}
	same, err := v.Matches(t.Context(), password)
	if err != nil {
		t.Fatal(err)
	}
	return same
}

func TestKnownVerifier(t *testing.T) {
	if !matches(t, pencil, "pencil") || matches(t, pencil, "Pencil") {
		t.Error("the verifier is not that of its password alone")
	}
}

func TestPasswordsAreNormalized(t *testing.T) {
	for _, c := range []struct {
		set, given string
		same       bool
	}{
		{"I\u00adX", "\u2168", true},
		{"a\u00a0b", "a b", true},
		// SASLprep refuses these, so they count as they are.
		{"\u2168\a", "IX\a", false},
		{"\xff", "\xfe", false},
		{"\u00ad", "", false},
	} {
		verifier, err := Hashing{2}.Verifier(t.Context(), c.set)
		if err != nil || !matches(t, verifier, c.set) || matches(t, verifier, c.given) != c.same {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestParseRefusesOtherText(t *testing.T) {
	for _, text := range []string{
		"", "pencil", prefix, pencil + ":", pencil[:len(pencil)-4], strings.Replace(pencil, "4096", "0", 1),
		strings.Replace(pencil, "4096", "x", 1), strings.Replace(pencil, "W22Z", "W22!", 1),
	} {
		if _, ok := Parse(text); ok {
			t.Errorf("%q parses", text)
		}
	}
}

func TestHashingCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Hashing{1<<31 - 1}).Verifier(ctx, "x"); err == nil {
		t.Error("no error")
	}
}
