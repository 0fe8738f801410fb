-- What pg_catalog and information_schema say of each kind of object.
CREATE SCHEMA app;
--> CREATE SCHEMA
CREATE TYPE mood AS ENUM ('sad', 'ok');
--> CREATE TYPE
CREATE DOMAIN pos AS numeric(6,2) NOT NULL DEFAULT 1 CHECK (VALUE > 0);
--> CREATE DOMAIN
CREATE DOMAIN app.code AS varchar(4) CHECK (VALUE IN ('a', 'b'));
--> CREATE DOMAIN
CREATE TYPE pair AS (a int, m mood);
--> CREATE TYPE
CREATE TABLE app.parent (a int, b int, PRIMARY KEY (a, b), UNIQUE NULLS NOT DISTINCT (b) DEFERRABLE INITIALLY DEFERRED);
--> CREATE TABLE
CREATE TABLE p (id serial PRIMARY KEY, g bigint GENERATED ALWAYS AS IDENTITY (START 5), m mood DEFAULT 'ok', x pos, gone int,
  twice int GENERATED ALWAYS AS (id * 2) STORED, r int, s text CHECK (length(s) > 1), UNIQUE (s) INCLUDE (r),
  FOREIGN KEY (r, id) REFERENCES app.parent (b, a) ON UPDATE CASCADE ON DELETE SET NULL (r));
--> CREATE TABLE
ALTER TABLE p DROP gone, ADD CONSTRAINT later CHECK (r > 0 OR m IN ('ok', 'sad')) NOT VALID;
--> ALTER TABLE
CREATE TABLE defaults (a bigint DEFAULT 0, b smallint DEFAULT -1, c varchar(9) DEFAULT 'it''s', d numeric(5,2) DEFAULT 0, e numeric DEFAULT 1.50,
  f timestamp DEFAULT now(), g timestamp(3) DEFAULT CURRENT_TIMESTAMP, h timestamptz DEFAULT CURRENT_TIMESTAMP, i date DEFAULT CURRENT_DATE,
  j boolean DEFAULT false, k jsonb DEFAULT '{}', l int[] DEFAULT '{}', m uuid DEFAULT gen_random_uuid(), n float8 DEFAULT 1.5, o char(2) DEFAULT 'x',
  p text DEFAULT gen_random_uuid()::text, q interval DEFAULT '1 day', r app.code DEFAULT 'a', s time(2), t pair, u real DEFAULT 1 + 1, v name DEFAULT CURRENT_USER,
  w timestamp DEFAULT LOCALTIMESTAMP, x mood[], y pos DEFAULT 2);
--> CREATE TABLE
CREATE INDEX p_partial ON p (lower(s) text_pattern_ops, r DESC) WHERE m = 'ok';
--> CREATE INDEX
CREATE INDEX p_computed ON p ((r + 1) NULLS FIRST, (s::varchar)) WITH (fillfactor = 70);
--> CREATE INDEX
CREATE SEQUENCE app.counter AS smallint INCREMENT 2 CYCLE;
--> CREATE SEQUENCE
CREATE FUNCTION f(a int, b text DEFAULT 'x', OUT c mood, VARIADIC d int[] DEFAULT '{}') LANGUAGE plpgsql STABLE STRICT SECURITY DEFINER
  PARALLEL SAFE COST 5 SET search_path = a, "B c" SET work_mem = '1MB' AS $$begin end$$;
--> CREATE FUNCTION
CREATE FUNCTION app.g(a int) RETURNS bigint IMMUTABLE RETURN a + 1;
--> CREATE FUNCTION
CREATE FUNCTION h(k int) RETURNS TABLE (h int) ROWS 5 BEGIN ATOMIC SELECT id AS h FROM p WHERE id = k AND s > ''; END;
--> CREATE FUNCTION
CREATE FUNCTION tagged() RETURNS SETOF text LANGUAGE sql AS 'SELECT $function$x$function$';
--> CREATE FUNCTION
CREATE PROCEDURE pr(a int, OUT b int, INOUT c text) LANGUAGE sql AS 'SELECT 1, c';
--> CREATE PROCEDURE
CREATE VIEW pv AS SELECT app.g(id), m FROM p;
--> CREATE VIEW
CREATE VIEW pc AS SELECT count(*) FROM p, pv;
--> CREATE VIEW
CREATE MATERIALIZED VIEW pm AS SELECT s FROM p;
--> SELECT 0
CREATE VIEW ours AS SELECT oid, nspname FROM pg_namespace WHERE nspname IN ('public', 'app');
--> CREATE VIEW

-- Types.
SELECT typname, nspname, typlen, typbyval, typtype, typcategory, typispreferred, typrelid::regclass, typelem::regtype, typarray::regtype, typinput::text, typsend::text,
  typalign, typstorage, typnotnull, typbasetype::regtype, typtypmod, typndims, typcollation, typdefault, pg_get_expr(typdefaultbin, 0), pg_type_is_visible(t.oid)
  FROM pg_type t JOIN ours n ON n.oid = typnamespace WHERE typname !~ 'ours' ORDER BY 1;
--> [typname name, nspname name, typlen smallint, typbyval boolean, typtype "char", typcategory "char", typispreferred boolean, typrelid regclass, typelem regtype, typarray regtype, typinput text, typsend text, typalign "char", typstorage "char", typnotnull boolean, typbasetype regtype, typtypmod integer, typndims integer, typcollation oid, typdefault text, pg_get_expr text, pg_type_is_visible boolean]
--> _code|app|-1|f|b|A|f|-|app.code|-|array_in|array_send|i|x|f|-|-1|0|100|NULL|NULL|f
--> _defaults|public|-1|f|b|A|f|-|defaults|-|array_in|array_send|d|x|f|-|-1|0|0|NULL|NULL|t
--> _mood|public|-1|f|b|A|f|-|mood|-|array_in|array_send|i|x|f|-|-1|0|0|NULL|NULL|t
--> _p|public|-1|f|b|A|f|-|p|-|array_in|array_send|d|x|f|-|-1|0|0|NULL|NULL|t
--> _pair|public|-1|f|b|A|f|-|pair|-|array_in|array_send|d|x|f|-|-1|0|0|NULL|NULL|t
--> _parent|app|-1|f|b|A|f|-|app.parent|-|array_in|array_send|d|x|f|-|-1|0|0|NULL|NULL|f
--> _pc|public|-1|f|b|A|f|-|pc|-|array_in|array_send|d|x|f|-|-1|0|0|NULL|NULL|t
--> _pm|public|-1|f|b|A|f|-|pm|-|array_in|array_send|d|x|f|-|-1|0|0|NULL|NULL|t
--> _pos|public|-1|f|b|A|f|-|pos|-|array_in|array_send|i|x|f|-|-1|0|0|NULL|NULL|t
--> _pv|public|-1|f|b|A|f|-|pv|-|array_in|array_send|d|x|f|-|-1|0|0|NULL|NULL|t
--> code|app|-1|f|d|S|f|-|-|app.code[]|domain_in|varcharsend|i|x|f|character varying|8|0|100|NULL|NULL|f
--> defaults|public|-1|f|c|C|f|defaults|-|defaults[]|record_in|record_send|d|x|f|-|-1|0|0|NULL|NULL|t
--> mood|public|4|t|e|E|f|-|-|mood[]|enum_in|enum_send|i|p|f|-|-1|0|0|NULL|NULL|t
--> p|public|-1|f|c|C|f|p|-|p[]|record_in|record_send|d|x|f|-|-1|0|0|NULL|NULL|t
--> pair|public|-1|f|c|C|f|pair|-|pair[]|record_in|record_send|d|x|f|-|-1|0|0|NULL|NULL|t
--> parent|app|-1|f|c|C|f|app.parent|-|app.parent[]|record_in|record_send|d|x|f|-|-1|0|0|NULL|NULL|f
--> pc|public|-1|f|c|C|f|pc|-|pc[]|record_in|record_send|d|x|f|-|-1|0|0|NULL|NULL|t
--> pm|public|-1|f|c|C|f|pm|-|pm[]|record_in|record_send|d|x|f|-|-1|0|0|NULL|NULL|t
--> pos|public|-1|f|d|N|f|-|-|pos[]|domain_in|numeric_send|i|m|t|numeric|393222|0|0|1|1|t
--> pv|public|-1|f|c|C|f|pv|-|pv[]|record_in|record_send|d|x|f|-|-1|0|0|NULL|NULL|t
SELECT oid, typname, typlen, typbyval, typtype, typcategory, typispreferred, typdelim, typelem, typarray, typinput::text, typoutput::text, typmodin::text,
  typsubscript::text, typalign, typstorage, typcollation FROM pg_type
  WHERE oid IN (16, 17, 18, 20, 21, 22, 23, 25, 26, 27, 114, 650, 700, 701, 705, 869, 1003, 1007, 1015, 1016, 1042, 1043, 1082, 1083, 1114, 1184, 1186, 1266,
  1700, 1790, 2205, 2249, 2276, 2278, 2279, 2283, 2287, 2950, 2951, 3802) ORDER BY 1;
