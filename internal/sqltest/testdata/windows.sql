create table w (id int primary key, g text, k int, n numeric, f float8, d date, ts timestamp, iv interval, s text);
--> CREATE TABLE
insert into w select i, (array['a','b',null])[i % 3 + 1], nullif(i * 7 % 5, 3), nullif(i * 11 % 7, 2) * 1.25, nullif(i * 3 % 8, 1) / 10.0,
  date '2024-01-30' + nullif(i * 5 % 6, 4), timestamp '2024-01-01' + i * 9 % 7 * interval '20 hours', i % 4 * interval '1 day', chr(96 + i)
  from generate_series(1, 14) i;
--> INSERT 0 14
select id, row_number() over x, rank() over y, dense_rank() over y, percent_rank() over y, cume_dist() over y, ntile(3) over x
  from w window p as (partition by g), x as (p order by k, id), y as (p order by k desc) order by id;
--> [id integer, row_number bigint, rank bigint, dense_rank bigint, percent_rank double precision, cume_dist double precision, ntile integer]
--> 1|3|3|3|0.5|0.6|2
--> 2|4|2|2|0.25|0.4|2
--> 3|1|4|4|1|1|1
--> 4|5|1|1|0|0.2|3
--> 5|1|5|5|1|1|1
--> 6|2|3|3|0.6666666666666666|0.75|1
--> 7|4|2|2|0.25|0.4|2
--> 8|2|4|4|0.75|0.8|1
--> 9|4|1|1|0|0.25|3
--> 10|1|5|5|1|1|1
--> 11|3|3|3|0.5|0.6|2
--> 12|3|2|2|0.3333333333333333|0.5|2
--> 13|2|4|4|0.75|0.8|1
--> 14|5|1|1|0|0.2|3
select id, lag(s) over x, lead(n, 2) over x, lag(k, -1, 0) over x, lag(k, k, 1.5) over x, lead(s, null) over x, lag('x'::text, 1, s) over x,
  first_value(n) over x, last_value(s) over x, nth_value(s, 2) over x from w window x as (partition by g order by id) order by id;
--> [id integer, lag text, lead numeric, lag integer, lag numeric, lead text, lag text, first_value numeric, last_value text, nth_value text]
--> 1|NULL|0.00|NULL|1.5|NULL|a|5.00|a|NULL
--> 2|NULL|5.00|0|1.5|NULL|b|1.25|b|NULL
--> 3|NULL|1.25|2|1.5|NULL|c|6.25|c|NULL
--> 4|a|6.25|4|NULL|NULL|x|5.00|d|d
--> 5|b|NULL|1|0|NULL|x|1.25|e|e
--> 6|c|7.50|NULL|1.5|NULL|x|6.25|f|f
--> 7|d|3.75|0|1.5|NULL|x|5.00|g|d
--> 8|e|0.00|2|0|NULL|x|1.25|h|e
--> 9|f|NULL|4|NULL|NULL|x|6.25|i|f
--> 10|g|NULL|1|0|NULL|x|5.00|j|d
--> 11|h|NULL|NULL|0|NULL|x|1.25|k|e
--> 12|i|NULL|0|1.5|NULL|x|6.25|l|f
--> 13|j|NULL|0|0|NULL|x|5.00|m|d
--> 14|k|NULL|0|NULL|NULL|x|1.25|n|e
select id, sum(k) over (), count(*) over (partition by g), avg(n) over (order by k), min(s) over (partition by k, g), max(f) over (partition by g, k order by id),
  sum(f) over (order by id), stddev(f) over (order by id rows 2 preceding), sum(iv) over (order by d), bool_or(k > 2) over (order by id rows 1 preceding) from w order by id;
--> [id integer, sum bigint, count bigint, avg numeric, min text, max double precision, sum double precision, stddev double precision, sum interval, bool_or boolean]
--> 1|21|5|5.3571428571428571|a|0.3|0.3|NULL|17 days|f
--> 2|21|5|4.6250000000000000|b|0.6|0.8999999999999999|0.21213203435596428|21 days|t
--> 3|21|4|5.7500000000000000|c|NULL|0.8999999999999999|0.21213203435596428|12 days|t
--> 4|21|5|3.9583333333333333|d|0.4|1.2999999999999998|0.14142135623730948|8 days|f
--> 5|21|5|6.8750000000000000|e|0.7|1.9999999999999998|0.21213203435596414|6 days|f
--> 6|21|4|5.3571428571428571|f|0.2|2.1999999999999997|0.25166114784235827|2 days|f
--> 7|21|5|4.6250000000000000|g|0.5|2.6999999999999997|0.25166114784235827|17 days|t
--> 8|21|5|5.7500000000000000|h|0|2.6999999999999997|0.2516611478423583|21 days|t
--> 9|21|4|3.9583333333333333|i|0.3|2.9999999999999996|0.2516611478423583|12 days|f
--> 10|21|5|6.8750000000000000|j|0.6|3.5999999999999996|0.3|8 days|f
--> 11|21|5|5.3571428571428571|k|NULL|3.5999999999999996|0.21213203435596428|6 days|f
--> 12|21|4|4.6250000000000000|l|0.4|3.9999999999999996|0.14142135623730948|2 days|t
--> 13|21|5|5.7500000000000000|m|0.7|4.699999999999999|0.21213203435596414|17 days|t
--> 14|21|5|3.9583333333333333|n|0.2|4.8999999999999995|0.25166114784235827|21 days|f
select id, string_agg(s, '') over x, array_agg(k) over x, jsonb_agg(s) over (x rows 1 preceding), count(*) filter (where k > 1) over x,
  sum(10 / k) filter (where k <> 0) over x, sum(1) over x, count(null) over x from w window x as (partition by g order by id) order by id;
