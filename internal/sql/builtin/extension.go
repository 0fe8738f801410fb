package builtin

import "github.com/barge/barge/internal/sql/ir"

func addExtensions(t *table) {
	t.extension("citext", addCitext)
	t.extension("uuid-ossp", addUUIDGenerators)
	t.extension("pgcrypto", addCrypto)
}

// extension adds a family of functions and operators that are seen only where an
// extension has been created. Its casts need no mark, since nor is its type seen.
func (t *table) extension(name string, family func(*table)) {
	own := *t
	own.functions, own.operators = map[string][]*ir.Func{}, map[string][]*ir.Func{}
	family(&own)
	merge := func(into, from map[string][]*ir.Func) {
		for key, overloads := range from {
			for _, f := range overloads {
				f.Extension = name
			}
			into[key] = append(into[key], overloads...)
		}
	}
	merge(t.functions, own.functions)
	merge(t.operators, own.operators)
}
