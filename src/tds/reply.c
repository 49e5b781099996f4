#include "tds/reply.h"

#include <stdio.h>

#include "convert/collation.h"

enum {
    TOKEN_STATUS = 0x79,
    TOKEN_ERROR = 0xAA,
    TOKEN_INFO = 0xAB,
    TOKEN_OUTPUT = 0xAC,
    TOKEN_CHANGE = 0xE3,
};
enum {
    DONE_MORE = 1,
    DONE_ERROR = 2,
    DONE_COUNT = 0x10,
    DONE_ATTENTION = 0x20,
    DONE_MORE_CALLS = 0x80
};
enum {
    CHANGE_DATABASE = 1,
    CHANGE_LANGUAGE = 2,
    CHANGE_PACKET_SIZE = 4,
    CHANGE_COLLATION = 7,
    CHANGE_BEGIN = 8,
    CHANGE_COMMIT = 9,
    CHANGE_ROLLBACK = 10,
    CHANGE_RESET = 18,
};
enum {
    MOST_MESSAGE_UNITS = 8000,
    MOST_INFO_SEVERITY = 10,
    USUAL_SEVERITY = 16,
    UNNUMBERED = 50000
};

// Drivers tell from SQL Server's code for a statement whether its count is one of changed rows.
static const uint16_t commands[STATEMENT_KINDS] = {
    [STATEMENT_SELECT] = 0xC1,     [STATEMENT_INSERT] = 0xC3,  [STATEMENT_DELETE] = 0xC4,
    [STATEMENT_UPDATE] = 0xC5,     [STATEMENT_MERGE] = 0x117,  [STATEMENT_CREATE_TABLE] = 0xC6,
    [STATEMENT_DROP_TABLE] = 0xC7, [STATEMENT_EXECUTE] = 0xE0,
};

Reply *reply_open(Arena *arena, Channel *channel) {
    return CLONE(arena, (Reply){channel, .lock = PTHREAD_MUTEX_INITIALIZER, .token.arena = arena});
}

static void release_done(Reply *reply, uint16_t more) {
    Done done = reply->held;
    if (!done.token) return;
    char bytes[16];
    Builder out = {.ptr = bytes, .capacity = sizeof bytes};
    put_number(&out, done.token, 1);
    put_number(&out, done.status | more, 2);
    put_number(&out, done.command, 2);
    put_number(&out, done.rows, 8);
    channel_send(reply->channel, builder_str(&out));
    reply->held.token = 0;
}

bool reply_tokens(Reply *reply, Str tokens) {
    pthread_mutex_lock(&reply->lock);
    release_done(reply, DONE_MORE);
    channel_send(reply->channel, tokens);
    bool ok = !reply->channel->link.broken;
    pthread_mutex_unlock(&reply->lock);
    return ok;
}

static void send_token(Reply *reply) {
    reply_tokens(reply, builder_str(&reply->token));
    reply->token.len = 0;
}

void reply_flush(Reply *reply) {
    pthread_mutex_lock(&reply->lock);
    channel_flush(reply->channel);
    pthread_mutex_unlock(&reply->lock);
}

static void hold_done(Reply *reply, Done done) {
    release_done(reply, DONE_MORE);
    if (reply->has_error) done.status |= DONE_ERROR;
    reply->has_error = false;
    reply->held = done;
}

bool reply_end(Reply *reply) {
    uint8_t held = reply->held.token;
    if (reply->has_error || (held != TOKEN_DONE && held != TOKEN_DONE_PROCEDURE))
        hold_done(reply, (Done){.token = TOKEN_DONE});
    release_done(reply, 0);
    return channel_end(reply->channel);
}

bool reply_attention(Reply *reply) {
    hold_done(reply, (Done){TOKEN_DONE, .status = DONE_ATTENTION});
    return reply_end(reply);
}

void reply_message(Reply *reply, const Message *message) {
    Builder *out = &reply->token;
    bool is_error = message->severity > MOST_INFO_SEVERITY;
    size_t start = begin_token(out, is_error ? TOKEN_ERROR : TOKEN_INFO);
    put_number(out, message->number ?: is_error ? UNNUMBERED : 0, 4);
    put_number(out, message->state, 1);
    put_number(out, message->severity, 1);
    put_text(out, 2, message->text, MOST_MESSAGE_UNITS);
    put_name(out, STR("tarn"));
    put_name(out, message->procedure);
    put_number(out, message->line, 4);
    end_token(out, start);
    send_token(reply);
    reply->has_error |= is_error;
}

void reply_error(Reply *reply, int number, int severity, Str text) {
    reply_message(reply, &(Message){number, severity, .state = 1, .line = 1, .text = text});
}

void reply_diag(Reply *reply, const Diag *diag) {
    reply_error(reply, diag->number, USUAL_SEVERITY, str_from(diag->message));
}

void reply_cancelled(Reply *reply) { reply->has_error = true; }

