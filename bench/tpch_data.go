package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// The tables of the TPC-H set have that benchmark's columns, sizes and distributions.
// The values come from our own generator, so the results are not official ones.
var tpchTables = []struct{ name, columns, key string }{
	{"region", "r_regionkey int, r_name char(25), r_comment varchar(152)", "r_regionkey"},
	{"nation", "n_nationkey int, n_name char(25), n_regionkey int, n_comment varchar(152)", "n_nationkey"},
	{"supplier", `s_suppkey int, s_name char(25), s_address varchar(40), s_nationkey int, s_phone char(15), s_acctbal numeric(15,2),
		s_comment varchar(101)`, "s_suppkey"},
	{"customer", `c_custkey int, c_name varchar(25), c_address varchar(40), c_nationkey int, c_phone char(15), c_acctbal numeric(15,2),
		c_mktsegment char(10), c_comment varchar(117)`, "c_custkey"},
	{"part", `p_partkey int, p_name varchar(55), p_mfgr char(25), p_brand char(10), p_type varchar(25), p_size int, p_container char(10),
		p_retailprice numeric(15,2), p_comment varchar(23)`, "p_partkey"},
	{"partsupp", "ps_partkey int, ps_suppkey int, ps_availqty int, ps_supplycost numeric(15,2), ps_comment varchar(199)", "ps_partkey, ps_suppkey"},
	{"orders", `o_orderkey int, o_custkey int, o_orderstatus char(1), o_totalprice numeric(15,2), o_orderdate date, o_orderpriority char(15),
		o_clerk char(15), o_shippriority int, o_comment varchar(79)`, "o_orderkey"},
	{"lineitem", `l_orderkey int, l_partkey int, l_suppkey int, l_linenumber int, l_quantity numeric(15,2), l_extendedprice numeric(15,2),
		l_discount numeric(15,2), l_tax numeric(15,2), l_returnflag char(1), l_linestatus char(1), l_shipdate date, l_commitdate date,
		l_receiptdate date, l_shipinstruct char(25), l_shipmode char(10), l_comment varchar(44)`, "l_orderkey, l_linenumber"},
}

// tpchIndexes are on the foreign keys without which PostgreSQL would run some
// correlated subqueries for hours.
var tpchIndexes = []string{"lineitem (l_partkey, l_suppkey)", "orders (o_custkey)", "partsupp (ps_suppkey)"}

func (d dataset) tpchFile(table string) string {
	return filepath.Join(filepath.Dir(d.orders), "tpch_"+table+".csv")
}

func (d dataset) tpchFixture() *fixture {
	f := new(fixture)
	for _, t := range tpchTables {
		f.create = append(f.create, load(t.name, t.columns, d.tpchFile(t.name))...)
		f.create = append(f.create, sql("ALTER TABLE %s ADD PRIMARY KEY (%s)", t.name, t.key).notInDuckDB())
		f.drop = append(f.drop, sql("DROP TABLE %s", t.name))
	}
	for _, index := range tpchIndexes {
		f.create = append(f.create, sql("CREATE INDEX ON %s", index).notInDuckDB())
	}
	f.create = append(f.create, sql("VACUUM ANALYZE").notInDuckDB())
	return f
}

func commaList(s string) []string { return strings.Split(s, ",") }

