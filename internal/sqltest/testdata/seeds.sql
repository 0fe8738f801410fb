-- session
-- A seed gives PostgreSQL's numbers, in the order of the rows.
SELECT setseed(0.42);
--> [setseed void]
-->
SELECT random(), random(1, 100), random(min => -5000000000, max => 5000000000), round(random_normal(stddev => 2)::numeric, 9) FROM generate_series(1, 4);
--> [random double precision, random integer, random bigint, round numeric]
--> 0.742944875302392|47|-3894990237|-0.867102195
--> 0.4908756384289801|50|4887008220|1.417007154
--> 0.9694511934101264|17|-1665633337|1.215735314
--> 0.08205318391660188|53|448137954|-0.453170749
CREATE TABLE drawn AS SELECT i, random(1, 1000) AS x FROM generate_series(1, 5000) i;
--> SELECT 5000
SELECT sum(i * x) FROM drawn;
--> [sum bigint]
--> 6322564200
SELECT setseed(2);
--> ERROR 22023
