package main

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/pgwire"
	"github.com/barge/barge/pgerr"
)

const defaultPort = 5432

// address is a place to listen on TCP.
type address struct {
	net.TCPAddr
	// ownPort is set if the port was written with the host.
	ownPort bool
	// twin marks the IPv6 half of localhost, which follows the IPv4 half to its port and
	// which not every machine has.
	twin bool
}

// parseAddress looks up no name, so that what is checked is what is bound.
func parseAddress(text string, port int) ([]address, error) {
	bad := pgerr.New(pgerr.InvalidParameterValue, `invalid address to listen on: "%s"`, text).
		WithHint("Write an IP address, localhost or *, with or without a port: 127.0.0.1, [::1]:5433, *:5433.")
	a := address{TCPAddr: net.TCPAddr{Port: port}}
	host, portText, err := net.SplitHostPort(text)
	if a.ownPort = err == nil; a.ownPort {
		n, err := strconv.ParseUint(portText, 10, 16)
		if err != nil {
			return nil, bad
		}
		a.Port = int(n)
	} else {
		host = strings.TrimSuffix(strings.TrimPrefix(text, "["), "]")
	}
	switch host {
	case "", "*":
		return []address{a}, nil
	case "localhost":
		twin := a
		a.IP, twin.IP, twin.twin = net.IPv4(127, 0, 0, 1), net.IPv6loopback, true
		return []address{a, twin}, nil
	}
	ip, err := netip.ParseAddr(host)
	if err != nil {
		return nil, bad
	}
	a.IP, a.Zone = ip.AsSlice(), ip.Zone()
	return []address{a}, nil
}

// network keeps 0.0.0.0 and :: to their own families. Only * means both.
func (a *address) network() string {
	switch {
	case a.IP == nil:
		return "tcp"
	case a.IP.To4() != nil:
		return "tcp4"
	}
	return "tcp6"
}

// addresses returns listen_addresses, having checked that auth is allowed on each.
func (c *serveConfig) addresses() (all []address, err error) {
	for _, text := range splitList(c.Text("listen_addresses")) {
		some, err := parseAddress(text, c.Int("port"))
		if err != nil {
			return nil, err
		}
		if err := (pgwire.Access{Trust: c.trust()}).Check(&some[0].TCPAddr); err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

// socketDirs returns where sockets go, and whether that is only the default. A server
// on an exact address or a random port is not the one that a bare psql should find.
func (c *serveConfig) socketDirs(addresses []address) (dirs []string, byDefault bool) {
	switch {
	case c.has("unix_socket_directories"):
		return splitList(c.Text("unix_socket_directories")), false
	case c.Int("port") == 0 || slices.ContainsFunc(addresses, func(a address) bool { return a.ownPort }):
		return nil, true
	}
	return defaultSocketDirs, true
}

func (s *server) listen(addresses []address) error {
	if err := s.listenTCP(addresses); err != nil {
		return err
	}
	dirs, byDefault := s.config.socketDirs(addresses)
	for _, dir := range dirs {
		err := s.listenInDir(dir, byDefault)
		// To go on without a socket that another server has would send clients to that one.
		if err != nil && (!byDefault || pgerr.CodeOf(err) == pgerr.LockFileExists) {
			return err
		}
		if err != nil {
			s.log.Info("skipping a Unix socket", "directory", dir, "error", pgerr.From(err).Message)
		}
	}
	if len(s.listeners) == 0 {
		return pgerr.New(pgerr.InvalidParameterValue, "there is nowhere to listen").WithHint("Give --listen or --socket-dir.")
	}
	return nil
}

// listenTCP takes the port from the first address, unless one has been chosen.
func (s *server) listenTCP(addresses []address) error {
	s.port = s.config.Int("port")
	var last int
	for i, a := range addresses {
		anyPort := a.Port == 0
		if a.twin {
			a.Port = last
		} else if !a.ownPort {
			a.Port = s.port
		}
		l, err := net.ListenTCP(a.network(), &a.TCPAddr)
		if err != nil && a.twin && (anyPort || !errors.Is(err, errAddressInUse)) {
			s.log.Debug("skipping IPv6", "error", err)
			continue
		}
		if err != nil {
			return pgerr.New(pgerr.SystemError, "could not %w", err).WithHint("Choose another port with --port, or another address with --listen.")
		}
		s.listeners, last = append(s.listeners, l), l.Addr().(*net.TCPAddr).Port
		if i == 0 && (s.port == 0 || !s.config.has("port")) {
			s.port = last
		}
	}
	return nil
}

func (s *server) listenInDir(dir string, create bool) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if create {
		_ = os.Mkdir(dir, 0o755) // If it is still missing, the next step says so.
	}
	info, err := os.Stat(dir)
	if err != nil {
		return pgerr.New(pgerr.SystemError, "could not use a directory for a socket: %w", err)
	}
	for _, other := range s.socketDirs {
		if otherInfo, err := os.Stat(other); err == nil && os.SameFile(info, otherInfo) {
			return nil
		}
	}
	if s.port == 0 {
		s.port = defaultPort
	}
	l, err := listenUnix(dir, s.port, s.dir)
	if err != nil {
		return err
	}
	s.listeners, s.socketDirs = append(s.listeners, l), append(s.socketDirs, dir)
	return nil
}

func (s *server) closeListeners() {
	for _, l := range s.listeners {
		l.Close()
	}
}

// socketCommand returns the shortest psql command that is sure to find a socket.
func (s *server) socketCommand() string {
	command := "psql"
	if !slices.Equal(s.socketDirs, defaultSocketDirs) {
		command += " -h " + shellWord(s.socketDirs[0])
	}
	if s.port != defaultPort {
		command += fmt.Sprintf(" -p %d", s.port)
	}
	return command + " -d postgres"
}
