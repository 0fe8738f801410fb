package datum

import (
	"encoding/binary"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/chars"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// ACLItem is a value of type aclitem. It is held as its four fields, big-endian.
type ACLItem struct {
	// Grantee is zero for PUBLIC.
	Grantee, Grantor sqltype.OID
	// Privileges and Options have a bit for each of privilegeLetters.
	Privileges, Options uint32
}

const (
	privilegeLetters = "arwdDxtXUCTcsAm"
	aclItemSize      = 16
	// bootstrapRole is the grantor of an item that names none.
	bootstrapRole = 10
)

// Without a catalog, roles are numbers.
var aclItemCodec = forms(ACLItemParser(roleNumber), receiveACLItem, ACLItemPrinter(func(sqltype.OID) (string, bool) { return "", false }), printBytes)

func roleNumber(name string) (sqltype.OID, error) {
	id, err := strconv.ParseUint(name, 10, 32)
	if err != nil {
		return 0, pgerr.New(pgerr.UndefinedObject, `role "%s" does not exist`, name)
	}
	return sqltype.OID(id), nil
}

// ReadACLItem decodes a value.
func ReadACLItem(b []byte) ACLItem {
	word := func(i int) uint32 { return binary.BigEndian.Uint32(b[4*i:]) }
	return ACLItem{sqltype.OID(word(0)), sqltype.OID(word(1)), word(2), word(3)}
}

// Append encodes the value.
func (a ACLItem) Append(dst []byte) []byte {
	for _, word := range [...]uint32{uint32(a.Grantee), uint32(a.Grantor), a.Privileges, a.Options} {
		dst = binary.BigEndian.AppendUint32(dst, word)
	}
	return dst
}

func (a ACLItem) set(v *vector.Vector, i int) {
	start := len(v.Data)
	v.Data = a.Append(v.Data)
	v.SetTail(i, start)
}

func receiveACLItem(_ *Style, b []byte, v *vector.Vector, i int) error {
	if err := checkLength(b, aclItemSize); err != nil {
		return err
	}
	a := ReadACLItem(b)
	a.Privileges &= 1<<len(privilegeLetters) - 1
	a.Options &= a.Privileges
	a.set(v, i)
	return nil
}

// ACLItemPrinter writes grantee=privileges/grantor. A role that has no name is a number.
func ACLItemPrinter(roleName func(sqltype.OID) (string, bool)) Printer {
	role := func(dst []byte, id sqltype.OID) []byte {
		name, ok := roleName(id)
		switch {
		case !ok:
			return strconv.AppendUint(dst, uint64(id), 10)
		case strings.ContainsFunc(name, func(r rune) bool { return r > 127 || !isRoleByte(byte(r)) }):
			name = chars.QuoteName(name)
		}
		return append(dst, name...)
	}
	return func(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
		a := ReadACLItem(v.Bytes(i))
		if a.Grantee != 0 {
			dst = role(dst, a.Grantee)
		}
		dst = append(dst, '=')
		for bit := range len(privilegeLetters) {
			if a.Privileges>>bit&1 != 0 {
				dst = append(dst, privilegeLetters[bit])
			}
			if a.Options>>bit&1 != 0 {
				dst = append(dst, '*')
			}
		}
		return role(append(dst, '/'), a.Grantor)
	}
}

func isRoleByte(c byte) bool {
	return c == '_' || c > 127 || chars.IsAlnum(c)
}

// cutRole reads a name, any part of which may be quoted, and the space around it.
func cutRole(text string) (name, rest string) {
	var b []byte
	text = trimSpace(text)
	for quoted := false; text != "" && (quoted || text[0] == '"' || isRoleByte(text[0])); text = text[1:] {
		switch {
		case quoted && strings.HasPrefix(text, `""`):
			b, text = append(b, '"'), text[1:]
		case text[0] == '"':
			quoted = !quoted
		default:
			b = append(b, text[0])
		}
	}
	return string(b), trimSpace(text)
}

func errACLItem(format string, args ...any) *pgerr.Error {
	return pgerr.New(pgerr.InvalidTextRepresentation, format, args...)
}

// cutGrantee reads up to the equals sign, and past the keyword that may come first.
func cutGrantee(text string) (name, rest string, err error) {
	if name, rest = cutRole(text); !strings.HasPrefix(rest, "=") {
		if name != "group" && name != "user" {
			return "", "", errACLItem(`unrecognized key word: "%s"`, name).WithHint(`ACL key word must be "group" or "user".`)
		}
		if name, rest = cutRole(rest); name == "" {
			return "", "", errACLItem("missing name").WithHint(`A name must follow the "group" or "user" key word.`)
		}
	}
	rest, ok := strings.CutPrefix(rest, "=")
	if !ok {
		return "", "", errACLItem(`missing "=" sign`)
	}
	return name, rest, nil
}

func (a *ACLItem) cutPrivileges(text string) (rest string, err error) {
	for last := uint32(0); text != "" && (text[0] == '*' || text[0]|' ' >= 'a' && text[0]|' ' <= 'z'); text = text[1:] {
		switch bit := strings.IndexByte(privilegeLetters, text[0]); {
		case text[0] == '*':
			a.Options |= last
		case bit < 0:
			return "", errACLItem(`invalid mode character: must be one of "%s"`, privilegeLetters)
		default:
			last = 1 << bit
			a.Privileges |= last
		}
	}
	return text, nil
}

// ACLItemParser reads what ACLItemPrinter writes.
func ACLItemParser(roleID func(name string) (sqltype.OID, error)) Parser {
	return func(_ *Style, text []byte, v *vector.Vector, i int) error {
		a := ACLItem{Grantor: bootstrapRole}
		name, rest, err := cutGrantee(string(text))
		if err == nil {
			rest, err = a.cutPrivileges(rest)
		}
		if err == nil && name != "" {
			a.Grantee, err = roleID(name)
		}
		if after, ok := strings.CutPrefix(rest, "/"); ok && err == nil {
			if name, rest = cutRole(after); name == "" {
				return errACLItem(`a name must follow the "/" sign`)
			}
			a.Grantor, err = roleID(name)
		}
		if err == nil && trimSpace(rest) != "" {
			return errACLItem("extra garbage at the end of the ACL specification")
		}
		a.set(v, i)
		return err
	}
}
