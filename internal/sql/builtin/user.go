package builtin

import (
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

func addUsers(t *table) {
	nameOf := func(role func(ir.Session) sqltype.OID) ir.Kernel {
		return texts(func(r *row, dst []byte) ([]byte, error) {
			name := r.Catalog.Roles().Name(role(r.Session))
			if name == "" {
				return nil, pgerr.New(pgerr.UndefinedObject, "invalid role OID: %d", role(r.Session))
			}
			return append(dst, name...), nil
		})
	}
	t.fn("current_user", nil, tName, nameOf(ir.Session.CurrentRole), stable, serial)
	t.fn("getpgusername", nil, tName, nameOf(ir.Session.CurrentRole), stable, serial)
	t.fn("session_user", nil, tName, nameOf(ir.Session.SessionRole), stable, serial)
	t.fn("system_user", nil, tText, texts(func(r *row, dst []byte) ([]byte, error) {
		if r.Session.SystemUser() == "" {
			r.setNull()
		}
		return append(dst, r.Session.SystemUser()...), nil
	}), stable, serial)
}
