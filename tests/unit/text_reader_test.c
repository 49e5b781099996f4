// The parallel reader against a byte-at-a-time one, on random text that is cut at random points.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "random_text.h"
#include "text/read/ledger.h"
#include "text/read/reader.h"

// After the headers that it relies on.
#include <cmocka.h>

enum { ROUNDS = 1500, MOST_LANES = 4, MOST_WIDTH = 4, MOST_SPLITS = 1 << 14 };

// Rows are compared in this form: each field followed by \1, with \2 for null.
typedef struct {
    Builder rows;
    uint64_t rejected;
    Str error;  // How the message starts.
} Outcome;

typedef struct {
    const TextDialect *dialect;
    Str rest;
    int lines;
} Simple;

static bool take(Simple *s, Str token) {
    TRY(token.len && str_starts_with(s->rest, token));
    s->rest = str_slice(s->rest, token.len, s->rest.len);
    return true;
}

static bool take_row_end(Simple *s) {
    Str custom = s->dialect->row_delimiter;
    TRY(custom.len ? take(s, custom)
                   : take(s, STR("\r\n")) || take(s, STR("\r")) || take(s, STR("\n")));
    s->lines++;
    return true;
}

static bool at_field_end(Simple s) {
    return !s.rest.len || take_row_end(&s) || take(&s, s.dialect->delimiter);
}

static void copy_character(Simple *s, Builder *out) {
    bool escaped = take(s, s->dialect->escape);
    const char *start = s->rest.ptr;
    if (take_row_end(s) || take(s, s->dialect->delimiter) || take(s, s->dialect->escape)) {
        builder_add(out, (Str){start, (size_t)(s->rest.ptr - start)});
    } else if (!escaped) {
        builder_char(out, *start);
        s->rest = str_slice(s->rest, 1, s->rest.len);
    } else if (take(s, STR("n")) || take(s, STR("r"))) {
        builder_char(out, *start == 'n' ? '\n' : '\r');
    }
}

static bool read_field(Simple *s, Builder *out) {
    const char *start = s->rest.ptr;
    size_t before = out->len;
    Str quote = dialect_quote(s->dialect);
    if (take(s, quote)) {
        for (;;) {
            TRY(s->rest.len);
            if (!take(s, quote)) {
                copy_character(s, out);
            } else if (take(s, quote)) {
                builder_add(out, quote);
            } else {
                return at_field_end(*s);
            }
        }
    }
    while (!at_field_end(*s)) copy_character(s, out);
    Str null = s->dialect->null_escape;
    if (null.ptr && str_equal(null, (Str){start, (size_t)(s->rest.ptr - start)})) {
        out->len = before;
        builder_char(out, '\2');
    }
    return true;
}

static bool read_row(Simple *s, size_t width, Builder *out) {
    for (size_t fields = 1; fields <= width; fields++) {
        TRY(read_field(s, out));
        builder_char(out, '\1');
        if (!s->rest.len || take_row_end(s)) return fields == width;
        take(s, s->dialect->delimiter);
    }
    return false;
}

static bool only_blank_lines(Simple s) {
    while (take_row_end(&s)) continue;
    return !s.rest.len;
}

static void read_simply(Str path, Str text, const TextDialect *dialect, size_t width,
                        Outcome *out) {
    Simple s = {dialect, text, 0};
    for (int64_t row = 0; s.rest.len && (width == 1 || !only_blank_lines(s)); row++) {
        Simple start = s;
        size_t before = out->rows.len;
        bool good = read_row(&s, width, &out->rows), skipped = row < dialect->skip_rows;
        if (!good) {
            for (s = start; s.rest.len && !take_row_end(&s);) copy_character(&s, &out->rows);
        }
        if (!good || skipped) out->rows.len = before;
        if (good || skipped) continue;
        out->rejected++;
        if (!dialect->silent && !out->error.len)
            out->error =
                str_format(out->rows.arena, "%.*s, line %d:", STR_ARG(path), start.lines + 1);
    }
}

typedef struct {
    Arena *arena;
    Runtime runtime;
    Store *store;
    TextFiles files;
    Source *source;
    Arena *lane_arenas[MOST_LANES];
    Builder *splits;
} Trial;

static Trial *open_trial(void) {
    Arena *arena = arena_open(NULL);
    Trial *t =
        CLONE(arena, (Trial){.arena = arena, .splits = NEW_ARRAY(arena, Builder, MOST_SPLITS)});
    runtime_init(&t->runtime);
    for (int i = 0; i < MOST_LANES; i++) t->lane_arenas[i] = arena_open(arena);
    Diag diag;
    assert_true(store_open(arena, STR("/nonexistent/lake"), (Strs){0}, &t->store, &diag));
    return t;
}

