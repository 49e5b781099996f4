// Each worker formats, encodes and compresses its batches into pieces, in buffers of its own.
// `sequence` puts the pieces in the file.
#include "text/write/writer.h"

#include "convert/pattern.h"
#include "text/write/encode.h"
#include "text/write/rows.h"
#include "text/write/sequence.h"
#include "text/write/spell.h"

// Small enough to be written while it is still in a core's own cache.
enum { PIECE_BYTES = 256 << 10 };

static const RowStyle outputter_style = {spell_column, spell_alphabet, QUOTE_ALWAYS};

// Holds nothing between two batches, so it can be closed whenever memory is short.
typedef struct {
    Arena *arena;             // Has no parent, since a worker opens it.
    RowFormatter *formatter;  // Null with markup.
    Encoder *encoder;         // Null for UTF-8.
    Deflater *deflater;       // Null without gzip.
    Builder text, encoded, compressed;
    size_t budgeted;
} Workspace;

typedef struct {
    Sink sink;
    Runtime *runtime;
    TextTarget target;
    Arena *arena;  // For what `finish` releases.
    Workspace **workspaces;
    Sequence *sequence;
    atomic_uint_least64_t rows;
} TextWriter;

static bool open_workspace(const TextWriter *w, Workspace **out, Diag *diag) {
    const TextTarget *target = &w->target;
    Arena *arena = arena_open(NULL);
    Workspace *space = *out = NEW(arena, Workspace);
    space->arena = space->text.arena = space->encoded.arena = space->compressed.arena = arena;
    if (!target->markup)
        space->formatter = row_formatter_open(arena, target->columns, &target->dialect,
                                              outputter_style, w->runtime->cpu);
    if (target->gzip) space->deflater = deflater_open(arena);
    int code_page = target->dialect.code_page;
    return code_page == CODE_PAGE_UTF8 || encoder_open(arena, code_page, &space->encoder, diag);
}

static void close_workspace(TextWriter *w, int worker) {
    Workspace *space = w->workspaces[worker];
    if (!space) return;
    budget_return(&w->runtime->budget, space->budgeted);
    arena_close(space->arena);
    w->workspaces[worker] = NULL;
}

static void close_workspaces(void *writer) {
    TextWriter *w = writer;
    for (int worker = 0; worker < w->runtime->threads; worker++) close_workspace(w, worker);
}

static void keep_workspace_if_it_fits(TextWriter *w, int worker) {
    Workspace *space = w->workspaces[worker];
    size_t buffers = (space->formatter ? row_formatter_bytes(space->formatter) : 0) +
                     space->text.capacity + space->encoded.capacity + space->compressed.capacity;
    // A builder leaves its outgrown buffers in the arena, and they add up to its capacity.
    size_t size = 2 * buffers + (space->deflater ? deflater_bytes : 0);
    if (size == space->budgeted || budget_take_spare(&w->runtime->budget, size - space->budgeted)) {
        space->budgeted = size;
    } else {
        close_workspace(w, worker);
    }
}

// Turns the workspace's text into the file's bytes, which stay good until it is next used.
// With `parted`, its first byte is compressed apart, so that it can be replaced later.
static OutputPiece take_piece(Workspace *space, bool parted) {
    OutputPiece piece = {.bytes = builder_str(&space->text)};
    space->text.len = space->encoded.len = space->compressed.len = 0;
    if (space->encoder) {
        encoder_add(space->encoder, piece.bytes, &space->encoded);
        piece.bytes = builder_str(&space->encoded);
    }
    if (space->deflater) {
        if (parted)
            piece.checksum =
                deflater_add(space->deflater, (Str){piece.bytes.ptr, 1}, &space->compressed);
        Str rest = str_slice(piece.bytes, parted, piece.bytes.len);
        piece.checksum =
            checksum_join(piece.checksum, deflater_add(space->deflater, rest, &space->compressed));
        piece.bytes = builder_str(&space->compressed);
    }
    return piece;
}

static bool has_separator(const TextWriter *w) {
    return w->target.markup && w->target.markup->separator;
}

// No worker knows whether its row is the file's first, so every row follows a separator.
static bool add_tile(const TextWriter *w, Workspace *space, const Batch *batch, Tile tile,
                     Diag *diag) {
    const Markup *markup = w->target.markup;
    if (!markup) {
        row_formatter_add_tile(space->formatter, batch, tile, &space->text);
        return row_formatter_check(space->formatter, diag);
    }
    for (size_t row = tile.first; row < tile.first + tile.count; row++) {
        if (markup->separator) builder_char(&space->text, markup->separator);
        TRY(markup->add_row(markup, batch, row, &space->text, diag));
    }
    return true;
}

static OutputPiece mark_piece(Workspace *space, char mark) {
    builder_char(&space->text, mark);
    return take_piece(space, false);
}

