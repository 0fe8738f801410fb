package main

import (
	"fmt"
	"strings"
)

const tpch = "tpch"

// tpchSet builds a table from each of the 22 questions that TPC-H asks.
func tpchSet(d dataset) (set []workload) {
	loaded := d.tpchFixture()
	for i, q := range tpchQueries {
		// The answer is a digest of all rows, with numbers to four decimals.
		var names, cells []string
		for j, kind := range q.columns {
			names = append(names, fmt.Sprintf("c%d", j+1))
			cells = append(cells, names[j]+map[rune]string{'n': "::numeric(30,4)", 't': "::text"}[kind])
		}
		query := strings.NewReplacer("NET", "l_extendedprice * (1 - l_discount)", "SHARE", fmt.Sprintf("%.8f", 0.0001/d.scale)).Replace(q.text)
		set = append(set, workload{
			tpch, fmt.Sprintf("Q%02d %s", i+1, q.name), loaded, nil, dropTable, sql("CREATE TABLE t (%s) AS %s", strings.Join(names, ", "), query),
			"SELECT count(*), md5(string_agg(line, ';' ORDER BY line)) FROM (SELECT concat_ws('|', " + strings.Join(cells, ", ") + ") AS line FROM t) lines",
		})
	}
	return set
}

// tpchQueries has a letter for each output column: n for a number, and otherwise t.
// NET stands for an item's price after its discount.
var tpchQueries = []struct{ name, columns, text string }{
	{"pricing summary", "ttnnnnnnnn", `
		SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice), sum(NET), sum(NET * (1 + l_tax)),
			avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
		FROM lineitem WHERE l_shipdate <= DATE '1998-12-01' - INTERVAL '90 days' GROUP BY 1, 2 ORDER BY 1, 2`},
	{"cheapest supplier", "nttntttt", `
		SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
		FROM part JOIN partsupp ON ps_partkey = p_partkey JOIN supplier ON s_suppkey = ps_suppkey
			JOIN nation ON n_nationkey = s_nationkey JOIN region ON r_regionkey = n_regionkey
		WHERE p_size = 15 AND p_type LIKE '%BRASS' AND r_name = 'EUROPE' AND ps_supplycost = (
			SELECT min(ps_supplycost) FROM partsupp JOIN supplier ON s_suppkey = ps_suppkey
				JOIN nation ON n_nationkey = s_nationkey JOIN region ON r_regionkey = n_regionkey
			WHERE ps_partkey = p_partkey AND r_name = 'EUROPE')
		ORDER BY 1 DESC, 3, 2, 4 LIMIT 100`},
	{"shipping priority", "nntn", `
		SELECT l_orderkey, sum(NET), o_orderdate, o_shippriority
		FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey
		WHERE c_mktsegment = 'BUILDING' AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
		GROUP BY 1, 3, 4 ORDER BY 2 DESC, 3 LIMIT 10`},
	{"late orders", "tn", `
		SELECT o_orderpriority, count(*) FROM orders
		WHERE o_orderdate >= DATE '1993-07-01' AND o_orderdate < DATE '1993-07-01' + INTERVAL '3 months'
			AND EXISTS (SELECT 1 FROM lineitem WHERE l_orderkey = o_orderkey AND l_commitdate < l_receiptdate)
		GROUP BY 1 ORDER BY 1`},
	{"local volume", "tn", `
		SELECT n_name, sum(NET)
		FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey
			JOIN supplier ON s_suppkey = l_suppkey AND s_nationkey = c_nationkey
			JOIN nation ON n_nationkey = s_nationkey JOIN region ON r_regionkey = n_regionkey
		WHERE r_name = 'ASIA' AND o_orderdate >= DATE '1994-01-01' AND o_orderdate < DATE '1994-01-01' + INTERVAL '1 year'
		GROUP BY 1 ORDER BY 2 DESC`},
	{"revenue change", "n", `
		SELECT sum(l_extendedprice * l_discount) FROM lineitem
		WHERE l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1994-01-01' + INTERVAL '1 year'
			AND l_discount BETWEEN 0.06 - 0.01 AND 0.06 + 0.01 AND l_quantity < 24`},
	{"volume shipping", "ttnn", `
		SELECT seller, buyer, shipped, sum(volume) FROM (
			SELECT a.n_name AS seller, b.n_name AS buyer, extract(year FROM l_shipdate) AS shipped, NET AS volume
			FROM lineitem JOIN supplier ON s_suppkey = l_suppkey JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey
				JOIN nation a ON a.n_nationkey = s_nationkey JOIN nation b ON b.n_nationkey = c_nationkey
			WHERE (a.n_name = 'FRANCE' AND b.n_name = 'GERMANY' OR a.n_name = 'GERMANY' AND b.n_name = 'FRANCE')
				AND l_shipdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31') trade
		GROUP BY 1, 2, 3 ORDER BY 1, 2, 3`},
	{"market share", "nn", `
		SELECT ordered, sum(CASE WHEN seller = 'BRAZIL' THEN volume ELSE 0 END) / sum(volume) FROM (
			SELECT extract(year FROM o_orderdate) AS ordered, NET AS volume, a.n_name AS seller
			FROM part JOIN lineitem ON l_partkey = p_partkey JOIN supplier ON s_suppkey = l_suppkey JOIN orders ON o_orderkey = l_orderkey
				JOIN customer ON c_custkey = o_custkey JOIN nation a ON a.n_nationkey = s_nationkey
				JOIN nation b ON b.n_nationkey = c_nationkey JOIN region ON r_regionkey = b.n_regionkey
			WHERE r_name = 'AMERICA' AND o_orderdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31' AND p_type = 'ECONOMY ANODIZED STEEL') sales
		GROUP BY 1 ORDER BY 1`},
	{"product profit", "tnn", `
		SELECT seller, ordered, sum(profit) FROM (
			SELECT n_name AS seller, extract(year FROM o_orderdate) AS ordered, NET - ps_supplycost * l_quantity AS profit
			FROM part JOIN lineitem ON l_partkey = p_partkey JOIN supplier ON s_suppkey = l_suppkey
				JOIN partsupp ON ps_partkey = l_partkey AND ps_suppkey = l_suppkey
				JOIN orders ON o_orderkey = l_orderkey JOIN nation ON n_nationkey = s_nationkey
			WHERE p_name LIKE '%green%') sales
		GROUP BY 1, 2 ORDER BY 1, 2 DESC`},
	{"returned items", "ntnntttt", `
		SELECT c_custkey, c_name, sum(NET), c_acctbal, n_name, c_address, c_phone, c_comment
		FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey JOIN nation ON n_nationkey = c_nationkey
		WHERE o_orderdate >= DATE '1993-10-01' AND o_orderdate < DATE '1993-10-01' + INTERVAL '3 months' AND l_returnflag = 'R'
		GROUP BY 1, 2, 4, 7, 5, 6, 8 ORDER BY 3 DESC LIMIT 20`},
	{"important stock", "nn", `
		SELECT ps_partkey, sum(ps_supplycost * ps_availqty)
		FROM partsupp JOIN supplier ON s_suppkey = ps_suppkey JOIN nation ON n_nationkey = s_nationkey WHERE n_name = 'GERMANY'
		GROUP BY 1 HAVING sum(ps_supplycost * ps_availqty) > (
			SELECT sum(ps_supplycost * ps_availqty) * SHARE
			FROM partsupp JOIN supplier ON s_suppkey = ps_suppkey JOIN nation ON n_nationkey = s_nationkey WHERE n_name = 'GERMANY')
		ORDER BY 2 DESC`},
	{"shipping modes", "tnn", `
		SELECT l_shipmode, sum(CASE WHEN o_orderpriority = '1-URGENT' OR o_orderpriority = '2-HIGH' THEN 1 ELSE 0 END),
			sum(CASE WHEN o_orderpriority <> '1-URGENT' AND o_orderpriority <> '2-HIGH' THEN 1 ELSE 0 END)
		FROM orders JOIN lineitem ON l_orderkey = o_orderkey
		WHERE l_shipmode IN ('MAIL', 'SHIP') AND l_commitdate < l_receiptdate AND l_shipdate < l_commitdate
			AND l_receiptdate >= DATE '1994-01-01' AND l_receiptdate < DATE '1994-01-01' + INTERVAL '1 year'
		GROUP BY 1 ORDER BY 1`},
	{"customer distribution", "nn", `
		SELECT placed, count(*) FROM (
			SELECT c_custkey, count(o_orderkey) AS placed
			FROM customer LEFT JOIN orders ON o_custkey = c_custkey AND o_comment NOT LIKE '%special%requests%' GROUP BY 1) counts
		GROUP BY 1 ORDER BY 2 DESC, 1 DESC`},
	{"promotion effect", "n", `
		SELECT 100.00 * sum(CASE WHEN p_type LIKE 'PROMO%' THEN NET ELSE 0 END) / sum(NET) FROM lineitem JOIN part ON p_partkey = l_partkey
		WHERE l_shipdate >= DATE '1995-09-01' AND l_shipdate < DATE '1995-09-01' + INTERVAL '1 month'`},
	{"top supplier", "ntttn", `
		WITH takings AS (
			SELECT l_suppkey, sum(NET) AS total FROM lineitem
			WHERE l_shipdate >= DATE '1996-01-01' AND l_shipdate < DATE '1996-01-01' + INTERVAL '3 months' GROUP BY 1)
		SELECT s_suppkey, s_name, s_address, s_phone, total FROM supplier JOIN takings ON l_suppkey = s_suppkey
		WHERE total = (SELECT max(total) FROM takings) ORDER BY 1`},
	{"parts and suppliers", "ttnn", `
		SELECT p_brand, p_type, p_size, count(DISTINCT ps_suppkey) FROM partsupp JOIN part ON p_partkey = ps_partkey
		WHERE p_brand <> 'Brand#45' AND p_type NOT LIKE 'MEDIUM POLISHED%' AND p_size IN (49, 14, 23, 45, 19, 3, 36, 9)
			AND ps_suppkey NOT IN (SELECT s_suppkey FROM supplier WHERE s_comment LIKE '%Customer%Complaints%')
		GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3`},
	{"small orders", "n", `
		SELECT sum(l_extendedprice) / 7.0 FROM lineitem JOIN part ON p_partkey = l_partkey
		WHERE p_brand = 'Brand#23' AND p_container = 'MED BOX'
			AND l_quantity < (SELECT 0.2 * avg(l_quantity) FROM lineitem WHERE l_partkey = p_partkey)`},
	{"large orders", "tnntnn", `
		SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
		FROM customer JOIN orders ON o_custkey = c_custkey JOIN lineitem ON l_orderkey = o_orderkey
		WHERE o_orderkey IN (SELECT l_orderkey FROM lineitem GROUP BY 1 HAVING sum(l_quantity) > 300)
		GROUP BY 1, 2, 3, 4, 5 ORDER BY 5 DESC, 4 LIMIT 100`},
	{"discounted revenue", "n", `SELECT sum(NET) FROM lineitem, part WHERE ` +
		discounted("Brand#12", "'SM CASE', 'SM BOX', 'SM PACK', 'SM PKG'", 1, 5) + " OR " +
		discounted("Brand#23", "'MED BAG', 'MED BOX', 'MED PKG', 'MED PACK'", 10, 10) + " OR " +
		discounted("Brand#34", "'LG CASE', 'LG BOX', 'LG PACK', 'LG PKG'", 20, 15)},
	{"surplus parts", "tt", `
		SELECT s_name, s_address FROM supplier JOIN nation ON n_nationkey = s_nationkey
		WHERE n_name = 'CANADA' AND s_suppkey IN (
			SELECT ps_suppkey FROM partsupp WHERE ps_partkey IN (SELECT p_partkey FROM part WHERE p_name LIKE 'forest%') AND ps_availqty > (
				SELECT 0.5 * sum(l_quantity) FROM lineitem WHERE l_partkey = ps_partkey AND l_suppkey = ps_suppkey
					AND l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1994-01-01' + INTERVAL '1 year'))
		ORDER BY 1`},
	{"waiting suppliers", "tn", `
		SELECT s_name, count(*)
		FROM supplier JOIN lineitem own ON own.l_suppkey = s_suppkey JOIN orders ON o_orderkey = own.l_orderkey JOIN nation ON n_nationkey = s_nationkey
		WHERE o_orderstatus = 'F' AND own.l_receiptdate > own.l_commitdate AND n_name = 'SAUDI ARABIA'
			AND EXISTS (SELECT 1 FROM lineitem other WHERE other.l_orderkey = own.l_orderkey AND other.l_suppkey <> own.l_suppkey)
			AND NOT EXISTS (SELECT 1 FROM lineitem late WHERE late.l_orderkey = own.l_orderkey AND late.l_suppkey <> own.l_suppkey
				AND late.l_receiptdate > late.l_commitdate)
		GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 100`},
	{"sales opportunity", "tnn", `
		SELECT code, count(*), sum(c_acctbal) FROM (
			SELECT substring(c_phone FROM 1 FOR 2) AS code, c_acctbal FROM customer
			WHERE ` + chosenCountries + ` AND c_acctbal > (SELECT avg(c_acctbal) FROM customer WHERE c_acctbal > 0.00 AND ` + chosenCountries + `)
				AND NOT EXISTS (SELECT 1 FROM orders WHERE o_custkey = c_custkey)) idle
		GROUP BY 1 ORDER BY 1`},
}

const chosenCountries = "substring(c_phone FROM 1 FOR 2) IN ('13', '31', '23', '29', '30', '18', '17')"

func discounted(brand, containers string, quantity, size int) string {
	return fmt.Sprintf(`p_partkey = l_partkey AND p_brand = '%s' AND p_container IN (%s) AND l_quantity BETWEEN %d AND %d + 10
		AND p_size BETWEEN 1 AND %d AND l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON'`, brand, containers, quantity, quantity, size)
}
