#include "tds/visit.h"

#include "tds/greeting.h"
#include "tds/requests.h"
#include "tds/results.h"

enum { LOGIN_SECONDS = 15, LOGIN_SEVERITY = 14, FATAL_SEVERITY = 20 };
enum {
    MALFORMED_REQUEST = 4002,
    CANNOT_OPEN_DATABASE = 4060,
    SHUTTING_DOWN = 6005,
    TOO_MANY_CONNECTIONS = 17809,
    LOGIN_FAILED = 18456
};

typedef struct {
    Service *service;
    Seat *seat;
    Address from;
    Arena *arena;
    Channel *channel;
    Reply *reply;
    Connection *connection;
    bool was_cancelled;  // The last request was, and so the next message must be the attention.
} Visit;

static Sink *open_result(void *context, Arena *arena, Columns columns) {
    Visit *v = context;
    return result_sink_open(arena, v->reply, columns, v->service->runtime->threads,
                            client_state(v->connection));
}

// One that has stopped reading sends nothing that the watch could see.
static void cancel_if_gone(Visit *v) {
    if (v->channel->link.broken) connection_cancel(v->connection);
}

// A PRINT is seen at once, unless the client is still sending bulk rows.
static void on_message(void *context, const Message *message) {
    Visit *v = context;
    reply_message(v->reply, message);
    if (!message->diag && v->channel->type != MESSAGE_BULK_ROWS) reply_flush(v->reply);
    cancel_if_gone(v);
}

static void on_statement(void *context, const StatementEnd *end) {
    Visit *v = context;
    if (v->channel->type != MESSAGE_TRANSACTION) reply_statement(v->reply, end);
    cancel_if_gone(v);
}

static void on_change(void *context, SessionChange change) {
    Visit *v = context;
    if (change == CHANGED_DATABASE) {
        reply_database(v->reply, client_state(v->connection).database);
    } else {
        reply_transaction(v->reply, change);
    }
}

// The name is left out of the log, as people type passwords there. Tools match these words.
static bool refuse_login(Visit *v, const LoginRequest *login, const char *reason) {
    reply_error(
        v->reply, LOGIN_FAILED, LOGIN_SEVERITY,
        str_format(v->arena, "Login failed for user '%.*s': %s.", STR_ARG(login->user), reason));
    return reply_end(v->reply) && link_break(&v->channel->link, reason);
}

static bool open_connection(Visit *v, const LoginRequest *login, const Account *account) {
    static const Listener listener = {on_message, on_statement, on_change};
    ConnectionOptions *options = CLONE(v->arena, v->service->options.connection);
    if (login->database.len) options->database = login->database;
    options->open_result = open_result;
    options->context = v;
    options->listener = &listener;
    options->pool = v->service->pool;
    options->login = (Login){.name = account->name,
                             .host = login->host,
                             .program = login->program,
                             .read_only = account->read_only,
                             .confined = true,
                             .allowed_sources = v->service->options.allowed_sources};
    EACH (served, v->service->options.accounts)
        APPEND(v->arena, &options->login.served_logins, served->name);
    Diag diag;
    if (connection_open(v->arena, v->service->runtime, options, &v->connection, &diag)) return true;
    if (diag.code == E_UNKNOWN_OBJECT) diag.number = CANNOT_OPEN_DATABASE;
    reply_diag(v->reply, &diag);
    return refuse_login(v, login, "its database cannot be opened");
}

static bool log_in(Visit *v) {
    Link *link = &v->channel->link;
    link->deadline = clock_seconds() + MIN(LOGIN_SECONDS, link->stall_seconds);
    LoginRequest login;
    TRY(greeting_receive(v->arena, v->channel, v->service->identity, address_is_loopback(v->from),
                         &login));
    if (login.refusal) return refuse_login(v, &login, login.refusal);
    Verdict verdict = gate_check(v->service->gate, v->from, login.user, login.password);
    TRY(link_pause(link, verdict.wait_ms));
    if (verdict.unheard)
        return refuse_login(v, &login, "its address has tried too many wrong passwords");
    if (!verdict.account) return refuse_login(v, &login, "the name or the password is wrong");
    if (!seat_log_in(v->seat)) {
        reply_error(
            v->reply, TOO_MANY_CONNECTIONS, FATAL_SEVERITY,
            str_format(v->arena, "the server has its %zu connections; see --max-connections",
                       v->service->options.most_connections));
        return refuse_login(v, &login, "there are too many connections");
    }
    return open_connection(v, &login, verdict.account) &&
           greeting_accept(v->reply, &login, client_state(v->connection));
}

static void watch(void *visit) {
    Visit *v = visit;
    seat_watch(v->seat, v->connection, link_has_input(&v->channel->link));
}

static bool refuse(Visit *v, const Reader *reader, const Diag *diag) {
    if (!reader->fault && diag->code != E_CANCELLED) reply_diag(v->reply, diag);
    return false;
}

