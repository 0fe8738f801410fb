package builtin

import (
	"maps"
	"slices"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/sqltype"
)

// provided is read-only once the program has started.
var provided []*ir.Func

// Provide adds a function that needs the layers above this one, such as those that bind
// a definition in order to show it. It may be called only while packages are being
// initialized.
func Provide(f *ir.Func) { provided = append(provided, f) }

func addDefinitions(t *table) {
	for _, f := range provided {
		t.functions[f.Name] = append(t.functions[f.Name], f)
	}
}

// clockKeywords has the keywords that read the time, with their types. Each has a
// function of its own name, which is now(), so that definitions can be shown as written.
var clockKeywords = map[string]sqltype.Type{
	"current_date": tDate, "current_time": sqltype.Timetz, "current_timestamp": tTimestamptz,
	"localtime": sqltype.Time, "localtimestamp": tTimestamp,
}

// KeywordType returns the type of the keyword that a function stands for, if there is one.
func KeywordType(f *ir.Func) (sqltype.Type, bool) {
	if f.Name == "current_user" || f.Name == "session_user" {
		return tName, true
	}
	t, ok := clockKeywords[f.Name]
	return t, ok
}

// FunctionNames returns the names that calls may use, in order.
func FunctionNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(builtins().functions)), func(name string) bool {
		_, isKeyword := clockKeywords[name]
		return isKeyword
	})
}

// FunctionByOID undoes FunctionOID, or returns nil.
func FunctionByOID(id sqltype.OID) *ir.Func { return builtinByOID(id) }

// FunctionIsVisible reports whether a function's bare name and parameter types find it.
func FunctionIsVisible(r catalog.Resolver, f *catalog.Function) bool {
	n := Names{Catalog: r}
	first, _ := withArgs(n.routines(catalog.Name{Name: f.Name}), n.userRoutine(f).args)
	return first.id == f.OID
}
