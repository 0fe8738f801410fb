package sysview

import (
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/sql/builtin"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// An inquiry is one of the has_*_privilege functions.
type inquiry struct {
	subject string
	class   catalog.Securable
	// find looks for what an argument names. It fails for a name that finds nothing.
	find func(c call, arg int) (h holding, found bool, err error)
}

var textOrID = [...]sqltype.Type{sqltype.Text, systype.Oid}

func providePrivileges() {
	for _, q := range []inquiry{
		{"table", catalog.OnTables, findRelation},
		{"any_column", catalog.OnColumns, findRelation},
		{"sequence", catalog.OnSequences, findSequence},
		{"schema", catalog.OnSchemas, findSchema},
		{"database", catalog.OnDatabases, findDatabase},
		{"function", catalog.OnFunctions, findRoutine},
		{"type", catalog.OnTypes, findType},
		{"language", catalog.OnLanguages, findLanguage},
		{"tablespace", catalog.OnTablespaces, findTablespace},
		{"server", catalog.OnServers, findNone("server")},
		{"foreign_data_wrapper", catalog.OnWrappers, findNone("foreign-data wrapper")},
	} {
		for _, object := range textOrID {
			q.provide(object)
		}
	}
	for _, table := range textOrID {
		inquiry{"column", catalog.OnColumns, findColumn}.provide(table, sqltype.Text)
		inquiry{"column", catalog.OnColumns, findColumn}.provide(table, sqltype.Int2)
		provideWord("row_security_active", sqltype.Bool, func(c call) (int64, bool, error) {
			_, _, err := findRelation(c, 0)
			return 0, true, err
		}, table)
	}
	inquiry{"largeobject", catalog.OnLargeObjects, findNone("large object")}.provide(systype.Oid)
	inquiry{"parameter", catalog.OnParameters, func(call, int) (holding, bool, error) { return holding{}, true, nil }}.provide(sqltype.Text)
}

// provide adds the forms that name an object by some arguments, with and without a role.
func (q inquiry) provide(object ...sqltype.Type) {
	for _, role := range [][]sqltype.Type{nil, {systype.Name}, {systype.Oid}} {
		provideWord("has_"+q.subject+"_privilege", sqltype.Bool, func(c call) (int64, bool, error) {
			yes, known, err := q.answer(c, len(role))
			return choose[int64](yes, 1, 0), known, err
		}, slices.Concat(role, object, []sqltype.Type{sqltype.Text})...)
	}
}

// answer is given the position of the first argument that names the object.
func (q inquiry) answer(c call, first int) (yes, known bool, err error) {
	rights := c.Catalog.Rights()
	switch {
	case first == 0:
	case !c.isText(0):
		rights = c.Catalog.RightsOf(c.id(0))
	case c.text(0) == "public":
		rights = c.Catalog.RightsOf(catalog.Public)
	default:
		role := c.Catalog.Roles().ByName(c.text(0))
		if role == nil {
			return false, false, catalog.ErrNoRole(c.text(0))
		}
		rights = c.Catalog.RightsOf(role.OID)
	}
	h, known, err := q.find(c, first)
	if err != nil {
		return false, false, err
	}
	wanted, wantedOptions, err := builtin.ReadPrivileges(c.text(len(c.args)-1), q.class.All(), q.class.All())
	if err != nil || !known || rights.Superuser() {
		return true, known, err
	}
	holds := func(about catalog.Subject) bool {
		held, options := rights.Held(h.Object, about)
		return held&wanted|options&wantedOptions != 0
	}
	switch {
	case h.Object == nil:
		return rights.Inherits(catalog.BootstrapRole) || q.class.Public()&wanted != 0, true, nil
	case q.subject == "any_column":
		onColumn := func(id int) bool { return holds(catalog.ColumnSubject(id)) }
		return holds(catalog.Itself) || slices.ContainsFunc(h.Object.(relation).LiveColumns(), onColumn), true, nil
	}
	return holds(h.about), true, nil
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

func findRelation(c call, arg int) (holding, bool, error) {
	id, err := c.regID(arg, systype.Regclass)
	r := c.relation(id)
	return itself(r), r != nil, err
}

func findSequence(c call, arg int) (holding, bool, error) {
	h, found, err := findRelation(c, arg)
	if r := h.Object.(relation); found && r.Sequence == nil {
		err = pgerr.New(pgerr.WrongObjectType, `"%s" is not a sequence`, r.Name)
	}
	return h, found, err
}

func findColumn(c call, arg int) (holding, bool, error) {
	h, found, err := findRelation(c, arg)
	if !found || err != nil {
		return h, false, err
	}
	r, id := h.Object.(relation), c.int(arg+1)-1
	if c.isText(arg + 1) {
		if id = r.Column(c.text(arg + 1)); id < 0 && !chars.HasWord("tableoid ctid xmin xmax cmin cmax", c.text(arg+1)) {
			return h, false, catalog.ErrNoColumn(r, c.text(arg+1))
		}
	}
	if id < 0 {
		// A system column has the privileges of its table.
		const systemColumns = 6
		return h, c.isText(arg+1) || id < -1 && id+1 >= -systemColumns, nil
	}
	return holding{r, catalog.ColumnSubject(id)}, id < len(r.Schema.Columns) && !r.Schema.Columns[id].Dropped, nil
}

func findRoutine(c call, arg int) (holding, bool, error) {
	id, err := c.regID(arg, systype.Regprocedure)
	r, found := c.routine(id)
	return r.holding(), found, err
}

func findType(c call, arg int) (h holding, found bool, _ error) {
	id, err := c.regID(arg, systype.Regtype)
	_, found = c.Catalog.TypeByID(id)
	h.Object, h.about = c.Catalog.TypeHolder(id)
	return h, found, err
}

// findAmong looks through a list for a name or an id.
func findAmong[R any](c call, arg int, rows []R, identify func(R) (catalog.OID, string), code pgerr.Code, kind string) (none R, found bool, _ error) {
	for _, row := range rows {
		if id, name := identify(row); c.isText(arg) && name == c.text(arg) || !c.isText(arg) && id == c.id(arg) {
			return row, true, nil
		}
	}
	if c.isText(arg) {
		return none, false, pgerr.New(code, `%s "%s" does not exist`, kind, c.text(arg))
	}
	return none, false, nil
}

func findSchema(c call, arg int) (holding, bool, error) {
	n := c.Catalog.NamespaceByID(c.id(arg))
	if c.isText(arg) {
		if n = c.Catalog.Namespace(c.text(arg)); n == nil {
			return holding{}, false, catalog.ErrNoSchema(c.text(arg))
		}
	}
	return itself(n), n != nil, nil
}

func findDatabase(c call, arg int) (holding, bool, error) {
	identify := func(d *catalog.Database) (catalog.OID, string) { return d.Number, d.Name }
	d, found, err := findAmong(c, arg, databases(c.Source), identify, pgerr.InvalidCatalogName, "database")
	return itself(d), found, err
}

func (l language) identify() (catalog.OID, string) { return l.id, l.name }

func findLanguage(c call, arg int) (holding, bool, error) {
	l, found, err := findAmong(c, arg, languages(c.Source), language.identify, pgerr.UndefinedObject, "language")
	return l.holding(), found, err
}

func findTablespace(c call, arg int) (holding, bool, error) {
	identify := func(unit) (catalog.OID, string) { return defaultTablespace, "pg_default" }
	_, found, err := findAmong(c, arg, single(c.Source), identify, pgerr.UndefinedObject, "tablespace")
	return holding{}, found, err
}

// findNone is for a kind of object that cannot be created.
func findNone(kind string) func(call, int) (holding, bool, error) {
	return func(c call, arg int) (holding, bool, error) {
		return findAmong[holding](c, arg, nil, nil, pgerr.UndefinedObject, kind)
	}
}
