-- Numbers as text.
CREATE TABLE amounts (x numeric);
--> CREATE TABLE
INSERT INTO amounts VALUES (-1234.567), (-12), (-0.004), (0), (0.5), (1), (485), (1000000), ('NaN');
--> INSERT 0 9
SELECT to_char(x, '9,999.99'), to_char(x, 'FM9G999D99'), to_char(x, 'FM990.00'), to_char(x, '0999'), to_char(x, 'S9999'), to_char(x, '9999.9S'), to_char(x, 'L9999') FROM amounts ORDER BY x;
--> [to_char text, to_char text, to_char text, to_char text, to_char text, to_char text, to_char text]
--> -1,234.57|-1,234.57|-###.##|-1235|-1235|1234.6-| -1235
-->    -12.00|-12.|-12.00|-0012|  -12|  12.0-|   -12
-->       .00|0.|0.00| 0000|   +0|    .0+|     0
-->       .00|0.|0.00| 0000|   +0|    .0+|     0
-->       .50|.5|0.50| 0001|   +1|    .5+|     1
-->      1.00|1.|1.00| 0001|   +1|   1.0+|     1
-->    485.00|485.|485.00| 0485| +485| 485.0+|   485
-->  #,###.##|#,###.##|###.##| ####|+####|####.#+|  ####
-->    NaN|NaN|NaN| 0NaN| +NaN| NaN|   NaN
SELECT to_char(x, '9999MI'), to_char(x, 'SG9999'), to_char(x, 'PL9999'), to_char(x, '9999PR'), to_char(x, 'FM9999PR'), to_char(x, '9999V99'), to_char(x, '9.99EEEE'),
  to_char(x, 'RN'), to_char(x, 'FMrn'), to_char(x, '"sum:"9999"\""') FROM amounts ORDER BY x;
--> [to_char text, to_char text, to_char text, to_char text, to_char text, to_char text, to_char text, to_char text, to_char text, to_char text]
--> 1235-|-1235| -1235|<1235>|<1235>|-123457|-1.23e+03|###############|###############|sum:-1235"
-->   12-|-  12|   -12|  <12>|<12>|  -1200|-1.20e+01|###############|###############|sum:  -12"
-->    0 |+   0|+    0|    0 |0|      0|-4.00e-03|###############|###############|sum:    0"
-->    0 |+   0|+    0|    0 |0|      0| 0.00e+00|###############|###############|sum:    0"
-->    1 |+   1|+    1|    1 |1|     50| 5.00e-01|              I|i|sum:    1"
-->    1 |+   1|+    1|    1 |1|    100| 1.00e+00|              I|i|sum:    1"
-->  485 |+ 485|+  485|  485 |485|  48500| 4.85e+02|        CDLXXXV|cdlxxxv|sum:  485"
--> #### |+####|+ ####| #### |####| ######| 1.00e+06|###############|###############|sum: ####"
-->  NaN |+ NaN|+  NaN|  NaN |NaN|    NaN| #.######|###############|###############|sum:  NaN"
SELECT to_char(1, '9th'), to_char(12::int8, 'FM99TH'), to_char(0.1::float8, '0.99999999999999999'), to_char(1234.5678::real, '9999.9999'), to_char(12345, '9.9EEEE'), to_char(1, '');
--> [to_char text, to_char text, to_char text, to_char text, to_char text, to_char text]
-->  1st|12TH| 0.10000000000000| 1234.57| 1.2e+04|
SELECT to_char(1, '9.9.9');
--> ERROR 42601
SELECT to_char(1, 'S9MI');
--> ERROR 42601
SELECT to_char(1, '9EEEE9');
--> ERROR 42601
SELECT to_number('12,454.8-', '99G999D9S'), to_number('$1,234.56', 'L9,999.99'), to_number('<12>', '99PR'), to_number('1.239', '9.99'), to_number('123', '99V9'),
  to_number('mcmxc', 'RN'), to_number('42nd', '99th'), to_number('1', '');
--> [to_number numeric, to_number numeric, to_number numeric, to_number numeric, to_number numeric, to_number numeric, to_number numeric, to_number numeric]
--> -12454.8|1234.56|-12|1.23|12.30000000000000000|1990|42|NULL
SELECT to_number('abc', '999');
--> ERROR 22P02
SELECT to_number('IIII', 'RN');
--> ERROR 22P02
SELECT to_number('1', '9EEEE');
--> ERROR 0A000
-- Intervals and times as text.
SELECT to_char(x, 'YYYY-MM-DD HH24:MI:SS.MS'), to_char(x, 'FMHH12 AM SSSS DDD W Q RM')
  FROM (VALUES (interval '1 year 2 mons 3 days 14:05:06.789'), ('-1 year -2 mons -3 days -04:05:06.007'), ('100:00'), ('infinity')) v (x);
