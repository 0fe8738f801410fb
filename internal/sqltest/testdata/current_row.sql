-- session
create table t (id int primary key, n int);
--> CREATE TABLE
insert into t select i, 0 from generate_series(1, 5) i;
--> INSERT 0 5
create table u as select i as id, i * 10 as n from generate_series(1, 5000) i;
--> SELECT 5000
begin;
--> BEGIN
declare c cursor for select id from t;
--> DECLARE CURSOR
savepoint s;
--> SAVEPOINT
update t set n = 1 where current of c;
--> ERROR 24000
rollback to s;
--> ROLLBACK
fetch 2 from c;
--> [id integer]
--> 1
--> 2
update t set n = n + 1 where current of c returning *;
--> [id integer, n integer]
--> 2|1
update t set n = n + 10 where id = 2;
--> UPDATE 1
update t set n = t.n + u.n from u where current of c returning t.id;
--> [id integer]
--> 2
savepoint s;
--> SAVEPOINT
delete from t where current of c returning *;
--> [id integer, n integer]
--> 2|21
update t set n = 0 where current of c;
--> UPDATE 0
rollback to s;
--> ROLLBACK
update u set n = 0 where current of c;
--> ERROR 24000
rollback to s;
--> ROLLBACK
update t set n = 0 where current of missing;
--> ERROR 34000
rollback to s;
--> ROLLBACK
fetch backward 1 from c;
--> [id integer]
--> 1
with gone as (delete from t where current of c returning id) select * from gone;
--> [id integer]
--> 1
move last in c;
--> MOVE 1
update t set id = 50 where current of c;
--> UPDATE 1
update t set n = id where current of c returning *;
--> [id integer, n integer]
--> 50|50
fetch c;
--> [id integer]
delete from t where current of c;
--> ERROR 24000
rollback;
--> ROLLBACK
begin;
--> BEGIN
declare j cursor for select t.id from t join u using (id) order by 1 desc for update of u;
--> DECLARE CURSOR
declare twice cursor for select 1 from t a, t b for update;
--> DECLARE CURSOR
declare grouped cursor for select count(*) from t;
--> DECLARE CURSOR
move 2 in j;
--> MOVE 2
move twice;
--> MOVE 1
move grouped;
--> MOVE 1
update u set n = -n where current of j returning *;
--> [id integer, n integer]
--> 4|-40
update u set n = n - 1 where current of j returning *;
--> [id integer, n integer]
--> 4|-41
savepoint s;
--> SAVEPOINT
delete from t where current of j;
--> ERROR 24000
rollback to s;
--> ROLLBACK
delete from t where current of twice;
--> ERROR 24000
rollback to s;
--> ROLLBACK
delete from t where current of grouped;
--> ERROR 24000
rollback to s;
--> ROLLBACK
commit;
--> COMMIT
declare held cursor with hold for select * from t;
--> DECLARE CURSOR
fetch held;
--> [id integer, n integer]
--> 1|0
delete from t where current of held;
--> ERROR 24000
close held;
--> CLOSE CURSOR
do $$ declare c cursor for select * from u where id % 2 = 0 for update;
  begin for r in c loop
    if r.id % 4 = 0 then delete from u where current of c; else update u set n = r.id where current of c; end if;
  end loop; end $$;
--> DO
select count(*), sum(n) from u;
--> [count bigint, sum bigint]
--> 3750|65625000
create function bump(low int) returns int language plpgsql as $$
  declare c refcursor; k int;
  begin
    open c for execute 'select id from t where id >= $1' using low;
    fetch c into k;
    update t set n = n + 7 where current of c returning n into k;
    close c;
    return k;
  end $$;
--> CREATE FUNCTION
select bump(5), bump(5);
--> [bump integer, bump integer]
--> 7|14
select bump(6);
--> ERROR 24000
do $$ declare c refcursor; begin delete from t where current of c; end $$;
--> ERROR 42704
select * from t order by id;
--> [id integer, n integer]
--> 1|0
--> 2|0
--> 3|0
--> 4|0
--> 5|14
begin;
--> BEGIN
declare open_one cursor with hold for select count(*) from t;
--> DECLARE CURSOR
savepoint s;
--> SAVEPOINT
truncate t;
--> ERROR 55006
rollback to s;
--> ROLLBACK
alter table t add extra int;
--> ERROR 55006
rollback to s;
--> ROLLBACK
commit;
--> COMMIT
drop table t;
--> DROP TABLE
fetch open_one;
--> [count bigint]
--> 5
create table parent (id int primary key);
--> CREATE TABLE
create table child (id int references parent on delete cascade);
--> CREATE TABLE
create table depths (what text, depth int);
--> CREATE TABLE
create function note_depth() returns trigger language plpgsql as $$
  begin insert into depths values (tg_when || ' ' || tg_level, pg_trigger_depth()); return old; end $$;
--> CREATE FUNCTION
create trigger a before delete on child for each row execute function note_depth();
--> CREATE TRIGGER
create trigger b after delete on child for each row execute function note_depth();
--> CREATE TRIGGER
create trigger c before delete on child execute function note_depth();
--> CREATE TRIGGER
create trigger d after delete on child execute function note_depth();
--> CREATE TRIGGER
insert into parent values (1);
--> INSERT 0 1
insert into child values (1);
--> INSERT 0 1
delete from parent;
--> DELETE 1
select * from depths order by 1;
--> [what text, depth integer]
--> AFTER ROW|1
--> AFTER STATEMENT|1
--> BEFORE ROW|2
--> BEFORE STATEMENT|2
