select o.id as order_id, o.customer_id, p.name as product, o.details ->> 'status' as status,
       o.quantity * p.price as amount, o.updated_at
from {{ source('raw', 'orders') }} o
join {{ ref('products') }} p using (product_id)
