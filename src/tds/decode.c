// Reads the values of parameters and of bulk rows.
#include <math.h>
#include <stdlib.h>

#include "convert/format.h"
#include "convert/unicode.h"
#include "tds/values.h"
#include "tsql/cast.h"

enum { BAD_PARAMETER_VALUE = 8023 };

#define NULL_BYTES ((Str){0})

static Str take_chunks(Reader *reader, Arena *arena) {
    if (take_number(reader, 8) == NULL_CHUNKS) return NULL_BYTES;
    Builder bytes = {.arena = arena};
    for (size_t size; (size = take_number(reader, 4));) {
        if (bytes.len + size > MOST_REQUEST_BYTES) reader_fail(reader, "a value is too large");
        builder_add(&bytes, take_bytes(reader, size));
    }
    return builder_str(&bytes);
}

SPECIALIZED Str take_sized(Reader *reader, size_t size_size, size_t null_size) {
    size_t size = take_number(reader, size_size);
    return size == null_size ? NULL_BYTES : take_bytes(reader, size);
}

static Str take_framed(Reader *reader, const WireType *wire, Arena *arena) {
    switch (wire->framing) {
    case FRAME_NONE: return wire->size ? take_bytes(reader, wire->size) : NULL_BYTES;
    case FRAME_BYTE: return take_sized(reader, 1, 0);
    case FRAME_SHORT: return take_sized(reader, 2, NULL_SHORT);
    case FRAME_LONG: return take_sized(reader, 4, UINT32_MAX);
    case FRAME_VARIANT: return take_sized(reader, 4, 0);
    default: return take_chunks(reader, arena);
    }
}

static int64_t signed_from(Str bytes) {
    assert(bytes.len && bytes.len <= 8);
    int spare_bits = 64 - 8 * (int)bytes.len;
    return (int64_t)(number_from(bytes) << spare_bits) >> spare_bits;
}

static bool decode_plain(Str bytes, Value *out) {
    if (out->type.kind == TYPE_FLOAT) {
        float real;
        memcpy(&real, bytes.ptr, sizeof real);
        out->real = real;
    } else if (out->type.kind == TYPE_DOUBLE) {
        memcpy(&out->real, bytes.ptr, sizeof out->real);
    } else if (out->type.kind == TYPE_BOOL) {
        out->integer = *bytes.ptr != 0;
    } else {
        out->integer = out->type.kind == TYPE_UINT8 ? (uint8_t)*bytes.ptr : signed_from(bytes);
    }
    return !type_is_real(out->type) || isfinite(out->real);
}

static bool decode_decimal(Str bytes, Value *out) {
    UInt128 magnitude = 0;
    TRY(bytes.len && bytes.len - 1 <= sizeof magnitude);
    memcpy(&magnitude, bytes.ptr + 1, bytes.len - 1);
    TRY(magnitude <= (UInt128)type_max(out->type));
    out->integer = *bytes.ptr ? (Int128)magnitude : -(Int128)magnitude;
    return true;
}

static Int128 decode_money(Str bytes) {
    uint64_t halves = number_from(bytes);
    return bytes.len == sizeof halves ? (int64_t)(halves << 32 | halves >> 32) : (int32_t)halves;
}

// Some drivers round the day's last moments up to a whole day, which SQL Server carries.
static bool decode_datetime(Str bytes, Value *out) {
    size_t half = bytes.len / 2;
    bool small = out->type.flavor == FLAVOR_SMALLDATETIME;
    Int128 days = small ? (uint16_t)number_from(bytes) : (int32_t)number_from(bytes);
    int64_t time = (int64_t)number_from(str_slice(bytes, half, bytes.len));
    int64_t time_us = small ? time * MINUTE_US : time * SECOND_US / DATETIME_TICKS_A_SECOND;
    return time_us <= DAY_US &&
           tsql_fit_time(BASE_DATE_US + days * DAY_US + time_us, out->type, &out->integer);
}

