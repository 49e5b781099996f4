// Runs tarn's kernels as DuckDB scalar functions: `function(site, arguments...)`.
#include "engine/internal.h"

typedef struct {
    Call call;  // First, so that `keep_text` can find the rest.
    duckdb_vector result;
} KernelCall;

// DuckDB 2.0 exports this; its checking twin would validate every string's UTF-8 again.
void duckdb_unsafe_vector_assign_string_element_len(duckdb_vector vector, idx_t index,
                                                    const char *text, idx_t length);

static void keep_text(Call *call, size_t row, Str text) {
    duckdb_unsafe_vector_assign_string_element_len(((KernelCall *)call)->result, row, text.ptr,
                                                   text.len);
}

// Refuses nulls where the function does, and passes the others on to the result.
static bool apply_nulls(Call *call) {
    const Function *function = call->function;
    for (size_t i = 0; i < call->arg_count; i++) {
        const uint64_t *valid = call->args[i].valid;
        if (valid && i < 32 && function->required >> i & 1 &&
            vector_has_null(&call->args[i], call->rows)) {
            diag_set(call->diag, E_NULL_VALUE, NOWHERE, "%s got a null", function->name);
            diag_hint(call->diag, "Test for null first, or give a default with ??.");
            return false;
        }
        for (size_t word = 0; valid && !function->sees_null && word * 64 < call->rows; word++)
            call->result.valid[word] &= valid[word];
    }
    return true;
}

static void run_kernel(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    Request *r = ((Engine *)duckdb_scalar_function_get_extra_info(info))->running;
    size_t rows = duckdb_data_chunk_get_size(input);
    if (!rows) return;
    const Expr *e = r->kernels.items[site_of(input)];
    Arena *arena = arena_open(NULL);
    Diag diag;
    duckdb_vector_ensure_validity_writable(output);
    KernelCall k = {{.function = e->function,
                     .args = site_arguments(arena, input, e->args),
                     .arg_count = e->args.count,
                     .rows = rows,
                     .result = vector_of(output, e->type),
                     .arena = arena,
                     .diag = &diag,
                     .keep_text = keep_text},
                    output};
    memset(k.call.result.valid, 0xFF, (rows + 63) / 64 * sizeof(uint64_t));
    if (!apply_nulls(&k.call) || !e->function->kernel(&k.call))
        duckdb_scalar_function_set_error(info, request_fail(r, &diag, e->pos));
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
