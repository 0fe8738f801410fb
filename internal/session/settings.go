package session

import (
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/internal/command"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/engine"
	"github.com/barge/barge/internal/mem"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
)

// Setting is a name with a value, as text.
type Setting struct{ Name, Value string }

// ParseSetting reads "name=value" from a command line, where dashes in the name
// stand for underscores.
func ParseSetting(arg string) (Setting, error) {
	name, value, ok := strings.Cut(arg, "=")
	if !ok {
		return Setting{}, pgerr.New(pgerr.SyntaxError, "-c %s requires a value", arg).WithHint("Write it as name=value.")
	}
	return Setting{strings.ReplaceAll(name, "-", "_"), value}, nil
}

// values holds every setting at one moment. Once shared it never changes, so
// that a transaction saves and restores its settings by keeping a pointer.
type values struct {
	// text has each defined setting as SHOW prints it, by definition.index.
	text []string
	// custom has the settings with dotted names, in lower case.
	custom map[string]string

	// command has "$user" in its search path as it was written.
	command                                   command.Settings
	sessionRole, role                         persona
	isolation                                 engine.Isolation
	readOnly, deferrable                      bool
	minMessages                               int
	timeouts                                  timeouts
	memoryLimit                               int64
	hardMemoryLimit, heapLimit, tempFileLimit int64
	maxConnections                            int
	autovacuum                                bool
	naptime                                   time.Duration
	logging                                   Logging
}

func (v *values) clone() *values {
	c, style := *v, *v.command.Style
	c.text, c.custom, c.command.Style = slices.Clone(v.text), maps.Clone(v.custom), &style
	return &c
}

// assign changes values that are not shared yet.
func (v *values) assign(d *definition, text string) error {
	if err := datum.CheckUTF8([]byte(text)); err != nil {
		return err
	}
	if d.flags&custom != 0 {
		v.custom[d.name] = text
		return nil
	}
	text, err := d.parse.read(v, d.name, text)
	if err != nil {
		return err
	}
	v.text[d.index] = text
	return nil
}

func (v *values) get(d *definition) string {
	if d.flags&custom != 0 {
		return v.custom[d.name]
	}
	return v.text[d.index]
}

// restore assigns a value that has been accepted before.
func (v *values) restore(d *definition, text string) {
	if err := v.assign(d, text); err != nil {
		panic(err)
	}
}

// take gives a setting the value that it has elsewhere.
func (v *values) take(d *definition, from *values) {
	switch d.name {
	case sessionAuthorization:
		v.setSessionRole(from.sessionRole)
		v.setRole(from.role)
	case roleSetting:
		v.setRole(from.role)
	default:
		v.restore(d, from.get(d))
	}
}

func (v *values) modes() []ir.Mode {
	var modes []ir.Mode
	for _, m := range definitions().modes {
		modes = append(modes, ir.Mode{Setting: m.current.name, Value: v.get(m.current)})
	}
	return modes
}

// assignAll returns v with the settings of a server.
func (v *values) assignAll(settings []Setting) (*values, error) {
	v = v.clone()
	for _, s := range settings {
		d, err := settable(s.Name, atStart)
		if err != nil {
			return nil, err
		}
		if err := v.assign(d, s.Value); err != nil {
			return nil, err
		}
	}
	return v, nil
}

// settable finds a setting that may be changed at the given time.
func settable(name string, at scope) (*definition, error) {
	d := lookup(name)
	switch {
	case d == nil:
		return customDefinition(name)
	case d.scope <= at:
		return d, nil
	case d.scope == atStart:
		return nil, pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" cannot be changed without restarting the server`, d.name)
	}
	return nil, pgerr.New(pgerr.CantChangeRuntimeParam, `parameter "%s" cannot be changed`, d.name)
}

func customDefinition(name string) (*definition, error) {
	if !strings.Contains(name, ".") {
		return nil, unrecognized(name)
	}
	for part := range strings.SplitSeq(name, ".") {
		if !isIdentifier(part) {
			return nil, pgerr.New(pgerr.InvalidName, `invalid configuration parameter name "%s"`, name).
				WithDetail("Custom parameter names must be two or more simple identifiers separated by dots.")
		}
	}
	return &definition{name: chars.Lower(name), flags: custom}, nil
}

