// U-SQL's rules, and what all rules share.
#include "text/read/extract.h"

#include <utf8proc.h>

#include "text/advice/layout.h"
#include "text/read/bad_row.h"

Extractor extractor_new(Arena *arena, const Chunker *chunker, const TextInput *input, Ints wanted) {
    ColumnTarget *targets = NEW_ARRAY(arena, ColumnTarget, input->columns.count);
    ColumnNotes *notes = NEW_ARRAY(arena, ColumnNotes, input->columns.count);
    for (size_t i = 0; i < input->columns.count; i++)
        targets[i] = (ColumnTarget){input->columns.items[i], input_origin(input, i), -1, &notes[i]};
    for (size_t i = 0; i < wanted.count; i++) {
        targets[wanted.items[i]].place = (int)i;
        notes[wanted.items[i]].is_wanted = true;
    }
    return (Extractor){chunker->runtime, &chunker->grammar, input,
                       targets,          arena_open(arena), .notes.columns = notes};
}

static bool explain(const Extractor *e, const Chunk *chunk, int64_t line, Diag *diag) {
    layout_explains(e->runtime, e->input, chunk->cursor->file, line, diag);
    return false;
}

// Takes good rows, and stops before a bad one unless it may be dropped.
static void fill_tile(Extractor *e, ScannedTile *tile) {
    size_t count = 0;
    for (ScannedRows *range; count < TILE_ROWS && (range = chunk_rows(tile->chunk));) {
        const Row *row = range->next;
        for (; count < TILE_ROWS && row != range->end && row_is_good(row); row++, count++)
            tile_set_row(tile, count, range, row);
        range->next = row;
        if (row == range->end || row_is_good(row)) continue;
        if (!e->grammar->dialect.silent) break;
        e->rows_rejected++;
        e->notes.blank_lines += is_blank_line(e->grammar, tile->chunk->passage, row);
        range->next++;
    }
    tile->count = count;
    e->notes.vacant_rows += tile_count_vacant(tile);
}

static ParseResult parse_field(const Extractor *e, Str text, Type type, Value *out) {
    if (type.kind != TYPE_CHAR || !e->grammar->dialect.char_as_text)
        return parse_value(e->values, text, type, out);
    int32_t point;
    ssize_t size = utf8proc_iterate((const uint8_t *)text.ptr, (ssize_t)text.len, &point);
    *out = value_integer(type, point);
    return size == (ssize_t)text.len && point <= UINT16_MAX ? PARSE_OK : PARSE_INVALID;
}

// For a field that the quick converter left. False if it is bad, which `field->result` explains.
static bool convert_field(Extractor *e, ColumnTarget *target, BadField *field, Vector *out,
                          size_t i) {
    Type type = target->column.type;
    bool null = field->is_null_escape || !field->text.len;
    if (!null) {
        Value value;
        field->result = parse_field(e, field->text, type, &value);
        target->notes->rounded += field->result == PARSE_ROUNDED;
        if (parse_succeeded(field->result)) {
            if (type.kind == TYPE_TIMESTAMP) note_date(target->notes, field->text);
            vector_set(out, i, &value);
            return true;
        }
        // A decimal may be too large only for tarn, and must not vanish for that.
        TRY(e->grammar->dialect.silent &&
            !(type.kind == TYPE_DECIMAL && field->result == PARSE_OVERFLOW));
        examples_add(&target->notes->nulled, field->text, has_digit(field->text));
    }
    TRY(type.nullable);
    vector_set_null(out, i);
    return true;
}

