// Carries one request's result sets from the thread that runs it to the caller's Arrow streams.
// Invariants:
//   1. It holds a few batches at most: the request waits for the caller.
//   2. It lasts until its owner and all of its streams have let go.
#pragma once

#include <tarn_arrow.h>

#include "base/stream.h"

typedef struct Relay Relay;

Relay *relay_open(void);
void relay_leave(Relay *relay);

// The request's side.

// Waits until the caller has done with the result set before.
Sink *relay_begin_result(Relay *relay, Arena *arena, Columns columns);
// `error` is null after success.
void relay_end(Relay *relay, const char *error);

// The caller's side.

// Drops the rest of the current result set, and waits for the next. False if the request ended.
bool relay_next_result(Relay *relay, struct ArrowArrayStream *out);
// Drops all that is still to come. From any thread.
void relay_drop_all(Relay *relay);
