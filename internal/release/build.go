package main

import (
	"bytes"
	"debug/buildinfo"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const program = "./cmd/barge"

// environment overrides whatever of the builder's own would change the program.
func (t target) environment() []string {
	return []string{
		"GOOS=" + t.os, "GOARCH=" + t.arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0",
		"GOFLAGS=-mod=readonly", "GOEXPERIMENT=", "GOFIPS140=off", "GOWORK=off",
	}
}

// build returns the program, with the licences of what is linked into it.
func build(t target, version string) (contents, error) {
	dir, err := os.MkdirTemp("", "barge-release")
	if err != nil {
		return contents{}, err
	}
	defer os.RemoveAll(dir)
	binary := file{name: "barge", executable: true}
	if t.os == "windows" {
		binary.name += ".exe"
	}
	path := filepath.Join(dir, binary.name)
	if _, err := output(t.environment(), "go", "build", "-trimpath", "-ldflags=-s -w -X main.releaseVersion="+version, "-o", path, program); err != nil {
		return contents{}, err
	}
	if binary.data, err = os.ReadFile(path); err != nil {
		return contents{}, err
	}
	modules, err := linkedModules(t)
	if err != nil {
		return contents{}, err
	}
	files, err := licences(modules)
	if err != nil {
		return contents{}, err
	}
	modified, err := commitTime(binary.data)
	return contents{append(files, binary), modified}, err
}

// commitTime returns the time that go build has recorded, or without git the first that zip can hold.
func commitTime(binary []byte) (time.Time, error) {
	info, err := buildinfo.Read(bytes.NewReader(binary))
	if err != nil {
		return time.Time{}, err
	}
	for _, s := range info.Settings {
		if s.Key == "vcs.time" {
			return time.Parse(time.RFC3339, s.Value)
		}
	}
	return time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC), nil
}

// output runs a program with some more environment variables, and returns what it prints.
func output(environment []string, name string, args ...string) (string, error) {
	cmd := exec.Command(name, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), environment...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", name, args[0], err)
	}
	return strings.TrimSpace(string(out)), nil
}
