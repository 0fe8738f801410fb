-- What a new format fixture holds. PostgreSQL runs this too, for which /*+ ... */ is a comment.
-- \connect leaves the last session as it is, in the middle of any transaction. \crash kills them all.
\connect postgres;
CREATE ROLE fixture_group CREATEDB NOINHERIT;
CREATE USER fixture_user PASSWORD 'secret' CONNECTION LIMIT 7 VALID UNTIL '2999-01-01';
GRANT fixture_group TO fixture_user WITH ADMIN TRUE, SET FALSE;
COMMENT ON ROLE fixture_user IS 'a user';
CREATE DATABASE fixture_source TEMPLATE template0 LOCALE 'C' ENCODING 'UTF8';
\connect fixture_source;
CREATE TABLE copied AS SELECT g AS n, md5(g::text) AS note FROM generate_series(1, 100) g;
CREATE UNIQUE INDEX ON copied (n);
BEGIN; DELETE FROM copied WHERE n > 50; ROLLBACK;
\crash;
\connect postgres;
CREATE DATABASE fixture TEMPLATE fixture_source CONNECTION LIMIT 50;
ALTER ROLE fixture_user IN DATABASE fixture SET work_mem = '8MB';
GRANT CREATE ON DATABASE fixture TO fixture_group;
COMMENT ON DATABASE fixture IS 'a copy';
\connect fixture;
DELETE FROM copied WHERE n <= 10;

-- The catalog.
CREATE EXTENSION citext;
CREATE SCHEMA shop AUTHORIZATION fixture_group;
CREATE TYPE mood AS ENUM ('low', 'high');
ALTER TYPE mood ADD VALUE 'even' BEFORE 'high';
CREATE DOMAIN amount AS numeric(9, 2) DEFAULT 1 NOT NULL CHECK (VALUE >= 0);
CREATE TYPE pair AS (m mood, tags text[]);
CREATE SEQUENCE shop.tickets AS smallint START 100 INCREMENT -5 MINVALUE 0 MAXVALUE 100 CYCLE;
SELECT setval('shop.tickets', 50);
CREATE TABLE shop.customers (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text COLLATE "de-x-icu" NOT NULL,
  email citext UNIQUE NULLS NOT DISTINCT, unwanted int) WITH (fillfactor = 70);
CREATE TABLE shop.orders (id int PRIMARY KEY, total amount CHECK (total < 1000), doubled numeric GENERATED ALWAYS AS (total * 2) STORED,
  customer int REFERENCES shop.customers MATCH FULL ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED, note text DEFAULT 'none');
CREATE INDEX by_name ON shop.customers (name DESC NULLS LAST) INCLUDE (id);
CREATE INDEX noted ON shop.orders (lower(note) text_pattern_ops) WHERE total > 5;
CREATE FUNCTION shop.taxed(total numeric, rate numeric DEFAULT 0.2) RETURNS numeric IMMUTABLE STRICT RETURN total * (1 + rate);
CREATE FUNCTION shop.shout() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = shop
  AS $$ BEGIN NEW.note := upper(NEW.note) || TG_ARGV[0]; RETURN NEW; END $$;
CREATE PROCEDURE shop.count_orders(OUT n bigint) BEGIN ATOMIC SELECT count(*) FROM shop.orders; END;
CREATE TRIGGER shouting BEFORE INSERT OR UPDATE OF note ON shop.orders FOR EACH ROW WHEN (NEW.total > 5) EXECUTE FUNCTION shop.shout('!');
CREATE VIEW shop.bills WITH (security_barrier = true) AS
  SELECT c.name, sum(shop.taxed(o.total)) AS due FROM shop.customers c JOIN shop.orders o ON o.customer = c.id GROUP BY c.name;
COMMENT ON COLUMN shop.orders.total IS 'before tax';
GRANT SELECT, UPDATE (note) ON shop.orders TO fixture_user WITH GRANT OPTION;
ALTER DEFAULT PRIVILEGES IN SCHEMA shop GRANT SELECT ON TABLES TO fixture_group;
INSERT INTO shop.customers (name, email) VALUES ('Zebra', 'Z@example.com'), ('Äpfel', 'a@example.com'), ('birne', NULL);
INSERT INTO shop.orders (id, customer, total) SELECT g, 1 + g % 3, g FROM generate_series(1, 10) g;
ALTER TABLE shop.customers DROP unwanted, ADD since date DEFAULT '2020-02-29';

