// Bytes as text: Base64 (RFC 4648) and BitConverter's hexadecimal.
#include "convert/format.h"
#include "convert/parse.h"
#include "usql/classes.h"
#include "usql/kernels.h"

static const char base64_digits[64] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static bool to_base64(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str bytes = call_text(call, 0, row);
        for (size_t start = 0; start < bytes.len; start += 3) {
            uint8_t group[3] = {0};
            size_t size = MIN(bytes.len - start, sizeof group);
            memcpy(group, bytes.ptr + start, size);
            int bits = group[0] << 16 | group[1] << 8 | group[2];
            for (size_t i = 0; i < 4; i++)
                builder_char(&text, i <= size ? base64_digits[bits >> (18 - 6 * i) & 63] : '=');
        }
        call_take_text(call, row, &text);
    }
    return true;
}

// Blanks may stand anywhere, and padding is required.
static bool parse_base64(Str text, Builder *bytes) {
    uint32_t bits = 0;
    size_t digits = 0, padding = 0;
    for (size_t i = 0; i < text.len; i++) {
        padding += text.ptr[i] == '=';
        if (text.ptr[i] == '=' || is_blank_byte(text.ptr[i])) continue;
        const char *digit = memchr(base64_digits, text.ptr[i], sizeof base64_digits);
        TRY(digit && !padding);
        bits = bits << 6 | (uint32_t)(digit - base64_digits);
        size_t place = digits++ % 4;
        if (place) builder_char(bytes, (char)(bits >> (6 - 2 * place)));
    }
    return padding <= 2 && (digits + padding) % 4 == 0;
}

static bool from_base64(Call *call) {
    Builder bytes = {.arena = call->arena};
    EACH_ROW (row, call) {
        if (!parse_base64(call_text(call, 0, row), &bytes))
            return THROW(call, E_CONVERSION, "%s is not valid Base64", call_show(call, 0, row));
        call_take_text(call, row, &bytes);
    }
    return true;
}

const Member base64_members[] = {
    STATIC(CS_STRING, "ToBase64String", (CS_BYTES), .kernel = to_base64, .required = 1),
    STATIC(CS_BYTES, "FromBase64String", (CS_STRING), .kernel = from_base64, .required = 1),
    {0},
};

static bool to_hex_pairs(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str bytes = call_text(call, 0, row);
        for (size_t i = 0; i < bytes.len; i++) {
            if (i) builder_char(&text, '-');
            format_hex(builder_reserve(&text, 2), str_slice(bytes, i, i + 1));
            text.len += 2;
        }
        call_take_text(call, row, &text);
    }
    return true;
}

const Member bit_converter_members[] = {
    STATIC(CS_STRING, "ToString", (CS_BYTES), .kernel = to_hex_pairs, .required = 1),
    {0},
};
