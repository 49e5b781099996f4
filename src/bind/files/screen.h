// Rejects the rows of Parquet files whose values do not convert, under the same limit as text.
#pragma once

#include "base/stream.h"
#include "bind/files/file_set.h"

// What a screen reads beside the stored columns: the places of a row's file and of the row in it.
enum { FILE_PLACE_ID = FIRST_STORED_ID - 2, ROW_PLACE_ID };

// Gives a screen to each group that needs one. Its values have been matched.
void screen_groups(Arena *arena, const Rel *scan, ListedFiles *list);
// Must come before the scan runs, if the list has a `judge`. The source only finishes and counts.
Source *judge_open(Arena *arena, const ListedFiles *list, const TextInput *input);