var (
	tpchRegions = commaList("AFRICA,AMERICA,ASIA,EUROPE,MIDDLE EAST")
	// Each nation is in the region with its number modulo five.
	tpchNations = commaList("ALGERIA,ARGENTINA,INDIA,FRANCE,EGYPT,ETHIOPIA,BRAZIL,INDONESIA,GERMANY,IRAN,KENYA,CANADA,JAPAN,ROMANIA,IRAQ," +
		"MOROCCO,PERU,CHINA,RUSSIA,JORDAN,MOZAMBIQUE,UNITED STATES,VIETNAM,UNITED KINGDOM,SAUDI ARABIA")
	segments     = commaList("AUTOMOBILE,BUILDING,FURNITURE,HOUSEHOLD,MACHINERY")
	priorities   = commaList("1-URGENT,2-HIGH,3-MEDIUM,4-NOT SPECIFIED,5-LOW")
	instructions = commaList("DELIVER IN PERSON,COLLECT COD,NONE,TAKE BACK RETURN")
	shipModes    = commaList("REG AIR,AIR,RAIL,SHIP,TRUCK,MAIL,FOB")
	typeWords    = [][]string{commaList("STANDARD,SMALL,MEDIUM,LARGE,ECONOMY,PROMO"), commaList("ANODIZED,BURNISHED,PLATED,POLISHED,BRUSHED"), commaList("TIN,NICKEL,BRASS,STEEL,COPPER")}
	packWords    = [][]string{commaList("SM,LG,MED,JUMBO,WRAP"), commaList("CASE,BOX,BAG,JAR,PKG,PACK,CAN,DRUM")}
	firstOrder   = time.Date(1992, 1, 1, 0, 0, 0, 0, time.UTC)
)

// Days from firstOrder.
const (
	orderDays = 2406
	today     = 1263
)

type tpchGenerator struct {
	*generator
	suppliers, customers, parts int
	colours                     []string
	// dates has the text of each day from firstOrder.
	dates []string
	// orders has the rows of that table, which are made along with their items.
	orders [][]byte
}

func (d dataset) generateTPCH() error {
	g := &tpchGenerator{generator: newGenerator(), suppliers: max(d.rows(10_000), 4), customers: d.rows(150_000), parts: d.rows(200_000)}
	g.colours = append(commaList("green,forest"), g.words[:90]...)
	for day := range orderDays + 200 {
		g.dates = append(g.dates, firstOrder.AddDate(0, 0, day).Format(time.DateOnly))
	}
	for _, t := range []struct {
		name string
		rows int
		row  func(dst []byte, id int) []byte
	}{
		{"region", len(tpchRegions), func(dst []byte, id int) []byte {
			return g.text(fmt.Appendf(dst, "%d,%s,", id-1, tpchRegions[id-1]), 115)
		}},
		{"nation", len(tpchNations), func(dst []byte, id int) []byte {
			return g.text(fmt.Appendf(dst, "%d,%s,%d,", id-1, tpchNations[id-1], (id-1)%len(tpchRegions)), 114)
		}},
		{"supplier", g.suppliers, func(dst []byte, id int) []byte {
			return g.remark(g.party(dst, "Supplier", id), 100, 2000, "Customer", "Complaints")
		}},
		{"customer", g.customers, func(dst []byte, id int) []byte {
			return g.text(fmt.Appendf(g.party(dst, "Customer", id), "%s,", g.oneOf(segments)), 116)
		}},
		{"part", g.parts, g.part},
		{"partsupp", 4 * g.parts, func(dst []byte, id int) []byte {
			part := (id + 3) / 4
			return g.text(fmt.Appendf(dst, "%d,%d,%d,%s,", part, g.supplierOf(part, id%4), g.between(1, 9999), money(g.between(100, 100_000))), 198)
		}},
		{"lineitem", d.rows(1_500_000), g.items},
		{"orders", d.rows(1_500_000), func(dst []byte, id int) []byte { return append(dst, g.orders[id-1]...) }},
	} {
		if err := writeCSV(d.tpchFile(t.name), tpchHeader(t.name), t.rows, t.row); err != nil {
			return err
		}
	}
	return nil
}

func tpchHeader(table string) string {
	var names []string
	for _, t := range tpchTables {
		for column := range strings.SplitSeq(strings.Join(strings.Fields(t.columns), " "), ", ") {
			if t.name == table {
				names = append(names, strings.Fields(column)[0])
			}
		}
	}
	return strings.Join(names, ",")
}

func (g *tpchGenerator) between(low, high int) int  { return low + g.IntN(high-low+1) }
func (g *tpchGenerator) oneOf(from []string) string { return from[g.IntN(len(from))] }

func (g *tpchGenerator) phrase(words [][]string) string {
	parts := make([]string, len(words))
	for i, from := range words {
		parts[i] = g.oneOf(from)
	}
	return strings.Join(parts, " ")
}

