-- session
CREATE TABLE items (id int PRIMARY KEY, name varchar(5));
--> CREATE TABLE
CREATE SEQUENCE tick;
--> CREATE SEQUENCE
PREPARE put (int, text) AS INSERT INTO items VALUES ($1, $2);
--> PREPARE
EXECUTE put(1, 'one');
--> INSERT 0 1
EXECUTE put(1.6, 'two');
--> INSERT 0 1
EXECUTE put(3, 'too long');
--> ERROR 22001
EXECUTE put(3);
--> ERROR 42601
EXECUTE put(true, 'x');
--> ERROR 42804
EXECUTE put((SELECT 1), 'x');
--> ERROR 0A000
PREPARE put AS SELECT 1;
--> ERROR 42P05
PREPARE twice AS SELECT $1::bigint + $1 AS n FROM items;
--> PREPARE
EXECUTE twice(nextval('tick'));
--> [n bigint]
--> 2
--> 2
EXECUTE twice(NULL);
--> [n bigint]
--> NULL
--> NULL
PREPARE vague AS SELECT $2::int;
--> ERROR 42P18
PREPARE rename (int) AS UPDATE items SET name = $2 WHERE id = $1 RETURNING *;
--> PREPARE
EXECUTE rename(2, 'deux');
--> [id integer, name character varying(5)]
--> 2|deux
PREPARE page (int) AS SELECT * FROM items ORDER BY id LIMIT $1;
--> PREPARE
CREATE TEMP TABLE copied AS EXECUTE page(1);
--> SELECT 1
SELECT * FROM copied;
--> [id integer, name character varying(5)]
--> 1|one
CREATE TABLE wrong AS EXECUTE put(5, 'five');
--> ERROR 42809
BEGIN;
--> BEGIN
PREPARE survivor AS SELECT 'kept';
--> PREPARE
ROLLBACK;
--> ROLLBACK
EXECUTE survivor;
--> [?column? text]
--> kept
DROP TABLE items;
--> DROP TABLE
EXECUTE page(1);
--> ERROR 42P01
CREATE TABLE items (id bigint);
--> CREATE TABLE
EXECUTE page(1);
--> ERROR 0A000
DEALLOCATE page;
--> DEALLOCATE
EXECUTE page(1);
--> ERROR 26000
SET application_name = 'before';
--> SET
BEGIN;
--> BEGIN
DISCARD ALL;
--> ERROR 25001
ROLLBACK;
--> ROLLBACK
DISCARD ALL;
--> DISCARD ALL
EXECUTE survivor;
--> ERROR 26000
SELECT currval('tick');
--> ERROR 55000
SELECT * FROM copied;
--> ERROR 42P01
SELECT current_setting('application_name') = 'before';
--> [?column? boolean]
--> f
