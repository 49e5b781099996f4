// Gives the pieces that many threads make their places in one file.
// Invariants:
//   1. The lock is held to hand out offsets, never to copy or write the file's bytes.
//   2. A split's backlog belongs to the thread that is adding to it, and once the split is
//      settled, to the first thread that learns so. No thread waits for another's pieces.
//   3. The earliest unsettled split goes straight to the file, so one split alone is never held.
#pragma once

#include "base/stream.h"
#include "store/copy.h"
#include "text/write/backlog.h"

typedef struct Sequence Sequence;

// The file starts with `head`, which is borrowed. It is made when it is first written to. A part
// is soon read again.
Sequence *sequence_open(Arena *arena, Runtime *runtime, Store *store, Str path, OutputPiece head,
                        bool is_part);
// Under the rules of a sink's `write`.
MUST_USE bool sequence_add(Sequence *s, int worker, Order order, OutputPiece piece, Diag *diag);
// In place of pieces: copies bytes that follow all so far.
MUST_USE bool sequence_add_file(Sequence *s, FileRange bytes, Checksum checksum, Diag *diag);
// Writes all that is held back, and gives the checksum of the whole.
MUST_USE bool sequence_flush(Sequence *s, Checksum *checksum, Diag *diag);
// After the flush: replaces the first bytes that follow the head.
MUST_USE bool sequence_amend(Sequence *s, Str bytes, Diag *diag);
// After the flush: ends the file with `tail`, and makes it durable.
MUST_USE bool sequence_finish(Sequence *s, Str tail, uint64_t *size, Diag *diag);
