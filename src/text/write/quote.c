#include "text/write/quote.h"

static void add_special(Quoter *q, Str special) {
    q->specials[q->special_count] = special;
    memset(q->stops + q->special_count, special.ptr[0], MOST_STOPS - q->special_count);
    q->special_count++;
}

static bool is_line_end(char byte) { return byte == '\r' || byte == '\n'; }

Quoter quoter_make(const TextDialect *dialect, QuoteRule rule, Cpu cpu) {
    Quoter q = {.rule = rule,
                .quote = dialect_quote(dialect),
                .escape = dialect->escape,
                .mark = mark_select(cpu)};
    if (rule != QUOTE_NEVER) add_special(&q, q.quote);
    q.checks = dialect->rules && q.quote.len != 1;
    bool relies_on_check = q.checks && rule == QUOTE_NEVER;
    if (!q.escape.len && rule != QUOTE_IF_NEEDED && !relies_on_check) return q;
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

static void quote_in_place(Fields *fields, char quote) {
    for (uint64_t left = rows_not_null(fields); left; left &= left - 1) {
        Str *field = &fields->items[__builtin_ctzll(left)];
        char *start = (char *)field->ptr - 1;
        size_t length = field->len + 2;
        *field = (Str){start, length};
        start[0] = start[length - 1] = quote;
    }
}

// Moves the fields to `end`.
static void rewrite(const Quoter *q, Fields *fields, Stops stops, char *end) {
    const char *text = fields->bytes.ptr;
    QuoteRule rule = q->rule;
    char quote = q->quote.len ? q->quote.ptr[0] : 0, doubled[] = {quote, quote};
    size_t stop = next_stop(&stops);
    for (uint64_t left = rows_not_null(fields); left; left &= left - 1) {
        Str *field = &fields->items[__builtin_ctzll(left)];
        size_t at = field->ptr - text, limit = at + field->len;
        while (stop < at) stop = next_stop(&stops);
        bool quoted =
            rule == QUOTE_ALWAYS || (rule == QUOTE_IF_NEEDED && (stop < limit || at == limit));
        char *start = end;
        *end = quote;
        end += quoted;
        for (; stop < limit; at = stop + 1, stop = next_stop(&stops)) {
            end = copy_padded(end, text + at, stop - at);
            end = quoted && text[stop] == quote
                      ? mempcpy(end, doubled, 2)
                      : escape_first_byte(q, end, (Str){text + stop, limit - stop});
        }
        end = copy_padded(end, text + at, limit - at);
        *end = quote;
        end += quoted;
        *field = (Str){start, end - start};
    }
}

static const char *find(Str text, Str part) {
    return memmem(text.ptr, text.len, part.ptr, part.len);
}

static bool holds_stop(const Quoter *q, Str text) {
    for (size_t i = 0; i < q->special_count; i++) {
        if (memchr(text.ptr, q->stops[i], text.len)) return true;
    }
    return false;
}

// As `rewrite`, for a quote of several bytes.
static void rewrite_slowly(const Quoter *q, Fields *fields, char *end) {
    Str quote = q->quote;
    for (uint64_t left = rows_not_null(fields); left; left &= left - 1) {
        Str *field = &fields->items[__builtin_ctzll(left)], rest = *field;
        size_t around = q->rule == QUOTE_ALWAYS || holds_stop(q, rest) ? quote.len : 0;
        char *start = end;
        end = mempcpy(end, quote.ptr, around);
        for (const char *found; (found = find(rest, quote));) {
            size_t size = (size_t)(found - rest.ptr) + quote.len;
            end = mempcpy(mempcpy(end, rest.ptr, size), quote.ptr, quote.len);
            rest = str_slice(rest, size, rest.len);
        }
        end = mempcpy(mempcpy(end, rest.ptr, rest.len), quote.ptr, around);
        *field = (Str){start, end - start};
    }
}

// Whether `mark`, written after `text`, would be found too early, as "~~" is after "a~".
static bool runs_into(Str text, Str mark) {
    for (const char *found; (found = find(text, mark));)
        text = str_slice(text, (size_t)(found - text.ptr) + mark.len, text.len);
    for (size_t shared = 1; shared < mark.len; shared++) {
        if (str_ends_with(text, str_slice(mark, 0, shared)) &&
            str_starts_with(mark, str_slice(mark, shared, mark.len)))
            return true;
    }
    return false;
}

const Str *quoter_find_unsafe(const Quoter *q, Fields *fields, QuoteScratch *scratch) {
    size_t stop_count = 0;
    if (q->checks) find_stops(q, &fields->bytes, &scratch->masks, &stop_count);
    bool quotes = q->rule != QUOTE_NEVER;
    for (uint64_t left = stop_count ? rows_not_null(fields) : 0; left; left &= left - 1) {
        const Str *field = &fields->items[__builtin_ctzll(left)];
        for (size_t i = 0; i < (quotes ? 1 : q->special_count); i++) {
            if ((!quotes && find(*field, q->specials[i])) || runs_into(*field, q->specials[i]))
                return field;
        }
    }
    return NULL;
}

void quoter_apply(const Quoter *q, Fields *fields, QuoteScratch *scratch) {
    if (q->checks && q->rule == QUOTE_NEVER) return;
    size_t stop_count, quote_size = MAX(q->quote.len, 1);
    Stops stops = find_stops(q, &fields->bytes, &scratch->masks, &stop_count);
    size_t growth = stop_count * MAX(q->escape.len, quote_size) + 2 * quote_size * fields->count;
    fields->most_bytes += growth;
    if (!stop_count && q->rule == QUOTE_NEVER) return;
    if (!stop_count && q->rule == QUOTE_ALWAYS && fields->spaced && quote_size == 1) {
        quote_in_place(fields, q->quote.ptr[0]);
        return;
    }
    Builder moved = scratch->spare;
    size_t size = fields->bytes.len + growth;
    char *room = builder_reserve(&moved, size + FIELD_PADDING);
    if (quote_size == 1) {
        rewrite(q, fields, stops, room);
    } else {
        rewrite_slowly(q, fields, room);
    }
    moved.len = size;
    scratch->spare = fields->bytes;
    scratch->spare.len = 0;
    fields->bytes = moved;
}
