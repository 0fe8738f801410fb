package session

import "github.com/barge/barge/internal/sysview"

// Settable returns the name, the description and any fixed choices of each setting
// that can be given at start.
func Settable() (list []sysview.Setting) {
	for _, d := range definitions().sorted {
		if d.scope == never {
			continue
		}
		s := sysview.Setting{Name: d.name, Description: d.description, Options: d.parse.options}
		if d.parse.kind == "bool" {
			s.Options = []string{"on", "off"}
		}
		list = append(list, s)
	}
	return list
}
