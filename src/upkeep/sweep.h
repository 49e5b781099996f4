// What the steps of a vacuum share.
#pragma once

#include "catalog/lease.h"
#include "upkeep/vacuum.h"

typedef struct {
    Str path;
    uint64_t size;
    int64_t modified_us;
    bool lies_as_data;  // In a folder where writers put data files.
} FoundFile;

typedef struct {
    Str path;
    LIST(FoundFile) files;  // But for its log's.
    bool had_log;           // Its own, or that of a dropped table.
    bool has_kept_log;
    bool is_spared;
    int64_t orphans_before_us;
    Strs expired;        // Of its own log.
    int64_t planned_at;  // The journal's last record when those were chosen.
} TableFolder;

typedef struct {
    const Lake *lake;
    const VacuumOptions *options;
    Arena *arena;
    Diag *diag;
    LIST(TableFolder) folders;
    LIST(FoundFile) half_made;  // What writers of logs and records had not yet moved into place.
    Strs abandoned;  // In an object store, the folders in STAGING_FOLDER with nothing recent.
    Strs dropped;    // What DROPPED_FOLDER held.
    DatedRecords records;
    json_t *last_versions;  // As `records_last_versions` gave them, at this record.
    int64_t last_versions_at;
    Horizon horizon;
    // Sets of paths. One table may need files in another's folder, and some are known only by name.
    json_t *named, *needed;
    // The steps that dropped a table, as [record, held] pairs by its folder, and how many records
    // have been looked through for them.
    json_t *drops;
    size_t drops_read;
    Wastes *removed;
} Sweep;

static inline int64_t last_record(const Sweep *s) {
    return s->records.count ? s->records.items[s->records.count - 1].number : 0;
}

// survey.c
// Fills `folders`, `half_made` and `dropped`. Links are passed over.
MUST_USE bool survey_lake(Sweep *s);
// Fills `abandoned`, once the horizon is known.
MUST_USE bool survey_staging(Sweep *s);
// Counts the files and bytes at its path.
MUST_USE bool survey_waste(Sweep *s, Waste *waste);

// needs.c: notes what the folder's logs name and need. The caller holds the journal's lock.
MUST_USE bool needs_collect(Sweep *s, TableFolder *folder, Arena *scratch);

// waste.c
// The records below `first` may go. A vacuum's own record is no reason for the next to remove one.
typedef struct {
    int64_t first;
    Wastes files;
} OldRecords;

MUST_USE bool choose_records(Sweep *s, OldRecords *out);
Wastes choose_files(Sweep *s, const TableFolder *folder, bool with_orphans);
// Paths in DROPPED_FOLDER. Orphans may go only if all that is there is accounted for.
Strs choose_dropped(Sweep *s, bool *all_accounted_for);
MUST_USE bool measure_files(Sweep *s, WasteKind kind, Strs paths, Wastes *out);
