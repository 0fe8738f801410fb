CREATE TABLE seed AS SELECT string_agg(md5(g::text), '' ORDER BY g) AS s FROM generate_series(1, 4096) g;
--> SELECT 1
CREATE TABLE src AS SELECT kind, n, CASE kind WHEN 'same' THEN left(repeat('abcdefghij-', n / 11 + 1), n) ELSE left(repeat(s, n / 131072 + 1), n) END AS v
  FROM seed, (VALUES ('same'), ('noise')) k (kind), (VALUES (0), (127), (1999), (2001), (8160), (65537), (1100000)) sizes (n);
--> SELECT 14
CREATE TABLE stored (kind text, n int, lz text COMPRESSION lz4, pg text COMPRESSION pglz, main text STORAGE MAIN, outside text STORAGE EXTERNAL);
--> CREATE TABLE
INSERT INTO stored SELECT kind, n, v || '', v || '', v || '', v || '' FROM src;
--> INSERT 0 14
CREATE TABLE by_ctas AS SELECT * FROM stored;
--> SELECT 14
CREATE MATERIALIZED VIEW by_view AS SELECT * FROM by_ctas WHERE n <> 127;
--> SELECT 12
CREATE TABLE by_insert (LIKE stored INCLUDING ALL);
--> CREATE TABLE
INSERT INTO by_insert SELECT * FROM stored;
--> INSERT 0 14
SELECT pg_column_compression(lz), pg_column_compression(pg), pg_column_compression(main), pg_column_compression(outside), pg_column_size(lz) < n / 10,
  pg_column_size(outside) FROM by_insert WHERE kind = 'same' AND n = 1100000;
--> [pg_column_compression text, pg_column_compression text, pg_column_compression text, pg_column_compression text, ?column? boolean, pg_column_size integer]
--> lz4|pglz|lz4|NULL|t|1100000
SELECT pg_column_compression(pg) FROM by_ctas WHERE kind = 'same' AND n = 1100000;
--> [pg_column_compression text]
--> pglz

-- Copies own their data.
DROP TABLE stored;
--> DROP TABLE
SELECT count(*) FROM by_insert JOIN src USING (kind, n) WHERE lz = v AND pg = v AND main = v AND outside = v;
--> [count bigint]
--> 14
SELECT count(*) FROM by_view JOIN src USING (kind, n) WHERE lz = v AND pg = v AND main = v AND outside = v;
--> [count bigint]
--> 12
SELECT kind, n, length(lz), octet_length(outside), md5(main), substr(pg, 65530, 12), left(outside, 5), right(lz, 5), substr(lz, n + 1) = '' FROM by_ctas ORDER BY 1, 2;
--> [kind text, n integer, length integer, octet_length integer, md5 text, substr text, left text, right text, ?column? boolean]
--> noise|0|0|0|d41d8cd98f00b204e9800998ecf8427e||||t
--> noise|127|127|127|7e38254d0d9e0b4e0adcacc132852247||c4ca4|42122|t
--> noise|1999|1999|1999|7a9d20573c8f013dc5e148863ddb5b9d||c4ca4|7929b|t
--> noise|2001|2001|2001|7f6e8ca6452081000e52b7a7d680c8c9||c4ca4|29b12|t
--> noise|8160|8160|8160|b146cb912778099f77bff9ce954277b4||c4ca4|3dae2|t
--> noise|65537|65537|65537|bf3a090906ed926e365887c3fdab0488|04d90470|c4ca4|90470|t
--> noise|1100000|1100000|1100000|732c1204273392a6a0261e61cd7ac386|04d904706b13|c4ca4|cb256|t
--> same|0|0|0|d41d8cd98f00b204e9800998ecf8427e||||t
--> same|127|127|127|0075d92db82b1dc4844098149458e2b4||abcde|bcdef|t
--> same|1999|1999|1999|614c967de212410248faef91bd915395||abcde|defgh|t
--> same|2001|2001|2001|536e8bea2e65eb6f0782c63d13de328b||abcde|fghij|t
--> same|8160|8160|8160|012631e986cbe2a9aa678bfdf4fe2f24||abcde|efghi|t
--> same|65537|65537|65537|41c13c50fa1ec73ec8422249d0c2e4da|cdefghij|abcde|fghij|t
--> same|1100000|1100000|1100000|c734d733b7116ee81b40a54bb86a65c0|cdefghij-abc|abcde|ghij-|t
SELECT count(DISTINCT lz), count(*) FILTER (WHERE pg IS NULL) FROM by_ctas;
--> [count bigint, count bigint]
--> 13|0
SELECT n, md5(outside) FROM by_ctas ORDER BY outside DESC LIMIT 2;
--> [n integer, md5 text]
--> 1100000|732c1204273392a6a0261e61cd7ac386
--> 65537|bf3a090906ed926e365887c3fdab0488
SELECT count(*), sum(length(v)) FROM src, generate_series(1, 30) WHERE n > 60000;
--> [count bigint, sum bigint]
--> 120|69932220
SELECT pg_total_relation_size('by_insert') > 1100000, pg_total_relation_size('by_insert') > pg_relation_size('by_insert');
--> [?column? boolean, ?column? boolean]
--> t|t

CREATE TABLE plain (v text STORAGE PLAIN);
--> CREATE TABLE
INSERT INTO plain SELECT v FROM src WHERE n <= 2001;
--> INSERT 0 8
SELECT count(*), sum(length(v)) FROM plain;
--> [count bigint, sum bigint]
--> 8|8254
INSERT INTO plain VALUES (repeat('x', 9000));
--> ERROR 54000
CREATE TABLE bad (n int STORAGE EXTERNAL);
--> ERROR 0A000
CREATE TABLE bad (n int COMPRESSION lz4);
--> ERROR 0A000
CREATE TABLE bad (v text COMPRESSION nosuch);
--> ERROR 22023

-- Other types, text sliced by character, and many values in one row.
CREATE TABLE other AS SELECT repeat('aé€😀', 50000) AS t, decode(repeat(s, 2), 'hex') AS b, repeat('9', 20000)::numeric AS x FROM seed;
--> SELECT 1
SELECT length(t), substr(t, 199998, 3), left(t, 3), length(b), substring(b FROM 65535 FOR 4), length((x + 1)::text) FROM other;
--> [length integer, substr text, left text, length integer, substring bytea, length integer]
--> 200000|é€😀|aé€|131072|\x750fc4ca|20001
CREATE TABLE many AS SELECT substr(s, 1, 1900) a, substr(s, 2, 1900) b, substr(s, 3, 1900) c, substr(s, 4, 1900) d, substr(s, 5, 1900) e, substr(s, 6, 1900) f FROM seed;
--> SELECT 1
SELECT md5(a || b || c || d || e || f) FROM many;
--> [md5 text]
--> d4c7de636b2a2ca850d3853b6426cc0e
