// Logs as other engines may write them: replay, protocol features and statistics.
#include "convert/format.h"
#include "delta/actions.h"
#include "delta/protocol.h"
#include "delta/statistics.h"
#include "sandbox.h"

#define PROTOCOL "{'protocol':{'minReaderVersion':1,'minWriterVersion':2}}\n"
#define METADATA "{'metaData':{'id':'x'}}\n"
#define ADD(path) "{'add':{'path':'" path "'}}\n"
#define REMOVE(path) "{'remove':{'path':'" path "'}}\n"

// JSON is written here with ' for ".
static Str json_text(Sandbox *box, const char *text) {
    char *copy = arena_copy(box->arena, text, strlen(text) + 1);
    for (char *quote; (quote = strchr(copy, '\''));) *quote = '"';
    return str_from(copy);
}

static void write_log(Sandbox *box, int version, const char *ending, const char *text) {
    Str name = str_format(box->arena, "lake/log/%020d.%s", version, ending);
    sandbox_write(box, str_to_c(box->arena, name), json_text(box, text).ptr);
}

// In these tests a checkpoint's part holds one row, as JSON.
static bool read_row(ParquetReader *reader, Str path, Strs columns, JsonRowVisitor *visit,
                     void *context, Diag *diag) {
    (void)reader;
    Arena *arena = arena_open(NULL);
    json_t *row = json_owned(arena, json_load_file(str_to_c(arena, path), 0, NULL));
    bool ok = row || FAIL(diag, E_CORRUPT, NOWHERE, "torn");
    EACH (column, columns) {
        json_t *body = json_find(row, *column);
        if (json_is_object(body)) ok &= visit(context, *column, json_to_text(arena, body), diag);
    }
    arena_close(arena);
    return ok;
}

static bool load(Sandbox *box, int64_t version, DeltaSnapshot *out) {
    static ParquetReader reader = {.read_json = read_row};
    DeltaLog log = {sandbox_store(box, box->arena, NULL), &reader, .folder = STR("/log")};
    return delta_load(&log, version, box->arena, out, &box->diag);
}

static void assert_files(Sandbox *box, int64_t version, const char *expected) {
    DeltaSnapshot snapshot;
    Builder paths = {.arena = box->arena};
    assert_succeeds(box, load(box, version, &snapshot));
    EACH_MEMBER (file, snapshot.files) builder_format(&paths, "[%.*s]", STR_ARG(member_key(file)));
    assert_string_equal(str_to_c(box->arena, builder_str(&paths)), expected);
}

static void test_the_last_action_on_a_path_wins(void **state) {
    Sandbox *box = *state;
    write_log(box, 0, "json", PROTOCOL METADATA ADD("a%20b") ADD("c") "\r\n{'novel':{}}");
    write_log(box, 1, "json", REMOVE("a b") ADD("d") REMOVE("d"));
    write_log(box, 2, "json", ADD("a%20b"));
    write_log(box, 3, "crc", "{}");
    assert_files(box, 0, "[a b][c]");
    assert_files(box, 1, "[c][d]");
    assert_files(box, LATEST_VERSION, "[c][d][a b]");
}

static void test_only_a_whole_and_sound_checkpoint_is_used(void **state) {
    Sandbox *box = *state;
    write_log(box, 5, "checkpoint.0000000001.0000000003.parquet", PROTOCOL);
    write_log(box, 5, "checkpoint.0000000002.0000000003.parquet", METADATA);
    write_log(box, 5, "checkpoint.0000000003.0000000003.parquet",
              "{'add':{'path':'a'},'remove':null}");
    write_log(box, 6, "json", ADD("b"));
    write_log(box, 6, "checkpoint.0000000001.0000000002.parquet", ADD("partial"));
    write_log(box, 7, "json", ADD("c"));
    assert_files(box, LATEST_VERSION, "[a][b][c]");
    write_log(box, 7, "checkpoint.parquet", "torn");
    assert_files(box, LATEST_VERSION, "[a][b][c]");
}

static void test_a_damaged_log_is_an_error(void **state) {
    Sandbox *box = *state;
    DeltaSnapshot snapshot;
    write_log(box, 0, "json", METADATA);
    assert_fails(box, load(box, LATEST_VERSION, &snapshot), E_CORRUPT, "no protocol");
    write_log(box, 2, "json", PROTOCOL);
    assert_fails(box, load(box, LATEST_VERSION, &snapshot), E_CORRUPT, "version 1 is missing");
    write_log(box, 1, "json", "");
    assert_fails(box, load(box, LATEST_VERSION, &snapshot), E_CORRUPT, "is empty");
    write_log(box, 1, "json", ADD("a") "{'add':{'pa");
    assert_fails(box, load(box, LATEST_VERSION, &snapshot), E_CORRUPT, "line 2");
}

