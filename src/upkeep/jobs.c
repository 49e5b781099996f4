#include "upkeep/jobs.h"

#include "delta/json_tree.h"
#include "exec/past.h"
#include "upkeep/internal.h"

enum { MOST_NAMES = 3 };

static void add_names(json_t *set, const json_t *objects) {
    EACH_JSON (object, objects) json_put(set, json_get_str(object, "name"), json_true());
}

static Str set_text(Arena *arena, const json_t *set) {
    Builder text = {.arena = arena};
    size_t shown = 0, count = json_object_size(set);
    EACH_MEMBER (member, set) {
        if (shown++ == MOST_NAMES) break;
        builder_format(&text, "%s%.*s", text.len ? ", " : "", STR_ARG(member_key(member)));
    }
    if (count > MOST_NAMES) builder_format(&text, " and %zu more", count - MOST_NAMES);
    return builder_str(&text);
}

static void list_job(Listing *listing, Arena *arena, Str id, const json_t *record) {
    const json_t *totals = json_object_get(record, "totals");
    json_t *scripts = json_owned(arena, json_object()), *written = json_owned(arena, json_object());
    double seconds = json_number_value(json_object_get(record, "seconds"));
    add_names(scripts, json_object_get(record, "scripts"));
    EACH_JSON (job, json_object_get(record, "jobs"))
        add_names(written, json_object_get(job, "writes"));
    listing_text(listing, id);
    listing_text(listing, json_get_str(record, "started"));
    listing_number(listing, (int64_t)(1000 * MIN(MAX(seconds, 0), 1e9)));
    listing_text(listing,
                 json_is_true(json_object_get(record, "succeeded")) ? STR("ok") : STR("failed"));
    listing_text(listing, set_text(arena, scripts));
    listing_number(listing, json_get_integer(totals, "rows_read"));
    listing_number(listing, json_get_integer(totals, "rows_written"));
    listing_text(listing, set_text(arena, written));
}

// A record that is damaged, or that another command has just pruned, is left out.
static MUST_USE bool list_jobs(Connection *c, Arena *arena, size_t most, Diag *diag) {
    Listing listing = listing_open(
        arena, "id started #milliseconds outcome scripts #rows_read #rows_written wrote");
    Strs ids;
    TRY(upkeep_check_lake(c, diag) && past_job_ids(c, arena, &ids, diag));
    for (size_t i = ids.count; i-- && most;) {
        Arena *scratch = arena_open(arena);
        json_t *record;
        if (past_job_load(c, ids.items[i], scratch, &record, diag)) {
            list_job(&listing, scratch, ids.items[i], record);
            most--;
        } else if (diag->code != E_NOT_FOUND) {
            runtime_warn(c->runtime, "%s", diag->message);
        }
        arena_close(scratch);
    }
    return listing_show(c, &listing, diag);
}

bool upkeep_jobs(Connection *c, size_t most, Diag *diag) {
    Arena *arena = arena_open(NULL);
    bool ok = list_jobs(c, arena, most, diag);
    arena_close(arena);
    return ok;
}

bool upkeep_lineage(Connection *c, Str table, Arena *arena, json_t **out, Diag *diag) {
    Work work;
    ObjectName name;
    TRY(upkeep_check_lake(c, diag));
    bool ok = work_begin(c, DIALECT_TSQL, NOWHERE, true, &work, diag) &&
              upkeep_find_table(upkeep_binder(&work, diag), table, &name);
    if (ok) *out = lineage_load(c, object_text(work.arena, name), arena);
    arena_close(work.arena);
    return ok;
}
