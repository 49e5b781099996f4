// libtarn's streams: their lifetimes, their errors and cancelling.
#include <glob.h>
#include <sys/wait.h>
#include <tarn.h>
#include <tarn_arrow.h>
#include <unistd.h>

#include "sandbox.h"

// More batches than the relay holds.
#define MANY                                                                   \
    "SELECT a.value FROM STRING_SPLIT(REPLICATE(',', 399), ',') a CROSS JOIN " \
    "STRING_SPLIT(REPLICATE(',', 399), ',') b;"

static void add_message(void *heard, const char *text) { builder_format(heard, "%s;", text); }

static tarn_connection *open_lake(Sandbox *box, const tarn_options *options) {
    tarn_connection *t;
    assert_int_equal(tarn_open(sandbox_name(box, "lake"), options, &t), TARN_OK);
    return t;
}

// Gives -1 if the stream fails.
static int64_t count_rows(struct ArrowArrayStream *stream) {
    struct ArrowArray array;
    int64_t rows = 0;
    int failed;
    for (; !(failed = stream->get_next(stream, &array)) && array.release; array.release(&array))
        rows += array.length;
    return failed ? -1 : rows;
}

static int64_t rows_of(tarn_connection *t, const char *sql, const char *parameter) {
    struct ArrowArrayStream stream;
    assert_int_equal(tarn_query(t, sql, 1, &parameter, &stream), TARN_OK);
    int64_t rows = count_rows(&stream);
    stream.release(&stream);
    return rows;
}

static void test_result_sets_follow_each_other(void **state) {
    tarn_connection *t = open_lake(*state, NULL);
    struct ArrowArrayStream first, second, third, none;
    assert_int_equal(tarn_query(t, MANY MANY "SELECT 1 WHERE 1 = 0", 0, NULL, &first), TARN_OK);
    assert_int_equal(count_rows(&first), 160000);
    assert_int_equal(tarn_next_result(t, &second), TARN_OK);
    assert_int_equal(tarn_next_result(t, &third), TARN_OK);
    assert_int_equal(count_rows(&second), -1);  // It was passed over, which is no empty result.
    assert_int_equal(count_rows(&third), 0);
    assert_int_equal(tarn_next_result(t, &none), TARN_OK);
    assert_null(none.release);
    tarn_close(t);
    first.release(&first);
    second.release(&second);
    third.release(&third);
}

static void test_a_batch_stops_at_its_first_error(void **state) {
    tarn_connection *t = open_lake(*state, NULL);
    struct ArrowArrayStream stream;
    const char *sql = "CREATE TABLE t (n int); SELECT 1;\nSELECT nope; INSERT t VALUES (1)";
    assert_int_equal(tarn_query(t, sql, 0, NULL, &stream), TARN_OK);
    assert_int_equal(count_rows(&stream), -1);
    assert_non_null(strstr(stream.get_last_error(&stream), ":2:8: no column named 'nope'"));
    assert_int_equal(tarn_error_number(t), 207);
    stream.release(&stream);
    assert_int_equal(
        tarn_query(t, "INSERT t VALUES (1 / 0); INSERT t VALUES (2)", 0, NULL, &stream),
        TARN_FAILED);
    assert_int_equal(rows_of(t, "SELECT * FROM t", NULL), 0);
    assert_int_equal(tarn_run(t, TARN_USQL, "REFERENCE ASSEMBLY Mine;"), TARN_UNSUPPORTED);
    tarn_close(t);
}

static void test_only_a_cancel_stops_a_batch(void **state) {
    tarn_connection *t = open_lake(*state, NULL);
    struct ArrowArrayStream stream;
    assert_int_equal(tarn_run(t, TARN_TSQL, "CREATE TABLE t (s varchar(30))"), TARN_OK);
    for (int cancels = 0; cancels < 2; cancels++) {
        assert_int_equal(tarn_query(t, MANY "INSERT t VALUES ('it''s')", 0, NULL, &stream),
                         TARN_OK);
        if (cancels) tarn_cancel(t);
        stream.release(&stream);
    }
    assert_int_equal(rows_of(t, "SELECT * FROM t WHERE s = @p1", "it's"), 1);
    assert_int_equal(rows_of(t, "SELECT * FROM t WHERE s = @p1", "' OR ''='"), 0);
    tarn_close(t);
}

