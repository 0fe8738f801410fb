-- What is asked of a format fixture. Each has a copy of this, with PostgreSQL's answers.
\connect postgres;
SELECT rolname, rolinherit, rolcreatedb, rolcanlogin, rolconnlimit, rolvaliduntil, left(rolpassword, 13), shobj_description(oid, 'pg_authid')
  FROM pg_authid WHERE rolname LIKE 'fixture%' ORDER BY 1;
--> [rolname name, rolinherit boolean, rolcreatedb boolean, rolcanlogin boolean, rolconnlimit integer, rolvaliduntil timestamp with time zone, left text, shobj_description text]
--> fixture_group|f|t|f|-1|NULL|NULL|NULL
--> fixture_user|t|f|t|7|2999-01-01 00:00:00+00|SCRAM-SHA-256|a user
SELECT roleid::regrole, member::regrole, admin_option, inherit_option, set_option FROM pg_auth_members WHERE member = 'fixture_user'::regrole;
--> [roleid regrole, member regrole, admin_option boolean, inherit_option boolean, set_option boolean]
--> fixture_group|fixture_user|t|t|f
SELECT datname, datcollate, datconnlimit, has_database_privilege('fixture_group', oid, 'CREATE'), shobj_description(oid, 'pg_database')
  FROM pg_database WHERE datname LIKE 'fixture%' ORDER BY 1;
--> [datname name, datcollate text, datconnlimit integer, has_database_privilege boolean, shobj_description text]
--> fixture|C|50|t|a copy
--> fixture_source|C|-1|f|NULL
SELECT setconfig FROM pg_db_role_setting WHERE setrole = 'fixture_user'::regrole;
--> [setconfig text[]]
--> {work_mem=8MB}
\connect fixture_source;
SELECT count(*), md5(string_agg(r::text, '' ORDER BY n)) FROM copied r;
--> [count bigint, md5 text]
--> 101|33cc5c73481ec8838697e5d2351f1e4f
\connect fixture;
SELECT string_agg(oid::regclass || ':' || relkind::text, ' ' ORDER BY oid::regclass::text) FROM pg_class
  WHERE relnamespace IN ('public'::regnamespace, 'shop'::regnamespace) AND relname NOT LIKE 'typed\_%idx';
--> [string_agg text]
--> copied:r copied_n_idx:i deep:i emptied:r encoded:r encoded_id_idx:i fresh:m hit:m large:r large_segments:r large_segments_inside_id_idx:i logged:r paged:r paged_pkey:i pair:c sales:r shop.bills:v shop.by_name:i shop.customers:r shop.customers_email_key:i shop.customers_id_seq:S shop.customers_pkey:i shop.noted:i shop.orders:r shop.orders_pkey:i shop.tickets:S shrinking:r totals:m typed:r typed_segments:r unfilled:m
SELECT extname FROM pg_extension ORDER BY 1;
--> [extname name]
--> citext
--> plpgsql
SELECT nspowner::regrole FROM pg_namespace WHERE nspname = 'shop';
--> [nspowner regrole]
--> fixture_group
SELECT enum_range(NULL::mood), format_type(typbasetype, typtypmod), typnotnull, typdefault FROM pg_type WHERE typname = 'amount';
--> [enum_range -, format_type text, typnotnull boolean, typdefault text]
--> {low,even,high}|numeric(9,2)|t|1
SELECT data_type, start_value, min_value, max_value, increment_by, cycle, last_value FROM pg_sequences WHERE sequencename = 'tickets';
--> [data_type regtype, start_value bigint, min_value bigint, max_value bigint, increment_by bigint, cycle boolean, last_value bigint]
--> smallint|100|0|100|-5|t|50
SELECT table_name, column_name, data_type, is_nullable, collation_name, column_default, identity_generation, generation_expression
  FROM information_schema.columns WHERE table_schema = 'shop' ORDER BY table_name, ordinal_position;
