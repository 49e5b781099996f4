// What a script can't reach in the text writer: each version of its kernels, any order of
// arrival, and a budget that is too small.
#include <stdio.h>
#include <stdlib.h>

#include "convert/format.h"
#include "convert/limbs.h"
#include "sandbox.h"
#include "text/mark.h"
#include "text/write/deflate.h"
#include "text/write/spell.h"
#include "text/write/writer.h"

static unsigned seed;
static size_t pick(size_t count) { return (size_t)rand_r(&seed) % count; }
static Cpu pick_cpu(void) { return pick(2) ? cpu_probe() : (Cpu){0}; }

static void test_marks_at_every_alignment(void **state) {
    (void)state;
    enum { BLOCKS = 3 };
    const char bytes[] = "\",\r\n\xC2 az\x80";
    char text[(BLOCKS + 1) * MARK_BLOCK_BYTES], stops[MOST_STOPS];
    for (size_t round = 0; round < 20 * MARK_BLOCK_BYTES; round++) {
        for (size_t i = 0; i < sizeof text; i++) text[i] = bytes[pick(sizeof bytes)];
        for (size_t i = 0; i < sizeof stops; i++) stops[i] = bytes[pick(sizeof bytes)];
        const char *start = text + round % MARK_BLOCK_BYTES;
        uint64_t masks[BLOCKS];
        size_t count = mark_select(pick_cpu())(start, BLOCKS, stops, masks);
        for (size_t i = 0; i < BLOCKS * MARK_BLOCK_BYTES; i++) {
            bool is_stop = memchr(stops, start[i], sizeof stops);
            assert_int_equal(masks[i / 64] >> i % 64 & 1, is_stop);
            count -= is_stop;
        }
        assert_int_equal(count, 0);
    }
}

// Every value of each half, since the halves are spelled apart.
static void test_limbs(void **state) {
    (void)state;
    for (uint32_t n = 0; n < 10000; n++) {
        uint32_t limbs[LIMBS_AT_ONCE] = {n, n * 10000, n * 10000 + 9999, n * 10000 + pick(10000)};
        char digits[LIMBS_AT_ONCE][LIMB_DIGITS], expected[16];
        uint8_t nonzero[LIMBS_AT_ONCE];
        for (int fast = 0; fast < 2; fast++) {
            limbs_select(fast ? cpu_probe() : (Cpu){0})(limbs, LIMBS_AT_ONCE, (char *)digits,
                                                        nonzero);
            for (int i = 0; i < LIMBS_AT_ONCE; i++) {
                snprintf(expected, sizeof expected, "%08u", limbs[i]);
                assert_memory_equal(digits[i], expected, LIMB_DIGITS);
                for (int d = 0; d < LIMB_DIGITS; d++) {
                    assert_int_equal(nonzero[i] >> d & 1, expected[d] != '0');
                }
            }
        }
    }
}

// A tile's values share a size and a sign, since those choose how the whole tile is spelled.
static Vector random_numbers(Arena *arena, Type type) {
    Vector vector = vector_new(arena, type, TILE_ROWS);
    bool decimal = type.kind == TYPE_DECIMAL, negatives = pick(2);
    int bits = 1 + (int)pick(decimal ? 66 : 64);
    Int128 unit = power_of_ten(decimal ? 10 + (int)pick(9) : 0);
    for (size_t row = 0; row < TILE_ROWS; row++) {
        Int128 n = 0;
        for (int i = 0; i < 5; i++) n = n << 16 | pick(1 << 16);
        n = (pick(8) ? n >> (80 - bits) : (Int128)1 << (bits - 1)) * unit;
        vector_set_integer(&vector, row, negatives && pick(2) ? -n : n);
        if (!pick(10)) vector_set_null(&vector, row);
    }
    return vector;
}

