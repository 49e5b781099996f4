// places_N(count) is the list of 0 to count - 1. DuckDB's range() divides 128-bit numbers and
// fills a list for each row; here all rows of a batch share one.
#include "engine/internal.h"

static void run_places(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    size_t rows = duckdb_data_chunk_get_size(input), longest = 0;
    Vector counts = vector_of(duckdb_data_chunk_get_vector(input, 0), NULLABLE(INT64));
    duckdb_list_entry *lists = duckdb_vector_get_data(output);
    for (size_t row = 0; row < rows; row++) {
        int64_t count = vector_is_null(&counts, row) ? 0 : ((const int64_t *)counts.data)[row];
        lists[row] = (duckdb_list_entry){0, (size_t)MAX(count, 0)};
        longest = MAX(longest, lists[row].length);
    }
    if (duckdb_list_vector_reserve(output, longest) ||
        duckdb_list_vector_set_size(output, longest)) {
        duckdb_scalar_function_set_error(info, "Out of Memory Error: a list is too long");
        return;
    }
    int64_t *places = duckdb_vector_get_data(duckdb_list_vector_get_child(output));
    for (size_t i = 0; i < longest; i++) places[i] = (int64_t)i;
}

void register_places_function(Engine *engine) {
    duckdb_logical_type place = logical_type(TYPE(INT64));
    register_with(engine, engine, str_format(engine->arena, "places_%d", engine->number).ptr,
                  duckdb_create_list_type(place), false, run_places);
    duckdb_destroy_logical_type(&place);
}