// A failure cuts the tile short, so that later columns report only earlier rows.
static bool convert_column(Extractor *e, ScannedTile *tile, ColumnTarget *target, Vector *out,
                           Diag *diag) {
    Type type = target->column.type;
    ScannedFields fields;
    Marks marks = tile_list_fields(tile, (size_t)target->origin.index, type, &fields);
    uint64_t left = quick_convert(&fields, type, e->grammar->cpu, out->data);
    for (left |= marks.null | marks.doubled | marks.escaped; left; left &= left - 1) {
        size_t i = __builtin_ctzll(left);
        if (!fields.size[i] && type.nullable && type.kind != TYPE_STRING) {
            vector_set_null(out, i);
            continue;
        }
        Str text = tile_field_text(tile, &fields, marks, i);
        if (type.kind == TYPE_STRING && !(marks.null >> i & 1)) {
            ((Cell *)out->data)[i] = cell_make(text);
            continue;
        }
        BadField field = {.column = &target->column,
                          .line = tile->lines[i],
                          .is_null_escape = marks.null >> i & 1,
                          .text = text};
        if (convert_field(e, target, &field, out, i)) continue;
        tile->count = i;
        return fail_bad_field(e->grammar, tile->chunk, &field, diag) ||
               explain(e, tile->chunk, field.line, diag);
    }
    return true;
}

Vector target_tile(const ColumnTarget *target, const Batch *batch) {
    const Vector *whole = &batch->columns[target->place];
    Type type = target->column.type;
    return (Vector){type, (char *)whole->data + batch->rows * type_width(type),
                    type.nullable ? whole->valid + batch->rows / TILE_ROWS : NULL};
}

static bool convert_tile(Extractor *e, ScannedTile *tile, const Batch *batch, Diag *diag) {
    bool ok = true;
    for (size_t column = 0; column < e->input->columns.count && tile->count; column++) {
        ColumnTarget *target = &e->targets[column];
        if (target->origin.kind == FROM_FILE) continue;
        Cell unwanted[TILE_ROWS];
        uint64_t unwanted_valid = 0;
        Vector out = {.type = target->column.type, .data = unwanted, .valid = &unwanted_valid};
        if (target_is_wanted(target, batch)) {
            out = target_tile(target, batch);
        } else if (out.type.kind == TYPE_STRING && out.type.nullable) {
            continue;
        }
        ok &= convert_column(e, tile, target, &out, diag);
    }
    return ok;
}

static bool extract_checking_all(Extractor *e, Chunk *chunk, Batch *batch, Diag *diag) {
    ScannedTile tile = {e->grammar, chunk, .count = TILE_ROWS,
                        .least_width = e->grammar->least_width};
    for (; batch->rows < BATCH_ROWS && tile.count == TILE_ROWS; batch->rows += tile.count) {
        fill_tile(e, &tile);
        TRY(convert_tile(e, &tile, batch, diag));
    }
    const ScannedRows *range = tile.count < TILE_ROWS ? chunk_rows(chunk) : NULL;
    if (!range) return true;
    int64_t line = range->first_line + range->next->line;
    describe_bad_row(e->grammar, e->grammar->width, chunk, range->next, line, diag);
    return fail_at(chunk->cursor->file->path, line, STR(""), diag) || explain(e, chunk, line, diag);
}

static void add_constants(const Extractor *e, const TextFile *file, Batch *batch) {
    for (size_t column = 0; column < e->input->columns.count; column++) {
        const ColumnTarget *target = &e->targets[column];
        if (target->origin.kind != FROM_FILE || !target_is_wanted(target, batch)) continue;
        input_add_constants(e->input, file, column, batch->columns[target->place], batch->rows);
    }
}

bool extract_batch(Extractor *e, Chunk *chunk, Batch *batch, Diag *diag) {
    arena_reset(e->values);
    batch->rows = 0;
    uint64_t rejected_before = e->rows_rejected;
    if (e->grammar->dialect.rules) {
        extract_rejecting(e, chunk, batch);
    } else {
        TRY(extract_checking_all(e, chunk, batch, diag));
    }
    if (e->rows_rejected > rejected_before)
        chunk->cursor->rows_rejected += e->rows_rejected - rejected_before;
    if (batch->rows) {
        chunk->cursor->rows_kept += batch->rows;
        const TextFile *file = chunk->cursor->file;
        add_constants(e, file, batch);
        if (file->rows_read) *file->rows_read += batch->rows;
    }
    return !chunk->invalid_line || chunk_rows(chunk) || fail_bad_encoding(e->grammar, chunk, diag);
}
