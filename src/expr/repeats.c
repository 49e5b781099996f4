#include "expr/repeats.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/runtime.h"
#include "expr/compute.h"

// An argument as it is compared. A number is the second word.
typedef union {
    uint64_t words[2];
    Cell cell;
} Key;
enum { NULL_LEN = INT32_MAX };

SPECIALIZED Key key_at(const Vector *v, size_t row, size_t width) {
    if (vector_is_null(v, row)) return (Key){{NULL_LEN, 0}};
    const char *value = (const char *)v->data + row * width;
    if (width == sizeof(Cell)) return (Key){{load_64(value), load_64(value + 8)}};
    uint64_t number = 0;
    memcpy(&number, value, width);
    return (Key){{0, number}};
}

static inline uint64_t hash_in_place(Key key) {
    return key.words[0] * 0xC2B2AE3D27D4EB4F + key.words[1] * 0x9E3779B97F4A7C15;
}

static inline bool same_in_place(Key a, Key b) {
    return !((a.words[0] ^ b.words[0]) | (a.words[1] ^ b.words[1]));
}

// Compiles `search`, whose last parameter is the width, apart for each.
#define BY_WIDTH(type, search, ...)                   \
    (type_width(type) == 1   ? search(__VA_ARGS__, 1) \
     : type_width(type) == 2 ? search(__VA_ARGS__, 2) \
     : type_width(type) == 4 ? search(__VA_ARGS__, 4) \
     : type_width(type) == 8 ? search(__VA_ARGS__, 8) \
                             : search(__VA_ARGS__, 16))

// Fills the first rows of the result.
static bool run_on_keys(Call *call, Vector *varying, const Key *keys, size_t count) {
    size_t rows = call->rows, width = type_width(varying->type);
    bool has_nulls = varying->valid;
    *varying = vector_new(call->arena, varying->type, count);
    for (size_t i = 0; i < count; i++) {
        if (keys[i].cell.len == NULL_LEN) vector_set_null(varying, i);
        memcpy((char *)varying->data + i * width, &keys[i].words[width < sizeof(Cell)], width);
    }
    if (!has_nulls) varying->valid = NULL;
    call->rows = count;
    bool ok = !count || call_run(call);
    call->rows = rows;
    return ok;
}

// Gives each row the one of `values` at its place. They may be the result's own first rows: no
// row's place is after the row, so copying from the end overwrites nothing that is still needed.
SPECIALIZED void spread(Call *call, const char *values, const uint16_t *places, size_t width) {
    char *out = call->result.data;
    for (size_t row = call->rows; row--;)
        memmove(out + row * width, values + places[row] * width, width);
}

static void spread_nulls(Call *call, const Vector *values, const uint16_t *places) {
    memset(call->result.valid, 0xFF, (call->rows + 63) / 64 * sizeof(uint64_t));
    for (size_t row = 0; row < call->rows; row++) {
        if (vector_is_null(values, places[row])) vector_set_null(&call->result, row);
    }
}

enum { MOST_DISTINCT = 256, SLOT_BITS = 10 };

typedef struct {
    Key keys[MOST_DISTINCT];  // In the order of their first rows.
    size_t count;
    uint16_t places[BATCH_ROWS];  // Of each row's key.
} Distinct;

// Cells are compared as they lie: long strings from one dictionary have one address.
SPECIALIZED bool find_distinct(Distinct *d, Vector vector, size_t rows, size_t width) {
    uint16_t slots[1 << SLOT_BITS] = {0};
    size_t count = 0;
    for (size_t row = 0; row < rows; row++) {
        Key key = key_at(&vector, row, width);
        size_t slot = hash_in_place(key) >> (64 - SLOT_BITS);
        while (slots[slot] && !same_in_place(d->keys[slots[slot] - 1], key))
            slot = (slot + 1) % COUNT_OF(slots);
        if (UNLIKELY(!slots[slot])) {
            TRY(count < MOST_DISTINCT);
            d->keys[count] = key;
            slots[slot] = (uint16_t)++count;
        }
        d->places[row] = slots[slot] - 1;
    }
    d->count = count;
    return true;
}

