package datum

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"
	"time"
)

// abbreviationList has a line for each meaning, which is seconds east of
// Greenwich or a zone, followed by the abbreviations that have it. A star marks
// summer time.
//
//go:embed abbreviations.txt
var abbreviationList string

// abbreviation is a fixed offset, or names the zone whose history defines it.
type abbreviation struct {
	offset int
	summer bool
	zone   string
}

var abbreviations = sync.OnceValue(func() map[string]abbreviation {
	all := map[string]abbreviation{}
	for line := range strings.Lines(strings.ToLower(abbreviationList)) {
		words := strings.Fields(line)
		var a abbreviation
		if offset, err := strconv.Atoi(words[0]); err == nil {
			a.offset = offset
		} else {
			a.zone = words[0]
		}
		for _, word := range words[1:] {
			word, a.summer = strings.CutSuffix(word, "*")
			all[word] = a
		}
	}
	return all
})

// era is a time during which an abbreviation had one meaning.
type era struct {
	start  int64
	offset int
}

// histories caches the result of history for IANA zones, which are few.
var histories sync.Map

// history returns the meanings that a zone has given its lower-case
// abbreviations, oldest first.
func history(zone *time.Location) map[string][]era {
	if h, ok := histories.Load(zone); ok {
		return h.(map[string][]era)
	}
	h := map[string][]era{}
	const firstYear, lastYear = 1800, 2040
	for t := time.Date(firstYear, 1, 1, 0, 0, 0, 0, zone); t.Year() < lastYear; {
		name, offset := t.Zone()
		name = strings.ToLower(name)
		if eras := h[name]; len(eras) == 0 || eras[len(eras)-1].offset != offset {
			h[name] = append(eras, era{TimestampFromTime(t), offset})
		}
		_, end := t.ZoneBounds()
		if end.IsZero() {
			break
		}
		// The bounds of a rule's last period stop short in leap years.
		if !end.After(t) {
			end = t.AddDate(0, 0, 1)
		}
		t = end
	}
	if isNamed(zone) {
		histories.Store(zone, h)
	}
	return h
}

// fromAbbreviated converts a local time that is marked with one of a zone's
// abbreviations, which has its latest meaning up to then, or else its first.
func fromAbbreviated(zone *time.Location, name string, local int64) int64 {
	ts := FromLocal(zone, local)
	eras := history(zone)[name]
	if len(eras) == 0 {
		return ts
	}
	for len(eras) > 1 && eras[1].start <= ts {
		eras = eras[1:]
	}
	return local - int64(eras[0].offset)*MicrosPerSecond
}
