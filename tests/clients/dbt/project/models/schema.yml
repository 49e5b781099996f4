version: 2
models:
  - name: ledger
    columns:
      - name: harvest_id
        data_tests: [unique, not_null]
  - name: weighed
    columns:
      - name: lot
        data_tests:
          - accepted_values: {values: [large, small]}
      - name: grower_id
        data_tests:
          - relationships: {to: "ref('growers')", field: grower_id}
