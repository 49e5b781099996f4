#include "convert/percent.h"

#include <ctype.h>
#include <stdlib.h>

Str percent_encode(Arena *arena, Str text, const char *kept) {
    Builder encoded = {.arena = arena};
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = text.ptr[i];
        if (c && c < 0x80 && (isalnum(c) || strchr(kept, c))) {
            builder_char(&encoded, (char)c);
        } else {
            builder_format(&encoded, "%%%02X", c);
        }
    }
    return builder_str(&encoded);
}

Str percent_decode(Arena *arena, Str text) {
    char *decoded = arena_alloc(arena, text.len + 1);
    size_t len = 0;
    for (size_t i = 0; i < text.len; i++) {
        const unsigned char *at = (const unsigned char *)text.ptr + i;
        if (*at == '%' && i + 2 < text.len && isxdigit(at[1]) && isxdigit(at[2])) {
            decoded[len++] = (char)strtol((char[]){(char)at[1], (char)at[2], 0}, NULL, 16);
            i += 2;
        } else {
            decoded[len++] = (char)*at;
        }
    }
    return (Str){decoded, len};
}
