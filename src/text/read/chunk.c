#include "text/read/chunk.h"

#include <xxhash.h>

#include "base/utf8.h"
#include "text/read/bad_row.h"

enum {
    MARGIN_BYTES = 64,     // Converters load whole words that end at a field's end.
    LONG_ROW_CHUNKS = 16,  // From here on, an open quote is looked into before more is kept.
    LONGEST_ROW_BYTES = INT32_MAX,
};

// A chunk's own bytes lie this far into its buffer, after room for the carry.
static size_t own_start(const Chunker *chunker) { return MARGIN_BYTES + chunker->chunk_bytes / 2; }

bool chunker_init(Chunker *out, Runtime *runtime, const TextInput *input, size_t width,
                  Diag *diag) {
    *out = (Chunker){.runtime = runtime,
                     .input = input,
                     .chunk_bytes = input_chunk_bytes(input),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .turn_passed = PTHREAD_COND_INITIALIZER};
    return grammar_init(&out->grammar, &input->dialect, width, runtime->cpu, diag);
}

// Gives a width of 0 its meaning, and tells whether anything depends on the files' headers.
static bool settle_width(TextInput *input) {
    int fields = 0;
    bool by_name = false;
    for (size_t i = 0; i < input->columns.count; i++) {
        fields += input_origin(input, i).kind != FROM_FILE;
        by_name |= input_origin(input, i).kind == FROM_HEADER;
    }
    if (!input->width) input->width = fields ? fields : ANY_WIDTH;
    return by_name || input->width == HEADER_WIDTH;
}

bool chunker_open(Arena *arena, Chunker *out, Runtime *runtime, TextInput *input, Diag *diag) {
    bool needs_headers = settle_width(input);
    assert(!needs_headers || (input->dialect.rules && input->dialect.skip_rows));
    // A header may be of another width than the rows, which the extractor then checks.
    size_t width = needs_headers || input->width < 0 ? 0 : (size_t)input->width;
    TRY(chunker_init(out, runtime, input, width, diag));
    if (needs_headers) out->headers = headers_open(arena, input);
    return true;
}

void chunk_init(Chunk *chunk, Budget *budget) {
    Buffer empty = {.budget = budget};
    RowIndex index = {.rows = empty, .ends = empty};
    *chunk = (Chunk){.buffer = empty, .unescaped = empty, .head = index, .body = index};
}

void chunk_free(Chunk *chunk) {
    Buffer *buffers[] = {&chunk->buffer,    &chunk->unescaped, &chunk->head.rows,
                         &chunk->head.ends, &chunk->body.rows, &chunk->body.ends};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_release(buffers[i]);
    chunk_init(chunk, chunk->buffer.budget);
}

ScannedRows *chunk_rows(Chunk *chunk) {
    for (ScannedRows *range = chunk->ranges; range < chunk->ranges + 2; range++) {
        if (range->next != range->end) return range;
    }
    return NULL;
}

static void forget_rows(Chunk *chunk) {
    memset(chunk->ranges, 0, sizeof chunk->ranges);
    chunk->invalid_line = 0;
}

void cursor_close(Cursor *cursor) {
    if (cursor->arena) arena_close(cursor->arena);
    cursor->arena = NULL;
}

static bool marks_hold(const TextDialect *d, char byte) {
    Str marks[] = {d->delimiter, d->row_delimiter, d->quote, d->escape};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        if (marks[i].len && memchr(marks[i].ptr, byte, marks[i].len)) return true;
    }
    return false;
}

