-- Roles are shared by all databases, so each script has a prefix of its own and drops what it creates.
CREATE VIEW grants AS SELECT roleid::regrole::text AS role, member::regrole::text, pg_get_userbyid(grantor) AS grantor,
  admin_option, inherit_option, set_option FROM pg_auth_members WHERE member::regrole::text ~ '^ro_' ORDER BY 1, 2, 3;
--> CREATE VIEW
CREATE VIEW settings AS SELECT datname, setrole::regrole::text, setconfig
  FROM pg_db_role_setting LEFT JOIN pg_database d ON d.oid = setdatabase WHERE setrole::regrole::text ~ '^ro_' ORDER BY 2, 1;
--> CREATE VIEW
SELECT oid, rolname, rolcanlogin, rolinherit FROM pg_roles WHERE rolname ~ '^pg_' ORDER BY oid;
--> [oid oid, rolname name, rolcanlogin boolean, rolinherit boolean]
--> 3373|pg_monitor|f|t
--> 3374|pg_read_all_settings|f|t
--> 3375|pg_read_all_stats|f|t
--> 3377|pg_stat_scan_tables|f|t
--> 4200|pg_signal_backend|f|t
--> 4544|pg_checkpoint|f|t
--> 4550|pg_use_reserved_connections|f|t
--> 4569|pg_read_server_files|f|t
--> 4570|pg_write_server_files|f|t
--> 4571|pg_execute_server_program|f|t
--> 6171|pg_database_owner|f|t
--> 6181|pg_read_all_data|f|t
--> 6182|pg_write_all_data|f|t
--> 6304|pg_create_subscription|f|t
--> 6337|pg_maintain|f|t
--> 6392|pg_signal_autovacuum_worker|f|t
SELECT roleid::regrole, admin_option, inherit_option, set_option FROM pg_auth_members WHERE member = 'pg_monitor'::regrole ORDER BY 1;
--> [roleid regrole, admin_option boolean, inherit_option boolean, set_option boolean]
--> pg_read_all_settings|f|t|t
--> pg_read_all_stats|f|t|t
--> pg_stat_scan_tables|f|t|t

-- Attributes
CREATE ROLE ro_plain;
--> CREATE ROLE
CREATE USER ro_user CONNECTION LIMIT 3 VALID UNTIL '2040-01-02 03:04:05+01';
--> CREATE ROLE
CREATE USER ro_nologin NOLOGIN NOINHERIT VALID UNTIL 'infinity' SYSID 7;
--> CREATE ROLE
CREATE GROUP ro_all WITH SUPERUSER CREATEDB CREATEROLE LOGIN REPLICATION BYPASSRLS;
--> CREATE ROLE
SELECT rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication, rolbypassrls, rolconnlimit, rolvaliduntil
  FROM pg_roles WHERE rolname ~ '^ro_' ORDER BY 1;
--> [rolname name, rolsuper boolean, rolinherit boolean, rolcreaterole boolean, rolcreatedb boolean, rolcanlogin boolean, rolreplication boolean, rolbypassrls boolean, rolconnlimit integer, rolvaliduntil timestamp with time zone]
--> ro_all|t|t|t|t|t|t|t|-1|NULL
--> ro_nologin|f|f|f|f|f|f|f|-1|infinity
--> ro_plain|f|t|f|f|f|f|f|-1|NULL
--> ro_user|f|t|f|f|t|f|f|3|2040-01-02 02:04:05+00
SELECT * FROM (SELECT usename, usecreatedb, usesuper, userepl, usebypassrls, passwd, valuntil, useconfig FROM pg_user) u WHERE usename ~ '^ro_' ORDER BY 1;
--> [usename name, usecreatedb boolean, usesuper boolean, userepl boolean, usebypassrls boolean, passwd text, valuntil timestamp with time zone, useconfig text[]]
--> ro_all|t|t|t|t|********|NULL|NULL
--> ro_user|f|f|f|f|********|2040-01-02 02:04:05+00|NULL
ALTER ROLE ro_all NOSUPERUSER NOCREATEDB NOCREATEROLE NOLOGIN NOREPLICATION NOBYPASSRLS NOINHERIT CONNECTION LIMIT 0;
--> ALTER ROLE
ALTER USER ro_user CONNECTION LIMIT -1 VALID UNTIL '-infinity';
--> ALTER ROLE
ALTER ROLE ro_plain;
--> ALTER ROLE
SELECT rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication, rolbypassrls, rolconnlimit, rolvaliduntil
  FROM pg_roles WHERE rolname ~ '^ro_' ORDER BY 1;
