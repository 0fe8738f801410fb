name: shop
profile: shop

flags:
  send_anonymous_usage_stats: false

models:
  shop:
    +persist_docs: {relation: true, columns: true}
    +grants: {select: ["{{ var('reader', 'analyst') }}"]}

seeds:
  shop:
    products:
      +column_types: {price: "numeric(8,2)"}
