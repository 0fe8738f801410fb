-- What the catalogs say of triggers, and of the views that take changes.
CREATE TABLE p (id int PRIMARY KEY, r int, s text);
--> CREATE TABLE
CREATE TABLE other (id int);
--> CREATE TABLE
CREATE VIEW simple AS SELECT id, r + 1 AS next FROM p WHERE r > 0 WITH LOCAL CHECK OPTION;
--> CREATE VIEW
CREATE VIEW total AS SELECT count(*) FROM p;
--> CREATE VIEW
CREATE VIEW computed AS SELECT r + 1 AS next FROM p;
--> CREATE VIEW
CREATE FUNCTION tf() RETURNS trigger LANGUAGE plpgsql AS 'begin return new; end';
--> CREATE FUNCTION
CREATE TRIGGER a BEFORE INSERT OR UPDATE OF s, r ON p FOR EACH ROW WHEN (new.r > 1) EXECUTE FUNCTION tf('it''s', 1);
--> CREATE TRIGGER
CREATE TRIGGER b AFTER UPDATE ON p REFERENCING NEW TABLE n OLD TABLE o EXECUTE FUNCTION tf();
--> CREATE TRIGGER
CREATE CONSTRAINT TRIGGER c AFTER DELETE ON p FROM other DEFERRABLE FOR EACH ROW EXECUTE FUNCTION tf();
--> CREATE TRIGGER
CREATE TRIGGER d BEFORE UPDATE ON p FOR EACH ROW WHEN (old.* IS DISTINCT FROM new.*) EXECUTE FUNCTION tf();
--> CREATE TRIGGER
CREATE TRIGGER e BEFORE TRUNCATE ON p EXECUTE FUNCTION tf();
--> CREATE TRIGGER
CREATE TRIGGER f INSTEAD OF INSERT ON total FOR EACH ROW EXECUTE FUNCTION tf();
--> CREATE TRIGGER
ALTER TABLE p DISABLE TRIGGER b;
--> ALTER TABLE
COMMENT ON TRIGGER a ON p IS 'first';
--> COMMENT
SELECT tgname, tgrelid::regclass, tgfoid::regproc, tgtype, tgenabled, tgconstrrelid::regclass, tgconstraint <> 0, tgdeferrable, tgnargs, tgattr, tgargs, tgoldtable,
  obj_description(oid, 'pg_trigger') FROM pg_trigger ORDER BY 1;
--> [tgname name, tgrelid regclass, tgfoid regproc, tgtype smallint, tgenabled "char", tgconstrrelid regclass, ?column? boolean, tgdeferrable boolean, tgnargs smallint, tgattr int2vector, tgargs bytea, tgoldtable name, obj_description text]
--> a|p|tf|23|O|-|f|f|2|3 2|\x69742773003100|NULL|first
--> b|p|tf|16|D|-|f|f|0||\x|o|NULL
--> c|p|tf|9|O|other|t|t|0||\x|NULL|NULL
--> d|p|tf|19|O|-|f|f|0||\x|NULL|NULL
--> e|p|tf|34|O|-|f|f|0||\x|NULL|NULL
--> f|total|tf|69|O|-|f|f|0||\x|NULL|NULL
SELECT pg_get_triggerdef(oid), pg_get_triggerdef(oid, true) FROM pg_trigger ORDER BY tgname;
--> [pg_get_triggerdef text, pg_get_triggerdef text]
--> CREATE TRIGGER a BEFORE INSERT OR UPDATE OF s, r ON public.p FOR EACH ROW WHEN ((new.r > 1)) EXECUTE FUNCTION tf('it''s', '1')|CREATE TRIGGER a BEFORE INSERT OR UPDATE OF s, r ON p FOR EACH ROW WHEN (new.r > 1) EXECUTE FUNCTION tf('it''s', '1')
--> CREATE TRIGGER b AFTER UPDATE ON public.p REFERENCING OLD TABLE AS o NEW TABLE AS n FOR EACH STATEMENT EXECUTE FUNCTION tf()|CREATE TRIGGER b AFTER UPDATE ON p REFERENCING OLD TABLE AS o NEW TABLE AS n FOR EACH STATEMENT EXECUTE FUNCTION tf()
--> CREATE CONSTRAINT TRIGGER c AFTER DELETE ON public.p FROM other DEFERRABLE INITIALLY IMMEDIATE FOR EACH ROW EXECUTE FUNCTION tf()|CREATE CONSTRAINT TRIGGER c AFTER DELETE ON p FROM other DEFERRABLE INITIALLY IMMEDIATE FOR EACH ROW EXECUTE FUNCTION tf()
--> CREATE TRIGGER d BEFORE UPDATE ON public.p FOR EACH ROW WHEN ((old.* IS DISTINCT FROM new.*)) EXECUTE FUNCTION tf()|CREATE TRIGGER d BEFORE UPDATE ON p FOR EACH ROW WHEN (old.* IS DISTINCT FROM new.*) EXECUTE FUNCTION tf()
--> CREATE TRIGGER e BEFORE TRUNCATE ON public.p FOR EACH STATEMENT EXECUTE FUNCTION tf()|CREATE TRIGGER e BEFORE TRUNCATE ON p FOR EACH STATEMENT EXECUTE FUNCTION tf()
--> CREATE TRIGGER f INSTEAD OF INSERT ON public.total FOR EACH ROW EXECUTE FUNCTION tf()|CREATE TRIGGER f INSTEAD OF INSERT ON total FOR EACH ROW EXECUTE FUNCTION tf()
SELECT conname, contype, pg_get_constraintdef(oid) FROM pg_constraint WHERE oid = (SELECT tgconstraint FROM pg_trigger WHERE tgname = 'c');
--> [conname name, contype "char", pg_get_constraintdef text]
--> c|t|TRIGGER DEFERRABLE
SELECT relname, relhastriggers FROM pg_class WHERE relname IN ('p', 'other', 'total') ORDER BY 1;
--> [relname name, relhastriggers boolean]
--> other|f
--> p|t
--> total|t
SELECT trigger_name, event_manipulation, event_object_table, action_order, action_condition, action_statement, action_orientation, action_timing,
  action_reference_old_table, action_reference_new_table FROM information_schema.triggers ORDER BY 1, 2;
