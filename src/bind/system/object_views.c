// The views in sys that describe objects and their columns.
#include "bind/system/internal.h"

#define COLUMNS_WITH_PARENT(parent)                                                             \
    "o.name, o.object_id, CAST(NULL AS int) AS principal_id, o.schema_id, " parent              \
    " AS parent_object_id, CAST(o.type AS char(2)) AS type, CASE o.type WHEN 'U' THEN "         \
    "N'USER_TABLE' WHEN 'TT' THEN 'TYPE_TABLE' WHEN 'V' THEN 'VIEW' WHEN 'P' THEN "             \
    "'SQL_STORED_PROCEDURE' WHEN 'FN' THEN 'SQL_SCALAR_FUNCTION' WHEN 'D' THEN "                \
    "'DEFAULT_CONSTRAINT' WHEN 'PK' THEN 'PRIMARY_KEY_CONSTRAINT' WHEN 'UQ' THEN "              \
    "'UNIQUE_CONSTRAINT' ELSE 'SQL_INLINE_TABLE_VALUED_FUNCTION' END AS type_desc, "            \
    "CAST(o.created AS datetime) AS create_date, CAST(o.modified AS datetime) AS modify_date, " \
    "CAST(0 AS bit) AS is_ms_shipped, CAST(0 AS bit) AS is_published, CAST(0 AS bit) AS "       \
    "is_schema_published "
#define OBJECT_COLUMNS COLUMNS_WITH_PARENT("0")
#define CONSTRAINT_COLUMNS COLUMNS_WITH_PARENT("o.parent_object_id")

#define COLUMN_COLUMNS                                                                            \
    "c.object_id, c.name, c.column_id, t.system_type_id, t.user_type_id, CAST(c.max_length AS "   \
    "smallint) AS max_length, CAST(c.precision AS tinyint) AS precision, CAST(c.scale AS "        \
    "tinyint) AS scale, c.collation_name, c.is_nullable, CAST(IIF(c.step IS NULL, 0, 1) AS "      \
    "bit) AS is_identity, CAST(0 AS bit) AS is_computed, CAST(0 AS bit) AS is_rowguidcol, "       \
    "CAST(0 AS bit) AS is_sparse, CAST(0 AS bit) AS is_hidden, CAST(0 AS bit) AS is_masked, "     \
    "CAST(IIF(c.characters IS NULL, 0, 1) AS bit) AS is_ansi_padded, CAST(0 AS bit) AS "          \
    "is_filestream, CAST(0 AS tinyint) AS generated_always_type, CAST(NULL AS int) AS "           \
    "encryption_type, CAST(NULL AS nvarchar(64)) AS encryption_type_desc, CAST(NULL AS sysname) " \
    "AS encryption_algorithm_name, CAST(NULL AS int) AS column_encryption_key_id, 0 AS "          \
    "rule_object_id, CAST(0 AS bit) AS is_column_set, CAST(NULL AS int) AS graph_type, 0 AS "     \
    "xml_collection_id, "                                                                         \
    "c.default_object_id "