--> [table_name name, column_name name, data_type character varying, is_nullable character varying(3), collation_name name, column_default character varying, identity_generation character varying, generation_expression character varying]
--> bills|name|text|YES|de-x-icu|NULL|NULL|NULL
--> bills|due|numeric|YES|NULL|NULL|NULL|NULL
--> customers|id|integer|NO|NULL|NULL|ALWAYS|NULL
--> customers|name|text|NO|de-x-icu|NULL|NULL|NULL
--> customers|email|USER-DEFINED|YES|NULL|NULL|NULL|NULL
--> customers|since|date|YES|NULL|'2020-02-29'::date|NULL|NULL
--> orders|id|integer|NO|NULL|NULL|NULL|NULL
--> orders|total|numeric|NO|NULL|NULL|NULL|NULL
--> orders|doubled|numeric|YES|NULL|NULL|NULL|((total)::numeric * (2)::numeric)
--> orders|customer|integer|YES|NULL|NULL|NULL|NULL
--> orders|note|text|YES|NULL|'none'::text|NULL|NULL
SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace IN ('public'::regnamespace, 'shop'::regnamespace) ORDER BY 1;
--> [conname name, pg_get_constraintdef text]
--> amount_check|CHECK ((VALUE >= (0)::numeric))
--> amount_not_null|NOT NULL
--> customers_email_key|UNIQUE NULLS NOT DISTINCT (email)
--> customers_id_not_null|NOT NULL id
--> customers_name_not_null|NOT NULL name
--> customers_pkey|PRIMARY KEY (id)
--> orders_customer_fkey|FOREIGN KEY (customer) REFERENCES shop.customers(id) MATCH FULL ON DELETE CASCADE DEFERRABLE INITIALLY DEFERRED
--> orders_id_not_null|NOT NULL id
--> orders_pkey|PRIMARY KEY (id)
--> orders_total_check|CHECK (((total)::numeric < (1000)::numeric))
--> paged_id_not_null|NOT NULL id
--> paged_pkey|PRIMARY KEY (id)
SELECT indexdef FROM pg_indexes WHERE schemaname = 'shop' ORDER BY 1;
--> [indexdef text]
--> CREATE INDEX by_name ON shop.customers USING btree (name DESC NULLS LAST) INCLUDE (id)
--> CREATE INDEX noted ON shop.orders USING btree (lower(note) text_pattern_ops) WHERE ((total)::numeric > (5)::numeric)
--> CREATE UNIQUE INDEX customers_email_key ON shop.customers USING btree (email) NULLS NOT DISTINCT
--> CREATE UNIQUE INDEX customers_pkey ON shop.customers USING btree (id)
--> CREATE UNIQUE INDEX orders_pkey ON shop.orders USING btree (id)
SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace = 'shop'::regnamespace ORDER BY proname;
--> [pg_get_functiondef text]
--> CREATE OR REPLACE PROCEDURE shop.count_orders(OUT n bigint)
-->  LANGUAGE sql
--> BEGIN ATOMIC
-->  SELECT count(*) AS count
-->     FROM shop.orders;
--> END
-->
--> CREATE OR REPLACE FUNCTION shop.shout()
-->  RETURNS trigger
-->  LANGUAGE plpgsql
-->  SECURITY DEFINER
-->  SET search_path TO 'shop'
--> AS $function$ BEGIN NEW.note := upper(NEW.note) || TG_ARGV[0]; RETURN NEW; END $function$
-->
--> CREATE OR REPLACE FUNCTION shop.taxed(total numeric, rate numeric DEFAULT 0.2)
-->  RETURNS numeric
-->  LANGUAGE sql
-->  IMMUTABLE STRICT
--> RETURN (total * ((1)::numeric + rate))
-->
SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal;
--> [pg_get_triggerdef text]
--> CREATE TRIGGER shouting BEFORE INSERT OR UPDATE OF note ON shop.orders FOR EACH ROW WHEN (((new.total)::numeric > (5)::numeric)) EXECUTE FUNCTION shop.shout('!')
SELECT pg_get_viewdef('shop.bills'), col_description('shop.orders'::regclass, 2);
--> [pg_get_viewdef text, col_description text]
-->  SELECT c.name,
-->     sum(shop.taxed((o.total)::numeric)) AS due
-->    FROM (shop.customers c
-->      JOIN shop.orders o ON ((o.customer = c.id)))
-->   GROUP BY c.name;|before tax
SELECT relname, reloptions FROM pg_class WHERE relname IN ('bills', 'customers') ORDER BY 1;
--> [relname name, reloptions text[]]
--> bills|{security_barrier=true}
--> customers|{fillfactor=70}
SELECT has_table_privilege('fixture_user', 'shop.orders', 'SELECT WITH GRANT OPTION'), has_column_privilege('fixture_user', 'shop.orders', 'note', 'UPDATE'),
  has_column_privilege('fixture_user', 'shop.orders', 'total', 'UPDATE');
