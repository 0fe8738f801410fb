// Package password turns passwords into the SCRAM-SHA-256 verifiers of RFC 5802 and
// RFC 7677, in the text form in which PostgreSQL stores and dumps them:
//
//	SCRAM-SHA-256$<iterations>:<salt>$<stored key>:<server key>
//
// The salt and the keys are in base64. No error of this package quotes its input.
package password

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/xdg-go/stringprep"

	"github.com/barge/barge/internal/work"
)

const (
	prefix = "SCRAM-SHA-256$"
	// DefaultIterations and SaltBytes are PostgreSQL's.
	DefaultIterations = 4096
	SaltBytes         = 16
)

// SCRAM is a verifier.
type SCRAM struct {
	Iterations                 int
	Salt, StoredKey, ServerKey []byte
}

// Hashing says how hard a new verifier is to attack.
type Hashing struct{ Iterations int }

// Verifier returns the verifier of a password, with a new salt and the default iterations.
func Verifier(password string) (string, error) {
	return Hashing{DefaultIterations}.Verifier(context.Background(), password)
}

// Verifier returns the verifier of a password, with a new salt.
func (h Hashing) Verifier(ctx context.Context, password string) (string, error) {
	salt := make([]byte, SaltBytes)
	rand.Read(salt)
	v, err := derive(ctx, password, salt, h.Iterations)
	if err != nil {
		return "", err
	}
	text := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("%s%d:%s$%s:%s", prefix, v.Iterations, text(v.Salt), text(v.StoredKey), text(v.ServerKey)), nil
}

// Matches reports whether the verifier is that of a password.
func (v SCRAM) Matches(ctx context.Context, password string) (bool, error) {
	other, err := derive(ctx, password, v.Salt, v.Iterations)
	return err == nil && hmac.Equal(v.ServerKey, other.ServerKey), err
}

// derive does the rounds of PBKDF2 itself, since a client chooses their number and must
// be able to cancel them.
func derive(ctx context.Context, password string, salt []byte, iterations int) (SCRAM, error) {
	mac := hmac.New(sha256.New, []byte(normalize(password)))
	mac.Write(salt)
	mac.Write([]byte{0, 0, 0, 1})
	round := mac.Sum(nil)
	salted := append([]byte(nil), round...)
	for i := 1; i < iterations; i++ {
		if i%DefaultIterations == 0 && ctx.Err() != nil {
			return SCRAM{}, work.Err(ctx)
		}
		mac.Reset()
		mac.Write(round)
		round = mac.Sum(round[:0])
		subtle.XORBytes(salted, salted, round)
	}
	key := func(label string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(label))
		return mac.Sum(nil)
	}
	stored := sha256.Sum256(key("Client Key"))
	return SCRAM{iterations, salt, stored[:], key("Server Key")}, nil
}

// normalize applies SASLprep. Like libpq, it leaves alone a password that this refuses.
func normalize(password string) string {
	if prepared, err := stringprep.SASLprep.Prepare(password); err == nil && prepared != "" && utf8.ValidString(password) {
		return prepared
	}
	return password
}

// Parse reads a verifier, and reports whether the text is one.
func Parse(text string) (v SCRAM, ok bool) {
	rest, ok := strings.CutPrefix(text, prefix)
	if !ok {
		return SCRAM{}, false
	}
	next := func(separator string) (field string) {
		field, rest, _ = strings.Cut(rest, separator)
		return field
	}
	decode := func(field string) []byte {
		b, err := base64.StdEncoding.DecodeString(field)
		ok = ok && err == nil
		return b
	}
	iterations, err := strconv.ParseInt(next(":"), 10, 32)
	v.Iterations, v.Salt, v.StoredKey = int(iterations), decode(next("$")), decode(next(":"))
	v.ServerKey = decode(rest)
	return v, ok && err == nil && iterations > 0 && len(v.StoredKey) == sha256.Size && len(v.ServerKey) == sha256.Size
}

// IsMD5 reports whether a text has the form of PostgreSQL's older hashes.
func IsMD5(text string) bool {
	digits, ok := strings.CutPrefix(text, "md5")
	return ok && len(digits) == 32 && strings.Trim(digits, "0123456789abcdef") == ""
}
