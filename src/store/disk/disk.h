// The calls of `disk_medium` that lie in another file than its table.
#pragma once

#include "store/medium.h"

bool disk_move(Store *s, Str from, Str to, MoveMode mode, bool *moved, Diag *diag);
bool disk_read_whole(Store *s, Str path, Arena *arena, Str *out, Diag *diag);
bool disk_put(Store *s, Str path, Str bytes, Str via, MoveMode mode, bool *moved, Diag *diag);
bool disk_open_file(Store *s, Str path, FirstRead first, Arena *arena, InFile **out, Diag *diag);
bool disk_read(InFile *file, uint64_t offset, void *out, size_t size, Diag *diag);
bool disk_new_file(Store *s, Str path, Arena *arena, OutFile **out, Diag *diag);
bool disk_write(OutFile *out, uint64_t offset, Str bytes, Diag *diag);
bool disk_finish(OutFile *out, Diag *diag);
