// The views in sys that describe indexes, partitions and distributions.
#include "bind/system/internal.h"

const SystemView storage_views[] = {
    {"indexes",
     "SELECT object_id, index_name AS name, IIF(storage = 'HEAP', 0, 1) AS index_id, CAST(CASE "
     "storage WHEN 'HEAP' THEN 0 WHEN 'CLUSTERED' THEN 1 ELSE 5 END AS tinyint) AS type, storage "
     "AS type_desc, CAST(0 AS bit) AS is_unique, IIF(range_right IS NULL, 1, object_id) AS "
     "data_space_id, CAST(0 AS bit) AS is_primary_key, CAST(0 AS bit) AS is_unique_constraint, "
     "CAST(0 AS bit) AS is_disabled, CAST(0 AS bit) AS is_hypothetical, CAST(0 AS bit) AS "
     "has_filter, CAST(NULL AS nvarchar(max)) AS filter_definition, CAST(0 AS bit) AS "
     "ignore_dup_key, CAST(0 AS tinyint) AS fill_factor FROM sys.tarn_objects WHERE type = 'U' "
     "UNION ALL SELECT DISTINCT object_id, name, "
     "index_id, CAST(2 AS tinyint), 'NONCLUSTERED', CAST(IIF(kind = 'INDEX', 0, 1) AS bit), 1, "
     "CAST(IIF(kind = 'PK', 1, 0) AS bit), CAST(IIF(kind = 'UQ', 1, 0) AS bit), CAST(0 AS bit), "
     "CAST(0 AS bit), CAST(0 AS bit), NULL, CAST(0 AS bit), CAST(0 AS tinyint) FROM "
     "sys.tarn_index_columns WHERE kind IN ('INDEX', 'PK', "
     "'UQ')"},
    {"index_columns",
     "SELECT c.object_id, IIF(o.storage = 'HEAP', 0, 1) AS index_id, CAST(ROW_NUMBER() OVER "
     "(PARTITION BY c.object_id ORDER BY ISNULL(i.ordinal, 9999), c.column_id) AS int) AS "
     "index_column_id, c.column_id, IIF(o.storage = 'CLUSTERED', ISNULL(i.ordinal, 0), 0) AS "
     "key_ordinal, c.partition_ordinal, ISNULL(i.is_descending, 0) AS is_descending_key, "
     "CAST(IIF(o.storage LIKE '%COLUMNSTORE', 1, 0) AS bit) AS is_included_column, IIF(o.storage = "
     "'CLUSTERED', 0, ISNULL(i.ordinal, 0)) AS column_store_order_ordinal FROM sys.tarn_columns c "
     "JOIN sys.tarn_objects o ON o.object_id = c.object_id LEFT JOIN sys.tarn_index_columns i ON "
     "i.object_id = c.object_id AND i.column_id = c.column_id AND i.index_id = 1 WHERE i.ordinal > "
     "0 OR c.partition_ordinal > 0 OR o.storage LIKE '%COLUMNSTORE' UNION ALL SELECT object_id, "
     "index_id, ordinal, column_id, ordinal, 0, is_descending, CAST(0 AS bit), 0 FROM "
     "sys.tarn_index_columns WHERE kind IN ('INDEX', 'PK', 'UQ')"},
    {"stats",
     "SELECT DISTINCT object_id, name, index_id AS stats_id, CAST(0 AS bit) AS auto_created, "
     "CAST(IIF(kind = 'STATISTICS', 1, 0) AS bit) AS user_created, CAST(0 AS bit) AS no_recompute, "
     "CAST(0 AS bit) AS has_filter, CAST(NULL AS nvarchar(max)) AS filter_definition FROM "
     "sys.tarn_index_columns"},
    {"stats_columns",
     "SELECT object_id, index_id AS stats_id, ordinal AS stats_column_id, column_id FROM "
     "sys.tarn_index_columns"},
    {"partitions",
     "SELECT CAST(p.object_id AS bigint) * 65536 + partition_number AS partition_id, p.object_id, "
     "IIF(storage = 'HEAP', 0, 1) AS index_id, partition_number, CAST(p.object_id AS bigint) * "
     "65536 + partition_number AS hobt_id, rows, IIF(storage LIKE '%COLUMNSTORE', 3, 0) AS "
     "data_compression, IIF(storage LIKE '%COLUMNSTORE', N'COLUMNSTORE', 'NONE') AS "
     "data_compression_desc FROM sys.tarn_partitions p JOIN sys.tarn_objects o ON o.object_id = "
     "p.object_id"},
    {"partition_schemes",
     "SELECT CONCAT(N'scheme_', object_id) AS name, object_id AS data_space_id, 'PS' AS type, "
     "N'PARTITION_SCHEME' AS type_desc, object_id AS function_id FROM sys.tarn_objects WHERE "
     "range_right IS NOT NULL"},
    {"data_spaces",
     "SELECT name, data_space_id, type, type_desc FROM sys.partition_schemes UNION ALL SELECT "
     "'PRIMARY', 1, 'FG', 'ROWS_FILEGROUP'"},
    {"partition_functions",
     "SELECT CONCAT(N'function_', object_id) AS name, object_id AS function_id, CAST('R' AS "
     "char(2)) AS type, N'RANGE' AS type_desc, partitions AS fanout, range_right AS "
     "boundary_value_on_right FROM sys.tarn_objects WHERE range_right IS NOT NULL"},
    {"partition_range_values",
     "SELECT p.object_id AS function_id, partition_number AS boundary_id, 1 AS parameter_id, "
     "CAST(boundary AS nvarchar(4000)) AS value FROM sys.tarn_partitions p JOIN sys.tarn_objects o "
     "ON o.object_id = p.object_id WHERE partition_number < partitions AND range_right IS NOT "
     "NULL"},
    {"pdw_table_distribution_properties",
     "SELECT object_id, CAST(CASE distribution WHEN 'HASH' THEN 2 WHEN 'REPLICATE' THEN 3 ELSE 4 "
     "END AS tinyint) AS distribution_policy, distribution AS distribution_policy_desc FROM "
     "sys.tarn_objects WHERE distribution IS NOT NULL"},
    {"pdw_column_distribution_properties",
     "SELECT object_id, column_id, CAST(distribution_ordinal AS tinyint) AS distribution_ordinal "
     "FROM sys.tarn_columns WHERE distribution_ordinal IS NOT NULL"},
    {"dm_pdw_nodes",
     "SELECT 1 AS pdw_node_id, N'COMPUTE' AS type, N'tarn' AS name, CAST(NULL AS nvarchar(32)) AS "
     "address, 0 AS is_passive, CAST(NULL AS nvarchar(32)) AS region"},
    {"pdw_distributions",
     "SELECT tens * 10 + ones + 1 AS distribution_id, 1 AS pdw_node_id, CAST(tens * 10 + ones + 1 "
     "AS nvarchar(32)) AS name, tens * 10 + ones + 1 AS position FROM (VALUES (0), (1), (2), (3), "
     "(4), (5), (6), (7), (8), (9)) t (tens) CROSS JOIN (VALUES (0), (1), (2), (3), (4), (5), (6), "
     "(7), (8), (9)) o (ones) WHERE tens < 6"},
    {"pdw_table_mappings pdw_permanent_table_mappings",
     "SELECT CONCAT(N'Table_', object_id) AS physical_name, object_id FROM sys.tarn_objects WHERE "
     "distribution IS NOT NULL"},
    {"pdw_nodes_tables",
     "SELECT physical_name AS name, t.object_id, schema_id, type, type_desc, create_date, "
     "modify_date, max_column_id_used, pdw_node_id, distribution_id FROM sys.pdw_table_mappings m "
     "JOIN sys.tables t ON t.object_id = m.object_id CROSS JOIN sys.pdw_distributions"},
    {"pdw_index_mappings",
     "SELECT object_id, index_id, CONCAT(N'Index_', object_id, '_', index_id) AS physical_name "
     "FROM sys.indexes"},
    {"pdw_nodes_indexes",
     "SELECT object_id, CONCAT(N'Index_', object_id, '_', index_id) AS name, index_id, type, "
     "type_desc, is_unique, data_space_id, pdw_node_id, distribution_id FROM sys.indexes CROSS "
     "JOIN sys.pdw_distributions"},
    {"pdw_nodes_columns",
     "SELECT c.*, pdw_node_id, distribution_id FROM sys.columns c CROSS JOIN "
     "sys.pdw_distributions"},
    {"pdw_nodes_partitions",
     "SELECT s.partition_id, s.object_id, s.index_id, s.partition_number, hobt_id, row_count AS "
     "rows, data_compression, data_compression_desc, pdw_node_id, distribution_id FROM "
     "sys.dm_pdw_nodes_db_partition_stats s JOIN sys.partitions p ON p.partition_id = "
     "s.partition_id"},
    {"pdw_nodes_column_store_row_groups",
     "SELECT object_id, index_id, partition_number, row_group_id, delta_store_hobt_id, state, "
     "state_desc AS state_description, total_rows, deleted_rows, size_in_bytes, pdw_node_id, "
     "distribution_id FROM sys.dm_pdw_nodes_db_column_store_row_group_physical_stats"},
    // A file's rows of one bucket stand for a row group.
    {"dm_pdw_nodes_db_column_store_row_group_physical_stats",
     "SELECT b.object_id, 1 AS index_id, partition_number, CAST(ROW_NUMBER() OVER (PARTITION BY "
     "b.object_id, partition_number, bucket % 60 ORDER BY rows DESC, bytes) - 1 AS int) AS "
     "row_group_id, CAST(NULL AS bigint) AS delta_store_hobt_id, CAST(3 AS tinyint) AS state, "
     "N'COMPRESSED' AS state_desc, rows AS total_rows, CAST(0 AS bigint) AS deleted_rows, bytes AS "
     "size_in_bytes, CAST(1 AS tinyint) AS trim_reason, N'NO_TRIM' AS trim_reason_desc, CAST(NULL "
     "AS tinyint) AS transition_to_compressed_state, CAST(NULL AS nvarchar(60)) AS "
     "transition_to_compressed_state_desc, CAST(0 AS bit) AS has_vertipaq_optimization, CAST(NULL "
     "AS bigint) AS generation, modified AS created_time, modified AS closed_time, 1 AS "
     "pdw_node_id, bucket % 60 + 1 AS distribution_id FROM sys.tarn_buckets b JOIN "
     "sys.tarn_objects o ON o.object_id = b.object_id WHERE rows > 0 AND storage LIKE "
     "'%COLUMNSTORE'"},
    {"dm_db_partition_stats",
     "SELECT partition_id, object_id, index_id, partition_number, SUM(used_page_count) AS "
     "used_page_count, SUM(reserved_page_count) AS reserved_page_count, SUM(row_count) AS "
     "row_count FROM sys.dm_pdw_nodes_db_partition_stats GROUP BY partition_id, object_id, "
     "index_id, partition_number"},
    {"dm_pdw_nodes_db_partition_stats",
     "SELECT p.partition_id, p.object_id, p.index_id, p.partition_number, ISNULL(pages, 0) AS "
     "in_row_data_page_count, ISNULL(pages, 0) AS in_row_used_page_count, ISNULL(pages, 0) AS "
     "in_row_reserved_page_count, CAST(0 AS bigint) AS lob_used_page_count, CAST(0 AS bigint) AS "
     "lob_reserved_page_count, CAST(0 AS bigint) AS row_overflow_used_page_count, CAST(0 AS "
     "bigint) AS row_overflow_reserved_page_count, ISNULL(pages, 0) AS used_page_count, "
     "ISNULL(pages, 0) AS reserved_page_count, ISNULL(b.rows, 0) AS row_count, d.pdw_node_id, "
     "d.distribution_id FROM sys.partitions p CROSS JOIN sys.pdw_distributions d LEFT JOIN (SELECT "
     "object_id, partition_number, bucket % 60 + 1 AS distribution_id, SUM(rows) AS rows, "
     "(SUM(bytes) + 8191) / 8192 AS pages FROM sys.tarn_buckets GROUP BY object_id, "
     "partition_number, bucket % 60 + 1) b ON b.object_id = p.object_id AND b.partition_number = "
     "p.partition_number AND b.distribution_id = d.distribution_id"},
    {"pdw_replicated_table_cache_state",
     "SELECT object_id, N'Ready' AS state FROM sys.tarn_objects WHERE distribution = 'REPLICATE'"},
    {0},
};
