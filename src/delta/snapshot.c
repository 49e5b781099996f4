// What actions do to a table's state.
#include "delta/deletion_vector.h"
#include "store/path.h"

// A checkpoint's row has every kind, all but one of them null.
static json_t *action_body(const json_t *action, const char *kind) {
    json_t *body = json_object_get(action, kind);
    return json_is_object(body) ? body : NULL;
}

json_t *delta_find_action(const json_t *actions, const char *kind) {
    EACH_JSON (action, actions) {
        json_t *body = action_body(action, kind);
        if (body) return body;
    }
    return NULL;
}

Str delta_property(const json_t *metadata, const char *key) {
    return json_get_str(json_object_get(metadata, "configuration"), key);
}

Str delta_file_key(Arena *arena, const json_t *action) {
    Str path = percent_decode(arena, json_get_str(action, "path"));
    const json_t *vector = delta_vector_of(action);
    if (!vector) return path;
    return str_format(
        arena, "%.*s//%.*s%.*s@%lld", STR_ARG(path), STR_ARG(json_get_str(vector, "storageType")),
        STR_ARG(json_get_str(vector, "pathOrInlineDv")), json_get_integer(vector, "offset"));
}

DeltaSnapshot delta_empty_snapshot(Arena *arena) {
    DeltaSnapshot s = {.version = NO_VERSION,
                       .files = json_object(),
                       .tombstones = json_object(),
                       .transactions = json_object()};
    s.held = json_owned(arena, json_pack("{s:o,s:o,s:o}", "add", s.files, "remove", s.tombstones,
                                         "txn", s.transactions));
    return s;
}

static void move_file(Arena *scratch, json_t *body, json_t *from, json_t *to) {
    Str key = delta_file_key(scratch, body);
    json_remove(from, key);
    json_put(to, key, json_incref(body));
}

void delta_apply_action(DeltaSnapshot *s, const json_t *action, Arena *scratch) {
    json_t *body;
    if ((body = action_body(action, "add"))) move_file(scratch, body, s->tombstones, s->files);
    if ((body = action_body(action, "remove"))) move_file(scratch, body, s->files, s->tombstones);
    if ((body = action_body(action, "metaData")))
        json_object_set(s->held, "metaData", s->metadata = body);
    if ((body = action_body(action, "protocol")))
        json_object_set(s->held, "protocol", s->protocol = body);
    if ((body = action_body(action, "txn"))) {
        json_put(s->transactions, json_get_str(body, "appId"), json_incref(body));
    }
}

// A commit's actions have no order, and one that removes and adds a file leaves it in place.
void delta_apply(DeltaSnapshot *snapshot, const json_t *actions) {
    Arena *scratch = arena_open(NULL);
    EACH_JSON (action, actions) {
        if (action_body(action, "remove")) delta_apply_action(snapshot, action, scratch);
    }
    EACH_JSON (action, actions) {
        if (!action_body(action, "remove")) delta_apply_action(snapshot, action, scratch);
    }
    snapshot->version++;
    arena_close(scratch);
}
