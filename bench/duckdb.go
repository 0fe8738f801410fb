package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// duckShell is DuckDB's shell, open on a file and fed through a pipe.
type duckShell struct {
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Scanner
	errors bytes.Buffer
	name   string
}

const (
	endOfResult = "--end--"
	separator   = "\x1f"
)

func startDuckDB(ctx context.Context, dir string, o options) (system, error) {
	program, err := findProgram("duckdb", o)
	if err != nil {
		return nil, &missingError{"DuckDB, which was not found"}
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	d := new(duckShell)
	d.cmd = exec.CommandContext(ctx, program, "-init", os.DevNull, "-batch", "-bail", "-list", "-noheader",
		"-separator", separator, "-nullvalue", "", filepath.Join(dir, "bench.duckdb"))
	d.cmd.Stderr = &d.errors
	out, err := d.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	d.out = bufio.NewScanner(out)
	if d.in, err = d.cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := d.cmd.Start(); err != nil {
		return nil, err
	}
	version, err := d.query(ctx, "SELECT version()")
	if err != nil {
		return nil, errors.Join(err, d.stop())
	}
	d.name = "DuckDB " + strings.TrimPrefix(version[0], "v")
	return d, nil
}

func (d *duckShell) version() string { return d.name }
func (d *duckShell) pid() int        { return d.cmd.Process.Pid }

func (d *duckShell) sizeQuery(table string) string {
	return "SELECT count(DISTINCT id) * (SELECT block_size FROM pragma_database_size()) FROM " +
		"(SELECT unnest(list_append(additional_block_ids, block_id)) AS id FROM pragma_storage_info('" + table + "')) WHERE id >= 0"
}

func (d *duckShell) query(_ context.Context, sql string) ([]string, error) {
	if _, err := fmt.Fprintf(d.in, "%s;\n.print %s\n", sql, endOfResult); err != nil {
		return nil, err
	}
	var row []string
	for d.out.Scan() {
		if d.out.Text() == endOfResult {
			return row, nil
		}
		if row == nil {
			row = strings.Split(d.out.Text(), separator)
		}
	}
	return nil, errors.Join(errors.New("the shell ended"), d.out.Err())
}

func (d *duckShell) stop() error {
	if err := errors.Join(d.in.Close(), d.cmd.Wait()); err != nil {
		return fmt.Errorf("%w\n%s", err, &d.errors)
	}
	return nil
}