--> [id integer, string_agg text, array_agg integer[], jsonb_agg jsonb, count bigint, sum bigint, sum bigint, count bigint]
--> 1|a|{2}|["a"]|1|5|1|0
--> 2|b|{4}|["b"]|1|2|1|0
--> 3|c|{1}|["c"]|0|10|1|0
--> 4|ad|{2,NULL}|["a", "d"]|1|5|2|0
--> 5|be|{4,0}|["b", "e"]|1|2|2|0
--> 6|cf|{1,2}|["c", "f"]|1|15|2|0
--> 7|adg|{2,NULL,4}|["d", "g"]|2|7|3|0
--> 8|beh|{4,0,1}|["e", "h"]|1|12|3|0
--> 9|cfi|{1,2,NULL}|["f", "i"]|1|15|3|0
--> 10|adgj|{2,NULL,4,0}|["g", "j"]|2|7|4|0
--> 11|behk|{4,0,1,2}|["h", "k"]|2|17|4|0
--> 12|cfil|{1,2,NULL,4}|["i", "l"]|2|17|4|0
--> 13|adgjm|{2,NULL,4,0,1}|["j", "m"]|2|17|5|0
--> 14|behkn|{4,0,1,2,NULL}|["k", "n"]|2|17|5|0
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between unbounded preceding and current row)) q;
--> [string_agg text]
--> 6:40:a:23:6:021 9:59:a:31:9:041 3:18:c:13:3:011 12:82:a:44:12:01 1:5:e:7:1:00 7:46:a:25:7:021 10:66:a:36:10:041 4:26:c:13:4:011 13:91:a:47:13:01 2:15:e:13:2:00 8:57:a:25:8:021 11:78:a:40:11:041 5:39:c:20:5:011 14:105:a:49:14:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between unbounded preceding and 1 preceding)) q;
--> [string_agg text]
--> 5:39:c:20:5:011 8:57:a:25:8:021 2:15:e:13:2:00 11:78:a:40:11:041 0::::: 6:40:a:23:6:021 9:59:a:31:9:041 3:18:c:13:3:011 12:82:a:44:12:01 1:5:e:7:1:00 7:46:a:25:7:021 10:66:a:36:10:041 4:26:c:13:4:011 13:91:a:47:13:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 1 preceding and 1 following)) q;
--> [string_agg text]
--> 3:20:a:12:3:122 3:20:b:11:3:244 3:21:c:6:3:011 3:25:d:11:3:4 2:15:e:13:2:00 3:18:a:5:3:222 3:21:b:15:3:444 3:24:c:7:3:111 3:27:d:9:3: 3:18:c:13:3:011 3:19:b:8:3:244 3:23:d:13:3:4 3:22:a:10:3:122 2:23:i:5:2:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 2 preceding and 1 preceding)) q;
--> [string_agg text]
--> 2:21:h:7:2:11 2:17:f:2:2:22 2:15:e:13:2:00 2:19:g:9:2:44 0::::: 2:14:a:10:2:12 2:13:b:6:2:24 2:13:c:6:2:01 2:16:d:8:2:4 1:5:e:7:1:00 2:7:a:5:2:22 2:9:b:11:2:44 2:11:c:0:2:11 2:13:d:7:2:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 1 preceding and 2 preceding)) q;
--> [string_agg text]
--> 0::::: 0::::: 0::::: 0::::: 0::::: 0::::: 0::::: 0::::: 0::::: 0::::: 0::::: 0::::: 0::::: 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between current row and current row)) q;
--> [string_agg text]
--> 1:1:a:3:1:22 1:2:b:6:1:44 1:3:c::1:11 1:4:d:4:1: 1:5:e:7:1:00 1:6:f:2:1:22 1:7:g:5:1:44 1:8:h:0:1:11 1:9:i:3:1: 1:10:j:6:1:00 1:11:k::1:22 1:12:l:4:1:44 1:13:m:7:1:11 1:14:n:2:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 0 preceding and 0 following)) q;
--> [string_agg text]
--> 1:1:a:3:1:22 1:2:b:6:1:44 1:3:c::1:11 1:4:d:4:1: 1:5:e:7:1:00 1:6:f:2:1:22 1:7:g:5:1:44 1:8:h:0:1:11 1:9:i:3:1: 1:10:j:6:1:00 1:11:k::1:22 1:12:l:4:1:44 1:13:m:7:1:11 1:14:n:2:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 1 following and 3 following)) q;
--> [string_agg text]
--> 3:19:b:8:3:244 3:23:d:13:3:4 3:22:a:10:3:122 2:23:i:5:2: 3:21:c:6:3:011 3:20:b:11:3:244 3:25:d:11:3:4 3:20:a:12:3:122 1:14:n:2:1: 3:24:c:7:3:111 3:21:b:15:3:444 3:27:d:9:3: 3:18:a:5:3:222 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between current row and unbounded following)) q;
--> [string_agg text]
--> 9:66:a:29:9:22 6:48:b:24:6:44 12:90:a:36:12:11 3:27:d:9:3: 14:105:a:49:14:01 8:65:b:26:8:24 5:46:d:18:5:4 11:87:a:36:11:12 2:23:i:5:2: 13:100:a:42:13:01 7:59:b:24:7:24 4:39:d:13:4:4 10:79:a:36:10:12 1:14:n:2:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 2 following and unbounded following)) q;
--> [string_agg text]
--> 7:59:b:24:7:24 4:39:d:13:4:4 10:79:a:36:10:12 1:14:n:2:1: 12:90:a:36:12:11 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0::::: 11:87:a:36:11:12 5:46:d:18:5:4 2:23:i:5:2: 8:65:b:26:8:24 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between unbounded preceding and unbounded following)) q;
--> [string_agg text]
--> 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 9223372036854775807 preceding and 2000000000 following)) q;
--> [string_agg text]
--> 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between unbounded preceding and current row exclude current row)) q;
--> [string_agg text]
--> 5:39:c:20:5:011 8:57:a:25:8:021 2:15:e:13:2:00 11:78:a:40:11:041 0::::: 6:40:a:23:6:021 9:59:a:31:9:041 3:18:c:13:3:011 12:82:a:44:12:01 1:5:e:7:1:00 7:46:a:25:7:021 10:66:a:36:10:041 4:26:c:13:4:011 13:91:a:47:13:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 1 preceding and 1 following exclude current row)) q;
--> [string_agg text]
--> 2:19:f:9:2:12 2:18:g:5:2:24 2:18:h:6:2:01 2:21:i:7:2:4 1:10:j:6:1:00 2:12:a:3:2:22 2:14:b:10:2:44 2:16:c:7:2:11 2:18:d:6:2: 2:8:c:7:2:01 2:8:b:8:2:24 2:11:d:9:2:4 2:9:a:3:2:12 1:9:i:3:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 2 preceding and 1 preceding exclude current row)) q;
--> [string_agg text]
--> 2:21:h:7:2:11 2:17:f:2:2:22 2:15:e:13:2:00 2:19:g:9:2:44 0::::: 2:14:a:10:2:12 2:13:b:6:2:24 2:13:c:6:2:01 2:16:d:8:2:4 1:5:e:7:1:00 2:7:a:5:2:22 2:9:b:11:2:44 2:11:c:0:2:11 2:13:d:7:2:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 1 following and 3 following exclude current row)) q;
--> [string_agg text]
--> 3:19:b:8:3:244 3:23:d:13:3:4 3:22:a:10:3:122 2:23:i:5:2: 3:21:c:6:3:011 3:20:b:11:3:244 3:25:d:11:3:4 3:20:a:12:3:122 1:14:n:2:1: 3:24:c:7:3:111 3:21:b:15:3:444 3:27:d:9:3: 3:18:a:5:3:222 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between current row and unbounded following exclude current row)) q;
--> [string_agg text]
--> 8:65:b:26:8:24 5:46:d:18:5:4 11:87:a:36:11:12 2:23:i:5:2: 13:100:a:42:13:01 7:59:b:24:7:24 4:39:d:13:4:4 10:79:a:36:10:12 1:14:n:2:1: 12:90:a:36:12:11 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 9223372036854775807 preceding and 2000000000 following exclude current row)) q;
--> [string_agg text]
--> 13:104:b:46:13:01 13:103:a:43:13:01 13:102:a:49:13:01 13:101:a:45:13:01 13:100:a:42:13:01 13:99:a:47:13:01 13:98:a:44:13:01 13:97:a:49:13:01 13:96:a:46:13:01 13:95:a:43:13:01 13:94:a:49:13:01 13:93:a:45:13:01 13:92:a:42:13:01 13:91:a:47:13:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between unbounded preceding and current row exclude group)) q;
--> [string_agg text]
--> 5:39:c:20:5:011 8:57:a:25:8:021 2:15:e:13:2:00 11:78:a:40:11:041 0::::: 6:40:a:23:6:021 9:59:a:31:9:041 3:18:c:13:3:011 12:82:a:44:12:01 1:5:e:7:1:00 7:46:a:25:7:021 10:66:a:36:10:041 4:26:c:13:4:011 13:91:a:47:13:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 1 preceding and 1 following exclude group)) q;
--> [string_agg text]
--> 2:19:f:9:2:12 2:18:g:5:2:24 2:18:h:6:2:01 2:21:i:7:2:4 1:10:j:6:1:00 2:12:a:3:2:22 2:14:b:10:2:44 2:16:c:7:2:11 2:18:d:6:2: 2:8:c:7:2:01 2:8:b:8:2:24 2:11:d:9:2:4 2:9:a:3:2:12 1:9:i:3:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 2 preceding and 1 preceding exclude group)) q;
--> [string_agg text]
--> 2:21:h:7:2:11 2:17:f:2:2:22 2:15:e:13:2:00 2:19:g:9:2:44 0::::: 2:14:a:10:2:12 2:13:b:6:2:24 2:13:c:6:2:01 2:16:d:8:2:4 1:5:e:7:1:00 2:7:a:5:2:22 2:9:b:11:2:44 2:11:c:0:2:11 2:13:d:7:2:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 1 following and 3 following exclude group)) q;
--> [string_agg text]
--> 3:19:b:8:3:244 3:23:d:13:3:4 3:22:a:10:3:122 2:23:i:5:2: 3:21:c:6:3:011 3:20:b:11:3:244 3:25:d:11:3:4 3:20:a:12:3:122 1:14:n:2:1: 3:24:c:7:3:111 3:21:b:15:3:444 3:27:d:9:3: 3:18:a:5:3:222 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between current row and unbounded following exclude group)) q;
--> [string_agg text]
--> 8:65:b:26:8:24 5:46:d:18:5:4 11:87:a:36:11:12 2:23:i:5:2: 13:100:a:42:13:01 7:59:b:24:7:24 4:39:d:13:4:4 10:79:a:36:10:12 1:14:n:2:1: 12:90:a:36:12:11 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 9223372036854775807 preceding and 2000000000 following exclude group)) q;
--> [string_agg text]
--> 13:104:b:46:13:01 13:103:a:43:13:01 13:102:a:49:13:01 13:101:a:45:13:01 13:100:a:42:13:01 13:99:a:47:13:01 13:98:a:44:13:01 13:97:a:49:13:01 13:96:a:46:13:01 13:95:a:43:13:01 13:94:a:49:13:01 13:93:a:45:13:01 13:92:a:42:13:01 13:91:a:47:13:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between unbounded preceding and current row exclude ties)) q;
--> [string_agg text]
--> 6:40:a:23:6:021 9:59:a:31:9:041 3:18:c:13:3:011 12:82:a:44:12:01 1:5:e:7:1:00 7:46:a:25:7:021 10:66:a:36:10:041 4:26:c:13:4:011 13:91:a:47:13:01 2:15:e:13:2:00 8:57:a:25:8:021 11:78:a:40:11:041 5:39:c:20:5:011 14:105:a:49:14:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 1 preceding and 1 following exclude ties)) q;
--> [string_agg text]
--> 3:20:a:12:3:122 3:20:b:11:3:244 3:21:c:6:3:011 3:25:d:11:3:4 2:15:e:13:2:00 3:18:a:5:3:222 3:21:b:15:3:444 3:24:c:7:3:111 3:27:d:9:3: 3:18:c:13:3:011 3:19:b:8:3:244 3:23:d:13:3:4 3:22:a:10:3:122 2:23:i:5:2:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 2 preceding and 1 preceding exclude ties)) q;
--> [string_agg text]
--> 2:21:h:7:2:11 2:17:f:2:2:22 2:15:e:13:2:00 2:19:g:9:2:44 0::::: 2:14:a:10:2:12 2:13:b:6:2:24 2:13:c:6:2:01 2:16:d:8:2:4 1:5:e:7:1:00 2:7:a:5:2:22 2:9:b:11:2:44 2:11:c:0:2:11 2:13:d:7:2:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 1 following and 3 following exclude ties)) q;
--> [string_agg text]
--> 3:19:b:8:3:244 3:23:d:13:3:4 3:22:a:10:3:122 2:23:i:5:2: 3:21:c:6:3:011 3:20:b:11:3:244 3:25:d:11:3:4 3:20:a:12:3:122 1:14:n:2:1: 3:24:c:7:3:111 3:21:b:15:3:444 3:27:d:9:3: 3:18:a:5:3:222 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between current row and unbounded following exclude ties)) q;
--> [string_agg text]
--> 9:66:a:29:9:22 6:48:b:24:6:44 12:90:a:36:12:11 3:27:d:9:3: 14:105:a:49:14:01 8:65:b:26:8:24 5:46:d:18:5:4 11:87:a:36:11:12 2:23:i:5:2: 13:100:a:42:13:01 7:59:b:24:7:24 4:39:d:13:4:4 10:79:a:36:10:12 1:14:n:2:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k, id rows between 9223372036854775807 preceding and 2000000000 following exclude ties)) q;
--> [string_agg text]
--> 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between unbounded preceding and current row)) q;
--> [string_agg text]
--> 8:57:a:25:8:021 11:78:a:40:11:041 5:39:c:20:5:011 14:105:a:49:14:01 2:15:e:13:2:00 8:57:a:25:8:021 11:78:a:40:11:041 5:39:c:20:5:011 14:105:a:49:14:01 2:15:e:13:2:00 8:57:a:25:8:021 11:78:a:40:11:041 5:39:c:20:5:011 14:105:a:49:14:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 1 preceding and 1 following)) q;
--> [string_agg text]
--> 9:63:a:27:9:141 9:66:a:29:9:22 8:57:a:25:8:021 6:48:b:24:6:44 5:39:c:20:5:011 9:63:a:27:9:141 9:66:a:29:9:22 8:57:a:25:8:021 6:48:b:24:6:44 5:39:c:20:5:011 9:63:a:27:9:141 9:66:a:29:9:22 8:57:a:25:8:021 6:48:b:24:6:44
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 2 preceding and 1 preceding)) q;
--> [string_agg text]
--> 5:39:c:20:5:011 6:42:a:12:6:121 2:15:e:13:2:00 6:39:a:20:6:242 0::::: 5:39:c:20:5:011 6:42:a:12:6:121 2:15:e:13:2:00 6:39:a:20:6:242 0::::: 5:39:c:20:5:011 6:42:a:12:6:121 2:15:e:13:2:00 6:39:a:20:6:242
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 1 following and 3 following)) q;
--> [string_agg text]
--> 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0::::: 9:63:a:27:9:141 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0::::: 9:63:a:27:9:141 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between current row and unbounded following)) q;
--> [string_agg text]
--> 9:66:a:29:9:22 6:48:b:24:6:44 12:90:a:36:12:11 3:27:d:9:3: 14:105:a:49:14:01 9:66:a:29:9:22 6:48:b:24:6:44 12:90:a:36:12:11 3:27:d:9:3: 14:105:a:49:14:01 9:66:a:29:9:22 6:48:b:24:6:44 12:90:a:36:12:11 3:27:d:9:3:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 9223372036854775807 preceding and 2000000000 following)) q;
--> [string_agg text]
--> 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01 14:105:a:49:14:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between unbounded preceding and current row exclude current row)) q;
--> [string_agg text]
--> 7:56:c:22:7:021 10:76:a:34:10:041 4:36:e:20:4:011 13:101:a:45:13:01 1:10:j:6:1:00 7:51:a:23:7:021 10:71:a:35:10:041 4:31:c:20:4:011 13:96:a:46:13:01 1:5:e:7:1:00 7:46:a:25:7:021 10:66:a:36:10:041 4:26:c:13:4:011 13:91:a:47:13:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 1 preceding and 1 following exclude current row)) q;
--> [string_agg text]
--> 8:62:b:24:8:141 8:64:a:23:8:22 7:54:a:25:7:021 5:44:b:20:5:44 4:34:c:13:4:011 8:57:a:25:8:141 8:59:a:24:8:22 7:49:a:25:7:021 5:39:b:21:5:44 4:29:c:14:4:011 8:52:a:27:8:141 8:54:a:25:8:22 7:44:a:18:7:021 5:34:b:22:5:44
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 2 preceding and 1 preceding exclude current row)) q;
--> [string_agg text]
--> 5:39:c:20:5:011 6:42:a:12:6:121 2:15:e:13:2:00 6:39:a:20:6:242 0::::: 5:39:c:20:5:011 6:42:a:12:6:121 2:15:e:13:2:00 6:39:a:20:6:242 0::::: 5:39:c:20:5:011 6:42:a:12:6:121 2:15:e:13:2:00 6:39:a:20:6:242
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 1 following and 3 following exclude current row)) q;
--> [string_agg text]
--> 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0::::: 9:63:a:27:9:141 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0::::: 9:63:a:27:9:141 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between current row and unbounded following exclude current row)) q;
--> [string_agg text]
--> 8:65:b:26:8:24 5:46:d:18:5:4 11:87:a:36:11:12 2:23:i:5:2: 13:100:a:42:13:01 8:60:a:27:8:24 5:41:b:19:5:4 11:82:a:36:11:12 2:18:d:6:2: 13:95:a:43:13:01 8:55:a:29:8:24 5:36:b:20:5:4 11:77:a:29:11:12 2:13:d:7:2:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 9223372036854775807 preceding and 2000000000 following exclude current row)) q;
--> [string_agg text]
--> 13:104:b:46:13:01 13:103:a:43:13:01 13:102:a:49:13:01 13:101:a:45:13:01 13:100:a:42:13:01 13:99:a:47:13:01 13:98:a:44:13:01 13:97:a:49:13:01 13:96:a:46:13:01 13:95:a:43:13:01 13:94:a:49:13:01 13:93:a:45:13:01 13:92:a:42:13:01 13:91:a:47:13:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between unbounded preceding and current row exclude group)) q;
--> [string_agg text]
--> 5:39:c:20:5:011 8:57:a:25:8:021 2:15:e:13:2:00 11:78:a:40:11:041 0::::: 5:39:c:20:5:011 8:57:a:25:8:021 2:15:e:13:2:00 11:78:a:40:11:041 0::::: 5:39:c:20:5:011 8:57:a:25:8:021 2:15:e:13:2:00 11:78:a:40:11:041
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 1 preceding and 1 following exclude group)) q;
--> [string_agg text]
--> 6:45:b:22:6:141 6:45:a:14:6:22 5:33:a:18:5:022 3:21:b:15:3:444 3:24:c:7:3:111 6:45:b:22:6:141 6:45:a:14:6:22 5:33:a:18:5:022 3:21:b:15:3:444 3:24:c:7:3:111 6:45:b:22:6:141 6:45:a:14:6:22 5:33:a:18:5:022 3:21:b:15:3:444
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 2 preceding and 1 preceding exclude group)) q;
--> [string_agg text]
--> 5:39:c:20:5:011 6:42:a:12:6:121 2:15:e:13:2:00 6:39:a:20:6:242 0::::: 5:39:c:20:5:011 6:42:a:12:6:121 2:15:e:13:2:00 6:39:a:20:6:242 0::::: 5:39:c:20:5:011 6:42:a:12:6:121 2:15:e:13:2:00 6:39:a:20:6:242
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 1 following and 3 following exclude group)) q;
--> [string_agg text]
--> 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0::::: 9:63:a:27:9:141 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0::::: 9:63:a:27:9:141 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between current row and unbounded following exclude group)) q;
--> [string_agg text]
--> 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0::::: 12:90:a:36:12:11 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0::::: 12:90:a:36:12:11 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 9223372036854775807 preceding and 2000000000 following exclude group)) q;
--> [string_agg text]
--> 11:87:b:44:11:01 11:84:a:34:11:01 11:81:a:42:11:02 11:78:a:40:11:041 12:90:a:36:12:11 11:87:b:44:11:01 11:84:a:34:11:01 11:81:a:42:11:02 11:78:a:40:11:041 12:90:a:36:12:11 11:87:b:44:11:01 11:84:a:34:11:01 11:81:a:42:11:02 11:78:a:40:11:041
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between unbounded preceding and current row exclude ties)) q;
--> [string_agg text]
--> 6:40:a:23:6:021 9:59:a:31:9:041 3:18:c:13:3:011 12:82:a:44:12:01 1:5:e:7:1:00 6:45:c:22:6:021 9:64:a:30:9:041 3:23:e:13:3:011 12:87:a:43:12:01 1:10:j:6:1:00 6:50:c:20:6:021 9:69:a:29:9:041 3:28:e:20:3:011 12:92:a:42:12:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 1 preceding and 1 following exclude ties)) q;
--> [string_agg text]
--> 7:46:a:25:7:141 7:47:a:20:7:22 6:36:a:18:6:021 4:25:b:19:4:44 4:29:c:14:4:011 7:51:b:24:7:141 7:52:a:19:7:22 6:41:a:18:6:021 4:30:b:18:4:44 4:34:c:13:4:011 7:56:b:22:7:141 7:57:a:18:7:22 6:46:a:25:6:021 4:35:b:17:4:44
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 2 preceding and 1 preceding exclude ties)) q;
--> [string_agg text]
--> 5:39:c:20:5:011 6:42:a:12:6:121 2:15:e:13:2:00 6:39:a:20:6:242 0::::: 5:39:c:20:5:011 6:42:a:12:6:121 2:15:e:13:2:00 6:39:a:20:6:242 0::::: 5:39:c:20:5:011 6:42:a:12:6:121 2:15:e:13:2:00 6:39:a:20:6:242
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 1 following and 3 following exclude ties)) q;
--> [string_agg text]
--> 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0::::: 9:63:a:27:9:141 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0::::: 9:63:a:27:9:141 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between current row and unbounded following exclude ties)) q;
--> [string_agg text]
--> 7:49:a:27:7:24 4:29:b:15:4:4 10:69:a:29:10:12 1:4:d:4:1: 13:95:a:43:13:01 7:54:b:26:7:24 4:34:d:14:4:4 10:74:a:29:10:12 1:9:i:3:1: 13:100:a:42:13:01 7:59:b:24:7:24 4:39:d:13:4:4 10:79:a:36:10:12 1:14:n:2:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k groups between 9223372036854775807 preceding and 2000000000 following exclude ties)) q;
--> [string_agg text]
--> 12:88:a:47:12:01 12:86:a:40:12:01 12:84:a:42:12:01 12:82:a:44:12:01 13:95:a:43:13:01 12:93:b:46:12:01 12:91:a:39:12:01 12:89:a:42:12:01 12:87:a:43:12:01 13:100:a:42:13:01 12:98:b:44:12:01 12:96:a:38:12:01 12:94:a:49:12:01 12:92:a:42:12:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between unbounded preceding and current row)) q;
--> [string_agg text]
--> 8:57:a:25:8:021 11:78:a:40:11:041 5:39:c:20:5:011 14:105:a:49:14:01 2:15:e:13:2:00 8:57:a:25:8:021 11:78:a:40:11:041 5:39:c:20:5:011 14:105:a:49:14:01 2:15:e:13:2:00 8:57:a:25:8:021 11:78:a:40:11:041 5:39:c:20:5:011 14:105:a:49:14:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 1 preceding and 1 following)) q;
--> [string_agg text]
--> 6:42:a:12:6:121 3:21:b:15:3:444 8:57:a:25:8:021 3:27:d:9:3: 5:39:c:20:5:011 6:42:a:12:6:121 3:21:b:15:3:444 8:57:a:25:8:021 3:27:d:9:3: 5:39:c:20:5:011 6:42:a:12:6:121 3:21:b:15:3:444 8:57:a:25:8:021 3:27:d:9:3:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 2 preceding and 1 preceding)) q;
--> [string_agg text]
--> 5:39:c:20:5:011 3:18:a:5:3:222 2:15:e:13:2:00 3:27:d:9:3: 0::::: 5:39:c:20:5:011 3:18:a:5:3:222 2:15:e:13:2:00 3:27:d:9:3: 0::::: 5:39:c:20:5:011 3:18:a:5:3:222 2:15:e:13:2:00 3:27:d:9:3:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 1 following and 3 following)) q;
--> [string_agg text]
--> 3:21:b:15:3:444 0::::: 6:39:a:20:6:242 3:27:d:9:3: 6:42:a:12:6:121 3:21:b:15:3:444 0::::: 6:39:a:20:6:242 3:27:d:9:3: 6:42:a:12:6:121 3:21:b:15:3:444 0::::: 6:39:a:20:6:242 3:27:d:9:3:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between current row and unbounded following)) q;
--> [string_agg text]
--> 9:66:a:29:9:22 6:48:b:24:6:44 12:90:a:36:12:11 3:27:d:9:3: 14:105:a:49:14:01 9:66:a:29:9:22 6:48:b:24:6:44 12:90:a:36:12:11 3:27:d:9:3: 14:105:a:49:14:01 9:66:a:29:9:22 6:48:b:24:6:44 12:90:a:36:12:11 3:27:d:9:3:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 9223372036854775807 preceding and 2000000000 following)) q;
--> [string_agg text]
--> 11:78:a:40:11:041 11:78:a:40:11:041 11:78:a:40:11:041 3:27:d:9:3: 11:78:a:40:11:041 11:78:a:40:11:041 11:78:a:40:11:041 11:78:a:40:11:041 3:27:d:9:3: 11:78:a:40:11:041 11:78:a:40:11:041 11:78:a:40:11:041 11:78:a:40:11:041 3:27:d:9:3:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between unbounded preceding and current row exclude current row)) q;
--> [string_agg text]
--> 7:56:c:22:7:021 10:76:a:34:10:041 4:36:e:20:4:011 13:101:a:45:13:01 1:10:j:6:1:00 7:51:a:23:7:021 10:71:a:35:10:041 4:31:c:20:4:011 13:96:a:46:13:01 1:5:e:7:1:00 7:46:a:25:7:021 10:66:a:36:10:041 4:26:c:13:4:011 13:91:a:47:13:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 1 preceding and 1 following exclude current row)) q;
--> [string_agg text]
--> 5:41:c:9:5:121 2:19:g:9:2:44 7:54:a:25:7:021 2:23:i:5:2: 4:34:c:13:4:011 5:36:a:10:5:121 2:14:b:10:2:44 7:49:a:25:7:021 2:18:d:6:2: 4:29:c:14:4:011 5:31:a:12:5:121 2:9:b:11:2:44 7:44:a:18:7:021 2:13:d:7:2:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 2 preceding and 1 preceding exclude current row)) q;
--> [string_agg text]
--> 5:39:c:20:5:011 3:18:a:5:3:222 2:15:e:13:2:00 2:23:i:5:2: 0::::: 5:39:c:20:5:011 3:18:a:5:3:222 2:15:e:13:2:00 2:18:d:6:2: 0::::: 5:39:c:20:5:011 3:18:a:5:3:222 2:15:e:13:2:00 2:13:d:7:2:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 1 following and 3 following exclude current row)) q;
--> [string_agg text]
--> 3:21:b:15:3:444 0::::: 6:39:a:20:6:242 2:23:i:5:2: 6:42:a:12:6:121 3:21:b:15:3:444 0::::: 6:39:a:20:6:242 2:18:d:6:2: 6:42:a:12:6:121 3:21:b:15:3:444 0::::: 6:39:a:20:6:242 2:13:d:7:2:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between current row and unbounded following exclude current row)) q;
--> [string_agg text]
--> 8:65:b:26:8:24 5:46:d:18:5:4 11:87:a:36:11:12 2:23:i:5:2: 13:100:a:42:13:01 8:60:a:27:8:24 5:41:b:19:5:4 11:82:a:36:11:12 2:18:d:6:2: 13:95:a:43:13:01 8:55:a:29:8:24 5:36:b:20:5:4 11:77:a:29:11:12 2:13:d:7:2:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 9223372036854775807 preceding and 2000000000 following exclude current row)) q;
--> [string_agg text]
--> 10:77:b:37:10:041 10:76:a:34:10:041 10:75:a:40:10:041 2:23:i:5:2: 10:73:a:33:10:041 10:72:a:38:10:041 10:71:a:35:10:041 10:70:a:40:10:041 2:18:d:6:2: 10:68:a:34:10:041 10:67:a:40:10:041 10:66:a:36:10:041 10:65:a:33:10:041 2:13:d:7:2:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between unbounded preceding and current row exclude group)) q;
--> [string_agg text]
--> 5:39:c:20:5:011 8:57:a:25:8:021 2:15:e:13:2:00 11:78:a:40:11:041 0::::: 5:39:c:20:5:011 8:57:a:25:8:021 2:15:e:13:2:00 11:78:a:40:11:041 0::::: 5:39:c:20:5:011 8:57:a:25:8:021 2:15:e:13:2:00 11:78:a:40:11:041
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 1 preceding and 1 following exclude group)) q;
--> [string_agg text]
--> 3:24:c:7:3:111 0::::: 5:33:a:18:5:022 0::::: 3:24:c:7:3:111 3:24:c:7:3:111 0::::: 5:33:a:18:5:022 0::::: 3:24:c:7:3:111 3:24:c:7:3:111 0::::: 5:33:a:18:5:022 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 2 preceding and 1 preceding exclude group)) q;
--> [string_agg text]
--> 5:39:c:20:5:011 3:18:a:5:3:222 2:15:e:13:2:00 0::::: 0::::: 5:39:c:20:5:011 3:18:a:5:3:222 2:15:e:13:2:00 0::::: 0::::: 5:39:c:20:5:011 3:18:a:5:3:222 2:15:e:13:2:00 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 1 following and 3 following exclude group)) q;
--> [string_agg text]
--> 3:21:b:15:3:444 0::::: 6:39:a:20:6:242 0::::: 6:42:a:12:6:121 3:21:b:15:3:444 0::::: 6:39:a:20:6:242 0::::: 6:42:a:12:6:121 3:21:b:15:3:444 0::::: 6:39:a:20:6:242 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between current row and unbounded following exclude group)) q;
--> [string_agg text]
--> 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0::::: 12:90:a:36:12:11 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0::::: 12:90:a:36:12:11 6:48:b:24:6:44 3:27:d:9:3: 9:66:a:29:9:22 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 9223372036854775807 preceding and 2000000000 following exclude group)) q;
--> [string_agg text]
--> 8:60:b:35:8:041 8:57:a:25:8:021 8:54:a:33:8:042 0::::: 9:63:a:27:9:141 8:60:b:35:8:041 8:57:a:25:8:021 8:54:a:33:8:042 0::::: 9:63:a:27:9:141 8:60:b:35:8:041 8:57:a:25:8:021 8:54:a:33:8:042 0:::::
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between unbounded preceding and current row exclude ties)) q;
--> [string_agg text]
--> 6:40:a:23:6:021 9:59:a:31:9:041 3:18:c:13:3:011 12:82:a:44:12:01 1:5:e:7:1:00 6:45:c:22:6:021 9:64:a:30:9:041 3:23:e:13:3:011 12:87:a:43:12:01 1:10:j:6:1:00 6:50:c:20:6:021 9:69:a:29:9:041 3:28:e:20:3:011 12:92:a:42:12:01
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 1 preceding and 1 following exclude ties)) q;
--> [string_agg text]
--> 4:25:a:10:4:121 1:2:b:6:1:44 6:36:a:18:6:021 1:4:d:4:1: 4:29:c:14:4:011 4:30:c:9:4:121 1:7:g:5:1:44 6:41:a:18:6:021 1:9:i:3:1: 4:34:c:13:4:011 4:35:c:7:4:121 1:12:l:4:1:44 6:46:a:25:6:021 1:14:n:2:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 2 preceding and 1 preceding exclude ties)) q;
--> [string_agg text]
--> 5:39:c:20:5:011 3:18:a:5:3:222 2:15:e:13:2:00 1:4:d:4:1: 0::::: 5:39:c:20:5:011 3:18:a:5:3:222 2:15:e:13:2:00 1:9:i:3:1: 0::::: 5:39:c:20:5:011 3:18:a:5:3:222 2:15:e:13:2:00 1:14:n:2:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 1 following and 3 following exclude ties)) q;
--> [string_agg text]
--> 3:21:b:15:3:444 0::::: 6:39:a:20:6:242 1:4:d:4:1: 6:42:a:12:6:121 3:21:b:15:3:444 0::::: 6:39:a:20:6:242 1:9:i:3:1: 6:42:a:12:6:121 3:21:b:15:3:444 0::::: 6:39:a:20:6:242 1:14:n:2:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between current row and unbounded following exclude ties)) q;
--> [string_agg text]
--> 7:49:a:27:7:24 4:29:b:15:4:4 10:69:a:29:10:12 1:4:d:4:1: 13:95:a:43:13:01 7:54:b:26:7:24 4:34:d:14:4:4 10:74:a:29:10:12 1:9:i:3:1: 13:100:a:42:13:01 7:59:b:24:7:24 4:39:d:13:4:4 10:79:a:36:10:12 1:14:n:2:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k range between 9223372036854775807 preceding and 2000000000 following exclude ties)) q;
--> [string_agg text]
--> 9:61:a:38:9:041 9:59:a:31:9:041 9:57:a:33:9:041 1:4:d:4:1: 10:68:a:34:10:041 9:66:b:37:9:041 9:64:a:30:9:041 9:62:a:33:9:041 1:9:i:3:1: 10:73:a:33:10:041 9:71:b:35:9:041 9:69:a:29:9:041 9:67:a:40:9:041 1:14:n:2:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (partition by g order by k desc range between unbounded preceding and current row)) q;
--> [string_agg text]
--> 3:12:a:12:3:22 2:16:b:8:2:4 4:30:c:9:4:12 1:4:d:4:1: 5:40:b:15:5:02 3:27:f:9:3:22 2:11:d:9:2:4 4:35:b:8:4:12 1:9:i:3:1: 5:35:a:25:5:02 3:27:b:8:3:22 2:21:i:7:2:4 4:25:a:19:4:12 1:14:n:2:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (partition by g order by k desc range between 1 preceding and 1 following)) q;
--> [string_agg text]
--> 2:14:a:10:2:21 1:2:b:6:1:44 2:9:c:2:2:21 1:4:d:4:1: 2:13:e:7:2:10 2:9:c:2:2:21 1:7:g:5:1:44 3:24:e:7:3:200 1:9:i:3:1: 2:23:j:13:2:10 2:19:h:0:2:21 1:12:l:4:1:44 3:24:a:16:3:200 1:14:n:2:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (partition by g order by k desc range between 2 preceding and 1 preceding)) q;
--> [string_agg text]
--> 1:7:g:5:1:44 0::::: 1:6:f:2:1:22 1:4:d:4:1: 2:19:h:0:2:21 1:12:l:4:1:44 0::::: 1:11:k::1:22 1:9:i:3:1: 2:14:a:10:2:21 1:2:b:6:1:44 0::::: 1:1:a:3:1:22 1:14:n:2:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (partition by g order by k desc range between 1 following and 3 following)) q;
--> [string_agg text]
--> 2:23:j:13:2:10 2:19:h:0:2:21 0::::: 1:4:d:4:1: 0::::: 1:3:c::1:11 2:14:a:10:2:21 1:5:e:7:1:00 1:9:i:3:1: 0::::: 2:13:e:7:2:10 2:9:c:2:2:21 1:10:j:6:1:00 1:14:n:2:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (partition by g order by k desc range between current row and unbounded following)) q;
--> [string_agg text]
--> 3:24:a:16:3:200 4:26:b:13:4:401 1:3:c::1:11 5:35:a:25:5:02 1:5:e:7:1:00 2:9:c:2:2:21 4:31:a:21:4:401 2:13:e:7:2:10 4:30:c:9:4:12 1:10:j:6:1:00 3:24:e:7:3:200 3:21:c:6:3:411 2:23:j:13:2:10 5:40:b:15:5:02
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (partition by g order by k desc range between 9223372036854775807 preceding and 2000000000 following)) q;
--> [string_agg text]
--> 4:31:a:21:4:401 4:26:b:13:4:401 3:21:c:6:3:411 1:4:d:4:1: 4:26:b:13:4:401 3:21:c:6:3:411 4:31:a:21:4:401 4:26:b:13:4:401 1:9:i:3:1: 4:31:a:21:4:401 4:26:b:13:4:401 3:21:c:6:3:411 4:31:a:21:4:401 1:14:n:2:1:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k nulls first range between unbounded preceding and current row)) q;
--> [string_agg text]
--> 11:84:a:34:11:2 14:105:a:49:14:4 8:66:c:29:8:1 3:27:d:9:3: 5:42:d:22:5:0 11:84:a:34:11:2 14:105:a:49:14:4 8:66:c:29:8:1 3:27:d:9:3: 5:42:d:22:5:0 11:84:a:34:11:2 14:105:a:49:14:4 8:66:c:29:8:1 3:27:d:9:3:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k nulls first range between 1 preceding and 1 following)) q;
--> [string_agg text]
--> 6:42:a:12:6:121 3:21:b:15:3:444 8:57:a:25:8:021 3:27:d:9:3: 5:39:c:20:5:011 6:42:a:12:6:121 3:21:b:15:3:444 8:57:a:25:8:021 3:27:d:9:3: 5:39:c:20:5:011 6:42:a:12:6:121 3:21:b:15:3:444 8:57:a:25:8:021 3:27:d:9:3:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k nulls first range between 2 preceding and 1 preceding)) q;
--> [string_agg text]
--> 5:39:c:20:5:011 3:18:a:5:3:222 2:15:e:13:2:00 3:27:d:9:3: 0::::: 5:39:c:20:5:011 3:18:a:5:3:222 2:15:e:13:2:00 3:27:d:9:3: 0::::: 5:39:c:20:5:011 3:18:a:5:3:222 2:15:e:13:2:00 3:27:d:9:3:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k nulls first range between 1 following and 3 following)) q;
--> [string_agg text]
--> 3:21:b:15:3:444 0::::: 6:39:a:20:6:242 3:27:d:9:3: 6:42:a:12:6:121 3:21:b:15:3:444 0::::: 6:39:a:20:6:242 3:27:d:9:3: 6:42:a:12:6:121 3:21:b:15:3:444 0::::: 6:39:a:20:6:242 3:27:d:9:3:
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k nulls first range between current row and unbounded following)) q;
--> [string_agg text]
--> 6:39:a:20:6:242 3:21:b:15:3:444 9:63:a:27:9:141 14:105:a:49:14:4 11:78:a:40:11:041 6:39:a:20:6:242 3:21:b:15:3:444 9:63:a:27:9:141 14:105:a:49:14:4 11:78:a:40:11:041 6:39:a:20:6:242 3:21:b:15:3:444 9:63:a:27:9:141 14:105:a:49:14:4
select string_agg(v, ' ' order by id) from (select id, concat(count(*) over x, ':', sum(id) over x, ':', min(s) over x, ':', round(sum(f) over x * 10), ':', length(string_agg(s, '') over x), ':', first_value(k) over x, last_value(k) over x, nth_value(k, 3) over x) v
  from w window x as (order by k nulls first range between 9223372036854775807 preceding and 2000000000 following)) q;
