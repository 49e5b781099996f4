// Parses what a client asks for once it has logged in (MS-TDS 2.2.6). Malformed bytes are the
// reader's fault, which ends the connection; a `Diag` only fails the request.
#pragma once

#include "exec/client.h"
#include "tds/values.h"

// Each request but bulk rows starts with these.
void skip_headers(Reader *reader);

Str take_batch(Reader *reader, Arena *arena);

// The next of a request's procedure calls. After a failure the reader is at the one after it, or at
// the end if that cannot be found.
MUST_USE bool take_call(Reader *reader, Arena *arena, ProcedureCall *out, Diag *diag);

// A request to the transaction manager, as T-SQL.
typedef struct {
    Str statement;
    bool then_begins;
} TransactionRequest;
MUST_USE bool take_transaction_request(Reader *reader, TransactionRequest *out, Diag *diag);

// bulk.c. The source reads the rest of the message as it arrives, and then calls `on_end`.
MUST_USE bool bulk_source_open(Arena *arena, Reader *reader, void (*on_end)(void *), void *context,
                               Source **out, Diag *diag);
