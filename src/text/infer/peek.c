#include "text/infer/peek.h"

#include "text/read/bad_row.h"

enum { PEEKED_CHUNK_BYTES = 16 << 10 };

PeekedRow peek_row(Arena *arena, const RowGrammar *grammar, Passage passage, const Row *row,
                   const uint32_t *ends) {
    if (!row_is_good(row)) return (PeekedRow){.misquoted = true};
    RowText text = row_text(passage, row, ends);
    return (PeekedRow){.fields = row_is_blank(text) ? (Strs){0} : row_fields(arena, grammar, text)};
}

static bool take_rows(Arena *arena, Chunker *chunker, Cursor *cursor, Chunk *chunk, size_t most,
                      PeekedRows *out, Diag *diag) {
    while (out->count < most && !cursor->exhausted) {
        TRY(chunk_claim(chunker, cursor, chunk, diag) && chunk_load(chunker, chunk, diag));
        for (ScannedRows *range; out->count < most && (range = chunk_rows(chunk));)
            APPEND(arena, out,
                   peek_row(arena, &chunker->grammar, chunk->passage, range->next++, range->ends));
        if (out->count < most && chunk->invalid_line)
            return fail_bad_encoding(&chunker->grammar, chunk, diag);
    }
    return true;
}

bool peek_rows(Arena *arena, Runtime *runtime, const TextInput *input, size_t most, PeekedRows *out,
               Diag *diag) {
    Chunker chunker;
    TRY(chunker_init(&chunker, runtime, input, 0, diag));
    chunker.chunk_bytes = PEEKED_CHUNK_BYTES;
    Cursor cursor = {.file = input->files.items};
    Chunk chunk;
    chunk_init(&chunk, &runtime->budget);
    *out = (PeekedRows){0};
    bool ok = take_rows(arena, &chunker, &cursor, &chunk, most, out, diag);
    cursor_close(&cursor);
    chunk_free(&chunk);
    return ok;
}

size_t count_of_width(PeekedRows rows, size_t width) {
    size_t count = 0;
    EACH (row, rows) count += row->fields.count == width;
    return count;
}

size_t usual_width(PeekedRows rows) {
    size_t best = 0, best_count = 0;
    EACH (row, rows) {
        size_t width = row->fields.count,
               count = width && width != best ? count_of_width(rows, width) : 0;
        if (count < best_count || (count == best_count && width < best) || !count) continue;
        best = width;
        best_count = count;
    }
    return best;
}
