CREATE TABLE t (id int NOT NULL, name text, price numeric(6,2) DEFAULT 9.5, at timestamptz);
--> CREATE TABLE
COPY t FROM STDIN;
1	tab\there	1.005	2024-01-01 10:00+02
2	\N	\N	\N
3	back\\slash\nline	0	epoch
\.
--> COPY 3
COPY t (name, id) FROM STDIN (FORMAT csv, HEADER);
name,id
"comma, ""quote""",4
"two
lines",5
"",6
,7
naïve ☃,8
\.
--> COPY 5
SELECT * FROM t ORDER BY id;
--> [id integer, name text, price numeric(6,2), at timestamp with time zone]
--> 1|tab	here|1.01|2024-01-01 08:00:00+00
--> 2|NULL|NULL|NULL
--> 3|back\slash
--> line|0.00|1970-01-01 00:00:00+00
--> 4|comma, "quote"|9.50|NULL
--> 5|two
--> lines|9.50|NULL
--> 6||9.50|NULL
--> 7|NULL|9.50|NULL
--> 8|naïve ☃|9.50|NULL
COPY t TO STDOUT;
--> 1	tab\there	1.01	2024-01-01 08:00:00+00
--> 2	\N	\N	\N
--> 3	back\\slash\nline	0.00	1970-01-01 00:00:00+00
--> 4	comma, "quote"	9.50	\N
--> 5	two\nlines	9.50	\N
--> 6		9.50	\N
--> 7	\N	9.50	\N
--> 8	naïve ☃	9.50	\N
--> COPY 8
COPY (SELECT id, name FROM t WHERE id > 3 ORDER BY id DESC) TO STDOUT (FORMAT csv, HEADER, DELIMITER ';');
--> id;name
--> 8;naïve ☃
--> 7;
--> 6;""
--> 5;"two
--> lines"
--> 4;"comma, ""quote"""
--> COPY 5

-- A bad row is named, and loads nothing.
COPY t (id, price) FROM STDIN (FORMAT csv);
9,1
10,cheap
eleven,1
\.
--> ERROR 22P02
--> COPY t, line 2, column price: "cheap"
COPY t (id, price) FROM STDIN (FORMAT csv);
9,1,extra
\.
--> ERROR 22P04
--> COPY t, line 1: "9,1,extra"
COPY t (id, price) FROM STDIN;
9
\.
--> ERROR 22P04
--> COPY t, line 1: "9"
COPY t (id, name) FROM STDIN (FORMAT csv);
9,a
,b
\.
--> ERROR 23502
--> COPY t, line 2: ",b"
COPY t (id, price) FROM STDIN;
9	10000
\.
--> ERROR 22003
--> COPY t, line 1, column price: "10000"
SELECT count(*) FROM t;
--> [count bigint]
--> 8
COPY t FROM '/nonexistent/file.csv';
--> ERROR 58P01

-- FREEZE needs a table that this transaction has created or truncated.
COPY t (id) FROM STDIN (FREEZE);
9
\.
--> ERROR 55000
BEGIN;
--> BEGIN
TRUNCATE t;
--> TRUNCATE TABLE
COPY t (id) FROM STDIN (FREEZE);
9
10
\.
--> COPY 2
COMMIT;
--> COMMIT
SELECT id, price FROM t;
--> [id integer, price numeric(6,2)]
--> 9|9.50
--> 10|9.50