// For a range that starts after it.
static bool fetch_header(Chunker *chunker, Cursor *cursor, Diag *diag) {
    TextFile whole = *cursor->file;
    whole.range = (TextRange){0};
    whole.pinned = cursor->opened;
    Cursor start = {.file = &whole};
    Chunk chunk;
    chunk_init(&chunk, &chunker->runtime->budget);
    bool ok = true;
    while (ok && !start.header && !start.exhausted)
        ok = chunk_claim(chunker, &start, &chunk, diag) && chunk_load(chunker, &chunk, diag);
    cursor_close(&start);
    chunk_free(&chunk);
    cursor->header = start.header;
    return ok && (start.header ||
                  FAIL(diag, E_CORRUPT, NOWHERE, "%.*s has lost its header", STR_ARG(whole.path)));
}

static bool enter_range(Chunker *chunker, Cursor *cursor, Diag *diag) {
    TextRange range = cursor->file->range;
    if (!range.from && !range.to) return true;
    TRY(decoder_narrow(cursor->decoder, range.from, range.to, diag));
    ByteRange bytes = {range.from, (range.to ?: in_file_size(cursor->opened)) - range.from};
    if (!cursor->file->pinned)
        in_file_expect(cursor->opened, (ByteRanges){&bytes, 1, 1}, READ_ONCE);
    if (!range.from) return true;
    cursor->lines = range.lines;
    cursor->rows_to_skip = 0;
    return !chunker->headers || cursor->only_probes || fetch_header(chunker, cursor, diag);
}

static bool open_cursor(Chunker *chunker, Cursor *cursor, Diag *diag) {
    const TextDialect *dialect = &chunker->grammar.dialect;
    cursor->arena = arena_open(NULL);
    buffer_open(&cursor->carry, cursor->arena, &chunker->runtime->budget);
    cursor->rows_to_skip = dialect->skip_rows;
    TRY(input_open_file(chunker->input, chunker->queue, cursor->file, cursor->arena,
                        &cursor->opened, diag));
    TRY(decoder_open(cursor->arena, cursor->opened, dialect->code_page, &cursor->decoder, diag));
    cursor->code_page = decoder_code_page(cursor->decoder);
    cursor->seems_utf8 = decoder_doubts_code_page(cursor->decoder);
    int evident = decoder_evident_code_page(cursor->decoder);
    if (evident != cursor->code_page && !marks_hold(dialect, '\0'))
        return fail_other_encoding(dialect, cursor->file->path, evident, diag);
    return enter_range(chunker, cursor, diag);
}

bool chunk_claim(Chunker *chunker, Cursor *cursor, Chunk *chunk, Diag *diag) {
    size_t start = own_start(chunker), size = start + chunker->chunk_bytes + PADDING_BYTES;
    if (chunk->buffer.capacity > LONG_ROW_CHUNKS * size) chunk_free(chunk);
    forget_rows(chunk);
    chunk->cursor = cursor;
    chunk->number = cursor->claimed++;
    cursor->exhausted = true;
    if (!chunk->number) TRY(open_cursor(chunker, cursor, diag));
    TRY(reserve_for_text(&chunk->buffer, size, diag));
    TRY(decoder_take(cursor->decoder, chunk->buffer.ptr + start, chunker->chunk_bytes,
                     &chunk->piece, diag));
    cursor->exhausted = chunk->piece.last;
    chunk->piece.last &= !cursor->only_probes;
    return true;
}

static void end_text(Chunk *chunk, size_t end) {
    memset(chunk->buffer.ptr + end, PADDING_BYTE, PADDING_BYTES);
    chunk->passage = (Passage){.text = {chunk->buffer.ptr, end}, .final = chunk->piece.last};
}

// The first place from `start` that is not validly encoded, or `end`.
static size_t find_invalid(const Chunker *chunker, const Chunk *chunk, size_t start, size_t end) {
    Str text = str_slice(chunk->passage.text, start, end);
    if (chunk->cursor->code_page == CODE_PAGE_ASCII) return start + ascii_prefix(text);
    return start + utf8_prefix(text, chunker->grammar.cpu);
}

static size_t first_whole_character(const Chunker *chunker, const Chunk *chunk) {
    size_t start = own_start(chunker);
    while (utf8_continues(chunk->passage.text.ptr[start])) start++;
    return start;
}