--> [oid oid, typname name, typlen smallint, typbyval boolean, typtype "char", typcategory "char", typispreferred boolean, typdelim "char", typelem oid, typarray oid, typinput text, typoutput text, typmodin text, typsubscript text, typalign "char", typstorage "char", typcollation oid]
--> 16|bool|1|t|b|B|t|,|0|1000|boolin|boolout|-|-|c|p|0
--> 17|bytea|-1|f|b|U|f|,|0|1001|byteain|byteaout|-|-|i|x|0
--> 18|char|1|t|b|Z|f|,|0|1002|charin|charout|-|-|c|p|0
--> 20|int8|8|t|b|N|f|,|0|1016|int8in|int8out|-|-|d|p|0
--> 21|int2|2|t|b|N|f|,|0|1005|int2in|int2out|-|-|s|p|0
--> 22|int2vector|-1|f|b|A|f|,|21|1006|int2vectorin|int2vectorout|-|array_subscript_handler|i|p|0
--> 23|int4|4|t|b|N|f|,|0|1007|int4in|int4out|-|-|i|p|0
--> 25|text|-1|f|b|S|t|,|0|1009|textin|textout|-|-|i|x|100
--> 26|oid|4|t|b|N|t|,|0|1028|oidin|oidout|-|-|i|p|0
--> 27|tid|6|f|b|U|f|,|0|1010|tidin|tidout|-|-|s|p|0
--> 114|json|-1|f|b|U|f|,|0|199|json_in|json_out|-|-|i|x|0
--> 650|cidr|-1|f|b|I|f|,|0|651|cidr_in|cidr_out|-|-|i|m|0
--> 700|float4|4|t|b|N|f|,|0|1021|float4in|float4out|-|-|i|p|0
--> 701|float8|8|t|b|N|t|,|0|1022|float8in|float8out|-|-|d|p|0
--> 705|unknown|-2|f|p|X|f|,|0|0|unknownin|unknownout|-|-|c|p|0
--> 869|inet|-1|f|b|I|t|,|0|1041|inet_in|inet_out|-|-|i|m|0
--> 1003|_name|-1|f|b|A|f|,|19|0|array_in|array_out|-|array_subscript_handler|i|x|950
--> 1007|_int4|-1|f|b|A|f|,|23|0|array_in|array_out|-|array_subscript_handler|i|x|0
--> 1015|_varchar|-1|f|b|A|f|,|1043|0|array_in|array_out|varchartypmodin|array_subscript_handler|i|x|100
--> 1016|_int8|-1|f|b|A|f|,|20|0|array_in|array_out|-|array_subscript_handler|d|x|0
--> 1042|bpchar|-1|f|b|S|f|,|0|1014|bpcharin|bpcharout|bpchartypmodin|-|i|x|100
--> 1043|varchar|-1|f|b|S|f|,|0|1015|varcharin|varcharout|varchartypmodin|-|i|x|100
--> 1082|date|4|t|b|D|f|,|0|1182|date_in|date_out|-|-|i|p|0
--> 1083|time|8|t|b|D|f|,|0|1183|time_in|time_out|timetypmodin|-|d|p|0
--> 1114|timestamp|8|t|b|D|f|,|0|1115|timestamp_in|timestamp_out|timestamptypmodin|-|d|p|0
--> 1184|timestamptz|8|t|b|D|t|,|0|1185|timestamptz_in|timestamptz_out|timestamptztypmodin|-|d|p|0
--> 1186|interval|16|f|b|T|t|,|0|1187|interval_in|interval_out|intervaltypmodin|-|d|p|0
--> 1266|timetz|12|f|b|D|f|,|0|1270|timetz_in|timetz_out|timetztypmodin|-|d|p|0
--> 1700|numeric|-1|f|b|N|f|,|0|1231|numeric_in|numeric_out|numerictypmodin|-|i|m|0
--> 1790|refcursor|-1|f|b|U|f|,|0|2201|textin|textout|-|-|i|x|0
--> 2205|regclass|4|t|b|N|f|,|0|2210|regclassin|regclassout|-|-|i|p|0
--> 2249|record|-1|f|p|P|f|,|0|2287|record_in|record_out|-|-|d|x|0
--> 2276|any|4|t|p|P|f|,|0|0|any_in|any_out|-|-|i|p|0
--> 2278|void|4|t|p|P|f|,|0|0|void_in|void_out|-|-|i|p|0
--> 2279|trigger|4|t|p|P|f|,|0|0|trigger_in|trigger_out|-|-|i|p|0
--> 2283|anyelement|4|t|p|P|f|,|0|0|anyelement_in|anyelement_out|-|-|i|p|0
--> 2287|_record|-1|f|p|P|f|,|2249|0|array_in|array_out|-|array_subscript_handler|d|x|0
--> 2950|uuid|16|f|b|U|f|,|0|2951|uuid_in|uuid_out|-|-|c|p|0
--> 2951|_uuid|-1|f|b|A|f|,|2950|0|array_in|array_out|-|array_subscript_handler|i|x|0
--> 3802|jsonb|-1|f|b|U|f|,|0|3807|jsonb_in|jsonb_out|-|jsonb_subscript_handler|i|x|0
SELECT typname FROM pg_type WHERE typname = '_mood';
--> [typname name]
--> _mood
SELECT typname FROM pg_type WHERE oid = 'pair[]'::regtype;
--> [typname name]
--> _pair
SELECT typname FROM pg_type WHERE typrelid = 'pg_class'::regclass;
--> [typname name]
--> pg_class
SELECT relname, relkind, relnatts, relchecks FROM pg_class WHERE reltype = 'pair'::regtype;
--> [relname name, relkind "char", relnatts smallint, relchecks smallint]
--> pair|c|2|0
SELECT enumtypid::regtype, enumsortorder, enumlabel FROM pg_enum ORDER BY 2;
--> [enumtypid regtype, enumsortorder real, enumlabel name]
--> mood|1|sad
--> mood|2|ok

-- Columns.
SELECT attname, atttypid::regtype, attlen, atttypmod, attndims, attbyval, attalign, attnotnull, atthasdef, attidentity, attgenerated, attcollation
  FROM pg_attribute WHERE attrelid IN ('p'::regclass, 'pair'::regclass) AND attnum > 0 ORDER BY attrelid, attnum;
