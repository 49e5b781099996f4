// The ledger of NEW FILES: tells which files have content that the target has not loaded.
#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "load/ledger.h"

// The ledger's columns. sys.tarn_loaded_files shows those before ENTRY_MODIFIED_NS.
enum {
    ENTRY_PATH,
    ENTRY_SIZE,
    ENTRY_MODIFIED,
    ENTRY_ROWS,
    ENTRY_LOADED_AT,
    ENTRY_MODIFIED_NS,
    ENTRY_HASH,
    ENTRY_COLUMNS,
    ENTRY_ROW_ID = ENTRY_COLUMNS,  // Of one that was read.
};

static Columns entry_columns(Arena *arena) {
    static const struct {
        const char *name;
        TypeKind kind;
    } all[ENTRY_COLUMNS] = {{"path", TYPE_STRING},         {"size", TYPE_INT64},
                            {"modified", TYPE_TIMESTAMP},  {"rows", TYPE_INT64},
                            {"loaded_at", TYPE_TIMESTAMP}, {"modified_ns", TYPE_INT64},
                            {"hash", TYPE_STRING}};
    Columns columns = {0};
    for (size_t i = 0; i < ENTRY_COLUMNS; i++)
        APPEND(arena, &columns, (Column){.name = str_from(all[i].name), .type.kind = all[i].kind});
    return columns;
}

static int by_path(const void *a, const void *b) {
    return str_compare(((const Values *)a)->items[ENTRY_PATH].text,
                       ((const Values *)b)->items[ENTRY_PATH].text);
}

static bool read_entries(Load *l, Tuples *out) {
    const Table *table;
    *out = (Tuples){0};
    TRY(find_table(l->binder, hidden_name(l, "files"), &table));
    if (!table || !table->files.count) return true;
    TRY(fetch_rows(l->binder, rel_numbered_scan(l->binder->maker, table, l->pos), out));
    if (out->count) qsort(out->items, out->count, sizeof *out->items, by_path);
    return true;
}

static const Value *find_entry(Tuples entries, const TextFile *file) {
    Values wanted = {&file->constants.items[FACT_PATH], 1, 1};
    const Values *found =
        entries.count ? bsearch(&wanted, entries.items, entries.count, sizeof wanted, by_path)
                      : NULL;
    return found ? found->items : NULL;
}

static bool hash_content(Load *l, Arena *scratch, Str path, Str *out) {
    enum { BLOCK_BYTES = 256 << 10 };
    const Environment *e = l->host->environment;
    InFile *file;
    TRY(store_open_file(e->store, path, scratch, &file, l->diag));
    uint64_t size = in_file_size(file);
    char *block = arena_alloc(scratch, MIN(size, BLOCK_BYTES));
    XXH3_state_t state = {0};
    XXH3_128bits_reset(&state);
    for (uint64_t done = 0; done < size; done += BLOCK_BYTES) {
        size_t part = MIN(size - done, BLOCK_BYTES);
        TRY(runtime_check(e->runtime, l->diag) && in_file_read(file, done, block, part, l->diag));
        XXH3_128bits_update(&state, block, part);
    }
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    *out = str_format(l->arena, "%016llx%016llx", (unsigned long long)hash.high64,
                      (unsigned long long)hash.low64);
    return true;
}

static bool is_as_listed(Load *l, const TextFile *file, bool *out) {
    Entry now;
    TRY(store_stat(l->host->environment->store, file->path, &now, l->diag));
    *out = now.kind == ENTRY_FILE && now.size == file->size && now.modified_ns == file->modified_ns;
    return true;
}

static bool examine(Load *l, Arrivals *arrivals, TextFile file, const Value *entry) {
    Arena *scratch = arena_open(l->arena);
    Arrival *arrival = CLONE(l->arena, (Arrival){.file = file, .entry = entry});
    bool is_still, ok = hash_content(l, scratch, file.path, &arrival->hash);
    arena_close(scratch);
    TRY(ok && is_as_listed(l, &file, &is_still));
    if (!is_still) {
        runtime_warn(l->host->environment->runtime,
                     "%s is being written, and waits for a later run", diag_show(file.path).text);
        return true;
    }
    arrival->is_new = !entry || !str_equal(entry[ENTRY_HASH].text, arrival->hash);
    arrival->file.rows_read = &arrival->rows;
    APPEND(l->arena, arrivals, arrival);
    return true;
}

bool ledger_compare(Load *l, TextFiles listed, Arrivals *out) {
    Tuples entries;
    TRY(read_entries(l, &entries));
    EACH (file, listed) {
        const Value *entry = find_entry(entries, file);
        if (!entry || entry[ENTRY_SIZE].integer != file->size ||
            entry[ENTRY_MODIFIED_NS].integer != file->modified_ns)
            TRY(examine(l, out, *file, entry));
    }
    return true;
}

// Otherwise the rows that were read might not be those of the content that was hashed.
static bool check_unchanged(Load *l, const Arrival *arrival) {
    bool is_still = true;
    TRY(!arrival->is_new || is_as_listed(l, &arrival->file, &is_still));
    if (is_still) return true;
    diag_set(l->diag, E_STORAGE, l->pos, "cannot load %s: it changed while it was read",
             diag_show(arrival->file.path).text);
    diag_hint(l->diag,
              "Nothing was loaded, so run the load again. Write each file under a name that starts "
              "with _ or a dot, and rename it when it is whole.");
    return false;
}

// A row of changes. A file that came again as it was keeps its rows and its time of loading.
static Exprs entry_for(Load *l, const Arrival *a) {
    const TextFile *file = &a->file;
    const Value *same = a->is_new ? NULL : a->entry;
    Value values[] = {a->entry ? a->entry[ENTRY_ROW_ID] : value_null(TYPE(INT64)),
                      value_text(TYPE(STRING), file->constants.items[FACT_PATH].text),
                      value_integer(TYPE(INT64), file->size),
                      value_integer(TYPE(TIMESTAMP), file->modified_ns / 1000),
                      same ? same[ENTRY_ROWS] : value_integer(TYPE(INT64), a->rows),
                      same ? same[ENTRY_LOADED_AT] : value_integer(TYPE(TIMESTAMP), l->time_us),
                      value_integer(TYPE(INT64), file->modified_ns),
                      value_text(TYPE(STRING), a->hash)};
    Exprs row = {0};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        APPEND(l->arena, &row, expr_constant(l->arena, values[i], l->pos));
    return row;
}

bool ledger_record(Load *l, Arrivals arrivals) {
    if (!arrivals.count) return true;
    RelMaker *m = l->binder->maker;
    Columns list = entry_columns(l->arena);
    Rel entries = {.kind = REL_VALUES, .pos = l->pos};
    APPEND(l->arena, &entries.fields, rel_field(m, STR(""), NULLABLE(INT64)));
    EACH (column, list) APPEND(l->arena, &entries.fields, rel_field(m, column->name, column->type));
    EACH (arrival, arrivals) {
        TRY(check_unchanged(l, *arrival));
        APPEND(l->arena, &entries.rows, entry_for(l, *arrival));
    }
    Exprs values = fields_exprs(l->arena, entries.fields);
    const Table *table;
    return need_hidden_table(l, "files", list, &table) &&
           add_changes(l->binder, table,
                       (RowChanges){rel_new(m, entries, NULL, NULL), values.items[0],
                                    expr_bool(l->arena, true),
                                    .values = {values.items + 1, ENTRY_COLUMNS, 0}},
                       l->pos);
}
