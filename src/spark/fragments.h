// spark: cuts a planned job into fragments, each of which is an ordinary job for the vertices of
// one wave, or for the coordinator. README.md works an example through.
// Invariants:
//   1. Each node of the plan is computed in one fragment, and once for each of its rows.
//   2. A fragment comes after those that send to it.
#pragma once

#include "spark/exchange/exchange.h"
#include "spark/writes/writes.h"

// What decides the number of vertices, and what is broadcast.
typedef struct {
    int slots;
    double vertex_bytes;     // No less is worth a vertex of its own.
    double broadcast_bytes;  // The most that is sent to every vertex by choice.
} Sizing;

typedef struct Fragment Fragment;

// The rows that one fragment sends to another.
typedef struct {
    Dealing dealing;
    Fragment *from, *to;
    Rel *rows;           // In `from`: the columns to send, and the keys.
    Rel *leaf;           // In `to`.
    const void *taker;   // The plan's node or write that needs them.
    const char *halved;  // "aggregate" or "top", if `from` has done a part of the taker's work.

    Post *depot;  // Null unless they pass through the coordinator.
    uint64_t rows_sent, bytes_sent;
} Transfer;
typedef LIST(Transfer *) Transfers;

typedef struct {
    const Rel *planned;
    Rel *rel;
    Sharing sharing;
    int turn;  // Share i goes to vertex i + turn, modulo the vertices.
} FragmentScan;

typedef struct {
    const Write *write;
    Rel *rows;
    Spread *spread;
} FragmentWrite;

struct Fragment {
    int number;  // From 1.
    int level;   // Higher than that of each that sends to it.
    // The coordinator's fragments have even phases. Those of one odd phase are one graph for Spark.
    int phase;
    int vertices;        // 1 in the coordinator.
    const char *reason;  // Why it cannot have more; or null.
    bool varies;
    LIST(FragmentScan) scans;
    Transfers inflows, outflows;
    LIST(FragmentWrite) writes;
    LIST(const void *) work;  // The plan's nodes and writes that it completes.

    bool has_run;
    double seconds, longest_seconds;  // Of all its vertices, and of one.
    uint64_t spilled_bytes;
};
typedef LIST(Fragment *) Fragments;

static inline bool in_coordinator(const Fragment *fragment) { return fragment->phase % 2 == 0; }

// Whether the plan reads files that a vertex could.
bool plan_suits_vertices(const Environment *environment, const Plan *plan);
// `job` has been planned. The fragments have nodes of their own.
Fragments cut_fragments(Arena *arena, const Environment *environment, const Job *job,
                        Sizing sizing);
