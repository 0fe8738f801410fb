{{ config(materialized='incremental', incremental_strategy='delete+insert', unique_key=['day', 'product']) }}

select updated_at::date as day, product, count(*) as orders, sum(amount) as amount
from {{ ref('priced_orders') }}
{% if is_incremental() %}
where updated_at >= (select max(day) from {{ this }})
{% endif %}
group by 1, 2
