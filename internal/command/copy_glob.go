package command

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/barge/barge/internal/work"
	"github.com/barge/barge/pgerr"
)

const wildcards = "*?["

// expandGlob returns the files that a name stands for, in order. Unlike [filepath.Glob] it
// passes over hidden files, as a shell does, and fails on a directory that it cannot list,
// whose rows would otherwise be lost unnoticed.
func expandGlob(ctx context.Context, name string) ([]string, error) {
	first := strings.IndexAny(name, wildcards)
	if _, err := os.Lstat(name); first < 0 || err == nil {
		return []string{name}, nil
	}
	dir, _ := filepath.Split(name[:first])
	pattern := strings.Split(strings.ReplaceAll(filepath.ToSlash(name[len(dir):]), "[!", "[^"), "/")
	for _, part := range pattern {
		if _, err := filepath.Match(part, ""); err != nil {
			return nil, pgerr.New(pgerr.UndefinedFile, `file "%s" does not exist, and its name is not a valid pattern`, name)
		}
	}
	g := glob{ctx: ctx}
	if err := g.walk(dir, pattern); err != nil {
		return nil, err
	}
	if len(g.paths) == 0 {
		return nil, pgerr.New(pgerr.UndefinedFile, `no file matches "%s"`, name)
	}
	slices.Sort(g.paths)
	return slices.Compact(g.paths), nil
}

type glob struct {
	ctx   context.Context
	paths []string
}

// walk adds the matches below dir, which is empty or ends with a separator. Paths are not
// cleaned, since ".." after a link does not lead back.
func (g *glob) walk(dir string, pattern []string) error {
	part, rest := pattern[0], pattern[1:]
	switch {
	case !strings.ContainsAny(part, wildcards):
		return g.enter(dir+part, rest)
	case part == "**" && len(rest) == 0:
		return g.walk(dir, []string{part, "*"})
	}
	entries, err := os.ReadDir(dir + ".")
	switch {
	case isAbsent(err):
		return nil
	case err != nil:
		return fileError(err, `could not open directory "`+dir+`"`)
	case part == "**":
		err = g.walk(dir, rest)
	}
	for _, entry := range entries {
		switch matches, _ := filepath.Match(part, entry.Name()); {
		case err != nil:
			return err
		case !matches || entry.Name()[0] == '.' && part[0] != '.':
		case part != "**":
			err = g.enter(dir+entry.Name(), rest)
		case entry.IsDir():
			err = g.enter(dir+entry.Name(), pattern)
		}
	}
	return err
}

func (g *glob) enter(path string, rest []string) error {
	if err := work.Err(g.ctx); err != nil {
		return err
	}
	if len(rest) > 0 {
		return g.walk(path+string(filepath.Separator), rest)
	}
	if _, err := os.Lstat(path); isAbsent(err) {
		return nil
	}
	// What cannot be examined, such as a broken link, is left for the load to report.
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		g.paths = append(g.paths, path)
	}
	return nil
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
