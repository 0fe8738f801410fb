package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/barge/barge"
	"github.com/barge/barge/internal/shell"
	"github.com/barge/barge/pgerr"
)

// sqlFlags is the command line of barge sql.
type sqlFlags struct {
	database
	shell.Options
	url, dbname, user string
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
			if f.url != "" {
				return f.runOnServer(cmd.Context())
			}
			return f.runEmbedded(cmd.Context())
		},
	}
	source := func(isFile bool) func(string) error {
		return func(text string) error {
			f.Sources = append(f.Sources, shell.Source{Text: text, IsFile: isFile})
			return nil
		}
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&f.dir, "data", "D", "", "keep the database in `DIR` (default: in memory)")
	flags.StringVar(&f.url, "url", "", "use the running server at `URL`, or at a connection string")
	flags.StringVarP(&f.dbname, "dbname", "d", "", "connect to the database `NAME` (default postgres, or the URL's)")
	flags.StringVarP(&f.user, "username", "U", "", "connect as `ROLE` (default postgres, or the URL's)")
	flags.FuncP("command", "c", "run `SQL` or a backslash command; may be repeated", source(false))
	flags.FuncP("file", "f", "run the script in `FILE`, where - is standard input; may be repeated", source(true))
	flags.StringArrayVar(&f.settings, "set", nil, "give a setting a value, as `name=value`; may be repeated")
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
	f.addProfileFlag(cmd)
	return cmd
}

// check finds mistakes before a directory is created, or any statement has run.
func (f *sqlFlags) check(cmd *cobra.Command) error {
	flags := cmd.Flags()
	if flags.Changed("url") && (f.url == "" || f.dir != "") {
		return errors.New("--url needs a server's address, and cannot be combined with -D")
	}
	for _, s := range f.Sources {
		if !s.IsFile || s.Text == shell.StandardInput {
			continue
		}
		// Opening a named pipe here would use it up.
		if info, err := os.Stat(s.Text); err != nil {
			return fmt.Errorf("open %s: %w", s.Text, errors.Unwrap(err))
		} else if info.IsDir() {
			return fmt.Errorf("open %s: is a directory", s.Text)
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

// connectionString adds -d and -U to --url, since the password file is searched
// while that is parsed.
func (f *sqlFlags) connectionString() string {
	text := f.url
	isURL := strings.HasPrefix(text, "postgres://") || strings.HasPrefix(text, "postgresql://")
	for key, value := range map[string]string{"dbname": f.dbname, "user": f.user} {
		switch {
		case value == "":
		case !isURL:
			text += " " + key + "='" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value) + "'"
		default:
			separator := "?"
			if strings.Contains(text, "?") {
				separator = "&"
			}
			text += separator + key + "=" + strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
		}
	}
	return text
}

func (f *sqlFlags) runOnServer(ctx context.Context) error {
	config, err := pgconn.ParseConfig(f.connectionString())
	if err != nil {
		return usage(err)
	}
	settings, err := f.parseSettings()
	if err != nil {
		return err
	}
	for _, s := range settings {
		config.RuntimeParams[s.Name] = s.Value
	}
	return f.run(ctx, config, "connected to a server")
}

func (f *sqlFlags) runEmbedded(ctx context.Context) error {
	logger := slog.New(slog.NewTextHandler(f.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	err := f.use(logger, func(db *barge.DB) error {
		config, err := db.ConnConfig()
		if err != nil {
			return err
		}
		config.Database, config.User = cmp.Or(f.dbname, config.Database), cmp.Or(f.user, config.User)
		if f.dir == "" {
			return f.run(ctx, &config.Config, "in memory: nothing is kept without -D DIR")
		}
		return f.run(ctx, &config.Config, "in the directory "+f.dir)
	})
	if e, ok := errors.AsType[*pgerr.Error](err); ok && e.Code == pgerr.ObjectInUse {
		e.Hint = "If barge serve has it open, connect to that with --url, such as --url postgres:///postgres."
	}
	return err
}

func (f *sqlFlags) run(ctx context.Context, config *pgconn.Config, where string) error {
	f.Config, f.Banner = config, fmt.Sprintf("Barge %s, %s", version(), where)
	return shell.Run(ctx, f.Options)
}
