-- session
CREATE DOMAIN positive AS int CHECK (VALUE > 0) NOT NULL;
--> CREATE DOMAIN
CREATE DOMAIN seven AS int DEFAULT 7 CHECK (10 / VALUE > 0);
--> CREATE DOMAIN
CREATE TABLE d (s serial, i bigint GENERATED ALWAYS AS IDENTITY (START 100), n numeric DEFAULT 1.25, t text DEFAULT 'none', v seven);
--> CREATE TABLE
COPY d FROM STDIN (DEFAULT 'D');
D	1	D	a	1
50	D	2.5	D	D
D	D	\N	\N	\N
51	2	123456789012345678901234567890.1	D	D
\.
--> COPY 4
COPY d FROM STDIN (DEFAULT 'D') WHERE s > 3;
D	D	D	D	D
D	D	D	D	D
\.
--> COPY 1
SELECT * FROM d;
--> [s integer, i bigint, n numeric, t text, v integer]
--> 1|1|1.25|a|1
--> 50|100|2.5|none|7
--> 2|101|NULL|NULL|NULL
--> 51|2|123456789012345678901234567890.1|none|7
--> 4|103|1.25|none|7

-- Defaults that share a sequence take turns row by row, the listed ones first.
CREATE SEQUENCE shared;
--> CREATE SEQUENCE
CREATE TABLE turns (a int DEFAULT nextval('shared'), b int DEFAULT nextval('shared'), c int DEFAULT currval('shared') * 10);
--> CREATE TABLE
COPY turns (b, a) FROM STDIN (DEFAULT 'D');
D	D
0	D
D	0
\.
--> COPY 3
SELECT * FROM turns;
--> [a integer, b integer, c integer]
--> 2|1|20
--> 3|0|30
--> 0|4|40
CREATE TABLE calls (n serial);
--> CREATE TABLE
CREATE FUNCTION counted() RETURNS int LANGUAGE sql AS 'INSERT INTO calls DEFAULT VALUES RETURNING n';
--> CREATE FUNCTION
CREATE TABLE once (a int DEFAULT counted());
--> CREATE TABLE
COPY once FROM STDIN (DEFAULT 'D');
D
9
D
\.
--> COPY 3
SELECT *, (SELECT count(*) FROM calls) FROM once;
--> [a integer, count bigint]
--> 1|2
--> 9|2
--> 2|2

-- Skipped rows take their values of an unlisted sequence.
CREATE TABLE k (s serial, a int, p positive, e positive[], v seven);
--> CREATE TABLE
COPY k (a, p, e) FROM STDIN (ON_ERROR ignore);
x	1	{}
2	2	{2}
3	0	{}
4	\N	{}
5	5	{5,0}
y	1	{}
7	7	\N
z	1	{}
\.
--> COPY 2
COPY k (a, p) FROM STDIN (ON_ERROR ignore, REJECT_LIMIT 1) WHERE a > 9;
9	9
10	0
11	11
\.
--> COPY 1
SELECT * FROM k;
--> [s integer, a integer, p integer, e -, v integer]
--> 2|2|2|{2}|7
--> 7|7|7|NULL|7
--> 11|11|11|NULL|7
COPY k (a, p) FROM STDIN (ON_ERROR ignore, REJECT_LIMIT 2);
x	1
1	1
1	0
1	\N
\.
--> ERROR 22P02
--> COPY k, line 4, column p: null input

-- Only a domain's own refusal is skipped, and every error names its line.
COPY k (p, v) FROM STDIN (ON_ERROR ignore);
1	1
1	0
\.
--> ERROR 22012
--> COPY k, line 2, column v: "0"
COPY k (p) FROM STDIN;
1
00
\.
--> ERROR 23514
--> COPY k, line 2, column p: "00"
COPY k (a, p) FROM STDIN (ON_ERROR ignore) WHERE 1 / a > 0;
1	1
0	1
\.
--> ERROR 22012
--> COPY k, line 2: "0	1"
COPY k (a, p) FROM STDIN WHERE 1 / a > 0;
0	1
1	0
\.
--> ERROR 22012
--> COPY k, line 1: "0	1"
CREATE TABLE g (a int CHECK (100 / (a - 3) <> 0), b int DEFAULT 1 / (random() * 0)::int, c int GENERATED ALWAYS AS (10 / a) STORED);
--> CREATE TABLE
COPY g FROM STDIN (ON_ERROR ignore);
1	1
0	1
\.
--> ERROR 22012
--> COPY g, line 2: "0	1"
COPY g FROM STDIN;
1	1
3	1
0	1
\.
--> ERROR 22012
--> COPY g, line 2: "3	1"
COPY g (a) FROM STDIN;
1
2
\.
--> ERROR 22012
--> COPY g, line 1: "1"
CREATE TABLE keyed (a int PRIMARY KEY, b text);
--> CREATE TABLE
COPY keyed FROM STDIN (FORMAT csv, HEADER, ON_ERROR ignore) WHERE a <> 2;
a,b
1,"two
lines"
2,
x,
3,
1,
4,
\.
--> ERROR 23505
--> COPY keyed, line 7
BEGIN;
--> BEGIN
TRUNCATE keyed;
--> TRUNCATE TABLE
COPY keyed (a) FROM STDIN;
1
2
2
3
\.
--> ERROR 23505
--> COPY keyed, line 3
ROLLBACK;
--> ROLLBACK
