package main

import (
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/access/host"
)

// announce leaves in the data directory a connection string for barge backup -D, and
// returns what takes it away. A server on a full disk does without.
func (s *server) announce() (withdraw func()) {
	var place string
	port := s.port
	if addr, ok := s.listeners[0].Addr().(*net.TCPAddr); !ok || len(s.socketDirs) > 0 {
		place = s.socketDirs[0]
	} else if place, port = addr.IP.String(), addr.Port; addr.IP.IsUnspecified() {
		place = "localhost"
	} else if addr.Zone != "" {
		place += "%" + addr.Zone
	}
	text := keyword("host", place) + keyword("port", strconv.Itoa(port)) + keyword("user", superusers()[0]) + keyword("dbname", "postgres")
	path := filepath.Join(s.dir, host.AddressFile)
	if err := writePrivate(path, []byte(text[1:]+"\n")); err != nil {
		s.log.Warn("barge backup will need --url", "error", err)
	}
	return func() { os.Remove(path) }
}

// serverAddress returns a connection string for the server that has announced itself in a
// directory, with its superusers' password if that is known. It is empty if there is none.
func serverAddress(dir string) string {
	text, _ := os.ReadFile(filepath.Join(dir, host.AddressFile))
	address := strings.TrimSpace(string(text))
	// The file goes out of date with ALTER ROLE, so a password given to the client wins.
	if address == "" || os.Getenv("PGPASSWORD") != "" {
		return address
	}
	stored, _ := os.ReadFile(filepath.Join(dir, passwordFile))
	password := strings.TrimSuffix(string(stored), "\n")
	for _, name := range passwordVariables {
		if password == "" {
			password = os.Getenv(name)
		}
	}
	if password == "" {
		return address
	}
	return address + keyword("password", password)
}
