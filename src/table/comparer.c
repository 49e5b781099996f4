#include "table/comparer.h"

#include <stdlib.h>

#include "parquet/column_cursor.h"
#include "table/change/row_id.h"

enum { LEAST_ROWS_FOR_A_THREAD = 64 };

typedef struct {
    const Comparison *comparison;
    Candidate *candidates;
    size_t count, share_count;
} Shares;

typedef struct {
    int place;
    int leaf;        // Or -1 if it has one value throughout the file:
    Value constant;  // its partition's, or null because it was added later.
    uint64_t compared, different;
    double cost;  // Of finding one difference, in the current row group.
} Witness;

// Goes through one thread's share.
typedef struct {
    const Shares *shares;
    Diag *diag;
    Arena *file_arena;
    InFile *file;
    Footer footer;
    LIST(Witness) witnesses;
    ColumnCursor cursor;
} Comparer;

static bool open_file(Comparer *c, const DataFile *data, Diag *diag) {
    const Comparison *comparison = c->shares->comparison;
    Arena *arena = c->file_arena;
    arena_reset(arena);
    c->footer = (Footer){0};
    TRY(store_open_known(comparison->store, known_data_file(arena, comparison->table, data),
                         READ_FOOTER_FIRST, arena, &c->file, diag) &&
        footer_read(arena, c->file, &c->footer, diag));
    bool fits = c->footer.rows == (uint64_t)data->rows;
    EACH (w, c->witnesses)
        fits = fits && find_file_column(comparison->table, data, &c->footer, w->place, &w->leaf,
                                        &w->constant);
    return fits || fail_damaged(c->file, diag);
}

static int by_cost(const void *a, const void *b) {
    double first = ((const Witness *)a)->cost, second = ((const Witness *)b)->cost;
    return (first > second) - (first < second);
}

// Small chunks come first, unless the row groups before have shown where rows tend to differ.
static void order_witnesses(Comparer *c, const GroupPlace *group) {
    ByteRanges chunks = {0};
    EACH (w, c->witnesses) {
        w->cost = 0;
        if (w->leaf < 0) continue;
        const ChunkPlace *chunk = &group->chunks.items[w->leaf];
        w->cost = (double)chunk->size * (double)(w->compared + 2) / (double)(w->different + 1);
        APPEND(c->file_arena, &chunks, (ByteRange){chunk->offset, chunk->size});
    }
    in_file_expect(c->file, chunks, READ_AT_WILL);
    qsort(c->witnesses.items, c->witnesses.count, sizeof(Witness), by_cost);
}

static bool compare_column(Comparer *c, Witness *w, const GroupPlace *group, Candidate *first,
                           const Candidate *end) {
    const Comparison *comparison = c->shares->comparison;
    if (w->leaf >= 0) {
        c->cursor.reader.type = comparison->table->columns.items[w->place].type;
        column_cursor_start(&c->cursor, c->file, c->footer.leaves.items[w->leaf],
                            group->chunks.items[w->leaf]);
    }
    for (Candidate *candidate = first; candidate < end; candidate++) {
        if (candidate->differs) continue;
        Value old = w->constant, new = vector_get(&candidate->values[w->place], candidate->row);
        Wide room;
        TRY(w->leaf < 0 ||
            column_cursor_get(&c->cursor, row_id_place(candidate->id) - group->first_row, &room,
                              &old, c->diag));
        w->compared++;
        candidate->differs = value_compare(&old, &new);
        w->different += candidate->differs;
    }
    return true;
}

// Takes the candidates that lie in the file of the first.
static bool compare_file(Comparer *c, Candidate **next, const Candidate *end) {
    const Comparison *comparison = c->shares->comparison;
    const DataFile *data = &comparison->table->files.items[row_id_file((*next)->id)];
    TRY(open_file(c, data, c->diag));
    EACH (group, c->footer.groups) {
        int64_t end_id =
            first_row_id(comparison->table, data) + (int64_t)(group->first_row + group->rows);
        Candidate *first = *next;
        while (*next < end && (*next)->id < end_id) ++*next;
        if (first == *next) continue;
        TRY(runtime_check(comparison->runtime, c->diag));
        order_witnesses(c, group);
        EACH (w, c->witnesses) TRY(compare_column(c, w, group, first, *next));
    }
    return *next == end || &comparison->table->files.items[row_id_file((*next)->id)] != data ||
           fail_damaged(c->file, c->diag);
}

static bool compare_share(void *shares, size_t index, int worker, Diag *diag) {
    (void)worker;
    const Shares *s = shares;
    Arena *arena = arena_open(NULL);
    Comparer *c = CLONE(arena, (Comparer){s, diag, .file_arena = arena_open(arena)});
    column_cursor_open(&c->cursor, arena, &s->comparison->runtime->budget, TYPE(NULL));
    EACH (place, s->comparison->columns) APPEND(arena, &c->witnesses, (Witness){.place = *place});
    Candidate *next = s->candidates + s->count * index / s->share_count;
    const Candidate *end = s->candidates + s->count * (index + 1) / s->share_count;
    bool ok = true;
    while (ok && next < end) ok = compare_file(c, &next, end);
    arena_close(arena);
    return ok;
}

static int by_id(const void *a, const void *b) {
    int64_t first = ((const Candidate *)a)->id, second = ((const Candidate *)b)->id;
    return (first > second) - (first < second);
}

bool compare_with_stored(const Comparison *comparison, Candidate *candidates, size_t count,
                         Diag *diag) {
    if (!count) return true;
    qsort(candidates, count, sizeof *candidates, by_id);
    Runtime *runtime = comparison->runtime;
    Shares shares = {comparison, candidates, count,
                     MIN(1 + count / LEAST_ROWS_FOR_A_THREAD, (size_t)runtime->threads)};
    return runtime_parallel(runtime, shares.share_count, compare_share, &shares, diag);
}
