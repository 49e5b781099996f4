// Finds the groupings by text that has few spellings. DuckDB groups a dictionary's entries and not
// its rows, but cannot keep a dictionary through a collation's kernel. So it pays to group by the
// spellings first.
#include "plan/passes.h"
#include "table/writer.h"

enum { LEAST_ROWS = 100000, LEAST_ROWS_IN_A_GROUP = 16, LEAST_ENTRY_BYTES = 4 };

// The scan whose column reaches `rel` unchanged as the field at `*place`, or null. Gives its place.
static const Rel *scan_behind(const Rel *rel, int *place) {
    if (rel->kind == REL_TABLE) return rel;
    if (rel->kind == REL_PROJECT) {
        const Expr *e = rel->exprs.items[*place];
        if (e->kind != EXPR_COLUMN) return NULL;
        *place = fields_find(rel->inputs.items[0]->fields, e->column);
        return *place < 0 ? NULL : scan_behind(rel->inputs.items[0], place);
    }
    if (rel->kind != REL_FILTER) return NULL;
    return scan_behind(rel->inputs.items[0], place);
}

// At most, judging by the size of its dictionary.
static double count_values(const ChunkPlace *chunk, uint64_t rows) {
    if (chunk->data_offset <= chunk->offset) return (double)rows;
    return (double)(chunk->data_offset - chunk->offset) / LEAST_ENTRY_BYTES;
}

// The largest file stands for them all. A failure is left for the scan to report.
static bool has_few_values(Arena *arena, Store *store, const Rel *scan, Ints places) {
    const DataFile *data = scan->notes->scan.files.items[0].file;
    EACH (kept, scan->notes->scan.files) {
        if (kept->file->rows > data->rows) data = kept->file;
    }
    InFile *file;
    Footer footer = {0};
    Diag *unused = NEW(arena, Diag);
    TRY(is_own_file(data) &&
        store_open_known(store, known_data_file(arena, scan->table, data), READ_FOOTER_FIRST, arena,
                         &file, unused) &&
        footer_read(arena, file, &footer, unused));
    double groups = 0;
    EACH (group, footer.groups) {
        double combinations = 1;
        EACH (place, places) {
            int leaf;
            TRY(find_file_column(scan->table, data, &footer, *place, &leaf, &(Value){0}));
            if (leaf >= 0) combinations *= count_values(&group->chunks.items[leaf], group->rows);
        }
        groups += combinations;
    }
    return groups * LEAST_ROWS_IN_A_GROUP <= (double)footer.rows;
}

// The scan that all the keys are columns of, or null.
static const Rel *scan_of_keys(Arena *arena, const Rel *group, Ints *places) {
    const Rel *input = group->inputs.items[0], *scan = NULL;
    for (size_t i = 0; i < group->key_count; i++) {
        const Expr *key = expr_spelling(group->exprs.items[i]);
        int place = key->kind == EXPR_COLUMN ? fields_find(input->fields, key->column) : -1;
        if (place < 0 || !(scan = scan_behind(input, &place)) ||
            place >= (int)scan->table->columns.count)
            return NULL;
        APPEND(arena, places, place);
    }
    return scan;
}

static bool may_group_twice(const Rel *group) {
    bool is_collated = false;
    for (size_t i = 0; i < group->exprs.count; i++) {
        const Expr *e = group->exprs.items[i];
        TRY(i < group->key_count || aggregate_merges(e));
        is_collated |= expr_spelling(e) != e;
    }
    return is_collated && !group->outer.count;
}

void note_few_spellings(Rel *group, Store *store) {
    if (!may_group_twice(group)) return;
    Arena *arena = arena_open(NULL);
    Ints places = {0};
    const Rel *scan = scan_of_keys(arena, group, &places);
    group->notes->has_few_spellings = scan && scan->notes->scan.rows >= LEAST_ROWS &&
                                      is_flat(scan->table) &&
                                      has_few_values(arena, store, scan, places);
    arena_close(arena);
}
