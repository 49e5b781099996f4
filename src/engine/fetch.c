#include "engine/fetch.h"

#include "base/storage.h"
#include "parquet/chunk_bounds.h"
#include "plan/bounds.h"
#include "plan/passes.h"

typedef struct {
    Engine *engine;
    const FileReads *reads;
    Cache *cache;
    bool must_fit;
} Fetching;

// A scan that was not planned has no demands.
const Expr *scan_demand(Arena *arena, const Rel *scan) {
    return scan->notes->demands.count ? demand_of(arena, scan) : NULL;
}

static bool is_mapped_by_id(const Column *column) {
    return column->storage && column->storage->mapping == MAPPING_BY_ID;
}

// Errs on the side of true.
static bool may_be_read_as(const ReadColumn *read, const Footer *footer, size_t place) {
    const FileColumn *found = &footer->columns.items[place];
    if (!read->column) return (size_t)read->place == place;
    return str_equal_fold(found->name, name_in_files(read->column)) ||
           (is_mapped_by_id(read->column) && found->has_id &&
            found->id == read->column->storage->id);
}

static bool is_surely_read_as(const ReadColumn *read, const FileColumn *found) {
    if (!read->column) return true;
    return is_mapped_by_id(read->column) ? found->has_id && found->id == read->column->storage->id
                                         : str_equal(found->name, name_in_files(read->column));
}

// Gives the leaf whose statistics are the column's, or -1.
static int choose_column(const ReadColumn *read, const Footer *footer, Choice choice) {
    const FileColumn *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < footer->columns.count; i++) {
        if (!may_be_read_as(read, footer, i)) continue;
        choice.columns[i] = true;
        found = &footer->columns.items[i];
        count++;
    }
    return count == 1 && is_surely_read_as(read, found) ? found->flat_leaf : -1;
}

static bool may_be_demanded(Arena *arena, const FileReads *reads, const Footer *footer,
                            const int *leaves, const GroupPlace *group) {
    Fields fields = {0};
    LIST(ColumnStats) stats = {0};
    for (size_t i = 0; i < reads->columns.count; i++) {
        if (leaves[i] < 0) continue;
        const ReadColumn *read = &reads->columns.items[i];
        const ChunkPlace *chunk = &group->chunks.items[leaves[i]];
        ChunkBounds bounds = chunk_bounds(&footer->leaves.items[leaves[i]], chunk, read->type);
        EACH (field, read->fields) {
            APPEND(arena, &fields, *field);
            APPEND(arena, &stats,
                   (ColumnStats){!bounds.min.null, !bounds.max.null, bounds.min, bounds.max,
                                 chunk->counts_nulls ? (int64_t)chunk->nulls : -1});
        }
    }
    return may_hold(&(Bounds){arena, fields, stats.items, .rows = (int64_t)group->rows},
                    reads->demand);
}

static Choice choose(Arena *arena, const FileReads *reads, RowRanges ranges, const Footer *footer) {
    Choice choice = choice_for(arena, footer);
    int *leaves = NEW_ARRAY(arena, int, reads->columns.count);
    for (size_t i = 0; i < reads->columns.count; i++)
        leaves[i] = choose_column(&reads->columns.items[i], footer, choice);
    Arena *scratch = arena_open(arena);
    for (size_t i = 0; i < footer->groups.count; i++) {
        const GroupPlace *group = &footer->groups.items[i];
        choice.groups[i] =
            group_meets_ranges(group, ranges) &&
            (!reads->demand || may_be_demanded(scratch, reads, footer, leaves, group));
        arena_reset(scratch);
    }
    return choice;
}

static void note_needs(Arena *arena, const Footer *footer, Choice choice, ReadFile *read) {
    for (size_t i = 0; i < footer->groups.count; i++) {
        const GroupPlace *group = &footer->groups.items[i];
        if (!choice.groups[i] || !group->rows) continue;
        APPEND(arena, &read->needs, (Need){i, excerpt_bytes(footer, group, choice.columns)});
        read->needed_rows += group->rows;
    }
}

static bool keep_to_needs(const ReadFile *read, const InFile *file, const Footer *footer,
                          Choice choice, Diag *diag) {
    if (in_file_version(file) != read->version ||
        read->needs.items[read->needs.count - 1].number >= footer->groups.count)
        return FAIL(diag, E_STORAGE, NOWHERE, "%.*s was replaced while it was being read",
                    STR_ARG(read->file.path));
    memset(choice.groups, false, footer->groups.count);
    EACH (need, read->needs) choice.groups[need->number] = true;
    return true;
}