--> [attname name, atttypid regtype, attlen smallint, atttypmod integer, attndims smallint, attbyval boolean, attalign "char", attnotnull boolean, atthasdef boolean, attidentity "char", attgenerated "char", attcollation oid]
--> a|integer|4|-1|0|t|i|f|f|||0
--> m|mood|4|-1|0|t|i|f|f|||0
--> id|integer|4|-1|0|t|i|t|t|||0
--> g|bigint|8|-1|0|t|d|t|f|a||0
--> m|mood|4|-1|0|t|i|f|t|||0
--> x|pos|-1|-1|0|f|i|f|f|||0
--> ........pg.dropped.5........|-|4|-1|0|t|i|f|f|||0
--> twice|integer|4|-1|0|t|i|f|t||s|0
--> r|integer|4|-1|0|t|i|f|f|||0
--> s|text|-1|-1|0|f|i|f|f|||100
SELECT adrelid::regclass, adnum, pg_get_expr(adbin, adrelid), pg_get_expr(adbin, adrelid, true) FROM pg_attrdef ORDER BY 1, 2;
--> [adrelid regclass, adnum smallint, pg_get_expr text, pg_get_expr text]
--> p|1|nextval('p_id_seq'::regclass)|nextval('p_id_seq'::regclass)
--> p|3|'ok'::mood|'ok'::mood
--> p|6|(id * 2)|id * 2
--> defaults|1|0|0
--> defaults|2|'-1'::integer|'-1'::integer
--> defaults|3|'it''s'::character varying|'it''s'::character varying
--> defaults|4|0|0
--> defaults|5|1.50|1.50
--> defaults|6|now()|now()
--> defaults|7|CURRENT_TIMESTAMP|CURRENT_TIMESTAMP
--> defaults|8|CURRENT_TIMESTAMP|CURRENT_TIMESTAMP
--> defaults|9|CURRENT_DATE|CURRENT_DATE
--> defaults|10|false|false
--> defaults|11|'{}'::jsonb|'{}'::jsonb
--> defaults|12|'{}'::integer[]|'{}'::integer[]
--> defaults|13|gen_random_uuid()|gen_random_uuid()
--> defaults|14|1.5|1.5
--> defaults|15|'x'::bpchar|'x'::bpchar
--> defaults|16|(gen_random_uuid())::text|gen_random_uuid()::text
--> defaults|17|'1 day'::interval|'1 day'::interval
--> defaults|18|'a'::character varying|'a'::character varying
--> defaults|21|(1 + 1)|(1 + 1)
--> defaults|22|CURRENT_USER|CURRENT_USER
--> defaults|23|LOCALTIMESTAMP|LOCALTIMESTAMP
--> defaults|25|2|2
SELECT table_name, column_name, ordinal_position, column_default, is_nullable, data_type, character_maximum_length, character_octet_length, numeric_precision,
  numeric_precision_radix, numeric_scale, datetime_precision, interval_type, collation_name, domain_schema, domain_name, udt_schema, udt_name, dtd_identifier, is_identity,
  identity_generation, identity_start, identity_increment, identity_maximum, identity_cycle, is_generated, generation_expression
  FROM information_schema.columns WHERE table_schema = 'public' AND table_name <> 'ours' ORDER BY 1, 3;
--> [table_name name, column_name name, ordinal_position integer, column_default character varying, is_nullable character varying(3), data_type character varying, character_maximum_length integer, character_octet_length integer, numeric_precision integer, numeric_precision_radix integer, numeric_scale integer, datetime_precision integer, interval_type character varying, collation_name name, domain_schema name, domain_name name, udt_schema name, udt_name name, dtd_identifier name, is_identity character varying(3), identity_generation character varying, identity_start character varying, identity_increment character varying, identity_maximum character varying, identity_cycle character varying(3), is_generated character varying, generation_expression character varying]
--> defaults|a|1|0|YES|bigint|NULL|NULL|64|2|0|NULL|NULL|NULL|NULL|NULL|pg_catalog|int8|1|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|b|2|'-1'::integer|YES|smallint|NULL|NULL|16|2|0|NULL|NULL|NULL|NULL|NULL|pg_catalog|int2|2|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|c|3|'it''s'::character varying|YES|character varying|9|36|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|pg_catalog|varchar|3|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|d|4|0|YES|numeric|NULL|NULL|5|10|2|NULL|NULL|NULL|NULL|NULL|pg_catalog|numeric|4|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|e|5|1.50|YES|numeric|NULL|NULL|NULL|10|NULL|NULL|NULL|NULL|NULL|NULL|pg_catalog|numeric|5|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|f|6|now()|YES|timestamp without time zone|NULL|NULL|NULL|NULL|NULL|6|NULL|NULL|NULL|NULL|pg_catalog|timestamp|6|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|g|7|CURRENT_TIMESTAMP|YES|timestamp without time zone|NULL|NULL|NULL|NULL|NULL|3|NULL|NULL|NULL|NULL|pg_catalog|timestamp|7|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|h|8|CURRENT_TIMESTAMP|YES|timestamp with time zone|NULL|NULL|NULL|NULL|NULL|6|NULL|NULL|NULL|NULL|pg_catalog|timestamptz|8|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|i|9|CURRENT_DATE|YES|date|NULL|NULL|NULL|NULL|NULL|0|NULL|NULL|NULL|NULL|pg_catalog|date|9|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|j|10|false|YES|boolean|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|pg_catalog|bool|10|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|k|11|'{}'::jsonb|YES|jsonb|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|pg_catalog|jsonb|11|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|l|12|'{}'::integer[]|YES|ARRAY|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|pg_catalog|_int4|12|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|m|13|gen_random_uuid()|YES|uuid|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|pg_catalog|uuid|13|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|n|14|1.5|YES|double precision|NULL|NULL|53|2|NULL|NULL|NULL|NULL|NULL|NULL|pg_catalog|float8|14|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|o|15|'x'::bpchar|YES|character|2|8|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|pg_catalog|bpchar|15|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|p|16|(gen_random_uuid())::text|YES|text|NULL|1073741824|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|pg_catalog|text|16|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|q|17|'1 day'::interval|YES|interval|NULL|NULL|NULL|NULL|NULL|6|NULL|NULL|NULL|NULL|pg_catalog|interval|17|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|r|18|'a'::character varying|YES|character varying|4|16|NULL|NULL|NULL|NULL|NULL|NULL|app|code|pg_catalog|varchar|18|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|s|19|NULL|YES|time without time zone|NULL|NULL|NULL|NULL|NULL|2|NULL|NULL|NULL|NULL|pg_catalog|time|19|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|t|20|NULL|YES|USER-DEFINED|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|public|pair|20|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|u|21|(1 + 1)|YES|real|NULL|NULL|24|2|NULL|NULL|NULL|NULL|NULL|NULL|pg_catalog|float4|21|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|v|22|CURRENT_USER|YES|name|NULL|NULL|NULL|NULL|NULL|NULL|NULL|C|NULL|NULL|pg_catalog|name|22|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|w|23|LOCALTIMESTAMP|YES|timestamp without time zone|NULL|NULL|NULL|NULL|NULL|6|NULL|NULL|NULL|NULL|pg_catalog|timestamp|23|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|x|24|NULL|YES|ARRAY|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|public|_mood|24|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> defaults|y|25|2|NO|numeric|NULL|NULL|6|10|2|NULL|NULL|NULL|public|pos|pg_catalog|numeric|25|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> p|id|1|nextval('p_id_seq'::regclass)|NO|integer|NULL|NULL|32|2|0|NULL|NULL|NULL|NULL|NULL|pg_catalog|int4|1|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> p|g|2|NULL|NO|bigint|NULL|NULL|64|2|0|NULL|NULL|NULL|NULL|NULL|pg_catalog|int8|2|YES|ALWAYS|5|1|9223372036854775807|NO|NEVER|NULL
--> p|m|3|'ok'::mood|YES|USER-DEFINED|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|public|mood|3|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> p|x|4|NULL|NO|numeric|NULL|NULL|6|10|2|NULL|NULL|NULL|public|pos|pg_catalog|numeric|4|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> p|twice|6|NULL|YES|integer|NULL|NULL|32|2|0|NULL|NULL|NULL|NULL|NULL|pg_catalog|int4|6|NO|NULL|NULL|NULL|NULL|NO|ALWAYS|(id * 2)
--> p|r|7|NULL|YES|integer|NULL|NULL|32|2|0|NULL|NULL|NULL|NULL|NULL|pg_catalog|int4|7|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> p|s|8|NULL|YES|text|NULL|1073741824|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|pg_catalog|text|8|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> pc|count|1|NULL|YES|bigint|NULL|NULL|64|2|0|NULL|NULL|NULL|NULL|NULL|pg_catalog|int8|1|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> pv|g|1|NULL|YES|bigint|NULL|NULL|64|2|0|NULL|NULL|NULL|NULL|NULL|pg_catalog|int8|1|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
--> pv|m|2|NULL|YES|USER-DEFINED|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|public|mood|2|NO|NULL|NULL|NULL|NULL|NO|NEVER|NULL
SELECT table_schema, table_name, table_type, is_typed FROM information_schema.tables WHERE table_schema IN ('public', 'app') ORDER BY 1, 2;
--> [table_schema name, table_name name, table_type character varying, is_typed character varying(3)]
--> app|parent|BASE TABLE|NO
--> public|defaults|BASE TABLE|NO
--> public|ours|VIEW|NO
--> public|p|BASE TABLE|NO
--> public|pc|VIEW|NO
--> public|pv|VIEW|NO
SELECT table_schema, table_type FROM information_schema.tables WHERE table_name IN ('pg_class', 'pg_views', 'columns') ORDER BY 1, 2;
--> [table_schema name, table_type character varying]
--> information_schema|VIEW
--> pg_catalog|BASE TABLE
--> pg_catalog|VIEW
SELECT table_name, view_definition, check_option FROM information_schema.views WHERE table_name = 'pv';
--> [table_name name, view_definition character varying, check_option character varying]
--> pv| SELECT app.g(id) AS g,
-->     m
-->    FROM p;|NONE
SELECT view_name, table_name FROM information_schema.view_table_usage WHERE view_name IN ('pv', 'pc') ORDER BY 1, 2;
--> [view_name name, table_name name]
--> pc|p
--> pc|pv
--> pv|p
SELECT view_name, table_name, column_name FROM information_schema.view_column_usage WHERE view_name IN ('pv', 'pc') ORDER BY 1, 2, 3;
--> [view_name name, table_name name, column_name name]
--> pv|p|id
--> pv|p|m
SELECT schema_name, schema_owner FROM information_schema.schemata WHERE schema_name !~ '^pg_t' ORDER BY 1;
--> [schema_name name, schema_owner name]
--> app|postgres
--> information_schema|postgres
--> pg_catalog|postgres
--> public|pg_database_owner
SELECT domain_schema, domain_name, data_type, character_maximum_length, numeric_precision, domain_default, udt_name FROM information_schema.domains
  WHERE domain_schema IN ('public', 'app') ORDER BY 1;
