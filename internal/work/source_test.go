package work

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// clients are programs and test helpers. They run in no database's process, or may fail it.
var clients = []string{
	"bargetest", "bench", "clients", "cmd", "examples", "tableam/amtest",
	"internal/exporter", "internal/importer", "internal/progress", "internal/shell",
}

// mayStart spares most files from being parsed.
func mayStart(source string) bool {
	signs := []string{"\tgo ", "{ go ", ".Go(", ".AfterFunc(", ".SetFinalizer(", ".AddCleanup("}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(source, sign) })
}

// A panic on any goroutine ends the process, so whatever starts one must say Contained.
func TestEveryGoroutineRecovers(t *testing.T) {
	root, files, found := os.DirFS(filepath.Join("..", "..")), token.NewFileSet(), 0
	err := fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (slices.Contains(clients, path) || path != "." && path[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		source, err := fs.ReadFile(root, path)
		if err != nil || !mayStart(string(source)) {
			return err
		}
		file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if started := startedBy(node); started != nil {
				found++
				if call, ok := started.(*ast.CallExpr); !ok || nameOf(call.Fun) != "Contained" {
					t.Errorf("%s: wrap the function in work.Contained", files.Position(node.Pos()))
				}
			}
		}
		return nil
	})
	if err != nil || found == 0 {
		t.Fatalf("found %d goroutines: %v", found, err)
	}
}

// startedBy returns the function that a node runs on another goroutine, or nil.
func startedBy(node ast.Node) ast.Expr {
	switch n := node.(type) {
	case *ast.GoStmt:
		return n.Call.Fun
	case *ast.CallExpr:
		switch nameOf(n.Fun) {
		case "Go":
			return n.Args[0]
		case "AfterFunc", "SetFinalizer", "AddCleanup":
			// For AddCleanup, that is the argument of a function which only calls it.
			return n.Args[len(n.Args)-1]
		}
	}
	return nil
}

func nameOf(function ast.Expr) string {
	switch f := function.(type) {
	case *ast.SelectorExpr:
		return f.Sel.Name
	case *ast.Ident:
		return f.Name
	}
	return ""
}
