// The members of String that measure a string or make a new one. Positions count UTF-16 units.
#include <stdlib.h>
#include <utf8proc.h>

#include "expr/letter_case.h"
#include "usql/members/member.h"

typedef enum { SIDE_START = 1, SIDE_END = 2, SIDE_BOTH = 3 } Side;

bool refuse_range(Call *call, size_t row) {
    Builder numbers = {.arena = call->arena};
    for (size_t i = 1; i < call->arg_count; i++) {
        if (!call_has(call, i, TYPE_INT32)) continue;
        builder_format(&numbers, "%s%d", numbers.len ? ", " : "", call_int(call, i, row));
    }
    return THROW(call, E_BAD_ARGUMENT, "(%.*s) is out of range for %s on %s, whose length is %zu",
                 STR_ARG(builder_str(&numbers)), call->function->name, call_show(call, 0, row),
                 utf16_length(call_text(call, 0, row)));
}

bool call_slice(Call *call, size_t row, size_t first, Str *out) {
    bool counted = call_has(call, first + 1, TYPE_INT32);
    int32_t start = call_int(call, first, row),
            count = counted ? call_int(call, first + 1, row) : 0;
    *out = call_text(call, 0, row);
    if (start < 0 || count < 0) return refuse_range(call, row);
    return utf16_slice(call->arena, *out, start, counted ? (size_t)count : SIZE_MAX, out) ||
           refuse_range(call, row);
}

static bool length(Call *call) {
    EACH_ROW (row, call)
        RESULT(call, int32_t)[row] = (int32_t)utf16_length(call_text(call, 0, row));
    return true;
}

static bool char_at(Call *call) {
    EACH_ROW (row, call) {
        size_t index = (size_t)call_int(call, 1, row);
        if (!utf16_unit(call_text(call, 0, row), index, &RESULT(call, uint16_t)[row])) {
            return refuse_range(call, row);
        }
    }
    return true;
}

static bool substring(Call *call) {
    EACH_ROW (row, call) {
        Str part;
        TRY(call_slice(call, row, 1, &part));
        call_set_text(call, row, part);
    }
    return true;
}

// Insert(start, text), Remove(start, count) and Remove(start).
static bool splice(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str s = call_text(call, 0, row), part;
        TRY(call_slice(call, row, 1, &part));
        if (call->arg_count == 2 && !part.len) return refuse_range(call, row);
        size_t start = (size_t)call_int(call, 1, row);
        size_t end = call_has(call, 2, TYPE_STRING) ? start : start + utf16_length(part);
        if (utf16_slice(call->arena, s, 0, start, &part)) builder_add(&text, part);
        if (call_has(call, 2, TYPE_STRING)) builder_add(&text, call_text(call, 2, row));
        if (utf16_slice(call->arena, s, end, SIZE_MAX, &part)) builder_add(&text, part);
        call_take_text(call, row, &text);
    }
    return true;
}

// No characters stand for white space.
static inline bool is_among(Str chars, int32_t point) {
    if (chars.len) return chars_contain(chars, point);
    return (point <= ' ' || point >= 0x80) && unicode_is_space(point);
}

static inline Str trimmed(Str s, Str chars, Side side) {
    for (Str rest = s; side & SIDE_START && s.len && is_among(chars, utf8_take(&rest));) s = rest;
    for (Str rest = s; side & SIDE_END && s.len && is_among(chars, utf8_take_last(&rest));)
        s = rest;
    return s;
}

static bool trim(Call *call) {
    EACH_ROW (row, call) {
        Str chars = call->arg_count > 1 ? call_text_or_empty(call, 1, row) : STR("");
        call_set_text(call, row, trimmed(call_text(call, 0, row), chars, call->function->variant));
    }
    return true;
}

// The variant is the side to trim first, if any.
static bool is_null_or_empty(Call *call) {
    EACH_ROW (row, call) {
        RESULT(call, bool)
        [row] = !trimmed(call_text_or_empty(call, 0, row), STR(""), call->function->variant).len;
    }
    return true;
}