--> [domain_schema name, domain_name name, data_type character varying, character_maximum_length integer, numeric_precision integer, domain_default character varying, udt_name name]
--> app|code|character varying|4|NULL|NULL|varchar
--> public|pos|numeric|NULL|6|1|numeric
SELECT grantor, grantee, privilege_type, is_grantable, with_hierarchy FROM information_schema.role_table_grants WHERE table_name = 'p' ORDER BY 3;
--> [grantor name, grantee name, privilege_type character varying, is_grantable character varying(3), with_hierarchy character varying(3)]
--> postgres|postgres|DELETE|YES|NO
--> postgres|postgres|INSERT|YES|NO
--> postgres|postgres|REFERENCES|YES|NO
--> postgres|postgres|SELECT|YES|YES
--> postgres|postgres|TRIGGER|YES|NO
--> postgres|postgres|TRUNCATE|YES|NO
--> postgres|postgres|UPDATE|YES|NO

-- Constraints and indexes.
SELECT conname, contype, conrelid::regclass, contypid::regtype, conkey, confkey, convalidated, pg_get_constraintdef(c.oid), pg_get_constraintdef(c.oid, true)
  FROM pg_constraint c JOIN ours n ON n.oid = connamespace ORDER BY 1;
--> [conname name, contype "char", conrelid regclass, contypid regtype, conkey smallint[], confkey smallint[], convalidated boolean, pg_get_constraintdef text, pg_get_constraintdef text]
--> code_check|c|-|app.code|NULL|NULL|t|CHECK (((VALUE)::text = ANY ((ARRAY['a'::character varying, 'b'::character varying])::text[])))|CHECK (VALUE::text = ANY (ARRAY['a'::character varying, 'b'::character varying]::text[]))
--> later|c|p|-|{7,3}|NULL|f|CHECK (((r > 0) OR (m = ANY (ARRAY['ok'::mood, 'sad'::mood])))) NOT VALID|CHECK (r > 0 OR (m = ANY (ARRAY['ok'::mood, 'sad'::mood]))) NOT VALID
--> p_g_not_null|n|p|-|{2}|NULL|t|NOT NULL g|NOT NULL g
--> p_id_not_null|n|p|-|{1}|NULL|t|NOT NULL id|NOT NULL id
--> p_pkey|p|p|-|{1}|NULL|t|PRIMARY KEY (id)|PRIMARY KEY (id)
--> p_r_id_fkey|f|p|-|{7,1}|{2,1}|t|FOREIGN KEY (r, id) REFERENCES app.parent(b, a) ON UPDATE CASCADE ON DELETE SET NULL (r)|FOREIGN KEY (r, id) REFERENCES app.parent(b, a) ON UPDATE CASCADE ON DELETE SET NULL (r)
--> p_s_check|c|p|-|{8}|NULL|t|CHECK ((length(s) > 1))|CHECK (length(s) > 1)
--> p_s_r_key|u|p|-|{8}|NULL|t|UNIQUE (s) INCLUDE (r)|UNIQUE (s) INCLUDE (r)
--> parent_a_not_null|n|app.parent|-|{1}|NULL|t|NOT NULL a|NOT NULL a
--> parent_b_key|u|app.parent|-|{2}|NULL|t|UNIQUE NULLS NOT DISTINCT (b) DEFERRABLE INITIALLY DEFERRED|UNIQUE NULLS NOT DISTINCT (b) DEFERRABLE INITIALLY DEFERRED
--> parent_b_not_null|n|app.parent|-|{2}|NULL|t|NOT NULL b|NOT NULL b
--> parent_pkey|p|app.parent|-|{1,2}|NULL|t|PRIMARY KEY (a, b)|PRIMARY KEY (a, b)
--> pos_check|c|-|pos|NULL|NULL|t|CHECK ((VALUE > (0)::numeric))|CHECK (VALUE > 0::numeric)
--> pos_not_null|n|-|pos|NULL|NULL|t|NOT NULL|NOT NULL
SELECT conname, pg_get_expr(conbin, conrelid) FROM pg_constraint WHERE conrelid = 'p'::regclass AND contype = 'c' ORDER BY 1;
--> [conname name, pg_get_expr text]
--> later|((r > 0) OR (m = ANY (ARRAY['ok'::mood, 'sad'::mood])))
--> p_s_check|(length(s) > 1)
SELECT conname FROM pg_constraint WHERE confrelid = 'app.parent'::regclass;
--> [conname name]
--> p_r_id_fkey
SELECT pg_get_indexdef(indexrelid), pg_get_indexdef(indexrelid, 0, true), pg_get_indexdef(indexrelid, 1, true), pg_get_indexdef(indexrelid, 9, false),
  pg_get_expr(indexprs, indrelid), pg_get_expr(indpred, indrelid), indkey, indcollation, indclass, indoption FROM pg_index WHERE indrelid = 'p'::regclass ORDER BY 1;
--> [pg_get_indexdef text, pg_get_indexdef text, pg_get_indexdef text, pg_get_indexdef text, pg_get_expr text, pg_get_expr text, indkey int2vector, indcollation oidvector, indclass oidvector, indoption int2vector]
--> CREATE INDEX p_computed ON public.p USING btree (((r + 1)) NULLS FIRST, ((s)::character varying)) WITH (fillfactor='70')|CREATE INDEX p_computed ON p USING btree ((r + 1) NULLS FIRST, (s::character varying)) WITH (fillfactor='70')|(r + 1)||(r + 1), (s)::character varying|NULL|0 0|0 100|1978 3126|2 0
--> CREATE INDEX p_partial ON public.p USING btree (lower(s) text_pattern_ops, r DESC) WHERE (m = 'ok'::mood)|CREATE INDEX p_partial ON p USING btree (lower(s) text_pattern_ops, r DESC) WHERE m = 'ok'::mood|lower(s)||lower(s)|(m = 'ok'::mood)|0 7|100 0|4217 1978|0 3
--> CREATE UNIQUE INDEX p_pkey ON public.p USING btree (id)|CREATE UNIQUE INDEX p_pkey ON p USING btree (id)|id||NULL|NULL|1|0|1978|0
--> CREATE UNIQUE INDEX p_s_r_key ON public.p USING btree (s) INCLUDE (r)|CREATE UNIQUE INDEX p_s_r_key ON p USING btree (s) INCLUDE (r)|s||NULL|NULL|8 7|100|3126|0
SELECT indrelid::regclass FROM pg_index WHERE indexrelid = 'p_partial'::regclass;
--> [indrelid regclass]
--> p
SELECT indexname FROM pg_indexes WHERE tablename = 'parent' ORDER BY 1;
--> [indexname name]
--> parent_b_key
--> parent_pkey
SELECT constraint_name, table_name, constraint_type, is_deferrable, initially_deferred, enforced, nulls_distinct FROM information_schema.table_constraints
  WHERE table_schema IN ('public', 'app') ORDER BY 1;