static bool run_calls(Visit *v, Arena *arena, Reader *reader) {
    bool all_ran = true;
    do {
        ProcedureCall call;
        Diag diag;
        bool parsed = take_call(reader, arena, &call, &diag);
        TRY(!reader->fault);
        all_ran &= parsed ? client_call(v->connection, arena, &call) : refuse(v, reader, &diag);
        reply_call(v->reply, &call, reader->rest.len);
        arena_reset(arena);
    } while (reader->rest.len);
    return all_ran;
}

// Pools take a transaction as over once they have asked for its commit, even one that failed.
static bool manage_transaction(Visit *v, Reader *reader) {
    TransactionRequest request;
    Diag diag;
    if (!take_transaction_request(reader, &request, &diag)) return refuse(v, reader, &diag);
    TRY(!reader->fault);
    bool ok = !request.statement.len || client_run(v->connection, request.statement);
    if (!ok && client_state(v->connection).doomed) client_run(v->connection, STR("ROLLBACK"));
    if (request.then_begins && (ok || !client_state(v->connection).transaction_depth))
        client_begin(v->connection);
    return ok;
}

static bool load_rows(Visit *v, Arena *arena, Reader *reader) {
    Source *rows;
    Diag diag;
    bool ok = bulk_source_open(arena, reader, watch, v, &rows, &diag)
                  ? client_load(v->connection, rows)
                  : refuse(v, reader, &diag);
    if (v->channel->status & PACKET_WITHDRAWS) reader->fault = NULL;
    return !reader->fault && channel_skip_rest(v->channel) && ok;
}

static void reset_if_asked(Visit *v) {
    uint8_t status = v->channel->status;
    if (!(status & (PACKET_RESETS | PACKET_RESETS_BUT_TRANSACTION))) return;
    client_reset(v->connection, !(status & PACKET_RESETS));
    reply_reset(v->reply);
}

static bool run_request(Visit *v, Arena *arena, Reader *reader) {
    MessageType type = v->channel->type;
    if (type == MESSAGE_BULK_ROWS) return load_rows(v, arena, reader);
    if (type != MESSAGE_BATCH && type != MESSAGE_CALLS && type != MESSAGE_TRANSACTION)
        return reader_fail(reader, "a message has an unknown type");
    reset_if_asked(v);
    TRY(!(v->channel->status & PACKET_WITHDRAWS));
    skip_headers(reader);
    TRY(!reader->fault);
    watch(v);
    if (type == MESSAGE_CALLS) return run_calls(v, arena, reader);
    if (type == MESSAGE_TRANSACTION) return manage_transaction(v, reader);
    Str batch = take_batch(reader, arena);
    return !reader->fault && client_run(v->connection, batch);
}

static bool answer_request(Visit *v, Arena *arena) {
    Reader reader = reader_open(v->channel);
    bool ok = run_request(v, arena, &reader);
    v->was_cancelled = seat_unwatch(v->seat);
    connection_resume(v->connection);
    if (reader.fault) {
        reply_error(v->reply, MALFORMED_REQUEST, FATAL_SEVERITY,
                    str_format(arena, "the request is not valid TDS: %s", reader.fault));
    } else if (!ok && seat_must_leave(v->seat)) {
        reply_error(v->reply, SHUTTING_DOWN, FATAL_SEVERITY, STR("the server is shutting down"));
    } else if (!ok && (v->was_cancelled || v->channel->status & PACKET_WITHDRAWS)) {
        reply_cancelled(v->reply);
    }
    return reply_end(v->reply) && (!reader.fault || link_break(&v->channel->link, reader.fault));
}

// An attention's acknowledgement is always a message of its own, after the request's: tedious
// needs that, and the other drivers allow it.
static bool answer_message(Visit *v) {
    Channel *channel = v->channel;
    TRY(channel_begin(channel) && !seat_must_leave(v->seat));
    if (channel->type != MESSAGE_BULK_ROWS) TRY(channel_receive_all(channel));
    if (channel->type == MESSAGE_ATTENTION) {
        v->was_cancelled = false;
        return reply_attention(v->reply);
    }
    if (v->was_cancelled) return link_break(&channel->link, "a request came while another ran");
    Arena *arena = arena_open(v->arena);
    bool ok = answer_request(v, arena);
    arena_close(arena);
    return ok;
}

void visit_serve(void *context, Seat *seat, int socket, Address from) {
    Service *service = context;
    Arena *arena = arena_open(NULL);
    Channel *channel =
        channel_open(arena, socket, service->options.stall_seconds, &service->requests);
    Visit v = {.service = service,
               .seat = seat,
               .from = from,
               .arena = arena_open(arena),
               .channel = channel,
               .reply = reply_open(arena, channel)};
    if (log_in(&v)) {
        while (answer_message(&v)) continue;
    }
    if (channel->link.fault)
        runtime_warn(service->runtime, "closed the connection from %s: %s", address_show(from).text,
                     channel->link.fault);
    // The connection's rollback calls the listener, which must find the reply there and send
    // nothing.
    link_break(&channel->link, NULL);
    arena_close(v.arena);
    arena_close(arena);
}