--> [rolname name, rolsuper boolean, rolinherit boolean, rolcreaterole boolean, rolcreatedb boolean, rolcanlogin boolean, rolreplication boolean, rolbypassrls boolean, rolconnlimit integer, rolvaliduntil timestamp with time zone]
--> ro_all|f|f|f|f|f|f|f|0|NULL
--> ro_nologin|f|f|f|f|f|f|f|-1|infinity
--> ro_plain|f|t|f|f|f|f|f|-1|NULL
--> ro_user|f|t|f|f|t|f|f|-1|-infinity
CREATE ROLE ro_plain;
--> ERROR 42710
CREATE ROLE pg_mine;
--> ERROR 42939
CREATE ROLE public;
--> ERROR 42939
CREATE ROLE "none";
--> ERROR 42939
CREATE ROLE current_user;
--> ERROR 42939
CREATE ROLE ro_x LOGIN NOLOGIN;
--> ERROR 42601
CREATE ROLE ro_x PASSWORD NULL PASSWORD 'a';
--> ERROR 42601
CREATE ROLE ro_x CONNECTION LIMIT -2;
--> ERROR 22023
CREATE ROLE ro_x VALID UNTIL 'never';
--> ERROR 22007
CREATE ROLE ro_x FLYING;
--> ERROR 42601
CREATE ROLE ro_x IN ROLE ro_missing;
--> ERROR 42704
CREATE ROLE ro_x ROLE public;
--> ERROR 42704
CREATE ROLE ro_x UNENCRYPTED PASSWORD 'a';
--> ERROR 0A000
ALTER ROLE ro_missing LOGIN;
--> ERROR 42704
ALTER ROLE public LOGIN;
--> ERROR 42704
ALTER ROLE pg_monitor LOGIN;
--> ERROR 42939
ALTER ROLE pg_monitor SET work_mem = '1MB';
--> ERROR 42939
ALTER ROLE postgres NOSUPERUSER;
--> ERROR 0A000
SET TRANSACTION READ ONLY; CREATE ROLE ro_x;
--> ERROR 25006

-- Passwords
ALTER ROLE ro_user PASSWORD 'secret';
--> ALTER ROLE
SET LOCAL scram_iterations = 7; ALTER ROLE ro_plain ENCRYPTED PASSWORD 'SCRAM-SHA-256$1:not a verifier';
--> SET
--> ALTER ROLE
ALTER ROLE ro_all PASSWORD 'SCRAM-SHA-256$4096:W22ZaJ0SNY7soEsUEjb6gQ==$WG5d8oPm3OtcPnkdi4Uo7BkeZkBFzpcXkuLmtbsT4qY=:wfPLwcE6nTWhTAmQ7tl2KeoiWGPlZqQxSrmfPwDl2dU=';
--> ALTER ROLE
SELECT rolname, split_part(rolpassword, ':', 1), length(rolpassword), rolpassword ~ 'W22ZaJ0S' AS kept FROM pg_authid WHERE rolname ~ '^ro_' ORDER BY 1;
--> [rolname name, split_part text, length integer, kept boolean]
--> ro_all|SCRAM-SHA-256$4096|133|t
--> ro_nologin|NULL|NULL|NULL
--> ro_plain|SCRAM-SHA-256$7|130|f
--> ro_user|SCRAM-SHA-256$4096|133|f
SELECT usename, left(passwd, 5) FROM pg_shadow WHERE usename ~ '^ro_';
--> [usename name, left text]
--> ro_user|SCRAM
SELECT DISTINCT rolpassword FROM pg_roles;
--> [rolpassword text]
--> ********
ALTER ROLE ro_user PASSWORD NULL;
--> ALTER ROLE
ALTER ROLE ro_plain PASSWORD '';
--> ALTER ROLE
-- This one is the verifier of the empty password.
ALTER ROLE ro_all PASSWORD 'SCRAM-SHA-256$10:MDEyMzQ1Njc4OWFiY2RlZg==$AlWioqpI4cZbVroPclfn+GajZ2HPcPLRXtwdOWwhwXo=:y+QFwMGVdEqe5v4uw5HrOl8iwNEONtRKSvqOc4thTiA=';
--> ALTER ROLE
SELECT count(rolpassword) FROM pg_authid WHERE rolname ~ '^ro_';
--> [count bigint]
--> 0
SET LOCAL ROLE ro_user; SELECT count(*) FROM pg_authid;
--> ERROR 42501
SET LOCAL ROLE ro_user; SELECT passwd FROM pg_shadow;
--> ERROR 42501
SET LOCAL ROLE ro_user; ALTER ROLE CURRENT_USER PASSWORD 'mine';
--> SET
--> ALTER ROLE
SET LOCAL ROLE ro_user; ALTER ROLE ro_plain PASSWORD 'theirs';
--> ERROR 42501
SET LOCAL ROLE ro_user; ALTER ROLE ro_user PASSWORD 'mine' VALID UNTIL 'infinity';
--> ERROR 42501
SET LOCAL ROLE ro_user; ALTER ROLE ro_user SUPERUSER;
--> ERROR 42501
SET LOCAL ROLE ro_user; CREATE ROLE ro_x;
--> ERROR 42501
SET LOCAL ROLE ro_user; DROP ROLE IF EXISTS ro_x;
--> ERROR 42501

