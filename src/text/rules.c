#include "text/rules.h"

#include "convert/tsql_time.h"
#include "convert/unicode.h"
#include "text/advice/numbers.h"

const FieldRules *tsql_field_rules(Arena *arena, Str date_format, Str date_order) {
    FieldRules *rules = CLONE(arena, (FieldRules){.dates.pattern = date_format});
    for (size_t i = 0; i < MIN(date_order.len, sizeof rules->dates.order - 1); i++)
        rules->dates.order[i] = (char)(date_order.ptr[i] | 0x20);
    return rules;
}

// A pattern that puts the year and then the day first gives ISO's spelling another meaning.
static bool agrees_with_iso(Str pattern) {
    if (!pattern.len || pattern.ptr[0] != 'y') return true;
    const char *day = memchr(pattern.ptr, 'd', pattern.len);
    return !day || memchr(pattern.ptr, 'M', (size_t)(day - pattern.ptr));
}

bool rules_take_plain(const FieldRules *rules, Type type) {
    if (tsql_is_time(type) || tsql_is_offset(type)) return false;
    return !tsql_is_temporal(type) || agrees_with_iso(rules->dates.pattern);
}

static uint64_t fit_strings(Arena *arena, Vector *values, uint64_t rows) {
    Type type = values->type;
    Cell *cells = values->data;
    uint32_t length = (uint32_t)type.length, least = tsql_is_padded(type) ? length : 0;
    uint64_t left = 0;
    for (; length && rows; rows &= rows - 1) {
        Cell *cell = &cells[__builtin_ctzll(rows)];
        if (LIKELY(!least && cell->len <= length)) continue;
        Str text = cell_str(cell);
        if (cell->len == least && text_is_ascii(text)) continue;
        if (tsql_fit_length(arena, type, &text)) {
            *cell = cell_make(text);
        } else {
            left |= rows & -rows;
        }
    }
    return left;
}

// Most times are whole seconds, or whole minutes, and far from the ends of their type's range.
static uint64_t fit_timestamps(Vector *values, uint64_t rows) {
    Type type = values->type;
    int64_t *times = values->data, earliest = BASE_DATE_US,
            latest = days_from_civil(2079, 1, 1) * DAY_US;
    bool keeps_seconds = type.flavor != FLAVOR_SMALLDATETIME;
    uint64_t left = 0;
    for (; type.flavor && rows; rows &= rows - 1) {
        int64_t *us = &times[__builtin_ctzll(rows)];
        if (keeps_seconds && *us % SECOND_US == 0 && *us >= earliest && *us < latest) continue;
        Int128 fitted;
        if (tsql_fit_time(*us, type, &fitted)) {
            *us = (int64_t)fitted;
        } else {
            left |= rows & -rows;
        }
    }
    return left;
}

static uint64_t fit_money(const Vector *values, uint64_t rows) {
    Int128 most = tsql_most(values->type);
    bool is_wide = type_width(values->type) == sizeof(Wide);
    uint64_t left = 0;
    for (; rows; rows &= rows - 1) {
        size_t i = __builtin_ctzll(rows);
        Int128 amount =
            is_wide ? ((const Wide *)values->data)[i] : ((const int64_t *)values->data)[i];
        if (UNLIKELY(amount > most || amount < -most)) left |= rows & -rows;
    }
    return left;
}

uint64_t rules_fit(Arena *arena, Vector *values, uint64_t rows) {
    if (values->type.kind == TYPE_STRING) return fit_strings(arena, values, rows);
    if (values->type.kind == TYPE_TIMESTAMP) return fit_timestamps(values, rows);
    return tsql_is_money(values->type) ? fit_money(values, rows) : 0;
}

static const char *kind_of_value(Type type) {
    if (tsql_is_time(type)) return "a time";
    if (tsql_is_temporal(type)) return type.kind == TYPE_DATE ? "a date" : "a date and time";
    if (type_is_integer(type)) return "a whole number";
    switch (type.kind) {
    case TYPE_BOOL: return "a bit";
    case TYPE_GUID: return "a uniqueidentifier";
    case TYPE_BINARY: return "hexadecimal digits";
    case TYPE_DECIMAL: return "a decimal number";
    default: return "a number";
    }
}

static bool fail_field(const FieldRules *rules, Str text, Type type, ErrorCode cause, Diag *diag) {
    Shown shown = diag_show(text);
    if (cause == E_TRUNCATION) {
        diag_set(diag, E_BAD_ROW, NOWHERE, "%s is longer than %d %s, and would be truncated",
                 shown.text, type.length, type.kind == TYPE_BINARY ? "bytes" : "characters");
        diag_hint(diag, "Declare the column with a greater length.");
    } else if (cause == E_OVERFLOW || cause == E_TEXT_OVERFLOW || cause == E_DATE_RANGE) {
        diag_set(diag, E_BAD_ROW, NOWHERE, "%s overflows the range of the column's type",
                 shown.text);
        diag_hint(diag, "Declare the column with a wider type.");
    } else {
        diag_set(diag, E_BAD_ROW, NOWHERE, "%s is not %s", shown.text, kind_of_value(type));
        if (tsql_is_temporal(type) && rules->dates.pattern.len)
            diag_hint(diag, "DATE_FORMAT is '%.*s'.", STR_ARG(rules->dates.pattern));
    }
    return false;
}

static bool loses_digits(const FieldRules *rules, Arena *arena, Str text, Type type) {
    if (type.kind == TYPE_DATE) {
        Value time;
        return memchr(text.ptr, ':', text.len) &&
               !tsql_read_field(arena, text, TYPE(TIMESTAMP), &rules->dates, &time) &&
               time.integer % DAY_US;
    }
    return (type_is_number(type) && has_leading_zero(text)) ||
           (type.kind == TYPE_DECIMAL &&
            parse_decimal(text, type, NUMBER_HALF_AWAY, &(Int128){0}) == PARSE_ROUNDED);
}

bool rules_convert(const FieldRules *rules, Arena *arena, Str text, Type type, Value *out,
                   Diag *diag) {
    ErrorCode cause = tsql_read_field(arena, text, type, &rules->dates, out);
    // CAST would make 1250 of 12,50.
    if (!cause && tsql_is_money(type) && has_decimal_comma(text)) cause = E_BAD_MONEY;
    // What CREATE EXTERNAL TABLE AS SELECT writes is ISO 8601, whatever the DATE_FORMAT.
    bool may_be_iso =
        text.len >= sizeof "yyyy-MM-dd" - 1 && text.ptr[4] == '-' && text.ptr[7] == '-';
    if (cause == E_BAD_DATE && may_be_iso && agrees_with_iso(rules->dates.pattern))
        cause = tsql_read_field(arena, text, type, &(DateFormat){0}, out);
    if (cause) return fail_field(rules, text, type, cause, diag);
    if (!rules->keeps_digits || !loses_digits(rules, arena, text, type)) return true;
    diag_set(diag, E_BAD_ROW, NOWHERE, "%s does not fit the type that was inferred for the column",
             diag_show(text).text);
    diag_hint(diag, "Create the table again, or declare its columns.");
    return false;
}
