package session

import (
	"unsafe"

	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/pgerr"
)

// This file charges what a client can make a session keep from one statement to the next.

// These are rough, and cover the parts of each in other packages.
const (
	statementBytes = 2 << 10
	portalBytes    = 512
	savepointBytes = 512
	// suspendedBytes is for the stack of a suspended portal, and its batches in flight.
	suspendedBytes = 96 << 10
)

// maxCustomSettings bounds the dotted names that a session has set, which it never forgets.
const maxCustomSettings = 10_000

func (s *Session) chargeStatement(st *statement, text string) error {
	size := statementBytes + len(text)
	if st.parsed != nil {
		size += st.parsed.Unclaimed()
	}
	return mem.Charge(s.backend.Memory, st, size)
}

// chargePortal lets a small unnamed portal off, since there is only one and every statement
// of the extended protocol needs it.
func (s *Session) chargePortal(name string, p *portal) error {
	size := portalBytes + len(name) + len(p.fields)*int(unsafe.Sizeof(Field{}))
	for _, v := range p.params {
		size += int(unsafe.Sizeof(*v)) + v.Size()
	}
	if name == "" && size < mem.Grain {
		return nil
	}
	return mem.Charge(s.backend.Memory, p, size)
}

// chargeSetting charges values that differ from the current ones in one setting. Savepoints
// may keep any number of them, and later values share the text of this one.
func (s *Session) chargeSetting(d *definition, next *values) error {
	if d.flags&custom != 0 && len(s.settings.customNames) >= maxCustomSettings && !s.settings.customNames[d.name] {
		return pgerr.New(pgerr.ProgramLimitExceeded, "too many custom configuration parameters").
			WithDetail("A session may set %d.", maxCustomSettings)
	}
	if len(s.savepoints) > 0 {
		const header = int(unsafe.Sizeof(""))
		if err := mem.Charge(s.backend.Memory, next, 2*header*(len(next.text)+4*len(next.custom))); err != nil {
			return err
		}
	}
	for _, text := range [...]string{d.name, next.get(d)} {
		if len(text) > shortSetting {
			if err := mem.Charge(s.backend.Memory, unsafe.StringData(text), len(text)); err != nil {
				return err
			}
		}
	}
	return nil
}

// shortSetting is the length of a name or a value that maxCustomSettings bounds well enough.
const shortSetting = 256
