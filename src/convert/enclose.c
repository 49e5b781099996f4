#include "convert/enclose.h"

void add_enclosed(Builder *out, char opener, Str text, char closer) {
    builder_char(out, opener);
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] == closer) builder_char(out, closer);
        builder_char(out, text.ptr[i]);
    }
    builder_char(out, closer);
}

Str enclosed(Arena *arena, char opener, Str text, char closer) {
    Builder out = {.arena = arena};
    add_enclosed(&out, opener, text, closer);
    return builder_str(&out);
}
