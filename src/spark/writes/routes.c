// Says where a table's rows should go, so that its files are few and each holds few buckets.
#include <math.h>

#include "catalog/bucket.h"
#include "plan/stages.h"
#include "spark/writes/internal.h"
#include "table/change/row_id.h"
#include "table/router.h"
#include "table/sort/row_ref.h"

// Bytes are those of plain values.
enum { TEXT_BYTES = 16, RUN_BYTES = 128 << 20, LEAST_FILE_BYTES = 8 << 20, MOST_RUNS = 1 << 12 };
// Each vertex that keeps its rows gives every bucket one more file to be read from.
enum { MOST_FILES_FOR_A_BUCKET = 16 };

// Numbers a row's partition, and its run of buckets there.
typedef struct {
    Function function;  // First, so that its kernel can find the rest.
    TableTarget target;
    Ints columns;  // Of its arguments. If the table has no key, the last stands for one.
    int runs;
    Router *router;  // Null if partitions are not declared, and so have no numbers.
} Placer;

double estimate_bytes(const Table *table, double rows) {
    size_t width = 0;
    EACH (column, table->columns)
        width += type_has_cells(column->type) ? TEXT_BYTES : type_width(column->type);
    return rows * (double)width;
}

static bool is_partitioned(const Layout *layout) {
    return layout->partition_columns.count || layout->ranges.partitioned;
}

static Ints partitioning_columns(Arena *arena, const Layout *layout) {
    Ints columns = {0};
    EACH (column, layout->partition_columns) APPEND(arena, &columns, *column);
    if (layout->ranges.partitioned) APPEND(arena, &columns, layout->ranges.column);
    return columns;
}

static bool is_constant(const Rel *rows, size_t place) {
    if (rows->kind == REL_UNION && rows->inputs.count == 1) rows = rows->inputs.items[0];
    return rows->kind == REL_PROJECT && rows->exprs.items[place]->kind == EXPR_CONSTANT;
}

static size_t partitions_at_most(const Write *write) {
    const Table *table = write_table(write);
    bool is_fixed = write->kind == WRITE_TABLE && !table->layout.ranges.partitioned;
    EACH (column, table->layout.partition_columns)
        is_fixed = is_fixed && is_constant(write->rows, (size_t)*column);
    return is_fixed ? 1 : MAX(partition_count(table), 1);
}

// Nothing tells whether rows are for one partition or for all. The mean errs least either way.
size_t partitions_filled(const Write *write) {
    return (size_t)sqrt((double)partitions_at_most(write));
}

static uint64_t hash_arguments(const Call *call, size_t first, size_t count, size_t row) {
    uint64_t hash = 0;
    for (size_t i = first; i < first + count; i++) {
        Value value = vector_get(&call->args[i], row);
        hash = hash * 31 + bucket_hash((Values){&value, 1, 1});
    }
    return hash >> 32;
}

// A row with no partition is left to whichever writer gets it.
static bool number_partitions(const Placer *p, Call *call, const Batch *batch) {
    int64_t *numbers = RESULT(call, int64_t);
    size_t columns = p->target.table->layout.partition_columns.count;
    for (size_t row = 0; row < call->rows; row++)
        numbers[row] = p->router ? 0 : (int64_t)hash_arguments(call, 0, columns, row);
    Routed routed = {0};
    TRY(!p->router || router_route(p->router, batch, call->arena, &routed, call->diag));
    for (size_t i = 0; i < routed.selection.count; i++)
        numbers[routed.selection.rows[i]] = group_partition(routed.groups[i]);
    return true;
}

static void add_runs(const Placer *p, Call *call, const Batch *batch) {
    const Layout *layout = &p->target.table->layout;
    uint16_t rows[BATCH_ROWS], buckets[BATCH_ROWS];
    bool has_key = layout->distribution_key.count;
    for (size_t row = 0; row < call->rows; row++) rows[row] = (uint16_t)row;
    if (has_key) buckets_of_rows(layout, batch->columns, rows, call->rows, buckets);
    for (size_t row = 0; row < call->rows; row++) {
        int run = has_key ? vertex_of_bucket(buckets[row], layout->buckets, p->runs)
                          : (int)(hash_arguments(call, call->arg_count - 1, 1, row) % p->runs);
        RESULT(call, int64_t)[row] = RESULT(call, int64_t)[row] * p->runs + run;
    }
}

static bool place_rows(Call *call) {
    const Placer *p = (const Placer *)call->function;
    size_t width = p->target.table->columns.count;
    Batch batch = {NEW_ARRAY(call->arena, Vector, width), width, call->rows};
    for (size_t i = 0; i < call->arg_count; i++) batch.columns[p->columns.items[i]] = call->args[i];
    TRY(number_partitions(p, call, &batch));
    if (p->runs > 1) add_runs(p, call, &batch);
    return true;
}

// What makes this fail makes the writer fail too, which then says why.
static void open_router(Arena *arena, Runtime *runtime, Placer *p) {
    const Layout *layout = &p->target.table->layout;
    if ((layout->partition_columns.count && !layout->declares_partitions) ||
        !router_open(arena_open(arena), runtime, &p->target, layout, &p->router, &(Diag){0}))
        p->router = NULL;
}

