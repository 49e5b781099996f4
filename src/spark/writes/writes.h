// Makes one write run on several vertices, and brings what they did into the job's transaction.
// Invariants:
//   1. A vertex writes only files that nothing names, under names that no other attempt has.
//   2. Only the reports that reach `spread_finish` count.
#pragma once

#include "wire/shares.h"

typedef enum {
    ROUTE_COORDINATOR,  // It runs there as on one machine, and has no other call here.
    ROUTE_ONE_VERTEX,
    // Each vertex takes the rows that it has. If the rows have an order, those of vertex 0 are
    // first.
    ROUTE_ANYWHERE,
    ROUTE_BY_KEYS,     // Rows whose `keys` compare equal meet.
    ROUTE_BY_BUCKETS,  // `keys` are the distribution key of `layout`; see `vertex_of_bucket`.
    ROUTE_BY_NUMBER,   // The one key is a 64-bit number from 0. Its remainder is the vertex.
} RouteKind;

// Where a write wants its rows.
typedef struct {
    RouteKind kind;
    Exprs keys;            // Over the fields of the write's rows. None varies or can fail.
    const Layout *layout;  // Settled.
    uint64_t layout_id;
    // The result is right wherever rows arrive, and only its files are worse. So rows that mostly
    // lie there already, or are few, do not move.
    bool is_optional;
    int most_staying;  // Nor do they if they are on no more vertices than this.
    // The rows' last sort need only hold within each vertex. Otherwise sorted rows stay together.
    bool sorts_apart;
    double other_bytes;  // What it may have to read and write besides its rows.
} Route;

typedef struct Spread Spread;

// In the coordinator, before any vertex runs. `arena` is the job's, and cleans up after a failure.
// It must leave the write fit to run as on one
// machine, which it does if its rows turn out to be in the coordinator.
Spread *spread_open(Arena *arena, const Environment *environment, const Write *write,
                    double estimated_rows, Route *route);
// Once it is sure to run on `vertices`: adds what all of them need to their program, and gives what
// each needs for itself.
MUST_USE bool spread_put(Spread *spread, int vertices, Wire *program, Strs *assignments,
                         Diag *diag);
// Takes the vertices' reports in their order, and sets the counts in `totals`.
MUST_USE bool spread_finish(Spread *spread, Strs reports, Sink *totals, Diag *diag);

// On a vertex.
typedef struct Piece Piece;
// Reads what `spread_put` wrote. The environment has no transaction.
MUST_USE bool piece_get(Arena *arena, const Environment *environment, Wire *program, Str assignment,
                        Piece **out, Diag *diag);
// When its pipeline starts. The caller finishes the sink, and then asks for the report.
MUST_USE bool piece_open(Piece *piece, FileScanner *scanner, Sink **out, Diag *diag);
// Until then, closing the arena removes its data files.
MUST_USE bool piece_report(Piece *piece, Str *out, Diag *diag);
