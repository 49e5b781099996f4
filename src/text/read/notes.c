#include "text/read/notes.h"

#include <stdio.h>

#include "text/advice/dates.h"
#include "text/advice/layout.h"
#include "text/advice/options.h"
#include "text/read/bad_row.h"
#include "text/read/reader.h"

enum { MOST_INSPECTED_FILES = 8 };

void note_date(ColumnNotes *notes, Str text) {
    if (notes->has_month_first) return;
    DateOrder order = date_order_of(text);
    notes->has_month_first = order == DATE_MONTH_FIRST;
    if (order == DATE_EITHER_WAY) examples_add(&notes->either_way, text, false);
}

void notes_merge(Notes *into, const Notes *other, size_t columns) {
    into->blank_lines += other->blank_lines;
    into->ragged_rows += other->ragged_rows;
    into->vacant_rows += other->vacant_rows;
    for (size_t i = 0; i < columns; i++) {
        ColumnNotes *sum = &into->columns[i], *part = &other->columns[i];
        sum->is_wanted |= part->is_wanted;
        sum->rounded += part->rounded;
        sum->has_month_first |= part->has_month_first;
        examples_merge(&sum->nulled, &part->nulled);
        examples_merge(&sum->zeroed, &part->zeroed);
        examples_merge(&sum->either_way, &part->either_way);
    }
}

static Shown counted(uint64_t count, const char *noun) {
    Shown shown;
    snprintf(shown.text, sizeof shown.text, "%llu %s%s", (unsigned long long)count, noun,
             count == 1 ? " was" : "s were");
    return shown;
}

static const char *and_others(size_t files) { return files > 1 ? " and other files" : ""; }

void warn_of_column(Runtime *runtime, TextFiles files, Str column, const Diag *note) {
    runtime_warn(runtime, "%.*s%s, column %.*s: %s%s%s", STR_ARG(files.items[0].path),
                 and_others(files.count), STR_ARG(column), note->message, note->hint[0] ? ". " : "",
                 note->hint);
}

void warn_of_lost_digits(Runtime *runtime, TextFiles files, const Column *column, uint64_t count) {
    if (!count) return;
    bool is_decimal = column->type.kind == TYPE_DECIMAL;
    Diag note;
    diag_set(&note, E_BAD_ROW, NOWHERE, "%s %s to %d decimal places", counted(count, "value").text,
             is_decimal ? "rounded" : "cut", is_decimal ? column->type.scale : 6);
    warn_of_column(runtime, files, column->name, &note);
}

static bool states_date_order(const TextDialect *dialect) {
    return dialect->rules && (dialect->rules->dates.order[0] || dialect->rules->dates.pattern.len);
}

// Some of the files.
typedef struct {
    const TextFile *first;
    size_t count;
} Culprits;

static Culprits all_files(const Review *r) {
    return (Culprits){r->input->files.items, r->input->files.count};
}

static void accuse(Culprits *culprits, const Cursor *cursor, bool guilty) {
    if (guilty && !culprits->count++) culprits->first = cursor->file;
}

static void warn_of_culprits(Runtime *runtime, Culprits culprits, const char *problem) {
    if (culprits.count)
        runtime_warn(runtime, "%.*s%s: %s", STR_ARG(culprits.first->path),
                     and_others(culprits.count), problem);
}

// For rows that are likely to be wrong. `column` may be empty.
static MUST_USE bool doubt(const Review *r, Culprits culprits, Str column, const Diag *note) {
    ReadPurpose purpose = r->input->purpose;
    Diag found;
    diag_set(&found, E_BAD_ROW, NOWHERE, "%.*s%s%s%.*s: %s", STR_ARG(culprits.first->path),
             and_others(culprits.count), column.len ? ", column " : "", STR_ARG(column),
             note->message);
    if (purpose == READ_AS_DECLARED) {
        runtime_warn(r->runtime, "%s%s%s", found.message, note->hint[0] ? ". " : "", note->hint);
        return true;
    }
    diag_set(r->diag, found.code, NOWHERE, "cannot %s %s", purpose == READ_LOADED ? "load" : "read",
             found.message);
    diag_hint(r->diag, "%s", note->hint);
    hint_add(
        r->diag, "To take the rows as they are, %s.",
        purpose == READ_LOADED ? "put them in a table, and load from that" : "declare the columns");
    return false;
}

