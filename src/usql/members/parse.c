// Parse, ParseExact and their Try forms, for every type.
#include "convert/parse.h"

#include "convert/pattern.h"
#include "usql/members/member.h"

// Of DateTimeStyles. The others change nothing, since the local zone is UTC.
enum {
    ALLOW_LEADING_BLANKS = 1,
    ALLOW_TRAILING_BLANKS = 2,
    ALLOW_INNER_BLANKS = 4,
    NO_CURRENT_DATE = 8,
    ADJUST_TO_UNIVERSAL = 16
};

typedef struct {
    Call *call;
    Type type;
    const Vector *format, *number_styles, *time_styles, *culture;  // Each may be null.
    Builder scratch;
} Parsing;

static ParseResult parse_number(Parsing *p, size_t row, Str text, Value *out) {
    Type type = p->type;
    const Culture *culture = culture_at(p->culture, row);
    if (!p->number_styles && culture->point == '.') {
        ParseResult result = type_is_integer(type) ? parse_integer(text, type, &out->integer)
                             : type_is_real(type)
                                 ? parse_real(text, type, NUMBER_THOUSANDS, &out->real)
                                 : parse_decimal(text, type, NUMBER_THOUSANDS, &out->integer);
        if (LIKELY(result != PARSE_INVALID)) return result;
    }
    NumberStyles styles = p->number_styles        ? option_at(p->number_styles, row)
                          : type_is_integer(type) ? STYLES_INTEGER
                          : type_is_real(type)    ? STYLES_FLOAT | STYLE_THOUSANDS
                                                  : STYLES_NUMBER;
    return parse_styled(&p->scratch, text, styles, culture, out);
}

static bool check_styles(const Parsing *p, size_t row) {
    int styles = option_at(p->number_styles, row);
    int allowed = STYLE_HEXADECIMAL | STYLE_LEADING_BLANKS | STYLE_TRAILING_BLANKS;
    return !(styles & STYLE_HEXADECIMAL) || (type_is_integer(p->type) && !(styles & ~allowed)) ||
           THROW(p->call, E_BAD_ARGUMENT,
                 "AllowHexSpecifier is only for integers, and goes only with white space");
}

static bool parse_in_format(const Parsing *p, Str text, Str format, const TimeReading *how,
                            Moment *out) {
    TRY(format.len);
    return p->type.kind == TYPE_TIMESPAN ? pattern_parse_timespan(text, format, &out->us)
                                         : pattern_parse_moment(text, format, how, out);
}

// The last argument is the job's clock.
static bool parse_time(const Parsing *p, size_t row, Str text, Moment *out) {
    int styles = option_at(p->time_styles, row);
    int64_t now_us = ARG(p->call, p->call->arg_count - 1, int64_t)[row];
    TimeReading how = {culture_at(p->culture, row),
                       styles & NO_CURRENT_DATE ? FIRST_TIMESTAMP_US : now_us,
                       styles & ALLOW_INNER_BLANKS};
    if (!p->format) {
        return parse_succeeded(p->type.kind == TYPE_TIMESPAN ? parse_timespan(text, &out->us)
                                                             : parse_moment(text, &how, out));
    }
    TRY(!vector_is_null(p->format, row));
    while (styles & ALLOW_LEADING_BLANKS && str_starts_with(text, STR(" ")))
        text = str_slice(text, 1, text.len);
    while (styles & ALLOW_TRAILING_BLANKS && str_ends_with(text, STR(" "))) text.len--;
    Str format = vector_text(p->format, row);
    if (p->format->type.kind == TYPE_STRING) return parse_in_format(p, text, format, &how, out);
    Pack formats = pack_open(format, 0);
    for (size_t i = 0; i < formats.count; i++) {
        if (parse_in_format(p, text, pack_item(&formats, i), &how, out)) return true;
    }
    return false;
}

static bool set_time(const Parsing *p, size_t row, Str text) {
    Moment moment = {0};
    TRY(parse_time(p, row, text, &moment));
    if (p->type.kind == TYPE_TIMESPAN) {
        RESULT(p->call, int64_t)[row] = moment.us;
        return true;
    }
    if (p->type.kind == TYPE_TIMESTAMP || option_at(p->time_styles, row) & ADJUST_TO_UNIVERSAL)
        moment = (Moment){.us = moment_utc(moment)};
    return call_set_moment(p->call, row, moment);
}

// Each of the formats N, D, B and P has its own length or first character.
static bool fits_guid_format(Str text, Str format) {
    char shape = text.len == 32 ? 'N' : text.len == 36 ? 'D' : text.ptr[0] == '{' ? 'B' : 'P';
    return str_equal_fold(format, (Str){&shape, 1});
}

static ParseResult parse_other(const Parsing *p, size_t row, Str text, Value *out) {
    if (p->type.kind == TYPE_CHAR) {
        if (utf16_length(text) != 1) return PARSE_INVALID;
        out->integer = utf8_take(&text);
        return PARSE_OK;
    }
    ParseResult result = parse_value(p->call->arena, text, p->type, out);
    if (result != PARSE_OK || !p->format) return result;
    bool fits = fits_guid_format(trim_blanks(text), call_text_or_empty(p->call, 1, row));
    return fits ? PARSE_OK : PARSE_INVALID;
}

static bool is_time(Type type) {
    return type.kind == TYPE_TIMESTAMP || type.kind == TYPE_TIMESPAN || type.kind == TYPE_PACKED;
}

