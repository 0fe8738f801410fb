create table edge (src int, dst int);
--> CREATE TABLE
insert into edge values (1, 2), (1, 3), (2, 4), (3, 4), (4, 5), (5, 2), (6, 7);
--> INSERT 0 7
with recursive t(n) as (values (1) union all select n + 1 from t where n < 5000) select count(*), sum(n) from t;
--> [count bigint, sum bigint]
--> 5000|12502500
with recursive t(n) as (select 1 union all select n + 1 from t) select * from t limit 3;
--> [n integer]
--> 1
--> 2
--> 3
with recursive t(n) as (select 1 union all select n * 2 from t) select * from t offset 29 limit 2;
--> [n integer]
--> 536870912
--> 1073741824
with recursive t(n) as (select 1 union all select n + 1 from t) (select * from t limit 2) union all (select * from t limit 3);
--> [n integer]
--> 1
--> 2
--> 1
--> 2
--> 3
with recursive t(n) as (select 1 union all select n + 1 from t) select exists (select from t where n = 10);
--> [exists boolean]
--> t
with recursive r(n) as (select 1 union select dst from edge join r on src = n) select * from r order by 1;
--> [n integer]
--> 1
--> 2
--> 3
--> 4
--> 5
with recursive r(n) as (select 1 union select dst from r left join edge on src = n) select * from r order by 1;
--> [n integer]
--> 1
--> 2
--> 3
--> 4
--> 5
with recursive r(n) as (select 1 union select dst from edge where src in (1, 6) union select distinct dst from r, edge where src = n) select * from r order by 1;
--> [n integer]
--> 1
--> 2
--> 3
--> 4
--> 5
--> 7
with recursive r(n, path) as (select 1, array[1] union all select dst, path || dst from r, edge where src = n and dst <> all (path)) select * from r order by 2;
--> [n integer, path integer[]]
--> 1|{1}
--> 2|{1,2}
--> 4|{1,2,4}
--> 5|{1,2,4,5}
--> 3|{1,3}
--> 4|{1,3,4}
--> 5|{1,3,4,5}
--> 2|{1,3,4,5,2}
with recursive r(n, s) as (select 1, 'a' union all select n + 1, s || n from r where n < 3) select a.s, b.s from r a join r b on a.n = b.n + 1 order by 1;
--> [s text, s text]
--> a1|a
--> a12|a1
with recursive a as (select n * 2 m from b), b(n) as (select 1 union all select n + 1 from b where n < 3), c as (select 1) select * from a order by 1;
--> [m integer]
--> 2
--> 4
--> 6
with recursive t(n) as (select 1 union all (with x as (select * from t) select a.n + b.n from x a, x b where a.n < 9)) select * from t;
--> [n integer]
--> 1
--> 2
--> 4
--> 8
--> 16
with recursive t(n) as (with s as materialized (select 2 k) select k from s union all select n * k from t, s where n < 9) select * from t;
--> [n integer]
--> 2
--> 4
--> 8
--> 16
with recursive t(n) as (select 1 union all (select n + x from t, generate_series(1, 2) x where n < 6 order by 1 desc limit 1)) select * from t;
--> [n integer]
--> 1
--> 3
--> 5
--> 7
with recursive t(n) as (select 1 union all select (n + row_number() over ())::int from t where n < 4) select * from t;
--> [n integer]
--> 1
--> 2
--> 3
--> 4
with recursive t(n) as (select 1 union all select n + 1 from t where exists (select from edge where src = n)) select * from t;
--> [n integer]
--> 1
--> 2
--> 3
--> 4
--> 5
--> 6
--> 7
with recursive t as (select 1 n union all (with t as (select 5 n) select n from t)) select * from t;
--> [n integer]
--> 1
--> 5
select src, (with recursive r(n) as (select e.dst union select dst from r, edge where src = n and dst <> e.src) select count(*) from r) from edge e order by 1, 2;
--> [src integer, count bigint]
--> 1|3
--> 1|4
--> 2|2
--> 3|3
--> 4|2
--> 5|2
--> 6|1
with recursive r(n) as (select 1 union all select dst from r, edge where src = n and n < 5) search depth first by n set o select * from r order by o;
--> [n integer, o record[]]
--> 1|{(1)}
--> 2|{(1),(2)}
--> 4|{(1),(2),(4)}
--> 5|{(1),(2),(4),(5)}
--> 3|{(1),(3)}
--> 4|{(1),(3),(4)}
--> 5|{(1),(3),(4),(5)}
with recursive r(n) as (select 1 union all select dst from r, edge where src = n and n < 5) search breadth first by n set o select * from r order by o;
--> [n integer, o record]
--> 1|(0,1)
--> 2|(1,2)
--> 3|(1,3)
--> 4|(2,4)
--> 4|(2,4)
--> 5|(3,5)
--> 5|(3,5)
with recursive r as (select * from edge where src = 1 union all select e.* from edge e, r where e.src = r.dst) cycle src, dst set c using p select * from r order by p;
--> [src integer, dst integer, c boolean, p record[]]
--> 1|2|f|{"(1,2)"}
--> 2|4|f|{"(1,2)","(2,4)"}
--> 4|5|f|{"(1,2)","(2,4)","(4,5)"}
--> 5|2|f|{"(1,2)","(2,4)","(4,5)","(5,2)"}
--> 2|4|t|{"(1,2)","(2,4)","(4,5)","(5,2)","(2,4)"}
--> 1|3|f|{"(1,3)"}
--> 3|4|f|{"(1,3)","(3,4)"}
--> 4|5|f|{"(1,3)","(3,4)","(4,5)"}
--> 5|2|f|{"(1,3)","(3,4)","(4,5)","(5,2)"}
--> 2|4|f|{"(1,3)","(3,4)","(4,5)","(5,2)","(2,4)"}
--> 4|5|t|{"(1,3)","(3,4)","(4,5)","(5,2)","(2,4)","(4,5)"}
with recursive r(n) as (select 1 union select * from r) search depth first by n set o cycle n set c to 'Y' default 'N' using p select * from r;
--> [n integer, o record[], c text, p record[]]
--> 1|{(1)}|N|{(1)}
--> 1|{(1),(1)}|Y|{(1),(1)}
create recursive view nums (n) as select 1 union all select n + 1 from nums where n < 3;
--> CREATE VIEW
select * from nums a, nums b where a.n < b.n order by 1, 2;
--> [n integer, n integer]
--> 1|2
--> 1|3
--> 2|3
create view walk as with recursive r(n) as (select 1 union all select dst from r, edge where src = n) search breadth first by n set o cycle n set c using p select n, c, o::text, p::text from r;
--> CREATE VIEW
select * from walk order by p;
--> [n integer, c boolean, o text, p text]
--> 2|t|(4,2)|{(1),(2),(4),(5),(2)}
--> 5|f|(3,5)|{(1),(2),(4),(5)}
--> 4|f|(2,4)|{(1),(2),(4)}
--> 2|f|(1,2)|{(1),(2)}
--> 4|t|(5,4)|{(1),(3),(4),(5),(2),(4)}
--> 2|f|(4,2)|{(1),(3),(4),(5),(2)}
--> 5|f|(3,5)|{(1),(3),(4),(5)}
--> 4|f|(2,4)|{(1),(3),(4)}
--> 3|f|(1,3)|{(1),(3)}
--> 1|f|(0,1)|{(1)}
with recursive t(n) as (select 7 union all select n + 1 from t where n < 8) insert into edge select n, n + 1 from t returning *;
--> [src integer, dst integer]
--> 7|8
--> 8|9
with recursive t(n) as (select n from t) select * from t;
--> ERROR 42P19
with recursive t(n) as (select n from t union all select 1) select * from t;
--> ERROR 42P19
with recursive t(n) as (select 1 intersect select n from t) select * from t;
--> ERROR 42P19
with recursive t(n) as (select 1 union all select a.n from t a, t b) select * from t;
--> ERROR 42P19
with recursive t(n) as (select 1 union all select (select n from t)) select * from t;
--> ERROR 42P19
with recursive t(n) as (select 1 union all select n from edge left join t on true) select * from t;
--> ERROR 42P19
with recursive t(n) as (select 1 union all (select 1 except select n from t)) select * from t;
--> ERROR 42P19
with recursive t(n) as (select 1 union all select max(n) from t) select * from t;
--> ERROR 42P19
with recursive t(n) as (select 1 union all select n from t order by 1) select * from t;
--> ERROR 0A000
with recursive t(n) as (select 1 union all select n from t limit 1) select * from t;
--> ERROR 0A000
with recursive t(n) as (select 1 union all select n + 0.5 from t) select * from t;
--> ERROR 42804
with recursive t(n) as (select 1 union all select n, n from t) select * from t;
--> ERROR 42601
with recursive t(n) as (select 1 union all select 'a'::text from t) select * from t;
--> ERROR 42804
with recursive t(n) as (select 'a'::varchar(3) union all select n::varchar(4) from t) select * from t;
--> ERROR 42804
with recursive t(n) as (delete from edge using t returning src) select * from t;
--> ERROR 42P19
with recursive a as (select * from b), b as (select * from a) select 1;
--> ERROR 0A000
with recursive t(n) as (select 1) cycle n set c using p select * from t;
--> ERROR 42601
with recursive t(n) as (select 1 union select n from t) cycle x set c using p select * from t;
--> ERROR 42601
with recursive t(n) as (select 1 union select n from t) search depth first by n, n set o select * from t;
--> ERROR 42701
with recursive t(n) as (select 1 union select n from t) cycle n set c using c select * from t;
--> ERROR 42601
with recursive t(n) as (select 1 union select * from (select n from t) q) cycle n set c using p select * from t;
--> ERROR 0A000
with r as (select random() x from generate_series(1, 5000)) select count(*) from r a join r b using (x);
--> [count bigint]
--> 5000
with r as not materialized (select random() x) select (select x from r) = (select x from r);
--> [?column? boolean]
--> t
with r as (select random() x) select count(distinct (select x + 0 * src from r)) from edge;
--> [count bigint]
--> 1
select count(distinct a), bool_and(a = b) from edge e, lateral (with r as (select random() + e.src x) select (select x from r) a, (select x from r) b) q;
--> [count bigint, bool_and boolean]
--> 9|t
with r as materialized (select src from edge), s as (select * from r a, r b (x)) select count(*), (select count(*) from s) from s where x > src;
--> [count bigint, count bigint]
--> 35|81
with r as not materialized (select src from edge) select count(*) from r a, r b;
--> [count bigint]
--> 81
with r as materialized (select 1 / (src - src) from edge) select 1;
--> [?column? integer]
--> 1
select src, (with c as (select count(*) n from edge where dst > e.src) select a.n + b.n from c a, c b) from edge e group by src order by 1;
--> [src integer, ?column? bigint]
--> 1|18
--> 2|14
--> 3|12
--> 4|8
--> 5|6
--> 6|6
--> 7|4
--> 8|2
with r as (select random() x), i as (insert into edge select 0, x * 1e9 from r returning dst) select dst = (x * 1e9)::int from r, i;
--> [?column? boolean]
--> t
create view shared as select src, (with c as (select random() + e.src x) select a.x = b.x from c a, c b) same from edge e;
--> CREATE VIEW
select bool_and(same) from shared;
--> [bool_and boolean]
--> t
with recursive r(n, d) as (select 1, 0 union all select dst, d + 1 from r, edge where src = n and not c) cycle n set c using p select max(d) from r;
--> [max integer]
--> 5
with recursive t(n) as (select 1 union all select n + 1 from t), u as (select n from t where n % 2 = 0) select (select n from u limit 1), (select n from u offset 2 limit 1);
--> [n integer, n integer]
--> 2|6
with recursive t(n) as (select 1 union all select n + 1 from t where n < 3) update edge set dst = dst from t where src = n;
--> UPDATE 4
with recursive t(a, b) as (select 1::numeric, null::text union select a::numeric(5, 2), b from t) select * from t;
--> [a numeric, b text]
--> 1|NULL
with recursive t as (select 'a' s union all select s || 'b' from t where length(s) < 3) select * from t;
--> [s text]
--> a
--> ab
--> abb
with recursive t(n) as (select 1 union all select v from t, lateral (select n + 1 v) x where v < 4) select * from t;
--> [n integer]
--> 1
--> 2
--> 3
