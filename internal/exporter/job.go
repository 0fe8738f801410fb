package exporter

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/barge/barge/internal/format"
)

// Options are the command line. The zero value of each is its default.
type Options struct {
	Table, Query string
	// File is empty or "-" for standard output.
	File                string
	Format, Compression string
	Quiet               bool

	// The rest are for CSV and TSV.
	Delimiter, Null               string
	NoHeader, BOM, EscapeFormulas bool
}

// Formats and Compressions have the names that the options take.
var (
	Formats      = []string{"csv", "tsv", "jsonl", "parquet"}
	Compressions = []string{"none", "gzip", "zstd", "snappy"}
)

// compressions is in the order of Compressions.
var compressions = []format.Compression{format.Uncompressed, format.Gzip, format.Zstd, format.Snappy}

// kinds has each name of a format, which is also an extension. TSV is quoted as CSV is,
// which is what spreadsheets read.
var kinds = map[string]format.Kind{
	"csv": format.CSV, "tsv": format.CSV, "jsonl": format.JSONL, "ndjson": format.JSONL, "parquet": format.Parquet,
}

// Job is an export whose options make sense.
type Job struct {
	table, query, file string
	kind               format.Kind
	// compression is Detected only for Parquet, where the server has a default.
	compression                        format.Compression
	delimiter                          byte
	null                               string
	header, bom, escapeFormulas, quiet bool
}

// NewJob finds the mistakes that can be found without a database.
func NewJob(o Options) (j *Job, err error) {
	j = &Job{table: o.Table, null: o.Null, header: !o.NoHeader, bom: o.BOM, escapeFormulas: o.EscapeFormulas, quiet: o.Quiet}
	if o.File != "-" {
		j.file = o.File
	}
	switch {
	case (o.Table == "") == (o.Query == ""):
		return nil, errors.New("say what to export with one of --table NAME and --query SQL")
	case strings.Contains(o.Table+o.Query+o.Null, "\x00"):
		return nil, errors.New("an argument holds a zero byte")
	case o.Query != "":
		if j.query, err = oneStatement(o.Query); err != nil {
			return nil, err
		}
	}
	name, err := j.chooseFormat(strings.ToLower(o.Format))
	if err != nil {
		return nil, err
	}
	if err := j.chooseCompression(strings.ToLower(o.Compression)); err != nil {
		return nil, err
	}
	if j.kind != format.CSV {
		if o.Delimiter != "" || o.Null != "" || o.NoHeader || o.BOM || o.EscapeFormulas {
			return nil, fmt.Errorf("--delimiter, --null, --no-header, --bom and --escape-formulas are for CSV and TSV, not %s", name)
		}
		return j, nil
	}
	if name == "tsv" {
		o.Delimiter = cmp.Or(o.Delimiter, "\t")
	}
	return j, j.chooseDelimiter(cmp.Or(o.Delimiter, ","))
}

// FormatOf returns the format that a file's name stands for, or "" if there is none.
func FormatOf(file string) string {
	if format.Detected.ForName(file) != format.Uncompressed {
		file = strings.TrimSuffix(file, filepath.Ext(file))
	}
	name := strings.ToLower(strings.TrimPrefix(filepath.Ext(file), "."))
	if _, known := kinds[name]; !known {
		return ""
	}
	return name
}

func (j *Job) chooseFormat(given string) (name string, err error) {
	if name = cmp.Or(given, FormatOf(j.file)); name == "" && j.file == "" {
		name = "csv"
	}
	var known bool
	switch j.kind, known = kinds[name]; {
	case name == "":
		return "", fmt.Errorf(`the name "%s" does not tell the format: give --format as one of %s`, j.file, strings.Join(Formats, ", "))
	case !known:
		return "", fmt.Errorf(`unknown format "%s": give --format as one of %s`, name, strings.Join(Formats, ", "))
	}
	return name, nil
}

func (j *Job) chooseCompression(given string) error {
	if i := slices.Index(Compressions, given); i >= 0 {
		j.compression = compressions[i]
	} else if given != "" && given != "auto" {
		return fmt.Errorf(`unknown compression "%s": give --compression as one of %s`, given, strings.Join(Compressions, ", "))
	}
	switch {
	case j.kind == format.Parquet && format.Detected.ForName(j.file) != format.Uncompressed:
		return fmt.Errorf("a Parquet file is compressed within: leave out %s, and choose with --compression", filepath.Ext(j.file))
	case j.kind == format.Parquet:
	case j.compression == format.Snappy:
		return errors.New("--compression snappy is for Parquet only")
	default:
		j.compression = j.compression.ForName(j.file)
	}
	return nil
}

func (j *Job) chooseDelimiter(given string) error {
	if given == `\t` || strings.EqualFold(given, "tab") {
		given = "\t"
	}
	switch j.delimiter = given[0]; {
	case len(given) > 1 || j.delimiter >= utf8.RuneSelf || strings.ContainsAny(given, "\"\r\n\x00"):
		return errors.New(`--delimiter takes "tab", or one ASCII character other than a double quote or a line end`)
	case strings.ContainsAny(j.null, given+"\"\r\n"):
		return errors.New("--null cannot hold the delimiter, a double quote or a line end")
	}
	return nil
}

func (j *Job) label() string {
	if j.file != "" {
		return filepath.Base(j.file)
	}
	return cmp.Or(j.table, "query")
}

func (j *Job) copyOptions() string {
	switch {
	case j.kind == format.CSV:
		return "FORMAT csv, HEADER " + strconv.FormatBool(j.header) + ", DELIMITER " + literal(string(j.delimiter)) + ", NULL " + literal(j.null)
	case j.kind == format.JSONL:
		return "FORMAT jsonl"
	case j.compression == format.Detected:
		return "FORMAT parquet"
	}
	return "FORMAT parquet, COMPRESSION " + literal(Compressions[slices.Index(compressions, j.compression)])
}

// literal means the same whatever standard_conforming_strings is.
func literal(s string) string {
	return "E'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(s) + "'"
}
