//go:build linux

package command_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestCopyToStalledPipeCanBeCancelled(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	reader, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	a, b := twoCopyClients(t, "select 1")
	outcome := make(chan string)
	go func() { outcome <- a.run("copy (select repeat('x', 4000000)) to '"+path+"'", nil) }()
	if _, err := reader.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	b.expect("copy (select pg_cancel_backend(pid) from pg_stat_activity where pid <> pg_backend_pid() and state = 'active') to stdout", "", "t\n")
	if got := <-outcome; got != "57014" {
		t.Errorf("got %q", got)
	}
}
