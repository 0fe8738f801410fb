package bind

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"
)

// This file spells the parser's node types as SQL, for refusing them by name.

var wordStart = regexp.MustCompile(`([a-z])([A-Z])`)

// sqlWords turns CreateDomain into CREATE DOMAIN.
func sqlWords(camel string) string {
	return strings.ToUpper(wordStart.ReplaceAllString(camel, "$1 $2"))
}

// statementNames has the statements whose node types are not named after them.
var statementNames = map[string]string{
	"AlterDatabaseRefreshColl": "ALTER DATABASE",
	"AlterDatabaseSet":         "ALTER DATABASE",
	"AlterEventTrig":           "ALTER EVENT TRIGGER",
	"AlterExtensionContents":   "ALTER EXTENSION",
	"AlterFdw":                 "ALTER FOREIGN DATA WRAPPER",
	"AlterForeignServer":       "ALTER SERVER",
	"AlterObjectDepends":       "ALTER ... DEPENDS ON EXTENSION",
	"AlterOpFamily":            "ALTER OPERATOR FAMILY",
	"AlterRoleSet":             "ALTER ROLE",
	"AlterSeq":                 "ALTER SEQUENCE",
	"AlterStats":               "ALTER STATISTICS",
	"AlterTSConfiguration":     "ALTER TEXT SEARCH CONFIGURATION",
	"AlterTSDictionary":        "ALTER TEXT SEARCH DICTIONARY",
	"AlterTableMoveAll":        "ALTER ... ALL IN TABLESPACE",
	"AlterTableSpaceOptions":   "ALTER TABLESPACE",
	"CheckPoint":               "CHECKPOINT",
	"ClosePortal":              "CLOSE",
	"ConstraintsSet":           "SET CONSTRAINTS",
	"Create":                   "CREATE TABLE",
	"CreateAm":                 "CREATE ACCESS METHOD",
	"CreateEventTrig":          "CREATE EVENT TRIGGER",
	"CreateFdw":                "CREATE FOREIGN DATA WRAPPER",
	"CreateForeignServer":      "CREATE SERVER",
	"CreateOpClass":            "CREATE OPERATOR CLASS",
	"CreateOpFamily":           "CREATE OPERATOR FAMILY",
	"CreatePLang":              "CREATE LANGUAGE",
	"CreateRange":              "CREATE TYPE ... AS RANGE",
	"CreateSeq":                "CREATE SEQUENCE",
	"CreateStats":              "CREATE STATISTICS",
	"CreateTableSpace":         "CREATE TABLESPACE",
	"Createdb":                 "CREATE DATABASE",
	"DropTableSpace":           "DROP TABLESPACE",
	"Dropdb":                   "DROP DATABASE",
	"Index":                    "CREATE INDEX",
	"RefreshMatView":           "REFRESH MATERIALIZED VIEW",
	"Rule":                     "CREATE RULE",
	"SecLabel":                 "SECURITY LABEL",
	"Transaction":              "transaction control in a function",
	"VariableSet":              "SET in a function",
	"VariableShow":             "SHOW in a function",
	"View":                     "CREATE VIEW",
}

func statementName(node *ast.Node) string {
	either := func(condition bool, yes, no string) string {
		if condition {
			return yes
		}
		return no
	}
	switch n := node.GetNode().(type) {
	case *ast.Node_SelectStmt:
		return either(leftmost(n.SelectStmt).IntoClause != nil, "SELECT INTO", "SELECT")
	case *ast.Node_VacuumStmt:
		return either(n.VacuumStmt.IsVacuumcmd, "VACUUM", "ANALYZE")
	case *ast.Node_GrantRoleStmt:
		return either(n.GrantRoleStmt.IsGrant, "GRANT", "REVOKE")
	case *ast.Node_FetchStmt:
		return either(n.FetchStmt.Ismove, "MOVE", "FETCH")
	case *ast.Node_DefineStmt:
		return either(n.DefineStmt.Kind == ast.ObjectType_OBJECT_TYPE, "CREATE TYPE for a base type", "CREATE "+objectTypeName(n.DefineStmt.Kind))
	case *ast.Node_AlterFunctionStmt:
		return "ALTER " + objectTypeName(n.AlterFunctionStmt.Objtype)
	}
	message := node.ProtoReflect()
	field := message.WhichOneof(message.Descriptor().Oneofs().Get(0))
	name := strings.TrimSuffix(string(field.Message().Name()), "Stmt")
	return cmp.Or(statementNames[name], sqlWords(name))
}

var objectTypeNames = map[ast.ObjectType]string{
	ast.ObjectType_OBJECT_FDW:             "FOREIGN DATA WRAPPER",
	ast.ObjectType_OBJECT_FOREIGN_SERVER:  "SERVER",
	ast.ObjectType_OBJECT_LARGEOBJECT:     "LARGE OBJECT",
	ast.ObjectType_OBJECT_MATVIEW:         "MATERIALIZED VIEW",
	ast.ObjectType_OBJECT_OPCLASS:         "OPERATOR CLASS",
	ast.ObjectType_OBJECT_OPFAMILY:        "OPERATOR FAMILY",
	ast.ObjectType_OBJECT_STATISTIC_EXT:   "STATISTICS",
	ast.ObjectType_OBJECT_TSCONFIGURATION: "TEXT SEARCH CONFIGURATION",
	ast.ObjectType_OBJECT_TSDICTIONARY:    "TEXT SEARCH DICTIONARY",
	ast.ObjectType_OBJECT_TSPARSER:        "TEXT SEARCH PARSER",
	ast.ObjectType_OBJECT_TSTEMPLATE:      "TEXT SEARCH TEMPLATE",
}

func objectTypeName(t ast.ObjectType) string {
	return cmp.Or(objectTypeNames[t], strings.ReplaceAll(strings.TrimPrefix(t.String(), "OBJECT_"), "_", " "))
}

var alterActionNames = map[ast.AlterTableType]string{
	ast.AlterTableType_AT_AddInherit:         "INHERIT",
	ast.AlterTableType_AT_AddOf:              "OF",
	ast.AlterTableType_AT_DisableRowSecurity: "DISABLE ROW LEVEL SECURITY",
	ast.AlterTableType_AT_DropInherit:        "NO INHERIT",
	ast.AlterTableType_AT_ForceRowSecurity:   "FORCE ROW LEVEL SECURITY",
	ast.AlterTableType_AT_NoForceRowSecurity: "NO FORCE ROW LEVEL SECURITY",
	ast.AlterTableType_AT_SetOptions:         "ALTER COLUMN ... SET (options)",
	ast.AlterTableType_AT_ResetOptions:       "ALTER COLUMN ... RESET (options)",
	ast.AlterTableType_AT_DropOf:             "NOT OF",
	ast.AlterTableType_AT_EnableRowSecurity:  "ENABLE ROW LEVEL SECURITY",
}

func alterActionName(t ast.AlterTableType) string {
	return cmp.Or(alterActionNames[t], sqlWords(strings.Replace(strings.TrimPrefix(t.String(), "AT_"), "Trig", "Trigger", 1)))
}
