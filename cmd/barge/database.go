package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"

	"github.com/spf13/cobra"

	"github.com/barge/barge"
	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/internal/shell"
	"github.com/barge/barge/internal/work"
)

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

func (d *database) parseSettings() (settings []session.Setting, err error) {
	settings = make([]session.Setting, len(d.settings))
	for i, arg := range d.settings {
		if settings[i], err = session.ParseSetting(arg); err != nil {
			return nil, usage(err)
		}
	}
	return settings, nil
}

// requireDatabase keeps a mistyped -D from making a database.
func (d *database) requireDatabase() error {
	if d.dir == "" {
		return nil
	}
	if _, err := os.Stat(d.dir); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf(`directory "%s" does not exist`, d.dir)
	}
	if _, err := os.Stat(filepath.Join(d.dir, host.FormatFile)); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf(`directory "%s" holds no database`, d.dir)
	}
	return nil
}

// options returns the settings, both for package barge and as they will take effect.
func (d *database) options() (options []barge.Option, _ *session.Config, _ error) {
	settings, err := d.parseSettings()
	if err != nil {
		return nil, nil, err
	}
	for _, s := range settings {
		options = append(options, barge.WithSetting(s.Name, s.Value))
	}
	config, err := session.NewConfig(settings...)
	return options, config, usage(err)
}

// use opens the database, calls f and closes it.
func (d *database) use(logger *slog.Logger, f func(*barge.DB) error, options ...barge.Option) (err error) {
	settings, config, err := d.options()
	if err != nil {
		return err
	}
	// The library would take it for no directory, and keep nothing of an import.
	if d.dir == ":memory:" {
		return usage(errors.New("-D takes a directory; without -D, barge sql works in memory"))
	}
	if d.dir != "" {
		mem.TuneGC(config.MemoryLimit())
		work.OwnThreads()
		options = append(options, barge.WithSetting("go_heap_limit", ownHeapLimit(config)))
	}
	options = append(append(options, barge.WithLogger(logger)), settings...)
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
		return shell.WithStatus(shell.StatusNoDatabase, err)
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

// ownHeapLimit returns go_heap_limit for a process whose heap has nothing but what the other
// limits allow.
func ownHeapLimit(config *session.Config) string {
	const uncounted = 512 << 20
	return strconv.FormatInt(min(config.HeapLimit(), config.MemoryLimit()+config.HardMemoryLimit()+uncounted)>>10, 10)
}
