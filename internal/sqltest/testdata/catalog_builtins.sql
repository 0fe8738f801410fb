-- What the catalogs say of things that are built in, and the functions that tools call.
CREATE DOMAIN sizes AS int[] NOT NULL;
--> CREATE DOMAIN
CREATE TYPE spot AS (name varchar(9), marks int[], d sizes);
--> CREATE TYPE
CREATE FUNCTION even(int) RETURNS boolean IMMUTABLE RETURN $1 % 2 = 0;
--> CREATE FUNCTION
CREATE TABLE t (id serial PRIMARY KEY CHECK (even(id) OR true), a numeric(7,2), s sizes, tags text[], twice int GENERATED ALWAYS AS (id * 2) STORED, j json);
--> CREATE TABLE
CREATE INDEX i ON t (a DESC, id) INCLUDE (twice);
--> CREATE INDEX
CREATE VIEW v AS SELECT id, even(id), j FROM t GROUP BY id;
--> CREATE VIEW
CREATE VIEW simple AS SELECT id, id + 1 AS next FROM t;
--> CREATE VIEW
CREATE FUNCTION highest() RETURNS boolean RETURN even((SELECT max(id) + nextval('t_id_seq')::int FROM t));
--> CREATE FUNCTION
CREATE FUNCTION fire() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
--> CREATE FUNCTION
CREATE TRIGGER watch AFTER UPDATE OF a, tags ON t EXECUTE FUNCTION fire();
--> CREATE TRIGGER
INSERT INTO t (s) VALUES ('{}');
--> INSERT 0 1
SELECT t.tableoid::regclass, u.tableoid FROM t LEFT JOIN t u ON false;
--> [tableoid regclass, tableoid oid]
--> t|NULL

-- A view that groups by a key needs the key.
ALTER TABLE t DROP CONSTRAINT t_pkey;
--> ERROR 2BP01
SELECT pg_get_viewdef('v'), pg_get_viewdef('v'::regclass, 80);
--> [pg_get_viewdef text, pg_get_viewdef text]
-->  SELECT id,
-->     even(id) AS even,
-->     j
-->    FROM t
-->   GROUP BY id;| SELECT id, even(id) AS even, j
-->    FROM t
-->   GROUP BY id;