static void send_status(Reply *reply, int32_t status) {
    put_number(&reply->token, TOKEN_STATUS, 1);
    put_number(&reply->token, status, 4);
    send_token(reply);
}

void reply_statement(Reply *reply, const StatementEnd *end) {
    Done done = {end->in_procedure ? TOKEN_DONE_IN_PROCEDURE : TOKEN_DONE,
                 .command = commands[end->kind]};
    if (end->kind == STATEMENT_EXECUTE && !end->in_procedure) {
        if (!end->failed) send_status(reply, end->status);
        done.token = TOKEN_DONE_PROCEDURE;
    } else if (end->rows >= 0 && !end->failed) {
        done.status = DONE_COUNT;
        done.rows = (uint64_t)end->rows;
        done.command = done.command ?: commands[STATEMENT_INSERT];
    }
    hold_done(reply, done);
}

void put_description(Builder *out, const WireType *wire) {
    enum { IS_NULLABLE = 1, KEEPS_CASE = 2, MAY_BE_WRITABLE = 8 };
    bool keeps_case = tsql_is_text(wire->type) && wire->type.collation & COLLATION_KEEPS_CASE;
    put_number(out, 0, 4);  // Its alias type.
    put_number(
        out,
        MAY_BE_WRITABLE | (wire->type.nullable ? IS_NULLABLE : 0) | (keeps_case ? KEEPS_CASE : 0),
        2);
    put_wire_type(out, wire);
}

static void send_output(Reply *reply, CallArgument *argument, size_t place) {
    enum { OF_PARAMETER = 1 };
    Arena *arena = arena_open(reply->token.arena);
    Builder out = {.arena = arena};
    Value *value = &argument->value;
    WireType wire = wire_type_fitting(type_nullable(value->type, true), reply->client_has_utf8,
                                      ROOM_DECLARED, (Values){value, 1, 1});
    put_number(&out, TOKEN_OUTPUT, 1);
    put_number(&out, place, 2);
    put_name(&out, argument->name);
    put_number(&out, OF_PARAMETER, 1);
    put_description(&out, &wire);
    put_value(&out, &wire, value);
    reply_tokens(reply, builder_str(&out));
    arena_close(arena);
}

void reply_call(Reply *reply, const ProcedureCall *call, bool more_follow) {
    if (call->returned) send_status(reply, call->status);
    for (size_t i = 0; call->returned && i < call->arguments.count; i++) {
        if (call->arguments.items[i].output) send_output(reply, &call->arguments.items[i], i);
    }
    hold_done(reply, (Done){TOKEN_DONE_PROCEDURE, more_follow ? DONE_MORE_CALLS : 0,
                            .command = commands[STATEMENT_EXECUTE]});
}

// The new value and then the old follow this, each after its length.
static size_t begin_change(Reply *reply, uint8_t change) {
    size_t start = begin_token(&reply->token, TOKEN_CHANGE);
    put_number(&reply->token, change, 1);
    return start;
}

static void send_change(Reply *reply, size_t start) {
    end_token(&reply->token, start);
    send_token(reply);
}

static void send_text_change(Reply *reply, uint8_t change, Str now, Str before) {
    size_t start = begin_change(reply, change);
    put_name(&reply->token, now);
    put_name(&reply->token, before);
    send_change(reply, start);
}

void reply_database(Reply *reply, Str name) {
    send_text_change(reply, CHANGE_DATABASE, name, STR(""));
}

void reply_reset(Reply *reply) { send_text_change(reply, CHANGE_RESET, STR(""), STR("")); }

void reply_transaction(Reply *reply, SessionChange change) {
    static const uint8_t changes[] = {
        [BEGAN] = CHANGE_BEGIN, [COMMITTED] = CHANGE_COMMIT, [ROLLED_BACK] = CHANGE_ROLLBACK};
    Builder *out = &reply->token;
    size_t start = begin_change(reply, changes[change]);
    reply->transaction += change == BEGAN;
    if (change != BEGAN) put_number(out, 0, 1);
    put_number(out, sizeof reply->transaction, 1);
    put_number(out, reply->transaction, sizeof reply->transaction);
    if (change == BEGAN) put_number(out, 0, 1);
    send_change(reply, start);
}

// Drivers encode varchar parameters by this collation.
void reply_settings(Reply *reply, size_t packet_bytes) {
    size_t start = begin_change(reply, CHANGE_COLLATION);
    put_number(&reply->token, COLLATION_BYTES, 1);
    put_collation(&reply->token, 0, reply->client_has_utf8);
    put_number(&reply->token, 0, 1);
    send_change(reply, start);
    send_text_change(reply, CHANGE_LANGUAGE, STR("us_english"), STR(""));
    char size[sizeof "32767"];
    snprintf(size, sizeof size, "%hu", (uint16_t)packet_bytes);
    send_text_change(reply, CHANGE_PACKET_SIZE, str_from(size), STR("4096"));
}
