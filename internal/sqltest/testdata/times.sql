-- session
-- Times of day, with and without a zone.
SELECT time '04:05:06.789', time '040506', time '4:05 PM', time '24:00', time 'allballs', time '2003-04-12 04:05:06 America/New_York', '23:59:59.9996'::time(3);
--> [time time without time zone, time time without time zone, time time without time zone, time time without time zone, time time without time zone, time time without time zone, time time(3) without time zone]
--> 04:05:06.789|04:05:06|16:05:00|24:00:00|00:00:00|04:05:06|24:00:00
SELECT timetz '04:05-08', timetz '04:05 PST', timetz '2003-07-12 04:05 America/New_York', timetz '04:05+05:30:10', '04:05:06.55+01'::timetz(1);
--> [timetz time with time zone, timetz time with time zone, timetz time with time zone, timetz time with time zone, timetz time(1) with time zone]
--> 04:05:00-08|04:05:00-08|04:05:00-04|04:05:00+05:30:10|04:05:06.6+01
SELECT time '24:00:01';
--> ERROR 22008
SELECT time '046000';
--> ERROR 22008
SELECT time '2020-01-01';
--> ERROR 22007
SELECT timetz '04:05 America/New_York';
--> ERROR 22007
SELECT timetz '04:05+16';
--> ERROR 22009
SELECT time '23:30' + interval '1 day 1 hour', interval '1 hour' + timetz '23:30+02', time '00:10' - interval '20 min', time '01:00' - time '03:30';
--> [?column? time without time zone, ?column? time with time zone, ?column? time without time zone, ?column? interval]
--> 00:30:00|00:30:00+02|23:50:00|-02:30:00
SELECT time '01:00' + interval 'infinity';
--> ERROR 22008
SELECT date '2024-02-29' + time '24:00', time '10:00' + date 'infinity', date '2024-02-29' + timetz '10:00+05', timestamptz(date '2024-01-01', time '10:00');
--> [?column? timestamp without time zone, ?column? timestamp without time zone, ?column? timestamp with time zone, timestamptz timestamp with time zone]
--> 2024-03-01 00:00:00|infinity|2024-02-29 05:00:00+00|2024-01-01 10:00:00+00
SELECT timestamp '2024-01-01 10:11:12.5'::time, timestamptz '2024-01-01 10:11+03'::timetz, timestamp 'infinity'::time, interval '-1 hour'::time,
  time '10:00'::interval, time '10:00'::timetz, timetz '10:00+03'::time;
--> [time time without time zone, timetz time with time zone, time time without time zone, time time without time zone, interval interval, timetz time with time zone, time time without time zone]
--> 10:11:12.5|07:11:00+00|NULL|23:00:00|10:00:00|10:00:00+00|10:00:00
SELECT u, extract(hour FROM t), extract(second FROM t), extract(milliseconds FROM t), extract(epoch FROM t), date_part(u, t)
  FROM (VALUES (timetz '10:11:12.345678-03:30')) v (t), (VALUES ('epoch'), ('minute'), ('second'), ('timezone'), ('timezone_minute')) w (u) ORDER BY u;
--> [u text, extract numeric, extract numeric, extract numeric, extract numeric, date_part double precision]
--> epoch|10|12.345678|12345.678|49272.345678|49272.345678
--> minute|10|12.345678|12345.678|49272.345678|11
--> second|10|12.345678|12345.678|49272.345678|12.345678
--> timezone|10|12.345678|12345.678|49272.345678|-12600
--> timezone_minute|10|12.345678|12345.678|49272.345678|-30
SELECT extract(day FROM time '10:00');
--> ERROR 0A000
SELECT extract(timezone FROM time '10:00');
--> ERROR 0A000
SELECT extract(fortnight FROM time '10:00');
--> ERROR 22023
SELECT timetz '10:00+02' AT TIME ZONE 'Asia/Tokyo', timetz '01:00+02' AT TIME ZONE interval '-08:00', timetz '10:00+02' AT LOCAL, time '10:00' AT TIME ZONE 'EST';
--> [timezone time with time zone, timezone time with time zone, timezone time with time zone, timezone time with time zone]
--> 17:00:00+09|15:00:00-08|08:00:00+00|05:00:00-05
SELECT make_time(8, 15, 23.5), make_time(sec => 1, hour => 2, min => 3), make_interval(days => 2, secs => 1.5), make_interval();
--> [make_time time without time zone, make_time time without time zone, make_interval interval, make_interval interval]
--> 08:15:23.5|02:03:01|2 days 00:00:01.5|00:00:00
SELECT make_time(8, 60, 0);
--> ERROR 22008
SELECT pg_typeof(current_time), pg_typeof(localtime(2)), localtime = now()::time, timeofday() ~ '^\w{3} \w{3} \d\d [\d:]{8}\.\d{6} \d{4} UTC$';
--> [pg_typeof regtype, pg_typeof regtype, ?column? boolean, ?column? boolean]
--> time with time zone|time without time zone|t|t
SELECT (date '2001-02-16', date '2001-12-21') OVERLAPS (date '2001-10-30', date '2002-10-30'),
  (date '2001-02-16', interval '100 days') OVERLAPS (date '2001-10-30', date '2002-10-30'),
  (time '01:00', interval '1 hour') OVERLAPS (time '02:00', interval '1 hour'), (time '01:00', time '01:00') OVERLAPS (time '01:00', time '02:00'),
  (time '03:00', time '01:00') OVERLAPS (time '02:00', NULL::time), (time '03:00', time '01:00') OVERLAPS (time '04:00', NULL::time);
