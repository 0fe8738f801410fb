snapshots:
  - name: customer_history
    relation: source('raw', 'customers')
    config:
      unique_key: id
      strategy: timestamp
      updated_at: updated_at
      hard_deletes: invalidate
