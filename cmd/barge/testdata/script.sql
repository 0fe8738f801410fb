-- A comment; with a semicolon.
create temp table notes (id int, body text, price numeric);
copy notes from stdin; select count(*) from notes;
1	plain; 'unclosed	1.50
20	two\nlines	\N
300	日本語 é	-3
\N	tab\there\rand\001	1000000
\.
select * from notes order by id;
select price, body from notes order by id;
select 'a;b' as "odd;
name", $$c;
d$$, '' as empty /* ; */;
select id from notes where false;
select from notes;
select id from notes order by id;
copy notes (id, body) from stdin (format csv);
4,"quoted
newline"
\.
copy (select id, body from notes where id < 10 order by id) to stdout (format csv, header);
;
select 'no semicolon' as last