static bool fetch_remote(const Fetching *f, ReadFile *read, Arena *scratch, Arena *arena,
                         Diag *diag) {
    Engine *engine = f->engine;
    InFile *file;
    Footer footer;
    TRY(runtime_check(engine->runtime, diag) &&
        store_open_known(engine->store, read->file, READ_FOOTER_FIRST, scratch, &file, diag) &&
        footer_read(scratch, file, &footer, diag));
    Choice choice = choose(scratch, f->reads, read->ranges, &footer);
    choice.must_fit = f->must_fit;
    if (read->needs.count) {
        TRY(keep_to_needs(read, file, &footer, choice, diag));
    } else {
        read->version = in_file_version(file);
        note_needs(arena, &footer, choice, read);
    }
    return make_excerpts(engine->runtime, engine->store, f->cache, file, &footer, choice, arena,
                         &read->excerpts, diag);
}

static bool fetch_file(void *context, size_t index, Arena *arena, Diag *diag) {
    const Fetching *f = context;
    Store *store = f->engine->store;
    ReadFile *read = &f->reads->files.items[index];
    read->excerpts = (Excerpts){0};
    if (!store_is_remote(store, read->file.path)) {
        if (!read->needs.count) APPEND(arena, &read->needs, (Need){0});
        return store_local_path(store, read->file.path, arena, &PUSH(arena, &read->excerpts)->name,
                                diag);
    }
    Arena *scratch = arena_open(NULL);
    bool ok = fetch_remote(f, read, scratch, arena, diag);
    arena_close(scratch);
    return ok;
}

static bool open_cache(Request *r, Diag *diag) {
    return r->cache || cache_open(r->engine->store, r->arena, &r->cache, diag);
}

// The excerpts last until `holder` closes.
static bool fetch_files(Request *r, FileReads *reads, bool must_fit, Arena *holder, Diag *diag) {
    Store *store = r->engine->store;
    if (!reads->files.count) return true;
    Str farthest = reads->files.items[0].file.path;
    EACH (read, reads->files) {
        if (store_is_remote(store, read->file.path)) farthest = read->file.path;
    }
    Fetching f = {r->engine, reads, .must_fit = must_fit};
    TRY(!store_is_remote(store, farthest) ||
        (open_cache(r, diag) && cache_open_inner(r->cache, holder, &f.cache, diag)));
    return store_run_errands(store, farthest, reads->files.count, fetch_file, &f, r->arena, diag);
}

// What was fetched before the room ran out stays kept, and so serves the first pieces.
bool fetch_if_room(Request *r, FileReads *reads, bool *fits, Diag *diag) {
    Arena *holder = arena_open(r->arena);
    TRY(fetch_files(r, reads, true, holder, diag));
    *fits = true;
    EACH (read, reads->files) *fits &= read->excerpts.count > 0;
    if (!*fits) arena_close(holder);
    return true;
}

bool fetch_piece(Request *r, FileReads *piece, Diag *diag) {
    return fetch_files(r, piece, false, r->arena, diag);
}

void add_portions(Arena *arena, const FileReads *reads, size_t file, Portions *out) {
    EACH (excerpt, reads->files.items[file].excerpts) {
        Portion portion = {file, *excerpt};
        // DuckDB takes every file for as large as the first. Too high a guess costs the less.
        if (out->count && excerpt->rows > out->items[0].excerpt.rows) {
            portion = out->items[0];
            out->items[0] = (Portion){file, *excerpt};
        }
        APPEND(arena, out, portion);
    }
}

void sql_read_portions(Request *r, Portions portions) {
    EACH (portion, portions) {
        SQL(r, portion == portions.items ? " FROM read_parquet([" : ", ");
        sql_path(&r->sql, portion->excerpt.name);
    }
    SQL(r, "], hive_partitioning = false");
}

void sql_by_portion(Request *r, Values values) {
    bool varies = false;
    EACH (value, values) varies |= value_compare(values.items, value) != 0;
    if (!varies) {
        sql_value(&r->sql, values.items);
        return;
    }
    EACH (value, values) {
        SQL(r, value == values.items ? "[" : ", ");
        sql_value(&r->sql, value);
    }
    SQL(r, "][file_index::BIGINT + 1]");
}

void sql_row_number(Request *r, Portions portions) {
    Values firsts = {0};
    bool is_shifted = false;
    EACH (portion, portions) {
        APPEND(r->arena, &firsts, value_integer(TYPE(INT64), portion->excerpt.first_row));
        is_shifted |= portion->excerpt.first_row != 0;
    }
    SQL(r, "(file_row_number%s", is_shifted ? " + " : "");
    if (is_shifted) sql_by_portion(r, firsts);
    SQL(r, ")");
}

bool fetch_schema(Request *r, KnownFile file, Str *name, Diag *diag) {
    FileReads reads = {0};
    RowRange no_rows = {0};
    APPEND(r->arena, &reads.files, (ReadFile){file, .ranges = {&no_rows, 1, 1}});
    TRY(fetch_files(r, &reads, false, r->arena, diag));
    *name = reads.files.items[0].excerpts.items[0].name;
    return true;
}
