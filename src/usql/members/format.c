// Values to text: ToString, +, and String's Concat, Join and Format.
#include "convert/format.h"

#include <ctype.h>

#include "convert/pattern.h"
#include "usql/members/member.h"

enum { MOST_TEXT_MB = 64, MOST_FORMAT_NUMBER = 1000000 };

bool check_text_size(Call *call, size_t bytes) {
    return bytes <= (size_t)MOST_TEXT_MB << 20 ||
           THROW(call, E_LIMIT, "%s would make a string of more than %d MB", call->function->name,
                 MOST_TEXT_MB);
}

bool add_padding(Call *call, Builder *text, int32_t point, size_t count) {
    TRY(check_text_size(call, text->len + count));
    if (point < 0x80) {
        memset(builder_reserve(text, count), point, count);
        text->len += count;
        return true;
    }
    while (count--) builder_point(text, point);
    return true;
}

static void add_integer(Builder *out, Int128 n) {
    char *start = builder_reserve(out, FORMAT_BYTES);
    out->len += (size_t)(format_integer(start, n) - start);
}

static char format_letter(Str pattern, char usual) {
    return (char)(!pattern.len ? usual : pattern.len == 1 ? toupper((uint8_t)pattern.ptr[0]) : 0);
}

static bool add_guid(Builder *out, Str guid, Str pattern) {
    switch (format_letter(pattern, 'D')) {
    case 'D': builder_add(out, guid); return true;
    case 'B': builder_format(out, "{%.*s}", STR_ARG(guid)); return true;
    case 'P': builder_format(out, "(%.*s)", STR_ARG(guid)); return true;
    case 'N':
        for (size_t i = 0; i < guid.len; i++) {
            if (guid.ptr[i] != '-') builder_char(out, guid.ptr[i]);
        }
        return true;
    default: return false;
    }
}

// The names of the flags in `number`, the largest of which are tried first, or of the one value.
static bool add_names(Builder *out, const Member *first, const Member *end, int32_t number,
                      bool flags) {
    while (end-- > first) {
        int32_t bits = (int32_t)end->constant;
        if (bits != number && (!flags || !bits || bits & ~number)) continue;
        if (bits != number) {
            TRY(add_names(out, first, end, number & ~bits, flags));
            builder_add(out, STR(", "));
        }
        builder_add(out, str_from(end->function.name));
        return true;
    }
    return false;
}

static bool add_enumeration(Builder *out, const Value *value, Str pattern) {
    ClassId id = class_of(value->type);
    const Member *first = class_get(id)->tables[0], *end = first;
    while (end->function.name) end++;
    int32_t number = (int32_t)value->integer;
    char letter = format_letter(pattern, 'G');
    bool by_name = letter == 'G' || letter == 'F';
    if (!by_name || !add_names(out, first, end, number, letter == 'F' || id >= CS_NUMBER_STYLES))
        builder_format(out, letter == 'X' ? "%08X" : "%d", number);
    return by_name || letter == 'D' || letter == 'X';
}

static bool add_offset(Builder *out, Moment moment, Str pattern, const Culture *culture) {
    return !str_is(pattern, "U") && pattern_format_moment(out, moment, true, pattern, culture) &&
           (pattern.len || pattern_format_moment(out, moment, true, STR(" zzz"), culture));
}

// A class that says nothing else gives its own name.
static void add_object(Builder *out, const Value *value) {
    ClassId id = class_of(value->type);
    const Class *class = class_get(id == CS_TYPE ? (ClassId)value->integer : id);
    switch (id) {
    case CS_CULTURE: builder_add(out, str_from(cultures[value->integer].name)); break;
    case CS_URI: add_uri_text(out, value->text); break;
    case CS_REGEX: builder_add(out, regex_text(value->text)); break;
    case CS_MATCH:
    case CS_GROUP: builder_add(out, first_group(value->text).text); break;
    default: builder_format(out, "%s.%s", class->namespace, class->name);
    }
}

static bool add_value(Builder *out, const Value *value, Str pattern, const Culture *culture);

// .NET writes a record's fields, but only the type of a sequence.
static void add_composite(Builder *out, const Value *value) {
    Type type = value->type;
    ShapeKind kind = shape_kind(type);
    if (kind < SHAPE_PAIR || kind > SHAPE_ANONYMOUS) {
        bool is_array = kind == SHAPE_ARRAY || type.kind == TYPE_BINARY;
        const char *element = is_array ? class_get(class_of(sequence_element(type)))->name : NULL;
        builder_format(out, element ? "System.%s[]" : "%s",
                       element ? element : csharp_name(out->arena, type));
        return;
    }
    Columns fields = shape_parts(type);
    builder_add(out, kind == SHAPE_PAIR ? STR("[") : kind == SHAPE_TUPLE ? STR("(") : STR("{ "));
    for (size_t i = 0; i < fields.count; i++) {
        if (i) builder_add(out, STR(", "));
        if (kind == SHAPE_ANONYMOUS) builder_format(out, "%.*s = ", STR_ARG(fields.items[i].name));
        Value field = item_value(record_field(value->text, i), fields.items[i].type);
        add_value(out, &field, STR(""), EN_US);
    }
    builder_add(out, kind == SHAPE_PAIR ? STR("]") : kind == SHAPE_TUPLE ? STR(")") : STR(" }"));
}

