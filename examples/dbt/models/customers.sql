{{ config(materialized='table', contract={'enforced': true}, post_hook='analyze {{ this }}') }}

select c.id as customer_id, c.name, c.country, count(o.order_id) as orders,
       coalesce(sum(o.amount) filter (where o.status <> 'returned'), 0)::numeric(12, 2) as spent
from {{ source('raw', 'customers') }} c
left join {{ ref('orders') }} o on o.customer_id = c.id
group by c.id
