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

static void warn_of_values(Runtime *runtime, const TextInput *input, const Column *column,
                           const ColumnNotes *notes) {
    const TextDialect *dialect = &input->dialect;
    Diag note;
    if (notes->nulled.count) {
        Str text = example_text(&notes->nulled);
        diag_set(&note, E_BAD_ROW, NOWHERE, "%s bad and read as null, such as %s",
                 counted(notes->nulled.count, "value").text, diag_show(text).text);
        advise_spelling(dialect, column, text, &note);
        warn_of_column(runtime, input->files, column->name, &note);
    }
    if (notes->zeroed.count) {
        diag_set(&note, E_BAD_ROW, NOWHERE, "%s read as %s, as CAST reads %s",
                 counted(notes->zeroed.count, "value").text,
                 tsql_is_temporal(column->type) ? "the start of 1900" : "0",
                 diag_show(example_text(&notes->zeroed)).text);
        diag_hint(&note, NULL_WORD_HINT);
        warn_of_column(runtime, input->files, column->name, &note);
    }
    if (notes->either_way.count && !notes->has_month_first && !states_date_order(dialect)) {
        Str text = example_text(&notes->either_way);
        diag_set(&note, E_BAD_ROW, NOWHERE,
                 "dates such as %s were read month first, and none shows that this is right",
                 diag_show(text).text);
        advise_date(dialect, column, text, &note);
        warn_of_column(runtime, input->files, column->name, &note);
    }
}

void warn_of_columns(Runtime *runtime, const TextInput *input, const Notes *notes) {
    for (size_t i = 0; i < input->columns.count; i++) {
        const Column *column = &input->columns.items[i];
        warn_of_lost_digits(runtime, input->files, column, notes->columns[i].rounded);
        if (notes->columns[i].is_wanted) warn_of_values(runtime, input, column, &notes->columns[i]);
    }
}

// Some of the files, for a warning.
typedef struct {
    const Cursor *first;
    size_t count;
} Culprits;

static void accuse(Culprits *culprits, const Cursor *cursor, bool guilty) {
    if (guilty && !culprits->count++) culprits->first = cursor;
}

static void warn_of_culprits(Runtime *runtime, Culprits culprits, const char *problem) {
    if (culprits.count)
        runtime_warn(runtime, "%.*s%s: %s", STR_ARG(culprits.first->file->path),
                     and_others(culprits.count), problem);
}

static void warn_of_missing_field(Runtime *runtime, const TextInput *input, const Cursor *cursors,
                                  size_t column) {
    Culprits lacking = {0};
    for (const Cursor *c = cursors; c < cursors + input->files.count; c++)
        accuse(&lacking, c, c->header && c->header->fields[column] == NO_FIELD);
    if (!lacking.count) return;
    runtime_warn(runtime, "%.*s%s: the header has no field %s, so that column is empty",
                 STR_ARG(lacking.first->file->path), and_others(lacking.count),
                 diag_show(input->columns.items[column].name).text);
}

// Files with the same header are taken to be alike.
static bool warn_of_layouts(Runtime *runtime, const TextInput *input, const Cursor *cursors) {
    uint64_t seen[MOST_INSPECTED_FILES];
    size_t count = 0;
    for (const Cursor *c = cursors; c < cursors + input->files.count && count < COUNT_OF(seen);
         c++) {
        uint64_t kind = c->header_hash + !c->rows_kept;
        bool is_new = c->decoded_size;
        for (size_t i = 0; i < count; i++) is_new &= seen[i] != kind;
        if (!is_new) continue;
        seen[count++] = kind;
        if (layout_warn(runtime, input, c->file)) return true;
    }
    return false;
}

static void warn_of_rejects(Runtime *runtime, Culprits culprits, uint64_t rows, const Diag *first,
                            bool with_hint) {
    if (!rows || !culprits.first) return;
    if (!first) {
        runtime_warn(runtime, "%.*s%s: %s misquoted or of the wrong width, and silent dropped %s",
                     STR_ARG(culprits.first->file->path), and_others(culprits.count),
                     counted(rows, "row").text, rows == 1 ? "it" : "them");
    } else if (first->message[0]) {
        with_hint &= first->hint[0] != 0;
        runtime_warn(runtime, "%s rejected; the first is %s%s%s", counted(rows, "row").text,
                     first->message, with_hint ? ". " : "", with_hint ? first->hint : "");
    }
}

static void warn_of_rows(Runtime *runtime, TextFiles files, uint64_t rows, const char *problem) {
    if (rows)
        runtime_warn(runtime, "%.*s%s: %s %s", STR_ARG(files.items[0].path),
                     and_others(files.count), counted(rows, "row").text, problem);
}

void warn_of_files(Runtime *runtime, const TextInput *input, const Cursor *cursors,
                   const Notes *notes, const Diag *first_reject) {
    Culprits rejecting = {0}, emptied = {0}, totalled = {0}, recoded = {0};
    uint64_t rejected = 0;
    for (const Cursor *c = cursors; c < cursors + input->files.count; c++) {
        rejected += c->rows_rejected;
        accuse(&rejecting, c, c->rows_rejected);
        accuse(&emptied, c, c->rows_rejected && !c->rows_kept && c->exhausted);
        accuse(&totalled, c, c->ends_with_total && !c->rows_rejected);
        accuse(&recoded, c, c->seems_utf8);
    }
    bool is_explained = warn_of_layouts(runtime, input, cursors);
    if (!first_reject) rejected -= notes->blank_lines;
    warn_of_rejects(runtime, rejecting, rejected, first_reject, !is_explained);
    warn_of_culprits(runtime, emptied, "every row of the file was rejected");
    warn_of_culprits(runtime, totalled, "the last row seems to be a total, and was read as data");
    if (recoded.count) {
        Diag note = {.hint = "the text seems to be UTF-8, and was read otherwise."};
        advise_encoding(&input->dialect, CODE_PAGE_UTF8, &note);
        warn_of_culprits(runtime, recoded, note.hint);
    }
    warn_of_rows(runtime, input->files, notes->vacant_rows,
                 "only separators, and read as empty fields");
    warn_of_rows(runtime, input->files, is_explained ? 0 : notes->ragged_rows,
                 "wider or narrower than the header, so values may be in the wrong column. A "
                 "value that holds the separator needs quotes.");
    for (size_t i = 0; i < input->columns.count; i++) {
        if (notes->columns[i].is_wanted) warn_of_missing_field(runtime, input, cursors, i);
    }
}