static bool check_count(Call *call, int32_t count) {
    return count >= 0 || THROW(call, E_BAD_ARGUMENT, "%s cannot take the negative count %d",
                               call->function->name, count);
}

static bool pad(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str s = call_text(call, 0, row);
        TRY(check_count(call, call_int(call, 1, row)));
        size_t width = (size_t)call_int(call, 1, row), length = utf16_length(s);
        if (call->function->variant == SIDE_END) builder_add(&text, s);
        int32_t filler = call->arg_count > 2 ? ARG(call, 2, uint16_t)[row] : ' ';
        TRY(add_padding(call, &text, filler, width - MIN(width, length)));
        if (call->function->variant == SIDE_START) builder_add(&text, s);
        call_take_text(call, row, &text);
    }
    return true;
}

static bool repeat(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        TRY(check_count(call, call_int(call, 1, row)));
        TRY(add_padding(call, &text, ARG(call, 0, uint16_t)[row], (size_t)call_int(call, 1, row)));
        call_take_text(call, row, &text);
    }
    return true;
}

Str call_needle(const Call *call, size_t index, size_t row, Builder *scratch) {
    if (!call_has(call, index, TYPE_CHAR)) return call_text_or_empty(call, index, row);
    scratch->len = 0;
    builder_point(scratch, ARG(call, index, uint16_t)[row]);
    return builder_str(scratch);
}

static bool replace(Call *call) {
    Builder text = {.arena = call->arena}, old_char = text, new_char = text;
    EACH_ROW (row, call) {
        Str s = call_text(call, 0, row);
        Str old = call_needle(call, 1, row, &old_char), new = call_needle(call, 2, row, &new_char);
        if (!old.len) return THROW(call, E_BAD_ARGUMENT, "Replace cannot look for an empty string");
        for (const char *found; (found = find_bytes(s, old));) {
            size_t before = (size_t)(found - s.ptr);
            builder_add(&text, str_slice(s, 0, before));
            builder_add(&text, new);
            if (new.len > old.len) TRY(check_text_size(call, text.len));
            s = str_slice(s, before + old.len, s.len);
        }
        builder_add(&text, s);
        call_take_text(call, row, &text);
    }
    return true;
}

static bool to_char_array(Call *call) {
    Builder array = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str s = call_text(call, 0, row);
        if (call->arg_count > 1) TRY(call_slice(call, row, 1, &s));
        builder_utf16(&array, s);
        call_take_text(call, row, &array);
    }
    return true;
}

// new string(chars), or of `count` of them from `start`.
static bool from_chars(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        Str bytes = call_text_or_empty(call, 0, row);
        Pack chars = pack_open(bytes, sizeof(uint16_t));
        int64_t i = call_int_or(call, 1, row, 0),
                end = i + call_int_or(call, 2, row, (int32_t)chars.count);
        if (i < 0 || end < i || end > (int64_t)chars.count)
            return THROW(call, E_BAD_ARGUMENT, "a start or length is out of range for %zu chars",
                         chars.count);
        builder_from_utf16(&text, str_slice(bytes, 2 * (size_t)i, 2 * (size_t)end));
        call_take_text(call, row, &text);
    }
    return true;
}

// Normalize, or for a bool result IsNormalized.
static bool normalize(Call *call) {
    enum { FORM_C = 1, FORM_KC = 5 };
    EACH_ROW (row, call) {
        int form = call->arg_count > 1 ? call_int(call, 1, row) : FORM_C;
        Str s = call_text(call, 0, row);
        utf8proc_option_t options = UTF8PROC_STABLE | (form >= FORM_KC ? UTF8PROC_COMPAT : 0) |
                                    (form % 2 ? UTF8PROC_COMPOSE : UTF8PROC_DECOMPOSE);
        uint8_t *bytes = NULL;
        ssize_t size = text_is_ascii(s)
                           ? 0
                           : utf8proc_map((const uint8_t *)s.ptr, (ssize_t)s.len, &bytes, options);
        if (size < 0) return THROW(call, E_MEMORY, "cannot normalize a string of %zu bytes", s.len);
        Str normal = bytes ? (Str){(const char *)bytes, (size_t)size} : s;
        if (call->result.type.kind == TYPE_BOOL) {
            RESULT(call, bool)[row] = str_equal(normal, s);
        } else {
            call_set_text(call, row, normal);
        }
        free(bytes);
    }
    return true;
}

