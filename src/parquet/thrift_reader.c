#include "parquet/thrift_reader.h"

#include "parquet/thrift.h"
#include "parquet/varint.h"

enum {
    KIND_STOP,
    KIND_TRUE,
    KIND_FALSE,
    KIND_BYTE,
    KIND_I16,
    KIND_I64 = 6,
    KIND_DOUBLE,
    KIND_LIST = 9,
    LONG_LIST = 15
};

static Str take(ThriftReader *t, uint64_t size) {
    t->failed |= size > t->rest.len;
    Str taken = {t->rest.ptr, t->failed ? 0 : size};
    t->rest = str_slice(t->rest, t->failed ? t->rest.len : size, t->rest.len);
    return taken;
}

static uint8_t take_byte(ThriftReader *t) {
    Str byte = take(t, 1);
    return byte.len ? (uint8_t)*byte.ptr : 0;
}

static uint64_t take_varint(ThriftReader *t) {
    uint64_t value;
    t->failed |= !varint_read(&t->rest, &value);
    return t->failed ? 0 : value;
}

bool thrift_next_field(ThriftReader *t, int *field) {
    uint8_t header = take_byte(t);
    t->kind = header & 15;
    if (t->kind == KIND_STOP) return false;
    *field =
        header >> 4 ? (*field + (header >> 4)) & INT16_MAX : (int)thrift_read_count(t, INT16_MAX);
    return !t->failed;
}

size_t thrift_read_list(ThriftReader *t) {
    uint8_t header = take_byte(t);
    uint64_t count = header >> 4 == LONG_LIST ? take_varint(t) : (uint64_t)header >> 4;
    t->kind = header & 15;
    t->failed |= count > t->rest.len;
    return t->failed ? 0 : count;
}

uint64_t thrift_read_count(ThriftReader *t, uint64_t most) {
    uint64_t zigzag = take_varint(t);
    t->failed |= zigzag & 1 || zigzag >> 1 > most;
    return t->failed ? 0 : zigzag >> 1;
}

int64_t thrift_read_integer(ThriftReader *t) {
    uint64_t zigzag = take_varint(t);
    return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
}

Str thrift_read_binary(ThriftReader *t) { return take(t, take_varint(t)); }

// These are the kinds that footers and page headers have.
static void skip_value(ThriftReader *t, int kind, int depth) {
    t->failed |= depth > THRIFT_MOST_DEPTH;
    if (kind == KIND_BYTE) {
        take_byte(t);
    } else if (kind >= KIND_I16 && kind <= KIND_I64) {
        take_varint(t);
    } else if (kind == KIND_DOUBLE) {
        take(t, sizeof(double));
    } else if (kind == THRIFT_BINARY) {
        thrift_read_binary(t);
    } else if (kind == KIND_LIST) {
        size_t count = thrift_read_list(t);
        for (int element = t->kind; count && !t->failed; count--) skip_value(t, element, depth + 1);
    } else if (kind == THRIFT_STRUCT) {
        for (int field = 0; thrift_next_field(t, &field);) skip_value(t, t->kind, depth + 1);
    } else {
        t->failed |= kind != KIND_TRUE && kind != KIND_FALSE;
    }
}

void thrift_skip(ThriftReader *t) { skip_value(t, t->kind, 0); }

Str thrift_read_encoded(ThriftReader *t) {
    Str before = t->rest;
    thrift_skip(t);
    return str_slice(before, 0, before.len - t->rest.len);
}
