#include "catalog/records.h"

#include "catalog/catalog.h"
#include "store/path.h"

#define TABLES_FILE JOURNAL_FOLDER "/tables"

static MUST_USE bool add_record(const Lake *lake, int64_t number, Arena *arena, Arena *scratch,
                                DatedRecords *records, Diag *diag) {
    Entry entry;
    JournalRecord record;
    TRY(runtime_check(lake->runtime, diag) && journal_read(lake, number, scratch, &record, diag) &&
        store_stat(lake->store, journal_record_path(scratch, number), &entry, diag));
    if (record.undoes && records->count) records->items[records->count - 1].undone = true;
    DatedRecord dated = {number, entry.modified_ns / 1000, .job = str_copy(arena, record.job)};
    EACH (step, record.steps) {
        if (step->kind == STEP_DELIVER) continue;
        step->target = str_copy(arena, step->target);
        step->held = str_copy(arena, step->held);
        APPEND(arena, &dated.steps, *step);
    }
    APPEND(arena, records, dated);
    return true;
}

// A gap or a damaged record cuts off those before it, which no job needs.
bool records_read(const Lake *lake, Arena *arena, DatedRecords *out, Diag *diag) {
    RecordNumbers numbers;
    int64_t first;
    *out = (DatedRecords){0};
    TRY(journal_list(lake, arena, &numbers, diag) && journal_read_first(lake, arena, &first, diag));
    Arena *scratch = arena_open(arena);
    EACH (number, numbers) {
        bool is_last = number == &numbers.items[numbers.count - 1];
        if (*number < first && !is_last) continue;
        if (!records_find(*out, *number - 1)) out->count = 0;
        if (!add_record(lake, *number, arena, scratch, out, diag))
            TRY(diag->code == E_CORRUPT && !is_last);
        arena_reset(scratch);
    }
    return true;
}

bool records_catch_up(const Lake *lake, Arena *arena, DatedRecords *records, Diag *diag) {
    if (!records->count) return records_read(lake, arena, records, diag);
    for (int64_t next = records->items[records->count - 1].number + 1;; next++) {
        Entry entry;
        TRY(store_stat(lake->store, journal_record_path(arena, next), &entry, diag));
        if (entry.kind == ENTRY_MISSING) return true;
        TRY(add_record(lake, next, arena, arena, records, diag));
    }
}

const DatedRecord *records_find(DatedRecords records, int64_t number) {
    if (!records.count || number < records.items[0].number) return NULL;
    uint64_t place = (uint64_t)(number - records.items[0].number);
    return place < records.count ? &records.items[place] : NULL;
}

// The numbers start again if the journal is lost, so the job must match too.
const DatedRecord *records_find_commit(DatedRecords records, const json_t *info) {
    const DatedRecord *record = records_find(records, json_get_integer(info, "tarnCommit"));
    return record && str_equal(record->job, json_get_str(info, "txnId")) ? record : NULL;
}

bool records_last_versions(const Lake *lake, DatedRecords records, Arena *arena, json_t **out,
                           Diag *diag) {
    Str text = STR("");
    TRY(store_read(lake->store, STR(TABLES_FILE), arena, &text, diag) || diag->code == E_NOT_FOUND);
    json_t *versions = json_parse(arena, text);
    if (!json_is_object(versions)) versions = json_owned(arena, json_object());
    *out = versions;
    EACH (record, records) {
        if (record->undone) continue;
        EACH (step, record->steps) {
            if (step->kind == STEP_DROP) json_remove(versions, step->target);
            if (step->kind == STEP_COMMIT)
                json_put(versions, step->target, json_integer(step->version));
        }
    }
    return true;
}

bool records_expire(const Lake *lake, int64_t first, const json_t *last_versions, Arena *arena,
                    Diag *diag) {
    return store_put(lake->store, STR(TABLES_FILE), json_to_text(arena, last_versions),
                     STR(JOURNAL_FOLDER), MOVE_REPLACING, &(bool){0}, diag) &&
           journal_move_start(lake, first, diag);
}

ObjectName folder_table_name(Arena *arena, Str folder) {
    bool is_state = path_within(folder, STR(STATE_FOLDER));
    ObjectName name;
    for (ObjectLevel level = LEVEL_TABLE; level >= LEVEL_DATABASE; level--) {
        *object_name_part(&name, level) = percent_decode(arena, path_name(folder));
        folder = path_parent(folder);
    }
    if (is_state) name.database = STR(STATE_DATABASE);
    return name;
}
