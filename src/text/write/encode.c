#include "text/write/encode.h"

#include <errno.h>
#include <iconv.h>

#include "base/utf8.h"
#include "text/encoding.h"

struct Encoder {
    iconv_t converter;
};

static void close_converter(void *converter) { iconv_close(converter); }

bool encoder_open(Arena *arena, int code_page, Encoder **out, Diag *diag) {
    const char *name = encoding_iconv_name(code_page);
    iconv_t converter = name ? iconv_open(name, "UTF-8") : NULL;
    if (!name || (intptr_t)converter == -1) {
        return FAIL(diag, E_UNSUPPORTED, NOWHERE, "tarn cannot write code page %d", code_page);
    }
    arena_defer(arena, close_converter, converter);
    *out = CLONE(arena, (Encoder){converter});
    return true;
}

// Takes what it converts off `text`, and is false at a character that the encoding lacks.
static bool convert(Encoder *e, Str *text, Builder *out) {
    enum { SLACK = 16 };
    for (;;) {
        size_t room = 2 * text->len + SLACK;
        char *end = builder_reserve(out, room);
        size_t status = iconv(e->converter, (char **)&text->ptr, &text->len, &end, &room);
        out->len = end - out->ptr;
        if (status != (size_t)-1) return true;
        if (errno != E2BIG) return false;
    }
}

static void skip_character(Str *text) {
    do {
        *text = str_slice(*text, 1, text->len);
    } while (text->len && utf8_continues(text->ptr[0]));
}

void encoder_add(Encoder *e, Str text, Builder *out) {
    // glibc converts far ahead before it meets a missing character, and then starts again, so
    // short slices keep text that is full of them fast.
    enum { SLICE_BYTES = 256 };
    while (text.len) {
        Str slice = str_slice(text, 0, MIN(text.len, SLICE_BYTES));
        bool missing = !convert(e, &slice, out) && (errno == EILSEQ || slice.ptr == text.ptr);
        text = str_slice(text, slice.ptr - text.ptr, text.len);
        if (!missing) continue;
        skip_character(&text);
        convert(e, &STR("?"), out);
    }
    convert(e, &(Str){0}, out);  // No input ends a shift sequence.
}