// Makes the first separator the opener, and adds the closer.
static bool enclose_rows(TextWriter *w, Checksum *whole, Builder *tail, Diag *diag) {
    if (!w->workspaces[0]) TRY(open_workspace(w, &w->workspaces[0], diag));
    const Markup *markup = w->target.markup;
    OutputPiece separator = mark_piece(w->workspaces[0], markup->separator);
    OutputPiece opener = mark_piece(w->workspaces[0], markup->opener);
    assert(opener.bytes.len == separator.bytes.len);
    TRY(sequence_amend(w->sequence, opener.bytes, diag));
    OutputPiece closer = mark_piece(w->workspaces[0], markup->closer);
    builder_add(tail, closer.bytes);
    if (!w->target.gzip) return true;
    // A CRC is linear, so the first byte's share of it can be exchanged.
    Checksum change = {separator.checksum.crc ^ opener.checksum.crc, 1};
    *whole = checksum_join(checksum_join(change, (Checksum){whole->crc, whole->size - 1}),
                           closer.checksum);
    return true;
}

static bool write_batch(Sink *sink, int worker, const Batch *batch, Order order, Diag *diag) {
    TextWriter *w = (TextWriter *)sink;
    if (!w->workspaces[worker]) TRY(open_workspace(w, &w->workspaces[worker], diag));
    Workspace *space = w->workspaces[worker];
    for (size_t row = 0; row < batch->rows; row += TILE_ROWS) {
        TRY(add_tile(w, space, batch, tile_at(batch, row), diag));
        if (space->text.len >= PIECE_BYTES || row + TILE_ROWS >= batch->rows) {
            TRY(sequence_add(w->sequence, worker, order, take_piece(space, has_separator(w)),
                             diag));
        }
    }
    atomic_fetch_add(&w->rows, batch->rows);
    keep_workspace_if_it_fits(w, worker);
    return true;
}

bool text_writer_add_part(Sink *writer, const TextPart *part, Diag *diag) {
    TextWriter *w = (TextWriter *)writer;
    atomic_fetch_add(&w->rows, part->rows);
    return sequence_add_file(w->sequence, (FileRange){part->path, 0, part->size}, part->checksum,
                             diag);
}

static bool finish(Sink *sink, Diag *diag) {
    TextWriter *w = (TextWriter *)sink;
    Checksum checksum;
    TRY(sequence_flush(w->sequence, &checksum, diag));
    Builder tail = {.arena = w->arena};
    TextPart *part = w->target.part;
    if (!part && has_separator(w) && atomic_load(&w->rows))
        TRY(enclose_rows(w, &checksum, &tail, diag));
    if (!part && w->target.gzip) gzip_add_trailer(&tail, checksum);
    TRY(sequence_finish(w->sequence, builder_str(&tail), &sink->bytes_written, diag));
    sink->rows_written = atomic_load(&w->rows);
    sink->files_written = 1;
    if (part) *part = (TextPart){w->target.path, sink->rows_written, sink->bytes_written, checksum};
    arena_close(w->arena);
    return true;
}

// All that comes before the first row.
static bool make_head(TextWriter *w, OutputPiece *head, Diag *diag) {
    TRY(open_workspace(w, &w->workspaces[0], diag));
    Workspace *space = w->workspaces[0];
    if (w->target.dialect.header) row_formatter_add_header(space->formatter, &space->text);
    TRY(!space->formatter || row_formatter_check(space->formatter, diag));
    OutputPiece header = take_piece(space, false);
    Builder bytes = {.arena = w->arena};
    if (w->target.gzip) gzip_add_header(&bytes);
    builder_add(&bytes, header.bytes);
    *head = (OutputPiece){builder_str(&bytes), header.checksum};
    close_workspace(w, 0);
    return true;
}

static bool check_target(Arena *arena, const TextTarget *target, Diag *diag) {
    Str pattern = target->dialect.time_pattern;
    if (!pattern_format_timestamp(&(Builder){.arena = arena}, 0, pattern)) {
        diag_set(diag, E_BAD_ARGUMENT, NOWHERE, "dateTimeFormat %s is not a valid format",
                 diag_show(pattern).text);
        diag_hint(diag, "Use a .NET date and time format, such as \"s\" or \"yyyy-MM-dd HH:mm\".");
        return false;
    }
    EACH (column, target->columns) {
        if (column->type.kind == TYPE_NULL || type_is_storable(column->type)) continue;
        return FAIL(diag, E_TYPE_MISMATCH, NOWHERE, "a text file cannot hold column '%.*s', a %s",
                    STR_ARG(column->name), type_name(column->type));
    }
    return true;
}

bool text_writer_open(Arena *arena, Runtime *runtime, const TextTarget *target, Sink **out,
                      Diag *diag) {
    TRY(target->markup || check_target(arena, target, diag));
    TextWriter *w = NEW(arena, TextWriter);
    *w = (TextWriter){.sink = {.write = write_batch, .finish = finish},
                      .runtime = runtime,
                      .target = *target,
                      .arena = arena_open(arena),
                      .workspaces = NEW_ARRAY(arena, Workspace *, runtime->threads)};
    arena_defer(w->arena, close_workspaces, w);
    OutputPiece head = {.bytes = STR("")};
    TRY(target->part || make_head(w, &head, diag));
    w->sequence = sequence_open(w->arena, runtime, target->store, target->path, head, target->part);
    *out = &w->sink;
    return true;
}