--> [has_table_privilege boolean, has_column_privilege boolean, has_column_privilege boolean]
--> t|t|f
SELECT defaclobjtype, split_part(defaclacl::text, '/', 1) FROM pg_default_acl;
--> [defaclobjtype "char", split_part text]
--> r|{fixture_group=r
DROP FUNCTION shop.taxed;
--> ERROR 2BP01
CREATE FUNCTION digest(relation text) RETURNS text LANGUAGE plpgsql AS $$ DECLARE result text; BEGIN
  EXECUTE format('SELECT count(*) || '' '' || md5(coalesce(string_agg(r::text, '''' ORDER BY r::text), '''')) FROM %s r', relation) INTO result;
  RETURN result; END $$;
--> CREATE FUNCTION
CREATE VIEW digests AS SELECT name, digest(name) FROM unnest('{copied, shop.customers, shop.orders, shop.bills, typed, typed_segments, encoded, large,
  large_segments, paged, sales, totals, hit, fresh, shrinking, emptied, logged}'::text[]) name;
--> CREATE VIEW
TABLE digests;
--> [name text, digest text]
--> copied|90 f7e0e84edb14f266da684f93117eb7cc
--> shop.customers|3 26aaebe7894494532546b3da1e5491b2
--> shop.orders|10 7742105c6ffcac8f313bff33e2370d3c
--> shop.bills|3 ff58f840c33b165cc2864ed6a714eeae
--> typed|4 2d4425386a6901844c2f4f85d624f72b
--> typed_segments|80 528a2769021766489faea5bcd4bd8c05
--> encoded|664 b62fe8c878db2c84be79fecc38d12091
--> large|3 12c506799ac4f7b60b72fc0e76d7c487
--> large_segments|150 80834053b96edc9e92a5d3cd294a57e6
--> paged|1099 064ba57b3c603471f1bce80f904e5e4d
--> sales|281 58d4b947452075f96d1187dc991c488a
--> totals|7 2abc29d46b24565222c3a232621da034
--> hit|1 07f522f3d10fff45977b245c12eda32e
--> fresh|4 083f660f4c10741b8597f34e86b9e809
--> shrinking|10 440d6bd8055a7a491412b7c9feca2279
--> emptied|0 d41d8cd98f00b204e9800998ecf8427e
--> logged|61 5bd635a25b52dc950fbefc8d524c94a9
SELECT * FROM typed ORDER BY id;
--> [id integer, bool boolean, bytea bytea, letter "char", name name, int8 bigint, int2 smallint, text text, oid oid, tid tid, xid xid, float4 real, float8 double precision, bpchar character(4), varchar character varying(9), date date, timestamp timestamp without time zone, timestamptz timestamp with time zone, interval interval, numeric numeric, time time without time zone, timetz time with time zone, uuid uuid, json json, jsonb jsonb, inet inet, cidr cidr, aclitem aclitem, refcursor refcursor, citext -, regclass regclass, regtype regtype, regnamespace regnamespace, regproc regproc, regprocedure regprocedure, regrole regrole, regoper regoper, regoperator regoperator, regconfig regconfig, regdictionary regdictionary, regcollation regcollation, pg_lsn pg_lsn, mood -, pair -, grid integer[]]
--> 1|t|\x00ff|a|name|9223372036854775807|32767|größer 大|4294967295|(7,3)|99|1.5|1e+300|ab  |varying|2024-02-29|2024-02-29 12:34:56.789|1969-12-31 22:59:59+00|1 year 2 days 03:04:05.6|123456789012345678901234567890.0123456789|23:59:59.999999|01:02:03-08|01234567-89ab-cdef-0123-456789abcdef|{"b": 1,  "a": [2]}|{"": -1000000000000000000000000000000, "b": [1.50, null, true, false], "aa": {"c": "d"}}|10.1.2.3/8|2001:db8::/32|fixture_user=r*w/fixture_group|cursor|MiXed|shop.orders|mood|shop|shop.taxed|abs(integer)|fixture_user|||/|+(integer,integer)|-|-|"C"|16/B374D848|even|(high,"{a,NULL}")|[0:1][1:2]={{1,2},{NULL,4}}
--> 2|f|\x|NULL|NULL|-9223372036854775808|-32768||NULL|NULL|NULL|NaN|-0|NULL|NULL|-infinity|infinity|4713-01-01 00:00:00+00 BC|-1 mons +1 day|NaN|NULL|NULL|NULL|NULL|"text"|::1|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|low|NULL|{}
--> 3|NULL|NULL|NULL|NULL|0|0|long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long long |NULL|NULL|NULL|-Infinity|5e-324|NULL|NULL|0001-01-01 BC|NULL|NULL|infinity|-Infinity|NULL|NULL|NULL|NULL|[]|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|high|NULL|NULL
--> 4|NULL|NULL|NULL|NULL|-1|-1|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|-0.050|NULL|NULL|NULL|NULL|0|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
SELECT name FROM shop.customers ORDER BY name DESC NULLS LAST;
--> [name text]
--> Zebra
--> birne
--> Äpfel
SELECT * FROM encoded WHERE id IN (3, 4, 405, 485, 701, 850) ORDER BY id;
--> [id integer, constant integer, absent integer, sparse integer, small bigint, whole bigint, seconds bigint, outliers bigint, few bigint, price double precision, narrow real, raw double precision, money numeric(8,2), scales numeric, wide numeric, colour text, email text, bytes bytea]
--> 4|42|NULL|4|729|2918322085844739860|800000069000000|229|758855882668719729|97.29|97.29|2.5295196088957322e-23|97.29|1|4|red|user9729@example.com|\x0a87ff679a2f3e71
--> 485|42|NULL|NULL|203|-6806615861683444555|800004853000000|151047260948208203|901255563090117366|NaN|82.03|5.034908698273606e-24|82.03|69.3|485|blue|user8203@example.com|\x0218a0aefd1d1a4b
--> 701|42|NULL|1|320|3793482883080189325|800007030000000|320|886263699231969848|53.2|53.2|2.711844774986451e-23|53.20|100.1|701|changed|user5320@example.com|\x0b4a528955b84f58
--> 850|42|NULL|NULL|689|-6991211988990364782|800008589000000|189|1066434503623691823|56.89|56.89|4.650333433050856e-24|56.89|121.43|850000000000000000000000000000000|red|user5689@example.com|\x01efa39bcaec6f39
SELECT id FROM paged WHERE repeat(note, 5) || id = repeat('f', 1000) || 5 AND id <= 150;
--> [id integer]
--> 5
SELECT id, substr(lz4, 65530, 12), substr(zstd, 65530, 12) FROM large ORDER BY id;
--> [id integer, substr text, substr text]
--> 1||
--> 2||
--> 3|e1b18b6f457c|e1b18b6f457c
TABLE unfilled;
--> ERROR 55000

-- It takes writes.
INSERT INTO shop.customers (name) VALUES ('twice without an address');
--> ERROR 23505
INSERT INTO shop.customers (name, email) VALUES ('the same address', 'z@EXAMPLE.com');
--> ERROR 23505
INSERT INTO shop.orders (id, customer) VALUES (11, 99);
--> ERROR 23503
INSERT INTO shop.orders (id, customer, total) VALUES (11, 1, -1);
--> ERROR 23514
INSERT INTO shop.orders (id, customer, total) VALUES (11, 1, 6) RETURNING *;
--> [id integer, total numeric(9,2), doubled numeric, customer integer, note text]
--> 11|6.00|12.00|1|NONE!
BEGIN; INSERT INTO shop.customers (name, email) VALUES ('new', 'new') RETURNING id > 3; ROLLBACK;
--> BEGIN
--> [?column? boolean]
--> t
--> ROLLBACK
DELETE FROM shop.customers WHERE id = 2;
--> DELETE 1
CALL shop.count_orders(NULL);
--> [n bigint]
--> 7
SELECT nextval('shop.tickets');
--> [nextval bigint]
--> 45
INSERT INTO paged VALUES (1300, 0, 'taken');
--> ERROR 23505
INSERT INTO paged SELECT -g, g % 2, 'free' FROM generate_series(1, 50) g;
--> INSERT 0 50
UPDATE encoded SET small = -1 WHERE id % 100 = 0;
--> UPDATE 8
UPDATE large SET id = -id, plain = plain || '!' WHERE id = 3;
--> UPDATE 1
INSERT INTO typed SELECT * FROM typed;
--> INSERT 0 4
INSERT INTO emptied SELECT generate_series(1, 5000);
--> INSERT 0 5000
INSERT INTO shrinking SELECT g, repeat('y', 500) FROM generate_series(11, 50) g;
--> INSERT 0 40
REFRESH MATERIALIZED VIEW totals;
--> REFRESH MATERIALIZED VIEW
REFRESH MATERIALIZED VIEW hit;
--> REFRESH MATERIALIZED VIEW
VACUUM (FREEZE) paged, encoded, large, sales, copied;
--> VACUUM
\crash;
\connect fixture;
TABLE digests;
--> [name text, digest text]
--> copied|90 f7e0e84edb14f266da684f93117eb7cc
--> shop.customers|2 8030a3cb0063e917ef841a2174540128
--> shop.orders|7 060dab4af1dea40fdc4086535c4530de
--> shop.bills|2 62966bdf49d6f16ed38d0280147e3987
--> typed|8 c92048a1d7644c8fe9b17fa0f5044eda
--> typed_segments|80 528a2769021766489faea5bcd4bd8c05
--> encoded|664 15b1122bebd6980671e49eafc06c2e1d
--> large|3 9a31c99d83e96e55dd03bc279062a081
--> large_segments|150 80834053b96edc9e92a5d3cd294a57e6
--> paged|1149 0271098f63b8df9c180479e7c126b9a8
--> sales|281 58d4b947452075f96d1187dc991c488a
--> totals|9 ab058820a264da001204400bc365904b
--> hit|28 ddbbc79e3c57e5e40f8079ef7c01a19f
--> fresh|4 083f660f4c10741b8597f34e86b9e809
--> shrinking|50 335ae4f73563a7a2efcb769bcf6d0074
--> emptied|5000 b13d4219897d11229a56fc420eeb9cdd
--> logged|61 5bd635a25b52dc950fbefc8d524c94a9
