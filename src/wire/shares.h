// Divides a planned REL_TABLE or REL_EXTRACT among vertices.
// Invariants:
//   1. Each row that elimination kept is in exactly one share.
//   2. Shares of files follow one another in the files' order.
//   3. Only `scan_finish` knows whether too many rows were rejected, so nothing that came of a
//      scan's rows may be shown or kept before that.
#pragma once

#include "wire/wire.h"

// Runs of buckets. Exchanges and writers use the same rule, so that they line up with scans.
static inline int vertex_of_bucket(int bucket, int buckets, int vertices) {
    return (int)((int64_t)bucket * vertices / buckets);
}

typedef enum {
    SHARE_EVENLY,
    SHARE_BY_BUCKETS,  // By `vertex_of_bucket`. Every kept file is tagged with the table's layout.
    SHARE_ALL,         // Each vertex reads all rows.
} Sharing;

// More vertices than this would find nothing to do, however small a share may be.
int scan_most_shares(const Rel *scan);
// Runs `scan_run_errand` on vertices, to look into files apart from any plan.
typedef struct Prober Prober;
struct Prober {
    uint64_t least_bytes;  // The coordinator itself probes fewer than these for the starts of rows.
    bool (*run)(Prober *prober, Arena *arena, Strs errands, Strs *answers, Diag *diag);
};
MUST_USE bool scan_run_errand(Arena *arena, const Environment *environment, Str errand, Str *answer,
                              Diag *diag);

// One for each vertex; some may have no rows. `scan` has the notes of the job's plan, and
// `prober` may be null.
MUST_USE bool scan_shares(Arena *arena, const Environment *environment, const Rel *scan,
                          Sharing sharing, int vertices, Prober *prober, Strs *out, Diag *diag);
// On a vertex: gives a decoded scan, which has empty notes, its `notes->scan` or its `files.list`.
MUST_USE bool scan_take_share(Arena *arena, const Environment *environment, Rel *scan, Str share,
                              Diag *diag);

// On a vertex, after its plan has run: what the coordinator must hear of the scan. `source` has
// been finished, and is null if DuckDB read the rows.
Str scan_report(Arena *arena, const Rel *scan, const Source *source);
// Takes every vertex's report. Applies limits on rejected rows and gives warnings as one source
// would, and sets `rows_read`, `rows_rejected` and `files_read` of a REL_EXTRACT in `totals`.
MUST_USE bool scan_finish(Arena *arena, const Environment *environment, const Rel *scan,
                          Strs reports, Source *totals, Diag *diag);
// After a vertex has failed. If that was in reading this scan, it reads the shares again, keeps
// their rejects, and puts in `diag` the failure that one reader would have met first.
void scan_find_failure(Arena *arena, const Environment *environment, const Rel *scan, Strs shares,
                       Prober *prober, Diag *diag);
