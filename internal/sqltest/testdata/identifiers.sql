-- UUIDs.
SELECT uuid 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11', uuid '{a0eebc999c0b4ef8bb6d6bb9bd380a11}', uuid 'a0ee-bc99-9c0b-4ef8-bb6d-6bb9-bd38-0a11'::text;
--> [uuid uuid, uuid uuid, text text]
--> a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
SELECT uuid 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a1';
--> ERROR 22P02
SELECT uuid '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
--> ERROR 22P02
SELECT uuid 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11-';
--> ERROR 22P02
SELECT uuid_extract_version(u), uuid_extract_timestamp(u)
  FROM (VALUES (uuid 'c232ab00-9414-11ec-b3c8-9f6bdeced846'), ('017f22e2-79b0-7cc3-98c4-dc0c0c07398f'), ('919108f7-52d1-4320-9bac-f847db4148a8'), ('00000000-0000-0000-0000-000000000000')) v (u);
--> [uuid_extract_version smallint, uuid_extract_timestamp timestamp with time zone]
--> 1|2022-02-22 19:22:22+00
--> 7|2022-02-22 19:22:22+00
--> 4|NULL
--> NULL|NULL
SELECT uuid_extract_version(gen_random_uuid()), uuid_extract_version(uuidv4()), uuid_extract_timestamp(uuidv7(interval '-1 day')) - now() BETWEEN '-25 hours' AND '-23 hours';
--> [uuid_extract_version smallint, uuid_extract_version smallint, ?column? boolean]
--> 4|4|t
CREATE TABLE keyed (n int, u uuid DEFAULT uuidv7() PRIMARY KEY, r uuid DEFAULT gen_random_uuid());
--> CREATE TABLE
CREATE UNIQUE INDEX ON keyed (r DESC, n);
--> CREATE INDEX
INSERT INTO keyed (n) SELECT generate_series(1, 300);
--> INSERT 0 300
INSERT INTO keyed VALUES (0, '00000000-0000-0000-0000-0000000000ff', 'ff000000-0000-0000-0000-000000000000');
--> INSERT 0 1
SELECT count(DISTINCT r), array_agg(n ORDER BY u) = array_agg(n ORDER BY n) FROM keyed;
--> [count bigint, ?column? boolean]
--> 301|t
SELECT u FROM keyed WHERE u = '00000000-0000-0000-0000-0000000000ff';
--> [u uuid]
--> 00000000-0000-0000-0000-0000000000ff
SELECT r, n FROM keyed WHERE r = 'ff000000-0000-0000-0000-000000000000';
--> [r uuid, n integer]
--> ff000000-0000-0000-0000-000000000000|0
-- Network addresses.
CREATE TABLE hosts (a inet PRIMARY KEY);
--> CREATE TABLE
INSERT INTO hosts VALUES ('192.168.1.5'), ('192.168.1.5/24'), ('192.168.1.0/24'), ('10/8'), ('0.0.0.0/0'), ('::1'), ('::ffff:1.2.3.4'), ('::1.2.3.4'), ('2001:db8::1/32');
--> INSERT 0 9
INSERT INTO hosts VALUES ('192.168.1.5/32');
--> ERROR 23505
SELECT a, a::text, a::cidr, host(a), abbrev(a), family(a), masklen(a), netmask(a), hostmask(a), broadcast(a), ~a, a + 256, set_masklen(a, 8) FROM hosts ORDER BY 1;
--> [a inet, a text, a cidr, host text, abbrev text, family integer, masklen integer, netmask inet, hostmask inet, broadcast inet, ?column? inet, ?column? inet, set_masklen inet]
--> 0.0.0.0/0|0.0.0.0/0|0.0.0.0/0|0.0.0.0|0.0.0.0/0|4|0|0.0.0.0|255.255.255.255|255.255.255.255/0|255.255.255.255/0|0.0.1.0/0|0.0.0.0/8
--> 10.0.0.0/8|10.0.0.0/8|10.0.0.0/8|10.0.0.0|10.0.0.0/8|4|8|255.0.0.0|0.255.255.255|10.255.255.255/8|245.255.255.255/8|10.0.1.0/8|10.0.0.0/8
--> 192.168.1.0/24|192.168.1.0/24|192.168.1.0/24|192.168.1.0|192.168.1.0/24|4|24|255.255.255.0|0.0.0.255|192.168.1.255/24|63.87.254.255/24|192.168.2.0/24|192.168.1.0/8
--> 192.168.1.5/24|192.168.1.5/24|192.168.1.0/24|192.168.1.5|192.168.1.5/24|4|24|255.255.255.0|0.0.0.255|192.168.1.255/24|63.87.254.250/24|192.168.2.5/24|192.168.1.5/8
--> 192.168.1.5|192.168.1.5/32|192.168.1.5/32|192.168.1.5|192.168.1.5|4|32|255.255.255.255|0.0.0.0|192.168.1.5|63.87.254.250|192.168.2.5|192.168.1.5/8
--> ::1|::1/128|::1/128|::1|::1|6|128|ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff|::|::1|ffff:ffff:ffff:ffff:ffff:ffff:ffff:fffe|::101|::1/8
--> ::1.2.3.4|::1.2.3.4/128|::1.2.3.4/128|::1.2.3.4|::1.2.3.4|6|128|ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff|::|::1.2.3.4|ffff:ffff:ffff:ffff:ffff:ffff:fefd:fcfb|::1.2.4.4|::1.2.3.4/8
--> ::ffff:1.2.3.4|::ffff:1.2.3.4/128|::ffff:1.2.3.4/128|::ffff:1.2.3.4|::ffff:1.2.3.4|6|128|ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff|::|::ffff:1.2.3.4|ffff:ffff:ffff:ffff:ffff:0:fefd:fcfb|::ffff:1.2.4.4|::ffff:1.2.3.4/8
--> 2001:db8::1/32|2001:db8::1/32|2001:db8::/32|2001:db8::1|2001:db8::1/32|6|32|ffff:ffff::|::ffff:ffff:ffff:ffff:ffff:ffff|2001:db8:ffff:ffff:ffff:ffff:ffff:ffff/32|dffe:f247:ffff:ffff:ffff:ffff:ffff:fffe/32|2001:db8::101/32|2001:db8::1/8
SELECT a FROM hosts WHERE a = '192.168.1.5/24';
--> [a inet]
--> 192.168.1.5/24
SELECT a, a << n, a <<= n, a >> n, a >>= n, a && n FROM hosts, (VALUES (cidr '192.168.1')) v (n) ORDER BY a;
--> [a inet, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean, ?column? boolean]
--> 0.0.0.0/0|f|f|t|t|t
--> 10.0.0.0/8|f|f|f|f|f
--> 192.168.1.0/24|f|t|f|t|t
--> 192.168.1.5/24|f|t|f|t|t
--> 192.168.1.5|t|t|f|f|t
--> ::1|f|f|f|f|f
--> ::1.2.3.4|f|f|f|f|f
--> ::ffff:1.2.3.4|f|f|f|f|f
--> 2001:db8::1/32|f|f|f|f|f
SELECT min(a), max(a) FROM hosts;
--> [min inet, max inet]
--> 0.0.0.0/0|2001:db8::1/32
SELECT c, abbrev(c), set_masklen(c, 4) FROM (VALUES (cidr '10'), ('128.1'), ('224'), ('0x0a01'), ('2001:db8::/32'), ('::/0')) v (c);
--> [c cidr, abbrev text, set_masklen cidr]
--> 10.0.0.0/8|10/8|0.0.0.0/4
--> 128.1.0.0/16|128.1/16|128.0.0.0/4
--> 224.0.0.0/4|224/4|224.0.0.0/4
--> 10.1.0.0/16|10.1/16|0.0.0.0/4
--> 2001:db8::/32|2001:db8/32|2000::/4
--> ::/0|::/0|::/4
SELECT inet '192.168.1.6' & '0.0.0.255', inet '192.168.1.6/8' | '0.0.0.255/16', inet '::1:0' - inet '::1', inet '1.0.0.0' - 1, inet_merge('192.168.1.5/24', '192.168.2.5/24');
--> [?column? inet, ?column? inet, ?column? bigint, ?column? inet, inet_merge cidr]
--> 0.0.0.6|192.168.1.255/16|65535|0.255.255.255|192.168.0.0/22
SELECT cidr '192.168.1.5/24';
--> ERROR 22P02
SELECT inet '1.2.3';
--> ERROR 22P02
SELECT inet '::1/129';
--> ERROR 22P02
SELECT inet '255.255.255.255' + 1;
--> ERROR 22003
SELECT inet 'ffff::' - inet '8000::';
--> ERROR 22003
SELECT inet '::1' & inet '1.2.3.4';
--> ERROR 22023
SELECT set_masklen(inet '1.2.3.4', 33);
--> ERROR 22023
-- Indexes over types whose keys may hold any byte.
CREATE TABLE mixed (a int[], j jsonb, n int, UNIQUE (a, j, n));
--> CREATE TABLE
CREATE INDEX ON mixed (j DESC, a DESC);
--> CREATE INDEX
INSERT INTO mixed SELECT ARRAY[0, i % 7], ('{"k": ' || i % 5 || '.0}')::jsonb, i FROM generate_series(1, 70) i;
--> INSERT 0 70
INSERT INTO mixed VALUES ('{0,1}', '{"k": 1}', 1);
--> ERROR 23505
SELECT * FROM mixed WHERE a = '{0,3}' AND j = '{"k": 3}' ORDER BY n;
--> [a integer[], j jsonb, n integer]
--> {0,3}|{"k": 3.0}|3
--> {0,3}|{"k": 3.0}|38
