#include "text/advice/layout.h"

#include <ctype.h>

#include "text/advice/options.h"
#include "text/infer/sniff.h"

enum { SAMPLE_BYTES = 32 << 10, SAMPLE_ROWS = 40, NO_ROW = -1 };

typedef struct {
    const TextInput *input;
    const TextDialect *dialect;
    int64_t bad_line;  // 0 if no row failed.
    TextSample sample;
    Strs names;            // Of the columns that the fields fill.
    bool in_order;         // They fill them one after another.
    Reading stated, best;  // `best` differs only by a better delimiter.
    Diag *finding;
} Layout;

static bool holds(Str text, Str part) { return memmem(text.ptr, text.len, part.ptr, part.len); }

static Str skip_punctuation(Str text) {
    while (text.len && isascii(text.ptr[0]) && !isalnum(text.ptr[0]))
        text = str_slice(text, 1, text.len);
    return text;
}

// "Order ID" names order_id.
static bool names_column(Str field, Str name) {
    for (size_t matched = 0;; matched++) {
        field = skip_punctuation(field);
        name = skip_punctuation(name);
        if (!field.len || !name.len) return matched && field.len == name.len;
        TRY(tolower((uint8_t)field.ptr++[0]) == tolower((uint8_t)name.ptr++[0]));
        field.len--, name.len--;
    }
}

static int column_named(const Layout *l, Str field, size_t likely) {
    if (!field.len || isdigit((uint8_t)field.ptr[0])) return -1;
    if (likely < l->names.count && names_column(field, l->names.items[likely])) return (int)likely;
    for (size_t i = 0; i < l->names.count; i++) {
        if (names_column(field, l->names.items[i])) return (int)i;
    }
    return -1;
}

// The first row that names most of the columns.
static int64_t named_row(const Layout *l) {
    EACH (row, l->best.rows) {
        size_t named = 0;
        for (size_t i = 0; i < row->fields.count; i++)
            named += column_named(l, row->fields.items[i], i) >= 0;
        if (2 * named > l->names.count) return row - l->best.rows.items;
    }
    return NO_ROW;
}

// Columns that were inferred from a title have its words for names.
static int64_t rows_above_data(const Layout *l) {
    int64_t named = named_row(l), start = (int64_t)table_start(&l->best);
    HeaderVotes votes = header_votes(&l->best, (size_t)start);
    bool is_header = votes_are_for_header(votes);
    bool explains = l->bad_line && (l->bad_line <= start + is_header || l->dialect->header);
    if (named >= start || (named != NO_ROW && !l->dialect->header && !is_header)) return named + 1;
    if (is_header && (start || explains)) return start + 1;
    if (!explains || (l->dialect->header && votes.values)) return (int64_t)l->best.first_row;
    return start + l->dialect->header;
}

// Blank lines before a header don't count as it.
static int64_t rows_skipped(const Layout *l) {
    size_t rows = (size_t)l->dialect->skip_rows;
    while (l->dialect->header && rows <= l->best.rows.count &&
           !l->best.rows.items[rows - 1].fields.count)
        rows++;
    return (int64_t)rows;
}

static bool finds_json(Layout *l) {
    TRY(l->bad_line && l->input->width != 1 && sample_is_json(&l->sample));
    diag_set(l->finding, E_BAD_ROW, NOWHERE, "the file looks like JSON");
    hint_add(l->finding, l->dialect->syntax == SYNTAX_EXTRACT
                             ? "Use new JsonExtractor()."
                             : "Read it into one column with OPENROWSET, FIELDTERMINATOR = '0x0B', "
                               "FIELDQUOTE = '0x0B' and ROWTERMINATOR = '0x0B', and use OPENJSON.");
    return true;
}

static bool finds_other_row_ends(Layout *l) {
    Str text = l->sample.text, end = l->dialect->row_delimiter;
    TRY(str_is(end, "\n") || str_is(end, "\r") || str_is(end, "\r\n"));
    if (!holds(text, end) && (holds(text, STR("\n")) || holds(text, STR("\r")))) {
        diag_set(l->finding, E_BAD_ROW, NOWHERE, "the lines have another end, and make one row");
    } else {
        Columns columns = l->input->columns;
        bool ends_in_text =
            columns.count && columns.items[columns.count - 1].type.kind == TYPE_STRING;
        const char *first = memchr(text.ptr, end.ptr[0], text.len);
        TRY(end.len == 1 && first && first > text.ptr && (first[-1] == '\r' || first[1] == '\n'));
        TRY(l->bad_line ? l->bad_line <= l->dialect->skip_rows + 2 : ends_in_text);
        TRY(first[0] == '\r' || first[-1] == '\r');
        diag_set(l->finding, E_BAD_ROW, NOWHERE,
                 "the lines end in CRLF, so a field keeps half of it");
    }
    advise_usual_row_ends(l->dialect, l->finding);
    return true;
}

