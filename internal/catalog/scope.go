package catalog

import (
	"cmp"
	"context"
	"hash/maphash"
	"iter"
	"math/bits"
	"slices"

	"github.com/barge/barge/internal/storage/lock"
	"github.com/barge/barge/pgerr"
)

// TemporaryAlias names the connection's own temporary schema.
const TemporaryAlias = "pg_temp"

// Scope is a transaction under a search path and a role. It implements Resolver.
type Scope struct {
	*Txn
	Path []string
	// Role is the one that lookups and changes are checked for. Zero is the system itself.
	Role OID
}

func (s *Scope) namespaceIn(m *image, name string) *Namespace {
	if name == TemporaryAlias {
		name = s.tempName
	}
	return m.namespace(name)
}

// search yields the schemas in which to look for a name. Without a qualifier,
// the temporary schema comes first for relations unless the path places it, and
// is never searched for functions.
func (s *Scope) search(m *image, name Name, class nameClass) iter.Seq[*Namespace] {
	return func(yield func(*Namespace) bool) {
		if name.Schema != "" {
			if n := s.namespaceIn(m, name.Schema); n != nil {
				yield(n)
			}
			return
		}
		if class == relationClass && !slices.Contains(s.Path, TemporaryAlias) {
			if n := m.namespace(s.tempName); n != nil && !yield(n) {
				return
			}
		}
		for _, schema := range s.Path {
			n := s.namespaceIn(m, schema)
			if n != nil && (class == relationClass || !n.Temporary) && s.searches(n) && !yield(n) {
				return
			}
		}
	}
}

func (s *Scope) relationIn(m *image, name Name) *Relation {
	system := systemRelation(SystemSchema, name.Name)
	// pg_catalog follows the temporary schema, unless the path places it.
	implicit := system != nil && name.Schema == "" && !slices.Contains(s.Path, systemSchemaName)
	for n := range s.search(m, name, relationClass) {
		if system != nil && (n.OID == SystemSchema || implicit && !n.Temporary) {
			return system
		}
		if r := cmp.Or(m.relation(n.OID, name.Name), systemRelation(n.OID, name.Name)); r != nil {
			return r
		}
	}
	if implicit {
		return system
	}
	return nil
}

func (s *Scope) lockRelation(ctx context.Context, mode lock.Mode, guard Guard, find func(*image) *Relation) (*Relation, error) {
	if s.locks == nil {
		return find(s.image()), nil
	}
	o, err := s.lockFound(ctx, mode, func(m *image) (Object, error) {
		r := find(m)
		if r == nil {
			return nil, nil
		}
		if guard != nil {
			if err := guard(s.Rights(), r); err != nil {
				return nil, err
			}
		}
		if r.Persistence == Temporary && m.temporarySchema(r).Name != s.tempName {
			return nil, pgerr.New(pgerr.FeatureNotSupported, "cannot access temporary tables of other sessions")
		}
		return r, checkSystemLock(r, mode)
	})
	r, _ := o.(*Relation)
	return r, err
}

// RelationByID implements Resolver.
func (s *Scope) RelationByID(ctx context.Context, id OID, mode lock.Mode) (*Relation, error) {
	return s.lockRelation(ctx, mode, nil, func(m *image) *Relation { return m.relationByID(id) })
}

// Functions implements Resolver.
func (s *Scope) Functions(name Name) []*Function {
	m := s.image()
	var found []*Function
	for n := range s.search(m, name, functionClass) {
		for _, o := range m.named(nameKey{functionClass, n.OID, name.Name}) {
			if f := o.(*Function); !slices.ContainsFunc(found, f.sameParams) {
				found = append(found, f)
			}
		}
	}
	return found
}

// FunctionByID implements Resolver.
func (s *Scope) FunctionByID(id OID) *Function {
	f, _ := s.Object(id).(*Function)
	return f
}

// Namespace implements Resolver.
func (s *Scope) Namespace(name string) *Namespace { return s.namespaceIn(s.image(), name) }

// NamespaceByID implements Resolver.
func (s *Scope) NamespaceByID(id OID) *Namespace {
	n, _ := s.Object(id).(*Namespace)
	return n
}

// lockNamespace finds a schema and locks it. It returns nil if there is none.
func (s *Scope) lockNamespace(ctx context.Context, name string, mode lock.Mode) (*Namespace, error) {
	o, err := s.lockFound(ctx, mode, func(m *image) (Object, error) {
		if n := s.namespaceIn(m, name); n != nil {
			return n, nil
		}
		return nil, nil
	})
	n, _ := o.(*Namespace)
	return n, err
}

// CurrentSchema implements Resolver. The temporary schema counts as existing,
// since it is made on demand.
func (s *Scope) CurrentSchema() (string, bool) {
	m := s.image()
	for _, name := range s.Path {
		if name == TemporaryAlias {
			return s.tempName, true
		}
		if n := m.namespace(name); n != nil && s.searches(n) {
			return name, true
		}
	}
	return "", false
}

// CreationSchema returns the schema in which to create an object, locked against
// dropping: the one named or, if the name is empty, the current one.
func (s *Scope) CreationSchema(ctx context.Context, name string) (*Namespace, error) {
	for {
		target := name
		if name == "" {
			var ok bool
			if target, ok = s.CurrentSchema(); !ok {
				return nil, pgerr.New(pgerr.InvalidSchemaName, "no schema has been selected to create in")
			}
		}
		n, err := s.lockNamespace(ctx, target, lock.AccessShare)
		switch {
		case err != nil:
			return nil, err
		case n != nil && n.Temporary && n.Name != s.tempName:
			return nil, pgerr.New(pgerr.InvalidTableDefinition, "cannot create relations in temporary schemas of other sessions")
		case n != nil:
			return n, s.Rights().Check(n, MayCreate)
		case target == TemporaryAlias || target == s.tempName:
			return s.createTemporarySchema(ctx)
		case name != "":
			return nil, ErrNoSchema(name)
		}
	}
}

func (s *Scope) createTemporarySchema(ctx context.Context) (*Namespace, error) {
	if err := s.checkTemporary(); err != nil {
		return nil, err
	}
	id, err := s.NewID(ctx)
	if err != nil {
		return nil, err
	}
	n := &Namespace{OID: id, Name: s.tempName, Temporary: true}
	return n, s.Txn.Put(ctx, n)
}

// VisibleName implements Resolver.
func (s *Scope) VisibleName(id OID) (Name, bool) {
	m := s.image()
	r := m.relationByID(id)
	if r == nil {
		return Name{}, false
	}
	name := Name{Name: r.Name}
	if s.relationIn(m, name) != r {
		name.Schema = m.object(r.Namespace).key().name
	}
	return name, true
}

// Version implements Resolver. It covers the shared catalog, the role and the search path too.
func (s *Scope) Version() uint64 {
	v := s.image().version ^ bits.RotateLeft64(s.shared.image().version, 32)
	if s.Role > BootstrapRole {
		v = maphash.Comparable(hashSeed, v) ^ uint64(s.Role)
	}
	for _, name := range s.Path {
		v = maphash.Comparable(hashSeed, v) ^ maphash.String(hashSeed, name)
	}
	return v
}

// ErrNoSchema returns the error for a name that is not a schema's.
func ErrNoSchema(name string) *pgerr.Error {
	return pgerr.New(pgerr.InvalidSchemaName, `schema "%s" does not exist`, name)
}
