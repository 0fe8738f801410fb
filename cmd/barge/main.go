// Barge is a PostgreSQL-compatible database. "barge serve" runs it as a server,
// and "barge sql" is a shell that needs none.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	_ "github.com/barge/barge/cjk"
	"github.com/barge/barge/internal/shell"
	_ "github.com/barge/barge/parquet"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal stops the program cleanly, and a second at once.
	context.AfterFunc(ctx, stop)
	// A closed pipe becomes an error of Write, so that the database is still closed.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// rootCommand needs stdout from the start, since the commands of completion keep the one they find.
func rootCommand(stdout io.Writer) *cobra.Command {
	root := &cobra.Command{
		Use:   "barge",
		Short: "Barge is a PostgreSQL-compatible database for loading and deriving tables",
		Example: `  barge sql                   # a shell on a database in memory
  barge sql -D data           # a shell on the database in a directory
  barge import -D data x.csv  # load a file into a new table there
  barge serve -D data         # serve that database to psql and drivers`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("barge {{.Version}}\n")
	root.SetOut(stdout)
	root.AddCommand(serveCommand(), sqlCommand(), importCommand(), exportCommand(), backupCommand(), checkCommand(), versionCommand())
	addCompletion(root)
	return root
}

// run returns the exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	understood := false
	root := rootCommand(stdout)
	root.PersistentPreRun = func(*cobra.Command, []string) { understood = true }
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !understood {
		defer fmt.Fprintf(stderr, "Run \"%s --help\" for usage.\n", cmd.CommandPath())
		err = usage(err)
	}
	return int(shell.Report(stderr, err))
}

// usage marks an error, if there is one, as a mistake on the command line.
func usage(err error) error { return shell.WithStatus(shell.StatusUsage, err) }
