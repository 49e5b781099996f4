#include "text/read/header.h"

#include <pthread.h>

#include "convert/parse.h"

struct Headers {
    const TextInput *input;
    pthread_mutex_t lock;  // Guards the rest.
    Arena *arena, *scratch;
    Str last_text;  // Most files have the header of the one before.
    const Header *last;
};

int header_find(Strs names, Str name, size_t likely) {
    if (likely < names.count && str_equal_fold(names.items[likely], name)) return (int)likely;
    for (size_t i = 0; i < names.count; i++) {
        if (str_equal_fold(names.items[i], name)) return (int)i;
    }
    return -1;
}

void header_names(Arena *arena, Strs fields) {
    // Each name counts on from its last copy, so that many copies don't take cubic time.
    int *copies = NEW_ARRAY(arena, int, fields.count);
    for (size_t i = 0; i < fields.count; i++) {
        Str stem = trim_blanks(fields.items[i]);
        if (!stem.len) stem = str_format(arena, "C%zu", i + 1);
        Str name = stem;
        int first = header_find((Strs){fields.items, i, i}, stem, 0);
        while (first >= 0 && (name.ptr == stem.ptr || header_find(fields, name, 0) >= 0))
            name = str_format(arena, "%.*s_%d", STR_ARG(stem), ++copies[first] + 1);
        fields.items[i] = name;
    }
}

Headers *headers_open(Arena *arena, const TextInput *input) {
    Arena *own = arena_open_deferred(arena);
    return CLONE(own, (Headers){input, PTHREAD_MUTEX_INITIALIZER, own, .scratch = arena_open(own)});
}

static const Header *match(Headers *h, Strs names) {
    Columns columns = h->input->columns;
    Header *header =
        CLONE(h->arena, (Header){names.count, NEW_ARRAY(h->arena, int, columns.count)});
    header_names(h->scratch, names);
    for (size_t i = 0; i < columns.count; i++) {
        if (input_origin(h->input, i).kind != FROM_HEADER) continue;
        int field = header_find(names, columns.items[i].name, i);
        header->fields[i] = field < 0 ? NO_FIELD : field;
    }
    return header;
}

const Header *headers_match(Headers *h, const RowGrammar *grammar, RowText row) {
    pthread_mutex_lock(&h->lock);
    if (!h->last || !str_equal(h->last_text, row_bytes(row))) {
        arena_reset(h->scratch);
        h->last_text = str_copy(h->scratch, row_bytes(row));
        h->last = match(h, row_fields(h->scratch, grammar, row));
    }
    const Header *header = h->last;
    pthread_mutex_unlock(&h->lock);
    return header;
}
