// Base64 (RFC 4648) and BitConverter.
#include <openssl/evp.h>

#include "convert/parse.h"
#include "usql/members/member.h"

bool call_bytes(Call *call, size_t index, size_t row, Str *out) {
    *out = call_text(call, index, row);
    int64_t start = call_int_or(call, index + 1, row, 0);
    int64_t end = start + call_int_or(call, index + 2, row, (int32_t)((int64_t)out->len - start));
    if (start < 0 || end < start || end > (int64_t)out->len) {
        return THROW(call, E_BAD_ARGUMENT, "%s cannot take the bytes from %lld to %lld of %zu",
                     call->function->name, (long long)start, (long long)end, out->len);
    }
    *out = str_slice(*out, (size_t)start, (size_t)end);
    return true;
}

static const char base64_digits[64] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static bool to_base64(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str bytes;
        TRY(call_bytes(call, 0, row, &bytes));
        uint8_t *out = (uint8_t *)builder_reserve(&text, (bytes.len + 2) / 3 * 4 + 1);
        text.len = (size_t)EVP_EncodeBlock(out, (const uint8_t *)bytes.ptr, (int)bytes.len);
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
    STATIC(CS_STRING, "ToBase64String", (CS_BYTES, CS_INT, CS_INT), .kernel = to_base64,
           .required = 1),
    STATIC(CS_BYTES, "FromBase64String", (CS_STRING), .kernel = from_base64, .required = 1),
    {0},
};

static bool to_hex_pairs(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str bytes;
        TRY(call_bytes(call, 0, row, &bytes));
        char *out = builder_reserve(&text, 3 * bytes.len);
        for (size_t i = 0; i < bytes.len; i++) {
            *out++ = "0123456789ABCDEF"[(uint8_t)bytes.ptr[i] / 16];
            *out++ = "0123456789ABCDEF"[(uint8_t)bytes.ptr[i] % 16];
            *out++ = '-';
        }
        text.len = 3 * bytes.len - !!bytes.len;
        call_take_text(call, row, &text);
    }
    return true;
}

static bool to_bytes(Call *call) {
    EACH_ROW (row, call) call_set_text(call, row, vector_item(&call->args[0], row));
    return true;
}

static bool from_bytes(Call *call) {
    size_t width = type_width(call->result.type);
    EACH_ROW (row, call) {
        Str bytes;
        TRY(call_bytes(call, 0, row, &bytes));
        if (bytes.len < width) {
            return THROW(call, E_BAD_ARGUMENT, "%s needs %zu bytes, and only %zu are left",
                         call->function->name, width, bytes.len);
        }
        if (call->result.type.kind == TYPE_BOOL) bytes.ptr = bytes.ptr[0] ? "\1" : "";
        memcpy(RESULT(call, char) + row * width, bytes.ptr, width);
    }
    return true;
}

#define HEX(...) STATIC(CS_STRING, "ToString", (__VA_ARGS__), .kernel = to_hex_pairs, .required = 1)
#define BOTH_WAYS(type, name)                                               \
    STATIC(CS_BYTES, "GetBytes", (type), .kernel = to_bytes, .safe = true), \
        STATIC(type, "To" name, (CS_BYTES, CS_INT), .kernel = from_bytes, .required = 1)

const Member bit_converter_members[] = {
    HEX(CS_BYTES),
    HEX(CS_BYTES, CS_INT),
    HEX(CS_BYTES, CS_INT, CS_INT),
    BOTH_WAYS(CS_BOOL, "Boolean"),
    BOTH_WAYS(CS_CHAR, "Char"),
    BOTH_WAYS(CS_SHORT, "Int16"),
    BOTH_WAYS(CS_USHORT, "UInt16"),
    BOTH_WAYS(CS_INT, "Int32"),
    BOTH_WAYS(CS_UINT, "UInt32"),
    BOTH_WAYS(CS_LONG, "Int64"),
    BOTH_WAYS(CS_ULONG, "UInt64"),
    BOTH_WAYS(CS_FLOAT, "Single"),
    BOTH_WAYS(CS_DOUBLE, "Double"),
    STATIC(CS_LONG, "DoubleToInt64Bits", (CS_DOUBLE), .kernel = same_bytes, .safe = true),
    STATIC(CS_DOUBLE, "Int64BitsToDouble", (CS_LONG), .kernel = same_bytes, .safe = true),
    CONSTANT(CS_BOOL, "IsLittleEndian", true),
    {0},
};
