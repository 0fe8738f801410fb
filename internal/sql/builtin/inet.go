package builtin

import (
	"encoding/binary"
	"math/bits"
	"net/netip"
	"strconv"
	"strings"

	"github.com/barge/barge/internal/datum"
	"github.com/barge/barge/internal/sql/ir"
	"github.com/barge/barge/pgerr"
	"github.com/barge/barge/sqltype"
)

var (
	tInet = sqltype.Inet
	tCidr = sqltype.Cidr

	errAddressRange = pgerr.New(pgerr.NumericValueOutOfRange, "result is out of range")
)

func addNetworks(t *table) {
	one, two := of(tInet), of(tInet, tInet)
	t.comparisons(two, typeOrdering(tInet), true, 0)
	t.minAndMax(tInet)

	network := inets(func(r *row) (netip.Prefix, error) { return r.inet(0).Masked(), nil })
	t.cast(tCidr, tInet, Implicit, nil)
	t.cast(tInet, tCidr, Assignment, network)
	for _, s := range of(tText, tVarchar, tBpchar) {
		t.cast(tInet, s, Assignment, showInet(true))
	}

	for _, c := range []struct {
		around, within string
		least          int
	}{{">>", "<<", 1}, {">>=", "<<=", 0}} {
		contains := bools(func(r *row) (bool, error) {
			p, q := r.inet(0), r.inet(1)
			return q.Bits()-p.Bits() >= c.least && p.Contains(q.Addr()), nil
		})
		t.op(c.around, two, tBool, contains)
		t.op(c.within, two, tBool, swapped(contains))
	}
	t.op("&&", two, tBool, bools(func(r *row) (bool, error) { return r.inet(0).Overlaps(r.inet(1)), nil }))
	t.op("~", one, tInet, mapAddress(false, func(a, _ uint64) uint64 { return ^a }))
	t.op("&", two, tInet, combineAddresses("AND", func(a, b uint64) uint64 { return a & b }))
	t.op("|", two, tInet, combineAddresses("OR", func(a, b uint64) uint64 { return a | b }))
	plus := inets(func(r *row) (netip.Prefix, error) { return offsetAddress(r.inet(0), r.int(1)) })
	t.op("+", of(tInet, tInt8), tInet, plus)
	t.op("+", of(tInt8, tInet), tInet, swapped(plus))
	t.op("-", of(tInet, tInt8), tInet, inets(func(r *row) (netip.Prefix, error) { return offsetAddress(r.inet(0), -r.int(1)) }))
	t.op("-", two, tInt8, ints(subtractAddresses))

	t.fn("host", one, tText, texts(func(r *row, dst []byte) ([]byte, error) { return datum.AppendHost(dst, r.inet(0).Addr()), nil }))
	t.fn("abbrev", one, tText, showInet(false))
	t.fn("abbrev", of(tCidr), tText, texts(abbreviateNetwork))
	t.fn("family", one, tInt4, ints(func(r *row) (int64, error) { return 4 + 2*flag(r.inet(0).Addr().Is6()), nil }))
	t.fn("masklen", one, tInt4, ints(func(r *row) (int64, error) { return int64(r.inet(0).Bits()), nil }))
	t.fn("network", one, tCidr, network)
	t.fn("broadcast", one, tInet, mapAddress(false, func(a, host uint64) uint64 { return a | host }))
	t.fn("netmask", one, tInet, mapAddress(true, func(_, host uint64) uint64 { return ^host }))
	t.fn("hostmask", one, tInet, mapAddress(true, func(_, host uint64) uint64 { return host }))
	t.fn("set_masklen", of(tInet, tInt4), tInet, inets(setMaskLength))
	t.fn("set_masklen", of(tCidr, tInt4), tCidr, inets(setMaskLength))
	t.fn("inet_same_family", two, tBool, bools(func(r *row) (bool, error) { return r.sameFamily(), nil }))
	t.fn("inet_merge", two, tCidr, inets(mergeNetworks))
}

func (r *row) inet(arg int) netip.Prefix { return datum.InetAt(r.args[arg], r.i) }
func (r *row) sameFamily() bool          { return len(r.bytes(0)) == len(r.bytes(1)) }

func inets(f func(*row) (netip.Prefix, error)) ir.Kernel {
	return each(func(r *row) error {
		p, err := f(r)
		if err == nil {
			datum.StoreInet(p, r.out, r.i)
		}
		return err
	})
}

func showInet(alwaysLength bool) ir.Kernel {
	return texts(func(r *row, dst []byte) ([]byte, error) { return datum.AppendInet(dst, r.inet(0), alwaysLength), nil })
}

// addressWords returns an address as a number of 128 bits.
func addressWords(a netip.Addr) (high, low uint64) {
	b := a.As16()
	if a.Is4() {
		return 0, uint64(binary.BigEndian.Uint32(b[12:]))
	}
	return binary.BigEndian.Uint64(b[:]), binary.BigEndian.Uint64(b[8:])
}

