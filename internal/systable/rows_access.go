package systable

import (
	"fmt"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

// acl keeps a list as text: nothing for nil, and otherwise "=" and then for each grant
// "grantee grantor privileges options;", in decimal.
func (c *codec) acl(name string, acl *catalog.ACL) {
	const format = "%d %d %d %d;"
	var b []byte
	if *acl != nil {
		b = append(b, '=')
	}
	for _, g := range *acl {
		b = fmt.Appendf(b, format, g.Grantee, g.Grantor, g.Privileges, g.Options)
	}
	text := string(b)
	if c.text(name, &text); c.direction != decoding || text == "" {
		return
	}
	*acl = catalog.ACL{}
	for item := range strings.SplitAfterSeq(text[1:], ";") {
		var g catalog.Grant
		if _, err := fmt.Sscanf(item, format, &g.Grantee, &g.Grantor, &g.Privileges, &g.Options); err == nil {
			*acl = append(*acl, g)
		} else if item != "" {
			c.err = pgerr.Corrupt("the catalog has a bad list of privileges: %q", text)
		}
	}
}

// An accessRow has one ACL of an Access, and repeats the rest.
type accessRow struct {
	id, on, role catalog.OID
	subject      catalog.Subject
	list         catalog.ACL
}

// emitAccess always has a row for the object itself, which may be there only for its owner.
func emitAccess(a *catalog.Access, emit func(table int, r record)) {
	for _, subject := range slices.Compact(append([]catalog.Subject{catalog.Itself}, a.Subjects()...)) {
		emit(access, &accessRow{a.OID, a.On, a.Owner, subject, a.ACLs[subject]})
	}
}

func (r *accessRow) fields(c *codec) {
	c.oid("id", &r.id)
	c.oid("object", &r.on)
	c.oid("owner", &r.role)
	integer(c, "subject", sqltype.Int8, &r.subject)
	c.acl("acl", &r.list)
}

func (r *accessRow) owner() catalog.OID { return r.id }

func (r *accessRow) attach(e *Entry) error {
	if e.Object == nil {
		e.Object = &catalog.Access{OID: r.id, On: r.on, Owner: r.role, ACLs: map[catalog.Subject]catalog.ACL{}}
	}
	a, ok := e.Object.(*catalog.Access)
	if !ok {
		return (&item{object: r.id}).stray()
	}
	if r.list != nil {
		a.ACLs[r.subject] = r.list
	}
	return nil
}

type defaultPrivilegesRow struct{ *catalog.DefaultPrivileges }

func (r defaultPrivilegesRow) fields(c *codec) {
	c.oid("id", &r.OID)
	c.oid("role", &r.Role)
	c.oid("namespace", &r.Namespace)
	integer(c, "class", sqltype.Int2, &r.Class)
	c.acl("acl", &r.ACL)
}

func (r defaultPrivilegesRow) owner() catalog.OID    { return r.OID }
func (r defaultPrivilegesRow) attach(e *Entry) error { return e.setObject(r.DefaultPrivileges) }
