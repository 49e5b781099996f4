// Functions of names: those of objects, and how those of people sound.
#include <ctype.h>

#include "convert/enclose.h"
#include "convert/unicode.h"
#include "expr/shelf.h"
#include "tsql/builtin.h"

static bool quote_kernel(Call *call) {
    static const char openers[] = "[(<{'\"`", closers[] = "])>}'\"`";
    Builder result = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str name = call_text(call, 0, row),
            quote = call->arg_count > 1 ? call_text(call, 1, row) : STR("");
        char mark = quote.len ? quote.ptr[0] : '[';
        size_t pair = 0;
        while (openers[pair] && openers[pair] != mark && closers[pair] != mark) pair++;
        if (!openers[pair] || utf16_length(name) > SYSNAME_LENGTH) {
            vector_set_null(&call->result, row);
            continue;
        }
        add_enclosed(&result, openers[pair], name, closers[pair]);
        call_take_text(call, row, &result);
    }
    return true;
}

// Takes one part of a dotted name, up to its dot, and appends it without its quotes.
static bool take_part(Str *rest, Builder *out) {
    int32_t closer = str_starts_with(*rest, STR("["))    ? ']'
                     : str_starts_with(*rest, STR("\"")) ? '"'
                                                         : 0;
    if (closer) utf8_take(rest);
    while (rest->len && (closer || rest->ptr[0] != '.')) {
        int32_t point = utf8_take(rest);
        if (!closer) TRY(point != '[' && point != ']' && point != '"');
        if (closer && point == closer) {
            if (!rest->len || rest->ptr[0] != closer) return !rest->len || rest->ptr[0] == '.';
            utf8_take(rest);
        }
        builder_point(out, point);
    }
    return !closer;
}

// Parts count from the right. False if the name is malformed or the part is empty.
static bool find_part(Builder *buffer, Str name, int32_t number, Str *out) {
    enum { MOST_PARTS = 4 };
    size_t ends[MOST_PARTS + 1] = {0};
    int count = 0;
    for (buffer->len = 0;; utf8_take(&name)) {
        TRY(count < MOST_PARTS && take_part(&name, buffer));
        ends[++count] = buffer->len;
        if (!name.len) break;
    }
    TRY(number >= 1 && number <= count && ends[count] > ends[count - 1]);
    *out = str_slice(builder_str(buffer), ends[count - number], ends[count - number + 1]);
    return out->len && utf16_length(*out) <= SYSNAME_LENGTH;
}

static bool parse_name_kernel(Call *call) {
    Builder buffer = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str part;
        if (find_part(&buffer, call_text(call, 0, row), ARG(call, 1, int32_t)[row], &part)) {
            call_set_text(call, row, part);
        } else {
            vector_set_null(&call->result, row);
        }
    }
    return true;
}

enum { SOUND_LENGTH = 4 };

// A vowel separates two letters of one sound, and H and W do not. What is no letter ends the word.
static void find_sound(Str word, char code[SOUND_LENGTH]) {
    static const char sounds[] = "0123012-02245501262301-202";
    memset(code, '0', SOUND_LENGTH);
    char last = 0;
    for (size_t i = 0, count = 0;
         i < word.len && count < SOUND_LENGTH && isalpha((uint8_t)word.ptr[i]); i++) {
        char letter = ascii_map_case(word.ptr[i], CASE_UPPER), sound = sounds[letter - 'A'];
        if (!i || (sound > '0' && sound != last)) code[count++] = i ? sound : letter;
        if (sound != '-') last = sound;
    }
}

static bool soundex_kernel(Call *call) {
    EACH_ROW (row, call) {
        char code[SOUND_LENGTH];
        find_sound(call_text(call, 0, row), code);
        call_set_text(call, row, (Str){code, sizeof code});
    }
    return true;
}

static bool difference_kernel(Call *call) {
    EACH_ROW (row, call) {
        char first[SOUND_LENGTH], second[SOUND_LENGTH];
        find_sound(call_text(call, 0, row), first);
        find_sound(call_text(call, 1, row), second);
        int32_t *alike = &RESULT(call, int32_t)[row];
        *alike = 0;
        for (size_t i = 0; i < SOUND_LENGTH; i++) *alike += first[i] == second[i];
    }
    return true;
}

const Builtin tsql_name_functions[] = {
    {SAFE("QUOTENAME", quote_kernel, 0), "s|s", GIVES_TEXT(0, 2 * SYSNAME_LENGTH + 2)},
    {SAFE("PARSENAME", parse_name_kernel, 0), "si", GIVES_TEXT(0, SYSNAME_LENGTH)},
    {SAFE("SOUNDEX", soundex_kernel, 0), "s", GIVES_TEXT(FLAVOR_NARROW, SOUND_LENGTH + 1)},
    {SAFE("DIFFERENCE", difference_kernel, 0), "ss", GIVES(INT32)},
    {.parameters = NULL},
};
