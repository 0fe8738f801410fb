package datum

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// ZoneState is what a zone or an abbreviation means at some time.
type ZoneState struct {
	// Name is empty for an abbreviation.
	Name, Abbreviation string
	SecondsEast        int
	Summer             bool
}

// Zones returns the state of every named zone at an instant.
func Zones(at time.Time) (all []ZoneState) {
	for name := range strings.FieldsSeq(zoneNames) {
		if zone := findZone(name); zone != nil {
			abbreviation, offset := at.In(zone).Zone()
			all = append(all, ZoneState{name, abbreviation, offset, at.In(zone).IsDST()})
		}
	}
	return all
}

// Abbreviations returns what each abbreviation that input accepts means at an instant, in order.
func Abbreviations(at time.Time) (all []ZoneState) {
	for _, name := range slices.Sorted(maps.Keys(abbreviations())) {
		a := abbreviations()[name]
		if zone := findZone(a.zone); zone != nil {
			local := ToLocal(zone, TimestampFromTime(at))
			a.offset = int((local - fromAbbreviated(zone, name, local)) / MicrosPerSecond)
		}
		all = append(all, ZoneState{"", strings.ToUpper(name), a.offset, a.summer})
	}
	return all
}
