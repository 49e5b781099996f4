#include "exec/files.h"

bool open_file_source(Arena *arena, Runtime *runtime, const Rel *scan, Source **out, Diag *diag) {
    return text_reader_open(arena, runtime, scan->files.files, fields_columns(arena, scan->fields),
                            &scan->files.dialect, out, diag);
}

Str file_scan_name(const Rel *scan) { return in_file_path(scan->files.files.items[0]); }

void count_file_scan(const Rel *, const Source *source, uint64_t counts[COUNTERS]) {
    counts[ROWS_READ] = source->rows_read;
    counts[FILES_READ] = source->files_read;
    counts[ROWS_REJECTED] = source->rows_rejected;
}
