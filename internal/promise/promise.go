// Package promise compares the product with the records in the directory api, which list what
// users may rely on for good. It is for tests only.
//
// A record has one fact on each line. So growth only adds lines, and whatever could break a user
// removes one.
package promise

import (
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add what is new to the records in the directory api")

// Read returns the facts of a record, without its comments.
func Read(t *testing.T, path string) []string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	_, facts := parse(string(text))
	return facts
}

func parse(text string) (comments, facts []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "#") {
			comments = append(comments, line)
		} else if line != "" {
			facts = append(facts, line)
		}
	}
	return comments, facts
}

// Check fails the test unless the record at path has exactly these facts. With -update it adds the
// new ones. It never removes any: that takes an edit by hand.
func Check(t *testing.T, path string, facts []string) {
	t.Helper()
	if err := compare(path, facts, *update); err != nil {
		t.Error(err)
	}
}

func compare(path string, facts []string, update bool) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	comments, recorded := parse(string(text))
	broken, added := without(recorded, facts), without(facts, recorded)
	// Beside a break, a new line is likely to be the changed form of an old one.
	if update && len(broken) == 0 {
		return os.WriteFile(path, []byte(strings.Join(slices.Concat(comments, without(facts, nil)), "\n")+"\n"), 0o666)
	}
	var report string
	heading := "New, which breaks nothing. To promise them for good, run this test with -update:"
	if len(broken) > 0 {
		report += "\nRemoved or changed, which BREAKS a promise. Restore them:\n- " + strings.Join(broken, "\n- ")
		heading = "New, or the changed form of a line above:"
	}
	if len(added) > 0 {
		report += "\n" + heading + "\n+ " + strings.Join(added, "\n+ ")
	}
	if report == "" {
		return nil
	}
	return errors.New(path + " differs from the product." + report)
}

// without returns the lines that others lacks, sorted and without repeats.
func without(lines, others []string) []string {
	lines = slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
	slices.Sort(lines)
	return slices.Compact(lines)
}