--> [overlaps boolean, overlaps boolean, overlaps boolean, overlaps boolean, overlaps boolean, overlaps boolean]
--> t|f|f|t|t|NULL
CREATE TABLE shifts (t time(0), z timetz PRIMARY KEY);
--> CREATE TABLE
INSERT INTO shifts VALUES ('10:00:00.6', '10:00+00'), ('09:00', '11:00+01'), (NULL, '01:00-12'), ('24:00', '23:00+14');
--> INSERT 0 4
INSERT INTO shifts VALUES (NULL, '11:00+01');
--> ERROR 23505
SELECT * FROM shifts ORDER BY z;
--> [t time(0) without time zone, z time with time zone]
--> 24:00:00|23:00:00+14
--> 09:00:00|11:00:00+01
--> 10:00:01|10:00:00+00
--> NULL|01:00:00-12
SELECT min(t), max(t), min(z), max(z), count(*) FILTER (WHERE z > '10:00+01') FROM shifts;
--> [min time without time zone, max time without time zone, min time with time zone, max time with time zone, count bigint]
--> 09:00:00|24:00:00|23:00:00+14|01:00:00-12|3
-- The styles of dates and intervals.
CREATE VIEW moments AS SELECT date '2024-03-04' AS d, timestamp '0044-03-15 10:00:00.5 BC' AS ts, timestamptz '2024-07-04 10:00+00' AS tz;
--> CREATE VIEW
SET timezone = 'Europe/Berlin';
--> SET
SET datestyle = sql;
--> SET
SELECT * FROM moments;
--> [d date, ts timestamp without time zone, tz timestamp with time zone]
--> 03/04/2024|03/15/0044 10:00:00.5 BC|07/04/2024 12:00:00 CEST
SET datestyle = postgres;
--> SET
SELECT * FROM moments;
--> [d date, ts timestamp without time zone, tz timestamp with time zone]
--> 03-04-2024|Fri Mar 15 10:00:00.5 0044 BC|Thu Jul 04 12:00:00 2024 CEST
SET datestyle = german;
--> SET
SELECT *, current_setting('datestyle') FROM moments;
--> [d date, ts timestamp without time zone, tz timestamp with time zone, current_setting text]
--> 04.03.2024|15.03.0044 10:00:00.5 BC|04.07.2024 12:00:00 CEST|German, DMY
SET datestyle = postgres;
--> SET
SELECT *, d::text::date, tz::text::timestamptz = tz FROM moments;
--> [d date, ts timestamp without time zone, tz timestamp with time zone, d date, ?column? boolean]
--> 04-03-2024|Fri 15 Mar 10:00:00.5 0044 BC|Thu 04 Jul 12:00:00 2024 CEST|04-03-2024|t
SET datestyle = 'sql, iso';
--> ERROR 22023
RESET datestyle;
--> RESET
CREATE TABLE spans (n serial, x interval);
--> CREATE TABLE
INSERT INTO spans (x) VALUES ('0'), ('1 year 2 mons'), ('-1 mon'), ('3 days 04:05:06.5'), ('-3 days -04:05:06'), ('-1 year 2 days -00:00:01'), ('1 sec'), ('-0.5 sec'), ('1 day -1 min'), ('infinity');
--> INSERT 0 10
SET intervalstyle = postgres_verbose;
--> SET
SELECT x, x::text::interval = x FROM spans ORDER BY n;
--> [x interval, ?column? boolean]
--> @ 0|t
--> @ 1 year 2 mons|t
--> @ 1 mon ago|t
--> @ 3 days 4 hours 5 mins 6.5 secs|t
--> @ 3 days 4 hours 5 mins 6 secs ago|t
--> @ 1 year -2 days 1 sec ago|t
--> @ 1 sec|t
--> @ 0.5 secs ago|t
--> @ 1 day -1 mins|t
--> infinity|t
SET intervalstyle = iso_8601;
--> SET
SELECT x, x::text::interval = x FROM spans ORDER BY n;
--> [x interval, ?column? boolean]
--> PT0S|t
--> P1Y2M|t
--> P-1M|t
--> P3DT4H5M6.5S|t
--> P-3DT-4H-5M-6S|t
--> P-1Y2DT-1S|t
--> PT1S|t
--> PT-0.5S|t
--> P1DT-1M|t
--> infinity|t
SET intervalstyle = sql_standard;
--> SET
SELECT x, x::text::interval = x FROM spans ORDER BY n;
--> [x interval, ?column? boolean]
--> 0|t
--> 1-2|t
--> -0-1|t
--> 3 4:05:06.5|t
--> -3 4:05:06|t
--> -1-0 +2 -0:00:01|t
--> 0:00:01|t
--> -0:00:00.5|t
--> +0-0 +1 -0:01:00|t
--> infinity|t
CREATE TABLE field_arrays (d interval day[], s interval minute to second[]);
--> CREATE TABLE
INSERT INTO field_arrays VALUES ('{1}', '{12:30}'), ('{1}', '{12:30}'), ('{2}', '{1:30}');
--> INSERT 0 3
SELECT * FROM field_arrays;
--> [d interval[], s interval[]]
--> {0}|{12:30:00}
--> {0}|{12:30:00}
--> {0}|{1:30:00}
