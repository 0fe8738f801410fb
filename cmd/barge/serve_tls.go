package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/barge/barge/internal/pgwire"
	"github.com/barge/barge/pgerr"
)

// certificate is the server's certificate and key, as last read from their files.
type certificate struct {
	certFile, keyFile string
	// ips are the addresses that it names if it has to be made.
	ips     []net.IP
	current atomic.Pointer[tls.Certificate]
}

// certificate returns nil if the server offers no TLS. Files that the user has named are
// read now; those of the data directory wait for prepare.
func (s *server) certificate(addresses []address) (*certificate, error) {
	config := s.config
	named := config.has("ssl_cert_file")
	if named != config.has("ssl_key_file") {
		return nil, pgerr.New(pgerr.ConfigFileError, "a TLS certificate and its key go together").WithHint("Give both --tls-cert and --tls-key.")
	}
	exposed := slices.ContainsFunc(addresses, func(a address) bool { return !pgwire.IsLocal(&a.TCPAddr) })
	needed := exposed && !config.On("allow_plaintext")
	offered := config.On("ssl") || !config.has("ssl") && (named || exposed)
	switch {
	case needed && !offered:
		return nil, pgerr.New(pgerr.ConfigFileError, "clients on other machines need TLS, but ssl is off").WithHint("Turn ssl on, or give --allow-plaintext.")
	case !offered:
		return nil, nil
	}
	c := &certificate{certFile: config.Text("ssl_cert_file"), keyFile: config.Text("ssl_key_file")}
	if named {
		return c, c.load()
	}
	c.certFile, c.keyFile = filepath.Join(s.dir, c.certFile), filepath.Join(s.dir, c.keyFile)
	c.ips = []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback}
	for _, a := range addresses {
		if a.IP != nil && !a.IP.IsUnspecified() && !slices.ContainsFunc(c.ips, a.IP.Equal) {
			c.ips = append(c.ips, a.IP)
		}
	}
	return c, nil
}

func (c *certificate) load() error {
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err != nil {
		return pgerr.New(pgerr.ConfigFileError, `could not load certificate "%s" with key "%s": %w`, c.certFile, c.keyFile, err)
	}
	c.current.Store(&pair)
	return nil
}

func (c *certificate) tlsConfig() *tls.Config {
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.current.Load(), nil }}
}

// prepare reads the data directory's certificate, and makes one if there is none.
func (c *certificate) prepare(log *slog.Logger) error {
	if c.current.Load() != nil {
		return nil
	}
	if _, err := os.Stat(c.certFile); errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(c.keyFile); err == nil {
			return pgerr.New(pgerr.ConfigFileError, `key "%s" has no certificate "%s"`, c.keyFile, c.certFile).
				WithHint("Add the certificate, or remove the key to have both made.")
		}
		if err := c.generate(); err != nil {
			return err
		}
		log.Info("made a self-signed TLS certificate", "file", c.certFile)
	}
	return c.load()
}

func (c *certificate) generate() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	const years = 20
	now := time.Now()
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Barge"}, DNSNames: []string{"localhost"}, IPAddresses: c.ips,
		NotBefore: now.AddDate(0, 0, -1), NotAfter: now.AddDate(years, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if name, err := os.Hostname(); err == nil && name != "localhost" {
		template.DNSNames = append(template.DNSNames, name)
	}
	certDER, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(certErr, keyErr); err != nil {
		return err
	}
	if err := writePrivate(c.keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})); err != nil {
		return err
	}
	return writePrivate(c.certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}))
}

// reloadOnHangup has SIGHUP read a renewed certificate, where it would kill the process.
func (s *server) reloadOnHangup(c *certificate) (stop func()) {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP)
	go func() {
		for range hangups {
			if c == nil {
				s.log.Info("ignoring SIGHUP: settings are read only at start")
			} else if err := c.load(); err != nil {
				s.log.Error("keeping the old TLS certificate", "error", err)
			} else {
				s.log.Info("reloaded the TLS certificate; settings are read only at start")
			}
		}
	}()
	return func() {
		signal.Stop(hangups)
		close(hangups)
	}
}