--> [to_char text, to_char text]
--> 0001-02-03 14:05:06.789|2 PM 50706 423 1 1 II  
--> -0001--02--3 -04:-05:-06.-07|-4 AM -14706 -423 1 0 XI  
--> 0000-00-00 100:00:00.000|4 AM 360000 000 1  
--> NULL|NULL
SELECT to_char(time '15:04:05', 'HH12:MI pm'), to_char(date '2024-02-29', 'FMDay, FMDDth Mon YYYY');
--> [to_char text, to_char text]
--> 03:04 pm|Thursday, 29th Feb 2024
SELECT to_char(interval '1 day', 'Day');
--> ERROR 22007
-- Text as moments.
SELECT s, to_timestamp(s, f), to_date(s, f) FROM (VALUES
  ('2024-02-29 13:04:05.67', 'YYYY-MM-DD HH24:MI:SS.MS'), ('20240229', 'YYYYMMDD'), ('5 dec 99', 'DD Mon YY'), ('  2000    JUNE', 'YYYY/Month'),
  ('2024-01-01T12:30:00Z', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'), ('1/2/2024 12:30 AM', 'MM/DD/YYYY HH:MI AM'), ('2006-42-4', 'IYYY-IW-ID'), ('2024 366', 'YYYY DDD'),
  ('2024-01-01 10:00 +05:30', 'YYYY-MM-DD HH24:MI TZH:TZM'), ('2024-01-01 -03', 'YYYY-MM-DD OF'), ('2024-01-01 PST', 'YYYY-MM-DD TZ'), ('44 BC III', 'YYYY BC RM'),
  ('2460000', 'J'), ('21 05', 'CC YY'), ('2,024 3rd', 'Y,YYY DDth'), ('2024 1.6789', 'YYYY SS.FF2'), ('2024', 'YYYY-MM-DD'), ('', 'YYYY')) v (s, f);
--> [s text, to_timestamp timestamp with time zone, to_date date]
--> 2024-02-29 13:04:05.67|2024-02-29 13:04:05.67+00|2024-02-29
--> 20240229|2024-02-29 00:00:00+00|2024-02-29
--> 5 dec 99|1999-12-05 00:00:00+00|1999-12-05
-->   2000    JUNE|2000-06-01 00:00:00+00|2000-06-01
--> 2024-01-01T12:30:00Z|2024-01-01 12:30:00+00|2024-01-01
--> 1/2/2024 12:30 AM|2024-01-02 00:30:00+00|2024-01-02
--> 2006-42-4|2006-10-19 00:00:00+00|2006-10-19
--> 2024 366|2024-12-31 00:00:00+00|2024-12-31
--> 2024-01-01 10:00 +05:30|2024-01-01 04:30:00+00|2024-01-01
--> 2024-01-01 -03|2024-01-01 03:00:00+00|2024-01-01
--> 2024-01-01 PST|2024-01-01 08:00:00+00|2024-01-01
--> 44 BC III|0044-03-01 00:00:00+00 BC|0044-03-01 BC
--> 2460000|2023-02-24 00:00:00+00|2023-02-24
--> 21 05|2005-01-01 00:00:00+00|2005-01-01
--> 2,024 3rd|2024-01-03 00:00:00+00|2024-01-03
--> 2024 1.6789|2024-01-01 00:00:01.68+00|2024-01-01
--> 2024|2024-01-01 00:00:00+00|2024-01-01
--> |0001-01-01 00:00:00+00 BC|0001-01-01 BC
SELECT to_date('2023-02-29', 'YYYY-MM-DD');
--> ERROR 22008
SELECT to_date('2023-xx-01', 'YYYY-MM-DD');
--> ERROR 22007
SELECT to_date('2023 Foo', 'YYYY Mon');
--> ERROR 22007
SELECT to_date('202', 'YYYYMM');
--> ERROR 22007
SELECT to_date('2023 05', 'IYYY MM');
--> ERROR 22007
SELECT to_date('2023 2024', 'YYYY YYYY');
--> ERROR 22007
SELECT to_date('99999999999', 'YYYY');
--> ERROR 22008
SELECT to_date('2000  JUN', 'FXYYYY MON');
--> ERROR 22007
SELECT to_timestamp('13', 'HH');
--> ERROR 22007
SELECT to_timestamp('24', 'HH24');
--> ERROR 22008
SELECT to_timestamp('+16', 'TZH');
--> ERROR 22009
-- Unicode and encodings.
SELECT normalize(U&'a\0301') = U&'\00E1', length(normalize('é', NFD)), normalize('ﬁ', NFKC), U&'a\0301' IS NORMALIZED, 'é' IS NOT NFD NORMALIZED, unicode_assigned('a'), unicode_assigned(U&'\0378');
--> [?column? boolean, length integer, normalize text, is_normalized boolean, ?column? boolean, unicode_assigned boolean, unicode_assigned boolean]
--> t|2|fi|f|t|t|f
SELECT unistr('d\0061t\+000061 \u00e9\U0001F600 \\ \D83D\DE00');
--> [unistr text]
--> data é😀 \ 😀
SELECT unistr('\00');
--> ERROR 42601
SELECT unistr('\D83Dx');
--> ERROR 42601
SELECT unistr('\+110000');
--> ERROR 22023
SELECT convert_to('é€', 'WIN1252'), convert_from('\xe9', 'latin1'), convert('\xc3a9', 'UTF8', 'LATIN1'), length('\xe9e9'::bytea, 'LATIN1');
--> [convert_to bytea, convert_from text, convert bytea, length integer]
--> \xe980|é|\xe9|2
SELECT convert_to('€', 'LATIN1');
--> ERROR 22P05
SELECT convert_from('\xe9', 'UTF8');
--> ERROR 22021
SELECT convert_to('a', 'nothing');
--> ERROR 22023
SELECT to_ascii('é');
--> ERROR 0A000
