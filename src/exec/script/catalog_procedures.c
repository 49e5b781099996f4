// The procedures by which drivers list a database's objects, with the columns of SQL Server's
// "Catalog stored procedures" pages. Most are read by position.
#include "exec/script/procedures.h"

#define TABLE_PARAMETERS                                                                        \
    "@table_name nvarchar(384), @table_owner nvarchar(384) = NULL, @table_qualifier sysname = " \
    "NULL"
#define CHECK_QUALIFIER                                                                        \
    "IF @table_qualifier <> '' AND @table_qualifier <> DB_NAME() THROW 50000, 'the qualifier " \
    "must be the current database', 1;"
#define TABLE_NAME_COLUMNS \
    "DB_NAME() AS TABLE_QUALIFIER, o.schema_name AS TABLE_OWNER, o.name AS TABLE_NAME,"
#define PROCEDURE_NAME_COLUMNS                                                           \
    "DB_NAME() AS PROCEDURE_QUALIFIER, o.schema_name AS PROCEDURE_OWNER, CAST(o.name + " \
    "IIF(o.type = 'P', ';1', ';0') AS nvarchar(134)) AS PROCEDURE_NAME,"
#define DATA_TYPE "CAST(IIF(@ODBCVer < 3, t.old_data_type, t.data_type) AS smallint) AS DATA_TYPE,"
#define SIZE_COLUMNS                                                                             \
    "IIF(c.characters < 0, 0, COALESCE(c.characters, NULLIF(c.precision, 0), t.size)) AS "       \
    "PRECISION, CASE WHEN c.max_length < 0 THEN 0 WHEN t.data_type IN (2, 3) THEN c.precision +" \
    " 2 ELSE ISNULL(t.buffer_bytes, c.max_length) END AS LENGTH, CAST(IIF(t.least_scale IS "     \
    "NULL, NULL, c.scale) AS smallint) AS SCALE,"
#define SQL_TYPE_COLUMNS                                                                         \
    "t.sql_data_type AS SQL_DATA_TYPE, t.datetime_sub AS SQL_DATETIME_SUB, IIF(c.characters IS " \
    "NULL, NULL, IIF(c.max_length < 0, 0, c.max_length)) AS CHAR_OCTET_LENGTH,"
#define COLUMNS_SELECT                                                                           \
    CHECK_QUALIFIER                                                                              \
    " SELECT " TABLE_NAME_COLUMNS " c.name AS COLUMN_NAME, " DATA_TYPE                           \
    " CAST(c.type_name + IIF(c.step IS NULL, '', ' identity') AS sysname) AS "                   \
    "TYPE_NAME, " SIZE_COLUMNS                                                                   \
    " t.radix AS RADIX, CAST(c.is_nullable AS smallint) AS NULLABLE, CAST(NULL AS varchar(254))" \
    " AS REMARKS, CAST('(' + c.default_text + ')' AS nvarchar(4000)) AS "                        \
    "COLUMN_DEF, " SQL_TYPE_COLUMNS                                                              \
    " c.column_id AS ORDINAL_POSITION, IIF(c.is_nullable = 1, 'YES', 'NO') AS IS_NULLABLE,"
#define COLUMNS_FROM                                                                             \
    "t.server_type AS SS_DATA_TYPE FROM sys.tarn_objects o JOIN sys.tarn_columns c ON "          \
    "c.object_id = o.object_id JOIN sys.tarn_odbc_types t ON t.name = c.type_name WHERE o.type " \
    "IN ('U', 'V') AND (@table_name IS NULL OR o.name = @table_name OR @fUsePattern = 1 AND "    \
    "o.name LIKE @table_name) AND (@table_owner IS NULL OR o.schema_name = @table_owner OR "     \
    "@fUsePattern = 1 AND o.schema_name LIKE @table_owner) AND (@column_name IS NULL OR c.name " \
    "= @column_name OR @fUsePattern = 1 AND c.name LIKE @column_name) ORDER BY 2, 3, "           \
    "c.column_id"
