"""The speed of every feature, beside DuckDB's."""
