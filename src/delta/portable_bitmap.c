#include "delta/portable_bitmap.h"

enum { COOKIE_WITHOUT_RUNS = 12346, COOKIE_WITH_RUNS = 12347, FEWEST_WITH_OFFSETS = 4 };
enum { CONTAINER_VALUES = 1 << 16, MOST_IN_ARRAY = 4096, WORD_BITS = 64 };

static bool take(Str *rest, size_t size, const char **out) {
    TRY(size <= rest->len);
    *out = rest->ptr;
    *rest = str_slice(*rest, size, rest->len);
    return true;
}

static uint32_t short_at(const char *shorts, size_t index) {
    uint16_t value;
    memcpy(&value, shorts + index * sizeof value, sizeof value);
    return value;
}

// Each run is its start, and its length less one.
static bool read_runs(Str *rest, uint32_t base, roaring_bitmap_t *out) {
    const char *count, *runs;
    TRY(take(rest, 2, &count) && take(rest, 4 * (size_t)short_at(count, 0), &runs));
    for (size_t i = 0, next = 0; i < short_at(count, 0); i++) {
        uint32_t first = short_at(runs, 2 * i), last = first + short_at(runs, 2 * i + 1);
        TRY(first >= next && last < CONTAINER_VALUES);
        roaring_bitmap_add_range_closed(out, base + first, base + last);
        next = last + 1;
    }
    return true;
}

static bool read_array(Str *rest, uint32_t base, size_t count, roaring_bitmap_t *out) {
    const char *shorts;
    uint32_t values[MOST_IN_ARRAY];
    TRY(take(rest, 2 * count, &shorts));
    for (size_t i = 0; i < count; i++) {
        values[i] = base + short_at(shorts, i);
        TRY(!i || values[i] > values[i - 1]);
    }
    roaring_bitmap_add_many(out, count, values);
    return true;
}

static bool read_bits(Str *rest, uint32_t base, roaring_bitmap_t *out) {
    const char *words;
    TRY(take(rest, CONTAINER_VALUES / 8, &words));
    for (uint32_t first = 0; first < CONTAINER_VALUES; first += WORD_BITS) {
        uint32_t values[WORD_BITS], count = 0;
        for (uint64_t word = load_64(words + first / 8); word; word &= word - 1)
            values[count++] = base + first + (uint32_t)__builtin_ctzll(word);
        roaring_bitmap_add_many(out, count, values);
    }
    return true;
}

// bitmap = cookie ( count | run flags ) { key, values less one } [ offsets ] containers
static bool read_containers(Str rest, roaring_bitmap_t *out) {
    const char *cookie, *counted, *flags = NULL, *headers, *offsets;
    TRY(take(&rest, 4, &cookie));
    size_t count = short_at(cookie, 1) + 1;
    if (short_at(cookie, 0) == COOKIE_WITH_RUNS) {
        TRY(take(&rest, (count + 7) / 8, &flags));
    } else {
        TRY(load_32(cookie) == COOKIE_WITHOUT_RUNS && take(&rest, 4, &counted));
        count = load_32(counted);
    }
    TRY(take(&rest, 4 * count, &headers));
    if (!flags || count >= FEWEST_WITH_OFFSETS) TRY(take(&rest, 4 * count, &offsets));
    for (size_t i = 0; i < count; i++) {
        uint32_t key = short_at(headers, 2 * i), base = key * CONTAINER_VALUES;
        size_t values = short_at(headers, 2 * i + 1) + 1;
        TRY(!i || key > short_at(headers, 2 * i - 2));
        TRY(flags && flags[i / 8] >> i % 8 & 1 ? read_runs(&rest, base, out)
            : values <= MOST_IN_ARRAY          ? read_array(&rest, base, values, out)
                                               : read_bits(&rest, base, out));
    }
    return true;
}

roaring_bitmap_t *portable_bitmap_read(Str bytes) {
    roaring_bitmap_t *bitmap = roaring_bitmap_create();
    if (read_containers(bytes, bitmap)) return bitmap;
    roaring_bitmap_free(bitmap);
    return NULL;
}
