// Tells the store what is about to be read, so that requests to an object store are joined and
// overlap. None of it changes what a read gives, and on this machine it costs nothing.
#pragma once

#include "store/store.h"

typedef struct {
    uint64_t offset, size;
} ByteRange;
typedef LIST(ByteRange) ByteRanges;

// A file from `store_open_file` is expected to be read from start to end.
typedef enum { READ_FROM_START, READ_FOOTER_FIRST } ReadOrder;
typedef struct {
    Str path;
    uint64_t size;  // As a listing or a log gave it.
} KnownFile;
typedef LIST(KnownFile) KnownFiles;
MUST_USE bool store_open_known(Store *s, KnownFile file, ReadOrder order, Arena *arena,
                               InFile **out, Diag *diag);

typedef enum { READ_ONCE, READ_AT_WILL } ReadCount;
// Takes the place of what was expected before. No other thread may be reading the file.
void in_file_expect(InFile *file, ByteRanges ranges, ReadCount count);

// Files that are taken roughly in order. Taking one starts to open those after it.
typedef struct FileQueue FileQueue;
// The paths must outlive it. A file with an empty one is never taken.
FileQueue *file_queue_open(Arena *arena, Store *s, KnownFiles files, ReadOrder order);
// Like `store_open_known`.
MUST_USE bool file_queue_take(FileQueue *queue, size_t index, Arena *arena, InFile **out,
                              Diag *diag);
