package sqltest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/barge/barge/internal/storage/vfs"
)

var (
	transferSeed  = flag.Uint64("transfer-seed", 1, "seed of the random transfers")
	transferSteps = flag.Int("transfer-steps", 120, "transactions for each connection of the random transfers")
)

const (
	accounts = 1500
	// hotAccounts take most transfers, so that transactions meet.
	hotAccounts = 6
)

// balanced fails with 22012 unless a table has every account once, and all the money.
func balanced(table string) string {
	return fmt.Sprintf("SELECT 1 / (count(*) = %d AND count(DISTINCT id) = %[1]d AND sum(balance) = 0)::int FROM %s", accounts, table)
}

// A teller runs random transactions on one connection.
type teller struct {
	client
	*rand.Rand
	name string
}

func (c teller) account() int {
	if c.IntN(4) > 0 {
		return 1 + c.IntN(hotAccounts)
	}
	return 1 + c.IntN(accounts)
}

// move changes one balance, in one of the ways in which SQL can.
func (c teller) move(id, amount int) []string {
	var sql string
	switch c.IntN(6) {
	case 0:
		sql = "INSERT INTO accounts VALUES (%[1]d, 0, 0, '') ON CONFLICT (id) DO UPDATE SET balance = accounts.balance + %[2]d"
	case 1:
		sql = "MERGE INTO accounts USING (SELECT %d AS k) s ON id = k WHEN MATCHED THEN UPDATE SET balance = balance + %d"
	case 2:
		sql = "UPDATE accounts SET balance = balance + %[2]d, branch = (branch + 1) %% 7 WHERE id = %[1]d"
	case 3:
		sql = "WITH l AS (SELECT id, balance FROM accounts WHERE id = %d FOR NO KEY UPDATE) UPDATE accounts a SET balance = l.balance + %d FROM l WHERE a.id = l.id"
	default:
		sql = "UPDATE accounts SET balance = balance + %[2]d WHERE id = %[1]d"
	}
	return []string{fmt.Sprintf(sql, id, amount), fmt.Sprintf("INSERT INTO ledger VALUES (%d, %d)", id, amount)}
}

func (c teller) transaction() []string {
	begin := []string{"BEGIN ISOLATION LEVEL " + []string{"READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"}[c.IntN(3)]}
	amount := 1 + c.IntN(100)
	debit, credit := c.move(c.account(), -amount), c.move(c.account(), amount)
	switch n := c.IntN(40); {
	case n < 18:
		return slices.Concat(begin, debit, credit, []string{"COMMIT"})
	case n < 22:
		return slices.Concat(begin, debit, []string{"ROLLBACK"})
	case n < 26:
		undone := []string{"SAVEPOINT s", "UPDATE accounts SET balance = 9 WHERE id % 50 = 1", "DELETE FROM ledger WHERE amount = 7", "ROLLBACK TO s"}
		return slices.Concat(begin, debit, undone, credit, []string{"COMMIT"})
	case n < 28:
		return []string{"DROP TABLE IF EXISTS " + c.name, "CREATE TABLE " + c.name + " AS SELECT * FROM accounts", balanced(c.name)}
	case n < 29:
		return []string{fmt.Sprintf("UPDATE accounts SET note = md5(note) WHERE id > %d", c.IntN(accounts))}
	case n < 33:
		return []string{[]string{"VACUUM accounts", "VACUUM (FREEZE, ANALYZE) accounts", "VACUUM ledger", "CHECKPOINT"}[c.IntN(4)]}
	case n < 34:
		return []string{[]string{"VACUUM FULL accounts", "REINDEX TABLE accounts", "REINDEX INDEX CONCURRENTLY by_branch"}[c.IntN(3)]}
	}
	// The same rows must be found through the table and through each index.
	byIndex := "(SELECT * FROM accounts WHERE branch IN (0, 1, 2, 3, 4, 5, 6)) a"
	agree := "SELECT 1 / (coalesce((SELECT sum(amount) FROM ledger WHERE id = 1), 0) = balance)::int FROM accounts WHERE id = 1"
	return slices.Concat(begin, []string{balanced("accounts"), balanced(byIndex), agree, balanced("(SELECT * FROM accounts WHERE id > 0) a"), "COMMIT"})
}

// work returns the number of transactions that ran to their end.
func (c teller) work(steps int) (completed int) {
next:
	for range steps {
		for _, sql := range c.transaction() {
			_, err := c.run(sql, "")
			if code := codeOf(err); code == "40001" || code == "40P01" {
				_, err = c.run("ROLLBACK", "")
				if err == nil {
					continue next
				}
			}
			if err != nil {
				c.t.Errorf("%s: %v", sql, err)
				return completed
			}
		}
		completed++
	}
	return completed
}

func TestRandomTransfers(t *testing.T) {
	const connections = 6
	t.Logf("seed %d", *transferSeed)
	for _, method := range methods {
		t.Run(method, func(t *testing.T) {
			db := config{method: method, tiny: true, workers: 2}.start(t, vfs.NewMem())
			admin := db.connect(t)
			admin.must(fmt.Sprintf(`CREATE TABLE accounts (id int PRIMARY KEY, balance bigint NOT NULL, branch int, note text);
				INSERT INTO accounts SELECT g, 0, g %% 7, '' FROM generate_series(1, %d) g; CREATE INDEX by_branch ON accounts (branch);
				CREATE TABLE ledger (id int REFERENCES accounts, amount int); CREATE INDEX ON ledger (id)`, accounts))
			var wg sync.WaitGroup
			for i := range connections {
				c := teller{db.connect(t), rand.New(rand.NewPCG(*transferSeed, uint64(i))), fmt.Sprint("copy", i)}
				wg.Go(func() {
					if n := c.work(*transferSteps); n < *transferSteps/8 {
						t.Errorf("only %d transactions completed", n)
					}
					// A connection that has failed may hold locks.
					c.Conn().Close()
				})
			}
			wg.Wait()
			admin.must(balanced("accounts"))
			admin.expect(`SELECT count(*) FROM accounts LEFT JOIN (SELECT id, sum(amount) FROM ledger GROUP BY id) l USING (id)
				WHERE balance <> coalesce(sum, 0)`, "0")
		})
	}
}
