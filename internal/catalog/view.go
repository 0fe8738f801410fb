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
func (r *Relation) IsSecurityBarrier() bool { return r.isOn("security_barrier") }

// IsSecurityInvoker reports whether a view is read with its user's privileges, not its owner's.
func (r *Relation) IsSecurityInvoker() bool { return r.isOn("security_invoker") }

func (r *Relation) isOn(option string) bool {
	value := r.option(option)
	if value == "" {
		return false
	}
	v, err := datum.Parse(datum.DefaultStyle(), sqltype.Bool, value)
	return err == nil && v.Words[0] != 0
}
