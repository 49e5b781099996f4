// The rows of a bulk load (MS-TDS 2.2.6.1), as a source.
#include "tds/reply.h"
#include "tds/requests.h"

enum { MOST_COLUMNS = 4096, BATCH_TEXT_BYTES = 8 << 20, GUESSED_ROWS = 100000 };

typedef struct {
    Source source;
    Reader *reader;
    WireType *wires;
    int *places;        // Of each column in a batch, or -1.
    Arena *text;        // Of one batch.
    size_t text_bytes;  // In it.
    bool ended;
    void (*on_end)(void *);
    void *context;
} Bulk;

// An incomplete load must fail, so that none of it is kept.
static bool check_message(const Reader *reader, Diag *diag) {
    return (!reader->fault && !(reader->channel->status & PACKET_WITHDRAWS)) ||
           FAIL(diag, E_CANCELLED, NOWHERE, "the client broke off the bulk load");
}

// A text, ntext or image has a pointer and a time before it, and no pointer if it is null.
static bool take_pointer(Reader *reader) {
    size_t size = take_number(reader, 1);
    if (size) take_bytes(reader, size + sizeof(uint64_t));
    return size;
}

static bool read_row(Bulk *bulk, Batch *batch, Diag *diag) {
    for (size_t i = 0; i < bulk->source.columns.count; i++) {
        const WireType *wire = &bulk->wires[i];
        Value value;
        if (wire->framing == FRAME_LONG && !take_pointer(bulk->reader)) {
            value = value_null(wire->type);
        } else if (!take_value(bulk->reader, wire, bulk->text, &value, diag)) {
            Diag cause = *diag;
            return FAIL_AS(cause.number, diag, cause.code, NOWHERE, "%s, in column %zu of row %llu",
                           cause.message, i + 1, (unsigned long long)bulk->source.rows_read + 1);
        }
        if (!value.null && type_has_cells(value.type)) bulk->text_bytes += value.text.len;
        if (bulk->text_bytes > BATCH_TEXT_BYTES + MOST_REQUEST_BYTES)
            return reader_fail(bulk->reader, "a row is too large");
        if (bulk->places[i] >= 0) vector_set(&batch->columns[bulk->places[i]], batch->rows, &value);
    }
    bulk->source.rows_read++;
    batch->rows++;
    return true;
}

// FreeTDS leaves out the DONE.
static bool take_row_start(Bulk *bulk) {
    enum { MOST_DONE_BYTES = 12 };
    Reader *reader = bulk->reader;
    uint64_t token = reader_has(reader, 1) ? take_number(reader, 1) : TOKEN_DONE;
    if (token == TOKEN_ROW) return true;
    if (token != TOKEN_DONE || reader_has(reader, MOST_DONE_BYTES + 1))
        reader_fail(reader, "a bulk load has something else than rows");
    bulk->ended = true;
    if (!reader->fault) bulk->on_end(bulk->context);
    return false;
}

static bool read_rows(Source *source, void *lane, Batch *batch, int64_t *split, Diag *diag) {
    (void)lane;
    Bulk *bulk = (Bulk *)source;
    arena_reset(bulk->text);
    bulk->text_bytes = batch->rows = *split = 0;
    bool ok = true;
    while (ok && !bulk->ended && batch->rows < BATCH_ROWS && bulk->text_bytes < BATCH_TEXT_BYTES &&
           take_row_start(bulk))
        ok = read_row(bulk, batch, diag);
    return check_message(bulk->reader, diag) && ok;
}

static void *open_lane(Source *source, Ints wanted) {
    Bulk *bulk = (Bulk *)source;
    for (size_t i = 0; i < source->columns.count; i++) bulk->places[i] = ints_find(wanted, (int)i);
    return bulk;
}

static bool finish(Source *source, Diag *diag) {
    return check_message(((Bulk *)source)->reader, diag);
}

// The column is of any length, so that the table's type decides what is too long.
static bool take_column(Reader *reader, Arena *arena, WireType *wire, Column *out, Diag *diag) {
    take_bytes(reader, sizeof(uint32_t) + sizeof(uint16_t));  // Its alias type and flags.
    TRY(take_wire_type(reader, wire, diag));
    if (wire->type.kind == TYPE_NULL) return fail_unsupported(diag, NOWHERE, "sql_variant columns");
    if (wire->framing == FRAME_LONG) take_text(reader, 2, arena);  // Its table.
    *out = (Column){take_text(reader, 1, arena), .type = type_nullable(wire->type, true)};
    if (tsql_has_length(out->type)) {
        out->type.length = 0;
        out->type.flavor &= ~FLAVOR_FIXED;
    }
    return true;
}

bool bulk_source_open(Arena *arena, Reader *reader, void (*on_end)(void *), void *context,
                      Source **out, Diag *diag) {
    size_t count = take_number(reader, 1) == TOKEN_COLUMNS ? take_number(reader, 2) : 0;
    if (!count || count > MOST_COLUMNS)
        reader_fail(reader, "a bulk load has no columns, or too many");
    TRY(check_message(reader, diag));
    Bulk *bulk = NEW(arena, Bulk);
    *bulk = (Bulk){.source = {.estimated_rows = GUESSED_ROWS,
                              .most_lanes = 1,
                              .open_lane = open_lane,
                              .read = read_rows,
                              .finish = finish},
                   .reader = reader,
                   .wires = NEW_ARRAY(arena, WireType, count),
                   .places = NEW_ARRAY(arena, int, count),
                   .text = arena_open(arena),
                   .on_end = on_end,
                   .context = context};
    for (size_t i = 0; i < count; i++)
        TRY(take_column(reader, arena, &bulk->wires[i], PUSH(arena, &bulk->source.columns), diag));
    *out = &bulk->source;
    return check_message(reader, diag);
}
