package engine

import (
	"strconv"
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

func (options tableOptions) number(name string, otherwise float64) float64 {
	value := options.text(name)
	if value == "" {
		return otherwise
	}
	if n, err := strconv.ParseInt(value, 0, 64); err == nil {
		return float64(n)
	}
	if x, err := strconv.ParseFloat(value, 64); err == nil {
		return x
	}
	return otherwise
}
