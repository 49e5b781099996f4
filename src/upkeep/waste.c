// Chooses what a vacuum may remove. It removes nothing itself.
#include <fnmatch.h>

#include "catalog/staging.h"
#include "convert/calendar.h"
#include "store/path.h"
#include "upkeep/sweep.h"

#define UUID_PATTERN "????????[-]????[-]????[-]????[-]????????????"

// A job reads back this far to undo or to pass over a commit that was left half published.
enum { LEAST_KEPT_RECORDS = 3 };

bool measure_files(Sweep *s, WasteKind kind, Strs paths, Wastes *out) {
    Entry *entries = NEW_ARRAY(s->arena, Entry, paths.count);
    *out = (Wastes){0};
    TRY(store_stat_files(s->lake->store, paths, entries, s->diag));
    for (size_t i = 0; i < paths.count; i++) {
        bool is_file = entries[i].kind == ENTRY_FILE;
        APPEND(s->arena, out,
               (Waste){kind, paths.items[i], is_file, is_file ? entries[i].size : 0});
    }
    return true;
}

static bool is_named(Arena *arena, Str path, const char *pattern) {
    return !fnmatch(pattern, str_to_c(arena, path_name(path)), 0);
}

// Another engine holds no lease, so what may be its running job's is left for a day.
static bool is_orphan(Sweep *s, const TableFolder *folder, const FoundFile *file) {
    TRY(file->lies_as_data && file->modified_us < folder->orphans_before_us);
    if (is_named(s->arena, file->path, "part-" UUID_PATTERN ".snappy.parquet") ||
        is_named(s->arena, file->path, "deletion_vector_" UUID_PATTERN ".bin") ||
        is_named(s->arena, file->path, TEMPORARY_PREFIX UUID_PATTERN))
        return true;
    return folder->had_log && file->modified_us < s->options->now_us - DAY_US &&
           (is_named(s->arena, file->path, "part-*.parquet") ||
            is_named(s->arena, file->path, "cdc-*.parquet"));
}

// Hadoop keeps the checksum of NAME in .NAME.crc, which goes with it.
static Str subject_path(Arena *arena, Str path) {
    if (!is_named(arena, path, ".?*.crc")) return path;
    Str name = path_name(path);
    return path_join(arena, path_parent(path), str_slice(name, 1, name.len - strlen(".crc")));
}

Wastes choose_files(Sweep *s, const TableFolder *folder, bool with_orphans) {
    Wastes chosen = {0};
    EACH (found, folder->files) {
        FoundFile file = *found;
        file.path = subject_path(s->arena, file.path);
        bool is_old = json_find(s->named, file.path);
        if (json_find(s->needed, file.path) || json_find(s->needed, path_name(file.path)) ||
            !(is_old || (with_orphans && is_orphan(s, folder, &file))))
            continue;
        APPEND(s->arena, &chosen,
               (Waste){is_old ? WASTE_OLD_FILE : WASTE_ORPHAN, found->path, 1, file.size});
    }
    return chosen;
}

bool choose_records(Sweep *s, OldRecords *out) {
    RecordNumbers numbers;
    Strs paths = {0};
    const DatedRecord *last = records_find(s->records, last_record(s));
    int64_t counted = last_record(s) - (last && last->is_vacuum);
    int64_t first = MIN(s->horizon.record, counted - LEAST_KEPT_RECORDS + 1);
    *out = (OldRecords){0};
    if (s->options->folder.len || !records_find(s->records, first)) return true;
    TRY(journal_list(s->lake, s->arena, &numbers, s->diag));
    EACH (number, numbers) {
        if (*number < first) APPEND(s->arena, &paths, journal_record_path(s->arena, *number));
    }
    if (paths.count) out->first = first;
    return measure_files(s, WASTE_RECORD, paths, &out->files);
}

// By path in DROPPED_FOLDER, whether what a record put there may go.
static json_t *dropped_verdicts(Sweep *s) {
    json_t *verdicts = json_owned(s->arena, json_object());
    Str only = s->options->folder;
    EACH (record, s->records) {
        EACH (step, record->steps) {
            if (step->kind != STEP_DROP && step->kind != STEP_UNDEFINE) continue;
            json_put(verdicts, step->held,
                     json_boolean(record->number <= s->horizon.record &&
                                  (!only.len || str_equal(step->target, only))));
        }
    }
    return verdicts;
}

// What no record accounts for was dropped before the oldest. Until it has expired, there is no
// telling in which folder it has files.
Strs choose_dropped(Sweep *s, bool *all_accounted_for) {
    Strs chosen = {0};
    const json_t *verdicts = dropped_verdicts(s);
    bool strays_expired = records_find(s->records, s->horizon.record);
    *all_accounted_for = true;
    EACH (name, s->dropped) {
        Str path = path_join(s->arena, STR(DROPPED_FOLDER), *name);
        const json_t *verdict = json_find(verdicts, path);
        if (!verdict && !is_named(s->arena, path, "*-" UUID_PATTERN "-[0-9]*")) continue;
        *all_accounted_for &= verdict || strays_expired;
        if (verdict ? json_is_true(verdict) : strays_expired && !s->options->folder.len)
            APPEND(s->arena, &chosen, path);
    }
    return chosen;
}