-- Names and comments
COMMENT ON ROLE ro_all IS 'has it all';
--> COMMENT
ALTER ROLE ro_all RENAME TO "ro_Odd name";
--> ALTER ROLE
SELECT '"ro_Odd name"'::regrole, to_regrole('ro_all'), to_regrole('RO_PLAIN'), 0::regrole, 4000000000::regrole, pg_get_userbyid(4000000000);
--> [regrole regrole, to_regrole regrole, to_regrole regrole, regrole regrole, regrole regrole, pg_get_userbyid name]
--> "ro_Odd name"|NULL|ro_plain|-|4000000000|unknown (OID=4000000000)
SELECT rolname, shobj_description(oid, 'pg_authid'), classoid::regclass, description FROM pg_roles JOIN pg_shdescription ON objoid = oid WHERE rolname ~ '^ro_';
--> [rolname name, shobj_description text, classoid regclass, description text]
--> ro_Odd name|has it all|pg_authid|has it all
SELECT 'ro_all'::regrole;
--> ERROR 42704
CREATE VIEW fixed AS SELECT 'ro_plain'::regrole;
--> ERROR 0A000
CREATE TABLE fixed (a regrole DEFAULT 'ro_plain');
--> ERROR 0A000
CREATE TABLE found (a regrole DEFAULT 'ro_plain'::text::regrole, b regrole DEFAULT NULL);
--> CREATE TABLE
CREATE TABLE copied AS SELECT 'ro_plain'::regrole;
--> SELECT 1
SELECT 'a.b'::regrole;
--> ERROR 42602
COMMENT ON ROLE "ro_Odd name" IS NULL;
--> COMMENT
SELECT shobj_description('"ro_Odd name"'::regrole, 'pg_authid');
--> [shobj_description text]
--> NULL
COMMENT ON ROLE ro_missing IS 'x';
--> ERROR 42704
ALTER GROUP "ro_Odd name" RENAME TO ro_all;
--> ALTER ROLE
ALTER ROLE ro_all RENAME TO ro_plain;
--> ERROR 42710
ALTER ROLE ro_all RENAME TO ro_all;
--> ERROR 42710
ALTER ROLE ro_all RENAME TO pg_all;
--> ERROR 42939
ALTER ROLE pg_monitor RENAME TO ro_x;
--> ERROR 42939
ALTER ROLE postgres RENAME TO ro_x;
--> ERROR 0A000
SET LOCAL ROLE ro_all; ALTER ROLE ro_all RENAME TO ro_x;
--> ERROR 0A000

