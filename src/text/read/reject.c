// Extracts by T-SQL's rules. A bad row keeps its place while the batch is filled, so that every
// column stays on the quick path, and the gaps are closed at the end.
#include "text/read/bad_row.h"
#include "text/read/extract.h"

// The first thing that was found wrong with each row of a tile.
typedef struct {
    uint64_t rows;
    RefusedRow *of[TILE_ROWS];
} Faults;

// MOST_FIELDS if any will do.
static size_t required_width(const Extractor *e, const Cursor *cursor) {
    int width = e->input->width;
    if (width == HEADER_WIDTH) return cursor->header->width;
    return width == ANY_WIDTH ? MOST_FIELDS : (size_t)width;
}

static bool has_one_field(const Extractor *e, const Cursor *cursor) {
    if (cursor->header) return cursor->header->width == 1;
    return e->input->width == 1;
}

// Wording a fault takes longer than reading its row, and only a read's first one is ever shown.
static bool may_be_first(const Extractor *e) { return !e->tally.rejects.len; }

static void add_fault(Extractor *e, Faults *faults, size_t i, Str column, const Diag *diag) {
    faults->rows |= (uint64_t)1 << i;
    faults->of[i] =
        CLONE(e->values, (RefusedRow){.reject.column = column,
                                      .reject.reason = str_copy(e->values, str_from(diag->message)),
                                      .hint = str_copy(e->values, str_from(diag->hint))});
}

static void fault_shape(Extractor *e, const ScannedTile *tile, size_t i, size_t width,
                        Faults *faults) {
    if (!may_be_first(e) && !e->input->rejects.keep) {
        static const Diag unworded;
        add_fault(e, faults, i, STR(""), &unworded);
        return;
    }
    Diag diag;
    Str text =
        describe_bad_row(e->grammar, width, tile->chunk, tile->rows[i], tile->lines[i], &diag);
    add_fault(e, faults, i, STR(""), &diag);
    faults->of[i]->reject.row = text;
}

static void fault_total(Extractor *e, size_t i, Faults *faults) {
    Diag diag;
    diag_set(&diag, E_BAD_ROW, NOWHERE, "the last row seems to be a total");
    diag_hint(&diag, "Remove it, or read it as data by a query with declared columns.");
    add_fault(e, faults, i, STR(""), &diag);
}

static void fill_tile(Extractor *e, ScannedTile *tile, Faults *faults) {
    size_t count = 0, least = SIZE_MAX;
    bool is_strict = e->input->purpose != READ_AS_DECLARED;
    const Row *total = is_strict ? tile->chunk->total : NULL;
    for (ScannedRows *range; count < TILE_ROWS && (range = chunk_rows(tile->chunk));) {
        size_t width = required_width(e, tile->chunk->cursor);
        bool keeps_empty = has_one_field(e, tile->chunk->cursor);
        const Header *header = width == MOST_FIELDS ? tile->chunk->cursor->header : NULL;
        const Row *row = range->next;
        for (; count < TILE_ROWS && row != range->end; row++) {
            tile_set_row(tile, count, range, row);
            if (UNLIKELY(row->width <= 1) && !keeps_empty &&
                is_blank_line(e->grammar, tile->chunk->passage, row)) {
                e->notes.blank_lines++;
                continue;
            }
            if (UNLIKELY(tile_row_is_vacant(tile, count))) {
                e->notes.vacant_rows++;
                if (is_strict) continue;
            }
            if (UNLIKELY(row == total)) {
                fault_total(e, count, faults);
            } else if (UNLIKELY(width == MOST_FIELDS ? !row->width : row->width != width)) {
                fault_shape(e, tile, count, width, faults);
            } else if (header) {
                e->notes.ragged_rows += row->width != header->width;
            }
            least = MIN(least, row->width);
            count++;
        }
        range->next = row;
    }
    tile->count = count;
    tile->least_width = least;
}

static uint64_t with_leading_zero(const ScannedFields *fields) {
    uint64_t found = 0;
    for (size_t i = 0; i < fields->count; i++)
        found |= (uint64_t)has_leading_zero((Str){fields->text + fields->start[i], fields->size[i]})
                 << i;
    return found;
}

// Gives the fields that are left to `convert_field`.
static uint64_t convert_quickly(Extractor *e, const ScannedTile *tile, const ScannedFields *fields,
                                Marks marks, Vector *out) {
    const FieldRules *rules = e->grammar->dialect.rules;
    uint64_t all = bits_below(fields->count);
    if (!rules_take_plain(rules, out->type)) return all;
    uint64_t left = quick_convert(fields, out->type, e->grammar->cpu, out->data);
    if (rules->keeps_digits && type_is_number(out->type)) {
        left |= with_leading_zero(fields);
    } else if (left) {
        left = quick_convert_sql(fields, left, out->type, out->data);
    }
    left |= marks.null | marks.escaped | (out->type.kind == TYPE_STRING ? 0 : marks.doubled);
    for (uint64_t rest = marks.doubled & ~left; rest; rest &= rest - 1) {
        size_t i = __builtin_ctzll(rest);
        ((Cell *)out->data)[i] = cell_make(tile_field_text(tile, fields, marks, i));
    }
    return left | rules_fit(e->values, out, all & ~left);
}