--> [constraint_name name, table_name name, constraint_type character varying, is_deferrable character varying(3), initially_deferred character varying(3), enforced character varying(3), nulls_distinct character varying(3)]
--> later|p|CHECK|NO|NO|YES|NULL
--> p_g_not_null|p|CHECK|NO|NO|YES|NULL
--> p_id_not_null|p|CHECK|NO|NO|YES|NULL
--> p_pkey|p|PRIMARY KEY|NO|NO|YES|NULL
--> p_r_id_fkey|p|FOREIGN KEY|NO|NO|YES|NULL
--> p_s_check|p|CHECK|NO|NO|YES|NULL
--> p_s_r_key|p|UNIQUE|NO|NO|YES|YES
--> parent_a_not_null|parent|CHECK|NO|NO|YES|NULL
--> parent_b_key|parent|UNIQUE|YES|YES|YES|NO
--> parent_b_not_null|parent|CHECK|NO|NO|YES|NULL
--> parent_pkey|parent|PRIMARY KEY|NO|NO|YES|NULL
SELECT constraint_name, table_name, column_name, ordinal_position, position_in_unique_constraint FROM information_schema.key_column_usage
  WHERE table_schema IN ('public', 'app') ORDER BY 1, 4;
--> [constraint_name name, table_name name, column_name name, ordinal_position integer, position_in_unique_constraint integer]
--> p_pkey|p|id|1|NULL
--> p_r_id_fkey|p|r|1|2
--> p_r_id_fkey|p|id|2|1
--> p_s_r_key|p|s|1|NULL
--> parent_b_key|parent|b|1|NULL
--> parent_pkey|parent|a|1|NULL
--> parent_pkey|parent|b|2|NULL
SELECT constraint_name, table_schema, table_name, column_name FROM information_schema.constraint_column_usage WHERE table_schema IN ('public', 'app') ORDER BY 1, 4;
--> [constraint_name name, table_schema name, table_name name, column_name name]
--> later|public|p|m
--> later|public|p|r
--> p_g_not_null|public|p|g
--> p_id_not_null|public|p|id
--> p_pkey|public|p|id
--> p_r_id_fkey|app|parent|a
--> p_r_id_fkey|app|parent|b
--> p_s_check|public|p|s
--> p_s_r_key|public|p|s
--> parent_a_not_null|app|parent|a
--> parent_b_key|app|parent|b
--> parent_b_not_null|app|parent|b
--> parent_pkey|app|parent|a
--> parent_pkey|app|parent|b
SELECT constraint_name, table_name FROM information_schema.constraint_table_usage WHERE table_schema IN ('public', 'app') ORDER BY 1;
--> [constraint_name name, table_name name]
--> p_pkey|p
--> p_r_id_fkey|parent
--> p_s_r_key|p
--> parent_b_key|parent
--> parent_pkey|parent
SELECT constraint_name, unique_constraint_schema, unique_constraint_name, match_option, update_rule, delete_rule FROM information_schema.referential_constraints;
--> [constraint_name name, unique_constraint_schema name, unique_constraint_name name, match_option character varying, update_rule character varying, delete_rule character varying]
--> p_r_id_fkey|app|parent_pkey|NONE|CASCADE|SET NULL
SELECT constraint_name, check_clause FROM information_schema.check_constraints WHERE constraint_schema IN ('public', 'app') AND constraint_name <> 'later' ORDER BY 1;
--> [constraint_name name, check_clause character varying]
--> code_check|((VALUE)::text = ANY ((ARRAY['a'::character varying, 'b'::character varying])::text[]))
--> p_g_not_null|g IS NOT NULL
--> p_id_not_null|id IS NOT NULL
--> p_s_check|(length(s) > 1)
--> parent_a_not_null|a IS NOT NULL
--> parent_b_not_null|b IS NOT NULL
--> pos_check|(VALUE > (0)::numeric)
--> pos_not_null|VALUE IS NOT NULL
SELECT constraint_name, domain_name FROM information_schema.domain_constraints WHERE domain_schema IN ('public', 'app') ORDER BY 1;
--> [constraint_name name, domain_name name]
--> code_check|code
--> pos_check|pos
--> pos_not_null|pos

-- Sequences.
SELECT seqrelid::regclass, seqtypid::regtype, seqstart, seqincrement, seqmax, seqmin, seqcache, seqcycle FROM pg_sequence ORDER BY 1;
--> [seqrelid regclass, seqtypid regtype, seqstart bigint, seqincrement bigint, seqmax bigint, seqmin bigint, seqcache bigint, seqcycle boolean]
--> p_id_seq|integer|1|1|2147483647|1|1|f
--> p_g_seq|bigint|5|1|9223372036854775807|1|1|f
--> app.counter|smallint|1|2|32767|1|1|t
SELECT * FROM pg_sequences ORDER BY 1, 2;
--> [schemaname name, sequencename name, sequenceowner name, data_type regtype, start_value bigint, min_value bigint, max_value bigint, increment_by bigint, cycle boolean, cache_size bigint, last_value bigint]
--> app|counter|postgres|smallint|1|1|32767|2|t|1|NULL
--> public|p_g_seq|postgres|bigint|5|1|9223372036854775807|1|f|1|NULL
--> public|p_id_seq|postgres|integer|1|1|2147483647|1|f|1|NULL
SELECT setval('app.counter', 7);
--> [setval bigint]
--> 7
SELECT last_value FROM pg_sequences WHERE sequencename = 'counter';
--> [last_value bigint]
--> 7
SELECT sequence_name, data_type, numeric_precision, numeric_scale, start_value, maximum_value, increment, cycle_option FROM information_schema.sequences ORDER BY 1;
--> [sequence_name name, data_type character varying, numeric_precision integer, numeric_scale integer, start_value character varying, maximum_value character varying, increment character varying, cycle_option character varying(3)]
--> counter|smallint|16|0|1|32767|2|YES
--> p_id_seq|integer|32|0|1|2147483647|1|NO

-- Functions.
SELECT proname, lanname, procost, prorows, provariadic, prokind, prosecdef, proisstrict, proretset, provolatile, proparallel, pronargs, pronargdefaults,
  prorettype::regtype, proargtypes, proallargtypes::regtype[], proargmodes, proargnames, pg_get_expr(proargdefaults, 0), prosrc, proconfig, pg_function_is_visible(p.oid)
  FROM pg_proc p JOIN ours n ON n.oid = pronamespace JOIN pg_language l ON l.oid = prolang ORDER BY 1;
--> [proname name, lanname name, procost real, prorows real, provariadic oid, prokind "char", prosecdef boolean, proisstrict boolean, proretset boolean, provolatile "char", proparallel "char", pronargs smallint, pronargdefaults smallint, prorettype regtype, proargtypes oidvector, proallargtypes regtype[], proargmodes "char"[], proargnames text[], pg_get_expr text, prosrc text, proconfig text[], pg_function_is_visible boolean]
--> f|plpgsql|5|0|23|f|t|t|f|s|s|3|2|mood|23 25 1007|{integer,text,mood,integer[]}|{i,i,o,v}|{a,b,c,d}|'x'::text, '{}'::integer[]|begin end|{"search_path=a, \"B c\"",work_mem=1MB}|t
--> g|sql|100|0|0|f|f|f|f|i|u|1|0|bigint|23|NULL|NULL|{a}|NULL||NULL|f
--> h|sql|100|5|0|f|f|f|t|v|u|1|0|integer|23|{integer,integer}|{i,t}|{k,h}|NULL||NULL|t
--> pr|sql|100|0|0|p|f|f|f|v|u|2|0|record|23 25|{integer,integer,text}|{i,o,b}|{a,b,c}|NULL|SELECT 1, c|NULL|t
--> tagged|sql|100|1000|0|f|f|f|t|v|u|0|0|text||NULL|NULL|NULL|NULL|SELECT $function$x$function$|NULL|t
SELECT pg_get_function_arguments(p.oid), pg_get_function_identity_arguments(p.oid), pg_get_function_result(p.oid), pg_get_function_arg_default(p.oid, 2),
  pg_get_functiondef(p.oid) FROM pg_proc p JOIN ours n ON n.oid = pronamespace ORDER BY proname;
