#include "catalog/records.h"

#include "catalog/catalog.h"
#include "store/path.h"

#define TABLES_FILE JOURNAL_FOLDER "/tables"

static MUST_USE bool add_record(const Lake *lake, NumberedFiles *files, int64_t number,
                                Arena *arena, DatedRecords *records, Diag *diag) {
    JournalRecord record;
    Arena *scratch = arena_open(arena);
    TRY(runtime_check(lake->runtime, diag) &&
        journal_read_next(files, number, scratch, &record, diag));
    if (record.undoes && records->count) records->items[records->count - 1].undone = true;
    DatedRecord dated = {number, record.time_us, str_copy(arena, record.job),
                         .is_vacuum = record.vacuumed.at == number};
    EACH (step, record.steps) {
        if (step->kind == STEP_DELIVER) continue;
        APPEND(arena, &dated.steps,
               (JournalStep){step->kind, str_copy(arena, step->target), str_copy(arena, step->held),
                             .version = step->version});
    }
    if (record.job.len) APPEND(arena, records, dated);
    arena_close(scratch);
    return true;
}

// A gap or a damaged record cuts off those before it, which no job needs.
bool records_read(const Lake *lake, Arena *arena, DatedRecords *out, Diag *diag) {
    RecordNumbers numbers;
    int64_t first;
    *out = (DatedRecords){0};
    TRY(journal_list(lake, arena, &numbers, diag) && journal_read_first(lake, arena, &first, diag));
    int64_t last = numbers.count ? numbers.items[numbers.count - 1] : 0;
    NumberedFiles files = numbered_open(lake->store, STR(JOURNAL_FOLDER), last, arena);
    EACH (number, numbers) {
        if (*number < first && *number != last) continue;
        if (!records_find(*out, *number - 1)) out->count = 0;
        if (!add_record(lake, &files, *number, arena, out, diag))
            TRY(diag->code == E_CORRUPT && *number != last);
    }
    arena_close(files.arena);
    return true;
}

bool records_catch_up(const Lake *lake, Arena *arena, DatedRecords *records, Diag *diag) {
    if (!records->count) return records_read(lake, arena, records, diag);
    NumberedFiles files = numbered_open(lake->store, STR(JOURNAL_FOLDER), UNKNOWN_LAST, arena);
    for (size_t known = 0; known < records->count;) {
        known = records->count;
        TRY(add_record(lake, &files, records->items[known - 1].number + 1, arena, records, diag));
    }
    arena_close(files.arena);
    return true;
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
            if (step->kind == STEP_COMMIT || step->kind == STEP_END)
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
