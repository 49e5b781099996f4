#include "formats/json_values.h"

#include <math.h>
#include <openssl/evp.h>

#include "base/pack.h"
#include "convert/format.h"
#include "convert/parse.h"
#include "convert/unicode.h"

enum { EXACT_DIGITS = 15, SHOWN_BYTES = 24 };

bool json_converts_to(Type type) {
    if (!type_is_complex(type)) return type_is_storable(type);
    Type element = sequence_element(type);
    if (shape_kind(type) == SHAPE_SQL_ARRAY) return json_converts_to(element);
    return shape_part(element, 0).kind == TYPE_STRING && json_converts_to(shape_part(element, 1));
}

bool json_fail(const JsonScanner *s, Diag *diag) {
    if (s->too_deep) {
        return FAIL(diag, E_LIMIT, NOWHERE, "JSON cannot be nested more than %d deep",
                    JSON_MOST_NESTING);
    }
    if (s->at == s->end) return FAIL(diag, E_BAD_JSON, NOWHERE, "the JSON ends too early");
    Str rest = {s->at, MIN((size_t)(s->end - s->at), SHOWN_BYTES)};
    return FAIL(diag, E_BAD_JSON, NOWHERE, "cannot read the JSON at %s", diag_show(rest).text);
}

// A whole one ends in ".0".
static void add_real(Builder *out, double real, TypeKind kind) {
    char *start = builder_reserve(out, FORMAT_BYTES), *end = format_real(start, real, kind);
    size_t size = (size_t)(end - start);
    out->len += size;
    if (isfinite(real) && !memchr(start, '.', size) && !memchr(start, 'E', size))
        builder_add(out, STR(".0"));
}

// Whether a number that went through a long or a double would be spelled as it is.
static bool keeps_spelling(Str number) {
    const char *point = NULL, *digits = number.ptr + (number.ptr[0] == '-');
    const char *end = number.ptr + number.len;
    for (const char *at = digits; at < end; at++) {
        TRY(is_digit_byte(*at) || *at == '.');
        if (*at == '.') point = at;
    }
    if (!point) return true;
    Str magnitude = {digits, (size_t)(end - digits)};
    return magnitude.len <= EXACT_DIGITS + 1 && end[-1] != '0' &&
           !str_starts_with(magnitude, STR("0.0000"));
}

static void add_number(Builder *out, Str number) {
    double real;
    if (keeps_spelling(number) || parse_real(number, TYPE(DOUBLE), 0, &real)) {
        builder_add(out, number);
    } else {
        add_real(out, real, TYPE_DOUBLE);
    }
}

static void start_line(Builder *out, int depth) {
    builder_add(out, STR("\r\n"));
    for (int i = 0; i < depth; i++) builder_add(out, STR("  "));
}

static void add_requoted(JsonConverter *c, const JsonValue *string) {
    Str text = string->escaped ? json_unquote(&c->scratch, *string) : json_bare(*string);
    json_quote(&c->text, text, JSON_AS_NEWTONSOFT);
}

// Values go by their address: to copy one that was just scanned would stall.
static void add_indented(JsonConverter *c, const JsonValue *value, int depth) {
    Builder *out = &c->text;
    switch (value->kind) {
    case JSON_KIND_STRING: add_requoted(c, value); return;
    case JSON_KIND_NUMBER: add_number(out, value->text); return;
    case JSON_KIND_NULL:
    case JSON_KIND_BOOL: builder_add(out, value->text); return;
    default: builder_char(out, value->text.ptr[0]);
    }
    JsonScanner s = json_scanner(value->text, true);
    JsonLevel level;
    json_enter(&s, &level);
    for (JsonValue key = {0}, member;
         json_to_member(&s, &level, &key) == JSON_AT_VALUE && json_take_value(&s, 0, &member);) {
        if (level.count > 1) builder_char(out, ',');
        start_line(out, depth + 1);
        if (key.text.len) {
            add_requoted(c, &key);
            builder_add(out, STR(": "));
        }
        add_indented(c, &member, depth + 1);
    }
    if (level.count) start_line(out, depth);
    builder_char(out, level.closer);
}

