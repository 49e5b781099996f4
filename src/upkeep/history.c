// Lists a table's versions, with what each did to its rows and files.
#include "delta/deletion_vector.h"
#include "upkeep/internal.h"

typedef struct {
    const DeltaCommit *commit;
    int64_t rows, row_change, files, added, removed;
} Version;

// The table's files, as the commits are replayed.
typedef struct {
    Arena *scratch;
    json_t *file_rows;  // By key; UNKNOWN_NUMBER for a file without statistics.
    int64_t rows, uncounted_files;
} Tally;

static int64_t rows_of(Arena *arena, const json_t *add) {
    enum { MOST_ROW_BITS = 40 };
    const json_t *stats = json_parse_quoting(arena, json_get_str(add, "stats"), QUOTE_UNUSUAL);
    const json_t *count = json_object_get(stats, "numRecords");
    uint64_t rows = (uint64_t)json_integer_value(count) -
                    (uint64_t)json_get_integer(delta_vector_of(add), "cardinality");
    return json_is_integer(count) && !(rows >> MOST_ROW_BITS) ? (int64_t)rows : UNKNOWN_NUMBER;
}

static void count_file(Tally *tally, int64_t rows, int sign) {
    if (rows == UNKNOWN_NUMBER) {
        tally->uncounted_files += sign;
    } else {
        tally->rows += sign * rows;
    }
}

static void apply_file(Tally *tally, const json_t *body, bool comes) {
    Str key = delta_file_key(tally->scratch, body);
    const json_t *known = json_find(tally->file_rows, key);
    if (known) count_file(tally, json_integer_value(known), -1);
    json_remove(tally->file_rows, key);
    if (comes) {
        int64_t rows = rows_of(tally->scratch, body);
        count_file(tally, rows, 1);
        json_put(tally->file_rows, key, json_integer(rows));
    }
    arena_reset(tally->scratch);
}

// Gives their number. Without a `tally` it only counts them.
static int64_t apply_actions(Tally *tally, const DeltaCommit *commit, const char *kind) {
    int64_t count = 0;
    EACH_JSON (action, commit->actions) {
        const json_t *body = json_object_get(action, kind);
        count += body != NULL;
        if (body && tally) apply_file(tally, body, *kind == 'a');
    }
    return count;
}

// `past` is the earliest version, before which the log does not tell the table's files.
static Version *measure_versions(Arena *arena, const PastTable *past) {
    Version *versions = NEW_ARRAY(arena, Version, past->commits.count), *v = versions;
    Tally tally = {arena_open(arena), .file_rows = json_owned(arena, json_object())};
    EACH_MEMBER (file, past->snapshot->files) apply_file(&tally, member_value(file), true);
    int64_t before = past->snapshot->version ? UNKNOWN_NUMBER : 0;
    EACH (commit, past->commits) {
        Tally *replayed = commit->version > past->snapshot->version ? &tally : NULL;
        bool is_known = commit->version >= past->snapshot->version;
        v->commit = commit;
        v->removed = apply_actions(replayed, commit, "remove");
        v->added = apply_actions(replayed, commit, "add");
        v->files = is_known ? (int64_t)json_object_size(tally.file_rows) : UNKNOWN_NUMBER;
        v->rows = is_known && !tally.uncounted_files ? tally.rows : UNKNOWN_NUMBER;
        v->row_change = MIN(v->rows, before) == UNKNOWN_NUMBER ? UNKNOWN_NUMBER : v->rows - before;
        before = v++->rows;
    }
    return versions;
}

static void add_version(Listing *listing, const Version *v) {
    const json_t *info = v->commit->info;
    listing_number(listing, v->commit->version);
    listing_number(listing, v->commit->time_us);
    listing_text(listing, json_get_str(info, "operation"));
    listing_number(listing, v->rows);
    listing_number(listing, v->row_change);
    listing_number(listing, v->files);
    listing_number(listing, v->added);
    listing_number(listing, v->removed);
    Str engine = json_get_str(info, "engineInfo");
    listing_text(listing, engine.len ? engine : json_get_str(info, "clientVersion"));
    listing_text(listing, json_get_str(info, "tarnJob"));
    listing_text(listing, json_get_str(info, "tarnScript"));
    listing_text(listing, json_get_str(info, "tarnStatement"));
}

static MUST_USE bool show_history(Work *work, Str table, int64_t most_versions, Diag *diag) {
    PastTable past;
    TRY(upkeep_find_past(upkeep_binder(work, diag), table, (When){.kind = WHEN_EARLIEST}, &past));
    if (past.dropped_by) {
        Str label = object_text(work->arena, past.table.name);
        runtime_warn(work->connection->runtime,
                     "%.*s has been dropped or renamed. `tarn restore` can bring it back",
                     STR_ARG(label));
    }
    Listing listing = listing_open(work->arena,
                                   "#version @time operation #rows #row_change #files #files_added "
                                   "#files_removed engine job script statement");
    const Version *versions = measure_versions(work->arena, &past);
    for (size_t i = past.commits.count; i-- && most_versions--;)
        add_version(&listing, &versions[i]);
    return listing_show(work->connection, &listing, diag);
}

bool upkeep_history(Connection *c, Str table, int64_t most_versions, Diag *diag) {
    Work work;
    bool ok = work_begin(c, DIALECT_TSQL, NOWHERE, true, &work, diag) &&
              show_history(&work, table, most_versions, diag);
    return work_end(&work, ok, diag);
}