-- Transactions
BEGIN;
--> BEGIN
CREATE ROLE ro_kept;
--> CREATE ROLE
CREATE TABLE beside (a int);
--> CREATE TABLE
SAVEPOINT s;
--> SAVEPOINT
CREATE ROLE ro_undone IN ROLE ro_kept;
--> CREATE ROLE
DROP ROLE ro_plain;
--> DROP ROLE
ALTER ROLE ro_kept RENAME TO ro_plain;
--> ALTER ROLE
TABLE grants;
--> [role text, member text, grantor name, admin_option boolean, inherit_option boolean, set_option boolean]
--> ro_plain|ro_undone|postgres|f|t|t
ROLLBACK TO s;
--> ROLLBACK
ALTER ROLE ro_kept LOGIN;
--> ALTER ROLE
COMMIT;
--> COMMIT
BEGIN;
--> BEGIN
DROP ROLE ro_kept;
--> DROP ROLE
CREATE ROLE ro_kept CREATEDB;
--> CREATE ROLE
ROLLBACK;
--> ROLLBACK
CREATE ROLE ro_brief; GRANT ro_brief TO ro_kept; ALTER ROLE ro_brief SET work_mem = '1MB'; DROP ROLE ro_brief;
--> CREATE ROLE
--> GRANT ROLE
--> ALTER ROLE
--> DROP ROLE
SELECT rolname, rolsuper, rolinherit, rolcreaterole, rolcreatedb, rolcanlogin, rolreplication, rolbypassrls, rolconnlimit, rolvaliduntil
  FROM pg_roles WHERE rolname ~ '^ro_' ORDER BY 1;
--> [rolname name, rolsuper boolean, rolinherit boolean, rolcreaterole boolean, rolcreatedb boolean, rolcanlogin boolean, rolreplication boolean, rolbypassrls boolean, rolconnlimit integer, rolvaliduntil timestamp with time zone]
--> ro_all|f|f|f|f|f|f|f|0|NULL
--> ro_kept|f|t|f|f|t|f|f|-1|NULL
--> ro_nologin|f|f|f|f|f|f|f|-1|infinity
--> ro_plain|f|t|f|f|f|f|f|-1|NULL
--> ro_user|f|t|f|f|t|f|f|-1|-infinity
TABLE beside;
--> [a integer]

-- Settings
ALTER ROLE ro_user SET work_mem = '8MB';
--> ALTER ROLE
ALTER ROLE ro_user SET search_path = "$user", "A b", public;
--> ALTER ROLE
ALTER ROLE ro_user SET datestyle TO iso, dmy;
--> ALTER ROLE
ALTER ROLE ro_user SET work_mem = 100;
--> ALTER ROLE
ALTER ROLE ro_user SET app.tenant = 'a=b';
--> ALTER ROLE
ALTER ROLE ro_user SET deadlock_timeout = '2s';
--> ALTER ROLE
ALTER ROLE ro_user SET role = ro_missing;
--> ALTER ROLE
ALTER ROLE ro_user IN DATABASE postgres SET statement_timeout FROM CURRENT;
--> ALTER ROLE
TABLE settings;
--> [datname name, setrole text, setconfig text[]]
--> postgres|ro_user|{statement_timeout=0}
--> NULL|ro_user|{work_mem=100,"search_path=\"$user\", \"A b\", public","DateStyle=iso, dmy",app.tenant=a=b,deadlock_timeout=2s,role=ro_missing}
SELECT rolconfig FROM pg_roles WHERE rolname = 'ro_user';
--> [rolconfig text[]]
--> {work_mem=100,"search_path=\"$user\", \"A b\", public","DateStyle=iso, dmy",app.tenant=a=b,deadlock_timeout=2s,role=ro_missing}
ALTER ROLE ro_user SET work_mem = 'lots';
--> ERROR 22023
ALTER ROLE ro_user SET nothing = 1;
--> ERROR 42704
ALTER ROLE ro_user RESET nothing;
--> ERROR 42704
ALTER ROLE ro_user SET max_connections = 1;
--> ERROR 55P02
ALTER ROLE ro_user SET transaction_isolation = serializable;
--> ERROR 25001
ALTER ROLE ro_user SET is_superuser = on;
--> ERROR 55P02
ALTER ROLE ro_user IN DATABASE ro_missing SET work_mem = '1MB';
--> ERROR 3D000
SET LOCAL ROLE ro_user; ALTER ROLE ro_user SET lock_timeout = 5;
--> SET
--> ALTER ROLE
SET LOCAL ROLE ro_user; ALTER ROLE ro_user SET session_replication_role = replica;
--> ERROR 42501
SET LOCAL ROLE ro_user; ALTER ROLE ro_user RESET deadlock_timeout;
--> ERROR 42501
SET LOCAL ROLE ro_user; ALTER ROLE ro_user SET app.tenant = 'other';
--> ERROR 42501
SET LOCAL ROLE ro_user; ALTER ROLE ro_plain SET lock_timeout = 5;
--> ERROR 42501
SET LOCAL ROLE ro_user; ALTER ROLE ALL SET lock_timeout = 5;
--> ERROR 42501
SET LOCAL ROLE ro_user; ALTER ROLE ALL IN DATABASE postgres SET lock_timeout = 5;
--> ERROR 42501
ALTER ROLE ro_user RESET DateStyle;
--> ALTER ROLE
ALTER ROLE ro_user SET search_path TO DEFAULT;
--> ALTER ROLE
TABLE settings;
--> [datname name, setrole text, setconfig text[]]
--> postgres|ro_user|{statement_timeout=0}
--> NULL|ro_user|{work_mem=100,app.tenant=a=b,deadlock_timeout=2s,role=ro_missing,lock_timeout=5}
SET LOCAL ROLE ro_user; ALTER ROLE ro_user RESET ALL;
--> SET
--> ALTER ROLE
TABLE settings;
--> [datname name, setrole text, setconfig text[]]
--> postgres|ro_user|{statement_timeout=0}
--> NULL|ro_user|{app.tenant=a=b,deadlock_timeout=2s}
ALTER ROLE ro_user RESET ALL;
--> ALTER ROLE
TABLE settings;
--> [datname name, setrole text, setconfig text[]]
--> postgres|ro_user|{statement_timeout=0}

