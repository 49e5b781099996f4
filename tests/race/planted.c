// With RACE_PLANTED set, each of tarn's callbacks from DuckDB adds to a counter without a lock.
// ThreadSanitizer must report that, or its silence about the rest means nothing.
#include <duckdb.h>
#include <stdlib.h>

// The linker's --wrap sends the program's calls to the second of these.
idx_t real_chunk_size(duckdb_data_chunk chunk) __asm__("__real_duckdb_data_chunk_get_size");
idx_t planted_race(duckdb_data_chunk chunk) __asm__("__wrap_duckdb_data_chunk_get_size");

static volatile int calls;

idx_t planted_race(duckdb_data_chunk chunk) {
    if (getenv("RACE_PLANTED")) calls++;
    return real_chunk_size(chunk);
}
