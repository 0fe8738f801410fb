package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const module = "github.com/barge/barge"

// TestInstallFromGit follows the README as someone would who has no checkout. Git is sent to
// a copy of the working tree in place of the module's URL, and the other modules come from
// the download cache, so nothing reaches the network.
func TestInstallFromGit(t *testing.T) {
	dir := t.TempDir()
	var env []string
	run := func(dir, program string, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(bounded(t), program, args...)
		cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
		return strings.TrimSpace(output(t, cmd))
	}
	clone, app := filepath.Join(dir, "barge.git"), filepath.Join(dir, "app")
	run("..", "go", "mod", "download")
	// With fixed dates the same tree makes the same commit, whose build is cached.
	env = []string{"GIT_AUTHOR_DATE=2020-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2020-01-01T00:00:00Z"}
	git := func(args ...string) string {
		return run("..", "git", append([]string{"--git-dir", clone, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	}
	run(dir, "git", "init", "--quiet", "--bare", clone)
	git("add", "--all")
	git("commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message", "The working tree")
	commit, readme := git("rev-parse", "HEAD"), git("show", "HEAD:README.md")
	env = []string{
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + clone + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
		"GIT_ALLOW_PROTOCOL=file", "GONOPROXY=" + module, "GOSUMDB=off", "GOWORK=off", "GOBIN=" + dir,
		"GOPROXY=file://" + filepath.Join(run(dir, "go", "env", "GOMODCACHE"), "cache", "download"),
		"PATH=" + dir + string(os.PathListSeparator) + os.Getenv("PATH"),
	}
	// The module is compiled once, for both programs, and need not be fast.
	quickly := "-gcflags=" + module + "/...=-N -l -dwarf=false"
	example := func(language, start string) string {
		t.Helper()
		block := regexp.MustCompile("(?s)```" + language + "\n(" + start + ".*?)```").FindStringSubmatch(readme)
		if block == nil {
			t.Fatalf("the README has no %s example that starts with %q", language, start)
		}
		return block[1]
	}

	run(dir, "go", "install", quickly, "-ldflags=-w", module+"/cmd/barge@"+commit)
	script, want, _ := strings.Cut(example("console", `\$ barge sql`), "\n")
	if got := run(dir, "sh", "-c", strings.TrimPrefix(script, "$ ")); got != strings.TrimSpace(want) {
		t.Errorf("%s\nprints\n%s\nand the README shows\n%s", script, got, want)
	}

	check(t, os.Mkdir(app, 0o700))
	check(t, os.WriteFile(filepath.Join(app, "main.go"), []byte(example("go", "package main")), 0o600))
	run(app, "go", "mod", "init", "example.com/app")
	run(app, "go", "get", module+"@"+commit)
	for _, want := range []string{"visit 1", "visit 2"} {
		if got := run(app, "go", "run", quickly, "."); got != want {
			t.Errorf("the README's program prints %q, want %q", got, want)
		}
	}
}
