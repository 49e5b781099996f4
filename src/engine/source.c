// Runs sources as a parallel DuckDB table function: `source_n(site)`, for engine n.
#include <stdio.h>

#include "engine/internal.h"

typedef struct {
    OpenLane lane;
    Arena *arena;
    Batch batch;
} Lane;

// A batch goes from its source to its sinks without leaving the thread.
static _Thread_local Order latest_order;

Order current_source_order(void) { return latest_order; }

void bind_fields(duckdb_bind_info info, Fields fields) {
    EACH (field, fields) {
        char name[16];
        snprintf(name, sizeof name, "c%d", field->id);
        duckdb_logical_type type = logical_type(field->type);
        duckdb_bind_add_result_column(info, name, type);
        duckdb_destroy_logical_type(&type);
    }
}

static void bind_source(duckdb_bind_info info) {
    Request *r = ((Engine *)duckdb_bind_get_extra_info(info))->running;
    duckdb_value place = duckdb_bind_get_parameter(info, 0);
    SourceSite *site = &r->sources.items[duckdb_get_int32(place)];
    duckdb_destroy_value(&place);
    bind_fields(info, site->fields);
    duckdb_bind_set_cardinality(info, site->lanes->source->estimated_rows, false);
    duckdb_bind_set_bind_data(info, site, NULL);
}

static void start_source(duckdb_init_info info) {
    SourceSite *site = duckdb_init_get_bind_data(info);
    if (atomic_exchange(&site->is_started, true))
        duckdb_init_set_error(info, "a source would be read twice");
    duckdb_init_set_max_threads(info, MAX(site->lanes->source->most_lanes, 1));
}

static void close_lane(void *lane) { arena_close(((Lane *)lane)->arena); }

static void open_lane(duckdb_init_info info) {
    SourceSite *site = duckdb_init_get_bind_data(info);
    Arena *arena = arena_open(NULL);
    size_t count = duckdb_init_get_column_count(info);
    Batch batch = {NEW_ARRAY(arena, Vector, count), count, 0};
    Ints wanted = {0};
    for (size_t i = 0; i < count; i++) {
        APPEND(arena, &wanted, (int)duckdb_init_get_column_index(info, i));
        batch.columns[i].type = site->fields.items[wanted.items[i]].type;
    }
    duckdb_init_set_init_data(
        info, CLONE(arena, (Lane){lanes_add(site->lanes, wanted), arena, batch}), close_lane);
}

static void read_source(duckdb_function_info info, duckdb_data_chunk output) {
    Request *r = ((Engine *)duckdb_function_get_extra_info(info))->running;
    SourceSite *site = duckdb_function_get_bind_data(info);
    Lane *lane = duckdb_function_get_local_init_data(info);
    for (size_t i = 0; i < lane->batch.column_count; i++) {
        Vector *column = &lane->batch.columns[i];
        duckdb_vector vector = duckdb_data_chunk_get_vector(output, i);
        if (column->type.nullable) duckdb_vector_ensure_validity_writable(vector);
        *column = vector_of(vector, column->type);
    }
    Diag diag;
    if (!lanes_read(site->lanes, lane->lane, &lane->batch, &latest_order, &diag)) {
        duckdb_function_set_error(info, request_fail(r, &diag, site->pos));
        return;
    }

    duckdb_data_chunk_set_size(output, lane->batch.rows);
}

void register_table_function(Engine *engine, const char *name, TableCallbacks callbacks) {
    duckdb_table_function function = duckdb_create_table_function();
    duckdb_logical_type place = logical_type(TYPE(INT32));
    duckdb_table_function_set_name(function,
                                   str_format(engine->arena, "%s_%d", name, engine->number).ptr);
    duckdb_table_function_add_parameter(function, place);
    duckdb_table_function_set_extra_info(function, engine, NULL);
    duckdb_table_function_supports_projection_pushdown(function, true);
    duckdb_table_function_set_bind(function, callbacks.bind);
    duckdb_table_function_set_init(function, callbacks.start);
    duckdb_table_function_set_local_init(function, callbacks.open_lane);
    duckdb_table_function_set_function(function, callbacks.read);
    duckdb_register_table_function(engine->connection, function);
    duckdb_destroy_logical_type(&place);
    duckdb_destroy_table_function(&function);
}

void register_source_function(Engine *engine) {
    register_table_function(engine, "source",
                            (TableCallbacks){bind_source, start_source, open_lane, read_source});
}