// False if `pattern` is not a format of the value's type.
static bool add_value(Builder *out, const Value *value, Str pattern, const Culture *culture) {
    if (value->null) return true;
    ClassId id = class_of(value->type);
    switch (id) {
    case CS_STRING: builder_add(out, value->text); return true;
    case CS_BOOL: builder_add(out, value->integer ? STR("True") : STR("False")); return true;
    case CS_CHAR: builder_point(out, (int32_t)value->integer); return true;
    case CS_GUID: return add_guid(out, value->text, pattern);
    case CS_DATETIME:
        return pattern_format_moment(out, (Moment){.us = (int64_t)value->integer}, false, pattern,
                                     culture);
    case CS_OFFSET: return add_offset(out, moment_from_bytes(value->text), pattern, culture);
    case CS_TIMESPAN: return pattern_format_timespan(out, (int64_t)value->integer, pattern);
    case CS_BYTES:
    case CS_ARRAY: add_composite(out, value); return true;
    default: break;
    }
    if (type_is_integer(value->type) && !pattern.len) {
        add_integer(out, value->integer);
        return true;
    }
    if (type_is_number(value->type)) return pattern_format_number(out, value, pattern, culture);
    if (!type_is_reference(value->type)) return add_enumeration(out, value, pattern);
    add_object(out, value);
    return true;
}

static bool add_formatted(Call *call, Builder *out, const Value *value, Str pattern,
                          const Culture *culture) {
    return add_value(out, value, pattern, culture) ||
           THROW(call, E_BAD_ARGUMENT, "%s is not a format for %s", diag_show(pattern).text,
                 csharp_name(call->arena, value->type));
}

static void add_argument(Builder *out, const Vector *v, size_t row) {
    if (vector_is_null(v, row)) return;
    if (v->type.kind == TYPE_STRING || v->type.kind == TYPE_GUID) {
        builder_add(out, vector_text(v, row));
    } else if (type_is_integer(v->type)) {
        add_integer(out, vector_integer(v, row));
    } else {
        Value value = vector_get(v, row);
        add_value(out, &value, STR(""), EN_US);
    }
}

const char *call_show(const Call *call, size_t index, size_t row) {
    Builder text = {.arena = call->arena};
    add_argument(&text, &call->args[index], row);
    bool quoted = call_has(call, index, TYPE_STRING);
    return quoted ? str_format(call->arena, "%s", diag_show(builder_str(&text)).text).ptr
                  : str_to_c(call->arena, builder_str(&text));
}

bool to_string(Call *call) {
    Builder text = {.arena = call->arena};
    const Vector *culture = call_find(call, CS_CULTURE);
    bool has_pattern = call_has(call, 1, TYPE_STRING);
    EACH_ROW (row, call) {
        if (has_pattern || culture) {
            Value value = vector_get(&call->args[0], row);
            Str pattern = has_pattern ? call_text_or_empty(call, 1, row) : STR("");
            TRY(add_formatted(call, &text, &value, pattern, culture_at(culture, row)));
        } else {
            add_argument(&text, &call->args[0], row);
        }
        call_take_text(call, row, &text);
    }
    return true;
}

const Member formattable_members[] = {
    METHOD(CS_STRING, "ToString", (CS_STRING), .kernel = to_string, .sees_null = true),
    METHOD(CS_STRING, "ToString", (CS_STRING, CS_CULTURE), .kernel = to_string, .sees_null = true),
    {0},
};

static bool concatenate(Call *call) {
    Builder text = {.arena = call->arena};
    EACH_ROW (row, call) {
        for (size_t i = 0; i < call->arg_count; i++) add_argument(&text, &call->args[i], row);
        call_take_text(call, row, &text);
    }
    return true;
}

const Function concatenation = {"+", .kernel = concatenate, .sees_null = true, .safe = true};

// The arguments from `first` on, or with `spreads` the elements of the one array that they are.
static bool gather(Call *call, size_t first, size_t row, bool spreads, Values *out) {
    out->count = 0;
    if (!spreads || call->arg_count != first + 1) {
        for (size_t i = first; i < call->arg_count; i++) {
            APPEND(call->arena, out, vector_get(&call->args[i], row));
        }
        return true;
    }
    if (vector_is_null(&call->args[first], row)) {
        return THROW(call, E_NULL_VALUE, "%s got a null array", call->function->name);
    }
    Type type = call->args[first].type;
    Str sequence = call_text(call, first, row);
    if (shape_kind(type) == SHAPE_GROUP) {
        sequence = record_field(sequence, 1);
        type = shape_part(type, 1);
    }
    Type element = sequence_element(type);
    Pack pack = pack_open(sequence, pack_width(type));
    for (size_t i = 0; i < pack.count; i++)
        APPEND(call->arena, out, item_value(pack_item(&pack, i), element));
    return true;
}

