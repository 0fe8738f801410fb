package infer

// Strings infers a type for the strings of a format that has its own numbers and booleans.
// Only UUIDs and ISO 8601 dates and timestamps count, which a server reads as they are.
type Strings struct {
	family Family
	traits traits
}

// Add takes one value.
func (s *Strings) Add(value []byte) {
	if s.family == Text {
		return
	}
	var m moment
	one := Strings{family: Text}
	if isUUID(value) {
		one.family = UUID
	} else if m.parse(value, &Rules{}) && m.hasDate && m.traits&respelled == 0 {
		one = Strings{Moment, m.traits}
	}
	s.Merge(&one)
}

// Merge adds what another has seen.
func (s *Strings) Merge(o *Strings) {
	if s.traits |= o.traits; s.family == Missing {
		s.family = o.family
	} else if o.family != Missing && o.family != s.family {
		s.family = Text
	}
}

// Type returns the name of the type in SQL.
func (s *Strings) Type() string {
	switch s.family {
	case UUID:
		return "uuid"
	case Moment:
		return momentType(s.traits)
	}
	return "text"
}
