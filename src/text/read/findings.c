// Carries what a reader of some files or ranges has found to the one that reviews them all.
#include "text/read/notes.h"

static void wire_examples(Wire *w, Examples *e) {
    Str text = example_text(e);
    WIRE_NUMBER(w, e->count);
    WIRE_NUMBER(w, e->is_telling);
    wire_str(w, &text);
    if (!wire_reads(w) || !text.len || !wire_check(w, text.len <= sizeof e->text)) return;
    memcpy(e->text, text.ptr, text.len);
    e->size = (uint8_t)text.len;
}

static void wire_column_notes(Wire *w, ColumnNotes *n) {
    WIRE_STRUCT(ColumnNotes, WIRE_NUMBER(w, n->is_wanted), WIRE_NUMBER(w, n->rounded),
                WIRE_AS(w, n->nulled, wire_examples), WIRE_AS(w, n->zeroed, wire_examples),
                WIRE_AS(w, n->either_way, wire_examples), WIRE_NUMBER(w, n->has_month_first));
}

void notes_findings(Wire *w, Notes *notes, size_t columns) {
    Notes n = wire_reads(w) ? (Notes){0} : *notes;
    WIRE_STRUCT(Notes, WIRE_ARRAY(w, n.columns, columns, wire_column_notes),
                WIRE_NUMBER(w, n.blank_lines), WIRE_NUMBER(w, n.vacant_rows),
                WIRE_NUMBER(w, n.ragged_rows));
    if (wire_reads(w) && wire_check(w, n.columns)) notes_merge(notes, &n, columns);
}

// What a review takes from a cursor.
typedef struct {
    size_t claimed;
    uint64_t decoded_size, rows_kept, rows_rejected, header_hash;
    bool exhausted, seems_utf8, ends_with_total;
    const Header *header;
} FileFindings;

static void wire_header(Wire *w, const Header **header, size_t columns) {
    Header *h = wire_pointer(w, header, sizeof *h);
    if (!h) return;
    WIRE_STRUCT(Header, WIRE_NUMBER(w, h->width), WIRE_ARRAY(w, h->fields, columns, wire_int));
}

// A file's ranges come in order, and only the first has skipped its header.
void cursor_findings(Wire *w, Cursor *c, size_t columns) {
    FileFindings f = {c->claimed,       c->decoded_size,    c->rows_kept,
                      c->rows_rejected, c->header_hash,     c->exhausted,
                      c->seems_utf8,    c->ends_with_total, c->header};
    WIRE_STRUCT(FileFindings, WIRE_NUMBER(w, f.claimed), WIRE_NUMBER(w, f.decoded_size),
                WIRE_NUMBER(w, f.rows_kept), WIRE_NUMBER(w, f.rows_rejected),
                WIRE_NUMBER(w, f.header_hash), WIRE_NUMBER(w, f.exhausted),
                WIRE_NUMBER(w, f.seems_utf8), WIRE_NUMBER(w, f.ends_with_total),
                WIRE_BY(f.header, wire_header(w, &f.header, columns)));
    if (!wire_reads(w)) return;
    c->exhausted = f.exhausted && (c->exhausted || !c->claimed);
    c->claimed += f.claimed;
    c->decoded_size += f.decoded_size;
    c->rows_kept += f.rows_kept;
    c->rows_rejected += f.rows_rejected;
    c->header_hash |= f.header_hash;
    c->seems_utf8 |= f.seems_utf8;
    c->ends_with_total = f.ends_with_total;
    if (!c->header) c->header = f.header;
    if (c->file->rows_read) *c->file->rows_read += f.rows_kept;
}
