package pgwire

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/barge/barge/pgerr"
)

// clientSettings overrides each environment variable that could make pgx read a
// file, fail, or ask for something that an in-process connection lacks.
const clientSettings = `host=in-process port=5432 user=postgres dbname=postgres password=unused connect_timeout=0
	sslmode=disable sslnegotiation=postgres sslcertmode=disable sslrootcert='' sslcert='' sslkey=''
	target_session_attrs=any min_protocol_version=3.0 max_protocol_version=3.0 channel_binding=disable require_auth=''`

// Connect starts an in-process session.
func (s *Server) Connect(ctx context.Context) (*pgx.Conn, error) {
	config, err := s.ClientConfig()
	if err != nil {
		return nil, err
	}
	return pgx.ConnectConfig(ctx, config)
}

// ClientConfig returns a new configuration with which pgx connects in process,
// whatever the PG environment variables say.
func (s *Server) ClientConfig() (*pgx.ConnConfig, error) {
	config, err := parseClientSettings()
	if err != nil {
		return nil, pgerr.New(pgerr.SystemError, "could not configure the in-process client: %w", err)
	}
	clear(config.RuntimeParams)
	config.LookupFunc = func(_ context.Context, host string) ([]string, error) { return []string{host}, nil }
	config.DialFunc = func(context.Context, string, string) (net.Conn, error) { return s.Dial() }
	return config, nil
}

// parseClientSettings deals with PGSERVICE, which pgx cannot be told to ignore:
// it can only be given another service, and that must be in a file.
func parseClientSettings() (*pgx.ConnConfig, error) {
	if os.Getenv("PGSERVICE") == "" {
		return pgx.ParseConfig(clientSettings)
	}
	f, err := os.CreateTemp("", "barge-service-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(f.Name())
	_, err = f.WriteString("[empty]\n")
	if err := errors.Join(err, f.Close()); err != nil {
		return nil, err
	}
	path := strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(f.Name())
	return pgx.ParseConfig(clientSettings + " service=empty servicefile='" + path + "'")
}
