// Picks the reader for a scan of files.
#include "bind/files/file_set.h"
#include "bind/files/screen.h"
#include "formats/source.h"
#include "streams/reject_files.h"
#include "streams/streams.h"
#include "text/read/reader.h"

bool open_file_source(Arena *arena, Runtime *runtime, const Rel *scan, Source **out, Diag *diag) {
    const FileSet *set = scan->files.set;
    if (scan->files.list->failure) {
        *diag = *scan->files.list->failure;
        return false;
    }
    if (scan->files.format == FORMAT_PARQUET && !scan->files.list->judge) return true;
    TextInput *input = NEW(arena, TextInput);
    *input = set->input;
    input->files = scan->files.list->files;
    input->columns = fields_columns(arena, scan->fields);
    if (set->extractor) {
        *out = formats_source_open(arena, runtime, input, set->extractor);
        return true;
    }
    if (set->rejects_folder.len) reject_files_open(arena, runtime, set, input);
    if (scan->files.list->judge) {
        *out = judge_open(arena, scan->files.list, input);
        return true;
    }
    return text_source_open(arena, runtime, input, out, diag);
}
