// The least that a process does to run one query on DuckDB's library. It calls a function, as
// DuckDB prepares more for the first one.
#include <duckdb.h>

int main(void) {
    duckdb_database database = NULL;
    duckdb_connection connection = NULL;
    bool ok = duckdb_open(NULL, &database) == DuckDBSuccess &&
              duckdb_connect(database, &connection) == DuckDBSuccess &&
              duckdb_query(connection, "SELECT count(1)", NULL) == DuckDBSuccess;
    duckdb_disconnect(&connection);
    duckdb_close(&database);
    return !ok;
}
