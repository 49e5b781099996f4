// The blocks of an Avro container file. Avro C's own reader of them needs a FILE, and takes a block
// of no records for the file's end.
#pragma once

#include "base/buffer.h"
#include "formats/source.h"

enum { AVRO_SYNC_BYTES = 16 };

typedef struct {
    OpenFile file;
    uint64_t offset;
    Str schema;
    enum { AVRO_PLAIN, AVRO_DEFLATE, AVRO_SNAPPY } codec;
    char sync[AVRO_SYNC_BYTES];
    Buffer stored, unpacked;
    struct inflate_state *inflater;
} AvroContainer;

// `out` must not move.
MUST_USE bool avro_container_open(OpenFile file, AvroContainer *out, Diag *diag);
// The next block that has records; `*count` is 0 at the end of the file.
MUST_USE bool avro_container_next(AvroContainer *c, Str *records, int64_t *count, Diag *diag);
// Takes a number in Avro's encoding. False if it does not end in `rest`.
MUST_USE bool avro_take_number(Str *rest, int64_t *out);
// Gives false.
bool avro_container_fail(const AvroContainer *c, const char *problem, Diag *diag);
