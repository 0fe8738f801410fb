-- What changes before the second run.
UPDATE raw.customers SET country = 'BE', updated_at = '2025-02-01' WHERE id % 7 = 0;
DELETE FROM raw.customers WHERE id = 30;
INSERT INTO raw.customers VALUES (31, 'O''Neill & Søn', 'DK', '2025-02-01');

UPDATE raw.orders SET details = '{"status": "returned"}', updated_at = '2025-02-01' WHERE id % 50 = 0;
INSERT INTO raw.orders
SELECT i, 31, 1 + i % 4, 2, '{"status": "placed"}', timestamp '2025-02-01' + (i - 5000) * interval '1 hour'
FROM generate_series(5001, 5100) i;
