// A plan as a graph of stages. A stage is a chain of nodes that each of its vertices can run on its
// own part of the rows.
// Invariants:
//   1. Each write is a stage of its own. Every node is in one stage, unless it does nothing that
//      the script asked for.
//   2. A stage comes after those that feed it, and only its first node takes their rows.
#pragma once

#include "plan/plan.h"

typedef enum { EDGE_LOCAL, EDGE_REDISTRIBUTE, EDGE_BROADCAST, EDGE_GATHER, EDGE_ROUTE } EdgeKind;

typedef struct {
    int from;  // A stage's place.
    EdgeKind kind;
    const Outlet *outlet;  // By which the rows leave their pipeline; null if they stay in it.
} Edge;

typedef enum {
    VERTEX_WHOLE,
    VERTEX_PARTITION,
    VERTEX_BUCKET_RUN,  // Buckets that no file shares with another run.
    VERTEX_FILE,
    VERTEX_FILE_SPLIT,
    VERTEX_HASH_RANGE,
    VERTEX_INPUT_PART,  // One vertex of one input of a union.
} VertexUnit;

typedef struct {
    Rels nodes;  // In the order that rows pass them; none for a write.
    const Write *write;
    LIST(Edge) inputs;  // One for each input of the first node, or the write's one.
    size_t pipeline;
    bool needs_buckets;  // It, or a stage that its rows stay for, needs each bucket on one vertex.
    uint64_t vertices;
    VertexUnit unit;
} Stage;
typedef LIST(Stage) Stages;

Stages cut_stages(Arena *arena, const Plan *plan);
// vertices.c: the stage's inputs have been counted.
void count_vertices(Arena *arena, Stages stages, Stage *stage);

static inline const Rel *stage_rows(const Stage *stage) {
    return stage->nodes.items[stage->nodes.count - 1];
}

// The size of the files that a scan keeps.
uint64_t stored_bytes(const Rel *node);
// The table that a write fills or changes; null for files and results.
const Table *write_table(const Write *write);
// All that it has, empty ones too; 0 if it is not partitioned.
size_t partition_count(const Table *table);
