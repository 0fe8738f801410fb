package command

import (
	"context"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// changeDefaults applies a SET or RESET clause to the settings for a database and a role.
// Zero stands for all.
func (x *execution) changeDefaults(ctx context.Context, database, role catalog.OID, clause ir.Statement) error {
	return x.schema().ChangeSettings(ctx, database, role, func(list []catalog.Setting) ([]catalog.Setting, error) {
		return x.applySetting(list, clause)
	})
}

// applySetting changes the stored settings of a function, a role or a database by one clause.
func (x *execution) applySetting(list []catalog.Setting, clause ir.Statement) ([]catalog.Setting, error) {
	named := func(name string) func(catalog.Setting) bool {
		return func(s catalog.Setting) bool { return strings.EqualFold(s.Name, name) }
	}
	switch c := clause.(type) {
	case *ir.Reset:
		if c.All {
			return slices.DeleteFunc(list, func(s catalog.Setting) bool { return x.Session.MayStore(s.Name) == nil }), nil
		}
		return slices.DeleteFunc(list, named(c.Name)), x.Session.MayStore(c.Name)
	case *ir.Set:
		if len(c.Values) == 0 && !c.FromCurrent {
			return x.applySetting(list, &ir.Reset{Name: c.Name})
		}
		setting, err := x.Session.SettingOf(c)
		if i := slices.IndexFunc(list, named(c.Name)); i >= 0 {
			list[i] = setting
			return list, err
		}
		return append(list, setting), err
	}
	return nil, pgerr.Unsupported("a transaction mode as a stored setting")
}
