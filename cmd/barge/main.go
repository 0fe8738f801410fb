// Barge is a PostgreSQL-compatible database. "barge serve" runs it as a server,
// and "barge sql" runs statements on it without one.
package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/barge/barge"
	"github.com/barge/barge/internal/session"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal stops the program cleanly, and a second at once.
	context.AfterFunc(ctx, stop)
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run returns the exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:               "barge",
		Short:             "Barge is a PostgreSQL-compatible database for loading and deriving tables",
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{HiddenDefaultCmd: true},
	}
	root.AddCommand(serveCommand(), sqlCommand())
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return errors.Join(err, errors.New(`Run "`+cmd.CommandPath()+` --help" for usage.`))
	})
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.ExecuteContext(ctx); err != nil {
		printError(stderr, err)
		return 1
	}
	return 0
}

// database holds the flags that say how to open the database.
type database struct {
	dir        string
	settings   []string
	cpuProfile string
}

func (d *database) addProfileFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&d.cpuProfile, "cpuprofile", "", "write a CPU profile to `FILE`")
	cmd.Flags().Lookup("cpuprofile").Hidden = true
}

// use opens the database, calls f and closes it.
func (d *database) use(log io.Writer, level slog.Level, f func(*barge.DB) error) (err error) {
	options := []barge.Option{barge.WithLogger(slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: level})))}
	settings := make([]session.Setting, len(d.settings))
	for i, arg := range d.settings {
		if settings[i], err = session.ParseSetting(arg); err != nil {
			return err
		}
		options = append(options, barge.WithSetting(settings[i].Name, settings[i].Value))
	}
	config, err := session.NewConfig(settings...)
	if err != nil {
		return err
	}
	tuneGC(config.MemoryLimit(), d.dir == "")
	if os.Getenv("GOMAXPROCS") == "" && d.dir != "" {
		addProcessor()
	}
	if d.cpuProfile != "" {
		stop, startErr := startProfile(d.cpuProfile)
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, stop()) }()
	}
	db, err := barge.Open(d.dir, options...)
	if err != nil {
		return err
	}
	return errors.Join(f(db), db.Close())
}

func startProfile(path string) (stop func() error, err error) {
	f, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := pprof.StartCPUProfile(f); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return func() error {
		pprof.StopCPUProfile()
		return f.Close()
	}, nil
}

// addProcessor makes up for the one that a goroutine holds on to through a short
// fsync of the log, while other sessions have work to do.
var addProcessor = sync.OnceFunc(func() { runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + 1) })

// tuneGC collects seldom while the heap is small, and often as it nears
// memory_limit. GOGC and GOMEMLIMIT win. A database in memory gets no limit,
// since its tables are on the heap.
func tuneGC(memoryLimit int64, inMemory bool) {
	// headroom is for what memory_limit does not count: batches in flight,
	// connections and the catalog.
	const gcPercent, headroom, ballastBytes = 300, 128 << 20, 8 << 20
	if inMemory {
		return
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
		ballast = make([]byte, ballastBytes)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimit + headroom)
	}
}

// ballast is never touched. It keeps a small heap from being collected hundreds of
// times a second under short statements.
var ballast []byte //nolint:unused // being reachable is its use