--> [string_agg text]
--> 11:78:a:40:11:041 11:78:a:40:11:041 11:78:a:40:11:041 3:27:d:9:3: 11:78:a:40:11:041 11:78:a:40:11:041 11:78:a:40:11:041 11:78:a:40:11:041 3:27:d:9:3: 11:78:a:40:11:041 11:78:a:40:11:041 11:78:a:40:11:041 11:78:a:40:11:041 3:27:d:9:3:
select id, sum(id) over (order by n range between 1.25 preceding and 2 following), sum(id) over (order by f desc range 0.2 preceding),
  sum(id) over (order by d range between '1 day' preceding and '1 month' following), sum(id) over (order by ts range between interval '1 day' preceding and current row),
  sum(id) over (order by iv range between '1 day' following and '2 days' following), sum(id) over (order by ts::timestamptz desc range '30 hours' preceding),
  sum(id) over (order by ts::time range between '5 hours' preceding and '5 hours' following), sum(id) over (order by ts::time::timetz range '4 hours' preceding) from w order by id;
--> [id integer, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint, sum bigint]
--> 1|41|33|21|24|53|26|41|26
--> 2|32|30|24|28|21|30|47|30
--> 3|39|14|47|32|NULL|13|53|34
--> 4|15|35|63|36|60|24|24|24
--> 5|30|18|81|26|53|28|37|28
--> 6|28|46|81|30|21|32|64|53
--> 7|32|37|21|21|NULL|36|53|34
--> 8|41|28|24|24|60|26|41|26
--> 9|32|33|47|28|53|30|47|30
--> 10|39|30|63|32|21|13|53|34
--> 11|15|14|81|36|NULL|24|24|24
--> 12|30|35|81|26|60|28|37|28
--> 13|28|18|21|30|53|32|64|53
--> 14|32|46|24|21|21|36|53|34
select x, count(*) over (order by x range between 'inf' preceding and 1 following), count(*) over (order by x::numeric range between 'inf' following and 'inf' following)
  from unnest('{-inf,1,2,inf,nan,nan,null}'::float8[]) x order by 1;
