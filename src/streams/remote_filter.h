// Hands a scan's conditions to the server that has its table.
#pragma once

#include "bind/remote/remote.h"

// What the server can test of `demand`, in its SQL; empty for nothing.
Str remote_filter(Arena *arena, const Remote *r, const RemoteTable *table, Fields fields,
                  const Expr *demand);