static void test_tiles_of_numbers_match_single_numbers(void **state) {
    Sandbox *box = *state;
    Fields fields = {.bytes.arena = box->arena};
    TextDialect dialect = {.null_escape = STR("none")};
    for (int round = 0; round < 8000; round++) {
        Type type = round % 2 ? DECIMAL(38, 18) : (Type){.kind = TYPE_INT8 + pick(8)};
        Vector vector = random_numbers(box->arena, type);
        Tile tile = {.count = 1 + pick(TILE_ROWS)};
        spell_column(&vector, tile, &dialect, pick_cpu(), &fields);
        for (size_t row = 0; row < tile.count; row++) {
            Value value = vector_get(&vector, row);
            Str expected = value.null ? dialect.null_escape : format_value(box->arena, &value);
            if (str_equal(fields.items[row], expected)) continue;
            fail_msg("%.*s is not %.*s", STR_ARG(fields.items[row]), STR_ARG(expected));
        }
    }
}

static void test_checksums_join(void **state) {
    Sandbox *box = *state;
    Deflater *deflater = deflater_open(box->arena);
    Builder out = {.arena = box->arena};
    char noise[70000];
    for (size_t i = 0; i < sizeof noise; i++) noise[i] = (char)pick(256);
    Str whole = {noise, sizeof noise};
    uint32_t expected = deflater_add(deflater, whole, &out).crc;
    for (size_t cut = 0; cut < whole.len; cut = 2 * cut + 1) {
        Checksum first = deflater_add(deflater, str_slice(whole, 0, cut), &out);
        Checksum second = deflater_add(deflater, str_slice(whole, cut, whole.len), &out);
        assert_int_equal(checksum_join(first, second).crc, expected);
    }
}

enum { LANES = 4, SPLIT_ROWS = 1000000, PADDING_BYTES = 150 };

// Row r of split s holds s * SPLIT_ROWS + r, so a file in order is one that rises.
typedef struct {
    Runtime runtime;
    Sink *sink;
    Columns columns;
    atomic_size_t rows;
} Trial;

static void open_trial(Sandbox *box, Trial *trial, size_t budget) {
    sandbox_empty(box);
    *trial = (Trial){.runtime = {.threads = LANES, .cpu = pick_cpu(), .budget.limit = budget}};
    APPEND(box->arena, &trial->columns, (Column){.name = STR("n"), .type = TYPE(INT64)});
    APPEND(box->arena, &trial->columns, (Column){.name = STR("padding"), .type = TYPE(STRING)});
    TextTarget target = {.store = sandbox_store(box, box->arena, NULL),
                         .path = STR("/out.csv"),
                         .columns = trial->columns,
                         .dialect = {.delimiter = STR(","), .code_page = CODE_PAGE_UTF8}};
    assert_succeeds(
        box, text_writer_open(box->arena, &trial->runtime, &target, &trial->sink, &box->diag));
}

static bool write_rows(Trial *trial, int worker, Order order, int64_t first, size_t count,
                       Diag *diag) {
    char padding[PADDING_BYTES];
    int64_t numbers[BATCH_ROWS];
    Cell cells[BATCH_ROWS];
    memset(padding, 'x', sizeof padding);
    for (size_t row = 0; row < count; row++) {
        numbers[row] = first + (int64_t)row;
        cells[row] = cell_make((Str){padding, sizeof padding});
    }
    Vector vectors[] = {{.type = TYPE(INT64), .data = numbers},
                        {.type = TYPE(STRING), .data = cells}};
    atomic_fetch_add(&trial->rows, count);
    return trial->sink->write(trial->sink, worker, &(Batch){vectors, 2, count}, order, diag);
}

