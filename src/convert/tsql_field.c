#include "convert/tsql_field.h"

#include <math.h>
#include <utf8proc.h>

#include "convert/format.h"
#include "convert/parse.h"
#include "convert/pattern.h"
#include "convert/tsql_time.h"
#include "convert/unicode.h"

enum { GUID_LENGTH = 36 };

static ErrorCode parse_whole(Str text, Value *out) {
    Type to = out->type;
    bool truth;
    if (!text.len || (text.len == 1 && (text.ptr[0] == '+' || text.ptr[0] == '-'))) return E_NONE;
    if (to.kind == TYPE_BOOL && parse_succeeded(parse_bool(text, &truth))) {
        out->integer = truth;
        return E_NONE;
    }
    ParseResult result = parse_integer(text, to, &out->integer);
    if (result == PARSE_INVALID) return to.kind == TYPE_INT64 ? E_BAD_NUMBER : E_CONVERSION;
    if (to.kind == TYPE_BOOL) {
        out->integer = out->integer != 0;
    } else if (result == PARSE_OVERFLOW) {
        return to.kind == TYPE_INT64 ? E_OVERFLOW : E_TEXT_OVERFLOW;
    }
    return E_NONE;
}

// Takes a sign off the front, and gives it as 1 or -1, or else 0.
static int take_sign(Str *text) {
    int sign = !text->len ? 0 : text->ptr[0] == '-' ? -1 : text->ptr[0] == '+';
    *text = trim_blanks(str_slice(*text, sign != 0, text->len));
    return sign;
}

// money = [ sign ] [ currency ] [ sign ] { digit | "," } [ "." { digit } ]
static ErrorCode parse_money(Str text, Value *out) {
    int sign = take_sign(&text);
    Str rest = text;
    if (rest.len && utf8proc_category(utf8_take(&rest)) == UTF8PROC_CATEGORY_SC) {
        text = trim_blanks(rest);
    }
    if (!sign) sign = take_sign(&text);
    while (text.len && text.ptr[0] == ',') utf8_take(&text);
    if (!text.len || str_is(text, ".")) return E_NONE;
    if (take_sign(&text)) return E_BAD_MONEY;
    ParseResult result =
        parse_decimal(text, out->type, NUMBER_HALF_AWAY | NUMBER_THOUSANDS, &out->integer);
    if (result == PARSE_INVALID) return E_BAD_MONEY;
    if (sign < 0) out->integer = -out->integer;
    bool fits = out->integer >= tsql_least(out->type) && out->integer <= tsql_most(out->type);
    return result == PARSE_OVERFLOW || !fits ? E_OVERFLOW : E_NONE;
}

ErrorCode tsql_parse_number(Str text, Value *out) {
    text = trim_blanks(text);
    out->integer = 0;
    if (tsql_is_whole(out->type)) return parse_whole(text, out);
    if (tsql_is_money(out->type)) return parse_money(text, out);
    ParseResult result = PARSE_OK;
    if (out->type.kind == TYPE_DECIMAL) {
        result = parse_decimal(text, out->type, NUMBER_HALF_AWAY, &out->integer);
    } else if (text.len) {
        result = parse_real(text, out->type, NUMBER_D_EXPONENT, &out->real);
        if (parse_succeeded(result) && !isfinite(out->real)) result = PARSE_INVALID;
    }
    return parse_succeeded(result) ? E_NONE : result == PARSE_OVERFLOW ? E_OVERFLOW : E_BAD_NUMBER;
}

// Only the form with hyphens is taken, and what follows its 36 characters is ignored.
ErrorCode tsql_parse_guid(Str text, char out[36]) {
    size_t start = str_starts_with(text, STR("{"));
    if (text.len < start + GUID_LENGTH || text.ptr[start + 8] != '-') return E_BAD_GUID;
    return parse_guid(str_slice(text, start, start + GUID_LENGTH), out) ? E_BAD_GUID : E_NONE;
}

bool tsql_fit_length(Arena *arena, Type type, Str *text) {
    size_t room = (size_t)type.length;
    bool is_text = type.kind == TYPE_STRING;
    if (!room || (text->len <= room && !(type.flavor & FLAVOR_FIXED))) return true;
    size_t length = is_text ? utf16_length(*text) : text->len;
    char padding = is_text ? ' ' : 0;
    if (length > room) {
        size_t spare = 0;
        while (spare < length - room && text->ptr[text->len - 1 - spare] == padding) spare++;
        if (!is_text || !utf16_slice(arena, *text, 0, room, text)) text->len = room;
        return spare == length - room;
    }
    if (length < room && type.flavor & FLAVOR_FIXED) {
        size_t size = text->len + room - length;
        char *padded = memset(arena_alloc(arena, size), padding, size);
        *text = (Str){text->len ? memcpy(padded, text->ptr, text->len) : padded, size};
    }
    return true;
}

// Tries the whole pattern, and then the pattern less its fraction and less its time.
static bool parse_by_pattern(Str text, Str pattern, Moment *out) {
    for (size_t end = pattern.len; end; end--) {
        bool may_end =
            end == pattern.len || (end + 1 < pattern.len && strchr(" T.", pattern.ptr[end]) &&
                                   strchr("Hhftz", pattern.ptr[end + 1]));
        if (may_end && pattern_parse_moment(text, str_slice(pattern, 0, end),
                                            &(TimeReading){EN_US, .now_us = BASE_DATE_US}, out)) {
            return true;
        }
    }
    return false;
}

static ErrorCode read_time(Arena *arena, Str text, const DateFormat *dates, Value *out) {
    Moment moment;
    if (!dates->pattern.len || !parse_by_pattern(trim_blanks(text), dates->pattern, &moment)) {
        if (dates->pattern.len && !tsql_is_time(out->type)) return E_BAD_DATE;
        const char *order = dates->order[0] ? dates->order : "mdy";
        if (tsql_parse_moment(text, order, false, &moment)) return E_BAD_DATE;
    }
    char *buffer = tsql_is_offset(out->type) ? arena_alloc(arena, FORMAT_BYTES) : NULL;
    return tsql_from_moment(moment, out->type, buffer, out) ? E_NONE : E_DATE_RANGE;
}

ErrorCode tsql_read_field(Arena *arena, Str text, Type type, const DateFormat *dates, Value *out) {
    *out = value_text(type, text);
    if (tsql_is_temporal(type)) return read_time(arena, text, dates, out);
    if (!type_has_cells(type)) return tsql_parse_number(text, out);
    if (type.kind == TYPE_GUID) {
        char *guid = arena_alloc(arena, GUID_LENGTH);
        out->text = (Str){guid, GUID_LENGTH};
        return tsql_parse_guid(text, guid);
    }
    if (type.kind == TYPE_BINARY) {
        if (str_starts_with(text, STR("0x"))) text = str_slice(text, 2, text.len);
        if (parse_value(arena, text, type, out)) return E_CONVERSION;
    }
    return tsql_fit_length(arena, type, &out->text) ? E_NONE : E_TRUNCATION;
}
