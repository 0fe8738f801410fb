version: 2

sources:
  - name: raw
    tables:
      - name: customers
      - name: orders

models:
  - name: priced_orders
    description: Orders at today's prices.
  - name: orders
    description: One row for each order, as it last was.
    columns:
      - name: order_id
        description: The order's number.
        data_tests: [unique, not_null]
      - name: status
        data_tests:
          - accepted_values:
              arguments: {values: [placed, shipped, returned]}
      - name: customer_id
        data_tests:
          - relationships:
              arguments: {to: ref('customers'), field: customer_id}
  - name: customers
    description: What each customer has spent.
    columns:
      - {name: customer_id, data_type: integer, constraints: [{type: primary_key}]}
      - {name: name, data_type: varchar(40), constraints: [{type: not_null}]}
      - {name: country, data_type: char(2)}
      - {name: orders, data_type: bigint}
      - {name: spent, data_type: "numeric(12,2)", description: Returns do not count.}
