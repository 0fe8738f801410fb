{{ config(
    materialized='incremental', incremental_strategy='merge', unique_key='order_id', on_schema_change='sync_all_columns',
    indexes=[{'columns': ['order_id'], 'unique': true}]
) }}

select * from {{ ref('priced_orders') }}
{% if is_incremental() %}
where updated_at > (select max(updated_at) from {{ this }})
{% endif %}
