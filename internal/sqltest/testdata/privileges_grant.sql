-- session
-- What GRANT, REVOKE and changes of owner store, and how it is shown.
CREATE ROLE grant_a;
--> CREATE ROLE
CREATE ROLE grant_b;
--> CREATE ROLE
CREATE ROLE grant_c;
--> CREATE ROLE
CREATE ROLE "grant ""d""";
--> CREATE ROLE
CREATE ROLE grant_group ROLE grant_c;
--> CREATE ROLE
CREATE SCHEMA AUTHORIZATION grant_a CREATE TABLE inside (k serial PRIMARY KEY) GRANT SELECT ON inside TO grant_b;
--> CREATE SCHEMA
SELECT relname, relowner::regrole, relacl FROM pg_class WHERE relnamespace = 'grant_a'::regnamespace ORDER BY 1, 2;
--> [relname name, relowner regrole, relacl aclitem[]]
--> inside|grant_a|{grant_a=arwdDxtm/grant_a,grant_b=r/grant_a}
--> inside_k_seq|grant_a|NULL
--> inside_pkey|grant_a|NULL
GRANT CREATE ON SCHEMA public TO grant_a, grant_b;
--> GRANT
SELECT nspname, nspowner::regrole, nspacl FROM pg_namespace WHERE nspname IN ('public', 'grant_a', 'pg_catalog', 'information_schema') ORDER BY 1, 2;
--> [nspname name, nspowner regrole, nspacl aclitem[]]
--> grant_a|grant_a|NULL
--> information_schema|postgres|{postgres=UC/postgres,=U/postgres}
--> pg_catalog|postgres|{postgres=UC/postgres,=U/postgres}
--> public|pg_database_owner|{pg_database_owner=UC/pg_database_owner,=U/pg_database_owner,grant_a=C/pg_database_owner,grant_b=C/pg_database_owner}
SELECT objoid, privtype, initprivs FROM pg_init_privs WHERE classoid = 'pg_namespace'::regclass ORDER BY 1, 2;
--> [objoid oid, privtype "char", initprivs aclitem[]]
--> 11|i|{postgres=UC/postgres,=U/postgres}
--> 2200|i|{pg_database_owner=UC/pg_database_owner,=U/pg_database_owner}
SELECT relname, relacl FROM pg_class WHERE relname IN ('pg_class', 'pg_authid', 'pg_settings', 'pg_tables') ORDER BY 1;
--> [relname name, relacl aclitem[]]
--> pg_authid|{postgres=arwdDxtm/postgres}
--> pg_class|{postgres=arwdDxtm/postgres,=r/postgres}
--> pg_settings|{postgres=arwdDxtm/postgres,=rw/postgres}
--> pg_tables|{postgres=arwdDxtm/postgres,=r/postgres}
SET ROLE grant_a;
--> SET
CREATE TABLE public.t (k int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, v text, w serial);
--> CREATE TABLE
SET search_path = public;
--> SET
CREATE VIEW v AS SELECT * FROM t;
--> CREATE VIEW
CREATE MATERIALIZED VIEW m AS SELECT * FROM t;
--> SELECT 0
CREATE SEQUENCE s;
--> CREATE SEQUENCE
CREATE TYPE mood AS ENUM ('a');
--> CREATE TYPE
CREATE TYPE pair AS (a int);
--> CREATE TYPE
CREATE DOMAIN amount AS int;
--> CREATE DOMAIN
CREATE FUNCTION f(int) RETURNS int LANGUAGE sql RETURN $1;
--> CREATE FUNCTION
CREATE PROCEDURE p() LANGUAGE sql AS 'SELECT 1';
--> CREATE PROCEDURE
CREATE VIEW acls AS SELECT relname::text AS name, relowner::regrole AS owner, relacl AS acl FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relname <> 'acls'
  UNION ALL SELECT attrelid::regclass || '.' || attname, NULL, attacl FROM pg_attribute WHERE attacl IS NOT NULL AND attrelid > 16000
  UNION ALL SELECT 'type ' || typname, typowner::regrole, typacl FROM pg_type WHERE typnamespace = 'public'::regnamespace AND typname NOT LIKE '%acls'
  UNION ALL SELECT proname || '()', proowner::regrole, proacl FROM pg_proc WHERE pronamespace = 'public'::regnamespace;
