// The views in sys that drivers and tools read as they connect.
#include "bind/system/internal.h"

const SystemView driver_views[] = {
    // Each type as ODBC 3 and 2 number and measure it, for the catalog procedures.
    {"tarn_odbc_types",
     "SELECT CAST(name AS sysname) AS name, data_type, old_data_type, CAST(verbose AS smallint) "
     "AS sql_data_type, CAST(sub AS smallint) AS datetime_sub, CAST(server AS tinyint) AS "
     "server_type, size, buffer_bytes, CAST(radix AS smallint) AS radix, CAST(least AS smallint)"
     " AS least_scale, CAST(most AS smallint) AS most_scale, CAST(prefix AS varchar(32)) AS "
     "prefix, CAST(parameters AS varchar(32)) AS parameters FROM (VALUES ('datetimeoffset', "
     "-155, -155, -155, 0, 0, 34, 20, NULL, 0, 7, '''', 'scale'), ('time', -154, -154, -154, 0, "
     "0, 16, 12, NULL, 0, 7, '''', 'scale'), ('uniqueidentifier', -11, -11, -11, NULL, 37, 36, "
     "16, NULL, NULL, NULL, '''', NULL), ('nvarchar', -9, -9, -9, NULL, 39, 4000, NULL, NULL, "
     "NULL, NULL, 'N''', 'max length'), ('nchar', -8, -8, -8, NULL, 39, 4000, NULL, NULL, NULL, "
     "NULL, 'N''', 'length'), ('bit', -7, -7, -7, NULL, 50, 1, 1, NULL, 0, 0, NULL, NULL), "
     "('tinyint', -6, -6, -6, NULL, 38, 3, 1, 10, 0, 0, NULL, NULL), ('bigint', -5, -5, -5, "
     "NULL, 108, 19, 8, 10, 0, 0, NULL, NULL), ('varbinary', -3, -3, -3, NULL, 37, 8000, NULL, "
     "NULL, NULL, NULL, '0x', 'max length'), ('binary', -2, -2, -2, NULL, 37, 8000, NULL, NULL, "
     "NULL, NULL, '0x', 'length'), ('char', 1, 1, 1, NULL, 39, 8000, NULL, NULL, NULL, NULL, "
     "'''', 'length'), ('numeric', 2, 2, 2, NULL, 108, 38, NULL, 10, 0, 38, NULL, "
     "'precision,scale'), ('decimal', 3, 3, 3, NULL, 106, 38, NULL, 10, 0, 38, NULL, "
     "'precision,scale'), ('money', 3, 3, 3, NULL, 110, 19, NULL, 10, 4, 4, '$', NULL), "
     "('smallmoney', 3, 3, 3, NULL, 110, 10, NULL, 10, 4, 4, '$', NULL), ('int', 4, 4, 4, NULL, "
     "38, 10, 4, 10, 0, 0, NULL, NULL), ('smallint', 5, 5, 5, NULL, 38, 5, 2, 10, 0, 0, NULL, "
     "NULL), ('float', 6, 6, 6, NULL, 109, 53, 8, 2, NULL, NULL, NULL, NULL), ('real', 7, 7, 7, "
     "NULL, 109, 24, 4, 2, NULL, NULL, NULL, NULL), ('varchar', 12, 12, 12, NULL, 39, 8000, "
     "NULL, NULL, NULL, NULL, '''', 'max length'), ('date', 91, 9, 9, 1, 0, 10, 6, NULL, 0, 0, "
     "'''', NULL), ('datetime2', 93, 11, 9, 3, 0, 27, 16, NULL, 0, 7, '''', 'scale'), "
     "('datetime', 93, 11, 9, 3, 111, 23, 16, NULL, 3, 3, '''', NULL), ('smalldatetime', 93, 11,"
     " 9, 3, 111, 16, 16, NULL, 0, 0, '''', NULL)) t (name, data_type, old_data_type, verbose, "
     "sub, server, size, buffer_bytes, radix, least, most, prefix, parameters)"},
    {"system_views system_objects",
     "SELECT name, -CAST(ROW_NUMBER() OVER (ORDER BY name) AS int) AS object_id, CAST(NULL AS "
     "int) AS principal_id, schema_id, CAST('V' AS char(2)) AS type, N'VIEW' AS type_desc, "
     "CAST(1 AS bit) AS is_ms_shipped FROM sys.tarn_system_views WHERE name NOT LIKE 'tarn%'"},
    {"configurations",
     "SELECT 103 AS configuration_id, N'user connections' AS name, 0 AS value, 0 AS minimum, "
     "32767 AS maximum, 0 AS value_in_use"},
    {"server_principals",
     "SELECT DISTINCT login_name AS name, 1 AS principal_id, 'S' AS type, N'SQL_LOGIN' AS "
     "type_desc, CAST(0 AS bit) AS is_disabled, CAST('master' AS sysname) AS "
     "default_database_name FROM sys.tarn_sessions"},
    {"sysdatabases",
     "SELECT name, CAST(database_id AS smallint) AS dbid, create_date AS crdate FROM "
     "sys.databases"},
    {"assemblies assembly_types",
     "SELECT TOP 0 name, 0 AS assembly_id, 0 AS user_type_id, name AS assembly_class, CAST(0 AS "
     "bit) AS is_fixed_length, CAST(0 AS smallint) AS max_length, name AS permission_set_desc, "
     "CAST(NULL AS datetime) AS create_date FROM sys.tarn_schemas"},
    {"filegroups",
     "SELECT name, data_space_id, type, type_desc, CAST(1 AS bit) AS is_default FROM "
     "sys.data_spaces WHERE type = 'FG'"},
    {"table_types", "SELECT TOP 0 *, 0 AS type_table_object_id FROM sys.types"},
    {"database_permissions",
     "SELECT TOP 0 CAST(0 AS tinyint) AS class, name AS class_desc, 0 AS major_id, 0 AS "
     "minor_id, 0 AS grantee_principal_id, 0 AS grantor_principal_id, name AS type, name AS "
     "permission_name, name AS state, name AS state_desc FROM sys.tarn_schemas"},
    {0},
};