// One row's call of Split.
typedef struct {
    Str separators;  // A char[] or a string[].
    bool by_strings, drops_empty;
    int32_t most_parts;
} Splitting;

// The bytes of the separator that `s` starts with, or 0.
static size_t separator_size(const Splitting *how, Str s) {
    Pack strings = pack_open(how->by_strings ? how->separators : STR(""), 0);
    for (size_t i = 0; i < strings.count; i++) {
        Str separator = pack_item(&strings, i);
        if (separator.len && str_starts_with(s, separator)) return separator.len;
    }
    Str rest = s;
    return !strings.count && is_among(how->separators, utf8_take(&rest)) ? s.len - rest.len : 0;
}

static void split_text(const Splitting *how, Str s, Packer *array) {
    if (!how->most_parts) return;
    Str rest = s;
    for (int32_t parts = 1; rest.len && how->most_parts > 1;) {
        size_t size = separator_size(how, rest);
        Str part = str_slice(s, 0, s.len - rest.len);
        bool kept = part.len || !how->drops_empty;
        if (kept && parts == how->most_parts) break;
        if (!size) {
            utf8_take(&rest);
            continue;
        }
        if (kept) packer_add(array, part);
        parts += kept;
        s = rest = str_slice(rest, size, rest.len);
    }
    if (s.len || !how->drops_empty) packer_add(array, s);
}

// The usual call: one separator of one byte, and no limit.
static bool split_at_byte(const Splitting *how, Str s, Packer *array) {
    TRY(!how->by_strings && how->separators.len == sizeof(uint16_t) &&
        how->most_parts == INT32_MAX);
    char separator = how->separators.ptr[0];
    TRY(separator >= 0 && !how->separators.ptr[1]);
    for (const char *start = s.ptr, *end = s.ptr + s.len, *found;; start = found + 1) {
        found = memchr(start, separator, (size_t)(end - start));
        Str part = {start, (size_t)((found ? found : end) - start)};
        if (part.len || !how->drops_empty) packer_add(array, part);
        if (!found) return true;
    }
}

static bool split(Call *call) {
    Packer array = packer_new(call->arena, call->result.type);
    size_t last = call->arg_count - 1;
    bool by_strings = !pack_width(call->args[1].type);
    EACH_ROW (row, call) {
        Splitting how = {
            .separators = call_text_or_empty(call, 1, row),
            .by_strings = by_strings,
            .drops_empty = call_has(call, last, TYPE_ENUM) && call_int(call, last, row),
            .most_parts = call_has(call, 2, TYPE_INT32) ? call_int(call, 2, row) : INT32_MAX};
        TRY(check_count(call, how.most_parts));
        Str text = call_text(call, 0, row);
        if (!split_at_byte(&how, text, &array)) split_text(&how, text, &array);
        TRY(call_take_pack(call, row, &array));
    }
    return true;
}

// A method that gives a string, and takes null for any argument.
#define LENIENT(name, parameters, ...) \
    METHOD(CS_STRING, name, parameters, .required = 1, .sees_null = true, __VA_ARGS__)
#define STRICT(name, parameters, ...) \
    METHOD(CS_STRING, name, parameters, .required = NO_NULLS, __VA_ARGS__)
#define SPLIT(...) \
    METHOD(CS_STRINGS, "Split", (__VA_ARGS__), .kernel = split, .required = 1, .sees_null = true)

