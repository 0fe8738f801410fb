-- What is asked of a format fixture. Each has a copy of this, with PostgreSQL's answers.
\connect postgres;
SELECT rolname, rolinherit, rolcreatedb, rolcanlogin, rolconnlimit, rolvaliduntil, left(rolpassword, 13), shobj_description(oid, 'pg_authid')
  FROM pg_authid WHERE rolname LIKE 'fixture%' ORDER BY 1;
SELECT roleid::regrole, member::regrole, admin_option, inherit_option, set_option FROM pg_auth_members WHERE member = 'fixture_user'::regrole;
SELECT datname, datcollate, datconnlimit, has_database_privilege('fixture_group', oid, 'CREATE'), shobj_description(oid, 'pg_database')
  FROM pg_database WHERE datname LIKE 'fixture%' ORDER BY 1;
SELECT setconfig FROM pg_db_role_setting WHERE setrole = 'fixture_user'::regrole;
\connect fixture_source;
SELECT count(*), md5(string_agg(r::text, '' ORDER BY n)) FROM copied r;
\connect fixture;
SELECT string_agg(oid::regclass || ':' || relkind::text, ' ' ORDER BY oid::regclass::text) FROM pg_class
  WHERE relnamespace IN ('public'::regnamespace, 'shop'::regnamespace) AND relname NOT LIKE 'typed\_%idx';
SELECT extname FROM pg_extension ORDER BY 1;
SELECT nspowner::regrole FROM pg_namespace WHERE nspname = 'shop';
SELECT enum_range(NULL::mood), format_type(typbasetype, typtypmod), typnotnull, typdefault FROM pg_type WHERE typname = 'amount';
SELECT data_type, start_value, min_value, max_value, increment_by, cycle, last_value FROM pg_sequences WHERE sequencename = 'tickets';
SELECT table_name, column_name, data_type, is_nullable, collation_name, column_default, identity_generation, generation_expression
  FROM information_schema.columns WHERE table_schema = 'shop' ORDER BY table_name, ordinal_position;
SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace IN ('public'::regnamespace, 'shop'::regnamespace) ORDER BY 1;
SELECT indexdef FROM pg_indexes WHERE schemaname = 'shop' ORDER BY 1;
SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace = 'shop'::regnamespace ORDER BY proname;
SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal;
SELECT pg_get_viewdef('shop.bills'), col_description('shop.orders'::regclass, 2);
SELECT relname, reloptions FROM pg_class WHERE relname IN ('bills', 'customers') ORDER BY 1;
SELECT has_table_privilege('fixture_user', 'shop.orders', 'SELECT WITH GRANT OPTION'), has_column_privilege('fixture_user', 'shop.orders', 'note', 'UPDATE'),
  has_column_privilege('fixture_user', 'shop.orders', 'total', 'UPDATE');
SELECT defaclobjtype, split_part(defaclacl::text, '/', 1) FROM pg_default_acl;
DROP FUNCTION shop.taxed;
CREATE FUNCTION digest(relation text) RETURNS text LANGUAGE plpgsql AS $$ DECLARE result text; BEGIN
  EXECUTE format('SELECT count(*) || '' '' || md5(coalesce(string_agg(r::text, '''' ORDER BY r::text), '''')) FROM %s r', relation) INTO result;
  RETURN result; END $$;
CREATE VIEW digests AS SELECT name, digest(name) FROM unnest('{copied, shop.customers, shop.orders, shop.bills, typed, typed_segments, encoded, large,
  large_segments, paged, sales, totals, hit, fresh, shrinking, emptied, logged}'::text[]) name;
TABLE digests;
SELECT * FROM typed ORDER BY id;
SELECT name FROM shop.customers ORDER BY name DESC NULLS LAST;
SELECT * FROM encoded WHERE id IN (3, 4, 405, 485, 701, 850) ORDER BY id;
SELECT id FROM paged WHERE repeat(note, 5) || id = repeat('f', 1000) || 5 AND id <= 150;
SELECT id, substr(lz4, 65530, 12), substr(zstd, 65530, 12) FROM large ORDER BY id;
TABLE unfilled;

-- It takes writes.
INSERT INTO shop.customers (name) VALUES ('twice without an address');
INSERT INTO shop.customers (name, email) VALUES ('the same address', 'z@EXAMPLE.com');
INSERT INTO shop.orders (id, customer) VALUES (11, 99);
INSERT INTO shop.orders (id, customer, total) VALUES (11, 1, -1);
INSERT INTO shop.orders (id, customer, total) VALUES (11, 1, 6) RETURNING *;
BEGIN; INSERT INTO shop.customers (name, email) VALUES ('new', 'new') RETURNING id > 3; ROLLBACK;
DELETE FROM shop.customers WHERE id = 2;
CALL shop.count_orders(NULL);
SELECT nextval('shop.tickets');
INSERT INTO paged VALUES (1300, 0, 'taken');
INSERT INTO paged SELECT -g, g % 2, 'free' FROM generate_series(1, 50) g;
UPDATE encoded SET small = -1 WHERE id % 100 = 0;
UPDATE large SET id = -id, plain = plain || '!' WHERE id = 3;
INSERT INTO typed SELECT * FROM typed;
INSERT INTO emptied SELECT generate_series(1, 5000);
INSERT INTO shrinking SELECT g, repeat('y', 500) FROM generate_series(11, 50) g;
REFRESH MATERIALIZED VIEW totals;
REFRESH MATERIALIZED VIEW hit;
VACUUM (FREEZE) paged, encoded, large, sales, copied;
\crash;
\connect fixture;
TABLE digests;