func isIdentifier(s string) bool {
	for i, r := range chars.Lower(s) {
		letter := 'a' <= r && r <= 'z' || r == '_' || r >= utf8.RuneSelf
		if !letter && (i == 0 || r != '$' && (r < '0' || r > '9')) {
			return false
		}
	}
	return s != ""
}

func unrecognized(name string) error {
	return pgerr.New(pgerr.UndefinedObject, `unrecognized configuration parameter "%s"`, name)
}

// Config is the settings of a server, from which its sessions start.
type Config struct{ values *values }

// NewConfig checks the settings and applies them, in order, to the defaults.
func NewConfig(settings ...Setting) (*Config, error) {
	v, err := initialValues()
	if err == nil {
		v, err = v.assignAll(settings)
	}
	if err != nil {
		return nil, err
	}
	v.settle("hard_memory_limit", v.hardMemoryLimit, mem.DefaultHardLimit(v.memoryLimit))
	v.settle("go_heap_limit", v.heapLimit, mem.DefaultHeapLimit(v.memoryLimit))
	return &Config{v}, nil
}

// settle gives a size that has been left at zero its default, in whole megabytes, for SHOW.
func (v *values) settle(name string, given, bytes int64) {
	if given == 0 {
		v.restore(lookup(name), strconv.FormatInt(min(bytes>>20<<10, math.MaxInt32), 10))
	}
}

// initialValues is parsed once for all the databases of a process.
var initialValues = sync.OnceValues(func() (*values, error) {
	v := &values{
		text:    make([]string, len(definitions().sorted)),
		custom:  map[string]string{},
		command: command.Settings{Style: datum.DefaultStyle()},
	}
	for _, d := range definitions().sorted {
		if err := v.assign(d, d.initial); err != nil {
			return nil, err
		}
	}
	return v, nil
})

// MemoryLimit returns memory_limit in bytes.
func (c *Config) MemoryLimit() int64 { return c.values.memoryLimit }

// HardMemoryLimit returns hard_memory_limit in bytes.
func (c *Config) HardMemoryLimit() int64 { return c.values.hardMemoryLimit }

// HeapLimit returns go_heap_limit in bytes.
func (c *Config) HeapLimit() int64 { return c.values.heapLimit }

// AutovacuumNaptime returns autovacuum_naptime, or zero if autovacuum is off.
func (c *Config) AutovacuumNaptime() time.Duration {
	if !c.values.autovacuum {
		return 0
	}
	return c.values.naptime
}

// Retention returns incremental_retention.
func (c *Config) Retention() time.Duration { return c.values.command.Retention }

// MaxConnections returns max_connections.
func (c *Config) MaxConnections() int { return c.values.maxConnections }

// Check reports a setting that names something the engine lacks.
func (c *Config) Check(e *engine.Engine) error { return c.values.check(e) }

func (v *values) check(e *engine.Engine) error {
	name := v.command.DefaultMethod
	if _, ok := e.Method(name); !ok {
		return invalidValue("default_table_access_method", name).WithDetail(`Table access method "%s" does not exist.`, name)
	}
	return nil
}

// settings is the settings of one session.
type settings struct {
	// current is in force; committing leaves pending and rolling back committed.
	current, pending, committed *values
	// initial is what RESET goes back to.
	initial *values
	// begun is base with the default modes, kept for the next transaction.
	base, begun *values
	// reported is what the client was last told.
	reported *values
	// customNames outlive a rollback: once set, a name reads as empty, not unknown.
	customNames map[string]bool
	// sources tells what set each setting as the session began, in the words of pg_settings.
	sources map[string]string
}

// begin gives a new transaction the default modes.
func (s *settings) begin() {
	if s.base == s.current {
		s.current = s.begun
		return
	}
	s.base = s.current
	for _, m := range definitions().modes {
		if text := s.current.get(m.initial); text != s.current.get(m.current) {
			s.current = s.current.clone()
			s.current.restore(m.current, text)
		}
	}
	s.begun = s.current
}

func (s *settings) commit()   { s.current, s.committed = s.pending, s.pending }
func (s *settings) rollback() { s.current, s.pending = s.committed, s.committed }