// A script that reads whole lines gives a delimiter that no file has, and not a usual one.
static bool is_better_delimiter(const Layout *l, const Reading *other) {
    Str stated = l->dialect->delimiter, found = other->dialect.delimiter;
    size_t width = (size_t)MAX(l->input->width, 0);
    TRY(other->width > 1 && !str_equal(stated, found) && !sample_is_json(&l->sample));
    if (l->stated.width != width && other->width == width) return true;
    TRY(stated.len == 1 && memchr(",;|\t", stated.ptr[0], 4));
    if (l->sample.separator || (l->bad_line && width > 1 && l->stated.width == 1)) return true;
    TRY(!misfits_in_table(other) && other->rows.count > 1);
    if (l->stated.width <= 1) return true;
    // Decimal commas split the rows of a file with semicolons, and not its header.
    bool is_even = !misfits_in_table(&l->stated) && table_start(&l->stated) <= table_start(other);
    TRY(str_is(stated, ",") && !str_is(found, "|"));
    if (!is_even) return l->stated.width != width;
    // A header that only commas split stands above fields that hold lists.
    return other->width >= l->stated.width && table_start(&l->stated) == table_start(other);
}

static bool finds_other_delimiter(Layout *l) {
    Reading other = sniff_reading(&l->sample, l->dialect, (size_t)MAX(l->input->width, 0));
    TRY(is_better_delimiter(l, &other));
    l->best = other;
    char delimiter = other.dialect.delimiter.ptr[0];
    diag_set(l->finding, E_BAD_ROW, NOWHERE, "the file seems to have %zu fields, separated by %s",
             other.width, show_delimiter(l->dialect->syntax, delimiter).text);
    advise_delimiter(l->dialect, delimiter, l->finding);
    int64_t above = rows_above_data(l);
    if (above > rows_skipped(l)) advise_skipping(l->dialect, above, l->finding);
    return true;
}

static bool finds_unskipped_rows(Layout *l) {
    int64_t above = rows_above_data(l);
    TRY(above > rows_skipped(l) && (l->bad_line <= above || l->dialect->header));
    if (l->dialect->header) {
        diag_set(l->finding, E_BAD_ROW, NOWHERE, "the header seems to be row %lld, below a title",
                 (long long)above);
    } else if (above == 1) {
        diag_set(l->finding, E_BAD_ROW, NOWHERE,
                 "row 1 seems to be a title or a header, and is read as data");
    } else {
        diag_set(l->finding, E_BAD_ROW, NOWHERE,
                 "rows 1 to %lld seem to be a title and a header, and are not all skipped",
                 (long long)above);
    }
    advise_skipping(l->dialect, above, l->finding);
    return true;
}

static bool finds_other_order(Layout *l) {
    int64_t named = named_row(l);
    TRY(l->in_order && named != NO_ROW);
    Strs fields = l->best.rows.items[named].fields;
    Builder order = {.arena = l->sample.arena};
    size_t moved = 0;
    for (size_t i = 0; i < fields.count; i++) {
        int column = column_named(l, fields.items[i], i);
        moved += column >= 0 && column != (int)i;
        builder_format(&order, "%s%s", i ? ", " : "",
                       column < 0 ? diag_show(fields.items[i]).text
                                  : str_to_c(order.arena, l->names.items[column]));
    }
    bool is_misfit = l->bad_line && l->input->width > 0 && fields.count != l->names.count &&
                     fields.items[fields.count - 1].len;
    TRY(moved >= 2 || is_misfit);
    diag_set(l->finding, E_BAD_ROW, NOWHERE, "the header has %s, and fields are read by position",
             fields.count == l->names.count ? "the columns in another order" : "other columns");
    hint_add(l->finding, "%s in the file's order: %.*s.",
             l->dialect->syntax == SYNTAX_COPY ? "List the columns after the table's name"
                                               : "Declare the columns",
             STR_ARG(order));
    return true;
}