const SystemView object_views[] = {
    {"objects all_objects",
     "SELECT " OBJECT_COLUMNS "FROM sys.tarn_objects o UNION ALL SELECT " CONSTRAINT_COLUMNS
     "FROM sys.tarn_constraints o"},
    {"tables",
     "SELECT " OBJECT_COLUMNS
     ", o.is_external, CAST(0 AS bit) AS is_memory_optimized, CAST(0 AS tinyint) AS "
     "temporal_type, N'NON_TEMPORAL_TABLE' AS temporal_type_desc, CAST(NULL AS int) AS "
     "history_table_id, 0 AS lob_data_space_id, CAST(1 AS bit) AS uses_ansi_nulls, CAST(0 AS bit) "
     "AS is_replicated, CAST(0 AS bit) AS is_tracked_by_cdc, CAST(0 AS bit) AS is_filetable, "
     "o.columns AS max_column_id_used FROM sys.tarn_objects o WHERE o.type = 'U'"},
    {"views all_views",
     "SELECT " OBJECT_COLUMNS
     ", CAST(0 AS bit) AS with_check_option FROM sys.tarn_objects o WHERE o.type = 'V'"},
    {"procedures", "SELECT " OBJECT_COLUMNS "FROM sys.tarn_objects o WHERE o.type = 'P'"},
    {"sysobjects",
     "SELECT name, object_id AS id, type AS xtype, schema_id AS uid, create_date AS crdate, "
     "type FROM sys.objects"},
    {"syscolumns",
     "SELECT name, object_id AS id, system_type_id AS xtype, user_type_id AS xusertype, max_length "
     "AS length, precision AS xprec, scale AS xscale, column_id AS colid, 0 + is_nullable AS "
     "isnullable FROM sys.columns"},
    {"sysusers",
     "SELECT principal_id AS uid, name, IIF(type = 'R', 1, 0) AS issqlrole FROM "
     "sys.database_principals"},
    {"sql_modules all_sql_modules",
     "SELECT object_id, definition, CAST(1 AS bit) AS uses_ansi_nulls, CAST(1 AS bit) AS "
     "uses_quoted_identifier, CAST(0 AS bit) AS is_schema_bound FROM sys.tarn_objects WHERE "
     "definition IS NOT NULL"},
    {"schemas",
     "SELECT name, schema_id, 1 AS principal_id FROM sys.tarn_schemas UNION ALL SELECT * FROM "
     "(VALUES (N'INFORMATION_SCHEMA', 3, 3), ('sys', 4, 4)) s (n, i, p)"},
    {"databases",
     "SELECT name, database_id, CAST('SQL_Latin1_General_CP1_CI_AS' AS sysname) AS "
     "collation_name, CAST(130 AS tinyint) AS compatibility_level, CAST(0 AS tinyint) AS state, "
     "N'ONLINE' AS state_desc, CAST(0 AS bit) AS is_read_only, CAST(0 AS bit) AS "
     "is_auto_create_stats_on, CAST(0 AS bit) AS is_result_set_caching_on, CAST(0 AS bit) AS "
     "is_auto_update_stats_on, CAST(0 AS bit) AS is_encrypted, CAST(0 AS bit) AS "
     "is_query_store_on, CAST(1 AS bit) AS is_read_committed_snapshot_on, CAST(1 AS tinyint) AS "
     "snapshot_isolation_state, N'ON' AS snapshot_isolation_state_desc, N'MULTI_USER' AS "
     "user_access_desc, CAST(NULL AS datetime) AS create_date, CAST(NULL AS varbinary(85)) AS "
     "owner_sid, CAST(0 AS tinyint) AS user_access, CAST(0 AS bit) AS is_in_standby, CAST(NULL AS "
     "int) AS source_database_id, CAST(3 AS tinyint) AS recovery_model, N'SIMPLE' AS "
     "recovery_model_desc, CAST(0 AS tinyint) AS containment, CAST(0 AS bit) AS is_distributor, "
     "CAST(0 AS bit) AS is_fulltext_enabled FROM sys.tarn_databases"},
    {"database_principals",
     "SELECT name, principal_id, CAST(type AS char(1)) AS type, IIF(type = 'R', "
     "N'DATABASE_ROLE', 'SQL_USER') AS type_desc, IIF(type = 'R', NULL, N'dbo') AS "
     "default_schema_name, CAST(IIF(principal_id = 16384, 1, 0) AS bit) AS is_fixed_role FROM "
     "(SELECT name, id, value FROM sys.tarn_properties WHERE kind = 'PRINCIPAL' AND property = "
     "'TYPE' UNION ALL SELECT * FROM (VALUES ('public', 0, 'R'), ('dbo', 1, 'S'), ('db_owner', "
     "16384, 'R')) v (n, i, t)) p (name, principal_id, type)"},
    {"types",
     "SELECT CAST(name AS sysname) AS name, CAST(IIF(id = 256, 231, id) AS tinyint) AS "
     "system_type_id, id AS user_type_id, 4 AS schema_id, CAST(bytes AS smallint) AS "
     "max_length, CAST(digits AS tinyint) AS precision, CAST(places AS tinyint) AS scale, "
     "CAST(IIF(id = 256, 0, 1) AS bit) AS is_nullable, CAST(0 AS bit) AS is_user_defined, "
     "CAST(0 AS bit) AS is_assembly_type, CAST(0 AS bit) AS is_table_type, 0 AS default_object_id, "
     "0 AS rule_object_id, CAST(NULL AS int) AS "
     "principal_id, IIF(name LIKE '%char' OR id = 256, N'SQL_Latin1_General_CP1_CI_AS', NULL) AS "
     "collation_name FROM (VALUES "
     "('uniqueidentifier', 36, 16, 0, 0), ('date', 40, 3, 10, 0), ('time', 41, 5, 16, 7), "
     "('datetime2', 42, 8, 27, 7), ('datetimeoffset', 43, 10, 34, 7), ('tinyint', 48, 1, 3, 0), "
     "('smallint', 52, 2, 5, 0), ('int', 56, 4, 10, 0), ('smalldatetime', 58, 4, 16, 0), "
     "('real', 59, 4, 24, 0), ('money', 60, 8, 19, 4), ('datetime', 61, 8, 23, 3), ('float', "
     "62, 8, 53, 0), ('bit', 104, 1, 1, 0), ('decimal', 106, 17, 38, 38), ('numeric', 108, 17, "
     "38, 38), ('smallmoney', 122, 4, 10, 4), ('bigint', 127, 8, 19, 0), ('varbinary', 165, "
     "8000, 0, 0), ('varchar', 167, 8000, 0, 0), ('binary', 173, 8000, 0, 0), ('char', 175, "
     "8000, 0, 0), ('nvarchar', 231, 8000, 0, 0), ('nchar', 239, 8000, 0, 0), ('sysname', 256, "
     "256, 0, 0)) t (name, id, bytes, digits, places)"},
    {"columns all_columns",
     "SELECT " COLUMN_COLUMNS "FROM sys.tarn_columns c JOIN sys.types t ON t.name = c.type_name"},
    {"identity_columns",
     "SELECT " COLUMN_COLUMNS
     ", c.seed AS seed_value, c.step AS increment_value, CAST(NULL AS bigint) AS last_value, "
     "CAST(0 AS bit) AS is_not_for_replication FROM sys.tarn_columns c JOIN sys.types "
     "t ON t.name = c.type_name WHERE c.step IS NOT NULL"},
    {"default_constraints",
     "SELECT " CONSTRAINT_COLUMNS
     ", o.place AS parent_column_id, '(' + c.default_text + ')' AS definition FROM "
     "sys.tarn_constraints o JOIN sys.tarn_columns c ON c.object_id = o.parent_object_id AND "
     "c.column_id = o.place WHERE o.type = 'D'"},
    {"parameters all_parameters",
     "SELECT p.object_id, p.name, p.parameter_id, t.system_type_id, t.user_type_id, "
     "CAST(p.max_length AS smallint) AS max_length, CAST(p.precision AS tinyint) AS precision, "
     "CAST(p.scale AS tinyint) AS scale, p.is_output FROM sys.tarn_parameters p JOIN sys.types "
     "t ON t.name = p.type_name"},
    {"key_constraints",
     "SELECT " CONSTRAINT_COLUMNS ", o.place AS unique_index_id, CAST(0 AS bit) AS is_enforced "
     "FROM sys.tarn_constraints o WHERE o.type <> 'D'"},
    {"foreign_keys",
     "SELECT TOP 0 name, object_id, schema_id, 0 AS parent_object_id, 0 AS "
     "referenced_object_id, 0 AS key_index_id, CAST(0 AS bit) AS is_disabled, CAST(0 AS bit) AS "
     "is_not_trusted, CAST(0 AS tinyint) AS delete_referential_action, CAST(0 AS tinyint) AS "
     "update_referential_action FROM sys.tarn_objects"},
    {"foreign_key_columns",
     "SELECT TOP 0 0 AS constraint_object_id, 0 AS constraint_column_id, 0 AS parent_object_id, "
     "0 AS parent_column_id, 0 AS referenced_object_id, 0 AS referenced_column_id"},
    {"database_credentials database_scoped_credentials",
     "SELECT id AS credential_id, name, MAX(IIF(property = 'IDENTITY', value, NULL)) AS "
     "credential_identity, CAST(created AS datetime) AS create_date FROM sys.tarn_properties "
     "WHERE kind = 'CREDENTIAL' GROUP BY id, name, created"},
    {"external_data_sources",
     "SELECT s.id AS data_source_id, s.name, location, ISNULL(type_desc, 'NONE') AS type_desc, "
     "ISNULL(c.credential_id, 0) AS credential_id FROM (SELECT id, name, MAX(IIF(property = "
     "'LOCATION', value, NULL)) AS location, MAX(IIF(property = 'TYPE', value, NULL)) AS "
     "type_desc, MAX(IIF(property = 'CREDENTIAL', value, NULL)) AS credential FROM "
     "sys.tarn_properties WHERE kind = 'SOURCE' GROUP BY id, name) s LEFT JOIN "
     "sys.database_credentials c ON c.name = s.credential"},
    {"external_file_formats",
     "SELECT id AS file_format_id, name, MAX(IIF(property = 'FORMAT_TYPE', value, NULL)) AS "
     "format_type, MAX(IIF(property = 'FIELD_TERMINATOR', value, NULL)) AS field_terminator, "
     "MAX(IIF(property = 'STRING_DELIMITER', value, NULL)) AS string_delimiter, "
     "MAX(IIF(property = 'DATE_FORMAT', value, NULL)) AS date_format, MAX(IIF(property = "
     "'ENCODING', value, NULL)) AS encoding, MAX(IIF(property = 'DATA_COMPRESSION', value, "
     "NULL)) AS data_compression, CAST(MAX(IIF(property = 'USE_TYPE_DEFAULT', value, NULL)) AS "
     "bit) AS use_type_default, CAST(MAX(IIF(property = 'FIRST_ROW', value, NULL)) AS int) AS "
     "first_row FROM sys.tarn_properties WHERE kind = 'FORMAT' GROUP BY id, name"},
    {"external_tables",
     "SELECT " OBJECT_COLUMNS
     ", o.columns AS max_column_id_used, CAST(1 AS bit) AS uses_ansi_nulls, s.data_source_id, "
     "f.file_format_id, e.location, ISNULL(reject_type, 'VALUE') AS "
     "reject_type, ISNULL(reject_value, 0) AS reject_value, reject_sample_value, "
     "rejected_row_location FROM sys.tarn_objects o JOIN (SELECT id, MAX(IIF(property = "
     "'LOCATION', value, NULL)) AS location, MAX(IIF(property = 'DATA_SOURCE', value, NULL)) AS "
     "data_source, MAX(IIF(property = 'FILE_FORMAT', value, NULL)) AS file_format, "
     "MAX(IIF(property = 'REJECT_TYPE', value, NULL)) AS reject_type, MAX(IIF(property = "
     "'REJECTED_ROW_LOCATION', value, NULL)) AS rejected_row_location, CAST(MAX(IIF(property = "
     "'REJECT_VALUE', value, NULL)) AS float) AS reject_value, CAST(MAX(IIF(property = "
     "'REJECT_SAMPLE_VALUE', value, NULL)) AS int) AS reject_sample_value FROM "
     "sys.tarn_properties WHERE kind = 'TABLE' GROUP BY id) e ON e.id = o.object_id LEFT JOIN "
     "sys.external_data_sources s ON s.name = e.data_source LEFT JOIN sys.external_file_formats "
     "f ON f.name = e.file_format"},
    {"check_constraints computed_columns triggers synonyms sequences",
     "SELECT TOP 0 name, object_id, schema_id, 0 AS parent_object_id, 0 AS parent_id, 0 AS "
     "column_id, 0 AS parent_column_id, CAST(0 AS bit) AS is_computed, CAST(0 AS bit) AS "
     "is_persisted, CAST(0 AS bit) AS is_disabled, name AS base_object_name, definition FROM "
     "sys.tarn_objects"},
    {"extended_properties",
     "SELECT TOP 0 0 AS class, N'' AS class_desc, 0 AS major_id, 0 AS minor_id, N'' AS name, N'' "
     "AS value"},
    {"symmetric_keys sql_logins workload_management_workload_groups "
     "workload_management_workload_classifiers",
     "SELECT TOP 0 CAST(NULL AS sysname) AS name, CAST(NULL AS sysname) AS group_name, CAST(NULL "
     "AS sysname) AS importance, 0 AS group_id, 0 AS classifier_id, 0 AS symmetric_key_id"},
    {"database_role_members", "SELECT 16384 AS role_principal_id, 1 AS member_principal_id"},
    {0},
};
