package datum

import (
	_ "embed"
	"encoding/binary"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // for hosts that have no zone files

	"github.com/barge/barge/pgerr"
)

// maxZoneOffset is the limit, in seconds, on the offset of a made-up zone.
const maxZoneOffset = 168 * 3600

// zoneNames lists the IANA zones, since package time can neither list them nor
// ignore case.
//
//go:embed zonenames.txt
var zoneNames string

// namedZones maps canonical and lower-case names to zones, each loaded on first use.
var namedZones = sync.OnceValue(func() map[string]func() *time.Location {
	zones := map[string]func() *time.Location{}
	for name := range strings.FieldsSeq(zoneNames) {
		zones[name] = sync.OnceValue(func() *time.Location {
			zone, _ := time.LoadLocation(name)
			return zone
		})
		zones[strings.ToLower(name)] = zones[name]
	}
	return zones
})

func isNamed(zone *time.Location) bool {
	load := namedZones()[zone.String()]
	return load != nil && load() == zone
}

// isFixed reports whether a zone has always had the same offset.
func isFixed(zone *time.Location) bool {
	start, end := time.Unix(0, 0).In(zone).ZoneBounds()
	return start.IsZero() && end.IsZero()
}

// LoadZone reads a zone as SET TIME ZONE does: a number of hours east of
// Greenwich, an IANA name in any case, or a POSIX rule, whose offsets count
// westward. The zone's String method returns its canonical name.
func LoadZone(name string) (*time.Location, error) {
	if hours, err := strconv.ParseFloat(name, 64); err == nil && math.Abs(hours)*3600 < maxZoneOffset {
		return FixedZone(int(hours * 3600)), nil
	}
	if zone := findZone(name); zone != nil {
		return zone, nil
	}
	return nil, unknownZone(name)
}

// LookupZone reads a zone as AT TIME ZONE does: an abbreviation, an IANA name or
// a POSIX rule.
func LookupZone(name string) (*time.Location, error) {
	if a, ok := abbreviations()[strings.ToLower(name)]; ok {
		if a.zone == "" {
			return time.FixedZone(strings.ToUpper(name), a.offset), nil
		}
		name = a.zone
	}
	if zone := findZone(name); zone != nil {
		return zone, nil
	}
	return nil, unknownZone(name)
}

func unknownZone(name string) error {
	return pgerr.New(pgerr.InvalidParameterValue, `time zone "%s" not recognized`, name)
}

// FixedZone returns a zone with a constant offset, named by its POSIX rule.
func FixedZone(secondsEast int) *time.Location {
	east := appendOffset(nil, secondsEast)
	west := "-" + string(east[1:])
	if secondsEast < 0 {
		west = "+" + string(east[1:])
	}
	return ruleZone("<"+string(east)+">"+west, string(east), secondsEast, "")
}

func findZone(name string) *time.Location {
	if name == "UTC" {
		return time.UTC // the default, which need not wait for the list of all zones
	}
	if load := namedZones()[strings.ToLower(name)]; load != nil {
		return load()
	}
	return posixZone(strings.ToUpper(name))
}

var posixRule = sync.OnceValue(func() *regexp.Regexp {
	const (
		name   = `(<[^>]*>|[^-+,0-9<][^-+,0-9]*)`
		offset = `[-+]?\d+(?::[0-5]?\d(?::[0-5]?\d)?)?`
		change = `,(?:J?\d{1,3}|M(?:[1-9]|1[0-2])\.[1-5]\.[0-6])(?:/` + offset + `)?`
	)
	return regexp.MustCompile(`^` + name + `?(` + offset + `)(?:` + name + `(` + offset + `)?(` + change + change + `)?)?$`)
})

// posixZone returns the zone of a rule such as EST5EDT,M3.2.0,M11.1.0, or nil.
func posixZone(rule string) *time.Location {
	const maxLength = 255
	if len(rule) > maxLength {
		return nil
	}
	m := posixRule().FindStringSubmatch(rule)
	if m == nil {
		return nil
	}
	standard, summer := strings.Trim(m[1], "<>"), strings.Trim(m[3], "<>")
	west, ok := posixOffset(m[2])
	if _, summerOK := posixOffset(m[4]); !ok || !summerOK {
		return nil
	}
	changes := ""
	if m[3] != "" {
		changes = "<" + standard + ">" + m[2] + "<" + summer + ">" + m[4] + m[5]
	}
	return ruleZone(rule, standard, -west, changes)
}

func posixOffset(s string) (seconds int, ok bool) {
	s, negative := cutSign(s)
	unit := 3600
	for part := range strings.SplitSeq(s, ":") {
		n, _ := strconv.Atoi(part)
		seconds += min(n, maxZoneOffset/3600) * unit
		unit /= 60
	}
	if ok = seconds < maxZoneOffset; negative {
		return -seconds, ok
	}
	return seconds, ok
}

// ruleZone makes a zone from a TZif file (RFC 8536) with one time type and no
// transitions, which is the only way to give package time a POSIX rule.
func ruleZone(name, abbreviation string, offset int, rule string) *time.Location {
	var file []byte
	for range 2 {
		file = append(file, "TZif2"...)
		file = append(file, make([]byte, 15+4*4)...)
		file = binary.BigEndian.AppendUint32(file, 1)
		file = binary.BigEndian.AppendUint32(file, uint32(len(abbreviation)+1))
		file = binary.BigEndian.AppendUint32(file, uint32(offset))
		file = append(file, "\x00\x00"+abbreviation+"\x00"...)
	}
	zone, _ := time.LoadLocationFromTZData(name, append(file, "\n"+rule+"\n"...))
	return zone
}

// ZoneOffset returns the seconds that a zone is east of Greenwich at an instant.
func ZoneOffset(zone *time.Location, ts int64) int {
	if zone == time.UTC {
		return 0
	}
	if ts < UnixEpochDays*MicrosPerDay && !isNamed(zone) {
		// Package time applies a rule a day off before 1970; the calendar repeats.
		_, ts = floorDivMod(ts, daysPerCycle*MicrosPerDay)
	}
	_, offset := timeFromTimestamp(ts).In(zone).Zone()
	return offset
}

// ToLocal returns what a zone's clocks show at an instant. Infinities pass
// through, and the result may be out of range.
func ToLocal(zone *time.Location, ts int64) int64 {
	if zone == time.UTC || !TimestampIsFinite(ts) {
		return ts
	}
	return ts + int64(ZoneOffset(zone, ts))*MicrosPerSecond
}

// FromLocal is the inverse of [ToLocal]. A time that the clocks skipped takes
// the offset from before the change; one that they showed twice, that from after.
func FromLocal(zone *time.Location, local int64) int64 {
	if zone == time.UTC || !TimestampIsFinite(local) {
		return local
	}
	before, after := ZoneOffset(zone, local-MicrosPerDay), ZoneOffset(zone, local+MicrosPerDay)
	ts := local - int64(after)*MicrosPerSecond
	if before == after || ZoneOffset(zone, ts) == after {
		return ts
	}
	return local - int64(before)*MicrosPerSecond
}
