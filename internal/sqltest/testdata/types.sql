-- The edges of every type survive small writes, bulk writes and copies.
CREATE TABLE edges (id int, b bool, s int2, i int4, l int8, r float4, f float8, n numeric, m numeric(5,2), t text, v varchar(3), c char(2),
  y bytea, d date, ts timestamp, tz timestamptz, span interval);
--> CREATE TABLE
INSERT INTO edges VALUES
  (1, true, -32768, -2147483648, -9223372036854775808, '-3.4028235e38', '-1.7976931348623157e308', -1e-40, -999.99, '', '', '', '', '4713-01-01 BC', '4713-01-01 BC', '-infinity', '-178000000 years'),
  (2, false, 32767, 2147483647, 9223372036854775807, '1e-45', '5e-324', 9223372036854775808.000, 999.99, 'é€😀', 'é€😀', 'é', '\x00ff', '5874897-12-31', '294276-12-31 23:59:59.999999', 'infinity', '1 day -1 us'),
  (3, NULL, 0, 0, 0, 'NaN', '-0', 'NaN', 'NaN', ' ', 'ab  ', 'ab', '\x', 'infinity', '2000-01-01', '1969-12-31 23:59:59.5+05:30', '0'),
  (4, NULL, NULL, NULL, NULL, 'inf', 0.1, 0.000, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (5, NULL, NULL, NULL, NULL, NULL, NULL, -9223372036854775808, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
--> INSERT 0 5
SELECT * FROM edges ORDER BY id;
--> [id integer, b boolean, s smallint, i integer, l bigint, r real, f double precision, n numeric, m numeric(5,2), t text, v character varying(3), c character(2), y bytea, d date, ts timestamp without time zone, tz timestamp with time zone, span interval]
--> 1|t|-32768|-2147483648|-9223372036854775808|-3.4028235e+38|-1.7976931348623157e+308|-0.0000000000000000000000000000000000000001|-999.99|||  |\x|4713-01-01 BC|4713-01-01 00:00:00 BC|-infinity|-178000000 years
--> 2|f|32767|2147483647|9223372036854775807|1e-45|5e-324|9223372036854775808.000|999.99|é€😀|é€😀|é |\x00ff|5874897-12-31|294276-12-31 23:59:59.999999|infinity|1 day -00:00:00.000001
--> 3|NULL|0|0|0|NaN|-0|NaN|NaN| |ab |ab|\x|infinity|2000-01-01 00:00:00|1969-12-31 18:29:59.5+00|00:00:00
--> 4|NULL|NULL|NULL|NULL|Infinity|0.1|0.000|0.00|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
--> 5|NULL|NULL|NULL|NULL|NULL|NULL|-9223372036854775808|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
CREATE TABLE bulk AS SELECT e.* FROM edges e, generate_series(1, 2000);
--> SELECT 10000
CREATE TABLE on_heap USING heap AS SELECT * FROM bulk;
--> SELECT 10000
CREATE MATERIALIZED VIEW again AS SELECT * FROM on_heap ORDER BY f, n;
--> SELECT 10000
SELECT DISTINCT * FROM again ORDER BY id;
--> [id integer, b boolean, s smallint, i integer, l bigint, r real, f double precision, n numeric, m numeric(5,2), t text, v character varying(3), c character(2), y bytea, d date, ts timestamp without time zone, tz timestamp with time zone, span interval]
--> 1|t|-32768|-2147483648|-9223372036854775808|-3.4028235e+38|-1.7976931348623157e+308|-0.0000000000000000000000000000000000000001|-999.99|||  |\x|4713-01-01 BC|4713-01-01 00:00:00 BC|-infinity|-178000000 years
--> 2|f|32767|2147483647|9223372036854775807|1e-45|5e-324|9223372036854775808.000|999.99|é€😀|é€😀|é |\x00ff|5874897-12-31|294276-12-31 23:59:59.999999|infinity|1 day -00:00:00.000001
--> 3|NULL|0|0|0|NaN|-0|NaN|NaN| |ab |ab|\x|infinity|2000-01-01 00:00:00|1969-12-31 18:29:59.5+00|00:00:00
--> 4|NULL|NULL|NULL|NULL|Infinity|0.1|0.000|0.00|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
--> 5|NULL|NULL|NULL|NULL|NULL|NULL|-9223372036854775808|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
SELECT count(*), count(b), sum(l), sum(s), max(f), min(n), max(t), min(d), max(tz) FROM again;
--> [count bigint, count bigint, sum numeric, sum bigint, max double precision, min numeric, max text, min date, max timestamp with time zone]
--> 10000|4000|-2000|-2000|0.1|-9223372036854775808|é€😀|4713-01-01 BC|infinity
INSERT INTO edges (s) VALUES (32768);
--> ERROR 22003
INSERT INTO edges (m) VALUES (999.995);
--> ERROR 22003
INSERT INTO edges (v) VALUES ('abcd');
--> ERROR 22001
INSERT INTO edges (d) VALUES ('2023-02-29');
--> ERROR 22008
INSERT INTO edges (b) VALUES (1);
--> ERROR 42804
