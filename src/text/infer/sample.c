#include "text/infer/sample.h"

#include "convert/json.h"
#include "text/read/decoder.h"
#include "text/read/unquote.h"

enum { SCANNED_AT_ONCE = 2 << 10, PIECE_BYTES = 32 << 10 };

// Excel reads this line, and some programs write it.
static char named_separator(Str text) {
    str_take_byte(&text, '"');
    size_t at = strlen("sep=");
    bool has = text.len > at + 1 && str_equal_fold(str_slice(text, 0, at), STR("sep=")) &&
               memchr("\r\n\"", text.ptr[at + 1], 3);
    return has && memchr(",;|\t:~^", text.ptr[at], 7) ? text.ptr[at] : 0;
}

bool sample_file(TextSample *sample, Store *store, const TextFile *file, int code_page,
                 size_t most_bytes, Diag *diag) {
    Builder text = {.arena = sample->arena};
    InFile *opened = file->pinned;
    Decoder *decoder;
    DecodedPiece piece = {0};
    if (!opened) TRY(store_open_file(store, file->path, sample->arena, &opened, diag));
    TRY(decoder_open_as_evident(sample->arena, opened, code_page, &decoder, diag));
    for (; !piece.last && text.len + SMALLEST_PIECE_BYTES <= most_bytes; text.len += piece.size) {
        char *room = builder_reserve(&text, PIECE_BYTES + PADDING_BYTES);
        TRY(decoder_read(decoder, room, PIECE_BYTES, &piece, diag));
    }
    text.len -= piece.last && str_ends_with(builder_str(&text), END_OF_FILE);
    memset(builder_reserve(&text, PADDING_BYTES), PADDING_BYTE, PADDING_BYTES);
    sample->text = builder_str(&text);
    sample->whole = piece.last;
    sample->code_page = decoder_code_page(decoder);
    sample->separator = named_separator(sample->text);
    return true;
}

bool sample_is_json(const TextSample *sample) {
    JsonScanner s = json_scanner(sample->text, false);
    JsonValue key;
    json_take_mark(&s, '[');
    return json_take_mark(&s, '{') && json_peek(&s) == '"' && json_take_string(&s, &key) &&
           json_take_mark(&s, ':');
}

// The last row of a part of a file may be cut short, and counts only if it is alone.
static bool scan_sample(const TextSample *sample, const RowGrammar *grammar, RowIndex *index) {
    Passage passage = {sample->text, .final = true};
    Diag ignored;
    for (size_t stop = 0; stop < passage.text.len && index->row_count <= sample->most_rows;) {
        stop = MAX(stop, index->next) + SCANNED_AT_ONCE;
        TRY(scan_rows(grammar, passage, stop, index, &ignored));
    }
    index->row_count -= !sample->whole && index->row_count > 1;
    return true;
}

Reading sample_read(const TextSample *sample, const TextDialect *dialect) {
    Reading r = {.dialect = *dialect, .first_row = sample->separator != 0};
    Buffer empty = {.budget = &sample->runtime->budget};
    RowIndex index = {.rows = empty, .ends = empty};
    RowGrammar grammar;
    Diag ignored;
    if (grammar_init(&grammar, dialect, 0, sample->runtime->cpu, &ignored) &&
        scan_sample(sample, &grammar, &index)) {
        for (size_t i = 0; i < MIN(index.row_count, sample->most_rows); i++) {
            APPEND(sample->arena, &r.rows,
                   peek_row(sample->arena, &grammar, (Passage){.text = sample->text},
                            index_rows(&index) + i, index_ends(&index)));
        }
    }
    buffer_release(&index.rows);
    buffer_release(&index.ends);
    r.width = usual_width(r.rows);
    return r;
}
