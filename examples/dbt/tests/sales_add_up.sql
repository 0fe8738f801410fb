select *
from (select sum(amount) as by_product from {{ ref('product_sales') }}) p,
     (select sum(amount) as by_order from {{ ref('priced_orders') }}) o
where by_product is distinct from by_order
