// The rows of PostgreSQL's COPY: binary from the server, and text to it.
#include <endian.h>
#include <math.h>

#include "convert/calendar.h"
#include "convert/format.h"
#include "remote/internal.h"

enum { DAYS_FROM_1970_TO_2000 = 10957, UUID_BYTES = 16 };

static int16_t int16_at(const char *p) { return (int16_t)((uint8_t)p[0] << 8 | (uint8_t)p[1]); }
static int32_t int32_at(const char *p) { return (int32_t)be32toh(load_32(p)); }
static int64_t int64_at(const char *p) { return (int64_t)be64toh(load_64(p)); }

static bool malformed(Remote *r) { return remote_refused(r, true, STR("it sent a malformed row")); }

// A count of digits in base 10000, the first one's power, a sign, a scale, and the digits.
static bool decode_numeric(Remote *r, size_t column, Str field) {
    enum { HEAD_BYTES = 8, NEGATIVE = 0x4000 };
    Vector *v = &r->batch.columns[column];
    if (field.len < HEAD_BYTES) return malformed(r);
    int sign = int16_at(field.ptr + 4), exponent = 4 * int16_at(field.ptr + 2) + v->type.scale;
    if (sign && sign != NEGATIVE)
        return remote_bad_value(r, column, "NaN, which no T-SQL type can");
    UInt128 n = 0;
    for (size_t at = HEAD_BYTES; at + 2 <= field.len; at += 2, exponent -= 4) {
        uint32_t digit = (uint16_t)int16_at(field.ptr + at);
        if (exponent >= v->type.precision || exponent <= -4) return malformed(r);
        n += exponent >= 0 ? digit * (UInt128)power_of_ten(exponent)
                           : digit / (uint32_t)power_of_ten(-exponent);
    }
    if (n >= (UInt128)power_of_ten(v->type.precision)) return malformed(r);
    vector_set_integer(v, r->batch.rows, sign ? -(Int128)n : (Int128)n);
    return true;
}

static bool decode_uuid(Remote *r, size_t column, Str field) {
    if (field.len != UUID_BYTES) return malformed(r);
    char text[2 * UUID_BYTES + 4], *out = text;
    for (size_t i = 0; i < UUID_BYTES; i++) {
        if (i >= 4 && i <= 10 && i % 2 == 0) *out++ = '-';
        *out++ = "0123456789abcdef"[(uint8_t)field.ptr[i] >> 4];
        *out++ = "0123456789abcdef"[field.ptr[i] & 15];
    }
    return remote_keep_text(r, column, (Str){text, sizeof text});
}

// Infinity is the greatest or least integer.
static bool decode_time(Remote *r, size_t column, Str field) {
    Vector *v = &r->batch.columns[column];
    Int128 n = v->type.kind == TYPE_DATE
                   ? (Int128)int32_at(field.ptr) + DAYS_FROM_1970_TO_2000
                   : (Int128)int64_at(field.ptr) + DAYS_FROM_1970_TO_2000 * DAY_US;
    if (n < type_min(v->type) || n > type_max(v->type))
        return remote_bad_value(r, column, "infinity or a date outside the years 1 to 9999");
    vector_set_integer(v, r->batch.rows, n);
    return true;
}

static bool decode_field(Remote *r, size_t column, Str field) {
    Vector *v = &r->batch.columns[column];
    size_t row = r->batch.rows;
    if (v->type.kind == TYPE_GUID) return decode_uuid(r, column, field);
    if (type_has_cells(v->type)) return remote_keep_text(r, column, field);
    if (v->type.kind == TYPE_DECIMAL) return decode_numeric(r, column, field);
    if (field.len != type_width(v->type)) return malformed(r);
    if (v->type.kind == TYPE_DATE || v->type.kind == TYPE_TIMESTAMP)
        return decode_time(r, column, field);
    switch (field.len) {
    case 1: ((bool *)v->data)[row] = *field.ptr; break;
    case 2: ((int16_t *)v->data)[row] = int16_at(field.ptr); break;
    case 4: ((int32_t *)v->data)[row] = int32_at(field.ptr); break;
    default: ((int64_t *)v->data)[row] = int64_at(field.ptr);
    }
    if (type_is_real(v->type) && !isfinite(vector_get(v, row).real))
        return remote_bad_value(r, column, "NaN or an infinity, which no T-SQL type can");
    return !tsql_is_time(v->type) || ((uint64_t *)v->data)[row] < DAY_US ||
           remote_bad_value(r, column, "24:00, which no T-SQL time can");
}

// The first row follows a header, and the last is a count of -1.
bool postgres_decode_row(Remote *r, Str row) {
    enum { HEADER_BYTES = 19 };
    if (row.len >= HEADER_BYTES && str_starts_with(row, STR("PGCOPY\n")))
        row = str_slice(row, HEADER_BYTES, row.len);
    if (row.len < 2) return !row.len || malformed(r);
    if (int16_at(row.ptr) == -1) return true;
    size_t at = 2;
    for (size_t i = 0; i < r->columns.count; i++) {
        if (row.len - at < 4) return malformed(r);
        int32_t size = int32_at(row.ptr + at);
        at += 4;
        if (size < 0) {
            vector_set_null(&r->batch.columns[i], r->batch.rows);
            continue;
        }
        if (row.len - at < (size_t)size) return malformed(r);
        TRY(decode_field(r, i, str_slice(row, at, at + (size_t)size)));
        at += (size_t)size;
    }
    r->batch.rows++;
    return true;
}

static char *escape(char *out, Str text) {
    static const char letters[256] = {['\\'] = '\\', ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};
    for (size_t i = 0; i < text.len; i++) {
        char letter = letters[(uint8_t)text.ptr[i]];
        if (UNLIKELY(letter)) *out++ = '\\';
        *out++ = letter ?: text.ptr[i];
    }
    return out;
}

Str postgres_encode_rows(Remote *r) {
    size_t most = FORMAT_BYTES, width = r->writing.columns.count, column = 0;
    EACH (cell, r->cells) most += 2 * cell->len + strlen("\\\\x\t");
    char *start = arena_alloc(r->scratch, most), *out = start;
    EACH (cell, r->cells) {
        if (!cell->ptr) {
            out = stpcpy(out, "\\N");
        } else if (r->writing.columns.items[column].type.kind == TYPE_BINARY) {
            out = format_hex(stpcpy(out, "\\\\x"), *cell);
        } else {
            out = escape(out, *cell);
        }
        column = column + 1 == width ? 0 : column + 1;
        *out++ = column ? '\t' : '\n';
    }
    return (Str){start, (size_t)(out - start)};
}
