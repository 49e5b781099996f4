// The tokens that answer a request (MS-TDS 2.2.7).
// Invariant: tokens leave whole, whichever threads add them.
#pragma once

#include <pthread.h>

#include "exec/client.h"
#include "tds/values.h"

enum { TOKEN_COLUMNS = 0x81, TOKEN_DONE = 0xFD, TOKEN_DONE_PROCEDURE, TOKEN_DONE_IN_PROCEDURE };

typedef struct {
    uint8_t token;  // 0 if there is none.
    uint16_t status, command;
    uint64_t rows;
} Done;

typedef struct {
    Channel *channel;
    bool client_has_utf8;
    pthread_mutex_t lock;
    Builder token;
    Done held;             // Until it is known whether more follows.
    bool has_error;        // Since the last DONE.
    uint64_t transaction;  // The descriptor of the latest.
} Reply;

Reply *reply_open(Arena *arena, Channel *channel);
// From any thread. False once the client is gone.
bool reply_tokens(Reply *reply, Str tokens);
void reply_flush(Reply *reply);
// Ends the message with a final DONE.
MUST_USE bool reply_end(Reply *reply);

void reply_message(Reply *reply, const Message *message);
void reply_error(Reply *reply, int number, int severity, Str text);
void reply_diag(Reply *reply, const Diag *diag);
// Makes the next DONE say that there was an error, though no message tells of one.
void reply_cancelled(Reply *reply);
void reply_statement(Reply *reply, const StatementEnd *end);
void reply_call(Reply *reply, const ProcedureCall *call, bool more_follow);
MUST_USE bool reply_attention(Reply *reply);

void reply_database(Reply *reply, Str name);
void reply_transaction(Reply *reply, SessionChange change);
void reply_reset(Reply *reply);
// Tells a client that has logged in its collation, language and packet size.
void reply_settings(Reply *reply, size_t packet_bytes);

// What a column and an output parameter both have: flags and type.
void put_description(Builder *out, const WireType *wire);
