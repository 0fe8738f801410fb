CREATE TABLE words (id int PRIMARY KEY, plain text, de text COLLATE "de-x-icu", sv varchar(20) COLLATE "sv-x-icu", c text COLLATE "C", padded char(8) COLLATE unicode);
--> CREATE TABLE
INSERT INTO words SELECT n, w, w, w, w, w FROM unnest(ARRAY['apple', 'Apple', 'Äpfel', 'zebra', 'Zoo', 'öl', 'ob', 'a b', 'ab', '10', '9', '_x', '', NULL, 'straße', 'strasse', 'Émile', 'eagle']) WITH ORDINALITY AS u (w, n);
--> INSERT 0 18
SELECT array_agg(plain ORDER BY plain) AS plain, array_agg(de ORDER BY de) AS de FROM words;
--> [plain text[], de text[]]
--> {"",10,9,Apple,Zoo,_x,"a b",ab,apple,eagle,ob,strasse,straße,zebra,Äpfel,Émile,öl,NULL}|{"",_x,10,9,"a b",ab,Äpfel,apple,Apple,eagle,Émile,ob,öl,strasse,straße,zebra,Zoo,NULL}
SELECT array_agg(sv ORDER BY sv DESC) AS sv, array_agg(id ORDER BY padded, id) AS padded FROM words;
--> [sv character varying[], padded integer[]]
--> {NULL,öl,Äpfel,Zoo,zebra,straße,strasse,ob,Émile,eagle,Apple,apple,ab,"a b",9,10,_x,""}|{13,12,10,11,8,9,3,1,2,18,17,7,6,16,15,4,5,14}
SELECT plain FROM words ORDER BY plain COLLATE "en-US-x-icu" LIMIT 9;
--> [plain text]
-->
--> _x
--> 10
--> 9
--> a b
--> ab
--> Äpfel
--> apple
--> Apple
SELECT de FROM words ORDER BY de COLLATE "C" DESC NULLS LAST LIMIT 3;
--> [de text]
--> öl
--> Émile
--> Äpfel
SELECT DISTINCT lower(de) FROM words ORDER BY 1 LIMIT 9;
--> [lower text]
-->
--> _x
--> 10
--> 9
--> a b
--> ab
--> äpfel
--> apple
--> eagle
SELECT DISTINCT ON (left(sv, 1)) sv FROM words WHERE sv > 'r' ORDER BY left(sv, 1), sv;
--> [sv character varying(20)]
--> strasse
--> zebra
--> Zoo
--> Äpfel
--> öl
SELECT string_agg(DISTINCT de, ' '), min(de), max(de), max(sv), max(plain), max(padded), max(plain COLLATE "sv-x-icu") FROM words;
--> [string_agg text, min text, max text, max text, max text, max character, max text]
-->  _x 10 9 a b ab Äpfel apple Apple eagle Émile ob öl strasse straße zebra Zoo||Zoo|öl|öl|Zoo     |öl
SELECT de, rank() OVER (ORDER BY de), max(de) OVER (ORDER BY id) FROM words WHERE id < 8 ORDER BY id;
--> [de text, rank bigint, max text]
--> apple|2|apple
--> Apple|3|Apple
--> Äpfel|1|Apple
--> zebra|6|zebra
--> Zoo|7|Zoo
--> öl|5|Zoo
--> ob|4|Zoo
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY de), mode() WITHIN GROUP (ORDER BY sv), rank('B') WITHIN GROUP (ORDER BY de) FROM words;
--> [percentile_disc text, mode character varying, rank bigint]
--> Apple||10
SELECT de < 'b' AS early, count(*) FROM words GROUP BY de < 'b' ORDER BY 1;
--> [early boolean, count bigint]
--> f|8
--> t|9
--> NULL|1
SELECT plain, plain COLLATE unicode < 'B' FROM words WHERE id < 4 GROUP BY plain ORDER BY plain COLLATE unicode;
--> [plain text, ?column? boolean]
--> Äpfel|t
--> apple|t
--> Apple|t
SELECT count(*) FILTER (WHERE de BETWEEN 'a' AND 'f'), count(*) FILTER (WHERE 'b' > sv), count(*) FILTER (WHERE padded <= 'apple'), count(*) FILTER (WHERE (de, id) > ('Apple', 0)) FROM words;
--> [count bigint, count bigint, count bigint, count bigint]
--> 7|8|8|9
SELECT 'a' < 'B', 'a' < 'B' COLLATE unicode, 'a' COLLATE "und-x-icu" < 'B', 'a' < 'B' COLLATE "POSIX", 'a' < 'B' COLLATE ucs_basic, 'a' < 'B' COLLATE pg_c_utf8, 'a' < 'B' COLLATE "default";
--> [?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean]
--> f|t|t|f|f|f|f
SELECT greatest('a', 'B' COLLATE unicode), least('a', 'B' COLLATE unicode), 'a' ~<~ 'B' COLLATE unicode, 'a'::name < 'B' COLLATE unicode;
--> [greatest text, least text, ?column? boolean, ?column? boolean]
--> B|a|f|t
SELECT U&'\00e9' = U&'e\0301' COLLATE unicode, U&'\00e9' > U&'e\0301' COLLATE unicode, 'a ' COLLATE unicode = 'a'::char(3);
--> [?column? boolean, ?column? boolean, ?column? boolean]
--> f|t|t
SELECT ARRAY['a'] < ARRAY['B' COLLATE unicode], ARRAY['a'] < ARRAY['B'] COLLATE unicode, array_sort(ARRAY['b', 'A', 'a', 'B'] COLLATE unicode), 'B' > ANY ('{a}'::text[] COLLATE unicode), 'B' COLLATE unicode > ALL ('{a,b}');
--> [?column? boolean, ?column? boolean, array_sort text[], ?column? boolean, ?column? boolean]
--> t|t|{a,A,b,B}|t|t
SELECT array_sort(array_agg(de)), max(ARRAY[de]) FROM words WHERE id < 8;
--> [array_sort text[], max text[]]
--> {Äpfel,apple,Apple,ob,öl,zebra,Zoo}|{Zoo}
SELECT ROW(de, id) FROM words WHERE id < 6 ORDER BY 1;
--> [row record]
--> (Äpfel,3)
--> (apple,1)
--> (Apple,2)
--> (zebra,4)
--> (Zoo,5)
SELECT count(*) FROM words WHERE de > ALL (SELECT plain FROM words WHERE id < 3);
--> [count bigint]
--> 8
SELECT count(*) FROM words a JOIN words b ON a.padded = b.plain::char(8) AND ARRAY[a.de] = ARRAY[b.plain];
--> [count bigint]
--> 17
SELECT count(*) FROM words WHERE de COLLATE "C" IN (sv, 'x') AND de IN (SELECT plain FROM words);
--> [count bigint]
--> 17
SELECT x FROM (SELECT de FROM words WHERE id < 4 UNION SELECT 'B') s (x) ORDER BY x;
--> [x text]
--> Äpfel
--> apple
--> Apple
--> B
SELECT * FROM (VALUES ('B'), ('a' COLLATE unicode)) v ORDER BY 1;
--> [column1 text]
--> a
--> B
SELECT pg_collation_for(plain), pg_collation_for(de), pg_collation_for(sv::text), pg_collation_for(de || plain), pg_collation_for(de || sv), pg_collation_for(de || sv COLLATE "C") FROM words WHERE id = 1;
--> [pg_collation_for text, pg_collation_for text, pg_collation_for text, pg_collation_for text, pg_collation_for text, pg_collation_for text]
--> "default"|"de-x-icu"|"sv-x-icu"|"de-x-icu"|NULL|"C"
SELECT COLLATION FOR ('a'), COLLATION FOR ('a'::text), COLLATION FOR ('a'::name), COLLATION FOR ('a'::name::text), COLLATION FOR ('a' COLLATE "POSIX"), COLLATION FOR (1::text);
--> [pg_collation_for text, pg_collation_for text, pg_collation_for text, pg_collation_for text, pg_collation_for text, pg_collation_for text]
--> NULL|"default"|"C"|"C"|"POSIX"|"default"
SELECT pg_collation_for(coalesce(plain, de)), pg_collation_for(CASE de WHEN 'a' THEN plain END), pg_collation_for(nullif(plain, de)), pg_collation_for(concat(id, sv)), pg_collation_for(ARRAY[de]), pg_collation_for((ARRAY[de]::text[])[1]), pg_collation_for((SELECT sv)) FROM words WHERE id = 1;
--> [pg_collation_for text, pg_collation_for text, pg_collation_for text, pg_collation_for text, pg_collation_for text, pg_collation_for text, pg_collation_for text]
--> "de-x-icu"|"default"|"de-x-icu"|"sv-x-icu"|"de-x-icu"|"de-x-icu"|"sv-x-icu"
SELECT pg_collation_for(max(plain COLLATE "C") || max(de)), pg_collation_for(string_agg(de, ',' ORDER BY sv)) FROM words;
--> [pg_collation_for text, pg_collation_for text]
--> "C"|"de-x-icu"
SELECT pg_collation_for(x || de) FROM words, (SELECT 'a' COLLATE "C") s (x) WHERE id = 1;
--> [pg_collation_for text]
--> NULL
SELECT pg_collation_for(1);
--> ERROR 42804
SELECT '1' COLLATE "C" + 1, ('a' COLLATE "C") COLLATE unicode < 'B';
--> [?column? integer, ?column? boolean]
--> 2|t
SELECT 1 COLLATE "C";
--> ERROR 42804
SELECT 'a' COLLATE "nowhere";
--> ERROR 42704
SELECT 'a' COLLATE public."C";
--> ERROR 42704
SELECT 'a' COLLATE nowhere."C";
--> ERROR 3F000
SELECT 'a' COLLATE "C" < 'b' COLLATE "POSIX";
--> ERROR 42P21
SELECT upper('a' COLLATE "C") || ('b' COLLATE unicode);
--> ERROR 42P21
SELECT de < sv FROM words;
--> ERROR 42P22
SELECT de = sv FROM words;
--> ERROR 42P22
SELECT de LIKE sv FROM words;
--> ERROR 42P22
SELECT upper(de || sv) FROM words;
--> ERROR 42P22
SELECT max(de || sv) FROM words;
--> ERROR 42P22
SELECT greatest(de, sv) FROM words;
--> ERROR 42P22
SELECT de || sv, length(de || sv), (de || sv) COLLATE "C" < 'b' FROM words WHERE id = 1;
--> [?column? text, length integer, ?column? boolean]
--> appleapple|10|t
SELECT de FROM words ORDER BY de || sv;
--> ERROR 42P21
SELECT coalesce(de, sv) FROM words GROUP BY 1;
--> ERROR 42P21
SELECT de FROM words UNION SELECT sv FROM words;
--> ERROR 42P21
SELECT de COLLATE "C" FROM words UNION ALL SELECT sv COLLATE "POSIX" FROM words;
--> ERROR 42P21
SELECT count(*) FROM (SELECT de FROM words UNION ALL SELECT sv FROM words) s WHERE de = 'ab';
--> [count bigint]
--> 2
SELECT de FROM words UNION ALL SELECT sv FROM words ORDER BY 1;
--> ERROR 42P22
WITH RECURSIVE r (x) AS (SELECT 'a'::text UNION ALL SELECT x || 'b' COLLATE "C" FROM r WHERE length(x) < 2) SELECT * FROM r;
--> ERROR 42P21
CREATE TABLE mixed AS SELECT de || sv AS x FROM words;
--> ERROR 42P22
CREATE VIEW mixed AS SELECT de || sv AS x FROM words;
--> ERROR 42P22
CREATE INDEX ON words ((de || sv));
--> ERROR 42P22
CREATE TABLE mixed (n int COLLATE "C");
--> ERROR 42804
CREATE TABLE mixed (t text COLLATE "nowhere");
--> ERROR 42704
SELECT upper('straße é' COLLATE "C"), upper('straße é' COLLATE unicode), upper('straße é' COLLATE pg_c_utf8), upper('straße é' COLLATE pg_unicode_fast), upper('iı' COLLATE "tr-x-icu");
--> [upper text, upper text, upper text, upper text, upper text]
--> STRAßE é|STRASSE É|STRAßE É|STRASSE É|İI
SELECT lower('ΟΔΟΣ É' COLLATE "default"), lower('ΟΔΟΣ É' COLLATE unicode), lower('ΟΔΟΣ É' COLLATE pg_c_utf8), lower('İI' COLLATE "tr-x-icu"), casefold('Straße Σς' COLLATE unicode), casefold('Straße Σς' COLLATE pg_c_utf8);
--> [lower text, lower text, lower text, lower text, casefold text, casefold text]
--> ΟΔΟΣ É|οδος é|οδοσ é|iı|strasse σσ|straße σσ
SELECT initcap(x COLLATE "C"), initcap(x COLLATE unicode), initcap(x COLLATE pg_c_utf8), initcap(x COLLATE pg_unicode_fast) FROM (VALUES ('éLAN d''or jean-ÉMILE'), ('ßa  öl')) v (x);
--> [initcap text, initcap text, initcap text, initcap text]
--> éLan D'Or Jean-ÉMile|Élan D'or Jean-Émile|Élan D'Or Jean-Émile|Élan D'Or Jean-Émile
--> ßA  öL|Ssa  Öl|ßa  Öl|Ssa  Öl
SELECT plain ILIKE 'ä%', de ILIKE 'ä%', 'ÄPFEL' ILIKE de, plain ~* '^ä', de ~* '^ä', de ~* '^[à-ö]', de ~ '^[[:upper:]]\w+$', plain ~ '^\w+$', de ILIKE ANY ('{äp%}') FROM words WHERE id = 3;
--> [?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean]
--> f|t|t|f|t|t|t|f|t
SELECT regexp_replace(x, '\W', '.', 'g'), regexp_replace(x, '\m', '<', 'g'), regexp_replace(x, '\M', '>', 'g'), regexp_replace(x, '\y', '|', 'g'), regexp_replace(x, '[^[:alpha:]\d]', '', 'g'), substring(x FROM '\w+'), regexp_split_to_array(x, '[[:punct:]\s]+') FROM (SELECT 'élan, naïve+½ ٣' COLLATE unicode) s (x);
--> [regexp_replace text, regexp_replace text, regexp_replace text, regexp_replace text, regexp_replace text, substring text, regexp_split_to_array text[]]
--> élan..naïve...٣|<élan, <naïve+½ <٣|élan>, naïve>+½ ٣>||élan|, |naïve|+½ |٣||élannaïve٣|élan|{élan,naïve+½,٣}
SELECT '٣' ~ '\d' COLLATE unicode, '٣' ~ '\d' COLLATE pg_c_utf8, '+' ~ '[[:punct:]]' COLLATE pg_c_utf8, 'éÉ' ~* '(é)\1' COLLATE unicode, 'é' SIMILAR TO '[[:alpha:]]' COLLATE unicode;
--> [?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean]
--> t|f|t|t|t
CREATE VIEW early AS SELECT plain COLLATE "sv-x-icu" AS w, de, ('a' COLLATE unicode) < 'B' AS t FROM words WHERE plain < 'f' COLLATE "de-x-icu" AND de > 'a';
--> CREATE VIEW
SELECT *, pg_collation_for(w) FROM early ORDER BY w;
--> [w text, de text, t boolean, pg_collation_for text]
--> a b|a b|t|"sv-x-icu"
--> ab|ab|t|"sv-x-icu"
--> apple|apple|t|"sv-x-icu"
--> Apple|Apple|t|"sv-x-icu"
--> eagle|eagle|t|"sv-x-icu"
--> Émile|Émile|t|"sv-x-icu"
--> Äpfel|Äpfel|t|"sv-x-icu"
CREATE OR REPLACE VIEW early AS SELECT plain AS w, de, true AS t FROM words;
--> ERROR 42P16
CREATE TABLE copied AS SELECT w, de, upper(de) AS loud FROM early;
--> SELECT 7
SELECT pg_collation_for(w), pg_collation_for(de), pg_collation_for(loud), loud FROM copied ORDER BY loud, de LIMIT 3;
--> [pg_collation_for text, pg_collation_for text, pg_collation_for text, loud text]
--> "sv-x-icu"|"de-x-icu"|"de-x-icu"|A B
--> "sv-x-icu"|"de-x-icu"|"de-x-icu"|AB
--> "sv-x-icu"|"de-x-icu"|"de-x-icu"|ÄPFEL
DROP VIEW early;
--> DROP VIEW
CREATE DOMAIN swedish AS varchar(9) COLLATE "sv-x-icu" CHECK (VALUE > 'A');
--> CREATE DOMAIN
SELECT '_'::swedish;
--> [swedish character varying(9)]
--> _
SELECT 'B'::swedish, 'ä'::swedish > 'Z', pg_collation_for('b'::swedish), pg_collation_for(('b' COLLATE "C")::swedish), array_sort('{ä,Z,b}'::swedish[]);
--> [swedish character varying(9), ?column? boolean, pg_collation_for text, pg_collation_for text, array_sort -]
--> B|t|"sv-x-icu"|"C"|{b,Z,ä}
CREATE TYPE pair AS (word text COLLATE unicode, n int);
--> CREATE TYPE
CREATE TABLE labelled (s swedish, t swedish COLLATE "C", p pair, a text[] COLLATE unicode CHECK (a[1] < 'Z'));
--> CREATE TABLE
INSERT INTO labelled VALUES ('b', 'b', ('b', 1), '{b}'), ('C', 'C', ('C', 1), '{C}');
--> INSERT 0 2
SELECT max(s), max(t), (array_agg(p ORDER BY p))[1], max((p).word), max(a) FROM labelled;
--> [max text, max text, array_agg -, max text, max text[]]
--> C|b|(b,1)|C|{C}
SELECT * FROM json_to_recordset('[{"w": "B"}, {"w": "a"}]') AS r (w text COLLATE unicode) ORDER BY w;
--> [w text]
--> a
--> B
CREATE FUNCTION before(a text, b text) RETURNS boolean LANGUAGE sql AS 'SELECT a < b';
--> CREATE FUNCTION
CREATE FUNCTION loud(a text) RETURNS text LANGUAGE plpgsql AS $$ DECLARE b text COLLATE unicode := 'é'; BEGIN RETURN upper(a) || (upper(b) COLLATE "C"); END $$;
--> CREATE FUNCTION
SELECT before('a', 'B'), before('a', 'B' COLLATE unicode), before('a', 'B'), loud('é'), loud('é' COLLATE unicode), loud('é'), pg_collation_for(loud('a' COLLATE "POSIX"));
--> [before boolean, before boolean, before boolean, loud text, loud text, loud text, pg_collation_for text]
--> f|t|f|éÉ|ÉÉ|éÉ|"POSIX"
CREATE TABLE keyed (w text COLLATE "de-x-icu" PRIMARY KEY, v text, f char(6) COLLATE unicode);
--> CREATE TABLE
INSERT INTO keyed SELECT x, x, x FROM (SELECT (ARRAY['a', 'B', 'ä', 'Z', 'o'])[1 + i % 5] || i FROM generate_series(1, 3000) i) s (x);
--> INSERT 0 3000
CREATE UNIQUE INDEX keyed_v ON keyed (v COLLATE "sv-x-icu" DESC);
--> CREATE INDEX
CREATE INDEX ON keyed (f);
--> CREATE INDEX
CREATE INDEX ON keyed (w text_pattern_ops);
--> CREATE INDEX
CREATE INDEX ON keyed ((upper(v) COLLATE unicode));
--> CREATE INDEX
CREATE INDEX ON keyed (v) WHERE w > 'a';
--> CREATE INDEX
SELECT w FROM keyed WHERE w > 'ä997' ORDER BY w LIMIT 3;
--> [w text]
--> B1
--> B1001
--> B1006
SELECT w FROM keyed WHERE w COLLATE "C" > 'B996' ORDER BY w COLLATE "C" LIMIT 3;
--> [w text]
--> Z1003
--> Z1008
--> Z1013
SELECT v FROM keyed ORDER BY v LIMIT 2;
--> [v text]
--> B1
--> B1001
SELECT v FROM keyed WHERE v COLLATE "sv-x-icu" > 'Z993' ORDER BY v COLLATE "sv-x-icu" LIMIT 3;
--> [v text]
--> Z998
--> ä1002
--> ä1007
SELECT f FROM keyed WHERE f >= 'ä997' ORDER BY f LIMIT 2;
--> [f character(6)]
--> ä997  
--> B1    
SELECT v FROM keyed ORDER BY upper(v) COLLATE unicode DESC LIMIT 2;
--> [v text]
--> Z998
--> Z993
SELECT (SELECT max(w) FROM keyed), (SELECT max(v) FROM keyed), (SELECT min(v COLLATE "sv-x-icu") FROM keyed), (SELECT count(*) FROM keyed WHERE v BETWEEN 'B1' AND 'a1');
--> [max text, max text, min text, count bigint]
--> Z998|ä997|a10|1200
SELECT * FROM keyed WHERE v = 'ä2' OR v = 'Ä2';
--> [w text, v text, f character(6)]
--> ä2|ä2|ä2    
INSERT INTO keyed VALUES ('A5', 'A5');
--> INSERT 0 1
INSERT INTO keyed VALUES ('a5', 'new');
--> ERROR 23505
INSERT INTO keyed VALUES ('new', 'a5') ON CONFLICT (v) DO UPDATE SET f = 'seen' RETURNING *;
--> [w text, v text, f character(6)]
--> a5|a5|seen  
INSERT INTO keyed VALUES ('new', 'a5') ON CONFLICT (v COLLATE "sv-x-icu") DO NOTHING;
--> INSERT 0 0
INSERT INTO keyed VALUES ('new', 'a5') ON CONFLICT (v COLLATE "C") DO NOTHING;
--> ERROR 42P10
ALTER TABLE keyed ADD UNIQUE USING INDEX keyed_v;
--> ERROR 42809
CREATE TABLE referring (w text REFERENCES keyed);
--> CREATE TABLE
INSERT INTO referring VALUES ('ä2');
--> INSERT 0 1
INSERT INTO referring VALUES ('Ä2');
--> ERROR 23503
DELETE FROM keyed WHERE w = 'ä2';
--> ERROR 23503
ALTER TABLE keyed ALTER w TYPE text COLLATE "sv-x-icu", ALTER v TYPE varchar(10) COLLATE unicode;
--> ALTER TABLE
SELECT (SELECT max(w) FROM keyed), (SELECT max(v) FROM keyed), (SELECT max(v COLLATE "sv-x-icu") FROM keyed);
--> [max text, max text, max text]
--> ä997|Z998|ä997
CLUSTER keyed USING keyed_v;
--> CLUSTER
SELECT v FROM keyed LIMIT 1;
--> [v character varying(10)]
--> ä997
ALTER TABLE keyed ALTER w TYPE text;
--> ALTER TABLE
SELECT w, pg_collation_for(w) FROM keyed ORDER BY w LIMIT 1;
--> [w text, pg_collation_for text]
--> A5|"default"
CREATE EXTENSION citext;
--> CREATE EXTENSION
SELECT array_agg(x ORDER BY x)::text, max(x) FROM unnest('{Zoo,äpfel,Bar}'::citext[] COLLATE unicode) x;
--> [array_agg text, max -]
--> {äpfel,Bar,Zoo}|Zoo
SELECT attname, collname FROM pg_attribute LEFT JOIN pg_collation c ON c.oid = attcollation WHERE attrelid = 'words'::regclass AND attnum > 0 ORDER BY attnum;
--> [attname name, collname name]
--> id|NULL
--> plain|default
--> de|de-x-icu
--> sv|sv-x-icu
--> c|C
--> padded|unicode
SELECT collname, collprovider, collencoding, collcollate, colllocale FROM pg_collation WHERE collname IN ('default', 'C', 'ucs_basic', 'unicode', 'de-AT-x-icu') ORDER BY 1;
--> [collname name, collprovider "char", collencoding integer, collcollate text, colllocale text]
--> C|c|-1|C|NULL
--> de-AT-x-icu|i|-1|NULL|de-AT
--> default|d|-1|NULL|NULL
--> ucs_basic|b|6|NULL|C
--> unicode|i|-1|NULL|und
SELECT collname FROM pg_index JOIN pg_collation c ON c.oid = indcollation[0] WHERE indexrelid = 'keyed_v'::regclass;
--> [collname name]
--> sv-x-icu
SELECT c, array_agg(w ORDER BY CASE c WHEN 'nb' THEN rank_nb WHEN 'es' THEN rank_es ELSE rank_ca END) FROM (SELECT w, rank() OVER (ORDER BY w COLLATE "nb-NO-x-icu") AS rank_nb, rank() OVER (ORDER BY w COLLATE "es-x-icu") AS rank_es, rank() OVER (ORDER BY w COLLATE "fr-CA-x-icu") AS rank_ca FROM unnest('{å,z,ña,nz,côte,coté}'::text[]) w) s, unnest('{nb,es,ca}'::text[]) c GROUP BY c ORDER BY c;
--> [c text, array_agg text[]]
--> ca|{å,côte,coté,ña,nz,z}
--> es|{å,coté,côte,nz,ña,z}
--> nb|{coté,côte,ña,nz,z,å}
ALTER DOMAIN swedish ADD CHECK (VALUE > 'a');
--> ERROR 23514
ALTER DOMAIN swedish ADD CHECK (VALUE IN ('b', 'C') AND VALUE >= 'C');
--> ALTER DOMAIN
CREATE VIEW shown AS SELECT plain COLLATE "C" AS w FROM words WHERE de > plain ORDER BY plain COLLATE unicode;
--> CREATE VIEW
SELECT pg_get_indexdef('keyed_v'::regclass), replace(pg_get_viewdef('shown'), E'\n', '');
--> [pg_get_indexdef text, replace text]
--> CREATE UNIQUE INDEX keyed_v ON public.keyed USING btree (v COLLATE "sv-x-icu" DESC)| SELECT (plain COLLATE "C") AS w   FROM words  WHERE (de > plain)  ORDER BY (plain COLLATE unicode);
