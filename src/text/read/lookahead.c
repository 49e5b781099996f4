#include "text/read/lookahead.h"

#include "text/read/decoder.h"

enum { BUFFER_BYTES = 64 << 10 };

struct Lookahead {
    Runtime *runtime;
    const RowGrammar *grammar;
    InFile *file;
    Decoder *decoder;
    Str rest;         // In `buffer`.
    uint64_t offset;  // Of `rest`: just past the last closing quote that was found.
    bool ended, closes;
    char buffer[BUFFER_BYTES];
};

bool lookahead_open(Arena *arena, Runtime *runtime, const RowGrammar *grammar, InFile *file,
                    uint64_t from, Lookahead **out, Diag *diag) {
    Lookahead *l = *out = NEW(arena, Lookahead);
    l->runtime = runtime;
    l->grammar = grammar;
    l->file = file;
    l->rest.ptr = l->buffer;
    TRY(decoder_open(arena, file, grammar->dialect.code_page, &l->decoder, diag));
    return !from || decoder_narrow(l->decoder, from, 0, diag);
}

// Drops bytes, and then has enough in `rest` to see a whole delimiter, unless the file ends.
static bool advance(Lookahead *l, size_t size, Diag *diag) {
    l->rest = str_slice(l->rest, size, l->rest.len);
    l->offset += size;
    if (l->ended || l->rest.len >= LONGEST_DELIMITER) return true;
    DecodedPiece piece;
    char *free_space = (char *)memmove(l->buffer, l->rest.ptr, l->rest.len) + l->rest.len;
    TRY(runtime_check(l->runtime, diag));
    TRY(decoder_take(l->decoder, free_space, BUFFER_BYTES - l->rest.len, &piece, diag));
    l->rest = (Str){l->buffer, l->rest.len + piece.size};
    l->ended = piece.last;
    return piece_complete(l->file, piece, free_space, diag);
}

static bool find_closing_quote(Lookahead *l, Diag *diag) {
    Str quote = l->grammar->dialect.quote;
    l->closes = false;
    while (l->rest.len) {
        const char *found = memchr(l->rest.ptr, quote.ptr[0], l->rest.len);
        TRY(advance(l, found ? (size_t)(found - l->rest.ptr) : l->rest.len, diag));
        if (!found) continue;
        bool is_quote = str_starts_with(l->rest, quote);
        TRY(advance(l, is_quote ? quote.len : 1, diag));
        if (!is_quote) continue;
        if (!str_starts_with(l->rest, quote)) {
            l->closes = !l->rest.len || grammar_row_end(l->grammar, l->rest) ||
                        str_starts_with(l->rest, l->grammar->dialect.delimiter);
            break;
        }
        TRY(advance(l, quote.len, diag));
    }
    return true;
}

bool lookahead_quote_closes(Lookahead *l, uint64_t offset, bool *closes, Diag *diag) {
    if (offset >= l->offset) {
        do TRY(advance(l, MIN(offset - l->offset, l->rest.len), diag));
        while (l->offset < offset && l->rest.len);
        TRY(find_closing_quote(l, diag));
    }
    *closes = l->closes;
    return true;
}