Str json_as_string(JsonConverter *c, const JsonValue *value) {
    if (value->kind == JSON_KIND_STRING)
        return value->escaped ? json_unquote(&c->text, *value) : json_bare(*value);
    if (value->kind == JSON_KIND_NUMBER && keeps_spelling(value->text)) return value->text;
    c->text.len = 0;
    add_indented(c, value, 0);
    return builder_str(&c->text);
}

static ParseResult from_number(Str text, Type type, Value *out) {
    if (type_is_real(type)) return parse_real(text, type, 0, &out->real);
    if (type.kind == TYPE_DECIMAL) return parse_decimal(text, type, NUMBER_EXPONENT, &out->integer);
    if (type.kind == TYPE_BOOL) {
        double real = 0;
        ParseResult result = parse_real(text, TYPE(DOUBLE), 0, &real);
        out->integer = real != 0;
        return result;
    }
    if (!type_is_integer(type) && type.kind != TYPE_CHAR) return PARSE_INVALID;
    // As Convert.ToInt32, which takes halves to even.
    ParseResult result = parse_decimal(text, DECIMAL(38, 0), NUMBER_EXPONENT, &out->integer);
    if (!parse_succeeded(result)) return result;
    return out->integer < type_min(type) || out->integer > type_max(type) ? PARSE_OVERFLOW
                                                                          : PARSE_OK;
}

// /Date(milliseconds[+hhmm])/, whose offset does not move the instant.
static ParseResult from_microsoft_date(Str text, Value *out) {
    size_t start = strlen("/Date("), end = start + 1;
    while (end < text.len && is_digit_byte(text.ptr[end])) end++;
    ParseResult result = parse_integer(str_slice(text, start, end), TYPE(INT64), &out->integer);
    out->integer *= 1000;
    bool fits = out->integer >= type_min(out->type) && out->integer <= type_max(out->type);
    return result || fits ? result : PARSE_OVERFLOW;
}

static ParseResult from_base64(Builder *bytes, Str text, Value *out) {
    bytes->len = 0;
    char *room = builder_reserve(bytes, text.len + 1);
    int size = EVP_DecodeBlock((uint8_t *)room, (const uint8_t *)text.ptr, (int)text.len);
    size -= str_ends_with(text, STR("=")) + str_ends_with(text, STR("=="));
    out->text = (Str){room, (size_t)size};
    return size < 0 ? PARSE_INVALID : PARSE_OK;
}

static ParseResult from_string(JsonConverter *c, Str text, Type type, Value *out) {
    if (type.kind == TYPE_BINARY) return from_base64(&c->text, text, out);
    if (!text.len && type.nullable) {
        *out = value_null(type);
        return PARSE_OK;
    }
    if (type.kind == TYPE_CHAR) {
        if (utf16_length(text) != 1) return PARSE_INVALID;
        out->integer = utf8_take(&text);
        return PARSE_OK;
    }
    if (type.kind == TYPE_TIMESTAMP && str_starts_with(text, STR("/Date(")) &&
        str_ends_with(text, STR(")/")))
        return from_microsoft_date(text, out);
    return parse_value(c->values, text, type, out);
}

static bool from_container(JsonConverter *c, JsonValue value, Type type, Value *out, Diag *diag) {
    Packer packer = packer_new(c->values, type);
    bool is_map = value.kind == JSON_KIND_OBJECT;
    Type element = is_map ? shape_part(sequence_element(type), 1) : sequence_element(type);
    JsonMembers members = json_members(value.text);
    for (JsonValue key, member; json_next(&members, &key, &member);) {
        Value item;
        Int128 room;
        TRY(json_convert(c, member, element, &item, diag));
        if (is_map) {
            packer_add_pair(&packer, json_unquote(&c->scratch, key), value_item(&item, &room));
        } else {
            packer_add_value(&packer, &item);
        }
    }
    return packer_finish(&packer, &out->text, diag);
}

static ParseResult from_scalar(JsonConverter *c, JsonValue value, Type type, Value *out) {
    if (type_is_complex(type)) return PARSE_INVALID;
    switch (value.kind) {
    case JSON_KIND_NUMBER: return from_number(value.text, type, out);
    case JSON_KIND_BOOL:
        return from_number(value.text.ptr[0] == 't' ? STR("1") : STR("0"), type, out);
    case JSON_KIND_STRING: return from_string(c, json_unquote(&c->scratch, value), type, out);
    default: return PARSE_INVALID;
    }
}

