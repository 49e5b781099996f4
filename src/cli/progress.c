#include "cli/progress.h"

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>

#include "base/amounts.h"
#include "cli/terminal.h"

enum { DELAY_MS = 1000, FRAME_MS = 100, WIDEST_BAR = 32, NARROWEST_BAR = 8 };

typedef struct {
    const Connection *connection;
    pthread_t thread;
    sem_t ended;
    double start, plan_start;
    uint64_t plan_number;
} Bar;

static void add_scaled(Builder *out, double n) {
    static const char *const units[] = {"", "k", "M", "B", NULL};
    const char *const *unit = units;
    for (; n >= 999.5 && unit[1]; unit++) n /= 1000;
    builder_format(out, "%.*f%s", unit > units && n < 99.95, n, *unit);
}

static void add_clock(Builder *out, double seconds) {
    int whole = (int)MIN(seconds, 1e8);
    if (whole >= 3600) builder_format(out, "%d:", whole / 3600);
    builder_format(out, "%0*d:%02d", whole >= 3600 ? 2 : 1, whole / 60 % 60, whole % 60);
}

static Str describe(Arena *arena, const Bar *bar, const Progress *p, double now) {
    Builder out = {.arena = arena};
    if (p->fraction >= 0) builder_format(&out, "%3d%%  ", (int)(p->fraction * 100));
    if (p->rows_read) {
        add_scaled(&out, (double)p->rows_read);
        builder_add(&out, STR(" rows  "));
        add_scaled(&out, (double)p->rows_read / (now - bar->start));
        builder_add(&out, STR(" rows/s  "));
    }
    bool is_foreseen = p->fraction >= 0.01 && p->fraction < 1;
    add_clock(&out, is_foreseen ? ceil((now - bar->plan_start) * (1 - p->fraction) / p->fraction)
                                : now - bar->start);
    builder_format(&out, "%s%s", is_foreseen ? " left" : " so far",
                   p->is_writing ? ", writing" : "");
    return builder_str(&out);
}

// Where the end is not known, a short piece moves along the bar.
static void add_bar(Builder *out, int width, double fraction, double seconds) {
    int first = fraction < 0 ? (int)(seconds * 1000 / FRAME_MS) % (width + 4) - 4 : 0;
    int end = fraction < 0 ? first + 4 : (int)(fraction * width);
    for (int i = 0; i < width; i++) {
        bool filled = i >= first && i < end;
        if (!i || i == first || i == end)
            builder_format(out, "%s%s", terminal_style(STYLE_PLAIN),
                           terminal_style(filled ? STYLE_GOOD : STYLE_FAINT));
        builder_add(out, filled ? STR("━") : STR("─"));
    }
    builder_format(out, "%s ", terminal_style(STYLE_PLAIN));
}

static void draw(Bar *bar) {
    Progress p = connection_progress(bar->connection);
    double now = clock_seconds();
    if (p.plan_number != bar->plan_number) bar->plan_start = now - FRAME_MS / 2000.0;
    bar->plan_number = p.plan_number;
    if ((now - bar->start) * 1000 < DELAY_MS) return;
    Builder line = {.arena = arena_open(NULL)};
    Str text = describe(line.arena, bar, &p, now);
    int columns = terminal_columns() - 1, room = columns - (int)text.len - 1;
    if (room >= NARROWEST_BAR) add_bar(&line, MIN(room, WIDEST_BAR), p.fraction, now - bar->start);
    builder_add(&line, str_slice(text, 0, MIN(text.len, (size_t)columns)));
    terminal_set_status(builder_str(&line));
    arena_close(line.arena);
}

static void *draw_frames(void *argument) {
    Bar *bar = argument;
    for (;;) {
        int64_t next_us = clock_now_us() + FRAME_MS * INT64_C(1000);
        struct timespec next = {next_us / 1000000, next_us % 1000000 * 1000};
        if (!sem_timedwait(&bar->ended, &next)) break;
        draw(bar);
    }
    terminal_set_status(STR(""));
    return NULL;
}

static void end_bar(void *argument) {
    Bar *bar = argument;
    sem_post(&bar->ended);
    pthread_join(bar->thread, NULL);
}

void progress_show(Arena *arena, Connection *connection) {
    if (!terminal_is_lively()) return;
    connection_watch(connection);
    double now = clock_seconds();
    Bar *bar = CLONE(arena, (Bar){connection, .start = now, .plan_start = now});
    sem_init(&bar->ended, 0, 0);
    if (!pthread_create(&bar->thread, NULL, draw_frames, bar)) arena_defer(arena, end_bar, bar);
}

static void add_rows(Builder *out, const char *verb, uint64_t rows, uint64_t files) {
    builder_format(out, ", %s %s", verb, amount_text(out->arena, rows, "row"));
    if (files) builder_format(out, " in %s", amount_text(out->arena, files, "file"));
}

Str progress_summary(Arena *arena, const Progress *progress, double seconds) {
    const uint64_t *total = progress->totals;
    Builder out = {.arena = arena};
    builder_format(&out, "%.*f s", seconds < 1 ? 3 : seconds < 100 ? 2 : 0, seconds);
    if (total[ROWS_READ]) add_rows(&out, "read", total[ROWS_READ], total[FILES_READ]);
    if (total[ROWS_REJECTED]) add_rows(&out, "rejected", total[ROWS_REJECTED], 0);
    if (total[FILES_WRITTEN]) {
        add_rows(&out, "wrote", total[ROWS_WRITTEN], total[FILES_WRITTEN]);
        builder_format(&out, " (%s)", bytes_text(arena, total[BYTES_WRITTEN]));
    }
    return builder_str(&out);
}