SELECT typname, typinput, typoutput, typreceive, typsend, typmodin, typsubscript FROM pg_type WHERE typname IN ('int4', '_int4', 'sizes', 'spot', 'varchar', 'jsonb', 'name', 'pg_lsn') ORDER BY 1;
--> [typname name, typinput regproc, typoutput regproc, typreceive regproc, typsend regproc, typmodin regproc, typsubscript regproc]
--> _int4|array_in|array_out|array_recv|array_send|-|array_subscript_handler
--> int4|int4in|int4out|int4recv|int4send|-|-
--> jsonb|jsonb_in|jsonb_out|jsonb_recv|jsonb_send|-|jsonb_subscript_handler
--> name|namein|nameout|namerecv|namesend|-|raw_array_subscript_handler
--> pg_lsn|pg_lsn_in|pg_lsn_out|pg_lsn_recv|pg_lsn_send|-|-
--> sizes|domain_in|array_out|domain_recv|array_send|-|-
--> spot|record_in|record_out|record_recv|record_send|-|-
--> varchar|varcharin|varcharout|varcharrecv|varcharsend|varchartypmodin|-
SELECT typinput = 'pg_catalog.array_in'::regproc, proname FROM pg_type JOIN pg_proc p ON p.oid = typreceive WHERE typname = '_text';
--> [?column? boolean, proname name]
--> t|array_recv
SELECT int4send(258), textin(int4out(5)), uuid_send('00000000-0000-0000-0000-0000000000ff'), array_out(ARRAY[1]);
--> [int4send bytea, textin text, uuid_send bytea, array_out cstring]
--> \x00000102|5|\x000000000000000000000000000000ff|{1}
SELECT oid::regoperator, oprkind, oprresult::regtype, oprcom::regoperator, oprnegate::regoperator, pg_operator_is_visible(oid) FROM pg_operator WHERE oid IN ('<(int4,int8)'::regoperator, '-(NONE,int4)'::regoperator) ORDER BY 2;
--> [oid regoperator, oprkind "char", oprresult regtype, oprcom regoperator, oprnegate regoperator, pg_operator_is_visible boolean]
--> <(integer,bigint)|b|boolean|>(bigint,integer)|>=(integer,bigint)|t
--> -(NONE,integer)|l|integer|0|0|t
SELECT '||/'::regoper, to_regoper('+'), to_regoperator('+(bool,bool)'), '"C"'::regcollation::oid, to_regcollation('nope'), 0::regoper, 0::regconfig;
--> [regoper regoper, to_regoper regoper, to_regoperator regoperator, oid oid, to_regcollation regcollation, regoper regoper, regconfig regconfig]
--> ||/|NULL|NULL|950|NULL|0|-
SELECT '+'::regoper;
--> ERROR 42725
SELECT '+(int4)'::regoperator;
--> ERROR 42P02
SELECT castsource::regtype, casttarget::regtype, castcontext FROM pg_cast WHERE castsource = 'float8'::regtype ORDER BY casttarget;
--> [castsource regtype, casttarget regtype, castcontext "char"]
--> double precision|bigint|a
--> double precision|smallint|a
--> double precision|integer|a
--> double precision|real|a
--> double precision|numeric|a
SELECT opfname, amopstrategy, amopopr::regoperator FROM pg_opclass c JOIN pg_opfamily f ON f.oid = opcfamily JOIN pg_amop ON amopfamily = f.oid WHERE opcname = 'uuid_ops' AND opcmethod = 403 ORDER BY 2;
--> [opfname name, amopstrategy smallint, amopopr regoperator]
--> uuid_ops|1|<(uuid,uuid)
--> uuid_ops|2|<=(uuid,uuid)
--> uuid_ops|3|=(uuid,uuid)
--> uuid_ops|4|>=(uuid,uuid)
--> uuid_ops|5|>(uuid,uuid)
SELECT aggkind, aggnumdirectargs, aggsortop::regoperator FROM pg_aggregate WHERE aggfnoid IN ('max(int4)'::regprocedure, 'percentile_cont(float8,float8)'::regprocedure) ORDER BY 1;
--> [aggkind "char", aggnumdirectargs smallint, aggsortop regoperator]
--> n|0|>(integer,integer)
--> o|1|0
SELECT * FROM pg_timezone_names WHERE name IN ('Asia/Tokyo', 'UTC') ORDER BY 1;
--> [name text, abbrev text, utc_offset interval, is_dst boolean]
--> Asia/Tokyo|JST|09:00:00|f
--> UTC|UTC|00:00:00|f
SELECT * FROM pg_timezone_abbrevs WHERE abbrev IN ('PDT', 'MSK') ORDER BY 1;
--> [abbrev text, utc_offset interval, is_dst boolean]
--> MSK|03:00:00|f
--> PDT|-07:00:00|t
SELECT catcode, count(*), count(*) FILTER (WHERE barelabel), min(catdesc) FROM pg_get_keywords() GROUP BY 1 ORDER BY 1;
--> [catcode "char", count bigint, count bigint, min text]
--> C|63|60|unreserved (cannot be function or type name)
--> R|78|56|reserved
--> T|23|20|reserved (can be function or type name)
--> U|330|319|unreserved
SELECT * FROM pg_available_extension_versions WHERE name = 'plpgsql';
--> [name name, version text, installed boolean, superuser boolean, trusted boolean, relocatable boolean, schema name, requires name[], comment text]
--> plpgsql|1.0|t|t|t|f|pg_catalog|NULL|PL/pgSQL procedural language
SELECT '1/a'::pg_lsn, '0/1'::pg_lsn < 'FFFFFFFF/0', pg_lsn_send('1/2');
--> [pg_lsn pg_lsn, ?column? boolean, pg_lsn_send bytea]
--> 1/A|t|\x0000000100000002
SELECT '1/'::pg_lsn;
--> ERROR 22P02
SELECT 'x'::pg_node_tree;
--> ERROR 0A000
SELECT pg_typeof(adbin), pg_get_expr(adbin, adrelid) FROM pg_attrdef ORDER BY adnum;
--> [pg_typeof regtype, pg_get_expr text]
--> pg_node_tree|nextval('t_id_seq'::regclass)
--> pg_node_tree|(id * 2)
SELECT most_common_vals::text, histogram_bounds FROM pg_stats WHERE tablename = 'none';
--> [most_common_vals text, histogram_bounds anyarray]

