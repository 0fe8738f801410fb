package catalog

import (
	"strings"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/sqltype"
)

func (r *Relation) option(name string) string {
	for _, o := range r.Schema.Options {
		if o.Name == name {
			return o.Value
		}
	}
	return ""
}

// CheckOption returns "local" or "cascaded" for a view that has one, and otherwise nothing.
func (r *Relation) CheckOption() string { return strings.ToLower(r.option("check_option")) }

// IsSecurityBarrier reports whether a view's condition comes before its users' functions.
func (r *Relation) IsSecurityBarrier() bool {
	value := r.option("security_barrier")
	if value == "" {
		return false
	}
	v, err := datum.Parse(datum.DefaultStyle(), sqltype.Bool, value)
	return err == nil && v.Words[0] != 0
}
