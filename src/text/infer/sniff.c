#include "text/infer/sniff.h"

#include <ctype.h>

#include "text/infer/peek.h"
#include "text/read/bad_row.h"

enum { SAMPLE_ROWS = 200, SAMPLE_FILES = 8, SAMPLE_BYTES = 512, MOST_TITLE_ROWS = 20 };

// The likeliest to be data comes last, since the first of equals wins.
static const char *const delimiters[] = {"\x1F", "\x01", "\t", "|", ";", ","};

typedef struct {
    Arena *arena;
    Runtime *runtime;
    TextInput input;  // Of one file.
} Sniffer;

// What one dialect makes of the file's start.
typedef struct {
    TextDialect dialect;
    PeekedRows rows;
    size_t width, fitting, misfitting;
} Reading;

static bool find_code_page(Sniffer *s, Diag *diag) {
    InFile *file;
    Decoder *decoder;
    DecodedPiece piece;
    char start[SAMPLE_BYTES];
    int *code_page = &s->input.dialect.code_page;
    TRY(store_open_file(s->input.store, s->input.files.items->path, s->arena, &file, diag) &&
        decoder_open(s->arena, file, *code_page, &decoder, diag) &&
        decoder_take(decoder, start, sizeof start, &piece, diag) &&
        piece_complete(file, piece, start, diag));
    *code_page = decoder_code_page(decoder);
    size_t zeros = 0;
    for (size_t i = 0; i < piece.size; i++) zeros += !start[i];
    if (4 * zeros > piece.size) *code_page = start[0] ? CODE_PAGE_UTF16 : CODE_PAGE_UTF16_BIG;
    return true;
}

static bool read_as(Sniffer *s, const char *delimiter, bool quoting, Reading *out, Diag *diag) {
    TextInput input = s->input;
    input.dialect.delimiter = str_from(delimiter);
    input.dialect.quoting = quoting;
    *out = (Reading){.dialect = input.dialect};
    TRY(peek_rows(s->arena, s->runtime, &input, SAMPLE_ROWS, &out->rows, diag));
    out->width = usual_width(out->rows);
    EACH (row, out->rows) {
        out->fitting += out->width && row->fields.count == out->width;
        out->misfitting += row->misquoted || (row->fields.count && row->fields.count != out->width);
    }
    return true;
}

static bool starts_as_number(Str text) {
    return text.len &&
           (is_digit_byte(text.ptr[0]) ||
            (text.len > 1 && strchr("-+.$", text.ptr[0]) && is_digit_byte(text.ptr[1])));
}

static bool is_usual_name(Str text) {
    static const char *const endings[] = {"name",        "id",       "code",  "type",  "date",
                                          "city",        "country",  "email", "title", "status",
                                          "description", "category", "key",   "value", "address"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        Str ending = str_from(endings[i]);
        if (!str_ends_with_fold(text, ending)) continue;
        const char *start = text.ptr + text.len - ending.len;
        if (start == text.ptr || !isalpha((uint8_t)start[-1]) ||
            (isupper((uint8_t)*start) && islower((uint8_t)start[-1])))
            return true;
    }
    return false;
}

// Above 0 if the row's field looks like the name of those below it, and below 0 if like one of
// them.
static int field_vote(const Reading *r, size_t row, size_t field) {
    Str first = trim_blanks(r->rows.items[row].fields.items[field]);
    if (!first.len || is_null_word(first)) return 0;
    if (starts_as_number(first)) return -1;
    size_t values = 0, numbers = 0, with_digits = 0, capitalized = 0, repeats = 0;
    for (const PeekedRow *below = r->rows.items + row + 1; below < r->rows.items + r->rows.count;
         below++) {
        Str text =
            below->fields.count == r->width ? trim_blanks(below->fields.items[field]) : STR("");
        if (!text.len || is_null_word(text)) continue;
        values++;
        numbers += starts_as_number(text);
        with_digits += has_digit(text);
        capitalized += isupper((uint8_t)text.ptr[0]) != 0;
        repeats += str_equal(text, first);
    }
    if (2 * numbers > values || (2 * with_digits > values && !has_digit(first))) return 3;
    if (is_usual_name(first)) return 2;
    if (repeats) return -1;
    return values && capitalized == values && islower((uint8_t)first.ptr[0]);
}

