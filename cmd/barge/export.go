package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/barge/barge/internal/exporter"
	"github.com/barge/barge/internal/shell"
)

// exportFlags is the command line of barge export.
type exportFlags struct {
	connection
	exporter.Options
	header bool
}

func exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export [-D DIR | --url URL] (--table NAME | --query SQL) [FILE]",
		Short: "Write a table or a query to CSV, JSON Lines or Parquet",
		Long: `Write a table, a view or the result of a query to FILE, or to standard output if FILE is - or
absent. The format comes from --format, or else from the name: .csv, .tsv, .jsonl, .ndjson or
.parquet. A further .gz or .zst compresses the text formats. Standard output takes CSV by default.

FILE is replaced only once all of it is on the disk, so a failure leaves what was there.

The exit status is 0 for success, 1 if the export failed, 2 for bad usage, 3 if the database
could not be opened or reached, 130 if interrupted, and 141 if the output was closed.`,
		Example: `  barge export -D data --table sales sales.parquet
  barge export -D data sales sales.csv.gz
  barge export -D data --query 'SELECT * FROM sales WHERE total > 100' --format jsonl
  barge export -D data --table customers --bom --escape-formulas for_excel.csv
  barge export --url postgres://ada@localhost/shop --table archive.orders orders.tsv`,
		Args:                  cobra.MaximumNArgs(2),
		DisableFlagsInUseLine: true,
		ValidArgsFunction:     cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault),
		RunE: func(cmd *cobra.Command, args []string) error {
			job, err := f.job(cmd, args)
			if err != nil {
				return usage(err)
			}
			if err := f.requireDatabase(); err != nil {
				return shell.WithStatus(shell.StatusNoDatabase, err)
			}
			return f.reach(cmd, func(config *pgconn.Config) error {
				return job.Run(cmd.Context(), shell.Options{Config: config, Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr()})
			})
		},
	}
	f.addFlags(cmd, "open the database in `DIR`, which must exist")
	flags := cmd.Flags()
	flags.FuncP("table", "t", "export the table or view `NAME`, which may have a schema", setOnce(&f.Table))
	flags.Func("query", "export the result of `SQL`", setOnce(&f.Query))
	flags.FuncP("command", "c", "export the result of `SQL`, as --query does", setOnce(&f.Query))
	flags.FuncP("output", "o", "write to `FILE`", setOnce(&f.File))
	flags.StringVar(&f.Format, "format", "", "write `FORMAT`: "+strings.Join(exporter.Formats, ", "))
	flags.StringVar(&f.Compression, "compression", "", "compress with `METHOD`: none, gzip, zstd, or for Parquet snappy")
	flags.StringVar(&f.Delimiter, "delimiter", "", "put `CHAR`, or \"tab\", between values (default a comma, or a tab for TSV)")
	flags.StringVar(&f.Null, "null", "", "write NULL as `TEXT` (default an empty cell)")
	flags.BoolVar(&f.NoHeader, "no-header", false, "leave out the line of column names")
	flags.BoolVar(&f.header, "header", true, "write the line of column names")
	flags.Lookup("header").Hidden = true
	flags.BoolVar(&f.BOM, "bom", false, "start with a byte order mark, by which Excel knows UTF-8")
	flags.BoolVar(&f.EscapeFormulas, "escape-formulas", false, "put ' before text that starts with =, +, - or @, so that spreadsheets do not run it")
	flags.BoolVarP(&f.Quiet, "quiet", "q", false, "show no progress or summary on a terminal")
	completeWith(cmd, map[string][]string{
		"format": exporter.Formats, "compression": exporter.Compressions, "table": nil, "query": nil, "delimiter": nil,
	})
	return cmd
}

// setOnce refuses a second value, where a flag would drop the first.
func setOnce(value *string) func(string) error {
	return func(text string) error {
		switch {
		case *value != "":
			return errors.New("only one may be given")
		case text == "":
			return errors.New("it is empty")
		}
		*value = text
		return nil
	}
}

func (f *exportFlags) job(cmd *cobra.Command, args []string) (*exporter.Job, error) {
	if err := f.check(cmd); err != nil {
		return nil, err
	}
	if f.Table == "" && f.Query == "" && len(args) > 0 && (len(args) == 2 || f.File != "" || args[0] != "-" && exporter.FormatOf(args[0]) == "") {
		f.Table, args = args[0], args[1:]
	}
	for _, arg := range args {
		if err := setOnce(&f.File)(arg); err != nil {
			return nil, fmt.Errorf(`cannot take "%s" for the file to write: %w`, arg, err)
		}
	}
	if f.Table != "" && f.dir == "" && f.url == "" {
		return nil, errors.New("say where the table is with -D DIR or --url URL")
	}
	f.NoHeader = f.NoHeader || !f.header
	return exporter.NewJob(f.Options)
}
