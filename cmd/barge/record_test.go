package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/barge/barge/internal/promise"
	"github.com/barge/barge/internal/shell"
)

func TestRecordOfCommands(t *testing.T) {
	facts := commandFacts(rootCommand(io.Discard))
	for meaning, status := range map[string]shell.Status{
		"success": shell.StatusOK, "failure": shell.StatusFailed, "bad usage": shell.StatusUsage,
		"no database": shell.StatusNoDatabase, "interrupted": shell.StatusInterrupted, "output closed": shell.StatusClosedPipe,
	} {
		facts = append(facts, fmt.Sprintf("exit status %d: %s", status, meaning))
	}
	for _, name := range append(ownVariables(t), passwordVariables...) {
		facts = append(facts, "environment "+name)
	}
	for _, name := range regexp.MustCompile(`\\(?:[a-z]+|\S)`).FindAllString(scriptOutput(t, `\?`), -1) {
		facts = append(facts, "shell "+name)
	}
	promise.Check(t, "../../api/commands.txt", facts)
}

// commandFacts leaves out hidden flags, which are not promised.
func commandFacts(cmd *cobra.Command) []string {
	cmd.InitDefaultVersionFlag()
	facts := []string{cmd.CommandPath()}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		long, takes := cmd.CommandPath()+" --"+f.Name, ""
		if f.NoOptDefVal == "" {
			takes = " VALUE"
		}
		if f.DefValue != "" && f.DefValue != "false" && f.DefValue != "[]" {
			takes += ", default " + f.DefValue
		}
		facts = append(facts, long+takes)
		if f.Shorthand != "" {
			facts = append(facts, long+" is also -"+f.Shorthand)
		}
		if setting, ok := settingOfFlag[f.Name]; ok && cmd.Name() == "serve" {
			facts = append(facts, long+" sets "+setting)
		}
		// The settings have a record of their own.
		if complete, ok := cmd.GetFlagCompletionFunc(f.Name); ok && f.Name != "set" {
			words, _ := complete(cmd, nil, "")
			for _, word := range words {
				facts = append(facts, long+" takes "+word)
			}
		}
	})
	for _, sub := range cmd.Commands() {
		facts = append(facts, commandFacts(sub)...)
	}
	return facts
}

// ownVariables finds the environment variables of Barge's own in the source of its commands.
func ownVariables(t *testing.T) (names []string) {
	own := regexp.MustCompile(`"(BARGE_\w+)"`)
	for _, pattern := range []string{"*.go", "../../internal/shell/*.go", "../../internal/*porter/*.go"} {
		paths, _ := filepath.Glob(pattern)
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			text, err := os.ReadFile(path)
			must(t, err)
			for _, m := range own.FindAllSubmatch(text, -1) {
				names = append(names, string(m[1]))
			}
		}
	}
	return names
}

func scriptOutput(t *testing.T, script string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if run(t.Context(), []string{"sql", "-qAt"}, strings.NewReader(script), &stdout, &stderr) != 0 {
		t.Fatal(stderr.String())
	}
	return strings.TrimSpace(stdout.String())
}

// The defaults that are left out depend on the release or the machine.
const settingFacts = `
SELECT concat_ws(', ', name || ' ' || vartype, 'in ' || unit, 'context ' || context, 'from ' || min_val || ' to ' || max_val) FROM pg_settings;
SELECT format('%s defaults to %L', name, boot_val) FROM pg_settings
	WHERE name NOT IN ('server_version', 'server_version_num', 'max_parallel_workers_per_gather');
SELECT name || ' lists ' || unnest(enumvals) FROM pg_settings;`

func TestRecordOfSettings(t *testing.T) {
	promise.Check(t, "../../api/settings.txt", strings.Split(scriptOutput(t, settingFacts), "\n"))
}

const schemaFacts = `
CREATE TABLE t (n int);
COPY t FROM STDIN (REJECT_TABLE reject_table);
x
\.
SELECT format('%s column %2s: %s %s', attrelid::regclass, attnum, attname, format_type(atttypid, atttypmod))
	FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
	WHERE attnum > 0 AND (relnamespace = 'barge'::regnamespace OR relname = 'reject_table');
SELECT format('routine barge.%s(%s)', proname, pg_get_function_arguments(oid)) FROM pg_proc WHERE pronamespace = 'barge'::regnamespace;
SELECT 'table access method ' || amname FROM pg_am WHERE amtype = 't';`

// Options are in no catalog, so the record has a statement for each, which must still run.
func TestRecordOfSQL(t *testing.T) {
	const record = "../../api/sql.txt"
	facts := strings.Split(scriptOutput(t, schemaFacts), "\n")
	for _, fact := range promise.Read(t, record) {
		statement, ok := strings.CutPrefix(fact, "runs ")
		if !ok {
			continue
		}
		var stderr strings.Builder
		if run(t.Context(), []string{"sql", "-c", "CREATE TABLE t (n int)", "-c", statement}, strings.NewReader(""), io.Discard, &stderr) == 0 {
			facts = append(facts, fact)
		} else {
			t.Logf("%s: %s", statement, &stderr)
		}
	}
	promise.Check(t, record, facts)
}

// The README of the example has its commands, and their output at the end. PostgreSQL gives the same revenue.
func TestExampleOfTheArchives(t *testing.T) {
	text, err := os.ReadFile("../../examples/shell/README.md")
	must(t, err)
	data := filepath.Join(t.TempDir(), "data")
	t.Chdir("../..")
	var stdout, stderr strings.Builder
	for _, command := range regexp.MustCompile(`(?m)^\./barge (.*)`).FindAllStringSubmatch(string(text), -1) {
		stdout.Reset()
		if run(t.Context(), append(strings.Fields(command[1]), "-D", data), nil, &stdout, &stderr) != 0 {
			t.Fatalf("%s: %s", command[0], &stderr)
		}
	}
	printed := strings.TrimRight(regexp.MustCompile(` +\n`).ReplaceAllString(stdout.String(), "\n"), "\n")
	if printed == "" || !strings.Contains(string(text), "```text\n"+printed+"\n```") {
		t.Errorf("the example printed\n%s", printed)
	}
}
