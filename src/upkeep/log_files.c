#include "upkeep/log_files.h"

#include "convert/parse.h"
#include "store/path.h"

// name = [ "." ] version "." ..., where the dot marks Hadoop's checksum of the file.
static bool is_below(Str name, int64_t version) {
    enum { VERSION_DIGITS = 20 };
    Int128 own;
    str_take_byte(&name, '.');
    return name.len > VERSION_DIGITS && name.ptr[VERSION_DIGITS] == '.' &&
           is_digit_byte(*name.ptr) &&
           parse_integer(str_slice(name, 0, VERSION_DIGITS), TYPE(INT64), &own) == PARSE_OK &&
           own < version;
}

bool log_files_below(const DeltaLog *log, int64_t version, Arena *arena, Strs *out, Diag *diag) {
    Strs names = {0};
    *out = (Strs){0};
    if (version) TRY(store_list(log->store, log->folder, arena, &names, diag));
    EACH (name, names) {
        if (is_below(*name, version)) APPEND(arena, out, path_join(arena, log->folder, *name));
    }
    return true;
}

bool log_last_checkpoint(const DeltaLog *log, Arena *arena, int64_t *out, Diag *diag) {
    Str path = path_join(arena, log->folder, STR("_last_checkpoint")), text;
    *out = NO_VERSION;
    if (!store_read(log->store, path, arena, &text, diag)) return diag->code == E_NOT_FOUND;
    const json_t *version = json_object_get(json_parse(arena, text), "version");
    *out = json_integer_value(version);
    return json_is_integer(version) ||
           FAIL(diag, E_CORRUPT, NOWHERE, "%.*s names no version", STR_ARG(path));
}

bool log_file_starts_replay(Str path) {
    Str name = path_name(path), mark = STR(".checkpoint.");
    return is_below(name, 1) || memmem(name.ptr, name.len, mark.ptr, mark.len);
}
