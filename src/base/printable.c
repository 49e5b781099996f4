#include "base/printable.h"

void add_printable(Builder *out, Str text) {
    const uint8_t *bytes = (const uint8_t *)text.ptr;
    for (size_t i = 0; i < text.len; i++) {
        bool is_wide = bytes[i] == 0xC2 && i + 1 < text.len && bytes[i + 1] < 0xA0;  // U+0080 on.
        builder_char(out, is_wide || bytes[i] < ' ' || bytes[i] == 0x7F ? '?' : text.ptr[i]);
        i += is_wide;
    }
}