-- Every type: in rows, in segments, in arrays and as a key.
CREATE TABLE typed (id int, bool bool, bytea bytea, letter "char", name name, int8 int8, int2 int2, text text, oid oid, tid tid, xid xid,
  float4 float4, float8 float8, bpchar char(4), varchar varchar(9), date date, timestamp timestamp, timestamptz timestamptz,
  interval interval, numeric numeric, time time, timetz timetz, uuid uuid, json json, jsonb jsonb, inet inet, cidr cidr,
  aclitem aclitem, refcursor refcursor, citext citext, regclass regclass, regtype regtype, regnamespace regnamespace, regproc regproc,
  regprocedure regprocedure, regrole regrole, regoper regoper, regoperator regoperator, regconfig regconfig,
  regdictionary regdictionary, regcollation regcollation, pg_lsn pg_lsn, mood mood, pair pair, grid int[]) /*+ USING heap */;
INSERT INTO typed VALUES
  (1, true, '\x00ff', 'a', 'name', 9223372036854775807, 32767, 'größer 大', 4294967295, '(7,3)', '99',
  1.5, 1e300, 'ab', 'varying', '2024-02-29', '2024-02-29 12:34:56.789', '1969-12-31 23:59:59+01',
  '1 year 2 days 03:04:05.6', 123456789012345678901234567890.0123456789, '23:59:59.999999', '01:02:03-08',
  '01234567-89ab-cdef-0123-456789abcdef', '{"b": 1,  "a": [2]}', '{"b": [1.50, null, true, false], "aa": {"c": "d"}, "": -1e30}',
  '10.1.2.3/8', '2001:db8::/32', 'fixture_user=r*w/fixture_group', 'cursor', 'MiXed', 'shop.orders', 'mood', 'shop', 'shop.taxed',
  'abs(int4)', 'fixture_user', '||/', '+(int4,int4)', '-', '-', '"C"', '16/B374D848', 'even', '(high,"{a,NULL}")',
  '[0:1][1:2]={{1,2},{NULL,4}}');
INSERT INTO typed (id, bool, bytea, int8, int2, text, float4, float8, date, timestamp, timestamptz, interval, numeric, jsonb, inet, mood, grid) VALUES
  (2, false, '', -9223372036854775808, -32768, '', 'NaN', '-0', '-infinity', 'infinity', '4713-01-01 BC', '-1 month 1 day', 'NaN', '"text"', '::1', 'low', '{}'),
  (3, NULL, NULL, 0, 0, repeat('long ', 40), '-Infinity', 5e-324, '0001-01-01 BC', NULL, NULL, 'infinity', '-Infinity', '[]', NULL, 'high', NULL),
  (4, NULL, NULL, -1, -1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, -0.050, '0', NULL, NULL, NULL);
CREATE TABLE typed_segments AS SELECT t.* FROM typed t, generate_series(1, 20);
DO $$ DECLARE c name; BEGIN
  FOR c IN SELECT attname FROM pg_attribute WHERE attrelid = 'typed'::regclass AND attnum > 0 AND attname NOT IN ('json', 'xid', 'aclitem', 'refcursor') LOOP
    EXECUTE format('CREATE INDEX ON typed (%I, id DESC)', c); END LOOP; END $$;

-- Every column encoding.
CREATE FUNCTION noise(n int) RETURNS int8 IMMUTABLE RETURN ('0x' || left(md5(n::text), 15))::int8;
CREATE TABLE encoded AS SELECT g AS id, 42 AS constant, NULL::int AS absent, nullif(g % 5, 0) AS sparse, noise(g) % 1000 AS small,
  (noise(g) - 576460752303423488) * 16 + g % 16 AS whole, (800000000::int8 + 10 * g + noise(g) % 100) * 1000000 AS seconds,
  CASE WHEN g % 97 = 0 THEN noise(g) ELSE noise(g) % 500 END AS outliers, noise(g % 7) AS few,
  CASE WHEN g % 97 = 0 THEN 'NaN' ELSE (noise(g) % 10000)::float8 / 100 END AS price, ((noise(g) % 10000) / 100.0)::float4 AS narrow,
  noise(g)::float8 / 3e40 AS raw, (noise(g) % 10000 / 100.0)::numeric(8, 2) AS money, round(g / 7.0, g % 4) AS scales,
  CASE WHEN g % 50 = 0 THEN g * 1e30 ELSE g END AS wide, (ARRAY['red', 'green', 'blue'])[1 + noise(g) % 3] AS colour,
  'user' || noise(g) % 10000 || '@example.com' AS email, int8send(noise(g)) AS bytes
  FROM generate_series(1, 900) g;
CREATE UNIQUE INDEX ON encoded (id);
-- A segment that is rewritten, one with rows that are gone, and one with stamps.
DELETE FROM encoded WHERE id <= 300 AND id % 4 > 0 OR id BETWEEN 400 AND 410;
VACUUM encoded;
UPDATE encoded SET colour = 'changed' WHERE id BETWEEN 700 AND 705;

