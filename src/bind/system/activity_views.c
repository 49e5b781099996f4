// The views in sys that describe sessions, requests and what they wait for.
#include "bind/system/internal.h"

#define WAIT_COLUMNS                                                                              \
    "CAST(0 AS bigint) AS wait_id, session_id, command AS type, command AS object_type, command " \
    "AS object_name, request_id, start_time AS request_time, start_time AS acquire_time, status " \
    "AS state, 0 AS priority, 0 AS concurrency_slots_used, resource_class "

const SystemView activity_views[] = {
    {"dm_pdw_exec_sessions",
     "SELECT CONCAT(N'SID', id) AS session_id, IIF(active = 1, N'Active', 'Idle') AS status, "
     "login_name, CAST(requests AS int) AS query_count, in_transaction AS is_transactional, "
     "program AS app_name, CAST(id AS smallint) AS sql_spid, host AS client_id, CONCAT(N'QID', "
     "requests) AS request_id, CAST(started AS datetime) AS login_time FROM sys.tarn_sessions"},
    // Isolation level 5 is SNAPSHOT.
    {"dm_exec_sessions dm_pdw_nodes_exec_sessions",
     "SELECT CAST(id AS smallint) AS session_id, CAST(started AS datetime) AS login_time, host "
     "AS host_name, program AS program_name, login_name, login_name AS original_login_name, "
     "IIF(active = 1, N'running', 'sleeping') AS status, CAST(1 AS bit) AS is_user_process, "
     "CAST(5 AS smallint) AS transaction_isolation_level, 0 + in_transaction AS "
     "open_transaction_count, 1 AS pdw_node_id FROM sys.tarn_sessions"},
    {"dm_pdw_exec_requests",
     "SELECT CONCAT(N'QID', number) AS request_id, SESSION_ID() AS session_id, IIF(failed = 1, "
     "N'Failed', 'Completed') AS status, CAST(started AS datetime) AS submit_time, CAST(started "
     "AS datetime) AS start_time, CAST(started AS datetime) AS end_compile_time, CAST(ended AS "
     "datetime) AS end_time, DATEDIFF(millisecond, started, ended) AS total_elapsed_time, "
     "CAST(label AS nvarchar(255)) AS label, CAST(NULL AS nvarchar(36)) AS error_id, "
     "d.database_id, CAST(command AS nvarchar(4000)) AS command, IIF(rows >= 0, N'smallrc', NULL) "
     "AS resource_class, CAST(NULL AS sysname) AS importance, CAST(NULL AS sysname) AS group_name, "
     "CAST(NULL AS sysname) AS classifier_name, CAST(NULL AS decimal(5, 2)) AS "
     "resource_allocation_percentage, command AS command2, CAST(NULL AS nvarchar(255)) AS "
     "client_correlation_id, 0 AS result_cache_hit FROM sys.tarn_requests r LEFT JOIN "
     "sys.tarn_databases d ON d.name = "
     "r.database_name"},
    {"dm_pdw_request_steps",
     "SELECT CONCAT(N'QID', number) AS request_id, 0 AS step_index, N'OnOperation' AS "
     "operation_type, N'AllDistributions' AS distribution_type, N'Compute' AS location_type, "
     "IIF(failed = 1, N'Failed', 'Complete') AS status, CAST(NULL AS nvarchar(36)) AS error_id, "
     "CAST(started AS datetime) AS start_time, CAST(ended AS datetime) AS end_time, "
     "DATEDIFF(millisecond, started, ended) AS total_elapsed_time, rows AS row_count, rows AS "
     "estimated_rows, "
     "CAST(command AS nvarchar(4000)) AS command FROM sys.tarn_requests"},
    // No request waits in a queue, or moves data between nodes.
    {"dm_pdw_waits dm_pdw_resource_waits dm_pdw_lock_waits",
     "SELECT TOP 0 " WAIT_COLUMNS "FROM sys.dm_pdw_exec_requests"},
    {"dm_pdw_dms_workers",
     "SELECT TOP 0 request_id, step_index, 0 AS dms_step_index, 1 AS pdw_node_id, 0 AS "
     "distribution_id, operation_type AS type, status, row_count AS bytes_per_sec, row_count AS "
     "bytes_processed, row_count AS rows_processed, start_time, end_time, total_elapsed_time, "
     "row_count AS cpu_time, 0 AS query_time, 0 AS buffers_available, 0 AS sql_spid, 0 AS "
     "dms_cpid, error_id, command AS source_info, command AS destination_info FROM "
     "sys.dm_pdw_request_steps"},
    {"dm_pdw_sql_requests",
     "SELECT request_id, step_index, 1 AS pdw_node_id, 1 AS distribution_id, status, error_id, "
     "start_time, end_time, total_elapsed_time, row_count, @@SPID AS spid, command FROM "
     "sys.dm_pdw_request_steps"},
    {"database_service_objectives",
     "SELECT database_id, N'DataWarehouse' AS edition, N'" SERVICE_OBJECTIVE
     "' AS service_objective, CAST(NULL AS sysname) AS elastic_pool_name FROM sys.tarn_databases"},
    {0},
};
