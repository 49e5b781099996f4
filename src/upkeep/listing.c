// The results and notes of the upkeep commands.
#include "base/utf8.h"
#include "exec/values.h"
#include "store/path.h"
#include "upkeep/internal.h"

Listing listing_open(Arena *arena, const char *columns) {
    Listing listing = {.arena = arena};
    for (; *columns; columns += strspn(columns, " ")) {
        Str name = {columns, strcspn(columns, " ")};
        columns += name.len;
        Type type = str_take_byte(&name, '#')   ? NULLABLE(INT64)
                    : str_take_byte(&name, '@') ? NULLABLE(TIMESTAMP)
                                                : NULLABLE(STRING);
        APPEND(arena, &listing.columns, (Column){.name = name, .type = type});
    }
    return listing;
}

static Type next_type(const Listing *listing) {
    return listing->columns.items[listing->cells.count % listing->columns.count].type;
}

// A file's name need not be UTF-8.
void listing_text(Listing *listing, Str text) {
    Arena *arena = listing->arena;
    bool is_valid = utf8_prefix(text, (Cpu){0}) == text.len;
    text = is_valid ? str_copy(arena, text) : percent_encode(arena, text, "-_./=:' ");
    APPEND(arena, &listing->cells,
           text.len ? value_text(next_type(listing), text) : value_null(next_type(listing)));
}

void listing_number(Listing *listing, int64_t number) {
    Type type = next_type(listing);
    APPEND(listing->arena, &listing->cells,
           number == UNKNOWN_NUMBER ? value_null(type) : value_integer(type, number));
}

bool listing_show(Connection *c, const Listing *listing, Diag *diag) {
    Sink *sink = c->options.open_result(c->options.context, listing->arena, listing->columns);
    return values_write(listing->arena, listing->columns, listing->cells, sink, diag);
}

int64_t live_rows(DataFiles files) {
    int64_t rows = 0;
    EACH (file, files) {
        if (file->rows < 0 || __builtin_add_overflow(rows, file->rows - file->deleted_rows, &rows))
            return UNKNOWN_NUMBER;
    }
    return rows;
}
