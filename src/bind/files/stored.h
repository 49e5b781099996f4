// Turns the columns that a Parquet file or a Delta table has into those that a script declares.
#pragma once

#include "bind/files/file_set.h"

typedef struct {
    const Language *language;
    Typer typer;
    const TextInput *input;  // For its `origins` and `width`.
    Fields fields;
    const bool *live;  // Null if any field may be used.
    ParquetColumns columns;
    Exprs stored;   // The value of each of `columns`.
    bool is_table;  // Its partition columns may stand anywhere, so names count before places.
    Pos pos;
} Matching;

// Gives a value for each field, or null where that comes FROM_FILE.
MUST_USE bool match_stored(Matching *m, Exprs *out);
// Whether a value depends on the stored column with this id, and whether it is just that column's.
bool reads_stored(const Expr *value, int id);
bool passes_stored(const Expr *value, int id);
// The place of the column with this name, in any case if none has it exactly; or -1.
int find_stored(ParquetColumns columns, Str name);
// Passes `ok` on, and puts the file's name before a failure's message.
bool blame_file(Diag *diag, Str path, bool ok);
