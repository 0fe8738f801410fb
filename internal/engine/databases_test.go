package engine

import (
	"testing"
	"time"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/storage/vfs"
	"github.com/barge/barge/internal/systable"
)

func TestIdleDatabaseLetsTheHorizonAdvance(t *testing.T) {
	busy, err := Open(Options{Dir: "db", FS: vfs.NewMem(), AutovacuumNaptime: time.Millisecond})
	if err != nil {
		t.Fatal(err)
	}
	defer busy.Close()
	if err := busy.CreateDatabase(t.Context(), catalog.NewDatabase("idle"), busy.SiblingByID(EmptyTemplateOID)); err != nil {
		t.Fatal(err)
	}
	idle := busy.Databases()[3]
	aborted := idle.Connect().Begin()
	w, err := aborted.NewWrite()
	if err != nil {
		t.Fatal(err)
	}
	d := &catalog.Namespace{OID: 1 << 20, Name: "aborted"}
	if _, err := idle.tables.Write(t.Context(), w, []systable.Change{{ID: d.ID(), Entry: systable.Entry{Object: d}}}); err != nil {
		t.Fatal(err)
	}
	aborted.Abort()

	txn := busy.Connect().Begin()
	for range freezeAge {
		if _, err := txn.NewWrite(); err != nil {
			t.Fatal(err)
		}
	}
	if err := txn.Commit(); err != nil {
		t.Fatal(err)
	}
	if err := busy.Autovacuum(t.Context()); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(10 * time.Second); busy.store.FrozenID() <= w.ID(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the aborted stamp in the other database's catalog is never vacuumed")
		}
	}
}
