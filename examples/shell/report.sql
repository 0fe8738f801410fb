-- Run after "barge import" has loaded orders.csv: see README.md.
DROP TABLE IF EXISTS history CASCADE;

-- Ten years of trade, made by repeating the one week.
CREATE TABLE history AS
SELECT placed - 7 * weeks_ago AS placed, region, product, quantity * price AS amount
FROM orders, generate_series(0, 519) AS weeks_ago;

CREATE MATERIALIZED VIEW revenue WITH (incremental = true) AS
SELECT region, count(*) AS orders, sum(amount) AS total FROM history GROUP BY region;

-- The refresh applies this one row, and leaves the others unread.
INSERT INTO history VALUES ('2026-03-09', 'islands', 'anchor', 89.00);
REFRESH MATERIALIZED VIEW revenue;

SELECT * FROM revenue ORDER BY total DESC;
SELECT matviewname, mode FROM barge.matviews;
