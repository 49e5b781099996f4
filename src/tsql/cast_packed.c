// The bytes that numbers, dates and times have as a binary.
#include "tsql/cast.h"

enum { TICKS_A_DAY = 300 * 86400, DATE_BYTES = 3, OFFSET_BYTES = 2, DECIMAL_HEAD_BYTES = 4 };

static void add_little_endian(Builder *out, Int128 n, size_t size) {
    builder_add(out, (Str){(const char *)&n, size});
}

// Takes up to `size` bytes off the front.
static Int128 take_little_endian(Str *bytes, size_t size) {
    Int128 n = 0;
    size = MIN(size, bytes->len);
    if (size) memcpy(&n, bytes->ptr, size);
    *bytes = str_slice(*bytes, size, bytes->len);
    return n;
}

static size_t stored_size(Type type) { return (size_t)tsql_type_facts(type).max_length; }

// A datetime is its day and then its ticks, and a smalldatetime its day and then its minutes.
static Int128 as_integer(const Value *value) {
    if (value->type.kind == TYPE_FLOAT) return load_32(&(float){(float)value->real});
    if (value->type.kind == TYPE_DOUBLE) return load_64(&value->real);
    if (!tsql_is_datetime(value->type)) return value->integer;
    int64_t since_us = (int64_t)value->integer - BASE_DATE_US, days = days_from_timestamp(since_us);
    int64_t time_us = since_us - days * DAY_US;
    if (value->type.flavor == FLAVOR_SMALLDATETIME) return days * 0x10000 + time_us / MINUTE_US;
    return days * 0x100000000 + (time_us * 300 + SECOND_US / 2) / SECOND_US;
}

// Precision, scale, a zero and the sign, and then as many words as the magnitude needs.
static void pack_decimal(Builder *out, const Value *value) {
    Int128 magnitude = value->integer < 0 ? -value->integer : value->integer;
    char head[] = {(char)value->type.precision, (char)value->type.scale, 0, value->integer >= 0};
    builder_add(out, (Str){head, sizeof head});
    do add_little_endian(out, magnitude, sizeof(uint32_t));
    while (magnitude >>= 32);
}

// Each as far as the type has it: the digits, the UTC time in their unit, the day, the offset.
static void pack_time(Builder *out, const Value *value) {
    Moment moment = tsql_moment(value);
    int32_t days = days_from_timestamp(moment_utc(moment));
    if (value->type.kind != TYPE_DATE) {
        int digits = tsql_fraction_digits(value->type);
        Int128 units = (moment_utc(moment) - days * DAY_US) * power_of_ten(digits) / SECOND_US;
        builder_char(out, (char)digits);
        add_little_endian(out, units, stored_size(tsql_time(digits)));
    }
    if (!tsql_is_time(value->type)) add_little_endian(out, days - type_min(TYPE(DATE)), DATE_BYTES);
    if (tsql_is_offset(value->type)) add_little_endian(out, moment.offset_minutes, OFFSET_BYTES);
}

static bool is_big_endian(Type type) {
    return tsql_is_whole(type) || tsql_is_money(type) || type_is_real(type) ||
           tsql_is_datetime(type);
}

// What is big-endian is padded and cut on the left.
void tsql_pack(Cast cast, const Value *from) {
    if (!is_big_endian(from->type)) {
        (tsql_is_temporal(from->type) ? pack_time : pack_decimal)(cast.text, from);
        return;
    }
    Int128 n = as_integer(from);
    size_t width = stored_size(from->type), room = (size_t)cast.to.length;
    size_t size = tsql_is_padded(cast.to) ? room : MIN(width, room ?: width);
    while (size--) builder_char(cast.text, size < width ? (char)(n >> 8 * size) : 0);
}

static ErrorCode unpack_big_endian(Cast cast, Str bytes, Value *out) {
    size_t width = stored_size(cast.to);
    Int128 n = 0;
    for (size_t i = bytes.len - MIN(bytes.len, width); i < bytes.len; i++) {
        n = n << 8 | (uint8_t)bytes.ptr[i];
    }
    if (!tsql_is_datetime(cast.to)) {
        out->integer = cast.to.kind == TYPE_BOOL ? n != 0
                       : n > tsql_most(cast.to)  ? n - ((Int128)1 << 8 * width)
                                                 : n;
        return E_NONE;
    }
    bool small = cast.to.flavor == FLAVOR_SMALLDATETIME;
    Int128 days = small ? n >> 16 : (int32_t)(n >> 32);
    Int128 time_us = small ? (n & 0xFFFF) * MINUTE_US : (n & UINT32_MAX) * DAY_US / TICKS_A_DAY;
    bool exists = time_us < DAY_US &&
                  tsql_fit_time(BASE_DATE_US + days * DAY_US + time_us, cast.to, &out->integer);
    return exists ? E_NONE : E_BAD_DATE;
}

static ErrorCode unpack_decimal(Cast cast, Str bytes, Value *out) {
    if (bytes.len <= DECIMAL_HEAD_BYTES) return E_BAD_NUMBER;
    Type type = DECIMAL((uint8_t)bytes.ptr[0], (uint8_t)bytes.ptr[1]);
    Str words = str_slice(bytes, DECIMAL_HEAD_BYTES, bytes.len);
    Int128 n = take_little_endian(&words, sizeof n);
    if (type.precision > MOST_PRECISION || type.scale > type.precision) return E_BAD_NUMBER;
    if (n < 0 || n > type_max(type)) return E_BAD_NUMBER;
    Value number = value_integer(type, bytes.ptr[DECIMAL_HEAD_BYTES - 1] ? n : -n);
    return tsql_cast_value(cast, &number, out);
}

static ErrorCode unpack_time(Cast cast, Str bytes, Value *out) {
    Int128 time_us = 0, day_us = BASE_DATE_US;
    if (cast.to.kind != TYPE_DATE) {
        int digits = (int)take_little_endian(&bytes, 1);
        if (digits > MOST_FRACTION_DIGITS) return E_BAD_DATE;
        size_t size = stored_size(tsql_time(digits));
        if (bytes.len < size) return E_BAD_DATE;
        time_us = take_little_endian(&bytes, size) * SECOND_US / power_of_ten(digits);
    }
    if (!tsql_is_time(cast.to)) {
        if (bytes.len < DATE_BYTES) return E_BAD_DATE;
        day_us = (take_little_endian(&bytes, DATE_BYTES) + type_min(TYPE(DATE))) * DAY_US;
    }
    int minutes = tsql_is_offset(cast.to) ? (int16_t)take_little_endian(&bytes, OFFSET_BYTES) : 0;
    if (time_us >= DAY_US || MAX(minutes, -minutes) > MOST_OFFSET_MINUTES) return E_BAD_DATE;
    Moment moment = {(int64_t)(day_us + time_us) + minutes * MINUTE_US, minutes};
    return tsql_cast_moment(cast, moment, out);
}

ErrorCode tsql_unpack(Cast cast, Str bytes, Value *out) {
    if (is_big_endian(cast.to)) return unpack_big_endian(cast, bytes, out);
    return (tsql_is_temporal(cast.to) ? unpack_time : unpack_decimal)(cast, bytes, out);
}
