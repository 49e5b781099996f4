// Carries one request's result sets from the thread that runs it to the caller's Arrow streams.
// Invariants:
//   1. It holds a few batches at most: the request waits for the caller.
//   2. It lasts until its owner and all of its streams have let go.
#pragma once

#include <tarn_arrow.h>

#include "base/stream.h"

typedef struct Channel Channel;

Channel *channel_open(void);
void channel_leave(Channel *channel);

// The request's side.

// Waits until the caller has done with the result set before.
Sink *channel_begin_result(Channel *channel, Arena *arena, Columns columns);
// `error` is null after success.
void channel_end(Channel *channel, const char *error);

// The caller's side.

// Drops the rest of the current result set, and waits for the next. False if the request ended.
bool channel_next_result(Channel *channel, struct ArrowArrayStream *out);
// Drops all that is still to come. From any thread.
void channel_drop_all(Channel *channel);