-- Large values in line, in one block and in several, by each method of compression and by none.
CREATE FUNCTION digits(n int) RETURNS text IMMUTABLE RETURN (SELECT string_agg(md5(g::text), '' ORDER BY g) FROM generate_series(1, n) g);
CREATE TABLE large (id int, lz4 text COMPRESSION lz4, pglz text COMPRESSION pglz, zstd text /*+ COMPRESSION zstd */,
  plain text STORAGE EXTERNAL, random bytea) /*+ USING heap */;
INSERT INTO large SELECT id, v, v, v, v, decode(digits(150), 'hex') FROM
  (VALUES (1, repeat('short ', 1000)), (2, repeat(digits(200), 2)), (3, repeat(digits(200), 11))) s (id, v);
CREATE TABLE large_segments AS SELECT g AS id, 42 AS constant, repeat('short ', 400) AS inside,
  CASE WHEN g = 7 THEN digits(200) END AS outside FROM generate_series(1, 150) g;
CREATE INDEX ON large_segments (inside, id);

-- Pages that bypassed the log, frozen pages, free space, chains of updates and trees of several levels.
CREATE TABLE paged (id int PRIMARY KEY, hits int, note text) /*+ USING heap */;
INSERT INTO paged SELECT g, 0, repeat(chr(97 + g % 26), 200) FROM generate_series(1, 900) g;
CREATE INDEX deep ON paged ((repeat(note, 5) || id)) WHERE id <= 150;
DELETE FROM paged WHERE id BETWEEN 200 AND 300;
VACUUM (FREEZE) paged;
UPDATE paged SET hits = 1 WHERE id = 199;
UPDATE paged SET hits = 2 WHERE id = 199;
VACUUM paged;
BEGIN; UPDATE paged SET hits = -1 WHERE id < 20; DELETE FROM encoded WHERE id > 880; ROLLBACK;

-- Views: one that is stale at the checkpoint, one that becomes so in the log, and one that is fresh.
CREATE TABLE sales AS SELECT g AS id, g % 7 AS shop, g * 1.25 AS total FROM generate_series(1, 200) g;
CREATE MATERIALIZED VIEW totals /*+ WITH (incremental = true) */ AS SELECT shop, count(*), sum(total), avg(total), min(total) FROM sales GROUP BY shop;
CREATE MATERIALIZED VIEW hit /*+ WITH (incremental = true) */ AS SELECT id, hits FROM paged WHERE hits > 0;
CREATE MATERIALIZED VIEW fresh AS SELECT id, mood FROM typed;
CREATE MATERIALIZED VIEW unfilled AS TABLE copied WITH NO DATA;
DELETE FROM sales WHERE id < 20;
CREATE TABLE shrinking /*+ USING heap */ AS SELECT g AS id, repeat('x', 500) AS note FROM generate_series(1, 100) g;
CREATE TABLE emptied AS SELECT g AS id FROM generate_series(1, 100) g;
CREATE TABLE dropped AS SELECT 1 AS id;
-- So many generations make the checkpoint use the manifest.
DO $$ BEGIN FOR i IN 1..260 LOOP EXECUTE format('CREATE SEQUENCE passing%s', i); END LOOP; RAISE EXCEPTION 'undo'; EXCEPTION WHEN raise_exception THEN END $$;
BEGIN; INSERT INTO paged SELECT -g, -1, repeat('lost', 150) FROM generate_series(1, 300) g; INSERT INTO sales SELECT g, 0, 0 FROM generate_series(1, 99) g;
\connect fixture;
CHECKPOINT;
\crash;

-- The rest is in the log.
\connect fixture;
INSERT INTO paged SELECT g, 0, repeat('direct', 100) FROM generate_series(1001, 1300) g;
UPDATE paged SET hits = 3 WHERE id IN (5, 1005);
INSERT INTO sales SELECT g, g % 9, 2.5 FROM generate_series(201, 300) g;
UPDATE sales SET total = 0 WHERE id = 50;
DELETE FROM shrinking WHERE id > 10;
VACUUM shrinking;
DELETE FROM emptied;
VACUUM emptied;
DROP TABLE dropped;
CREATE TABLE logged AS SELECT g AS id, digits(g % 3) AS note FROM generate_series(1, 60) g;
BEGIN; INSERT INTO logged VALUES (61, 'kept'); SAVEPOINT s; DELETE FROM logged; ROLLBACK TO s; COMMIT;
BEGIN; DELETE FROM encoded WHERE id > 800; INSERT INTO large VALUES (-1, digits(300)); CREATE TABLE unborn AS TABLE copied;
\connect fixture_source;
INSERT INTO copied VALUES (101, 'last');
