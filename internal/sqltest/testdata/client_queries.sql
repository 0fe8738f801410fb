-- session
-- What drivers and ORMs ask of a server, beyond the catalogs.
CREATE TABLE item (id serial);
--> CREATE TABLE
COMMENT ON COLUMN item.id IS 'The key';
--> COMMENT
SELECT col_description((quote_ident(table_catalog) || '.' || table_schema || '.' || table_name)::regclass, ordinal_position)
  FROM information_schema.columns WHERE table_name = 'item';
--> [col_description text]
--> The key
SELECT to_regclass(d || '.public.item'), to_regclass(d || '.public.missing'), pg_get_serial_sequence(d || '.public.item', 'id'),
  nextval(d || '.public.item_id_seq'), has_table_privilege(d || '.public.item', 'select'), (d || '.public.item')::regtype
  FROM quote_ident(current_database()) d;
--> [to_regclass regclass, to_regclass regclass, pg_get_serial_sequence text, nextval bigint, has_table_privilege boolean, regtype regtype]
--> item|NULL|public.item_id_seq|1|t|item
SELECT (d || '.pg_catalog.pi')::regproc, (d || '.pg_catalog.abs(int)')::regprocedure, (d || '.pg_catalog.+(int,int)')::regoperator,
  (d || '.pg_catalog."C"')::regcollation
  FROM quote_ident(current_database()) d;
--> [regproc regproc, regprocedure regprocedure, regoperator regoperator, regcollation regcollation]
--> pi|abs(integer)|+(integer,integer)|"C"
SELECT 'elsewhere.public.item'::regclass;
--> ERROR 0A000
SELECT to_regproc('elsewhere.pg_catalog.pi');
--> ERROR 0A000
-- The constants of a conflict target come as parameters.
CREATE TABLE job (name text, state varchar(8), level int, cost numeric, extra jsonb, runs int DEFAULT 0);
--> CREATE TABLE
CREATE UNIQUE INDEX ON job (name) WHERE state = 'open';
--> CREATE INDEX
CREATE UNIQUE INDEX ON job (level) WHERE level > 5 AND state IN ('done', 'lost');
--> CREATE INDEX
CREATE UNIQUE INDEX ON job (cost) WHERE cost > 0;
--> CREATE INDEX
CREATE UNIQUE INDEX ON job ((extra ->> 'key'), coalesce(level, 0));
--> CREATE INDEX
PREPARE by_state(varchar) AS INSERT INTO job (name, state) VALUES ('a', 'open')
  ON CONFLICT (name) WHERE state = $1 DO UPDATE SET runs = job.runs + 1 RETURNING runs;
--> PREPARE
EXECUTE by_state('open');
--> [runs integer]
--> 0
EXECUTE by_state('open');
--> [runs integer]
--> 1
EXECUTE by_state('done');
--> ERROR 42P10
EXECUTE by_state(NULL);
--> ERROR 42P10
PREPARE by_level(smallint) AS INSERT INTO job (level, state) VALUES (9, 'done'), (9, 'done')
  ON CONFLICT (level) WHERE level > $1 AND state IN ($2, $3) DO NOTHING;
--> PREPARE
EXECUTE by_level(7, 'lost', 'done');
--> INSERT 0 1
EXECUTE by_level(4, 'lost', 'done');
--> ERROR 42P10
EXECUTE by_level(5, 'open', 'done');
--> ERROR 42P10
PREPARE by_cost(smallint) AS INSERT INTO job (cost) VALUES (1), (1) ON CONFLICT (cost) WHERE cost > $1 DO NOTHING;
--> PREPARE
EXECUTE by_cost(0);
--> INSERT 0 1
EXECUTE by_cost(-1);
--> ERROR 42P10
PREPARE by_key AS INSERT INTO job (extra) SELECT '{"key": 1}' FROM generate_series(1, $3)
  ON CONFLICT ((extra ->> $1), coalesce(level, $2)) DO NOTHING;
--> PREPARE
EXECUTE by_key('key', 0, 2);
--> INSERT 0 1
EXECUTE by_key('other', 0, 2);
--> ERROR 42P10
EXECUTE by_key('key', 1, 0);
--> ERROR 42P10
DO $$ DECLARE s text := 'open'; BEGIN
  INSERT INTO job (name, state) VALUES ('a', s) ON CONFLICT (name) WHERE state = s DO UPDATE SET runs = 10; END $$;
--> DO
SELECT * FROM job ORDER BY name, level, cost;
--> [name text, state character varying(8), level integer, cost numeric, extra jsonb, runs integer]
--> a|open|NULL|NULL|NULL|10
--> NULL|done|9|NULL|NULL|0
--> NULL|NULL|NULL|1|NULL|0
--> NULL|NULL|NULL|NULL|{"key": 1}|0
SELECT name, setting FROM pg_settings
  WHERE name IN ('max_index_keys', 'max_function_args', 'max_prepared_transactions', 'array_nulls', 'backslash_quote') ORDER BY 1;
--> [name text, setting text]
--> array_nulls|on
--> backslash_quote|safe_encoding
--> max_function_args|100
--> max_index_keys|32
--> max_prepared_transactions|0
SET array_nulls = on;
--> SET
SET backslash_quote = on;
--> SET
SET max_prepared_transactions = 1;
--> ERROR 55P02
SET max_index_keys = 1;
--> ERROR 55P02
