#include "spark/exchange/block.h"

enum { WIDTH_BITS = 0x1F, HAS_NULLS = 0x20, IS_CODED = 0x40, WIDE = sizeof(Wide) };
enum { MOST_WORDS = 255, SLOT_BITS = 10, LEAST_USES_OF_A_WORD = 3 };

// One column of a block.
typedef struct {
    const Vector *vector;
    const uint16_t *rows;  // Those that are not null.
    size_t count;
} Chosen;

static void put(Buffer *out, const void *bytes, size_t size) {
    memcpy(buffer_extend(out, size), bytes, size);
}

// Writes the bits if any row is null, and then leaves those rows out of `chosen`.
static bool put_nulls(Buffer *out, Chosen *chosen, uint16_t *room) {
    TRY(chosen->vector->valid);
    size_t size = (chosen->count + 7) / 8, kept = 0;
    uint8_t *bits = memset(buffer_reserve(out, size), 0, size);
    for (size_t i = 0; i < chosen->count; i++) {
        unsigned is_null = vector_is_null(chosen->vector, chosen->rows[i]);
        bits[i / 8] |= is_null << i % 8;
        room[kept] = chosen->rows[i];
        kept += !is_null;
    }
    TRY(kept < chosen->count);
    out->len += size;
    *chosen = (Chosen){chosen->vector, room, kept};
    return true;
}

#define GATHER(type, member) \
    for (size_t i = 0; i < c.count; i++) numbers[i] = ((const type *)data)[c.rows[i]] member

// Reals go as their bits. False if a wide decimal needs more than 64.
static bool gather_numbers(Chosen c, int64_t *numbers) {
    const void *data = c.vector->data;
    if (type_has_cells(c.vector->type)) {
        GATHER(Cell, .len);
        return true;
    }
    switch (type_width(c.vector->type)) {
    case 1: GATHER(uint8_t, ); return true;
    case 2: GATHER(int16_t, ); return true;
    case 4: GATHER(int32_t, ); return true;
    case 8: GATHER(int64_t, ); return true;
    default: break;
    }
    bool fits = true;
    for (size_t i = 0; i < c.count; i++) {
        Int128 wide = ((const Wide *)data)[c.rows[i]];
        numbers[i] = (int64_t)wide;
        fits &= numbers[i] == wide;
    }
    return fits;
}

// Gives their width. Each is stored as eight bytes, over which the next is laid.
static size_t put_numbers(Buffer *out, const int64_t *numbers, size_t count) {
    int64_t least = count ? numbers[0] : 0, most = least;
    for (size_t i = 0; i < count; i++) {
        least = MIN(least, numbers[i]);
        most = MAX(most, numbers[i]);
    }
    uint64_t span = (uint64_t)most - (uint64_t)least;
    size_t width = span ? sizeof span - (size_t)__builtin_clzll(span) / 8 : 0;
    put(out, &least, sizeof least);
    char *next = buffer_extend(out, count * width);
    for (size_t i = 0; width && i < count; i++, next += width)
        memcpy(next, &(uint64_t){(uint64_t)numbers[i] - (uint64_t)least}, sizeof span);
    return width;
}

static bool same_cell(const Cell *a, const Cell *b) {
    TRY(load_64(a) == load_64(b));
    if (a->len <= CELL_INLINE_BYTES) return a->ptr == b->ptr;
    return !memcmp(a->ptr, b->ptr, a->len);
}

static size_t slot_of(const Cell *cell) {
    const uint64_t odd = 0x9E3779B97F4A7C15;
    const char *end =
        cell->len <= CELL_INLINE_BYTES ? (const char *)(cell + 1) : cell->ptr + cell->len;
    return (load_64(cell) * odd ^ load_64(end - sizeof odd)) * odd >> (64 - SLOT_BITS);
}

// Numbers the distinct texts, and gives how many there are, with a row for each; or 0 if too many.
static size_t find_words(Chosen c, int64_t *codes, uint16_t *words) {
    const Cell *cells = c.vector->data;
    size_t count = 0, most = MIN(c.count / LEAST_USES_OF_A_WORD, MOST_WORDS);
    if (!most) return 0;
    uint8_t slots[1 << SLOT_BITS] = {0};  // Codes, from 1.
    for (size_t i = 0; i < c.count; i++) {
        const Cell *cell = &cells[c.rows[i]];
        size_t slot = slot_of(cell);
        while (slots[slot] && !same_cell(cell, &cells[words[slots[slot] - 1]]))
            slot = (slot + 1) % COUNT_OF(slots);
        if (!slots[slot]) {
            if (count == most) return 0;
            words[count++] = c.rows[i];
            slots[slot] = (uint8_t)count;
        }
        codes[i] = slots[slot] - 1;
    }
    return count;
}

static void put_text(Buffer *out, Chosen c, const int64_t *lengths) {
    uint32_t size = 0;
    for (size_t i = 0; i < c.count; i++) size += (uint32_t)lengths[i];
    put(out, &size, sizeof size);
    char *next = buffer_extend(out, size);
    for (size_t i = 0; i < c.count; next += lengths[i++]) {
        const Cell *cell = (const Cell *)c.vector->data + c.rows[i];
        if (cell->len <= CELL_INLINE_BYTES) {
            memcpy(next, cell->bytes, CELL_INLINE_BYTES);
        } else {
            memcpy(next, cell->ptr, cell->len);
        }
    }
}

