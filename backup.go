package barge

import (
	"context"

	"github.com/barge/barge/internal/engine"
)

// Backup copies the directory, with all its databases and roles, into dir, which must be
// empty or not exist. The copy holds every transaction that had committed before the call
// and no part of any other, and [Open] opens it as it is. Sessions go on meanwhile.
//
// It returns nil only once the copy has been read back and is on the disk. Damage that it
// finds gives SQLSTATE XX001. The end of ctx stops it, and so does closing db while that is
// still being read. A failure leaves nothing in dir that can be opened. Backups take turns.
// A database in memory gives 0A000.
func (db *DB) Backup(ctx context.Context, dir string) error {
	if err := db.engine.CanBackUp(); err != nil {
		return err
	}
	return engine.Backup{Dir: dir, Methods: db.options.methods}.Save(ctx, db.engine.SendBackup)
}
