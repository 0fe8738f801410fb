-- Matches as arrays.
SELECT regexp_match('foobarbequebaz', '(bar)(x)?(beque)'), regexp_match('abc', 'B', 'i'), regexp_match('abc', 'x'), regexp_match('abc01234xyz', '(.*?)(\d+)(.*)');
--> [regexp_match text[], regexp_match text[], regexp_match text[], regexp_match text[]]
--> {bar,NULL,beque}|{b}|NULL|{abc,0,""}
SELECT regexp_match('a', 'a', 'g');
--> ERROR 22023
SELECT regexp_matches('a=1, b=22, c', '(\w)(?:=(\d+))?', 'g');
--> [regexp_matches text[]]
--> {a,1}
--> {b,22}
--> {c,NULL}
SELECT * FROM regexp_matches('a=1, b=22', '\d+');
--> [regexp_matches text[]]
--> {1}
SELECT regexp_matches('é', '', 'g');
--> [regexp_matches text[]]
--> {""}
--> {""}
SELECT regexp_matches('a', 'b');
--> [regexp_matches text[]]
SELECT regexp_split_to_array('a  b c', '\s+'), regexp_split_to_array('héj', ''), regexp_split_to_array('', ','), regexp_split_to_array(',aXb,', ',|x', 'i');
--> [regexp_split_to_array text[], regexp_split_to_array text[], regexp_split_to_array text[], regexp_split_to_array text[]]
--> {a,b,c}|{h,é,j}|{""}|{"",a,b,""}
SELECT regexp_split_to_array('a', 'a', 'g');
--> ERROR 22023
SELECT regexp_replace(string => 'aaa', pattern => 'a', replacement => 'b', flags => 'g'), regexp_count('aaa', 'a', start => 2);
--> [regexp_replace text, regexp_count integer]
--> bbb|2
-- Back-references.
SELECT regexp_replace('the the cat sat sat', '\m(\w+) \1\M', '\1', 'g'), 'abAB' ~ '^(ab)\1$', 'abAB' ~* '^(ab)\1$', substring('xaaaay', '((a+)\2)'), 'b' ~ '(a)?b\1';
--> [regexp_replace text, ?column? boolean, ?column? boolean, substring text, ?column? boolean]
--> the cat sat|f|t|aaaa|f
SELECT 'a' ~ '(a\1)';
--> ERROR 2201B
SELECT 'a' ~ '(a)(?=\1)';
--> ERROR 2201B
SELECT 'a' ~ '(a)[\1]';
--> ERROR 2201B
-- Look-arounds.
SELECT regexp_replace('1234567', '(\d)(?=(\d{3})+$)', '\1,', 'g'), regexp_replace('camelCaseName', '(?<=[a-z])(?=[A-Z])', '_', 'g'),
  regexp_split_to_array('a,"b,c",d', ',(?=(?:[^"]*"[^"]*")*[^"]*$)'), regexp_match('é$12 34', '(?<![$\d])\d+'), regexp_match('abcd', '(?=a)(a|ab|abc)');
--> [regexp_replace text, regexp_replace text, regexp_split_to_array text[], regexp_match text[], regexp_match text[]]
--> 1,234,567|camel_Case_Name|{a,"\"b,c\"",d}|{34}|{abc}
SELECT p, p ~ '^(?=.*\d)(?=.*[A-Z])(?!.*\s).{6,}$' FROM (VALUES ('Passw0rd'), ('passw0rd'), ('Pass w0rd'), ('P4ss')) v (p);
--> [p text, ?column? boolean]
--> Passw0rd|t
--> passw0rd|f
--> Pass w0rd|f
--> P4ss|f
SELECT regexp_replace('ab cd', '\m.', 'X', 'g'), regexp_replace('ab cd', '\M', '|', 'g'), regexp_count('aaa', '(?<=^a+)a');
--> [regexp_replace text, regexp_replace text, regexp_count integer]
--> Xb Xd|ab| cd||2
SELECT 'a' ~ '(?=a)*';
--> ERROR 2201B
SELECT repeat('a', 3000) ~ '^(?=a)(a*)*(a|aa)+b';
--> [?column? boolean]
--> f
