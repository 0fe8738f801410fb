-- session: SET ROLE, SET SESSION AUTHORIZATION and what follows the current role.
CREATE ROLE rs_group;
--> CREATE ROLE
CREATE ROLE rs_barred;
--> CREATE ROLE
CREATE ROLE rs_root SUPERUSER;
--> CREATE ROLE
CREATE USER rs_user IN ROLE rs_group;
--> CREATE ROLE
GRANT rs_barred TO rs_user WITH SET FALSE;
--> GRANT ROLE
PREPARE who AS SELECT session_user, current_user, current_setting('role') AS role,
  current_setting('session_authorization') AS authorized, current_setting('is_superuser') AS super;
--> PREPARE
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> postgres|postgres|none|postgres|on
SELECT user, current_role, getpgusername();
--> [user name, current_role name, getpgusername name]
--> postgres|postgres|postgres
SELECT count(*) FROM pg_settings WHERE name IN ('role', 'session_authorization', 'is_superuser');
--> [count bigint]
--> 0
SET ROLE rs_barred;
--> SET
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> postgres|rs_barred|rs_barred|postgres|off
SELECT user, current_role;
--> [user name, current_role name]
--> rs_barred|rs_barred
SET ROLE rs_user;
--> SET
RESET ALL;
--> RESET
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> postgres|rs_user|rs_user|postgres|off
SET ROLE NONE;
--> SET
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> postgres|postgres|none|postgres|on
SET ROLE rs_missing;
--> ERROR 22023
SET is_superuser = off;
--> ERROR 55P02
SET SESSION AUTHORIZATION rs_missing;
--> ERROR 22023
SET ROLE rs_root;
--> SET
SET SESSION AUTHORIZATION rs_user;
--> SET
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> rs_user|rs_user|none|rs_user|off
SET ROLE rs_barred;
--> ERROR 42501
SET ROLE postgres;
--> ERROR 42501
SELECT set_config('role', 'rs_group', false);
--> [set_config text]
--> rs_group
RESET ALL;
--> RESET
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> rs_user|rs_group|rs_group|rs_user|off
RESET ROLE;
--> RESET
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> rs_user|rs_user|none|rs_user|off

-- Only superusers change some settings.
SET session_replication_role = replica;
--> ERROR 42501
RESET session_replication_role;
--> ERROR 42501
SELECT set_config('deadlock_timeout', '5s', true);
--> ERROR 42501
SHOW unix_socket_directories;
--> ERROR 42501
SELECT current_setting('unix_socket_directories', true);
--> ERROR 42501
SELECT count(*) FROM pg_settings WHERE name = 'unix_socket_directories';
--> [count bigint]
--> 0
RESET SESSION AUTHORIZATION; SET LOCAL ROLE pg_monitor; SELECT count(*) FROM pg_settings WHERE name = 'unix_socket_directories'; SET SESSION AUTHORIZATION rs_user;
--> RESET
--> SET
--> [count bigint]
--> 1
--> SET
SET app.mine = 1;
--> SET
SELECT name, context FROM pg_settings WHERE name IN ('session_replication_role', 'work_mem', 'lc_messages') ORDER BY 1;
--> [name text, context text]
--> lc_messages|superuser
--> session_replication_role|superuser
--> work_mem|user
SET SESSION AUTHORIZATION rs_barred;
--> SET
SET ROLE rs_barred;
--> SET
RESET SESSION AUTHORIZATION;
--> RESET
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> postgres|postgres|none|postgres|on

