#include "tds/bytes.h"

#include "convert/unicode.h"

bool reader_fail(Reader *reader, const char *fault) {
    *reader = (Reader){.rest = STR(""), .fault = reader->fault ?: fault};
    return false;
}

bool reader_has(Reader *reader, size_t size) {
    Channel *channel = reader->channel;
    if (size <= reader->rest.len) return true;
    TRY(channel && !channel_has_all(channel));
    memmove(channel->received.ptr, reader->rest.ptr, reader->rest.len);
    channel->received.len = reader->rest.len;
    while (channel->received.len < size && !channel_has_all(channel))
        TRY(channel_receive(channel) || reader_fail(reader, "a message breaks off"));
    reader->rest = buffer_str(&channel->received);
    return size <= reader->rest.len;
}

Str take_text(Reader *reader, size_t length_size, Arena *arena) {
    return text_from_utf16(arena, take_bytes(reader, 2 * take_number(reader, length_size)));
}

static int32_t unit_at(Str bytes, size_t index) {
    return (int32_t)number_from((Str){bytes.ptr + 2 * index, 2});
}

Str text_from_utf16(Arena *arena, Str bytes) {
    size_t count = bytes.len / 2, i = 0;
    char *ascii = arena_alloc(arena, count + 1);
    for (; i < count && unit_at(bytes, i) < 0x80; i++) ascii[i] = bytes.ptr[2 * i];
    Builder text = {.arena = arena, .ptr = ascii, .len = i, .capacity = count + 1};
    for (; i < count; i++) {
        int32_t point = unit_at(bytes, i);
        i += i + 1 < count && utf16_join(&point, unit_at(bytes, i + 1));
        builder_point(&text, point);
    }
    return builder_str(&text);
}

char *text_to_utf16(char *out, Str text) {
    while (text.len) {
        uint16_t units[2];
        size_t count = utf16_encode(utf8_take(&text), units);
        out = mempcpy(out, units, count * sizeof *units);
    }
    return out;
}

void put_text(Builder *out, size_t length_size, Str text, size_t most_units) {
    // Messages may quote damaged files, and a unit takes at least a byte.
    text.len = utf8_prefix(text, (Cpu){0});
    Utf16Place end;
    if (text.len > most_units && utf16_find(text, most_units, &end)) text.len = end.offset;
    put_number(out, utf16_length(text), length_size);
    char *start = builder_reserve(out, 2 * text.len);
    out->len += (size_t)(text_to_utf16(start, text) - start);
}

size_t begin_token(Builder *out, uint8_t token) {
    put_number(out, token, 1);
    put_number(out, 0, sizeof(uint16_t));
    return out->len;
}

void end_token(Builder *out, size_t start) {
    uint16_t size = (uint16_t)(out->len - start);
    memcpy(out->ptr + start - sizeof size, &size, sizeof size);
}
