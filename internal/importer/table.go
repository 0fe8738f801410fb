package importer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/infer"
	"github.com/barge/barge/pgerr"
)

const maxColumns = 1600

var errTooManyColumns = pgerr.New(pgerr.TooManyColumns, "a table can have at most %d columns", maxColumns)

// file is an input after the first pass.
type file struct {
	src     *source
	content content
	summary
	// names are the folded headers, and guesses is nil for a column without evidence.
	names   []string
	guesses []*infer.Guess
	// places has for each column its own in the table, or nil if it is left out.
	places  []*tableColumn
	targets []target
}

// table is where some files go.
type table struct {
	// name is quoted, and label is for messages.
	name, label string
	files       []*file
	exists      bool
	columns     []*tableColumn
	o           *Options
}

type tableColumn struct {
	// header is what the first file with the column calls it.
	name, header, typ string
	generated         bool
}

// guess types the columns that have evidence, each in the light of all the others.
func (t *table) guess() {
	peers := make([][]*infer.Column, len(t.files))
	for i, f := range t.files {
		for _, c := range f.columns {
			if c.evidence != nil {
				peers[i] = append(peers[i], c.evidence)
			}
		}
	}
	others := infer.Survey(slices.Concat(peers...))
	for i, f := range t.files {
		setting := infer.Setting{Delimiter: f.delimiter, Peers: infer.Survey(peers[i]), Others: others}
		f.names, f.guesses = foldAll(f.columns), make([]*infer.Guess, len(f.columns))
		for j := range f.columns {
			if c := &f.columns[j]; c.evidence != nil {
				f.guesses[j] = c.evidence.Guess(setting)
				c.typ, c.reason = f.guesses[j].Type, f.guesses[j].Reason
				if strings.Contains(f.names[j], "date") && f.guesses[j].MayBeDays() {
					c.reason += fmt.Sprintf("; if they are a spreadsheet's dates, give --type %s=date", f.names[j])
				}
			}
		}
	}
}

const columnsQuery = `SELECT a.attname, a.attgenerated <> '', CASE WHEN t.typbasetype <> 0
	THEN pg_catalog.format_type(t.typbasetype, t.typtypmod) ELSE pg_catalog.format_type(a.atttypid, a.atttypmod) END
FROM pg_catalog.pg_attribute a JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
WHERE a.attrelid = pg_catalog.to_regclass($1) AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum`

// lookUp reads the columns of the table, if there is one.
func (t *table) lookUp(ctx context.Context, l *loader) error {
	rows, err := l.query(ctx, columnsQuery, []byte(t.name))
	for _, row := range rows {
		t.columns = append(t.columns, &tableColumn{name: string(row[0]), generated: string(row[1]) == "t", typ: string(row[2])})
	}
	t.exists = len(rows) > 0
	return err
}

// plan gives every column of every file its target.
func (t *table) plan() error {
	for _, f := range t.files {
		if err := t.place(f); err != nil {
			return prefixed(f.src.name, err)
		}
	}
	if len(t.columns) == 0 {
		return pgerr.New(pgerr.BadCopyFileFormat, "%s is empty, so there are no columns for a table", t.files[0].src.name)
	}
	for _, f := range t.files {
		for i, place := range f.places {
			if typ := f.givenType(i, t.o); place != nil && typ != "" && !t.exists {
				place.typ = typ
			}
		}
	}
	for _, f := range t.files {
		f.targets = make([]target, len(f.columns))
		for i, place := range f.places {
			if place == nil {
				continue
			}
			place.typ = cmp.Or(place.typ, "text")
			if f.targets[i] = (target{name: place.name, typ: place.typ}); f.guesses[i] != nil {
				reading, line, err := f.guesses[i].As(place.typ, f.givenType(i, t.o) != "")
				if err != nil {
					e := f.src.at(line, prefixed("column "+place.name, err))
					return e.WithHint("%s --type %s=text keeps the values as they are.", e.Hint, place.name)
				}
				f.targets[i].reading = reading
			}
		}
	}
	return nil
}

// isCalled reports whether a flag means a column.
func (f *file) isCalled(i int, name string) bool {
	return name == f.names[i] || !slices.Contains(f.names, name) && (name == f.columns[i].header || fold(name) == f.names[i])
}

func (f *file) givenType(i int, o *Options) string {
	for name, typ := range o.Types {
		if f.isCalled(i, name) {
			return typ
		}
	}
	return ""
}

func (f *file) isDelimited() bool {
	_, is := f.content.(*delimited)
	return is
}

func (f *file) isEmpty(i int) bool { return f.guesses[i] != nil && f.guesses[i].Empty }

