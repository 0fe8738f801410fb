package shell

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/peterh/liner"
)

// history is a private file with a quoted entry on each line. Each is appended by
// itself, so shells that run at once lose none of each other's.
type history struct {
	// path is empty if nothing is kept.
	path, last string
}

// secret matches the keyword, a string after a name like it, the functions that
// take a key, and a URL with a password.
var secret = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?is)\bpassword\b|passw.*['$=]|crypt\w*\s*\(|://[^/\s]*:\S*@|SCRAM-SHA-256\$`)
})

// open returns the latest entries.
func (h *history) open() (entries []string, err error) {
	path, chosen := os.LookupEnv("BARGE_HISTORY")
	if !chosen {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		path = filepath.Join(home, ".barge_history")
	}
	if info, err := os.Stat(path); path == "" || err == nil && info.Mode()&os.ModeDevice != 0 {
		return nil, nil
	}
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	content, err := io.ReadAll(f)
	if err := errors.Join(err, f.Chmod(0o600), f.Close()); err != nil {
		return nil, err
	}
	var kept []string
	foreign := false
	for line := range strings.Lines(string(content)) {
		entry, err := strconv.Unquote(strings.TrimSuffix(line, "\n"))
		if err != nil {
			foreign = true
			continue
		}
		entries, kept, h.last = append(entries, entry), append(kept, line), entry
	}
	h.path = path
	// A file that holds anything else is never shortened.
	if len(kept) > 2*liner.HistoryLimit && !foreign {
		_ = os.WriteFile(path, []byte(strings.Join(kept[len(kept)-liner.HistoryLimit:], "")), 0o600)
	}
	return entries, nil
}

// add does not trouble the user if it fails.
func (h *history) add(entry string) {
	if h.path == "" || entry == h.last || secret().MatchString(entry) {
		return
	}
	h.last = entry
	if f, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = f.WriteString(strconv.Quote(entry) + "\n")
		_ = f.Close()
	}
}
