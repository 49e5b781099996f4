// What the coordinator and a vertex say to one another, besides rows.
#pragma once

#include "spark/fragments.h"

// A wave's port 0 takes its vertices' reports, and the next ones its outflows.
enum { REPORT_PORT };

typedef struct {
    Rel *rel;
    bool *live;
} ProgramScan;

typedef struct {
    Rel *rows;
    Dealing dealing;
} ProgramOutflow;

// The same for all vertices of a wave. What each write's `spread_put` adds comes after it.
typedef struct {
    LIST(ProgramScan) scans;
    Rels inflows;
    LIST(ProgramOutflow) outflows;
    LIST(Write) writes;  // Only their kinds, places and rows.
} VertexProgram;

// It can be read with no store, and says which to open.
typedef struct {
    Str lake;
    Strs mounts;
    int vertex;
    Strs shares, pieces;  // For each scan, and for each write.
    Str errand;           // For `scan_probe`, in a wave that has no program.
} Assignment;

// Of one outflow or write.
typedef struct {
    uint64_t rows, bytes, nanoseconds;
} Passed;

typedef struct {
    double seconds;
    uint64_t spilled_bytes;
    Strs scans, pieces, warnings;
    LIST(Passed) passed;  // The outflows, and then the writes.
} VertexReport;

VertexProgram program_of(Arena *arena, const Fragment *fragment);
// The program as a job, but for the sources and sinks. Its writes are in the order of `passed`.
Job program_job(Arena *arena, const VertexProgram *program);
// Gives a REL_RECEIVED its source.
void receive_into(Arena *arena, Rel *leaf, Strs parcels);

void wire_program(Wire *w, VertexProgram *program);
void wire_assignment(Wire *w, Assignment *assignment);
void wire_report(Wire *w, VertexReport *report);
