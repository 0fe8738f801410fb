package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/barge/barge"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/shell"
	"github.com/barge/barge/pgerr"
)

func checkCommand() *cobra.Command {
	var d database
	cmd := &cobra.Command{
		Use:   "check -D DIR",
		Short: "Look for damage in a data directory",
		Long: `Check verifies the checksums and structures of every database in a directory, and
that tables agree with their indexes, maps and large values. It names each damaged
object and changes nothing. The directory must not be in use: to check a running
database, check a backup of it.

The exit status is 0 if all is well, 1 if anything is damaged, and otherwise 3 if
anything could not be checked.`,
		Example: "  barge check -D data",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return d.check(cmd) },
	}
	cmd.Flags().StringVarP(&d.dir, "data", "D", "", "check the database in `DIR` (required)")
	cmd.Flags().StringArrayVarP(&d.settings, "set", "c", nil, "give a setting such as memory_limit a value, as `name=value`")
	return cmd
}

func (d *database) check(cmd *cobra.Command) error {
	if d.dir == "" {
		return usage(errors.New("name the data directory with -D"))
	}
	options, config, err := d.options()
	if err != nil {
		return err
	}
	mem.TuneGC(config.MemoryLimit())
	err = barge.Check(cmd.Context(), d.dir, options...)
	if err == nil {
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "No damage was found in \"%s\".\n", d.dir)
		return err
	}
	findings := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		findings = joined.Unwrap()
	}
	damaged := 0
	for _, finding := range findings {
		if pgerr.CodeOf(finding) == pgerr.DataCorrupted {
			damaged++
			shell.Report(cmd.OutOrStdout(), finding)
		} else {
			shell.Report(cmd.ErrOrStderr(), finding)
		}
	}
	switch {
	case damaged > 0:
		return fmt.Errorf(`damaged objects in "%s": %d`, d.dir, damaged)
	case cmd.Context().Err() != nil:
		return shell.WithStatus(shell.StatusInterrupted, errors.New("interrupted"))
	}
	return shell.WithStatus(shell.StatusNoDatabase, fmt.Errorf(`could not check all of "%s"`, d.dir))
}
