// What the files of `spark/writes` share.
#pragma once

#include "spark/writes/writes.h"
#include "table/draft.h"
#include "table/parquet_part.h"

// A file that a vertex has written whole.
typedef struct {
    Str written;  // Of a file set: its path as a script would spell it.
    Str path;
} WholeFile;

// One vertex's share of a write. The coordinator has one for each too, to read its report into.
struct Piece {
    Arena *arena;
    const Environment *environment;
    WireEnd *end;
    const struct Manner *manner;
    Write write;
    int vertex, vertices;
    Str folder;  // For all attempts at this write. It goes when they have ended.
    Sink *sink;
    bool reported;

    // The report.
    Sink counts;
    Str note;                   // The name, in `folder`, of a list of the attempt's data files.
    LIST(TableTarget) drafted;  // The tables and spools that it writes, each with a draft.
    LIST(WholeFile) files;
    TextPart text;
    ParquetPart parquet;
};

struct Spread {
    Piece shared;  // What all pieces start from.
    const Write *write;
    Piece *pieces;
    bool swept;
};

// How one kind of write is spread.
typedef struct Manner {
    // These two run in the coordinator before any vertex. `prepare` may be null.
    Route (*route)(Spread *spread, double rows);
    bool (*prepare)(Spread *spread, Diag *diag);
    // The members of `write` that every vertex needs, and what one alone does; that may be null.
    void (*wire_write)(Wire *w, Write *write);
    void (*wire_assignment)(Wire *w, Piece *piece);
    bool (*open)(Piece *piece, FileScanner *scanner, Sink **out, Diag *diag);
    // What a report has besides the counts and the drafts. It may be null.
    void (*wire_findings)(Wire *w, Piece *piece);
    // `totals` has the sums of the counts. It may be null.
    bool (*finish)(Spread *spread, Sink *totals, Diag *diag);
} Manner;

extern const Manner insert_manner, change_manner;    // tables.c
extern const Manner file_manner;                     // files.c
extern const Manner reducer_manner, summary_manner;  // loads.c

// Of an insert or a change: its table's target, and the place among its fields of the table's first
// column.
#define TARGET_OF(write) \
    ((write)->kind == WRITE_CHANGES ? &(write)->change.target : &(write)->table)
static inline size_t first_value(const Write *write) {
    return write->kind == WRITE_CHANGES ? CHANGE_NEW_VALUES : 0;
}

// tables.c
void wire_table_target(Wire *w, TableTarget *target);
// On a vertex: gives the target a draft, which goes into the report.
void piece_add_draft(Piece *piece, TableTarget *target);
void wire_drafted(Wire *w, Piece *piece);
// Gives `target` the new files of every piece's draft at `place`.
void gather_added(const Spread *spread, size_t place, const TableTarget *target);

// routes.c. `table` is settled.
double estimate_bytes(const Table *table, double rows);
// A guess at how many partitions get rows.
size_t partitions_filled(const Write *write);
Route route_inserts(Arena *arena, const Environment *environment, const Write *write,
                    const Table *table, double rows);
Route route_changes(Arena *arena, const Environment *environment, const Write *write,
                    const Table *table, double rows);

// leftovers.c: the data files of attempts that fail, or whose reports do not count.
// On a vertex: lists them in the write's folder.
MUST_USE bool leave_note(Piece *piece, Diag *diag);
// On a vertex, if it has not reported: removes them. It is for `arena_defer`.
void remove_unreported(void *piece);
// In the coordinator: has the transaction remove those that notes list, and removes the folder.
void sweep_attempts(void *spread);
