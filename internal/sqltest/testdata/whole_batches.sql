-- Comparisons and arithmetic on enough rows to fill vector registers, with some left over.
CREATE TABLE w AS
  SELECT g AS id, (g - 19)::int2 AS s, (g - 19) * 100000000 AS i, (g - 19) * 480000000000000000 AS b, ((g - 19) / 4.0)::numeric(6, 2) AS n,
    nullif(g % 7 - 3, 2)::numeric(4, 1) AS m, DATE '1999-12-13' + g AS d
  FROM generate_series(1, 37) g;
--> SELECT 37

SELECT sum(id) FILTER (WHERE b = 0), sum(id) FILTER (WHERE b <> 0), sum(id) FILTER (WHERE b < 0),
  sum(id) FILTER (WHERE b <= 0), sum(id) FILTER (WHERE b > 0), sum(id) FILTER (WHERE b >= 0) FROM w;
--> [sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint]
--> 19|684|171|190|513|532
SELECT sum(id) FILTER (WHERE i = b), sum(id) FILTER (WHERE i <> b), sum(id) FILTER (WHERE i < b),
  sum(id) FILTER (WHERE i <= b), sum(id) FILTER (WHERE i > b), sum(id) FILTER (WHERE i >= b) FROM w;
--> [sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint]
--> 19|684|513|532|171|190
SELECT sum(id) FILTER (WHERE n = 1.25), sum(id) FILTER (WHERE n <> 1.25), sum(id) FILTER (WHERE n < 1.25),
  sum(id) FILTER (WHERE n <= 1.25), sum(id) FILTER (WHERE n > 1.25), sum(id) FILTER (WHERE n >= 1.25) FROM w;
--> [sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint]
--> 24|679|276|300|403|427
SELECT sum(id) FILTER (WHERE n = 2), sum(id) FILTER (WHERE n <> 2), sum(id) FILTER (WHERE n < 2),
  sum(id) FILTER (WHERE n <= 2), sum(id) FILTER (WHERE n > 2), sum(id) FILTER (WHERE n >= 2) FROM w;
--> [sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint]
--> 27|676|351|378|325|352
SELECT sum(id) FILTER (WHERE -2 = n), sum(id) FILTER (WHERE -2 <> n), sum(id) FILTER (WHERE -2 < n),
  sum(id) FILTER (WHERE -2 <= n), sum(id) FILTER (WHERE -2 > n), sum(id) FILTER (WHERE -2 >= n) FROM w;
--> [sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint]
--> 11|692|637|648|55|66
SELECT sum(id) FILTER (WHERE n = 1.251), sum(id) FILTER (WHERE n <> 1.251), sum(id) FILTER (WHERE n < 1.251),
  sum(id) FILTER (WHERE n <= 1.251), sum(id) FILTER (WHERE n > 1.251), sum(id) FILTER (WHERE n >= 1.251) FROM w;
--> [sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint]
--> NULL|703|300|300|403|403
SELECT sum(id) FILTER (WHERE n = m), sum(id) FILTER (WHERE n <> m), sum(id) FILTER (WHERE n < m),
  sum(id) FILTER (WHERE n <= m), sum(id) FILTER (WHERE n > m), sum(id) FILTER (WHERE n >= m) FROM w;
--> [sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint]
--> 7|601|149|156|452|459
SELECT sum(id) FILTER (WHERE n = n * s), sum(id) FILTER (WHERE n <> n * s), sum(id) FILTER (WHERE n < n * s),
  sum(id) FILTER (WHERE n <= n * s), sum(id) FILTER (WHERE n > n * s), sum(id) FILTER (WHERE n >= n * s) FROM w;
--> [sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint]
--> 39|664|664|703|NULL|39
SELECT sum(id) FILTER (WHERE n = 900000000000000000), sum(id) FILTER (WHERE n <> 900000000000000000), sum(id) FILTER (WHERE n < 900000000000000000),
  sum(id) FILTER (WHERE n <= 900000000000000000), sum(id) FILTER (WHERE n > 900000000000000000), sum(id) FILTER (WHERE n >= 900000000000000000) FROM w;
--> [sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint]
--> NULL|703|703|703|NULL|NULL
SELECT sum(id) FILTER (WHERE n = 'NaN'), sum(id) FILTER (WHERE n <> 'NaN'), sum(id) FILTER (WHERE n < 'NaN'),
  sum(id) FILTER (WHERE n <= 'NaN'), sum(id) FILTER (WHERE n > 'NaN'), sum(id) FILTER (WHERE n >= 'NaN') FROM w;
