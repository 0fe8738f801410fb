package datum

import (
	"cmp"
	"encoding/hex"
	"net/netip"
	"strconv"
	"strings"

	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
	"github.com/barge/barge/vector"
)

// An inet or cidr is an address and the length of its network's prefix. In a
// cidr the address has no bits beyond that.
//
//	[ prefix length : 1 ] [ address : 4 or 16 ]
var inetCodec, cidrCodec = networkCodec(sqltype.Inet), networkCodec(sqltype.Cidr)

// InetAt returns row i of v.
func InetAt(v *vector.Vector, i int) netip.Prefix {
	b := v.Bytes(i)
	addr, _ := netip.AddrFromSlice(b[1:])
	return netip.PrefixFrom(addr, int(b[0]))
}

// StoreInet puts p in row i of v.
func StoreInet(p netip.Prefix, v *vector.Vector, i int) {
	start := len(v.Data)
	v.Data = appendAddress(append(v.Data, byte(p.Bits())), p.Addr())
	v.SetTail(i, start)
}

func appendAddress(dst []byte, addr netip.Addr) []byte {
	b := addr.As16()
	return append(dst, b[len(b)-addr.BitLen()/8:]...)
}

func networkCodec(t sqltype.Type) codec {
	isCidr := t.Is(sqltype.Cidr)
	return codec{
		parse: func(_ *Style, text []byte, v *vector.Vector, i int) error {
			p, ok := readPrefix(view(text), isCidr)
			switch {
			case !ok:
				return syntaxError(t, text)
			case isCidr && p != p.Masked():
				return pgerr.New(pgerr.InvalidTextRepresentation, `invalid cidr value: "%s"`, string(text)).WithDetail(hostBitsDetail)
			}
			StoreInet(p, v, i)
			return nil
		},
		receive: func(_ *Style, b []byte, v *vector.Vector, i int) error { return receiveNetwork(t, b, v, i) },
		print: func(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
			return AppendInet(dst, InetAt(v, i), isCidr)
		},
		send: func(_ *Style, dst []byte, v *vector.Vector, i int) []byte {
			p := InetAt(v, i)
			family := wireIPv4 + byte(boolWord(p.Addr().Is6()))
			return appendAddress(append(dst, family, byte(p.Bits()), byte(boolWord(isCidr)), byte(p.Addr().BitLen()/8)), p.Addr())
		},
		compare: func(a *vector.Vector, i int, b *vector.Vector, j int) int {
			p, q := InetAt(a, i), InetAt(b, j)
			return cmp.Or(p.Masked().Addr().Compare(q.Masked().Addr()), cmp.Compare(p.Bits(), q.Bits()), p.Addr().Compare(q.Addr()))
		},
		key: func(dst []byte, v *vector.Vector, i int) []byte {
			p := InetAt(v, i)
			dst = appendAddress(append(dst, byte(p.Addr().BitLen()/8)), p.Masked().Addr())
			return append(dst, v.Bytes(i)...)
		},
	}
}

const hostBitsDetail = "Value has bits set to right of mask."

// The binary form is a byte each for the family, the prefix length, whether the
// value is a cidr and the size of the address, and then the address.
const (
	wireIPv4 = 2
	wireIPv6 = 3
)

func receiveNetwork(t sqltype.Type, b []byte, v *vector.Vector, i int) error {
	const header = 4
	if len(b) < header {
		return errShortBinary
	}
	invalid := func(part string) error {
		return pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid %s in external "%s" value`, part, t.Name)
	}
	size := 4 + 12*int(boolWord(b[0] == wireIPv6))
	switch {
	case b[0] != wireIPv4 && b[0] != wireIPv6:
		return invalid("address family")
	case int(b[1]) > 8*size:
		return invalid("bits")
	case int(b[3]) != size:
		return invalid("length")
	}
	if err := checkLength(b, header+size); err != nil {
		return err
	}
	addr, _ := netip.AddrFromSlice(b[header:])
	p := netip.PrefixFrom(addr, int(b[1]))
	if t.Is(sqltype.Cidr) && p != p.Masked() {
		return pgerr.New(pgerr.InvalidBinaryRepresentation, `invalid external "cidr" value`).WithDetail(hostBitsDetail)
	}
	StoreInet(p, v, i)
	return nil
}

// AppendHost appends the text form of an address.
func AppendHost(dst []byte, addr netip.Addr) []byte {
	if b := addr.As16(); addr.Is6() && [12]byte(b[:]) == [12]byte{} && b[12]|b[13] != 0 {
		return netip.AddrFrom4([4]byte(b[12:])).AppendTo(append(dst, "::"...))
	}
	return addr.AppendTo(dst)
}

// AppendInet appends the text form of p. The prefix length of a single host is
// left out, unless it is always wanted.
func AppendInet(dst []byte, p netip.Prefix, always bool) []byte {
	if dst = AppendHost(dst, p.Addr()); always || !p.IsSingleIP() {
		dst = strconv.AppendInt(append(dst, '/'), int64(p.Bits()), 10)
	}
	return dst
}

// readPrefix allows an IPv4 address to leave out octets that the prefix does not
// cover. A cidr may leave out any, and takes its class's prefix by default.
func readPrefix(text string, isCidr bool) (netip.Prefix, bool) {
	host, length, hasLength := strings.Cut(text, "/")
	bits, err := strconv.ParseUint(length, 10, 8)
	if hasLength && err != nil {
		return netip.Prefix{}, false
	}
	if strings.Contains(host, ":") {
		addr, err := netip.ParseAddr(host)
		if !hasLength {
			bits = 128
		}
		p := netip.PrefixFrom(addr, int(bits))
		return p, err == nil && addr.Zone() == "" && p.IsValid() && (len(length) < 2 || length[0] != '0')
	}
	octets, n := readOctets(host, isCidr)
	switch {
	case hasLength:
	case isCidr:
		bits = uint64(classfulLength(octets[0], n))
	default:
		bits = 32
	}
	p := netip.PrefixFrom(netip.AddrFrom4(octets), int(bits))
	return p, n > 0 && p.IsValid() && (isCidr || int(bits)/8 <= n)
}

// readOctets returns no octets for a bad address.
func readOctets(host string, isCidr bool) (octets [4]byte, n int) {
	if isCidr && len(host) > 2 && len(host) <= 10 && host[0] == '0' && host[1]|0x20 == 'x' {
		n, err := hex.Decode(octets[:], []byte(host[2:]+"0"[:len(host)%2]))
		return octets, n * int(boolWord(err == nil))
	}
	if !isCidr {
		host = strings.TrimSuffix(host, ".")
	}
	for part := range strings.SplitSeq(host, ".") {
		x, err := strconv.ParseUint(part, 10, 8)
		if err != nil || n == len(octets) {
			return octets, 0
		}
		octets[n] = byte(x)
		n++
	}
	return octets, n
}

func classfulLength(first byte, octets int) int {
	class := 8
	switch {
	case first >= 240:
		class = 32
	case first == 224 && octets == 1:
		return 4
	case first >= 224:
	case first >= 192:
		class = 24
	case first >= 128:
		class = 16
	}
	return max(class, 8*octets)
}