func money(cents int) string {
	if cents < 0 {
		return "-" + money(-cents)
	}
	return fmt.Sprintf("%d.%02d", cents/100, cents%100)
}

// text appends words, of a quarter of a length up to all of it.
func (g *tpchGenerator) text(dst []byte, length int) []byte {
	end := len(dst) + g.between(length/4, length)
	for len(dst) < end {
		dst = append(append(dst, g.pick(g.words)...), ' ')
	}
	dst[end-1] = '.'
	return dst[:end]
}

// remark is text that, once in so many times, has two words in order.
func (g *tpchGenerator) remark(dst []byte, length, rarity int, first, second string) []byte {
	if g.IntN(rarity) != 0 {
		return g.text(dst, length)
	}
	return append(g.text(append(g.text(dst, length/3), first...), length/3), second...)
}

// party appends the columns that suppliers and customers share.
func (g *tpchGenerator) party(dst []byte, kind string, id int) []byte {
	nation := g.IntN(len(tpchNations))
	dst = g.text(fmt.Appendf(dst, "%d,%s#%09d,", id, kind, id), 40)
	return fmt.Appendf(dst, ",%d,%d-%d-%d-%d,%s,", nation, 10+nation, g.between(100, 999), g.between(100, 999), g.between(1000, 9999), money(g.between(-99_999, 999_999)))
}

func retailPrice(part int) int { return 90_000 + part/10%20_001 + 100*(part%1000) }

func (g *tpchGenerator) supplierOf(part, i int) int { return (part+i*(g.suppliers/4))%g.suppliers + 1 }

func (g *tpchGenerator) part(dst []byte, id int) []byte {
	maker, c := g.between(1, 5), g.colours
	dst = fmt.Appendf(dst, "%d,%s,Manufacturer#%d,Brand#%d%d,%s,%d,%s,%s,", id, g.phrase([][]string{c, c, c, c, c}), maker, maker, g.between(1, 5),
		g.phrase(typeWords), g.between(1, 50), g.phrase(packWords), money(retailPrice(id)))
	return g.text(dst, 22)
}

// items appends the lines of one order, and keeps the order's own row.
func (g *tpchGenerator) items(dst []byte, id int) []byte {
	// Keys are sparse, and every third customer orders nothing.
	key, ordered, lines, total, open := id/8*32+id%8, g.IntN(orderDays), g.between(1, 7), 0, 0
	customer := g.between(1, g.customers)
	for customer%3 == 0 {
		customer = g.between(1, g.customers)
	}
	for line := 1; line <= lines; line++ {
		part, quantity, discount, tax := g.between(1, g.parts), g.between(1, 50), g.between(0, 10), g.between(0, 8)
		price, shipped := quantity*retailPrice(part), ordered+g.between(1, 121)
		received, flag, status := shipped+g.between(1, 30), 'N', 'F'
		if received <= today {
			flag = []rune("RA")[g.IntN(2)]
		}
		if shipped > today {
			status, open = 'O', open+1
		}
		if total += price * (100 - discount) * (100 + tax) / 10_000; line > 1 {
			dst = append(dst, '\n')
		}
		dst = g.text(fmt.Appendf(dst, "%d,%d,%d,%d,%d,%s,%s,%s,%c,%c,%s,%s,%s,%s,%s,", key, part, g.supplierOf(part, g.IntN(4)), line, quantity,
			money(price), money(discount), money(tax), flag, status, g.dates[shipped], g.dates[ordered+g.between(30, 90)], g.dates[received],
			g.oneOf(instructions), g.oneOf(shipModes)), 43)
	}
	status := 'P'
	switch open {
	case 0:
		status = 'F'
	case lines:
		status = 'O'
	}
	row := fmt.Appendf(nil, "%d,%d,%c,%s,%s,%s,Clerk#%09d,0,", key, customer, status, money(total), g.dates[ordered], g.oneOf(priorities), g.between(1, 1000))
	g.orders = append(g.orders, g.remark(row, 78, 100, "special", "requests"))
	return dst
}
