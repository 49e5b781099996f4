// Checks the lake's journal, and a table's commits and checkpoints.
#include <inttypes.h>

#include "delta/listing.h"
#include "store/path.h"
#include "upkeep/inspection.h"
#include "upkeep/log_files.h"

// Those below the journal's start are what an interrupted vacuum left.
bool verify_journal(Inspection *in, Arena *arena) {
    RecordNumbers numbers;
    int64_t first, previous = 0;
    TRY(journal_list(&in->lake, arena, &numbers, in->diag) &&
        journal_read_first(&in->lake, arena, &first, in->diag));
    Arena *scratch = arena_open(arena);
    NumberedFiles files =
        numbered_open(in->lake.store, STR(JOURNAL_FOLDER),
                      numbers.count ? numbers.items[numbers.count - 1] : 0, arena);
    EACH (number, numbers) {
        JournalRecord record;
        if (*number < first) continue;
        if (previous && *number > previous + 1)
            fault(in, journal_record_path(scratch, previous + 1), "the record is missing");
        previous = *number;
        TRY(journal_read_next(&files, *number, scratch, &record, in->diag) ||
            fault_from_failure(in, journal_record_path(scratch, *number)));
        arena_reset(scratch);
    }
    return true;
}

// A checkpoint has nulls where a commit leaves a member out.
static bool same_members(const json_t *a, const json_t *b, const char *const *keys) {
    for (; *keys; keys++) {
        const json_t *x = json_object_get(a, *keys), *y = json_object_get(b, *keys);
        TRY(!x || !y || json_is_null(x) || json_is_null(y) || json_equal(x, y));
    }
    return true;
}

static bool same_actions(const json_t *a, const json_t *b, const char *const *keys) {
    EACH_MEMBER (member, a) {
        const json_t *other = json_find(b, member_key(member));
        TRY(other && same_members(member_value(member), other, keys));
    }
    return json_object_size(a) == json_object_size(b);
}

// What the two disagree on, or null.
static const char *difference(Arena *arena, const DeltaSnapshot *a, const DeltaSnapshot *b) {
    static const char *const of_file[] = {"size", NULL};
    static const char *const of_table[] = {"id", "partitionColumns", NULL};
    static const char *const of_protocol[] = {"minReaderVersion", "minWriterVersion", NULL};
    if (!same_actions(a->files, b->files, of_file)) return "files";
    if (!same_members(a->metadata, b->metadata, of_table) ||
        !json_same(json_parse(arena, json_get_str(a->metadata, "schemaString")),
                   json_parse(arena, json_get_str(b->metadata, "schemaString"))))
        return "columns";
    return same_members(a->protocol, b->protocol, of_protocol) ? NULL : "protocol";
}

typedef struct {
    Inspection *in;
    DeltaLog log;
    LogListing listing;
    NumberedFiles commits;
    Arena *arena, *scratch;
    // The commits so far. After a gap it stays behind, until a checkpoint starts it again.
    DeltaSnapshot replayed;
    int64_t awaited;  // The commit that must come next; 0 if the last one could not be replayed.
    bool last_is_own;
} LogCheck;

// A gap above the last checkpoint shows when the table is opened.
static bool is_hidden_gap(const LogCheck *c, int64_t version) {
    const LogListing *listing = &c->listing;
    EACH (compaction, listing->compactions)
        TRY(version < compaction->first || version > compaction->last);
    return listing->checkpoints.count &&
           version <= listing->checkpoints.items[listing->checkpoints.count - 1].version;
}

static MUST_USE bool check_commit(LogCheck *c, int64_t version) {
    json_t *actions;
    if (c->awaited && version > c->awaited && is_hidden_gap(c, c->awaited)) {
        fault(c->in, delta_commit_path(c->scratch, c->log.folder, c->awaited),
              "version %" PRId64 " is missing from the history, below a checkpoint", c->awaited);
    }
    c->awaited = 0;
    c->last_is_own = false;
    if (!delta_next_commit(&c->commits, version, c->scratch, &actions, NULL, c->in->diag))
        return fault_from_failure(c->in, delta_commit_path(c->scratch, c->log.folder, version));
    c->last_is_own = json_get_integer(delta_find_action(actions, "commitInfo"), "tarnCommit");
    if (c->replayed.version == version - 1) delta_apply(&c->replayed, actions);
    if (c->replayed.version == version) c->awaited = version + 1;
    return true;
}

// A load passes over a checkpoint that it can't read.
static MUST_USE bool check_checkpoint(LogCheck *c, const Checkpoint *checkpoint) {
    Str path = path_join(c->scratch, c->log.folder, checkpoint->parts.items[0]);
    DeltaSnapshot loaded;
    bool starts_replay = c->replayed.version < checkpoint->version;
    bool ok = delta_load(&c->log, checkpoint->version, starts_replay ? c->arena : c->scratch,
                         &loaded, c->in->diag);
    TRY(ok || (c->in->diag->code != E_CANCELLED && c->in->diag->code != E_UNSUPPORTED));
    if (!ok || loaded.checkpoint_version != checkpoint->version) {
        fault(c->in, path, "the checkpoint cannot be read");
    } else if (starts_replay) {
        c->replayed = loaded;
    } else {
        const char *what = difference(c->scratch, &loaded, &c->replayed);
        if (what)
            fault(c->in, path, "the checkpoint and the commits differ in the table's %s", what);
    }
    return true;
}

static MUST_USE bool check_versions(LogCheck *c) {
    size_t next = 0;
    EACH (checkpoint, c->listing.checkpoints) {
        for (; next < c->listing.commits.count; next++, arena_reset(c->scratch)) {
            if (c->listing.commits.items[next] > checkpoint->version) break;
            TRY(check_commit(c, c->listing.commits.items[next]));
        }
        TRY(runtime_check(c->in->lake.runtime, c->in->diag) && check_checkpoint(c, checkpoint));
    }
    for (; next < c->listing.commits.count; next++, arena_reset(c->scratch))
        TRY(check_commit(c, c->listing.commits.items[next]));
    return true;
}

static MUST_USE bool check_pointer(LogCheck *c) {
    int64_t version;
    if (!log_last_checkpoint(&c->log, c->arena, &version, c->in->diag))
        return fault_from_failure(c->in, c->log.folder);
    EACH (checkpoint, c->listing.checkpoints) {
        if (checkpoint->version == version) return true;
    }
    if (version != NO_VERSION)
        fault(c->in, c->log.folder,
              "the checkpoint of version %" PRId64 ", which _last_checkpoint names, is missing",
              version);
    return true;
}

bool verify_log(Inspection *in, Str folder, Arena *arena) {
    LogCheck c = {in, lake_table_log(&in->lake, arena, folder), .arena = arena,
                  .scratch = arena_open(arena), .replayed = delta_empty_snapshot(arena)};
    TRY(delta_list_log(&c.log, arena, &c.listing, in->diag));
    c.commits = numbered_open(c.log.store, c.log.folder, c.listing.latest, arena);
    TRY(check_versions(&c) && check_pointer(&c));
    int64_t committed = json_integer_value(json_find(in->last_versions, folder));
    if (c.last_is_own && c.listing.latest < committed) {
        fault(in, delta_commit_path(arena, c.log.folder, committed),
              "version %" PRId64 " was committed, but the log ends at version %" PRId64, committed,
              c.listing.latest);
    }
    return true;
}
