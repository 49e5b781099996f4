#include "catalog/journal.h"

#include <inttypes.h>
#include <stdlib.h>

#include "store/path.h"

#define FIRST_FILE JOURNAL_FOLDER "/first"

enum { LAKE_FORMAT = 3 };

static const char *const step_names[STEP_KINDS] = {"commit", "drop", "undefine", "define",
                                                   "output"};
static const char *const tolerance_names[] = {
    [AFTER_NONE] = "none", [AFTER_DATA_CHANGES] = "dataChanges", [AFTER_ANY] = "any"};

bool lake_holds_objects_at(Str path) {
    return path_within(path, STR(CATALOG_FOLDER)) || path_within(path, STR(STATE_FOLDER));
}

DeltaLog lake_table_log(const Lake *lake, Arena *arena, Str table_folder) {
    enum { LEAST_LOG_BYTES = 1 << 30 };  // A small --memory is meant for rows.
    return (DeltaLog){lake->store, lake->reader,
                      path_join(arena, table_folder, STR(DELTA_LOG_NAME)),
                      MAX(lake->runtime->memory_bytes, LEAST_LOG_BYTES)};
}

Str journal_job_folder(Arena *arena, Str job) { return path_join(arena, STR(STAGING_FOLDER), job); }

// The system lets readers overtake a waiting writer for ever, and a loop take a lock again before
// its waiters wake. So whoever waits for the journal holds a gate that all others must pass.
bool lake_lock(const Lake *lake, Str folder, LockMode mode, Arena *arena, bool *locked,
               Diag *diag) {
    Store *store = lake->store;
    Arena *gate = arena_open(NULL);
    LockResult result = LOCK_NO_FOLDER;
    bool ok =
        (!str_is(folder, JOURNAL_FOLDER) ||
         store_await_lock(store, STR(SYSTEM_FOLDER), mode, lake->runtime, gate, &result, diag)) &&
        store_await_lock(store, folder, mode, lake->runtime, arena, &result, diag);
    arena_close(gate);
    *locked = result == LOCK_TAKEN;
    return ok;
}

bool journal_lock(const Lake *lake, LockMode mode, Arena *arena, bool *locked, Diag *diag) {
    return lake_lock(lake, STR(JOURNAL_FOLDER), mode, arena, locked, diag);
}

bool lake_lock_exclusively(const Lake *lake, Str folder, Arena *arena, Diag *diag) {
    for (bool locked;;) {
        TRY(lake_lock(lake, folder, LOCK_EXCLUSIVE, arena, &locked, diag));
        if (locked) return true;
        TRY(store_make_folder(lake->store, folder, diag));
    }
}

Str journal_record_path(Arena *arena, int64_t number) {
    return str_format(arena, JOURNAL_FOLDER "/%020" PRId64 ".json", number);
}

static MUST_USE bool record_exists(const Lake *lake, int64_t number, Arena *arena, bool *out,
                                   Diag *diag) {
    Entry entry;
    TRY(store_stat(lake->store, journal_record_path(arena, number), &entry, diag));
    *out = entry.kind != ENTRY_MISSING;
    return true;
}

// A file's name need not be UTF-8, as JSON must.
static json_t *address_json(Arena *arena, Str address) {
    return json_of_str(percent_encode(arena, address, "-_./=: "));
}

static json_t *step_json(Arena *arena, const JournalStep *step) {
    json_t *json =
        json_pack("{s:s,s:o,s:o}", "kind", step_names[step->kind], "target",
                  address_json(arena, step->target), "held", address_json(arena, step->held));
    json_object_update_new(json, step->kind == STEP_DELIVER
                                     ? json_pack("{s:I,s:I}", "replacedSize", step->replaced_size,
                                                 "replacedTime", step->replaced_ns)
                                     : json_pack("{s:I,s:s}", "version", step->version, "tolerates",
                                                 tolerance_names[step->tolerance]));
    return json;
}

