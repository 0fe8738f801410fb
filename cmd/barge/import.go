package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/barge/barge/internal/importer"
	"github.com/barge/barge/internal/infer"
	"github.com/barge/barge/internal/shell"
)

// importFlags is the command line of barge import.
type importFlags struct {
	connection
	importer.Import
	dryRun bool
}

func importCommand() *cobra.Command {
	var f importFlags
	cmd := &cobra.Command{
		Use:   "import [-D DIR | --url URL] [--table NAME] FILE...",
		Short: "Load CSV, TSV, JSON Lines or Parquet files into new or existing tables",
		Long: `Load each file into a table that is named after it, or all into --table. A table is created
if it is missing, with types that hold every value; otherwise columns are matched by name.
Files may be compressed with gzip or zstd, and - or no file at all is standard input.

What was inferred, and why, goes to standard error, and a flag overrides each guess. Where
a file can be read in two ways, the import stops and names the flag that settles it. All
files load in one transaction, so a failure or an interrupt leaves nothing.

The exit status is 0 for success, 1 if the import failed, 2 for bad usage, 3 if the database
could not be opened or reached, and 130 if interrupted.`,
		Example: `  barge import -D data sales.csv
  barge import --dry-run sales.csv
  barge import -D data --table sales 2026-*.csv.gz
  barge import -D data --date-order dmy --type zip=text --reject-table bad_rows orders.csv
  unzip -p export.zip | barge import --url postgres://ada@localhost/shop --table events`,
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, paths []string) error {
			f.Stdin, f.Stdout, f.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
			if len(paths) == 0 && !isTerminal(f.Stdin) {
				paths = []string{shell.StandardInput}
			}
			if err := f.check(cmd, paths); err != nil {
				return usage(err)
			}
			defer f.Close()
			if err := f.Scan(cmd.Context(), paths); err != nil {
				return err
			}
			if f.dryRun {
				return f.Describe()
			}
			return f.reach(cmd, func(config *pgconn.Config) error {
				o := shell.Options{Config: config, Stdin: f.Stdin, Stdout: f.Stdout, Stderr: f.Stderr, Quiet: f.Quiet}
				return shell.Connect(cmd.Context(), "barge import", o, func(c *shell.Client) error { return f.Load(cmd.Context(), c) })
			})
		},
	}
	f.addFlags(cmd, "load into the database in `DIR`, which is created if it is missing")
	flags := cmd.Flags()
	flags.StringVarP(&f.Table, "table", "t", "", "load all files into the table `NAME` (default: each file's name)")
	flags.BoolVarP(&f.dryRun, "dry-run", "n", false, "print CREATE TABLE and load nothing; needs no database")
	flags.StringVar(&f.RejectTable, "reject-table", "", "put bad rows in the table `NAME`, and go on")
	flags.BoolVarP(&f.Quiet, "quiet", "q", false, "report only what was skipped or changed")
	f.addLayoutFlags(flags)
	f.addValueFlags(flags)
	completeWith(cmd, map[string][]string{"format": importer.Formats(), "date-order": dateOrders, "decimal": {"point", "comma"}, "table": nil})
	return cmd
}

