#include "convert/parse.h"

#include <strings.h>

#include "convert/calendar.h"

enum { GUID_BYTES = 36, GUID_DIGITS = 32 };

Str trim_blanks(Str text) {
    while (text.len && is_blank_byte(text.ptr[0])) text = str_slice(text, 1, text.len);
    while (text.len && is_blank_byte(text.ptr[text.len - 1])) text.len--;
    return text;
}

ParseResult parse_bool(Str text, bool *out) {
    text = trim_blanks(text);
    *out = text.len == 4 && !strncasecmp(text.ptr, "true", 4);
    return *out || (text.len == 5 && !strncasecmp(text.ptr, "false", 5)) ? PARSE_OK : PARSE_INVALID;
}

int hex_digit(char c) {
    unsigned digit = (unsigned)c - '0', letter = ((unsigned)c | 0x20) - 'a';
    return digit < 10 ? (int)digit : letter < 6 ? (int)letter + 10 : -1;
}

ParseResult parse_guid(Str text, char out[36]) {
    static const char shape[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
    text = trim_blanks(text);
    if (text.len == GUID_BYTES + 2) {
        char open = text.ptr[0], close = text.ptr[text.len - 1];
        if ((open == '{' && close == '}') || (open == '(' && close == ')'))
            text = str_slice(text, 1, text.len - 1);
    }
    if (text.len != GUID_BYTES && text.len != GUID_DIGITS) return PARSE_INVALID;
    const char *at = text.ptr;
    for (int i = 0; i < GUID_BYTES; i++) {
        if (shape[i] == '-') {
            if (text.len == GUID_BYTES && *at++ != '-') return PARSE_INVALID;
            out[i] = '-';
        } else {
            if (hex_digit(*at) < 0) return PARSE_INVALID;
            out[i] = (char)(*at++ | 0x20);
        }
    }
    return PARSE_OK;
}

ParseResult parse_hex(Str text, char *out, size_t *size) {
    text = trim_blanks(text);
    if (text.len % 2) return PARSE_INVALID;
    *size = text.len / 2;
    for (size_t i = 0; i < *size; i++) {
        int high = hex_digit(text.ptr[2 * i]), low = hex_digit(text.ptr[2 * i + 1]);
        if (high < 0 || low < 0) return PARSE_INVALID;
        out[i] = (char)(high << 4 | low);
    }
    return PARSE_OK;
}

static ParseResult parse_time_value(Str text, Value *out) {
    int64_t us = 0;
    ParseResult result = parse_timestamp(text, &us);
    out->integer = out->type.kind == TYPE_DATE ? days_from_timestamp(us) : us;
    return result;
}

static ParseResult parse_bytes_value(Arena *arena, Str text, Value *out) {
    bool is_guid = out->type.kind == TYPE_GUID;
    size_t size = is_guid ? GUID_BYTES : text.len / 2;
    char *bytes = arena_alloc(arena, size);
    out->text = (Str){bytes, size};
    return is_guid ? parse_guid(text, bytes) : parse_hex(text, bytes, &out->text.len);
}

ParseResult parse_value(Arena *arena, Str text, Type type, Value *out) {
    assert(type_is_storable(type));
    *out = (Value){.type = type};
    switch (type.kind) {
    case TYPE_BOOL: {
        bool truth;
        ParseResult result = parse_bool(text, &truth);
        out->integer = truth;
        return result;
    }
    case TYPE_FLOAT:
    case TYPE_DOUBLE: return parse_real(text, type, NUMBER_D_EXPONENT, &out->real);
    case TYPE_DECIMAL: return parse_decimal(text, type, 0, &out->integer);
    case TYPE_DATE:
    case TYPE_TIMESTAMP: return parse_time_value(text, out);
    case TYPE_GUID:
    case TYPE_BINARY: return parse_bytes_value(arena, text, out);
    case TYPE_STRING: out->text = text; return PARSE_OK;
    default: return parse_integer(text, type, &out->integer);
    }
}
