package sqltest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

type listedPackage struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
}

type importerFunc func(path string) *types.Package

func (f importerFunc) Import(path string) (*types.Package, error) { return f(path), nil }

// TestOtherPlatformsTypeCheck finds what would stop a build for macOS or Windows, without
// compiling every dependency twice more.
func TestOtherPlatformsTypeCheck(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	fset, parsed := token.NewFileSet(), map[string]*ast.File{}
	for _, system := range []string{"darwin", "windows"} {
		list := exec.Command("go", "list", "-deps", "-json=ImportPath,Dir,GoFiles,ImportMap", module+"/...")
		list.Env, list.Stderr = append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0"), t.Output()
		out, err := list.Output()
		if err != nil {
			t.Fatal(err)
		}
		checked := map[string]*types.Package{"unsafe": types.Unsafe}
		// A package is listed after those that it imports.
		for d := json.NewDecoder(bytes.NewReader(out)); d.More(); {
			var p listedPackage
			if err := d.Decode(&p); err != nil {
				t.Fatal(err)
			} else if checked[p.ImportPath] != nil {
				continue
			}
			var files []*ast.File
			for _, name := range p.GoFiles {
				path := filepath.Join(p.Dir, name)
				if parsed[path] == nil {
					if parsed[path], err = parser.ParseFile(fset, path, nil, parser.SkipObjectResolution); err != nil {
						t.Fatal(err)
					}
				}
				files = append(files, parsed[path])
			}
			config := types.Config{
				IgnoreFuncBodies: !strings.HasPrefix(p.ImportPath, module),
				Importer:         importerFunc(func(path string) *types.Package { return checked[cmp.Or(p.ImportMap[path], path)] }),
			}
			if checked[p.ImportPath], err = config.Check(p.ImportPath, fset, files, nil); err != nil {
				t.Fatalf("%s: %v", system, err)
			}
		}
	}
}