-- Memberships
CREATE ROLE ro_group ROLE ro_plain, ro_nologin ADMIN ro_user;
--> CREATE ROLE
CREATE ROLE ro_top USER ro_group;
--> CREATE ROLE
CREATE ROLE ro_leaf IN GROUP ro_plain;
--> CREATE ROLE
GRANT ro_group TO ro_kept WITH INHERIT FALSE, SET FALSE;
--> GRANT ROLE
GRANT ro_group TO ro_plain;
--> GRANT ROLE
TABLE grants;
--> [role text, member text, grantor name, admin_option boolean, inherit_option boolean, set_option boolean]
--> ro_group|ro_kept|postgres|f|f|f
--> ro_group|ro_nologin|postgres|f|f|t
--> ro_group|ro_plain|postgres|f|t|t
--> ro_group|ro_user|postgres|t|t|t
--> ro_plain|ro_leaf|postgres|f|t|t
--> ro_top|ro_group|postgres|f|t|t
SELECT groname, ARRAY(SELECT unnest(grolist)::regrole::text ORDER BY 1), grolist = '{}' AS empty FROM pg_group WHERE groname ~ '^ro_' ORDER BY 1;
--> [groname name, array text[], empty boolean]
--> ro_all|{}|t
--> ro_group|{ro_kept,ro_nologin,ro_plain,ro_user}|f
--> ro_leaf|{}|t
--> ro_nologin|{}|t
--> ro_plain|{ro_leaf}|f
--> ro_top|{ro_group}|f
SELECT rolname, pg_has_role(oid, 'ro_top', 'member') AS member, pg_has_role(rolname, 'ro_top', 'USAGE') AS usage,
  pg_has_role(oid, 'ro_top'::regrole, 'set') AS set, pg_has_role(rolname, 'ro_group'::regrole, 'member with admin option') AS admin,
  pg_has_role(oid, 'ro_top', 'usage , set') AS either FROM pg_roles WHERE rolname ~ '^ro_' ORDER BY 1;