static MUST_USE bool doubt_values(const Review *r, const Column *column, const ColumnNotes *notes) {
    const TextDialect *dialect = &r->input->dialect;
    Diag note;
    if (notes->nulled.count) {
        Str text = example_text(&notes->nulled);
        diag_set(&note, E_BAD_ROW, NOWHERE, "%s bad and read as null, such as %s",
                 counted(notes->nulled.count, "value").text, diag_show(text).text);
        advise_spelling(dialect, column, text, &note);
        warn_of_column(r->runtime, r->input->files, column->name, &note);
    }
    if (notes->zeroed.count) {
        diag_set(&note, E_BAD_ROW, NOWHERE, "%s read as %s, as CAST reads %s",
                 counted(notes->zeroed.count, "value").text,
                 tsql_is_temporal(column->type) ? "the start of 1900" : "0",
                 diag_show(example_text(&notes->zeroed)).text);
        diag_hint(&note, NULL_WORD_HINT);
        TRY(doubt(r, all_files(r), column->name, &note));
    }
    if (!notes->either_way.count || notes->has_month_first || states_date_order(dialect))
        return true;
    Str text = example_text(&notes->either_way);
    diag_set(&note, E_BAD_ROW, NOWHERE,
             "dates such as %s were read month first, and none shows that this is right",
             diag_show(text).text);
    advise_date(dialect, column, text, &note);
    hint_add(&note, "If the month comes first, state that likewise.");
    return doubt(r, all_files(r), column->name, &note);
}

// Older files may lack a column that came later. If all do, a load would blank what it has stored.
static MUST_USE bool doubt_missing_field(const Review *r, size_t column) {
    Culprits lacking = {0};
    size_t with_header = 0;
    for (const Cursor *c = r->cursors; c < r->cursors + r->input->files.count; c++) {
        with_header += c->header != NULL;
        accuse(&lacking, c, c->header && c->header->fields[column] == NO_FIELD);
    }
    if (!lacking.count) return true;
    Diag note;
    diag_set(&note, E_BAD_ROW, NOWHERE, "the header has no field %s, so that column is empty",
             diag_show(r->input->columns.items[column].name).text);
    if (r->input->purpose == READ_LOADED && lacking.count == with_header) {
        diag_hint(&note, "Name the columns as the header does.");
        return doubt(r, lacking, STR(""), &note);
    }
    warn_of_culprits(r->runtime, lacking, note.message);
    return true;
}

static MUST_USE bool review_columns(const Review *r) {
    const TextInput *input = r->input;
    for (size_t i = 0; i < input->columns.count; i++) {
        const Column *column = &input->columns.items[i];
        const ColumnNotes *notes = &r->notes->columns[i];
        warn_of_lost_digits(r->runtime, input->files, column, notes->rounded);
        if (!notes->is_wanted) continue;
        TRY(doubt_missing_field(r, i) && doubt_values(r, column, notes));
    }
    return true;
}

static bool header_has_no_column(const TextInput *input, const Cursor *cursor) {
    TRY(cursor->header && cursor->rows_kept);
    for (size_t i = 0; i < input->columns.count; i++) {
        OriginKind kind = input_origin(input, i).kind;
        TRY(kind == FROM_FILE || (kind == FROM_HEADER && cursor->header->fields[i] == NO_FIELD));
    }
    return true;
}

// Rows of nothing but nulls are no result that a script could rely on. `cause` may be null.
static MUST_USE bool refuse_header(const Review *r, const Cursor *cursor, const Diag *cause) {
    diag_set(r->diag, E_BAD_ROW, NOWHERE,
             "cannot read %.*s: its header has none of the columns%s%s",
             STR_ARG(cursor->file->path), cause ? ", as " : "", cause ? cause->message : "");
    diag_hint(r->diag, "%s", cause ? cause->hint : "Name the columns as the header does.");
    return false;
}

// Files with the same header are taken to be alike.
static MUST_USE bool doubt_layouts(const Review *r, bool *found) {
    uint64_t seen[MOST_INSPECTED_FILES];
    size_t count = 0, files = r->input->files.count;
    for (const Cursor *c = r->cursors; c < r->cursors + files && count < COUNT_OF(seen); c++) {
        uint64_t kind = c->header_hash + !c->rows_kept;
        bool is_new = c->decoded_size;
        for (size_t i = 0; i < count; i++) is_new &= seen[i] != kind;
        if (!is_new) continue;
        seen[count++] = kind;
        Diag note;
        *found = layout_doubts(r->runtime, r->input, c->file, &note);
        if (*found && header_has_no_column(r->input, c)) return refuse_header(r, c, &note);
        if (*found) return doubt(r, (Culprits){c->file, 1}, STR(""), &note);
    }
    return true;
}

