#include "text/quote.h"

static void add_special(Quoter *q, Str special) {
    q->specials[q->special_count] = special;
    memset(q->stops + q->special_count, special.ptr[0], MOST_STOPS - q->special_count);
    q->special_count++;
}

static bool is_line_end(char byte) { return byte == '\r' || byte == '\n'; }

Quoter quoter_make(const TextDialect *dialect, QuoteRule rule, Cpu cpu) {
    Quoter q = {.rule = rule, .escape = dialect->escape, .mark = mark_select(cpu)};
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

static Stops find_stops(const Quoter *q, Builder *text, Builder *scratch, size_t *count) {
    size_t blocks = text->len / MARK_BLOCK_BYTES + 1;
    uint64_t *masks = (void *)builder_reserve(scratch, blocks * sizeof *masks);
    memset(text->ptr + text->len, 0, MARK_BLOCK_BYTES);  // Old quotes there would count.
    *count = q->special_count ? q->mark(text->ptr, blocks, q->stops, masks) : 0;
    masks[blocks - 1] |= UINT64_C(1) << text->len % MARK_BLOCK_BYTES;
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

static uint64_t rows_not_null(const Fields *fields) {
    return ~fields->nulls & UINT64_MAX >> (TILE_ROWS - fields->count);
}

static void quote_in_place(Fields *fields) {
    for (uint64_t left = rows_not_null(fields); left; left &= left - 1) {
        Str *field = &fields->items[__builtin_ctzll(left)];
        char *start = (char *)field->ptr - 1;
        size_t length = field->len + 2;
        *field = (Str){start, length};
        start[0] = start[length - 1] = '"';
    }
}

// Moves the fields to `end`.
static void rewrite(const Quoter *q, Fields *fields, Stops stops, char *end) {
    const char *text = fields->bytes.ptr;
    QuoteRule rule = q->rule;
    size_t stop = next_stop(&stops);
    for (uint64_t left = rows_not_null(fields); left; left &= left - 1) {
        Str *field = &fields->items[__builtin_ctzll(left)];
        size_t at = field->ptr - text, limit = at + field->len;
        while (stop < at) stop = next_stop(&stops);
        bool quoted =
            rule == QUOTE_ALWAYS || (rule == QUOTE_IF_NEEDED && (stop < limit || at == limit));
        char *start = end;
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
        *field = (Str){start, end - start};
    }
}

void quoter_apply(const Quoter *q, Fields *fields, QuoteScratch *scratch) {
    size_t stop_count;
    Stops stops = find_stops(q, &fields->bytes, &scratch->masks, &stop_count);
    size_t growth = stop_count * MAX(q->escape.len, 1) + 2 * fields->count;
    fields->most_bytes += growth;
    if (!stop_count && q->rule == QUOTE_NEVER) return;
    if (!stop_count && q->rule == QUOTE_ALWAYS && fields->spaced) {
        quote_in_place(fields);
        return;
    }
    Builder moved = scratch->spare;
    size_t size = fields->bytes.len + growth;
    rewrite(q, fields, stops, builder_reserve(&moved, size + FIELD_PADDING));
    moved.len = size;
    scratch->spare = fields->bytes;
    scratch->spare.len = 0;
    fields->bytes = moved;
}