#define XML_COLUMNS                                                                            \
    "CAST(NULL AS sysname) AS SS_XML_SCHEMACOLLECTION_CATALOG_NAME, CAST(NULL AS sysname) AS " \
    "SS_XML_SCHEMACOLLECTION_SCHEMA_NAME, CAST(NULL AS sysname) AS "                           \
    "SS_XML_SCHEMACOLLECTION_NAME,"
#define UDT_COLUMNS                                                                              \
    "CAST(NULL AS sysname) AS SS_UDT_CATALOG_NAME, CAST(NULL AS sysname) AS SS_UDT_SCHEMA_NAME," \
    " CAST(NULL AS nvarchar(4000)) AS SS_UDT_ASSEMBLY_TYPE_NAME,"
#define PARAMETERS_PARAMETERS                                                                    \
    "@procedure_name nvarchar(390) = '%', @procedure_owner nvarchar(384) = NULL, "               \
    "@procedure_qualifier sysname = NULL, @column_name nvarchar(384) = NULL, @ODBCVer int = 2, " \
    "@fUsePattern bit = 1"
#define PARAMETERS_SELECT                                                                       \
    "IF @procedure_qualifier <> '' AND @procedure_qualifier <> DB_NAME() THROW 50000, 'the "    \
    "qualifier must be the current database', 1; IF @procedure_name LIKE '%;[01]' SET "         \
    "@procedure_name = LEFT(@procedure_name, LEN(@procedure_name) - 2); "                       \
    "SELECT " PROCEDURE_NAME_COLUMNS                                                            \
    " c.name AS COLUMN_NAME, CAST(IIF(c.parameter_id = 0, 5, 1 + c.is_output) AS smallint) AS " \
    "COLUMN_TYPE, " DATA_TYPE " c.type_name AS TYPE_NAME, " SIZE_COLUMNS                        \
    " t.radix AS RADIX, CAST(SIGN(c.parameter_id) AS smallint) AS NULLABLE, CAST(NULL AS "      \
    "varchar(254)) AS REMARKS, CAST(NULL AS nvarchar(4000)) AS COLUMN_DEF, " SQL_TYPE_COLUMNS   \
    " c.parameter_id AS ORDINAL_POSITION, IIF(c.parameter_id = 0, 'NO', 'YES') AS IS_NULLABLE,"
#define PARAMETERS_FROM                                                                          \
    "t.server_type AS SS_DATA_TYPE FROM sys.tarn_objects o JOIN (SELECT * FROM "                 \
    "sys.tarn_parameters UNION ALL SELECT object_id, 0, '@RETURN_VALUE', 'int', 4, NULL, 10, 0," \
    " 0 FROM sys.tarn_objects WHERE type = 'P') c ON c.object_id = o.object_id JOIN "            \
    "sys.tarn_odbc_types t ON t.name = c.type_name WHERE (@procedure_name IS NULL OR o.name = "  \
    "@procedure_name OR @fUsePattern = 1 AND o.name LIKE @procedure_name) AND (@procedure_owner" \
    " IS NULL OR o.schema_name = @procedure_owner OR @fUsePattern = 1 AND o.schema_name LIKE "   \
    "@procedure_owner) AND (@column_name IS NULL OR c.name = @column_name OR @fUsePattern = 1 "  \
    "AND c.name LIKE @column_name) ORDER BY 2, 3, c.parameter_id"
#define KEY_COLUMNS_FROM                                                                         \
    "FROM sys.tarn_objects o JOIN sys.tarn_index_columns i ON i.object_id = o.object_id JOIN "   \
    "sys.tarn_columns c ON c.object_id = o.object_id AND c.column_id = i.column_id JOIN "        \
    "sys.tarn_odbc_types t ON t.name = c.type_name WHERE o.name = @table_name AND (@table_owner" \
    " IS NULL OR o.schema_name = @table_owner)"

