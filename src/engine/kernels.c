// Runs tarn's kernels as DuckDB scalar functions. DuckDB spells out a constant argument for every
// row of every call, so a request's first sites each have a function of their own and keep their
// constants here. The rest are called as `function(site, arguments...)`.
#include "engine/internal.h"
#include "expr/compute.h"
#include "expr/repeats.h"

enum { NAMED_SITES = 64, MEMOS_A_THREAD = 4 };

struct KernelSite {
    const Expr *call;
    Vector *constants;  // One for each argument, with no data if DuckDB passes it.
    size_t passed;      // How many it passes.
    Memos *memos;       // If that is one.
};

// A registered function. `site` is NAMED_SITES if the first argument gives it.
typedef struct {
    Engine *engine;
    size_t site;
} Registration;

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

static Vector argument_of(duckdb_data_chunk input, size_t place, Type type) {
    Vector vector = vector_of(duckdb_data_chunk_get_vector(input, place), type);
    if (!vector_has_null(&vector, duckdb_data_chunk_get_size(input))) vector.valid = NULL;
    return vector;
}

static void run_kernel(duckdb_function_info info, duckdb_data_chunk input, duckdb_vector output) {
    const Registration *registration = duckdb_scalar_function_get_extra_info(info);
    Request *r = registration->engine->running;
    size_t rows = duckdb_data_chunk_get_size(input), place = registration->site == NAMED_SITES;
    if (!rows) return;
    const KernelSite *site = &r->kernels.items[place ? site_of(input) : registration->site];
    const Expr *e = site->call;
    Arena *arena = arena_open(NULL);
    Vector *args = NEW_ARRAY(arena, Vector, e->args.count), *varying = NULL;
    for (size_t i = 0; i < e->args.count; i++) {
        args[i] = site->constants[i];
        if (!args[i].data)
            *(varying = &args[i]) = argument_of(input, place++, e->args.items[i]->type);
    }
    Diag diag;
    duckdb_vector_ensure_validity_writable(output);
    KernelCall k = {.call = {e->function, args, e->args.count, rows, vector_of(output, e->type),
                             arena, &diag, .keep_text = keep_text},
                    .result = output};
    memset(k.call.result.valid, 0xFF, (rows + 63) / 64 * sizeof(uint64_t));
    if (!(site->passed == 1 ? call_run_without_repeats(&k.call, varying, site->memos)
                            : call_run(&k.call)))
        duckdb_scalar_function_set_error(info, request_fail(r, &diag, e->pos));
    arena_close(arena);
}

size_t site_of(duckdb_data_chunk input) {
    const int32_t *sites = duckdb_vector_get_data(duckdb_data_chunk_get_vector(input, 0));
    return (size_t)sites[0];
}

Vector *site_arguments(Arena *arena, duckdb_data_chunk input, Exprs args) {
    Vector *vectors = NEW_ARRAY(arena, Vector, args.count);
    for (size_t i = 0; i < args.count; i++)
        vectors[i] = argument_of(input, i + 1, args.items[i]->type);
    return vectors;
}

void register_with(Engine *engine, void *context, const char *name, duckdb_logical_type returned,
                   bool is_volatile, duckdb_scalar_function_t run) {
    duckdb_scalar_function function = duckdb_create_scalar_function();
    duckdb_logical_type any = duckdb_create_logical_type(DUCKDB_TYPE_ANY);
    duckdb_scalar_function_set_name(function, name);
    duckdb_scalar_function_set_varargs(function, any);
    duckdb_scalar_function_set_return_type(function, returned);
    duckdb_scalar_function_set_special_handling(function);  // It sets its own nulls.
    if (is_volatile) duckdb_scalar_function_set_volatile(function);
    duckdb_scalar_function_set_extra_info(function, context, NULL);
    duckdb_scalar_function_set_function(function, run);
    duckdb_register_scalar_function(engine->connection, function);
    duckdb_destroy_logical_type(&any);
    duckdb_destroy_logical_type(&returned);
    duckdb_destroy_scalar_function(&function);
}

void register_function(Engine *engine, const char *name, Type result, bool is_volatile,
                       duckdb_scalar_function_t run) {
    register_with(engine, engine, name, logical_type(result), is_volatile, run);
}

// A function's result type is fixed when it is registered, so there is one for each.
static Str kernel_function(Request *r, const Expr *e, size_t site) {
    Engine *engine = r->engine;
    bool is_volatile = e->can_fail || e->varies;
    Str name = str_format(r->arena, "kernel_%d_%zu_%d_%d_%d_%d", engine->number, site, e->type.kind,
                          e->type.precision, e->type.scale, is_volatile);
    EACH (known, engine->kernel_functions) {
        if (str_equal(*known, name)) return name;
    }
    APPEND(engine->arena, &engine->kernel_functions, str_copy(engine->arena, name));
    register_with(engine, CLONE(engine->arena, (Registration){engine, site}),
                  str_to_c(r->arena, name), logical_type(e->type), is_volatile, run_kernel);
    return name;
}

static Vector constant_vector(Arena *arena, const Expr *constant) {
    Vector vector = vector_new(arena, constant->type, BATCH_ROWS);
    for (size_t row = 0; row < BATCH_ROWS; row++) vector_set(&vector, row, &constant->value);
    if (!constant->value.null) vector.valid = NULL;
    return vector;
}

// Equal calls that cannot fail share a site, so that DuckDB computes them once.
static size_t find_site(Request *r, const Expr *e) {
    size_t number = r->kernels.count;
    for (size_t i = 0; !e->can_fail && i < MIN(number, NAMED_SITES); i++) {
        if (expr_equal(r->kernels.items[i].call, e)) return i;
    }
    KernelSite site = {e, NEW_ARRAY(r->arena, Vector, e->args.count), .passed = e->args.count};
    for (size_t i = 0; number < NAMED_SITES && e->has_column && i < e->args.count; i++) {
        if (e->args.items[i]->kind != EXPR_CONSTANT) continue;
        site.constants[i] = constant_vector(r->arena, e->args.items[i]);
        site.passed--;
    }
    int threads = r->engine->runtime->threads;
    if (!number) r->memos_allowed = MEMOS_A_THREAD * threads;
    if (site.passed == 1) site.memos = memos_open(r->arena, threads, &r->memos_allowed);
    APPEND(r->arena, &r->kernels, site);
    return number;
}

// Writes all before the arguments, and tells whether a comma must follow.
static bool open_call(Request *r, const Expr *e, size_t number) {
    bool separate = number >= NAMED_SITES || !e->args.count;
    Str name = kernel_function(r, e, separate ? NAMED_SITES : number);
    SQL(r, "%.*s(", STR_ARG(name));
    if (separate) SQL(r, "%zu", number);
    return separate;
}

void sql_open_kernel(Request *r, const Function *function, Type from, Type to) {
    Exprs args = EXPRS(r->arena, expr_column(r->arena, 0, from, NOWHERE));
    const Expr *e = expr_call(r->arena, function, to, args, NOWHERE);
    if (open_call(r, e, find_site(r, e))) SQL(r, ", ");
}

void sql_kernel(Request *r, const Expr *e) {
    size_t number = find_site(r, e);
    const Vector *constants = r->kernels.items[number].constants;
    bool separate = open_call(r, e, number);
    for (size_t i = 0; i < e->args.count; i++) {
        if (constants[i].data) continue;
        if (separate) SQL(r, ", ");
        sql_item(r, e->args.items[i]);
        separate = true;
    }
    SQL(r, ")");
}