// The variant is 1 if there is a separator.
static bool join(Call *call) {
    size_t first = call->function->variant;
    bool spreads = first < call->arg_count && (type_is_sequence(call->args[first].type) ||
                                               shape_kind(call->args[first].type) == SHAPE_GROUP);
    Builder text = {.arena = call->arena};
    Values items = {0};
    EACH_ROW (row, call) {
        TRY(gather(call, first, row, spreads, &items));
        EACH (item, items) {
            if (first && item != items.items) builder_add(&text, call_text_or_empty(call, 0, row));
            add_value(&text, item, STR(""), EN_US);
            TRY(check_text_size(call, text.len));
        }
        call_take_text(call, row, &text);
    }
    return true;
}

typedef struct {
    size_t index, width;
    bool left_aligned;
    Str pattern;
} Hole;

static bool take_number(Str *rest, size_t *out) {
    TRY(rest->len && isdigit((uint8_t)rest->ptr[0]));
    for (*out = 0; rest->len && isdigit((uint8_t)rest->ptr[0]);) {
        *out = 10 * *out + (size_t)(utf8_take(rest) - '0');
        TRY(*out < MOST_FORMAT_NUMBER);
    }
    while (str_take_byte(rest, ' ')) continue;
    return true;
}

// Copies text up to a single brace. A doubled one stands for itself.
static void take_text(Str *rest, Builder *out) {
    while (rest->len) {
        char c = rest->ptr[0];
        bool brace = c == '{' || c == '}';
        if (brace && (rest->len < 2 || rest->ptr[1] != c)) return;
        builder_char(out, c);
        *rest = str_slice(*rest, 1 + brace, rest->len);
    }
}

// hole = "{" index [ "," [ "-" ] width ] [ ":" pattern ] "}"
static bool take_hole(Str *rest, Builder *scratch, Hole *out) {
    *out = (Hole){0};
    TRY(str_take_byte(rest, '{') && take_number(rest, &out->index));
    if (str_take_byte(rest, ',')) {
        while (str_take_byte(rest, ' ')) continue;
        out->left_aligned = str_take_byte(rest, '-');
        TRY(take_number(rest, &out->width));
    }
    scratch->len = 0;
    if (str_take_byte(rest, ':')) take_text(rest, scratch);
    out->pattern = builder_str(scratch);
    return str_take_byte(rest, '}');
}

static bool fill_hole(Call *call, const Hole *hole, const Value *value, const Culture *culture,
                      Builder *text) {
    size_t start = text->len;
    TRY(add_formatted(call, text, value, hole->pattern, culture));
    if (!hole->width) return check_text_size(call, text->len);
    size_t size = text->len - start;
    size_t length = utf16_length(str_slice(builder_str(text), start, text->len));
    size_t blanks = hole->width > length ? hole->width - length : 0;
    TRY(add_padding(call, text, ' ', blanks));
    if (blanks && !hole->left_aligned) {
        memmove(text->ptr + start + blanks, text->ptr + start, size);
        memset(text->ptr + start, ' ', blanks);
    }
    return true;
}

// The variant is the place of the format among the arguments.
static bool format(Call *call) {
    size_t place = call->function->variant;
    bool spreads = call_has(call, place + 1, TYPE_PACKED) &&
                   shape_kind(call->args[place + 1].type) == SHAPE_ARRAY &&
                   type_is_reference(sequence_element(call->args[place + 1].type));
    Builder text = {.arena = call->arena}, scratch = {.arena = call->arena};
    Values items = {0};
    EACH_ROW (row, call) {
        TRY(gather(call, place + 1, row, spreads, &items));
        Str rest = call_text(call, place, row);
        for (take_text(&rest, &text); rest.len; take_text(&rest, &text)) {
            Hole hole;
            if (!take_hole(&rest, &scratch, &hole)) {
                return THROW(call, E_BAD_ARGUMENT, "the format %s has a malformed {...}",
                             call_show(call, place, row));
            }
            if (hole.index >= items.count) {
                return THROW(call, E_BAD_ARGUMENT, "the format %s has no argument for {%zu}",
                             call_show(call, place, row), hole.index);
            }
            TRY(fill_hole(call, &hole, &items.items[hole.index],
                          culture_at(place ? call->args : NULL, row), &text));
        }
        call_take_text(call, row, &text);
    }
    return true;
}

const Member format_members[] = {
    STATIC(CS_STRING, "Concat", (CS_MORE_OBJECTS), .kernel = join, .sees_null = true),
    STATIC(CS_STRING, "Join", (CS_STRING, CS_MORE_OBJECTS), .kernel = join, .variant = 1,
           .sees_null = true),
    STATIC(CS_STRING, "Format", (CS_STRING, CS_MORE_OBJECTS), .kernel = format, .required = 1,
           .sees_null = true),
    STATIC(CS_STRING, "Format", (CS_CULTURE, CS_STRING, CS_MORE_OBJECTS), .kernel = format,
           .variant = 1, .required = 2, .sees_null = true),
    METHOD(CS_STRING, "ToString", (), .kernel = to_string, .required = 1),
    METHOD(CS_STRING, "ToString", (CS_CULTURE), .kernel = to_string, .required = 1,
           .sees_null = true),
    {0},
};
