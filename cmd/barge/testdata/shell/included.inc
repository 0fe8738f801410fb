\echo included

select 1 / 0;
\ir included.inc.missing
\q
\echo not reached
