#include "parquet/thrift.h"

#include "parquet/varint.h"

enum { THRIFT_TRUE = 1, THRIFT_FALSE = 2, THRIFT_I8 = 3, THRIFT_I64 = 6, THRIFT_LIST = 9 };
enum { LONG_LIST = 15 };

static void put_varint(Thrift *t, uint64_t value) {
    char *start = builder_reserve(t->out, VARINT_MOST_BYTES);
    t->out->len += (size_t)(varint_write(start, value) - start);
}

static void put_zigzag(Thrift *t, int64_t value) {
    put_varint(t, (uint64_t)value << 1 ^ (uint64_t)(value >> 63));
}

static void put_field(Thrift *t, int field, int type) {
    if (field == THRIFT_NO_FIELD) return;
    int step = field - t->last_field[t->depth];
    bool is_short = step > 0 && step < 16;
    builder_char(t->out, (char)(is_short ? step << 4 | type : type));
    if (!is_short) put_zigzag(t, field);
    t->last_field[t->depth] = field;
}

void thrift_encoded(Thrift *t, int field, int kind, Str value) {
    put_field(t, field, kind);
    builder_add(t->out, value);
}

void thrift_bool(Thrift *t, int field, bool value) {
    put_field(t, field, value ? THRIFT_TRUE : THRIFT_FALSE);
}

void thrift_i8(Thrift *t, int field, int8_t value) {
    put_field(t, field, THRIFT_I8);
    builder_char(t->out, value);
}

void thrift_i32(Thrift *t, int field, int32_t value) {
    put_field(t, field, THRIFT_I32);
    put_zigzag(t, value);
}

void thrift_i64(Thrift *t, int field, int64_t value) {
    put_field(t, field, THRIFT_I64);
    put_zigzag(t, value);
}

void thrift_binary(Thrift *t, int field, Str value) {
    put_field(t, field, THRIFT_BINARY);
    put_varint(t, value.len);
    builder_add(t->out, value);
}

void thrift_list(Thrift *t, int field, ThriftElement element, size_t count) {
    put_field(t, field, THRIFT_LIST);
    builder_char(t->out, (char)(MIN(count, LONG_LIST) << 4 | element));
    if (count >= LONG_LIST) put_varint(t, count);
}

void thrift_begin(Thrift *t, int field) {
    put_field(t, field, THRIFT_STRUCT);
    assert(t->depth + 1 < THRIFT_MOST_DEPTH);
    t->last_field[++t->depth] = 0;
}

void thrift_end(Thrift *t) {
    builder_char(t->out, 0);
    t->depth--;
}

void thrift_empty_struct(Thrift *t, int field) {
    thrift_begin(t, field);
    thrift_end(t);
}