// wanted returns the columns of a file that are not left out.
func (t *table) wanted(f *file) (wanted []int) {
	end := len(f.columns)
	for f.positional && end > max(len(t.columns), 1) && f.isEmpty(end-1) {
		end--
	}
	unnamed := 0
	for i, c := range f.columns {
		switch {
		case slices.ContainsFunc(t.o.Exclude, func(name string) bool { return f.isCalled(i, name) }):
		case i >= end || !f.positional && c.header == "" && f.isEmpty(i):
			unnamed++
		default:
			wanted = append(wanted, i)
		}
	}
	if unnamed > 0 {
		f.notes = append(f.notes, "left out "+counted(int64(unnamed), "column")+" with no name and no values")
	}
	return wanted
}

// place matches the columns of a file with the table's, and adds to a new table those it lacks.
func (t *table) place(f *file) error {
	if len(f.columns) == 0 && f.rows > 0 {
		return pgerr.New(pgerr.BadCopyFileFormat, "its rows have no columns")
	} else if len(f.columns) == 0 {
		return nil
	}
	f.places = make([]*tableColumn, len(f.columns))
	wanted := t.wanted(f)
	if f.positional && len(t.columns) > 0 {
		stored := slices.DeleteFunc(slices.Clone(t.columns), func(c *tableColumn) bool { return c.generated })
		if len(stored) != len(wanted) {
			return pgerr.New(pgerr.BadCopyFileFormat, "the file has %s and no header, and table %s has %d",
				counted(int64(len(wanted)), "column"), t.label, len(stored)).WithHint("Name the file's columns with --columns.")
		}
		for n, i := range wanted {
			f.places[i] = stored[n]
		}
	}
	t.match(f, wanted)
	for _, i := range wanted {
		if err := t.placeColumn(f, i); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(f.places, func(c *tableColumn) bool { return c != nil }) {
		return pgerr.New(pgerr.BadCopyFileFormat, "no column is left to load")
	}
	return nil
}

// match tries names from the most exact to the least. A header that is already plain waits
// for the second round, since in Name,name it has become name_2.
func (t *table) match(f *file, wanted []int) {
	taken := map[*tableColumn]bool{}
	for _, place := range f.places {
		taken[place] = true
	}
	for _, round := range []struct {
		ofFile  func(i int) string
		ofTable func(c *tableColumn) string
	}{
		{func(i int) string { return f.columns[i].header }, func(c *tableColumn) string {
			if c.name != fold(c.name) {
				return c.name
			}
			return c.header
		}},
		{func(i int) string { return f.names[i] }, func(c *tableColumn) string { return c.name }},
		{func(i int) string { return fold(f.columns[i].header) }, func(c *tableColumn) string { return fold(c.name) }},
	} {
		free := map[string][]*tableColumn{}
		for _, c := range t.columns {
			if key := round.ofTable(c); key != "" && !taken[c] {
				free[key] = append(free[key], c)
			}
		}
		for _, i := range wanted {
			if key := round.ofFile(i); f.places[i] == nil && len(free[key]) > 0 {
				f.places[i], free[key] = free[key][0], free[key][1:]
				taken[f.places[i]] = true
			}
		}
	}
}

func (t *table) placeColumn(f *file, i int) error {
	c, place := f.columns[i], f.places[i]
	switch exclude := fmt.Sprintf("--exclude %s leaves it out.", f.names[i]); {
	case place != nil && place.generated:
		return pgerr.New(pgerr.GeneratedAlways, "column %s of table %s is generated", place.name, t.label).WithHint("%s", exclude)
	case t.exists && place == nil && f.isEmpty(i) && f.rows > 0:
		f.notes = append(f.notes, fmt.Sprintf("left out column %q, which has no values and is not in the table", c.header))
		return nil
	case t.exists && place == nil:
		if f.isDelimited() {
			exclude += " If the file has no header, give --no-header."
		}
		return pgerr.New(pgerr.UndefinedColumn, "column %q is not in table %s", infer.Excerpt([]byte(cmp.Or(c.header, f.names[i]))), t.label).WithHint("%s", exclude)
	case t.exists:
		return nil
	case place == nil && len(t.columns) == maxColumns:
		return errTooManyColumns
	case place == nil:
		place = &tableColumn{name: f.names[i], header: c.header}
		for n := 2; slices.ContainsFunc(t.columns, func(c *tableColumn) bool { return c.name == place.name }); n++ {
			place.name = numbered(f.names[i], n)
		}
		t.columns, f.places[i] = append(t.columns, place), place
	}
	if place.typ = infer.Widen(place.typ, c.typ); t.o.AllText {
		place.typ = "text"
	}
	return nil
}

func (t *table) createSQL() string {
	lines := make([]string, len(t.columns))
	for i, c := range t.columns {
		lines[i] = "    " + chars.QuoteName(c.name) + " " + c.typ
	}
	return "CREATE TABLE " + t.name + " (\n" + strings.Join(lines, ",\n") + "\n);\n"
}
