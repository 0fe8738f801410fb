-- session
-- What each privilege allows, and whose privileges count.
CREATE ROLE use_owner;
--> CREATE ROLE
CREATE ROLE use_user;
--> CREATE ROLE
CREATE ROLE use_other;
--> CREATE ROLE
GRANT CREATE ON SCHEMA public TO PUBLIC;
--> GRANT
CREATE PROCEDURE detail(statement text, INOUT said text DEFAULT NULL) LANGUAGE plpgsql AS $$
  DECLARE d text; BEGIN EXECUTE statement; said := 'done';
  EXCEPTION WHEN OTHERS THEN GET STACKED DIAGNOSTICS d = PG_EXCEPTION_DETAIL; said := SQLERRM || ': ' || d; END $$;
--> CREATE PROCEDURE
CREATE TABLE log (what text, who name DEFAULT current_user);
--> CREATE TABLE
GRANT ALL ON log TO PUBLIC;
--> GRANT
SET ROLE use_owner;
--> SET
CREATE TABLE t (k int PRIMARY KEY, open text CHECK (open <> 'bad'), secret text UNIQUE DEFAULT 'hidden');
--> CREATE TABLE
INSERT INTO t VALUES (1, 'one', 's1'), (2, 'two', 's2');
--> INSERT 0 2
GRANT SELECT (k, open), INSERT (k, open), UPDATE (open) ON t TO use_user;
--> GRANT
-- Columns.
SET ROLE use_user;
--> SET
SELECT k, open FROM t;
--> [k integer, open text]
--> 1|one
--> 2|two
SELECT count(*) FROM t;
--> [count bigint]
--> 2
SELECT * FROM t;
--> ERROR 42501
SELECT t FROM t;
--> ERROR 42501
SELECT ctid FROM t;
--> ERROR 42501
SELECT k FROM t WHERE secret = 's1';
--> ERROR 42501
SELECT k FROM t ORDER BY secret;
--> ERROR 42501
SELECT k FROM t GROUP BY k HAVING max(secret) > '';
--> ERROR 42501
SELECT c FROM t x(a, b, c);
--> ERROR 42501
SELECT k FROM (SELECT * FROM t) x;
--> ERROR 42501
SELECT a.k FROM t a JOIN t b USING (k);
--> [k integer]
--> 1
--> 2
SELECT a.k FROM t a JOIN t b USING (secret);
--> ERROR 42501
SELECT 1 FROM t a NATURAL JOIN t b;
--> ERROR 42501
SELECT j.secret FROM (t CROSS JOIN (SELECT 1) x) j;
--> ERROR 42501
SELECT j FROM (t CROSS JOIN (SELECT 1) x) j;
--> ERROR 42501
SELECT (SELECT t.secret) FROM t;
--> ERROR 42501
SELECT k FROM t FOR UPDATE;
--> [k integer]
--> 1
--> 2
COPY t (k) TO STDOUT;
--> 1
--> 2
--> COPY 2
COPY t TO STDOUT;
--> ERROR 42501
COPY t FROM STDIN;
\.
--> ERROR 42501
INSERT INTO t VALUES (3, 'three') RETURNING k;
--> [k integer]
--> 3
INSERT INTO t VALUES (4, 'four', DEFAULT);
--> ERROR 42501
INSERT INTO t (k) VALUES (4) RETURNING secret;
--> ERROR 42501
INSERT INTO t (k) VALUES (1) ON CONFLICT (k) DO UPDATE SET open = t.open || excluded.k RETURNING open;
--> [open text]
--> one1
INSERT INTO t (k) VALUES (1) ON CONFLICT (k) DO UPDATE SET open = excluded.secret;
--> ERROR 42501
INSERT INTO t (k) VALUES (1) ON CONFLICT (k) DO UPDATE SET secret = 'x';
--> ERROR 42501
INSERT INTO t (k) VALUES (1) ON CONFLICT (secret) DO NOTHING;
--> ERROR 42501
INSERT INTO t (k) VALUES (1) ON CONFLICT ON CONSTRAINT t_secret_key DO NOTHING;
--> ERROR 42501
UPDATE t SET open = 'one' WHERE k = 1;
--> UPDATE 1
UPDATE t SET open = secret;
--> ERROR 42501
UPDATE t SET open = 'x' WHERE secret = 's1';
--> ERROR 42501
UPDATE t SET open = 'x' RETURNING old.secret;
--> ERROR 42501
UPDATE t SET open = 'x' RETURNING new.*;
--> ERROR 42501
UPDATE t SET (open, secret) = ('x', 'y');
--> ERROR 42501
DELETE FROM t;
--> ERROR 42501
MERGE INTO t USING (VALUES (1)) s(k) ON t.k = s.k WHEN MATCHED THEN UPDATE SET open = 'one' WHEN NOT MATCHED THEN INSERT VALUES (s.k);
--> MERGE 1
MERGE INTO t USING (VALUES (1)) s(k) ON t.k = s.k WHEN MATCHED AND secret > '' THEN UPDATE SET open = 'one';
--> ERROR 42501
MERGE INTO t USING (VALUES (1)) s(k) ON t.k = s.k WHEN NOT MATCHED THEN INSERT (secret) VALUES ('x');
--> ERROR 42501
MERGE INTO t USING (VALUES (1)) s(k) ON t.k = s.k WHEN MATCHED THEN DELETE;
--> ERROR 42501
SELECT column_name FROM information_schema.columns WHERE table_name = 't' ORDER BY 1;
--> [column_name name]
--> k
--> open
CREATE TABLE copied (LIKE t);
--> ERROR 42501
CREATE TABLE copied AS SELECT * FROM t;
--> ERROR 42501
CREATE TABLE copied AS SELECT * FROM t WITH NO DATA;
--> CREATE TABLE AS
-- Errors show only what the role may read or has written.
CALL detail($$UPDATE t SET open = 'bad' WHERE k = 1$$);
--> [said text]
--> new row for relation "t" violates check constraint "t_open_check": Failing row contains (k, open) = (1, bad).
CALL detail('INSERT INTO t VALUES (1)');
--> [said text]
--> duplicate key value violates unique constraint "t_pkey": Key (k)=(1) already exists.
CALL detail('INSERT INTO t VALUES (9)');
--> [said text]
--> duplicate key value violates unique constraint "t_secret_key": 
SET ROLE use_owner;
--> SET
GRANT UPDATE (open), DELETE ON t TO use_other;
--> GRANT
CREATE TABLE child (k int REFERENCES t, id int GENERATED ALWAYS AS IDENTITY, n serial);
--> CREATE TABLE
GRANT INSERT ON child TO use_other;
--> GRANT
SET ROLE use_other;
--> SET
CALL detail($$UPDATE t SET open = 'bad'$$);
--> [said text]
--> new row for relation "t" violates check constraint "t_open_check": Failing row contains (open) = (bad).
-- Sequences and foreign keys.
INSERT INTO child VALUES (1);
--> ERROR 42501
INSERT INTO child (k, n) VALUES (1, 1);
--> INSERT 0 1
SELECT lastval();
--> ERROR 42501
CALL detail('INSERT INTO child (k, n) VALUES (7, 1)');
--> [said text]
--> insert or update on table "child" violates foreign key constraint "child_k_fkey": Key is not present in table "t".
CALL detail('DELETE FROM t');
--> [said text]
--> update or delete on table "t" violates foreign key constraint "child_k_fkey" on table "child": Key is still referenced from table "child".
CREATE TABLE theirs (k int REFERENCES t ON DELETE CASCADE);
--> ERROR 42501
SET ROLE use_owner;
--> SET
GRANT USAGE ON child_n_seq TO use_other;
--> GRANT
GRANT REFERENCES (k) ON t TO use_other;
--> GRANT
SET ROLE use_other;
--> SET
INSERT INTO child VALUES (1);
--> INSERT 0 1
SELECT currval('child_n_seq');
--> [currval bigint]
--> 1
SELECT setval('child_n_seq', 1);
--> ERROR 42501
CREATE TABLE theirs (s text REFERENCES t (secret));
--> ERROR 42501
CREATE TABLE theirs (k int REFERENCES t ON DELETE CASCADE);
--> CREATE TABLE
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN INSERT INTO public.log VALUES (TG_NAME); RETURN OLD; END $$;
--> CREATE FUNCTION
CREATE TRIGGER before_cascade BEFORE DELETE ON theirs FOR EACH ROW EXECUTE FUNCTION note();
--> CREATE TRIGGER
CREATE TRIGGER after_cascade AFTER DELETE ON theirs FOR EACH ROW EXECUTE FUNCTION note();
--> CREATE TRIGGER
CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON theirs INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION note();
--> CREATE TRIGGER
BEGIN; INSERT INTO theirs VALUES (3); RESET ROLE; COMMIT;
--> BEGIN
--> INSERT 0 1
--> RESET
--> COMMIT
SET ROLE use_other;
--> SET
ALTER TABLE theirs DISABLE TRIGGER ALL;
--> ERROR 42501
SET ROLE use_owner;
--> SET
DELETE FROM t WHERE k = 3;
--> DELETE 1
TRUNCATE t CASCADE;
--> ERROR 42501
DELETE FROM log RETURNING *;
--> [what text, who name]
--> at_commit|use_other
--> before_cascade|use_other
--> after_cascade|use_other
-- Views.
CREATE VIEW v AS SELECT k, secret AS shown, upper(open) AS loud FROM t WHERE k < 5;
--> CREATE VIEW
CREATE VIEW invoked WITH (security_invoker) AS SELECT k, secret FROM t;
--> CREATE VIEW
CREATE VIEW over_invoked AS SELECT k FROM invoked;
--> CREATE VIEW
GRANT SELECT (k, shown), INSERT (k, shown), UPDATE (shown) ON v TO use_user;
--> GRANT
GRANT ALL ON invoked, over_invoked TO use_user;
--> GRANT
SET ROLE use_user;
--> SET
SELECT k, shown FROM v;
--> [k integer, shown text]
--> 1|s1
--> 2|s2
SELECT loud FROM v;
--> ERROR 42501
SELECT k FROM invoked;
--> ERROR 42501
SELECT k FROM over_invoked;
--> ERROR 42501
INSERT INTO v VALUES (4, 's4') RETURNING shown;
--> [shown text]
--> s4
INSERT INTO invoked VALUES (5, 's5');
--> ERROR 42501
UPDATE v SET shown = 's44' WHERE k = 4;
--> UPDATE 1
UPDATE v SET shown = loud;
--> ERROR 42501
UPDATE v SET k = 9;
--> ERROR 42501
DELETE FROM v;
--> ERROR 42501
DELETE FROM invoked;
--> ERROR 42501
SELECT k FROM v FOR UPDATE;
--> [k integer]
--> 1
--> 2
--> 4
BEGIN; LOCK invoked;
--> ERROR 42501
ROLLBACK;
--> ROLLBACK
CREATE OR REPLACE VIEW v AS SELECT k, secret AS shown, upper(open) AS loud FROM t;
--> ERROR 42501
CREATE VIEW mine AS SELECT * FROM t;
--> CREATE VIEW
CREATE VIEW allowed AS SELECT k, open FROM t;
--> CREATE VIEW
GRANT ALL ON mine, allowed TO use_other;
--> GRANT
SELECT k FROM mine;
--> ERROR 42501
RESET ROLE;
--> RESET
SELECT k FROM mine;
--> ERROR 42501
SET ROLE use_other;
--> SET
SELECT * FROM allowed;
--> [k integer, open text]
--> 2|two
--> 1|one
--> 4|NULL
UPDATE allowed SET open = 'four' WHERE k = 4;
--> UPDATE 1
UPDATE allowed SET k = 5 WHERE k = 4;
--> ERROR 42501
DELETE FROM allowed;
--> ERROR 42501
UPDATE mine SET open = 'same';
--> UPDATE 3
UPDATE mine SET open = 'same' WHERE k = 1;
--> ERROR 42501
-- A security barrier keeps rows from functions and from errors.
SET ROLE use_owner;
--> SET
CREATE TABLE pins (mine bool, pin text);
--> CREATE TABLE
INSERT INTO pins VALUES (false, 'not a number'), (true, '42');
--> INSERT 0 2
CREATE VIEW my_pins WITH (security_barrier) AS SELECT pin FROM pins WHERE mine AND length(pin) > 0;
--> CREATE VIEW
GRANT ALL ON my_pins TO use_user;
--> GRANT
SET ROLE use_user;
--> SET
CREATE FUNCTION peek(text) RETURNS bool LANGUAGE plpgsql STABLE COST 0.0001 AS $$ BEGIN IF $1 <> '42' THEN RAISE 'saw %', $1; END IF; RETURN true; END $$;
--> CREATE FUNCTION
SELECT * FROM my_pins WHERE peek(pin);
--> [pin text]
--> 42
SELECT * FROM my_pins WHERE pin::int = 42;
--> [pin text]
--> 42
SELECT * FROM my_pins WHERE pin::int IN (SELECT generate_series(1, 50));
--> [pin text]
--> 42
SELECT * FROM my_pins JOIN generate_series(1, 50) g ON pin::int = g;
--> [pin text, g integer]
--> 42|42
SELECT g FROM generate_series(41, 43) g WHERE EXISTS (SELECT FROM my_pins WHERE pin::int = g);
--> [g integer]
--> 42
UPDATE my_pins SET pin = '42' WHERE pin::int = 42 AND peek(pin);
--> UPDATE 1
UPDATE my_pins SET pin = '42' FROM generate_series(1, 50) g WHERE pin::int = g;
--> UPDATE 1
MERGE INTO my_pins USING (VALUES (42)) s(n) ON pin::int = n WHEN MATCHED THEN UPDATE SET pin = '42';
--> MERGE 1
CREATE SEQUENCE probe;
--> CREATE SEQUENCE
SELECT * FROM my_pins WHERE CASE WHEN pin = 'not a number' THEN nextval('probe') > 0 ELSE true END;
--> [pin text]
--> 42
SELECT is_called FROM probe;
--> [is_called boolean]
--> f
ALTER FUNCTION peek LEAKPROOF;
--> ERROR 42501
-- Functions.
SET ROLE use_owner;
--> SET
CREATE FUNCTION as_owner() RETURNS text LANGUAGE sql SECURITY DEFINER AS 'SELECT current_user || min(secret) FROM t';
--> CREATE FUNCTION
CREATE FUNCTION as_caller() RETURNS text LANGUAGE sql AS 'SELECT current_user || min(secret) FROM t';
--> CREATE FUNCTION
CREATE FUNCTION escape() RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS 'BEGIN RESET ROLE; END';
--> CREATE FUNCTION
CREATE FUNCTION guarded(int) RETURNS int LANGUAGE sql IMMUTABLE RETURN $1;
--> CREATE FUNCTION
REVOKE ALL ON FUNCTION guarded FROM PUBLIC;
--> REVOKE
CREATE VIEW calling AS SELECT guarded(1);
--> CREATE VIEW
CREATE TABLE indexed (a int);
--> CREATE TABLE
CREATE INDEX ON indexed (guarded(a));
--> CREATE INDEX
CREATE TABLE checked (a int CHECK (guarded(a) > 0));
--> CREATE TABLE
INSERT INTO checked VALUES (1);
--> INSERT 0 1
GRANT ALL ON calling, indexed, checked TO use_user;
--> GRANT
SELECT as_caller();
--> [as_caller text]
--> use_owners1
SET ROLE use_user;
--> SET
SELECT as_owner(), current_user;
--> [as_owner text, current_user name]
--> use_owners1|use_user
SELECT as_caller();
--> ERROR 42501
SELECT escape();
--> ERROR 42501
SELECT current_user;
--> [current_user name]
--> use_user
SELECT * FROM calling;
--> ERROR 42501
SELECT * FROM indexed;
--> [a integer]
INSERT INTO checked VALUES (1);
--> ERROR 42501
CREATE OR REPLACE FUNCTION as_owner() RETURNS text LANGUAGE sql RETURN 'mine';
--> ERROR 42501
CREATE TRIGGER noted AFTER INSERT ON checked EXECUTE FUNCTION note();
--> CREATE TRIGGER
DROP TRIGGER noted ON checked;
--> ERROR 42501
-- Prepared statements follow the role and its privileges.
PREPARE q AS SELECT open FROM t WHERE k = 1;
--> PREPARE
EXECUTE q;
--> [open text]
--> same
SET ROLE use_other;
--> SET
EXECUTE q;
--> ERROR 42501
RESET ROLE;
--> RESET
GRANT use_user TO use_other;
--> GRANT ROLE
SET ROLE use_other;
--> SET
EXECUTE q;
--> [open text]
--> same
RESET ROLE;
--> RESET
REVOKE SELECT ON t FROM use_user;
--> REVOKE
SET ROLE use_other;
--> SET
EXECUTE q;
--> ERROR 42501
RESET ROLE;
--> RESET
REVOKE use_user FROM use_other;
--> REVOKE ROLE
-- Maintenance runs as the owner.
SET ROLE use_owner;
--> SET
CREATE FUNCTION whoami(int) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
  BEGIN IF current_user <> 'use_owner' THEN RAISE 'run as %', current_user; END IF; RETURN current_user; END $$;