// All that can be done before the last chunk's carry is known. The scan guesses that a row starts
// at the first byte. That is mostly wrong, but it falls into step within a row or two.
static bool work_ahead(Chunker *chunker, Chunk *chunk, Diag *diag) {
    size_t start = own_start(chunker), end = start + chunk->piece.size;
    TRY(piece_complete(chunk->cursor->opened, chunk->piece, chunk->buffer.ptr + start, diag));
    end_text(chunk, end);
    chunk->invalid = find_invalid(chunker, chunk, first_whole_character(chunker, chunk), end);
    row_index_reset(&chunk->body, start);
    return !chunk->cursor->shared ||
           scan_rows(&chunker->grammar, chunk->passage, end, &chunk->body, diag);
}

static bool add_to_carry(Cursor *cursor, Str text, Diag *diag) {
    if (text.len > LONGEST_ROW_BYTES - cursor->carry.len)
        return FAIL(diag, E_LIMIT, NOWHERE, "the row is longer than 2 GB");
    TRY(reserve_for_text(&cursor->carry, cursor->carry.len + text.len, diag));
    buffer_add(&cursor->carry, text);
    return true;
}

// Puts a short carry just before the chunk's own bytes.
static void prepend_carry(Chunker *chunker, Chunk *chunk) {
    const Cursor *cursor = chunk->cursor;
    size_t start = own_start(chunker) - cursor->carry.len,
           checked = first_whole_character(chunker, chunk);
    if (cursor->carry.len) memcpy(chunk->buffer.ptr + start, cursor->carry.ptr, cursor->carry.len);
    size_t invalid = find_invalid(chunker, chunk, start, checked);
    if (invalid < checked) chunk->invalid = invalid;
    row_index_reset(&chunk->head, start);
}

// Makes a long carry, which already ends with the chunk's own bytes, the whole text.
static bool adopt_carry(Chunker *chunker, Chunk *chunk, Diag *diag) {
    const Cursor *cursor = chunk->cursor;
    size_t end = MARGIN_BYTES + cursor->carry.len;
    TRY(reserve_for_text(&chunk->buffer, end + PADDING_BYTES, diag));
    memcpy(chunk->buffer.ptr + MARGIN_BYTES, cursor->carry.ptr, cursor->carry.len);
    end_text(chunk, end);
    chunk->invalid = find_invalid(chunker, chunk, MARGIN_BYTES, end);
    row_index_reset(&chunk->head, MARGIN_BYTES);
    row_index_reset(&chunk->body, end);
    return true;
}

// Scans from the true start until it meets a good row of the body, and gives that row; from there
// on both scans agree. Gives null if they never meet, and the head then has all the rows.
static bool scan_head(Chunker *chunker, Chunk *chunk, const Row **met, Diag *diag) {
    const Row *rows = index_rows(&chunk->body);
    for (size_t i = 0; i < chunk->body.row_count; i++) {
        if (!row_is_good(&rows[i]) || rows[i].start < chunk->head.next) continue;
        TRY(scan_rows(&chunker->grammar, chunk->passage, rows[i].start, &chunk->head, diag));
        *met = chunk->head.next == rows[i].start ? &rows[i] : NULL;
        if (chunk->head.next <= rows[i].start) return true;
    }
    *met = NULL;
    return scan_rows(&chunker->grammar, chunk->passage, SIZE_MAX, &chunk->head, diag);
}

