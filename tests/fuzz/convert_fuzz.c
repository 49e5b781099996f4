// Numbers and times from text, and .NET's patterns both ways. Three bytes choose the culture, the
// styles and the type, a line is the pattern, and the rest is the text.
#include "convert/pattern.h"
#include "convert/tsql_field.h"
#include "convert/tsql_time.h"
#include "fuzz.h"

static bool fuzz_number(Builder *out, Str text, Str pattern, const Culture *culture, int styles,
                        uint8_t choice) {
    const Type types[] = {TYPE(INT32), TYPE(INT64),  TYPE(UINT64),   TYPE(INT8),
                          TYPE(FLOAT), TYPE(DOUBLE), DECIMAL(38, 18)};
    Value number = {.type = types[choice % COUNT_OF(types)]};
    if (!type_is_integer(number.type)) styles &= ~STYLE_HEXADECIMAL;
    return parse_succeeded(parse_styled(out, text, (NumberStyles)styles, culture, &number)) &&
           pattern_format_number(out, &number, pattern, culture);
}

static bool fuzz_moment(Builder *out, Str text, Str pattern, const TimeReading *how) {
    Moment moment;
    return (pattern_parse_moment(text, pattern, how, &moment) ||
            parse_succeeded(parse_moment(text, how, &moment))) &&
           pattern_format_moment(out, moment, how->skips_blanks, pattern, how->culture);
}

static bool fuzz_timespan(Builder *out, Str text, Str pattern) {
    int64_t us;
    return (pattern_parse_timespan(text, pattern, &us) ||
            parse_succeeded(parse_timespan(text, &us))) &&
           pattern_format_timespan(out, us, pattern);
}

static void fuzz_field(Arena *arena, Str text, Str pattern, uint8_t choice) {
    const Type types[] = {TYPE(DATE),    DATETIME,     SMALLDATETIME, tsql_datetime2(2),
                          tsql_time(3),  MONEY,        SMALLMONEY,    tsql_datetimeoffset(7),
                          DECIMAL(9, 2), TYPE(DOUBLE), TYPE(GUID),    TYPE(BINARY),
                          TYPE(BOOL),    TYPE(INT64)};
    static const char *const orders[] = {"mdy", "dmy", "ydm", "myd", "dym", "ymd", "dmy4", "ymd2"};
    const char *order = orders[choice % COUNT_OF(orders)];
    DateFormat dates = {{order[0], order[1], order[2]}, pattern};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        tsql_read_field(arena, text, types[i], &dates, &(Value){0});
    tsql_parse_moment(text, order, true, &(Moment){0});
}

void fuzz(Arena *arena, Str input) {
    uint8_t first = fuzz_take_byte(&input), second = fuzz_take_byte(&input),
            choice = fuzz_take_byte(&input);
    TimeReading how = {&cultures[(first & 7) % CULTURE_COUNT], .skips_blanks = first & 8};
    Str pattern = fuzz_take_line(arena, &input), text = fuzz_text(arena, input);
    Builder out = {.arena = arena};
    fuzz_number(&out, text, pattern, how.culture, (first >> 6) << 8 | second, choice);
    fuzz_moment(&out, text, pattern, &how);
    fuzz_timespan(&out, text, pattern);
    fuzz_field(arena, text, pattern, choice);
}