--> CREATE VIEW
GRANT SELECT ON acls TO PUBLIC;
--> GRANT
SELECT * FROM acls ORDER BY 1;
--> [name text, owner regrole, acl aclitem[]]
--> f()|grant_a|NULL
--> m|grant_a|NULL
--> p()|grant_a|NULL
--> pair|grant_a|NULL
--> s|grant_a|NULL
--> t|grant_a|NULL
--> t_k_seq|grant_a|NULL
--> t_pkey|grant_a|NULL
--> t_w_seq|grant_a|NULL
--> type _amount|grant_a|NULL
--> type _m|grant_a|NULL
--> type _mood|grant_a|NULL
--> type _pair|grant_a|NULL
--> type _t|grant_a|NULL
--> type _v|grant_a|NULL
--> type amount|grant_a|NULL
--> type m|grant_a|NULL
--> type mood|grant_a|NULL
--> type pair|grant_a|NULL
--> type t|grant_a|NULL
--> type v|grant_a|NULL
--> v|grant_a|NULL
GRANT SELECT, UPDATE ON t, v TO grant_b, PUBLIC, "grant ""d""";
--> GRANT
GRANT ALL ON m TO grant_b WITH GRANT OPTION;
--> GRANT
GRANT ALL ON s TO grant_b;
--> GRANT
GRANT SELECT, INSERT ON t_w_seq TO grant_b;
--> GRANT
GRANT INSERT (v, w), ALL (k) ON t TO grant_c;
--> ERROR 42601
GRANT USAGE ON TYPE mood, pair, m TO grant_b;
--> GRANT
REVOKE ALL ON DOMAIN amount FROM PUBLIC;
--> REVOKE
REVOKE ALL ON FUNCTION f FROM PUBLIC, CURRENT_USER;
--> REVOKE
GRANT EXECUTE ON ALL PROCEDURES IN SCHEMA public TO grant_c GRANTED BY CURRENT_ROLE;
--> GRANT
SELECT * FROM acls WHERE acl IS NOT NULL ORDER BY 1;
--> [name text, owner regrole, acl aclitem[]]
--> f()|grant_a|{}
--> m|grant_a|{grant_a=arwdDxtm/grant_a,grant_b=a*r*w*d*D*x*t*m*/grant_a}
--> p()|grant_a|{=X/grant_a,grant_a=X/grant_a,grant_c=X/grant_a}
--> s|grant_a|{grant_a=rwU/grant_a,grant_b=rwU/grant_a}
--> t|grant_a|{grant_a=arwdDxtm/grant_a,grant_b=rw/grant_a,=rw/grant_a,"\"grant \"\"d\"\"\"=rw/grant_a"}
--> t_w_seq|grant_a|{grant_a=rwU/grant_a,grant_b=r/grant_a}
--> type amount|grant_a|{grant_a=U/grant_a}
--> type m|grant_a|{=U/grant_a,grant_a=U/grant_a,grant_b=U/grant_a}
--> type mood|grant_a|{=U/grant_a,grant_a=U/grant_a,grant_b=U/grant_a}
--> type pair|grant_a|{=U/grant_a,grant_a=U/grant_a,grant_b=U/grant_a}
--> v|grant_a|{grant_a=arwdDxtm/grant_a,grant_b=rw/grant_a,=rw/grant_a,"\"grant \"\"d\"\"\"=rw/grant_a"}
SELECT grantor, grantee, privilege_type, is_grantable, with_hierarchy FROM information_schema.table_privileges WHERE table_name = 'v' ORDER BY 1, 2, 3, 4;
--> [grantor name, grantee name, privilege_type character varying, is_grantable character varying(3), with_hierarchy character varying(3)]
--> grant_a|PUBLIC|SELECT|NO|YES
--> grant_a|PUBLIC|UPDATE|NO|NO
--> grant_a|grant "d"|SELECT|NO|YES
--> grant_a|grant "d"|UPDATE|NO|NO
--> grant_a|grant_a|DELETE|YES|NO
--> grant_a|grant_a|INSERT|YES|NO
--> grant_a|grant_a|REFERENCES|YES|NO
--> grant_a|grant_a|SELECT|YES|YES
--> grant_a|grant_a|TRIGGER|YES|NO
--> grant_a|grant_a|TRUNCATE|YES|NO
--> grant_a|grant_a|UPDATE|YES|NO
--> grant_a|grant_b|SELECT|NO|YES
--> grant_a|grant_b|UPDATE|NO|NO
SELECT DISTINCT grantee FROM information_schema.role_table_grants WHERE table_name = 'v' ORDER BY 1;
--> [grantee name]
--> PUBLIC
--> grant "d"
--> grant_a
--> grant_b
SELECT grantee, column_name, privilege_type, is_grantable FROM information_schema.column_privileges WHERE table_name = 't' AND column_name <> 'w' ORDER BY 1, 2, 3, 4;
--> [grantee name, column_name name, privilege_type character varying, is_grantable character varying(3)]
--> PUBLIC|k|SELECT|NO
--> PUBLIC|k|UPDATE|NO
--> PUBLIC|v|SELECT|NO
--> PUBLIC|v|UPDATE|NO
--> grant "d"|k|SELECT|NO
--> grant "d"|k|UPDATE|NO
--> grant "d"|v|SELECT|NO
--> grant "d"|v|UPDATE|NO
--> grant_a|k|INSERT|YES
--> grant_a|k|REFERENCES|YES
--> grant_a|k|SELECT|YES
--> grant_a|k|UPDATE|YES
--> grant_a|v|INSERT|YES
--> grant_a|v|REFERENCES|YES
--> grant_a|v|SELECT|YES
--> grant_a|v|UPDATE|YES
--> grant_b|k|SELECT|NO
--> grant_b|k|UPDATE|NO
--> grant_b|v|SELECT|NO
--> grant_b|v|UPDATE|NO
SELECT grantee, routine_name, privilege_type, is_grantable FROM information_schema.routine_privileges WHERE routine_schema = 'public' ORDER BY 1, 2, 3, 4;
--> [grantee name, routine_name name, privilege_type character varying, is_grantable character varying(3)]
--> PUBLIC|p|EXECUTE|NO
--> grant_a|p|EXECUTE|YES
--> grant_c|p|EXECUTE|NO
SELECT grantee, object_name, object_type, privilege_type, is_grantable FROM information_schema.usage_privileges WHERE object_schema = 'public' ORDER BY 1, 2, 3, 4;
--> [grantee name, object_name name, object_type character varying, privilege_type character varying, is_grantable character varying(3)]
--> grant_a|amount|DOMAIN|USAGE|YES
--> grant_a|s|SEQUENCE|USAGE|YES
--> grant_a|t_w_seq|SEQUENCE|USAGE|YES
--> grant_b|s|SEQUENCE|USAGE|NO
SELECT grantee, udt_name, privilege_type, is_grantable FROM information_schema.udt_privileges WHERE udt_name IN ('pair', 'mood') ORDER BY 1, 2, 3, 4;
--> [grantee name, udt_name name, privilege_type character varying, is_grantable character varying(3)]
--> PUBLIC|pair|TYPE USAGE|NO
--> grant_a|pair|TYPE USAGE|YES
--> grant_b|pair|TYPE USAGE|NO
SELECT classid::regclass, objsubid, deptype, count(*) FROM pg_shdepend WHERE refobjid = 'grant_c'::regrole AND classid <> 1261 GROUP BY 1, 2, 3 ORDER BY 1, 2, 3, 4;
--> [classid regclass, objsubid integer, deptype "char", count bigint]
--> pg_proc|0|a|1
SELECT pg_get_acl('pg_class'::regclass, 't'::regclass, 2), pg_get_acl('pg_type'::regclass, 'pair'::regtype, 0), pg_get_acl('pg_class'::regclass, 0, 0);
--> [pg_get_acl aclitem[], pg_get_acl aclitem[], pg_get_acl aclitem[]]
--> NULL|{=U/grant_a,grant_a=U/grant_a,grant_b=U/grant_a}|NULL
-- The inquiry functions.
SELECT r, has_table_privilege(r, 't', 'SELECT'), has_table_privilege(r, 't', 'insert, delete'), has_table_privilege(r, 'm', 'MAINTAIN WITH GRANT OPTION'),
  has_any_column_privilege(r, 't', 'INSERT'), has_column_privilege(r, 't', 'v', 'INSERT'), has_column_privilege(r, 't'::regclass, 1::int2, 'REFERENCES'),
  has_sequence_privilege(r, 's', 'USAGE'), has_function_privilege(r, 'f(int)', 'EXECUTE'), has_function_privilege(r, 'abs(int)', 'EXECUTE'),
  has_type_privilege(r, 'amount[]', 'USAGE'), has_type_privilege(r, 'int', 'USAGE'), has_schema_privilege(r, 'public', 'CREATE'),
  has_database_privilege(r, current_database(), 'TEMP'), has_database_privilege(r, current_database(), 'CREATE'), has_language_privilege(r, 'sql', 'USAGE'),
  has_tablespace_privilege(r, 'pg_default', 'CREATE'), has_parameter_privilege(r, 'work_mem', 'SET')
  FROM unnest('{grant_a,grant_b,grant_c,public,postgres,pg_read_all_data,pg_write_all_data,pg_maintain}'::name[]) r;