static bool fill_empty(const ColumnTarget *target, Vector *out, size_t i, Diag *diag) {
    const Value *value = target->origin.if_empty;
    if (value && !value->null) {
        vector_set(out, i, value);
    } else if (out->type.nullable) {
        vector_set_null(out, i);
    } else {
        return FAIL(diag, E_BAD_ROW, NOWHERE, "the field is empty, but the column is NOT NULL");
    }
    return true;
}

static bool convert_field(Extractor *e, ColumnNotes *notes, const BadField *field, Vector *out,
                          size_t i, Diag *diag) {
    const FieldRules *rules = e->grammar->dialect.rules;
    Value value;
    if (!rules_convert(rules, e->values, field->text, out->type, &value, diag)) {
        if (may_be_first(e)) hint_at_reject(e->grammar, field, diag);
        return false;
    }
    bool is_temporal = tsql_is_temporal(out->type);
    if (is_temporal) note_date(notes, field->text);
    if ((is_temporal || tsql_is_numeric(out->type)) && !has_digit(field->text) &&
        (out->type.kind != TYPE_BOOL || trim_blanks(field->text).len <= 1))
        examples_add(&notes->zeroed, field->text, false);
    vector_set(out, i, &value);
    return true;
}

static void convert_column(Extractor *e, const ScannedTile *tile, size_t column, Vector *out,
                           Faults *faults) {
    const ColumnTarget *target = &e->targets[column];
    int place = target->origin.kind == FROM_HEADER ? tile->chunk->cursor->header->fields[column]
                                                   : target->origin.index;
    ScannedFields fields;
    Marks marks = tile_list_fields(tile, (size_t)place, out->type, &fields);
    bool is_text = tsql_is_text(out->type);
    uint64_t left = convert_quickly(e, tile, &fields, marks, out) & ~faults->rows;
    for (; left; left &= left - 1) {
        size_t i = __builtin_ctzll(left);
        Diag diag;
        bool ok;
        if (is_text ? marks.null >> i & 1 : !fields.size[i]) {
            ok = fill_empty(target, out, i, &diag);
        } else {
            BadField field = {&target->column, tile->lines[i],
                              .text = tile_field_text(tile, &fields, marks, i)};
            ok = convert_field(e, target->notes, &field, out, i, &diag);
        }
        if (!ok) add_fault(e, faults, i, target->column.name, &diag);
    }
}

static void tally_tile(Extractor *e, const ScannedTile *tile, const Faults *faults) {
    for (uint64_t rest = faults->rows; rest; rest &= rest - 1) {
        size_t i = __builtin_ctzll(rest);
        const Row *row = tile->rows[i];
        RefusedRow *refusal = faults->of[i];
        refusal->ordinal = e->tally.rows + i;
        refusal->reject.path = tile->chunk->cursor->file->path;
        refusal->reject.line = tile->lines[i];
        if (row_is_good(row))
            refusal->reject.row = row_bytes(
                (RowText){tile->chunk->passage.text.ptr, row->start, row->width, tile->ends[i]});
        if (!e->input->rejects.keep) refusal->reject.row.len = 0;
        tally_add(&e->tally, refusal);
        e->rows_rejected++;
    }
    e->tally.rows += tile->count;
}

// Leaves the bits of the rows that fall vacant set, as they arrived.
static void close_gaps(Vector *vector, size_t rows, const uint64_t *gaps) {
    size_t width = type_width(vector->type), kept = 0;
    char *data = vector->data;
    for (size_t row = 0; row < rows; row++) {
        bool null = vector_is_null(vector, row);
        if (null) vector->valid[row / 64] |= (uint64_t)1 << row % 64;
        if (gaps[row / TILE_ROWS] >> row % TILE_ROWS & 1) continue;
        if (null) vector_set_null(vector, kept);
        memmove(data + kept++ * width, data + row * width, width);
    }
}

static bool takes_field(const ColumnTarget *target, const Batch *batch) {
    return target->origin.kind != FROM_FILE && target_is_wanted(target, batch);
}

void extract_rejecting(Extractor *e, Chunk *chunk, Batch *batch) {
    size_t columns = e->input->columns.count;
    uint64_t gaps[BATCH_ROWS / TILE_ROWS], rejected_before = e->rows_rejected;
    ScannedTile tile = {e->grammar, chunk, .count = TILE_ROWS};
    for (; batch->rows < BATCH_ROWS && tile.count == TILE_ROWS; batch->rows += tile.count) {
        Faults faults;
        faults.rows = 0;
        fill_tile(e, &tile, &faults);
        for (size_t column = 0; column < columns && tile.count; column++) {
            if (!takes_field(&e->targets[column], batch)) continue;
            Vector out = target_tile(&e->targets[column], batch);
            convert_column(e, &tile, column, &out, &faults);
        }
        tally_tile(e, &tile, &faults);
        gaps[batch->rows / TILE_ROWS] = faults.rows;
    }
    size_t rows = batch->rows, rejected = e->rows_rejected - rejected_before;
    batch->rows = 0;
    for (size_t column = 0; column < columns && rejected; column++) {
        if (!takes_field(&e->targets[column], batch)) continue;
        Vector whole = target_tile(&e->targets[column], batch);
        close_gaps(&whole, rows, gaps);
    }
    batch->rows = rows - rejected;
}
