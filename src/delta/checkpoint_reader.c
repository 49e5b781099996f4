#include "delta/checkpoint_reader.h"

#include "delta/paths.h"
#include "store/cache.h"
#include "store/path.h"

// `remove` is last, to be left off.
static const char *const kinds[] = {"add",     "metaData",       "protocol", "txn",
                                    "sidecar", "domainMetadata", "remove"};

typedef struct {
    const DeltaLog *log;
    DeltaSnapshot *snapshot;
    Arena *arena, *scratch;
    Str source;  // For messages.
    Strs sidecars;
} Reading;

// Gives an `add` the form that it has in a commit.
static void unparse_statistics(Arena *arena, json_t *add) {
    const json_t *parsed = json_object_get(add, "stats_parsed");
    if (!json_get_str(add, "stats").len && json_is_integer(json_object_get(parsed, "numRecords")))
        json_object_set_new(add, "stats", json_of_str(json_to_text(arena, parsed)));
    json_object_del(add, "stats_parsed");
    json_object_del(add, "partitionValues_parsed");
}

static void apply_body(Reading *r, Str kind, json_t *body) {
    if (str_is(kind, "sidecar"))
        APPEND(r->arena, &r->sidecars, str_copy(r->arena, json_get_str(body, "path")));
    if (str_is(kind, "add")) unparse_statistics(r->scratch, body);
    delta_apply_body(r->snapshot, kind, body, r->scratch);
}

static bool apply_row(void *context, Str kind, Str text, Diag *diag) {
    Reading *r = context;
    Str typed = STR("\"stats_parsed\":{");  // Its numbers may be of any size.
    json_t *body = memmem(text.ptr, text.len, typed.ptr, typed.len)
                       ? json_parse_quoting(r->scratch, text, QUOTE_UNUSUAL)
                       : json_parse(r->scratch, text);
    if (!body) body = json_parse_quoting(r->scratch, text, QUOTE_UNUSUAL);
    bool is_sound = json_is_object(body);
    if (is_sound) apply_body(r, kind, body);
    arena_reset(r->scratch);
    return is_sound ? delta_check_size(r->snapshot, 0, r->log->folder, diag)
                    : FAIL(diag, E_CORRUPT, NOWHERE, "%.*s has a damaged row", STR_ARG(r->source));
}

static MUST_USE bool apply_lines(Reading *r, Diag *diag) {
    json_t *actions;
    TRY(delta_read_actions(r->log->store, r->source, r->arena, &actions, diag));
    EACH_JSON (action, actions) {
        EACH_MEMBER (member, action) {
            if (json_is_object(member_value(member)))
                apply_body(r, member_key(member), member_value(member));
        }
    }
    return true;
}

static MUST_USE bool apply_file(Reading *r, Str path, Diag *diag) {
    Store *store = r->log->store;
    Entry entry;
    r->source = path;
    TRY(store_stat(store, path, &entry, diag));
    if (entry.kind != ENTRY_FILE) {
        return FAIL(diag, E_CORRUPT, NOWHERE, "%.*s, a part of a checkpoint, is missing",
                    STR_ARG(path));
    }
    r->snapshot->checkpoint_bytes += (int64_t)entry.size;
    if (str_ends_with(path, STR(".json"))) return apply_lines(r, diag);
    Strs wanted = {0};
    for (size_t i = 0; i < COUNT_OF(kinds) - !r->snapshot->has_all_tombstones; i++)
        APPEND(r->arena, &wanted, str_from(kinds[i]));
    return store_local_copy(store, path, r->arena, &path, diag) &&
           r->log->reader->read_json(r->log->reader, path, wanted, apply_row, r, diag);
}

// Sidecars always lie in one folder, so only the last step of a path counts. That also lets a
// table be moved.
static MUST_USE bool apply_files(Reading *r, const Checkpoint *checkpoint, Diag *diag) {
    EACH (part, checkpoint->parts)
        TRY(apply_file(r, path_join(r->arena, r->log->folder, *part), diag));
    Str folder = path_join(r->arena, r->log->folder, STR("_sidecars"));
    Strs sidecars = r->sidecars;
    r->sidecars = (Strs){0};
    EACH (uri, sidecars) {
        Str name = path_name(path_join(r->arena, STR("/"), *uri));
        if (!delta_inner_path(r->arena, name, &name)) {
            return FAIL(diag, E_CORRUPT, NOWHERE, "a checkpoint in %.*s names the sidecar %s",
                        STR_ARG(r->log->folder), diag_show(*uri).text);
        }
        TRY(apply_file(r, path_join(r->arena, folder, name), diag));
    }
    return true;
}

bool delta_apply_checkpoint(const DeltaLog *log, const Checkpoint *checkpoint,
                            DeltaSnapshot *snapshot, Diag *diag) {
    Arena *arena = arena_open(NULL);
    Reading r = {log, snapshot, arena, .scratch = arena_open(arena)};
    bool ok = apply_files(&r, checkpoint, diag);
    snapshot->version = snapshot->checkpoint_version = checkpoint->version;
    arena_close(arena);
    return ok;
}
