package command

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// step is one node of what EXPLAIN shows.
type step struct {
	// title is the first line of the text form, and facts says the same in JSON.
	title string
	facts []fact
	// details are further lines, most of them of the form "Label: value".
	details []string
	// remarks are lines for the text form alone.
	remarks []string
	inputs  []*step
}

// fact is a member of a JSON object, with its value in JSON.
type fact struct{ name, value string }

func textFact(name, value string) fact {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // a string always encodes
	return fact{name, strings.TrimSuffix(quoted.String(), "\n")}
}

func numberFact(name string, value float64) fact {
	return fact{name, strconv.FormatFloat(math.Round(min(value, 1e100)*1000)/1000, 'f', -1, 64)}
}

// addBuffers reports the temporary bytes that a step has written, in PostgreSQL's terms.
func (s *step) addBuffers(spilled int64) {
	const blockSize = 8192
	blocks := (spilled + blockSize - 1) / blockSize
	if s.facts = append(s.facts, numberFact("Temp Written Blocks", float64(blocks))); blocks > 0 {
		s.remarks = append(s.remarks, fmt.Sprintf("Buffers: temp written=%d", blocks))
	}
}

// appendText lays out a step as PostgreSQL does.
func (s *step) appendText(lines []string, depth int) []string {
	const arrow = "  ->  "
	title := s.title
	if depth > 0 {
		title = strings.Repeat(" ", len(arrow)*(depth-1)) + arrow + title
	}
	lines = append(lines, title)
	for _, line := range slices.Concat(s.details, s.remarks) {
		lines = append(lines, strings.Repeat(" ", len(arrow)*depth+2)+line)
	}
	for _, in := range s.inputs {
		lines = in.appendText(lines, depth+1)
	}
	return lines
}

func (s *step) json(indent string) string {
	facts := s.facts
	for _, line := range s.details {
		name, value, ok := strings.Cut(line, ": ")
		if n, err := strconv.ParseUint(value, 10, 63); err == nil {
			facts = append(facts, numberFact(name, float64(n)))
		} else if ok {
			facts = append(facts, textFact(name, value))
		} else {
			facts = append(facts, textFact("Note", line))
		}
	}
	if len(s.inputs) != 0 {
		inputs := make([]string, len(s.inputs))
		for i, in := range s.inputs {
			inputs[i] = in.json(indent + "    ")
		}
		facts = append(facts, fact{"Plans", jsonList("[", inputs, "]", indent+"  ")})
	}
	return jsonObject(facts, indent)
}

func jsonObject(facts []fact, indent string) string {
	members := make([]string, len(facts))
	for i, f := range facts {
		members[i] = fmt.Sprintf("%s: %s", textFact("", f.name).value, f.value)
	}
	return jsonList("{", members, "}", indent)
}

func jsonList(opening string, items []string, closing, indent string) string {
	inner := "\n" + indent + "  "
	return opening + inner + strings.Join(items, ","+inner) + "\n" + indent + closing
}
