package promise

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/barge/barge"

// loader finds the types of a module's public declarations from their source alone. Any other
// package is a stub that has only the names in use, so nothing is compiled.
type loader struct {
	fset *token.FileSet
	// files and packages are by import path.
	files    map[string][]*ast.File
	packages map[string]*types.Package
}

// publicPackages returns those that another module can import.
func publicPackages(t *testing.T, root fs.FS) (public []*types.Package) {
	l := &loader{fset: token.NewFileSet(), files: map[string][]*ast.File{}, packages: map[string]*types.Package{}}
	err := fs.WalkDir(root, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.IsDir() && !isRead(root, name):
			return fs.SkipDir
		case d.IsDir() || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		return l.parse(root, name)
	})
	if err != nil {
		t.Fatal(err)
	}
	for name := range l.files {
		if p, _ := l.Import(name); !strings.Contains(name, "/internal/") {
			public = append(public, p)
		}
	}
	return public
}

func isRead(root fs.FS, dir string) bool {
	if dir == "." || dir == "internal/sealed" {
		return true
	}
	_, noModule := fs.Stat(root, path.Join(dir, "go.mod"))
	name := path.Base(dir)
	return noModule != nil && name != "testdata" && name[0] != '.' && name[0] != '_' && path.Base(path.Dir(dir)) != "internal"
}

func (l *loader) parse(root fs.FS, name string) error {
	text, err := fs.ReadFile(root, name)
	if err != nil {
		return err
	}
	file, err := parser.ParseFile(l.fset, name, text, parser.SkipObjectResolution)
	if err == nil && file.Name.Name != "main" {
		importPath := path.Join(module, path.Dir(name))
		l.files[importPath] = append(l.files[importPath], file)
	}
	return err
}

var majorVersion = regexp.MustCompile(`/v\d+$`)

func (l *loader) Import(name string) (*types.Package, error) {
	switch files := l.files[name]; {
	case l.packages[name] != nil:
	case files == nil:
		l.packages[name] = types.NewPackage(name, path.Base(majorVersion.ReplaceAllString(name, "")))
		l.packages[name].MarkComplete()
	default:
		for _, file := range files {
			l.fillStubs(file)
		}
		// Stubs cause errors in private code. One in a public declaration shows as an invalid type.
		config := types.Config{Importer: l, IgnoreFuncBodies: true, Error: func(error) {}}
		l.packages[name], _ = config.Check(name, l.fset, files, nil)
	}
	return l.packages[name], nil
}

// fillStubs declares as a type each name that the file takes from a stub.
func (l *loader) fillStubs(file *ast.File) {
	stubs := map[string]*types.Package{}
	for _, spec := range file.Imports {
		if name, _ := strconv.Unquote(spec.Path.Value); l.files[name] == nil {
			p, _ := l.Import(name)
			stubs[p.Name()] = p
		}
	}
	for node := range ast.Preorder(file) {
		index, generic := node.(*ast.IndexExpr)
		if generic {
			node = index.X
		}
		selector, ok := node.(*ast.SelectorExpr)
		if !ok {
			continue
		}
		if p := stubs[types.ExprString(selector.X)]; p != nil {
			named := types.NewNamed(types.NewTypeName(token.NoPos, p, selector.Sel.Name, nil), types.NewInterfaceType(nil, nil), nil)
			if generic {
				named.SetTypeParams([]*types.TypeParam{types.NewTypeParam(types.NewTypeName(token.NoPos, p, "T", nil), types.NewInterfaceType(nil, nil))})
			}
			p.Scope().Insert(named.Obj())
		}
	}
}
