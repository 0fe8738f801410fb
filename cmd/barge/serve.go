package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"

	"github.com/spf13/cobra"

	"github.com/barge/barge"
	"github.com/barge/barge/pgerr"
)

func serveCommand() *cobra.Command {
	var d database
	var listen, auth string
	cmd := &cobra.Command{
		Use:   "serve -D DIR",
		Short: "Serve a database to PostgreSQL clients",
		Long: "Serve a database to PostgreSQL clients until SIGINT or SIGTERM.\n" +
			"The directory is created if need be, with the role and database postgres.",
		Example: "  barge serve -D data\n  barge serve -D data --listen 127.0.0.1:6543 -c memory_limit=2GB",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return serve(cmd, &d, listen, auth) },
	}
	cmd.Flags().StringVarP(&d.dir, "data", "D", "", "keep the database in `DIR` (required)")
	cmd.Flags().StringVar(&listen, "listen", "127.0.0.1:5432", "listen on `HOST:PORT`, a loopback address; port 0 picks a free one")
	cmd.Flags().StringVar(&auth, "auth", "trust", "authenticate by `METHOD`; only trust is supported")
	cmd.Flags().StringArrayVarP(&d.settings, "set", "c", nil, "give a setting a value, as `name=value`; may be repeated")
	d.addProfileFlag(cmd)
	return cmd
}

func serve(cmd *cobra.Command, d *database, listen, auth string) error {
	if d.dir == "" {
		return errors.New("serve needs a data directory: give -D DIR")
	}
	if auth != "trust" {
		return pgerr.Unsupported(`authentication method "%s"`, auth).WithHint("Use --auth trust.")
	}
	address, err := loopbackAddress(listen)
	if err != nil {
		return err
	}
	// Listening first means that a port in use leaves no new directory behind.
	l, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w\nChoose another address with --listen", err)
	}
	defer l.Close()
	return d.use(slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)), func(db *barge.DB) error {
		bound := l.Addr().(*net.TCPAddr)
		fmt.Fprintf(cmd.OutOrStdout(), "Barge is listening on %s\nConnect with: psql -h %s -p %d -U %s\n",
			bound, bound.IP, bound.Port, "postgres")
		ctx := cmd.Context()
		defer context.AfterFunc(ctx, func() { l.Close() })()
		if err := db.Serve(l, barge.WithTrust()); ctx.Err() == nil {
			return err
		}
		return nil
	})
}

// loopbackAddress checks --listen. No name is looked up, so that what is checked
// is what is bound.
func loopbackAddress(listen string) (string, error) {
	host, port, err := net.SplitHostPort(listen)
	if err != nil {
		return "", fmt.Errorf("--listen takes HOST:PORT: %w", err)
	}
	if host == "localhost" {
		host = "127.0.0.1"
	}
	if ip, err := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
		return "", pgerr.Unsupported(`listening on "%s", which is not a loopback address,`, listen).
			WithDetail("With trust authentication, whoever can connect is a superuser.").
			WithHint("Listen on 127.0.0.1, [::1] or localhost.")
	}
	return net.JoinHostPort(host, port), nil
}