// Gives the width of its numbers.
static size_t put_values(Buffer *out, Chosen c, int64_t *numbers) {
    if (!gather_numbers(c, numbers)) {
        for (size_t i = 0; i < c.count; i++)
            put(out, (const Wide *)c.vector->data + c.rows[i], WIDE);
        return WIDE;
    }
    size_t width = put_numbers(out, numbers, c.count);
    if (type_has_cells(c.vector->type)) put_text(out, c, numbers);
    return width;
}

static void put_column(Buffer *out, Chosen c) {
    uint16_t present[BATCH_ROWS], words[MOST_WORDS];
    int64_t numbers[BATCH_ROWS];
    size_t header_place = out->len;
    buffer_extend(out, 1);
    size_t header = put_nulls(out, &c, present) ? HAS_NULLS : 0;
    size_t word_count = type_has_cells(c.vector->type) ? find_words(c, numbers, words) : 0;
    if (word_count) {
        header |= IS_CODED;
        put(out, &(uint8_t){(uint8_t)word_count}, 1);
        uint8_t *codes = buffer_extend(out, word_count > 1 ? c.count : 0);
        for (size_t i = 0; word_count > 1 && i < c.count; i++) codes[i] = (uint8_t)numbers[i];
        c = (Chosen){c.vector, words, word_count};
    }
    header |= put_values(out, c, numbers);
    out->ptr[header_place] = (char)header;
}

void block_write(Buffer *out, const Vector *columns, size_t width, const uint16_t *rows,
                 size_t count) {
    put(out, &(uint16_t){(uint16_t)count}, sizeof(uint16_t));
    for (size_t i = 0; i < width; i++) put_column(out, (Chosen){&columns[i], rows, count});
}

// A column as it lies in a block.
typedef struct {
    uint8_t header;
    const uint8_t *nulls, *codes;
    size_t present;       // Its rows that are not null.
    size_t count, width;  // Of its numbers.
    uint64_t least;
    const char *numbers, *text, *end;
} Stored;

static Stored find_column(const char *next, Type type, size_t rows) {
    Stored s = {.header = (uint8_t)*next++, .count = rows};
    s.width = s.header & WIDTH_BITS;
    if (s.header & HAS_NULLS) {
        s.nulls = (const uint8_t *)next;
        for (size_t i = 0; i < (rows + 7) / 8; i++)
            s.count -= (size_t)__builtin_popcount((uint8_t)*next++);
    }
    s.present = s.count;
    if (s.header & IS_CODED) {
        s.count = (uint8_t)*next++;
        s.codes = (const uint8_t *)next;
        next += s.count > 1 ? s.present : 0;
    }
    if (s.width != WIDE) {
        s.least = load_64(next);
        next += sizeof s.least;
    }
    s.numbers = next;
    s.end = next + s.count * s.width;
    if (type_has_cells(type)) {
        s.text = s.end + sizeof(uint32_t);
        s.end = s.text + load_32(s.end);
    }
    return s;
}

#define SCATTER(type, from) \
    for (size_t i = 0; i < s.count; i++) ((type *)data)[i] = (type)(from)

// Fills the first `s.count` places at `data`.
static void get_values(Stored s, Type type, void *data) {
    if (s.width == WIDE) {
        memcpy(data, s.numbers, s.count * WIDE);
        return;
    }
    uint64_t mask = s.width ? UINT64_MAX >> (64 - 8 * s.width) : 0;
#define NUMBER(i) (s.least + (load_64(s.numbers + (i)*s.width) & mask))
    if (type_has_cells(type)) {
        for (size_t i = 0; i < s.count; i++) {
            size_t length = NUMBER(i);
            cell_make_padded((Str){s.text, length}, (Cell *)data + i);
            s.text += length;
        }
        return;
    }
    switch (type_width(type)) {
    case 1: SCATTER(uint8_t, NUMBER(i)); break;
    case 2: SCATTER(uint16_t, NUMBER(i)); break;
    case 4: SCATTER(uint32_t, NUMBER(i)); break;
    case 8: SCATTER(uint64_t, NUMBER(i)); break;
    default: SCATTER(Wide, (int64_t)NUMBER(i));
    }
#undef NUMBER
}

// Moves the values apart, from the last, to make room for the nulls.
SPECIALIZED void spread_values(Stored s, Vector *target, size_t first, size_t rows, size_t width) {
    char *data = (char *)target->data + first * width;
    for (size_t row = rows; row-- > 0 && s.present <= row;) {
        if (s.nulls[row / 8] >> row % 8 & 1) {
            vector_set_null(target, first + row);
        } else {
            memcpy(data + row * width, data + --s.present * width, width);
        }
    }
}

static void get_column(Stored s, Vector *target, size_t first, size_t rows) {
    size_t width = type_width(target->type);
    if (s.codes) {
        Cell words[MOST_WORDS], *cells = (Cell *)target->data + first;
        get_values(s, target->type, words);
        for (size_t i = 0; i < s.present; i++) cells[i] = words[s.count > 1 ? s.codes[i] : 0];
    } else {
        get_values(s, target->type, (char *)target->data + first * width);
    }
    switch (s.nulls ? width : 0) {
    case 0: break;
    case 4: spread_values(s, target, first, rows, 4); break;
    case 8: spread_values(s, target, first, rows, 8); break;
    case WIDE: spread_values(s, target, first, rows, WIDE); break;
    default: spread_values(s, target, first, rows, width);
    }
}

const char *block_read(const char *block, Columns columns, Vector *const *targets, size_t filled) {
    size_t rows = block_rows(block);
    block += sizeof(uint16_t);
    for (size_t i = 0; i < columns.count; i++) {
        Stored stored = find_column(block, columns.items[i].type, rows);
        if (targets[i]) get_column(stored, targets[i], filled, rows);
        block = stored.end;
    }
    return block;
}
