package main

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/barge/barge/internal/access/host"
	"github.com/barge/barge/internal/session"
	"github.com/barge/barge/pgerr"
)

// settingOfFlag lists the flags that are another spelling of a setting.
var settingOfFlag = map[string]string{
	"port": "port", "listen": "listen_addresses", "socket-dir": "unix_socket_directories", "auth": "auth",
	"tls-cert": "ssl_cert_file", "tls-key": "ssl_key_file", "allow-plaintext": "allow_plaintext",
	"log-format": "log_format", "log-level": "log_level",
}

func addSettingFlags(flags *pflag.FlagSet) {
	flags.IntP("port", "p", defaultPort, "use `PORT` for sockets, and for addresses that name none; 0 picks a free one")
	flags.StringArray("listen", nil, "listen on `HOST[:PORT]`, where * is every address; may be repeated (default localhost)")
	flags.StringArray("socket-dir", nil, "put a Unix socket in `DIR`; may be repeated (default /tmp and /var/run/postgresql,\nor none with port 0 or a port in --listen)")
	flags.String("auth", "scram-sha-256", "authenticate by `METHOD`; trust asks for no password, and is for loopback only")
	flags.String("tls-cert", "", "offer TLS with the PEM certificate chain in `FILE`")
	flags.String("tls-key", "", "read the certificate's key from `FILE`")
	flags.Bool("allow-plaintext", false, "let clients on other machines connect without TLS")
	flags.String("log-format", "text", "write the log in `FORMAT`, text or json")
	flags.String("log-level", "info", "log from `LEVEL` up: debug, info, warn or error")
}

// serveConfig is the settings of the file, then of -c, then of the other flags.
type serveConfig struct {
	*session.Config
	given []session.Setting
}

// loadServeConfig starts a relative path in the file at the data directory, and leaves
// one on the command line to start at the current directory.
func loadServeConfig(flags *pflag.FlagSet, d *database, file string) (*serveConfig, error) {
	path := cmp.Or(file, filepath.Join(d.dir, host.SettingsFile))
	text, err := os.ReadFile(path)
	if err != nil && (file != "" || !errors.Is(err, fs.ErrNotExist)) {
		return nil, pgerr.New(pgerr.ConfigFileError, "could not read the settings: %w", err)
	}
	given, err := session.ParseFile(path, string(text))
	if err != nil {
		return nil, err
	}
	for i, s := range given {
		if s.Is("ssl_cert_file") || s.Is("ssl_key_file") {
			given[i].Value = startAt(d.dir, s.Value)
		} else if s.Is("unix_socket_directories") {
			given[i].Value = startAt(d.dir, splitList(s.Value)...)
		}
	}
	more, err := d.parseSettings()
	if err != nil {
		return nil, err
	}
	given = append(given, more...)
	flags.Visit(func(f *pflag.Flag) {
		value := f.Value.String()
		if list, ok := f.Value.(pflag.SliceValue); ok {
			value = strings.Join(list.GetSlice(), ",")
		}
		if name, ok := settingOfFlag[f.Name]; ok {
			given = append(given, session.Setting{Name: name, Value: value})
		}
	})
	config, err := session.NewConfig(given...)
	return &serveConfig{config, given}, err
}

func splitList(list string) (items []string) {
	for item := range strings.SplitSeq(list, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// startAt joins the relative paths to dir, and returns the list as a setting's value.
func startAt(dir string, list ...string) string {
	for i, path := range list {
		if !filepath.IsAbs(path) {
			list[i] = filepath.Join(dir, path)
		}
	}
	return strings.Join(list, ",")
}

// has reports whether a setting was given a value, rather than left at its default.
func (c *serveConfig) has(name string) bool {
	return slices.ContainsFunc(c.given, func(s session.Setting) bool { return s.Is(name) })
}

func (c *serveConfig) trust() bool { return c.Text("auth") == "trust" }

// effective returns the settings as name=value, with what was only decided at start.
func (c *serveConfig) effective(port int, tls bool, socketDirs []string) (all []string) {
	for _, s := range c.given {
		all = append(all, s.Name+"="+s.Value)
	}
	return append(all, "port="+strconv.Itoa(port), "ssl="+strconv.FormatBool(tls), "unix_socket_directories="+strings.Join(socketDirs, ","))
}

func (c *serveConfig) logger(w io.Writer) *slog.Logger {
	levels := map[string]slog.Level{"debug": slog.LevelDebug, "info": slog.LevelInfo, "warn": slog.LevelWarn, "error": slog.LevelError}
	options := &slog.HandlerOptions{Level: levels[c.Text("log_level")]}
	if c.Text("log_format") == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