func isTerminal(r io.Reader) bool {
	file, ok := r.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func (f *importFlags) addLayoutFlags(flags *pflag.FlagSet) {
	formats := importer.Formats()
	flags.Func("format", "read the files as `FORMAT`: "+strings.Join(formats, ", "), oneOf(&f.Format, formats...))
	flags.StringVar(&f.Encoding, "encoding", "", "read text in the encoding `NAME`, such as UTF-8, UTF-16 or Windows-1252")
	flags.Func("delimiter", "split fields at `CHAR`, or tab, space or none", character(&f.Delimiter))
	flags.Func("quote", "take `CHAR` for the quote, or none", character(&f.Quote))
	switchFlags(flags, &f.Backslash, "backslash", `read \" within quotes as a quote`, "read backslashes as they are")
	switchFlags(flags, &f.Trim, "trim", "drop spaces around unquoted values", "keep spaces around text")
	switchFlags(flags, &f.Header, "header", "take the first row of the table for its header", "take it for data")
	flags.StringSliceVar(&f.Columns, "columns", nil, "call the file's columns `A,B,...`")
	flags.Func("skip", "skip `N` lines above the table, and no others", count(&f.Skip))
	flags.Func("skip-after-header", "skip `N` rows under the header, such as units", count(&f.SkipAfterHeader))
	flags.Func("skip-footer", "skip the last `N` rows, and no others", count(&f.Footer))
	flags.Func("comment", "skip the lines that start with `TEXT`, and no other comments", func(text string) error {
		f.Comment = &text
		return nil
	})
	flags.BoolVar(&f.KeepBlankRows, "keep-blank-rows", false, "load blank rows as NULLs")
}

var dateOrders = []string{"dmy", "mdy", "ymd"}

// typeName lets nothing but a type into CREATE TABLE.
var typeName = regexp.MustCompile(`(?i)^([\pL_][\pL\d_]*\.)?[\pL_][\pL\d_]*( (precision|varying))? ?(\(\s*\d+\s*(,\s*-?\d+\s*)?\))?( with(out)? time zone)?(\[\])*$`)

func (f *importFlags) addValueFlags(flags *pflag.FlagSet) {
	flags.Func("type", "give a column its type, as `COLUMN=TYPE`; may be repeated", func(arg string) error {
		i := strings.LastIndexByte(arg, '=')
		typ := strings.TrimSpace(arg[i+1:])
		if i < 1 || !typeName.MatchString(typ) {
			return errors.New("expected a column and a type, such as zip=text or price=numeric(10,2)")
		}
		if f.Types == nil {
			f.Types = map[string]string{}
		}
		f.Types[arg[:i]] = strings.ToLower(typ)
		return nil
	})
	flags.BoolVar(&f.AllText, "all-text", false, "make every column text, unless --type says otherwise")
	flags.StringArrayVar(&f.Exclude, "exclude", nil, "leave out `COLUMN`; may be repeated")
	flags.Func("decimal", "take `MARK` for the decimal mark: point or comma", func(mark string) error {
		if f.Decimal = map[string]byte{"point": '.', ".": '.', "comma": ',', ",": ','}[mark]; f.Decimal == 0 {
			return errors.New("expected point or comma")
		}
		return nil
	})
	flags.StringArrayVar(&f.Strip, "strip", nil, "drop `TEXT`, such as $ or %, from the ends of numbers; may be repeated")
	flags.Func("date-order", "read dates such as 01/02/03 in `ORDER`: dmy, mdy or ymd", oneOf(&f.Order, dateOrders...))
	flags.IntVar(&f.FirstYear, "first-year", infer.DefaultFirstYear, "put two-digit years in the century that starts with `YEAR`")
	flags.StringArrayVar(&f.Nulls, "null", nil, "read `TEXT` as NULL in every column, and no other word; may be repeated")
}

func oneOf(value *string, choices ...string) func(string) error {
	return func(arg string) error {
		if *value = strings.ToLower(arg); !slices.Contains(choices, *value) {
			return fmt.Errorf("expected one of %s", strings.Join(choices, ", "))
		}
		return nil
	}
}

func character(value **byte) func(string) error {
	names := map[string]byte{"none": 0, "": 0, "tab": '\t', `\t`: '\t', "space": ' ', "comma": ',', "semicolon": ';', "pipe": '|'}
	return func(arg string) error {
		b, named := names[strings.ToLower(arg)]
		if !named {
			if b = arg[0]; len(arg) > 1 || b >= utf8.RuneSelf || b == '\n' || b == '\r' {
				return errors.New("expected one ASCII character, or tab, space or none")
			}
		}
		*value = &b
		return nil
	}
}

func count(value **int) func(string) error {
	return func(arg string) error {
		n, err := strconv.Atoi(arg)
		if *value = &n; err != nil || n < 0 {
			return errors.New("expected a whole number, 0 or more")
		}
		return nil
	}
}

// switchFlags adds --name and --no-name, without either of which the value stays nil.
func switchFlags(flags *pflag.FlagSet, value **bool, name, on, off string) {
	set := func(means bool) func(string) error {
		return func(arg string) error {
			given, err := strconv.ParseBool(arg)
			*value = new(given == means)
			return err
		}
	}
	flags.BoolFunc(name, on, set(true))
	flags.BoolFunc("no-"+name, off, set(false))
}

// check finds mistakes before a file is read or a directory is created.
func (f *importFlags) check(cmd *cobra.Command, paths []string) error {
	if err := f.connection.check(cmd); err != nil {
		return err
	}
	first := slices.Index(paths, shell.StandardInput)
	switch {
	case f.dir == "" && f.url == "" && !f.dryRun:
		return errors.New("give the database with -D DIR or --url URL, or see the table with --dry-run")
	case len(paths) == 0:
		return errors.New("give the files to import, or - for standard input")
	case first >= 0 && f.Table == "" && !f.dryRun:
		return errors.New("standard input has no name: give --table")
	case first >= 0 && slices.Contains(paths[first+1:], shell.StandardInput):
		return errors.New("standard input is given twice")
	case f.Delimiter != nil && *f.Delimiter != 0 && (f.Quote == nil && *f.Delimiter == '"' || f.Quote != nil && *f.Delimiter == *f.Quote):
		return errors.New("the delimiter and the quote must differ")
	case f.Quote != nil && (*f.Quote == ' ' || *f.Quote == '\\' || strings.IndexByte(",;|\t", *f.Quote) >= 0):
		return fmt.Errorf("%q cannot be the quote", *f.Quote)
	case f.FirstYear < 1 || f.FirstYear > 9900:
		return errors.New("--first-year must be from 1 to 9900")
	case f.Columns != nil && len(f.Columns) == 0:
		return errors.New("--columns needs names")
	}
	for flag, name := range map[string]string{"table": f.Table, "reject-table": f.RejectTable} {
		if _, err := importer.QuoteTable(name); err != nil && cmd.Flags().Changed(flag) {
			return err
		}
	}
	for _, path := range paths {
		if err := checkInput(path); err != nil {
			return err
		}
	}
	return importer.CheckEncoding(f.Encoding)
}
