select * from (
    select country, name, spent, rank() over (partition by country order by spent desc) as place
    from {{ ref('customers') }}
) ranked
where place <= 2
