package sqltest

import (
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/barge/barge"

// layers lists the packages from the top down. Each may import only later ones.
var layers = strings.Fields(`
	/internal/release /cmd/barge /internal/promise /internal/importer /internal/infer /internal/exporter /internal/shell /internal/progress /bench /examples/pipeline /examples/matviews /internal/faulttest /internal/soaktest /internal/sqltest /internal/sqlgen /tableam/amtest /bargetest /cjk /parquet /
	/internal/pgwire /internal/session /internal/command /internal/plpgsql /internal/sysview
	/internal/sql/maintain /internal/sql/exec /internal/sql/plan /internal/sql/bind /internal/sql/spell /internal/sql/deparse /internal/sql/builtin /internal/sql/ir /internal/sql/parse
	/internal/engine /internal/systable /internal/table /internal/index /internal/activity /internal/catalog
	/internal/parquet /internal/format /internal/safefile
	/internal/access/host /internal/access/hybrid /internal/access/heap /internal/access/btree /internal/access/toast /internal/access/colenc
	/internal/extsort /internal/storage/ssi /internal/storage/rowlock /internal/storage/txn /internal/storage/lock /internal/storage/page /internal/storage/wal /internal/storage/vfs /internal/storage/interval
	/internal/datum /internal/password /internal/regex /internal/collation /internal/chars /internal/mem /internal/work /internal/invariant /internal/fuzzcheck
	/internal/systype /tableam /vector /sqltype /pgerr /internal/sealed /internal/simd`)

func TestImportsRunDownwards(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	layer := func(pkg string) int { return slices.Index(layers, "/"+strings.TrimPrefix(pkg[len(module):], "/")) }
	unseen := slices.Clone(layers)
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := paths[0]
		if layer(from) < 0 {
			t.Errorf("%s has no layer", from)
		} else {
			unseen = slices.DeleteFunc(unseen, func(name string) bool { return name == layers[layer(from)] })
		}
		isMethod := strings.HasSuffix(from, "/heap") || strings.HasSuffix(from, "/hybrid")
		for _, to := range paths[1:] {
			if strings.HasPrefix(to, module) && (layer(to) <= layer(from) || isMethod && strings.Contains(to, "/storage/")) {
				t.Errorf("%s must not import %s", from, to)
			}
		}
	}
	if len(unseen) > 0 {
		t.Errorf("%v have layers, but do not exist", unseen)
	}
}

// The table may shorten a path to its last element.
func TestArchitectureListsTheLayers(t *testing.T) {
	text, err := os.ReadFile("../../docs/architecture.md")
	failOn(t, err)
	_, section, _ := strings.Cut(string(text), "## Layers")
	section, _, _ = strings.Cut(section, "\n## ")
	var got, want []string
	for _, row := range regexp.MustCompile("(?m)^\\| (`[^|]*) \\|").FindAllStringSubmatch(section, -1) {
		for name := range strings.SplitSeq(row[1], ", ") {
			got = append(got, path.Base(strings.Trim(name, "`")))
		}
	}
	for _, name := range layers {
		want = append(want, path.Base(module+name))
	}
	if !slices.Equal(got, want) {
		t.Errorf("docs/architecture.md lists\n%v, but the layers are\n%v", got, want)
	}
}