const Member string_members[] = {
    PROPERTY(CS_INT, "Length", .kernel = length, .required = 1),
    METHOD(CS_CHAR, INDEXER, (CS_INT), .kernel = char_at, .required = 1),
    STRICT("Substring", (CS_INT), .kernel = substring),
    STRICT("Substring", (CS_INT, CS_INT), .kernel = substring),
    STRICT("Remove", (CS_INT), .kernel = splice),
    STRICT("Remove", (CS_INT, CS_INT), .kernel = splice),
    STRICT("Insert", (CS_INT, CS_STRING), .kernel = splice),
    STRICT("ToLower", (), .kernel = letter_case_kernel, .variant = CASE_LOWER),
    STRICT("ToLower", (CS_CULTURE), .kernel = letter_case_kernel, .variant = CASE_LOWER),
    STRICT("ToLowerInvariant", (), .kernel = letter_case_kernel, .variant = CASE_LOWER),
    STRICT("ToUpper", (), .kernel = letter_case_kernel, .variant = CASE_UPPER),
    STRICT("ToUpper", (CS_CULTURE), .kernel = letter_case_kernel, .variant = CASE_UPPER),
    STRICT("ToUpperInvariant", (), .kernel = letter_case_kernel, .variant = CASE_UPPER),
    STRICT("Trim", (), .kernel = trim, .variant = SIDE_BOTH),
    LENIENT("Trim", (CS_MORE_CHARS), .kernel = trim, .variant = SIDE_BOTH),
    LENIENT("TrimStart", (CS_MORE_CHARS), .kernel = trim, .variant = SIDE_START),
    LENIENT("TrimEnd", (CS_MORE_CHARS), .kernel = trim, .variant = SIDE_END),
    STRICT("PadLeft", (CS_INT), .kernel = pad, .variant = SIDE_START),
    STRICT("PadLeft", (CS_INT, CS_CHAR), .kernel = pad, .variant = SIDE_START),
    STRICT("PadRight", (CS_INT), .kernel = pad, .variant = SIDE_END),
    STRICT("PadRight", (CS_INT, CS_CHAR), .kernel = pad, .variant = SIDE_END),
    STRICT("Replace", (CS_CHAR, CS_CHAR), .kernel = replace),
    METHOD(CS_STRING, "Replace", (CS_STRING, CS_STRING), .kernel = replace, .required = 3,
           .sees_null = true),
    METHOD(CS_CHARS, "ToCharArray", (), .kernel = to_char_array, .required = 1),
    METHOD(CS_CHARS, "ToCharArray", (CS_INT, CS_INT), .kernel = to_char_array, .required = 1),
    STRICT("Normalize", (), .kernel = normalize),
    STRICT("Normalize", (CS_NORMALIZATION), .kernel = normalize),
    METHOD(CS_BOOL, "IsNormalized", (), .kernel = normalize, .required = 1),
    METHOD(CS_BOOL, "IsNormalized", (CS_NORMALIZATION), .kernel = normalize, .required = 1),
    STATIC(CS_STRING, "Copy", (CS_STRING), .kernel = same_bytes, .required = 1),
    STATIC(CS_STRING, CONSTRUCTOR, (CS_CHARS), .kernel = from_chars, .sees_null = true),
    STATIC(CS_STRING, CONSTRUCTOR, (CS_CHARS, CS_INT, CS_INT), .kernel = from_chars, .required = 1),
    SPLIT(CS_MORE_CHARS),
    SPLIT(CS_CHARS, CS_INT),
    SPLIT(CS_CHARS, CS_SPLIT_OPTIONS),
    SPLIT(CS_CHARS, CS_INT, CS_SPLIT_OPTIONS),
    SPLIT(CS_STRINGS, CS_SPLIT_OPTIONS),
    SPLIT(CS_STRINGS, CS_INT, CS_SPLIT_OPTIONS),
    STATIC(CS_BOOL, "IsNullOrEmpty", (CS_STRING), .kernel = is_null_or_empty, .sees_null = true,
           .safe = true),
    STATIC(CS_BOOL, "IsNullOrWhiteSpace", (CS_STRING), .kernel = is_null_or_empty,
           .variant = SIDE_START, .sees_null = true, .safe = true),
    STATIC(CS_STRING, CONSTRUCTOR, (CS_CHAR, CS_INT), .kernel = repeat),
    EXPANDED(STATIC_PROPERTY, CS_STRING, "Empty", (), expand_default),
    {0},
};

const Member environment_members[] = {TEXT_CONSTANT(CS_STRING, "NewLine", "\r\n"), {0}};