--> [rolname name, member boolean, usage boolean, set boolean, admin boolean, either boolean]
--> ro_all|f|f|f|f|f
--> ro_group|t|t|t|f|t
--> ro_kept|t|f|f|f|f
--> ro_leaf|t|t|t|f|t
--> ro_nologin|t|f|t|f|t
--> ro_plain|t|t|t|f|t
--> ro_top|t|t|t|f|t
--> ro_user|t|t|t|t|t
SELECT pg_has_role('ro_top', 'usage'), pg_has_role(4000000000, 'usage'), pg_has_role('ro_top', 4000000000, 'usage'), pg_has_role('ro_top', 'pg_database_owner', 'member');
--> [pg_has_role boolean, pg_has_role boolean, pg_has_role boolean, pg_has_role boolean]
--> t|t|f|f
SELECT pg_has_role('ro_missing', 'usage');
--> ERROR 42704
SELECT pg_has_role('public', 'ro_top', 'usage');
--> ERROR 42704
SELECT pg_has_role('ro_top', 'select');
--> ERROR 22023
SET LOCAL ROLE ro_leaf; SELECT role_name::text FROM information_schema.enabled_roles ORDER BY 1;
--> SET
--> [role_name text]
--> ro_group
--> ro_leaf
--> ro_plain
--> ro_top
SET LOCAL ROLE ro_user; SELECT grantee::text, role_name::text, is_grantable::text FROM information_schema.applicable_roles ORDER BY 1, 2;
--> SET
--> [grantee text, role_name text, is_grantable text]
--> ro_group|ro_top|NO
--> ro_user|ro_group|YES
SET LOCAL ROLE ro_user; SELECT grantee::text, role_name::text FROM information_schema.administrable_role_authorizations;
--> SET
--> [grantee text, role_name text]
--> ro_user|ro_group
GRANT ro_leaf TO ro_top;
--> ERROR 0LP01
GRANT ro_top TO ro_top;
--> ERROR 0LP01
GRANT ro_top TO public;
--> ERROR 42704
GRANT ro_missing TO ro_top;
--> ERROR 42704
GRANT ALL TO ro_leaf;
--> ERROR 42601
REVOKE ALL FROM ro_leaf;
--> ERROR 42601
GRANT ro_top (a) TO ro_leaf;
--> ERROR 0LP01
GRANT ro_top TO ro_leaf WITH FLYING TRUE;
--> ERROR 42601
GRANT pg_database_owner TO ro_leaf;
--> ERROR 0A000
GRANT ro_leaf TO pg_database_owner;
--> ERROR 0A000
GRANT ro_top TO ro_leaf GRANTED BY ro_plain;
--> ERROR 42501
SET LOCAL ROLE ro_plain; GRANT ro_group TO ro_all;
--> ERROR 42501
SET LOCAL ROLE ro_plain; REVOKE ro_group FROM ro_plain;
--> ERROR 42501
SET LOCAL ROLE ro_plain; ALTER GROUP ro_group ADD USER ro_all;
--> ERROR 42501
SET LOCAL ROLE ro_group; GRANT ro_group TO ro_all;
--> ERROR 42501
SET LOCAL ROLE ro_user; GRANT ro_group TO ro_all GRANTED BY postgres;
--> ERROR 42501
SET LOCAL ROLE ro_user; REVOKE ro_group FROM ro_plain GRANTED BY postgres;
--> ERROR 42501
SET LOCAL ROLE ro_user; REVOKE ro_group FROM ro_plain;
--> SET
--> REVOKE ROLE
SET LOCAL ROLE ro_user; GRANT ro_group TO ro_all, ro_plain WITH ADMIN OPTION;
--> SET
--> GRANT ROLE
SET LOCAL ROLE ro_all; ALTER GROUP ro_group ADD USER ro_kept;
--> SET
--> ALTER ROLE
SET LOCAL ROLE ro_leaf; GRANT ro_group TO ro_nologin;
--> SET
--> GRANT ROLE
SET LOCAL ROLE ro_all; GRANT ro_group TO ro_user WITH ADMIN TRUE;
--> ERROR 0LP01
SET LOCAL ROLE ro_user; GRANT ro_group TO ro_user WITH ADMIN TRUE;
--> ERROR 0LP01
SET LOCAL ROLE ro_user; GRANT ro_group TO postgres WITH ADMIN TRUE;
--> ERROR 0LP01
TABLE grants;
--> [role text, member text, grantor name, admin_option boolean, inherit_option boolean, set_option boolean]
--> ro_group|ro_all|ro_user|t|f|t
--> ro_group|ro_kept|postgres|f|f|f
--> ro_group|ro_kept|ro_all|f|t|t
--> ro_group|ro_nologin|postgres|f|f|t
--> ro_group|ro_nologin|ro_plain|f|f|t
--> ro_group|ro_plain|postgres|f|t|t
--> ro_group|ro_plain|ro_user|t|t|t
--> ro_group|ro_user|postgres|t|t|t
--> ro_plain|ro_leaf|postgres|f|t|t
--> ro_top|ro_group|postgres|f|t|t
DROP ROLE ro_user;
--> ERROR 2BP01
REVOKE ro_group FROM ro_user;
--> ERROR 2BP01
REVOKE ADMIN OPTION FOR ro_group FROM ro_user RESTRICT;
--> ERROR 2BP01
REVOKE INHERIT OPTION FOR ro_group FROM ro_user;
--> REVOKE ROLE
REVOKE SET OPTION FOR ro_group FROM ro_plain GRANTED BY ro_user;
--> REVOKE ROLE
GRANT ro_group TO ro_all WITH ADMIN OPTION;
--> GRANT ROLE
REVOKE ADMIN OPTION FOR ro_group FROM ro_user CASCADE;
--> REVOKE ROLE
TABLE grants;
--> [role text, member text, grantor name, admin_option boolean, inherit_option boolean, set_option boolean]
--> ro_group|ro_all|postgres|t|f|t
--> ro_group|ro_kept|postgres|f|f|f
--> ro_group|ro_kept|ro_all|f|t|t
--> ro_group|ro_nologin|postgres|f|f|t
--> ro_group|ro_plain|postgres|f|t|t
--> ro_group|ro_user|postgres|f|f|t
--> ro_plain|ro_leaf|postgres|f|t|t
--> ro_top|ro_group|postgres|f|t|t
SET LOCAL ROLE ro_all; ALTER GROUP ro_group DROP USER ro_kept;
--> SET
--> ALTER ROLE
GRANT ro_group TO ro_kept WITH SET TRUE;
--> GRANT ROLE
GRANT pg_read_all_data, pg_monitor TO ro_leaf;
--> GRANT ROLE
SET LOCAL ROLE ro_leaf; SELECT count(*) > 0 FROM pg_authid;
--> SET
--> [?column? boolean]
--> t
DROP ROLE ro_plain;
--> DROP ROLE
TABLE grants;
--> [role text, member text, grantor name, admin_option boolean, inherit_option boolean, set_option boolean]
--> pg_monitor|ro_leaf|postgres|f|t|t
--> pg_read_all_data|ro_leaf|postgres|f|t|t
--> ro_group|ro_all|postgres|t|f|t
--> ro_group|ro_kept|postgres|f|f|t
--> ro_group|ro_nologin|postgres|f|f|t
--> ro_group|ro_user|postgres|f|f|t
--> ro_top|ro_group|postgres|f|t|t

