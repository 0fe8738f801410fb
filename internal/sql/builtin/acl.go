package builtin

import (
	"bytes"
	"slices"
	"strings"

	"github.com/barge/barge/internal/catalog"
	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/internal/systype"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

func addACLs(t *table) {
	item, list := systype.ACLItem, systype.ACLItemArray
	same := bools(func(r *row) (bool, error) { return bytes.Equal(r.bytes(0), r.bytes(1)), nil })
	t.op("=", of(item, item), tBool, same).Comparison = ir.Equal
	t.fn("aclitemeq", of(item, item), tBool, same)
	t.op("@>", of(list, item), tBool, bools(aclContains))
	t.fn("aclcontains", of(list, item), tBool, bools(aclContains))
	t.fn("acldefault", of(systype.Char, tOid), list, texts(defaultACL))
	t.fn("makeaclitem", of(tOid, tOid, tText, tBool), item, texts(makeACLItem))
	exploded := systype.RecordOf([]sqltype.Field{
		{Name: "grantor", Type: tOid}, {Name: "grantee", Type: tOid}, {Name: "privilege_type", Type: tText}, {Name: "is_grantable", Type: tBool},
	})
	t.set("aclexplode", of(list), exploded, func() ir.Generator { return new(aclExploder) }, stable)
	t.nameParams("aclexplode", "acl")
}

func itemOf(g catalog.Grant) datum.ACLItem {
	return datum.ACLItem{Grantee: g.Grantee, Grantor: g.Grantor, Privileges: uint32(g.Privileges), Options: uint32(g.Options)}
}

func grantOf(value []byte) catalog.Grant {
	a := datum.ReadACLItem(value)
	return catalog.Grant{Grantee: a.Grantee, Grantor: a.Grantor, Privileges: catalog.Privileges(a.Privileges), Options: catalog.Privileges(a.Options)}
}

// AppendACL appends a value of type aclitem[].
func AppendACL(dst []byte, acl catalog.ACL) []byte {
	items := vector.New(systype.ACLItem)
	for _, g := range acl {
		items.AppendBytes(itemOf(g).Append(nil))
	}
	return datum.AppendList(dst, items, 0, len(acl))
}

func readACL(array []byte) (acl catalog.ACL, _ error) {
	items := vector.New(systype.ACLItem)
	if len(datum.ReadArray(array, nil, items)) > 1 {
		return nil, invalidParameter("ACL arrays must be one-dimensional")
	}
	for i := range items.Len() {
		if items.IsNull(i) {
			return nil, pgerr.New(pgerr.NullValueNotAllowed, "ACL arrays must not contain null values")
		}
		acl = append(acl, grantOf(items.Bytes(i)))
	}
	return acl, nil
}

func aclContains(r *row) (bool, error) {
	acl, err := readACL(r.bytes(0))
	wanted := grantOf(r.bytes(1))
	return slices.ContainsFunc(acl, func(g catalog.Grant) bool {
		g.Privileges, g.Options = g.Privileges&wanted.Privileges, g.Options&wanted.Options
		return g == wanted
	}), err
}

func defaultACL(r *row, dst []byte) ([]byte, error) {
	if letter := r.bytes(0); len(letter) == 1 && catalog.Securable(letter[0]).All() != 0 {
		return AppendACL(dst, catalog.Securable(letter[0]).Default(catalog.OID(r.int(1)))), nil
	}
	return nil, pgerr.New(pgerr.InternalError, "unrecognized object type abbreviation: %s", r.bytes(0))
}

// ReadPrivileges reads a list of privileges with commas between them. Each must be among the
// allowed ones or, followed by WITH GRANT OPTION, among allowedOptions.
func ReadPrivileges(list string, allowed, allowedOptions catalog.Privileges) (privileges, options catalog.Privileges, _ error) {
	for written := range strings.SplitSeq(list, ",") {
		written = strings.TrimSpace(written)
		name, isOption := strings.CutSuffix(strings.ToUpper(written), " WITH GRANT OPTION")
		switch p := catalog.PrivilegeNamed(name); {
		case isOption && p&allowedOptions != 0:
			options |= p
		case !isOption && p&allowed != 0:
			privileges |= p
		default:
			return 0, 0, invalidParameter(`unrecognized privilege type: "%s"`, written)
		}
	}
	return privileges, options, nil
}

func makeACLItem(r *row, dst []byte) (_ []byte, err error) {
	g := catalog.Grant{Grantee: catalog.OID(r.int(0)), Grantor: catalog.OID(r.int(1))}
	if g.Privileges, _, err = ReadPrivileges(r.string(2), ^catalog.Privileges(0), 0); r.int(3) != 0 {
		g.Options = g.Privileges
	}
	return itemOf(g).Append(dst), err
}

// aclExploder makes a row of each privilege of each item.
type aclExploder struct{ left catalog.ACL }

func (e *aclExploder) Start(_ *ir.Context, args []*vector.Vector, row int) (err error) {
	e.left, err = readACL(args[0].Bytes(row))
	return err
}

func (e *aclExploder) Next(out *vector.Vector, n int) error {
	for n > 0 && len(e.left) > 0 {
		g := &e.left[0]
		if g.Privileges == 0 {
			e.left = e.left[1:]
			continue
		}
		first, name := g.Privileges&-g.Privileges, vector.New(tText)
		name.AppendString(first.String())
		out.AppendBytes(datum.AppendRow(nil, []*vector.Vector{
			ir.Int(tOid, int64(g.Grantor)).Value, ir.Int(tOid, int64(g.Grantee)).Value, name, ir.Int(tBool, flag(g.Options&first != 0)).Value,
		}, 0))
		g.Privileges, n = g.Privileges&^first, n-1
	}
	return nil
}

// aclItemParser and aclItemPrinter spell roles as they are called, with no rules of SQL's.
func (n Names) aclItemParser() datum.Parser {
	return datum.ACLItemParser(func(name string) (sqltype.OID, error) {
		if role := n.Catalog.Roles().ByName(name); role != nil {
			return role.OID, nil
		}
		return 0, catalog.ErrNoRole(name)
	})
}

func (n Names) aclItemPrinter() datum.Printer {
	return datum.ACLItemPrinter(func(id sqltype.OID) (string, bool) {
		if role := n.Catalog.Roles().ByID(id); role != nil {
			return role.Name, true
		}
		return "", false
	})
}