--> [sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint]
--> NULL|703|703|703|NULL|NULL
SELECT sum(id) FILTER (WHERE d = TIMESTAMP '2000-01-03'), sum(id) FILTER (WHERE d <> TIMESTAMP '2000-01-03'), sum(id) FILTER (WHERE d < TIMESTAMP '2000-01-03'),
  sum(id) FILTER (WHERE d <= TIMESTAMP '2000-01-03'), sum(id) FILTER (WHERE d > TIMESTAMP '2000-01-03'), sum(id) FILTER (WHERE d >= TIMESTAMP '2000-01-03') FROM w;
--> [sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint]
--> 21|682|210|231|472|493
SELECT sum(id) FILTER (WHERE d = TIMESTAMP '1999-12-29 12:00'), sum(id) FILTER (WHERE d <> TIMESTAMP '1999-12-29 12:00'), sum(id) FILTER (WHERE d < TIMESTAMP '1999-12-29 12:00'),
  sum(id) FILTER (WHERE d <= TIMESTAMP '1999-12-29 12:00'), sum(id) FILTER (WHERE d > TIMESTAMP '1999-12-29 12:00'), sum(id) FILTER (WHERE d >= TIMESTAMP '1999-12-29 12:00') FROM w;
--> [sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint]
--> NULL|703|136|136|567|567
SELECT sum(id) FILTER (WHERE TIMESTAMP '2000-01-03' = d), sum(id) FILTER (WHERE TIMESTAMP '2000-01-03' <> d), sum(id) FILTER (WHERE TIMESTAMP '2000-01-03' < d),
  sum(id) FILTER (WHERE TIMESTAMP '2000-01-03' <= d), sum(id) FILTER (WHERE TIMESTAMP '2000-01-03' > d), sum(id) FILTER (WHERE TIMESTAMP '2000-01-03' >= d) FROM w;
--> [sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint]
--> 21|682|472|493|210|231
SELECT sum(id) FILTER (WHERE TIMESTAMP '2000-01-03 12:00' = d), sum(id) FILTER (WHERE TIMESTAMP '2000-01-03 12:00' <> d), sum(id) FILTER (WHERE TIMESTAMP '2000-01-03 12:00' < d),
  sum(id) FILTER (WHERE TIMESTAMP '2000-01-03 12:00' <= d), sum(id) FILTER (WHERE TIMESTAMP '2000-01-03 12:00' > d), sum(id) FILTER (WHERE TIMESTAMP '2000-01-03 12:00' >= d) FROM w;
--> [sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint]
--> NULL|703|472|472|231|231

SELECT sum((s + 32749::int2)::numeric * id) FROM w;
--> [sum numeric]
--> 23026765
SELECT sum((s + 32750::int2)::numeric * id) FROM w;
--> ERROR 22003
SELECT sum((s - 32750::int2)::numeric * id) FROM w;
--> [sum numeric]
--> -23019032
SELECT sum((s - 32751::int2)::numeric * id) FROM w;
--> ERROR 22003
SELECT sum((i + i / 6)::numeric * id) FROM w;
--> [sum numeric]
--> 492099999894
SELECT sum((i + i / 5)::numeric * id) FROM w;
--> ERROR 22003
SELECT sum((i - -i / 5)::numeric * id) FROM w;
--> ERROR 22003
SELECT sum((b + b / 20)::numeric * id) FROM w;
--> [sum numeric]
--> 2125872000000000000000
SELECT sum((b + b / 10)::numeric * id) FROM w;
--> ERROR 22003
SELECT sum((b - -b / 10)::numeric * id) FROM w;
--> ERROR 22003
SELECT sum((b / 20 * s)::numeric * id) FROM w;
--> [sum numeric]
--> 1923408000000000000000
SELECT sum((b * s)::numeric * id) FROM w;
--> ERROR 22003
SELECT sum((1 - n)::numeric * id) FROM w;
--> [sum numeric]
--> -351.50
SELECT sum((n - 0.001)::numeric * id) FROM w;
--> [sum numeric]
--> 1053.797
SELECT sum((n + n)::numeric * id) FROM w;
--> [sum numeric]
--> 2109.00
SELECT sum((n - abs(n))::numeric * id) FROM w;
--> [sum numeric]
--> -570.00
SELECT sum((n + m)::numeric * id) FROM w;
--> [sum numeric]
--> 668.00
SELECT sum((900000000000000000 - n)::numeric * id) FROM w;
--> [sum numeric]
--> 632699999999999998945.50
SELECT sum((b::numeric + b::numeric)::numeric * id) FROM w;
--> [sum numeric]
--> 4049280000000000000000
SELECT sum((b::numeric - 0.5)::numeric * id) FROM w;
--> [sum numeric]
--> 2024639999999999999648.5
SELECT sum((round(b::numeric, 2))::numeric * id) FROM w;
--> [sum numeric]
--> 2024640000000000000000.00
SELECT sum((round(n, 4))::numeric * id) FROM w;
--> [sum numeric]
--> 1054.5000
