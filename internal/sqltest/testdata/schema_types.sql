CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
--> CREATE TYPE
CREATE TYPE mood AS ENUM ();
--> ERROR 42710
CREATE TABLE mood (a int);
--> ERROR 42710
CREATE TYPE twice AS ENUM ('a', 'a');
--> ERROR 23505
CREATE TYPE long AS ENUM ('aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa');
--> ERROR 42602
CREATE TABLE person (name text, m mood DEFAULT 'ok' CHECK (m <> 'sad'), past mood[]);
--> CREATE TABLE
CREATE TYPE person AS ENUM ();
--> ERROR 42710
CREATE INDEX ON person (m) WHERE m > 'ok';
--> CREATE INDEX
CREATE VIEW glad AS SELECT name, m FROM person WHERE m = 'happy' OR past = '{ok,sad}';
--> CREATE VIEW
INSERT INTO person VALUES ('a', 'happy', '{sad}'), ('b', DEFAULT, '{ok,sad}');
--> INSERT 0 2
ALTER TABLE person ADD was mood DEFAULT 'happy';
--> ALTER TABLE
ALTER TYPE mood ADD VALUE 'great';
--> ALTER TYPE
ALTER TYPE mood ADD VALUE 'awful' BEFORE 'sad';
--> ALTER TYPE
ALTER TYPE mood ADD VALUE 'fine' AFTER 'ok';
--> ALTER TYPE
ALTER TYPE mood ADD VALUE 'good' BEFORE 'happy';
--> ALTER TYPE
ALTER TYPE mood ADD VALUE 'ok';
--> ERROR 42710
ALTER TYPE mood ADD VALUE IF NOT EXISTS 'ok';
--> ALTER TYPE
ALTER TYPE mood ADD VALUE 'x' AFTER 'nosuch';
--> ERROR 22023
ALTER TYPE person ADD VALUE 'x';
--> ERROR 42809
ALTER TYPE nosuch ADD VALUE 'x';
--> ERROR 42704
INSERT INTO person (name, m) VALUES ('c', 'fine'), ('d', 'great'), ('e', 'awful'), ('f', 'good');
--> INSERT 0 4
ALTER TYPE mood RENAME VALUE 'happy' TO 'glad';
--> ALTER TYPE
ALTER TYPE mood RENAME VALUE 'ok' TO 'so-so';
--> ALTER TYPE
ALTER TYPE mood RENAME VALUE 'nosuch' TO 'x';
--> ERROR 22023
ALTER TYPE mood RENAME VALUE 'sad' TO 'glad';
--> ERROR 42710
INSERT INTO person (name) VALUES ('g');
--> INSERT 0 1
SELECT * FROM person ORDER BY m, name;
--> [name text, m -, past -, was -]
--> e|awful|NULL|glad
--> b|so-so|{so-so,sad}|glad
--> g|so-so|NULL|glad
--> c|fine|NULL|glad
--> f|good|NULL|glad
--> a|glad|{sad}|glad
--> d|great|NULL|glad
SELECT * FROM glad ORDER BY name;
--> [name text, m -]
--> a|glad
--> b|so-so
SELECT m FROM person WHERE m > 'so-so' ORDER BY m;
--> [m -]
--> fine
--> good
--> glad
--> great
BEGIN;
--> BEGIN
ALTER TYPE mood ADD VALUE 'brief';
--> ALTER TYPE
ROLLBACK;
--> ROLLBACK
SELECT 'brief'::mood;
--> ERROR 22P02
ALTER TYPE mood RENAME TO person;
--> ERROR 42710
ALTER TYPE mood RENAME TO feeling;
--> ALTER TYPE
ALTER TYPE _feeling RENAME TO x;
--> ERROR 42809
ALTER TYPE person RENAME TO x;
--> ERROR 42809
ALTER DOMAIN feeling RENAME TO x;
--> ERROR 42809
ALTER TABLE person RENAME TO feeling;
--> ERROR 42710
INSERT INTO person (m) VALUES ('nosuch');
--> ERROR 22P02
CREATE SCHEMA s;
--> CREATE SCHEMA
ALTER TYPE feeling SET SCHEMA s;
--> ALTER TYPE
SELECT 'sad'::s.feeling;
--> [feeling -]
--> sad
ALTER TYPE s.feeling SET SCHEMA public;
--> ALTER TYPE
ALTER TYPE feeling OWNER TO CURRENT_USER;
--> ALTER TYPE
COMMENT ON TYPE feeling IS 'how one feels';
--> COMMENT
CREATE FUNCTION best() RETURNS feeling LANGUAGE sql RETURN 'great'::feeling;
--> CREATE FUNCTION
DROP TYPE feeling;
--> ERROR 2BP01
DROP TYPE feeling[];
--> ERROR 2BP01
DROP TYPE person;
--> ERROR 2BP01
DROP TYPE integer;
--> ERROR 2BP01
DROP TYPE nosuch;
--> ERROR 42704
DROP TYPE IF EXISTS nosuch, nowhere.nosuch;
--> DROP TYPE
DROP DOMAIN feeling;
--> ERROR 42809
DROP TYPE feeling CASCADE;
--> DROP TYPE
SELECT * FROM person ORDER BY 1;
--> [name text]
--> a
--> b
--> c
--> d
--> e
--> f
--> g
INSERT INTO person VALUES ('h');
--> INSERT 0 1
-- The way in which migrations remove a label.
CREATE TYPE state AS ENUM ('a', 'b', 'c');
--> CREATE TYPE
CREATE TABLE job (s state NOT NULL DEFAULT 'a');
--> CREATE TABLE
CREATE INDEX ON job (s);
--> CREATE INDEX
INSERT INTO job VALUES ('a'), ('c');
--> INSERT 0 2
BEGIN;
--> BEGIN
CREATE TYPE state_new AS ENUM ('c', 'a');
--> CREATE TYPE
ALTER TABLE job ALTER s TYPE state_new USING s::text::state_new;
--> ERROR 42804
ROLLBACK;
--> ROLLBACK
BEGIN;
--> BEGIN
CREATE TYPE state_new AS ENUM ('c', 'a');
--> CREATE TYPE
ALTER TABLE job ALTER s DROP DEFAULT;
--> ALTER TABLE
ALTER TABLE job ALTER s TYPE state_new USING s::text::state_new;
--> ALTER TABLE
ALTER TYPE state RENAME TO state_old;
--> ALTER TYPE
ALTER TYPE state_new RENAME TO state;
--> ALTER TYPE
DROP TYPE state_old;
--> DROP TYPE
ALTER TABLE job ALTER s SET DEFAULT 'c';
--> ALTER TABLE
COMMIT;
--> COMMIT
SELECT * FROM job ORDER BY s;
--> [s -]
--> c
--> a
ALTER TABLE job ALTER s TYPE text;
--> ALTER TABLE
INSERT INTO job DEFAULT VALUES RETURNING s;
--> [s text]
--> c
CREATE TYPE nothing AS ENUM ();
--> CREATE TYPE
ALTER TYPE nothing ADD VALUE 'one';
--> ALTER TYPE
SELECT 'one'::nothing;
--> [nothing -]
--> one
-- Domains.
CREATE DOMAIN positive AS int DEFAULT 1 CHECK (VALUE > 0);
--> CREATE DOMAIN
CREATE DOMAIN small AS positive NOT NULL CONSTRAINT under CHECK (VALUE < 10);
--> CREATE DOMAIN
CREATE DOMAIN code varchar(3) CHECK (value ~ '^[a-z]+$') CHECK (value <> 'no');
--> CREATE DOMAIN
CREATE DOMAIN bad AS record;
--> ERROR 42804
CREATE DOMAIN bad AS int NULL NOT NULL;
--> ERROR 42601
CREATE DOMAIN bad AS int DEFAULT 1 DEFAULT 2;
--> ERROR 42601
CREATE DOMAIN bad AS int DEFAULT 'x';
--> ERROR 22P02
CREATE DOMAIN bad AS int UNIQUE;
--> ERROR 42601
CREATE DOMAIN bad AS int CHECK (x > 0);
--> ERROR 42703
CREATE DOMAIN bad AS int CHECK (VALUE);
--> ERROR 42804
CREATE DOMAIN bad AS int CHECK (VALUE IN (SELECT 1));
--> ERROR 0A000
CREATE DOMAIN bad AS int CONSTRAINT c CHECK (true) CONSTRAINT c CHECK (true);
--> ERROR 42710
CREATE DOMAIN bad AS int CHECK (true) DEFERRABLE;
--> ERROR 0A000
CREATE TABLE d (p positive, s small, c code);
--> CREATE TABLE
INSERT INTO d DEFAULT VALUES;
--> INSERT 0 1
INSERT INTO d VALUES (5, 7, 'abc'), (NULL, 2, NULL);
--> INSERT 0 2
INSERT INTO d VALUES (0, 1);
--> ERROR 23514
INSERT INTO d VALUES (1, NULL);
--> ERROR 23502
INSERT INTO d VALUES (1, 1, 'no');
--> ERROR 23514
ALTER DOMAIN positive ADD CHECK (VALUE < 7);
--> ERROR 23514
ALTER DOMAIN positive ADD CONSTRAINT low CHECK (VALUE < 7) NOT VALID;
--> ALTER DOMAIN
INSERT INTO d VALUES (8, 1);
--> ERROR 23514
ALTER DOMAIN positive VALIDATE CONSTRAINT low;
--> ERROR 23514
ALTER DOMAIN positive RENAME CONSTRAINT low TO lower;
--> ALTER DOMAIN
ALTER DOMAIN positive RENAME CONSTRAINT low TO lower;
--> ERROR 42704
ALTER DOMAIN positive ADD CONSTRAINT lower CHECK (true);
--> ERROR 42710
COMMENT ON CONSTRAINT lower ON DOMAIN positive IS 'x';
--> COMMENT
COMMENT ON DOMAIN positive IS 'x';
--> COMMENT
ALTER DOMAIN positive DROP CONSTRAINT lower;
--> ALTER DOMAIN
ALTER DOMAIN positive DROP CONSTRAINT lower;
--> ERROR 42704
ALTER DOMAIN positive DROP CONSTRAINT IF EXISTS lower;
--> ALTER DOMAIN
ALTER DOMAIN positive SET NOT NULL;
--> ERROR 23502
ALTER DOMAIN positive SET DEFAULT 8;
--> ALTER DOMAIN
ALTER DOMAIN small DROP NOT NULL;
--> ALTER DOMAIN
ALTER DOMAIN small DROP DEFAULT;
--> ALTER DOMAIN
INSERT INTO d DEFAULT VALUES;
--> INSERT 0 1
ALTER DOMAIN small ADD NOT NULL;
--> ERROR 23502
ALTER DOMAIN job SET DEFAULT 1;
--> ERROR 42809
ALTER TABLE d ADD q positive, ADD r code DEFAULT 'x';
--> ALTER TABLE
ALTER TABLE d ADD z code DEFAULT 'no';
--> ERROR 23514
SELECT * FROM d ORDER BY p;
--> [p integer, s integer, c character varying(3), q integer, r character varying(3)]
--> 1|1|NULL|8|x
--> 5|7|abc|8|x
--> 8|NULL|NULL|8|x
--> NULL|2|NULL|8|x
CREATE DOMAIN needed AS text NOT NULL;
--> CREATE DOMAIN
ALTER TABLE d ADD n needed;
--> ERROR 23502
CREATE TABLE empty (a int);
--> CREATE TABLE
ALTER TABLE empty ADD n needed;
--> ALTER TABLE
ALTER TABLE d ALTER c TYPE needed;
--> ERROR 23502
ALTER TABLE d ALTER r TYPE needed, ALTER q TYPE int, ALTER c TYPE text;
--> ALTER TABLE
INSERT INTO d (q, c) VALUES (-1, 'no') RETURNING *;
--> [p integer, s integer, c text, q integer, r text]
--> 8|NULL|no|-1|x
CREATE TABLE checked (a int CHECK (a::positive IS NOT NULL));
--> CREATE TABLE
INSERT INTO checked VALUES (50);
--> INSERT 0 1
ALTER DOMAIN positive ADD CONSTRAINT modest CHECK (VALUE < 20);
--> ALTER DOMAIN
INSERT INTO checked VALUES (50);
--> ERROR 23514
CREATE TABLE lists (l positive[]);
--> CREATE TABLE
ALTER DOMAIN positive ADD CHECK (VALUE <> 15);
--> ERROR 0A000
CREATE FUNCTION even(int) RETURNS bool LANGUAGE sql RETURN $1 % 2 = 0;
--> CREATE FUNCTION
CREATE DOMAIN paired AS int CHECK (even(VALUE)) CHECK (VALUE > 0);
--> CREATE DOMAIN
DROP FUNCTION even;
--> ERROR 2BP01
DROP FUNCTION even CASCADE;
--> DROP FUNCTION
SELECT 3::paired;
--> [paired integer]
--> 3
SELECT 0::paired;
--> ERROR 23514
DROP DOMAIN positive;
--> ERROR 2BP01
DROP DOMAIN positive CASCADE;
--> DROP DOMAIN
SELECT * FROM d ORDER BY c;
--> [c text, q integer, r text]
--> abc|8|x
--> no|-1|x
--> NULL|8|x
--> NULL|8|x
--> NULL|8|x
-- Composite types.
CREATE TYPE pair AS (a int, b text);
--> CREATE TYPE
CREATE TYPE pair AS (a int);
--> ERROR 42710
CREATE TABLE pair (a int);
--> ERROR 42P07
CREATE TYPE bad AS (a int, a int);
--> ERROR 42701
CREATE TABLE holder (p pair, ps pair[]);
--> CREATE TABLE
INSERT INTO holder VALUES ((1, 'x'), ARRAY[(2, 'y')::pair]);
--> INSERT 0 1
CREATE VIEW firsts AS SELECT (p).a FROM holder;
--> CREATE VIEW
ALTER TYPE pair ADD ATTRIBUTE c state, ADD ATTRIBUTE d int;
--> ALTER TYPE
INSERT INTO holder VALUES ((3, 'z', 'a', 4), NULL);
--> INSERT 0 1
ALTER TYPE pair RENAME ATTRIBUTE a TO first;
--> ALTER TYPE
ALTER TYPE state RENAME VALUE 'a' TO 'A';
--> ALTER TYPE
SELECT *, (p).first, (p).c, p = (1, 'x', NULL, NULL)::pair FROM holder ORDER BY 1;
--> [p -, ps -, first integer, c -, ?column? boolean]
--> (1,x,,)|{"(2,y,,)"}|1|NULL|t
--> (3,z,A,4)|NULL|3|A|f
ALTER TYPE pair DROP ATTRIBUTE b;
--> ALTER TYPE
SELECT *, (p).* FROM holder ORDER BY 1;
--> [p -, ps -, first integer, c -, d integer]
--> (1,,)|{"(2,,)"}|1|NULL|NULL
--> (3,A,4)|NULL|3|A|4
SELECT * FROM firsts ORDER BY 1;
--> [a integer]
--> 1
--> 3
ALTER TYPE pair DROP ATTRIBUTE first;
--> ERROR 2BP01
ALTER TYPE pair ALTER ATTRIBUTE d TYPE text;
--> ERROR 0A000
ALTER TYPE pair ADD ATTRIBUTE e pair;
--> ERROR 42P16
ALTER TYPE pair ADD ATTRIBUTE e holder;
--> ERROR 42P16
ALTER TYPE pair DROP ATTRIBUTE nosuch;
--> ERROR 42703
ALTER TYPE holder ADD ATTRIBUTE e int;
--> ERROR 42809
ALTER TABLE pair ADD e int;
--> ERROR 42809
ALTER TABLE pair RENAME TO x;
--> ERROR 42809
ALTER TYPE pair RENAME TO triple;
--> ALTER TYPE
COMMENT ON COLUMN triple.d IS 'x';
--> COMMENT
SELECT * FROM triple;
--> ERROR 42809
INSERT INTO triple VALUES (1);
--> ERROR 42809
DROP TABLE triple;
--> ERROR 42809
DROP TYPE state CASCADE;
--> DROP TYPE
SELECT * FROM holder ORDER BY 1;
--> [p -, ps -]
--> (1,)|{"(2,)"}
--> (3,4)|NULL
CREATE TYPE loose AS (a int);
--> CREATE TYPE
ALTER TYPE loose ALTER ATTRIBUTE a TYPE date;
--> ALTER TYPE
SELECT ROW('2024-01-01')::loose;
--> [row -]
--> (2024-01-01)
CREATE TABLE nest (h empty);
--> CREATE TABLE
ALTER TABLE empty ALTER a TYPE text;
--> ERROR 0A000
ALTER TABLE empty ADD b int DEFAULT 1;
--> ERROR 0A000
ALTER TABLE empty ADD b int;
--> ALTER TABLE
DROP TABLE empty;
--> ERROR 2BP01
DROP TABLE empty CASCADE;
--> DROP TABLE
DROP TYPE triple CASCADE;
--> DROP TYPE
SELECT count(*) FROM holder;
--> [count bigint]
--> 2
-- Stored SQL follows the shape of a row type.
CREATE TYPE spot AS (x int, y int, z int);
--> CREATE TYPE
CREATE TABLE map (s spot DEFAULT ROW(1, 2, 3) CHECK ((s).y > 0), id int);
--> CREATE TABLE
CREATE INDEX map_y ON map (((s).y));
--> CREATE INDEX
CREATE VIEW built AS SELECT ROW(id, 5, 6)::spot AS s, '(7,8,9)'::spot AS c, m, (s).z FROM map m;
--> CREATE VIEW
CREATE FUNCTION first_id() RETURNS int LANGUAGE sql RETURN (SELECT min(id) FROM map);
--> CREATE FUNCTION
INSERT INTO map (id) VALUES (4);
--> INSERT 0 1
ALTER TYPE spot DROP ATTRIBUTE y;
--> ERROR 2BP01
ALTER TYPE spot DROP ATTRIBUTE x, ADD ATTRIBUTE w text;
--> ALTER TYPE
ALTER TABLE map ADD extra int;
--> ALTER TABLE
INSERT INTO map (id) VALUES (5);
--> INSERT 0 1
SELECT * FROM built ORDER BY 1;
--> [s -, c -, m -, z integer]
--> (5,6,)|(8,9,)|("(2,3,)",4,)|3
--> (5,6,)|(8,9,)|("(2,3,)",5,)|3
ALTER TYPE spot DROP ATTRIBUTE y CASCADE;
--> ALTER TYPE
ALTER TABLE map DROP extra;
--> ALTER TABLE
SELECT *, to_regclass('map_y') FROM built ORDER BY m;
--> [s -, c -, m -, z integer, to_regclass regclass]
--> (6,)|(9,)|("(3,)",4)|3|NULL
--> (6,)|(9,)|("(3,)",5)|3|NULL
DROP VIEW built;
--> DROP VIEW
ALTER TABLE map ALTER id TYPE bigint;
--> ERROR 0A000
ALTER TABLE map DROP id;
--> ERROR 2BP01
ALTER TABLE map DROP id CASCADE;
--> ALTER TABLE
SELECT first_id();
--> ERROR 42883
-- A new label cannot be used until it has been committed.
BEGIN;
--> BEGIN
ALTER TYPE nothing ADD VALUE 'two';
--> ALTER TYPE
SELECT 'two'::nothing;
--> ERROR 55P04
ROLLBACK;
--> ROLLBACK
BEGIN;
--> BEGIN
CREATE TYPE young AS ENUM ('a');
--> CREATE TYPE
ALTER TYPE young ADD VALUE 'b';
--> ALTER TYPE
ALTER TYPE nothing ADD VALUE 'two';
--> ALTER TYPE
SELECT 'b'::young, 'one'::nothing;
--> [young -, nothing -]
--> b|one
COMMIT;
--> COMMIT
SELECT 'two'::nothing;
--> [nothing -]
--> two
