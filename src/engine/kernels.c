// Runs tarn's kernels as DuckDB scalar functions: `function(site, arguments...)`.
#include "engine/internal.h"
#include "expr/compute.h"

typedef struct {
    Call call;  // First, so that `keep_text` can find the rest.
    duckdb_vector result;
    char *spare, *spare_end;  // Room in the result's own memory.
} KernelCall;

// DuckDB 2.0 exports this; its checking twin would validate every string's UTF-8 again.
void duckdb_unsafe_vector_assign_string_element_len(duckdb_vector vector, idx_t index,
                                                    const char *text, idx_t length);

// DuckDB gives out a vector's memory only as a string, and slowly. So one long string is taken, and
// shared among many rows.
static void keep_text(Call *call, size_t row, Str text) {
    enum { BLOCK_BYTES = 16384 };
    static const char blank[BLOCK_BYTES];
    KernelCall *k = (KernelCall *)call;
    Cell *cell = RESULT(call, Cell) + row;
    if (text.len > (size_t)(k->spare_end - k->spare)) {
        bool shares = text.len < BLOCK_BYTES / 16;
        Str taken = shares ? (Str){blank, MIN(BLOCK_BYTES, text.len * (call->rows - row))} : text;
        duckdb_unsafe_vector_assign_string_element_len(k->result, row, taken.ptr, taken.len);
        if (!shares) return;
        k->spare = (char *)cell->ptr;
        k->spare_end = k->spare + taken.len;
    }
    *cell = (Cell){.same_len = (uint32_t)text.len, .ptr = memcpy(k->spare, text.ptr, text.len)};
    memcpy(cell->prefix, text.ptr, sizeof cell->prefix);
    k->spare += text.len;
}

static void run_kernel(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    Request *r = ((Engine *)duckdb_scalar_function_get_extra_info(info))->running;
    size_t rows = duckdb_data_chunk_get_size(input);
    if (!rows) return;
    const Expr *e = r->kernels.items[site_of(input)];
    Arena *arena = arena_open(NULL);
    Diag diag;
    duckdb_vector_ensure_validity_writable(output);
    KernelCall k = {.call = {.function = e->function,
                             .args = site_arguments(arena, input, e->args),
                             .arg_count = e->args.count,
                             .rows = rows,
                             .result = vector_of(output, e->type),
                             .arena = arena,
                             .diag = &diag,
                             .keep_text = keep_text},
                    .result = output};
    memset(k.call.result.valid, 0xFF, (rows + 63) / 64 * sizeof(uint64_t));
    if (!call_run(&k.call)) duckdb_scalar_function_set_error(info, request_fail(r, &diag, e->pos));
    arena_close(arena);
}

size_t site_of(duckdb_data_chunk input) {
    const int32_t *sites = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 0));
    return (size_t)sites[0];
}

Vector *site_arguments(Arena *arena, duckdb_data_chunk input, Exprs args) {
    Vector *vectors = NEW_ARRAY(arena, Vector, args.count);
    for (size_t i = 0; i < args.count; i++) {
        vectors[i] = vector_of(duckdb_data_chunk_get_vector(input, i + 1), args.items[i]->type);
        if (!vector_has_null(&vectors[i], duckdb_data_chunk_get_size(input)))
            vectors[i].valid = NULL;
    }
    return vectors;
}

void register_function(Engine *engine, const char *name, Type result, bool is_volatile,
                       duckdb_scalar_function_t run) {
    duckdb_scalar_function function = duckdb_create_scalar_function();
    duckdb_logical_type any = duckdb_create_logical_type(DUCKDB_TYPE_ANY),
                        returned = logical_type(result);
    duckdb_scalar_function_set_name(function, name);
    duckdb_scalar_function_set_varargs(function, any);
    duckdb_scalar_function_set_return_type(function, returned);
    duckdb_scalar_function_set_special_handling(function);  // It sets its own nulls.
    if (is_volatile) duckdb_scalar_function_set_volatile(function);
    duckdb_scalar_function_set_extra_info(function, engine, NULL);
    duckdb_scalar_function_set_function(function, run);
    duckdb_register_scalar_function(engine->connection, function);
    duckdb_destroy_logical_type(&any);
    duckdb_destroy_logical_type(&returned);
    duckdb_destroy_scalar_function(&function);
}

// A function's result type is fixed when it is registered, so there is one for each.
Str kernel_function(Request *r, Type result, bool is_volatile) {
    Engine *engine = r->engine;
    Str name = str_format(r->arena, "kernel_%d_%d_%d_%d", result.kind, result.precision,
                          result.scale, is_volatile);
    EACH (known, engine->kernel_functions) {
        if (str_equal(*known, name)) return name;
    }
    APPEND(engine->arena, &engine->kernel_functions, str_copy(engine->arena, name));
    register_function(engine, str_to_c(r->arena, name), result, is_volatile, run_kernel);
    return name;
}
