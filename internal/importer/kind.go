package importer

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/barge/barge/internal/infer"
	"github.com/barge/barge/pgerr"
)

// A kind is a family of files.
type kind struct {
	// name is the value of --format.
	name string
	// recognize gets the last extension of the file's name, in lower case and without that of
	// its compression, and its first bytes after decompression.
	recognize func(extension string, head []byte) bool
	// scan is the first pass. Its errors name the file and the line.
	scan func(ctx context.Context, src *source, o *Options) (content, error)
}

// kinds are asked in order. A file that none recognizes is taken for delimited text.
var kinds = []kind{parquetKind, jsonlKind}

// content is what the first pass has found in a file.
type content interface {
	summary() summary
	// load is the second pass, with a target for each column of the summary.
	load(ctx context.Context, l *loader, targets []target) error
}

type summary struct {
	// layout is a phrase such as "JSON Lines, UTF-8".
	layout string
	// notes are whatever else the user should know, a line each.
	notes   []string
	rows    int64
	columns []column
	// positional says that the columns have no names.
	positional bool
	// delimiter bears on how numbers are read.
	delimiter byte
}

// column is a column as one file has it.
type column struct {
	// header is the name in the file, which is folded for the table.
	header string
	// typ is the type in SQL, or empty if the column has only NULLs, and reason a few words
	// on why. Across files the types of one column are widened.
	typ, reason string
	// evidence takes the place of both, for values that are text in any spelling.
	evidence *infer.Column
}

// target is the column of the table that a column of a file goes to. Its type may differ
// from the file's: it may be widened, given by --type, or that of an existing table.
type target struct {
	// name is not quoted. It is empty for a column that is left out.
	name string
	// typ is spelled as format_type does, or as --type has it.
	typ string
	// reading is set for a column with evidence.
	reading *infer.Reading
}

var delimitedKind = kind{name: "csv", scan: scanDelimited}

// Formats returns the values of --format.
func Formats() []string {
	names := []string{"csv", "tsv"}
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return names
}

const saveAsCSV, unpack = "Save the sheet as CSV, and import that.", "Unpack it, or pipe it to barge import."

// foreign are files that people try, and that would otherwise be read as nonsense.
var foreign = []struct{ magic, what, hint string }{
	{"PK\x03\x04", "a zip archive or a workbook (.xlsx, .ods)", "Save the sheet as CSV, or unpack the archive."},
	{"\xD0\xCF\x11\xE0", "an Excel workbook (.xls) or other Office document", saveAsCSV},
	{"\xFD7zXZ", "compressed with xz", unpack},
	{"BZh91AY", "compressed with bzip2", unpack},
	{"7z\xBC\xAF", "a 7-Zip archive", unpack},
	{"Rar!\x1A", "a RAR archive", unpack},
	{"\x04\x22\x4D\x18", "compressed with LZ4", unpack},
	{"%PDF-", "a PDF document", ""},
	{"SQLite format 3\x00", "an SQLite database", ""},
	{"PGCOPY\n", "in COPY's binary format", "Load it with COPY (FORMAT binary)."},
	{"<?xml", "an XML document", ""},
	{"<!DOCTYPE", "an HTML page", ""},
	{"<!doctype", "an HTML page", ""},
	{"<html", "an HTML page", ""},
}

// kindOf is given the first bytes of a file as they are, and as UTF-8 where they are text.
func kindOf(src *source, head, text []byte, format string) (kind, error) {
	chosen := func(k kind) bool {
		return k.name == format || format == "" && (k.recognize(src.extension(), head) || k.recognize("", text))
	}
	if i := slices.IndexFunc(kinds, chosen); i >= 0 {
		return kinds[i], nil
	}
	for _, f := range foreign {
		if strings.HasPrefix(string(head), f.magic) || format == "" && bytes.HasPrefix(bytes.TrimSpace(text), []byte(f.magic)) {
			return kind{}, pgerr.New(pgerr.FeatureNotSupported, "%s is %s, which cannot be imported", src.name, f.what).WithHint("%s", f.hint)
		}
	}
	const tarMagicAt = 257
	if len(head) > tarMagicAt && bytes.HasPrefix(head[tarMagicAt:], []byte("ustar")) && head[tarMagicAt-1] == 0 {
		return kind{}, pgerr.New(pgerr.FeatureNotSupported, "%s is a tar archive, which cannot be imported", src.name).WithHint(unpack)
	}
	controls := 0
	for _, b := range text {
		// The others are white space, padding or delimiters in some exports.
		if b > 1 && b < '\t' || b > '\r' && b < 0x1A {
			controls++
		}
	}
	if format == "" && (controls > len(text)/32 || len(text) > 0 && text[0] == 0) {
		return kind{}, pgerr.New(pgerr.FeatureNotSupported, "%s is binary data of an unknown kind, which cannot be imported", src.name).
			WithHint("If it is text, give --format csv and --encoding.")
	}
	return delimitedKind, nil
}
