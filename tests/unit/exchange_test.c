// Rows of every layout come out of an exchange as they went in, each at the part of its key.
#include "spark/exchange/exchange.h"

#include "base/pack.h"
#include "catalog/bucket.h"
#include "sandbox.h"

enum { PARTS = 5, BATCHES = 60, KINDS = 9, LONGEST_TEXT = 40 };

typedef struct {
    Post post;
    Arena *arena;
    Strs parts[PARTS];
} Boxes;

static bool keep(Post *post, Str parcel, Diag *diag) {
    (void)diag;
    Boxes *b = (Boxes *)post;
    char *padded = memcpy(arena_alloc(b->arena, parcel.len + 16), parcel.ptr, parcel.len);
    APPEND(b->arena, &b->parts[parcel_label(parcel).part], (Str){padded, parcel.len});
    return true;
}

static uint64_t draw(uint64_t *seed) {
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    return *seed ^ *seed >> 32;
}

// Each vector has its own spread of values and share of nulls. A null's data is rubbish.
static Vector random_vector(Arena *arena, Type type, size_t rows, uint64_t *seed) {
    Vector v = vector_new(arena, type, rows);
    size_t width = type_width(type), varied = draw(seed) % (width + 1), nulls = draw(seed) % 5;
    uint8_t base = (uint8_t)(draw(seed) % 2 ? 0xFF : 0), *bytes = v.data;
    for (size_t i = 0; i < rows * width; i++)
        bytes[i] = i % width < varied ? (uint8_t)draw(seed) : base;
    for (size_t row = 0; row < rows; row++) {
        if (draw(seed) % 4 < nulls) {
            vector_set_null(&v, row);
        } else if (type_has_cells(type)) {
            char *text = arena_alloc(arena, LONGEST_TEXT);
            for (size_t i = 0; i < LONGEST_TEXT; i++)
                text[i] = (char)(varied % 3 == 1 ? draw(seed) : varied % 3 ? row % 7 : i);
            ((Cell *)v.data)[row] = cell_make((Str){text, varied % 2 ? draw(seed) % 40 : varied});
        }
    }
    return v;
}

static void require_same(const Vector *a, size_t a_row, const Vector *b, size_t b_row) {
    assert_int_equal(vector_is_null(a, a_row), vector_is_null(b, b_row));
    if (!vector_is_null(a, a_row))
        assert_true(str_equal(vector_item(a, a_row), vector_item(b, b_row)));
}

// The first column numbers the rows. Gives how many the part has.
static size_t check_part(Arena *arena, Columns columns, Strs parcels, const Batch *sent, int part) {
    Source *source = receiver_open(arena, columns, parcels, true);
    Ints wanted = {0};
    Batch batch = {.columns = NEW_ARRAY(arena, Vector, KINDS)};
    for (int i = 0; i < KINDS; i++) {
        if (!i || i % PARTS != part) APPEND(arena, &wanted, i);
    }
    void *lane = source->open_lane(source, wanted);
    int64_t previous = -1, split;
    for (size_t rows = 0;; rows += batch.rows) {
        for (size_t i = 0; i < wanted.count; i++)
            batch.columns[i] = vector_new(arena, columns.items[wanted.items[i]].type, BATCH_ROWS);
        assert_true(source->read(source, lane, &batch, &split, &(Diag){0}));
        if (!batch.rows) return rows;
        for (size_t row = 0; row < batch.rows; row++) {
            Value id = vector_get(batch.columns, row);
            assert_true(id.integer > previous);
            previous = (int64_t)id.integer;
            assert_int_equal(bucket_hash((Values){&id, 1, 1}) % PARTS, part);
            for (size_t i = 0; i < wanted.count; i++)
                require_same(&batch.columns[i], row,
                             &sent[previous / BATCH_ROWS].columns[wanted.items[i]],
                             (size_t)previous % BATCH_ROWS);
        }
    }
}

static void test_rows_arrive_whole(void **state) {
    Arena *arena = arena_open(((Sandbox *)*state)->arena);
    const Type types[KINDS] = {TYPE(INT64),   TYPE(UINT8),    TYPE(INT16),
                               TYPE(UINT32),  TYPE(UINT64),   TYPE(DOUBLE),
                               DECIMAL(9, 2), DECIMAL(38, 0), TYPE(BINARY)};
    Columns columns = {0};
    for (size_t i = 0; i < KINDS; i++)
        APPEND(arena, &columns, (Column){.type = type_nullable(types[i], true)});
    Runtime runtime = {.threads = 1, .memory_bytes = 1 << 20};
    Boxes boxes = {{keep}, .arena = arena};
    Dealing dealing = {SEND_BY_HASH, PARTS, KINDS, .key_count = 1};
    Sink *sink = sender_open(arena, &runtime, dealing, 0, &boxes.post);
    Batch sent[BATCHES];
    uint64_t seed = 1;
    size_t rows = 0;
    for (size_t n = 0; n < BATCHES; n++) {
        Batch *b = &sent[n];
        *b = (Batch){NEW_ARRAY(arena, Vector, KINDS + 1), KINDS + 1,
                     n % 3 ? draw(&seed) % 40 + 1 : BATCH_ROWS};
        b->columns[0] = b->columns[KINDS] = vector_new(arena, types[0], b->rows);
        for (size_t row = 0; row < b->rows; row++)
            vector_set_integer(b->columns, row, n * BATCH_ROWS + row);
        for (size_t i = 1; i < KINDS; i++)
            b->columns[i] = random_vector(arena, columns.items[i].type, b->rows, &seed);
        assert_true(sink->write(sink, 0, b, (Order){.split = NO_ORDER}, &(Diag){0}));
        rows += b->rows;
    }
    assert_true(sink->finish(sink, &(Diag){0}));
    assert_int_equal(sink->rows_written, rows);
    for (int part = 0; part < PARTS; part++)
        rows -= check_part(arena, columns, boxes.parts[part], sent, part);
    assert_int_equal(rows, 0);
    arena_close(arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {SANDBOX_TEST(test_rows_arrive_whole)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
