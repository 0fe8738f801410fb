package main

import (
	"net"

	"golang.org/x/sys/windows"

	"github.com/barge/barge/pgerr"
)

var defaultSocketDirs []string

const errAddressInUse = windows.WSAEADDRINUSE

// makePrivate leaves the directory with the permissions that it inherits.
func makePrivate(string) error { return nil }

func listenUnix(string, int, string) (net.Listener, error) {
	return nil, pgerr.Unsupported("a Unix socket on Windows")
}
