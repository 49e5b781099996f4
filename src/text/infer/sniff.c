#include "text/infer/sniff.h"

#include <ctype.h>

#include "text/read/bad_row.h"

enum { SAMPLE_ROWS = 200, SAMPLE_FILES = 8, SAMPLE_BYTES = 4 << 20, MOST_TITLE_ROWS = 20 };

// The likeliest to be data comes last, since the first of equals wins.
static const char delimiters[] = "\x1F\x01\t|;,";

static bool starts_as_number(Str text) {
    return text.len &&
           (is_digit_byte(text.ptr[0]) ||
            (text.len > 1 && strchr("-+.$", text.ptr[0]) && is_digit_byte(text.ptr[1])));
}

// A spreadsheet may have a column for each.
static bool is_year(Str text) {
    Int128 year;
    return text.len == 4 && !parse_integer(text, TYPE(INT16), &year) && year > 1900 && year < 2100;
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

static bool is_bare_number(Str text) {
    str_take_byte(&text, '-');
    for (size_t i = 0; i < text.len; i++)
        TRY(is_digit_byte(text.ptr[i]) || text.ptr[i] == '.' || text.ptr[i] == ',');
    return true;
}

// Above 0 if the row's field looks like the name of those below it, and below 0 if like one of
// them.
static int field_vote(const Reading *r, size_t row, size_t field) {
    Str first = trim_blanks(r->rows.items[row].fields.items[field]);
    if (!first.len || is_null_word(first) || is_year(first)) return 0;
    size_t values = 0, numbers = 0, bare = 0, with_digits = 0, capitalized = 0, repeats = 0;
    for (const PeekedRow *below = r->rows.items + row + 1; below < r->rows.items + r->rows.count;
         below++) {
        Str text =
            below->fields.count == r->width ? trim_blanks(below->fields.items[field]) : STR("");
        if (!text.len || is_null_word(text)) continue;
        values++;
        numbers += starts_as_number(text);
        bare += is_bare_number(text);
        with_digits += has_digit(text);
        capitalized += isupper((uint8_t)text.ptr[0]) != 0;
        repeats += str_equal(text, first);
    }
    // A pivot table has names such as 2024-01 and 18-25 above its numbers.
    if (starts_as_number(first)) return values && bare == values && !is_bare_number(first) ? 1 : -1;
    if (2 * numbers > values || (2 * with_digits > values && !has_digit(first))) return 3;
    if (is_usual_name(first)) return 2;
    if (repeats) return -1;
    return values && capitalized == values && islower((uint8_t)first.ptr[0]);
}

HeaderVotes header_votes(const Reading *r, size_t row) {
    HeaderVotes votes = {0};
    if (row >= r->rows.count || r->rows.items[row].fields.count != r->width)
        return (HeaderVotes){.values = 1};
    for (size_t field = 0; field < r->width; field++) {
        int vote = field_vote(r, row, field);
        votes.names += MAX(vote, 0);
        votes.values += vote < 0;
    }
    return votes;
}

static bool has_only_numbers_below(const Reading *r, size_t row, size_t field) {
    size_t numbers = 0;
    for (size_t i = row + 1; i < r->rows.count; i++) {
        Strs fields = r->rows.items[i].fields;
        if (fields.count != r->width || !fields.items[field].len) continue;
        TRY(starts_as_number(fields.items[field]));
        numbers++;
    }
    return numbers > 1;
}

bool labels_numbers(const Reading *r, size_t row) {
    TRY(row < r->rows.count && r->rows.items[row].fields.count == r->width);
    size_t labels = 0, empty = 0;
    for (size_t field = 0; field < r->width; field++) {
        Str text = trim_blanks(r->rows.items[row].fields.items[field]);
        empty += !text.len;
        if (!text.len || is_null_word(text) || !has_only_numbers_below(r, row, field)) continue;
        TRY(!starts_as_number(text));
        labels++;
    }
    return labels > 1 || (labels && 2 * empty >= r->width);
}

// A spreadsheet pads its title with empty fields.
static bool may_be_title(const Reading *r, const PeekedRow *row) {
    size_t filled = 0;
    EACH (field, row->fields) filled += trim_blanks(*field).len > 0;
    return row->fields.count < r->width || (r->width > 1 && filled <= MAX(r->width / 3, 1));
}

// Only a header shows that rows of the full width above it are no data.
size_t table_start(const Reading *r) {
    size_t end = MIN(r->rows.count, MOST_TITLE_ROWS), narrow = r->first_row, start = r->first_row;
    while (narrow < end && r->rows.items[narrow].fields.count < r->width &&
           !r->rows.items[narrow].misquoted)
        narrow++;
    while (start < end && may_be_title(r, &r->rows.items[start])) start++;
    if (votes_are_for_header(header_votes(r, start))) return start;
    return narrow < end ? narrow : r->first_row;
}

size_t misfits_in_table(const Reading *r) {
    size_t misfits = 0;
    for (size_t i = table_start(r); i < r->rows.count; i++) {
        const PeekedRow *row = &r->rows.items[i];
        misfits += row->misquoted || (row->fields.count && row->fields.count != r->width);
    }
    return misfits;
}

static bool has_header(const Reading *r) {
    return votes_are_for_header(header_votes(r, table_start(r)));
}

// A header of one name over values such as 1,5 is one column.
static bool splits_well(const Reading *r) {
    TRY(r->width > 1 && count_of_width(r->rows, r->width) > misfits_in_table(r));
    return r->width > 2 || r->rows.items[0].fields.count != 1 || has_header(r);
}

// Rows that are skipped as a title count a little.
static bool is_better(const Reading *r, const Reading *best, size_t width) {
    if ((r->width == width) != (best->width == width)) return r->width == width;
    size_t misfits = misfits_in_table(r), fewest = misfits_in_table(best);
    if (misfits != fewest) return misfits < fewest;
    return table_start(r) < table_start(best) &&
           (r->width >= best->width || (has_header(r) && !has_header(best)));
}

static bool has_misquoted_row(const Reading *r) {
    EACH (row, r->rows) {
        if (row->misquoted) return true;
    }
    return false;
}

Reading sniff_reading(const TextSample *sample, const TextDialect *base, size_t width) {
    Str candidates = sample->separator ? (Str){&sample->separator, 1} : str_from(delimiters);
    Reading best = {0}, single = {0};
    TextDialect dialect = *base;
    for (size_t i = 0; i < candidates.len; i++) {
        dialect.delimiter = str_copy(sample->arena, str_slice(candidates, i, i + 1));
        for (int quoting = 1; quoting >= 0; quoting--) {
            dialect.quoting = quoting;
            Reading r = sample_read(sample, &dialect);
            if (splits_well(&r) && (!best.width || is_better(&r, &best, width))) best = r;
            bool misquoted = has_misquoted_row(&r);
            bool is_even = !misquoted && !misfits_in_table(&r);
            if (r.width <= 1 && (!single.dialect.delimiter.len || is_even)) single = r;
            if (!misquoted) break;
        }
    }
    if (best.width || single.dialect.delimiter.len) return best.width ? best : single;
    dialect.quoting = true;
    return sample_read(sample, &dialect);
}

// Data does not start each file with the same row.
static bool starts_another_file(const TextSample *sample, Store *store, const Reading *r,
                                size_t row, TextFile *other, bool *out, Diag *diag) {
    PeekedRows rows;
    TextInput input = {store, {other, 1, 1}, .dialect = r->dialect};
    TRY(peek_rows(sample->arena, sample->runtime, &input, row + 1, &rows, diag));
    *out = rows.count > row && rows.items[row].fields.count == r->width;
    for (size_t i = 0; *out && i < r->width; i++)
        *out = str_equal(rows.items[row].fields.items[i], r->rows.items[row].fields.items[i]);
    return true;
}

static TextFile *largest_of_first_few(TextFiles files) {
    TextFile *largest = files.items;
    for (size_t i = 0; i < files.count && (i < SAMPLE_FILES || !largest->size); i++) {
        if (files.items[i].size > largest->size) largest = &files.items[i];
    }
    return largest;
}

bool text_sniff(Arena *arena, Runtime *runtime, Store *store, TextFiles files, int code_page,
                Sniffed *out, Diag *diag) {
    TextFile *largest = largest_of_first_few(files);
    TextSample sample = {arena, runtime, .most_rows = SAMPLE_ROWS};
    TRY(sample_file(&sample, store, largest, code_page, SAMPLE_BYTES, diag));
    if (sample_is_json(&sample)) {
        diag_set(diag, E_UNSUPPORTED, NOWHERE, "tarn does not infer columns from JSON, as in %.*s",
                 STR_ARG(largest->path));
        diag_hint(diag, "Declare them for U-SQL's JsonExtractor, or for OPENJSON.");
        return false;
    }
    TextDialect base = {.code_page = sample.code_page,
                        .rules = tsql_field_rules(arena, STR(""), STR("")),
                        .syntax = SYNTAX_TABLE};
    Reading r = sniff_reading(&sample, &base, 0);
    size_t start = table_start(&r);
    HeaderVotes votes = header_votes(&r, start);
    bool header = votes_are_for_header(votes), in_doubt = votes.names == votes.values;
    if (in_doubt && files.count > 1)
        TRY(starts_another_file(&sample, store, &r, start, &files.items[largest == files.items],
                                &header, diag));
    *out = (Sniffed){r.dialect, .may_have_header = in_doubt && !header};
    out->dialect.header = header;
    out->dialect.skip_rows = (int64_t)start + header;
    return true;
}
