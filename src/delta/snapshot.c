// What actions do to a table's state.
#include "delta/deletion_vector.h"
#include "delta/ending.h"
#include "delta/paths.h"

// Some writers give a line every kind, all but one of them null.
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

bool delta_has_commit_times(const json_t *metadata) {
    return str_equal_fold(delta_property(metadata, "delta.enableInCommitTimestamps"), STR("true"));
}

Str delta_file_key(Arena *arena, const json_t *action) {
    Str path = delta_decode_uri(arena, json_get_str(action, "path"));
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
                       .has_all_tombstones = true,
                       .transactions = json_object(),
                       .domains = json_object()};
    s.held =
        json_owned(arena, json_pack("{s:o,s:o,s:o,s:o}", "add", s.files, "remove", s.tombstones,
                                    "txn", s.transactions, "domainMetadata", s.domains));
    return s;
}

DeltaSnapshot delta_copy_snapshot(Arena *arena, const DeltaSnapshot *snapshot) {
    DeltaSnapshot s = *snapshot;
    s.held = json_owned(arena, json_copy(s.held));
    json_object_set_new(s.held, "add", s.files = json_copy(s.files));
    json_object_set_new(s.held, "remove", s.tombstones = json_copy(s.tombstones));
    json_object_set_new(s.held, "txn", s.transactions = json_copy(s.transactions));
    json_object_set_new(s.held, "domainMetadata", s.domains = json_copy(s.domains));
    return s;
}

static size_t action_bytes(const json_t *body) {
    enum { TREE_BYTES = 1500 };
    return body ? TREE_BYTES + json_get_str(body, "stats").len : 0;
}

static void move_file(DeltaSnapshot *s, Arena *scratch, json_t *body, json_t *from, json_t *to) {
    Str key = delta_file_key(scratch, body);
    size_t freed = action_bytes(json_find(from, key) ?: json_find(to, key));
    s->bytes = s->bytes - MIN(freed, s->bytes) + action_bytes(body);
    json_remove(from, key);
    json_put(to, key, json_incref(body));
}

bool delta_check_size(const DeltaSnapshot *s, size_t more_bytes, Str label, Diag *diag) {
    if (!s->most_bytes || s->bytes + more_bytes <= s->most_bytes) return true;
    diag_set(diag, E_LIMIT, NOWHERE,
             "cannot open %.*s: the list of its files and their statistics takes over %zu MB",
             STR_ARG(label), s->most_bytes >> 20);
    diag_hint(diag, "Raise --memory, or have the engine that wrote the table merge its files.");
    return false;
}

void delta_apply_body(DeltaSnapshot *s, Str kind, json_t *body, Arena *scratch) {
    if (str_is(kind, "add")) {
        move_file(s, scratch, body, s->tombstones, s->files);
    } else if (str_is(kind, "remove")) {
        move_file(s, scratch, body, s->files, s->tombstones);
    } else if (str_is(kind, "metaData")) {
        json_object_set(s->held, "metaData", s->metadata = body);
    } else if (str_is(kind, "protocol")) {
        json_object_set(s->held, "protocol", s->protocol = body);
    } else if (str_is(kind, "txn")) {
        json_put(s->transactions, json_get_str(body, "appId"), json_incref(body));
    } else if (str_is(kind, "commitInfo")) {
        s->commit_time_ms = json_get_integer(body, "inCommitTimestamp");
    } else if (str_is(kind, "domainMetadata")) {
        Str domain = json_get_str(body, "domain");
        json_is_true(json_object_get(body, "removed"))
            ? json_remove(s->domains, domain)
            : json_put(s->domains, domain, json_incref(body));
    }
}

static void apply_some(DeltaSnapshot *s, const json_t *actions, bool removals, Arena *scratch) {
    EACH_JSON (action, actions) {
        EACH_MEMBER (member, action) {
            Str kind = member_key(member);
            if (json_is_object(member_value(member)) && str_is(kind, "remove") == removals)
                delta_apply_body(s, kind, member_value(member), scratch);
        }
    }
}

// A commit's actions have no order, and one that removes and adds a file leaves it in place.
void delta_apply(DeltaSnapshot *snapshot, const json_t *actions) {
    Arena *scratch = arena_open(NULL);
    snapshot->commit_time_ms = 0;
    snapshot->commit_hash = 0;
    apply_some(snapshot, actions, true, scratch);
    apply_some(snapshot, actions, false, scratch);
    snapshot->version++;
    // As in the ending's checkpoint, nothing is left for the next table of that name.
    if (delta_protocol_ends_table(snapshot->protocol)) {
        json_object_clear(snapshot->files);
        json_object_clear(snapshot->transactions);
        json_object_clear(snapshot->domains);
    }
    arena_close(scratch);
}