static void test_options(void **state) {
    Sandbox *box = *state;
    Builder heard = {.arena = box->arena};
    tarn_options options = {
        .settings = (const char *[]){"day=7", NULL}, .on_message = add_message, .context = &heard};
    tarn_connection *t = open_lake(box, &options);
    assert_int_equal(tarn_run(t, TARN_TSQL, "PRINT 'day $(day)'\nGO 2\nSELECT 1"), TARN_OK);
    assert_string_equal(str_to_c(box->arena, builder_str(&heard)), "day 7;day 7;");
    tarn_close(t);

    assert_int_equal(tarn_open(".", &(tarn_options){.memory_bytes = 1}, &t), TARN_WRONG_CALL);
    assert_int_equal(tarn_run(t, TARN_TSQL, "SELECT 1"), TARN_WRONG_CALL);
    assert_non_null(strstr(tarn_error(t), "memory_bytes"));
    tarn_close(t);
}

static void test_a_record_has_the_statement_and_not_its_parameters(void **state) {
    Sandbox *box = *state;
    tarn_connection *t = open_lake(box, NULL);
    const char *sql = "SELECT 1 AS n INTO t; INSERT t VALUES (@p1)", *secret = "hunter\"hunter";
    struct ArrowArrayStream stream;
    assert_int_equal(tarn_query(t, sql, 1, &secret, &stream), TARN_FAILED);
    assert_non_null(strstr(tarn_error(t), secret));
    tarn_close(t);
    glob_t found;
    assert_int_equal(glob(sandbox_name(box, "lake/_tarn/jobs/*.json"), 0, NULL, &found), 0);
    const char *record = sandbox_read(box, strstr(found.gl_pathv[0], "lake/_tarn/jobs/"));
    globfree(&found);
    assert_non_null(strstr(record, sql));
    assert_null(strstr(record, "hunter"));
}

static void test_wrong_calls_are_refused(void **state) {
    tarn_connection *t;
    struct ArrowArrayStream stream;
    assert_int_equal(tarn_open(NULL, NULL, &t), TARN_WRONG_CALL);
    tarn_close(t);
    t = open_lake(*state, NULL);
    assert_int_equal(tarn_run(t, TARN_TSQL, NULL), TARN_WRONG_CALL);
    assert_int_equal(tarn_query(t, "SELECT @p1", 1, NULL, &stream), TARN_WRONG_CALL);
    assert_int_equal(tarn_run(t, TARN_TSQL, "BEGIN TRAN"), TARN_OK);
    assert_int_equal(tarn_run(t, TARN_USQL, "CREATE DATABASE d;"), TARN_WRONG_CALL);
    tarn_close(t);
}

static void test_a_child_process_leaves_the_connection_alone(void **state) {
    tarn_connection *t = open_lake(*state, NULL);
    assert_int_equal(tarn_run(t, TARN_TSQL, "SELECT 1 AS n INTO #kept"), TARN_OK);
    int status;
    if (!fork()) {
        tarn_status refused = tarn_run(t, TARN_TSQL, "DELETE #kept");
        tarn_close(t);
        _exit((int)refused);
    }
    wait(&status);
    assert_int_equal(WEXITSTATUS(status), TARN_WRONG_CALL);
    assert_int_equal(rows_of(t, "SELECT * FROM #kept", NULL), 1);
    tarn_close(t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(test_result_sets_follow_each_other),
        SANDBOX_TEST(test_a_batch_stops_at_its_first_error),
        SANDBOX_TEST(test_only_a_cancel_stops_a_batch),
        SANDBOX_TEST(test_options),
        SANDBOX_TEST(test_a_record_has_the_statement_and_not_its_parameters),
        SANDBOX_TEST(test_wrong_calls_are_refused),
        SANDBOX_TEST(test_a_child_process_leaves_the_connection_alone),
    };
    return cmocka_run_group_tests_name("library", tests, NULL, NULL);
}