-- Roles follow transactions as other settings do.
BEGIN;
--> BEGIN
SET LOCAL ROLE rs_user;
--> SET
SAVEPOINT s;
--> SAVEPOINT
SET SESSION AUTHORIZATION rs_group;
--> SET
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> rs_group|rs_group|none|rs_group|off
ROLLBACK TO s;
--> ROLLBACK
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> postgres|rs_user|rs_user|postgres|off
COMMIT;
--> COMMIT
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> postgres|postgres|none|postgres|on
BEGIN;
--> BEGIN
SET ROLE rs_group;
--> SET
SET LOCAL SESSION AUTHORIZATION rs_user;
--> SET
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> rs_user|rs_user|none|rs_user|off
COMMIT;
--> COMMIT
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> postgres|rs_group|rs_group|postgres|off
BEGIN;
--> BEGIN
RESET ROLE;
--> RESET
CREATE ROLE rs_new;
--> CREATE ROLE
SET SESSION AUTHORIZATION rs_new;
--> SET
SELECT 1 / 0;
--> ERROR 22012
ROLLBACK;
--> ROLLBACK
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> postgres|rs_group|rs_group|postgres|off
RESET ROLE;
--> RESET
BEGIN;
--> BEGIN
SET LOCAL ROLE rs_user;
--> SET
RESET ALL;
--> RESET
COMMIT;
--> COMMIT
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> postgres|postgres|none|postgres|on

-- A change of the role itself counts at once.
SET ROLE rs_root;
--> SET
ALTER ROLE rs_root NOSUPERUSER;
--> ALTER ROLE
CREATE ROLE rs_new;
--> ERROR 42501
SET session_replication_role = replica;
--> ERROR 42501
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> postgres|rs_root|rs_root|postgres|on
RESET ROLE;
--> RESET

-- The SET clause of a function
CREATE FUNCTION as_group() RETURNS text LANGUAGE sql SET role = rs_group AS 'SELECT current_user::text';
--> CREATE FUNCTION
CREATE FUNCTION switching() RETURNS text LANGUAGE plpgsql AS 'BEGIN SET ROLE rs_user; RETURN current_user; END';
--> CREATE FUNCTION
SELECT as_group(), current_user;
--> [as_group text, current_user name]
--> rs_group|postgres
SELECT switching();
--> [switching text]
--> rs_user
EXECUTE who;
--> [session_user name, current_user name, role text, authorized text, super text]
--> postgres|rs_user|rs_user|postgres|off
RESET ROLE;
--> RESET

-- "$user" in the search path, in statements that are kept
CREATE TABLE t AS SELECT 'public' AS place;
--> SELECT 1
CREATE SCHEMA rs_root;
--> CREATE SCHEMA
CREATE TABLE rs_root.t AS SELECT 'own' AS place;
--> SELECT 1
ALTER ROLE rs_root SUPERUSER;
--> ALTER ROLE
PREPARE place AS SELECT place, current_schema FROM t;
--> PREPARE
EXECUTE place;
--> [place text, current_schema name]
--> public|public
TABLE t;
--> [place text]
--> public
TABLE t;
--> [place text]
--> public
TABLE t;
--> [place text]
--> public
SET ROLE rs_root;
--> SET
EXECUTE place;
--> [place text, current_schema name]
--> own|rs_root
TABLE t;
--> [place text]
--> own
RESET ROLE;
--> RESET
SELECT 'rs_barred'::regrole;
--> [regrole regrole]
--> rs_barred
SELECT 'rs_barred'::regrole;
--> [regrole regrole]
--> rs_barred
SELECT 'rs_barred'::regrole;
--> [regrole regrole]
--> rs_barred
ALTER ROLE rs_barred RENAME TO rs_renamed;
--> ALTER ROLE
SELECT 'rs_barred'::regrole;
--> ERROR 42704
SET SESSION AUTHORIZATION rs_user;
--> SET
SET ROLE rs_group;
--> SET
DISCARD ALL;
--> DISCARD ALL
SELECT session_user, current_user, current_setting('is_superuser');
--> [session_user name, current_user name, current_setting text]
--> postgres|postgres|on
SET password_encryption = 'scram-sha-256';
--> SET
SET password_encryption = 'plain';
--> ERROR 22023
DROP ROLE rs_group, rs_renamed, rs_root, rs_user;
--> DROP ROLE
