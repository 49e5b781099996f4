// Parquet's encodings at every width and edge, against decoders that share no code with them.
#include <math.h>
#include <setjmp.h>
#include <snappy-c.h>
#include <stdarg.h>
#include <stdlib.h>

#include "parquet/bounds.h"
#include "parquet/compress.h"
#include "parquet/decompress.h"
#include "parquet/hybrid.h"
#include "parquet/schema.h"
#include "parquet/values.h"

// After its prerequisites.
#include <cmocka.h>

static Budget budget;
static Arena *arena;

static int open_arena(void **state) {
    (void)state;
    srandom(1);
    arena = arena_open(NULL);
    return 0;
}

// Fails unless every buffer has given its memory back.
static int close_arena(void **state) {
    (void)state;
    arena_close(arena);
    return atomic_load(&budget.used) != 0;
}

static Buffer *new_buffer(void) {
    Buffer *buffer = NEW(arena, Buffer);
    buffer_open(buffer, arena, &budget);
    return buffer;
}

static PlainList *new_list(size_t width) {
    PlainList *list = NEW(arena, PlainList);
    plain_open(list, arena, &budget, width);
    return list;
}

static unsigned take_bits(const Buffer *in, size_t *bit, int count) {
    unsigned n = 0;
    assert_true(*bit + count <= 8 * in->len);
    for (int i = 0; i < count; i++, ++*bit) n |= (in->ptr[*bit / 8] >> *bit % 8 & 1U) << i;
    return n;
}

static void assert_decodes_to(const Buffer *in, const uint16_t *numbers, size_t count, int bits) {
    size_t bit = 0;
    for (size_t done = 0; done < count;) {
        unsigned header = 0;
        for (int shift = 0, more = 1; more; shift += 7) {
            header |= take_bits(in, &bit, 7) << shift;
            more = (int)take_bits(in, &bit, 1);
        }
        bool packed = header & 1;
        unsigned repeated = packed ? 0 : take_bits(in, &bit, (bits + 7) / 8 * 8);
        for (size_t end = done + (header >> 1) * (packed ? 8 : 1); done < end; done++) {
            unsigned number = packed ? take_bits(in, &bit, bits) : repeated;
            assert_int_equal(number, done < count ? numbers[done] : 0);
        }
    }
    assert_int_equal(bit, 8 * in->len);
}

static void test_hybrid_runs_decode(void **state) {
    (void)state;
    Buffer *out = new_buffer();
    for (int trial = 0; trial < 1600; trial++) {
        int bits = 1 + trial % 16;
        size_t count = (size_t)random() % 700, longest_run = 1 + (size_t)random() % 60;
        uint16_t *numbers = NEW_ARRAY(arena, uint16_t, count);
        for (size_t i = 0; i < count; i++)
            numbers[i] = i && random() % longest_run ? numbers[i - 1] : random() % (1 << bits);
        out->len = 0;
        hybrid_encode(out, numbers, count, bits);
        assert_decodes_to(out, numbers, count, bits);
    }
}

static void assert_own_reader_agrees(const Buffer *packed, size_t size) {
    Buffer *own = new_buffer();
    size_t length = size;
    char *read = arena_alloc(arena, size);
    bool is_sound =
        snappy_uncompress(packed->ptr, packed->len, read, &length) == SNAPPY_OK && length == size;
    assert_int_equal(decompress_page(buffer_str(packed), size, own), is_sound);
    assert_true(!is_sound || str_equal(buffer_str(own), (Str){read, size}));
}

// Gives the compressed size.
static size_t assert_snappy_reads(Str head, Str body, Physical content) {
    Buffer *out = new_buffer();
    compress_page(&(Compressor){.content = content}, out, head, body);
    size_t length = head.len + body.len;
    char *read = arena_alloc(arena, length);
    assert_int_equal(snappy_uncompress(out->ptr, out->len, read, &length), SNAPPY_OK);
    assert_true(str_equal((Str){read, head.len}, head));
    assert_true(str_equal((Str){read + head.len, length - head.len}, body));
    assert_own_reader_agrees(out, length);
    out->ptr[(size_t)random() % MIN(out->len, 200)] = (char)random();
    assert_own_reader_agrees(out, length);
    return out->len;
}

static void test_pages_decompress(void **state) {
    (void)state;
    const size_t sizes[] = {0, 1, 31, 60, 61, 65536, 65537, 65536 + 60, 65536 + 61, 1500000};
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        Buffer *body = new_buffer();
        char *bytes = buffer_extend(body, sizes[i / 2]);
        for (size_t j = 0; j < body->len; j++) bytes[j] = (char)(i % 2 ? random() : (long)j % 9);
        for (int is_text = 0; is_text < 2; is_text++) {
            size_t size = assert_snappy_reads((Str){bytes, i % 3 * body->len / 5}, buffer_str(body),
                                              is_text ? PHYSICAL_BYTES : PHYSICAL_INT32);
            if (body->len > 1000) assert_true(i % 2 ? size > body->len : size < body->len / 4);
        }
    }
}

