// The ledger of NEW FILES: tells which files have content that the target has not loaded.
#include <stdlib.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "load/ledger.h"
#include "store/ahead.h"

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

// An object store's times are in whole seconds, so its ETag stands in for the rest.
static int64_t stamp_of(const Load *l, const TextFile *file) {
    bool is_remote = store_is_remote(l->host->environment->store, file->path);
    return file->modified_ns + (is_remote ? (int64_t)(file->version % 1000000000) : 0);
}

// Gives no hash for a file that is no longer as it was listed.
static bool hash_content(const Environment *e, const TextFile *listed, Arena *scratch, Arena *arena,
                         Str *out, Diag *diag) {
    enum { BLOCK_BYTES = 256 << 10 };
    InFile *file;
    TRY(store_open_known(e->store, (KnownFile){listed->path, listed->size}, READ_FROM_START,
                         scratch, &file, diag));
    uint64_t size = in_file_size(file);
    char *block = arena_alloc(scratch, MIN(size, BLOCK_BYTES));
    XXH3_state_t state = {0};
    XXH3_128bits_reset(&state);
    for (uint64_t done = 0; done < size; done += BLOCK_BYTES) {
        size_t part = MIN(size - done, BLOCK_BYTES);
        TRY(runtime_check(e->runtime, diag) && in_file_read(file, done, block, part, diag));
        XXH3_128bits_update(&state, block, part);
    }
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    Entry now = {.version = in_file_version(file)};
    TRY(store_is_remote(e->store, listed->path) || store_stat(e->store, listed->path, &now, diag));
    if (now.version == listed->version)
        *out = str_format(arena, "%016llx%016llx", (unsigned long long)hash.high64,
                          (unsigned long long)hash.low64);
    return true;
}

typedef struct {
    const Environment *environment;
    Arrivals arrivals;
} Hashing;

static bool hash_arrival(void *context, size_t index, Arena *arena, Diag *diag) {
    const Hashing *h = context;
    Arrival *arrival = h->arrivals.items[index];
    Arena *scratch = arena_open(NULL);
    bool ok = hash_content(h->environment, &arrival->file, scratch, arena, &arrival->hash, diag);
    arena_close(scratch);
    return ok;
}

static void add_arrival(Load *l, Arrival *arrival, Arrivals *out) {
    if (!arrival->hash.len) {
        runtime_warn(l->host->environment->runtime,
                     "%s is being written, and waits for a later run",
                     diag_show(arrival->file.path).text);
        return;
    }
    arrival->is_new = !arrival->entry || !str_equal(arrival->entry[ENTRY_HASH].text, arrival->hash);
    arrival->file.rows_read = &arrival->rows;
    APPEND(l->arena, out, arrival);
}

bool ledger_compare(Load *l, TextFiles listed, Arrivals *out) {
    Tuples entries;
    Hashing h = {.environment = l->host->environment};
    TRY(read_entries(l, &entries));
    EACH (file, listed) {
        const Value *entry = find_entry(entries, file);
        if (!entry || entry[ENTRY_SIZE].integer != file->size ||
            entry[ENTRY_MODIFIED_NS].integer != stamp_of(l, file))
            APPEND(l->arena, &h.arrivals,
                   CLONE(l->arena, (Arrival){.file = *file, .entry = entry}));
    }
    TRY(!h.arrivals.count ||
        store_run_errands(h.environment->store, h.arrivals.items[0]->file.path, h.arrivals.count,
                          hash_arrival, &h, l->arena, l->diag));
    EACH (arrival, h.arrivals) add_arrival(l, *arrival, out);
    return true;
}

// Otherwise the rows that were read might not be those of the content that was hashed.
static bool check_unchanged(Load *l, Arrivals arrivals) {
    Strs paths = {0};
    EACH (arrival, arrivals) {
        if ((*arrival)->is_new) APPEND(l->arena, &paths, (*arrival)->file.path);
    }
    Entry *now = NEW_ARRAY(l->arena, Entry, paths.count);
    TRY(store_stat_files(l->host->environment->store, paths, now, l->diag));
    EACH (arrival, arrivals) {
        const TextFile *file = &(*arrival)->file;
        if (!(*arrival)->is_new || now++->version == file->version) continue;
        diag_set(l->diag, E_STORAGE, l->pos, "cannot load %s: it changed while it was read",
                 diag_show(file->path).text);
        diag_hint(l->diag,
                  "Nothing was loaded, so run the load again. Write each file under a name that "
                  "starts with _ or a dot, and rename it when it is whole.");
        return false;
    }
    return true;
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
                      value_integer(TYPE(INT64), stamp_of(l, file)),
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
    TRY(check_unchanged(l, arrivals));
    EACH (arrival, arrivals) APPEND(l->arena, &entries.rows, entry_for(l, *arrival));
    Exprs values = fields_exprs(l->arena, entries.fields);
    const Table *table;
    return need_hidden_table(l, "files", list, &table) &&
           add_changes(l->binder, table,
                       (RowChanges){rel_new(m, entries, NULL, NULL), values.items[0],
                                    expr_bool(l->arena, true),
                                    .values = {values.items + 1, ENTRY_COLUMNS, 0}},
                       l->pos);
}
