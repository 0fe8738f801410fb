package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/barge/barge/internal/shell"
)

// sqlFlags is the command line of barge sql.
type sqlFlags struct {
	connection
	shell.Options
}

func sqlCommand() *cobra.Command {
	var f sqlFlags
	cmd := &cobra.Command{
		Use:   "sql",
		Short: "Run SQL in a shell or from scripts, with or without a server",
		Long: `Run SQL from -c and -f, in the order given, or else from standard input, and stop at the
first error. On a terminal this is an interactive shell, in which \? shows help.

The database is in memory unless -D or --url says otherwise. As in psql, the statements of
one -c form one transaction. COPY FROM STDIN reads standard input after -c, and in a script
the lines that follow it, up to "\.".

The exit status is 0 for success, 1 if a statement failed, 2 for bad usage, 3 if the database
could not be opened or reached, 130 if interrupted, and 141 if the output was closed.`,
		Example: `  barge sql -D data
  barge sql -D data -f pipeline.sql
  barge sql -D data -c 'COPY sales FROM STDIN (FORMAT csv, HEADER)' < sales.csv
  barge sql -D data --json -c 'SELECT * FROM sales LIMIT 3'
  barge sql --url postgres://ada@localhost/shop -c '\dt'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.check(cmd); err != nil {
				return usage(err)
			}
			f.Stdin, f.Stdout, f.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
			return f.reach(cmd, func(config *pgconn.Config) error {
				f.Config, f.Banner = config, fmt.Sprintf("Barge %s, %s", version(), f.where())
				return shell.Run(cmd.Context(), f.Options)
			})
		},
	}
	source := func(isFile bool) func(string) error {
		return func(text string) error {
			f.Sources = append(f.Sources, shell.Source{Text: text, IsFile: isFile})
			return nil
		}
	}
	f.addFlags(cmd, "keep the database in `DIR` (default: in memory)")
	flags := cmd.Flags()
	flags.FuncP("command", "c", "run `SQL` or a backslash command; may be repeated", source(false))
	flags.FuncP("file", "f", "run the script in `FILE`, where - is standard input; may be repeated", source(true))
	flags.String("format", "aligned", "print results as `FORMAT`: aligned, unaligned, csv, json or jsonl")
	flags.Bool("csv", false, "print results as CSV with a header, and nothing else")
	flags.Bool("json", false, "print each result as a JSON array of objects, and nothing else")
	flags.Bool("jsonl", false, "print each row as a JSON object on a line, and nothing else")
	flags.BoolP("no-align", "A", false, "print results with | between the values")
	flags.BoolP("expanded", "x", false, "print a line for each column")
	flags.BoolVarP(&f.Style.TuplesOnly, "tuples-only", "t", false, "print no headers or counts of rows")
	flags.Func("null", "show NULL as `TEXT` in tables", func(text string) error {
		f.Style.Null = &text
		return nil
	})
	flags.BoolVarP(&f.Quiet, "quiet", "q", false, "print no command tags or confirmations")
	return cmd
}

// check finds mistakes before a directory is created, or any statement has run.
func (f *sqlFlags) check(cmd *cobra.Command) error {
	flags := cmd.Flags()
	if err := f.connection.check(cmd); err != nil {
		return err
	}
	for _, s := range f.Sources {
		if err := checkInput(s.Text); s.IsFile && err != nil {
			return err
		}
	}
	if on, _ := flags.GetBool("expanded"); on {
		f.Style.Expanded = shell.ExpandedOn
	}
	format, _ := flags.GetString("format")
	chosen := flags.Changed("format")
	for flag, name := range map[string]string{"csv": "csv", "json": "json", "jsonl": "jsonl", "no-align": "unaligned"} {
		if on, _ := flags.GetBool(flag); on {
			if chosen && format != name {
				return errors.New("more than one format of output is given")
			}
			format, chosen = name, true
		}
	}
	return f.Style.Format.Set(format)
}

func (f *sqlFlags) where() string {
	switch {
	case f.url != "":
		return "connected to a server"
	case f.dir == "":
		return "in memory: nothing is kept without -D DIR"
	}
	return "in the directory " + f.dir
}

// checkInput does not open the file, which would use up a named pipe.
func checkInput(path string) error {
	if path == shell.StandardInput {
		return nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("open %s: %w", path, errors.Unwrap(err))
	}
	if info.IsDir() {
		return fmt.Errorf("open %s: is a directory", path)
	}
	return nil
}