static int header_votes(const Reading *r, size_t row) {
    int votes = 0;
    if (row >= r->rows.count || r->rows.items[row].fields.count != r->width) return -1;
    for (size_t field = 0; field < r->width; field++) votes += field_vote(r, row, field);
    return votes;
}

// A spreadsheet pads its title with empty fields.
static bool may_be_title(const Reading *r, const PeekedRow *row) {
    size_t filled = 0;
    EACH (field, row->fields) filled += trim_blanks(*field).len > 0;
    return row->fields.count < r->width || (r->width > 1 && filled <= MAX(r->width / 3, 1));
}

// The first row of the table. Only a header shows that the rows above it are no data.
static size_t table_start(const Reading *r) {
    size_t blank = 0, start = 0;
    while (blank < r->rows.count && !r->rows.items[blank].fields.count &&
           !r->rows.items[blank].misquoted)
        blank++;
    while (start < MIN(r->rows.count, MOST_TITLE_ROWS) && may_be_title(r, &r->rows.items[start]))
        start++;
    return header_votes(r, start) > 0 ? start : blank;
}

// Rows above the table don't count against a reading.
static size_t misfits_in_table(const Reading *r) {
    size_t misfits = r->misfitting;
    for (size_t i = table_start(r); i-- > 0;) {
        const PeekedRow *row = &r->rows.items[i];
        misfits -= row->misquoted || (row->fields.count && row->fields.count != r->width);
    }
    return misfits;
}

// A header of one name over values such as 1,5 is one column.
static bool splits_well(const Reading *r) {
    size_t start = table_start(r);
    TRY(r->width > 1 && r->fitting > misfits_in_table(r));
    return r->width > 2 || r->rows.items[start].fields.count != 1;
}

static bool choose_reading(Sniffer *s, Reading *best, Diag *diag) {
    Reading single = {0};
    *best = (Reading){0};
    for (size_t i = 0; i < COUNT_OF(delimiters); i++) {
        for (int quoting = 1; quoting >= 0; quoting--) {
            Reading r;
            TRY(read_as(s, delimiters[i], quoting, &r, diag));
            bool is_better = !best->width || misfits_in_table(&r) < misfits_in_table(best);
            if (splits_well(&r) && is_better) *best = r;
            bool misquoted = false;
            EACH (row, r.rows) misquoted |= row->misquoted;
            if (r.width <= 1 && (!single.dialect.delimiter.len || !r.misfitting)) single = r;
            if (!misquoted) break;
        }
    }
    if (!best->width) *best = single;
    return best->dialect.delimiter.len || read_as(s, ",", true, best, diag);
}

// Data does not start each file with the same row.
static bool starts_another_file(Sniffer *s, const Reading *r, size_t row, TextFile *other,
                                bool *out, Diag *diag) {
    PeekedRows rows;
    TextInput input = {s->input.store, {other, 1, 1}, .dialect = r->dialect};
    TRY(peek_rows(s->arena, s->runtime, &input, row + 1, &rows, diag));
    *out = rows.count > row && rows.items[row].fields.count == r->width;
    for (size_t i = 0; *out && i < r->width; i++)
        *out = str_equal(rows.items[row].fields.items[i], r->rows.items[row].fields.items[i]);
    return true;
}

bool text_sniff(Arena *arena, Runtime *runtime, Store *store, TextFiles files, int code_page,
                Sniffed *out, Diag *diag) {
    TextFile *largest = files.items;
    for (size_t i = 0; i < MIN(files.count, SAMPLE_FILES) || (i < files.count && !largest->size);
         i++) {
        if (files.items[i].size > largest->size) largest = &files.items[i];
    }
    TextDialect dialect = {.code_page = code_page,
                           .rules = tsql_field_rules(arena, STR(""), STR(""))};
    Sniffer s = {arena, runtime, {store, {largest, 1, 1}, .dialect = dialect}};
    Reading r;
    TRY(find_code_page(&s, diag) && choose_reading(&s, &r, diag));
    size_t start = table_start(&r);
    int votes = header_votes(&r, start);
    bool header = votes > 0;
    if (!votes && files.count > 1)
        TRY(starts_another_file(&s, &r, start, &files.items[largest == files.items], &header,
                                diag));
    *out = (Sniffed){r.dialect, .may_have_header = !votes && !header};
    out->dialect.header = header;
    out->dialect.skip_rows = header ? (int64_t)start + 1 : 0;
    return true;
}
