{{ config(materialized='materialized_view', indexes=[{'columns': ['product', 'status'], 'unique': true}]) }}

select product, status, sum(amount) as amount, round(avg(amount), 2) as average
from {{ ref('orders') }}
group by product, status