static bool decode_moment(const WireType *wire, Str bytes, Arena *arena, Value *out) {
    Reader parts = {.rest = bytes};
    UInt128 units = take_number(&parts, wire->time_size);
    int64_t time_us = units ? (int64_t)(units * SECOND_US / wire->time_units) : 0;
    int64_t days = tsql_is_time(wire->type) ? 0 : (int64_t)take_number(&parts, DAY_BYTES);
    int minutes = (int16_t)number_from(parts.rest);
    TRY(time_us < DAY_US && abs(minutes) <= MOST_OFFSET_MINUTES);
    Moment moment = {FIRST_TIMESTAMP_US + days * DAY_US + time_us + minutes * MINUTE_US, minutes};
    char *buffer = tsql_is_offset(wire->type) ? arena_alloc(arena, FORMAT_BYTES) : NULL;
    return tsql_from_moment(moment, wire->type, buffer, out);
}

// From binary, as CAST does.
static bool cast_bytes(Str bytes, Arena *arena, Value *out) {
    Cast cast = {out->type, NO_STYLE, &(Builder){.arena = arena}};
    return !tsql_cast_binary(cast, &(Value){TYPE(BINARY), .text = bytes}, out);
}

static bool decode_narrow(Form form, Str bytes, Arena *arena, Value *out) {
    bool may_be_utf8 = form == FORM_UTF8 || form == FORM_UNNAMED_PAGE;
    if (text_is_ascii(bytes) || (may_be_utf8 && utf8_prefix(bytes, (Cpu){0}) == bytes.len)) {
        out->text = str_copy(arena, bytes);
        return true;
    }
    return (form == FORM_CODE_PAGE || form == FORM_UNNAMED_PAGE) && cast_bytes(bytes, arena, out);
}

static bool decode_sized(Form form, Str bytes, Arena *arena, Value *out) {
    // Drivers send values longer than they declare, and leave them to be cut by the target's type.
    if (bytes.len >> tsql_is_unicode(out->type) > (size_t)out->type.length) out->type.length = 0;
    out->type.flavor &= ~FLAVOR_FIXED;
    switch (form) {
    case FORM_BINARY: out->text = str_copy(arena, bytes); return true;
    case FORM_UTF16: out->text = text_from_utf16(arena, bytes); return bytes.len % 2 == 0;
    default: return decode_narrow(form, bytes, arena, out);
    }
}

static bool decode(const WireType *wire, Str bytes, Arena *arena, Value *out) {
    if (tsql_has_length(wire->type)) return decode_sized(wire->form, bytes, arena, out);
    if (wire->form == FORM_DECIMAL) return decode_decimal(bytes, out);
    TRY(bytes.len == wire->size);
    switch (wire->form) {
    case FORM_MONEY: out->integer = decode_money(bytes); return true;
    case FORM_DATETIME: return decode_datetime(bytes, out);
    case FORM_MOMENT: return decode_moment(wire, bytes, arena, out);
    case FORM_GUID: return cast_bytes(bytes, arena, out);
    default: return decode_plain(bytes, out);
    }
}

bool take_value(Reader *reader, const WireType *wire, Arena *arena, Value *out, Diag *diag) {
    Str bytes = take_framed(reader, wire, arena);
    if (!bytes.ptr) {
        *out = value_null(wire->type);
        return true;
    }
    WireType inner;
    if (wire->framing == FRAME_VARIANT) {
        Reader variant = {.rest = bytes};
        TRY(take_variant_type(&variant, &inner, diag));
        if (variant.fault) reader_fail(reader, variant.fault);
        wire = &inner;
        bytes = variant.rest;
    }
    *out = (Value){.type = wire->type};
    if (decode(wire, bytes, arena, out)) return true;
    if (wire->form == FORM_OTHER_CODE_PAGE)
        return fail_unsupported(diag, NOWHERE, "varchar values in code pages but 1252 and UTF-8");
    return FAIL_AS(BAD_PARAMETER_VALUE, diag, E_BAD_ARGUMENT, NOWHERE,
                   "the client sent a value that is no valid %s", tsql_type_facts(wire->type).name);
}
