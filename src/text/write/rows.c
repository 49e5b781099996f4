#include "text/write/rows.h"

struct RowFormatter {
    Columns columns;
    TextDialect dialect;
    Speller *spell;
    Cpu cpu;
    Quoter text_quoter, value_quoter;
    const Quoter **quoters;  // For each column; null where nothing can need protecting.
    Fields *fields;
    QuoteScratch scratch;
    const Column *unsafe_column;  // Of the first value that would be misread.
    Shown unsafe_value;
};

static const Quoter *pick_quoter(const RowFormatter *f, Type type, RowStyle style) {
    bool is_text = tsql_is_text(type) || (type.kind == TYPE_CHAR && f->dialect.char_as_text);
    const Quoter *quoter = is_text ? &f->text_quoter : &f->value_quoter;
    const char *alphabet = style.alphabet(type, &f->dialect);
    return (alphabet ? quoter_minds(quoter, alphabet) : quoter->special_count) ? quoter : NULL;
}

RowFormatter *row_formatter_open(Arena *arena, Columns columns, const TextDialect *dialect,
                                 RowStyle style, Cpu cpu) {
    assert(columns.count && dialect->delimiter.len);
    RowFormatter *f = NEW(arena, RowFormatter);
    *f = (RowFormatter){
        .columns = columns,
        .dialect = *dialect,
        .spell = style.spell,
        .cpu = cpu,
        .text_quoter = quoter_make(dialect, dialect->quoting ? style.text_rule : QUOTE_NEVER, cpu),
        .value_quoter = quoter_make(dialect, dialect->quoting ? QUOTE_IF_NEEDED : QUOTE_NEVER, cpu),
        .quoters = NEW_ARRAY(arena, const Quoter *, columns.count),
        .fields = NEW_ARRAY(arena, Fields, columns.count),
        .scratch = {.masks.arena = arena, .spare.arena = arena},
    };
    if (!dialect->row_delimiter.len) f->dialect.row_delimiter = STR("\r\n");
    for (size_t i = 0; i < columns.count; i++) {
        f->quoters[i] = pick_quoter(f, columns.items[i].type, style);
        f->fields[i].bytes.arena = arena;
    }
    return f;
}

static void spell_and_quote(RowFormatter *f, const Vector *vector, Tile tile, const Quoter *quoter,
                            Fields *out) {
    f->spell(vector, tile, &f->dialect, f->cpu, out);
    if (!quoter) return;
    const Str *unsafe = quoter_find_unsafe(quoter, out, &f->scratch);
    if (unsafe && !f->unsafe_column) {
        f->unsafe_column = &f->columns.items[out - f->fields];
        f->unsafe_value = diag_show(*unsafe);
    }
    quoter_apply(quoter, out, &f->scratch);
}

static void join(const RowFormatter *f, Builder *out) {
    fields_join(f->fields, f->columns.count, f->dialect.delimiter, f->dialect.row_delimiter, out);
}

void row_formatter_add_header(RowFormatter *f, Builder *out) {
    for (size_t i = 0; i < f->columns.count; i++) {
        Cell name = cell_make(f->columns.items[i].name);
        Vector vector = {.type = TYPE(STRING), .data = &name};
        spell_and_quote(f, &vector, (Tile){.count = 1}, &f->text_quoter, &f->fields[i]);
    }
    join(f, out);
}

void row_formatter_add_tile(RowFormatter *f, const Batch *batch, Tile tile, Builder *out) {
    assert(batch->column_count == f->columns.count);
    for (size_t i = 0; i < f->columns.count; i++) {
        spell_and_quote(f, &batch->columns[i], tile, f->quoters[i], &f->fields[i]);
    }
    join(f, out);
}

bool row_formatter_check(const RowFormatter *f, Diag *diag) {
    if (!f->unsafe_column) return true;
    bool quoting = f->dialect.quoting;
    diag_set(diag, E_BAD_ROW, NOWHERE, "cannot write %s in column %.*s: %s", f->unsafe_value.text,
             STR_ARG(f->unsafe_column->name),
             quoting ? "its end would be read as part of the closing STRING_DELIMITER"
                     : "it holds the FIELD_TERMINATOR or a line end, and no quote protects it");
    diag_hint(diag, "Give the file format STRING_DELIMITER = '\"', or write Parquet.");
    return false;
}

size_t row_formatter_bytes(const RowFormatter *f) {
    size_t size = f->scratch.masks.capacity + f->scratch.spare.capacity;
    for (size_t i = 0; i < f->columns.count; i++) {
        size += sizeof(Fields) + f->fields[i].bytes.capacity;
    }
    return size;
}
