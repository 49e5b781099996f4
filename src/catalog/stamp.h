// An object's id and times, to and from a table's metadata, which has whole milliseconds.
#pragma once

#include "catalog/catalog.h"
#include "delta/json_tree.h"

int64_t stamp_now_us(void);
Stamp stamp_from_metadata(const json_t *metadata);
void stamp_store(Stamp stamp, json_t *metadata);