SELECT * FROM pg_options_to_table('{a=1,b,c=x=y}');
--> [option_name text, option_value text]
--> a|1
--> b|NULL
--> c|x=y
SELECT oidvectortypes('23 1043'), pg_get_replica_identity_index('t'), pg_sequence_last_value('t_id_seq') > 0, (pg_get_sequence_data('t_id_seq')).is_called;
--> [oidvectortypes text, pg_get_replica_identity_index regclass, ?column? boolean, is_called boolean]
--> integer, character varying|t_pkey|t|t
SELECT p, pg_index_column_has_property('i', 1, p), pg_index_column_has_property('i', 3, p), pg_index_has_property('i', p), pg_indexam_has_property(403, p) FROM unnest('{desc,nulls_first,orderable,returnable,clusterable,can_order,other}'::text[]) p;
--> [p text, pg_index_column_has_property boolean, pg_index_column_has_property boolean, pg_index_has_property boolean, pg_indexam_has_property boolean]
--> desc|t|NULL|NULL|NULL
--> nulls_first|t|NULL|NULL|NULL
--> orderable|t|f|NULL|NULL
--> returnable|t|t|NULL|NULL
--> clusterable|NULL|NULL|t|NULL
--> can_order|NULL|NULL|NULL|t
--> other|NULL|NULL|NULL|NULL
SELECT pg_relation_is_updatable('t', false), pg_relation_is_updatable('v', false), pg_relation_is_updatable('simple', true), pg_column_is_updatable('simple', 1::int2, false), pg_column_is_updatable('simple', 2::int2, false);
--> [pg_relation_is_updatable integer, pg_relation_is_updatable integer, pg_relation_is_updatable integer, pg_column_is_updatable boolean, pg_column_is_updatable boolean]
--> 28|0|28|t|f
SELECT pg_describe_object(classid, objid, objsubid), pg_describe_object(refclassid, refobjid, refobjsubid), deptype FROM pg_depend WHERE refobjid IN ('t'::regclass, 'sizes'::regtype, 'even'::regproc, (SELECT oid FROM pg_constraint WHERE conname = 't_pkey')) AND pg_describe_object(classid, objid, 0) NOT LIKE 'toast%' ORDER BY 1, 2, 3;
--> [pg_describe_object text, pg_describe_object text, deptype "char"]
--> column d of composite type spot|type sizes|n
--> column s of table t|type sizes|n
--> constraint sizes_not_null|type sizes|a
--> constraint t_id_check on table t|column id of table t|a
--> constraint t_id_check on table t|column id of table t|n
--> constraint t_id_check on table t|function even(integer)|n
--> constraint t_id_not_null on table t|column id of table t|a
--> constraint t_pkey on table t|column id of table t|a
--> default value for column id of table t|column id of table t|a
--> default value for column twice of table t|column id of table t|n
--> default value for column twice of table t|column twice of table t|i
--> function highest()|column id of table t|n
--> function highest()|function even(integer)|n
--> index i|column a of table t|a
--> index i|column id of table t|a
--> index i|column twice of table t|a
--> index t_pkey|constraint t_pkey on table t|i
--> rule _RETURN on view simple|column id of table t|n
--> rule _RETURN on view v|column id of table t|n
--> rule _RETURN on view v|column j of table t|n
--> rule _RETURN on view v|constraint t_pkey on table t|n
--> rule _RETURN on view v|function even(integer)|n
--> sequence t_id_seq|column id of table t|a
--> trigger watch on table t|column a of table t|n
--> trigger watch on table t|column tags of table t|n
--> trigger watch on table t|table t|a
--> type sizes[]|type sizes|i
--> type t|table t|i
SELECT DISTINCT i.* FROM pg_depend, pg_identify_object(classid, objid, objsubid) i WHERE refobjid IN ('t'::regclass, 'sizes'::regtype, 'even'::regproc) AND i.type NOT LIKE 'toast%' ORDER BY 1, 4;
--> [type text, schema text, name text, identity text]
--> composite type column|public|spot|public.spot.d
--> default value|NULL|NULL|for public.t.id
--> default value|NULL|NULL|for public.t.twice
--> domain constraint|public|NULL|sizes_not_null on public.sizes
--> function|public|NULL|public.highest()
--> index|public|i|public.i
--> rule|NULL|NULL|"_RETURN" on public.simple
--> rule|NULL|NULL|"_RETURN" on public.v
--> sequence|public|t_id_seq|public.t_id_seq
--> table column|public|t|public.t.s
--> table constraint|public|NULL|t_id_check on public.t
--> table constraint|public|NULL|t_id_not_null on public.t
--> table constraint|public|NULL|t_pkey on public.t
--> trigger|NULL|NULL|watch on public.t
--> type|public|_sizes|public.sizes[]
--> type|public|t|public.t
SELECT pg_describe_object('pg_namespace'::regclass, 2200, 0), pg_describe_object('pg_class'::regclass, 1, 0), pg_identify_object('pg_am'::regclass, 403, 0);
--> [pg_describe_object text, pg_describe_object text, pg_identify_object record]
--> schema public|NULL|("access method",,btree,btree)