--> [x double precision, count bigint, count bigint]
--> -Infinity|1|4
--> 1|3|1
--> 2|3|1
--> Infinity|4|1
--> NaN|2|2
--> NaN|2|2
--> NULL|1|1
select g, sum(k), rank() over (order by sum(k) desc), sum(sum(k)) over (order by g), lag(g) over (order by g) from w group by g having count(*) > 1 order by g;
--> [g text, sum bigint, rank bigint, sum numeric, lag text]
--> a|7|1|7|NULL
--> b|7|1|14|a
--> NULL|7|1|21|b
select distinct g, count(*) over (partition by g) from w order by count(*) over (partition by g), g;
--> [g text, count bigint]
--> a|4
--> b|5
--> NULL|5
select id from w order by row_number() over (order by id desc) limit 3;
--> [id integer]
--> 14
--> 13
--> 12
select * from (select id, g, row_number() over (partition by g order by id) r from w) q where g = 'a' and id > 4 and r < 4 order by id;
--> [id integer, g text, r bigint]
--> 6|a|2
--> 9|a|3
select * from (select id, g, count(*) over (partition by g) a, count(*) over () b from w) q where g = 'a' order by id;
--> [id integer, g text, a bigint, b bigint]
--> 3|a|4|14
--> 6|a|4|14
--> 9|a|4|14
--> 12|a|4|14
select id, (select max(r) from (select rank() over (order by v.k rows w.id preceding) r from w v where v.id <= w.id) q) from w where id < 5 order by id;
--> [id integer, max bigint]
--> 1|1
--> 2|2
--> 3|3
--> 4|4
select row_number() over (), sum(1) over (), generate_series(1, 2);
--> [row_number bigint, sum bigint, generate_series integer]
--> 1|1|1
--> 1|1|2
select count(*) over (), rank() over (order by id) from w where false;
--> [count bigint, rank bigint]
select count(*) over (partition by generate_series(1, 2));
--> [count bigint]
--> 1
--> 1
create table big as select i, i % 7 a, i / 3 b, i::text t from generate_series(1, 30000) i;
--> SELECT 30000
select sum(r), sum(s), sum(m), sum(z), sum(l), sum(y), max(x) from (select row_number() over (partition by b order by i) r, sum(i) over (order by i) s,
  sum(i) over (order by i rows between 9000 preceding and 11000 following) m, sum(i) over (partition by a order by b desc range between 10 following and unbounded following) z,
  lag(i, 5000) over (order by i) l, count(*) over (order by a groups between 1 preceding and 1 following) y, max(t) over () x from big) q;
