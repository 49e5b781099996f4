#include "catalog/record_text.h"

#include "store/path.h"

// A lake that has never met an object store stays open to older releases.
enum { FOLDER_FORMAT = 3, LAKE_FORMAT = 4 };

static const char *const step_names[STEP_KINDS] = {"commit",   "end",    "drop",
                                                   "undefine", "define", "output"};
static const char *const tolerance_names[] = {
    [AFTER_NONE] = "none", [AFTER_DATA_CHANGES] = "dataChanges", [AFTER_ANY] = "any"};

// A file's name need not be UTF-8, as JSON must.
static json_t *address_json(Arena *arena, Str address) {
    return json_of_str(percent_encode(arena, address, "-_./=: "));
}

static Str get_address(Arena *arena, const json_t *json, const char *key) {
    return percent_decode(arena, json_get_str(json, key));
}

static void add_text(json_t *json, const char *key, Str text) {
    if (text.len) json_object_set_new(json, key, json_of_str(text));
}

static void add_number(json_t *json, const char *key, int64_t number) {
    if (number) json_object_set_new(json, key, json_integer(number));
}

static void add_flag(json_t *json, const char *key, bool flag) {
    if (flag) json_object_set_new(json, key, json_true());
}

static json_t *step_json(Arena *arena, const JournalStep *step) {
    json_t *json =
        json_pack("{s:s,s:o,s:o}", "kind", step_names[step->kind], "target",
                  address_json(arena, step->target), "held", address_json(arena, step->held));
    json_object_update_new(json, step->kind == STEP_DELIVER
                                     ? json_pack("{s:I,s:I}", "replacedSize", step->replaced_size,
                                                 "replacedTime", step->replaced_ns)
                                     : json_pack("{s:I,s:s}", "version", step->version, "tolerates",
                                                 tolerance_names[step->tolerance]));
    add_flag(json, "revives", step->revives);
    add_text(json, "replacedTag", step->replaced_tag);
    add_text(json, "machine", step->machine);
    add_number(json, "owedSince", step->owed_since);
    add_text(json, "text", step->text);
    return json;
}

static bool is_of_folders(const JournalRecord *record) {
    EACH (step, record->steps)
        TRY(step->target.ptr[0] == '/' || str_starts_with(step->target, STR("file:")));
    return !record->keeps_logs;
}

json_t *record_to_json(Arena *arena, const JournalRecord *record) {
    json_t *steps = json_array();
    EACH (step, record->steps) json_array_append_new(steps, step_json(arena, step));
    json_t *json = json_pack("{s:i,s:o,s:b,s:O,s:i,s:o}", "format",
                             is_of_folders(record) ? FOLDER_FORMAT : LAKE_FORMAT, "job",
                             json_of_str(record->job), "undoes", record->undoes, "namespaces",
                             record->namespaces, "nextId", record->next_id, "steps", steps);
    add_flag(json, "inBucket", record->in_bucket);
    add_flag(json, "keepsLogs", record->keeps_logs);
    add_number(json, "vacuumedAt", record->vacuumed.at);
    add_number(json, "firstKept", record->vacuumed.first_kept);
    add_number(json, "orphansBefore", record->orphans_before_us);
    if (record->in_bucket && record->undoes) {
        json_object_set_new(json, "refused", address_json(arena, record->refusal.table));
        json_object_set_new(json, "stranded", address_json(arena, record->refusal.stranded));
    }
    return json_owned(arena, json);
}

// A record from a copied or damaged lake must not move anything but what tarn staged.
static bool step_is_sound(const JournalStep *step) {
    TRY(store_is_address(step->target) && step->version >= 0);
    bool in_catalog = lake_holds_objects_at(step->target);
    TRY(in_catalog == (step->kind != STEP_DELIVER));
    TRY(in_catalog || !path_within(step->target, STR(SYSTEM_FOLDER)));
    if (step->kind == STEP_DROP || step->kind == STEP_UNDEFINE)
        return store_is_address(step->held) && path_within(step->held, STR(DROPPED_FOLDER));
    if (step->text.len) return in_catalog && !step->held.len;
    TRY(store_is_address(step->held));
    if (path_within(step->held, STR(STAGING_FOLDER))) return step->target.ptr[0] == '/';
    return str_starts_with(path_name(step->held), STR(TEMPORARY_PREFIX)) &&
           path_within(step->held, path_parent(step->target));
}

static bool parse_step(Arena *arena, const json_t *json, JournalStep *out) {
    *out = (JournalStep){.target = get_address(arena, json, "target"),
                         .held = get_address(arena, json, "held"),
                         .text = json_get_str(json, "text"),
                         .version = json_get_integer(json, "version"),
                         .revives = json_is_true(json_object_get(json, "revives")),
                         .replaced_size = json_get_integer(json, "replacedSize"),
                         .replaced_ns = json_get_integer(json, "replacedTime"),
                         .replaced_tag = json_get_str(json, "replacedTag"),
                         .machine = json_get_str(json, "machine"),
                         .owed_since = json_get_integer(json, "owedSince")};
    for (size_t i = 0; i < COUNT_OF(tolerance_names); i++) {
        if (str_is(json_get_str(json, "tolerates"), tolerance_names[i])) out->tolerance = i;
    }
    for (; out->kind < STEP_KINDS; out->kind++) {
        if (str_is(json_get_str(json, "kind"), step_names[out->kind])) return step_is_sound(out);
    }
    return false;
}

static bool parse_record(Arena *arena, const json_t *json, JournalRecord *out) {
    out->job = json_get_str(json, "job");
    out->undoes = json_is_true(json_object_get(json, "undoes"));
    out->in_bucket = json_is_true(json_object_get(json, "inBucket"));
    out->keeps_logs = json_is_true(json_object_get(json, "keepsLogs"));
    out->namespaces = json_object_get(json, "namespaces");
    out->vacuumed =
        (Vacuumed){json_get_integer(json, "vacuumedAt"), json_get_integer(json, "firstKept")};
    out->orphans_before_us = json_get_integer(json, "orphansBefore");
    out->refusal =
        (Refusal){get_address(arena, json, "refused"), get_address(arena, json, "stranded")};
    json_int_t next_id = json_get_integer(json, "nextId");
    TRY(next_id >= 0 && next_id < FIRST_DERIVED_ID);
    out->next_id = (int32_t)next_id;
    EACH_JSON (step, json_object_get(json, "steps")) {
        TRY(parse_step(arena, step, PUSH(arena, &out->steps)));
    }
    return out->job.len && str_equal(percent_encode(arena, out->job, "-"), out->job) &&
           json_is_object(out->namespaces) && out->number > out->undoes &&
           out->number < INT64_MAX / 4 && out->vacuumed.first_kept <= out->number;
}

bool record_from_json(Arena *arena, const json_t *json, Str path, JournalRecord *out, Diag *diag) {
    json_int_t format = json_get_integer(json, "format");
    if (format > LAKE_FORMAT) {
        diag_set(diag, E_UNSUPPORTED, NOWHERE,
                 "the lake has format %lld, and this tarn knows formats up to %d", format,
                 LAKE_FORMAT);
        diag_hint(diag, "A newer tarn has written to it. Use that one.");
        return false;
    }
    if (format > 0 && parse_record(arena, json, out)) return true;
    diag_set(diag, E_CORRUPT, NOWHERE, "the lake's log record %.*s is damaged", STR_ARG(path));
    diag_hint(diag, "Restore the file, or move _tarn away: the tables open without it.");
    return false;
}
