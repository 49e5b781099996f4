// The remote side of PUBLISH: one transaction that changes a table and notes, beside it, which
// version of its source it now holds.
#pragma once

#include "base/stream.h"
#include "remote/remote.h"

typedef struct Publication Publication;

// A state of a lake's table.
typedef struct {
    Str name;
    int64_t version;
    Str fingerprint;
    Columns columns;
    Ints key;  // May be empty.
    bool key_is_unique;
} Edition;

// What the remote table holds.
typedef struct {
    int64_t version;
    Str fingerprint;          // Empty if the table must be filled anew.
    size_t first_new_column;  // Of the edition's, the first that it lacked; or their number.
} Holding;

// Changes come in this order, with their act as a last column of TYPE_INT64.
typedef enum { ACT_DELETE, ACT_UPDATE, ACT_INSERT } Act;

// Waits until no one else is publishing to the table.
MUST_USE bool publication_begin(Arena *arena, Remote *r, RemoteName name, Publication **out,
                                Diag *diag);
// Makes the table fit for `edition`. With `full` it may have come from another source.
MUST_USE bool publication_prepare(Publication *p, const Edition *edition, bool full, Holding *held,
                                  Diag *diag);
Sink *publication_take_changes(Publication *p);
// Whether each change met just one remote row. If not, the table must be filled anew.
bool publication_matched(const Publication *p);
// Empties the table, and gives a sink for all of the edition's rows.
MUST_USE bool publication_take_all(Publication *p, Sink **out, Diag *diag);
MUST_USE bool publication_commit(Publication *p, Diag *diag);
