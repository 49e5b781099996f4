// Reads Thrift's compact protocol. Damage sets `failed`, after which every struct and list ends.
#pragma once

#include "base/str.h"

typedef struct {
    Str rest;
    bool failed;
    int kind;  // Of the value that is next.
} ThriftReader;

// Steps to a struct's next field, whose number it puts in `*field`; start that at 0. False at the
// struct's end. The caller then reads or skips the value.
bool thrift_next_field(ThriftReader *t, int *field);
// Gives the number of elements, which follow.
size_t thrift_read_list(ThriftReader *t);
// A number that is negative or above `most` is damage.
uint64_t thrift_read_count(ThriftReader *t, uint64_t most);
int64_t thrift_read_integer(ThriftReader *t);
Str thrift_read_binary(ThriftReader *t);
void thrift_skip(ThriftReader *t);
// Skips a value, and gives its bytes.
Str thrift_read_encoded(ThriftReader *t);