static void wire_placer(Wire *w, void *placer) {
    Placer *p = placer;
    WIRE_STRUCT(Placer, WIRE_AS(w, p->function, wire_function_members),
                WIRE_AS(w, p->target, wire_table_target), WIRE_AS(w, p->columns, wire_ints),
                WIRE_NUMBER(w, p->runs), WIRE_OMIT(p->router));
    if (wire_reads(w) && wire_ok(w)) open_router(wire_arena(w), wire_end(w)->runtime, p);
}

static Ints placing_columns(Arena *arena, const Table *table) {
    Ints columns = partitioning_columns(arena, &table->layout);
    EACH (part, table->layout.distribution_key) APPEND(arena, &columns, part->column);
    if (table->layout.distribution_key.count) return columns;
    int other = 0;
    while (other + 1 < (int)table->columns.count && ints_contain(columns, other)) other++;
    APPEND(arena, &columns, other);
    return columns;
}

static const Expr *place_of_row(Arena *arena, const Environment *environment, const Write *write,
                                const Table *table, double rows) {
    static const Portable portable = {sizeof(Placer), wire_placer};
    const Field *values = write->rows->fields.items + first_value(write);
    double runs = estimate_bytes(table, rows) / (double)partitions_filled(write) / RUN_BYTES;
    int most = table->layout.distribution_key.count ? table->layout.buckets : MOST_RUNS;
    Placer *p = NEW(arena, Placer);
    *p = (Placer){{"partition and buckets", .kernel = place_rows, .sees_null = true, .safe = true,
                   .portable = &portable},
                  {.table = table,
                   .stray = write->table.stray == STRAY_MOVED ? STRAY_MOVED : STRAY_IGNORED,
                   .stray_partition = write->table.stray_partition},
                  placing_columns(arena, table),
                  .runs = (int)MIN(runs + 1, most)};
    open_router(arena, environment->runtime, p);
    Exprs args = {0};
    EACH (column, p->columns) APPEND(arena, &args, field_expr(arena, values[*column]));
    return expr_call(arena, &p->function, TYPE(INT64), args, write->pos);
}

Route route_inserts(Arena *arena, const Environment *environment, const Write *write,
                    const Table *table, double rows) {
    const Layout *layout = &table->layout;
    bool has_key = layout->distribution_key.count;
    if (!has_key && !is_partitioned(layout)) return (Route){.kind = ROUTE_ANYWHERE};
    double files =
        estimate_bytes(table, rows) / (double)partitions_at_most(write) / LEAST_FILE_BYTES;
    Route route = {.is_optional = true,
                   .most_staying = (int)MIN(files, has_key ? MOST_FILES_FOR_A_BUCKET : INT32_MAX)};
    if (partitions_at_most(write) > 1 ||
        (is_partitioned(layout) && !layout->declares_partitions && !layout->ranges.partitioned)) {
        route.kind = ROUTE_BY_NUMBER;
        route.keys = EXPRS(arena, place_of_row(arena, environment, write, table, rows));
        return route;
    }
    if (!has_key) return (Route){.kind = ROUTE_ANYWHERE};
    route.kind = ROUTE_BY_BUCKETS;
    route.layout = layout;
    route.layout_id = layout_id(layout, table->columns);
    EACH (part, layout->distribution_key)
        APPEND(arena, &route.keys,
               field_expr(arena,
                          write->rows->fields.items[first_value(write) + (size_t)part->column]));
    return route;
}

static bool find_files(Call *call) {
    EACH_ROW (row, call)
        RESULT(call, int64_t)[row] = (int64_t)row_id_file(ARG(call, 0, int64_t)[row]);
    return true;
}

// However few the changes are, each may have a file rewritten.
static double bytes_to_rewrite(const Table *table, double rows) {
    double bytes = 0;
    EACH (file, table->files) bytes += (double)file->size;
    return table->layout.deletion_vectors
               ? 0
               : bytes * MIN(rows / (double)MAX(table->files.count, 1), 1);
}

Route route_changes(Arena *arena, const Environment *environment, const Write *write,
                    const Table *table, double rows) {
    static const Function file_of = {"file", .kernel = find_files, .safe = true};
    Fields fields = write->rows->fields;
    bool has_values = fields.count > CHANGE_NEW_VALUES;
    if (has_values && !table->files.count)
        return route_inserts(arena, environment, write, table, rows);
    const Expr *old_row = field_expr(arena, fields.items[CHANGE_OLD_ROW]);
    const Expr *number =
        expr_call(arena, &file_of, old_row->type, EXPRS(arena, old_row), write->pos);
    if (old_row->type.nullable) {
        const Expr *otherwise = has_values ? place_of_row(arena, environment, write, table, rows)
                                           : expr_count(arena, 0);
        number = expr_coalesce(arena, TYPE(INT64), EXPRS(arena, number, otherwise), write->pos);
    }
    return (Route){ROUTE_BY_NUMBER, EXPRS(arena, number),
                   .other_bytes = bytes_to_rewrite(table, rows)};
}
