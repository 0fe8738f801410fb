package sysview

import (
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// A securable is a kind of object that privileges are held on.
type securable struct {
	function, privileges string
	// find fails if a name is not that of such an object, and reports whether an id is.
	find func(c call, arg int) (bool, error)
}

// providePrivileges adds the has_*_privilege functions. The one user holds
// every privilege, so they only check what they are asked about.
func providePrivileges() {
	const ofTables = "SELECT INSERT UPDATE REFERENCES"
	tables := byRegName(sqltype.Regclass, func(s *Source, id catalog.OID) bool { return s.relation(id) != nil })
	for _, s := range []securable{
		{"has_table_privilege", ofTables + " DELETE TRUNCATE TRIGGER MAINTAIN", tables},
		{"has_any_column_privilege", ofTables, tables},
		{"has_sequence_privilege", "USAGE SELECT UPDATE", findSequence},
		{"has_schema_privilege", "CREATE USAGE", findSchema},
		{"has_database_privilege", "CREATE CONNECT TEMPORARY TEMP", findDatabase},
		{"has_function_privilege", "EXECUTE", byRegName(sqltype.Regprocedure, func(s *Source, id catalog.OID) bool {
			_, ok := s.routine(id)
			return ok
		})},
		{"has_type_privilege", "USAGE", byRegName(sqltype.Regtype, func(s *Source, id catalog.OID) bool {
			_, ok := s.Catalog.TypeByID(id)
			return ok
		})},
	} {
		for _, object := range []sqltype.Type{sqltype.Text, sqltype.Oid} {
			provideWord(s.function, sqltype.Bool, s.holds, object, sqltype.Text)
			provideWord(s.function, sqltype.Bool, s.holds, sqltype.Name, object, sqltype.Text)
			provideWord(s.function, sqltype.Bool, s.holds, sqltype.Oid, object, sqltype.Text)
		}
	}
}

func (s securable) holds(c call) (_ int64, known bool, err error) {
	last := len(c.args) - 1
	if last == 2 && (c.isText(0) && c.text(0) != c.User || !c.isText(0) && c.id(0) != owner) {
		if c.isText(0) && c.text(0) != "public" && c.text(0) != databaseOwner.name {
			return 0, false, pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, c.text(0))
		}
		return 0, false, pgerr.Unsupported("%s for a role other than the current one", s.function)
	}
	if known, err = s.find(c, last-1); err != nil {
		return 0, false, err
	}
	for privilege := range strings.SplitSeq(c.text(last), ",") {
		privilege = strings.TrimSpace(privilege)
		if !slices.Contains(strings.Fields(s.privileges), strings.TrimSuffix(strings.ToUpper(privilege), " WITH GRANT OPTION")) {
			return 0, false, pgerr.New(pgerr.InvalidParameterValue, `unrecognized privilege type: "%s"`, privilege)
		}
	}
	return 1, known, nil
}

// regID returns an argument that is an id, or the id that it names as a value of a reg* type.
func (c call) regID(arg int, t sqltype.Type) (catalog.OID, error) {
	if !c.isText(arg) {
		return c.id(arg), nil
	}
	v := vector.New(t)
	err := c.Source.speller(c.statement.Ctx, false).Names.TextParser(t)(c.Style, []byte(c.text(arg)), v, v.Extend(1))
	return catalog.OID(v.Words[0]), err
}

func byRegName(t sqltype.Type, exists func(*Source, catalog.OID) bool) func(call, int) (bool, error) {
	return func(c call, arg int) (bool, error) {
		id, err := c.regID(arg, t)
		return exists(c.Source, id), err
	}
}

func findSequence(c call, arg int) (bool, error) {
	id, err := c.regID(arg, sqltype.Regclass)
	r := c.relation(id)
	if r != nil && r.Sequence == nil {
		return false, pgerr.New(pgerr.WrongObjectType, `"%s" is not a sequence`, r.Name)
	}
	return r != nil, err
}

func findSchema(c call, arg int) (bool, error) {
	if !c.isText(arg) {
		return c.Catalog.NamespaceByID(c.id(arg)) != nil, nil
	}
	if c.Catalog.Namespace(c.text(arg)) == nil {
		return false, pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, c.text(arg))
	}
	return true, nil
}

func findDatabase(c call, arg int) (bool, error) {
	e, err := c.database(arg)
	return e != nil, err
}