--> [trigger_name name, event_manipulation character varying, event_object_table name, action_order integer, action_condition character varying, action_statement character varying, action_orientation character varying, action_timing character varying, action_reference_old_table name, action_reference_new_table name]
--> a|INSERT|p|1|(new.r > 1)|EXECUTE FUNCTION tf('it''s', '1')|ROW|BEFORE|NULL|NULL
--> a|UPDATE|p|1|(new.r > 1)|EXECUTE FUNCTION tf('it''s', '1')|ROW|BEFORE|NULL|NULL
--> b|UPDATE|p|1|NULL|EXECUTE FUNCTION tf()|STATEMENT|AFTER|o|n
--> c|DELETE|p|1|NULL|EXECUTE FUNCTION tf()|ROW|AFTER|NULL|NULL
--> d|UPDATE|p|2|(old.* IS DISTINCT FROM new.*)|EXECUTE FUNCTION tf()|ROW|BEFORE|NULL|NULL
--> f|INSERT|total|1|NULL|EXECUTE FUNCTION tf()|ROW|INSTEAD OF|NULL|NULL
SELECT tgname, refclassid::regclass::text, refobjsubid, deptype FROM pg_depend JOIN pg_trigger t ON t.oid = objid WHERE tgname <> 'd' ORDER BY 1, 2, 3, 4;
--> [tgname name, refclassid text, refobjsubid integer, deptype "char"]
--> a|pg_class|0|a
--> a|pg_class|2|n
--> a|pg_class|2|n
--> a|pg_class|3|n
--> a|pg_proc|0|n
--> b|pg_class|0|a
--> b|pg_proc|0|n
--> c|pg_class|0|a
--> c|pg_class|0|a
--> c|pg_proc|0|n
--> e|pg_class|0|a
--> e|pg_proc|0|n
--> f|pg_class|0|a
--> f|pg_proc|0|n
SELECT table_name, check_option, is_updatable, is_insertable_into, is_trigger_updatable, is_trigger_insertable_into FROM information_schema.views
  WHERE table_schema = 'public' ORDER BY 1;
--> [table_name name, check_option character varying, is_updatable character varying(3), is_insertable_into character varying(3), is_trigger_updatable character varying(3), is_trigger_insertable_into character varying(3)]
--> computed|NONE|NO|NO|NO|NO
--> simple|LOCAL|YES|YES|NO|NO
--> total|NONE|NO|NO|NO|YES
SELECT table_name, is_insertable_into FROM information_schema.tables WHERE table_schema = 'public' ORDER BY 1;
--> [table_name name, is_insertable_into character varying(3)]
--> computed|NO
--> other|YES
--> p|YES
--> simple|YES
--> total|NO
SELECT table_name, column_name, is_updatable FROM information_schema.columns WHERE table_schema = 'public' ORDER BY 1, 2;
--> [table_name name, column_name name, is_updatable character varying(3)]
--> computed|next|NO
--> other|id|YES
--> p|id|YES
--> p|r|YES
--> p|s|YES
--> simple|id|YES
--> simple|next|NO
--> total|count|NO