--> [sum numeric, sum numeric, sum numeric, sum numeric, sum bigint, sum numeric, max text]
--> 59998|4500450010000|7685221176500|641016070132|312512500|348991838|9999
create view wv as select id, sum(k) filter (where k > 0) over (partition by g order by id groups between 1 preceding and unbounded following exclude ties) a,
  lag(s, 1, '-') over (order by id desc nulls last) b, count(*) over (order by d range '1 day' preceding) c from w order by rank() over (order by id) limit 4;
--> CREATE VIEW
select * from wv order by id;
--> [id integer, a bigint, b text, c bigint]
--> 1|7|b|3
--> 2|7|c|3
--> 3|7|d|4
--> 4|7|e|4
select row_number() from w;
--> ERROR 42809
select lower(s) over () from w;
--> ERROR 42809
select sum(distinct k) over () from w;
--> ERROR 0A000
select array_agg(k order by k) over () from w;
--> ERROR 0A000
select rank() filter (where true) over () from w;
--> ERROR 0A000
select count() over () from w;
--> ERROR 42809
select sum(rank() over ()) from w;
--> ERROR 42803
select sum(rank() over ()) over () from w;
--> ERROR 42P20
select rank() over (order by rank() over ()) from w;
--> ERROR 42P20
select rank() over nope from w;
--> ERROR 42704
select rank() over (nope) from w;
--> ERROR 42704
select sum(generate_series(1, 2)) over () from w;
--> ERROR 0A000
select ntile(0) over () from w;
--> ERROR 22014
select nth_value(k, 0) over () from w;
--> ERROR 22016
select sum(k) over (rows -1 preceding) from w;
--> ERROR 22013
select sum(k) over (rows null preceding) from w;
--> ERROR 22004
select sum(k) over (rows k preceding) from w;
--> ERROR 42P10
select sum(k) over (rows 'a'::text preceding) from w;
--> ERROR 42804
select sum(k) over (groups 1 preceding) from w;
--> ERROR 42P20
select sum(k) over (range 1 preceding) from w;
--> ERROR 42P20
select sum(k) over (order by s range 1 preceding) from w;
--> ERROR 0A000
select sum(k) over (order by k range 1.5 preceding) from w;
--> ERROR 0A000
select sum(k) over (order by d range 1 preceding) from w;
--> ERROR 0A000
select sum(k) over (order by k range -1 preceding) from w;
--> ERROR 22013
select sum(k) over (order by d range '-1 day' preceding) from w;
--> ERROR 22013
select sum(k) over (order by f range 'nan' preceding) from w;
--> ERROR 22013
select sum(k) over (rows count(*) preceding) from w;
--> ERROR 42803
select sum(k) over (partition by '{}'::json) from w;
--> ERROR 42883
select lag('a') over () from w;
--> ERROR 42804
select 1 from w where rank() over () = 1;
--> ERROR 42P20
select 1 from w group by rank() over ();
--> ERROR 42P20
select 1 from w having rank() over () = 1;
--> ERROR 42P20
select 1 from w window a as (), a as ();
--> ERROR 42P20
select 1 from w window a as (order by k), b as (a order by k);
--> ERROR 42P20
select 1 from w window a as (), b as (a partition by k);
--> ERROR 42P20
select 1 from w window a as (rows 1 preceding), b as (a);
--> ERROR 42P20
select 1 from w limit rank() over ();
--> ERROR 42P20
select 1 from w order by rank() over () for update;
--> ERROR 0A000
select 1 from w group by g order by rank() over (order by k);
--> ERROR 42803
select rank() over () from w group by 1;
--> ERROR 42P20
select count(*), sum(r), sum(c), max(length(pad)) from (select row_number() over (partition by p order by i) r, count(*) over (partition by p) c, pad
  from (select i, case when i between 4000 and 24000 then null else i / 700 end p, repeat(t, 300) pad from big) x) q;
--> [count bigint, sum numeric, sum numeric, max integer]
--> 30000|203404402|406778804|1500
select sum(m), sum(x) from (select min(i) over (order by i rows unbounded preceding) m, max(t::int) filter (where a = 3) over (order by b) x from big) q;
--> [sum bigint, sum bigint]
--> 30000|449955004
