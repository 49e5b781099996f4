#include "delta/log.h"

#include <inttypes.h>

#include "convert/parse.h"
#include "store/path.h"

enum { VERSION_DIGITS = 20, PART_DIGITS = 10 };

typedef struct {
    int64_t version, expected_parts;
    Strs parts;
} Checkpoint;

typedef struct {
    int64_t latest;
    LIST(Checkpoint) checkpoints;  // Oldest first.
    bool has_v2_checkpoint;
} LogListing;

Str delta_commit_path(Arena *arena, Str log_folder, int64_t version) {
    return str_format(arena, "%.*s/%020" PRId64 ".json", STR_ARG(log_folder), version);
}

static bool take_text(Str *rest, Str text) {
    if (!str_starts_with(*rest, text)) return false;
    *rest = str_slice(*rest, text.len, rest->len);
    return true;
}

static bool take_number(Str *rest, size_t digits, int64_t *out) {
    Int128 number;
    if (rest->len < digits) return false;
    TRY(parse_integer(str_slice(*rest, 0, digits), TYPE(INT64), &number) == PARSE_OK);
    *rest = str_slice(*rest, digits, rest->len);
    *out = (int64_t)number;
    return number >= 0 && number < LATEST_VERSION;
}

// Writers that split one version's checkpoint differently leave their parts interleaved.
static Checkpoint *find_checkpoint(LogListing *listing, int64_t version, int64_t parts,
                                   Arena *arena) {
    for (size_t i = listing->checkpoints.count; i--;) {
        Checkpoint *checkpoint = &listing->checkpoints.items[i];
        if (checkpoint->version != version) break;
        if (checkpoint->expected_parts == parts && (int64_t)checkpoint->parts.count < parts) {
            return checkpoint;
        }
    }
    APPEND(arena, &listing->checkpoints, (Checkpoint){.version = version, .expected_parts = parts});
    return &listing->checkpoints.items[listing->checkpoints.count - 1];
}

// name = version (".json" | ".checkpoint" ["." part "." parts] ".parquet")
static void note_name(LogListing *listing, Str name, Arena *arena) {
    Str rest = name;
    int64_t version, part, parts = 1;
    if (!take_number(&rest, VERSION_DIGITS, &version)) return;
    if (str_is(rest, ".json")) listing->latest = MAX(listing->latest, version);
    if (!take_text(&rest, STR(".checkpoint."))) return;
    bool classic = str_is(rest, "parquet");
    if (classic || (take_number(&rest, PART_DIGITS, &part) && take_text(&rest, STR(".")) &&
                    take_number(&rest, PART_DIGITS, &parts) && str_is(rest, ".parquet"))) {
        Checkpoint *checkpoint = find_checkpoint(listing, version, parts, arena);
        APPEND(arena, &checkpoint->parts, name);
        if ((int64_t)checkpoint->parts.count < parts) return;
    } else if (str_ends_with(name, STR(".json")) || str_ends_with(name, STR(".parquet"))) {
        listing->has_v2_checkpoint = true;
    } else {
        return;
    }
    listing->latest = MAX(listing->latest, version);
}

// The folder is listed, rather than probed from _last_checkpoint, so that a gap can't hide the
// commits behind it.
static MUST_USE bool list_log(const DeltaLog *log, Arena *arena, LogListing *out, Diag *diag) {
    Strs names;
    *out = (LogListing){.latest = NO_VERSION};
    TRY(store_list(log->store, log->folder, arena, &names, diag));
    EACH (name, names) note_name(out, *name, arena);
    return true;
}

bool delta_latest_version(const DeltaLog *log, Arena *arena, int64_t *out, Diag *diag) {
    Arena *scratch = arena_open(arena);
    LogListing listing;
    bool ok = list_log(log, scratch, &listing, diag);
    *out = listing.latest;
    arena_close(scratch);
    return ok;
}

static bool is_blank(Str line) { return !line.len || str_is(line, "\r"); }

bool delta_read_commit(const DeltaLog *log, int64_t version, Arena *arena, json_t **out,
                       Diag *diag) {
    Str path = delta_commit_path(arena, log->folder, version), text;
    TRY(store_read(log->store, path, arena, &text, diag));
    *out = json_owned(arena, json_array());
    for (size_t start = 0, number = 1; start < text.len; number++) {
        const char *end = memchr(text.ptr + start, '\n', text.len - start);
        Str line = str_slice(text, start, end ? (size_t)(end - text.ptr) : text.len);
        start += line.len + 1;
        if (is_blank(line)) continue;
        json_t *action = json_parse(arena, line);
        if (!json_is_object(action)) {
            return FAIL(diag, E_CORRUPT, NOWHERE, "line %zu of %.*s is not a JSON object", number,
                        STR_ARG(path));
        }
        json_array_append(*out, action);
    }
    return json_array_size(*out) || FAIL(diag, E_CORRUPT, NOWHERE, "%.*s is empty", STR_ARG(path));
}

