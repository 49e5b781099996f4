#include "delta/listing.h"

enum { VERSION_DIGITS = 20, PART_DIGITS = 10 };

static bool take_text(Str *rest, Str text) {
    if (!str_starts_with(*rest, text)) return false;
    *rest = str_slice(*rest, text.len, rest->len);
    return true;
}

static bool take_number(Str *rest, size_t digits, int64_t *out) {
    int64_t number = 0;
    TRY(rest->len >= digits);
    for (size_t i = 0; i < digits; i++) {
        TRY(rest->ptr[i] >= '0' && rest->ptr[i] <= '9' && number < LATEST_VERSION / 10);
        number = 10 * number + (rest->ptr[i] - '0');
    }
    *rest = str_slice(*rest, digits, rest->len);
    *out = number;
    return true;
}

static bool is_whole(const Checkpoint *checkpoint) {
    return (int64_t)checkpoint->parts.count == checkpoint->expected_parts;
}

// Writers that split one version's checkpoint differently leave their parts interleaved.
static Checkpoint *find_checkpoint(LogListing *listing, int64_t version, int64_t parts,
                                   Arena *arena) {
    for (size_t i = listing->checkpoints.count; i--;) {
        Checkpoint *checkpoint = &listing->checkpoints.items[i];
        if (checkpoint->version != version) break;
        if (checkpoint->expected_parts == parts && !is_whole(checkpoint)) return checkpoint;
    }
    APPEND(arena, &listing->checkpoints, (Checkpoint){.version = version, .expected_parts = parts});
    return &listing->checkpoints.items[listing->checkpoints.count - 1];
}

// ending = "parquet" | part "." parts ".parquet" | uuid (".json" | ".parquet")
// Gives 0 for any other.
static int64_t count_parts(Str ending) {
    Str rest = ending;
    int64_t part, parts;
    if (take_number(&rest, PART_DIGITS, &part) && take_text(&rest, STR(".")) &&
        take_number(&rest, PART_DIGITS, &parts) && str_is(rest, ".parquet"))
        return part >= 1 && part <= parts ? parts : 0;
    return str_is(ending, "parquet") || str_ends_with(ending, STR(".parquet")) ||
           str_ends_with(ending, STR(".json"));
}

// name = version (".json" | ".checkpoint." ending | "." version ".compacted.json")
static void note_name(LogListing *listing, Str name, Arena *arena) {
    Str rest = name;
    int64_t version, last;
    if (!take_number(&rest, VERSION_DIGITS, &version) || !take_text(&rest, STR("."))) return;
    if (str_is(rest, "json")) {
        APPEND(arena, &listing->commits, version);
        listing->latest = MAX(listing->latest, version);
    } else if (take_text(&rest, STR("checkpoint."))) {
        int64_t parts = count_parts(rest);
        Checkpoint *checkpoint = parts ? find_checkpoint(listing, version, parts, arena) : NULL;
        if (checkpoint) APPEND(arena, &checkpoint->parts, name);
    } else if (take_number(&rest, VERSION_DIGITS, &last) && str_is(rest, ".compacted.json")) {
        APPEND(arena, &listing->compactions, (LogCompaction){version, last, name});
        listing->latest = MAX(listing->latest, last);
    }
}

// Without locks, a vacuum may stop anywhere, and a writer that was paused may put back a file that
// has expired. Either leaves strays below a gap, which a checkpoint spans.
static void pass_over_strays(LogListing *listing) {
    size_t start = listing->commits.count, checkpoint = 0;
    if (!start || listing->compactions.count) return;
    const int64_t *commits = listing->commits.items;
    for (start--; start && commits[start - 1] == commits[start] - 1;) start--;
    while (checkpoint < listing->checkpoints.count &&
           listing->checkpoints.items[checkpoint].version < commits[start] - 1)
        checkpoint++;
    if (checkpoint == listing->checkpoints.count) return;
    listing->commits.items += start;
    listing->commits.count -= start;
    listing->checkpoints.items += checkpoint;
    listing->checkpoints.count -= checkpoint;
}

bool delta_list_log(const DeltaLog *log, Arena *arena, LogListing *out, Diag *diag) {
    Strs names;
    *out = (LogListing){.latest = NO_VERSION};
    TRY(store_list(log->store, log->folder, arena, &names, diag));
    EACH (name, names) note_name(out, *name, arena);
    size_t kept = 0;
    EACH (checkpoint, out->checkpoints) {
        if (!is_whole(checkpoint)) continue;
        out->latest = MAX(out->latest, checkpoint->version);
        out->checkpoints.items[kept++] = *checkpoint;
    }
    out->checkpoints.count = kept;
    if (store_is_remote(log->store, log->folder)) pass_over_strays(out);
    return true;
}

bool delta_latest_version(const DeltaLog *log, Arena *arena, int64_t *out, Diag *diag) {
    Arena *scratch = arena_open(arena);
    LogListing listing;
    bool ok = delta_list_log(log, scratch, &listing, diag);
    *out = listing.latest;
    arena_close(scratch);
    return ok;
}
