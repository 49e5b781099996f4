// Any division of a scan among vertices gives what one reader does: the rows in their order, the
// error, the warnings and the rejected rows. ROUNDS in the environment asks for more rounds.
#include "wire/shares.h"

#include <stdio.h>
#include <stdlib.h>

#include "bind/files/file_set.h"
#include "plan/passes.h"
#include "random_text.h"
#include "sandbox.h"
#include "store/path.h"
#include "streams/streams.h"

enum { USUAL_ROUNDS = 600, MOST_WIDTH = 4 };

typedef struct {
    Builder rows, messages;
    bool failed;
} Outcome;

typedef struct {
    Prober prober;  // First, so that its callback can find the rest.
    Arena *arena;
    Runtime runtime;
    Environment environment;
    Str folder;
    FileSet set;
    ListedFiles list;
    Rel scan;
    size_t parts;  // Files and ranges that vertices have read.
    Diag diag;
} Trial;

static bool probe_in_turn(Prober *prober, Arena *arena, Strs errands, Strs *answers, Diag *diag) {
    EACH (errand, errands)
        TRY(scan_run_errand(arena, &((Trial *)prober)->environment, *errand, PUSH(arena, answers),
                            diag));
    return true;
}

static Trial *open_trial(void) {
    Arena *arena = arena_open(NULL);
    Trial *t = CLONE(arena, (Trial){{.run = probe_in_turn}, .arena = arena});
    runtime_init(&t->runtime);
    t->runtime.threads = 1;
    t->environment.runtime = t->set.runtime = &t->runtime;
    assert_succeeds(t, store_open(arena, STR("/nonexistent/lake"), (Strs){0}, &t->environment.store,
                                  &t->diag) &&
                           store_scratch_folder(t->environment.store, &t->folder, &t->diag));
    t->set.input.store = t->environment.store;
    t->scan = (Rel){.kind = REL_EXTRACT, .files = {FORMAT_TEXT, &t->set, &t->list}};
    return t;
}

static void write_file(Trial *t, Str path, Str bytes) {
    Str local;
    assert_succeeds(t, store_local_path(t->environment.store, path, t->arena, &local, &t->diag));
    FILE *file = fopen(str_to_c(t->arena, local), "we");  // The store would sync, which is slow.
    assert_int_equal(fwrite(bytes.ptr, 1, bytes.len, file), bytes.len);
    fclose(file);
}

static void add_file(Trial *t, Str bytes) {
    Str path = str_format(t->arena, "%.*s/%zu.csv", STR_ARG(t->folder), t->list.files.count);
    write_file(t, path, bytes);
    TextFiles described;
    assert_succeeds(
        t, describe_files(&(Facts){t->arena, t->environment.store, .diag = &t->diag},
                          (FoundFiles){&(FoundFile){path, .stored = path}, 1, 1}, &described));
    APPEND(t->arena, &t->list.files, described.items[0]);
}

static void add_field(Trial *t, Type type) {
    int id = (int)t->scan.fields.count + 1;
    APPEND(t->arena, &t->scan.fields, (Field){id, str_format(t->arena, "c%d", id), .type = type});
}

static void note_warning(void *outcome, const char *message) {
    builder_format(&((Outcome *)outcome)->messages, "warning: %s\n", message);
}

static Outcome *open_outcome(Trial *t) {
    Outcome *out = CLONE(t->arena, (Outcome){.rows.arena = t->arena, .messages.arena = t->arena});
    t->runtime.warn_client = note_warning;
    t->runtime.client = out;
    return out;
}

static void close_outcome(Trial *t, bool ok, const Source *totals, Outcome *out) {
    out->failed = !ok;
    if (ok) {
        builder_format(&out->messages, "%llu rows, %llu rejected, %llu files\n",
                       (unsigned long long)totals->rows_read,
                       (unsigned long long)totals->rows_rejected,
                       (unsigned long long)totals->files_read);
    } else {
        builder_format(&out->messages, "%d: %s\n%s\n", t->diag.code, t->diag.message, t->diag.hint);
    }
    if (!t->set.rejects_folder.len) return;
    Store *store = t->environment.store;
    Strs names;
    assert_succeeds(t, store_list(store, t->set.rejects_folder, t->arena, &names, &t->diag));
    EACH (name, names) {
        Str path = path_join(t->arena, t->set.rejects_folder, *name), bytes;
        assert_succeeds(t, store_read(store, path, t->arena, &bytes, &t->diag) &&
                               store_remove(store, path, &t->diag));
        builder_add(&out->messages, bytes);
    }
}

