package catalog

import (
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// systemImage has the domains and functions of information_schema, and the schema barge with
// its procedures. Every database's image grows from it, so they are never stored. It is
// read-only once the program has started.
var systemImage = emptyImage()

// DefineSystemObject adds a schema, a type or a function to every database, and returns it as they
// have it. It may be called only while packages are being initialized.
func DefineSystemObject(o Object) Object {
	systemImage = systemImage.with(map[OID]Object{o.ID(): o})
	return systemImage.object(o.ID())
}

// SystemRowType returns the type of the rows of a system relation.
func SystemRowType(id OID) sqltype.Type { return systemRelations.byID[id].rowType }

// checkSystemObject refuses the locks that it takes to change one.
func checkSystemObject(id OID, mode lock.Mode) error {
	if mode <= lock.RowExclusive {
		return nil
	}
	if o := systemImage.object(id); o != nil {
		return pgerr.New(pgerr.InsufficientPrivilege, `permission denied: "%s" is a system object`, NameOf(o))
	}
	return nil
}