// withAddress returns p with another address, cut to the size of its family.
func withAddress(p netip.Prefix, high, low uint64) netip.Prefix {
	var b [16]byte
	binary.BigEndian.PutUint64(b[:], high)
	binary.BigEndian.PutUint64(b[8:], low)
	a, _ := netip.AddrFromSlice(b[len(b)-p.Addr().BitLen()/8:])
	return netip.PrefixFrom(a, p.Bits())
}

// mapAddress adapts a bitwise function of an address and its host mask. The
// result keeps the prefix length, unless it is to be a single address.
func mapAddress(single bool, f func(address, hostMask uint64) uint64) ir.Kernel {
	return inets(func(r *row) (netip.Prefix, error) {
		p := r.inet(0)
		high, low := addressWords(p.Addr())
		n := p.Addr().BitLen() - p.Bits()
		if single {
			p = netip.PrefixFrom(p.Addr(), p.Addr().BitLen())
		}
		return withAddress(p, f(high, 1<<max(n-64, 0)-1), f(low, 1<<n-1)), nil
	})
}

func combineAddresses(verb string, f func(a, b uint64) uint64) ir.Kernel {
	return inets(func(r *row) (netip.Prefix, error) {
		p, q := r.inet(0), r.inet(1)
		if !r.sameFamily() {
			return p, invalidParameter("cannot %s inet values of different sizes", verb)
		}
		if q.Bits() > p.Bits() {
			p, q = q, p
		}
		pHigh, pLow := addressWords(p.Addr())
		qHigh, qLow := addressWords(q.Addr())
		return withAddress(p, f(pHigh, qHigh), f(pLow, qLow)), nil
	})
}

func offsetAddress(p netip.Prefix, n int64) (netip.Prefix, error) {
	high, low := addressWords(p.Addr())
	low, carried := bits.Add64(low, uint64(n), 0)
	high, carried = bits.Add64(high, uint64(n>>63), carried)
	if int64(carried) != flag(n < 0) || p.Addr().Is4() && low>>32 != 0 {
		return p, errAddressRange
	}
	return withAddress(p, high, low), nil
}

func subtractAddresses(r *row) (int64, error) {
	if !r.sameFamily() {
		return 0, invalidParameter("cannot subtract inet values of different sizes")
	}
	aHigh, aLow := addressWords(r.inet(0).Addr())
	bHigh, bLow := addressWords(r.inet(1).Addr())
	low, borrowed := bits.Sub64(aLow, bLow, 0)
	if high, _ := bits.Sub64(aHigh, bHigh, borrowed); int64(high) != int64(low)>>63 {
		return 0, errAddressRange
	}
	return int64(low), nil
}

func setMaskLength(r *row) (netip.Prefix, error) {
	a, n := r.inet(0).Addr(), int(r.int(1))
	if n == -1 {
		n = a.BitLen()
	}
	p := netip.PrefixFrom(a, n)
	switch {
	case !p.IsValid():
		return p, invalidParameter("invalid mask length: %d", n)
	case r.out.Type.Is(tCidr):
		return p.Masked(), nil
	}
	return p, nil
}

func mergeNetworks(r *row) (netip.Prefix, error) {
	p, q := r.inet(0), r.inet(1)
	if !r.sameFamily() {
		return p, invalidParameter("cannot merge addresses from different families")
	}
	for p.Bits() > q.Bits() || !p.Contains(q.Addr()) {
		p = netip.PrefixFrom(p.Addr(), p.Bits()-1)
	}
	return p.Masked(), nil
}

// abbreviateNetwork leaves out the parts of the address that the prefix does not reach.
func abbreviateNetwork(r *row, dst []byte) ([]byte, error) {
	p := r.inet(0)
	switch b := p.Addr().AsSlice(); {
	case p.Addr().Is4():
		dst = append(dst, strings.Join(strings.Split(p.Addr().String(), ".")[:max(1, (p.Bits()+7)/8)], ".")...)
	case p.Bits() > 112:
		dst = datum.AppendHost(dst, p.Addr())
	default:
		dst = appendGroups(dst, b[:2*max(2, (p.Bits()+15)/16)])
	}
	return strconv.AppendInt(append(dst, '/'), int64(p.Bits()), 10), nil
}

// appendGroups writes the start of an IPv6 address, with "::" for the longest
// run of zeros.
func appendGroups(dst, b []byte) []byte {
	var groups []string
	end, longest, run := 0, 0, 0
	for ; len(b) > 0; b = b[2:] {
		group := binary.BigEndian.Uint16(b)
		groups = append(groups, strconv.FormatUint(uint64(group), 16))
		if run = (run + 1) * int(flag(group == 0)); run > longest {
			end, longest = len(groups), run
		}
	}
	if longest > 0 {
		dst = append(append(dst, strings.Join(groups[:end-longest], ":")...), "::"...)
	}
	return append(dst, strings.Join(groups[end:], ":")...)
}
