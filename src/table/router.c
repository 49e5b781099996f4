#include "table/router.h"

#include <pthread.h>

#include "catalog/ranges.h"
#include "convert/format.h"
#include "parquet/dictionary.h"
#include "table/sort/row_ref.h"

enum { STRAY = UINT32_MAX, SEEN_BITS = 11 };

struct Router {
    Arena *arena;
    Budget *budget;
    const TableTarget *target;
    const Layout *layout;
    RangeMap ranges;
    SortKeyFormat key;
    pthread_mutex_t lock;  // Taken only where rows can add partitions.
    Dictionary keys;       // Numbered as `partitions` are.
    Tuples partitions;
    uint32_t stray_partition;
};

static Str key_of_row(const Router *router, const Vector *columns, size_t row, Buffer *space) {
    space->len = 0;
    sort_key_append(&router->key, columns, row, space);
    return buffer_str(space);
}

static void set_partition(const Router *router, Vector *columns, size_t row, Values partition) {
    for (size_t i = 0; i < partition.count; i++) {
        Vector *column = &columns[router->layout->partition_columns.items[i]];
        column->valid[row / 64] |= (uint64_t)1 << row % 64;
        vector_set(column, row, &partition.items[i]);
    }
}

static Values partition_of_row(const Router *router, const Vector *columns, size_t row,
                               Arena *arena) {
    Values partition = {0};
    EACH (column, router->layout->partition_columns)
        APPEND(arena, &partition, value_copy(arena, vector_get(&columns[*column], row)));
    return partition;
}

// `columns` are one row's scratch vectors.
static uint32_t declare(Router *router, Values partition, Vector *columns, Buffer *space) {
    set_partition(router, columns, 0, partition);
    uint32_t number = dictionary_add(&router->keys, key_of_row(router, columns, 0, space), 0);
    if (number == router->partitions.count) APPEND(router->arena, &router->partitions, partition);
    return number;
}

static bool check_partition_count(const Router *router, Diag *diag) {
    return router->partitions.count <= MOST_PARTITIONS ||
           FAIL(diag, E_LIMIT, NOWHERE, "table '%.*s' would have more than %d partitions",
                STR_ARG(router->target->table->name.table), MOST_PARTITIONS);
}

static bool declare_partitions(Router *router, Diag *diag) {
    Columns all = router->target->table->columns;
    Vector *columns = NEW_ARRAY(router->arena, Vector, all.count);
    EACH (i, router->layout->partition_columns)
        columns[*i] = vector_new(router->arena, all.items[*i].type, 1);
    Buffer *space = NEW(router->arena, Buffer);
    buffer_open(space, router->arena, router->budget);
    EACH (partition, router->layout->partitions) declare(router, *partition, columns, space);
    size_t declared = router->partitions.count;
    if (router->target->stray == STRAY_MOVED && router->layout->declares_partitions) {
        router->stray_partition = declare(router, router->target->stray_partition, columns, space);
        if (router->stray_partition == declared)
            return FAIL(diag, E_INVALID, NOWHERE,
                        "table '%.*s' lacks the partition to move rows to",
                        STR_ARG(router->target->table->name.table));
    }
    return check_partition_count(router, diag);
}

bool router_open(Arena *arena, Runtime *runtime, const TableTarget *target, const Layout *layout,
                 Router **out, Diag *diag) {
    Router *router = *out = CLONE(arena, (Router){.arena = arena,
                                                  .budget = &runtime->budget,
                                                  .target = target,
                                                  .layout = layout,
                                                  .lock = PTHREAD_MUTEX_INITIALIZER});
    if (!layout->partition_columns.count) {
        router->ranges = range_map(arena, &layout->ranges);
        for (size_t i = 0; i < range_count(&layout->ranges); i++)
            APPEND(arena, &router->partitions, (Values){0});
        return true;
    }
    Key key = {0};
    EACH (column, layout->partition_columns) APPEND(arena, &key, (KeyColumn){.column = *column});
    router->key = sort_key_make(arena, key, target->table->columns);
    dictionary_open(&router->keys, arena, router->budget, 0);
    return declare_partitions(router, diag);
}

Tuples router_partitions(const Router *router) { return router->partitions; }

static bool add_partition(Router *router, const Vector *columns, size_t row, Diag *diag) {
    EACH (column, router->layout->partition_columns) {
        const Vector *vector = &columns[*column];
        if (!type_has_cells(vector->type) || vector_is_null(vector, row) ||
            vector_text(vector, row).len)
            continue;
        diag_set(diag, E_INVALID, NOWHERE, "partition column '%.*s' cannot hold an empty string",
                 STR_ARG(router->target->table->columns.items[*column].name));
        diag_hint(diag, "Delta Lake reads an empty partition value back as null.");
        return false;
    }
    APPEND(router->arena, &router->partitions,
           partition_of_row(router, columns, row, router->arena));
    return check_partition_count(router, diag);
}