static Str add_file(Trial *t, Str bytes) {
    Diag diag;
    Str folder, local;
    assert_true(store_scratch_folder(t->store, &folder, &diag));
    Str path = str_format(t->arena, "%.*s/%zu.csv", STR_ARG(folder), t->files.count);
    assert_true(store_local_path(t->store, path, t->arena, &local, &diag));
    FILE *file = fopen(str_to_c(t->arena, local), "we");  // The store would sync, which is slow.
    assert_int_equal(fwrite(bytes.ptr, 1, bytes.len, file), bytes.len);
    fclose(file);
    APPEND(t->arena, &t->files, (TextFile){.path = path, .size = bytes.len});
    return path;
}

static void open_source(Trial *t, const TextDialect *dialect, Type type, size_t width,
                        size_t chunk_bytes) {
    Columns columns = {0};
    while (columns.count < width)
        APPEND(t->arena, &columns, (Column){.name = STR("c"), .type = type});
    Diag diag;
    TextInput input = {t->store, t->files, *dialect, columns, .chunk_bytes = chunk_bytes};
    assert_true(text_source_open(t->arena, &t->runtime, &input, &t->source, &diag));
}

static void *open_lane(Trial *t, Arena *arena, Batch *batch) {
    Columns columns = t->source->columns;
    *batch = (Batch){NEW_ARRAY(arena, Vector, columns.count), columns.count, 0};
    for (size_t i = 0; i < columns.count; i++)
        batch->columns[i] = vector_new(arena, columns.items[i].type, BATCH_ROWS);
    return t->source->open_lane(t->source, (Ints){(int[]){0, 1, 2, 3}, columns.count, MOST_WIDTH});
}

static bool drain_lane(void *context, size_t index, int worker, Diag *diag) {
    (void)worker;
    Trial *t = context;
    Batch batch;
    void *lane = open_lane(t, t->lane_arenas[index], &batch);
    for (int64_t split;;) {
        TRY(t->source->read(t->source, lane, &batch, &split, diag));
        if (!batch.rows) return true;
        assert(split < MOST_SPLITS);
        Builder *out = &t->splits[split];
        out->arena = t->lane_arenas[index];
        for (size_t row = 0; row < batch.rows; row++) {
            for (Vector *v = batch.columns; v < batch.columns + batch.column_count; v++) {
                builder_add(out, vector_is_null(v, row) ? STR("\2") : vector_text(v, row));
                builder_char(out, '\1');
                v->valid[row / 64] |= (uint64_t)1 << row % 64;
            }
        }
    }
}

static void expect_outcome(Trial *t, const Outcome *expected) {
    Diag diag = {0};
    bool ok = runtime_parallel(&t->runtime, (size_t)MIN(t->runtime.threads, MOST_LANES), drain_lane,
                               t, &diag);
    if (expected->error.len) diag.message[expected->error.len] = '\0';
    assert_string_equal(diag.message, str_to_c(t->arena, expected->error));
    if (!ok) return;
    assert_true(t->source->finish(t->source, &(Diag){0}));
    Builder rows = {.arena = t->arena};
    for (int i = 0; i < MOST_SPLITS; i++) {
        if (t->splits[i].len) builder_add(&rows, builder_str(&t->splits[i]));
    }
    assert_string_equal(str_to_c(t->arena, builder_str(&rows)),
                        str_to_c(t->arena, builder_str(&expected->rows)));
    assert_int_equal(t->source->rows_rejected, expected->rejected);
    assert_int_equal(t->source->files_read, t->files.count);
    assert_int_equal(atomic_load(&t->runtime.budget.used), 0);
}

static void test_any_cut_gives_the_simple_readers_rows(void **state) {
    (void)state;
    for (unsigned round = 0; round < ROUNDS; round++) {
        pick_from_seed(round);
        Trial *t = open_trial();
        t->runtime.threads = 1 + (int)pick(MOST_LANES);
        t->runtime.cpu.avx2 &= pick(2);
        TextDialect dialect = random_dialect();
        size_t width = 1 + pick(MOST_WIDTH);
        Outcome expected = {.rows = {.arena = t->arena}};
        for (size_t files = pick(3) ? 1 : pick(5); files; files--) {
            Str text = random_text(t->arena, &dialect, width), bytes = text;
            if (!pick(5)) bytes = encode_text(t->arena, bytes, "UTF-16");
            if (!pick(5)) bytes = gzip_in_two_members(t->arena, bytes);
            read_simply(add_file(t, bytes), text, &dialect, width, &expected);
        }
        open_source(t, &dialect, NULLABLE(STRING), width, 8 + pick((size_t)4 << pick(12)));
        expect_outcome(t, &expected);
        arena_close(t->arena);
    }
}

static const TextDialect csv = {
    .delimiter = {",", 1}, .quoting = true, .code_page = CODE_PAGE_UTF8};

static Str repeat(Arena *arena, Str before, Str text, size_t count, Str after) {
    Builder out = {.arena = arena};
    builder_add(&out, before);
    while (count--) builder_add(&out, text);
    builder_add(&out, after);
    return builder_str(&out);
}

