#include "cli/results/results.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#include "cli/results/format.h"
#include "cli/terminal.h"

typedef struct {
    Sink sink;
    FILE *out;
    bool on_terminal;
    pthread_mutex_t lock;  // Guards the rest.
    Arena *arena;          // For what `finish` releases.
    Printer *printer;
    Builder text;
    bool ended, holds_terminal;
} Results;

static bool report_failure(Diag *diag) {
    return FAIL(diag, errno == EPIPE ? E_READER_LEFT : E_STORAGE, NOWHERE,
                "cannot print the results: %s", strerror(errno));
}

static bool print_text(Results *r, Diag *diag) {
    Str text = builder_str(&r->text);
    r->text.len = 0;
    if (text.len && r->on_terminal && !r->holds_terminal) {
        terminal_hold();
        r->holds_terminal = true;
    }
    return fwrite(text.ptr, 1, text.len, r->out) == text.len || report_failure(diag);
}

static bool print_batch(Results *r, const Batch *batch, Diag *diag) {
    for (size_t row = 0; row < batch->rows; row += TILE_ROWS) {
        Tile tile = tile_at(batch, row);
        r->printer->add_tile(r->printer, batch, tile, &r->text);
        r->printer->rows += tile.count;
        TRY(print_text(r, diag));
    }
    return true;
}

static bool write_batch(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    (void)worker;
    (void)order;
    Results *r = (Results *)sink;
    pthread_mutex_lock(&r->lock);
    bool ok = print_batch(r, batch, diag);
    sink->rows_written = r->printer->rows;
    pthread_mutex_unlock(&r->lock);
    return ok;
}

static bool print_end(Results *r, Diag *diag) {
    r->ended = true;
    r->printer->end(r->printer, &r->text);
    return print_text(r, diag) && (fflush(r->out) == 0 || report_failure(diag));
}

// A script may catch a failure in mid-result, and go on to print others.
static void close_results(void *results) {
    Results *r = results;
    Diag ignored;
    if (!r->ended && r->printer->rows) print_end(r, &ignored);
    if (r->holds_terminal) terminal_release();
}

static bool finish(Sink *sink, Diag *diag) {
    Results *r = (Results *)sink;
    bool ok = print_end(r, diag);
    arena_close(r->arena);
    return ok;
}

bool result_format_named(Str name, ResultFormat *out) {
    const Str names[] = {
        [RESULTS_TABLE] = STR("table"), [RESULTS_CSV] = STR("csv"), [RESULTS_JSON] = STR("json")};
    for (ResultFormat format = 0; format < COUNT_OF(names); format++) {
        if (!str_equal_fold(name, names[format])) continue;
        *out = format;
        return true;
    }
    return false;
}

Sink *results_open(Arena *arena, ResultFormat format, Columns columns, FILE *out) {
    static Printer *(*const openers[])(Arena *, Columns) = {
        [RESULTS_TABLE] = table_printer_open,
        [RESULTS_CSV] = csv_printer_open,
        [RESULTS_JSON] = json_printer_open,
    };
    Results *r = NEW(arena, Results);
    Arena *own = arena_open(arena);
    *r = (Results){.sink = {.write = write_batch, .finish = finish},
                   .out = out,
                   .on_terminal = isatty(fileno(out)),
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .arena = own,
                   .printer = openers[format](own, columns),
                   .text.arena = own};
    arena_defer(own, close_results, r);
    return &r->sink;
}
