// What the files of `cloud_medium` share.
#pragma once

#include "store/medium.h"

// folders.c
// What the keys in a folder start with.
Str folder_prefix(Arena *arena, Str key);
// False for a folder's marker, and for a key that no lake path can spell, such as a//b or a/../b.
bool has_plain_steps(Str key);
// Refuses the top of a container, where a request would act on the container itself.
MUST_USE bool locate_file(Store *s, Str path, Arena *arena, ObjectPlace *out, Diag *diag);
uint64_t version_of(const Blob *object);
MUST_USE bool fail_no_object(Store *s, Str path, Diag *diag);

// download.c
bool cloud_open_file(Store *s, Str path, FirstRead first, Arena *arena, InFile **out, Diag *diag);
bool cloud_await_open(InFile *file, Diag *diag);
void cloud_expect(InFile *file, ByteRanges ranges, ReadCount count);
bool cloud_read(InFile *file, uint64_t offset, void *out, size_t size, Diag *diag);

// upload.c
bool cloud_new_file(Store *s, Str path, Arena *arena, OutFile **out, Diag *diag);
bool cloud_write(OutFile *file, uint64_t offset, Str bytes, Diag *diag);
bool cloud_finish(OutFile *file, Diag *diag);

// The part of an upload that holds a byte. Parts grow, so that 10,000 of them hold 5 TB.
typedef struct {
    size_t number;
    ByteRange range;
} PartPlace;
PartPlace part_at(uint64_t offset);