static bool drain(Trial *t, Source *source, Builder *rows) {
    assert(source);
    size_t count = source->columns.count;
    Batch batch = {NEW_ARRAY(t->arena, Vector, count), count, 0};
    for (size_t i = 0; i < count; i++)
        batch.columns[i] = vector_new(t->arena, source->columns.items[i].type, BATCH_ROWS);
    void *lane = source->open_lane(source, (Ints){(int[]){0, 1, 2, 3}, count, MOST_WIDTH});
    do {
        TRY(source->read(source, lane, &batch, &(int64_t){0}, &t->diag));
        for (size_t row = 0; row < batch.rows; row++) {
            for (Vector *v = batch.columns; v < batch.columns + count; v++) {
                builder_add(rows, vector_is_null(v, row) ? STR("\2") : vector_text(v, row));
                builder_char(rows, '\1');
                v->valid[row / 64] |= (uint64_t)1 << row % 64;
            }
        }
    } while (batch.rows);
    return source->finish(source, &t->diag);
}

static Outcome *read_whole(Trial *t) {
    Outcome *out = open_outcome(t);
    Arena *arena = arena_open(t->arena);
    Source *source = NULL;
    assert_succeeds(t, open_file_source(arena, &t->runtime, &t->scan, &source, &t->diag));
    bool ok = drain(t, source, &out->rows);
    Source totals = *source;
    arena_close(arena);
    close_outcome(t, ok, &totals, out);
    return out;
}

static Rel *sent_scan(Trial *t) {
    Rel *scan = &t->scan, *copy = NULL;
    Wire *w = wire_writer(t->arena, wire_end_for(t->arena, &t->environment));
    Str program;
    wire_rel(w, &scan);
    assert_succeeds(t, wire_finish(w, &program, &t->diag));
    w = wire_reader(t->arena, wire_end_for(t->arena, &t->environment), program);
    wire_rel(w, &copy);
    assert_succeeds(t, wire_finish(w, NULL, &t->diag));
    return copy;
}

static Strs shares_for(Trial *t, int vertices) {
    Strs shares;
    assert_succeeds(t, scan_shares(t->arena, &t->environment, &t->scan, SHARE_EVENLY, vertices,
                                   pick(2) ? &t->prober : NULL, &shares, &t->diag));
    assert_int_equal(shares.count, vertices);
    return shares;
}

static Outcome *read_in_shares(Trial *t, int vertices) {
    Outcome *out = open_outcome(t);
    Strs shares = shares_for(t, vertices), reports = {0};
    bool ok = true;
    EACH (share, shares) {
        Arena *arena = arena_open(t->arena);
        Rel *scan = sent_scan(t);
        Source *source = NULL;
        assert_succeeds(t, scan_take_share(arena, &t->environment, scan, *share, &t->diag) &&
                               open_file_source(arena, &t->runtime, scan, &source, &t->diag));
        ok = ok && drain(t, source, &out->rows);
        t->parts += scan->files.list->files.count;
        if (ok) APPEND(t->arena, &reports, scan_report(t->arena, scan, source));
        arena_close(arena);
    }
    Source totals = {0};
    if (ok) {
        ok = scan_finish(t->arena, &t->environment, &t->scan, reports, &totals, &t->diag);
    } else {
        t->diag = (Diag){.message = "the failure of whichever vertex"};
        memset(notes_of(t->arena, &t->scan)->live, true, t->scan.fields.count);
        scan_find_failure(t->arena, &t->environment, &t->scan, shares, &t->prober, &t->diag);
    }
    close_outcome(t, ok, &totals, out);
    return out;
}

static void choose_tsql_rules(Trial *t, size_t width) {
    TextInput *input = &t->set.input;
    input->dialect.rules = tsql_field_rules(t->arena, STR(""), STR(""));
    input->dialect.silent = false;
    input->dialect.syntax = SYNTAX_COPY;
    input->purpose = pick(4) ? READ_AS_DECLARED : READ_LOADED;
    input->rejects = pick(3) ? (RejectLimit){.most = pick(2) ? 1000 : (double)pick(20)}
                             : (RejectLimit){(double)pick(100), .sample_rows = 1 + (int)pick(40)};
    if (pick(2)) t->set.rejects_folder = path_join(t->arena, t->folder, STR("rejects"));
    input->width = pick(3) ? 0 : ANY_WIDTH;
    if (pick(3)) return;
    ColumnOrigin *origins = NEW_ARRAY(t->arena, ColumnOrigin, width);
    for (size_t i = 0; i < width; i++) origins[i].kind = FROM_HEADER;
    input->origins = origins;
    input->width = pick(2) ? HEADER_WIDTH : ANY_WIDTH;
    input->dialect.header = true;
    input->dialect.skip_rows = 1;
}

