#include "text/read/unquote.h"

Str undouble_quotes(Str quote, Str text, char *out) {
    char *next = out;
    for (const char *found; (found = memmem(text.ptr, text.len, quote.ptr, quote.len));) {
        size_t size = (size_t)(found - text.ptr) + quote.len;
        next = mempcpy(next, text.ptr, size);
        text = str_slice(text, MIN(size + quote.len, text.len), text.len);
    }
    return (Str){out, (size_t)((char *)mempcpy(next, text.ptr, text.len) - out)};
}

Str remove_escapes(const RowGrammar *grammar, Str text, char *out) {
    Str escape = grammar->dialect.escape;
    char *next = out;
    for (const char *found; (found = memmem(text.ptr, text.len, escape.ptr, escape.len));) {
        size_t before = (size_t)(found - text.ptr);
        next = (char *)memmove(next, text.ptr, before) + before;
        text = str_slice(text, before + escape.len, text.len);
        size_t size = grammar_protected(grammar, text);
        next = (char *)memmove(next, text.ptr, size) + size;
        if (!size && text.len && (text.ptr[0] == 'n' || text.ptr[0] == 'r')) {
            *next++ = text.ptr[0] == 'n' ? '\n' : '\r';
            size = 1;
        }
        text = str_slice(text, size, text.len);
    }
    memmove(next, text.ptr, text.len);
    return (Str){out, (size_t)(next - out) + text.len};
}

Strs row_fields(Arena *arena, const RowGrammar *grammar, RowText row) {
    Str quote = grammar->dialect.quote;
    Strs fields = {0};
    size_t start = row.start;
    for (size_t i = 0; i < row.width; start = row.ends[i++] + grammar->dialect.delimiter.len) {
        Str field = {row.text + start, row.ends[i] - start};
        bool quoted = quote.len && field.len >= 2 * quote.len && str_starts_with(field, quote);
        APPEND(arena, &fields,
               quoted ? undouble_quotes(quote, str_slice(field, quote.len, field.len - quote.len),
                                        arena_alloc(arena, field.len))
                      : str_copy(arena, field));
    }
    return fields;
}
