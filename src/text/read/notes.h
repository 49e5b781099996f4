// What a read that succeeds has to warn of or refuse: rows and values that may not be what the file
// meant.
#pragma once

#include "base/wire.h"
#include "text/advice/example.h"
#include "text/read/chunk.h"

// Of one column.
typedef struct {
    bool is_wanted;
    uint64_t rounded;      // Values that lost digits.
    Examples nulled;       // Bad values that `silent` made null.
    Examples zeroed;       // Blanks or a lone sign or unit, which CAST makes 0 or 1900-01-01.
    Examples either_way;   // Dates that would do with the day first.
    bool has_month_first;  // A date that would not.
} ColumnNotes;

typedef struct {
    ColumnNotes *columns;
    uint64_t blank_lines, vacant_rows;  // A vacant row has only separators.
    uint64_t ragged_rows;               // Kept, though not of their header's width.
} Notes;

// For a date or time that was read from text that is not ISO's.
void note_date(ColumnNotes *notes, Str text);
void notes_merge(Notes *into, const Notes *other, size_t columns);
// As `findings` of a source: these write a share's, or read them and add them to those of all
// files.
void notes_findings(Wire *w, Notes *notes, size_t columns);
void cursor_findings(Wire *w, Cursor *cursor, size_t columns);

// A read that has ended.
typedef struct {
    Runtime *runtime;
    const TextInput *input;
    const Cursor *cursors;
    const Notes *notes;
    const Diag *first_reject;  // Null without T-SQL's rules.
    Diag *diag;
} Review;

// Warns, or fails where the input's purpose allows no doubt.
MUST_USE bool review_read(const Review *review);