// A header that has the columns backwards, and rows.
static Str random_file(Trial *t, size_t width) {
    const TextDialect *dialect = &t->set.input.dialect;
    Builder text = {.arena = t->arena};
    for (size_t id = dialect->header ? width : 0; id; id--) {
        builder_format(&text, "c%zu", id);
        builder_add(&text, id > 1 ? dialect->delimiter : random_row_end(dialect));
    }
    for (size_t left = 1 + pick(3); left; left--)
        builder_add(&text, random_text(t->arena, dialect, width));
    Str bytes = builder_str(&text);
    if (dialect->code_page == CODE_PAGE_WINDOWS)
        return encode_text(t->arena, bytes, "L1//TRANSLIT");
    if (!pick(3)) {
        Str marked = str_format(t->arena, "\xEF\xBB\xBF%.*s", STR_ARG(bytes));
        bytes =
            encode_text(t->arena, marked, PICK("UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE").ptr);
    }
    if (bytes.len > 8 && !pick(15)) ((char *)bytes.ptr)[4 + pick(bytes.len - 4)] = (char)0xDC;
    return pick(20) ? bytes : gzip_in_two_members(t->arena, bytes);
}

static void expect_same(Trial *t, unsigned round, const Builder *whole, const Builder *divided) {
    if (str_equal(builder_str(whole), builder_str(divided))) return;
    fail_msg("round %u\n-- whole\n%s\n-- divided\n%s", round,
             str_to_c(t->arena, builder_str(whole)), str_to_c(t->arena, builder_str(divided)));
}

static void test_any_division_reads_as_the_whole(void **state) {
    (void)state;
    const char *asked = getenv("ROUNDS");
    unsigned rounds = asked ? (unsigned)strtoul(asked, NULL, 10) : USUAL_ROUNDS;
    size_t cuts = 0, failures = 0;
    for (unsigned round = 0; round < rounds; round++) {
        pick_from_seed(round);
        Trial *t = open_trial();
        size_t width = 1 + pick(MOST_WIDTH);
        t->set.input.dialect = random_dialect();
        t->set.input.chunk_bytes = 8 + pick((size_t)4 << pick(6));
        if (!pick(8)) t->set.input.dialect.code_page = CODE_PAGE_WINDOWS;
        if (pick(2)) choose_tsql_rules(t, width);
        while (t->scan.fields.count < width) add_field(t, NULLABLE(STRING));
        for (size_t files = pick(3) ? 1 : pick(5); files; files--)
            add_file(t, random_file(t, width));

        Outcome *whole = read_whole(t), *divided = read_in_shares(t, 1 + (int)pick(12));
        expect_same(t, round, &whole->messages, &divided->messages);
        if (!whole->failed) expect_same(t, round, &whole->rows, &divided->rows);
        cuts += t->parts - t->list.files.count;
        failures += whole->failed;
        arena_close(t->arena);
    }
    assert_true(cuts > 2 * (size_t)rounds);
    assert_in_range(failures, rounds / 10, rounds / 2);
}

static Trial *open_csv_trial(size_t width) {
    Trial *t = open_trial();
    t->set.input.dialect = (TextDialect){STR(","), .quoting = true, .code_page = CODE_PAGE_UTF8};
    while (t->scan.fields.count < width) add_field(t, NULLABLE(STRING));
    return t;
}

// Every guess falls into step with rows that are not there.
static void test_rows_inside_a_quote_are_not_cut_out(void **state) {
    (void)state;
    Trial *t = open_csv_trial(2);
    t->set.input.chunk_bytes = 64;
    Builder text = {.arena = t->arena};
    for (int line = 0; line < 8000; line++)
        builder_format(&text,
                       line % 1000 == 0     ? "%d,\"\n"
                       : line % 1000 == 999 ? "%d\"\n"
                                            : "%d,a\n",
                       line);
    add_file(t, builder_str(&text));
    Outcome *whole = read_whole(t), *divided = read_in_shares(t, 5);
    expect_same(t, 0, &whole->rows, &divided->rows);
    assert_string_equal(str_to_c(t->arena, builder_str(&divided->messages)),
                        "8 rows, 0 rejected, 1 files\n");
    assert_int_equal(t->parts, 5);
    arena_close(t->arena);
}

static void test_changed_file_is_refused(void **state) {
    (void)state;
    Trial *t = open_csv_trial(1);
    add_file(t, STR("old\n"));
    Str share = shares_for(t, 1).items[0];
    Rel *early = sent_scan(t);
    Source *source = NULL;
    assert_succeeds(t, scan_take_share(t->arena, &t->environment, early, share, &t->diag) &&
                           open_file_source(t->arena, &t->runtime, early, &source, &t->diag));
    write_file(t, t->list.files.items[0].path, STR("newer\n"));
    assert_true(drain(t, source, &open_outcome(t)->rows));
    Str report = scan_report(t->arena, early, source);
    assert_fails(
        t,
        scan_finish(t->arena, &t->environment, &t->scan, (Strs){&report, 1, 1}, source, &t->diag),
        E_CONFLICT, "0.csv\" is not the file that the job began with");
    assert_fails(t, scan_take_share(t->arena, &t->environment, sent_scan(t), share, &t->diag),
                 E_CONFLICT, "0.csv\" is not the file that the job began with");
    arena_close(t->arena);
}

