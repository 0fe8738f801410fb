package bargetest_test

import (
	"context"
	"testing"

	"github.com/barge/barge/bargetest"
)

var schema = bargetest.NewTemplate(func(ctx context.Context, db *bargetest.DB) error {
	_, err := db.SQL().ExecContext(ctx, `CREATE TABLE users (id serial PRIMARY KEY, name text UNIQUE);
		INSERT INTO users (name) VALUES ('root')`)
	return err
})

// TestSignUp is how a package's tests use a template.
func TestSignUp(t *testing.T) {
	t.Parallel()
	db := schema.Clone(t).SQL()

	var id int
	if err := db.QueryRow(`INSERT INTO users (name) VALUES ('ada') RETURNING id`).Scan(&id); err != nil || id != 2 {
		t.Errorf("got id %d, %v", id, err)
	}
}