Str delta_commit_text(Arena *arena, const json_t *actions) {
    Builder text = {.arena = arena};
    EACH_JSON (action, actions) {
        builder_add(&text, json_to_text(arena, action));
        builder_char(&text, '\n');
    }
    return builder_str(&text);
}

typedef struct {
    DeltaSnapshot *snapshot;
    Arena *arena, *scratch;
    Str source;  // For messages.
} Replay;

static bool apply_checkpoint_row(void *context, Str row, Diag *diag) {
    Replay *r = context;
    json_t *action = json_parse(r->scratch, row);
    if (!action) action = json_parse_quoting(r->scratch, row, QUOTE_UNUSUAL);  // `stats_parsed`
    if (action) delta_apply_action(r->snapshot, action, r->scratch);
    arena_reset(r->scratch);
    return action || FAIL(diag, E_CORRUPT, NOWHERE, "%.*s has a damaged row", STR_ARG(r->source));
}

static MUST_USE bool apply_checkpoint(const DeltaLog *log, const Checkpoint *checkpoint, Replay *r,
                                      Diag *diag) {
    EACH (part, checkpoint->parts) {
        Str local;
        r->source = path_join(r->arena, log->folder, *part);
        TRY(store_local_path(log->store, r->source, r->arena, &local, diag));
        TRY(log->reader->read_json(log->reader, local, apply_checkpoint_row, r, diag));
    }
    r->snapshot->version = r->snapshot->checkpoint_version = checkpoint->version;
    return true;
}

static MUST_USE bool apply_commit(const DeltaLog *log, int64_t version, Replay *r, Diag *diag) {
    json_t *actions;
    if (!delta_read_commit(log, version, r->scratch, &actions, diag)) {
        if (diag->code != E_NOT_FOUND) return false;
        return FAIL(diag, E_CORRUPT, NOWHERE, "version %" PRId64 " is missing from the log %.*s",
                    version, STR_ARG(log->folder));
    }
    delta_apply(r->snapshot, actions);
    arena_reset(r->scratch);
    return true;
}

// Starts from `checkpoint`, or from the first commit if that is null.
static MUST_USE bool replay(const DeltaLog *log, const Checkpoint *checkpoint, int64_t version,
                            Replay *r, Diag *diag) {
    *r->snapshot = delta_empty_snapshot(r->arena);
    if (checkpoint) TRY(apply_checkpoint(log, checkpoint, r, diag));
    while (r->snapshot->version < version)
        TRY(apply_commit(log, r->snapshot->version + 1, r, diag));
    if (version == NO_VERSION || (r->snapshot->protocol && r->snapshot->metadata)) return true;
    return FAIL(diag, E_CORRUPT, NOWHERE, "the log %.*s has no %s action", STR_ARG(log->folder),
                r->snapshot->protocol ? "metaData" : "protocol");
}

static const Checkpoint *newest_checkpoint(const LogListing *listing, int64_t version) {
    const Checkpoint *newest = NULL;
    EACH (checkpoint, listing->checkpoints) {
        bool whole = (int64_t)checkpoint->parts.count == checkpoint->expected_parts;
        if (whole && checkpoint->version <= version) newest = checkpoint;
    }
    return newest;
}

bool delta_load(const DeltaLog *log, int64_t version, Arena *arena, DeltaSnapshot *out,
                Diag *diag) {
    LogListing listing;
    TRY(list_log(log, arena, &listing, diag));
    version = MIN(version, listing.latest);
    Replay r = {.snapshot = out, .arena = arena, .scratch = arena_open(arena)};
    const Checkpoint *checkpoint = newest_checkpoint(&listing, version);
    if (replay(log, checkpoint, version, &r, diag)) return true;
    // A checkpoint is only a short cut: the commits may still tell what a damaged one can't.
    Diag ignored;
    if (checkpoint && diag->code != E_CANCELLED) {
        checkpoint = newest_checkpoint(&listing, checkpoint->version - 1);
        if (checkpoint && replay(log, checkpoint, version, &r, &ignored)) return true;
        if (replay(log, NULL, version, &r, &ignored)) return true;
    }
    if (!listing.has_v2_checkpoint) return false;
    return FAIL(diag, E_UNSUPPORTED, NOWHERE,
                "reading %.*s needs the Delta feature v2Checkpoint, which is not supported",
                STR_ARG(path_parent(log->folder)));
}