bool json_convert(JsonConverter *c, JsonValue value, Type type, Value *out, Diag *diag) {
    *out = (Value){.type = type, .null = value.kind == JSON_KIND_NULL && type.nullable};
    if (out->null) return true;
    if (type.kind == TYPE_STRING) {
        out->text = json_as_string(c, &value);
        return true;
    }
    if (json_is_container(value) &&
        shape_kind(type) == (value.kind == JSON_KIND_ARRAY ? SHAPE_SQL_ARRAY : SHAPE_SQL_MAP))
        return from_container(c, value, type, out, diag);
    ParseResult result = from_scalar(c, value, type, out);
    c->rounded |= result == PARSE_ROUNDED;
    if (parse_succeeded(result)) return true;
    const char *name = type_is_complex(type) ? "this kind of collection" : type_name(type);
    diag_set(diag, result == PARSE_OVERFLOW ? E_OVERFLOW : E_CONVERSION, NOWHERE,
             "cannot convert the JSON value %s to %s%s", diag_show(json_bare(value)).text, name,
             result == PARSE_OVERFLOW ? ": it is out of range" : "");
    diag_hint(diag, "A string takes any JSON value.");
    return false;
}

static void add_collection(Builder *out, const Value *value) {
    Type element = sequence_element(value->type);
    bool is_map = shape_kind(value->type) == SHAPE_SQL_MAP;
    Pack items = pack_open(value->text, pack_width(value->type));
    builder_char(out, is_map ? '{' : '[');
    for (size_t i = 0; i < items.count; i++) {
        Str item = pack_item(&items, i);
        if (i) builder_char(out, ',');
        if (is_map) {
            json_quote(out, record_field(item, 0), JSON_AS_NEWTONSOFT);
            builder_char(out, ':');
        }
        Value member = is_map ? item_value(record_field(item, 1), shape_part(element, 1))
                              : item_value(item, element);
        json_add_value(out, &member);
    }
    builder_char(out, is_map ? '}' : ']');
}

static void add_base64(Builder *out, Str bytes) {
    builder_char(out, '"');
    uint8_t *room = (uint8_t *)builder_reserve(out, bytes.len / 3 * 4 + 5);
    out->len += (size_t)EVP_EncodeBlock(room, (const uint8_t *)bytes.ptr, (int)bytes.len);
    builder_char(out, '"');
}

void json_add_value(Builder *out, const Value *value) {
    char text[FORMAT_BYTES + 2], *end;
    bool quoted = false;
    switch (value->null ? TYPE_NULL : value->type.kind) {
    case TYPE_NULL: builder_add(out, STR("null")); return;
    case TYPE_BOOL: builder_add(out, value->integer ? STR("true") : STR("false")); return;
    case TYPE_STRING:
    case TYPE_GUID: json_quote(out, value->text, JSON_AS_NEWTONSOFT); return;
    case TYPE_BINARY: add_base64(out, value->text); return;
    case TYPE_PACKED: add_collection(out, value); return;
    case TYPE_FLOAT:
    case TYPE_DOUBLE:
        if (!isfinite(value->real)) builder_char(out, '"');
        add_real(out, value->real, value->type.kind);
        if (!isfinite(value->real)) builder_char(out, '"');
        return;
    case TYPE_DECIMAL:
        end = format_decimal(text, value->integer, value->type.scale, true);
        if (!memchr(text, '.', (size_t)(end - text))) end = mempcpy(end, ".0", 2);
        break;
    case TYPE_CHAR:
        end = format_char(text, (uint16_t)value->integer);
        quoted = true;
        break;
    case TYPE_TIMESTAMP:
        end = format_timestamp(text, (int64_t)value->integer, 'T', -1);
        quoted = true;
        break;
    default: end = format_integer(text, value->integer);
    }
    Str spelling = {text, (size_t)(end - text)};
    if (quoted) {
        json_quote(out, spelling, JSON_AS_NEWTONSOFT);
    } else {
        builder_add(out, spelling);
    }
}
