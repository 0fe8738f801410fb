package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"golang.org/x/term"

	"github.com/barge/barge/internal/password"
)

// askPassword reads a line from the terminal without showing it.
func (s *shell) askPassword(prompt string) (string, error) {
	fd, ok := terminal(s.Stdin)
	if !ok {
		return "", errors.New("a password can be asked for only on a terminal")
	}
	fmt.Fprint(s.Stderr, harmless(prompt))
	defer fmt.Fprintln(s.Stderr)
	typed, err := term.ReadPassword(fd)
	return string(typed), err
}

// changePassword sends only a verifier, so that no log can hold the password.
func (s *shell) changePassword(ctx context.Context, c *call) error {
	role := cmp.Or(unquote(c.arg(0)), s.user())
	typed, err := s.askPassword(`Enter new password for user "` + role + `": `)
	if err != nil {
		return err
	}
	again, err := s.askPassword("Enter it again: ")
	switch {
	case err != nil:
		return err
	case typed != again:
		return errors.New("the passwords differ")
	case typed == "":
		return errors.New("the password is empty")
	}
	verifier, err := password.Verifier(typed)
	if err != nil {
		return err
	}
	return s.execute(ctx, request{sql: "ALTER ROLE " + pgx.Identifier{role}.Sanitize() + " PASSWORD '" + verifier + "'"})
}
