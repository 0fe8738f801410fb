package main

import (
	"cmp"
	"errors"
	"log/slog"
	"net/url"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/spf13/cobra"

	"github.com/barge/barge"
	"github.com/barge/barge/pgerr"
)

// connection holds the flags that say which database a client uses: one that it opens
// itself, or a server's.
type connection struct {
	database
	url, dbname, user string
}

func (c *connection) addFlags(cmd *cobra.Command, dataHelp string) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&c.dir, "data", "D", "", dataHelp)
	flags.StringVar(&c.url, "url", "", "use the running server at `URL`, or at a connection string")
	flags.StringVarP(&c.dbname, "dbname", "d", "", "connect to the database `NAME` (default postgres, or the URL's)")
	flags.StringVarP(&c.user, "username", "U", "", "connect as `ROLE` (default postgres, or the URL's)")
	flags.StringArrayVar(&c.settings, "set", nil, "give a setting a value, as `name=value`; may be repeated")
	c.addProfileFlag(cmd)
}

func (c *connection) check(cmd *cobra.Command) error {
	if cmd.Flags().Changed("url") && (c.url == "" || c.dir != "") {
		return errors.New("--url needs a server's address, and cannot be combined with -D")
	}
	return nil
}

// reach calls f with the way to connect, and keeps the database open meanwhile.
func (c *connection) reach(cmd *cobra.Command, f func(*pgconn.Config) error) error {
	if c.url != "" {
		return c.reachServer(f)
	}
	logger := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	err := c.use(logger, func(db *barge.DB) error {
		config, err := db.ConnConfig()
		if err != nil {
			return err
		}
		config.Database, config.User = cmp.Or(c.dbname, config.Database), cmp.Or(c.user, config.User)
		return f(&config.Config)
	})
	if e, ok := errors.AsType[*pgerr.Error](err); ok && e.Code == pgerr.ObjectInUse {
		e.Hint = "If barge serve has it open, connect to that with --url, such as --url postgres:///postgres."
	}
	return err
}

func (c *connection) reachServer(f func(*pgconn.Config) error) error {
	config, err := pgconn.ParseConfig(c.text())
	if err != nil {
		return usage(err)
	}
	settings, err := c.parseSettings()
	if err != nil {
		return err
	}
	for _, s := range settings {
		config.RuntimeParams[s.Name] = s.Value
	}
	return f(config)
}

// text adds -d and -U to --url, since the password file is searched
// while that is parsed.
func (c *connection) text() string {
	text := c.url
	isURL := strings.HasPrefix(text, "postgres://") || strings.HasPrefix(text, "postgresql://")
	for key, value := range map[string]string{"dbname": c.dbname, "user": c.user} {
		switch {
		case value == "":
		case !isURL:
			text += keyword(key, value)
		default:
			separator := "?"
			if strings.Contains(text, "?") {
				separator = "&"
			}
			text += separator + key + "=" + strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
		}
	}
	return text
}

// keyword returns a space and one more part of a connection string.
func keyword(key, value string) string {
	return " " + key + "='" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(value) + "'"
}
