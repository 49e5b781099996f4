// `tarn report A.json [B.json]`
#include "report/report.h"

#include <errno.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "delta/json_tree.h"

enum { RECORD_FORMAT = 1 };

static bool has_array(const json_t *object, const char *key) {
    return json_is_array(json_object_get(object, key));
}

static bool is_graph(const json_t *job) {
    TRY(has_array(job, "stages") && has_array(job, "edges"));
    json_int_t stages = 0;
    EACH_JSON (stage, json_object_get(job, "stages"))
        TRY(json_get_integer(stage, "id") == ++stages);
    EACH_JSON (edge, json_object_get(job, "edges")) {
        json_int_t from = json_get_integer(edge, "from"), to = json_get_integer(edge, "to");
        TRY(0 < from && from < to && to <= stages);
    }
    return true;
}

// What keeps this JSON from being drawn, or null.
static const char *find_fault(const json_t *record) {
    if (!has_array(record, "jobs") || !json_is_object(json_object_get(record, "totals")))
        return "it has no list of jobs with totals";
    json_int_t format = json_get_integer(record, "format");
    if (format < RECORD_FORMAT) return "it is from an older tarn, which recorded no job graph";
    if (format > RECORD_FORMAT) return "it is from a newer tarn";
    EACH_JSON (job, json_object_get(record, "jobs"))
        if (!is_graph(job)) return "a job's stages and edges do not form a graph";
    return NULL;
}

static bool not_a_record(const char *path, const char *why, Diag *diag) {
    diag_set(diag, E_USAGE, NOWHERE, "cannot read %s as a job record: %s", path, why);
    diag_hint(diag, "`tarn run SCRIPT --stats FILE` writes one.");
    return false;
}

static bool load_record(Arena *arena, const char *path, json_t **out, Diag *diag) {
    FILE *file = fopen(path, "re");
    if (!file) return FAIL(diag, E_USAGE, NOWHERE, "cannot open %s: %s", path, strerror(errno));
    json_error_t error;
    *out = json_owned(arena, json_loadf(file, JSON_ALLOW_NUL, &error));
    const char *why = ferror(file) ? strerror(errno) : NULL;
    fclose(file);
    if (!why && !*out)
        why = str_to_c(arena, str_format(arena, "it is not valid JSON at line %d", error.line));
    if (!why) why = find_fault(*out);
    return !why || not_a_record(path, why, diag);
}

static bool is_same_file(const char *a, const char *b) {
    struct stat x, y;
    return !stat(a, &x) && !stat(b, &y) && x.st_dev == y.st_dev && x.st_ino == y.st_ino;
}

static Str without_extension(Str path) {
    return str_ends_with_fold(path, STR(".json")) ? str_slice(path, 0, path.len - 5) : path;
}

// A.html, or A-vs-B.html, in the current folder.
static const char *default_path(Arena *arena, Strs records) {
    Builder path = {.arena = arena};
    EACH (record, records) {
        if (path.len) builder_add(&path, STR("-vs-"));
        builder_add(&path, without_extension(str_from(basename(str_to_c(arena, *record)))));
    }
    builder_add(&path, STR(".html"));
    return str_to_c(arena, builder_str(&path));
}

static bool report(Program *program, Diag *diag) {
    Arena *arena = program->arena;
    const Options *options = &program->options;
    Strs names = options->arguments;
    const char *page = options->report_path ? options->report_path : default_path(arena, names);
    json_t *records[2] = {0};
    for (size_t i = 0; i < names.count; i++) {
        const char *path = str_to_c(arena, names.items[i]);
        TRY(load_record(arena, path, &records[i], diag));
        if (is_same_file(path, page))
            return FAIL(diag, E_USAGE, NOWHERE, "cannot write the page over its record, %s", path);
    }
    TRY(report_save(page, records[0], records[1], diag));
    if (!options->report_path) fprintf(stderr, "Wrote %s\n", page);
    return true;
}

const Command report_command = {
    .name = "report",
    .arguments = "RECORD [RECORD]",
    .least_arguments = 1,
    .most_arguments = 2,
    .summary = "Draw a job record as an HTML page, or compare two.",
    .details =
        "A record is what --stats wrote. Two are shown side by side, with their differences. The "
        "page works offline. Without --report it is written to the current folder, as A.html for "
        "A.json, or as A-vs-B.html.",
    .examples =
        "tarn report nightly.json\n"
        "tarn report before.json after.json --report change.html\n",
    .shared = "report",
    .run = report,
};
