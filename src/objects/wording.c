#include "objects/wording.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "convert/parse.h"

Str text_cut(Str *rest, char mark) {
    const char *found = rest->len ? memchr(rest->ptr, mark, rest->len) : NULL;
    Str before = {rest->ptr, found ? (size_t)(found - rest->ptr) : rest->len};
    *rest = found ? str_slice(*rest, before.len + 1, rest->len) : STR("");
    return before;
}

bool text_take(Str *rest, const char *start) {
    TRY(str_starts_with(*rest, str_from(start)));
    *rest = str_slice(*rest, strlen(start), rest->len);
    return true;
}

bool text_is_made_of(Str text, const char *marks) {
    for (size_t i = 0; i < text.len; i++) {
        uint8_t c = text.ptr[i];
        TRY(c && c < 0x80 && (isalnum(c) || strchr(marks, c)));
    }
    return true;
}

uint64_t text_number(Str text) {
    uint64_t number = 0;
    for (size_t i = 0; i < text.len; i++) {
        if (!is_digit_byte(text.ptr[i]) || i >= 18) return 0;
        number = number * 10 + (uint64_t)(text.ptr[i] - '0');
    }
    return number;
}

Str text_of_variable(const char *name) { return trim_blanks(str_from(getenv(name) ?: "")); }

bool text_of_file(Arena *arena, Str path, Str *out) {
    enum { STEP_BYTES = 4096, MOST_BYTES = 16 << 20 };
    FILE *file = fopen(str_to_c(arena, path), "re");
    TRY(file);
    Builder text = {.arena = arena};
    while (!feof(file) && !ferror(file) && text.len < MOST_BYTES)
        text.len += fread(builder_reserve(&text, STEP_BYTES), 1, STEP_BYTES, file);
    bool ok = !ferror(file);
    fclose(file);
    *out = trim_blanks(builder_str(&text));
    return ok;
}

Str text_of_time(Arena *arena, int64_t seconds, const char *format) {
    struct tm t;
    char text[64];
    gmtime_r(&(time_t){seconds}, &t);
    if (format) return str_copy(arena, (Str){text, strftime(text, sizeof text, format, &t)});
    // strftime's names would follow the locale of a program that embeds tarn.
    return str_format(arena, "%.3s, %02d %.3s %d %02d:%02d:%02d GMT", weekday_names[t.tm_wday],
                      t.tm_mday, month_names[t.tm_mon], t.tm_year + 1900, t.tm_hour, t.tm_min,
                      t.tm_sec);
}

int64_t text_iso_seconds(Str text) {
    int64_t us;
    return text.len && parse_succeeded(parse_timestamp(text, &us)) ? us / SECOND_US : 0;
}
