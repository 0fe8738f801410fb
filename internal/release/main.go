// Release builds the archives of a release, and a file of their checksums. Run it from the root of
// a checkout:
//
//	go run ./internal/release -version v1.2.3
//
// The same commit, version and Go toolchain give the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const checksumsFile = "SHA256SUMS"

var allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

// shipped lists the files and directories of the checkout that go into every archive.
var shipped = []string{"README.md", "LICENSE", "CONTRIBUTING.md", "docs", "examples/shell"}

func main() {
	version := flag.String("version", "", "what barge --version prints (default: from git describe)")
	targets := flag.String("targets", strings.Join(allTargets, ","), "the platforms to build for")
	out := flag.String("out", "dist", "the `directory` to write to")
	flag.Parse()
	log.SetFlags(0)
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := run(*version, *targets, *out); err != nil {
		log.Fatal("release: ", err)
	}
}

func run(version, targetList, out string) error {
	targets, err := parseTargets(targetList)
	if err != nil {
		return err
	}
	common, err := collect(os.DirFS("."), shipped)
	if err != nil {
		return fmt.Errorf("this must run in the root of a checkout: %w", err)
	}
	if version == "" {
		if version, err = output(nil, "git", "describe", "--tags", "--always", "--dirty"); err != nil {
			return fmt.Errorf("give -version: %w", err)
		}
	}
	return release{version: version, common: common, build: build}.write(out, targets)
}

type target struct{ os, arch string }

func parseTargets(list string) (targets []target, _ error) {
	for name := range strings.SplitSeq(list, ",") {
		if !slices.Contains(allTargets, name) {
			return nil, fmt.Errorf("unknown target %q: choose from %s", name, strings.Join(allTargets, ","))
		}
		system, arch, _ := strings.Cut(name, "/")
		if t := (target{system, arch}); !slices.Contains(targets, t) {
			targets = append(targets, t)
		}
	}
	return targets, nil
}

type release struct {
	version string
	common  []file
	// build returns what differs between the targets.
	build func(t target, version string) (contents, error)
}

// validVersion admits what is safe in a file's name and in the linker's flags.
var validVersion = regexp.MustCompile(`^\w[\w.+-]*$`)

// write makes all the archives before it writes any. So a failed build leaves no part of a release,
// and no new file makes the checkout count as modified in the later builds.
func (r release) write(dir string, targets []target) error {
	if !validVersion.MatchString(r.version) {
		return errors.New("a version may have only letters, digits and . _ + -")
	}
	var results []file
	var sums bytes.Buffer
	for _, t := range targets {
		archive, err := r.archive(t)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", t.os, t.arch, err)
		}
		log.Printf("built %s, %.1f MB", archive.name, float64(len(archive.data))/1e6)
		results = append(results, archive)
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive.data), archive.name)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, f := range append(results, file{name: checksumsFile, data: sums.Bytes()}) {
		if err := os.WriteFile(filepath.Join(dir, f.name), f.data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func (r release) archive(t target) (file, error) {
	c, err := r.build(t, r.version)
	if err != nil {
		return file{}, err
	}
	c.files = slices.Concat(c.files, r.common)
	top := strings.Join([]string{"barge", strings.TrimPrefix(r.version, "v"), t.os, t.arch}, "_")
	suffix, pack := ".tar.gz", c.writeTarGz
	if t.os == "windows" {
		suffix, pack = ".zip", c.writeZip
	}
	var b bytes.Buffer
	err = pack(&b, top)
	return file{name: top + suffix, data: b.Bytes()}, err
}
