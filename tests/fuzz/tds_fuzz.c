// All that `tarn serve` parses. The input is what a client sends, packet headers and all; it starts
// with the greeting if its first packet is a PRELOGIN. Each value that is read is written back.
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/utf8.h"
#include "fuzz.h"
#include "tds/greeting.h"
#include "tds/requests.h"

enum { MOST_INPUT_BYTES = 64 << 10 };

// What the server writes for a value, it must read as the same value.
static void echo(Arena *arena, Value value) {
    if (!value.null && value.type.kind == TYPE_STRING &&
        utf8_prefix(value.text, (Cpu){0}) < value.text.len)
        abort();
    for (int utf8 = 0; utf8 < 2; utf8++) {
        WireType wire = wire_type_fitting(value.type, utf8, ROOM_DECLARED, (Values){&value, 1, 1});
        Builder out = {.arena = arena};
        put_wire_type(&out, &wire);
        put_value(&out, &wire, &value);
        Reader reader = {.rest = builder_str(&out)};
        Value again;
        Diag diag;
        if (!take_wire_type(&reader, &wire, &diag) ||
            !take_value(&reader, &wire, arena, &again, &diag) || reader.fault || reader.rest.len ||
            value_compare(&value, &again))
            abort();
    }
}

static void read_calls(Arena *arena, Reader *reader) {
    do {
        ProcedureCall call;
        Diag diag;
        if (!take_call(reader, arena, &call, &diag) || reader->fault) continue;
        EACH (argument, call.arguments) echo(arena, argument->value);
    } while (reader->rest.len);
}

static void ignore(void *context) { (void)context; }

static void read_rows(Arena *arena, Reader *reader) {
    Source *source;
    Diag diag;
    if (!bulk_source_open(arena, reader, ignore, NULL, &source, &diag)) return;
    int last = (int)source->columns.count - 1;
    Vector vector = vector_new(arena, source->columns.items[last].type, BATCH_ROWS);
    Batch batch = {&vector, 1, 1};
    void *lane = source->open_lane(source, (Ints){&last, 1, 1});
    while (batch.rows && source->read(source, lane, &batch, &(int64_t){0}, &diag)) {
        for (size_t row = 0; row < batch.rows; row++) echo(arena, vector_get(&vector, row));
        memset(vector.valid, 0xFF, BATCH_ROWS / 8);
    }
}

static bool read_request(Arena *arena, Channel *channel) {
    TRY(channel_begin(channel) &&
        (channel->type == MESSAGE_BULK_ROWS || channel_receive_all(channel)));
    Reader reader = reader_open(channel);
    if (channel->type != MESSAGE_BULK_ROWS) skip_headers(&reader);
    Diag diag;
    switch (channel->type) {
    case MESSAGE_BULK_ROWS: read_rows(arena, &reader); return channel_skip_rest(channel);
    case MESSAGE_CALLS: read_calls(arena, &reader); return true;
    case MESSAGE_TRANSACTION:
        return take_transaction_request(&reader, &(TransactionRequest){0}, &diag);
    default: echo(arena, value_text(TYPE(STRING), take_batch(&reader, arena))); return true;
    }
}

static bool greet(Arena *arena, Channel *channel) {
    static Arena *lasting;
    static TlsIdentity *identity;
    Diag diag;
    if (!lasting && !tls_identity_open(lasting = arena_open(NULL), NULL, NULL, &identity, &diag))
        abort();
    LoginRequest login;
    return greeting_receive(arena, channel, identity, true, &login) &&
           greeting_accept(reply_open(arena, channel), &login,
                           (ClientState){.database = login.database});
}

void fuzz(Arena *arena, Str input) {
    int ends[2];
    if (!input.len || input.len > MOST_INPUT_BYTES) return;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) ||
        write(ends[0], input.ptr, input.len) < 0 || shutdown(ends[0], SHUT_WR))
        abort();
    Channel *channel = channel_open(arena, ends[1], 1, CLONE(arena, (Budget){.limit = SIZE_MAX}));
    channel->most_received = MOST_REQUEST_BYTES;
    if (*input.ptr != MESSAGE_PRELOGIN || greet(arena, channel)) {
        while (read_request(arena, channel)) continue;
    }
    close(ends[0]);
    close(ends[1]);
}