// Goes on past a row that has grown long only because its quote will never close.
static bool look_into_quote(Chunker *chunker, Chunk *chunk, Diag *diag) {
    Cursor *cursor = chunk->cursor;
    const RowGrammar *grammar = &chunker->grammar;
    size_t unfinished = chunk->passage.text.len - chunk->head.next;
    if (!chunk->head.in_quote || unfinished < LONG_ROW_CHUNKS * chunker->chunk_bytes) return true;
    // It may be the first half of an empty field.
    Str quote = grammar->dialect.quote;
    const char *horizon = chunk->passage.text.ptr + scan_horizon(grammar, chunk->passage);
    if (memchr(horizon - quote.len, quote.ptr[0], quote.len)) return true;
    if (!cursor->lookahead)
        TRY(lookahead_open(cursor->arena, chunker->runtime, grammar, cursor->opened,
                           cursor->file->range.from, &cursor->lookahead, diag));
    bool closes;
    TRY(lookahead_quote_closes(cursor->lookahead, cursor->decoded_size - grammar->lookahead,
                               &closes, diag));
    chunk->passage.quote_fails = !closes;
    return closes || scan_rows(grammar, chunk->passage, SIZE_MAX, &chunk->head, diag);
}

// Blank lines are bad rows only if something follows them, so they wait in the carry.
static void hold_back_blank_rows(RowIndex *index) {
    const Row *rows = index_rows(index);
    while (index->row_count && rows[index->row_count - 1].first_end == BLANK_ROW) {
        index->next = rows[--index->row_count].start;
        index->next_line = rows[index->row_count].line;
    }
}

static ScannedRows range_from(const RowIndex *index, const Row *first, int64_t first_line) {
    if (!index->row_count) return (ScannedRows){0};
    return (ScannedRows){first, index_rows(index) + index->row_count, index_ends(index),
                         first_line};
}

static void cut_at_invalid(Chunk *chunk) {
    for (int i = 1; i >= 0 && !chunk->invalid_line; i--) {
        ScannedRows *range = &chunk->ranges[i];
        while (range->end != range->next && !chunk->invalid_line) {
            if ((--range->end)->start <= chunk->invalid)
                chunk->invalid_line = range->first_line + range->end->line;
        }
    }
}

// Blank lines before a header don't count as it.
static bool skip_rows(Chunker *chunker, Chunk *chunk, Diag *diag) {
    Cursor *cursor = chunk->cursor;
    for (ScannedRows *range; cursor->rows_to_skip > 0 && (range = chunk_rows(chunk));
         range->next++) {
        if (chunker->headers && cursor->rows_to_skip == 1) {
            if (!row_is_good(range->next))
                return fail_misquoted_header(chunker->runtime, chunker->input, cursor->file,
                                             range->first_line + range->next->line, diag);
            RowText row = row_text(chunk->passage, range->next, range->ends);
            if (row_is_blank(row)) continue;
            cursor->header = headers_match(chunker->headers, &chunker->grammar, row);
        }
        if (--cursor->rows_to_skip || !row_is_good(range->next)) continue;
        Str header = row_bytes(row_text(chunk->passage, range->next, range->ends));
        cursor->header_hash = XXH3_64bits(header.ptr, header.len);
    }
    return true;
}

static const Row *find_total(const RowGrammar *grammar, const Chunk *chunk) {
    const ScannedRows *range = &chunk->ranges[chunk->ranges[1].next != chunk->ranges[1].end];
    bool ends_file = chunk->piece.last && !chunk->cursor->file->range.to;
    if (!ends_file || range->next == range->end || range->end[-1].width <= 1) return NULL;
    const Row *last = range->end - 1;
    return is_total(grammar, row_bytes(row_text(chunk->passage, last, range->ends))) ? last : NULL;
}