--> [r name, has_table_privilege boolean, has_table_privilege boolean, has_table_privilege boolean, has_any_column_privilege boolean, has_column_privilege boolean, has_column_privilege boolean, has_sequence_privilege boolean, has_function_privilege boolean, has_function_privilege boolean, has_type_privilege boolean, has_type_privilege boolean, has_schema_privilege boolean, has_database_privilege boolean, has_database_privilege boolean, has_language_privilege boolean, has_tablespace_privilege boolean, has_parameter_privilege boolean]
--> grant_a|t|t|t|t|t|t|t|f|t|t|t|t|t|f|t|f|f
--> grant_b|t|f|t|f|f|f|t|f|t|f|t|t|t|f|t|f|f
--> grant_c|t|f|f|f|f|f|f|f|t|f|t|f|t|f|t|f|f
--> public|t|f|f|f|f|f|f|f|t|f|t|f|t|f|t|f|f
--> postgres|t|t|t|t|t|t|t|t|t|t|t|t|t|t|t|t|t
--> pg_read_all_data|t|f|f|f|f|f|f|f|t|f|t|f|t|f|t|f|f
--> pg_write_all_data|t|t|f|t|t|f|f|f|t|f|t|f|t|f|t|f|f
--> pg_maintain|t|f|f|f|f|f|f|f|t|f|t|f|t|f|t|f|f
SELECT has_table_privilege(1, 'SELECT'), has_column_privilege('t', 9::int2, 'SELECT'), has_column_privilege('t', 'ctid', 'SELECT'), has_server_privilege(1, 'USAGE'), row_security_active('t');
--> [has_table_privilege boolean, has_column_privilege boolean, has_column_privilege boolean, has_server_privilege boolean, row_security_active boolean]
--> NULL|NULL|t|NULL|f
SELECT has_table_privilege('t', 'USAGE');
--> ERROR 22023
SELECT has_table_privilege('grant_nobody', 't', 'SELECT');
--> ERROR 42704
SELECT has_column_privilege('t', 'nothing', 'SELECT');
--> ERROR 42703
SELECT has_sequence_privilege('t', 'SELECT');
--> ERROR 42809
SELECT has_language_privilege('perl', 'USAGE');
--> ERROR 42704
SELECT has_server_privilege('x', 'USAGE');
--> ERROR 42704
-- Mistakes.
GRANT USAGE ON t TO grant_b;
--> ERROR 0LP01
GRANT EXECUTE ON t TO grant_b;
--> ERROR 0LP01
GRANT DELETE (v) ON t TO grant_b;
--> ERROR 0LP01
GRANT FLY ON t TO grant_b;
--> ERROR 42601
GRANT SELECT (nothing) ON t TO grant_b;
--> ERROR 42703
GRANT SELECT (v) ON SCHEMA public TO grant_b;
--> ERROR 0LP01
GRANT TEMP ON SCHEMA public TO grant_b;
--> ERROR 0LP01
GRANT SELECT ON SEQUENCE t TO grant_b;
--> ERROR 42809
GRANT SELECT ON t_pkey TO grant_b;
--> ERROR 42809
GRANT SELECT ON pair TO grant_b;
--> ERROR 42809
GRANT SELECT ON nothing TO grant_b;
--> ERROR 42P01
GRANT SELECT ON t TO grant_nobody;
--> ERROR 42704
GRANT SELECT ON t TO PUBLIC WITH GRANT OPTION;
--> ERROR 0LP01
GRANT SELECT ON t TO grant_b GRANTED BY grant_c;
--> ERROR 0A000
GRANT USAGE ON TYPE _mood TO grant_b;
--> ERROR 0LP01
GRANT USAGE ON DOMAIN mood TO grant_b;
--> ERROR 42809
GRANT EXECUTE ON FUNCTION p TO grant_b;
--> ERROR 42883
GRANT EXECUTE ON PROCEDURE f(int) TO grant_b;
--> ERROR 42809
GRANT USAGE ON LANGUAGE c TO grant_b;
--> ERROR 42809
GRANT CONNECT ON DATABASE grant_nothing TO grant_b;
--> ERROR 3D000
-- Grant options.
REVOKE ALL ON ALL TABLES IN SCHEMA public FROM grant_b, grant_c, PUBLIC, "grant ""d""";
--> REVOKE
GRANT SELECT ON acls TO PUBLIC;
--> GRANT
GRANT SELECT, INSERT ON t TO grant_b WITH GRANT OPTION;
--> GRANT
GRANT DELETE ON t TO grant_b;
--> GRANT
GRANT UPDATE ON t TO grant_group WITH GRANT OPTION;
--> GRANT
SET ROLE grant_b;
--> SET
GRANT SELECT, DELETE ON t TO grant_c WITH GRANT OPTION;
--> GRANT
GRANT TRUNCATE ON t TO grant_c;
--> GRANT
GRANT ALL ON t TO "grant ""d""";
--> GRANT
GRANT INSERT (v) ON t TO grant_c;
--> GRANT
REVOKE TRIGGER ON t FROM grant_c;
--> REVOKE
SET ROLE grant_c;
--> SET
GRANT SELECT ON t TO grant_b WITH GRANT OPTION;
--> ERROR 0LP01
GRANT SELECT ON t TO PUBLIC;
--> GRANT
GRANT UPDATE ON t TO PUBLIC;
--> GRANT
SELECT * FROM acls WHERE name ~ '^t($|\.)' ORDER BY 1;
--> [name text, owner regrole, acl aclitem[]]
--> t|grant_a|{grant_a=arwdDxtm/grant_a,grant_b=a*r*d/grant_a,grant_group=w*/grant_a,grant_c=r*/grant_b,"\"grant \"\"d\"\"\"=ar/grant_b",=r/grant_c,=w/grant_group}
--> t.v|NULL|{grant_c=a/grant_b}
SET ROLE grant_a;
--> SET
REVOKE SELECT ON t FROM grant_c;
--> REVOKE
REVOKE SELECT ON t FROM grant_b;
--> ERROR 2BP01
REVOKE GRANT OPTION FOR SELECT ON t FROM grant_b CASCADE;
--> REVOKE
SELECT * FROM acls WHERE name ~ '^t($|\.)' ORDER BY 1;
--> [name text, owner regrole, acl aclitem[]]
--> t|grant_a|{grant_a=arwdDxtm/grant_a,grant_b=a*rd/grant_a,grant_group=w*/grant_a,"\"grant \"\"d\"\"\"=a/grant_b",=w/grant_group}
--> t.v|NULL|{grant_c=a/grant_b}
GRANT SELECT (v, w) ON t TO grant_c;
--> GRANT
ALTER TABLE t DROP v CASCADE;
--> ALTER TABLE
SELECT * FROM acls WHERE name ~ '^t($|\.)' ORDER BY 1;
--> [name text, owner regrole, acl aclitem[]]
--> t|grant_a|{grant_a=arwdDxtm/grant_a,grant_b=a*rd/grant_a,grant_group=w*/grant_a,"\"grant \"\"d\"\"\"=a/grant_b",=w/grant_group}
--> t.w|NULL|{grant_c=r/grant_a}
-- Changing owners.
GRANT EXECUTE ON FUNCTION f TO grant_a;
--> GRANT
ALTER TABLE t OWNER TO grant_b;
--> ERROR 42501
RESET ROLE;
--> RESET
GRANT grant_b, grant_c TO grant_a;
--> GRANT ROLE
SET ROLE grant_a;
--> SET
ALTER TABLE t OWNER TO grant_c;
--> ERROR 42501
ALTER TABLE t OWNER TO grant_b;
--> ALTER TABLE
ALTER SEQUENCE t_w_seq OWNER TO grant_a;
--> ERROR 0A000
ALTER INDEX t_pkey OWNER TO grant_a;
--> ALTER INDEX
ALTER SEQUENCE s OWNED BY t.w;
--> ERROR 55000
ALTER TABLE t ADD x serial;
--> ALTER TABLE
ALTER TYPE pair OWNER TO grant_b;
--> ALTER TYPE
ALTER TYPE t OWNER TO grant_a;
--> ERROR 42809
ALTER DOMAIN amount OWNER TO grant_b;
--> ALTER DOMAIN
ALTER FUNCTION f OWNER TO grant_b;
--> ALTER FUNCTION
CREATE OR REPLACE FUNCTION f(int) RETURNS int LANGUAGE sql RETURN 2;
--> CREATE FUNCTION
ALTER SCHEMA grant_a OWNER TO grant_b;
--> ERROR 42501
ALTER TABLE t OWNER TO PUBLIC;
--> ERROR 42704
SELECT * FROM acls ORDER BY 1;
--> [name text, owner regrole, acl aclitem[]]
--> f()|grant_b|{grant_b=X/grant_b}
--> p()|grant_a|{=X/grant_a,grant_a=X/grant_a,grant_c=X/grant_a}
--> pair|grant_b|NULL
--> s|grant_a|{grant_a=rwU/grant_a,grant_b=rwU/grant_a}
--> t|grant_b|{grant_b=a*rwdDxtm/grant_b,grant_group=w*/grant_b,"\"grant \"\"d\"\"\"=a/grant_b",=w/grant_group}
--> t.w|NULL|{grant_c=r/grant_b}
--> t_k_seq|grant_b|NULL
--> t_pkey|grant_b|NULL
--> t_w_seq|grant_b|{grant_b=rwU/grant_b}
--> t_x_seq|grant_b|NULL
--> type _amount|grant_b|NULL
--> type _mood|grant_a|NULL
--> type _pair|grant_b|NULL
--> type _t|grant_b|NULL
--> type amount|grant_b|{grant_b=U/grant_b}
--> type mood|grant_a|{=U/grant_a,grant_a=U/grant_a,grant_b=U/grant_a}
--> type pair|grant_b|{=U/grant_b,grant_b=U/grant_b}
--> type t|grant_b|NULL
SELECT tablename, tableowner FROM pg_tables WHERE schemaname = 'public' ORDER BY 1, 2;
--> [tablename name, tableowner name]
--> t|grant_b
RESET ROLE;
--> RESET
REVOKE grant_b, grant_c FROM grant_a;
--> REVOKE ROLE
-- Default privileges.
ALTER DEFAULT PRIVILEGES FOR ROLE grant_b GRANT SELECT ON TABLES TO grant_c WITH GRANT OPTION;
--> ALTER DEFAULT PRIVILEGES
ALTER DEFAULT PRIVILEGES FOR ROLE grant_b IN SCHEMA public GRANT INSERT ON TABLES TO grant_c, PUBLIC;
--> ALTER DEFAULT PRIVILEGES
ALTER DEFAULT PRIVILEGES FOR ROLE grant_b IN SCHEMA public, grant_a GRANT USAGE ON SEQUENCES TO grant_c;
--> ALTER DEFAULT PRIVILEGES
ALTER DEFAULT PRIVILEGES FOR ROLE grant_b GRANT USAGE ON SCHEMAS TO grant_c;
--> ALTER DEFAULT PRIVILEGES
ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT USAGE ON SCHEMAS TO grant_c;
--> ERROR 0LP01
ALTER DEFAULT PRIVILEGES GRANT SELECT (k) ON TABLES TO grant_c;
--> ERROR 0LP01
ALTER DEFAULT PRIVILEGES GRANT USAGE ON TABLES TO grant_c;
--> ERROR 0LP01
CREATE SCHEMA later AUTHORIZATION grant_b;
--> CREATE SCHEMA
SET ROLE grant_b;
--> SET
ALTER DEFAULT PRIVILEGES REVOKE ALL ON FUNCTIONS FROM PUBLIC;
--> ALTER DEFAULT PRIVILEGES
ALTER DEFAULT PRIVILEGES REVOKE ALL ON TYPES FROM PUBLIC;
--> ALTER DEFAULT PRIVILEGES
SELECT defaclrole::regrole, defaclnamespace::regnamespace::text, defaclobjtype, defaclacl FROM pg_default_acl ORDER BY 1, 2, 3;
--> [defaclrole regrole, defaclnamespace text, defaclobjtype "char", defaclacl aclitem[]]
--> grant_b|-|T|{grant_b=U/grant_b}
--> grant_b|-|f|{grant_b=X/grant_b}
--> grant_b|-|n|{grant_b=UC/grant_b,grant_c=U/grant_b}
--> grant_b|-|r|{grant_b=arwdDxtm/grant_b,grant_c=r*/grant_b}
--> grant_b|grant_a|S|{grant_c=U/grant_b}
--> grant_b|public|S|{grant_c=U/grant_b}
--> grant_b|public|r|{=a/grant_b,grant_c=a/grant_b}
CREATE TABLE new_t (k serial UNIQUE);
--> CREATE TABLE
CREATE VIEW new_v AS SELECT 1;
--> CREATE VIEW
CREATE FUNCTION new_f() RETURNS int LANGUAGE sql RETURN 1;
--> CREATE FUNCTION
CREATE TYPE new_e AS ENUM ();
--> CREATE TYPE
CREATE TYPE new_c AS (a int);
--> CREATE TYPE
SELECT * FROM acls WHERE name ~ 'new_' ORDER BY 1;
--> [name text, owner regrole, acl aclitem[]]
--> new_c|grant_b|NULL
--> new_f()|grant_b|{grant_b=X/grant_b}
--> new_t|grant_b|{=a/grant_b,grant_b=arwdDxtm/grant_b,grant_c=ar*/grant_b}
--> new_t_k_key|grant_b|NULL
--> new_t_k_seq|grant_b|{grant_b=rwU/grant_b,grant_c=U/grant_b}
--> new_v|grant_b|{=a/grant_b,grant_b=arwdDxtm/grant_b,grant_c=ar*/grant_b}
--> type _new_c|grant_b|NULL
--> type _new_e|grant_b|NULL
--> type _new_t|grant_b|NULL
--> type _new_v|grant_b|NULL
--> type new_c|grant_b|{grant_b=U/grant_b}
--> type new_e|grant_b|{grant_b=U/grant_b}
--> type new_t|grant_b|NULL
--> type new_v|grant_b|NULL
SELECT nspacl FROM pg_namespace WHERE nspname = 'later';
--> [nspacl aclitem[]]
--> {grant_b=UC/grant_b,grant_c=U/grant_b}
ALTER DEFAULT PRIVILEGES GRANT ALL ON FUNCTIONS TO PUBLIC;
--> ALTER DEFAULT PRIVILEGES
RESET ROLE;
--> RESET
DROP SCHEMA grant_a CASCADE;
--> DROP SCHEMA
SELECT defaclnamespace::regnamespace::text, defaclobjtype FROM pg_default_acl ORDER BY 1, 2;
--> [defaclnamespace text, defaclobjtype "char"]
--> -|T
--> -|n
--> -|r
--> public|S
--> public|r
-- Languages and databases.
REVOKE USAGE ON LANGUAGE plpgsql FROM PUBLIC;
--> REVOKE
GRANT USAGE ON LANGUAGE plpgsql TO grant_c;
--> GRANT
SELECT lanacl FROM pg_language WHERE lanname = 'plpgsql';
--> [lanacl aclitem[]]
--> {postgres=U/postgres,grant_c=U/postgres}
SET ROLE grant_b;
--> SET
DO 'BEGIN END';
--> ERROR 42501
CREATE FUNCTION g() RETURNS int LANGUAGE plpgsql AS 'BEGIN END';
--> ERROR 42501
RESET ROLE;
--> RESET
ALTER ROLE grant_a CREATEDB;
--> ALTER ROLE
SET ROLE grant_a;
--> SET
CREATE DATABASE grant_db OWNER grant_b;
--> ERROR 42501
CREATE DATABASE grant_db;
--> CREATE DATABASE
REVOKE CONNECT ON DATABASE grant_db FROM PUBLIC;
--> REVOKE
GRANT ALL ON DATABASE grant_db TO grant_c;
--> GRANT
ALTER DATABASE grant_db OWNER TO grant_b;
--> ERROR 42501
RESET ROLE;
--> RESET
ALTER DATABASE grant_db OWNER TO grant_b;
--> ALTER DATABASE
SELECT datdba::regrole, datacl FROM pg_database WHERE datname = 'grant_db' ORDER BY 1;
--> [datdba regrole, datacl aclitem[]]
--> grant_b|{=T/grant_b,grant_b=CTc/grant_b,grant_c=CTc/grant_b}
-- Removing a role.
DROP ROLE grant_c;
--> ERROR 2BP01
DROP OWNED BY grant_c;
--> DROP OWNED
DROP ROLE grant_c;
--> DROP ROLE
SELECT defaclnamespace::regnamespace::text, defaclobjtype, defaclacl FROM pg_default_acl ORDER BY 1, 2;
--> [defaclnamespace text, defaclobjtype "char", defaclacl aclitem[]]
--> -|T|{grant_b=U/grant_b}
--> public|r|{=a/grant_b}
REASSIGN OWNED BY grant_b TO grant_a;
--> REASSIGN OWNED
REASSIGN OWNED BY postgres TO grant_a;
--> ERROR 2BP01
DROP OWNED BY postgres;
--> ERROR 2BP01
SELECT DISTINCT owner::text FROM acls ORDER BY 1;
--> [owner text]
--> grant_a
SELECT datdba::regrole, datacl FROM pg_database WHERE datname = 'grant_db' ORDER BY 1;
--> [datdba regrole, datacl aclitem[]]
--> grant_a|{=T/grant_a,grant_a=CTc/grant_a}
DROP ROLE grant_b;
--> ERROR 2BP01
DROP OWNED BY grant_b;
--> DROP OWNED
DROP ROLE grant_b;
--> DROP ROLE
CREATE VIEW others AS SELECT * FROM t;
--> CREATE VIEW
DROP OWNED BY grant_a;
--> ERROR 2BP01
DROP OWNED BY grant_a CASCADE;
--> DROP OWNED
SELECT count(*) FROM pg_class WHERE relnamespace = 'public'::regnamespace;
--> [count bigint]
--> 0
DROP ROLE grant_a;
--> ERROR 2BP01
DROP DATABASE grant_db;
--> DROP DATABASE
-- The type aclitem.
SELECT 'grant_a=wr*/postgres'::aclitem, ' group "grant ""d""" =m/ postgres '::aclitem, '=/postgres'::aclitem, '{=r/postgres}'::aclitem[]::text;
--> [aclitem aclitem, aclitem aclitem, aclitem aclitem, text text]
--> grant_a=r*w/postgres|"grant ""d"""=m/postgres|=/postgres|{=r/postgres}
SELECT 'grant_nobody=r/postgres'::aclitem;
--> ERROR 42704
SELECT 'grant_a=z/postgres'::aclitem;
--> ERROR 22P02
SELECT 'grant_a'::aclitem;
--> ERROR 22P02
SELECT 'grant_a=r/'::aclitem;
--> ERROR 22P02
SELECT 'grant_a=r/postgres x'::aclitem;
--> ERROR 22P02
SELECT k, acldefault(k::"char", 10) FROM unnest('{c,r,s,d,f,l,L,n,p,t,F,S,T}'::text[]) k;
--> [k text, acldefault aclitem[]]
--> c|{}
--> r|{postgres=arwdDxtm/postgres}
--> s|{postgres=rwU/postgres}
--> d|{=Tc/postgres,postgres=CTc/postgres}
--> f|{=X/postgres,postgres=X/postgres}
--> l|{=U/postgres,postgres=U/postgres}
--> L|{postgres=rw/postgres}
--> n|{postgres=UC/postgres}
--> p|{postgres=sA/postgres}
--> t|{postgres=C/postgres}
--> F|{postgres=U/postgres}
--> S|{postgres=U/postgres}
--> T|{=U/postgres,postgres=U/postgres}
SELECT makeaclitem(0, 10, 'select, TEMP', false), makeaclitem(1, 10, 'ALTER SYSTEM', true);
--> [makeaclitem aclitem, makeaclitem aclitem]
--> =rT/postgres|1=A*/postgres
SELECT makeaclitem(0, 10, 'fly', false);
--> ERROR 22023
SELECT * FROM aclexplode('{=r/postgres,postgres=a*m/postgres}');
--> [grantor oid, grantee oid, privilege_type text, is_grantable boolean]
--> 10|0|SELECT|f
--> 10|10|INSERT|t
--> 10|10|MAINTAIN|f
SELECT * FROM aclexplode('{NULL}');
--> ERROR 22004
SELECT acldefault('r', 10) @> 'postgres=r/postgres'::aclitem, acldefault('r', 10) @> 'postgres=r*/postgres'::aclitem, acldefault('n', 10) = '{postgres=UC/postgres}',
  array_to_string(acldefault('f', 10), ' '), 'postgres=X/postgres' = ANY (acldefault('f', 10)), to_json(acldefault('f', 10));
--> [?column? boolean, ?column? boolean, ?column? boolean, array_to_string text, ?column? boolean, to_json json]
--> t|f|t|=X/postgres postgres=X/postgres|t|["=X/postgres","postgres=X/postgres"]
CREATE TABLE kept (a aclitem, b aclitem[] DEFAULT '{grant_a=r/postgres}');
--> CREATE TABLE
INSERT INTO kept (a) VALUES ('=r/grant_a'), ('=r/grant_a');
--> INSERT 0 2
SELECT DISTINCT * FROM kept;
--> [a aclitem, b aclitem[]]
--> =r/grant_a|{grant_a=r/postgres}
SELECT * FROM kept ORDER BY a;
--> ERROR 42883
DROP ROLE grant_a, grant_group, "grant ""d""";
--> DROP ROLE
