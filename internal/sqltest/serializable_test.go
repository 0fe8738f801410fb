package sqltest

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
)

func TestDistantDuplicates(t *testing.T) {
	const rows = "SELECT n % 50000, n FROM generate_series(0, 50009) n"
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.expectError("CREATE TABLE t (k int PRIMARY KEY, n int); INSERT INTO t "+rows, "23505")
		c.must("CREATE TABLE t (k int PRIMARY KEY, n int)")
		c.expectError("INSERT INTO t "+rows, "23505")
		c.expectError("INSERT INTO t "+rows+" ON CONFLICT (k) DO UPDATE SET n = excluded.n", "21000")
		c.expect("INSERT INTO t "+rows+" ON CONFLICT DO NOTHING", "INSERT 0 50000")
		c.expect("SELECT count(*), max(n) FROM t", "50000|49999")
	})
}

// serializably runs a function on each of several connections, many times.
func serializably(t *testing.T, db *database, f func(c client, number int, r *rand.Rand) error) {
	var wg sync.WaitGroup
	for number := range 6 {
		c, r := db.connect(t), rand.New(rand.NewPCG(uint64(number), 0))
		c.must("SET default_transaction_isolation = serializable")
		wg.Go(func() {
			for range 100 {
				if err := f(c, number, r); err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	wg.Wait()
}

// Each transaction books a room if it has fewer than two bookings, or frees it. A
// third booking would fail the division.
func TestSerializableKeepsARuleAcrossRows(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		db.connect(t).must("CREATE TABLE booking (room int, guest int); CREATE INDEX ON booking (room)")
		serializably(t, db, func(c client, guest int, r *rand.Rand) error {
			room := r.IntN(3)
			count := fmt.Sprintf("(SELECT count(*) FROM booking WHERE room = %d)", room)
			change := fmt.Sprintf("INSERT INTO booking SELECT %d, %d WHERE %s < 2", room, guest, count)
			if r.IntN(4) == 0 {
				change = fmt.Sprintf("DELETE FROM booking WHERE room = %d", room)
			}
			for _, sql := range []string{"BEGIN", change, "SELECT 1 / (" + count + " < 3)::int", "COMMIT"} {
				if _, err := c.run(sql, ""); err != nil && codeOf(err) != "40001" && codeOf(err) != "25P02" {
					return fmt.Errorf("%s: %w", sql, err)
				}
			}
			return nil
		})
	})
}

func TestSerializableOnDisjointKeysNeverFails(t *testing.T) {
	onBothMethods(t, func(t *testing.T, db *database) {
		c := db.connect(t)
		c.must("CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t SELECT generate_series(0, 5), 0")
		serializably(t, db, func(c client, k int, _ *rand.Rand) error {
			for _, sql := range []string{"BEGIN; SELECT v FROM t WHERE k = %d", "UPDATE t SET v = v + 1 WHERE k = %d; COMMIT"} {
				if _, err := c.run(fmt.Sprintf(sql, k), ""); err != nil {
					return err
				}
			}
			return nil
		})
		c.expect("SELECT min(v), max(v) FROM t", "100|100")
	})
}
