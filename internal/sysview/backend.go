package sysview

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/barge/barge/internal/activity"
	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// backend is a row of pg_stat_activity.
type backend struct {
	*activity.Backend
	activity.Status
	wait waitEvent
	// shown is set if the reader may see what it is doing.
	shown bool
}

type waitEvent struct{ class, name, description string }

var (
	clientRead   = waitEvent{"Client", "ClientRead", "The session is idle until its client sends a request"}
	safeSnapshot = waitEvent{"IPC", "SafeSnapshot", "A READ ONLY DEFERRABLE transaction needs serializable ones to end"}
	sleeping     = waitEvent{"Timeout", "PgSleep", "The statement has called pg_sleep or one of its relatives"}

	advisoryLock    = waitEvent{"Lock", "advisory", "Another session has an advisory lock"}
	objectLock      = waitEvent{"Lock", "object", "Another transaction has locked an object that is no relation"}
	relationLock    = waitEvent{"Lock", "relation", "Another transaction has locked a relation"}
	transactionLock = waitEvent{"Lock", "transactionid", "Another transaction has locked or written a row, a key or a name"}
	virtualLock     = waitEvent{"Lock", "virtualxid", "A concurrent command needs an older transaction to end"}

	waitEvents = []waitEvent{clientRead, safeSnapshot, advisoryLock, objectLock, relationLock, transactionLock, virtualLock, sleeping}
)

func backends(s *Source) (rows []backend) {
	e, roles := s.Txn.Engine(), s.Catalog.Roles()
	waits := map[int32]lock.Wait{}
	for _, w := range e.LockWaits() {
		waits[processOf(w.Owner)] = w
	}
	for _, b := range e.Backends().All() {
		row := backend{Backend: b, Status: b.Status()}
		row.shown = roles.HasPrivilegesOf(s.Role, catalog.ReadAllStatsRole) || b.Role != 0 && roles.HasPrivilegesOf(s.Role, b.Role)
		switch w, waiting := waits[b.ProcessID]; {
		case row.State != activity.Active:
			row.wait = clientRead
		case waiting:
			row.wait = s.eventOf(w)
		case row.Sleeping:
			row.wait = sleeping
		}
		rows = append(rows, row)
	}
	return rows
}

// private is NULL for those who may not see what a backend is doing.
func private(c column[backend]) column[backend] {
	return when(func(b backend) bool { return b.shown }, c)
}