--> [pg_get_function_arguments text, pg_get_function_identity_arguments text, pg_get_function_result text, pg_get_function_arg_default text, pg_get_functiondef text]
--> a integer, b text DEFAULT 'x'::text, OUT c mood, VARIADIC d integer[] DEFAULT '{}'::integer[]|a integer, b text, OUT c mood, VARIADIC d integer[]|mood|'x'::text|CREATE OR REPLACE FUNCTION public.f(a integer, b text DEFAULT 'x'::text, OUT c mood, VARIADIC d integer[] DEFAULT '{}'::integer[])
-->  RETURNS mood
-->  LANGUAGE plpgsql
-->  STABLE PARALLEL SAFE STRICT SECURITY DEFINER COST 5
-->  SET search_path TO 'a', 'B c'
-->  SET work_mem TO '1MB'
--> AS $function$begin end$function$
-->
--> a integer|a integer|bigint|NULL|CREATE OR REPLACE FUNCTION app.g(a integer)
-->  RETURNS bigint
-->  LANGUAGE sql
-->  IMMUTABLE
--> RETURN (a + 1)
-->
--> k integer|k integer|TABLE(h integer)|NULL|CREATE OR REPLACE FUNCTION public.h(k integer)
-->  RETURNS TABLE(h integer)
-->  LANGUAGE sql
-->  ROWS 5
--> BEGIN ATOMIC
-->  SELECT p.id AS h
-->     FROM p
-->    WHERE ((p.id = h.k) AND (p.s > ''::text));
--> END
-->
--> IN a integer, OUT b integer, INOUT c text|IN a integer, OUT b integer, INOUT c text|NULL|NULL|CREATE OR REPLACE PROCEDURE public.pr(IN a integer, OUT b integer, INOUT c text)
-->  LANGUAGE sql
--> AS $procedure$SELECT 1, c$procedure$
-->
--> ||SETOF text|NULL|CREATE OR REPLACE FUNCTION public.tagged()
-->  RETURNS SETOF text
-->  LANGUAGE sql
--> AS $functionx$SELECT $function$x$function$$functionx$
-->
SELECT proname, prokind, proretset, provolatile, pg_get_function_arguments(oid), pg_get_function_result(oid) FROM pg_proc
  WHERE proname IN ('md5', 'bool_and', 'row_number', 'concat', 'regexp_split_to_table') AND pronargs < 3 AND proargnames IS NULL ORDER BY 1, 5;
--> [proname name, prokind "char", proretset boolean, provolatile "char", pg_get_function_arguments text, pg_get_function_result text]
--> bool_and|a|f|i|boolean|boolean
--> concat|f|f|s|VARIADIC "any"|text
--> md5|f|f|i|bytea|text
--> md5|f|f|i|text|text
--> row_number|w|f|i||bigint
SELECT pg_get_functiondef('bool_and'::regproc);
--> ERROR 42809
SELECT routine_name, routine_type, data_type, type_udt_name, routine_body, routine_definition, external_language, is_deterministic, is_null_call, security_type
  FROM information_schema.routines WHERE routine_schema IN ('public', 'app') ORDER BY 1;
--> [routine_name name, routine_type character varying, data_type character varying, type_udt_name name, routine_body character varying, routine_definition character varying, external_language character varying, is_deterministic character varying(3), is_null_call character varying(3), security_type character varying]
--> f|FUNCTION|USER-DEFINED|mood|EXTERNAL|begin end|PLPGSQL|NO|YES|DEFINER
--> g|FUNCTION|bigint|int8|SQL||SQL|YES|NO|INVOKER
--> h|FUNCTION|integer|int4|SQL||SQL|NO|NO|INVOKER
--> pr|PROCEDURE|NULL|NULL|SQL|SELECT 1, c|SQL|NO|NULL|INVOKER
--> tagged|FUNCTION|text|text|SQL|SELECT $function$x$function$|SQL|NO|NO|INVOKER
SELECT routine_name, ordinal_position, parameter_mode, parameter_name, p.data_type, p.udt_name, parameter_default
  FROM information_schema.routines r JOIN information_schema.parameters p USING (specific_schema, specific_name) WHERE specific_schema = 'public' ORDER BY 1, 2;
--> [routine_name name, ordinal_position integer, parameter_mode character varying, parameter_name name, data_type character varying, udt_name name, parameter_default character varying]
--> f|1|IN|a|integer|int4|NULL
--> f|2|IN|b|text|text|'x'::text
--> f|3|OUT|c|USER-DEFINED|mood|NULL
--> f|4|IN|d|ARRAY|_int4|'{}'::integer[]
--> h|1|IN|k|integer|int4|NULL
--> h|2|OUT|h|integer|int4|NULL
--> pr|1|IN|a|integer|int4|NULL
--> pr|2|OUT|b|integer|int4|NULL
--> pr|3|INOUT|c|text|text|NULL

-- Dependencies.
CREATE FUNCTION label(class regclass, id oid) RETURNS text LANGUAGE sql AS $$ SELECT CASE class::text
  WHEN 'pg_class' THEN id::regclass::text WHEN 'pg_type' THEN id::regtype::text WHEN 'pg_proc' THEN id::regproc::text WHEN 'pg_namespace' THEN id::regnamespace::text
  WHEN 'pg_constraint' THEN (SELECT conname FROM pg_constraint WHERE oid = id) WHEN 'pg_rewrite' THEN (SELECT ev_class::regclass::text FROM pg_rewrite WHERE oid = id)
  WHEN 'pg_attrdef' THEN (SELECT adrelid::regclass || '.' || adnum FROM pg_attrdef WHERE oid = id) END $$;
--> CREATE FUNCTION
SELECT * FROM (SELECT classid::regclass::text, label(classid, objid), objsubid, refclassid::regclass::text, label(refclassid, refobjid), refobjsubid, deptype
  FROM pg_depend WHERE objid >= 16384) d (class, name) WHERE name !~ 'pg_toast|^defaults|ours|label' ORDER BY 1, 2, 3, 4, 5, 6, 7;
