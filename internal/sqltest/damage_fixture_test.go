package sqltest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/internal/storage/vfs"
)

// A specimen is a directory with every kind of structure, which tests damage in an overlay.
type specimen struct {
	config
	// crashed specimens have a log to replay.
	crashed bool
	files   vfs.FS
	// owners describes the relation of each generation, as errors do.
	owners map[string]string
}

var (
	specimenSchema = []string{
		`CREATE FUNCTION noise(seed int, n int) RETURNS text LANGUAGE sql IMMUTABLE
			AS 'SELECT string_agg(md5(seed || $$-$$ || i), $$$$ ORDER BY i) FROM generate_series(1, n) i'`,
		`CREATE TABLE items (id serial, kind int, name text, price numeric, weight float8, PRIMARY KEY (id) INCLUDE (weight))`,
		`INSERT INTO items (kind, name, price, weight) SELECT i % 7, 'item ' || i, i * 0.25, sqrt(i) FROM generate_series(1, 800) i`,
		`CREATE INDEX items_name ON items (upper(name)) INCLUDE (price) WHERE kind = 3`,
		`CREATE TABLE notes (id int, body text)`,
		`INSERT INTO notes VALUES (1, noise(1, 200)), (2, noise(2, 2100)), (3, repeat('abc', 4000))`,
		`INSERT INTO notes VALUES (4, noise(4, 300))`,
		`CREATE TABLE bystander (id int PRIMARY KEY); INSERT INTO bystander VALUES (1)`,
		`CREATE SEQUENCE tickets; SELECT setval('tickets', 41)`,
		`DELETE FROM items WHERE id BETWEEN 100 AND 220`,
		`VACUUM`,
		`CREATE MATERIALIZED VIEW totals WITH (incremental) AS SELECT kind, count(*), avg(price) FROM items GROUP BY kind`,
		`UPDATE items SET price = price + 1 WHERE id IN (5, 790)`,
		`CREATE DATABASE other`,
		// So many generations call for a manifest.
		`BEGIN; DO 'BEGIN FOR i IN 1..260 LOOP EXECUTE $$CREATE SEQUENCE s$$ || i; END LOOP; END'; ROLLBACK`,
		`VACUUM bystander`,
	}
	specimenChanges = []string{
		`INSERT INTO items (kind, name, price) SELECT 3, 'late ' || i, i FROM generate_series(1, 30) i`,
		`DELETE FROM items WHERE id = 795`,
		`INSERT INTO notes VALUES (5, noise(5, 100))`,
		`COMMENT ON TABLE items IS 'changed'`,
		`INSERT INTO bystander VALUES (2)`,
	}
)

var specimens struct {
	sync.Once
	all []*specimen
}

// allSpecimens has each method, closed and crashed.
func allSpecimens(t *testing.T) []*specimen {
	specimens.Do(func() {
		for _, method := range methods {
			specimens.all = append(specimens.all, makeSpecimens(t, config{method: method, catalog: method, tiny: true, manual: true})...)
		}
	})
	if len(specimens.all) != 2*len(methods) {
		t.Fatal("the specimens could not be made")
	}
	return specimens.all
}

func makeSpecimens(t *testing.T, c config) []*specimen {
	files := vfs.NewMem()
	db, err := c.open(files)
	noError(t, err)
	conn := db.connect(t)
	for _, sql := range specimenSchema {
		conn.must(sql)
	}
	db.connectToOther(t).must(`CREATE SCHEMA far; CREATE TABLE far.away AS SELECT i FROM generate_series(1, 50) i`)
	conn.must("CHECKPOINT")
	for _, sql := range specimenChanges {
		conn.must(sql)
	}
	crashed, owners := copyFiles(t, files), ownersOf(db.engine)
	db.finish(t)
	return []*specimen{{c, false, files, owners}, {c, true, crashed, owners}}
}

func (s *specimen) String() string { return fmt.Sprintf("%s, crashed %v", s.method, s.crashed) }

func ownersOf(e *engine.Engine) map[string]string {
	owners := map[string]string{}
	for _, database := range e.Databases() {
		txn, schema := database.Connect().Begin(), database.Committed()
		snapshot := txn.Latest()
		for _, id := range schema.Relations() {
			rel := schema.Object(id).(*catalog.Relation)
			name := rel.Name
			if n, ok := schema.Object(rel.Namespace).(*catalog.Namespace); ok {
				name = n.Name + "." + name
			}
			owners[strconv.FormatUint(txn.StorageID(rel, snapshot), 10)] = fmt.Sprintf("%s %q", rel.Kind, name)
		}
		snapshot.Release()
		txn.Abort()
	}
	return owners
}

// ownerOf returns how an error must begin to name the owner of a file in data/.
func (s *specimen) ownerOf(file string) string {
	generation, _, _ := strings.Cut(filepath.Base(file), ".")
	if owner, ok := s.owners[generation]; ok {
		return owner
	}
	return "the catalog of database"
}

// filesOf returns the files whose owner's description starts with a prefix.
func (s *specimen) filesOf(t *testing.T, owner string) (files []string) {
	for _, name := range listFiles(t, s.files, "db/data") {
		if strings.HasPrefix(s.ownerOf(name), owner) {
			files = append(files, name)
		}
	}
	if len(files) == 0 {
		t.Fatalf("%s has no files", owner)
	}
	return files
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func overlayOf(files vfs.FS) vfs.FS { return vfs.NewOverlay(files, vfs.NewMem(), ".") }

func listFiles(t *testing.T, files vfs.FS, dir string) (paths []string) {
	names, err := files.List(dir)
	noError(t, err)
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := files.List(path); err != nil {
			paths = append(paths, path)
		} else {
			paths = append(paths, listFiles(t, files, path)...)
		}
	}
	return paths
}

// copyFiles returns what killing the process would leave.
func copyFiles(t *testing.T, files vfs.FS) vfs.FS {
	copied := vfs.NewMem()
	noError(t, vfs.MkdirAll(copied, "db/data"))
	for _, name := range listFiles(t, files, "db") {
		noError(t, vfs.MkdirAll(copied, filepath.Dir(name)))
		putFile(t, copied, name, getFile(t, files, name))
	}
	return copied
}

func getFile(t *testing.T, files vfs.FS, name string) []byte {
	t.Helper()
	data, err := vfs.ReadFile(files, name)
	noError(t, err)
	return data
}

func putFile(t *testing.T, files vfs.FS, name string, data []byte) {
	t.Helper()
	f, err := files.Create(name)
	noError(t, err)
	_, err = io.NewOffsetWriter(f, 0).Write(data)
	noError(t, errors.Join(err, f.Truncate(int64(len(data))), f.Close()))
}

func (db *database) connectToOther(t *testing.T) client {
	t.Helper()
	c, err := db.connectTo(t, "other")
	noError(t, err)
	return c
}

// findings returns what barge check says of a directory.
func findings(t *testing.T, files vfs.FS) []error {
	settings, err := session.NewConfig()
	noError(t, err)
	err = engine.CheckDirectory(context.Background(), engine.Options{Dir: "db", FS: files}, session.Evaluator(settings))
	if err == nil {
		return nil
	}
	return err.(interface{ Unwrap() []error }).Unwrap()
}

// blames reports whether an error, from the engine or from a client, is XX001 and has some texts.
func blames(err error, texts ...string) bool {
	if err == nil || !strings.HasSuffix(err.Error(), "(SQLSTATE XX001)") {
		return false
	}
	for _, text := range texts {
		if !strings.Contains(err.Error(), text) {
			return false
		}
	}
	return true
}