static bool run_on_distinct(Call *call, Vector *varying, const Distinct *d) {
    TRY(run_on_keys(call, varying, d->keys, d->count));
    BY_WIDTH(call->result.type, spread, call, call->result.data, d->places);
    if (!vector_has_null(&call->result, d->count)) return true;
    uint64_t valid[MOST_DISTINCT / 64];
    spread_nulls(call, &(Vector){.valid = memcpy(valid, call->result.valid, sizeof valid)},
                 d->places);
    return true;
}

enum {
    TIMED_BATCHES = 4,
    LEAST_ROW_NS = 12,  // A quicker kernel takes no longer than a search.
    MEMO_KEYS = 16384,
    MEMO_SLOT_BITS = 16,
    MEMO_TEXT_BYTES = 1 << 20,
};

// For one thread at a time.
typedef struct {
    atomic_bool is_taken;
    bool given_up;
    int slow_batches;
    Arena *arena;  // Null until it is in use. It holds the rest.
    uint16_t *slots;
    Key *keys;
    Vector results;
    size_t count, text_bytes, rows_served;
} Memo;

struct Memos {
    atomic_int *allowed;
    LIST(Memo) each;
};

static inline bool is_long(Cell cell) {
    return cell.len > CELL_INLINE_BYTES && cell.len != NULL_LEN;
}

// New keys are added, but still borrow their text.
SPECIALIZED void find_in_memo(Memo *m, Vector vector, size_t rows, uint16_t *places, size_t width) {
    for (size_t row = 0; row < rows; row++) {
        Key key = key_at(&vector, row, width);
        bool by_text = is_long(key.cell);
        Str text = {key.cell.ptr, key.cell.len};
        uint16_t slot = (by_text ? XXH3_64bits(text.ptr, text.len) : hash_in_place(key)) >>
                        (64 - MEMO_SLOT_BITS);
        for (; m->slots[slot]; slot++) {
            Key known = m->keys[m->slots[slot] - 1];
            if (by_text
                    ? known.words[0] == key.words[0] && !memcmp(known.cell.ptr, text.ptr, text.len)
                    : same_in_place(known, key))
                break;
        }
        if (UNLIKELY(!m->slots[slot])) {
            m->keys[m->count] = key;
            m->slots[slot] = (uint16_t)++m->count;
        }
        places[row] = m->slots[slot] - 1;
    }
}

static void keep_text(Memo *m, Cell *cell) {
    if (!is_long(*cell)) return;
    cell->ptr = str_copy(m->arena, cell_str(cell)).ptr;
    m->text_bytes += cell->len;
}

// Keeps the keys from `first` on, and their results, which are the first of `results`.
static void remember(Memo *m, size_t first, const Vector *results) {
    size_t width = type_width(results->type);
    memcpy((char *)m->results.data + first * width, results->data, (m->count - first) * width);
    for (size_t i = first; i < m->count; i++) {
        keep_text(m, &m->keys[i].cell);
        if (vector_is_null(results, i - first)) {
            vector_set_null(&m->results, i);
        } else if (type_has_cells(results->type)) {
            keep_text(m, (Cell *)m->results.data + i);
        }
    }
}

static bool run_with_memo(Call *call, Vector *varying, Memo *m) {
    uint16_t places[BATCH_ROWS];
    size_t known = m->count;
    BY_WIDTH(varying->type, find_in_memo, m, *varying, call->rows, places);
    TRY(run_on_keys(call, varying, m->keys + known, m->count - known));
    remember(m, known, &call->result);
    BY_WIDTH(call->result.type, spread, call, m->results.data, places);
    if (vector_has_null(&m->results, m->count)) spread_nulls(call, &m->results, places);
    if (!type_has_cells(call->result.type)) return true;
    EACH_ROW (row, call) {
        const Cell *cell = RESULT(call, Cell) + row;
        if (is_long(*cell)) call->keep_text(call, row, cell_str(cell));
    }
    return true;
}

