orchard:
  target: tarn
  outputs:
    tarn:
      type: synapse
      driver: "{{ env_var('ODBC_DRIVER') }}"
      server: "{{ env_var('TARN_SERVER') }}"
      database: orchard
      schema: mart
      authentication: sql
      user: "{{ env_var('TARN_USER') }}"
      password: "{{ env_var('TARN_PASSWORD') }}"
      trust_cert: true
      threads: 4