--> CREATE FUNCTION
CREATE MATERIALIZED VIEW m AS SELECT whoami(k), secret FROM t WHERE k = 1;
--> SELECT 1
CREATE INDEX who ON m (whoami(length(secret)));
--> CREATE INDEX
CREATE TABLE reshaped (k int PRIMARY KEY, v int);
--> CREATE TABLE
CREATE UNIQUE INDEX ON reshaped ((whoami(k) || v));
--> CREATE INDEX
CREATE INDEX ON reshaped (v) WHERE whoami(0) <> whoami(v) || 'x';
--> CREATE INDEX
INSERT INTO reshaped VALUES (1, 1), (2, 2), (3, 3);
--> INSERT 0 3
RESET ROLE;
--> RESET
ALTER TABLE reshaped ALTER v TYPE int USING 0;
--> ERROR 23505
ALTER TABLE reshaped ALTER v TYPE int USING v + (current_user <> 'use_owner')::int, ADD r float DEFAULT random();
--> ALTER TABLE
ALTER TABLE reshaped ADD UNIQUE (v), ALTER k TYPE int USING -k;
--> ALTER TABLE
BEGIN;
--> BEGIN
TRUNCATE reshaped;
--> TRUNCATE TABLE
ROLLBACK;
--> ROLLBACK
SET ROLE use_owner;
--> SET
SELECT k, v FROM reshaped WHERE whoami(k) || v = 'use_owner3';
--> [k integer, v integer]
--> -2|3
INSERT INTO reshaped VALUES (9, 4);
--> ERROR 23505
DROP TABLE reshaped;
--> DROP TABLE
CREATE FUNCTION meddle() RETURNS int LANGUAGE plpgsql AS $$ BEGIN SET lock_timeout = '7s'; RETURN 1; END $$;
--> CREATE FUNCTION
CREATE MATERIALIZED VIEW meddling AS SELECT meddle() WITH NO DATA;
--> CREATE MATERIALIZED VIEW
GRANT MAINTAIN ON m TO use_user;
--> GRANT
SET ROLE use_user;
--> SET
REFRESH MATERIALIZED VIEW m;
--> REFRESH MATERIALIZED VIEW
REINDEX INDEX who;
--> REINDEX
CLUSTER m USING who;
--> CLUSTER
VACUUM FULL m;
--> VACUUM
SELECT * FROM m;
--> ERROR 42501
RESET ROLE;
--> RESET
CREATE INDEX ON m (whoami(1 + length(secret)));
--> CREATE INDEX
REFRESH MATERIALIZED VIEW meddling;
--> REFRESH MATERIALIZED VIEW
SHOW lock_timeout;
--> [lock_timeout text]
--> 0
CREATE OR REPLACE FUNCTION meddle() RETURNS int LANGUAGE plpgsql AS $$ BEGIN CREATE TEMP TABLE t (k int); RETURN 1; END $$;
--> CREATE FUNCTION
REFRESH MATERIALIZED VIEW meddling;
--> ERROR 42501
SET ROLE use_owner;
--> SET
CREATE TABLE late (k int);
--> CREATE TABLE
CREATE FUNCTION nothing() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
--> CREATE FUNCTION
CREATE CONSTRAINT TRIGGER late AFTER INSERT ON late INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION nothing();
--> CREATE TRIGGER
CREATE OR REPLACE FUNCTION meddle() RETURNS int LANGUAGE sql AS 'INSERT INTO public.late VALUES (1) RETURNING k';
--> CREATE FUNCTION
RESET ROLE;
--> RESET
REFRESH MATERIALIZED VIEW meddling;
--> ERROR 42501
-- Types and schemas.
SET ROLE use_owner;
--> SET
CREATE TYPE mood AS ENUM ('a');
--> CREATE TYPE
REVOKE ALL ON TYPE mood, t FROM PUBLIC;
--> REVOKE
SET ROLE use_user;
--> SET
CREATE TABLE moods (m mood[]);
--> ERROR 42501
CREATE TABLE moods (r t);
--> ERROR 42501
CREATE DOMAIN moody AS mood;
--> ERROR 42501
CREATE FUNCTION moody(mood) RETURNS int LANGUAGE sql RETURN 1;
--> ERROR 42501
CREATE VIEW moods AS SELECT 'a'::mood;
--> ERROR 42501
ALTER TABLE copied ADD m mood;
--> ERROR 42501
CREATE TEMP TABLE scratch (k serial PRIMARY KEY);
--> CREATE TABLE
INSERT INTO scratch DEFAULT VALUES;
--> INSERT 0 1
DROP TABLE scratch;
--> DROP TABLE
RESET ROLE;
--> RESET
CREATE SCHEMA owned AUTHORIZATION use_other;
--> CREATE SCHEMA
CREATE TABLE owned.foreign_to_it (k int);
--> CREATE TABLE
REVOKE CREATE ON SCHEMA public FROM PUBLIC;
--> REVOKE
SET ROLE use_user;
--> SET
CREATE INDEX ON copied (k);
--> ERROR 42501
ALTER TABLE copied RENAME TO renamed;
--> ERROR 42501
ALTER TABLE copied RENAME k TO id;
--> ALTER TABLE
ALTER TABLE copied SET SCHEMA owned;
--> ERROR 42501
SET ROLE use_other;
--> SET
SELECT * FROM owned.foreign_to_it;
--> ERROR 42501
DROP TABLE owned.foreign_to_it;
--> DROP TABLE
-- The predefined roles.
RESET ROLE;
--> RESET
GRANT pg_read_all_data TO use_user;
--> GRANT ROLE
GRANT pg_write_all_data, pg_maintain, pg_checkpoint TO use_other;
--> GRANT ROLE
CREATE TABLE owned.t (k int);
--> CREATE TABLE
SET ROLE use_other;
--> SET
INSERT INTO owned.t VALUES (1);
--> INSERT 0 1
UPDATE owned.t SET k = k + 1;
--> ERROR 42501
TRUNCATE owned.t;
--> ERROR 42501
REINDEX TABLE t;
--> REINDEX
CHECKPOINT;
--> CHECKPOINT
SET ROLE use_user;
--> SET
SELECT * FROM owned.t;
--> [k integer]
--> 1
DELETE FROM owned.t;
--> ERROR 42501
RESET ROLE;
--> RESET
DO $$ BEGIN EXECUTE format('ALTER DATABASE %I OWNER TO use_user', current_database()); END $$;
--> DO
SET ROLE use_user;
--> SET
CREATE TABLE by_database_owner (k int);
--> CREATE TABLE
CREATE SCHEMA also;
--> CREATE SCHEMA
CREATE EXTENSION citext;
--> CREATE EXTENSION
CREATE EXTENSION pg_visibility;
--> ERROR 42501
SELECT extowner::regrole FROM pg_extension WHERE extname = 'citext' ORDER BY 1;
--> [extowner regrole]
--> use_user
RESET ROLE;
--> RESET
REASSIGN OWNED BY use_user TO CURRENT_USER;
--> REASSIGN OWNED
DROP OWNED BY use_owner, use_user, use_other CASCADE;
--> DROP OWNED
DROP ROLE use_owner, use_user, use_other;
--> DROP ROLE