static ParseResult parse_row(Parsing *p, size_t row) {
    Str text = call_text(p->call, 0, row);
    if (is_time(p->type)) return set_time(p, row, text) ? PARSE_OK : PARSE_INVALID;
    Value value = {.type = p->type};
    ParseResult result = type_is_number(p->type) ? parse_number(p, row, text, &value)
                                                 : parse_other(p, row, text, &value);
    if (parse_succeeded(result)) call_set_value(p->call, row, value);
    return result;
}

bool refuse_text(Call *call, size_t row, bool overflows) {
    const char *text = call_show(call, 0, row);
    const char *type = csharp_name(call->arena, type_nullable(call->result.type, false));
    if (overflows)
        return THROW(call, E_OVERFLOW, "overflow: %s is outside the range of %s", text, type);
    if (!call_has(call, 1, TYPE_STRING))
        return THROW(call, E_CONVERSION, "%s is not a valid %s", text, type);
    return THROW(call, E_CONVERSION, "%s is not a %s in the format %s", text, type,
                 call_show(call, 1, row));
}

// The usual text of an int is a few bare digits.
static inline bool parse_short_int(Call *call, size_t row) {
    const Cell *cell = ARG(call, 0, Cell) + row;
    TRY(!vector_is_null(&call->args[0], row) && cell->len - 1 < 9);
    int32_t n = 0;
    for (uint32_t i = 0; i < cell->len; i++) {
        TRY(is_digit_byte(cell->bytes[i]));
        n = 10 * n + (cell->bytes[i] - '0');
    }
    RESULT(call, int32_t)[row] = n;
    return true;
}

// With the variant 1, what cannot be read is null.
static bool parse(Call *call) {
    bool has_format = call_has(call, 1, TYPE_STRING) || call_has(call, 1, TYPE_PACKED);
    Parsing p = {call,
                 type_nullable(call->result.type, false),
                 has_format ? &call->args[1] : NULL,
                 call_find(call, CS_NUMBER_STYLES),
                 call_find(call, CS_TIME_STYLES),
                 call_find(call, CS_CULTURE),
                 {.arena = call->arena}};
    bool is_plain = p.type.kind == TYPE_INT32 && call->arg_count == 1;
    EACH_ROW (row, call) {
        if (is_plain && parse_short_int(call, row)) continue;
        if (p.number_styles) TRY(check_styles(&p, row));
        bool is_null = vector_is_null(&call->args[0], row);
        ParseResult result = is_null ? PARSE_INVALID : parse_row(&p, row);
        if (parse_succeeded(result)) continue;
        if (!is_null && !call->function->variant)
            return refuse_text(call, row, result == PARSE_OVERFLOW);
        vector_set_null(&call->result, row);
    }
    return true;
}

static const Expr *call_parse(const Site *at, const Function *function, Type result, Exprs args) {
    if (is_time(result)) APPEND(at->arena, &args, expand_now(at, TYPE(TIMESTAMP), args));
    return site_call(at, function, result, args);
}

const Expr *expand_parse(const Site *at, Type result, Exprs args) {
    static const Function function = {"Parse", .kernel = parse, .required = 1, .sees_null = true};
    return call_parse(at, &function, result, args);
}

const Expr *expand_lifted_parse(const Site *at, Type result, Exprs args) {
    static const Function function = {"Convert", .kernel = parse, .sees_null = true};
    return call_parse(at, &function, type_nullable(result, true), args);
}

const Expr *expand_try_parse(const Site *at, Type result, Exprs args) {
    static const Function function = {"TryParse", .kernel = parse, .variant = 1, .sees_null = true};
    return call_parse(at, &function, type_nullable(result, true), args);
}

#define PARSE(name, ...) EXPANDED(STATIC_METHOD, CS_SELF, name, (__VA_ARGS__), expand_parse)
// A Try form lacks its `out` parameter here, and gives null where .NET gives false.
#define BOTH(name, ...)       \
    PARSE(name, __VA_ARGS__), \
        EXPANDED(STATIC_METHOD, CS_SELF, "Try" name, (__VA_ARGS__), expand_try_parse)

const Member plain_parse_members[] = {
    BOTH("Parse", CS_STRING),
    {0},
};

const Member number_parse_members[] = {
    BOTH("Parse", CS_STRING),
    PARSE("Parse", CS_STRING, CS_CULTURE),
    PARSE("Parse", CS_STRING, CS_NUMBER_STYLES),
    BOTH("Parse", CS_STRING, CS_NUMBER_STYLES, CS_CULTURE),
    {0},
};

const Member time_parse_members[] = {
    BOTH("Parse", CS_STRING),
    BOTH("Parse", CS_STRING, CS_CULTURE),
    BOTH("Parse", CS_STRING, CS_CULTURE, CS_TIME_STYLES),
    BOTH("ParseExact", CS_STRING, CS_STRING, CS_CULTURE),
    BOTH("ParseExact", CS_STRING, CS_STRINGS, CS_CULTURE),
    BOTH("ParseExact", CS_STRING, CS_STRING, CS_CULTURE, CS_TIME_STYLES),
    BOTH("ParseExact", CS_STRING, CS_STRINGS, CS_CULTURE, CS_TIME_STYLES),
    {0},
};

const Member guid_parse_members[] = {
    BOTH("Parse", CS_STRING),
    BOTH("ParseExact", CS_STRING, CS_STRING),
    PARSE(CONSTRUCTOR, CS_STRING),
    {0},
};
