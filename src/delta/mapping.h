// Column mapping: a table's columns have names and ids of their own in its files and its log.
#pragma once

#include "base/storage.h"
#include "delta/json_tree.h"

#define MAPPING_PROPERTY "delta.columnMapping.mode"

Mapping delta_mapping(const json_t *metadata);
// Gives `columns`, or a copy, in which each lies where the `old` one of its name and stored type
// does, or else in a new place. `metadata` is the stored table's, or null.
Columns delta_place_columns(Arena *arena, Columns columns, Columns old, const json_t *metadata);
// Makes sure that no later column gets the id of one of these.
void delta_note_column_ids(Columns columns, json_t *metadata);
