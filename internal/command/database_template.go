package command

import (
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// describeCopy returns the description of a new database. Of its template's, it has only
// the locale.
func describeCopy(s *ir.CreateDatabase, template *engine.Engine) (*catalog.Database, error) {
	d, source := catalog.NewDatabase(s.Name), template.Database()
	d.Provider, d.Collate, d.Ctype, d.Locale = source.Provider, source.Collate, source.Ctype, source.Locale
	s.Options(d)
	if _, err := d.Collation(); err != nil {
		return nil, err
	}
	// Many PostgreSQL servers start with a language's locale, which scripts then name without
	// a template. That is harmless for as long as template1 holds no relation.
	if source.Number == engine.EmptyTemplateOID || source.Number == engine.DefaultTemplateOID && template.IsEmpty() {
		return d, nil
	}
	return d, checkSameLocale(d, source)
}

var providerNames = map[byte]string{'b': "builtin", 'c': "libc", 'i': "icu"}

// checkSameLocale keeps indexes from being read in another order than they were built in.
func checkSameLocale(d, template *catalog.Database) error {
	canonical := func(locale string) string {
		if locale == "POSIX" {
			return "C"
		}
		return locale
	}
	for _, part := range []struct{ name, own, template string }{
		{"collation", canonical(d.Collate), canonical(template.Collate)},
		{"LC_CTYPE", canonical(d.Ctype), canonical(template.Ctype)},
		{"locale provider", providerNames[d.Provider], providerNames[template.Provider]},
		{"locale", d.Locale, template.Locale},
	} {
		if part.own != part.template {
			return pgerr.New(pgerr.InvalidParameterValue, "new %s (%s) is incompatible with the %[1]s of the template database (%[3]s)", part.name, part.own, part.template).
				WithHint("Use the same %s as in the template database, or use template0 as template.", part.name)
		}
	}
	return nil
}
