#include "bind/files/file_set.h"

uint64_t file_scan_bytes(const FileScan *scan) {
    uint64_t bytes = 0;
    if (scan->list)
        EACH (file, scan->list->files) bytes += file->size;
    return bytes;
}

bool describe_files(const Facts *facts, FoundFiles found, TextFiles *out) {
    *out = (TextFiles){NEW_ARRAY(facts->arena, TextFile, found.count), 0, found.count};
    Strs paths = {0};
    EACH (file, found) {
        if (has_valid_dates(file) && !file->measured) APPEND(facts->arena, &paths, file->stored);
    }
    Entry *entries = NEW_ARRAY(facts->arena, Entry, paths.count);
    TRY(store_stat_files(facts->store, paths, entries, facts->diag));
    EACH (file, found) {
        if (!has_valid_dates(file)) continue;
        Entry entry = *(file->measured ?: entries++);
        size_t count =
            facts->virtuals.count ? facts->virtuals.count : FACT_FIRST_PART + file->parts.count;
        Values constants = {NEW_ARRAY(facts->arena, Value, count), count, count};
        for (size_t fact = 0; fact < count; fact++) {
            Value range[2];
            TRY(fact_range(facts, file, (int)fact, range));
            constants.items[fact] = range[0];
        }
        APPEND(facts->arena, out,
               (TextFile){.path = file->stored,
                          .size = entry.size,
                          .constants = constants,
                          .modified_ns = entry.modified_ns,
                          .version = entry.version});
    }
    return true;
}

bool list_files(Arena *arena, Search search, FilePatterns patterns, TextFiles *out, Diag *diag) {
    FoundFiles found;
    return find_files(arena, search, patterns, &found, diag) &&
           describe_files(&(Facts){arena, search.store, .diag = diag}, found, out);
}
