-- Nothing of an extension exists before it is created.
SELECT 'a'::citext;
--> ERROR 42704
SELECT uuid_generate_v4();
--> ERROR 42883
SELECT digest('a', 'md5');
--> ERROR 42883
CREATE EXTENSION citext;
--> CREATE EXTENSION
CREATE EXTENSION "uuid-ossp";
--> CREATE EXTENSION
CREATE EXTENSION pgcrypto;
--> CREATE EXTENSION
-- citext.
CREATE TABLE people (id int, email citext UNIQUE);
--> CREATE TABLE
INSERT INTO people VALUES (1, 'Ann@Example.com'), (2, 'bob@example.com'), (3, 'Cy@x.org'::text), (4, NULL);
--> INSERT 0 4
INSERT INTO people VALUES (5, 'ANN@example.COM');
--> ERROR 23505
SELECT id, email, email = 'ann@example.com', email = 'ann@example.com'::text, email LIKE 'a%', email !~ '^B', email IN ('CY@X.ORG', 'z'), length(email), email || '!' FROM people ORDER BY email;
--> [id integer, email -, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, length integer, ?column? text]
--> 1|Ann@Example.com|t|f|t|t|f|15|Ann@Example.com!
--> 2|bob@example.com|f|f|f|f|f|15|bob@example.com!
--> 3|Cy@x.org|f|f|f|t|t|8|Cy@x.org!
--> 4|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL
SELECT email FROM people WHERE email = 'ANN@EXAMPLE.COM';
--> [email -]
--> Ann@Example.com
SELECT min(email), max(email) FROM people;
--> [min -, max -]
--> Ann@Example.com|Cy@x.org
SELECT count(DISTINCT x), count(DISTINCT x::text) FROM (VALUES ('a'::citext), ('A'), ('b')) v (x);
--> [count bigint, count bigint]
--> 2|3
SELECT p.id FROM people p JOIN (VALUES ('BOB@example.com'::citext)) v (e) ON e = email;
--> [id integer]
--> 2
SELECT regexp_match(email, 'ANN'), regexp_match(email, 'ANN', 'c'), regexp_match(email, 'ANN'::text), regexp_replace(email, 'N', '_', 'g'), regexp_split_to_array(email, 'e'),
  strpos(email, 'EX'), replace(email, 'a', '-'), split_part(email, 'X', 2), split_part(email, 'X', 3), translate(email, 'ae', '1') FROM people WHERE id = 1;
--> [regexp_match text[], regexp_match text[], regexp_match text[], regexp_replace text, regexp_split_to_array text[], strpos integer, replace text, split_part text, split_part text, translate text]
--> {Ann}|NULL|NULL|A__@Example.com|{Ann@,xampl,.com}|5|-nn@Ex-mple.com|ample.com|NULL|1nn@x1mpl.com
SELECT true::citext, 12::citext, '12'::citext::int, 'a '::char(3)::citext, inet '1.2.3.4'::citext, '{A}'::citext[] = '{a}';
--> [citext -, citext -, int4 integer, citext -, citext -, ?column? boolean]
--> true|12|12|a|1.2.3.4/32|t
-- uuid-ossp.
SELECT uuid_nil(), uuid_ns_url(), uuid_ns_oid(), uuid_ns_x500(), uuid_generate_v3(uuid_ns_dns(), 'example.com'), uuid_generate_v5(uuid_ns_dns(), 'example.com');
--> [uuid_nil uuid, uuid_ns_url uuid, uuid_ns_oid uuid, uuid_ns_x500 uuid, uuid_generate_v3 uuid, uuid_generate_v5 uuid]
--> 00000000-0000-0000-0000-000000000000|6ba7b811-9dad-11d1-80b4-00c04fd430c8|6ba7b812-9dad-11d1-80b4-00c04fd430c8|6ba7b814-9dad-11d1-80b4-00c04fd430c8|9073926b-929f-31c2-abc9-fad77ae3e8eb|cfbff0d1-9375-5685-968c-48ce8b15ae17
SELECT uuid_extract_version(uuid_generate_v4()), uuid_extract_version(uuid_generate_v1mc()), uuid_extract_timestamp(uuid_generate_v1()) - now() BETWEEN '-1 hour' AND '1 hour';
--> [uuid_extract_version smallint, uuid_extract_version smallint, ?column? boolean]
--> 4|1|t
-- pgcrypto.
SELECT digest('abc', a), hmac('abc'::bytea, 'key', a) FROM (VALUES ('md5'), ('SHA1'), ('sha256'), ('sha3-224')) v (a);
--> [digest bytea, hmac bytea]
--> \x900150983cd24fb0d6963f7d28e17f72|\xd2fe98063f876b03193afb49b4979591
--> \xa9993e364706816aba3e25717850c26c9cd0d89d|\x4fd0b215276ef12f2b3e4c8ecac2811498b656fc
--> \xba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad|\x9c196e32dc0175f86f4b1cb89289d6619de6bee699e4c378e68309ed97a1a6ab
--> \xe642824c3f8cf24ad09234ee7d3c766fc9a3a5168d0c94ad73b46fdf|\x09d9d74e7d761c8f27f07d8d35f95b9d160b6b4d8175329db68eea6d
SELECT digest('abc', 'nothing');
--> ERROR 22023
SELECT crypt(p, '$2a$04$abcdefghijklmnopqrstuv'), crypt(p, '$1$saltsaltmore'), crypt(p, '$1$ab$ignored') FROM (VALUES (''), ('sécret'), (repeat('long', 30))) v (p);
--> [crypt text, crypt text, crypt text]
--> $2a$04$abcdefghijklmnopqrstuubyCG3zY1GIXMyxfivm.ClDiInHzxjiq|$1$saltsalt$5Jhcit4zN9UlGiA0txPkO0|$1$ab$rn6aQS/o7141mj179E/zA.
--> $2a$04$abcdefghijklmnopqrstuuxgaAVrATsv2cxAkEB3ENsaS.NPyRuGO|$1$saltsalt$JuLe1nEZL3b8Xr5YCXO7u1|$1$ab$YO3AAeg3lqJTdsjH2kRZm/
--> $2a$04$abcdefghijklmnopqrstuuS15WlU3eMoG5V.XB84y9DwE.wEx.Dr.|$1$saltsalt$DBJnyygGhcnH0G0yRCMY./|$1$ab$cH9ZvjRRA0k.9oV7bfHVW.
SELECT crypt('pw', h) = h, crypt('other', h) = h, length(h) FROM (VALUES (crypt('pw', gen_salt('bf', 4))), (crypt('pw', gen_salt('md5')))) v (h);
--> [?column? boolean, ?column? boolean, length integer]
--> t|f|60
--> t|f|34
SELECT left(gen_salt('bf'), 7), length(gen_random_bytes(16)), uuid_extract_version(public.gen_random_uuid());
--> [left text, length integer, uuid_extract_version smallint]
--> $2a$06$|16|4
SELECT gen_salt('bf', 3);
--> ERROR 22023
SELECT gen_salt('nothing');
--> ERROR 22023
SELECT crypt('a', '$2a$04$short');
--> ERROR 22023
SELECT gen_random_bytes(1025);
--> ERROR 39000
