#include "text/quote.h"

static void add_special(Quoter *q, Str special) {
    q->specials[q->special_count] = special;
    memset(q->stops + q->special_count, special.ptr[0], MOST_STOPS - q->special_count);
    q->special_count++;
}

static bool is_line_end(char byte) { return byte == '\r' || byte == '\n'; }

Quoter quoter_make(const TextDialect *dialect, QuoteRule rule, Cpu cpu) {
    Quoter q = {.rule = rule,
                .escape = dialect->escape,
                .null_text = dialect->null_escape.ptr ? dialect->null_escape : STR(""),
                .mark = mark_select(cpu)};
    if (rule != QUOTE_NEVER) add_special(&q, STR("\""));
    if (!q.escape.len && rule != QUOTE_IF_NEEDED) return q;
    if (q.escape.len) add_special(&q, q.escape);
    add_special(&q, dialect->delimiter);
    if (dialect->row_delimiter.len && !is_line_end(dialect->row_delimiter.ptr[0])) {
        add_special(&q, dialect->row_delimiter);
    } else {
        // By default a reader ends a row at either.
        add_special(&q, STR("\r"));
        add_special(&q, STR("\n"));
    }
    return q;
}

bool quoter_minds(const Quoter *q, const char *alphabet) {
    for (size_t i = 0; i < q->special_count; i++) {
        if (memchr(alphabet, q->stops[i], strlen(alphabet))) return true;
    }
    return q->rule == QUOTE_ALWAYS;
}

// Walks the set bits of masks that end with a sentinel.
typedef struct {
    const uint64_t *masks;
    uint64_t bits;
    size_t base;
} Stops;

static inline size_t next_stop(Stops *s) {
    while (!s->bits) {
        s->bits = *++s->masks;
        s->base += MARK_BLOCK_BYTES;
    }
    size_t position = s->base + __builtin_ctzll(s->bits);
    s->bits &= s->bits - 1;
    return position;
}

static Stops find_stops(const Quoter *q, Str text, Builder *scratch, size_t *count) {
    size_t blocks = text.len / MARK_BLOCK_BYTES + 1;
    scratch->len = 0;
    uint64_t *masks = (void *)builder_reserve(scratch, blocks * sizeof *masks);
    *count = q->mark(text.ptr, blocks, q->stops, masks);
    if (!q->special_count) memset(masks, 0, blocks * sizeof *masks);
    masks[blocks - 1] |= UINT64_C(1) << text.len % MARK_BLOCK_BYTES;
    return (Stops){masks, masks[0], 0};
}

// Writes the escape character if `rest` starts with a special, and then the first byte.
static char *escape_first_byte(const Quoter *q, char *out, Str rest) {
    char byte = rest.ptr[0];
    for (size_t i = 0; q->escape.len && i < q->special_count; i++) {
        if (!str_starts_with(rest, q->specials[i])) continue;
        out = mempcpy(out, q->escape.ptr, q->escape.len);
        if (is_line_end(byte)) byte = byte == '\r' ? 'r' : 'n';
        break;
    }
    *out = byte;
    return out + 1;
}

void quoter_apply(const Quoter *q, const Fields *raw, Builder *scratch, Fields *out) {
    const char *text = raw->bytes.ptr;
    size_t rows = raw->count, size = raw->starts[rows], stop_count;
    Stops stops = find_stops(q, (Str){text, size}, scratch, &stop_count);
    size += stop_count * MAX(q->escape.len, 1) + rows * MAX(q->null_text.len, 2);
    out->bytes.len = 0;
    out->count = rows;
    char *start = builder_reserve(&out->bytes, size + FIELD_PADDING), *end = start;
    QuoteRule rule = q->rule;
    uint64_t nulls = raw->nulls;
    for (size_t row = 0, at = 0, stop = next_stop(&stops); row < rows; row++) {
        size_t limit = raw->starts[row + 1];
        if (nulls >> row & 1) {
            while (stop < limit) stop = next_stop(&stops);
            if (q->null_text.len) end = mempcpy(end, q->null_text.ptr, q->null_text.len);
        } else {
            bool quoted =
                rule == QUOTE_ALWAYS || (rule == QUOTE_IF_NEEDED && (stop < limit || at == limit));
            *end = '"';
            end += quoted;
            for (; stop < limit; at = stop + 1, stop = next_stop(&stops)) {
                end = copy_padded(end, text + at, stop - at);
                end = quoted && text[stop] == '"'
                          ? mempcpy(end, "\"\"", 2)
                          : escape_first_byte(q, end, (Str){text + stop, limit - stop});
            }
            end = copy_padded(end, text + at, limit - at);
            *end = '"';
            end += quoted;
        }
        at = limit;
        out->starts[row + 1] = end - start;
    }
}
