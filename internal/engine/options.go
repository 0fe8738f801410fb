package engine

import (
	"strings"

	"github.com/barge/barge/tableam"
)

// tableOptions reads a WITH clause that the table's method has accepted.
type tableOptions []tableam.Option

func (options tableOptions) text(name string) string {
	for _, o := range options {
		if o.Name == name {
			return strings.ToLower(strings.TrimSpace(o.Value))
		}
	}
	return ""
}

// flag returns a boolean option that is on by default. Its words may be cut short.
func (options tableOptions) flag(name string) bool {
	value := options.text(name)
	return value == "" || value == "on" || strings.ContainsAny(value[:1], "ty1")
}
