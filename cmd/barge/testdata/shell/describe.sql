create schema "My Schema";
create type mood as enum ('ok', 'sad');
create table customers (id int generated always as identity primary key, name text collate "C" not null unique, mood mood default 'ok');
create table orders (id serial primary key, customer int references customers on delete cascade,
  total numeric(10, 2) check (total > 0), twice numeric generated always as (total * 2) stored);
create index "big USING orders" on orders (total desc) where total > 100;
create table "My Schema"."Odd.Name" ("it's" int);
create view names as select name from customers;
create materialized view totals as select sum(total) from orders;
create function noop() returns trigger language plpgsql as 'begin return new; end';
create procedure reset(n int = 1) language sql as 'select 1';
create trigger audit before insert on orders for each row execute function noop();
comment on table orders is 'What was bought';
comment on column orders.total is 'With tax';
\d
\d customers
\d+ ORDERS;
\d+ names
\d orders_id_seq
\d orders_pkey
\d "My Schema"."Odd.Name"
\dt *.o?d*
\dt "My Schema".*
\dt 'x'';drop'
\di
\dv
\dm
\ds
\df
\dT+
\dn
\du
create database "other one";
\l other*
\c "other one"
\dt
\connect -reuse-previous=on "dbname='postgres'"
\format csv
\d names