static void test_invalid_bytes_are_found_at_any_cut(void **state) {
    (void)state;
    for (unsigned round = 0; round < ROUNDS / 10; round++) {
        pick_from_seed(round);
        Trial *t = open_trial();
        size_t good = pick(200);
        Str bad = PICK("\x80", "\xE2\x82", "\xC0\xAF", "\xED\xA0\x80", "é\xA9\xA9\xA9\xA9");
        Str tail = repeat(t->arena, bad, STR("\né€"), pick(2) * pick(200), STR(""));
        Str path = add_file(t, repeat(t->arena, STR(""), STR("€😀\n"), good, tail));
        open_source(t, &csv, NULLABLE(STRING), 1, 8 + pick(600));
        expect_outcome(t, &(Outcome){.error = str_format(t->arena, "%.*s, line %zu: byte",
                                                         STR_ARG(path), good + 1)});
        arena_close(t->arena);
    }
}

// The first lane is never called again, and its bad row is in a batch that it has yet to give.
static void test_first_error_is_found_in_a_paused_lane(void **state) {
    (void)state;
    for (int in_own_file = 0; in_own_file < 2; in_own_file++) {
        Trial *t = open_trial();
        Str rest = repeat(t->arena, STR("first\n"), STR("later\n"), 4000, STR(""));
        Str path =
            add_file(t, repeat(t->arena, STR(""), STR("1\n"), in_own_file ? 9000 : 3000, rest));
        if (in_own_file) add_file(t, STR("other\n"));
        open_source(t, &csv, TYPE(INT32), 1, 8192);
        Batch batch;
        int64_t split;
        Diag diag;
        assert_true(
            t->source->read(t->source, open_lane(t, t->arena, &batch), &batch, &split, &diag));
        assert_false(
            t->source->read(t->source, open_lane(t, t->arena, &batch), &batch, &split, &diag));
        Str expected = str_format(t->arena, "%.*s, line %d, column c: \"first\" is not an int",
                                  STR_ARG(path), in_own_file ? 9001 : 3001);
        assert_string_equal(diag.message, str_to_c(t->arena, expected));
        arena_close(t->arena);
    }
}

static void test_unclosed_quote_does_not_keep_the_file(void **state) {
    (void)state;
    Trial *t = open_trial();
    t->runtime.budget.limit = 0;
    Str path = add_file(t, repeat(t->arena, STR("a,b\nc,\"open\n"), STR("0123456789,0123456789\n"),
                                  1 << 20, STR("")));
    open_source(t, &csv, NULLABLE(STRING), 2, 1 << 16);
    expect_outcome(
        t, &(Outcome){.error = str_format(t->arena, "%.*s, line 2: the quote", STR_ARG(path))});
    arena_close(t->arena);
}

static void test_row_beyond_the_budget_is_an_error(void **state) {
    (void)state;
    Trial *t = open_trial();
    t->runtime.budget.limit = 0;
    Str path =
        add_file(t, repeat(t->arena, STR("a\n"), STR("twenty bytes of text"), 1 << 20, STR("")));
    open_source(t, &csv, NULLABLE(STRING), 1, 1 << 16);
    expect_outcome(t, &(Outcome){.error = str_format(t->arena, "%.*s, line 2: not enough memory",
                                                     STR_ARG(path))});
    arena_close(t->arena);
}

static bool expect_next_line(void *last_line, const Reject *reject, Diag *diag) {
    (void)diag;
    assert_int_equal(reject->line, ++*(int64_t *)last_line);
    assert_int_equal(reject->row.ptr[reject->row.len - 1], (char)reject->line);
    return true;
}

// The first split is the last to be posted, and more waits for it than is kept in memory.
static void test_rejects_wait_for_a_paused_lane(void **state) {
    (void)state;
    enum { SPLITS = 12, ROW_BYTES = 1 << 20 };
    Trial *t = open_trial();
    int64_t last_line = 0;
    TextInput input = {t->store,
                       .rejects = {SPLITS - 1, .keep = expect_next_line, .context = &last_line}};
    Ledger *ledger = ledger_open(t->arena, NULL, &input);
    Tally *tally = NEW(t->arena, Tally);
    tally_open(tally, t->arena, &t->runtime.budget);
    char *row = arena_alloc(t->arena, ROW_BYTES);
    Diag diag;
    for (int split = SPLITS - 1; split >= 0; split--) {
        row[ROW_BYTES - 1] = (char)(split + 1);
        tally_add(tally, &(RefusedRow){.reject = {STR("/a"), split + 1, .row = {row, ROW_BYTES}}});
        tally->rows = 1;
        assert_int_equal(ledger_post(ledger, split, tally, true, &diag), split > 0);
    }
    assert_int_equal(last_line, SPLITS);
    assert_non_null(strstr(diag.message, "the first is /a, line 1:"));
    arena_close(t->arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_cut_gives_the_simple_readers_rows),
        cmocka_unit_test(test_invalid_bytes_are_found_at_any_cut),
        cmocka_unit_test(test_first_error_is_found_in_a_paused_lane),
        cmocka_unit_test(test_rejects_wait_for_a_paused_lane),
        cmocka_unit_test(test_unclosed_quote_does_not_keep_the_file),
        cmocka_unit_test(test_row_beyond_the_budget_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
