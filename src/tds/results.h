// Sends a result set. Rows are encoded on the threads that produce them, and wait for the client.
// The columns' description must hold every value, and comes first. So a short result is held until
// its end, and described as declared if its text fits; a long one has room for any character.
#pragma once

#include "tds/reply.h"

Sink *result_sink_open(Arena *arena, Reply *reply, Columns columns, int threads, ClientState state);