static void test_features_are_refused_only_where_they_matter(void **state) {
    static const struct {
        const char *protocol, *metadata, *named;
        DeltaAccess allowed, refused;
    } tables[] = {
        {"{'minReaderVersion':1,'minWriterVersion':7,'writerFeatures':['rowTracking']}", "{}",
         "rowTracking", ACCESS_READ, ACCESS_LOG},
        {"{'minReaderVersion':1,'minWriterVersion':8}", "{}", "minWriterVersion 8", ACCESS_READ,
         ACCESS_ADD},
        {"{'minReaderVersion':2,'minWriterVersion':5}",
         "{'configuration':{'delta.columnMapping.mode':'none','delta.constraints.c':'n > 0'}}",
         "checkConstraints", ACCESS_REMOVE, ACCESS_ADD},
        {"{'minReaderVersion':1,'minWriterVersion':2}",
         "{'schemaString':'{\\'fields\\':[{\\'metadata\\':{\\'delta.invariants\\':1}}]}'}",
         "invariants", ACCESS_REMOVE, ACCESS_ADD},
    };
    Sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        DeltaSnapshot snapshot = {
            .protocol = json_parse(box->arena, json_text(box, tables[i].protocol)),
            .metadata = json_parse(box->arena, json_text(box, tables[i].metadata))};
        assert_succeeds(box,
                        delta_check_access(&snapshot, tables[i].allowed, STR("t"), &box->diag));
        assert_fails(box, delta_check_access(&snapshot, tables[i].refused, STR("t"), &box->diag),
                     E_UNSUPPORTED, tables[i].named);
    }
}

static const char *bounds_text(Sandbox *box, const ColumnStats *stats) {
    Str least = stats->has_min ? format_value(box->arena, &stats->min) : STR("?");
    Str greatest = stats->has_max ? format_value(box->arena, &stats->max) : STR("?");
    return str_to_c(box->arena,
                    str_format(box->arena, "%.*s to %.*s", STR_ARG(least), STR_ARG(greatest)));
}

static void test_other_writers_bounds_are_widened(void **state) {
    const struct {
        Type type;
        const char *least, *greatest, *widened;
    } columns[] = {
        {TYPE(INT64), "-9223372036854775808", "9223372036854775807",
         "-9223372036854775808 to 9223372036854775807"},
        {DECIMAL(9, 2), "-1.25E1", "3e-2", "-12.51 to 0.04"},
        {DECIMAL(30, 0), "1e+20", "9223372036854775807", "? to ?"},
        {TYPE(TIMESTAMP), "'2024-01-01T01:00:00.002+01:00'", "'9999-12-31T23:59:59.999Z'",
         "2024-01-01 00:00:00.001 to ?"},
        {TYPE(DOUBLE), "-Infinity", "2.5", "-Infinity to ?"},
        {TYPE(STRING), "'a\\', 1'", "'ab\xEF\xBF\xBD'", "a\", 1 to ac"},
        {TYPE(UINT8), "-1", "null", "? to ?"},
    };
    Sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        DeltaSchema schema = {
            .columns = {&(Column){.name = STR("c"), .type = columns[i].type}, 1, 1}};
        Str text = str_format(box->arena, "{'minValues':{'c':%s},'maxValues':{'c': %s }}",
                              columns[i].least, columns[i].greatest);
        DataFile file = {0};
        delta_read_statistics(box->arena, &schema, json_text(box, str_to_c(box->arena, text)),
                              false, &file);
        assert_string_equal(bounds_text(box, file.stats), columns[i].widened);
        assert_true(file.rows == -1 && file.stats->nulls == -1);
    }
}

static void test_own_bounds_and_buckets_come_back_exactly(void **state) {
    Sandbox *box = *state;
    Type type = DECIMAL(38, 18);
    DeltaSchema schema = {.columns = {&(Column){.name = STR("c"), .type = type}, 1, 1}};
    ColumnStats stats = {true, true, value_integer(type, 1),
                         value_integer(type, type_max(type) - 1), 0};
    BucketRun runs[] = {{0, 0, 2}, {7, 2, 3}};
    DataFile back, file = {STR("a=%2F/b c"), 100, 5, .stats = &stats, UINT64_MAX, {runs, 2, 2}};
    json_t *add = json_owned(box->arena, delta_new_add(box->arena, &schema, &file));
    assert_succeeds(box, delta_read_add(box->arena, &schema, add, STR("t"), &back, &box->diag));
    assert_string_equal(bounds_text(box, back.stats), bounds_text(box, &stats));
    assert_true(str_equal(back.path, file.path) && back.layout_id == file.layout_id);
    assert_true(back.buckets.count == 2 && back.buckets.items[1].bucket == 7 &&
                back.buckets.items[1].first_row == 2);

    json_object_set_new(json_object_get(add, "tags"), "tarn.buckets", json_string("0:0:2"));
    assert_succeeds(box, delta_read_add(box->arena, &schema, add, STR("t"), &back, &box->diag));
    assert_int_equal(back.layout_id, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(test_the_last_action_on_a_path_wins),
        SANDBOX_TEST(test_only_a_whole_and_sound_checkpoint_is_used),
        SANDBOX_TEST(test_a_damaged_log_is_an_error),
        SANDBOX_TEST(test_features_are_refused_only_where_they_matter),
        SANDBOX_TEST(test_other_writers_bounds_are_widened),
        SANDBOX_TEST(test_own_bounds_and_buckets_come_back_exactly),
    };
    return cmocka_run_group_tests_name("delta", tests, NULL, NULL);
}
