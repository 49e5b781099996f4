// Puts a plan into words. They name columns, tables and files, and never quote a script's values.
#pragma once

#include "plan/stages.h"

// The names of the columns of `rel` that the expressions read, each once; the first few only.
Strs column_names(Arena *arena, const Rel *rel, Exprs exprs);
Str names_text(Arena *arena, Strs names);  // With commas between.
// What a scan reads: a table, a file, a pattern or a remote table.
Str scan_name(Arena *arena, const Rel *scan);
Str distribution_text(Arena *arena, const Table *table);  // As "HASH(id) INTO 60"; may be empty.
Str partitioning_text(Arena *arena, const Table *table);  // Its columns; may be empty.

typedef struct {
    const char *kind;  // Null for a node that only passes columns on.
    Str text;
} Operation;
// Where the script asks for what the node does.
Pos node_pos(const Rel *rel);
Operation node_operation(Arena *arena, const Rel *rel);
Operation filter_operation(Arena *arena, const Rel *input, const Expr *condition);
Operation write_operation(Arena *arena, const Write *write);

// Those by which the edge sends its rows.
Strs edge_keys(Arena *arena, const Stage *stage, const Edge *edge);
// Why its rows move, or why they need not; may be empty.
Str edge_reason(Arena *arena, Stages stages, const Stage *stage, const Edge *edge);
