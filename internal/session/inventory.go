package session

import (
	"maps"
	"slices"
	"strconv"

	"github.com/barge/barge/internal/sysview"
)

func (h *host) Settings() []sysview.Setting {
	var list []sysview.Setting
	for _, d := range definitions().sorted {
		if !(*Session)(h).lists(d) {
			continue
		}
		p := d.parse
		s := sysview.Setting{
			Name: d.name, Description: d.description, Context: [...]string{anyTime: "user", atStart: "postmaster", never: "internal"}[d.scope],
			Value: p.counted(h.settings.current.get(d)), Reset: p.counted(h.settings.initial.get(d)), Default: p.counted(d.initial),
			Type: p.kind, Unit: p.unit.name, Min: p.least, Max: p.most, Options: p.options, Source: "default",
		}
		if s.Value != s.Reset {
			s.Source = "session"
		} else if source := h.settings.sources[d.name]; source != "" {
			s.Source = source
		} else if s.Reset != s.Default {
			s.Source = "command line"
		}
		if d.flags&bySuperuser != 0 {
			s.Context = "superuser"
		}
		list = append(list, s)
	}
	return list
}

// counted returns an accepted value without its unit.
func (p parser) counted(text string) string {
	if p.unit.name == "" {
		return text
	}
	n, _ := p.unit.count("", text)
	return strconv.FormatInt(n, 10)
}

func (h *host) PreparedStatements() (list []sysview.PreparedStatement) {
	for _, name := range slices.Sorted(maps.Keys(h.statements)) {
		if name == "" {
			continue
		}
		st := h.statements[name]
		p := sysview.PreparedStatement{Name: name, Text: st.text, Prepared: st.origin.time, Params: st.params, FromSQL: st.origin.fromSQL}
		for _, f := range st.fields {
			p.Results = append(p.Results, f.Type)
		}
		list = append(list, p)
	}
	return list
}

func (h *host) OpenCursors() []sysview.Cursor { return h.cursors.List() }