static Str record_text(Arena *arena, const JournalRecord *record) {
    json_t *steps = json_array();
    EACH (step, record->steps) json_array_append_new(steps, step_json(arena, step));
    json_t *json = json_pack("{s:i,s:o,s:b,s:O,s:i,s:o}", "format", LAKE_FORMAT, "job",
                             json_of_str(record->job), "undoes", record->undoes, "namespaces",
                             record->namespaces, "nextId", record->next_id, "steps", steps);
    Str text = json_to_text(arena, json_owned(arena, json));
    return str_format(arena, "%.*s\n", STR_ARG(text));
}

// A record from a copied or damaged lake must not move anything but what tarn staged.
static bool step_is_sound(const JournalStep *step) {
    TRY(store_is_address(step->target) && store_is_address(step->held) && step->version >= 0);
    bool in_catalog = lake_holds_objects_at(step->target);
    TRY(in_catalog == (step->kind != STEP_DELIVER));
    TRY(in_catalog || !path_within(step->target, STR(SYSTEM_FOLDER)));
    if (step->kind == STEP_DROP || step->kind == STEP_UNDEFINE)
        return path_within(step->held, STR(DROPPED_FOLDER));
    if (path_within(step->held, STR(STAGING_FOLDER))) return step->target.ptr[0] == '/';
    return str_starts_with(path_name(step->held), STR(TEMPORARY_PREFIX)) &&
           path_within(step->held, path_parent(step->target));
}

static bool parse_step(Arena *arena, const json_t *json, JournalStep *out) {
    *out = (JournalStep){.target = percent_decode(arena, json_get_str(json, "target")),
                         .held = percent_decode(arena, json_get_str(json, "held")),
                         .version = json_integer_value(json_object_get(json, "version")),
                         .replaced_size = json_integer_value(json_object_get(json, "replacedSize")),
                         .replaced_ns = json_integer_value(json_object_get(json, "replacedTime"))};
    for (size_t i = 0; i < COUNT_OF(tolerance_names); i++) {
        if (str_is(json_get_str(json, "tolerates"), tolerance_names[i])) out->tolerance = i;
    }
    for (; out->kind < STEP_KINDS; out->kind++) {
        if (str_is(json_get_str(json, "kind"), step_names[out->kind])) return step_is_sound(out);
    }
    return false;
}

static bool parse_record(Arena *arena, const json_t *json, JournalRecord *out) {
    out->job = json_get_str(json, "job");
    out->undoes = json_is_true(json_object_get(json, "undoes"));
    out->namespaces = json_object_get(json, "namespaces");
    json_int_t next_id = json_get_integer(json, "nextId");
    TRY(next_id >= 0 && next_id < FIRST_DERIVED_ID);
    out->next_id = (int32_t)next_id;
    EACH_JSON (step, json_object_get(json, "steps")) {
        TRY(parse_step(arena, step, PUSH(arena, &out->steps)));
    }
    return out->job.len && str_equal(percent_encode(arena, out->job, "-"), out->job) &&
           json_is_object(out->namespaces) && out->number > out->undoes;
}

bool journal_read(const Lake *lake, int64_t number, Arena *arena, JournalRecord *out, Diag *diag) {
    *out = (JournalRecord){.number = number};
    if (!number) {
        out->namespaces = json_owned(arena, json_object());
        return true;
    }
    Str path = journal_record_path(arena, number), text;
    TRY(store_read(lake->store, path, arena, &text, diag));
    const json_t *json = json_parse(arena, text);
    json_int_t format = json_integer_value(json_object_get(json, "format"));
    if (format > LAKE_FORMAT) {
        diag_set(diag, E_UNSUPPORTED, NOWHERE,
                 "the lake has format %lld, and this tarn knows formats up to %d", format,
                 LAKE_FORMAT);
        diag_hint(diag, "A newer tarn has written to it. Use that one.");
        return false;
    }
    if (format > 0 && parse_record(arena, json, out)) return true;
    diag_set(diag, E_CORRUPT, NOWHERE, "the lake's log record %.*s is damaged", STR_ARG(path));
    diag_hint(diag, "Restore the file, or move _tarn away: the tables open without it.");
    return false;
}

bool journal_list(const Lake *lake, Arena *arena, RecordNumbers *out, Diag *diag) {
    Strs names;
    *out = (RecordNumbers){0};
    TRY(store_list(lake->store, STR(JOURNAL_FOLDER), arena, &names, diag));
    EACH (name, names) {
        int64_t number = strtoll(str_to_c(arena, *name), NULL, 10);
        if (number > 0 && str_equal(path_name(journal_record_path(arena, number)), *name))
            APPEND(arena, out, number);
    }
    return true;
}