func defineBackends() {
	pid := number("pid", sqltype.Int4, func(b backend) int32 { return b.ProcessID })
	define(view[backend]{oid: 12226, name: "pg_stat_activity", own: backends, columns: []column[backend]{
		oid("datid", func(b backend) catalog.OID { return b.Database }),
		optional("datname", systype.Name, func(s *Source, b backend) string { return s.databaseName(b.Database) }),
		pid,
		null[backend]("leader_pid", sqltype.Int4),
		maybe("usesysid", systype.Oid, func(b backend) (int, bool) { return int(b.Role), b.Role != 0 }),
		optional("usename", systype.Name, func(s *Source, b backend) string {
			if r := s.Catalog.Roles().ByID(b.Role); r != nil {
				return r.Name
			}
			return ""
		}),
		cheap("application_name", sqltype.Text, func(_ *Source, b backend, out *vector.Vector) { out.AppendString(b.Application) }),
		private(cheap("client_addr", sqltype.Inet, func(_ *Source, b backend, out *vector.Vector) { setHost(out, out.Extend(1), b.Remote) })),
		null[backend]("client_hostname", sqltype.Text),
		private(maybe("client_port", sqltype.Int4, func(b backend) (int, bool) {
			a := addressOver(b.Remote)
			return choose(a.IsValid(), int(a.Port()), -1), b.Kind == activity.Session
		})),
		private(moment("backend_start", func(b backend) int64 { return b.Started })),
		private(moment("xact_start", func(b backend) int64 { return b.TransactionStart })),
		private(moment("query_start", func(b backend) int64 { return b.QueryStart })),
		private(moment("state_change", func(b backend) int64 { return b.Changed })),
		private(text("wait_event_type", func(b backend) string { return b.wait.class })),
		private(text("wait_event", func(b backend) string { return b.wait.name })),
		private(text("state", func(b backend) string { return b.State.String() })),
		when(func(b backend) bool { return b.WriteID != 0 }, xid("backend_xid", func(_ *Source, b backend) uint64 { return b.WriteID })),
		null[backend]("backend_xmin", systype.Xid),
		null[backend]("query_id", sqltype.Int8),
		cheap("query", sqltype.Text, func(_ *Source, b backend, out *vector.Vector) {
			out.AppendString(choose(b.shown, b.Query, "<insufficient privilege>"))
		}),
		private(text("backend_type", func(b backend) string { return b.Kind.String() })),
	}})

	clients := func(s *Source) []backend {
		return slices.DeleteFunc(backends(s), func(b backend) bool { return !b.shown || b.Kind != activity.Session })
	}
	encrypted := func(b backend) bool { return b.TLS != nil }
	certified := func(name string, t sqltype.Type, value func(*x509.Certificate) string) column[backend] {
		return when(func(b backend) bool { return encrypted(b) && len(b.TLS.PeerCertificates) > 0 },
			parsed(name, t, func(b backend) string { return value(b.TLS.PeerCertificates[0]) }))
	}
	define(view[backend]{oid: 12253, name: "pg_stat_ssl", own: clients, columns: []column[backend]{
		pid,
		flag("ssl", encrypted),
		when(encrypted, text("version", func(b backend) string { return strings.Replace(tls.VersionName(b.TLS.Version), " ", "v", 1) })),
		when(encrypted, text("cipher", func(b backend) string { return tls.CipherSuiteName(b.TLS.CipherSuite) })),
		// The other ciphers that a server accepts are AES-256 and ChaCha20.
		when(encrypted, number("bits", sqltype.Int4, func(b backend) int {
			return choose(strings.Contains(tls.CipherSuiteName(b.TLS.CipherSuite), "_128"), 128, 256)
		})),
		certified("client_dn", sqltype.Text, func(c *x509.Certificate) string { return c.Subject.String() }),
		certified("client_serial", sqltype.Numeric, func(c *x509.Certificate) string { return c.SerialNumber.String() }),
		certified("issuer_dn", sqltype.Text, func(c *x509.Certificate) string { return c.Issuer.String() }),
	}})
	define(view[backend]{oid: 12257, name: "pg_stat_gssapi", own: clients, columns: []column[backend]{
		pid, never[backend]("gss_authenticated"), null[backend]("principal", sqltype.Text), never[backend]("encrypted"), never[backend]("credentials_delegated"),
	}})
	define(view[waitEvent]{oid: 12351, name: "pg_wait_events", own: func(*Source) []waitEvent { return waitEvents }, columns: []column[waitEvent]{
		text("type", func(w waitEvent) string { return w.class }),
		text("name", func(w waitEvent) string { return w.name }),
		text("description", func(w waitEvent) string { return w.description }),
	}})
	defineProgress()
	provideConnection()
}

func (s *Source) databaseName(id catalog.OID) string {
	if e := s.Txn.Engine().SiblingByID(id); e != nil {
		return e.Database().Name
	}
	return ""
}

// addressOver is not valid unless the connection is over TCP.
func addressOver(a net.Addr) netip.AddrPort {
	tcp, _ := a.(*net.TCPAddr)
	return tcp.AddrPort()
}

func setHost(out *vector.Vector, row int, a net.Addr) {
	if host := addressOver(a).Addr().Unmap().WithZone(""); host.IsValid() {
		datum.StoreInet(netip.PrefixFrom(host, host.BitLen()), out, row)
	} else {
		setNull(out, row)
	}
}

// provideConnection adds the functions that describe the caller's own.
func provideConnection() {
	for side, pick := range map[string]func(*activity.Backend) net.Addr{
		"client": func(b *activity.Backend) net.Addr { return b.Remote },
		"server": func(b *activity.Backend) net.Addr { return b.Local },
	} {
		provide("inet_"+side+"_addr", 0, nil, sqltype.Inet, func(c call, out *vector.Vector) error {
			setHost(out, c.row, pick(c.Txn.Backend()))
			return nil
		})
		provideWord("inet_"+side+"_port", sqltype.Int4, func(c call) (int64, bool, error) {
			a := addressOver(pick(c.Txn.Backend()))
			return int64(a.Port()), a.IsValid(), nil
		})
	}
	provideWord("pg_postmaster_start_time", sqltype.Timestamptz, func(c call) (int64, bool, error) {
		return c.Txn.Engine().Backends().Started, true, nil
	})
	provideText("current_query", 0, func(c call) (string, error) { return c.session().Statement(), nil }).volatile()
}
