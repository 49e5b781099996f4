// Keeps a scan's rejected rows in two files whose lines go together: the rows, and the reasons.
// They are no part of the transaction, as they are needed most when it fails.
#pragma once

#include "bind/files/file_set.h"

// Has `input` send its rejects to the set's `rejects_folder`, until `arena` closes.
void reject_files_open(Arena *arena, Runtime *runtime, const FileSet *set, TextInput *input);
