// Conversions to and from binary, with the bytes that Synapse gives.
#include "convert/collation.h"
#include "convert/format.h"
#include "convert/guid.h"
#include "convert/parse.h"
#include "convert/unicode.h"
#include "tsql/cast.h"

enum { STYLE_HEX_PREFIXED = 1, STYLE_HEX = 2 };

// Where code page 1252 differs from Latin-1: the bytes from 0x80.
static const uint16_t code_page[32] = {
    0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
    0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
    0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};

int32_t tsql_code_page_point(uint8_t byte) {
    return byte >= 0x80 && byte < 0xA0 ? code_page[byte - 0x80] : byte;
}

int tsql_code_page_byte(int32_t point) {
    if (point <= 0xFF && tsql_code_page_point((uint8_t)point) == point) return point;
    for (size_t i = 0; i < COUNT_OF(code_page); i++) {
        if (code_page[i] == point) return 0x80 + (int)i;
    }
    return -1;
}

// A varchar that the code page cannot hold is UTF-8.
Str tsql_encode(Builder *buffer, Str text, Type type) {
    buffer->len = 0;
    if (tsql_is_unicode(type)) {
        builder_utf16(buffer, text);
        return builder_str(buffer);
    }
    if (text_is_ascii(text) || collation_is_utf8(type.collation)) return text;
    for (Str rest = text; rest.len;) {
        int byte = tsql_code_page_byte(utf8_take(&rest));
        if (byte < 0) return text;
        builder_char(buffer, (char)byte);
    }
    return builder_str(buffer);
}

static void decode(Builder *out, Str bytes, Type type) {
    if (tsql_is_unicode(type)) {
        builder_from_utf16(out, bytes);
    } else if (text_is_ascii(bytes)) {
        builder_add(out, bytes);
    } else {
        for (size_t i = 0; i < bytes.len; i++)
            builder_point(out, tsql_code_page_point((uint8_t)bytes.ptr[i]));
    }
}

static void add_hex(Builder *out, Str bytes) {
    format_hex(builder_reserve(out, 2 * bytes.len), bytes);
    out->len += 2 * bytes.len;
}

// A short target takes whole bytes only.
static void binary_to_text(Cast cast, Str bytes) {
    if (cast.style < STYLE_HEX_PREFIXED) {
        decode(cast.text, bytes, cast.to);
        return;
    }
    if (cast.style == STYLE_HEX_PREFIXED) builder_add(cast.text, STR("0x"));
    add_hex(cast.text, bytes);
    if (cast.to.length) cast.text->len = MIN(cast.text->len, (size_t)cast.to.length / 2 * 2);
}

static ErrorCode text_to_binary(Cast cast, const Value *from, Value *out) {
    Str text = from->text;
    if (cast.style < STYLE_HEX_PREFIXED) {
        out->text = tsql_encode(cast.text, text, from->type);
        return E_NONE;
    }
    if (cast.style == STYLE_HEX_PREFIXED) {
        if (!str_starts_with(text, STR("0x")) && !str_starts_with(text, STR("0X")))
            return E_BAD_NUMBER;
        text = str_slice(text, 2, text.len);
    }
    char *bytes = builder_reserve(cast.text, text.len);
    out->text.ptr = bytes;
    return parse_hex(text, bytes, &out->text.len) ? E_BAD_NUMBER : E_NONE;
}

static void guid_to_binary(Builder *out, Str guid) {
    guid_to_bytes(guid.ptr, builder_reserve(out, GUID_SIZE));
    out->len += GUID_SIZE;
}

static void binary_to_guid(Builder *out, Str bytes) {
    char padded[GUID_SIZE] = {0};
    if (bytes.len) memcpy(padded, bytes.ptr, MIN(bytes.len, sizeof padded));
    guid_from_bytes(padded, builder_reserve(out, GUID_TEXT_SIZE));
    out->len += GUID_TEXT_SIZE;
}

ErrorCode tsql_cast_binary(Cast cast, const Value *from, Value *out) {
    if (tsql_is_text(from->type)) return text_to_binary(cast, from, out);
    if (tsql_is_text(cast.to)) {
        binary_to_text(cast, from->text);
    } else if (cast.to.kind == TYPE_GUID) {
        binary_to_guid(cast.text, from->text);
    } else if (cast.to.kind != TYPE_BINARY) {
        return tsql_unpack(cast, from->text, out);
    } else if (from->type.kind == TYPE_BINARY) {
        builder_add(cast.text, from->text);
    } else if (from->type.kind == TYPE_GUID) {
        guid_to_binary(cast.text, from->text);
    } else {
        tsql_pack(cast, from);
    }
    out->text = builder_str(cast.text);
    return E_NONE;
}
