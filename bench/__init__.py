"""Times tarn beside DuckDB, Polars and delta-rs on generated data. See README.md."""
