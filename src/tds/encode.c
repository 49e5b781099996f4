// Writes values and rows.
#include "convert/unicode.h"
#include "tds/values.h"
#include "tsql/cast.h"

// Numbers are stored whole words at a time, so there must be room past a value's end.
enum { MOST_FIXED_BYTES = 32, CHUNKS_HEAD_BYTES = 12, CHUNKS_END_BYTES = 4 };

SPECIALIZED char *store(char *at, uint64_t number, size_t size) {
    memcpy(at, &number, sizeof number);
    return at + size;
}

SPECIALIZED uint64_t plain_at(const Vector *vector, size_t row, size_t width) {
    switch (width) {
    case 1: return ((const uint8_t *)vector->data)[row];
    case 2: return ((const uint16_t *)vector->data)[row];
    case 4: return ((const uint32_t *)vector->data)[row];
    default: return ((const uint64_t *)vector->data)[row];
    }
}

SPECIALIZED void store_decimal(char *at, Int128 unscaled) {
    UInt128 magnitude = magnitude_of(unscaled);
    memcpy(store(at, unscaled >= 0, 1), &magnitude, sizeof magnitude);
}

// The high half of a money comes first.
SPECIALIZED void store_money(char *at, uint64_t unscaled, size_t size) {
    store(at, size == sizeof unscaled ? unscaled << 32 | unscaled >> 32 : unscaled, size);
}

SPECIALIZED void store_datetime(char *at, int64_t us, size_t size) {
    int64_t days = days_from_timestamp(us), time_us = us - days * DAY_US;
    int64_t time = size == sizeof us
                       ? (time_us * DATETIME_TICKS_A_SECOND + SECOND_US / 2) / SECOND_US
                       : time_us / MINUTE_US;
    store(store(at, days + DAYS_FROM_1900_TO_1970, size / 2), time, size / 2);
}

SPECIALIZED void store_moment(char *at, const WireType *wire, const Vector *vector, size_t row) {
    if (wire->type.kind == TYPE_DATE) {
        store(at, plain_at(vector, row, 4) + DAYS_FROM_1_TO_1970, DAY_BYTES);
        return;
    }
    Moment moment = tsql_is_offset(wire->type) ? tsql_stored_moment(vector_text(vector, row))
                                               : (Moment){.us = (int64_t)plain_at(vector, row, 8)};
    uint64_t us = (uint64_t)moment_utc(moment) - (uint64_t)FIRST_TIMESTAMP_US;
    at = store(at, us % DAY_US * wire->time_units / SECOND_US, wire->time_size);
    store(store(at, us / DAY_US, DAY_BYTES), moment.offset_minutes, ZONE_BYTES);
}

static void store_guid(char *at, Str text) {
    Builder bytes = {.ptr = at, .capacity = MOST_FIXED_BYTES - 1};
    tsql_cast_binary((Cast){TYPE(BINARY), NO_STYLE, &bytes}, &(Value){TYPE(GUID), .text = text},
                     &(Value){0});
}

SPECIALIZED void put_fixed(Builder *out, const WireType *wire, const Vector *vector, size_t row) {
    size_t size = wire->size;
    size_t frame_size = wire->framing == FRAME_BYTE;
    char *at = store(builder_reserve(out, MOST_FIXED_BYTES), size, frame_size);
    out->len += frame_size + size;
    switch (wire->form) {
    case FORM_PLAIN: store(at, plain_at(vector, row, size), size); break;
    case FORM_WIDENED: store(at, (uint64_t)vector_integer(vector, row), size); break;
    case FORM_DECIMAL: store_decimal(at, vector_integer(vector, row)); break;
    case FORM_MONEY: store_money(at, (uint64_t)vector_integer(vector, row), size); break;
    case FORM_DATETIME: store_datetime(at, (int64_t)plain_at(vector, row, 8), size); break;
    case FORM_MOMENT: store_moment(at, wire, vector, row); break;
    default: store_guid(at, vector_text(vector, row));
    }
}

SPECIALIZED char *store_text(char *restrict at, Form form, Str text) {
    if (form == FORM_UTF8 || form == FORM_BINARY) return mempcpy(at, text.ptr, text.len);
    if (form == FORM_CODE_PAGE) {
        while (text.len) *at++ = (char)tsql_code_page_byte(utf8_take(&text));
        return at;
    }
    if (!text_is_ascii(text)) return text_to_utf16(at, text);
    for (size_t i = 0; i < text.len; i++) memcpy(at + 2 * i, &(uint16_t){text.ptr[i]}, 2);
    return at + 2 * text.len;
}

// `bytes` are longer than `most`.
static size_t whole_characters(Form form, Str bytes, size_t most) {
    if (form != FORM_UTF16) return form == FORM_UTF8 ? utf8_start(bytes, most) : most;
    size_t size = most & ~(size_t)1;
    bool splits_pair = (bytes.ptr[size + 1] & 0xFC) == 0xDC;
    return splits_pair ? size - 2 : size;
}

// A `max` value is its size, one chunk unless it is empty, and an empty chunk.
SPECIALIZED bool put_sized(Builder *out, const WireType *wire, Str text) {
    char *at = builder_reserve(out, 2 * text.len + MOST_FIXED_BYTES);
    size_t head = wire->framing == FRAME_SHORT ? sizeof(uint16_t) : CHUNKS_HEAD_BYTES;
    char *end = store_text(at + head, wire->form, text);
    size_t size = (size_t)(end - at) - head;
    if (wire->framing == FRAME_SHORT) {
        memcpy(at, &(uint16_t){size}, sizeof(uint16_t));
    } else {
        if (size > wire->size)
            size = whole_characters(wire->form, (Str){at + head, size}, wire->size);
        end = at + head + size;
        memcpy(store(at, size, sizeof(uint64_t)), &(uint32_t){size}, sizeof(uint32_t));
        if (size) end = store(end, 0, CHUNKS_END_BYTES);
    }
    out->len += (size_t)(end - at);
    return size <= wire->size;
}

SPECIALIZED bool put_cell(Builder *out, const WireType *wire, const Vector *vector, size_t row) {
    if (vector_is_null(vector, row)) {
        TRY(wire->framing != FRAME_NONE);
        size_t size = wire->framing == FRAME_BYTE ? 1 : wire->framing == FRAME_SHORT ? 2 : 8;
        store(builder_reserve(out, MOST_FIXED_BYTES), size == 1 ? 0 : NULL_CHUNKS, size);
        out->len += size;
    } else if (wire->framing <= FRAME_BYTE) {
        put_fixed(out, wire, vector, row);
    } else {
        return put_sized(out, wire, vector_text(vector, row));
    }
    return true;
}

void put_value(Builder *out, const WireType *wire, const Value *value) {
    Vector vector = {value->type, &(Int128){0}, &(uint64_t){1}};
    vector_set(&vector, 0, value);
    put_cell(out, wire, &vector, 0);
}

int put_rows(Builder *out, const WireType *wires, const Batch *batch, size_t *row, size_t enough) {
    for (size_t next = *row; next < batch->rows && out->len < enough; *row = ++next) {
        builder_char(out, (char)TOKEN_ROW);
        for (size_t i = 0; i < batch->column_count; i++) {
            if (UNLIKELY(!put_cell(out, &wires[i], &batch->columns[i], next))) return (int)i;
        }
    }
    return -1;
}