static bool find_partition(Router *router, const Vector *columns, size_t row, Buffer *space,
                           uint32_t *out, Diag *diag) {
    Str key = key_of_row(router, columns, row, space);
    uint32_t *slot = dictionary_probe(&router->keys, key, 0);
    *out = *slot ? *slot - 1 : STRAY;
    if (*slot || router->layout->declares_partitions) return true;
    TRY(add_partition(router, columns, row, diag));
    *out = dictionary_insert(&router->keys, slot, key);
    return true;
}

// Within a batch, equal bytes in a vector are equal values. So with one partition column, most
// rows take the partition of an earlier row, and need no key.
SPECIALIZED bool look_up_as(Router *router, const Batch *batch, size_t width, Buffer *space,
                            uint32_t *partitions, Diag *diag) {
    const Vector *column = &batch->columns[router->layout->partition_columns.items[0]];
    const char *data = column->data;
    uint16_t seen[1 << SEEN_BITS] = {0};  // By hash: a row, from 1.
    for (size_t row = 0; row < batch->rows; row++) {
        if (width && !vector_is_null(column, row)) {
            Str value = {data + row * width, width};
            uint16_t *earlier = &seen[dictionary_hash(value, width) >> (64 - SEEN_BITS)];
            if (LIKELY(*earlier && !memcmp(data + (*earlier - 1) * width, value.ptr, width))) {
                partitions[row] = partitions[*earlier - 1];
                continue;
            }
            *earlier = (uint16_t)(row + 1);
        }
        TRY(find_partition(router, batch->columns, row, space, &partitions[row], diag));
    }
    return true;
}

static bool look_up(Router *router, const Batch *batch, Arena *arena, uint32_t *partitions,
                    Diag *diag) {
    Ints columns = router->layout->partition_columns;
    Buffer *space = NEW(arena, Buffer);
    buffer_open(space, arena, router->budget);
    bool ok, may_add = !router->layout->declares_partitions;
    if (may_add) pthread_mutex_lock(&router->lock);
    switch (columns.count == 1 ? type_width(batch->columns[columns.items[0]].type) : 0) {
    case 4: ok = look_up_as(router, batch, 4, space, partitions, diag); break;
    case 8: ok = look_up_as(router, batch, 8, space, partitions, diag); break;
    case 16: ok = look_up_as(router, batch, 16, space, partitions, diag); break;
    default: ok = look_up_as(router, batch, 0, space, partitions, diag);
    }
    if (may_add) pthread_mutex_unlock(&router->lock);
    return ok;
}

// The batch is borrowed, so rows are moved in a copy of its partition columns.
static Vector *copy_partition_columns(const Router *router, const Batch *batch, Arena *arena) {
    Vector *columns = arena_copy(arena, batch->columns, batch->column_count * sizeof *columns);
    EACH (i, router->layout->partition_columns) {
        const Vector *old = &batch->columns[*i];
        columns[*i] = vector_new(arena, old->type, batch->rows);
        memcpy(columns[*i].data, old->data, batch->rows * type_width(old->type));
        if (old->valid) memcpy(columns[*i].valid, old->valid, (batch->rows + 7) / 8);
    }
    return columns;
}

static bool refuse_stray(const Router *router, const Batch *batch, size_t row, Arena *arena,
                         Diag *diag) {
    Builder shown = {.arena = arena};
    Values partition = partition_of_row(router, batch->columns, row, arena);
    EACH (value, partition) {
        if (shown.len) builder_add(&shown, STR(", "));
        builder_add(&shown, value->null ? STR("null")
                                        : str_format(arena, "%s",
                                                     diag_show(format_value(arena, value)).text));
    }
    diag_set(diag, E_INVALID, NOWHERE, "table '%.*s' has no partition (%.*s)",
             STR_ARG(router->target->table->name.table), STR_ARG(builder_str(&shown)));
    diag_hint(diag, "Add the partition with ALTER TABLE, or use ON INTEGRITY VIOLATION.");
    return false;
}

bool router_route(Router *router, const Batch *batch, Arena *arena, Routed *out, Diag *diag) {
    uint16_t *rows = NEW_ARRAY(arena, uint16_t, batch->rows);
    uint32_t *partitions = NEW_ARRAY(arena, uint32_t, batch->rows);
    if (router->key.parts.count) TRY(look_up(router, batch, arena, partitions, diag));
    if (router->ranges.keys.count) {
        ranges_of_rows(&router->ranges, &batch->columns[router->ranges.ranges.column], batch->rows,
                       arena, partitions);
    }
    Vector *moved = NULL;
    size_t kept = 0;
    for (size_t row = 0; row < batch->rows; row++) {
        uint32_t partition = partitions[row];
        if (partition == STRAY) {
            StrayAction action = router->target->stray;
            if (action == STRAY_FAILS) return refuse_stray(router, batch, row, arena, diag);
            if (action == STRAY_IGNORED) continue;
            if (!moved) moved = copy_partition_columns(router, batch, arena);
            set_partition(router, moved, row, router->target->stray_partition);
            partition = router->stray_partition;
        }
        rows[kept] = (uint16_t)row;
        partitions[kept++] = group_of(partition, 0);
    }
    *out = (Routed){{moved ? moved : batch->columns, rows, kept}, partitions};
    return true;
}