static void warn_of_rejects(const Review *r, bool with_hint) {
    Culprits rejecting = {0}, emptied = {0};
    uint64_t rows = 0;
    for (const Cursor *c = r->cursors; c < r->cursors + r->input->files.count; c++) {
        rows += c->rows_rejected;
        accuse(&rejecting, c, c->rows_rejected);
        accuse(&emptied, c, c->rows_rejected && !c->rows_kept && c->exhausted);
    }
    const Diag *first = r->first_reject;
    if (!rejecting.count) return;
    if (!first) rows -= r->notes->blank_lines;
    if (rows && !first) {
        runtime_warn(r->runtime,
                     "%.*s%s: %s misquoted or of the wrong width, and silent dropped %s",
                     STR_ARG(rejecting.first->path), and_others(rejecting.count),
                     counted(rows, "row").text, rows == 1 ? "it" : "them");
    } else if (rows && first->message[0]) {
        with_hint &= first->hint[0] != 0;
        runtime_warn(r->runtime, "%s rejected; the first is %s%s%s", counted(rows, "row").text,
                     first->message, with_hint ? ". " : "", with_hint ? first->hint : "");
    }
    warn_of_culprits(r->runtime, emptied, "every row of the file was rejected");
}

static MUST_USE bool doubt_files(const Review *r) {
    Culprits totalled = {0}, recoded = {0};
    for (const Cursor *c = r->cursors; c < r->cursors + r->input->files.count; c++) {
        accuse(&totalled, c, c->ends_with_total && !c->rows_rejected);
        accuse(&recoded, c, c->seems_utf8);
        if (r->input->purpose == READ_LOADED && header_has_no_column(r->input, c))
            return refuse_header(r, c, NULL);
    }
    Diag note;
    diag_set(&note, E_BAD_ROW, NOWHERE, "the last row seems to be a total, and was read as data");
    TRY(!totalled.count || doubt(r, totalled, STR(""), &note));
    if (!recoded.count) return true;
    diag_set(&note, E_BAD_ROW, NOWHERE, "the text seems to be UTF-8, and was read otherwise");
    advise_encoding(&r->input->dialect, CODE_PAGE_UTF8, &note);
    return doubt(r, recoded, STR(""), &note);
}

static MUST_USE bool doubt_rows(const Review *r, bool is_explained) {
    Diag note;
    if (r->notes->vacant_rows) {
        bool skipped = r->input->purpose != READ_AS_DECLARED && r->input->dialect.rules;
        diag_set(&note, E_BAD_ROW, NOWHERE, "%s only separators, and %s",
                 counted(r->notes->vacant_rows, "row").text,
                 skipped ? "skipped" : "read as empty fields");
        if (skipped) warn_of_culprits(r->runtime, all_files(r), note.message);
        TRY(skipped || doubt(r, all_files(r), STR(""), &note));
    }
    if (is_explained || !r->notes->ragged_rows) return true;
    diag_set(&note, E_BAD_ROW, NOWHERE,
             "%s wider or narrower than the header, so values may be in the wrong column",
             counted(r->notes->ragged_rows, "row").text);
    diag_hint(&note, "A value that holds the separator needs quotes.");
    return doubt(r, all_files(r), STR(""), &note);
}

static Oddments oddments_of(const Review *r) {
    Culprits totalled = {0};
    for (const Cursor *c = r->cursors; c < r->cursors + r->input->files.count; c++)
        accuse(&totalled, c, c->ends_with_total);
    return (Oddments){r->notes->blank_lines, r->notes->vacant_rows, totalled.first};
}

bool review_read(const Review *r) {
    bool is_explained = false;
    TRY(doubt_layouts(r, &is_explained));
    if (r->input->survey) {
        *r->input->survey = oddments_of(r);
        return true;
    }
    warn_of_rejects(r, !is_explained);
    return doubt_files(r) && doubt_rows(r, is_explained) && review_columns(r);
}
