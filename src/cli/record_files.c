#include "cli/record_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/messages.h"
#include "report/report.h"

static bool fail_to_write(const char *path, Diag *diag) {
    return FAIL(diag, E_USAGE, NOWHERE, "cannot write %s: %s", path, strerror(errno));
}

// Opening a pipe twice would end its reader, so what exists is only asked about.
static bool check_path(const char *path, Diag *diag) {
    if (!path) return true;
    if (!access(path, F_OK)) {
        struct stat status;
        bool is_folder = !stat(path, &status) && S_ISDIR(status.st_mode);
        errno = EISDIR;
        return (!is_folder && !access(path, W_OK)) || fail_to_write(path, diag);
    }
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0) return errno == EEXIST || fail_to_write(path, diag);
    close(file);
    unlink(path);
    return true;
}

bool record_files_check(const Options *options, Diag *diag) {
    return check_path(options->stats_path, diag) && check_path(options->report_path, diag);
}

static bool write_stats(const char *path, const json_t *record, Diag *diag) {
    FILE *file = fopen(path, "we");
    if (!file) return fail_to_write(path, diag);
    Arena *arena = arena_open(NULL);
    Str text = record_json_text(arena, record);
    bool ok = fwrite(text.ptr, 1, text.len, file) == text.len;
    arena_close(arena);
    return (!fclose(file) && ok) || fail_to_write(path, diag);
}

bool record_files_write(const Options *options, const json_t *record, Diag *diag) {
    return (!options->stats_path || write_stats(options->stats_path, record, diag)) &&
           (!options->report_path || report_save(options->report_path, record, NULL, diag));
}

bool record_files_finish(const Options *options, Connection *c, bool ok, Diag *diag) {
    connection_end_command(c);
    json_t *record = record_json(connection_record(c));
    ok &= record_files_write(options, record, ok ? diag : &(Diag){0});
    json_decref(record);
    return ok;
}

bool record_print(Arena *arena, const Options *options, const json_t *record, Diag *diag) {
    if (options->format != RESULTS_JSON) return print_output(record_text(arena, record), diag);
    return print_output(record_json_text(arena, record), diag);
}