// Settles the chunk's rows, and leaves the rest to the next chunk.
static bool settle_rows(Chunker *chunker, Chunk *chunk, const Row *met, Diag *diag) {
    Cursor *cursor = chunk->cursor;
    RowIndex *head = &chunk->head, *last = met ? &chunk->body : head;
    hold_back_blank_rows(last);
    chunk->ranges[0] = range_from(head, index_rows(head), cursor->lines + 1);
    if (met) {
        cursor->lines += (int64_t)head->next_line - met->line;
        chunk->ranges[1] = range_from(last, met, cursor->lines + 1);
    }
    cursor->lines += last->next_line;
    if (chunk->invalid < last->next) cut_at_invalid(chunk);
    TRY(skip_rows(chunker, chunk, diag));
    chunk->total = find_total(&chunker->grammar, chunk);
    cursor->ends_with_total = chunk->total;

    Str text = chunk->passage.text;
    cursor->carry.len = 0;
    cursor->retry_size = 2 * (text.len - last->next);
    TRY(add_to_carry(cursor, str_slice(text, last->next, text.len), diag));
    chunk->has_quotes = head->has_quotes || last->has_quotes;
    chunk->has_doubled_quotes = head->has_doubled_quotes || last->has_doubled_quotes;
    chunk->has_escapes = head->has_escapes || last->has_escapes;
    return !(chunk->has_doubled_quotes || chunk->has_escapes) ||
           reserve_for_text(&chunk->unescaped, text.len, diag);
}

// Without it, what was scanned ahead no longer holds.
static void drop_end_of_file(const Chunker *chunker, Chunk *chunk) {
    Str text = str_slice(chunk->passage.text, chunk->head.next, chunk->passage.text.len);
    if (!str_ends_with(text, END_OF_FILE) ||
        marks_hold(&chunker->grammar.dialect, END_OF_FILE.ptr[0]))
        return;
    end_text(chunk, chunk->passage.text.len - 1);
    row_index_reset(&chunk->body, chunk->passage.text.len);
}

static bool take_turn(Chunker *chunker, Chunk *chunk, Diag *diag) {
    Cursor *cursor = chunk->cursor;
    Str own = str_slice(chunk->passage.text, own_start(chunker), chunk->passage.text.len);
    cursor->decoded_size += own.len;
    if (cursor->carry.len <= own_start(chunker) - MARGIN_BYTES) {
        prepend_carry(chunker, chunk);
    } else {
        TRY(add_to_carry(cursor, own, diag));
        // Scanning a long row again only when it has doubled keeps time linear.
        if (cursor->carry.len < cursor->retry_size && !chunk->piece.last) return true;
        TRY(adopt_carry(chunker, chunk, diag));
    }
    if (chunk->piece.last) drop_end_of_file(chunker, chunk);
    const Row *met = NULL;
    return scan_head(chunker, chunk, &met, diag) && look_into_quote(chunker, chunk, diag) &&
           settle_rows(chunker, chunk, met, diag);
}

static bool place_failure(const Cursor *cursor, Diag *diag) {
    if (diag->code != E_MEMORY && diag->code != E_LIMIT) return false;
    diag_set(diag, diag->code, NOWHERE, "%.*s, line %lld: %s", STR_ARG(cursor->file->path),
             (long long)cursor->lines + 1, diag->message);
    diag_hint(
        diag,
        "If no row is that long, check the row delimiter and this row's quotes. Otherwise raise "
        "--memory.");
    return false;
}

bool chunk_load(Chunker *chunker, Chunk *chunk, Diag *diag) {
    Cursor *cursor = chunk->cursor;
    bool ok = work_ahead(chunker, chunk, diag);

    pthread_mutex_lock(&chunker->lock);
    while (cursor->turn != chunk->number) pthread_cond_wait(&chunker->turn_passed, &chunker->lock);
    pthread_mutex_unlock(&chunker->lock);

    if (ok && !cursor->broken) ok = take_turn(chunker, chunk, diag) || place_failure(cursor, diag);
    cursor->broken |= !ok;
    if (!ok) forget_rows(chunk);
    if (chunk->piece.last) cursor_close(cursor);

    pthread_mutex_lock(&chunker->lock);
    cursor->turn++;
    pthread_cond_broadcast(&chunker->turn_passed);
    pthread_mutex_unlock(&chunker->lock);
    return ok;
}