static bool finds_skipped_data(Layout *l) {
    TRY(!l->bad_line && l->dialect->skip_rows == 1 && l->best.rows.count > 1 &&
        l->best.rows.items[0].fields.count == l->best.width && !l->best.first_row);
    HeaderVotes votes = header_votes(&l->best, 0);
    TRY(!votes.names && votes.values && (l->input->width == HEADER_WIDTH || named_row(l) != 0));
    diag_set(l->finding, E_BAD_ROW, NOWHERE, "row 1 is taken for a header, but looks like data");
    advise_skipping(l->dialect, 0, l->finding);
    return true;
}

static bool finds_second_header(Layout *l) {
    int64_t above = rows_skipped(l);
    TRY(!l->bad_line && above && labels_numbers(&l->best, (size_t)above));
    diag_set(l->finding, E_BAD_ROW, NOWHERE,
             "row %lld seems to hold units or a second header, and is read as data",
             (long long)above + 1);
    hint_add(l->finding, "Leave one row of names above the data.");
    return true;
}

static bool finds_blank_after_delimiter(Layout *l) {
    const TextDialect *d = l->dialect;
    size_t above = (size_t)rows_skipped(l);
    TRY(!l->bad_line && str_is(d->delimiter, ",") && above && above < l->best.rows.count);
    Strs names = l->best.rows.items[above - 1].fields;
    for (size_t i = 1; i < names.count; i++) TRY(str_starts_with(names.items[i], STR(" ")));
    Strs values = l->best.rows.items[above].fields;
    TRY(names.count > 1 && values.count > 1 &&
        str_starts_with(values.items[values.count - 1], STR(" ")));
    diag_set(l->finding, E_BAD_ROW, NOWHERE, "fields keep the blank that follows each comma");
    advise_comma_and_blank(d, l->finding);
    return true;
}

// Only an external table has no quote unless it asks for one.
static bool finds_kept_quotes(Layout *l) {
    TRY(!l->bad_line && l->dialect->syntax == SYNTAX_TABLE && !l->dialect->quoting);
    for (size_t i = (size_t)l->dialect->skip_rows; i < l->best.rows.count; i++) {
        EACH (field, l->best.rows.items[i].fields) {
            if (field->len < 2 || field->ptr[0] != '"' || !str_ends_with(*field, STR("\"")))
                continue;
            diag_set(l->finding, E_BAD_ROW, NOWHERE, "fields keep the quotes around them");
            advise_quoting(l->dialect, true, l->finding);
            return true;
        }
    }
    return false;
}

typedef bool Finder(Layout *l);
static Finder *const finders[] = {
    finds_json,           finds_other_row_ends,        finds_other_delimiter,
    finds_unskipped_rows, finds_other_order,           finds_skipped_data,
    finds_second_header,  finds_blank_after_delimiter, finds_kept_quotes};

static bool inspect(Layout *l, const TextFile *file) {
    const TextInput *input = l->input;
    TRY(sample_file(&l->sample, input->store, file, l->dialect->code_page, SAMPLE_BYTES,
                    l->finding));
    l->in_order = true;
    for (size_t i = 0; i < input->columns.count; i++) {
        ColumnOrigin origin = input_origin(input, i);
        if (origin.kind == FROM_FILE) continue;
        l->in_order &= origin.kind == FROM_FIELD && origin.index == (int)l->names.count;
        APPEND(l->sample.arena, &l->names, input->columns.items[i].name);
    }
    l->best = l->stated = sample_read(&l->sample, l->dialect);
    if (input->purpose == READ_SNIFFED && !l->bad_line) return finds_second_header(l);
    for (size_t i = 0; i < COUNT_OF(finders); i++) {
        if (finders[i](l)) return true;
    }
    return false;
}

static bool find_misfit(Runtime *runtime, const TextInput *input, const TextFile *file,
                        int64_t bad_line, Diag *out) {
    Layout l = {input, &input->dialect, bad_line,
                .sample = {arena_open(NULL), runtime, .most_rows = SAMPLE_ROWS}, .finding = out};
    bool found = inspect(&l, file);
    arena_close(l.sample.arena);
    return found;
}

bool layout_explains(Runtime *runtime, const TextInput *input, const TextFile *file, int64_t line,
                     Diag *diag) {
    Diag finding;
    TRY(find_misfit(runtime, input, file, line, &finding));
    diag_hint(diag, "%c%s. %s", toupper(finding.message[0]), finding.message + 1, finding.hint);
    return true;
}

bool layout_doubts(Runtime *runtime, const TextInput *input, const TextFile *file, Diag *out) {
    return find_misfit(runtime, input, file, 0, out);
}