// show returns a setting's proper name and its value.
func (s *Session) show(name string) (proper, value string, err error) {
	if d := lookup(name); d != nil {
		return d.name, s.settings.current.get(d), s.checkReadable(d)
	}
	if lower := chars.Lower(name); s.settings.customNames[lower] {
		return lower, s.settings.current.custom[lower], nil
	}
	return "", "", unrecognized(name)
}

func (s *Session) set(name, text string, local bool) error {
	d, err := s.changeable(name)
	if err != nil {
		return err
	}
	next, err := s.changed(d, text)
	if err != nil {
		return err
	}
	return s.adopt(d, next, local)
}

// changed returns the current values with a new one for a setting.
func (s *Session) changed(d *definition, text string) (*values, error) {
	next := s.settings.current.clone()
	if d.flags&identifies != 0 {
		return next, s.become(next, d, text)
	}
	if err := next.assign(d, text); err != nil {
		return nil, err
	}
	return next, next.check(s.engine)
}

// adopt puts values in force that differ from the current ones in one setting.
func (s *Session) adopt(d *definition, next *values, local bool) error {
	if err := s.checkMode(d, next); err != nil {
		return err
	}
	if err := s.chargeSetting(d, next); err != nil {
		return err
	}
	s.settings.current = next
	if !local && d.flags&mode == 0 {
		s.settings.pending = s.settings.pending.clone()
		s.settings.pending.take(d, next)
	}
	if d.flags&custom != 0 {
		s.settings.customNames[d.name] = true
	}
	s.applyTimeouts()
	return nil
}

// checkMode refuses a change of transaction mode that comes too late.
func (s *Session) checkMode(d *definition, next *values) error {
	if d.flags&mode == 0 || !s.queried && len(s.savepoints) == 0 {
		return nil
	}
	var statement string
	switch changed := next.get(d) != s.settings.current.get(d); {
	case d.name == "transaction_read_only" && changed && !next.readOnly:
		if len(s.savepoints) > 0 {
			return pgerr.New(pgerr.ActiveSQLTransaction, "cannot set transaction read-write mode inside a read-only transaction")
		}
		return pgerr.New(pgerr.ActiveSQLTransaction, "transaction read-write mode must be set before any query")
	case d.name == "transaction_isolation" && changed:
		statement = "SET TRANSACTION ISOLATION LEVEL"
	case d.name == "transaction_deferrable":
		statement = "SET TRANSACTION [NOT] DEFERRABLE"
	default:
		return nil
	}
	if s.queried {
		return pgerr.New(pgerr.ActiveSQLTransaction, "%s must be called before any query", statement)
	}
	return pgerr.New(pgerr.ActiveSQLTransaction, "%s must not be called in a subtransaction", statement)
}

func (s *Session) reset(name string, local bool) error {
	d, err := s.changeable(name)
	if err != nil {
		return err
	}
	if d.flags&mode != 0 {
		return pgerr.New(pgerr.FeatureNotSupported, `parameter "%s" cannot be reset`, d.name)
	}
	next := s.settings.current.clone()
	next.take(d, s.settings.initial)
	return s.adopt(d, next, local)
}

// resetAll spares the modes of the running transaction, and the roles.
func (s *settings) resetAll() {
	current, pending := s.initial.withModesOf(s.current), s.initial.clone()
	current.take(lookup(sessionAuthorization), s.current)
	pending.take(lookup(sessionAuthorization), s.pending)
	s.current, s.pending = current, pending
}

func (v *values) withModesOf(other *values) *values {
	v = v.clone()
	for _, m := range definitions().modes {
		v.restore(m.current, other.get(m.current))
	}
	return v
}

// Changes yields the settings that clients track and that have changed since
// the last call: all of them, the first time.
func (s *Session) Changes() iter.Seq2[string, string] {
	before, now := s.settings.reported, s.settings.current
	s.settings.reported = now
	return func(yield func(name, value string) bool) {
		if before == now {
			return
		}
		for _, d := range definitions().sorted {
			changed := d.flags&report != 0 && (before == nil || before.get(d) != now.get(d))
			if changed && !yield(d.name, now.get(d)) {
				return
			}
		}
	}
}