--> [class text, name text, objsubid integer, refclassid text, label text, refobjsubid integer, deptype "char"]
--> pg_attrdef|p.1|0|pg_class|p|1|a
--> pg_attrdef|p.1|0|pg_class|p_id_seq|0|n
--> pg_attrdef|p.3|0|pg_class|p|3|a
--> pg_attrdef|p.3|0|pg_type|mood|0|n
--> pg_attrdef|p.6|0|pg_class|p|1|n
--> pg_attrdef|p.6|0|pg_class|p|6|i
--> pg_class|app.counter|0|pg_namespace|app|0|n
--> pg_class|app.parent|0|pg_namespace|app|0|n
--> pg_class|app.parent_b_key|0|pg_constraint|parent_b_key|0|i
--> pg_class|app.parent_pkey|0|pg_constraint|parent_pkey|0|i
--> pg_class|p|0|pg_namespace|public|0|n
--> pg_class|p|3|pg_type|mood|0|n
--> pg_class|p|4|pg_type|pos|0|n
--> pg_class|p_computed|0|pg_class|p|0|a
--> pg_class|p_computed|0|pg_class|p|7|a
--> pg_class|p_computed|0|pg_class|p|8|a
--> pg_class|p_g_seq|0|pg_class|p|2|i
--> pg_class|p_g_seq|0|pg_namespace|public|0|n
--> pg_class|p_id_seq|0|pg_class|p|1|a
--> pg_class|p_id_seq|0|pg_namespace|public|0|n
--> pg_class|p_partial|0|pg_class|p|3|a
--> pg_class|p_partial|0|pg_class|p|7|a
--> pg_class|p_partial|0|pg_class|p|8|a
--> pg_class|p_partial|0|pg_type|mood|0|n
--> pg_class|p_pkey|0|pg_constraint|p_pkey|0|i
--> pg_class|p_s_r_key|0|pg_constraint|p_s_r_key|0|i
--> pg_class|pair|0|pg_type|pair|0|i
--> pg_class|pair|2|pg_type|mood|0|n
--> pg_class|pc|0|pg_namespace|public|0|n
--> pg_class|pm|0|pg_namespace|public|0|n
--> pg_class|pv|0|pg_namespace|public|0|n
--> pg_class|pv|2|pg_type|mood|0|n
--> pg_constraint|code_check|0|pg_type|app.code|0|a
--> pg_constraint|later|0|pg_class|p|3|a
--> pg_constraint|later|0|pg_class|p|3|n
--> pg_constraint|later|0|pg_class|p|7|a
--> pg_constraint|later|0|pg_class|p|7|n
--> pg_constraint|later|0|pg_type|mood|0|n
--> pg_constraint|p_g_not_null|0|pg_class|p|2|a
--> pg_constraint|p_id_not_null|0|pg_class|p|1|a
--> pg_constraint|p_pkey|0|pg_class|p|1|a
--> pg_constraint|p_r_id_fkey|0|pg_class|app.parent|1|n
--> pg_constraint|p_r_id_fkey|0|pg_class|app.parent|2|n
--> pg_constraint|p_r_id_fkey|0|pg_class|app.parent_pkey|0|n
--> pg_constraint|p_r_id_fkey|0|pg_class|p|1|a
--> pg_constraint|p_r_id_fkey|0|pg_class|p|7|a
--> pg_constraint|p_s_check|0|pg_class|p|8|a
--> pg_constraint|p_s_check|0|pg_class|p|8|n
--> pg_constraint|p_s_r_key|0|pg_class|p|7|a
--> pg_constraint|p_s_r_key|0|pg_class|p|8|a
--> pg_constraint|parent_a_not_null|0|pg_class|app.parent|1|a
--> pg_constraint|parent_b_key|0|pg_class|app.parent|2|a
--> pg_constraint|parent_b_not_null|0|pg_class|app.parent|2|a
--> pg_constraint|parent_pkey|0|pg_class|app.parent|1|a
--> pg_constraint|parent_pkey|0|pg_class|app.parent|2|a
--> pg_constraint|pos_check|0|pg_type|pos|0|a
--> pg_constraint|pos_not_null|0|pg_type|pos|0|a
--> pg_proc|app.g|0|pg_namespace|app|0|n
--> pg_proc|f|0|pg_language|NULL|0|n
--> pg_proc|f|0|pg_namespace|public|0|n
--> pg_proc|f|0|pg_type|mood|0|n
--> pg_proc|h|0|pg_class|p|1|n
--> pg_proc|h|0|pg_class|p|8|n
--> pg_proc|h|0|pg_namespace|public|0|n
--> pg_proc|pr|0|pg_namespace|public|0|n
--> pg_proc|tagged|0|pg_namespace|public|0|n
--> pg_rewrite|pc|0|pg_class|p|0|n
--> pg_rewrite|pc|0|pg_class|pc|0|i
--> pg_rewrite|pc|0|pg_class|pv|0|n
--> pg_rewrite|pm|0|pg_class|p|8|n
--> pg_rewrite|pm|0|pg_class|pm|0|i
--> pg_rewrite|pv|0|pg_class|p|1|n
--> pg_rewrite|pv|0|pg_class|p|3|n
--> pg_rewrite|pv|0|pg_class|pv|0|i
--> pg_rewrite|pv|0|pg_proc|app.g|0|n
--> pg_type|app.code|0|pg_namespace|app|0|n
--> pg_type|app.code[]|0|pg_type|app.code|0|i
--> pg_type|app.parent|0|pg_class|app.parent|0|i
--> pg_type|app.parent[]|0|pg_type|app.parent|0|i
--> pg_type|mood|0|pg_namespace|public|0|n
--> pg_type|mood[]|0|pg_type|mood|0|i
--> pg_type|p|0|pg_class|p|0|i
--> pg_type|p[]|0|pg_type|p|0|i
--> pg_type|pair|0|pg_namespace|public|0|n
--> pg_type|pair[]|0|pg_type|pair|0|i
--> pg_type|pc|0|pg_class|pc|0|i
--> pg_type|pc[]|0|pg_type|pc|0|i
--> pg_type|pm|0|pg_class|pm|0|i
--> pg_type|pm[]|0|pg_type|pm|0|i
--> pg_type|pos|0|pg_namespace|public|0|n
--> pg_type|pos[]|0|pg_type|pos|0|i
--> pg_type|pv|0|pg_class|pv|0|i
--> pg_type|pv[]|0|pg_type|pv|0|i
SELECT ev_class::regclass::text, attname FROM pg_depend d JOIN pg_rewrite r ON r.oid = objid JOIN pg_attribute ON attrelid = refobjid AND attnum = refobjsubid
  WHERE refobjid = 'p'::regclass AND classid = 'pg_rewrite'::regclass ORDER BY 1, 2;
--> [ev_class text, attname name]
--> pm|s
--> pv|id
--> pv|m
SELECT refobjid::regclass, refobjsubid, deptype FROM pg_depend WHERE objid = 'p_id_seq'::regclass AND refclassid = 'pg_class'::regclass;
--> [refobjid regclass, refobjsubid integer, deptype "char"]
--> p|1|a
SELECT rulename, ev_type, ev_enabled, is_instead FROM pg_rewrite WHERE ev_class = 'pm'::regclass;
--> [rulename name, ev_type "char", ev_enabled "char", is_instead boolean]
--> _RETURN|1|O|t

-- Comments.
COMMENT ON TABLE p IS 'table';
--> COMMENT
COMMENT ON COLUMN p.s IS 'column';
--> COMMENT
COMMENT ON INDEX p_partial IS 'index';
--> COMMENT
COMMENT ON CONSTRAINT p_pkey ON p IS 'key';
--> COMMENT
COMMENT ON CONSTRAINT p_id_not_null ON p IS 'not null';
--> COMMENT
COMMENT ON CONSTRAINT pos_check ON DOMAIN pos IS 'domain check';
--> COMMENT
COMMENT ON TYPE pair IS 'composite';
--> COMMENT
COMMENT ON TYPE mood IS 'enum';
--> COMMENT
COMMENT ON FUNCTION h IS 'function';
--> COMMENT
COMMENT ON SCHEMA app IS 'schema';
--> COMMENT
SELECT classoid::regclass::text, label(classoid, objoid), objsubid, description, obj_description(objoid, classoid::regclass::name), col_description(objoid, objsubid)
  FROM pg_description WHERE objoid >= 16384 ORDER BY 4;
--> [classoid text, label text, objsubid integer, description text, obj_description text, col_description text]
--> pg_class|p|8|column|table|column
--> pg_type|pair|0|composite|composite|NULL
--> pg_constraint|pos_check|0|domain check|domain check|NULL
--> pg_type|mood|0|enum|enum|NULL
--> pg_proc|h|0|function|function|NULL
--> pg_class|p_partial|0|index|index|index
--> pg_constraint|p_pkey|0|key|key|NULL
--> pg_constraint|p_id_not_null|0|not null|not null|NULL
--> pg_namespace|app|0|schema|schema|NULL
--> pg_class|p|0|table|table|table

