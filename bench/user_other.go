//go:build !unix

package main

import "os/exec"

// dropPrivileges has nothing to do where PostgreSQL drops them itself.
func dropPrivileges(string, ...*exec.Cmd) error { return nil }
