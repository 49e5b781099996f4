// The views in INFORMATION_SCHEMA.
#include "bind/system/internal.h"

const SystemView standard_views[] = {
    {"SCHEMATA",
     "SELECT DB_NAME() AS CATALOG_NAME, name AS SCHEMA_NAME, N'dbo' AS SCHEMA_OWNER, CAST(NULL AS "
     "sysname) AS DEFAULT_CHARACTER_SET_CATALOG, CAST(NULL AS sysname) AS "
     "DEFAULT_CHARACTER_SET_SCHEMA, N'iso_1' AS DEFAULT_CHARACTER_SET_NAME FROM "
     "sys.schemas"},
    {"TABLES",
     "SELECT DB_NAME() AS TABLE_CATALOG, schema_name AS TABLE_SCHEMA, name AS TABLE_NAME, "
     "IIF(type = 'V', 'VIEW', 'BASE TABLE') AS TABLE_TYPE FROM sys.tarn_objects WHERE type IN "
     "('U', 'V')"},
    {"VIEWS",
     "SELECT DB_NAME() AS TABLE_CATALOG, schema_name AS TABLE_SCHEMA, name AS TABLE_NAME, "
     "CAST(definition AS nvarchar(4000)) AS VIEW_DEFINITION, 'NONE' AS CHECK_OPTION, 'NO' AS "
     "IS_UPDATABLE FROM sys.tarn_objects WHERE type = 'V'"},
    {"COLUMNS",
     "SELECT DB_NAME() AS TABLE_CATALOG, o.schema_name AS TABLE_SCHEMA, o.name AS TABLE_NAME, "
     "c.name AS COLUMN_NAME, column_id AS ORDINAL_POSITION, '(' + default_text + ')' AS "
     "COLUMN_DEFAULT, IIF(is_nullable = 1, 'YES', 'NO') AS IS_NULLABLE, type_name AS DATA_TYPE, "
     "characters AS CHARACTER_MAXIMUM_LENGTH, IIF(characters IS NULL, NULL, max_length) AS "
     "CHARACTER_OCTET_LENGTH, CAST(IIF(radix > 0, precision, NULL) AS tinyint) AS "
     "NUMERIC_PRECISION, CAST(radix AS smallint) AS NUMERIC_PRECISION_RADIX, IIF(radix = 10, "
     "scale, NULL) AS NUMERIC_SCALE, CAST(IIF(type_name LIKE '%date%' OR type_name = 'time', "
     "scale, NULL) AS smallint) AS DATETIME_PRECISION, CAST(NULL AS sysname) AS "
     "CHARACTER_SET_CATALOG, CAST(NULL AS sysname) AS CHARACTER_SET_SCHEMA, CASE WHEN type_name "
     "LIKE 'n%char' THEN "
     "N'UNICODE' WHEN type_name LIKE '%char' THEN 'iso_1' END AS CHARACTER_SET_NAME, "
     "CAST(NULL AS sysname) AS COLLATION_CATALOG, CAST(NULL AS sysname) AS COLLATION_SCHEMA, "
     "collation_name AS COLLATION_NAME, CAST(NULL AS sysname) AS DOMAIN_CATALOG, CAST(NULL AS "
     "sysname) AS DOMAIN_SCHEMA, CAST(NULL AS sysname) AS DOMAIN_NAME FROM (SELECT *, CASE "
     "WHEN type_name IN ('real', 'float') "
     "THEN 2 WHEN type_name LIKE '%int' OR type_name LIKE '%money' OR type_name IN ('decimal', "
     "'numeric') THEN 10 END AS radix FROM sys.tarn_columns) c JOIN sys.tarn_objects o ON "
     "o.object_id = c.object_id WHERE o.type IN ('U', 'V')"},
    {"ROUTINES",
     "SELECT DB_NAME() AS SPECIFIC_CATALOG, schema_name AS SPECIFIC_SCHEMA, name AS "
     "SPECIFIC_NAME, DB_NAME() AS ROUTINE_CATALOG, schema_name AS ROUTINE_SCHEMA, name AS "
     "ROUTINE_NAME, IIF(type = 'P', N'PROCEDURE', 'FUNCTION') AS ROUTINE_TYPE, IIF(type = 'IF', "
     "N'TABLE', NULL) AS DATA_TYPE, CAST(definition "
     "AS nvarchar(4000)) AS ROUTINE_DEFINITION, CAST(created AS datetime) AS CREATED, "
     "CAST(modified AS datetime) AS LAST_ALTERED FROM sys.tarn_objects WHERE type IN ('P', "
     "'FN', 'IF')"},
    {"PARAMETERS",
     "SELECT DB_NAME() AS SPECIFIC_CATALOG, o.schema_name AS SPECIFIC_SCHEMA, o.name AS "
     "SPECIFIC_NAME, parameter_id AS ORDINAL_POSITION, IIF(is_output = 1, N'INOUT', 'IN') AS "
     "PARAMETER_MODE, p.name AS PARAMETER_NAME, type_name AS DATA_TYPE, characters AS "
     "CHARACTER_MAXIMUM_LENGTH, 'NO' AS IS_RESULT, CAST(NULLIF(precision, 0) AS tinyint) AS "
     "NUMERIC_PRECISION, IIF(precision = 0, NULL, scale) AS NUMERIC_SCALE FROM sys.tarn_parameters "
     "p JOIN sys.tarn_objects o ON "
     "o.object_id = p.object_id"},
    {"TABLE_CONSTRAINTS",
     "SELECT DB_NAME() AS CONSTRAINT_CATALOG, o.schema_name AS CONSTRAINT_SCHEMA, k.name AS "
     "CONSTRAINT_NAME, DB_NAME() AS TABLE_CATALOG, o.schema_name AS TABLE_SCHEMA, o.name AS "
     "TABLE_NAME, IIF(k.type = 'PK', 'PRIMARY KEY', 'UNIQUE') AS CONSTRAINT_TYPE FROM "
     "sys.key_constraints k JOIN sys.tarn_objects o ON o.object_id = k.parent_object_id"},
    {"KEY_COLUMN_USAGE",
     "SELECT DB_NAME() AS CONSTRAINT_CATALOG, o.schema_name AS CONSTRAINT_SCHEMA, i.name AS "
     "CONSTRAINT_NAME, DB_NAME() AS TABLE_CATALOG, o.schema_name AS TABLE_SCHEMA, o.name AS "
     "TABLE_NAME, c.name AS COLUMN_NAME, i.ordinal AS ORDINAL_POSITION FROM "
     "sys.tarn_index_columns i JOIN sys.tarn_objects o ON o.object_id = i.object_id JOIN "
     "sys.tarn_columns c ON c.object_id = i.object_id AND c.column_id = i.column_id WHERE kind "
     "IN ('PK', 'UQ')"},
    {"CONSTRAINT_COLUMN_USAGE",
     "SELECT TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME, CONSTRAINT_CATALOG, "
     "CONSTRAINT_SCHEMA, CONSTRAINT_NAME FROM INFORMATION_SCHEMA.KEY_COLUMN_USAGE"},
    {"CONSTRAINT_TABLE_USAGE",
     "SELECT TABLE_CATALOG, TABLE_SCHEMA, TABLE_NAME, CONSTRAINT_CATALOG, CONSTRAINT_SCHEMA, "
     "CONSTRAINT_NAME FROM INFORMATION_SCHEMA.TABLE_CONSTRAINTS"},
    {"REFERENTIAL_CONSTRAINTS",
     "SELECT TOP 0 name AS CONSTRAINT_CATALOG, name AS CONSTRAINT_SCHEMA, name AS "
     "CONSTRAINT_NAME, name AS UNIQUE_CONSTRAINT_CATALOG, name AS UNIQUE_CONSTRAINT_SCHEMA, name"
     " AS UNIQUE_CONSTRAINT_NAME, name AS MATCH_OPTION, name AS UPDATE_RULE, name AS DELETE_RULE"
     " FROM sys.tarn_schemas"},
    {"CHECK_CONSTRAINTS",
     "SELECT TOP 0 name AS CONSTRAINT_CATALOG, name AS CONSTRAINT_SCHEMA, name AS "
     "CONSTRAINT_NAME, name AS CHECK_CLAUSE FROM sys.tarn_schemas"},
    {"SEQUENCES",
     "SELECT TOP 0 name AS SEQUENCE_CATALOG, name AS SEQUENCE_SCHEMA, name AS SEQUENCE_NAME, "
     "name AS DATA_TYPE FROM sys.tarn_schemas"},
    {"TABLE_PRIVILEGES",
     "SELECT TOP 0 name AS GRANTOR, name AS GRANTEE, DB_NAME() AS TABLE_CATALOG, schema_name AS "
     "TABLE_SCHEMA, name AS TABLE_NAME, type AS PRIVILEGE_TYPE, 'NO' AS IS_GRANTABLE FROM "
     "sys.tarn_objects"},
    {0},
};