const SystemProcedure catalog_procedures[] = {
    {"sp_tables", NULL,
     "@table_name nvarchar(384) = NULL, @table_owner nvarchar(384) = NULL, @table_qualifier "
     "sysname = NULL, @table_type varchar(100) = NULL, @fUsePattern bit = 1",
     "IF @table_name = '' AND (@table_qualifier = '%' AND @table_owner = '' OR @table_owner = "
     "'%' AND @table_qualifier = '' OR @table_type = '%' AND @table_owner = '' AND "
     "@table_qualifier = '') BEGIN SELECT IIF(kind = 1, name, NULL) AS TABLE_QUALIFIER, IIF(kind"
     " = 2, name, NULL) AS TABLE_OWNER, CAST(NULL AS sysname) AS TABLE_NAME, CAST(IIF(kind = 3, "
     "name, NULL) AS varchar(32)) AS TABLE_TYPE, CAST(NULL AS varchar(254)) AS REMARKS FROM "
     "(SELECT 1, name FROM sys.tarn_databases UNION ALL SELECT 2, name FROM sys.tarn_schemas "
     "UNION ALL SELECT * FROM (VALUES (3, 'SYSTEM TABLE'), (3, 'TABLE'), (3, 'VIEW')) v (k, n)) "
     "l (kind, name) WHERE kind = CASE WHEN @table_qualifier = '%' THEN 1 WHEN @table_owner = "
     "'%' THEN 2 ELSE 3 END ORDER BY name; RETURN END; IF @table_qualifier = '%' SET "
     "@table_qualifier = NULL; " CHECK_QUALIFIER " SELECT " TABLE_NAME_COLUMNS
     " CAST(kind AS varchar(32)) AS TABLE_TYPE, CAST(NULL AS varchar(254)) AS REMARKS FROM "
     "(SELECT *, IIF(type = 'V', 'VIEW', 'TABLE') AS kind FROM sys.tarn_objects WHERE type IN "
     "('U', 'V')) o WHERE (@table_name IS NULL OR o.name = @table_name OR @fUsePattern = 1 AND "
     "o.name LIKE @table_name) AND (@table_owner IS NULL OR o.schema_name = @table_owner OR "
     "@fUsePattern = 1 AND o.schema_name LIKE @table_owner) AND (ISNULL(@table_type, '') IN ('',"
     " '%') OR ',' + REPLACE(REPLACE(@table_type, '''', ''), ' ', '') + ',' LIKE '%,' + kind + "
     "',%') ORDER BY 4, 2, 3"},
    {"sp_columns sp_columns_90", NULL,
     TABLE_PARAMETERS ", @column_name nvarchar(384) = NULL, @ODBCVer int = 2, @fUsePattern bit = 1",
     COLUMNS_SELECT COLUMNS_FROM},
    {"sp_columns_100", NULL,
     TABLE_PARAMETERS
     ", @column_name nvarchar(384) = NULL, @NameScope int = 0, @ODBCVer int = 2, @fUsePattern "
     "bit = 1",
     COLUMNS_SELECT
     " CAST(0 AS smallint) AS SS_IS_SPARSE, CAST(0 AS smallint) AS SS_IS_COLUMN_SET, CAST(0 AS "
     "smallint) AS SS_IS_COMPUTED, CAST(IIF(c.step IS NULL, 0, 1) AS smallint) AS "
     "SS_IS_IDENTITY, " UDT_COLUMNS XML_COLUMNS COLUMNS_FROM},
    {"sp_datatype_info sp_datatype_info_90 sp_datatype_info_100", NULL,
     "@data_type int = 0, @ODBCVer tinyint = 2",
     "SELECT name AS TYPE_NAME, " DATA_TYPE
     " size AS PRECISION, prefix AS LITERAL_PREFIX, CAST(IIF(prefix LIKE '%''', '''', NULL) AS "
     "varchar(32)) AS LITERAL_SUFFIX, parameters AS CREATE_PARAMS, CAST(1 AS smallint) AS "
     "NULLABLE, CAST(0 AS smallint) AS CASE_SENSITIVE, CAST(IIF(prefix LIKE '%''' AND name <> "
     "'uniqueidentifier', 3, 2) AS smallint) AS SEARCHABLE, CAST(CASE WHEN name = 'tinyint' THEN"
     " 1 WHEN radix > 0 THEN 0 END AS smallint) AS UNSIGNED_ATTRIBUTE, CAST(IIF(name LIKE "
     "'%money', 1, 0) AS smallint) AS MONEY, CAST(IIF(radix > 0, 0, NULL) AS smallint) AS "
     "AUTO_INCREMENT, name AS LOCAL_TYPE_NAME, least_scale AS MINIMUM_SCALE, most_scale AS "
     "MAXIMUM_SCALE, sql_data_type AS SQL_DATA_TYPE, datetime_sub AS SQL_DATETIME_SUB, "
     "CAST(radix AS int) AS NUM_PREC_RADIX, CAST(NULL AS smallint) AS INTERVAL_PRECISION, CAST(0"
     " AS smallint) AS USERTYPE FROM sys.tarn_odbc_types t WHERE @data_type IN (0, t.data_type, "
     "t.old_data_type) ORDER BY 2, IIF(name = 'datetime2', '', name)"},
    {"sp_pkeys", NULL, TABLE_PARAMETERS,
     CHECK_QUALIFIER " SELECT " TABLE_NAME_COLUMNS
                     " c.name AS COLUMN_NAME, CAST(i.ordinal AS smallint) AS KEY_SEQ, i.name AS "
                     "PK_NAME " KEY_COLUMNS_FROM " AND i.kind = 'PK' ORDER BY 2, 3, 5"},
    // A dedicated pool has no foreign keys, and every login has every right.
    {"sp_fkeys", NULL,
     "@pktable_name sysname = NULL, @pktable_owner sysname = NULL, @pktable_qualifier sysname = "
     "NULL, @fktable_name sysname = NULL, @fktable_owner sysname = NULL, @fktable_qualifier "
     "sysname = NULL",
     "SELECT TOP 0 CAST(NULL AS sysname) AS PKTABLE_QUALIFIER, CAST(NULL AS sysname) AS "
     "PKTABLE_OWNER, CAST(NULL AS sysname) AS PKTABLE_NAME, CAST(NULL AS sysname) AS "
     "PKCOLUMN_NAME, CAST(NULL AS sysname) AS FKTABLE_QUALIFIER, CAST(NULL AS sysname) AS "
     "FKTABLE_OWNER, CAST(NULL AS sysname) AS FKTABLE_NAME, CAST(NULL AS sysname) AS "
     "FKCOLUMN_NAME, CAST(NULL AS smallint) AS KEY_SEQ, CAST(NULL AS smallint) AS UPDATE_RULE, "
     "CAST(NULL AS smallint) AS DELETE_RULE, CAST(NULL AS sysname) AS FK_NAME, CAST(NULL AS "
     "sysname) AS PK_NAME, CAST(NULL AS smallint) AS DEFERRABILITY"},
    {"sp_table_privileges", NULL, TABLE_PARAMETERS ", @fUsePattern bit = 1",
     "SELECT TOP 0 " TABLE_NAME_COLUMNS
     " o.name AS GRANTOR, o.name AS GRANTEE, 'SELECT' AS PRIVILEGE, 'YES' AS IS_GRANTABLE FROM "
     "sys.tarn_objects o"},
    {"sp_column_privileges", NULL, TABLE_PARAMETERS ", @column_name nvarchar(384) = NULL",
     "SELECT TOP 0 " TABLE_NAME_COLUMNS
     " o.name AS COLUMN_NAME, o.name AS GRANTOR, o.name AS GRANTEE, 'SELECT' AS PRIVILEGE, 'YES'"
     " AS IS_GRANTABLE FROM sys.tarn_objects o"},
    {"sp_statistics sp_statistics_100", NULL,
     TABLE_PARAMETERS
     ", @index_name sysname = '%', @is_unique char(1) = 'N', @accuracy char(1) = 'Q'",
     CHECK_QUALIFIER
     " SELECT " TABLE_NAME_COLUMNS
     " CAST(NULL AS smallint) AS NON_UNIQUE, CAST(NULL AS sysname) AS INDEX_QUALIFIER, CAST(NULL"
     " AS sysname) AS INDEX_NAME, CAST(0 AS smallint) AS TYPE, CAST(NULL AS smallint) AS "
     "SEQ_IN_INDEX, CAST(NULL AS sysname) AS COLUMN_NAME, CAST(NULL AS char(1)) AS COLLATION, "
     "(SELECT TRY_CAST(SUM(rows) AS int) FROM sys.tarn_buckets b WHERE b.object_id = "
     "o.object_id) AS CARDINALITY, CAST(NULL AS int) AS PAGES, CAST(NULL AS varchar(128)) AS "
     "FILTER_CONDITION FROM sys.tarn_objects o WHERE o.type = 'U' AND o.name = @table_name AND "
     "(@table_owner IS NULL OR o.schema_name = @table_owner) UNION ALL SELECT " TABLE_NAME_COLUMNS
     " CAST(IIF(i.kind IN ('PK', 'UQ'), 0, 1) AS smallint), o.name, i.name, CAST(IIF(i.kind = "
     "'CLUSTERED', 1, 3) AS smallint), CAST(i.ordinal AS smallint), c.name, IIF(i.is_descending "
     "= 1, 'D', 'A'), NULL, NULL, NULL " KEY_COLUMNS_FROM
     " AND i.name LIKE ISNULL(@index_name, '%') AND (i.kind IN ('PK', 'UQ') OR @is_unique <> 'Y'"
     " AND i.kind <> 'STATISTICS') ORDER BY 4, 7, 6, 8"},
    {"sp_special_columns sp_special_columns_90 sp_special_columns_100", NULL,
     TABLE_PARAMETERS
     ", @col_type char(1) = 'R', @scope char(1) = 'T', @nullable char(1) = 'U', @ODBCVer int = 2",
     CHECK_QUALIFIER " SELECT CAST(1 AS smallint) AS SCOPE, c.name AS COLUMN_NAME, " DATA_TYPE
                     " c.type_name AS TYPE_NAME, " SIZE_COLUMNS
                     " CAST(1 AS smallint) AS PSEUDO_COLUMN " KEY_COLUMNS_FROM
                     " AND i.kind = 'PK' AND @col_type = 'R' ORDER BY i.ordinal"},
    {"sp_stored_procedures", NULL,
     "@sp_name nvarchar(390) = NULL, @sp_owner nvarchar(384) = NULL, @sp_qualifier sysname = "
     "NULL, @fUsePattern bit = 1",
     "IF @sp_qualifier <> '' AND @sp_qualifier <> DB_NAME() THROW 50000, 'the qualifier must be "
     "the current database', 1; SELECT " PROCEDURE_NAME_COLUMNS
     " -1 AS NUM_INPUT_PARAMS, -1 AS NUM_OUTPUT_PARAMS, -1 AS NUM_RESULT_SETS, CAST(NULL AS "
     "varchar(254)) AS REMARKS, CAST(2 AS smallint) AS PROCEDURE_TYPE FROM sys.tarn_objects o "
     "WHERE o.type IN ('P', 'FN', 'IF') AND (@sp_name IS NULL OR o.name = @sp_name OR "
     "@fUsePattern = 1 AND o.name LIKE @sp_name) AND (@sp_owner IS NULL OR o.schema_name = "
     "@sp_owner OR @fUsePattern = 1 AND o.schema_name LIKE @sp_owner) ORDER BY 2, 3"},
    {"sp_sproc_columns sp_sproc_columns_90", NULL, PARAMETERS_PARAMETERS,
     PARAMETERS_SELECT PARAMETERS_FROM},
    {"sp_sproc_columns_100", NULL, PARAMETERS_PARAMETERS,
     PARAMETERS_SELECT " CAST(NULL AS sysname) AS SS_TYPE_CATALOG_NAME, CAST(NULL AS sysname) AS "
                       "SS_TYPE_SCHEMA_NAME, " UDT_COLUMNS XML_COLUMNS PARAMETERS_FROM},
    {"sp_columns_managed", NULL,
     "@Catalog sysname = NULL, @Owner sysname = NULL, @Table sysname = NULL, @Column sysname = "
     "NULL, @SchemaType sysname = 0",
     "SELECT *, CAST(0 AS bit) AS IS_SPARSE, CAST(0 AS bit) AS IS_COLUMN_SET, CAST(0 AS bit) AS "
     "IS_FILESTREAM FROM INFORMATION_SCHEMA.COLUMNS WHERE (@Catalog IS NULL OR TABLE_CATALOG "
     "LIKE @Catalog) AND (@Owner IS NULL OR TABLE_SCHEMA LIKE @Owner) AND (@Table IS NULL OR "
     "TABLE_NAME LIKE @Table) AND (@Column IS NULL OR COLUMN_NAME LIKE @Column) ORDER BY 2, 3, 5"},
    {"sp_databases", NULL, "",
     "SELECT name AS DATABASE_NAME, CAST(NULL AS int) AS DATABASE_SIZE, CAST(NULL AS "
     "varchar(254)) AS REMARKS FROM sys.tarn_databases ORDER BY 1"},
    {"sp_server_info", NULL, "@attribute_id int = NULL",
     "SELECT id AS attribute_id, CAST(name AS varchar(60)) AS attribute_name, CAST(value AS "
     "varchar(255)) AS attribute_value FROM (VALUES (1, 'DBMS_NAME', 'Microsoft SQL Server'), "
     "(2, 'DBMS_VER', @@VERSION), (10, 'OWNER_TERM', 'owner'), (11, 'TABLE_TERM', 'table'), (12,"
     " 'MAX_OWNER_NAME_LENGTH', '128'), (13, 'TABLE_LENGTH', '128'), (14, 'MAX_QUAL_LENGTH', "
     "'128'), (15, 'COLUMN_LENGTH', '128'), (16, 'IDENTIFIER_CASE', 'MIXED'), (17, "
     "'TX_ISOLATION', '2'), (18, 'COLLATION_SEQ', 'charset=iso_1 sort_order=nocase_iso "
     "charset_num=1 sort_order_num=52'), (19, 'SAVEPOINT_SUPPORT', 'N'), (20, "
     "'MULTI_RESULT_SETS', 'Y'), (22, 'ACCESSIBLE_TABLES', 'Y'), (100, 'USERID_LENGTH', '128'), "
     "(101, 'QUALIFIER_TERM', 'database'), (102, 'NAMED_TRANSACTIONS', 'Y'), (103, "
     "'SPROC_AS_LANGUAGE', 'Y'), (104, 'ACCESSIBLE_SPROC', 'Y'), (106, 'RENAME_TABLE', 'Y'), "
     "(107, 'RENAME_COLUMN', 'Y'), (108, 'DROP_COLUMN', 'Y'), (109, 'INCREASE_COLUMN_LENGTH', "
     "'Y'), (110, 'DDL_IN_TRANSACTION', 'Y'), (111, 'DESCENDING_INDEXES', 'Y'), (112, "
     "'SP_RENAME', 'Y'), (113, 'REMOTE_SPROC', 'N'), (500, 'SYS_SPROC_VERSION', "
     "SERVERPROPERTY('ProductVersion'))) a (id, name, value) WHERE (@attribute_id IS NULL OR id "
     "= @attribute_id) ORDER BY 1"},
    // Bulk copiers write a name with no schema as .[table].
    {"sp_tablecollations_90 sp_tablecollations_100", NULL, "@object nvarchar(4000)",
     "SELECT column_id AS colid, name, CAST(IIF(collation_name IS NULL, NULL, 0x0904D00034) AS "
     "binary(5)) AS tds_collation, collation_name AS collation_100 FROM sys.tarn_columns WHERE "
     "object_id = OBJECT_ID(@object) ORDER BY 1"},
    {"sp_who sp_who2", NULL, "@loginame sysname = NULL",
     "SELECT session_id AS spid, CAST(0 AS smallint) AS ecid, status, login_name AS loginame, "
     "host_name AS hostname, '0' AS blk, IIF(session_id = @@SPID, DB_NAME(), NULL) AS dbname, "
     "IIF(status = 'running', N'EXECUTE', 'AWAITING COMMAND') AS cmd, 0 AS request_id FROM "
     "sys.dm_exec_sessions WHERE @loginame IS NULL OR @loginame IN (login_name, CAST(session_id "
     "AS sysname), IIF(status = 'running', 'active', NULL)) ORDER BY 1"},
    {0},
};
