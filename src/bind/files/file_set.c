#include "bind/files/file_set.h"

#include "base/utf8.h"
#include "store/path.h"

uint64_t file_scan_bytes(const FileScan *scan) {
    uint64_t bytes = 0;
    if (scan->list)
        EACH (file, scan->list->files) bytes += file->size;
    return bytes;
}

Str file_fact(Arena *arena, const FoundFile *file, int fact) {
    Str text = fact == FACT_PATH   ? file->path
               : fact == FACT_NAME ? path_name(file->path)
                                   : file->parts.items[fact - FACT_FIRST_PART];
    // A name is any bytes, and a string is UTF-8.
    return utf8_prefix(text, (Cpu){0}) == text.len ? text : percent_encode(arena, text, "/.-_= ");
}

bool list_files(Arena *arena, Search search, FilePatterns patterns, TextFiles *out, Diag *diag) {
    FoundFiles found;
    TRY(find_files(arena, search, patterns, &found, diag));
    *out = (TextFiles){0};
    EACH (file, found) {
        Entry entry;
        TRY(store_stat(search.store, file->stored, &entry, diag));
        TextFile listed = {.path = file->stored, .size = entry.size};
        for (int fact = 0; fact < FACT_FIRST_PART + (int)file->parts.count; fact++) {
            APPEND(arena, &listed.constants,
                   value_text(TYPE(STRING), file_fact(arena, file, fact)));
        }
        APPEND(arena, out, listed);
    }
    return true;
}