bool journal_read_first(const Lake *lake, Arena *arena, int64_t *out, Diag *diag) {
    Entry entry;
    Str text = STR("");
    TRY(store_stat(lake->store, STR(FIRST_FILE), &entry, diag));
    if (entry.kind) TRY(store_read(lake->store, STR(FIRST_FILE), arena, &text, diag));
    *out = strtoll(str_to_c(arena, text), NULL, 10);
    if (*out < 1 || *out > INT64_MAX / 4) *out = 1;
    return true;
}

// Record 1 goes for good before any other, or a search from there could end at a gap.
bool journal_move_start(const Lake *lake, int64_t first, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Str text = str_format(arena, "%" PRId64 "\n", first), folder = STR(JOURNAL_FOLDER);
    bool ok =
        journal_lock(lake, LOCK_EXCLUSIVE, arena, &(bool){0}, diag) &&
        store_put(lake->store, STR(FIRST_FILE), text, folder, MOVE_REPLACING, &(bool){0}, diag) &&
        store_remove(lake->store, journal_record_path(arena, 1), diag) &&
        store_sync_folder(lake->store, folder, 0, diag);
    arena_close(arena);
    return ok;
}

// Doubling and then halving finds the last of the records after `start`; 0 if there is a gap.
static MUST_USE bool search_for_last(const Lake *lake, int64_t start, Arena *arena, int64_t *out,
                                     Diag *diag) {
    int64_t present = 0, absent = 0;
    bool exists;
    while (!absent || absent - present > 1) {
        int64_t count = absent ? present + (absent - present) / 2 : 2 * present + 1;
        TRY(record_exists(lake, start + count, arena, &exists, diag));
        *(exists ? &present : &absent) = count;
    }
    TRY(record_exists(lake, start + absent + 1, arena, &exists, diag));
    *out = present && !exists ? start + present : 0;
    return true;
}

bool journal_read_last(const Lake *lake, Arena *arena, JournalRecord *out, Diag *diag) {
    int64_t last, first = 1;
    RecordNumbers all = {0};
    TRY(search_for_last(lake, 0, arena, &last, diag));
    if (!last) TRY(journal_read_first(lake, arena, &first, diag));
    if (first > 1) TRY(search_for_last(lake, first - 1, arena, &last, diag));
    if (!last) TRY(journal_list(lake, arena, &all, diag));
    return journal_read(lake, all.count ? all.items[all.count - 1] : last, arena, out, diag);
}

// A job that began before the lake had a catalog has no lease on the records that follow.
static MUST_USE bool check_still_empty(const Lake *lake, Arena *arena, Diag *diag) {
    RecordNumbers all;
    TRY(journal_list(lake, arena, &all, diag));
    return !all.count || FAIL(diag, E_CONFLICT, NOWHERE,
                              "conflict: the lake has been made and vacuumed since this job began");
}

bool journal_catch_up(const Lake *lake, Arena *arena, Records *records, Diag *diag) {
    for (;;) {
        int64_t next = records->items[records->count - 1].number + 1;
        bool exists;
        JournalRecord record;
        TRY(record_exists(lake, next, arena, &exists, diag));
        if (!exists) return next > 1 || check_still_empty(lake, arena, diag);
        TRY(journal_read(lake, next, arena, &record, diag));
        APPEND(arena, records, record);
    }
}

bool journal_append(const Lake *lake, const JournalRecord *record, Arena *arena, bool *landed,
                    Diag *diag) {
    Str path = journal_record_path(arena, record->number);
    Str via = journal_job_folder(arena, record->job);
    if (store_put(lake->store, path, record_text(arena, record), via, MOVE_IF_ABSENT, landed,
                  diag)) {
        return *landed || FAIL(diag, E_CONFLICT, NOWHERE,
                               "another job committed at the same moment, without the lake's lock");
    }
    Diag ignored;
    if (!record_exists(lake, record->number, arena, landed, &ignored)) *landed = true;
    return false;
}
