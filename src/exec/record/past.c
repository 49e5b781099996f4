// Keeps the latest commands' records in the lake, a file for each.
#include "exec/past.h"

#include "base/utf8.h"
#include "exec/record/internal.h"

enum { MOST_RECORDS = 500, LARGEST_RECORD_BYTES = 1 << 20, MOST_KEPT_TEXT_BYTES = 256 << 10 };

#define EXTENSION ".json"

static Str record_path(Arena *arena, Str id) {
    return str_format(arena, JOBS_FOLDER "/%.*s" EXTENSION, STR_ARG(id));
}

static MUST_USE bool list_ids(Store *store, Arena *arena, Strs *out, Diag *diag) {
    Strs names;
    *out = (Strs){0};
    TRY(store_list(store, STR(JOBS_FOLDER), arena, &names, diag));
    EACH (name, names) {
        if (str_ends_with(*name, STR(EXTENSION)) && *name->ptr != '.')
            APPEND(arena, out, str_slice(*name, 0, name->len - strlen(EXTENSION)));
    }
    return true;
}

bool past_job_ids(const Connection *c, Arena *arena, Strs *out, Diag *diag) {
    return list_ids(c->store, arena, out, diag);
}

static MUST_USE bool find_id(Store *store, Arena *arena, Str *id, Diag *diag) {
    Strs ids, found = {0};
    TRY(list_ids(store, arena, &ids, diag));
    if (str_is(*id, "last") && ids.count) *id = ids.items[ids.count - 1];
    EACH (each, ids) {
        if (str_starts_with(*each, *id)) APPEND(arena, &found, *each);
    }
    if (found.count == 1) {
        *id = found.items[0];
        return true;
    }
    diag_set(diag, E_NOT_FOUND, NOWHERE,
             found.count ? "the ids of several jobs start with %s" : "cannot find the job %s",
             diag_show(*id).text);
    diag_hint(diag, "`tarn jobs` lists them. A lake keeps the last %d that wrote to it.",
              MOST_RECORDS);
    return false;
}

bool past_job_load(const Connection *c, Str id, Arena *arena, json_t **out, Diag *diag) {
    Str text;
    TRY(find_id(c->store, arena, &id, diag) &&
        store_read(c->store, record_path(arena, id), arena, &text, diag));
    *out = json_parse(arena, text);
    return json_is_array(json_object_get(*out, "jobs")) ||
           FAIL(diag, E_CORRUPT, NOWHERE, "the record of job %.*s is damaged", STR_ARG(id));
}

// The lists are shared with the connection's own record, so these two make new ones.
static void cut_scripts(json_t *whole) {
    json_t *scripts = json_array();
    size_t room = MOST_KEPT_TEXT_BYTES;
    EACH_JSON (script, json_object_get(whole, "scripts")) {
        Str text = json_get_str(script, "text");
        size_t size = utf8_start(text, room);
        json_t *kept = json_copy(script);
        json_object_set_new(kept, "text", json_of_str(str_slice(text, 0, size)));
        if (size < text.len) json_object_set_new(kept, "cut", json_true());
        json_array_append_new(scripts, kept);
        room -= size;
    }
    json_object_set_new(whole, "scripts", scripts);
}

static void halve_jobs(json_t *whole) {
    json_t *jobs = json_object_get(whole, "jobs"), *kept = json_array();
    uint64_t left_out = (uint64_t)json_get_integer(whole, "jobs_left_out");
    EACH_JSON (job, jobs) {
        if (json_array_size(kept) < json_array_size(jobs) / 2) {
            json_array_append(kept, job);
        } else {
            left_out += (uint64_t)json_get_integer(job, "runs");
        }
    }
    json_set_count(whole, "jobs_left_out", left_out);
    json_object_set_new(whole, "jobs", kept);
}

static Str bounded_text(Arena *arena, json_t *whole) {
    cut_scripts(whole);
    for (;; halve_jobs(whole)) {
        Str text = json_to_text(arena, whole);
        if (text.len <= LARGEST_RECORD_BYTES || !json_array_size(json_object_get(whole, "jobs")))
            return text;
    }
}

static MUST_USE bool save(Store *store, const Record *record, Arena *arena, Diag *diag) {
    Str text = bounded_text(arena, json_owned(arena, record_json(record)));
    Str path = record_path(arena, str_from(record->watcher.job_id));
    Strs ids;
    TRY(store_put(store, path, text, STR(JOBS_FOLDER), MOVE_REPLACING, &(bool){0}, diag) &&
        list_ids(store, arena, &ids, diag));
    for (size_t i = 0; i + MOST_RECORDS < ids.count; i++)
        TRY(store_remove(store, record_path(arena, ids.items[i]), diag));
    return true;
}

bool past_job_save(Store *store, const Record *record, Diag *diag) {
    Arena *arena = arena_open(NULL);
    bool ok = save(store, record, arena, diag);
    arena_close(arena);
    return ok;
}
