#include "random_text.h"

#include <iconv.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>

#include "sandbox.h"

static unsigned seed;

void pick_from_seed(unsigned number) { seed = number; }
size_t pick(size_t count) { return (size_t)rand_r(&seed) % count; }

TextDialect random_dialect(void) {
    return (TextDialect){.delimiter = PICK(",", ",", "§", "||"),
                         .row_delimiter = PICK("", "", "", ";", "\r\n", ";;", "¶"),
                         .quoting = pick(4),
                         .quote = PICK("\"", "\"", "~~", "þ", "<q>"),
                         .escape = PICK("", "", "\\", "œ"),
                         .null_escape = pick(4) ? (Str){0} : PICK("", "a", "\\n"),
                         .code_page = CODE_PAGE_UTF8,
                         .skip_rows = pick(3) ? 0 : (int64_t)pick(9),
                         .silent = pick(3)};
}

Str random_row_end(const TextDialect *d) {
    return d->row_delimiter.len ? d->row_delimiter : PICK("\n", "\r\n", "\r");
}

static void add_field(Builder *out, const TextDialect *d) {
    bool quoted = d->quoting && pick(2);
    if (quoted) builder_add(out, d->quote);
    for (size_t left = pick(30) ? pick(6) : pick(300); left; left--) {
        if (!pick(8)) builder_add(out, d->escape);
        Str doubled = str_format(out->arena, "%.*s%.*s", STR_ARG(d->quote), STR_ARG(d->quote));
        Str special = pick(2) ? d->delimiter : pick(2) ? random_row_end(d) : doubled;
        builder_add(
            out, quoted && !pick(4) ? special : PICK("a", "n", "r", "é", "😀", "plain text", " "));
    }
    if (quoted) builder_add(out, d->quote);
}

Str random_text(Arena *arena, const TextDialect *d, size_t width) {
    Builder out = {.arena = arena};
    size_t calm = 1 + pick(pick(2) ? 10 : 600);
    for (size_t field = 1, count = pick(60) * width; field <= count; field++) {
        add_field(&out, d);
        while (!pick(calm + 1)) {
            Str noise[] = {d->quote, d->delimiter, d->escape, random_row_end(d),
                           PICK("|", ";", "\n", "\r", "~")};
            builder_add(&out, noise[pick(COUNT_OF(noise))]);
        }
        if (field < count) builder_add(&out, field % width ? d->delimiter : random_row_end(d));
    }
    while (pick(2)) builder_add(&out, random_row_end(d));
    return builder_str(&out);
}

Str gzip_in_two_members(Arena *arena, Str text) {
    Builder out = {.arena = arena};
    size_t cut = pick(text.len + 1);
    for (int i = 0; i < 2; i++) {
        Str part = i ? str_slice(text, cut, text.len) : str_slice(text, 0, cut);
        struct isal_zstream *stream = NEW(arena, struct isal_zstream);
        isal_deflate_stateless_init(stream);
        stream->gzip_flag = IGZIP_GZIP;
        stream->next_in = (uint8_t *)part.ptr;
        stream->avail_in = (uint32_t)part.len;
        stream->avail_out = (uint32_t)part.len + 1024;
        stream->next_out = (uint8_t *)builder_reserve(&out, stream->avail_out);
        assert_int_equal(isal_deflate_stateless(stream), COMP_OK);
        out.len += stream->total_out;
    }
    return builder_str(&out);
}

Str encode_text(Arena *arena, Str text, const char *encoding) {
    size_t size = 4 * text.len + 4, room = size;
    char *start = arena_alloc(arena, size), *next = start;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    iconv(converter, (char **)&text.ptr, &text.len, &next, &room);
    assert_int_equal(text.len, 0);
    iconv_close(converter);
    return (Str){start, size - room};
}
