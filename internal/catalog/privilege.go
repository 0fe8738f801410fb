package catalog

import (
	"iter"
	"math/bits"
	"strings"
)

// Privileges is a set of things that a role may do to an object, with PostgreSQL's bits.
type Privileges uint32

// The privileges, in the order in which they are printed.
const (
	MayInsert Privileges = 1 << iota
	MaySelect
	MayUpdate
	MayDelete
	MayTruncate
	MayReference
	MayTrigger
	MayExecute
	MayUse
	MayCreate
	MayCreateTemporary
	MayConnect
	MaySet
	MayAlterSystem
	MayMaintain
)

var privilegeNames = [...]string{
	"INSERT", "SELECT", "UPDATE", "DELETE", "TRUNCATE", "REFERENCES", "TRIGGER", "EXECUTE", "USAGE", "CREATE", "TEMPORARY",
	"CONNECT", "SET", "ALTER SYSTEM", "MAINTAIN",
}

// PrivilegeNamed reads a keyword in any case, and returns zero for an unknown one.
func PrivilegeNamed(name string) Privileges {
	if strings.EqualFold(name, "TEMP") {
		return MayCreateTemporary
	}
	for bit, known := range privilegeNames {
		if strings.EqualFold(name, known) {
			return 1 << bit
		}
	}
	return 0
}

// String returns the keyword of the first privilege of a set that is not empty.
func (p Privileges) String() string { return privilegeNames[bits.TrailingZeros32(uint32(p))] }

// Each yields the privileges one by one.
func (p Privileges) Each() iter.Seq[Privileges] {
	return func(yield func(Privileges) bool) {
		for rest := p; rest != 0 && yield(rest&-rest); {
			rest &= rest - 1
		}
	}
}

// Securable is a class of things that privileges are held on, with the letter that
// PostgreSQL's acldefault has for it.
type Securable byte

// The classes. Those from OnLargeObjects on have no members, but tools ask for their defaults.
const (
	OnTables    Securable = 'r'
	OnColumns   Securable = 'c'
	OnSequences Securable = 's'
	OnSchemas   Securable = 'n'
	OnDatabases Securable = 'd'
	OnFunctions Securable = 'f'
	OnTypes     Securable = 'T'
	OnLanguages Securable = 'l'

	OnLargeObjects Securable = 'L'
	OnParameters   Securable = 'p'
	OnTablespaces  Securable = 't'
	OnWrappers     Securable = 'F'
	OnServers      Securable = 'S'
)

// All returns the privileges that the class has, or none for an unknown class.
func (s Securable) All() Privileges {
	switch s {
	case OnTables:
		return OnColumns.All() | MayDelete | MayTruncate | MayTrigger | MayMaintain
	case OnColumns:
		return MayInsert | MaySelect | MayUpdate | MayReference
	case OnSequences:
		return MayUse | MaySelect | MayUpdate
	case OnSchemas:
		return MayUse | MayCreate
	case OnDatabases:
		return MayCreate | MayCreateTemporary | MayConnect
	case OnFunctions:
		return MayExecute
	case OnTypes, OnLanguages, OnWrappers, OnServers:
		return MayUse
	case OnLargeObjects:
		return MaySelect | MayUpdate
	case OnParameters:
		return MaySet | MayAlterSystem
	case OnTablespaces:
		return MayCreate
	}
	return 0
}

// Public returns what everyone may do to a new member of the class.
func (s Securable) Public() Privileges {
	switch s {
	case OnDatabases:
		return MayCreateTemporary | MayConnect
	case OnFunctions, OnTypes, OnLanguages:
		return s.All()
	}
	return 0
}

// Default returns the ACL that a nil one stands for. It is not nil.
func (s Securable) Default(owner OID) ACL {
	acl := ACL{}
	if public := s.Public(); public != 0 {
		acl = append(acl, Grant{Grantee: Public, Grantor: owner, Privileges: public})
	}
	if s != OnColumns {
		acl = append(acl, Grant{Grantee: owner, Grantor: owner, Privileges: s.All()})
	}
	return acl
}

// SecurableOf returns the class of an object or of a part of it.
func SecurableOf(o Object, about Subject) Securable {
	switch o := o.(type) {
	case *Relation:
		switch {
		case about == RowType:
			return OnTypes
		case about != Itself:
			return OnColumns
		case o.Kind == SequenceRelation:
			return OnSequences
		}
		return OnTables
	case *Namespace:
		return OnSchemas
	case *Database:
		return OnDatabases
	case *Function:
		return OnFunctions
	case *Type:
		return OnTypes
	case Language:
		return OnLanguages
	}
	return 0
}

// sqlLanguageID is the id of the one language that no extension brings.
const sqlLanguageID = 14

// ID makes a language an Object, so that it can have an ACL. It is in no image.
func (l Language) ID() OID { return [...]OID{sqlLanguageID, PLpgSQLExtension}[l] }

func (l Language) key() nameKey { return nameKey{name: l.String()} }

// Dependencies returns nothing.
func (Language) Dependencies() []Dependency { return nil }
