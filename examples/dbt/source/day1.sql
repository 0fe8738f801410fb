-- What a loading tool has put in place before dbt's first run.
CREATE SCHEMA raw;
CREATE TABLE raw.customers (id int PRIMARY KEY, name varchar(40) NOT NULL, country char(2), updated_at timestamp NOT NULL);
CREATE TABLE raw.orders (id bigint PRIMARY KEY, customer_id int, product_id int, quantity int, details jsonb, updated_at timestamp);

INSERT INTO raw.customers
SELECT i, 'Customer ' || i, (ARRAY['NL', 'DE', 'FR', NULL])[1 + i % 4], '2025-01-01' FROM generate_series(1, 30) i;

INSERT INTO raw.orders
SELECT i, 1 + i % 23, 1 + i % 4, 1 + i % 5, jsonb_build_object('status', (ARRAY['placed', 'shipped', 'returned'])[1 + i % 3]),
       timestamp '2025-01-01' + i * interval '5 minutes'
FROM generate_series(1, 5000) i;