-- CREATEROLE reaches only the roles that it administers.
CREATE ROLE ro_admin CREATEROLE;
--> CREATE ROLE
CREATE ROLE ro_super SUPERUSER ADMIN ro_admin;
--> CREATE ROLE
SET LOCAL ROLE ro_admin; CREATE ROLE ro_made LOGIN CREATEROLE NOCREATEDB ROLE ro_leaf;
--> SET
--> CREATE ROLE
SET LOCAL ROLE ro_admin; SET LOCAL createrole_self_grant = 'SET, inherit'; CREATE ROLE ro_own;
--> SET
--> SET
--> CREATE ROLE
SET createrole_self_grant = 'admin';
--> ERROR 22023
SELECT * FROM grants WHERE role IN ('ro_made', 'ro_own');
--> [role text, member text, grantor name, admin_option boolean, inherit_option boolean, set_option boolean]
--> ro_made|ro_admin|postgres|t|f|f
--> ro_made|ro_leaf|ro_admin|f|t|t
--> ro_own|ro_admin|postgres|t|f|f
--> ro_own|ro_admin|ro_admin|f|t|t
SET LOCAL ROLE ro_admin; CREATE ROLE ro_x SUPERUSER;
--> ERROR 42501
SET LOCAL ROLE ro_admin; CREATE ROLE ro_x CREATEDB;
--> ERROR 42501
SET LOCAL ROLE ro_admin; CREATE ROLE ro_x REPLICATION;
--> ERROR 42501
SET LOCAL ROLE ro_admin; CREATE ROLE ro_x BYPASSRLS;
--> ERROR 42501
SET LOCAL ROLE ro_admin; CREATE ROLE ro_x IN ROLE pg_read_all_data;
--> ERROR 42501
SET LOCAL ROLE ro_admin; ALTER ROLE ro_made NOLOGIN NOINHERIT PASSWORD 'x' CONNECTION LIMIT 1;
--> SET
--> ALTER ROLE
SET LOCAL ROLE ro_admin; ALTER ROLE ro_made NOCREATEDB;
--> ERROR 42501
SET LOCAL ROLE ro_admin; ALTER ROLE ro_made NOSUPERUSER;
--> ERROR 42501
SET LOCAL ROLE ro_admin; ALTER ROLE ro_admin LOGIN;
--> ERROR 42501
SET LOCAL ROLE ro_admin; ALTER ROLE ro_leaf LOGIN;
--> ERROR 42501
SET LOCAL ROLE ro_admin; ALTER ROLE ro_leaf RENAME TO ro_x;
--> ERROR 42501
SET LOCAL ROLE ro_admin; COMMENT ON ROLE ro_leaf IS 'x';
--> ERROR 42501
SET LOCAL ROLE ro_admin; DROP ROLE ro_leaf;
--> ERROR 42501
SET LOCAL ROLE ro_admin; ALTER ROLE ro_super PASSWORD 'x';
--> ERROR 42501
SET LOCAL ROLE ro_admin; ALTER ROLE ro_super SET work_mem = '1MB';
--> ERROR 42501
SET LOCAL ROLE ro_admin; ALTER ROLE ro_super RENAME TO ro_x;
--> ERROR 42501
SET LOCAL ROLE ro_admin; COMMENT ON ROLE ro_super IS 'x';
--> ERROR 42501
SET LOCAL ROLE ro_admin; GRANT ro_super TO ro_admin;
--> ERROR 42501
SET LOCAL ROLE ro_admin; DROP ROLE ro_super;
--> ERROR 42501
SET LOCAL ROLE ro_admin; DROP ROLE ro_admin;
--> ERROR 55006
SET LOCAL ROLE ro_admin; ALTER ROLE ro_made RENAME TO ro_remade; COMMENT ON ROLE ro_remade IS 'x'; ALTER ROLE ro_remade SET work_mem = '1MB';
--> SET
--> ALTER ROLE
--> COMMENT
--> ALTER ROLE
DROP ROLE ro_admin;
--> ERROR 2BP01
SET LOCAL ROLE ro_admin; DROP ROLE ro_remade, ro_own;
--> SET
--> DROP ROLE

-- Dropping
DROP ROLE postgres;
--> ERROR 55006
SET LOCAL ROLE ro_super; DROP ROLE postgres;
--> ERROR 55006
DROP ROLE pg_checkpoint;
--> ERROR 2BP01
DROP ROLE CURRENT_USER;
--> ERROR 22023
DROP ROLE public;
--> ERROR 22023
DROP ROLE ro_top, ro_missing;
--> ERROR 42704
DROP USER IF EXISTS ro_missing, ro_top, ro_top;
--> DROP ROLE
DROP GROUP ro_admin, ro_super, ro_user, ro_group, ro_all, ro_kept, ro_leaf, ro_nologin;
--> DROP ROLE
SELECT (SELECT count(*) FROM pg_roles WHERE rolname ~ '^ro_') AS roles, (SELECT count(*) FROM pg_db_role_setting WHERE setrole <> 0 AND setrole NOT IN (SELECT oid FROM pg_roles)) AS settings,
  (SELECT count(*) FROM pg_auth_members WHERE member NOT IN (SELECT oid FROM pg_roles)) AS grants;
--> [roles bigint, settings bigint, grants bigint]
--> 0|0|0
