package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/barge/barge"
	"github.com/barge/barge/internal/pgwire"
)

func serveCommand() *cobra.Command {
	var d database
	var file string
	cmd := &cobra.Command{
		Use:   "serve -D DIR",
		Short: "Serve a database to PostgreSQL clients",
		Long: `Serve a database to PostgreSQL clients until SIGINT or SIGTERM.

The directory is created if need be, with the database postgres and two superusers:
postgres, and one named after you. You get in as yourself on the Unix sockets without a
password. TCP needs one: $BARGE_PASSWORD, or else the one generated in DIR/barge.password.

Each flag is also a setting that DIR/barge.conf can hold. Flags win over the file.`,
		Example: `  barge serve -D data
  barge serve -D data --port 6543 -c memory_limit=2GB
  barge serve -D data --listen 0.0.0.0 --tls-cert db.crt --tls-key db.key
  barge serve -D scratch --listen 127.0.0.1:0 --auth trust`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if d.dir == "" {
				return usage(errors.New("serve needs a data directory: give -D DIR"))
			}
			config, err := loadServeConfig(cmd.Flags(), &d, file)
			if err != nil {
				return usage(err)
			}
			s := &server{database: &d, config: config, log: config.logger(cmd.ErrOrStderr())}
			return s.run(cmd.Context(), cmd.OutOrStdout())
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().StringVarP(&d.dir, "data", "D", "", "keep the database in `DIR` (required)")
	addSettingFlags(cmd.Flags())
	cmd.Flags().StringVar(&file, "config", "", "read settings from `FILE` (default DIR/barge.conf)")
	cmd.Flags().StringArrayVarP(&d.settings, "set", "c", nil, "give a setting a value, as `name=value`; may be repeated")
	d.addProfileFlag(cmd)
	return cmd
}

// server is one run of barge serve.
type server struct {
	*database
	config    *serveConfig
	log       *slog.Logger
	listeners []net.Listener
	// port is that of the Unix sockets, and of the addresses that name none.
	port int
	// socketDirs are the directories that have got a socket.
	socketDirs []string
}

func (s *server) run(ctx context.Context, out io.Writer) error {
	defer s.closeListeners()
	// What can be refused comes first, so that it leaves no new directory behind.
	addresses, err := s.config.addresses()
	if err != nil {
		return usage(err)
	}
	certificate, err := s.certificate(addresses)
	if err != nil {
		return usage(err)
	}
	if err := s.listen(addresses); err != nil {
		return err
	}
	var secret adminPassword
	if !s.config.trust() {
		if secret, err = choosePassword(s.dir); err != nil {
			return err
		}
	}
	var options []barge.Option
	for _, role := range superusers() {
		options = append(options, barge.WithSuperuser(role, secret.value))
	}
	s.settings = s.config.effective(s.port, certificate != nil, s.socketDirs)
	return s.use(s.log, func(db *barge.DB) error {
		if err := errors.Join(makePrivate(s.dir), secret.record()); err != nil {
			return err
		}
		access, err := s.access(certificate)
		if err != nil {
			return err
		}
		defer s.reloadOnHangup(certificate)()
		defer s.announce()()
		fmt.Fprint(out, s.banner(secret))
		return s.serve(ctx, db, access)
	}, options...)
}

func (s *server) access(c *certificate) (options []barge.ServeOption, err error) {
	if s.config.trust() {
		options = append(options, barge.WithTrust())
	}
	if s.config.On("allow_plaintext") {
		options = append(options, barge.WithPlaintext())
	}
	if c != nil {
		options, err = append(options, barge.WithTLS(c.tlsConfig())), c.prepare(s.log)
	}
	return options, err
}

// serve accepts clients until ctx ends or a listener fails.
func (s *server) serve(ctx context.Context, db *barge.DB, access []barge.ServeOption) error {
	failed := make(chan error, len(s.listeners))
	for _, l := range s.listeners {
		go func() { failed <- db.Serve(l, access...) }()
	}
	s.log.Info("ready to accept connections", "pid", os.Getpid())
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		s.log.Info("shutting down")
		return nil
	}
}

// banner says where the server listens and how to connect. It holds no secret.
func (s *server) banner(secret adminPassword) string {
	var b strings.Builder
	for _, l := range s.listeners {
		fmt.Fprintf(&b, "Barge is listening on %s\n", l.Addr())
	}
	if len(s.socketDirs) > 0 {
		fmt.Fprintf(&b, "Connect with: %s\n", s.socketCommand())
	}
	addr, ok := s.listeners[0].Addr().(*net.TCPAddr)
	if !ok {
		return b.String()
	}
	host := addr.IP.String()
	if addr.IP.IsUnspecified() {
		host = "localhost"
	}
	fmt.Fprintf(&b, "Connect with: psql -h %s -p %d -U %s -d postgres\n", host, addr.Port, shellWord(superusers()[0]))
	if !s.config.trust() {
		fmt.Fprintf(&b, "Over TCP, the password of %s %s\n", strings.Join(superusers(), " and "), secret.origin)
	}
	return b.String()
}

// superusers returns the roles that a server always has, with the user's own first.
func superusers() []string {
	if name := pgwire.OSUser(); name != "" && name != "postgres" {
		return []string{name, "postgres"}
	}
	return []string{"postgres"}
}

// shellWord quotes s if a shell would read it as anything but one word.
func shellWord(s string) string {
	if strings.Trim(s, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:") == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
