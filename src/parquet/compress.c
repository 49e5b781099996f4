#include "parquet/compress.h"

#include <snappy-c.h>
void compress_page(Buffer *out, Str head, Str body) {
    Buffer joined = {.budget = out->budget};
    if (head.len) {
        buffer_add(&joined, head);
        buffer_add(&joined, body);
        body = buffer_str(&joined);
    }
    size_t size = snappy_max_compressed_length(body.len);
    snappy_compress(body.ptr, body.len, buffer_reserve(out, size), &size);
    out->len += size;
    buffer_release(&joined);
}