static DataFile random_data_file(Arena *arena, int buckets) {
    DataFile file = {STR("part"), .layout_id = 1};
    for (int bucket = 0; bucket < buckets; bucket++) {
        if (bucket && !pick(3)) continue;
        BucketRun run = {bucket, file.rows, 1 + (int64_t)pick((size_t)10 << pick(16))};
        APPEND(arena, &file.buckets, run);
        file.rows += run.rows;
    }
    return file;
}

// Stands for a set of rows.
static UInt128 sum_of_ids(const Table *table, const DataFile *file, RowRange rows) {
    UInt128 first = (UInt128)(file - table->files.items + 1) << 32;
    return (2 * first + (UInt128)(rows.first + rows.end - 1)) * (UInt128)(rows.end - rows.first) /
           2;
}

static UInt128 sum_of_scan(const Rel *scan) {
    UInt128 sum = 0;
    EACH (kept, scan->notes->scan.files) {
        if (!kept->ranges.count)
            sum += sum_of_ids(scan->table, kept->file, (RowRange){0, kept->file->rows});
        EACH (range, kept->ranges) sum += sum_of_ids(scan->table, kept->file, *range);
    }
    return sum;
}

// Keeps some files whole and some buckets of others. Gives what each vertex has of those buckets.
static UInt128 *keep_some(Trial *t, int vertices) {
    const Table *table = t->scan.table;
    UInt128 *sums = NEW_ARRAY(t->arena, UInt128, vertices);
    EACH (file, table->files) {
        if (!pick(4)) continue;
        ScanFile kept = {.file = file};
        bool is_whole = pick(3);
        EACH (run, file->buckets) {
            if (!is_whole && kept.ranges.count && pick(2)) continue;
            RowRange rows = {run->first_row, run->first_row + run->rows};
            if (!is_whole) APPEND(t->arena, &kept.ranges, rows);
            sums[vertex_of_bucket(run->bucket, table->layout.buckets, vertices)] +=
                sum_of_ids(table, file, rows);
        }
        APPEND(t->arena, &notes_of(t->arena, &t->scan)->scan.files, kept);
    }
    return sums;
}

static void test_each_row_of_a_table_is_in_one_share(void **state) {
    (void)state;
    for (unsigned round = 0; round < USUAL_ROUNDS / 4; round++) {
        pick_from_seed(round);
        Trial *t = open_trial();
        Table table = {.layout.buckets = 1 + (int)pick(60)};
        for (size_t files = pick(12); files; files--)
            APPEND(t->arena, &table.files, random_data_file(t->arena, table.layout.buckets));
        t->scan = (Rel){.kind = REL_TABLE, .table = &table};
        notes_of(t->arena, &t->scan);
        int vertices = 1 + (int)pick(20);
        UInt128 *by_buckets = keep_some(t, vertices), total = 0;
        Sharing sharing = pick(2) ? SHARE_EVENLY : SHARE_BY_BUCKETS;
        Strs shares;
        assert_succeeds(t, scan_shares(t->arena, &t->environment, &t->scan, sharing, vertices, NULL,
                                       &shares, &t->diag));
        for (int i = 0; i < vertices; i++) {
            Rel *scan = sent_scan(t);
            assert_succeeds(
                t, scan_take_share(t->arena, &t->environment, scan, shares.items[i], &t->diag));
            assert_true(sharing == SHARE_EVENLY || sum_of_scan(scan) == by_buckets[i]);
            total += sum_of_scan(scan);
        }
        assert_true(total == sum_of_scan(&t->scan));
        arena_close(t->arena);
    }
}

static void test_vertex_hears_only_of_its_own_files(void **state) {
    (void)state;
    enum { FILES = 10000, VERTICES = 100, MOST_FILE_BYTES = 64 };
    Trial *t = open_csv_trial(1);
    for (int i = 0; i < FILES; i++)
        APPEND(t->arena, &t->list.files,
               (TextFile){str_format(t->arena, "/%d.csv", i), .size = 99});
    assert_int_equal(sent_scan(t)->files.list->files.count, 0);
    Strs shares = shares_for(t, VERTICES);
    EACH (share, shares)
        assert_in_range(share->len, FILES / VERTICES, FILES / VERTICES * MOST_FILE_BYTES);
    arena_close(t->arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_any_division_reads_as_the_whole),
        cmocka_unit_test(test_rows_inside_a_quote_are_not_cut_out),
        cmocka_unit_test(test_changed_file_is_refused),
        cmocka_unit_test(test_each_row_of_a_table_is_in_one_share),
        cmocka_unit_test(test_vertex_hears_only_of_its_own_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