static void test_decimal_pages_decompress(void **state) {
    (void)state;
    for (int trial = 0; trial < 300; trial++) {
        Buffer *body = new_buffer();
        for (int i = 0, count = trial % 50 ? trial : 9000; i < count; i++) {
            UInt128 n = (UInt128)(random() % (1 << trial % 30)) << random() % (1 + trial % 128);
            n = swap_128(trial % 3 || random() % 2 ? n : -n);
            buffer_add(body, (Str){(const char *)&n, sizeof n});
        }
        assert_snappy_reads(STR(""), buffer_str(body), PHYSICAL_FIXED_BYTES);
    }
}

static void test_text_pages_decompress(void **state) {
    (void)state;
    for (int trial = 0; trial < 200; trial++) {
        Buffer *body = new_buffer();
        for (size_t size = trial % 20 ? (size_t)trial * 7 : 150000; body->len < size;) {
            size_t start = body->len, length = 1 + (size_t)(random() % (1 + trial));
            size_t distance = start && random() % 2 ? 1 + (size_t)random() % start : 0;
            char *bytes = buffer_extend(body, length);
            for (size_t i = 0; i < length; i++)
                bytes[i] = (char)(distance ? *(bytes + i - distance) : random());
        }
        assert_snappy_reads(STR(""), buffer_str(body), PHYSICAL_BYTES);
    }
}

static bool gets_dictionary(uint32_t distinct) {
    PlainList *list = new_list(sizeof(uint32_t));
    for (uint32_t i = 0; i < 120000; i++) {
        *(uint32_t *)buffer_extend(&list->bytes, list->width) = i % distinct;
        plain_end_value(list);
    }
    ValueCoder *coder = NEW(arena, ValueCoder);
    value_coder_open(coder, arena, &budget);
    return value_coder_run(coder, &(ColumnValues){.count = list->count, .plain = list}).codes;
}

static void test_values_that_repeat_only_late_get_a_dictionary(void **state) {
    (void)state;
    assert_true(gets_dictionary(7));
    assert_true(gets_dictionary(20000));
    assert_false(gets_dictionary(120000));
}

static Str repeat(const char *start, const char *piece, int times) {
    Builder text = {.arena = arena};
    builder_add(&text, str_from(start));
    for (int i = 0; i < times; i++) builder_add(&text, str_from(piece));
    return builder_str(&text);
}

static ChunkBounds bounds_of_text(Type type, Str text) {
    PlainList *list = new_list(0);
    plain_add_text(list, text);
    return bounds_of(arena, type, list);
}

static void test_long_text_is_cut_to_valid_bounds(void **state) {
    (void)state;
    ChunkBounds bounds = bounds_of_text(TYPE(STRING), repeat("a", "é", 50));
    assert_true(str_equal(bounds.min.text, repeat("a", "é", 31)));
    assert_true(
        str_equal(bounds.max.text, str_format(arena, "%.*sê", STR_ARG(repeat("a", "é", 30)))));
    assert_true(str_is(bounds_of_text(TYPE(STRING), repeat("a", "\U0010FFFF", 50)).max.text, "b"));
    assert_true(bounds_of_text(TYPE(STRING), repeat("", "\U0010FFFF", 50)).max.null);
    assert_true(str_is(bounds_of_text(TYPE(BINARY), repeat("\x7F", "\xFF", 99)).max.text, "\x80"));
}

static ChunkBounds bounds_of_reals(double first, double second) {
    PlainList *list = new_list(sizeof(double));
    buffer_add(&list->bytes, (Str){(const char *)(double[]){first, second}, 2 * list->width});
    list->count = 2;
    return bounds_of(arena, TYPE(DOUBLE), list);
}

static void test_real_bounds_cover_both_zeros_and_nan(void **state) {
    (void)state;
    assert_true(signbit(bounds_of_reals(0.0, 1).min.real));
    assert_false(signbit(bounds_of_reals(-0.0, -1).max.real));
    assert_true(bounds_of_reals(NAN, 2).min.real == 2 && bounds_of_reals(2, NAN).min.real == 2);
    assert_true(bounds_of_reals(2, NAN).max.null);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_arena, close_arena)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(test_hybrid_runs_decode),
        TEST(test_pages_decompress),
        TEST(test_decimal_pages_decompress),
        TEST(test_text_pages_decompress),
        TEST(test_values_that_repeat_only_late_get_a_dictionary),
        TEST(test_long_text_is_cut_to_valid_bounds),
        TEST(test_real_bounds_cover_both_zeros_and_nan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
