//go:build unix

package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/barge/barge/pgerr"
)

// defaultSocketDirs are where psql looks: the first if built from stock sources, as
// conda's and Homebrew's are, and the second if built by Debian or Red Hat.
var defaultSocketDirs = []string{"/tmp", "/var/run/postgresql"}

const errAddressInUse = unix.EADDRINUSE

// makePrivate closes a directory that was made beforehand to other users.
func makePrivate(dir string) error {
	info, err := os.Stat(dir)
	if err != nil || info.Mode()&0o077 == 0 {
		return err
	}
	// A volume of a container may belong to someone else. What is in it is private anyway.
	if err := os.Chmod(dir, info.Mode()&^0o077); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

// socketListener removes its socket and then its lock file when it closes.
type socketListener struct {
	net.Listener
	close func() error
}

func (l socketListener) Close() error { return l.close() }

// listenUnix makes the socket that libpq expects, in place of any that a dead server has
// left. If a live one has it, the error is LockFileExists.
func listenUnix(dir string, port int, dataDir string) (net.Listener, error) {
	path := filepath.Join(dir, ".s.PGSQL."+strconv.Itoa(port))
	if most := len(unix.RawSockaddrUnix{}.Path) - 1; len(path) > most {
		return nil, pgerr.New(pgerr.SystemError, `socket path "%s" is too long`, path).WithDetail("The most is %d bytes.", most)
	}
	// PostgreSQL reads the first line, to see whether the owner is alive.
	lock, err := lockSocket(path, fmt.Sprintf("%d\n%s\n%d\n%d\n%s\n%s", os.Getpid(), dataDir, time.Now().Unix(), port, dir, lockTrailer))
	if err != nil {
		return nil, socketError(path, err)
	}
	unlock := func() error { return errors.Join(os.Remove(path+lockSuffix), lock.Close()) }
	l, err := bindSocket(path)
	if err != nil {
		return nil, errors.Join(socketError(path, err), unlock())
	}
	return socketListener{l, sync.OnceValue(func() error { return errors.Join(l.Close(), unlock()) })}, nil
}

var errSocketInUse = errors.New("another server has it")

func socketError(path string, err error) error {
	code := pgerr.SystemError
	if errors.Is(err, errSocketInUse) {
		code = pgerr.LockFileExists
	}
	return pgerr.New(code, `could not create socket "%s": %w`, path, err).WithHint("Choose another port with --port, or another directory with --socket-dir.")
}

func bindSocket(path string) (net.Listener, error) {
	if info, err := os.Lstat(path); err == nil && info.Mode().Type() == fs.ModeSocket {
		// A proxy may be listening without a lock file.
		if answers(path) {
			return nil, errSocketInUse
		}
		if err := os.Remove(path); err != nil {
			return nil, err
		}
	}
	l, err := net.Listen("unix", path)
	if err != nil {
		return nil, err
	}
	// Any user may try a password, as on loopback.
	if err := os.Chmod(path, 0o777); err != nil {
		return nil, errors.Join(err, l.Close())
	}
	return l, nil
}

// answers reports whether something may be listening on a socket.
func answers(path string) bool {
	c, err := net.DialTimeout("unix", path, time.Second)
	if err == nil {
		c.Close()
	}
	return !errors.Is(err, unix.ECONNREFUSED) && !errors.Is(err, fs.ErrNotExist)
}

// A lock file of ours ends in lockTrailer, and is under flock for as long as its server
// lives. Unlike a process id, that cannot outlast a crash or pass to another process.
const lockSuffix, lockTrailer = ".lock", "barge\n"

// lockSocket gives the file its name only when it is whole and locked, and never writes
// to a file that was there, since anyone can put a link in /tmp.
func lockSocket(socket, contents string) (*os.File, error) {
	f, err := os.CreateTemp(filepath.Dir(socket), ".barge-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(f.Name())
	if _, err = f.WriteString(contents); err == nil {
		err = unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	}
	for err == nil {
		if err = os.Link(f.Name(), socket+lockSuffix); err == nil {
			return f, nil
		}
		if errors.Is(err, fs.ErrExist) {
			err = removeStaleLock(socket)
		}
	}
	return nil, errors.Join(err, f.Close())
}

func removeStaleLock(socket string) error {
	path := socket + lockSuffix
	f, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil && answers(socket):
		return errSocketInUse
	case err != nil:
		return err
	}
	defer f.Close()
	if unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		return errSocketInUse
	}
	const longest = 16 << 10
	contents, err := io.ReadAll(io.LimitReader(f, longest))
	if err != nil {
		return err
	}
	if !strings.HasSuffix(string(contents), "\n"+lockTrailer) && ownerMayLive(string(contents)) || answers(socket) {
		return errSocketInUse
	}
	// Another server may have replaced the file before this one locked it.
	held, err := f.Stat()
	if named, nameErr := os.Lstat(path); err != nil || nameErr != nil || !os.SameFile(held, named) {
		return err
	}
	return os.Remove(path)
}

// ownerMayLive judges a lock file of PostgreSQL's, which is empty while that starts.
func ownerMayLive(contents string) bool {
	line, _, _ := strings.Cut(contents, "\n")
	pid, err := strconv.Atoi(line)
	return err != nil || pid <= 0 || pid != os.Getpid() && !errors.Is(unix.Kill(pid, 0), unix.ESRCH)
}
