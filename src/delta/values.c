#include "delta/values.h"

#include "base/utf8.h"
#include "convert/format.h"
#include "convert/parse.h"
#include "store/path.h"

enum { LONGEST_NAME = 100, LONGEST_VALUE = 140, MICROSECOND_PLACES = 6 };

Str delta_value_text(Arena *arena, const Value *value) {
    char text[FORMAT_BYTES + 1], *end;
    if (value->type.kind == TYPE_TIMESTAMP) {
        // Without the Z, Spark would read the time in its own zone.
        end = format_timestamp(text, (int64_t)value->integer, 'T', MICROSECOND_PLACES);
        *end++ = 'Z';
    } else if (value->type.kind == TYPE_DECIMAL) {
        end = format_decimal(text, value->integer, value->type.scale, false);
    } else {
        return format_value(arena, value);
    }
    return str_copy(arena, (Str){text, end - text});
}

// Java writes a small decimal as 1E-18, and zero as 0E-18.
static Str without_exponent(Arena *arena, Str text) {
    const char *mark = memchr(text.ptr, 'E', text.len);
    if (!mark) mark = memchr(text.ptr, 'e', text.len);
    Int128 exponent;
    size_t end = mark ? (size_t)(mark - text.ptr) : 0;
    if (!end || parse_integer(str_slice(text, end + 1, text.len), TYPE(INT8), &exponent)) {
        return text;
    }
    Builder digits = {.arena = arena}, plain = {.arena = arena};
    int64_t point = -1;
    for (size_t i = 0; i < end; i++) {
        if (text.ptr[i] == '.') {
            point = (int64_t)digits.len;
        } else {
            builder_char(text.ptr[i] == '-' ? &plain : &digits, text.ptr[i]);
        }
    }
    int64_t count = (int64_t)digits.len;
    point = (point < 0 ? count : point) + (int64_t)exponent;
    for (int64_t i = MIN(point - 1, 0); i < MAX(count, point); i++) {
        if (i == point) builder_char(&plain, '.');
        builder_char(&plain, i >= 0 && i < count ? digits.ptr[i] : '0');
    }
    return builder_str(&plain);
}

Str delta_guid_in_case(Arena *arena, Str guid, LetterCase to) {
    Builder mapped = {.arena = arena};
    builder_map_case(&mapped, guid, to);
    return builder_str(&mapped);
}

bool delta_parse_value(Arena *arena, Str text, Type type, Value *out) {
    if (type.kind == TYPE_GUID) text = delta_guid_in_case(arena, text, CASE_LOWER);
    if (type_has_cells(type)) {
        *out = value_text(type, text);
        return true;
    }
    if (type.kind == TYPE_DECIMAL) text = without_exponent(arena, text);
    return parse_succeeded(parse_value(arena, text, type, out));
}

Str delta_partition_text(Arena *arena, const Column *column, const Value *value) {
    if (value->type.kind == TYPE_STRING) return value->text;
    if (stored_form(column->storage) != FORM_UNZONED) return delta_value_text(arena, value);
    char text[FORMAT_BYTES];
    char *end = format_timestamp(text, (int64_t)value->integer, ' ', MICROSECOND_PLACES);
    return str_copy(arena, (Str){text, end - text});
}

// delta-rs spells out each byte as \u00XX, where Spark takes the bytes for UTF-8.
static Str binary_partition(Arena *arena, Str text) {
    Str mark = STR("\\u00");
    size_t step = mark.len + 2, count = text.len / step, length;
    char *bytes = arena_alloc(arena, count);
    for (size_t i = 0; i < count; i++) {
        Str escape = str_slice(text, i * step, (i + 1) * step);
        if (!str_starts_with(escape, mark) ||
            parse_hex(str_slice(escape, mark.len, step), bytes + i, &length) || length != 1)
            return text;
    }
    return text.len % step ? text : (Str){bytes, count};
}

bool delta_parse_partition(Arena *arena, Str text, Type type, Value *out) {
    if (type.kind == TYPE_BINARY) text = binary_partition(arena, text);
    return delta_parse_value(arena, text, type, out);
}

json_t *delta_value_json(Arena *arena, const Value *value) {
    if (value->null) return json_null();
    return json_of_str(value->type.kind == TYPE_STRING ? value->text
                                                       : delta_value_text(arena, value));
}

json_t *delta_tuple_json(Arena *arena, Values tuple) {
    json_t *array = json_array();
    EACH (value, tuple) json_array_append_new(array, delta_value_json(arena, value));
    return array;
}

Str delta_partition_key(Arena *arena, Values partition) {
    json_t *tuple = delta_tuple_json(arena, partition);
    Str key = json_to_text(arena, tuple);
    json_decref(tuple);
    return key;
}

bool delta_check_partition(const DeltaSchema *schema, Values partition, Diag *diag) {
    for (size_t i = 0; i < partition.count; i++) {
        const Value *value = &partition.items[i];
        if (value->null || !type_has_cells(value->type) || value->text.len) continue;
        Shown name = diag_show(schema->columns.items[schema->partition_columns.items[i]].name);
        diag_set(diag, E_INVALID, NOWHERE, "the partition column %s cannot hold the empty string",
                 name.text);
        diag_hint(diag, "Delta Lake reads an empty partition value as null. Use null or a word.");
        return false;
    }
    return true;
}

// Cuts between characters, so that the name fits a file system and still decodes. Azure would drop
// a dot at its end.
static Str folder_text(Arena *arena, Str text, size_t longest) {
    for (size_t len = MIN(text.len, longest);; len--) {
        if (len && len < text.len && utf8_continues(text.ptr[len])) continue;
        Str cut = str_slice(text, 0, len);
        Str encoded = percent_encode(arena, cut, str_ends_with(cut, STR(".")) ? "-_" : "-_.");
        if (encoded.len <= longest) return encoded;
    }
}

Str delta_partition_folder(Arena *arena, const DeltaSchema *schema, Values partition) {
    Builder folder = {.arena = arena};
    for (size_t i = 0; i < partition.count; i++) {
        const Value *value = &partition.items[i];
        Str name = name_in_files(&schema->columns.items[schema->partition_columns.items[i]]);
        Str text = value->null ? STR("__HIVE_DEFAULT_PARTITION__") : delta_value_text(arena, value);
        builder_add(&folder, folder_text(arena, name, LONGEST_NAME));
        builder_char(&folder, '=');
        builder_add(&folder, folder_text(arena, text, LONGEST_VALUE));
        builder_char(&folder, '/');
    }
    return builder_str(&folder);
}
