//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/barge/barge/internal/session"
)

// TestDocs follows each page from the top, in a directory of its own. The word after a
// block's fence says what is done with it:
//
//	sql      runs as a script of "barge sql -q -D data"
//	sh       runs in a shell, whose programs reader.execute lists
//	console  runs the lines that start with "$ ", which must print the other lines
//	output   is what the sql or sh block before it must print
//	ini      must be a valid barge.conf
//
// A block of any kind with title="NAME" is saved as that file instead. An example must
// succeed unless the page shows what it prints. One that has a command which is not run
// here is reported as skipped, once its other commands have passed.
func TestDocs(t *testing.T) {
	pages := readPages(t, "README.md", "docs/*.md")
	if testing.Short() {
		pages = pages[:1]
	}
	for _, p := range pages {
		t.Run(filepath.Base(p.name), func(t *testing.T) {
			r := newReader(t)
			for _, b := range p.blocks {
				t.Run(fmt.Sprint(b.line), func(t *testing.T) {
					if err := r.follow(t.Context(), b); err != nil {
						t.Fatalf("%s:%d: %v", p.name, b.line, err)
					}
					if len(r.notRun) > 0 {
						t.Skip(strings.Join(r.notRun, "\n"))
					}
				})
			}
		})
	}
}

func TestWrongDocsFail(t *testing.T) {
	stranger, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer stranger.Close()
	r := newReader(t)
	for text, want := range map[string]string{
		"```sql\nSELECT nothing;\n```":                                            "42703",
		"```sql\nSELECT 1 AS n;\n```\n```output\n n\n---\n 2\n(1 row)\n```":       "the page shows",
		"```console\n$ barge sql -At -c 'SELECT 1'\n2\n```":                       "the page shows",
		"```console\n$ barge sql -c 'SELECT nothing'\n```":                        "42703",
		"```sh\nbarge sql --nothing | cat\nbarge version\n```":                    "unknown flag",
		"```sh\nbarge sql --url postgres://" + stranger.Addr().String() + "\n```": "has started no server",
		"```sh\nnothing\n```":                                                     "no rule for the program",
		"```sh\ngo run ./examples/nothing\n```":                                   "has no tests",
		"```sh\ngo test ./cmd/barge -run TestNothing\n```":                        "no test matches",
		"```sh\ngo test ./cmd/barge -nothing 1\n```":                              "no flag -nothing",
		"```ini\nwork_mem = much\n```":                                            "invalid value",
		"```text\nSELECT 1\n```\n```output\n1\n```":                               "prints nothing",
		"```\nSELECT 1\n```":                                                      "unknown kind",
	} {
		p, err := parsePage("wrong.md", text)
		must(t, err)
		if err := r.follow(t.Context(), p.blocks[0]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngave %v, want %q", text, err, want)
		}
	}
}

// reader is someone who tries the examples of one page.
type reader struct {
	t *testing.T
	// dir is the current directory, and tmp stands for /tmp.
	dir, tmp string
	// localize turns a page's directories and user into the test's.
	localize *strings.Replacer

	// mu guards the rest against the commands of a pipeline.
	mu sync.Mutex
	// servers are known by the port or the host that the page gives them.
	servers map[string]*exampleServer
	// notRun says what was left out of the current block, and why.
	notRun []string
}

func newReader(t *testing.T) *reader {
	r := &reader{t: t, dir: t.TempDir(), tmp: socketDir(t), servers: map[string]*exampleServer{}}
	t.Chdir(r.dir)
	must(t, os.Symlink(filepath.Join(repository, "examples"), "examples"))

	usual := defaultSocketDirs
	t.Cleanup(func() { defaultSocketDirs = usual })
	defaultSocketDirs = []string{r.tmp, socketDir(t)}
	r.localize = strings.NewReplacer(usual[0]+"/", r.tmp+"/", usual[1]+"/", defaultSocketDirs[1]+"/",
		"ada and postgres", strings.Join(superusers(), " and "), "-U ada", "-U "+shellWord(superusers()[0]))

	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "PG") {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	for _, name := range clientVariables {
		t.Setenv(name, "")
	}
	clearPasswords(t)
	t.Setenv("HOME", r.dir)
	t.Cleanup(func() { must(t, r.stopServers(func(string, *exampleServer) bool { return true })) })
	return r
}

func (r *reader) follow(ctx context.Context, b block) error {
	r.notRun = nil
	text := r.localize.Replace(b.text)
	if b.output != nil && (b.title != "" || b.kind != "sql" && b.kind != "sh") {
		return errors.New("output follows a block that prints nothing")
	}
	if b.title != "" {
		return os.WriteFile(r.localize.Replace(b.title), []byte(text), 0o600)
	}
	switch b.kind {
	case "sql":
		return r.try(ctx, "barge sql -q -D data", text, b.output)
	case "sh":
		return r.try(ctx, text, "", b.output)
	case "console":
		steps := strings.Split("\n"+b.text, "\n$ ")
		if steps[0] != "" {
			return errors.New(`a console block starts with "$ "`)
		}
		for _, step := range steps[1:] {
			script, output, _ := strings.Cut(step, "\n")
			if err := r.try(ctx, r.localize.Replace(script), "", &output); err != nil {
				return err
			}
		}
		return nil
	case "ini":
		settings, err := session.ParseFile("barge.conf", text)
		if err == nil {
			_, err = session.NewConfig(settings...)
		}
		return err
	case "text", "go", "python", "yaml":
		// TestInstallFromGit in the module clients builds and runs the README's program.
		r.skip("this is " + b.kind)
		return nil
	}
	return fmt.Errorf("unknown kind of block %q", b.kind)
}

func (r *reader) skip(why string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notRun = append(r.notRun, why)
}

// lockedBuilder takes the output of commands that run at once.
type lockedBuilder struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuilder) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

// try runs a script, and compares all that it prints with shown, unless that is nil.
func (r *reader) try(ctx context.Context, script, stdin string, shown *string) error {
	program, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return err
	}
	var out lockedBuilder
	sh, err := interp.New(interp.Params("-e", "-o", "pipefail"), interp.StdIO(strings.NewReader(stdin), &out, &out),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return r.execute }))
	if err != nil {
		return err
	}
	// Each script starts with none of the variables that the last one's commands were given.
	defer forgetClientVariables()
	err, got := sh.Run(ctx, program), out.text.String()
	if _, exited := errors.AsType[interp.ExitStatus](err); err != nil && (!exited || shown == nil || *shown == "") {
		return fmt.Errorf("%w\n%s", err, got)
	}
	if shown != nil && len(r.notRun) == 0 && r.normalize(got) != r.normalize(r.localize.Replace(*shown)) {
		return fmt.Errorf("%s\nprints\n%s\nand the page shows\n%s", strings.TrimSpace(script), got, *shown)
	}
	return nil
}

// incidental is trailing space, the place of a message in an sql block, and the IPv6
// address that not every machine has.
var incidental = regexp.MustCompile(`(?m) +$|^<stdin>:\d+: |^Barge is listening on \[::1\].*\n`)

func (r *reader) normalize(output string) string {
	if s := r.servers[usualPort]; s != nil {
		output = strings.NewReplacer("psql -p "+s.port, "psql", ":"+s.port, ":"+usualPort,
			"PGSQL."+s.port, "PGSQL."+usualPort, "-p "+s.port, "-p "+usualPort).Replace(output)
	}
	return strings.TrimRight(incidental.ReplaceAllString(output, ""), "\n")
}
