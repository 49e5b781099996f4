// A session's latest statements, for sys.dm_pdw_exec_requests.
#include "base/utf8.h"
#include "exec/script/script.h"

enum { KEPT_ALONE = 10000, KEPT_IN_POOL = 250, MOST_COMMAND_BYTES = 4000 };

static void add_request(Connection *c, PastRequest request) {
    request.command = str_copy(c->history_arena, request.command);
    request.label = str_copy(c->history_arena, request.label);
    APPEND(c->history_arena, &c->session.requests, request);
}

static void keep_latest(Connection *c, size_t count) {
    Arena *earlier = c->history_arena;
    const PastRequest *latest = c->session.requests.items + c->session.requests.count - count;
    c->history_arena = arena_open(c->session_arena);
    c->session.requests = (__typeof__(c->session.requests)){0};
    for (size_t i = 0; i < count; i++) add_request(c, latest[i]);
    arena_close(earlier);
}

void note_request(Connection *c, const Statement *s, int64_t start_us, int64_t rows, bool ok) {
    size_t kept = c->options.pool ? KEPT_IN_POOL : KEPT_ALONE;
    if (c->session.requests.count == 2 * kept) keep_latest(c, kept);
    Str command = str_slice(s->text, 0, utf8_start(s->text, MOST_COMMAND_BYTES));
    add_request(c, (PastRequest){command, s->label, c->place.database, start_us,
                                 connection_now_us(c), ok ? rows : -1, !ok});
    c->session.self->requests++;
}
