package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

// module is another project's code in the program.
type module struct {
	root fs.FS
	// packages has the directories of those that are linked.
	packages []string
}

// linkedModules returns them by path, with Go's own library as "go".
func linkedModules(t target) (map[string]module, error) {
	out, err := output(t.environment(), "go", "list", "-deps", "-json=Dir,Module", program)
	if err != nil {
		return nil, err
	}
	goRoot, err := output(t.environment(), "go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	modules := map[string]module{}
	for d := json.NewDecoder(strings.NewReader(out)); d.More(); {
		var p struct {
			Dir    string
			Module struct {
				Path, Dir string
				Main      bool
			}
		}
		if err := d.Decode(&p); err != nil {
			return nil, err
		}
		if p.Module.Main {
			continue
		} else if p.Module.Path == "" {
			p.Module.Path, p.Module.Dir = "go", goRoot
		}
		dir, err := filepath.Rel(p.Module.Dir, p.Dir)
		if err != nil {
			return nil, err
		}
		modules[p.Module.Path] = module{os.DirFS(p.Module.Dir), append(modules[p.Module.Path].packages, filepath.ToSlash(dir))}
	}
	return modules, nil
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|copyright|notice|patents)`)

// licences returns the files that a binary must be shipped with. A module without any is an error.
func licences(modules map[string]module) (files []file, _ error) {
	for name, m := range modules {
		names, err := m.licenceFiles()
		if err != nil {
			return nil, err
		} else if len(names) == 0 {
			return nil, fmt.Errorf("found no licence for %s", name)
		}
		found, err := collect(m.root, names)
		if err != nil {
			return nil, err
		}
		for _, f := range found {
			files = append(files, file{name: path.Join("licenses", name, f.name), data: f.data})
		}
	}
	return files, nil
}

// licenceFiles looks in each linked package and above it, since borrowed code has a licence of its own.
func (m module) licenceFiles() (names []string, _ error) {
	seen := map[string]bool{}
	for _, dir := range m.packages {
		for ; !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			entries, err := fs.ReadDir(m.root, dir)
			if err != nil {
				return nil, err
			}
			for _, e := range entries {
				if licenceName.MatchString(e.Name()) && !e.IsDir() && path.Ext(e.Name()) != ".go" {
					names = append(names, path.Join(dir, e.Name()))
				}
			}
		}
	}
	return names, nil
}
