package bind

import (
	"strconv"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// databaseStatement binds a statement about a database, or returns nil.
func (b *binder) databaseStatement(node *ast.Node) (ir.Statement, error) {
	switch n := node.Node.(type) {
	case *ast.Node_CreatedbStmt:
		s := &ir.CreateDatabase{Name: n.CreatedbStmt.Dbname, Template: "template1"}
		var err error
		s.Options, err = b.databaseOptions(n.CreatedbStmt.Options, s)
		return s, err
	case *ast.Node_DropdbStmt:
		return &ir.DropDatabase{Name: n.DropdbStmt.Dbname, IfExists: n.DropdbStmt.MissingOk, Force: len(n.DropdbStmt.Options) != 0}, nil
	case *ast.Node_AlterDatabaseStmt:
		options, err := b.databaseOptions(n.AlterDatabaseStmt.Options, nil)
		return &ir.AlterDatabase{Name: n.AlterDatabaseStmt.Dbname, Options: options}, err
	case *ast.Node_AlterDatabaseSetStmt:
		setting, err := controlSet(n.AlterDatabaseSetStmt.Setstmt)
		return &ir.AlterDatabase{Name: n.AlterDatabaseSetStmt.Dbname, Setting: setting}, err
	case *ast.Node_RenameStmt:
		if n.RenameStmt.RenameType == ast.ObjectType_OBJECT_DATABASE {
			return &ir.AlterDatabase{Name: n.RenameStmt.Subname, NewName: n.RenameStmt.Newname}, nil
		}
	case *ast.Node_AlterOwnerStmt:
		if n.AlterOwnerStmt.ObjectType == ast.ObjectType_OBJECT_DATABASE {
			return &ir.AlterDatabase{Name: n.AlterOwnerStmt.Object.GetString_().GetSval(), Owner: new(roleSpec(n.AlterOwnerStmt.Newowner))}, nil
		}
	}
	return nil, nil
}

// databaseOptions returns what applies a list of options. create is nil for ALTER.
func (b *binder) databaseOptions(options []*ast.Node, create *ir.CreateDatabase) (func(*catalog.Database), error) {
	given := map[string]string{}
	for _, node := range options {
		option := node.GetDefElem()
		name := option.Defname
		if _, twice := given[name]; twice {
			return nil, b.failAt(option.Location, pgerr.SyntaxError, "conflicting or redundant options")
		}
		if !chars.HasWord("allow_connections connection_limit is_template tablespace", name) &&
			(create == nil || !chars.HasWord("owner template encoding locale lc_collate lc_ctype icu_locale builtin_locale locale_provider strategy icu_rules collation_version oid", name)) {
			return nil, b.failAt(option.Location, pgerr.SyntaxError, `option "%s" not recognized`, name)
		}
		if option.Arg != nil {
			given[name] = optionText(option)
			if err := checkDatabaseOption(name, given[name]); err != nil {
				return nil, b.errorAt(option.Location, err)
			}
		}
	}
	for provider, label := range map[string]string{"icu": "ICU", "builtin": "builtin"} {
		if _, ok := given[provider+"_locale"]; ok && !strings.EqualFold(given["locale_provider"], provider) {
			return nil, pgerr.New(pgerr.InvalidObjectDefinition, "%s_LOCALE cannot be specified unless locale provider is %s", strings.ToUpper(provider), label)
		}
	}
	if create != nil {
		if create.Owner.Name = given["owner"]; create.Owner.Name == "" {
			create.Owner.Kind = ir.CurrentRole
		}
		if given["template"] != "" {
			create.Template = given["template"]
		}
	}
	return func(d *catalog.Database) { applyDatabaseOptions(d, given) }, nil
}

func checkDatabaseOption(name, value string) *pgerr.Error {
	lower := strings.ToLower(value)
	switch name {
	case "allow_connections", "is_template":
		if _, ok := datum.ParseBool(value); !ok {
			return errNotBoolean(name)
		}
	case "connection_limit":
		if n, err := strconv.ParseInt(value, 10, 32); err != nil || n < -1 {
			return pgerr.New(pgerr.InvalidParameterValue, "invalid connection limit: %s", value)
		}
	case "tablespace":
		if value != "pg_default" {
			return pgerr.New(pgerr.UndefinedObject, `tablespace "%s" does not exist`, value)
		}
	case "encoding":
		if !chars.HasWord("utf8 utf-8 unicode 6", lower) {
			return pgerr.Unsupported(`the database encoding "%s"`, value)
		}
	case "strategy":
		if !chars.HasWord("wal_log file_copy", lower) {
			return pgerr.New(pgerr.InvalidParameterValue, `invalid create database strategy "%s"`, value)
		}
	case "locale_provider":
		if !chars.HasWord("builtin icu libc", lower) {
			return pgerr.New(pgerr.InvalidObjectDefinition, "unrecognized locale provider: %s", value)
		}
	case "icu_rules", "collation_version", "oid":
		return pgerr.Unsupported("the database option %s", strings.ToUpper(name))
	}
	return nil
}

func applyDatabaseOptions(d *catalog.Database, given map[string]string) {
	if provider, ok := given["locale_provider"]; ok {
		d.Provider = map[string]byte{"builtin": 'b', "icu": 'i', "libc": 'c'}[strings.ToLower(provider)]
	}
	if locale, ok := given["locale"]; ok {
		if d.Collate, d.Ctype = locale, locale; d.Provider != 'c' {
			d.Locale = locale
		}
	}
	for name, value := range given {
		on, _ := datum.ParseBool(value)
		switch name {
		case "allow_connections":
			d.RefusesConnections = !on
		case "is_template":
			d.IsTemplate = on
		case "connection_limit":
			n, _ := strconv.ParseInt(value, 10, 32)
			d.ConnectionLimit = int32(n)
		case "lc_collate":
			d.Collate = value
		case "lc_ctype":
			d.Ctype = value
		case "icu_locale", "builtin_locale":
			d.Locale = value
		}
	}
}
