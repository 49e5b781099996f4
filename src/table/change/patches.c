#include "table/change/patches.h"

#include "table/change/changer.h"
#include "table/sort/intake.h"

struct Patches {
    Arena *arena;
    Runtime *runtime;
    const Table *table;
    RowFormat format;
    RowPacker **packers;
    Sorter *sorter;
    atomic_size_t count;  // Of those not yet given back.
    TakePatches *take;
    void *context;
};

static bool is_among(Key key, Ints columns) {
    EACH (part, key) {
        if (ints_contain(columns, part->column)) return true;
    }
    return false;
}

bool table_takes_patches(const Table *table, Ints columns) {
    const Layout *layout = &table->layout;
    TRY(columns.count && !layout->deletion_vectors && is_flat(table));
    TRY(!is_among(layout->distribution_key, columns) && !is_among(layout->clustered, columns));
    TRY(!layout->ranges.partitioned || !ints_contain(columns, layout->ranges.column));
    EACH (column, layout->partition_columns) TRY(!ints_contain(columns, *column));
    EACH (file, table->files) TRY(is_own_file(file));
    return true;
}

// A packed row leaves partition columns out, so the other columns pass for those.
Patches *patches_open(Arena *arena, Runtime *runtime, const TableTarget *target, Ints columns) {
    Layout others = {0};
    for (int i = 0; i < (int)target->table->columns.count; i++) {
        if (!ints_contain(columns, i)) APPEND(arena, &others.partition_columns, i);
    }
    Patches *p = NEW(arena, Patches);
    *p = (Patches){.arena = arena,
                   .runtime = runtime,
                   .table = target->table,
                   .format = row_format_make(arena, target->table->columns, &others),
                   .packers = NEW_ARRAY(arena, RowPacker *, runtime->threads),
                   .sorter = sorter_open(arena, runtime, target->store, false, NULL, NULL)};
    for (int i = 0; i < runtime->threads; i++)
        p->packers[i] = packer_open(arena_open(arena), runtime, &p->format, i);
    return p;
}

typedef struct {
    const uint16_t *rows;
    const int64_t *ids;
} RowIds;

static void place_by_id(const void *context, int worker, RowRefs refs, size_t first) {
    (void)worker;
    const RowIds *chosen = context;
    for (size_t i = 0; i < refs.count; i++)
        refs.items[i].key = (uint64_t)chosen->ids[chosen->rows[first + i]];
}

bool patches_add(Patches *p, int worker, Selection selection, const int64_t *ids, Diag *diag) {
    if (!selection.count) return true;
    p->count += selection.count;
    Intake intake = {p->runtime,
                     p->table,
                     p->sorter,
                     p->packers[worker],
                     worker,
                     place_by_id,
                     &(RowIds){selection.rows, ids}};
    return take_rows_in(intake, selection, diag);
}

const RowFormat *patches_format(const Patches *p) { return &p->format; }

static bool give_sorted(void *patches, RowRefs rows, Diag *diag) {
    Patches *p = patches;
    p->count -= rows.count;
    return p->take(p->context, rows, !p->count, diag);
}

bool patches_drain(Patches *p, TakePatches *take, void *context, Diag *diag) {
    if (!p->count) return true;
    p->take = take;
    p->context = context;
    packers_publish(p->packers, p->arena, p->runtime, &p->format);
    return sorter_seal(p->sorter, diag) && sorter_drain(p->sorter, give_sorted, p, diag);
}