SELECT (information_schema._pg_expandarray(indkey)).*, information_schema._pg_index_position(indexrelid, 1::int2) FROM pg_index WHERE indexrelid = 'i'::regclass;
--> [x smallint, n integer, _pg_index_position integer]
--> 2|1|2
--> 1|2|2
--> 5|3|2
SELECT format_type(id, m), information_schema._pg_char_max_length(id, m), information_schema._pg_char_octet_length(id, m), information_schema._pg_numeric_precision(id, m), information_schema._pg_numeric_precision_radix(id, m), information_schema._pg_numeric_scale(id, m), information_schema._pg_datetime_precision(id, m), information_schema._pg_interval_type(id, m) FROM unnest('{int2,text,varchar(3),"numeric(5,2)",numeric,date,time,timestamp(2),interval day to second(1),interval}'::text[]) n, to_regtype(n) id, to_regtypemod(n) m;
--> [format_type text, _pg_char_max_length integer, _pg_char_octet_length integer, _pg_numeric_precision integer, _pg_numeric_precision_radix integer, _pg_numeric_scale integer, _pg_datetime_precision integer, _pg_interval_type text]
--> smallint|NULL|NULL|16|2|0|NULL|NULL
--> text|NULL|1073741824|NULL|NULL|NULL|NULL|NULL
--> character varying(3)|3|12|NULL|NULL|NULL|NULL|NULL
--> numeric(5,2)|NULL|NULL|5|10|2|NULL|NULL
--> numeric|NULL|NULL|NULL|10|NULL|NULL|NULL
--> date|NULL|NULL|NULL|NULL|NULL|0|NULL
--> time without time zone|NULL|NULL|NULL|NULL|NULL|6|NULL
--> timestamp(2) without time zone|NULL|NULL|NULL|NULL|NULL|2|NULL
--> interval day to second(1)|NULL|NULL|NULL|NULL|NULL|1|DAY TO SECOND(1)
--> interval|NULL|NULL|NULL|NULL|NULL|6|NULL
SELECT information_schema._pg_truetypid(a.*, y.*)::regtype, information_schema._pg_truetypmod(a.*, y.*) FROM pg_attribute a JOIN pg_type y ON y.oid = atttypid WHERE attrelid = 't'::regclass AND attnum IN (2, 3) ORDER BY attnum;
--> [_pg_truetypid regtype, _pg_truetypmod integer]
--> numeric|458758
--> integer[]|-1
SELECT (-1)::information_schema.cardinal_number;
--> ERROR 23514
SELECT 'YES'::information_schema.yes_or_no, 'x'::information_schema.sql_identifier;
--> [yes_or_no character varying(3), sql_identifier name]
--> YES|x
CREATE TABLE names AS SELECT table_name, ordinal_position FROM information_schema.columns WHERE table_name = 'simple';
--> SELECT 2
CREATE VIEW listed AS SELECT table_name FROM information_schema.tables WHERE table_name = 'names';
--> CREATE VIEW
SELECT pg_typeof(table_name), pg_typeof(ordinal_position), * FROM names, (SELECT table_name AS found FROM listed) l ORDER BY ordinal_position;
--> [pg_typeof regtype, pg_typeof regtype, table_name name, ordinal_position integer, found name]
--> information_schema.sql_identifier|information_schema.cardinal_number|simple|1|names
--> information_schema.sql_identifier|information_schema.cardinal_number|simple|2|names
SELECT udt_name, attribute_name, ordinal_position, is_nullable, data_type, character_maximum_length, attribute_udt_name FROM information_schema.attributes ORDER BY 3;
--> [udt_name name, attribute_name name, ordinal_position integer, is_nullable character varying(3), data_type character varying, character_maximum_length integer, attribute_udt_name name]
--> spot|name|1|YES|character varying|9|varchar
--> spot|marks|2|YES|ARRAY|NULL|_int4
--> spot|d|3|NO|USER-DEFINED|NULL|sizes
SELECT user_defined_type_name, user_defined_type_category, is_instantiable FROM information_schema.user_defined_types WHERE user_defined_type_schema = 'public';
--> [user_defined_type_name name, user_defined_type_category character varying, is_instantiable character varying(3)]
--> spot|STRUCTURED|YES
SELECT object_name, object_type, collection_type_identifier, data_type, udt_name, dtd_identifier FROM information_schema.element_types WHERE object_schema = 'public' ORDER BY 1, 3;
--> [object_name name, object_type character varying, collection_type_identifier name, data_type character varying, udt_name name, dtd_identifier name]
--> sizes|DOMAIN|1|integer|int4|a1
--> spot|USER-DEFINED TYPE|2|integer|int4|a2
--> t|TABLE|4|text|text|a4
SELECT object_type, count(*) FROM information_schema.data_type_privileges WHERE object_schema = 'public' GROUP BY 1 ORDER BY 1;
--> [object_type character varying, count bigint]
--> DOMAIN|1
--> ROUTINE|4
--> TABLE|14
--> USER-DEFINED TYPE|3
SELECT column_name, dependent_column FROM information_schema.column_column_usage;
--> [column_name name, dependent_column name]
--> id|twice
SELECT domain_name, table_name, column_name FROM information_schema.column_domain_usage WHERE table_name = 't';
--> [domain_name name, table_name name, column_name name]
--> sizes|t|s
SELECT udt_name, column_name FROM information_schema.column_udt_usage WHERE table_name = 't' ORDER BY 2;
--> [udt_name name, column_name name]
--> numeric|a
--> int4|id
--> json|j
--> _int4|s
--> _text|tags
--> int4|twice
SELECT udt_name, domain_name FROM information_schema.domain_udt_usage WHERE domain_schema = 'public';
--> [udt_name name, domain_name name]
--> _int4|sizes
SELECT trigger_name, event_object_table, event_object_column FROM information_schema.triggered_update_columns ORDER BY 3;
--> [trigger_name name, event_object_table name, event_object_column name]
--> watch|t|a
--> watch|t|tags
SELECT constraint_name, specific_name ~ '^even_\d+$' FROM information_schema.check_constraint_routine_usage WHERE constraint_schema = 'public';
--> [constraint_name name, ?column? boolean]
--> t_id_check|t
SELECT table_name, specific_name ~ '^even_\d+$' FROM information_schema.view_routine_usage WHERE table_schema = 'public';
--> [table_name name, ?column? boolean]
--> v|t
SELECT routine_name, table_name, column_name FROM information_schema.routine_column_usage JOIN information_schema.routine_table_usage USING (routine_name, table_name) WHERE routine_name = 'highest';
--> [routine_name name, table_name name, column_name name]
--> highest|t|id
SELECT s.routine_name, sequence_name, r.routine_name ~ '^even_\d+$' FROM information_schema.routine_sequence_usage s JOIN information_schema.routine_routine_usage r USING (specific_name);
--> [routine_name name, sequence_name name, ?column? boolean]
--> highest|t_id_seq|t
SELECT character_set_name, form_of_use, default_collate_name, catalog_name = current_database() FROM information_schema.character_sets, information_schema.information_schema_catalog_name;
--> [character_set_name name, form_of_use name, default_collate_name name, ?column? boolean]
--> UTF8|UTF8|C|t
SELECT pad_attribute, character_set_name FROM information_schema.collations JOIN information_schema.collation_character_set_applicability USING (collation_name) WHERE collation_name = 'C';
--> [pad_attribute character varying, character_set_name name]
--> NO PAD|UTF8
SELECT supported_value FROM information_schema.sql_sizing WHERE sizing_id = 101;
--> [supported_value integer]
--> 1600