static void finish_and_check_order(Sandbox *box, Trial *trial) {
    assert_succeeds(box, trial->sink->finish(trial->sink, &box->diag));
    assert_int_equal(trial->runtime.budget.used, 0);
    assert_int_equal(trial->sink->rows_written, trial->rows);
    FILE *file = fopen(sandbox_name(box, "lake/out.csv"), "r");
    assert_non_null(file);
    char line[2 * PADDING_BYTES], *rest;
    size_t rows = 0;
    for (int64_t last = -1; fgets(line, sizeof line, file); rows++) {
        int64_t n = strtoll(line, &rest, 10);
        assert_true(n == last + 1 || (n > last && n % SPLIT_ROWS == 0));
        assert_int_equal(strlen(rest), PADDING_BYTES + strlen(",\r\n"));
        last = n;
    }
    assert_int_equal(rows, trial->rows);
    assert_int_equal(ftell(file), trial->sink->bytes_written);
    fclose(file);
}

static const size_t budgets[] = {0, 1 << 20, 8 << 20, 1 << 30};

// Lanes advance at random and hop between workers. Some splits have no rows.
static void test_order_survives_shuffled_arrival(void **state) {
    Sandbox *box = *state;
    for (size_t round = 0; round < 2 * COUNT_OF(budgets); round++) {
        Trial trial;
        open_trial(box, &trial, budgets[round / 2]);
        int64_t next[LANES], last_split = LANES - 1;
        for (int lane = 0; lane < LANES; lane++) next[lane] = lane * SPLIT_ROWS;
        for (int step = 0; step < 200; step++) {
            size_t lane = pick(1 + pick(LANES)), count = 1 + pick(pick(2) ? 50 : BATCH_ROWS);
            while (!pick(4)) next[lane] = ++last_split * SPLIT_ROWS;
            Order order = {next[lane] / SPLIT_ROWS, INT64_MAX};
            for (int i = 0; i < LANES; i++)
                order.settled = MIN(order.settled, next[i] / SPLIT_ROWS);
            assert_succeeds(
                box, write_rows(&trial, (int)pick(LANES), order, next[lane], count, &box->diag));
            next[lane] += (int64_t)count;
            assert_true(trial.runtime.budget.used <= trial.runtime.budget.limit);
        }
        finish_and_check_order(box, &trial);
    }
}

enum { RACING_SPLITS = 60 };

typedef struct {
    Trial trial;
    atomic_bool done[RACING_SPLITS];
} Race;

static bool write_split(void *context, size_t split, int worker, Diag *diag) {
    Race *race = context;
    size_t count = 1 + split * split * 31 % BATCH_ROWS;
    for (size_t batch = 0; batch < split % 5; batch++) {
        Order order = {.split = (int64_t)split};
        while (atomic_load(&race->done[order.settled])) order.settled++;
        int64_t first = (int64_t)(split * SPLIT_ROWS + batch * count);
        TRY(write_rows(&race->trial, worker, order, first, count, diag));
    }
    atomic_store(&race->done[split], true);
    return true;
}

static void test_order_survives_racing_threads(void **state) {
    Sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(budgets); i++) {
        Race race = {0};
        open_trial(box, &race.trial, budgets[i]);
        assert_succeeds(box, runtime_parallel(&race.trial.runtime, RACING_SPLITS, write_split,
                                              &race, &box->diag));
        finish_and_check_order(box, &race.trial);
    }
}

static void test_one_split_is_not_held_back(void **state) {
    Sandbox *box = *state;
    Trial trial;
    open_trial(box, &trial, 1 << 30);
    for (int batch = 0; batch < 100; batch++) {
        assert_succeeds(
            box, write_rows(&trial, 0, (Order){0}, batch * BATCH_ROWS, BATCH_ROWS, &box->diag));
    }
    assert_true(trial.runtime.budget.used < 2 << 20);
    finish_and_check_order(box, &trial);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_marks_at_every_alignment),
        cmocka_unit_test(test_limbs),
        SANDBOX_TEST(test_tiles_of_numbers_match_single_numbers),
        SANDBOX_TEST(test_checksums_join),
        SANDBOX_TEST(test_order_survives_shuffled_arrival),
        SANDBOX_TEST(test_order_survives_racing_threads),
        SANDBOX_TEST(test_one_split_is_not_held_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
