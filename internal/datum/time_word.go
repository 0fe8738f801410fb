package datum

import (
	"strings"
	"time"
)

type wordKind uint8

const (
	unknownWord wordKind = iota
	noiseWord
	monthWord
	weekdayWord
	meridiemWord
	eraWord
	dstWord
	labelWord
	nowWord
	dayWord
	midnightWord
	epochWord
	infinityWord
)

type keyword struct {
	kind  wordKind
	value int
}

// keywords are the words of dates and times, other than zones.
var keywords = func() map[string]keyword {
	words := map[string]keyword{}
	define := func(kind wordKind, value int, names string) {
		for name := range strings.FieldsSeq(strings.ToLower(names)) {
			words[name] = keyword{kind, value}
		}
	}
	for month := time.January; month <= time.December; month++ {
		define(monthWord, int(month), month.String()+" "+month.String()[:3])
	}
	for day := time.Sunday; day <= time.Saturday; day++ {
		define(weekdayWord, 0, day.String()+" "+day.String()[:3])
	}
	define(monthWord, int(time.September), "sept")
	define(weekdayWord, 0, "tues weds thur thurs")
	define(noiseWord, 0, "at on")
	define(meridiemWord, 0, "am")
	define(meridiemWord, 1, "pm")
	define(eraWord, 0, "ad")
	define(eraWord, 1, "bc")
	define(dstWord, 0, "dst")
	define(labelWord, int(julianLabel), "j jd julian")
	define(labelWord, int(clockLabel), "t")
	define(labelWord, int(unitLabel), "y m d h mm s dow doy isodow isoyear")
	define(nowWord, 0, "now")
	define(dayWord, -1, "yesterday")
	define(dayWord, 0, "today")
	define(dayWord, 1, "tomorrow")
	define(midnightWord, 0, "allballs")
	define(epochWord, 0, "epoch")
	define(infinityWord, 1, "infinity +infinity")
	define(infinityWord, -1, "-infinity")
	return words
}()

// AbbreviatedInstant converts a local time that is marked with a zone's
// abbreviation, or reports that there is no such one.
func (s *Style) AbbreviatedInstant(abbreviation string, local int64) (ts int64, ok bool) {
	m := moment{style: s}
	if !m.readAbbreviation(strings.ToLower(abbreviation)) {
		return 0, false
	}
	return m.instant(local), true
}

func (m *moment) readWord(text string) {
	if m.readAbbreviation(text) {
		return
	}
	switch word := keywords[text]; word.kind {
	case noiseWord:
	case monthWord:
		m.readMonth(word.value)
	case weekdayWord:
		m.claim(weekdayPart)
	case meridiemWord:
		m.pm = word.value == 1
		m.claim(meridiemPart)
	case eraWord:
		m.bc = word.value == 1
		m.claim(eraPart)
	case dstWord:
		m.offset += 3600
		m.claim(dstPart | summerPart)
	case labelWord:
		m.require(m.label == noLabel && (label(word.value) != clockLabel || m.has(dateParts) || m.clockOnly))
		m.label = label(word.value)
	case nowWord:
		now := m.style.Now()
		date, micros := SplitTimestamp(ToLocal(m.style.Zone, now))
		m.setDate(date)
		m.setClock(micros)
		m.offset = ZoneOffset(m.style.Zone, now)
		m.claim(zonePart)
	case dayWord:
		today, _ := SplitTimestamp(ToLocal(m.style.Zone, m.style.Now()))
		m.setDate(today + int64(word.value))
	case midnightWord:
		m.offset = 0
		m.setClock(0)
		m.claim(zonePart)
	case epochWord:
		m.epoch = true
		m.claim(allParts)
	case infinityWord:
		m.infinity = word.value
		m.claim(allParts)
	case unknownWord:
		m.zone = findZone(text)
		m.require(m.zone != nil)
		m.claim(zonePart)
	}
}

func (m *moment) readMonth(month int) {
	if m.seen&(monthPart|dayPart) == monthPart && !m.namedMonth && m.month >= 1 && m.month <= 31 {
		// The number that was taken for the month was the day, as in 8 Jan 1999.
		m.day = m.month
		m.claim(dayPart)
	} else {
		m.claim(monthPart)
	}
	m.month, m.namedMonth = month, true
}

// readAbbreviation prefers the meaning that the session's zone gives a word.
func (m *moment) readAbbreviation(text string) bool {
	a, known := abbreviations()[text]
	switch _, reserved := keywords[text]; {
	case reserved:
		return false
	case m.style.Zone != time.UTC && len(history(m.style.Zone)[text]) > 0:
		m.zone, m.zoneName = m.style.Zone, text
	case !known:
		return false
	case a.zone != "":
		m.zone, m.zoneName = findZone(a.zone), text
	default:
		if m.offset = a.offset; a.summer {
			m.claim(summerPart)
		}
	}
	m.claim(zonePart)
	return true
}