static void end_memo(Memos *memos, Memo *m) {
    if (!m->arena) return;
    arena_close(m->arena);
    m->arena = NULL;
    atomic_fetch_add(memos->allowed, 1);
}

static void begin_memo(Memos *memos, Memo *m, Type result) {
    if (atomic_fetch_sub(memos->allowed, 1) <= 0) {
        atomic_fetch_add(memos->allowed, 1);
        return;
    }
    m->arena = arena_open(NULL);
    m->slots = NEW_ARRAY(m->arena, uint16_t, 1 << MEMO_SLOT_BITS);
    m->keys = NEW_ARRAY(m->arena, Key, MEMO_KEYS);
    m->results = vector_new(m->arena, result, MEMO_KEYS);
    m->count = m->text_bytes = m->rows_served = 0;
}

// Repeats among the first rows tell how many values there are. A memo that fills up starts again if
// it has paid, since the values may drift.
static void review_memo(Memos *memos, Memo *m, size_t rows) {
    m->rows_served += rows;
    bool has_too_many = (m->rows_served - m->count) * MEMO_KEYS * 2 < m->count * m->count;
    bool is_full = m->count + BATCH_ROWS > MEMO_KEYS || m->text_bytes > MEMO_TEXT_BYTES;
    m->given_up = has_too_many || (is_full && m->rows_served < 3 * m->count);
    if (m->given_up || is_full) end_memo(memos, m);
}

static bool has_long_texts(const Vector *v, size_t rows) {
    size_t bytes = 0;
    for (size_t row = 0; type_has_cells(v->type) && row < rows; row++)
        bytes += vector_is_null(v, row) ? 0 : vector_text(v, row).len;
    return bytes > MEMO_TEXT_BYTES / 8;
}

static bool run_on_trial(Call *call, const Vector *varying, Memo *m) {
    double start = clock_seconds();
    TRY(call_run(call));
    m->given_up = (clock_seconds() - start) * 1e9 < (double)(LEAST_ROW_NS * call->rows) ||
                  has_long_texts(varying, call->rows) || has_long_texts(&call->result, call->rows);
    m->slow_batches++;
    return true;
}

static bool run_remembering(Call *call, Vector *varying, Memos *memos, Memo *m) {
    if (m->given_up) return call_run(call);
    if (m->slow_batches < TIMED_BATCHES) return run_on_trial(call, varying, m);
    if (!m->arena) begin_memo(memos, m, call->result.type);
    if (!m->arena) return call_run(call);
    if (!run_with_memo(call, varying, m)) {
        end_memo(memos, m);  // Its latest keys have no results.
        return false;
    }
    review_memo(memos, m, call->rows);
    return true;
}

static void close_memos(void *argument) {
    Memos *memos = argument;
    EACH (m, memos->each) end_memo(memos, m);
}

Memos *memos_open(Arena *arena, int threads, atomic_int *allowed) {
    Memos *memos = CLONE(arena, (Memos){.allowed = allowed});
    while (threads--) PUSH(arena, &memos->each);
    arena_defer(arena, close_memos, memos);
    return memos;
}

// The searches pay only where strings are read or made.
static bool may_gain(const Call *call, Type varying) {
    TRY(!call->function->varies && !call->function->quick && call->rows >= MOST_DISTINCT);
    return type_has_cells(varying) ||
           (type_has_cells(call->result.type) && type_width(varying) <= sizeof(int64_t));
}

bool call_run_without_repeats(Call *call, Vector *varying, Memos *memos) {
    if (!may_gain(call, varying->type)) return call_run(call);
    Distinct distinct;
    if (BY_WIDTH(varying->type, find_distinct, &distinct, *varying, call->rows))
        return run_on_distinct(call, varying, &distinct);
    EACH (m, memos->each) {
        if (atomic_exchange(&m->is_taken, true)) continue;
        bool ok = run_remembering(call, varying, memos, m);
        atomic_store(&m->is_taken, false);
        return ok;
    }
    return call_run(call);
}