-- The rest.
CREATE EXTENSION citext SCHEMA app;
--> CREATE EXTENSION
SELECT extname, extnamespace::regnamespace, extrelocatable, extversion FROM pg_extension ORDER BY 1;
--> [extname name, extnamespace regnamespace, extrelocatable boolean, extversion text]
--> citext|app|t|1.8
--> plpgsql|pg_catalog|f|1.0
SELECT name, installed_version FROM pg_available_extensions WHERE name IN ('citext', 'pgcrypto') ORDER BY 1;
--> [name name, installed_version text]
--> citext|1.8
--> pgcrypto|NULL
SELECT typname, typnamespace::regnamespace, typcategory FROM pg_type WHERE typname = 'citext';
--> [typname name, typnamespace regnamespace, typcategory "char"]
--> citext|app|S
SELECT rolname, rolsuper, rolcanlogin, rolconnlimit, rolpassword, oid FROM pg_roles WHERE rolname = current_user;
--> [rolname name, rolsuper boolean, rolcanlogin boolean, rolconnlimit integer, rolpassword text, oid oid]
--> postgres|t|t|-1|********|10
SELECT * FROM pg_user WHERE usename = current_user;
--> [usename name, usesysid oid, usecreatedb boolean, usesuper boolean, userepl boolean, usebypassrls boolean, passwd text, valuntil timestamp with time zone, useconfig text[]]
--> postgres|10|t|t|t|t|********|NULL|NULL
SELECT oid, collname, collprovider, collencoding, collcollate FROM pg_collation WHERE oid IN (100, 950, 951) ORDER BY 1;
--> [oid oid, collname name, collprovider "char", collencoding integer, collcollate text]
--> 100|default|d|-1|NULL
--> 950|C|c|-1|C
--> 951|POSIX|c|-1|POSIX
SELECT spcname FROM pg_tablespace WHERE oid = 1663;
--> [spcname name]
--> pg_default
SELECT pg_get_userbyid(10), pg_get_userbyid(1), pg_encoding_to_char(6), pg_encoding_to_char(99), pg_char_to_encoding('latin-1'), pg_char_to_encoding('none');
--> [pg_get_userbyid name, pg_get_userbyid name, pg_encoding_to_char name, pg_encoding_to_char name, pg_char_to_encoding integer, pg_char_to_encoding integer]
--> postgres|unknown (OID=1)|UTF8||8|-1
SELECT string_agg(pg_encoding_to_char(n), ' ') FROM generate_series(0, 42) n;
--> [string_agg text]
--> SQL_ASCII EUC_JP EUC_CN EUC_KR EUC_TW EUC_JIS_2004 UTF8 MULE_INTERNAL LATIN1 LATIN2 LATIN3 LATIN4 LATIN5 LATIN6 LATIN7 LATIN8 LATIN9 LATIN10 WIN1256 WIN1258 WIN866 WIN874 KOI8R WIN1251 WIN1252 ISO_8859_5 ISO_8859_6 ISO_8859_7 ISO_8859_8 WIN1250 WIN1253 WIN1254 WIN1255 WIN1257 KOI8U SJIS BIG5 GBK UHC GB18030 JOHAB SHIFT_JIS_2004 
SELECT pg_database_size(current_database()) > 0, pg_my_temp_schema(), pg_is_other_temp_schema(11), pg_relation_is_publishable('p'), pg_relation_is_publishable('pv');
--> [?column? boolean, pg_my_temp_schema oid, pg_is_other_temp_schema boolean, pg_relation_is_publishable boolean, pg_relation_is_publishable boolean]
--> t|0|f|t|f
SELECT pg_database_size('missing');
--> ERROR 3D000
SELECT pg_database_size(7::oid);
--> ERROR 42704
SELECT pg_get_indexdef(0), pg_get_constraintdef(0), pg_get_functiondef(0), pg_get_function_arguments(0), pg_get_triggerdef(0), pg_get_ruledef(0),
  pg_type_is_visible(0), pg_function_is_visible(0), pg_get_constraintdef(4294967295), obj_description(4294967295), pg_get_indexdef('p'::regclass);
--> [pg_get_indexdef text, pg_get_constraintdef text, pg_get_functiondef text, pg_get_function_arguments text, pg_get_triggerdef text, pg_get_ruledef text, pg_type_is_visible boolean, pg_function_is_visible boolean, pg_get_constraintdef text, obj_description text, pg_get_indexdef text]
--> NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
SELECT pg_get_expr('1 + 1', 0);
--> ERROR 0A000
SELECT count(*) FROM pg_policy, pg_publication, pg_statistic_ext, pg_inherits, pg_partitioned_table, pg_partition_ancestors('p');
--> [count bigint]
--> 0
SELECT tableoid::regclass FROM pg_class WHERE relname = 'p';
--> [tableoid regclass]
--> pg_class
SELECT d.tableoid FROM pg_class c LEFT JOIN pg_description d ON d.objoid = c.oid WHERE relname = 'pv';
--> [tableoid oid]
--> NULL
SELECT name FROM pg_available_extensions() WHERE name = 'citext';
--> [name name]
--> citext
SELECT nspowner::regrole, pg_get_userbyid(nspowner), pg_tablespace_location(1663) FROM pg_namespace WHERE nspname = 'public';
--> [nspowner regrole, pg_get_userbyid name, pg_tablespace_location text]
--> pg_database_owner|pg_database_owner|

-- The one user holds every privilege.
SELECT has_table_privilege('p', 'select, INSERT with grant option'), has_table_privilege(current_user, 'p'::regclass, 'TRUNCATE'), has_schema_privilege('app', 'USAGE'),
  has_database_privilege(current_database(), 'TEMP'), has_function_privilege('h(int)', 'EXECUTE'), has_type_privilege('mood', 'USAGE'),
  has_sequence_privilege('app.counter', 'USAGE'), has_any_column_privilege(10::oid, 'p', 'UPDATE');
--> [has_table_privilege boolean, has_table_privilege boolean, has_schema_privilege boolean, has_database_privilege boolean, has_function_privilege boolean, has_type_privilege boolean, has_sequence_privilege boolean, has_any_column_privilege boolean]
--> t|t|t|t|t|t|t|t
SELECT pg_has_role('pg_database_owner', 'USAGE'), pg_has_role(current_user, 10::oid, 'MEMBER');
--> [pg_has_role boolean, pg_has_role boolean]
--> t|t
SELECT pg_has_role('nobody', 'USAGE');
--> ERROR 42704
SELECT has_table_privilege('missing', 'SELECT');
--> ERROR 42P01
SELECT has_table_privilege('p', 'USAGE');
--> ERROR 22023
SELECT has_table_privilege('nobody', 'p', 'SELECT');
--> ERROR 42704
SELECT has_schema_privilege('missing', 'USAGE');
--> ERROR 3F000
SELECT has_sequence_privilege('p', 'USAGE');
--> ERROR 42809

-- Intervals.
CREATE TABLE spans (a interval, b interval(3), c interval year, d interval day to second(2), e interval year to month[], f text DEFAULT ('1'::interval hour)::text);
--> CREATE TABLE
SELECT format_type(atttypid, atttypmod), interval_type, datetime_precision, column_default FROM pg_attribute JOIN information_schema.columns ON column_name = attname
  WHERE attrelid = 'spans'::regclass AND table_name = 'spans' ORDER BY attnum;
--> [format_type text, interval_type character varying, datetime_precision integer, column_default character varying]
--> interval|NULL|6|NULL
--> interval(3)|NULL|3|NULL
--> interval year|YEAR|6|NULL
--> interval day to second(2)|DAY TO SECOND(2)|2|NULL
--> interval year to month[]|NULL|NULL|NULL
--> text|NULL|NULL|('01:00:00'::interval hour)::text

-- Collations.
CREATE TABLE worded (a text COLLATE "C", b text CHECK (b COLLATE "C" > 'a'));
--> CREATE TABLE
CREATE INDEX worded_b ON worded (b COLLATE "POSIX", a);
--> CREATE INDEX
SELECT pg_get_indexdef('worded_b'::regclass), (SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid = 'worded'::regclass);
--> [pg_get_indexdef text, pg_get_constraintdef text]
--> CREATE INDEX worded_b ON public.worded USING btree (b COLLATE "POSIX", a)|CHECK (((b COLLATE "C") > 'a'::text))
SELECT column_name, collation_name FROM information_schema.columns WHERE table_name = 'worded' ORDER BY 1;
--> [column_name name, collation_name name]
--> a|C
--> b|NULL
